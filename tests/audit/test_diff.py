import itertools
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

import logictree as lt
from logictree.audit.diff.compare import changed_leaves
from logictree.logic.core import decider
from logictree.model.schema import Schema
from logictree.model.tree import regions
from tests.support.auditing import answer, chain_rules, passes, predicted, random_model
from tests.support.brute_force import all_rows, telling_values
from tests.support.paths import CASES, RESTAURANT, TRUE_DECISION, case
from tests.support.random_models import random_attribute, random_schema, random_tree

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")


def redeclared(rng, schema, finite):
    """The same names and kinds, with other values, ranges, defaults and missing."""
    attributes = []
    for name, own in schema.items():
        other = random_attribute(rng, name, [own.kind], finite=finite)
        if other.kind == "integer" and other.low is not None:
            other = replace(other, default=None, low=rng.choice([1, 2]), high=rng.choice([2, 3, 4]))
        attributes.append(other)
    return Schema(tuple(attributes), schema.target)


def cells_to_compare(name, models):
    """The declared values, and a blank and an unseen one unless a shared default covers them."""
    declared = [model.schema[name] for model in models]
    cells = dict.fromkeys(cell for each in declared for cell in telling_values(each))
    defaults = {each.default for each in declared} - {None}
    readers = [model.schema[name] for model in models if name in model.tested]
    is_shared = len(defaults) == 1 and all(each.default is not None for each in readers)
    if defaults and readers and not is_shared:
        cells[None] = None
        if declared[0].kind == "category":
            cells["something else"] = None
    return cells


def union_rows(a, b):
    columns = [cells_to_compare(name, (a, b)) for name in a.schema]
    return [dict(zip(a.schema, cells, strict=True)) for cells in itertools.product(*columns)]


def assert_diff_is_exact(a, b, rows, finite):
    answers = [(answer(a, row), answer(b, row)) for row in rows]
    differing = sum(before != after for before, after in answers)
    found = lt.diff(a, b)
    assert lt.equivalent(a, b) == (not differing) == (not found)
    assert found.complete
    unseen = {name for row in rows for name in row if row[name] == "something else"}
    if finite and not unseen:
        assert found.share == Fraction(differing, len(rows))
        assert lt.diff(a, b, max_regions=1).share == found.share
    covers = [{i for i, row in enumerate(rows) if passes(r.conditions, row)} for r in found.regions]
    assert len(set().union(*covers)) == differing
    for place, (region, inside) in enumerate(zip(found.regions, covers, strict=True)):
        pair = region.before, region.after
        assert {answers[i] for i in inside} == {pair}
        assert passes(region.conditions, region.example)
        assert (answer(a, region.example), answer(b, region.example)) == pair
        assert inside.difference(*covers[:place], *covers[place + 1 :])
        for fewer in itertools.combinations(region.conditions, max(len(region.conditions) - 1, 0)):
            widened = {answers[i] for i, row in enumerate(rows) if passes(fewer, row)}
            assert not region.conditions or widened != {pair}
    for region in found.regions[:1]:
        assert predicted(a, region.example) == region.before
        assert predicted(b, region.example) == region.after


@pytest.mark.parametrize("seed", range(60))
def test_diff_matches_enumeration(seed, monkeypatch):
    rng, finite = random.Random(seed), seed % 2 == 0
    if seed % 3 == 0:
        monkeypatch.setattr(decider, "_FEW_TERMS", 0)
    schema = random_schema(rng, 3 if finite else 2, finite=finite, classes=rng.choice([0, 2, 3]))
    a, b = random_model(rng, schema), random_model(rng, schema)
    assert_diff_is_exact(a, b, all_rows(schema), finite)
    assert lt.equivalent(a, a)


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.slow
def test_other_declarations_are_compared_over_their_union(seed):
    rng, finite = random.Random(seed), seed % 2 == 0
    one = random_schema(rng, 2, finite=finite)
    one, other = redeclared(rng, one, finite), redeclared(rng, one, finite)
    a, b = random_model(rng, one), random_model(rng, other)
    assert_diff_is_exact(a, b, union_rows(a, b), finite)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.slow
def test_rows_that_change_are_counted(seed):
    rng = random.Random(seed)
    one = random_schema(rng, 2)
    other = redeclared(rng, one, finite=False)
    a, b = random_model(rng, one), random_model(rng, other)
    data = rng.choices(union_rows(a, b), k=40)
    data[0] = dict.fromkeys(one)
    pairs = Counter((answer(a, row), answer(b, row)) for row in data)
    found = lt.diff(a, b, data)
    moves = {pair: rows for pair, rows in pairs.items() if pair[0] != pair[1]}
    assert {(move.before, move.after): move.rows for move in found.moves} == moves
    assert (found.rows, found.changed) == (40, sum(moves.values()))
    for region in lt.diff(a, b, data[1:]).regions:
        assert region.rows == sum(passes(region.conditions, row) for row in data[1:])


@pytest.mark.parametrize("seed", range(15))
def test_changed_leaves_are_those_with_a_differing_row(seed):
    rng = random.Random(seed)
    schema = random_schema(rng, 2)
    tree, other = random_tree(rng, schema, 3), random_model(rng, schema)
    differing = [row for row in all_rows(schema) if answer(tree, row) != answer(other, row)]
    assert changed_leaves(tree, other) == {
        node
        for node, region in regions(tree)
        if not tree[node] and any(passes(region.values(), row) for row in differing)
    }


