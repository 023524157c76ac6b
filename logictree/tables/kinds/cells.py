"""Reading a column's cells as numbers, dates or times, and gathering the notes that this gives."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, OrderedColumn
from logictree.model.limits import MAX_INTEGER
from logictree.model.reading import AS_USUAL, Reading
from logictree.model.scales import EPOCH, SCALES
from logictree.model.schema import Attribute
from logictree.model.spellings import tidy
from logictree.model.values import (
    Category,
    name_text,
    plain_text,
    sorted_categories,
    value_key,
    value_text,
)
from logictree.runtime.errors import DataError, counted, note
from logictree.runtime.phrases import Option, Phrase, Text
from logictree.tables.kinds.conventions import DATES, NUMBERS, CellPoints, Notation, fullest
from logictree.tables.kinds.dates import DOUBTFUL_YEARS, day_in, has_time_of_day, short_year
from logictree.tables.kinds.numbers import (
    MISSING_MARKERS,
    SIGNS,
    is_rounded_integer,
    number_in,
    without_unit,
)
from logictree.tables.options import Options
from logictree.tables.raw import Cell, Distinct, RawColumn, RawTable, Valueless, recoded

_SHOWN_SPELLINGS = 5
TO_THE_DAY = "dates are read to the day, without their times."
MEND_OR_BLANK = Phrase("Mend it, or read it as a blank with {}.", Option("missing"))


@dataclass(frozen=True)
class Parsed:
    """A column's distinct cells, read as one kind of quantity as far as they can be."""

    notation: Notation
    cells: list[Cell]
    """The cells without their `unit`."""
    unit: str
    readings: dict[str, CellPoints]
    candidates: list[str]
    """The conventions that remain possible."""
    markers: list[int]
    words: list[int]
    """The cells that are no quantity in any convention, and no marker of *missing*."""

    @property
    def points(self) -> CellPoints:
        return self.readings[self.candidates[0]]

    @property
    def found(self) -> int:
        return len(self.cells) - len(self.markers) - len(self.words)


