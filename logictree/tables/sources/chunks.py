"""Where the rows and cells of delimited text end. This alone decides what a file means.

Text is put in one form, RFC 4180 with any one byte for a separator, since people also put spaces
around quotes, quotes inside bare cells and runs of spaces between cells. A cell then ends at each
separator or line end that has an even number of quotes before it.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logictree.model.spellings import PADDING
from logictree.runtime.errors import DataError
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.layout.header import Record

CACHED_BYTES = 2**18
"""Passes over this many bytes stay in the processor's cache."""
_LONGEST_OPEN_QUOTE = 2**20
_QUOTE, _LINE_END = b'"\n'
_STAND_IN = "\x1f"
"""Replaces a separator that is not one byte."""


class Chunk(NamedTuple):
    lines: range
    content: bytes
    separator: str


def chunks_of(
    texts: Iterable[str], separator: str, source: str = "", skipped: Collection[int] = ()
) -> Iterator[Chunk]:
    """Pieces of text, each of whole lines, cut where no quote is open."""
    line, rest = 1, b""
    for text in texts:
        content = rest + (text if text.endswith("\n") else text + "\n").encode()
        if any(each >= line for each in skipped):
            lines = enumerate(content.split(b"\n"), line)
            content = b"\n".join(b"" if at in skipped else each for at, each in lines)
        content, rest = _closed(content, separator, source, line)
        count = count_of("\n", content)
        if content:
            yield Chunk(range(line, line + count), *_with_one_byte(content, separator))
        line += count
        if len(rest) > _LONGEST_OPEN_QUOTE:
            break
    if rest:
        raise _open_quote_error(source, line)


def records_of(chunk: Chunk) -> list[Record]:
    """The rows that are not blank, each with as many cells as it has. An empty cell is None.

    >>> records_of(next(chunks_of(['a, "b,c" \\n\\n5" nail\\n'], ",")))
    [Record(line=1, cells=['a', 'b,c ']), Record(line=3, cells=['5" nail'])]
    """
    content = np.frombuffer(chunk.content, dtype=np.uint8).copy()
    ends = _unquoted(content, f"{chunk.separator}\n")
    stops = np.flatnonzero(content[ends] == _LINE_END) + 1
    last_lines = np.searchsorted(np.flatnonzero(content == _LINE_END), ends[stops - 1])
    content[ends] = 0xFF  # No UTF-8 text has this byte.
    cells = [
        cell[1:-1].replace('""', '"') if '"' in cell else cell or None
        for cell in content.tobytes().decode(errors="surrogateescape").split("\udcff")
    ]
    records, start, line = [], 0, chunk.lines.start
    for stop, last_line in zip(stops.tolist(), last_lines.tolist(), strict=True):
        row = cells[start:stop]
        # A table of one column writes a missing cell as "", to tell it from a blank line.
        if "".join(filter(None, row)).strip(PADDING) or row == [""]:
            records.append(Record(line, row))
        start, line = stop, chunk.lines.start + last_line + 1
    return records


def row_widths(chunk: Chunk) -> list[int]:
    """How many cells each row has."""
    content = np.frombuffer(chunk.content, dtype=np.uint8)
    ends = content[_unquoted(content, f"{chunk.separator}\n")]
    return list(np.diff(np.flatnonzero(ends == _LINE_END), prepend=-1).tolist())


def count_of(mark: str, content: bytes) -> int:
    """How often a character occurs. `bytes.count` takes five times as long."""
    codes, starts = np.frombuffer(content, dtype=np.uint8), range(0, len(content), CACHED_BYTES)
    return sum(int(np.count_nonzero(codes[at : at + CACHED_BYTES] == ord(mark))) for at in starts)


def _unquoted(content: NDArray[np.uint8], marks: str) -> NDArray[np.intp]:
    """Where these characters stand outside quotes."""
    found = np.flatnonzero(np.logical_or.reduce([content == ord(mark) for mark in marks]))
    return found.compress(np.searchsorted(np.flatnonzero(content == _QUOTE), found) % 2 == 0)


def _closed(content: bytes, separator: str, source: str, line: int) -> tuple[bytes, bytes]:
    """The rows with quotes only around whole cells, and any last row whose quote is still open."""
    if b'"' not in content:
        return content, b""
    codes = np.frombuffer(content, dtype=np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    is_edge = np.zeros(256, dtype=bool)
    is_edge[[_QUOTE, _LINE_END, ord(separator) if separator.isascii() else _QUOTE]] = True
    # The content ends with a line end, which so also comes before its first byte.
    if not (is_edge[codes[quotes[::2] - 1]].all() and is_edge[codes[quotes[1::2] + 1]].all()):
        content = _requoted(content.decode(), separator, source, line).encode()
    elif len(quotes) % 2 == 0:
        return content, b""
    end = _unquoted(np.frombuffer(content, dtype=np.uint8), "\n").max(initial=-1) + 1
    return content[:end], content[end:]


def _requoted(text: str, separator: str, source: str, line: int) -> str:
    """Text in which each cell that holds a quote is quoted whole."""
    edges, padding = (" \t\n", "") if separator == " " else (re.escape(separator) + "\n", " *+")
    quoted, bare = '"((?:[^"]++|"")*+)("?)', f'(?=[^{edges}"]*+")'

    def whole(cell: re.Match[str]) -> str:
        inside, closing, after = cell.groups("")
        if cell[1] is not None and not closing:
            return '"' + inside
        # A stray quote would otherwise swallow the following rows in silence.
        if "\n" in inside and after.strip():
            raise _open_quote_error(source, line + text.count("\n", 0, cell.start()))
        return '"' + inside + after.replace('"', '""') + '"'

    return re.sub(f"(?<![^{edges}]){padding}(?:{quoted}|{bare})([^{edges}]*+)", whole, text)


def _with_one_byte(content: bytes, separator: str) -> tuple[bytes, str]:
    """The content with a separator of one byte between each two cells, and that separator."""
    if separator.isascii() and separator != " ":
        return content, separator
    pieces = f"\n{content.decode()}".split('"')
    gap = re.compile("[ \t]+" if separator == " " else re.escape(separator))
    pieces[::2] = [gap.sub(_STAND_IN, piece) for piece in pieces[::2]]
    if separator == " ":
        pieces[::2] = [piece.replace(f"\n{_STAND_IN}", "\n") for piece in pieces[::2]]
    return '"'.join(pieces)[1:].encode(), _STAND_IN


def _open_quote_error(source: str, line: int) -> DataError:
    return DataError(
        f"In {source}, line {line} opens a quote that is not closed.",
        Phrase("Mend it, or leave it out with {}.", Option("skip_lines", line)),
    )
