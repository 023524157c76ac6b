"""Comments that say how rules fare on labelled rows."""

from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from logictree.drawing.numbers import rows_text
from logictree.model.formula import truth
from logictree.model.rules import RuleSet
from logictree.model.statistics import Population, precision, rmse, statistics_by_group
from logictree.model.values import Outcome, percent_text, value_key


def with_coverage(
    rule_set: RuleSet, population: Population, *, sort: bool, first: Outcome | None = None
) -> RuleSet:
    """The rules, each with a comment on the rows that it matches and no earlier tier takes.

    With `sort`, a tier's rules that match most rows come first, after any of the outcome `first`.
    """
    population = population.accepted()
    unmatched = np.ones(population.table.rows, dtype=np.bool_)
    measured, weights = [], population.weights
    for tier, rules in groupby(rule_set.rules, key=lambda rule: rule.tier):
        reaching = unmatched.copy()
        for rule in rules:
            matched = truth(rule.formula, population.points, len(reaching)) & reaching
            unmatched &= ~matched
            comment = _comment(population, matched, rule.outcome)
            size = matched.sum() if weights is None else weights[matched].sum()
            follows = first is None or value_key(rule.outcome) != value_key(first)
            measured.append(((tier, follows, -size), replace(rule, comment=comment)))
    if sort:
        measured.sort(key=lambda pair: pair[0])
    last = rule_set.otherwise
    return replace(
        rule_set,
        rules=tuple(rule for _, rule in measured),
        otherwise_comment="" if last is None else _comment(population, unmatched, last),
    )


def _comment(population: Population, matched: NDArray[np.bool_], outcome: Outcome) -> str:
    """How many rows a rule matches, and its precision or RMSE on them, in words."""
    others, found = statistics_by_group(population, matched.view(np.int8), 2)
    if not (rows := found["rows"]):
        return "covers 0 rows"
    share = percent_text(rows / (rows + others["rows"]), ".1f")
    coverage = f"covers {rows_text(rows, found.get('samples'))} ({share})"
    if (right := precision(found, population.target, outcome)) is None:
        return f"{coverage}, RMSE {rmse(found, outcome):.4g}"
    return f"{coverage}, precision {percent_text(right, '.1f')}"
