import random
import warnings
from fractions import Fraction

import pytest

import logictree as lt
from tests.support.auditing import predicted
from tests.support.paths import CASES

rules = lt.parse_rules


def quietly_equivalent(a, b):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        verdicts = {lt.equivalent(a, b), lt.equivalent(b, a)}
    (verdict,) = verdicts
    return verdict


@pytest.mark.parametrize("parse", [lt.parse, rules])
@pytest.mark.parametrize(
    ("declared", "bare"),
    [
        ("attribute n: integer\nn >= 18", "n > 17"),
        ("attribute n: integer from 0 to 9\nn >= 3", "2.5 < n < 100"),
        ("attribute hue: {red, green}\nhue = red", "hue != green"),
        ("attribute hue: {red, green} default green\nhue = red", "hue = red"),
        ("attribute n: number default 38\nn > 17", "n > 17"),
        ("attribute hue: {red, ...}\nhue = red", "hue = red and hue != blue"),
        ("attribute doors: {2, 4, 5}\ndoors in {4, 5}", "doors > 3"),
        ("attribute x: number or missing\nx is missing", "x is missing"),
        ("attribute x: boolean or missing\nx is not missing", "x is not missing"),
        ("attribute n: integer\nattribute x: date or missing\nx is missing", "x is missing"),
        ("attribute unused: date\nflag", "flag"),
    ],
)
def test_an_undeclared_attribute_takes_the_other_declaration(parse, declared, bare):
    assert quietly_equivalent(parse(declared), parse(bare))


def test_two_undeclared_attributes_keep_their_open_domains():
    assert not quietly_equivalent(rules("hue = red"), rules("hue != green"))
    assert not quietly_equivalent(rules("n >= 18"), rules("n > 17"))


@pytest.mark.parametrize(
    ("a", "b", "line"),
    [
        ("attribute x: integer\nx >= 18", "x > 17", "given the first's declaration (x: integer)"),
        ("h != b", "attribute h: {a, b}\nh = a", "given the second's declaration (h: {a, b})"),
        ("if a then Yes else No", "a", "with the second's true read as Yes"),
        ("attribute x: number\nx > 17", "x > 17", ""),
        (
            "attribute r: number read with percent points\nr > 5",
            "attribute r: number\nr > 5",
            "on the values of r and not on their cells",
        ),
    ],
)
def test_the_verdicts_own_line_says_what_it_takes_for_granted(a, b, line):
    found = lt.diff(rules(a), rules(b))
    assert str(found) == f"The models are equivalent{line and ', '}{line}."
    assert found.to_dict()["provisos"] == ([line] if line else [])


def test_names_that_are_nearly_the_same_are_said_to_be_different_columns():
    assert "with Age and age as different columns" in lt.diff(rules("Age"), rules("age")).verdict


def test_two_scales_of_one_column_are_refused():
    a, b = (f"attribute r: number read with percent {e}\nr > 5" for e in ("points", "fraction"))
    with pytest.raises(lt.LogicTreeError, match="percent points in the first"):
        lt.equivalent(rules(a), rules(b))


@pytest.mark.parametrize("parse", [lt.parse, rules, lambda text: lt.to_rules(rules(text))])
def test_an_undeclared_attribute_has_no_answer_for_a_blank_in_any_form(parse):
    found = lt.diff(rules("attribute x: number or missing\nnot x > 5"), parse("not x > 5"))
    (region,) = found.regions
    assert (region.example, region.before, region.after) == ({"x": None}, True, None)
    assert "declare: attribute x: number or missing" in str(found)


