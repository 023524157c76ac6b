"""Which cubes hold a real row, where some attributes are computed from others.

The rest of the core takes attributes to be independent, and `debt / income` is not independent of
`debt`. Attributes that share a column form a *group*. This is the one place that asks z3 about a
group, and only on demand: the SAT solver, the search among cubes, trees and minimising all bring
their cubes here. Each answer is kept, as a row or as a wider cube that is ruled out too, so most
questions never reach z3 (lazy SMT; Barrett, Dill and Stump, 2002).
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from networkx.utils import UnionFind
from numpy.typing import NDArray

from logictree.model.arithmetic import Texts, computed_point, computed_points
from logictree.model.condition import Condition, RangeCondition, anything, set_bits
from logictree.model.expression import columns_of
from logictree.model.schema import Attribute
from logictree.model.values import Row, some_of
from logictree.runtime.budget import Budget, OutOfBudgetError, budget_in_force
from logictree.runtime.errors import LimitError

if TYPE_CHECKING:
    from logictree.logic.core.space import Space
    from logictree.logic.core.theory.rows import RowFinder

MAX_COUNTED_ROWS = 1_000_000
_FEW_CORNERS = 512
_ROWS_AT_ONCE = 20_000


class UndecidedError(LimitError):
    """z3 neither finds a real row in `cube` nor rules one out, so there is no verdict."""

    cube: int


class _OutOfTimeError(UndecidedError, OutOfBudgetError):
    """The time limit came before z3's answer."""


class Links:
    """The groups of a space that has computed attributes."""

    def __init__(self, space: "Space") -> None:
        computed = [each for each in space.attributes if each.expression]
        sets: UnionFind[str] = UnionFind()
        for attribute in computed:
            sets.union(attribute.name, *(column.name for column in columns_of([attribute])))
        members: dict[str, list[int]] = {}
        for attribute in computed:
            members.setdefault(sets[attribute.name], []).append(space.place[attribute.name])
        self.groups = [Group(space, places) for places in members.values()]
        self.fields = sum(group.fields for group in self.groups)
        """The fields of every attribute that is in a group."""

    def obstacle(self, cube: int) -> int | None:
        """A cube around this one that no real row is in, or None if this one holds a real row."""
        doubt = None
        for group in self.groups:
            try:
                if (found := group.obstacle(cube)) is not None:
                    return found
            except UndecidedError as error:
                doubt = error
        if doubt:
            raise doubt
        return None

    def all_obstacles(self, budget: Budget) -> tuple[list[int], bool]:
        """Cubes that no row is in, and whether they are all: they are if the groups are small."""
        settled = [group.settle(budget) for group in self.groups]
        return [cube for group in self.groups for cube in group.obstacles], all(settled)