def test_the_textbook_tree_is_wrong_on_143_of_768():
    tree, truth = lt.learn(RESTAURANT), lt.load(TRUE_DECISION)
    assert lt.diff(tree, truth).share == Fraction(143, 768)
    assert lt.diff(lt.to_tree(truth), tree).share == Fraction(143, 768)
    assert lt.diff(truth, lt.parse_rules("false")).share == Fraction(4992, 9216)
    assert lt.diff(tree, lt.parse_rules("false")).share == Fraction(4032, 9216)


def test_a_share_is_exact_past_64_bits():
    names = [f"x{index}" for index in range(4)]
    declared = "".join(f"attribute {name}: integer from 1 to 1000000000000\n" for name in names)
    a = lt.parse(declared + " and ".join(f"{name} <= 7" for name in names))
    b = lt.parse(declared + "x0 <= 7 and x1 <= 7")
    assert lt.diff(a, b).share == Fraction(49 * (10**24 - 49), 10**48)


def test_an_endless_domain_has_no_share():
    assert lt.diff(lt.parse("x > 1"), lt.parse("x > 2")).share is None


def test_the_regions_that_hold_data_are_listed_first():
    parity = lt.parse_rules(" xor ".join("abcdefg"))
    row = dict.fromkeys("abcdefg", True)
    found = lt.diff(parity, lt.parse_rules("false"), [row, row], max_regions=3)
    assert (len(found.regions), found.complete, found.share) == (3, False, Fraction(1, 2))
    assert (found.regions[0].example, found.regions[0].rows) == (row, 2)
    assert "more than 3 regions" in str(found)


@pytest.mark.parametrize("parse", [lt.parse, lt.parse_rules])
def test_computed_attributes_line_up_by_their_expressions(parse):
    text = case(53).read_text()
    policy = lt.parse_rules(text)
    assert lt.equivalent(policy, parse(text.replace("dti", "burden")))
    assert lt.equivalent(policy, parse(text.replace("dti > 0.45", "debt > 0.45 * income")))
    edited = parse(text.replace("debt / income", "debt / (income + 1)"))
    found = lt.diff(policy, edited)
    assert "debt / (income + 1) <= 0.45" in str(found)
    for region in found.regions:
        assert list(region.example) == ["debt", "income", "loan", "price", "score"]
        assert predicted(policy, region.example) == region.before == "decline"
        assert predicted(edited, region.example) == region.after


def test_a_moved_bound_of_a_score_is_told_by_the_scores_name():
    text = case(54).read_text()
    old, new = map(lt.parse_rules, (text, text.replace("news >= 5", "news >= 6")))
    found = lt.diff(old, new)
    assert str(found).startswith("medium -> low_medium if news = 5 and red\n")
    assert (len(found.regions), found.complete) == (2, True)
    counted = lt.diff(old, new, [found.regions[1].example] * 3)
    assert [region.rows for region in counted.regions] == [3, 0]
    reweighed = lt.diff(old, lt.parse_rules(text.replace("2 if oxygen", "3 if oxygen")))
    assert "medium -> high if 5 <= old_news <= 6 and new_news >= 7" in str(reweighed)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.slow
def test_regions_over_a_named_score_hold_just_the_rows_that_differ(seed):
    rng, names = random.Random(seed), "abcde"

    def model(points):
        terms = ", ".join(f"{each} if {name}" for each, name in zip(points, names, strict=True))
        return lt.parse_rules(
            f"let n = sum({terms})\nlet both = a and b\nif n >= {rng.randint(2, 6)} then high\n"
            f"else if n {rng.choice('<=>')} {rng.randint(0, 3)} and not both then mid else low"
        )

    points = rng.choices([1, 2, 1.5, -1], k=5)
    a, b = model(points), model(rng.choice([points, points, [3, *points[1:]]]))
    rows = all_rows(a.schema)
    pairs = Counter(zip(lt.predict(a, rows), lt.predict(b, rows), strict=True))
    differing = {pair: count for pair, count in pairs.items() if pair[0] != pair[1]}
    found = lt.diff(a, b, rows)
    assert found.share == Fraction(sum(differing.values()), 32)
    assert {(each.before, each.after) for each in found.regions} == set(differing)
    assert sum(each.rows for each in found.regions) >= sum(differing.values())
    for each in found.regions:
        assert (predicted(a, each.example), predicted(b, each.example)) == (each.before, each.after)
        assert 0 < each.rows <= differing[each.before, each.after]


def test_a_truth_table_meets_a_formula():
    assert lt.equivalent(lt.load(CASES / "57_truth.md"), lt.parse("A or B and C"))
    table = lt.load(CASES / "57_dont_care.csv")
    found = lt.diff(table, lt.parse("not R"))
    assert str(found) == "The models are equivalent, apart from the don't-care rows."
    assert lt.diff(lt.parse("not R and not Q"), table).share == Fraction(1, 8)


def test_rows_with_no_answer_agree_only_with_each_other():
    gappy = lt.parse_rules("if x > 9 then big\nif x < 5 then small")
    assert lt.equivalent(gappy, lt.to_tree(gappy))
    (region,) = lt.diff(lt.to_tree(gappy), lt.parse("if x > 9 then big else small")).regions
    assert str(region).startswith("no answer -> small if 5 <= x <= 9")


def test_a_deep_chain_is_compared_without_recursion():
    rules = chain_rules(1200)
    last = replace(rules.rules[-1], outcome="even")
    edited = replace(rules, rules=(*rules.rules[:-1], last))
    assert lt.equivalent(rules, rules)
    assert [str(r.conditions[0]) for r in lt.diff(rules, edited).regions] == ["1198 < x <= 1199"]
