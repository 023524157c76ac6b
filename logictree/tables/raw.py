"""Tables as their sources give them, before any column's kind is settled.

A column is read through its *distinct* cells, so the cost of being careful does not grow with the
rows. A source that can tell in bulk that a column holds plain numbers offers those as well.
"""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import numbered
from logictree.model.reading import Reading
from logictree.model.spellings import loose, split_names
from logictree.model.values import name_text, value_text
from logictree.runtime.errors import DataError, suggestion
from logictree.runtime.phrases import Option, Phrase, Text

if TYPE_CHECKING:
    import polars as pl

Cell: TypeAlias = str | int | bool | float | date | time
Codes: TypeAlias = NDArray[np.int32]
Encoded: TypeAlias = tuple[Codes, list[Any]]
"""Each row's index into a list of cells; -1 is *missing*."""

_SHOWN_NAMES = 12
_SHOWN_LETTERS = 60


class Valueless(str):
    """A sheet's error, or a formula with no saved result. It is refused once its column is used."""

    what: str
    remedy: str


class Declaration(NamedTuple):
    """What a file says about a column, as ARFF, Orange's header and a sheet's formats do."""

    kind: Literal["", "number", "percent", "category", "text"] = ""
    values: tuple[str, ...] = ()
    role: Literal["input", "target", "weight", "ignore"] = "input"
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class RawColumn:
    encode: Callable[[], Encoded]
    plain: NDArray[np.float64] | None = None
    """The column as finite, exact numbers or days, where it plainly is such."""
    kind: Literal["number", "date", "category"] = "number"
    """What `plain` holds, or else whether the source declares the column to be categories."""
    markers: Mapping[str, int] = field(default_factory=dict)
    """How many rows of each word such as NA are NaN in `plain`."""
    timed: bool = False
    """Whether `plain` has dropped times of day."""
    is_float32: bool = False
    declared: Declaration = field(default_factory=Declaration)
    order: Sequence[Any] = ()
    """The categories of an ordered dtype, from the lowest."""


@dataclass(frozen=True)
class RawTable:
    names: Sequence[str]
    rows: int
    columns: Callable[[Sequence[int]], list[RawColumn]]
    """The columns at some positions. Asking for many at once lets a source work in parallel."""
    place: Callable[[int], str] = field(default_factory=numbered)
    typed: bool = True
    """False for a text file or a sheet, where text may spell a number, a date or a boolean."""
    conventions: Mapping[str, str] = field(default_factory=dict)
    """The `decimal` and `date_order` that a file's first rows show, and any `usual_decimal`."""
    frame: "Callable[[], pl.DataFrame] | None" = None
    """A file's cells, to be written out again."""
    declarations: Mapping[int, Declaration] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    """The settings that laid out the file: any unusual separator, and whether it has a header."""

    def positions(self, name: str, reserved: Container[str] = ()) -> list[int]:
        """Where the columns of that name stand: so spelt, or else in any case or spacing.

        A column whose own name is `reserved` stands for no other.
        """
        if name in self._exact:
            return self._exact[name]
        return [at for at in self._loose.get(name_key(name), []) if self.names[at] not in reserved]

    def position(self, name: str, reserved: Container[str] = ()) -> int:
        found = self.positions(name, reserved)
        if len(found) > 1:
            raise self.repeated_name_error(found)
        if not found:
            shown = [name_text(each) for each in self.names[:_SHOWN_NAMES]]
            if len(self.names) > _SHOWN_NAMES:
                shown.append("...")
            listed = ", ".join(shown) or "none"
            raise DataError(
                f"The table has no column {name_text(name)}."
                + (suggestion(name, self.names) or f" Its columns are: {listed}.")
            )
        return found[0]

    def named_by(self, words: Iterable[str]) -> set[int]:
        """Where the columns stand that an option lists. Other names are passed over."""
        return {at for name in split_names(words, self.positions) for at in self.positions(name)}

    def repeated_name_error(self, found: Sequence[int]) -> DataError:
        return DataError(
            f"The header has a duplicate name: columns {found[0] + 1} and {found[1] + 1} are both "
            f"called {name_text(self.names[found[0]])}.",
            Phrase(
                "Rename one or, when learning, leave both out with {}. If the file has no header, "
                "pass {}.",
                Option("ignore"),
                Option("header", False),
            ),
        )

    @cached_property
    def _exact(self) -> dict[str, list[int]]:
        return positions_by_key(self.names)

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        return positions_by_key(map(name_key, self.names))

    def declaring(self, declarations: Mapping[int, Declaration]) -> "RawTable":
        """The same table, with declarations for the columns at some positions."""

        def columns(wanted: Sequence[int]) -> list[RawColumn]:
            return [
                replace(column, declared=declarations[at]) if at in declarations else column
                for at, column in zip(wanted, self.columns(wanted), strict=True)
            ]

        return replace(self, columns=columns, declarations={**self.declarations, **declarations})

    def take(self, rows: NDArray[np.intp]) -> "RawTable":
        def taken(column: RawColumn) -> RawColumn:
            def encode() -> Encoded:
                codes, cells = column.encode()
                return without_unused(codes[rows], cells)

            plain = None if column.plain is None or column.markers else column.plain[rows]
            return replace(column, encode=encode, plain=plain, markers={})

        return replace(
            self,
            rows=len(rows),
            columns=lambda positions: [taken(column) for column in self.columns(positions)],
            place=lambda row: self.place(int(rows[row])),
        )


@dataclass(frozen=True)
class Distinct:
    """A column's distinct cells, each of which some row holds, and each row's index among them."""

    name: str
    table: RawTable
    codes: Codes
    cells: list[Cell]

    @cached_property
    def counts(self) -> list[int]:
        """How many rows hold each cell."""
        return rows_by_code(self.codes, len(self.cells))

    def fault(self, indices: Iterable[int], cause: str, remedy: Text = "") -> DataError:
        """An error about the first row that holds one of these cells."""
        row = self.first_row(indices)
        cell = self.cells[self.codes[row]]
        if isinstance(cell, str) and len(cell) > _SHOWN_LETTERS:
            cell = cell[:_SHOWN_LETTERS] + "..."
        where = f"In {self.table.place(row)}, column {name_text(self.name)}"
        return DataError(f"{where}: {value_text(cell)} {cause}", remedy)

    def first_row(self, indices: Iterable[int]) -> int:
        return int(np.isin(self.codes, list(indices)).argmax())


def positions_by_key(keys: Iterable[Any]) -> dict[Any, list[int]]:
    positions: dict[Any, list[int]] = {}
    for position, key in enumerate(keys):
        positions.setdefault(key, []).append(position)
    return positions


def rows_by_code(codes: Codes, width: int) -> list[int]:
    return list(np.bincount(codes + 1, minlength=width + 1)[1:].tolist())


def recoded(codes: Codes, new_codes: Iterable[int]) -> Codes:
    """Each code replaced by its new one; *missing* stays so."""
    return np.array([*new_codes, -1], dtype=np.int32).take(codes)


def without_unused(codes: Codes, cells: list[Any]) -> Encoded:
    used = np.zeros(len(cells) + 1, dtype=bool)
    used[codes] = True
    if used[:-1].all():
        return codes, cells
    kept = [cell for cell, is_used in zip(cells, used[:-1].tolist(), strict=True) if is_used]
    return recoded(codes, used[:-1].cumsum() - 1), kept


def name_key(name: str) -> str:
    """What the names of one column share, such as `Body Mass`, `body_mass` and `BodyMass?`."""
    return "".join(loose(name).replace("_", " ").split()).removesuffix("?") or loose(name)
