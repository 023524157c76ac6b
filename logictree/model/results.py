"""The one way in which results print themselves.

A result lists its lines, some of which may be tables. Its text and its HTML for a notebook
both come from that list, and users' text stays text in each.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, time
from html import escape
from itertools import groupby
from typing import Any

from logictree.model.values import plain_text

# Without these classes, MathJax would set what lies between two dollar signs as mathematics.
_PLAIN = 'class="tex2jax_ignore mathjax_ignore"'


@dataclass(frozen=True)
class Table:
    """Cells in columns, set to the right unless their column's index is in `left`.

    >>> print(Table(["class", "rows"], [["No", "6"], ["Yes", "12"]], left=[0]))
    class  rows
    No        6
    Yes      12
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: Container[int] = ()

    def __str__(self) -> str:
        from rich.cells import cell_len

        lines = [self.header, *self.rows]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

        def padded(index: int, cell: str) -> str:
            space = " " * (widths[index] - cell_len(cell))
            return cell + space if index in self.left else space + cell

        return "\n".join("  ".join(map(padded, range(len(line)), line)).rstrip() for line in lines)

    def html(self) -> str:
        """The cells as an HTML table."""
        head = self._html_row("th", self.header)
        body = "".join(self._html_row("td", cells) for cells in self.rows)
        return f"<table {_PLAIN}><thead>{head}</thead><tbody>{body}</tbody></table>"

    def _html_row(self, tag: str, cells: Sequence[str]) -> str:
        parts = []
        for index, cell in enumerate(cells):
            side = "left" if index in self.left else "right"
            style = f"text-align: {side}; white-space: pre-wrap"
            parts.append(f'<{tag} style="{style}">{escape(cell)}</{tag}>')
        return f"<tr>{''.join(parts)}</tr>"


class Printable(ABC):
    """Something that shows the same lines in `print`, at a prompt and in a notebook.

    A dataclass needs `repr=False`, and a list must name this class first among its bases.
    """

    @abstractmethod
    def _lines(self) -> Iterable[object]:
        """What to show, from the top: a `Table`, or anything else as `str` gives it."""

    def __str__(self) -> str:
        return "\n".join(map(str, self._lines()))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return html_of(self._lines())


class Result(Printable):
    """What a function found. It prints as its command does, and also gives plain data."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The result as plain data for JSON."""

    def _data(self, *names: str) -> dict[str, Any]:
        """Some of the result's attributes, by name, as plain data."""
        return {name: plain_data(getattr(self, name)) for name in names}


def html_of(lines: Iterable[object]) -> str:
    """HTML for tables, and for lines of text, which keep their indents and wrap."""
    parts = []
    for are_tables, run in groupby(lines, lambda line: isinstance(line, Table)):
        if are_tables:
            parts += [table.html() for table in run if isinstance(table, Table)]
        elif text := "\n".join(map(str, run)).strip("\n"):
            parts.append(f'<pre {_PLAIN} style="white-space: pre-wrap">{escape(text)}</pre>')
    return "".join(parts)


def plain_data(value: Any) -> Any:
    """A value as JSON can hold it, with dates, times, conditions and rules as their text."""
    if isinstance(value, Result):
        return value.to_dict()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: plain_data(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain_data, value))
    if isinstance(value, date | time):
        return plain_text(value)
    return value if isinstance(value, str | int | float | None) else str(value)


def share_text(share: float) -> str:
    """A number from 0 to 1, with enough digits that a near miss does not pass for either end.

    >>> share_text(0.25), share_text(0.00002), share_text(0.99998), share_text(math.nan)
    ('0.250', '0.00002', '0.99998', '-')
    """
    if math.isnan(share):
        return "-"
    margin = min(abs(share), abs(1 - share))
    return f"{share:.{-math.floor(math.log10(margin)) if 0 < margin < 0.001 else 3}f}"


def amount_text(amount: float) -> str:
    """A number of any size, to about four digits.

    >>> amount_text(0.0625), amount_text(20.123), amount_text(123456.7)
    ('0.0625', '20.12', '123,457')
    """
    if math.isnan(amount):
        return "-"
    return f"{amount:,.0f}" if 1000 <= abs(amount) < 1e15 else f"{amount:.4g}"
