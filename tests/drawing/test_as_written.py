import pytest

import logictree as lt
from logictree.drawing.palette import NO_COLOUR, luminance
from tests.drawing.specimens import lines
from tests.support.paths import case

FLAT = "if a and b then x else if c then y else z"


def cards(model, **options):
    return [" ".join(card) for card in lines(lt.to_svg(model, **options), "node")]


def test_nested_rules_draw_as_their_questions_and_so_does_their_saved_tree(tmp_path):
    rules = lt.load(case(52))
    lt.save(lt.to_tree(rules), tmp_path / "tree.json")
    for model in (rules, lt.load(tmp_path / "tree.json")):
        assert lt.to_text(model).splitlines() == [
            "outcome: married?",
            "├── yes: joint?",
            "│   ├── yes → together",
            "│   └── no → apart",
            "└── no: dependent and pays_for_home?",
            "    ├── yes → head",
            "    └── no → single",
        ]
        assert len(cards(model)) == 7
        assert len(cards(model, as_written=False)) == 9


def test_a_score_is_asked_about_by_name():
    asked = [card for card in cards(lt.load(case(54))) if card.endswith("?")]
    assert asked == ["news >= 7?", "news >= 5?", "red?"]


def test_flat_rules_are_drawn_as_written_only_when_asked(cli):
    assert "a and b?" not in cli("draw", "-e", FLAT).out
    assert "a and b?" in cli("draw", "-e", FLAT, "--as-written").out
    assert "--order" in cli("draw", "-e", FLAT, "--as-written", "--order", "c").err


def test_a_conflict_is_not_hidden_by_asking_in_turn():
    with pytest.raises(lt.LogicTreeError, match="onflict"):
        lt.to_svg(lt.parse_rules("if a then x\nif b then y\nelse z"), as_written=True)


@pytest.mark.parametrize("as_written", [True, False])
def test_a_row_of_real_columns_is_marked_through_arithmetic(as_written):
    row = {"debt": 45, "income": 100, "loan": 90, "price": 100, "score": 700}
    text = lt.to_text(lt.load(case(53)), highlight=row, as_written=as_written)
    assert [line for line in text.splitlines() if "◀" in line][-1].endswith("→ insure  ◀")
    svg = lt.to_svg(lt.load(case(53)), highlight={"score": 700}, as_written=as_written)
    assert "which is not given" in svg


@pytest.mark.parametrize("outcome", ["big", "2.5", '"no answer"'])
@pytest.mark.parametrize("options", [{}, {"share": True}, {"as_written": True}])
def test_a_gap_is_a_grey_leaf(outcome, options):
    rules = lt.parse_rules(f"if x > 1 then {outcome}")
    assert sorted(cards(rules, **options)[1:]) == sorted([outcome, "no answer"])
    assert NO_COLOUR in lt.to_svg(rules, **options)
    assert "x <= 1 → no answer" in lt.to_text(rules)


def test_a_formula_is_its_own_title():
    for model in (lt.parse("p -> q"), lt.parse_rules("p -> q")):
        assert lines(lt.to_svg(model), "heading")[0][0] in ("p -> q", "p implies q")


def test_ordered_outcomes_darken_in_their_order():
    from logictree.drawing.outcomes import Outcomes

    tree = lt.parse("target y: {low < mid < high < top}\nif a then top else low")
    levels = list(map(luminance, Outcomes(tree, []).colours))
    assert levels == sorted(levels, reverse=True)


def test_a_large_weight_is_rounded_and_not_cut():
    rows = {"x": [1, 1, 2, 2], "y": list("abbb")}
    tree = lt.learn(rows, weights=[1234567.891e9, 7.77e15, 1.5, 987654.321], prune="none")
    assert "weight 7.77e+15 of 9e+15" in " ".join(cards(tree))


def test_a_name_loses_its_backticks_on_a_card_and_text_keeps_them():
    rules = lt.parse_rules('if `order total` > 5 and code = "`x`" then a else b')
    assert cards(rules, as_written=True)[0] == 'order total > 5 and code = "`x`"?'


def test_no_path_is_marked_for_a_row_whose_answer_turns_on_rounding():
    head = "".join(f"attribute {name}: number read with floats true\n" for name in "ab")
    rules = lt.parse_rules(f"{head}a + b > 0.3")
    assert "true  ◀" in lt.to_text(rules, highlight={"a": 0.1, "b": 0.3})
    with pytest.raises(lt.LogicTreeError, match="rounds to floats"):
        lt.to_text(rules, highlight={"a": 0.1, "b": 0.2})  # In floats, the sum is over 0.3.
