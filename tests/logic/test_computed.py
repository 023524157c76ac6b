"""Random models with computed attributes, against exact enumeration of their columns."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest

import logictree as lt
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.compiled import space_of
from logictree.logic.core.counting import share_of
from logictree.logic.trees import shared_diagram
from logictree.model.prediction import answer_rows, outcome_array
from logictree.model.tree import Tree, regions
from logictree.runtime.budget import Budget
from tests.audit.test_check import dead_by_enumeration
from tests.support.brute_force import CONFLICT, GAP, all_rows, as_table, holds, outcome_of
from tests.support.policies import single_edits
from tests.support.random_models import random_computed_schema, random_rules

SEEDS = [*range(2), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 60))]


def drawn(seed, *, sound):
    rng = random.Random(seed)
    schema = random_computed_schema(rng)
    return rng, random_rules(rng, schema, rng.randint(2, 5), sound=sound), all_rows(schema)


def outcomes(model, rows):
    return [outcome_of(model, row) for row in rows]


def predicted(model, rows):
    points = answer_rows(model, as_table(model.schema, rows)).outcomes
    return [GAP if each is None else each for each in outcome_array(model.schema, points)]


@pytest.mark.parametrize("seed", SEEDS)
def test_check_finds_just_what_real_rows_show(seed):
    _, rules, rows = drawn(seed, sound=False)
    report, expected = lt.check(rules), outcomes(rules, rows)
    for row, outcome in zip(rows, expected, strict=True):
        listed = any(all(holds(test, row) for test in gap.conditions) for gap in report.gaps)
        assert listed == (outcome == GAP)
    for gap in report.gaps:
        assert list(gap.example) == list(rows[0])
        assert predicted(rules, [gap.example]) == [GAP]
    assert bool(report.conflicts) == (CONFLICT in expected)
    assert all(outcome_of(rules, each.example) == CONFLICT for each in report.conflicts)
    assert {dead.line: dead.kind for dead in report.dead} == dead_by_enumeration(rules, rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_form_decides_alike_and_has_no_impossible_part(seed):
    rng, rules, rows = drawn(seed, sound=seed % 2)
    if CONFLICT in (expected := outcomes(rules, rows)):
        with pytest.raises(lt.LogicTreeError, match="conflict"):
            lt.to_tree(rules)
        return
    assert predicted(rules, rows) == expected
    order = rng.sample(list(rules.schema), 2)
    trees = lt.to_tree(rules), lt.to_tree(rules, order=order), lt.smallest_tree(rules).tree
    for tree in trees:
        Tree.from_networkx(tree.copy())
        assert outcomes(tree, rows) == expected
        for _, region in regions(tree):
            assert any(all(holds(test, row) for test in region.values()) for row in rows)
    leaves = [each["outcome"] for each in shared_diagram(rules).nodes.values() if "outcome" in each]
    assert {GAP if each is None else each for each in leaves} == set(expected)
    for shortest in (lt.to_rules(rules), lt.to_rules(trees[0], use_else=False)):
        assert outcomes(shortest, rows) == expected
        assert not dead_by_enumeration(shortest, rows)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_cases_catch_every_edit_that_changes_a_row(seed):
    _, rules, rows = drawn(seed, sound=True)
    cases, expected = lt.cases(rules), outcomes(rules, rows)
    labels = [row["y"] for row in cases]
    assert outcomes(rules, cases) == labels
    for text in single_edits(str(rules), rules.schema.classes, steps=("1",)):
        with suppress(lt.LogicTreeError):
            if outcomes(edited := lt.parse_rules(text), cases) == labels:
                assert outcomes(edited, rows) == expected, text


@pytest.mark.parametrize("seed", SEEDS)
def test_a_share_counts_real_rows(seed):
    _, rules, rows = drawn(seed, sound=True)
    if not any(each.open for each in rules.schema.columns):
        circuit = Circuit(space_of(rules))
        for rule in rules.rules:
            share = share_of(circuit, circuit.formula(rule.formula), Budget())
            assert share == Fraction(sum(holds(rule.formula, row) for row in rows), len(rows))
