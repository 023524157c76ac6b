"""Finding the table in a file or a sheet: its header, and the rows that are not data."""

import math
import re
from collections.abc import Callable, Container, Sequence
from itertools import dropwhile
from typing import Any, NamedTuple

from logictree.model.errors import DataError, counted
from logictree.model.spellings import PADDING, tidy
from logictree.model.values import plain_text
from logictree.tables.conventions import shown_conventions
from logictree.tables.dates import DATE_ORDERS, day_in
from logictree.tables.numbers import DECIMAL_MARKS, MISSING_MARKERS, number_in
from logictree.tables.options import Options

SAMPLE_ROWS = 1_000
"""How many rows at the top of a file are looked at for its layout and its conventions."""
_LAYOUT_ROWS = 50
_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|gesamt|average|mean|合計|合计|итого)"
    r"(?: ?[:(].*| general| result)?",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")


class Record(NamedTuple):
    """A row of a file, with the line that it starts on."""

    line: int
    cells: list[Any]


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip(PADDING))


def _text(cell: Any) -> str:
    return tidy(plain_text(cell))


def _filled(record: Record) -> list[str]:
    return [_text(cell) for cell in record.cells if not is_blank(cell)]


def _numbers_in(text: str) -> list[float]:
    return [number for mark in DECIMAL_MARKS if (number := number_in(text, mark)) is not None]


def _is_quantity(text: str) -> bool:
    return bool(_numbers_in(text)) or any(day_in(text, order) is not None for order in DATE_ORDERS)


