"""How many rows of a table change between two models, and from what to what."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.audit.diff.align import Alignment, View
from logictree.audit.diff.differences import Move
from logictree.audit.diff.shared_column import SharedColumn
from logictree.audit.restating import needed_columns
from logictree.logic.core.compiled import Answers
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import REFUSED
from logictree.model.columns import CategoryColumn, Column, Table
from logictree.model.ensemble import Ensemble
from logictree.model.formula import Compound, Formula, truth
from logictree.model.points import note_defaults, read_rows
from logictree.model.prediction import matching_rules, outcome_points
from logictree.model.rules import RuleSet
from logictree.model.values import Outcome

# Changed rows, spread over the table, around which regions are looked for first.
_MAX_SEEDS = 2000


class Impact:
    """The rows of a table that two aligned models answer differently."""

    def __init__(self, alignment: Alignment, table: Table) -> None:
        self.rows, self._answers = table.rows, Answers()
        shown = (_respelt(alignment.columns[name], table.column(name)) for name in alignment.shown)
        self._read = read_rows(alignment.tested, Table(shown, table.rows, table.place))
        note_defaults({each: int(rows.sum()) for each, rows in self._read.defaulted.items()})
        before, after = self._answered(alignment.first), self._answered(alignment.second)
        changed = before != after
        if alignment.left_out is not None:
            changed &= ~truth(alignment.left_out, self._read.points, table.rows)
        pairs, counts = np.unique([before[changed], after[changed]], axis=1, return_counts=True)
        outcomes = self._answers.outcomes
        moves = zip(*pairs.tolist(), counts.tolist(), strict=True)
        self.moves = [Move(outcomes[old], outcomes[new], rows) for old, new, rows in moves]
        """How many rows go from each outcome to each other, the most first."""
        self.moves.sort(key=lambda move: -move.rows)
        # A row with a cell outside the shared domains lies in no region.
        for refused in self._read.refused.values():
            changed &= ~refused
        for name, points in self._read.points.items():
            changed &= alignment.domains[name].matches(points)
        self._points = {name: points[changed] for name, points in self._read.points.items()}
        self._count = int(changed.sum())
        self._named: dict[Compound, Any] = {}

    def _answered(self, view: View) -> NDArray[np.intp]:
        """The number of each row's answer."""
        model, points = view.model, self._read.points
        outcomes: list[Outcome | None]
        if isinstance(model, RuleSet) and not isinstance(model, Ensemble):
            chosen, rivals = matching_rules(model, points, self.rows)
            outcomes = [*(rule.outcome for rule in model.rules), model.otherwise, None]
            chosen[rivals > 0] = len(outcomes) - 1
        else:
            given = outcome_points(model, points, self.rows, gaps=True)
            distinct, inverse = np.unique(given, return_inverse=True)
            chosen, target = inverse.astype(np.int32), model.schema.target
            outcomes = [None if np.isnan(at) else target.value_at(at) for at in distinct]  # type: ignore[misc]
        answers = np.array(list(map(self._answers.number, outcomes)), dtype=np.intp)[chosen]
        needed = needed_columns(model)
        for attribute, refused in self._read.refused.items():
            if attribute.name in needed:
                answers[refused] = REFUSED
        for name, accepted in view.accepted.items():
            answers[~accepted.matches(points[name])] = REFUSED
        return answers

    def seeds(self, space: Space) -> Iterator[int]:
        """The cubes of some changed rows."""
        rows = slice(None, None, self._count // _MAX_SEEDS + 1)
        places = [space.place[name] for name in self._points]
        untested = space.everything - sum(space.fields[place] for place in places)
        bits = [
            (space.starts[place] + space.cells(place, points[rows])).tolist()
            for place, points in zip(places, self._points.values(), strict=True)
        ]
        return (untested | sum(1 << bit for bit in row) for row in zip(*bits, strict=True))

    def rows_in(self, region: Formula) -> int:
        """How many changed rows lie in a region."""
        return int(truth(region, self._points, self._count, self._named).sum())


def _respelt(shared: SharedColumn, column: Column) -> Column:
    """The column with each unlisted spelling as the listed one that both models read alike."""
    attribute = shared.attribute
    if not isinstance(column, CategoryColumn) or attribute.kind != "category":
        return column
    listed = {shared.read_as(value): value for value in attribute.values}
    listed.pop(shared.read_as(attribute.value_at(len(attribute.values))), None)
    values = (
        listed.get(shared.read_as(value), value) if attribute.index_of(value) is None else value
        for value in column.values
    )
    return replace(column, values=tuple(values))
