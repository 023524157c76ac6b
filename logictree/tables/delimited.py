"""Reading CSV and its kin, a block of text at a time.

Python's csv module defines what a file means. Polars reads the large blocks that are so regular
that it must agree, and a small file never waits for it to load.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO, TextIO

import numpy as np

from logictree.model.errors import DataError
from logictree.tables.layout import SAMPLE_ROWS, Layout, Record
from logictree.tables.options import Options
from logictree.tables.raw import PADDING, RawTable
from logictree.tables.records import Block, tables_of_blocks

BLOCK_CHARACTERS = 8_000_000
BULK_CHARACTERS = 400_000
"""From this size on, a block repays loading polars."""
# Earlier ones win ties, since they are less likely to be part of a cell.
_SEPARATORS = "\t;,|"
_SNIFFED_LINES = 100


def delimited_tables(
    stream: BinaryIO, source: str, options: Options, whole: bool
) -> Iterator[RawTable]:
    text = io.TextIOWrapper(stream, encoding=options.encoding)
    try:
        reader = _Reader(text, source, options)
        # Where cells are set apart by semicolons, 1.234 may well be a thousand and more.
        usual_decimal = None if reader.separator == ";" else "."
        yield from tables_of_blocks(reader.layout, reader.blocks(), whole, usual_decimal)
    except UnicodeError as error:
        raise _encoding_error(source, options) from error
    finally:
        text.detach()


def _encoding_error(source: str, options: Options) -> DataError:
    return DataError(
        f"{source} is not {options.encoding.removesuffix('-sig').upper()} text. Name its encoding "
        "with --encoding, such as cp1252 (Excel on Windows) or utf-16."
    )


class _Reader:
    def __init__(self, text: TextIO, source: str, options: Options) -> None:
        self.text, self.source, self.options = text, source, options
        self.lines_read = 0
        top = list(islice(text, SAMPLE_ROWS))
        if top:
            top[0] = top[0].removeprefix("\ufeff")
            if "\0" in top[0].rstrip(PADDING):
                raise _encoding_error(source, options)
        kept = [line for at, line in enumerate(top, 1) if at not in options.skip_lines]
        self.separator = options.separator or _likeliest_separator(kept[:_SNIFFED_LINES])
        self.layout = Layout(self._records(top), source, options, "line")

    def blocks(self) -> Iterator[Block]:
        while chunk := self.text.read(BLOCK_CHARACTERS):
            chunk += self.text.readline()
            block = self._bulk_block(chunk) if len(chunk) >= BULK_CHARACTERS else None
            if block is None:
                records = map(self.layout.fitted, self._records(list(io.StringIO(chunk))))
                block = Block.of(list(records), len(self.layout.names))
                if len(chunk) >= BULK_CHARACTERS:
                    block = Block(block.lines, block.frame())
            yield block

    def _records(self, lines: list[str]) -> list[Record]:
        """The records that start in these lines. The last may run on into the rest of the text."""
        taken: list[str] = []

        def feed() -> Iterator[str]:
            for line in chain(lines, iter(self.text.readline, "")):
                self.lines_read += 1
                taken.append("\n" if self.lines_read in self.options.skip_lines else line)
                yield taken[-1]

        records, end = [], self.lines_read + len(lines)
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
            if "".join(cells).strip(PADDING) or (records and taken[0].strip() == '""'):
                records.append(Record(line, cells))
        return records

    def _require_closed_quotes(self, record: str) -> None:
        """A stray quote would otherwise swallow the following rows in silence."""
        unpadded = re.sub(rf'" +(?={re.escape(self.separator)}|\n|$)', '"', record)
        lines = io.StringIO(unpadded)
        list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True))

    def _bulk_block(self, chunk: str) -> Block | None:
        """The block, if each line is one full row with no quotes but those around whole cells."""
        import polars as pl

        if any(line > self.lines_read for line in self.options.skip_lines):
            end = self.lines_read + chunk.count("\n") + 1
            if any(self.lines_read < line <= end for line in self.options.skip_lines):
                return None
        separator, width = self.separator, len(self.layout.names)
        if not separator.isascii() or separator == " ":
            return None
        if '"' in chunk:
            mark = f"\\x{ord(separator):02x}"
            cell = f'(?:"(?:[^"\n]|"")*"|[^"\n{mark}]*)'
            if not pl.Series([chunk]).str.contains(f"^{cell}(?:[\n{mark}]{cell})*$").item():
                return None
        try:
            frame = pl.read_csv(
                chunk.encode(),
                has_header=False,
                separator=separator,
                schema={str(at): pl.String for at in range(width)},
            )
        except pl.exceptions.PolarsError:
            return None
        # Polars fills a short row with nulls, so only a count of separators gives it away.
        if frame.to_series(width - 1).has_nulls():
            quoted = frame.select(pl.all().str.count_matches(separator, literal=True).sum())
            if chunk.count(separator) - sum(quoted.row(0)) != frame.height * (width - 1):
                return None
        blank = pl.all().str.strip_chars(PADDING).fill_null("") == ""
        starts_blank = frame.select("0").select(blank.any()).item()
        if starts_blank and frame.select(pl.all_horizontal(blank).any()).item():
            return None
        first, self.lines_read = self.lines_read + 1, self.lines_read + frame.height
        return Block(np.arange(first, first + frame.height), frame)


def _likeliest_separator(lines: list[str]) -> str:
    """The separator that splits the most lines, and splits them most evenly.

    >>> _likeliest_separator(["size;sold", "1,5;yes", "2,25;no"])
    ';'
    """

    def score(separator: str) -> int:
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if 2 * widths.total() < sum(map(bool, rows)) and separator != ",":
            return widths.total() if rows and len(rows[-1]) > 1 and widths.total() > 1 else -1
        return widths.total() + max(widths.values(), default=0)

    return max(_SEPARATORS, key=score)
