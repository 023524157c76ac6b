"""Settling what one cell leaves open: is 1,234 about one, and is 03/04/2024 in March?

A column's own cells decide first, then the option, then the file's other columns.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, time
from typing import Any

from logictree.model.reading import DATE_ORDERS, DECIMAL_MARKS
from logictree.model.scales import EPOCH, SCALES, ColumnKind
from logictree.model.spellings import PADDING
from logictree.tables.kinds.dates import day_in, second_in
from logictree.tables.kinds.numbers import MISSING_MARKERS, number_in
from logictree.tables.raw import Cell

CellPoints = list[float | None]
"""The point of each cell, or None for a cell that is not of the kind."""


@dataclass(frozen=True)
class Notation:
    """The ways to write one kind of quantity, and the option that chooses among several."""

    kind: ColumnKind
    option: str
    conventions: tuple[str, ...]
    parse: Callable[[str, str], float | None]
    native: Callable[[Cell], float | None]
    varies: re.Pattern[str]
    """Found in any text whose reading may depend on the convention."""

    def readings(self, cells: Sequence[Cell]) -> dict[str, CellPoints]:
        """The cells under each convention."""
        first, *others = self.conventions
        base = [self.parse(c, first) if isinstance(c, str) else self.native(c) for c in cells]
        varying = [
            (at, cell)
            for at, cell in enumerate(cells)
            if isinstance(cell, str) and self.varies.search(cell)
        ]
        readings = {first: base}
        for convention in others:
            readings[convention] = reading = base.copy()
            for at, text in varying:
                reading[at] = self.parse(text, convention)
        return readings


def _native_number(cell: Cell) -> float | None:
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return None
    try:
        return float(cell)
    except OverflowError:
        return float("inf")


def _native_day(cell: Cell) -> float | None:
    return float(cell.toordinal() - EPOCH.toordinal()) if isinstance(cell, date) else None


def _native_second(cell: Cell) -> float | None:
    if not isinstance(cell, time):
        return None
    return SCALES["time"].point_of(cell.replace(microsecond=0, tzinfo=None))


NUMBERS = Notation(
    "number", "decimal", DECIMAL_MARKS, number_in, _native_number, re.compile("[.,．，]")
)
DATES = Notation(
    "date", "date_order", DATE_ORDERS, day_in, _native_day, re.compile(r"^\d\d?[-/.] ?\d\d?[-/.]")
)
TIMES = Notation(
    "time", "", ("",), lambda text, _: second_in(text), _native_second, re.compile("$^")
)
NOTATIONS = {notation.kind: notation for notation in (NUMBERS, DATES, TIMES)}


def fullest(readings: dict[str, CellPoints]) -> list[str]:
    """The conventions under which the most cells can be read."""
    unread = {convention: reading.count(None) for convention, reading in readings.items()}
    return [convention for convention in readings if unread[convention] == min(unread.values())]


def shown_conventions(rows: Sequence[Sequence[Any]]) -> dict[str, str]:
    """The conventions that some columns of these rows prove and none contradicts, by option."""
    texts = [
        list({cell.strip(PADDING) for cell in set(column) if isinstance(cell, str)})
        for column in zip(*rows, strict=True)
    ]
    texts = [[t for t in each if t and t.lower() not in MISSING_MARKERS] for each in texts]
    shown = {}
    for notation in (NUMBERS, DATES):
        proven = {_only_convention(notation, column) for column in texts} - {""}
        if len(proven) == 1:
            shown[notation.option] = proven.pop()
    return shown


def _only_convention(notation: Notation, texts: Sequence[str]) -> str:
    if not any(map(notation.varies.search, texts)):
        return ""
    fitting = [
        convention
        for convention in notation.conventions
        if all(notation.parse(text, convention) is not None for text in texts)
    ]
    return fitting[0] if len(fitting) == 1 else ""