class CellReader:
    """Reads the columns of one source. Conventions and notes carry over from batch to batch."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._recorded: dict[str, Reading] = {}
        self._settled: dict[str, str] = {}
        self._markers: dict[str, Counter[str]] = {}
        self._respelt: dict[str, dict[str, str]] = {}
        self._remarks: dict[tuple[str, str], Text] = {}
        self.unanswered: Counter[str] = Counter()
        """By the target's name, how many rows were left out for having no value of it."""

    def recall(self, attribute: Attribute) -> None:
        """Read this attribute's column as its model records, where the options are silent."""
        self._recorded[attribute.name] = attribute.reading

    def _missing(self, name: str) -> tuple[str, ...]:
        return self.options.missing + self._recorded.get(name, AS_USUAL).missing

    def _advice(self, name: str, always: str, when_learning: str, option: str) -> Text:
        """The remedy `always`, and when learning also `when_learning`, which `option` does."""
        if name in self._recorded:
            return f"{always}."
        return Phrase("{}, or {} with {}.", always, when_learning, Option(option, name))

    def distinct(self, name: str, column: RawColumn, table: RawTable) -> Distinct:
        """The column's cells as plain Python values, without padding and without the missing."""
        codes, sources = column.encode()
        missing = {*self._missing(name), *column.declared.missing}
        indices: dict[Any, int] = {}
        cells: list[Cell] = []
        new_codes = []
        for at, source in enumerate(sources):
            if type(source) is Valueless:
                _require_blank(source, name, missing)
                source = None
            try:
                cell = source if type(source) is str else _plain_cell(source)
            except TypeError:
                shown = Distinct(name, table, codes, [str(source)] * len(sources))
                raise shown.fault(
                    [at],
                    f"is of type {type(source).__name__}, not text, a number, a boolean, a date "
                    "or a time.",
                    self._advice(name, "Convert the column", "leave it out", "ignore"),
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
        """A column of numbers or dates that its source has already converted."""
        assert column.plain is not None
        self.count_markers(name, column.markers)
        return self._ordered_column(
            name, "date" if column.kind == "date" else "number", column.plain
        )

    def parse(self, column: Distinct, notation: Notation, *, any_unit: bool = False) -> Parsed:
        """The cells as one kind of quantity, under each convention that they leave possible.

        One currency or percent sign is dropped, as is a recorded unit or, with `any_unit`, any
        unit that all cells share.
        """
        cells, unit = column.cells, ""
        markers = [at for at, cell in enumerate(cells) if is_marker(cell)]
        if notation is NUMBERS:
            known = self._recorded.get(column.name, AS_USUAL).unit
            cells, unit = _without_units(cells, (any_unit and shared_unit(cells)) or known)
        readings = notation.readings(cells)
        candidates = self._conventions(column, notation, readings)
        words = [
            at
            for at, point in enumerate(readings[candidates[0]])
            if point is None
            and not is_marker(column.cells[at])
            and all(reading[at] is None for reading in readings.values())
        ]
        return Parsed(notation, cells, unit, readings, candidates, markers, words)

    def _conventions(
        self, column: Distinct, notation: Notation, readings: dict[str, CellPoints]
    ) -> list[str]:
        """The decimal marks, or orders of day and month, that can read the most cells.

        An option wins, then the file's other columns, then the model's record.
        """
        name, table, option = column.name, column.table, notation.option
        if not option:
            return [*readings]
        if name in self._settled:
            return [self._settled[name]]
        candidates = fullest(readings)
        preferred = getattr(self.options, option) or table.conventions.get(option)
        if preferred in candidates:
            return [str(preferred)]
        recorded = getattr(self._recorded.get(name, AS_USUAL), option)
        if recorded in candidates:
            return [recorded]
        if notation is NUMBERS and "." in candidates:
            usual = table.typed or "usual_decimal" in table.conventions
            if usual and not any(isinstance(cell, str) and "," in cell for cell in column.cells):
                return ["."]
        return candidates

    def quantities(self, column: Distinct, parsed: Parsed) -> OrderedColumn:
        """The parsed cells as a column, with 15% as 15. A cell with two readings is an error."""
        name = column.name
        alike = self._advice(name, "Write them alike", "read the column as text", "categorical")
        _refuse_mixed(column, parsed, alike)
        _refuse_ambiguous(column, parsed)
        points = np.array([*parsed.points, None], dtype=np.float64)
        if parsed.notation is DATES:
            self._settle_centuries(column, parsed.candidates[0], points)
        large = np.flatnonzero(np.abs(points) >= MAX_INTEGER).tolist()
        codes = self._advice(name, "Mend it", "read the column as codes", "categorical")
        _refuse_inexact(column, parsed, large, codes)
        if any(reading != parsed.points for reading in parsed.readings.values()):
            self._settled[name] = parsed.candidates[0]
        self.count_markers(
            name, {str(column.cells[at]): column.counts[at] for at in parsed.markers}
        )
        reading = Reading(
            percent="points" if parsed.unit == "%" else "",
            unit="" if parsed.unit in SIGNS else parsed.unit,
        )
        ordered = self._ordered_column(name, parsed.notation.kind, points.take(column.codes))
        return replace(ordered, reading=reading)

    def _settle_centuries(self, column: Distinct, order: str, days: NDArray[np.float64]) -> None:
        """Move two-digit years to the century that the model records, or refuse doubtful ones."""
        recorded = self._recorded.get(column.name, AS_USUAL)
        last = recorded.last_year
        for at, cell in enumerate(column.cells):
            year = short_year(cell, order) if isinstance(cell, str) else None
            if year is not None and last:
                day = (EPOCH + timedelta(days[at])).replace(year=last - (last - year) % 100)
                days[at] = (day - EPOCH).days
            elif year in DOUBTFUL_YEARS:
                cause = "could be in the 1900s or in the 2000s, as any year from 30 to 49 could."
                raise column.fault([at], cause, "Write the year in four digits.")
            elif recorded.asks_century and year in range(50, 69):
                raise column.fault(
                    [at],
                    "could be in the 1900s or, as this model may mean, in the 2000s.",
                    "Write the year in four digits. Or, in the model's rules, declare the column "
                    "`read with last_year 2068` for the 2000s, or 2049 for the 1900s.",
                )

    def _ordered_column(self, name: str, kind: Any, cells: Any) -> OrderedColumn:
        decimal = self.options.decimal or self._recorded.get(name, AS_USUAL).decimal or "."
        texts = self._missing(name) if kind in ("number", "date") else ()
        points = (number_in(t, decimal) if kind == "number" else day_in(t, "ymd") for t in texts)
        if blanks := [each for each in points if each is not None]:
            cells = np.where(np.isin(cells, blanks), np.nan, cells)
        return OrderedColumn(name, kind, cells)

    def count_markers(self, name: str, rows_by_marker: Mapping[str, int]) -> None:
        if rows_by_marker:
            self._markers.setdefault(name, Counter()).update(rows_by_marker)

    def record_respelling(self, name: str, spelling: str, read_as: str) -> None:
        self._respelt.setdefault(name, {})[spelling] = read_as

    def remark(self, name: str, text: Text, topic: str = "") -> None:
        """Keep a note on a column: only the first on each topic, however many batches there are."""
        self._remarks.setdefault((name, topic or str(text)), f"{name_text(name)}: " + text)

    def forget_counts(self) -> None:
        """Drop the notes that count rows or spellings, as when only a sample has been read."""
        for counts in (self.unanswered, self._markers, self._respelt):
            counts.clear()

    def give_notes(self, can_keep_case: bool = True) -> None:
        for name, rows in (+self.unanswered).items():
            note(
                f"{counted(rows, 'row')} with no value for the target {name_text(name)}, left out."
            )
        for text in self._remarks.values():
            note(text)
        for name, markers in self._markers.items():
            note(
                f"{name_text(name)}: {counted(markers.total(), 'row')} with "
                f"{' or '.join(sorted(markers))}, read as missing."
            )
        for name, spellings in self._respelt.items():
            pairs = [f"{value_text(a)} as {value_text(b)}" for a, b in sorted(spellings.items())]
            if len(pairs) > _SHOWN_SPELLINGS:
                pairs[_SHOWN_SPELLINGS:] = ["..."]
            note(
                f"{name_text(name)}: spellings that differ only in letter case or spacing are "
                f"merged, reading {', '.join(pairs)}.",
                Phrase("Keep them apart with {}.", Option("keep_case", True))
                if can_keep_case
                else "",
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
    """Whole numbers are integers. Fractions, dates and times, which no category is, are text."""
    if isinstance(cell, time):
        return str(cell)  # With its seconds, as saved models list it.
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


def _without_units(cells: list[Cell], unit: str) -> tuple[list[Cell], str]:
    """The cells without `unit`, or else without their one sign, and which was dropped."""
    split = [without_unit(cell) if isinstance(cell, str) else (cell, "") for cell in cells]
    found = {each for _, each in split}
    if unit not in found - {""}:
        unit = "".join(found & SIGNS) if len(found & SIGNS) == 1 else ""
    pairs = zip(cells, split, strict=True)
    return [bare if own in ("", unit) else cell for cell, (bare, own) in pairs], unit


def _require_blank(cell: Valueless, name: str, missing: set[str]) -> None:
    """Refuse a cell with no value, unless it is #N/A or is said to mean *missing*."""
    if not (is_marker(cell) or cell in missing):
        remedy: Text = cell.remedy
        if cell.startswith("#"):
            remedy = Phrase("Mend it, or read it as a blank with {}.", Option("missing", str(cell)))
        raise DataError(f"Column {name_text(name)} has {cell.what}.", remedy)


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
    if isinstance(cell, str | int | date | time):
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


def _refuse_mixed(column: Distinct, parsed: Parsed, advice: Text) -> None:
    unread = {at for at, point in enumerate(parsed.points) if point is None} - set(parsed.markers)
    if unread:
        what = "decimal mark" if parsed.notation is NUMBERS else "order of day and month"
        raise column.fault(unread, f"has another {what} than the rest of the column.", advice)
    if parsed.unit == "%":
        pairs = enumerate(zip(column.cells, parsed.points, strict=True))
        if bare := [at for at, (cell, point) in pairs if point and not without_unit(str(cell))[1]]:
            raise column.fault(bare, "has no % sign, unlike other cells of the column.", advice)


def _refuse_ambiguous(column: Distinct, parsed: Parsed) -> None:
    notation = parsed.notation
    readings = [parsed.readings[convention] for convention in parsed.candidates]
    if all(reading == readings[0] for reading in readings[1:]):
        return
    differing = [at for at, each in enumerate(zip(*readings, strict=True)) if len(set(each)) > 1]
    first = int(column.codes[column.first_row(differing)])
    choices = [
        Phrase("{} with {}", _point_text(notation, reading[first]), Option(notation.option, each))
        for each, reading in zip(parsed.candidates, readings, strict=True)
    ]
    question = Phrase(f"Say which it is: {', or '.join('{}' for _ in choices)}.", *choices)
    raise column.fault([first], "is ambiguous.", question)


def _point_text(notation: Notation, point: float | None) -> str:
    assert point is not None
    return plain_text(SCALES[notation.kind].value_at(point))


def _refuse_inexact(column: Distinct, parsed: Parsed, large: list[int], advice: Text) -> None:
    if infinite := [at for at in large if math.isinf(parsed.points[at] or 0)]:
        raise column.fault(infinite, "is infinite, and numbers must be finite.", MEND_OR_BLANK)

    def is_rounded(at: int) -> bool:
        cell = parsed.cells[at]
        if isinstance(cell, str):
            return is_rounded_integer(cell, parsed.candidates[0])
        return cell != parsed.points[at]

    if rounded := list(filter(is_rounded, large)):
        raise column.fault(
            rounded,
            "is too large an integer to tell from its neighbours: past 2**53, float64 skips some.",
            advice,
        )
