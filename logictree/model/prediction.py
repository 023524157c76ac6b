"""A model's outcome for each row of points."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import Table
from logictree.model.ensemble import Ensemble
from logictree.model.floats import refuse_rounded_rows
from logictree.model.formula import Compound, truth
from logictree.model.points import Mask, Points, ReadRows, note_defaults, read_rows
from logictree.model.routing import leaves_reached
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import Model, Tree, edges_in, node_labels
from logictree.model.values import Outcome, Row, row_text, value_text
from logictree.runtime.errors import LogicTreeError, ModelError, require_choice
from logictree.runtime.phrases import Option, Phrase

Place: TypeAlias = Callable[[int], str]
"""Words a row's index as its source would show it."""

UNKNOWN = ("default", "error", "skip")
"""For an unseen value or a blank: use any default and else raise, always raise, or never raise."""


@dataclass(frozen=True)
class Answers:
    """What a model gives for each row of a table, the rows that it cannot answer included."""

    model: Model
    table: Table
    read: ReadRows
    chosen: NDArray[np.int32]
    """Each row's leaf, or the index of its rule. A refused row has none, nor has an ensemble."""
    outcomes: NDArray[np.float64]
    """Each row's outcome as a point of the target; NaN is no answer."""

    @property
    def unanswered(self) -> Mask:
        """The rows with a cell that the model does not accept, and those in a gap."""
        return np.isnan(self.outcomes)

    @property
    def gaps(self) -> Mask:
        """The rows that the model accepts, but has no outcome for."""
        return self.unanswered & ~_any_of(self.read.refused.values(), self.table.rows)

    def faults(self) -> dict[Attribute | None, LogicTreeError]:
        """Why rows have no answer: the first fault of each attribute, and under None a gap's."""
        found: dict[Attribute | None, LogicTreeError] = dict(self.read.faults.items())
        if (gaps := self.gaps).any():
            found[None] = _gap(self.model, self.read.points, int(gaps.argmax()), self.table.place)
        return found


def _any_of(masks: Iterable[Mask], rows: int) -> Mask:
    return reduce(np.logical_or, masks, np.zeros(rows, np.bool_))


def tested_attributes(model: Model) -> list[Attribute]:
    """The attributes that a prediction needs, with the columns behind any computed ones."""
    return list(model.schema.only(model.tested).attributes)


def answer_rows(model: Model, table: Table, use_defaults: bool = True) -> Answers:
    """Each row's answer, or the lack of one. Only rules that conflict raise; nothing is noted."""
    attributes = tested_attributes(model)
    read = read_rows(attributes, table, use_defaults)
    refused = _any_of(read.refused.values(), table.rows)
    decide = partial(_decide, model, rows=table.rows, place=table.place, refused=refused)
    chosen, outcomes = decide(read.points)
    refuse_rounded_rows(attributes, table, read, lambda points: decide(points)[1])
    outcomes[_any_of(read.refused.values(), table.rows)] = np.nan
    return Answers(model, table, read, chosen, outcomes)


def checked_answers(model: Model, table: Table, unknown: str = "default") -> Answers:
    """Each row's answer, noting any defaults used. Raises if one has none, unless told to skip."""
    require_choice("unknown", unknown, UNKNOWN)
    answers = answer_rows(model, table, use_defaults=unknown != "error")
    if unknown != "skip" and answers.unanswered.any():
        fault = next(iter(answers.faults().values()))
        if unknown == "default" and fault.remedy:
            fault.remedy += Phrase(" To skip such rows, pass {}.", Option("unknown", "skip"))
        raise fault
    note_defaults({each: int(rows.sum()) for each, rows in answers.read.defaulted.items()})
    return answers


def predict_table(model: Model, table: Table, unknown: str = "default") -> NDArray[Any]:
    """Each row's outcome."""
    return outcome_array(model.schema, checked_answers(model, table, unknown).outcomes)


def outcome_points(
    model: Model, points: Points, rows: int, place: Place = "row {}".format, *, gaps: bool = False
) -> NDArray[np.float64]:
    """Each row's outcome as a point of the target: a class's index, or the number itself.

    A row with no answer is an error or, with `gaps`, NaN.
    """
    outcomes = _decide(model, points, rows, place)[1]
    if not gaps and (unanswered := np.isnan(outcomes)).any():
        raise _gap(model, points, int(unanswered.argmax()), place)
    return outcomes


