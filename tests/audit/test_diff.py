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
from tests.support.paths import RESTAURANT, TRUE_DECISION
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


def union_rows(one, other):
    columns = [
        dict.fromkeys(telling_values(one[name]) + telling_values(other[name])) for name in one
    ]
    return [dict(zip(one, cells, strict=True)) for cells in itertools.product(*columns)]


def assert_diff_is_exact(a, b, rows, finite):
    answers = [(answer(a, row), answer(b, row)) for row in rows]
    differing = sum(before != after for before, after in answers)
    found = lt.diff(a, b)
    assert lt.equivalent(a, b) == (not differing) == (not found)
    assert found.complete
    if finite:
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
def test_other_declarations_are_compared_over_their_union(seed):
    rng, finite = random.Random(seed), seed % 2 == 0
    one = random_schema(rng, 2, finite=finite)
    one, other = redeclared(rng, one, finite), redeclared(rng, one, finite)
    a, b = random_model(rng, one), random_model(rng, other)
    assert_diff_is_exact(a, b, union_rows(one, other), finite)


@pytest.mark.parametrize("seed", range(30))
def test_rows_that_change_are_counted(seed):
    rng = random.Random(seed)
    one = random_schema(rng, 2)
    other = redeclared(rng, one, finite=False)
    a, b = random_model(rng, one), random_model(rng, other)
    data = rng.choices(union_rows(one, other), k=40)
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


def test_rows_that_change_only_through_a_default_are_a_finding():
    a, b = (lt.parse_rules(f"attribute k: {{p, q}} default {each}\nk = p") for each in "pq")
    found = lt.diff(a, b, {"k": ["p", "new", None]})
    assert found
    assert (found.regions, found.changed) == ([], 2)
    assert "blank or an unseen value" in str(found)


def test_a_deep_chain_is_compared_without_recursion():
    rules = chain_rules(1200)
    last = replace(rules.rules[-1], outcome="even")
    edited = replace(rules, rules=(*rules.rules[:-1], last))
    assert lt.equivalent(rules, rules)
    assert [str(r.conditions[0]) for r in lt.diff(rules, edited).regions] == ["1198 < x <= 1199"]
