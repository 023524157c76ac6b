"""Reading CSV and its kin, a block of text at a time.

Python's csv module defines what a file means. Polars reads the large blocks that are so regular
that it must agree, and a small file never waits for it to load.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, BinaryIO, TextIO

import numpy as np

from logictree.model.spellings import PADDING
from logictree.runtime.errors import DataError, note
from logictree.tables.layout.header import SAMPLE_ROWS, Header, Record
from logictree.tables.options import Options
from logictree.tables.raw import RawTable
from logictree.tables.sources.records import Block, tables_of_blocks
from logictree.tables.sources.separators import likeliest_separator

if TYPE_CHECKING:
    from logictree.tables.sources.bulk import Bulk

BLOCK_CHARACTERS = 8_000_000
BULK_CHARACTERS = 400_000
"""From this size on, a block repays loading polars."""
_SNIFFED_LINES = 100
_CHUNKS_AHEAD = 3


def delimited_tables(
    stream: BinaryIO, source: str, options: Options, whole: bool
) -> Iterator[RawTable]:
    text = io.TextIOWrapper(stream, encoding=options.encoding)
    try:
        reader = _Reader(text, source, options, whole)
        yield from tables_of_blocks(reader.header, reader.blocks(), whole)
    except UnicodeError as error:
        raise encoding_error(source, options) from error
    finally:
        text.detach()


def encoding_error(source: str, options: Options) -> DataError:
    return DataError(
        f"{source} is not {options.encoding.removesuffix('-sig').upper()} text. Name its encoding "
        "with --encoding, such as cp1252 (Excel on Windows) or utf-16."
    )


class _Reader:
    def __init__(self, text: TextIO, source: str, options: Options, whole: bool) -> None:
        self.text, self.source, self.whole = text, source, whole
        self.skipped = set(options.skip_lines)
        self.lines_read = 0
        self.ahead: deque[tuple[str, Future[Bulk | None] | None]] = deque()
        """Chunks taken from the text, which other threads are trying to read in bulk."""
        self.opened = io.StringIO()
        """What remains of a chunk that a quoted cell has run on into."""
        top = list(islice(text, SAMPLE_ROWS + len(self.skipped)))
        if top:
            top[0] = top[0].removeprefix("\ufeff")
            if "\0" in top[0].rstrip(PADDING):
                raise encoding_error(source, options)
        kept = [line for at, line in enumerate(top, 1) if at not in self.skipped]
        self.separator = options.separator or likeliest_separator(kept[:_SNIFFED_LINES], options)
        if self.separator == " " and not options.separator:
            note(f"{source} is read with spaces between its cells. If not, name its --separator.")
        is_quoted = bool(kept) and kept[0].startswith('"')
        self.header = Header(list(self._records(top)), source, options, self.separator, is_quoted)
        self.header_text = top[self.header.line - 1] if self.header.is_named else None

    def blocks(self) -> Iterator[Block]:
        with ThreadPoolExecutor(_CHUNKS_AHEAD) as pool:
            while self._read_ahead(pool):
                chunk, attempt = self.ahead.popleft()
                bulk = attempt.result() if attempt else self._bulk(chunk)
                yield self._bulk_block(bulk) or self._careful_block(chunk)

    def _read_ahead(self, pool: Executor) -> bool:
        if rest := self.opened.read():
            self.ahead.appendleft((rest, None))
        while len(self.ahead) < _CHUNKS_AHEAD and (chunk := self.text.read(BLOCK_CHARACTERS)):
            chunk += self.text.readline()
            is_full = len(chunk) >= BLOCK_CHARACTERS
            self.ahead.append((chunk, pool.submit(self._bulk, chunk) if is_full else None))
        return bool(self.ahead)

    def _next_line(self) -> str:
        line = self.opened.readline()
        if not line and self.ahead:
            self.opened = io.StringIO(self.ahead.popleft()[0])
            return self.opened.readline()
        return line or self.text.readline()

    def _bulk(self, chunk: str) -> "Bulk | None":
        if len(chunk) < BULK_CHARACTERS or (self.header_text and self.header_text in chunk):
            return None
        from logictree.tables.sources.bulk import bulk_of_lines

        # Batches are written out again, so their text is wanted anyway.
        numeric = self._numeric if self.whole else ()
        width, decimal = len(self.header.names), self.header.decimal
        return bulk_of_lines(chunk, self.separator, width, numeric, decimal)

    def _bulk_block(self, bulk: "Bulk | None") -> Block | None:
        if bulk is None:
            return None
        first, last = self.lines_read + 1, self.lines_read + bulk.parsed.height
        if any(first <= line <= last for line in self.skipped):
            return None
        self.lines_read = last
        return Block(np.arange(first, last + 1), bulk)

    def _careful_block(self, chunk: str) -> Block:
        records = map(self.header.fitted, self._records(list(io.StringIO(chunk))))
        block = Block.of(list(records), len(self.header.names))
        return block if len(chunk) < BULK_CHARACTERS else Block(block.lines, block.in_bulk())

    @cached_property
    def _numeric(self) -> set[int]:
        """The columns that start with nothing but plain numbers."""
        columns = zip(*(row.cells for row in self.header.first_rows[:_SNIFFED_LINES]), strict=True)
        plain = re.compile(rf" *[+-]?\d*[{self.header.decimal or '.'}]?\d+(?:[eE][+-]?\d+)?")
        filled = [[cell for cell in column if cell] for column in columns]
        return {at for at, cells in enumerate(filled) if cells and all(map(plain.fullmatch, cells))}

    def _records(self, lines: list[str]) -> Iterator[Record]:
        """The records that start in these lines. The last may run on into the rest of the text."""
        taken: list[str] = []

        def feed() -> Iterator[str]:
            for line in chain(lines, iter(self._next_line, "")):
                self.lines_read += 1
                taken.append("\n" if self.lines_read in self.skipped else line)
                yield taken[-1].replace("\t", " ") if self.separator == " " else taken[-1]

        end = self.lines_read + len(lines)
        rows = csv.reader(feed(), delimiter=self.separator, skipinitialspace=True)
        while (line := self.lines_read + 1) <= end:
            taken.clear()
            try:
                cells = next(rows)
                if len(taken) > 1:
                    self._require_closed_quotes("".join(taken))
            except csv.Error as error:
                raise DataError(
                    f"In {self.source}, line {line} opens a quote that is not closed, or has a "
                    f"cell of over {csv.field_size_limit():,} characters. Mend it, or leave it "
                    f"out with --skip-lines {line}."
                ) from error
            # A table of one column writes a missing cell as "", to tell it from a blank line.
            if "".join(cells).strip(PADDING) or taken[0].strip() == '""':
                yield Record(line, cells)

    def _require_closed_quotes(self, record: str) -> None:
        """A stray quote would otherwise swallow the following rows in silence."""
        unpadded = re.sub(rf'" +(?={re.escape(self.separator)}|\n|$)', '"', record)
        lines = io.StringIO(unpadded)
        list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True))