def _decide(
    model: Model, points: Points, rows: int, place: Place, refused: Mask | None = None
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Each row's leaf or rule, and the point of its outcome."""
    if isinstance(model, Ensemble):
        return np.zeros(rows, np.int32), model.outcomes_of(model.totals(points, rows))
    if isinstance(model, Tree):
        outcomes = node_labels(model, "outcome")
        chosen = leaves_reached(model, points, rows)
    else:
        outcomes = [*(rule.outcome for rule in model.rules), model.otherwise]
        chosen = _agreeing_rules(model, points, rows, place, refused)
    return chosen, _target_points(model.schema, outcomes)[chosen]


def outcome_array(schema: Schema, points: NDArray[np.float64]) -> NDArray[Any]:
    """Points of the target as users see them: floats, integers, booleans, or objects for text.

    If some row has no answer, it is None and the array holds objects.
    """
    if (unanswered := np.isnan(points)).any():
        outcomes = np.full(len(points), None, dtype=object)
        outcomes[~unanswered] = outcome_array(schema, points[~unanswered]).astype(object)
        return outcomes
    if schema.is_regression:
        return points
    kinds = {type(value) for value in schema.classes}
    classes = np.array(schema.classes, dtype=None if kinds in ({int}, {bool}) else object)
    return classes[points.astype(np.intp)]


def _target_points(schema: Schema, outcomes: Sequence[Outcome | None]) -> NDArray[np.float64]:
    locate = float if schema.is_regression else schema.target.index_of
    return np.array([np.nan if each is None else locate(each) for each in outcomes], dtype=float)


def has_counts(tree: Tree) -> bool:
    """Whether some node has counts of classes, or stated probabilities."""
    return any(any(node_labels(tree, label)) for label in ("counts", "probabilities"))


def class_shares(tree: Tree) -> NDArray[np.float64]:
    """Each node's share of each class.

    Stated `probabilities` come before counts. A node with no rows takes its parent's shares, and a
    leaf with no counts is sure of its outcome.
    """
    if tree.schema.is_regression:
        raise ModelError("A regression tree predicts numbers, not the chances of classes.")
    shares = np.zeros((len(tree), len(tree.schema.classes)))
    parents = [0, *(parent for parent, _ in edges_in(tree))]
    for node, labels in tree.nodes(data=True):
        counts = labels.get("counts", ())
        if "probabilities" in labels:
            shares[node] = labels["probabilities"]
        elif sum(counts) > 0:
            shares[node] = np.divide(counts, sum(counts))
        elif counts and shares[parents[node]].any():
            shares[node] = shares[parents[node]]
        elif labels.get("outcome") is not None:
            if "learning" in tree.graph and not counts and "counts" in tree.nodes[0]:
                raise ModelError(
                    f"Leaf {node} has no counts since the tree was edited, so no probabilities.",
                    "Count a table's rows again with refit.",
                )
            shares[node, tree.schema.target.index_of(labels["outcome"])] = 1
    return shares


def _agreeing_rules(
    rule_set: RuleSet, points: Points, rows: int, place: Place, refused: Mask | None = None
) -> NDArray[np.int32]:
    """The first rule that matches each row. Raises where another one disagrees with it."""
    rules, (chosen, rivals) = rule_set.rules, matching_rules(rule_set, points, rows)
    if refused is not None:
        rivals[refused] = 0
    if rivals.any():
        row = int((rivals > 0).argmax())
        raise ModelError(
            f"The rules conflict in {place(row)} ({row_text(row_at(rule_set, points, row))}): "
            f"{_verdict(rules[chosen[row]])}, but {_verdict(rules[rivals[row]])}."
        )
    return chosen


def _gap(model: Model, points: Points, row: int, place: Place) -> ModelError:
    shown = f"{place(row)} ({row_text(row_at(model, points, row))})"
    if isinstance(model, Tree):
        return ModelError(f"The tree has no answer for {shown}.")
    return ModelError(f"The rules have a gap: none matches {shown}.", "Add a rule or an else.")


def matching_rules(
    rule_set: RuleSet, points: Points, rows: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """For each row, the first rule that matches, and the first that conflicts with it or else 0."""
    rules, undecided = rule_set.rules, len(rule_set.rules)
    outcomes = _target_points(rule_set.schema, [*(rule.outcome for rule in rules), None])
    chosen, rivals = np.full(rows, undecided, dtype=np.int32), np.zeros(rows, dtype=np.int32)
    named: dict[Compound, Any] = {}
    for _, tier in groupby(range(len(rules)), key=lambda index: rules[index].tier):
        still_open = chosen == undecided
        for index in tier:
            fires = truth(rules[index].formula, points, rows, named) & still_open
            clashes = fires & (chosen != undecided) & (outcomes[chosen] != outcomes[index])
            if clashes.any():
                rivals[clashes & (rivals == 0)] = index
            chosen[fires & (chosen == undecided)] = index
    return chosen, rivals


def _verdict(rule: Rule) -> str:
    which = f"the rule on {rule.line_text}" if rule.line else f"`{rule.formula}`"
    return f"{which} gives {value_text(rule.outcome)}"


def row_at(model: Model, points: Points, row: int) -> Row:
    """The values of the columns that the model needs."""
    cells: Row = {}
    for attribute in model.schema.only(model.tested).columns:
        point = points[attribute.name][row]
        cells[attribute.name] = None if np.isnan(point) else attribute.value_at(point)
    return cells
