"""An ensemble, or two side by side, as groups of mutually exclusive terms over a Space."""

import math
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from itertools import zip_longest
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.logic.core.space import Space
from logictree.model.condition import Condition, RangeCondition, anything, set_bits
from logictree.model.ensemble import LEAF, Doubles, Ensemble, Member
from logictree.model.points import Points
from logictree.model.prediction import outcome_array, outcome_points
from logictree.model.tree import Model
from logictree.model.values import Row
from logictree.runtime.budget import Budget

MAX_LEAVES = 100_000
_MAX_CUBE_BITS = 4_000_000_000

Cells: TypeAlias = NDArray[np.intp]
"""One row or several: for each place of a Space, the position of the bit of the row's cell."""


class Group(NamedTuple):
    """Cubes that share no row, and the points that each adds to every total."""

    cubes: list[int]
    points: Doubles


class Grid(Space):
    """A Space whose rows can be handed to `predict`, since each cell has a point within it."""

    def __init__(self, domains: Iterable[Condition], tests: Iterable[Condition]) -> None:
        super().__init__(domains, tests)
        self._points = np.full(self.everything.bit_length(), math.nan)
        for place, field in enumerate(self.fields):
            for bit in set_bits(field ^ self.missing[place]):
                self._points[bit] = bit - self.starts[place]
                if self.attributes[place].is_ordered:
                    cell = self.condition(place, 1 << bit)
                    assert isinstance(cell, RangeCondition)
                    self._points[bit] = cell.ends(cell.spans[0])[1]

    def points_at(self, rows: Cells) -> Points:
        """A table of points with a row in each of these rows of cells."""
        return {name: self._points[rows[:, place]] for name, place in self.place.items()}

    def choices(self, cube: int) -> list[Cells]:
        """For each place, the cells that a cube allows."""
        return [np.fromiter(set_bits(cube & field), np.intp) for field in self.fields]

    def cube_at(self, row: Cells) -> int:
        """The cube that has just the cells of one row."""
        return sum(1 << bit for bit in row.tolist())

    def cube_of(self, conditions: Iterable[Condition]) -> int:
        """The rows that pass all the conditions. It may be empty."""
        cube = self.everything
        for place, literal in map(self.literal, conditions):
            cube = self.narrowed(cube, place, literal)
        return cube

    def is_empty(self, cube: int) -> bool:
        return not self.meeting(cube, [cube])

    def plain_part(self, cube: int) -> int:
        """A cube less *missing* and "any other", wherever it allows something else."""
        for place, attribute in enumerate(self.attributes):
            odd = self.missing[place]
            if attribute.open:
                odd |= 1 << self.starts[place] + len(attribute.values)
            if cube & self.fields[place] & ~odd:
                cube &= ~odd
        return cube


class Side(NamedTuple):
    """A model that takes the cells in `fixed`, by place, whatever the row has there."""

    model: Ensemble
    groups: list[Group]
    fixed: Mapping[int, int] = {}


def side_of(model: Ensemble, grid: Grid, budget: Budget) -> Side:
    """A model with a group for each tree, in which a term is a leaf that some row reaches."""
    cube_bits = max(grid.everything.bit_length(), 1)
    model.require_at_most(min(MAX_LEAVES, _MAX_CUBE_BITS // cube_bits), "a proof")
    literal_of = cache(lambda test: grid.literal(model.tests[test]))

    def group(member: Member) -> Group:
        budget.check()
        tests, left, right = member.test.tolist(), member.left.tolist(), member.right.tolist()
        pending, cubes, leaves = [(0, grid.everything)], [], []
        while pending:
            node, cube = pending.pop()
            if tests[node] == LEAF:
                cubes.append(cube)
                leaves.append(node)
                continue
            place, literal = literal_of(tests[node])
            others = grid.fields[place] ^ literal
            for child, passing in ((right[node], others), (left[node], literal)):
                if cube & passing:
                    pending.append((child, grid.narrowed(cube, place, passing)))
        points = np.zeros((len(leaves), len(model.base)))
        points[:, member.first : member.first + member.points.shape[1]] = member.points[leaves]
        return Group(cubes, points)

    return Side(model, list(map(group, model.members)))


def grid_of(model: Ensemble, also: Iterable[Condition] = ()) -> Grid:
    """The cells of all a model's attributes, which some other conditions may cut as well."""
    model.require_at_most(MAX_LEAVES, "a proof")
    return Grid(map(anything, model.schema.attributes), [*model.tests, *also])


class Sums:
    """The totals of one side, or those of two sides next to each other."""

    def __init__(self, grid: Grid, budget: Budget, *sides: Side) -> None:
        self.grid, self.budget, self.sides = grid, budget, sides
        self.base = np.concatenate([side.model.base for side in sides])

    def totals(self, rows: Cells) -> Doubles:
        """The totals on some rows, by the very code that `predict` runs."""
        self.budget.check()
        found = []
        for model, _, fixed in self.sides:
            own = rows.copy()
            own[:, list(fixed)] = list(fixed.values())
            found.append(model.totals(self.grid.points_at(own), len(rows)))
        return np.hstack(found)

    @cached_property
    def groups(self) -> list[Group]:
        """A group for each tree or, with two sides, for each pair of trees.

        What two trees share then cancels term by term, which no solver could be relied on to see.
        """
        first, *others = ([self._fixed(each, side) for each in side.groups] for side in self.sides)
        if not others:
            return first
        idle = [Group([self.grid.everything], np.zeros((1, len(s.model.base)))) for s in self.sides]
        pairs = zip_longest(first, others[0])
        return [self._paired(one or idle[0], other or idle[1]) for one, other in pairs]

    def _fixed(self, group: Group, side: Side) -> Group:
        """The terms that a side's fixed cells can reach, with no test left on those places."""
        if not side.fixed:
            return group
        cells = sum(1 << bit for bit in side.fixed.values())
        fields = sum(self.grid.fields[place] for place in side.fixed)
        kept = [at for at, cube in enumerate(group.cubes) if cube & cells == cells]
        return Group([group.cubes[at] | fields for at in kept], group.points[kept])

    def _paired(self, one: Group, other: Group) -> Group:
        """A term for each two that share a row, with the points of both."""
        if one.cubes == other.cubes:
            return Group(one.cubes, np.hstack([one.points, other.points]))
        self.budget.check()
        places = {cube: at for at, cube in enumerate(other.cubes)}
        pairs = [
            (at, places[met])
            for at, cube in enumerate(one.cubes)
            for met in ([cube] if cube in places else self.grid.meeting(cube, other.cubes))
        ]
        mine, theirs = map(list, zip(*pairs, strict=True))
        cubes = [one.cubes[at] & other.cubes[its] for at, its in pairs]
        return Group(cubes, np.hstack([one.points[mine], other.points[theirs]]))


def predicted(model: Model, row: Row) -> Any:
    """What `predict` gives for one row of values: an outcome, or None for no answer."""
    points = outcome_points(model, row_points(model, row), 1, gaps=True)
    return outcome_array(model.schema, points).tolist()[0]


def row_points(model: Model, row: Row) -> Points:
    """One row of values as a table of points."""
    points = {name: model.schema[name].point_of(row[name]) for name in model.tested}
    return {name: np.array([None if row[name] is None else points[name]], float) for name in points}
