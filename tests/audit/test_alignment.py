import copy
import dataclasses
import random
import warnings
from fractions import Fraction
from itertools import permutations

import pytest

import logictree as lt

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
        ("attribute hue: {red, green} or missing\nhue = red or hue is missing", "hue != green"),
        ("attribute hue: {red, ...}\nhue = red", "hue = red and hue != blue"),
        ("attribute doors: {2, 4, 5}\ndoors in {4, 5}", "doors > 3"),
        ("attribute x: number or missing\nx is missing", "x is missing"),
        ("attribute unused: date\nflag", "flag"),
    ],
)
def test_an_undeclared_attribute_takes_the_other_declaration(parse, declared, bare):
    assert quietly_equivalent(parse(declared), parse(bare))


def test_two_undeclared_attributes_keep_their_open_domains():
    assert not quietly_equivalent(rules("hue = red"), rules("hue != green"))
    assert not quietly_equivalent(rules("n >= 18"), rules("n > 17"))


@pytest.mark.parametrize("parse", [lt.parse, rules])
@pytest.mark.parametrize(
    ("kind", "true_on_missing", "false_on_missing"),
    [
        ("number", "not x > 5", "x <= 5"),
        ("number", "x != 5", "x < 5 or x > 5"),
        ("integer", "not (x < 1 or x > 9)", "1 <= x <= 9"),
        ("date", "not x < 2024-03-01", "x >= 2024-03-01"),
        ("boolean", "not x", "x = false"),
    ],
)
def test_an_undeclared_attribute_takes_or_missing(parse, kind, true_on_missing, false_on_missing):
    for bare, other in permutations([true_on_missing, false_on_missing]):
        declaration = f"attribute x: {kind} or missing\n"
        assert quietly_equivalent(rules(declaration + bare), parse(bare))
        assert quietly_equivalent(rules(declaration + bare), copy.deepcopy(parse(bare)))
        found = lt.diff(rules(declaration + other), parse(bare), [{"x": None}])
        (region,) = found.regions
        assert (region.example, region.rows) == ({"x": None}, 1)
        assert region.after is (bare == true_on_missing)


def test_a_test_that_a_tree_found_needless_counts_on_missing():
    declared = rules("attribute x: number or missing\nx is not missing")
    assert quietly_equivalent(declared, lt.parse("x > 5 or x <= 5"))


def test_missing_can_open_a_gap_in_undeclared_rules():
    declared = rules("attribute x: number or missing\nif x > 5 then a else b")
    (region,) = lt.diff(declared, lt.parse("if x > 5 then a if x <= 5 then b")).regions
    assert (region.example, region.before, region.after) == ({"x": None}, "b", None)


@pytest.mark.parametrize("test", ["x > 5", "x != 5", "x not in {1, 2}", "x = 5 or x < 0"])
def test_rules_without_their_text_say_how_they_read_missing(test):
    declared = rules(f"attribute x: number or missing\n{test}")
    with pytest.warns(lt.LogicTreeWarning, match="declare: attribute x: number or missing"):
        assert lt.equivalent(declared, dataclasses.replace(rules(test)))


@pytest.mark.parametrize("parse", [lt.parse, rules])
def test_a_model_compares_alike_before_and_after_saving(parse, tmp_path):
    lt.save(parse("not x > 5"), tmp_path / "model.json")
    loaded = lt.load(tmp_path / "model.json")
    assert quietly_equivalent(rules("attribute x: number or missing\nnot x > 5"), loaded)
    assert not quietly_equivalent(rules("attribute x: number or missing\nx <= 5"), loaded)


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
def test_text_that_an_edit_of_the_file_left_behind_proves_nothing(tmp_path):
    path = tmp_path / "model.json"
    lt.save(rules("x > 5"), path)
    path.write_text(path.read_text().replace("[5.0, null]", "[7.0, null]"))
    assert not lt.equivalent(rules("attribute x: number or missing\nx > 5"), lt.load(path))
    assert lt.equivalent(rules("attribute x: number or missing\nx > 7"), lt.load(path))


