"""Reading a column's cells as numbers or dates, and gathering the notes that this gives."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from logictree.model.columns import CategoryColumn, OrderedColumn
from logictree.model.errors import DataError, counted, note
from logictree.model.limits import MAX_INTEGER
from logictree.model.schema import EPOCH
from logictree.model.spellings import tidy
from logictree.model.values import (
    Category,
    name_text,
    number_text,
    plain_text,
    sorted_categories,
    value_key,
    value_text,
)
from logictree.tables.conventions import NUMBERS, Notation, Reading, fullest
from logictree.tables.dates import has_time_of_day
from logictree.tables.numbers import (
    CURRENCY_SIGNS,
    MISSING_MARKERS,
    is_rounded_integer,
    number_in,
    without_unit,
)
from logictree.tables.options import Options
from logictree.tables.raw import Cell, Distinct, RawColumn, RawTable, recoded

_SHOWN_SPELLINGS = 5


@dataclass(frozen=True)
class Parsed:
    """A column's distinct cells, read as one kind of quantity as far as they can be."""

    notation: Notation
    cells: list[Cell]
    """The cells without their `unit`."""
    unit: str
    readings: dict[str, Reading]
    candidates: list[str]
    """The conventions that remain possible."""
    markers: list[int]
    words: list[int]
    """The cells that are no quantity in any convention, and no marker of *missing*."""

    @property
    def points(self) -> Reading:
        return self.readings[self.candidates[0]]

    @property
    def found(self) -> int:
        return len(self.cells) - len(self.markers) - len(self.words)


