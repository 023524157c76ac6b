"""Raw tables from the rows of a text file or a sheet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.values import plain_text
from logictree.tables.conventions import shown_conventions
from logictree.tables.layout import SAMPLE_ROWS, Layout, Record
from logictree.tables.memory import encode_list
from logictree.tables.raw import PADDING, RawColumn, RawTable

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Block:
    """Rows of a source and their lines: a few as Python's columns, or many as a frame of text."""

    lines: NDArray[np.int64]
    cells: "list[Sequence[Any]] | pl.DataFrame"

    @classmethod
    def of(cls, records: Sequence[Record], width: int) -> "Block":
        columns: list[Sequence[Any]] = list(zip(*(row.cells for row in records), strict=True))
        return cls(np.array([row.line for row in records], dtype=np.int64), columns or [()] * width)

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        lines = np.concatenate([block.lines for block in blocks])
        lists = [block.cells for block in blocks if isinstance(block.cells, list)]
        if len(lists) == len(blocks):
            columns = zip(*lists, strict=True)
            return cls(lines, [[cell for part in parts for cell in part] for parts in columns])
        import polars as pl

        return cls(lines, pl.concat([block.frame() for block in blocks], rechunk=False))

    def frame(self) -> "pl.DataFrame":
        import polars as pl

        if not isinstance(self.cells, list):
            return self.cells
        texts = [[c if isinstance(c, str) else _sheet_text(c) for c in each] for each in self.cells]
        return pl.DataFrame([pl.Series(str(at), each, pl.String) for at, each in enumerate(texts)])

    def last(self) -> Record:
        row = (
            [each[-1] for each in self.cells]
            if isinstance(self.cells, list)
            else self.cells.row(-1)
        )
        return Record(int(self.lines[-1]), list(row))

    def above_last(self, at: int) -> list[Any]:
        column = self.cells[at] if isinstance(self.cells, list) else self.cells.to_series(at)
        return list(column[:-1])


def _sheet_text(cell: Any) -> str:
    return plain_text(cell).removesuffix(" 00:00:00")


def tables_of_blocks(
    layout: Layout, blocks: Iterable[Block], whole: bool, usual_decimal: str | None
) -> Iterator[RawTable]:
    """The rows below the header, as one table or in batches; `blocks` follow the layout's own."""
    first = Block.of(layout.first_rows, len(layout.names))
    assert isinstance(first.cells, list)
    conventions = shown_conventions([column[:SAMPLE_ROWS] for column in first.cells])
    if usual_decimal:
        conventions["usual_decimal"] = usual_decimal
    held, rows_before = [first], 0
    for block in blocks:
        if not len(block.lines):
            continue
        if not whole and len(held) > 1 and len(block.lines) > SAMPLE_ROWS:
            batch = Block.joined(held)
            yield _table(layout, batch, rows_before, conventions)
            held, rows_before = [], rows_before + len(batch.lines)
        held.append(block)
    batch = Block.joined(held)
    if len(batch.lines) > 1:
        layout.refuse_totals_row(batch.last(), batch.above_last)
    yield _table(layout, batch, rows_before, conventions)


def _table(layout: Layout, block: Block, rows_before: int, conventions: dict[str, str]) -> RawTable:
    def columns(wanted: Sequence[int]) -> list[RawColumn]:
        if isinstance(block.cells, list):
            return [_column(block.cells[at]) for at in wanted]
        from logictree.tables.frames import text_columns

        options = layout.options
        decimal = options.decimal or conventions.get("decimal", conventions.get("usual_decimal"))
        return text_columns(block.cells, wanted, decimal, options.missing)

    # The place outlives the table, so it must not hold on to the cells.
    lines, is_sheet = block.lines, layout.unit == "row"

    def place(row: int) -> str:
        if is_sheet:
            return f"row {lines[row]} of the sheet"
        return f"row {rows_before + row + 1} (line {lines[row]})"

    def frame() -> "pl.DataFrame":
        import polars as pl

        return block.frame().select(pl.all().str.strip_chars(PADDING))

    return RawTable(layout.names, len(lines), columns, place, False, conventions, frame)


def _column(cells: Sequence[Any]) -> RawColumn:
    return RawColumn(lambda: encode_list(cells, alike=set(map(type, cells)) == {str}))
