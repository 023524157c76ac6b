"""A model's rules, each with the rows that it takes and how they have drifted since training."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.formats.decision_tables.figures import Figures
from logictree.logic.trees.numbering import leaf_numbers, leaves_by_rule, rule_count
from logictree.logic.trees.paths import path_rules
from logictree.model.prediction import class_shares, matching_rules
from logictree.model.probabilities import (
    evident_positive,
    has_probabilities,
    is_class_weighted,
    probability_name,
)
from logictree.model.results import Result, Table, amount_text, share_text
from logictree.model.routing import leaves_reached
from logictree.model.schema import Schema
from logictree.model.statistics import (
    Population,
    Statistics,
    pooled,
    precision,
    rmse,
    statistics_by_group,
)
from logictree.model.tree import Model, Tree
from logictree.model.values import Outcome, plain_text
from logictree.study.intervals import effective_rows, wilson_interval

# An empty rule would make the index infinite, so it is taken to hold this many rows.
_LEAST_ROWS = 0.5
_BY_DEFAULT = "an unseen value or a blank, answered through a default"
_NO_ANSWER = "no answer: an unseen value, a blank or a gap"


class RuleTable(Result, list[dict[str, Any]]):
    """A dict for each rule, which prints as a table. A figure that no row defines is None.

    Any rows that are answered through a default, or not at all, follow on lines whose `id` is None.
    """

    @property
    def psi(self) -> float | None:
        """The population stability index of the rows against the training rows, if both count."""
        return math.fsum(line["psi"] for line in self) if self and "psi" in self[0] else None

    def to_dict(self) -> dict[str, Any]:
        """The table as plain data for JSON."""
        return {"rules": list(self), "psi": self.psi}

    def _lines(self) -> Iterator[object]:
        names = sorted(self[0] if self else (), key="rule".__eq__)  # The long text comes last.
        cells = [[_cell(name, line[name]) for name in names] for line in self]
        yield Table(names, cells, left=[1, len(names) - 1])
        if self.psi is not None:
            yield from ("", f"population stability index {self.psi:.3f}")


def _cell(name: str, value: Any) -> str:
    if value is None:
        return "-"
    if name in ("id", "rule", "outcome"):
        return plain_text(value)
    if isinstance(value, int):
        return f"{value:,}"
    if name in ("lift", "psi"):
        return f"{value:.{2 if name == 'lift' else 3}f}"
    is_amount = name.endswith(("rows", "weight", "mean", "rmse"))
    return amount_text(value) if is_amount else share_text(value)


def figures_of(models: Sequence[Model], population: Population | None = None) -> Figures | None:
    """The counts to write beside a decision table's rules; None if no rows were counted."""
    if population is None and not (len(models) == 1 and training_statistics(models[0])):
        return None
    return Figures(rule_table_of(models[0], population), from_training=population is None)


def rule_table_of(model: Model, population: Population | None = None) -> RuleTable:
    """The table of a model's rules, measured on the population or else on the training rows."""
    rules = path_rules(model, use_else=False) if isinstance(model, Tree) else model
    lines: list[dict[str, Any]] = [
        {"id": number, "rule": str(rule.words or rule.formula), "outcome": rule.outcome}
        for number, rule in enumerate(rules.rules, 1)
    ]
    if rules.otherwise is not None:
        lines.append({"id": len(lines) + 1, "rule": "else", "outcome": rules.otherwise})
    columns, training = _probabilities(model), training_statistics(model)
    trained_gaps = _gap_statistics(model)
    if population is not None:
        groups, further = _lines_of_rows(model, population, bool(trained_gaps["rows"]))
        lines += [{"id": None, "rule": text, "outcome": None} for text in further]
        outcomes = [line["outcome"] for line in lines]
        found = statistics_by_group(population, groups, len(lines))
        sizes = _effective_sizes(population, groups, len(lines))
        schema = replace(model.schema, target=population.target)
        columns |= _figures(found, schema, outcomes, sizes)
        if training:
            training += [trained_gaps if text == _NO_ANSWER else {"rows": 0} for text in further]
            if is_class_weighted(model):  # The table has no class weights, so compare rows.
                found = _by_rows(found)
            columns |= _drift(training, found, model.schema, outcomes)
    elif training:
        if trained_gaps["rows"]:
            lines.append({"id": None, "rule": _NO_ANSWER, "outcome": None})
            training.append(trained_gaps)
        # A node's sum of weights does not say how sure its shares are.
        rows = None if _has_weights(training) else [each["rows"] for each in training]
        columns |= _figures(training, model.schema, [line["outcome"] for line in lines], rows)
    for name, values in columns.items():
        for line, value in zip_longest(lines, values):
            line[name] = value
    return RuleTable(lines)


def _gap_statistics(model: Model) -> Statistics:
    """The pooled statistics of a tree's leaves that give no answer, which `refit` can fill."""
    nodes = model.nodes.values() if isinstance(model, Tree) else ()
    gaps = [labels for labels in nodes if labels.get("outcome", "") is None and "rows" in labels]
    return pooled(gaps) if gaps else {"rows": 0}


def _lines_of_rows(
    model: Model, population: Population, had_gaps: bool
) -> tuple[NDArray[np.intp], list[str]]:
    """The index of each row's line, and the text of each line that follows the rules."""
    points, size, further = population.points, population.table.rows, list[str]()
    if isinstance(model, Tree):
        groups = leaf_numbers(model)[leaves_reached(model, points, size)].astype(np.intp) - 1
    else:
        groups = matching_rules(model, points, size)[0].astype(np.intp)
    apart = {_BY_DEFAULT: population.answered_by_default, _NO_ANSWER: population.unanswered}
    for text, rows in apart.items():
        if rows.any() or (had_gaps and text == _NO_ANSWER):
            groups[rows] = rule_count(model) + len(further)
            further.append(text)
    return groups, further