class CellReader:
    """Reads the columns of one source. Conventions and notes carry over from batch to batch."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._settled: dict[str, str] = {}
        self._markers: dict[str, Counter[str]] = {}
        self._respelt: dict[str, dict[str, str]] = {}
        self._lookalikes: dict[str, tuple[Category, Category]] = {}
        numbers = (number_in(text, options.decimal or ".") for text in options.missing)
        self._missing_numbers = [number for number in numbers if number is not None]

    def distinct(self, name: str, column: RawColumn, table: RawTable) -> Distinct:
        """The column's cells as plain Python values, without padding and without the missing."""
        codes, sources = column.encode()
        missing = set(self.options.missing)
        indices: dict[Any, int] = {}
        cells: list[Cell] = []
        new_codes = []
        for at, source in enumerate(sources):
            try:
                cell = source if type(source) is str else _plain_cell(source)
            except TypeError:
                shown = Distinct(name, table, codes, [str(source)] * len(sources))
                raise shown.fault(
                    [at],
                    f"is of type {type(source).__name__}, not text, a number, a boolean or a date. "
                    "Convert the column, or leave it out with --ignore.",
                ) from None
            if isinstance(cell, str) and not table.typed:
                cell = tidy(cell) or None
            if cell is None or (missing and plain_text(cell) in missing):
                new_codes.append(-1)
                continue
            key = cell if type(cell) is str else (type(cell), cell)
            new_codes.append(indices.setdefault(key, len(cells)))
            if new_codes[-1] == len(cells):
                cells.append(cell)
        changed = len(cells) < len(sources)
        return Distinct(name, table, recoded(codes, new_codes) if changed else codes, cells)

    def plain(self, name: str, column: RawColumn) -> OrderedColumn:
        """A column that its source has read in bulk."""
        assert column.plain is not None
        self.count_markers(name, column.markers)
        return self._ordered(name, "date" if column.kind == "date" else "number", column.plain)

    def parse(self, column: Distinct, notation: Notation, *, any_unit: bool = False) -> Parsed:
        """A currency sign, or with `any_unit` another unit, is dropped if all cells share it."""
        cells, unit = column.cells, ""
        markers = [at for at, cell in enumerate(cells) if is_marker(cell)]
        if notation is NUMBERS:
            unit = shared_unit(cells)
            if unit and (any_unit or unit in CURRENCY_SIGNS):
                cells = [without_unit(str(cell))[0] for cell in cells]
            else:
                unit = ""
        readings = notation.readings(cells)
        candidates = fullest(readings)
        preferred = (
            self._settled.get(column.name)
            or getattr(self.options, notation.option)
            or column.table.conventions.get(notation.option)
        )
        if preferred in candidates or column.name in self._settled:
            candidates = [str(preferred)]
        elif notation is NUMBERS and "." in candidates:
            usual = column.table.typed or "usual_decimal" in column.table.conventions
            if usual and not any(isinstance(cell, str) and "," in cell for cell in cells):
                candidates = ["."]
        words = [
            at
            for at, point in enumerate(readings[candidates[0]])
            if point is None
            and not is_marker(column.cells[at])
            and all(reading[at] is None for reading in readings.values())
        ]
        return Parsed(notation, cells, unit, readings, candidates, markers, words)

    def quantities(self, column: Distinct, parsed: Parsed) -> OrderedColumn:
        """The column of a parse that left no words, or an error if it is open to doubt."""
        _refuse_mixed(column, parsed)
        _refuse_ambiguous(column, parsed)
        points = np.array([*parsed.points, None], dtype=np.float64)
        _refuse_inexact(column, parsed, np.flatnonzero(np.abs(points) >= MAX_INTEGER).tolist())
        if any(reading != parsed.points for reading in parsed.readings.values()):
            self._settled[column.name] = parsed.candidates[0]
        self.count_markers(
            column.name, {str(column.cells[at]): column.counts[at] for at in parsed.markers}
        )
        return self._ordered(column.name, parsed.notation.kind, points.take(column.codes))

    def _ordered(self, name: str, kind: Any, cells: Any) -> OrderedColumn:
        if self._missing_numbers and kind == "number":
            cells = np.where(np.isin(cells, self._missing_numbers), np.nan, cells)
        return OrderedColumn(name, kind, cells)

    def count_markers(self, name: str, rows_by_marker: Mapping[str, int]) -> None:
        if rows_by_marker:
            self._markers.setdefault(name, Counter()).update(rows_by_marker)

    def record_respelling(self, name: str, spelling: str, read_as: str) -> None:
        self._respelt.setdefault(name, {})[spelling] = read_as

    def record_lookalike(self, name: str, cell: Category, listed: Category) -> None:
        self._lookalikes.setdefault(name, (cell, listed))

    def give_notes(self) -> None:
        for name, (cell, listed) in self._lookalikes.items():
            note(
                f"{name_text(name)}: {value_text(cell)} is not the model's {value_text(listed)}, "
                "so it counts as another value. If they mean the same, write them alike."
            )
        for name, markers in self._markers.items():
            note(
                f"{name_text(name)}: {counted(markers.total(), 'row')} with "
                f"{' or '.join(sorted(markers))}, read as missing."
            )
        for name, spellings in self._respelt.items():
            pairs = [f"{value_text(a)} as {value_text(b)}" for a, b in sorted(spellings.items())]
            shown = ", ".join(pairs[:_SHOWN_SPELLINGS] + ["..."] * (len(pairs) > _SHOWN_SPELLINGS))
            note(
                f"{name_text(name)}: spellings that differ only in letter case or spacing are "
                f"merged, reading {shown}. Keep them apart with --keep-case."
            )


def category_column(column: Distinct, values: Iterable[Category | None]) -> CategoryColumn:
    """The column in which each distinct cell has become the given value, or *missing*."""
    values = list(values)
    distinct = sorted_categories(value for value in values if value is not None)
    indices = {value_key(value): index for index, value in enumerate(distinct)}
    codes = recoded(column.codes, (-1 if v is None else indices[value_key(v)] for v in values))
    is_boolean = bool(distinct) and all(isinstance(value, bool) for value in distinct)
    if is_boolean and distinct == (True,):
        codes = recoded(codes, [1])
    if is_boolean:
        return CategoryColumn(column.name, "boolean", codes, (False, True))
    return CategoryColumn(column.name, "category", codes, distinct)


