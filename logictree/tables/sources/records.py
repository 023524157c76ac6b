"""Raw tables from the rows of a text file or a sheet."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from types import NoneType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logictree.model.spellings import PADDING
from logictree.model.values import plain_text
from logictree.runtime.errors import DataError
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.layout.header import SAMPLE_ROWS, Header, Record
from logictree.tables.layout.totals import refuse_totals_row
from logictree.tables.options import Options
from logictree.tables.raw import RawColumn, RawTable
from logictree.tables.sources.arrays import encode_list

if TYPE_CHECKING:
    import polars as pl

    from logictree.tables.sources.bulk import Bulk


class Block(NamedTuple):
    """Rows of a source and their lines: as Python's columns or, where there are many, in bulk."""

    lines: NDArray[np.int64]
    cells: "list[Sequence[Any]] | Bulk"

    @classmethod
    def of(cls, records: Sequence[Record], width: int) -> "Block":
        columns: list[Sequence[Any]] = list(zip(*(row.cells for row in records), strict=True))
        return cls(np.array([row.line for row in records], dtype=np.int64), columns or [()] * width)

    def in_bulk(self) -> "Bulk":
        from logictree.tables.sources.bulk import bulk_of_texts

        if not isinstance(self.cells, list):
            return self.cells
        return bulk_of_texts([[c if type(c) is str else _text(c) for c in cs] for cs in self.cells])


def _text(cell: Any) -> str:
    return plain_text(cell).removesuffix(" 00:00:00")


def tables_of_blocks(header: Header, blocks: Iterable[Block], whole: bool) -> Iterator[RawTable]:
    """The rows below the header, as one table or in batches; `blocks` follow the header's own."""
    held, rows_before = [Block.of(header.first_rows, len(header.names))], 0
    for block in blocks:
        # A short last block joins the batch before it, where a row of totals can be recognised.
        if not whole and len(held) > 1 and len(block.lines) > SAMPLE_ROWS:
            table = _Batch(header, held).table(rows_before)
            yield table
            held, rows_before = [], rows_before + table.rows
        if len(block.lines):
            held.append(block)
    batch = _Batch(header, held)
    if len(batch.lines) > 1:
        refuse_totals_row(header, batch.last_record(), lambda at: batch.cells(at)[:-1])
    yield batch.table(rows_before)


class _Batch:
    def __init__(self, header: Header, blocks: list[Block]) -> None:
        self.header, self.blocks = header, blocks
        self.lines = np.concatenate([block.lines for block in blocks])

    def table(self, rows_before: int) -> RawTable:
        # The place outlives the table, so it must not hold on to the cells.
        lines, header, is_sheet = self.lines, self.header, self.header.unit == "row"

        def place(row: int) -> str:
            if is_sheet:
                return f"row {lines[row]} of the sheet"
            return f"row {rows_before + row + 1} (line {lines[row]})"

        return RawTable(
            header.names,
            len(lines),
            self._columns,
            place,
            typed=False,
            conventions=header.conventions,
            frame=self._frame,
            reading=header.reading,
        ).declaring(header.declarations)

    def last_record(self) -> Record:
        cells = self.blocks[-1].cells
        row = [each[-1] for each in cells] if isinstance(cells, list) else cells.text.row(-1)
        return Record(int(self.lines[-1]), list(row))

    def cells(self, at: int) -> list[Any]:
        parts = [
            b.cells[at] if isinstance(b.cells, list) else b.cells.texts(at) for b in self.blocks
        ]
        return [cell for part in parts for cell in part]

    @cached_property
    def _bulks(self) -> "list[Bulk]":
        return [block.in_bulk() for block in self.blocks]

    def _columns(self, wanted: Sequence[int]) -> list[RawColumn]:
        if all(isinstance(block.cells, list) for block in self.blocks):
            return [file_column(self.cells(at)) for at in wanted]
        from logictree.tables.sources.bulk import bulk_columns

        return bulk_columns(self._bulks, wanted, self.header.decimal, self.header.options.missing)

    def _frame(self) -> "pl.DataFrame":
        import polars as pl

        frame = pl.concat([bulk.text for bulk in self._bulks])
        return frame.select(pl.all().str.strip_chars(PADDING))


def file_column(cells: Sequence[Any]) -> RawColumn:
    return RawColumn(lambda: encode_list(cells, alike=set(map(type, cells)) <= {str, NoneType}))


def encoding_error(source: str, options: Options) -> DataError:
    return DataError(
        f"{source} is not {options.encoding.removesuffix('-sig').upper()} text.",
        Phrase(
            "Name its encoding with {}, such as cp1252 (Excel on Windows) or utf-16.",
            Option("encoding"),
        ),
    )