def _effective_sizes(population: Population, groups: NDArray[np.intp], size: int) -> list[float]:
    """Each line's number of rows or, with weights, its effective sample size."""
    rows = np.bincount(groups, minlength=size)
    if population.weights is None:
        return list(rows.tolist())
    parts = np.split(population.weights[np.argsort(groups)], rows.cumsum()[:-1])
    return [effective_rows(len(part), part) if len(part) else 0 for part in parts]


def _probabilities(model: Model) -> dict[str, Sequence[Any]]:
    """A column of each leaf's probability of the positive class, or else of each of two classes."""
    if not (isinstance(model, Tree) and has_probabilities(model)):
        return {}
    classes, positive = model.schema.classes, evident_positive(model.schema)
    if positive is None and len(classes) != 2:
        return {}
    shares, is_weighted = class_shares(model)[leaves_by_rule(model)], is_class_weighted(model)
    return {
        probability_name(classes[index], is_weighted): shares[:, index].tolist()
        for index in ([0, 1] if positive is None else [positive])
    }


def training_statistics(model: Model) -> list[Statistics]:
    """The statistics of a tree's leaves, in the order of rules; empty unless all count rows."""
    if not isinstance(model, Tree):
        return []
    leaves = [model.nodes[leaf] for leaf in leaves_by_rule(model)]
    if not all("rows" in each or "counts" in each for each in leaves):
        return []
    leaves = [{"rows": sum(each.get("counts", ())), **each} for each in leaves]
    return leaves if any(each["rows"] for each in leaves) else []


def _has_weights(found: Sequence[Statistics]) -> bool:
    return any("samples" in each for each in found)


def _figures(
    found: Sequence[Statistics],
    schema: Schema,
    outcomes: Sequence[Outcome | None],
    sizes: Sequence[float] | None = None,
) -> dict[str, Sequence[Any]]:
    """Rows and share, then the figures of classes or, for regression, mean and RMSE, as columns."""
    rows = [each["rows"] for each in found]
    total = sum(rows)
    columns: dict[str, Sequence[Any]] = {"rows": rows}
    if _has_weights(found):
        columns = {"rows": [each.get("samples", 0) for each in found], "weight": rows}
    columns["share"] = [each / total for each in rows]
    if any("counts" in each for each in found):
        columns |= _class_figures(found, schema, outcomes, sizes)
    elif any("mean" in each for each in found):
        columns["mean"] = [each.get("mean") if each["rows"] else None for each in found]
        columns["rmse"] = list(map(rmse, found, outcomes))
    return columns


def _class_figures(
    found: Sequence[Statistics],
    schema: Schema,
    outcomes: Sequence[Outcome | None],
    sizes: Sequence[float] | None,
) -> dict[str, Sequence[Any]]:
    """Precision and lift and, given the lines' `sizes`, the positive class's rate and an interval.

    The interval is the rate's or, with no positive class, the precision's. Lift is that of a class
    that was named as positive, and otherwise of each rule's own outcome.
    """
    everyone = pooled([each for each in found if "counts" in each])

    def shares(rows: Sequence[Statistics], classes: Sequence[Outcome | None]) -> list[float | None]:
        return [precision(each, schema.target, of) for each, of in zip(rows, classes, strict=True)]

    lifted = outcomes if schema.positive is None else [schema.positive] * len(found)
    pairs = zip(shares(found, lifted), shares([everyone] * len(found), lifted), strict=True)
    estimated = shares(found, outcomes)
    columns: dict[str, Sequence[Any]] = {
        "precision": estimated,
        "lift": [own / usual if own is not None and usual else None for own, usual in pairs],
    }
    if sizes is None:
        return columns
    if (index := evident_positive(schema)) is not None:
        positive = schema.classes[index]
        estimated = shares(found, [positive] * len(found))
        columns[f"rate({plain_text(positive)})"] = estimated
    intervals = [
        (None, None) if share is None else wilson_interval(share * size, size)
        for share, size in zip(estimated, sizes, strict=True)
    ]
    columns["interval_low"], columns["interval_high"] = zip(*intervals, strict=True)
    return columns


def _drift(
    before: Sequence[Statistics],
    after: Sequence[Statistics],
    schema: Schema,
    outcomes: Sequence[Outcome | None],
) -> dict[str, Sequence[Any]]:
    """Columns of the training figures, and of each rule's term of the stability index.

    The term is (q - p) ln(q / p), for the rule's shares of the rows before and after.
    """
    if _has_weights(before) and not _has_weights(after):  # Weights would pass for drift.
        before = _by_rows(before)
    trained = _figures(before, schema, outcomes)
    compared = [name for name in ("share", "precision", "mean") if name in trained]
    terms = [
        (q - p) * math.log(q / p) if one["rows"] or other["rows"] else 0.0
        for one, other, p, q in zip(before, after, _shares(before), _shares(after), strict=True)
    ]
    return {f"training_{name}": trained[name] for name in compared} | {"psi": terms}


def _by_rows(found: Sequence[Statistics]) -> list[Statistics]:
    """Just each line's number of rows, whatever their weights."""
    return [{"rows": each.get("samples", each["rows"])} for each in found]


def _shares(found: Sequence[Statistics]) -> list[float]:
    """Each line's share of the rows, or that of half a row if it has none."""
    total = sum(each["rows"] for each in found)
    least = _LEAST_ROWS / sum(each["samples" if "samples" in each else "rows"] for each in found)
    return [each["rows"] / total or least for each in found]