def _header_index(top: Sequence[Record], kept_lines: Container[int]) -> int:
    """The first record that is no title, or the one above if its cells recur as data do."""
    filled = [_filled(record) for record in top]
    width = sorted(map(len, filled))[len(filled) * 3 // 4]
    gap = next((at for at in range(1, len(top)) if top[at].line > top[at - 1].line + 1), 0)

    def is_title(at: int) -> bool:
        cells = filled[at]
        # A dataframe leaves the first name blank, over its row labels.
        if top[at].line in kept_lines or (is_blank(top[at].cells[0]) and len(cells) == width - 1):
            return False
        is_detail = len(cells) in (1, 2) and cells[0].endswith(":") and not cells[-1].endswith(":")
        is_set_off = at < gap and max(map(len, filled[at:gap])) < len(filled[gap])
        return 2 * len(cells) <= width or is_detail or is_set_off

    start = next((at for at in range(len(top)) if not is_title(at)), 0)
    below = {cell for record in top[start + 1 :] for cell in enumerate(map(_text, record.cells))}
    names = [(at, text) for at, text in enumerate(map(_text, top[start].cells)) if text]
    recurring = sum(name in below for name in names)
    return start - 1 if start and 2 * recurring >= len(names) else start


class Layout:
    """Where a source's header is, found from its first records, none of which is blank."""

    def __init__(
        self,
        top: Sequence[Record],
        source: str,
        options: Options,
        unit: str,
        usual_decimal: str | None,
    ) -> None:
        top = list(dropwhile(lambda record: not _filled(record), top))
        if not top:
            raise DataError(f"{source} is empty.")
        self.source, self.options, self.unit = source, options, unit
        start = _header_index(top[:_LAYOUT_ROWS], options.keep_lines)
        self.header_line = top[start].line
        self.names = [_text(cell) for cell in top[start].cells]
        while not self.names[-1]:
            self.names.pop()
        # Files that were joined end to end repeat it. Single letters may well be data.
        self.repeatable = top[start].cells if len(max(self.names, key=len)) > 1 else None
        self.first_rows = [self.fitted(record) for record in top[start + 1 :]]
        self._refuse_no_header()
        self._refuse_units_row()
        self.conventions = shown_conventions([row.cells for row in self.first_rows[:SAMPLE_ROWS]])
        self.decimal = options.decimal or self.conventions.get("decimal", usual_decimal)
        if usual_decimal:
            self.conventions["usual_decimal"] = usual_decimal

    def fitted(self, record: Record) -> Record:
        """The record with a cell for each name, and without those of trailing separators."""
        width, cells = len(self.names), record.cells
        if cells == self.repeatable and record.line not in self.options.keep_lines:
            raise self._not_data(record.line, "the header again", self.names)
        if len(cells) == width:
            return record
        if len(cells) > width and all(map(is_blank, cells[width:])):
            return Record(record.line, cells[:width])
        header = f"the header on {self.unit} {self.header_line}"
        raise DataError(
            f"{self._where(record.line)} is ragged: the row has {counted(len(cells), 'cell')}, but "
            f"{header} names {counted(width, 'column')}. Mend it (a cell that holds the separator "
            f"needs quotes), or leave out whichever is not part of the table, as in --skip-lines "
            f"{record.line}."
        )

    def _where(self, line: int) -> str:
        return f"In {self.source}, {self.unit} {line}"

    def _columns(self, rows: Sequence[Record]) -> list[list[str]]:
        """Each column's cells in some rows, without those that are missing."""
        columns = [[_text(row.cells[at]) for row in rows] for at in range(len(self.names))]
        return [[text for text in column if not self._is_missing(text)] for column in columns]

    def _is_missing(self, text: str) -> bool:
        return not text or text.lower() in MISSING_MARKERS or text in self.options.missing

    def _refuse_no_header(self) -> None:
        if self.header_line in self.options.keep_lines or not any(map(_is_quantity, self.names)):
            return
        columns = self._columns(self.first_rows)
        like_data = all(
            not name or _is_quantity(name) or name in column
            for name, column in zip(self.names, columns, strict=True)
        )
        # Pandas numbers the columns that have no names.
        counts_up = [name for name in self.names if name] == list(
            map(str, range(sum(map(bool, self.names))))
        )
        if like_data and not counts_up:
            raise DataError(
                f"{self._where(self.header_line)} looks like data, not like a header. Add a row "
                f"of column names or, if these are the names, pass --keep-lines {self.header_line}."
            )

    def _refuse_units_row(self) -> None:
        """A row of units has words wherever the rows below it have numbers."""
        if len(self.first_rows) < 3 or self.first_rows[0].line in self.options.keep_lines:
            return
        line, texts = self.first_rows[0].line, [_text(cell) for cell in self.first_rows[0].cells]
        if any(map(_is_quantity, texts)):
            return
        columns = self._columns(self.first_rows[1:])
        said = [(t, c) for t, c in zip(texts, columns, strict=True) if not self._is_missing(t)]
        if any(text in column for text, column in said):
            return
        over_numbers = [
            text
            for text, column in said
            if len(column) > 1 and not text[0].isdigit() and all(map(_is_quantity, column))
        ]
        only_marks = all(
            text in over_numbers or text == "-" or _BRACKETED.fullmatch(text) for text, _ in said
        )
        if len(over_numbers) > 1 or (said and only_marks and len(texts) > 1):
            raise self._not_data(line, "a row of units or a second header", (over_numbers or texts))

    def refuse_totals_row(self, last: Record, above: Callable[[int], list[Any]]) -> None:
        """A row of totals is labelled so, or holds nothing but the sums of the cells `above`."""
        texts = [_text(cell) for cell in last.cells]
        filled = [at for at, text in enumerate(texts) if text]
        if last.line in self.options.keep_lines or not filled or len(texts) == 1:
            return

        def is_sum(at: int) -> bool:
            cells = [_text(cell) for cell in above(at)]
            return any(_adds_up(cells, texts[at], mark) for mark in DECIMAL_MARKS)

        figures = [at for at in filled if _numbers_in(texts[at])]
        has_blanks = len(filled) < len(texts)
        if _TOTAL.fullmatch(texts[filled[0]]):
            labels = {_text(cell) for cell in above(filled[0])} - {""}
            is_total = texts[filled[0]] not in labels and (
                has_blanks or any(map(is_sum, figures)) or all(map(_is_quantity, labels))
            )
        else:
            bare = len(figures) >= max(2, len(filled) - 1) or figures == filled
            # Adding up a long column is slow, so the figures must first stand out by their size.
            is_total = (
                has_blanks
                and bare
                and 2 * sum(self._outgrows_first_rows(last, at) for at in figures) >= len(figures)
                and all(map(is_sum, figures))
            )
        if is_total:
            raise self._not_data(last.line, "a row of totals", [texts[at] for at in filled])

    def _outgrows_first_rows(self, record: Record, at: int) -> bool:
        def size(row: Record) -> float:
            return max(map(abs, _numbers_in(_text(row.cells[at]))), default=0)

        above = (row for row in self.first_rows[:SAMPLE_ROWS] if row.line < record.line)
        return all(size(row) < size(record) for row in above)

    def _not_data(self, line: int, what: str, cells: Sequence[str]) -> DataError:
        shown = ", ".join([cell for cell in cells if cell][:4])
        return DataError(
            f"{self._where(line)} looks like {what} ({shown}). Leave it out with --skip-lines "
            f"{line} or, if it is data, pass --keep-lines {line}."
        )


def _adds_up(texts: Sequence[str], total: str, decimal: str) -> bool:
    expected = number_in(total, decimal)
    terms = [term for text in texts if (term := number_in(text, decimal))]
    return (
        len(terms) > 2 and bool(expected) and math.isclose(sum(terms), expected or 0, rel_tol=1e-6)
    )
