"""The header of a file or a sheet: where it is, and what it names and declares."""

from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import dropwhile
from typing import Any, NamedTuple

from logictree.model.reading import Reading
from logictree.model.spellings import PADDING, tidy
from logictree.model.values import plain_text
from logictree.runtime.errors import DataError, counted, note
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.kinds.conventions import shown_conventions
from logictree.tables.kinds.numbers import MISSING_MARKERS
from logictree.tables.layout.orange import orange_declarations, spells_flags
from logictree.tables.layout.row_kinds import extra_header_rows, looks_like_data
from logictree.tables.options import Options
from logictree.tables.raw import Declaration

SAMPLE_ROWS = 1_000
"""How many rows at the top of a file are looked at for its header and its conventions."""
USUAL_SEPARATORS = "\t;,|"
"""Earlier ones win ties, since they are less likely to be part of a cell."""
_TITLE_ROWS = 50
# A row is told from data by this many rows below it.
_COMPARED_ROWS = 150


class Record(NamedTuple):
    """A row of a file, with the line that it starts on."""

    line: int
    cells: list[Any]


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip(PADDING))


@lru_cache(maxsize=4096, typed=True)  # The top rows are gone over several times.
def cell_text(cell: Any) -> str:
    return tidy(plain_text(cell))


def _texts(record: Record) -> list[str]:
    return list(map(cell_text, record.cells))


def _nonempty_texts(record: Record) -> list[str]:
    return list(filter(None, _texts(record)))


def header_index(top: Sequence[Record], kept_lines: Container[int] = ()) -> int:
    """The header's index: the first row below any titles or, if that is data, the row above."""
    filled = [_nonempty_texts(record) for record in top]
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
    below = {
        cell for record in top[start + 1 :] for cell in enumerate(map(cell_text, record.cells))
    }
    names = [(at, text) for at, text in enumerate(map(cell_text, top[start].cells)) if text]
    recurring = sum(name in below for name in names)
    return start - 1 if start and 2 * recurring >= len(names) else start