@pytest.mark.parametrize(
    ("a", "b", "example", "outcomes"),
    [
        ("k: {p, q} default p\nk = p", "k: {p, q} default q\nk = p", "other", (True, False)),
        ("k: {p, q} default p\nk = p", "k: {p, q}\nk = p", "other", (True, None)),
        ("k: number default 1\nk > 5", "k: number default 9\nk > 5", None, (False, True)),
        ("k: {p, q}\nk = p", "k: {p, q} read with keep_case true\nk = p", "P", (True, None)),
        (
            'k: number or missing read with missing "-999"\nk is missing',
            "k: number or missing\nk is missing",
            -999,
            (True, False),
        ),
        (
            'k: integer from 0 default 7 read with missing "-1"\nk > 5',
            "k: integer from 0 default 7\nk > 5",
            -1,
            (True, None),
        ),
        (
            "k: number or missing\nk is missing",
            "k: number or missing read with missing unknown\nk is missing",
            "unknown",
            (None, True),
        ),
        (
            'k: {p, ...} or missing read with missing "-"\nk is missing',
            "k: {p, ...} or missing\nk is missing",
            "-",
            (True, False),
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
def test_a_cell_that_the_models_read_differently_is_a_difference(a, b, example, outcomes):
    a, b = rules(f"attribute {a}"), lt.parse(f"attribute {b}")
    assert not quietly_equivalent(a, b)
    region = lt.diff(a, b).regions[0]
    assert (region.example, (region.before, region.after)) == ({"k": example}, outcomes)
    assert (predicted(a, region.example), predicted(b, region.example)) == outcomes


def test_defaults_that_differ_to_no_effect_are_no_difference():
    a, b = (rules(f"attribute n: number default {each}\nn > 5") for each in (1, 2))
    assert quietly_equivalent(a, b)


def test_a_borrowed_default_does_not_hide_an_unseen_value():
    learned = lt.learn(CASES / "40_roles.csv", unknown="default", prune="none")
    (region,) = lt.diff(learned, rules("if role = admin then allow else deny")).regions
    assert (region.example, region.before, region.after) == ({"role": "other"}, "allow", "deny")


def test_code_that_minds_letter_case_can_be_proved_to_be_its_policy():
    policy = rules(
        "if zone in {home, island} then (if member and kg <= 20 then 0 else 5)\n"
        "else if kg > 20 then 40 else if member then 15 else 18"
    )
    found = lt.diff(policy, lt.load(CASES / "59_fees.py"))
    assert not found
    assert "with zone in the letter case that the models use" in found.verdict


@pytest.mark.parametrize("idle", ["x > 5 and x < 3", "x and not x", "x = a and x = b"])
def test_two_attributes_that_are_only_missing_or_not_never_clash(idle):
    assert quietly_equivalent(rules("x is missing"), rules(f"x is missing or ({idle})"))


def test_a_value_that_only_one_model_names_is_compared():
    declared = rules("attribute h: {red, green}\nh = green")
    (region,) = lt.diff(declared, rules("h in {green, blue}")).regions
    assert (region.example, region.before, region.after) == ({"h": "blue"}, None, True)


def test_a_lacking_value_is_read_through_the_default_or_refused():
    wide = rules("attribute k: {a, b, c} default a\nk != b")
    assert quietly_equivalent(wide, rules("attribute k: {a, b} default a\nk = a"))
    (region,) = lt.diff(wide, rules("attribute k: {a, b}\nk = a")).regions
    assert "true -> no answer if k not in {a, b}" in str(region)


def test_values_between_two_ranges_are_in_neither_domain():
    low = rules("attribute n: integer from 1 to 2\nn = 1")
    found = lt.diff(low, rules("attribute n: integer from 8 to 9\nfalse"))
    assert found.share == Fraction(3, 4)
    assert sorted(region.example["n"] for region in found.regions) == [1, 8]


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ("attribute x: number\nx > 1", "attribute x: integer\nx > 1", "one kind in both"),
        ("attribute x: {No, Yes}\nx = Yes", "x", "Test it as in: x = Yes"),
        ("x > 1", "x = big", "x is used as a number in the first, but used as a category"),
        ("x > 2024-01-01", "attribute x: number\nx > 1", "declared number in the second"),
    ],
)
def test_clashing_kinds_are_an_error(a, b, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.equivalent(rules(a), rules(b))


@pytest.mark.parametrize("parse", [lt.parse, rules])
def test_a_bare_formula_answers_yes_or_no(parse):
    assert quietly_equivalent(rules("if a and b then Yes else No"), parse("b and a"))


def test_a_bare_formula_is_not_guessed_to_mean_other_classes():
    found = lt.diff(rules("if a then accept else reject"), rules("a"))
    assert found.share == 1
    assert "if FORMULA then reject else accept" in str(found)


def test_one_true_and_the_text_1_differ():
    models = [rules(f"if a then {each} else z") for each in ("1", "true", '"1"')]
    assert [quietly_equivalent(models[0], each) for each in models] == [True, False, False]
    assert quietly_equivalent(rules("if a then 1 else 2"), rules("if a then 1.0 else 2.0"))


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize("keep_case", [False, True])
@pytest.mark.parametrize("pairs", [40, pytest.param(150, marks=pytest.mark.slow)])
@pytest.mark.slow
def test_diff_reads_other_spellings_as_predict_does(keep_case, pairs):
    rng, spellings = random.Random(0), ["red", "Red", "RED", "blue", "Blue", "tan"]

    cells = [*spellings, "rED", "BLUE", "Tan"]

    def model():
        values = rng.sample(spellings, rng.randint(2, 4))
        domain = f"{{{', '.join(values)}{rng.choice(['', ', ...'])}}} default {values[-1]}"
        return rules(f"attribute c: {domain}\nc in {{{', '.join(rng.sample(values, 2))}}}")

    def changed(a, b, cells):
        before, after = (lt.predict(each, {"c": cells}, keep_case=keep_case) for each in (a, b))
        return int((before != after).sum())

    for _ in range(pairs):
        a, b = model(), model()
        found = lt.diff(a, b, keep_case=keep_case)
        assert bool(found.regions) == bool(changed(a, b, [*cells, "other", None])), (a, b)
        assert all(changed(a, b, [region.example["c"]]) for region in found.regions)
        counted = lt.diff(a, b, {"c": cells}, keep_case=keep_case)
        assert counted.changed == changed(a, b, cells), (a, b)


def test_a_category_respelt_by_retraining_is_no_difference():
    old, new = (
        lt.learn({"c": [north, "South", "South"], "y": ["a", "b", "b"]})
        for north in ("North", "north")
    )
    assert quietly_equivalent(old, new)
