"""Typed columns: what every source of rows becomes before anything is learned or predicted."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.reading import AS_USUAL, Reading
from logictree.model.scales import ColumnKind
from logictree.model.values import Category, name_text
from logictree.runtime.errors import DataError, suggestion


@dataclass(frozen=True, eq=False)
class CategoryColumn:
    """Each row's index into `values`, which are distinct and in order; -1 is *missing*."""

    name: str
    kind: Literal["category", "boolean"]
    cells: NDArray[np.int32]
    values: tuple[Category, ...]
    reading: Reading = AS_USUAL
    ranked: bool = False
    """Whether `values` are in an order of their own, as in a ranked Attribute, and not sorted."""

    @property
    def blank(self) -> NDArray[np.bool_]:
        return self.cells < 0

    def in_order(self, values: tuple[Category, ...]) -> "CategoryColumn":
        """The same rows as a ranked column of these values, which include all its own."""
        places = {value: at for at, value in enumerate(values)}
        codes = np.array([*(places[value] for value in self.values), -1], dtype=np.int32)
        return replace(self, cells=codes[self.cells], values=values, ranked=True)


@dataclass(frozen=True, eq=False)
class OrderedColumn:
    """The points of numbers, dates or times; NaN is *missing*. May view a user's array."""

    name: str
    kind: ColumnKind
    cells: NDArray[np.float64]
    reading: Reading = AS_USUAL

    @property
    def blank(self) -> NDArray[np.bool_]:
        return np.isnan(self.cells)


Column: TypeAlias = CategoryColumn | OrderedColumn


def numbered(first: int = 0) -> Callable[[int], str]:
    """A `place` for rows with no lines, which counts on from the `first` rows before them."""
    return lambda row: f"row {first + row + 1}"


class Table(Mapping[str, Column]):
    """Columns of one length, by name. `place` words a row's index as its source would show it."""

    def __init__(
        self, columns: Iterable[Column], rows: int, place: Callable[[int], str] | None = None
    ) -> None:
        self._columns = {column.name: column for column in columns}
        self.rows = rows
        self.place = place or numbered()

    def column(self, name: str) -> Column:
        """The column of that name. Raises, suggesting the nearest, if there is none."""
        if name not in self._columns:
            raise DataError(f"The table has no column {name_text(name)}." + suggestion(name, self))
        return self._columns[name]

    def take(self, rows: NDArray[np.integer[Any]]) -> "Table":
        """The given rows. Categories keep all their values, used or not."""
        columns = [replace(column, cells=column.cells[rows]) for column in self.values()]
        return Table(columns, len(rows), lambda row: self.place(int(rows[row])))

    def __getitem__(self, name: str) -> Column:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows with their answers: a target that is never missing, and ordered only for regression."""

    inputs: Table
    target: Column
    weights: NDArray[Any] | None = None
    """Each row's weight, which is above zero: floats, or exact numbers such as Fractions."""

    @property
    def rows(self) -> int:
        return self.inputs.rows

    def take(self, rows: NDArray[np.integer[Any]]) -> "Examples":
        target = replace(self.target, cells=self.target.cells[rows])
        weights = None if self.weights is None else self.weights[rows]
        return Examples(self.inputs.take(rows), target, weights)