class Header:
    """A source's column names and first rows, found from its top records, none of them blank.

    A sheet has no `separator`. `is_quoted` says whether a file's first cell is in quotes.
    """

    def __init__(
        self,
        top: Sequence[Record],
        source: str,
        options: Options,
        separator: str = "",
        is_quoted: bool = False,
    ) -> None:
        top = list(dropwhile(lambda record: not _nonempty_texts(record), top))
        if not top:
            raise DataError(f"{source} is empty.")
        self.source, self.options, self.separator = source, options, separator
        self.unit = "line" if separator else "row"
        self.declarations: dict[int, Declaration] = {}
        self._repeatable: list[Any] | None = None
        start = header_index(top[:_TITLE_ROWS], options.keep_lines)
        self.is_named = self._has_names(top[start])
        rows = self._below_names(top[start:], is_quoted) if self.is_named else self._unnamed(top)
        self.first_rows = [self.fitted(record) for record in rows]
        if self.is_named and not self.declarations:
            self._refuse_extra_headers()
        self.conventions = shown_conventions([row.cells for row in self.first_rows[:SAMPLE_ROWS]])
        # Where cells are set apart by semicolons, 1.234 may well be a thousand and more.
        if separator != ";":
            self.conventions["usual_decimal"] = "."
        shown = self.conventions.get("decimal") or self.conventions.get("usual_decimal")
        self.decimal = options.decimal or shown

    @property
    def reading(self) -> Reading:
        """The layout for a model to record: an unusual separator, or the lack of a header."""
        given = self.options.separator or ""
        return Reading(separator="" if given in USUAL_SEPARATORS else given, header=self.is_named)

    def _has_names(self, first: Record) -> bool:
        options = self.options
        had_header = all(each.reading.header for each in options.attributes)
        if had_header or not options.header or options.names_an_attribute(_nonempty_texts(first)):
            return options.header
        note(f"{self.source} is read as having no header, like the table that the model came from.")
        return False

    def _unnamed(self, top: list[Record]) -> list[Record]:
        """Call the columns x0, x1 and so on, and return the rows below any title."""
        usual = sorted(len(record.cells) for record in top)[len(top) // 2]
        kept = self.options.keep_lines
        rows = list(dropwhile(lambda r: len(r.cells) == 1 < usual and r.line not in kept, top))
        self.line, width = rows[0].line, len(rows[0].cells)
        while width > 1 and all(is_blank(cell) for r in rows for cell in r.cells[width - 1 :]):
            width -= 1
        needed = {each.reading.columns for each in self.options.attributes} - {0, width}
        if needed:
            raise DataError(
                f"{self.source} has {counted(width, 'column')} and no header, but the model's "
                f"table had {max(needed)}, with the target among them.",
                "Add a header that calls each column by the model's name for it: x0, x1 and so on.",
            )
        self.names = [f"x{at}" for at in range(width)]
        return rows

    def _below_names(self, records: list[Record], is_quoted: bool) -> list[Record]:
        """Take the names, with any declarations, from the first records and return the others."""
        head, *rows = records
        self.line, self.names = head.line, _texts(head)
        while not self.names[-1]:
            self.names.pop()
        if self._has_row_names(rows, is_quoted):
            self.names.insert(0, "")
        if rows and rows[0].line not in self.options.keep_lines:
            types, flags = _texts(rows[0]), _texts(rows[1]) if rows[1:] else []
            # A row of flags that is blank is no record, and shows only as a gap.
            if flags and rows[1].line > rows[0].line + 1 and not spells_flags(flags):
                flags = []
            is_tab_file = self.source.lower().endswith((".tab", ".tab.gz"))
            self.declarations = orange_declarations(len(self.names), types, flags, is_tab_file)
            if self.declarations:
                return rows[2 if flags else 1 :]
        self._refuse_no_header([row for row in rows if row.cells != head.cells])
        # Files that were joined end to end repeat it. Single letters may well be data.
        self._repeatable = head.cells if len(max(self.names, key=len)) > 1 else None
        return rows

    def _has_row_names(self, rows: list[Record], is_quoted: bool) -> bool:
        """Whether each row starts with a label that the header skips, as R's write.table has it."""
        if not rows or any(len(row.cells) != len(self.names) + 1 for row in rows):
            return False
        labels = [cell_text(row.cells[0]) for row in rows]
        # Otherwise the extra cell is more likely a comma or a space inside a value.
        is_sure = is_quoted or self.separator == "\t"
        is_sure |= self.separator == " " and all(map(str.isdigit, labels))
        is_padding = all(is_blank(row.cells[-1]) for row in rows)
        return is_sure and not is_padding and len(set(labels)) == len(labels)

    def fitted(self, record: Record) -> Record:
        """The record with a cell for each name, and without those of trailing separators."""
        width, cells = len(self.names), record.cells
        if cells == self._repeatable and record.line not in self.options.keep_lines:
            raise self.not_data([record.line], "the header again", self.names)
        if len(cells) == width:
            return record
        if len(cells) > width and all(map(is_blank, cells[width:])):
            return Record(record.line, cells[:width])
        place = f"{self.unit} {self.line}"
        first = f"the header on {place} names" if self.is_named else f"{place} has"
        raise DataError(
            f"{self._where(record.line)} is ragged: the row has {counted(len(cells), 'cell')}, but "
            f"{first} {counted(width, 'column')}.",
            Phrase(
                "Mend it (a cell that holds the separator needs quotes), or leave out whichever is "
                "not part of the table, as in {}.",
                Option("skip_lines", record.line),
            ),
        )

    def _where(self, line: int) -> str:
        return f"In {self.source}, {self.unit} {line}"

    def _present(self, rows: Sequence[Record]) -> list[list[str]]:
        """The text of some rows' cells, which is empty where a cell is missing."""
        recorded = (text for each in self.options.attributes for text in each.reading.missing)
        missing = {*self.options.missing, *recorded}
        texts = list(map(_texts, rows))
        missing |= {text for text in set().union(*texts) if text.lower() in MISSING_MARKERS}
        return [["" if text in missing else text for text in row] for row in texts]

    def _refuse_no_header(self, rows: list[Record]) -> None:
        if self.line in self.options.keep_lines or self.options.names_an_attribute(self.names):
            return
        first, *others = self._present([Record(self.line, self.names), *rows[:_COMPARED_ROWS]])
        if looks_like_data(first, others):
            raise DataError(
                f"{self._where(self.line)} looks like data, not like a header.",
                Phrase(
                    "Pass {} to call the columns x0, x1 and so on or, if these are the names, "
                    "pass {}.",
                    Option("header", False),
                    Option("keep_lines", self.line),
                ),
            )

    def _refuse_extra_headers(self) -> None:
        rows = self.first_rows[:_COMPARED_ROWS]
        if rows and rows[0].line not in self.options.keep_lines:
            texts = self._present(rows)
            if lines := [row.line for row in rows[: extra_header_rows(texts)]]:
                raise self.not_data(lines, "a row of units or a second header", texts[0])

    def not_data(self, lines: Sequence[int], what: str, cells: Sequence[str]) -> DataError:
        shown = ", ".join([cell for cell in cells if cell][:4])
        listed = list(lines) if len(lines) > 1 else lines[0]
        return DataError(
            f"{self._where(lines[0])} looks like {what} ({shown}).",
            Phrase(
                "Leave it out with {} or, if it is data, pass {}.",
                Option("skip_lines", listed),
                Option("keep_lines", listed),
            ),
        )