def test_a_tree_without_its_text_refuses_missing():
    tree = lt.Tree.from_networkx(lt.parse("x > 5").copy())
    with pytest.warns(lt.LogicTreeWarning, match="the tree refuses"):
        (region,) = lt.diff(rules("attribute x: number or missing\nx > 5"), tree).regions
    assert (region.example, region.before, region.after) == ({"x": None}, False, None)


@pytest.mark.parametrize("idle", ["x > 5 and x < 3", "x and not x", "x = a and x = b"])
def test_two_attributes_that_are_only_missing_or_not_never_clash(idle):
    assert quietly_equivalent(rules("x is missing"), rules(f"x is missing or ({idle})"))


def test_a_value_that_the_other_model_lacks_is_pointed_out():
    with pytest.warns(lt.LogicTreeWarning, match="for gren, .* Did you mean green?"):
        assert not lt.equivalent(rules("attribute h: {red, green}\nh = green"), rules("h = gren"))


def test_a_lacking_value_is_read_through_the_default_or_refused():
    wide = rules("attribute k: {a, b, c} default a\nk != b")
    assert quietly_equivalent(wide, rules("attribute k: {a, b} default a\nk = a"))
    with pytest.warns(lt.LogicTreeWarning, match=r"k \(a against no default\)"):
        (region,) = lt.diff(wide, rules("attribute k: {a, b}\nk = a")).regions
    assert (region.example, region.after) == ({"k": "c"}, None)
    assert "true -> no answer if k = c" in str(region)


def test_differing_defaults_are_only_a_note():
    a, b = (rules(f"attribute k: {{p, q}} default {each}\nk = p") for each in "pq")
    with pytest.warns(lt.LogicTreeWarning, match=r"defaults differ for k \(p against q\)"):
        assert lt.equivalent(a, b)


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
    with pytest.warns(lt.LogicTreeWarning, match="true is read as Yes, and its false as No"):
        assert lt.equivalent(rules("if a and b then Yes else No"), parse("b and a"))


def test_a_bare_formula_is_not_guessed_to_mean_other_classes():
    with pytest.warns(lt.LogicTreeWarning, match="share no outcome.*if FORMULA then"):
        assert not lt.equivalent(rules("if a then accept else reject"), rules("a"))


def test_one_true_and_the_text_1_differ():
    models = [rules(f"if a then {each} else z") for each in ("1", "true", '"1"')]
    assert [quietly_equivalent(models[0], each) for each in models] == [True, False, False]
    assert quietly_equivalent(rules("if a then 1 else 2"), rules("if a then 1.0 else 2.0"))


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize("keep_case", [False, True])
@pytest.mark.parametrize("pairs", [40, pytest.param(150, marks=pytest.mark.slow)])
def test_diff_reads_other_spellings_as_predict_does(keep_case, pairs):
    rng, spellings = random.Random(0), ["red", "Red", "RED", "blue", "Blue", "tan"]

    def model():
        values = rng.sample(spellings, rng.randint(2, 4))
        domain = f"{{{', '.join(values)}{rng.choice(['', ', ...'])}}} default {values[-1]}"
        return rules(f"attribute c: {domain}\nc in {{{', '.join(rng.sample(values, 2))}}}")

    def changed(a, b, cells):
        before, after = (lt.predict(each, {"c": cells}, keep_case=keep_case) for each in (a, b))
        return int((before != after).sum())

    for _ in range(pairs):
        a, b = model(), model()
        declared = [*a.schema["c"].values, *b.schema["c"].values]
        declared += ["other"] * (a.schema["c"].open or b.schema["c"].open)
        found = lt.diff(a, b, keep_case=keep_case)
        assert bool(found.regions) == bool(changed(a, b, declared)), (a, b)
        assert all(changed(a, b, [region.example["c"]]) for region in found.regions)
        counted = lt.diff(a, b, {"c": spellings}, keep_case=keep_case)
        assert counted.changed == changed(a, b, spellings), (a, b)


def test_a_category_respelt_by_retraining_is_no_difference():
    old, new = (
        lt.learn({"c": [north, "South", "South"], "y": ["a", "b", "b"]})
        for north in ("North", "north")
    )
    with pytest.warns(lt.LogicTreeWarning, match="model reads .orth as .orth"):
        assert lt.equivalent(old, new)
