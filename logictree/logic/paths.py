"""A tree as rules, one for each leaf."""

from typing import TypeAlias

from logictree.model.condition import Condition
from logictree.model.formula import all_of
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Schema
from logictree.model.tree import Tree, node_labels, regions
from logictree.model.values import Outcome

Term: TypeAlias = tuple[Condition, ...]
"""A conjunction, with at most one condition on an attribute."""


def path_rules(tree: Tree, use_else: bool = True) -> RuleSet:
    """One DNF for each outcome, of the paths to its leaves, with the tests on an attribute merged.

    With `use_else`, the outcome with the longest DNF is the `else`.
    """
    dnfs = path_terms(tree)
    otherwise = None
    if use_else:
        otherwise = max(
            sorted(dnfs), key=lambda point: (len(dnfs[point]), sum(map(len, dnfs[point])))
        )
        del dnfs[otherwise]
    terms = [(term, point) for point in sorted(dnfs) for term in dnfs[point]]
    return rules_of(tree.schema, terms, otherwise)


def path_terms(tree: Tree) -> dict[float, list[Term]]:
    """The paths to each outcome, by its point."""
    outcomes, leaves = node_labels(tree, "outcome"), set(tree.leaves)
    dnfs: dict[float, list[Term]] = {}
    for node, region in regions(tree):
        if node in leaves:
            term = tuple(test for test in region.values() if not test.is_full)
            dnfs.setdefault(outcome_point(tree.schema, outcomes[node]), []).append(term)
    return dnfs


def rules_of(
    schema: Schema, terms: list[tuple[Term, float]], otherwise: float | None, proven: bool = False
) -> RuleSet:
    """One tier of rules, which declares only what it tests. Outcomes are points of the target."""
    rules = tuple(Rule(all_of(term), outcome_at(schema, point)) for term, point in terms)
    tested = {test.attribute.name for term, _ in terms for test in term}
    last = None if otherwise is None else outcome_at(schema, otherwise)
    return RuleSet(schema.only(tested), rules, last, proven)


def outcome_point(schema: Schema, outcome: Outcome) -> float:
    """An outcome as a point of the target, which sorts naturally and keeps 1 and true apart."""
    return schema.target.point_of(schema.outcome(outcome)) or 0.0


def outcome_at(schema: Schema, point: float) -> Outcome:
    return point if schema.is_regression else schema.classes[int(point)]
