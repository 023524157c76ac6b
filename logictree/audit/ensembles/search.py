"""The search for a row whose totals meet a goal.

Bounds rule out many goals, and hill climbing meets most of the rest. HiGHS settles what is left.
It works to a tolerance, so it is asked for a little less than the goal. `predict` then checks its
row; if that fails, those leaves are ruled out and it is asked again. No verdict rests on rounding.
"""

import math
from collections.abc import Iterable
from functools import reduce
from itertools import compress
from operator import and_
from typing import NamedTuple

import numpy as np

from logictree.audit.ensembles.goals import Goal, Margin
from logictree.audit.ensembles.program import Program
from logictree.audit.ensembles.sums import Cells, Sums
from logictree.model.ensemble import Doubles

_STARTING_ROWS = 64
_MOST_NEIGHBOURS = 400
_MOST_CLIMBING_STEPS = 20
_MOST_CLIMBS = 30
_TERMS_TO_A_CLIMB = 50
_EXACT_UNIT = 2.0**-12
"""Multiples of this, such as a forest's votes, add up with no rounding while they are small."""


class Near(NamedTuple):
    """The rows that keep the cell in `home` of each of its places, but for a few `changes`."""

    home: dict[int, int]
    changes: int


class Search:
    """The terms of some sums that meet a cube. Those of a group are next to each other."""

    def __init__(self, sums: Sums, cube: int) -> None:
        self.sums, self.cube, self._grid = sums, cube, sums.grid
        cubes = [own for group in sums.groups for own in group.cubes]
        meeting = set(self._grid.meeting(cube, cubes))
        kept = np.array([own in meeting for own in cubes])
        sizes = [len(group.cubes) for group in sums.groups]
        self.cubes = list(compress(cubes, kept))
        self._points = np.concatenate([group.points for group in sums.groups])[kept]
        self._group = np.repeat(np.arange(len(sizes)), sizes)[kept]
        self._starts = np.searchsorted(self._group, np.arange(len(sizes)))
        self._reach = np.abs(sums.base) + self._greatest(np.abs(self._points)).sum(axis=0)
        units = np.vstack([self._points, sums.base]) / _EXACT_UNIT
        self._is_exact = not (units % 1).any() and self._reach.max() < 2**20

    def _greatest(self, values: Doubles) -> Doubles:
        """The greatest of each group's values."""
        return np.maximum.reduceat(values, self._starts)

    def _least(self, margin: Margin) -> float:
        """What a margin's sum must reach, in real numbers, for its sum in doubles to do so."""
        if self._is_exact and not (margin.weights % 1).any() and abs(margin.least) < 2**40:
            return math.ceil(margin.least / _EXACT_UNIT) * _EXACT_UNIT
        rounding = 4 * (len(self._starts) + 2) * math.ulp(1) * self._reach @ np.abs(margin.weights)
        return margin.least - float(rounding)

    def may_meet(self, goal: Goal) -> bool:
        """False if a goal would be missed even with the best term of every group."""
        if goal.needed is not None and not goal.needed(self._points).any():
            return False
        for margin in goal.margins:
            best = self._greatest(self._points @ margin.weights)
            # One total is added here just as `predict` adds it, so its bound is exact.
            is_one_total = np.abs(margin.weights).sum() == np.abs(margin.weights).max() == 1
            least = margin.least if is_one_total else self._least(margin)
            if np.cumsum([self.sums.base @ margin.weights, *best])[-1] < least:
                return False
        return True

    def climb(self, goal: Goal, hint: Cells | None = None) -> Cells | None:
        """A row that meets a goal, if changing one attribute at a time leads to one.

        The more terms there are, the slower the solver is, and so the more climbs are worth trying.
        """
        random, grid = np.random.default_rng(0), self._grid
        choices = grid.choices(grid.plain_part(self.cube))
        best, summit = -math.inf, hint
        for attempt in range(2 + min(len(self.cubes) // _TERMS_TO_A_CLIMB, _MOST_CLIMBS)):
            if attempt == 1:
                choices = grid.choices(self.cube)
            rows = np.empty((_STARTING_ROWS, len(choices)), dtype=np.intp)
            for place, cells in enumerate(choices):
                rows[:, place] = random.choice(cells, _STARTING_ROWS)
                if summit is not None and attempt % 3 != 2 and summit[place] in cells:
                    rows[random.random(_STARTING_ROWS) < 0.5, place] = summit[place]
            lead, row = self._ascent(goal, rows[: 4 if attempt else None], choices, random)
            if lead == math.inf:
                return row
            if lead > best:
                best, summit = lead, row
        return None

    def _ascent(
        self, goal: Goal, rows: Cells, choices: list[Cells], random: np.random.Generator
    ) -> tuple[float, Cells]:
        """The least margin, infinite if the goal is met, of the best row uphill; and that row."""
        best, top = -math.inf, rows[0]
        for _ in range(_MOST_CLIMBING_STEPS):
            totals = self.sums.totals(rows)
            leads = [totals @ weights - least for weights, least in goal.margins]
            lead = np.min(leads, axis=0) if leads else np.zeros(len(rows))
            if (holds := goal.holds(totals)).any():
                return math.inf, rows[holds][lead[holds].argmax()]
            if lead.max() <= best:
                break
            best, top = lead.max(), rows[lead.argmax()]
            most = _MOST_NEIGHBOURS // max(sum(len(cells) > 1 for cells in choices), 1) + 1
            rows = neighbours(top, [random.permutation(cells)[:most] for cells in choices])
        return best, top

    def solve(
        self, goal: Goal, near: Near | None = None, *, every_group: bool = False
    ) -> Cells | None:
        """A row that meets a goal, or None if there is none."""
        if not self.may_meet(goal):
            return None
        gains = [self._points @ margin.weights for margin in goal.margins]
        needed = None if goal.needed is None else goal.needed(self._points)
        matters = np.full(len(self._starts), every_group)
        for values in gains if needed is None else [*gains, needed.astype(np.float64)]:
            matters |= self._greatest(values) != -self._greatest(-values)
        terms = np.flatnonzero(matters[self._group])
        groups = np.split(terms, np.flatnonzero(np.diff(self._group[terms])) + 1)
        cubes = [[self.cubes[term] for term in group] for group in groups if len(group)]
        program = Program(self._grid, self.cube, cubes, near.home if near else {})
        for margin, values in zip(goal.margins, gains, strict=True):
            best = self._greatest(values)
            most = math.fsum([self.sums.base @ margin.weights, *best])
            program.require_total((values - best[self._group])[terms], self._least(margin) - most)
        if needed is not None and not needed[~matters[self._group]].any():
            program.require_count(np.flatnonzero(needed[terms]).tolist(), 1, math.inf)
        if near:
            program.require_changes(near.changes)
        while found := program.solve(self.sums.budget):
            row, reached = found
            if goal.holds(self.sums.totals(row[None]))[0]:
                return row
            if not matters.all():
                # The other groups add the same to each margin, but may still change its rounding.
                part = reduce(and_, (self.cubes[terms[at]] for at in reached), self.cube)
                other = Search(self.sums, part).solve(goal, near, every_group=True)
                if other is not None:
                    return other
            if not reached:
                break
            program.require_count(reached, 0, len(reached) - 1)
        return None

    def with_listed_values(self, row: Cells, goal: Goal) -> Cells:
        """A row that meets a goal, with a listed value wherever the goal allows one."""
        for place, cells in enumerate(self._grid.choices(self._grid.plain_part(self.cube))):
            if row[place] not in cells:
                rows = np.repeat(row[None], len(cells), axis=0)
                rows[:, place] = cells
                row = next(iter(rows[goal.holds(self.sums.totals(rows))]), row)
        return row


def neighbours(row: Cells, choices: list[Cells]) -> Cells:
    """A row, and each row that takes another of the choices in one place."""
    places = np.repeat(np.arange(len(choices)), list(map(len, choices)))
    rows = np.repeat(row[None], len(places) + 1, axis=0)
    rows[np.arange(1, len(rows)), places] = [bit for cells in choices for bit in cells.tolist()]
    return rows


def first_row(
    questions: Iterable[tuple[Sums, int, list[Goal]]], hint: Cells | None = None
) -> Cells | None:
    """A row of some question's cube that meets one of its goals. The solver is tried last."""
    unsettled = []
    for sums, cube, goals in questions:
        sums.budget.check()
        if sums.grid.is_empty(cube):
            continue
        search = Search(sums, cube)
        for goal in filter(search.may_meet, goals):
            if (row := search.climb(goal, hint)) is not None:
                return search.with_listed_values(row, goal)
            unsettled.append((search, goal))
    for search, goal in unsettled:
        if (row := search.solve(goal)) is not None:
            return search.with_listed_values(row, goal)
    return None
