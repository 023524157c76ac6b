"""A model's outcome for each row of points."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import Table
from logictree.model.formula import Compound, truth
from logictree.model.points import Points, read_points
from logictree.model.routing import leaves_reached
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import Model, Tree, edges_in, node_labels
from logictree.model.values import Outcome, Row, row_text, value_text
from logictree.runtime.errors import ModelError


def tested_attributes(model: Model) -> list[Attribute]:
    """The attributes whose columns a prediction needs."""
    return [model.schema[name] for name in model.tested]


def predict_table(model: Model, table: Table, unknown: str = "default") -> NDArray[Any]:
    """Each row's outcome."""
    return outcomes_at(model, read_points(tested_attributes(model), table, unknown), table)


def outcomes_at(model: Model, points: Points, table: Table) -> NDArray[Any]:
    """Each row's outcome, from the points already read from `table`."""
    return outcome_array(model.schema, outcome_points(model, points, table.rows, table.place))


def outcome_points(
    model: Model, points: Points, rows: int, place: Callable[[int], str] = "row {}".format
) -> NDArray[np.float64]:
    """Each row's outcome as a point of the target: a class's index, or the number itself."""
    if isinstance(model, Tree):
        outcomes = node_labels(model, "outcome")
        chosen = leaves_reached(model, points, rows)
    else:
        outcomes = [*(rule.outcome for rule in model.rules), model.otherwise]
        chosen = deciding_rules(model, points, rows, place)
    return _target_points(model.schema, outcomes)[chosen]


def outcome_array(schema: Schema, points: NDArray[np.float64]) -> NDArray[Any]:
    """Points of the target as users see them: floats, integers, booleans, or objects for text."""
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
        elif "outcome" in labels:
            shares[node, tree.schema.target.index_of(labels["outcome"])] = 1
    return shares


def deciding_rules(
    rule_set: RuleSet, points: Points, rows: int, place: Callable[[int], str] = "row {}".format
) -> NDArray[np.int32]:
    """The index of the first rule that decides each row; the `else` comes after the last rule."""
    rules, (chosen, rivals) = rule_set.rules, matching_rules(rule_set, points, rows)

    def shown(row: int) -> str:
        return f"{place(row)} ({row_text(row_at(rule_set, points, row))})"

    if rivals.any():
        row = int((rivals > 0).argmax())
        raise ModelError(
            f"The rules conflict in {shown(row)}: "
            f"{_verdict(rules[chosen[row]])}, but {_verdict(rules[rivals[row]])}."
        )
    if rule_set.otherwise is None and (gaps := chosen == len(rules)).any():
        row = int(gaps.argmax())
        raise ModelError(f"The rules have a gap: none matches {shown(row)}. Add a rule or an else.")
    return chosen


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
    """The values of the attributes that the model tests."""
    cells: Row = {}
    for attribute in tested_attributes(model):
        point = points[attribute.name][row]
        cells[attribute.name] = None if np.isnan(point) else attribute.value_at(point)
    return cells