def as_category(cell: Cell) -> Category:
    """Whole numbers are integers. Fractions and dates, which no category can be, become text."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return cell if isinstance(cell, str | int) else plain_text(cell).removesuffix(" 00:00:00")


def is_marker(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lower() in MISSING_MARKERS


def shared_unit(cells: Iterable[Cell]) -> str:
    """The unit that all the cells have, if there is one."""
    shared = ""
    for cell in cells:
        if not is_marker(cell):
            unit = without_unit(cell)[1] if isinstance(cell, str) else ""
            if not unit or shared not in ("", unit):
                return ""
            shared = unit
    return shared


def _plain_cell(cell: Any) -> Cell | None:
    """A cell as one of Python's own types. Raises TypeError for what is no single value."""
    if isinstance(cell, Enum):
        cell = cell.value
    if isinstance(cell, np.datetime64):
        cell = cell.astype("datetime64[us]").item()
        if isinstance(cell, int):
            raise TypeError
    elif isinstance(cell, np.generic) and not isinstance(cell, np.timedelta64):
        cell = cell.item()
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(cell, str | int | date):
        return str(cell) if isinstance(cell, str) else cell
    if isinstance(cell, timedelta | np.timedelta64) or hasattr(cell, "__len__"):
        raise TypeError
    if isinstance(cell, Decimal) and cell.is_finite() and cell == int(cell):
        return int(cell)
    if isinstance(cell, Real | Decimal):
        return None if math.isnan(cell) else float(cell)
    if isinstance(cell, complex):
        raise TypeError
    return str(cell)


def has_time(cell: Cell) -> bool:
    if isinstance(cell, datetime):
        return cell.time() != time()
    return isinstance(cell, str) and has_time_of_day(cell)


def _refuse_mixed(column: Distinct, parsed: Parsed) -> None:
    unread = {at for at, point in enumerate(parsed.points) if point is None} - set(parsed.markers)
    if unread:
        what = "decimal mark" if parsed.notation is NUMBERS else "order of day and month"
        raise column.fault(
            unread,
            f"has another {what} than the rest of the column. Write them alike, or read the "
            "column as text with --categorical.",
        )


def _refuse_ambiguous(column: Distinct, parsed: Parsed) -> None:
    notation = parsed.notation
    readings = [parsed.readings[convention] for convention in parsed.candidates]
    if all(reading == readings[0] for reading in readings[1:]):
        return
    differing = [at for at, each in enumerate(zip(*readings, strict=True)) if len(set(each)) > 1]
    first = int(column.codes[column.first_row(differing)])
    flag = "--" + notation.option.replace("_", "-")
    choices = [
        f"{_point_text(notation, reading[first])} with {flag} {convention!r}"
        for convention, reading in zip(parsed.candidates, readings, strict=True)
    ]
    raise column.fault([first], f"is ambiguous. Say which it is: {', or '.join(choices)}.")


def _point_text(notation: Notation, point: float | None) -> str:
    assert point is not None
    return number_text(point) if notation is NUMBERS else str(EPOCH + timedelta(days=point))


def _refuse_inexact(column: Distinct, parsed: Parsed, large: list[int]) -> None:
    if infinite := [at for at in large if math.isinf(parsed.points[at] or 0)]:
        raise _infinity_error(column, infinite)

    def is_rounded(at: int) -> bool:
        cell = parsed.cells[at]
        if isinstance(cell, str):
            return is_rounded_integer(cell, parsed.candidates[0])
        return cell != parsed.points[at]

    if rounded := list(filter(is_rounded, large)):
        raise column.fault(
            rounded,
            "is too large an integer to tell from its neighbours: past 2**53, float64 skips some. "
            "Read the column as codes with --categorical, or leave it out with --ignore.",
        )


def _infinity_error(column: Distinct, infinite: list[int]) -> DataError:
    return column.fault(
        infinite,
        "is infinite, and numbers must be finite. Mend it, or read it as a blank with --missing.",
    )