class Group:
    """Some computed attributes and the columns that they read, which need not be in the space."""

    def __init__(self, space: "Space", computed: list[int]) -> None:
        self._space, self._computed = space, computed
        self._columns: dict[str, Condition] = {
            each.name: space.domains[space.place[each.name]]
            if each.name in space.place
            else anything(each)
            for each in columns_of(space.attributes[place] for place in computed)
        }
        self.places = [
            space.place[name] for name in self._columns if name in space.place
        ] + computed
        self.fields = sum(space.fields[place] for place in self.places)
        self._computed_fields = sum(space.fields[place] for place in computed)
        self.obstacles: list[int] = []
        """The cubes found so far that no row is in."""
        self._rows: dict[int, Row] = {}
        """The rows found so far, by their cells."""
        self._answers: dict[int, int | None] = {}
        self._doubts: set[int] = set()
        self._tests: dict[int, Condition] = {}

    @cached_property
    def _finder(self) -> "RowFinder":
        from logictree.logic.core.theory.rows import RowFinder

        return RowFinder(self._columns, [self._space.domains[at] for at in self._computed])

    def obstacle(self, cube: int) -> int | None:
        """An empty cube around this one, by this group's conditions; None if they allow a row."""
        if cube & self._computed_fields == self._computed_fields:
            return None  # Any values of the columns give the computed attributes some value.
        if (part := cube & self.fields) not in self._answers:
            self._answers[part] = self._search(part)
        return self._answers[part]

    def _search(self, part: int) -> int | None:
        if self._known_corner(part):
            return None
        for known in self.obstacles:
            if part & known == part:
                return known
        if part in self._doubts:
            raise self._undecided_error(part)
        bounds = {
            self._test(place, literal): (place, literal) for place, literal in self._bounds(part)
        }
        found = self._finder.find(list(bounds), lambda row: self._confirms(row, part))
        if found is None:
            self._doubts.add(part)
            raise self._undecided_error(part)
        if isinstance(found, dict):
            return None
        cube = self._space.everything
        for test in found:
            cube = self._space.narrowed(cube, *bounds[test])
        self.obstacles.append(cube)
        return cube

    def _known_corner(self, part: int) -> int:
        return next((corner for corner in self._rows if corner & part == corner), 0)

    def _bounds(self, part: int) -> Iterator[tuple[int, int]]:
        """A cube's literals, with an interval as its two bounds, so that z3 can blame just one."""
        space = self._space
        for place in self.places:
            field, missing = space.fields[place], space.missing[place]
            literal, around = part & field, field
            if space.attributes[place].is_ordered and (values := literal & ~missing):
                blank = literal & missing
                from_lowest = (field ^ missing) & -(values & -values) | blank
                to_highest = (field ^ missing) & (1 << values.bit_length()) - 1 | blank
                around = from_lowest & to_highest
                yield from ((place, each) for each in (from_lowest, to_highest) if each != field)
            if literal != around:
                yield place, literal

    def _test(self, place: int, literal: int) -> Condition:
        if literal not in self._tests:
            self._tests[literal] = self._space.condition(place, literal)
        return self._tests[literal]

    def _confirms(self, row: Row, part: int) -> bool:
        """Whether a row is in a cube, by the arithmetic that `predict` uses. It is kept if real."""
        if not all(row[name] in domain for name, domain in self._columns.items()):
            return False
        corner = self.cells_of(row)
        self._rows.setdefault(corner, row)
        return corner & part == corner

    def _undecided_error(self, part: int) -> UndecidedError:
        space = self._space
        cube = space.everything ^ self.fields | part
        error = UndecidedError(
            "There is no verdict, since z3 can neither find a row nor rule one out where "
            f"{some_of(list(map(str, space.conditions(cube))), 8)}.",
            "Give the columns narrower ranges, or compute a product or a ratio as a column.",
        )
        if not (budget := budget_in_force()).seconds_left:
            late = budget.error()
            error = _OutOfTimeError(late.cause, late.remedy)
        error.cube = cube
        return error

    def cells_of(self, row: Row) -> int:
        """The cell of each attribute of the group, on a row of its columns."""
        space, corner = self._space, 0
        for place in self.places:
            attribute = space.attributes[place]
            if attribute.expression:
                point = computed_point(attribute.expression, row)
                corner |= space.cell(
                    place, None if math.isnan(point) else attribute.value_at(point)
                )
            else:
                corner |= space.cell(place, row[attribute.name])
        return corner

    def corner(self, cube: int) -> int:
        """The cells of some real row of a cube that has one."""
        part = cube & self.fields
        if not self._known_corner(part) and not self._confirms(self._plain_values(cube), part):
            self._search(part)
        corner = self._known_corner(part)
        assert corner, "the cube holds a real row"
        return corner

    def _plain_values(self, cube: int) -> Row:
        """A plain value for each column by itself, whatever is computed from them."""
        space, row = self._space, {name: each.example() for name, each in self._columns.items()}
        for name in row.keys() & space.place.keys():
            row[name] = space.value(place := space.place[name], cube & space.fields[place])
        return row

    def example(self, cube: int, near: Row) -> Row:
        """A row of the group's columns in a cube that has one, with values `near` or else plain."""
        part = cube & self.fields
        given = {name: near[name] for name in self._columns if name in near}
        if self._confirms(wanted := self._plain_values(cube) | given, part):
            return wanted
        tests = [self._test(place, literal) for place, literal in self._bounds(part)]
        row = self._finder.plain_row(tests, wanted, nearest=bool(given))
        return row if row and self._confirms(row, part) else self._rows[self.corner(cube)]

    def settle(self, budget: Budget) -> bool:
        """Whether `obstacles` is now complete. If cells are few, z3 is asked about each mix."""
        cells = [[1 << bit for bit in set_bits(self._space.fields[at])] for at in self.places]
        if math.prod(map(len, cells)) > _FEW_CORNERS:
            return False
        try:
            for corner in product(*cells):
                budget.check()
                self.obstacle(sum(corner))
        except UndecidedError:
            return False
        return True

    def counts(self, budget: Budget) -> Counter[int]:
        """How many rows of the group's columns have each combination of cells, by listing them."""
        space, sizes = self._space, [each.size() or math.inf for each in self._columns.values()]
        if (total := math.prod(sizes)) > MAX_COUNTED_ROWS:
            raise OutOfBudgetError(
                f"Counting needs every combination of {some_of(list(self._columns))}, and they "
                f"are past the limit of {MAX_COUNTED_ROWS:,}."
            )
        axes, counts = list(map(_every_point, self._columns.values())), Counter[int]()
        for start in range(0, int(total), _ROWS_AT_ONCE):
            budget.check()
            numbers = np.arange(start, min(start + _ROWS_AT_ONCE, int(total)))
            indices = np.unravel_index(numbers, [len(axis) for axis in axes])
            points = {
                name: axis[at] for name, axis, at in zip(self._columns, axes, indices, strict=True)
            }
            columns = {
                name: _as_operand(each.attribute, points[name])
                for name, each in self._columns.items()
            }
            bits = []
            for place in self.places:
                expression, name = space.attributes[place].expression, space.attributes[place].name
                own = (
                    computed_points(expression, columns, len(numbers))
                    if expression
                    else points[name]
                )
                bits.append((space.starts[place] + space.cells(place, own)).tolist())
            for cells, rows in Counter(zip(*bits, strict=True)).items():
                counts[sum(1 << bit for bit in cells)] += rows
        return counts


def _as_operand(column: Attribute, points: NDArray[np.float64]) -> NDArray[np.float64] | Texts:
    """A column's points as arithmetic takes them."""
    if column.is_ordered:
        return points
    return Texts(np.nan_to_num(points, nan=-1).astype(np.intp), column.values)


def _every_point(domain: Condition) -> NDArray[np.float64]:
    """The points of a finite domain, with NaN for *missing*."""
    if isinstance(domain, RangeCondition):
        ends = map(domain.ends, domain.spans)
        points = [first + step for first, last in ends for step in range(int(last - first) + 1)]
    else:
        points = [point for point in range(domain.attribute.width) if domain.holds_at(point)]
    return np.array([*points, math.nan] if domain.missing else points, dtype=np.float64)
