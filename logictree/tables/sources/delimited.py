"""Reading CSV and its kin, a chunk of text at a time."""

import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import BinaryIO

import numpy as np

from logictree.model.spellings import PADDING
from logictree.runtime.errors import note
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.layout.header import SAMPLE_ROWS, Header
from logictree.tables.options import Options
from logictree.tables.raw import RawTable
from logictree.tables.sources.chunks import Chunk, chunks_of, records_of
from logictree.tables.sources.records import Block, encoding_error, tables_of_blocks
from logictree.tables.sources.separators import likeliest_separator

CHUNK_CHARACTERS = 8_000_000
BULK_BYTES = 400_000
"""From this size on, a chunk repays loading polars to convert its columns."""
_SNIFFED_LINES = 100
_CHUNKS_AHEAD = 3


def delimited_tables(
    stream: BinaryIO, source: str, options: Options, whole: bool
) -> Iterator[RawTable]:
    with text_chunks(stream, source, options) as (separator, chunks):
        if separator == " " and not options.separator:
            remedy = Phrase("If it has another, name it with {}.", Option("separator"))
            note(f"{source} is read with spaces for its separator.", remedy)
        top = next(chunks)
        header = Header(records_of(top), source, options, separator, top.content[:1] == b'"')
        names = top.content.split(b"\n")[header.line - 1] if header.is_named else b""
        # Batches are written out again, so their text is wanted anyway.
        numeric = _numeric_columns(header) if whole else set()
        yield from tables_of_blocks(header, _blocks(chunks, header, names, numeric), whole)


@contextmanager
def text_chunks(
    stream: BinaryIO, source: str, options: Options
) -> Iterator[tuple[str, Iterator[Chunk]]]:
    """A file's separator and its chunks, of which the first has the rows that show its layout."""
    text = io.TextIOWrapper(stream, encoding=options.encoding)
    skipped = set(options.skip_lines)
    try:
        top = list(islice(text, SAMPLE_ROWS + len(skipped))) or [""]
        top[0] = top[0].removeprefix("\ufeff")
        if "\0" in top[0].rstrip(PADDING):
            raise encoding_error(source, options)
        kept = [line for at, line in enumerate(top, 1) if at not in skipped]
        separator = options.separator or likeliest_separator(kept[:_SNIFFED_LINES], options)
        rest = iter(lambda: text.read(CHUNK_CHARACTERS) + text.readline(), "")
        yield separator, chunks_of(chain(["".join(top)], rest), separator, source, skipped)
    except UnicodeError as error:
        raise encoding_error(source, options) from error
    finally:
        text.detach()


def _blocks(
    chunks: Iterator[Chunk], header: Header, names: bytes, numeric: set[int]
) -> Iterator[Block]:
    """Each chunk's rows, read a few chunks ahead. `names` is the header's own line."""
    width = len(header.names)

    def block(chunk: Chunk) -> Block:
        is_large = len(chunk.content) >= BULK_BYTES
        if is_large and not (names and names + b"\n" in chunk.content):
            from logictree.tables.sources.bulk import bulk_of

            if bulk := bulk_of(chunk, width, numeric, header.decimal):
                return Block(np.arange(chunk.lines.start, chunk.lines.stop), bulk)
        rows = Block.of([header.fitted(record) for record in records_of(chunk)], width)
        return Block(rows.lines, rows.in_bulk()) if is_large else rows

    ahead: deque[Future[Block]] = deque()
    with ThreadPoolExecutor(_CHUNKS_AHEAD) as pool:
        for chunk in chunks:
            ahead.append(pool.submit(block, chunk))
            if len(ahead) == _CHUNKS_AHEAD:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


def _numeric_columns(header: Header) -> set[int]:
    """The columns that start with nothing but plain numbers."""
    columns = zip(*(row.cells for row in header.first_rows[:_SNIFFED_LINES]), strict=True)
    plain = re.compile(rf" *[+-]?\d*[{header.decimal or '.'}]?\d+(?:[eE][+-]?\d+)?")
    filled = [[cell for cell in column if cell] for column in columns]
    return {at for at, cells in enumerate(filled) if cells and all(map(plain.fullmatch, cells))}
