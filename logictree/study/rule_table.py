"""A model's rules, each with the rows that it takes and how they have drifted since training."""

import math
from collections.abc import Sequence
from typing import Any

from logictree.logic.numbering import leaves_by_rule, rule_count, rule_numbers
from logictree.logic.paths import path_rules
from logictree.model.notebook import html_table, html_text
from logictree.model.prediction import class_shares
from logictree.model.probabilities import has_probabilities, probability_name
from logictree.model.schema import Attribute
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
from logictree.study.text_tables import aligned, amount_text, share_text

# An empty rule would make the index infinite, so it is taken to hold this many rows.
_LEAST_ROWS = 0.5


class RuleTable(list[dict[str, Any]]):
    """A dict for each rule, which prints as a table. A figure that no row defines is None."""

    @property
    def psi(self) -> float | None:
        """The population stability index of the rows against the training rows, if both count."""
        return math.fsum(line["psi"] for line in self) if self and "psi" in self[0] else None

    def _cells(self) -> tuple[list[str], list[list[str]]]:
        """The header and the lines, with each rule's text last since it is long."""
        names = sorted(self[0] if self else (), key="rule".__eq__)
        return names, [[_cell(name, line[name]) for name in names] for line in self]

    def _summary(self) -> str:
        return "" if self.psi is None else f"population stability index {self.psi:.3f}"

    def __str__(self) -> str:
        header, cells = self._cells()
        return f"{aligned(header, cells, left=[1, len(header) - 1])}\n\n{self._summary()}".rstrip()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return html_table(*self._cells()) + html_text(self._summary())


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


def rule_table_of(model: Model, population: Population | None = None) -> RuleTable:
    """The rules in the order of their numbers, measured on the population or else in training."""
    rules = path_rules(model, use_else=False) if isinstance(model, Tree) else model
    texts = [(str(rule._text or rule.formula), rule.outcome) for rule in rules.rules]
    if rules.otherwise is not None:
        texts.append(("else", rules.otherwise))
    outcomes = [outcome for _, outcome in texts]
    columns: dict[str, Sequence[Any]] = {
        "id": range(1, len(texts) + 1),
        "rule": [text for text, _ in texts],
        "outcome": outcomes,
    }
    target, training = model.schema.target, training_statistics(model)
    if isinstance(model, Tree) and has_probabilities(model) and len(target.values) == 2:
        shares = class_shares(model)[leaves_by_rule(model), -1]
        columns[probability_name(target.values[-1])] = shares.tolist()
    if population is not None:
        numbers = rule_numbers(model, population.points, population.table)
        found = statistics_by_group(population, numbers - 1, rule_count(model))
        columns |= _figures(found, population.target, outcomes)
        columns |= _drift(training, found, target, outcomes) if training else {}
    elif training:
        columns |= _figures(training, target, outcomes)
    lines = zip(*columns.values(), strict=True)
    return RuleTable(dict(zip(columns, line, strict=True)) for line in lines)


def training_statistics(model: Model) -> list[Statistics]:
    """What a tree's leaves hold, by rule; nothing unless each of them counts its rows."""
    if not isinstance(model, Tree):
        return []
    leaves = [model.nodes[leaf] for leaf in leaves_by_rule(model)]
    if not all("rows" in each or "counts" in each for each in leaves):
        return []
    leaves = [{"rows": sum(each.get("counts", ())), **each} for each in leaves]
    return leaves if any(each["rows"] for each in leaves) else []


def _table_rows(found: Statistics) -> float:
    return float(found["samples" if "samples" in found else "rows"])


def _has_weights(found: Sequence[Statistics]) -> bool:
    return any("samples" in each for each in found)


def _figures(
    found: Sequence[Statistics], target: Attribute, outcomes: Sequence[Outcome]
) -> dict[str, Sequence[Any]]:
    """Rows and share, then precision and lift or, for regression, mean and RMSE, as columns."""
    rows, pairs = [each["rows"] for each in found], list(zip(found, outcomes, strict=True))
    total = sum(rows)
    columns: dict[str, Sequence[Any]] = {"rows": rows}
    if _has_weights(found):
        columns = {"rows": [each.get("samples", 0) for each in found], "weight": rows}
    columns["share"] = [each / total for each in rows]
    if counted := [each for each in found if "counts" in each]:
        everyone = pooled(counted)
        own = [precision(each, target, outcome) for each, outcome in pairs]
        usual = [precision(everyone, target, outcome) for outcome in outcomes]
        lifts = (a / b if a is not None and b else None for a, b in zip(own, usual, strict=True))
        columns |= {"precision": own, "lift": list(lifts)}
    elif any("mean" in each for each in found):
        columns["mean"] = [each.get("mean") if each["rows"] else None for each in found]
        columns["rmse"] = [rmse(each, outcome) for each, outcome in pairs]
    return columns


def _drift(
    before: Sequence[Statistics],
    after: Sequence[Statistics],
    target: Attribute,
    outcomes: Sequence[Outcome],
) -> dict[str, Sequence[Any]]:
    """The training figures, and each rule's term of the index: (q - p) ln(q / p) for its shares."""
    if _has_weights(before) and not _has_weights(after):  # Weights would pass for drift.
        before = [{"rows": each.get("samples", 0)} for each in before]
    trained = _figures(before, target, outcomes)
    compared = [name for name in ("share", "precision", "mean") if name in trained]
    terms = [
        (q - p) * math.log(q / p) if one["rows"] or other["rows"] else 0.0
        for one, other, p, q in zip(before, after, _shares(before), _shares(after), strict=True)
    ]
    return {f"training_{name}": trained[name] for name in compared} | {"psi": terms}


def _shares(found: Sequence[Statistics]) -> list[float]:
    total = sum(each["rows"] for each in found)
    least = _LEAST_ROWS / sum(map(_table_rows, found))
    return [each["rows"] / total or least for each in found]
