"""A model's outcomes against those that labelled rows expect."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from logictree.audit.reports import outcome_text, where_text
from logictree.audit.rounding import rounded_rows
from logictree.logic.core.soundness import rule_name
from logictree.model.columns import CategoryColumn, Examples
from logictree.model.points import Points, read_points
from logictree.model.prediction import matching_rules, row_at, tested_attributes
from logictree.model.results import Result
from logictree.model.routing import leaves_reached
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree, node_labels, regions
from logictree.model.values import Outcome, Row, row_text, value_key, value_text
from logictree.runtime.errors import counted


@dataclass(frozen=True, repr=False)
class Failure(Result):
    """A labelled row on which the model gives another outcome, or none."""

    place: str
    row: Row
    expected: Outcome
    outcome: Outcome | None
    """None at a gap or a conflict."""
    causes: tuple[str, ...]
    """The rule or the path that decides the row, or the two rules that conflict."""

    def _lines(self) -> Iterator[object]:
        expected, outcome = value_text(self.expected), outcome_text(self.outcome)
        yield f"In {self.place}: expected {expected}, but the model gives {outcome}"
        yield from (f"  {line}" for line in (row_text(self.row), *self.causes))

    def to_dict(self) -> dict[str, Any]:
        return self._data("place", "row", "expected", "outcome", "causes")


@dataclass(frozen=True, repr=False)
class Results(Result):
    """How many labelled rows were run, and those that failed."""

    rows: int
    failures: list[Failure]

    def _lines(self) -> Iterator[object]:
        yield from self.failures
        yield f"Passed {self.rows - len(self.failures):,} of {counted(self.rows, 'case')}."

    def to_dict(self) -> dict[str, Any]:
        return {"ok": not self.failures} | self._data("rows", "failures")


_Decision = tuple[Outcome | None, tuple[str, ...]]
"""An outcome and its causes."""


def results_on(model: Model, examples: Examples) -> Results:
    """Each row whose outcome is not its label. A gap or a conflict fails a row."""
    table, labels = examples.inputs, examples.target
    points = read_points(tested_attributes(model), table)
    for fault in rounded_rows(model, points, table.rows, table.place).faults.values():
        raise fault
    if isinstance(model, Tree):
        decisions = _by_tree(model, points, table.rows)
    else:
        decisions = _by_rules(model, points, table.rows)
    expected = labels.cells.tolist()
    if isinstance(labels, CategoryColumn):
        expected = [labels.values[cell] for cell in expected]
    failures = [
        Failure(table.place(row), row_at(model, points, row), wanted, outcome, causes)
        for row, (wanted, (outcome, causes)) in enumerate(zip(expected, decisions, strict=True))
        if outcome is None or value_key(outcome) != value_key(wanted)
    ]
    return Results(table.rows, failures)


def _by_tree(tree: Tree, points: Points, rows: int) -> list[_Decision]:
    leaves, outcomes = leaves_reached(tree, points, rows).tolist(), node_labels(tree, "outcome")
    reached = set(leaves)
    decisions = {
        node: (outcomes[node], (f"by the leaf where {where_text(region.values())}",))
        for node, region in regions(tree)
        if node in reached
    }
    return [decisions[leaf] for leaf in leaves]


def _by_rules(rule_set: RuleSet, points: Points, rows: int) -> list[_Decision]:
    rules, last, line = rule_set.rules, rule_set.otherwise, rule_set.otherwise_line
    quoted = [f"{rule_name(rule)}: {rule}" if rule.line else str(rule) for rule in rules]
    ending = f"by {f'line {line}: ' if line else ''}else {value_text(last)}"
    decisions: list[_Decision] = [
        *((rule.outcome, (f"by {text}",)) for rule, text in zip(rules, quoted, strict=True)),
        (last, ("since no rule matches" if last is None else ending,)),
    ]
    return [
        (None, (f"by {quoted[first]}", f"against {quoted[rival]}")) if rival else decisions[first]
        for first, rival in zip(*map(list, matching_rules(rule_set, points, rows)), strict=True)
    ]
