"""Reading Weka's ARFF with liac-arff.

That library takes less than Weka does, so each line is first put in the form that it knows.
"""

import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, BinaryIO

import arff

from logictree.model.spellings import tidy
from logictree.model.values import name_text
from logictree.runtime.errors import DataError
from logictree.tables.layout.header import Record
from logictree.tables.options import Options
from logictree.tables.raw import Declaration, RawTable
from logictree.tables.sources.records import Block, encoding_error, file_column

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# Weka takes commas and white space alike, and a % outside quotes starts a comment.
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_JAVA_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")
_DIRECTIVES = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "mm": "%M",
    "ss": "%S",
    "a": "%p",
    "SSS": "%f",
    "EEE": "%a",
    "EEEE": "%A",
    "Z": "%z",
    "XXX": "%z",
    "z": "%Z",
    "%": "%%",
}
_FAULTS = {
    arff.BadNominalValue: "has a value that its attribute does not declare",
    arff.BadNumericalValue: "has text where its attribute is numeric",
    arff.BadDataFormat: "does not have one value for each attribute",
}


def arff_table(stream: BinaryIO, source: str, options: Options) -> RawTable:
    with io.TextIOWrapper(stream, encoding=options.encoding) as text:
        lines = _Lines(text, source, options)
        try:
            document = arff.load(iter(lines), return_type=arff.DENSE_GEN)
            records = [Record(lines.number, lines.with_dates(row)) for row in document["data"]]
        except UnicodeError as error:
            raise encoding_error(source, options) from error
        except DataError:
            raise
        except (arff.ArffException, ValueError, IndexError) as error:
            if not lines.names:
                raise DataError(
                    f"{source} is not ARFF: it needs @relation and @attribute."
                ) from None
            raise lines.fault(_FAULTS.get(type(error), "is not valid ARFF")) from None
    kinds = [kind for _, kind in document["attributes"]]
    block = Block.of(records, len(kinds))
    cells = block.cells
    assert isinstance(cells, list)
    return RawTable(
        lines.names,
        len(records),
        lambda wanted: [file_column(cells[at]) for at in wanted],
        lambda row: f"row {row + 1} (line {block.lines[row]})",
        typed=False,
        conventions={"usual_decimal": "."},
        frame=lambda: block.in_bulk().text,
    ).declaring({at: _declaration(k) for at, k in enumerate(kinds) if at not in lines.dates})


def _declaration(kind: str | list[str | None]) -> Declaration:
    if isinstance(kind, list):
        return Declaration("category", tuple(filter(None, kind)))
    return Declaration("number" if kind == "NUMERIC" else "text")


class _Lines:
    """A file's lines without comments, with commas between values and with dates as strings."""

    def __init__(self, text: Iterable[str], source: str, options: Options) -> None:
        self._text, self._source, self._skipped = text, source, set(options.skip_lines)
        self.number = 0
        self.dates: dict[int, str] = {}
        """The Java date format of the attribute at each position; empty for ISO 8601."""
        self.names: list[str] = []

    def fault(self, cause: str) -> DataError:
        return DataError(f"In {self._source}, line {self.number} {cause}.")

    def __iter__(self) -> Iterator[str]:
        for line in self._text:
            self.number += 1
            tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
            if not tokens or self.number in self._skipped:
                continue
            if tokens[0].lower() == "@relation":
                yield "@relation table"
            elif tokens[0].lower() == "@attribute":
                yield self._attribute(*tokens[1:3], rest=tokens[3:])
            elif "{" in tokens[1:]:
                raise self.fault("gives its row a weight in braces, which cannot be read")
            elif tokens[0] == "{" and tokens[-1] == "}" and len(tokens) % 2 == 0:
                pairs = zip(tokens[1:-1:2], tokens[2:-1:2], strict=True)
                yield "{" + ",".join(map(" ".join, pairs)) + "}"
            else:
                yield ",".join(tokens)

    def _attribute(self, name: str = "", kind: str = "", *, rest: list[str]) -> str:
        kind = kind.lower().partition("[")[0]
        if kind == "date":
            self.dates[len(self.names)] = _unquoted(rest[0]) if rest else ""
        self.names.append(tidy(_unquoted(name)))
        name = f"a{len(self.names)}"
        if kind == "{" and rest[-1:] == ["}"]:
            return f"@attribute {name} {{{','.join(rest[:-1])}}}"
        # The library would cut the fraction off an `integer`, which Weka keeps.
        if kind in ("numeric", "real", "integer"):
            return f"@attribute {name} numeric"
        if kind in ("string", "date"):
            return f"@attribute {name} string"
        raise self.fault("declares no numeric, nominal, string or date attribute")

    def with_dates(self, row: list[Any]) -> list[Any]:
        for at, form in self.dates.items():
            if row[at] is not None:
                try:
                    row[at] = _moment(row[at], form)
                except (KeyError, ValueError, re.error):
                    raise self.fault(
                        f"has a date that cannot be read as {form or 'ISO 8601'}, in "
                        f"{name_text(self.names[at])}"
                    ) from None
                if re.search("(?<!y)yy(?!y)", form):  # Its century is settled as any cell's is.
                    row[at] = f"{row[at]:%d %b %y %H:%M:%S}".removesuffix(" 00:00:00")
        return row


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] in "'\"" else token


def _moment(text: str, form: str) -> datetime:
    """The date and time that text spells in a format of Java's SimpleDateFormat.

    >>> print(_moment("03/04/2024T09", "dd/MM/yyyy'T'HH"))
    2024-04-03 09:00:00
    """
    if not form:
        return datetime.fromisoformat(text)
    return datetime.strptime(text, _JAVA_FIELD.sub(lambda f: f[1] or _DIRECTIVES[f[0]], form))
