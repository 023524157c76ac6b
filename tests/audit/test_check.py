import itertools
import random
from dataclasses import replace

import pytest

import logictree as lt
from logictree.logic.core.soundness import require_sound
from tests.support.auditing import chain_rules, passes, predicted
from tests.support.brute_force import CONFLICT, GAP, all_rows, holds, outcome_of
from tests.support.paths import TRUE_DECISION, case
from tests.support.random_models import random_rules, random_schema


def reaches(rule_set, tier, row):
    return not any(rule.tier < tier and holds(rule.formula, row) for rule in rule_set.rules)


def fired(rule_set, row):
    """The outcomes of the first tier that matches, or of the else."""
    matching = [rule for rule in rule_set.rules if holds(rule.formula, row)]
    return {rule.outcome for rule in matching if rule.tier == matching[0].tier} or {
        rule_set.otherwise
    }


def dead_by_enumeration(rule_set, rows):
    kinds = {}
    for rule in reversed(rule_set.rules):
        without = replace(rule_set, rules=tuple(r for r in rule_set.rules if r is not rule))
        matched = [row for row in rows if holds(rule.formula, row)]
        reached = [row for row in matched if reaches(rule_set, rule.tier, row)]
        if all(fired(without, row) == fired(rule_set, row) for row in reached):
            kinds[rule.line] = "redundant" if reached else "shadowed" if matched else "impossible"
            rule_set = without
    return kinds


@pytest.mark.parametrize("seed", range(100))
def test_check_matches_enumeration(seed):
    rng = random.Random(seed)
    schema = random_schema(rng, 2, classes=rng.choice([0, 2, 3]))
    rule_set, rows = random_rules(rng, schema, rng.randint(1, 6), sound=False), all_rows(schema)
    report = lt.check(rule_set)
    for row in rows:
        listed = any(passes(gap.conditions, row) for gap in report.gaps)
        assert listed == (outcome_of(rule_set, row) == GAP)
    assert all(outcome_of(rule_set, gap.example) == GAP for gap in report.gaps)
    assert [conflict.lines for conflict in report.conflicts] == [
        (one.line, other.line)
        for one, other in itertools.combinations(rule_set.rules, 2)
        if one.tier == other.tier and one.outcome != other.outcome
        if any(
            holds(one.formula, row) and holds(other.formula, row)
            for row in rows
            if reaches(rule_set, one.tier, row)
        )
    ]
    for conflict in report.conflicts:
        assert outcome_of(rule_set, conflict.example) == CONFLICT
        assert all(holds(rule.formula, conflict.example) for rule in conflict.rules)
    for dead in report.dead:
        for row in (row for row in rows if dead.covered_by and holds(dead.rule.formula, row)):
            assert any(holds(rule.formula, row) for rule in dead.covered_by)
    assert {dead.line: dead.kind for dead in report.dead} == dead_by_enumeration(rule_set, rows)
    assert report.ok == bool(report) == (not (report.gaps or report.conflicts or report.dead))
    if faults := report.gaps + report.conflicts:
        assert predicted(rule_set, faults[0].example) is None
        with pytest.raises(lt.LogicTreeError, match="for example"):
            require_sound(rule_set)
    else:
        require_sound(rule_set)


@pytest.mark.parametrize(
    ("kind", "low", "high", "gaps"),
    [("integer", 17, 18, 0), ("date", "2024-02-29", "2024-03-01", 0), ("number", 17, 18, 1)],
)
def test_neighbours_leave_no_gap(kind, low, high, gaps):
    text = f"attribute x: {kind}\nif x <= {low} then a\nif x >= {high} then b"
    assert len(lt.check(lt.parse_rules(text)).gaps) == gaps


def test_of_two_copies_only_the_second_is_dead():
    (dead,) = lt.check(lt.parse_rules("if a then x\nif a then x\nelse y")).dead
    assert str(dead).startswith("Dead rule: line 2 is redundant, since line 1 matches")


def test_sound_models_pass():
    assert lt.check(lt.load(TRUE_DECISION)).ok
    assert lt.check(lt.parse(case(19).read_text())).ok
    assert lt.check(chain_rules(300)).ok


def test_findings_stop_at_the_limit_and_say_so():
    text = "\n".join(f"if x{index} then {index}" for index in range(6)) + "\nelse 9"
    report = lt.check(lt.parse_rules(text), max_findings=4)
    assert (len(report.conflicts), report.complete) == (4, False)
    assert "max_findings" in str(report)
    assert lt.check(lt.parse_rules(text), max_findings=15).complete


def test_a_hole_between_the_bands_of_a_score_is_noted():
    report = lt.check(lt.load(case(54)))
    assert report.ok
    assert [(note.kind, note.text.split()[0]) for note in report.notes] == [
        ("hole", "35.05"),
        ("hole", "39.05"),
    ]
    assert not lt.check(
        lt.parse_rules("sum(2 if t <= 35, 1 if 35 < t <= 36, 1 if t > 38) > 1")
    ).notes
    assert (
        lt.check(lt.parse_rules("sum(2 if t < 35, 1 if 35 < t <= 36) > 1")).notes[0].kind == "hole"
    )


def test_a_gap_names_the_cells_that_a_default_sends_into_it():
    text = "attribute role: {{admin, guest}} default {}\nif role = admin then allow"
    rules = lt.parse_rules(text.format("guest"))
    assert "a blank or an unseen role, which is read as its default, guest" in str(lt.check(rules))
    assert predicted(rules, {"role": "intruder"}) is None
    assert "default" not in str(lt.check(lt.parse_rules(text.format("admin"))))


def test_dont_cares_are_no_gap_and_need_no_test():
    rules = lt.load(case(57).with_name("57_dont_care.csv"))
    assert not lt.check(rules).gaps
    assert lt.to_tree(rules).tested == ["R"]


@pytest.mark.parametrize(
    ("inner", "dead"),
    [
        ("if b then x\n  else y", {}),
        ("if b then y\n  else x", {}),
        ("if b then x\n  else x", {2: "redundant"}),
        ("if n > 3 then x\n  else z", {3: "shadowed"}),
    ],
)
def test_only_what_can_be_deleted_from_a_nest_is_dead(inner, dead):
    report = lt.check(lt.parse_rules(f"if n > 5 then\n  {inner}\nelse y"))
    assert {each.line: each.kind for each in report.dead} == dead
