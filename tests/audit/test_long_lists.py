"""The short cuts that long rule lists take, forced on short ones and held to enumeration."""

import itertools
import random
from dataclasses import replace

import pytest

import logictree as lt
from logictree.audit.check import dead_rules
from logictree.logic.core import comparison, compiled, covering
from logictree.logic.minimise import outcomes
from logictree.model.formula import all_of
from logictree.model.rules import Rule, RuleSet
from tests.audit.test_check import dead_by_enumeration
from tests.audit.test_diff import assert_diff_is_exact
from tests.support.auditing import chain_rules
from tests.support.brute_force import all_rows, outcome_of
from tests.support.random_models import (
    random_condition,
    random_outcome,
    random_rules,
    random_schema,
    random_tree,
)

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
SEEDS = [*range(24), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(24, 600))]


@pytest.fixture(autouse=True)
def _effort(seed, monkeypatch):
    """A third of the searches give way to the solver part of the way through."""
    monkeypatch.setattr(covering, "_LEAST_STEPS", 10_000 if seed % 3 else 20 * (seed % 7))
    monkeypatch.setattr(covering, "_STEPS_TO_LOAD", 0)


def random_list(rng, schema):
    if rng.random() < 0.3:
        return random_rules(rng, schema, 8, sound=False)
    rules, tier = [], 0
    for line in range(1, 11):
        tests = (random_condition(rng, each) for each in rng.sample(schema.attributes, 2))
        tier += bool(rules) and rng.random() < 0.8
        rules.append(Rule(all_of(tests), random_outcome(rng, schema), tier, line))
    return RuleSet(schema, tuple(rules), rng.choice([None, random_outcome(rng, schema)]))


def edited(rng, rule_set):
    """The rules with one changed, dropped or moved, or with a tier split or joined."""
    rules, schema = list(rule_set.rules), rule_set.schema
    at, opens = rng.randrange(len(rules)), [False]
    opens += [one.tier != other.tier for one, other in itertools.pairwise(rules)]
    match rng.randrange(5):
        case 0:
            rules[at] = replace(rules[at], outcome=random_outcome(rng, schema))
        case 1:
            rules[at] = rng.choice(random_list(rng, schema).rules)
        case 2 if len(rules) > 1:
            del rules[at], opens[at]
        case 3:
            rules.insert(rng.randrange(len(rules)), rules.pop(at))
        case _:
            opens[at] = not opens[at]
    tiered = (replace(rule, tier=sum(opens[1 : n + 1])) for n, rule in enumerate(rules))
    return replace(rule_set, rules=tuple(tiered))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_diff_after_edits_matches_enumeration(seed):
    rng = random.Random(seed)
    schema = random_schema(rng, 3, finite=True, classes=3)
    old = new = random_list(rng, schema)
    for _ in range(rng.randint(1, 3)):
        new = edited(rng, new)
    assert_diff_is_exact(old, new, all_rows(schema), finite=False)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_disjoint_rules_are_compared_as_a_partition(seed, monkeypatch):
    monkeypatch.setattr(compiled, "FEW_TERMS", 0)
    monkeypatch.setattr(comparison, "FEW_TERMS", -1)
    monkeypatch.setattr(outcomes, "_MANY_RULES", 0)
    rng = random.Random(seed)
    schema = random_schema(rng, 3, finite=True, classes=3)
    paths = replace(lt.to_rules(random_tree(rng, schema), "paths", seed % 2 == 0), schema=schema)
    other = edited(rng, paths) if paths.rules and rng.random() < 0.7 else random_list(rng, schema)
    assert_diff_is_exact(paths, other, rows := all_rows(schema), finite=False)
    shortest = lt.to_rules(paths)
    assert all(outcome_of(shortest, row) == outcome_of(paths, row) for row in rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_dead_rules_match_enumeration(seed):
    rng = random.Random(seed)
    schema = random_schema(rng, 3, finite=True, classes=3)
    rules = random_list(rng, schema)
    found = {dead.line: dead.kind for dead in lt.check(rules).dead}
    assert found == dead_by_enumeration(rules, all_rows(schema))


@pytest.mark.parametrize("seed", [1])
def test_a_check_that_runs_out_of_time_reports_what_it_found(monkeypatch):
    def death(search, index):
        return None if index > 2 else search._solver.budget.stop("time")

    monkeypatch.setattr(dead_rules.DeadRules, "_why_dead", death)
    with pytest.raises(lt.LimitError, match=r"time limit.*the last 5 rules are alive"):
        lt.check(chain_rules(8))
    report = lt.check(lt.parse_rules("if x < 2 then a else if x < 1 then b else c"))
    assert [dead.kind for dead in report.dead] == ["shadowed"]
    assert (report.unchecked, report.complete, report.ok) == (1, False, False)
    assert "Time ran out with 1 rule left" in str(report)
