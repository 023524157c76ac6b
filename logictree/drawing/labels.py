"""Graphviz's HTML-like labels: text, tables and bars. Lengths are in points."""

import os
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from html import escape
from itertools import accumulate, pairwise

from logictree.drawing.palette import INK

FONTS = "Arial,Helvetica,Liberation Sans,DejaVu Sans,sans-serif"
_SHORT_PHRASE, _LONG_WORD = 11, 28


def columns(text: str) -> int:
    """The width of text in letters, where a Chinese or Japanese one counts twice."""
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)


def wrapped(phrases: Iterable[str], width: int) -> list[str]:
    """Lines of about `width` letters. A phrase that must be broken starts a line.

    >>> wrapped(["Burger,", "French,", "a name that goes on and on"], 15)
    ['Burger, French,', 'a name that', 'goes on and on']
    """
    lines: list[str] = []
    for phrase in filter(None, phrases):
        if lines and columns(f"{lines[-1]} {phrase}") <= width:
            lines[-1] += f" {phrase}"
        elif columns(phrase) <= max(width, _SHORT_PHRASE):
            lines.append(phrase)
        else:
            longest = max(map(columns, re.split("[ -]", phrase)))
            room = max(width, min(longest, _LONG_WORD)) * len(phrase) // columns(phrase)
            lines += textwrap.wrap(phrase, room)
    return lines


def shortened(texts: Iterable[str], most: int) -> dict[str, str]:
    """Each text, less its middle if it has over `most` letters, yet no two alike.

    Texts that would look alike also keep the letters around their first difference.

    >>> sorted(shortened(["short", "a long name, the first", "a long name, the last"], 12).values())
    ['a long n…irst', 'a long n…last', 'short']
    """
    tail, margin = most // 3, 8
    kept = {text: {*range(most - tail), *range(len(text) - tail, len(text))} for text in texts}
    while True:
        alike: dict[str, list[str]] = {}
        for text, places in kept.items():
            alike.setdefault(
                text if len(text) <= most else _with_ellipses(text, places), []
            ).append(text)
        if len(alike) == len(kept):
            return {text: short for short, (text,) in alike.items()}
        for group in (group for group in alike.values() if len(group) > 1):
            difference = len(os.path.commonprefix(group))  # noqa: RUF071
            for text in group:
                kept[text].update(range(difference - margin, difference + margin))
        margin *= 2


def _with_ellipses(text: str, places: set[int]) -> str:
    shown = sorted(place for place in places if 0 <= place < len(text))
    return "".join(f"…{text[b]}" if b > a + 1 else text[b] for a, b in pairwise([-1, *shown]))


def text(
    lines: Iterable[str], size: int = 12, colour: str = INK, *, bold: bool = False, **style: object
) -> str:
    """A cell that shows the lines just as they are; no cell if there are none."""
    # Even here Graphviz expands such escapes as \N, and it trips over a bracket.
    spelt = [escape(line).replace("\\", "\\\\").replace("]", "&#93;") for line in lines if line]
    content = "<br/>".join(f"<b>{line}</b>" if bold else line for line in spelt)
    return content and cell(f'<font color="{colour}" point-size="{size}">{content}</font>', **style)


def cell(content: str = "", /, **style: object) -> str:
    return f"<td{_attributes(style)}>{content}</td>"


def table(rows: Iterable[str], **style: object) -> str:
    """A table of the rows that have cells, with no border or spacing unless `style` gives one."""
    body = "".join(f"<tr>{row}</tr>" for row in rows if row)
    plain: dict[str, object] = {"border": 0, "cellborder": 0, "cellspacing": 0, "cellpadding": 0}
    return body and f"<table{_attributes(plain | style)}>{body}</table>"


def box(width: int, height: int, colour: str | None = None, /, **style: object) -> str:
    """An empty cell that keeps its size."""
    return cell(width=width, height=height, bgcolor=colour, fixedsize="true", **style)


def bar(parts: Sequence[tuple[float, str | None]], thickness: int, *, upright: bool = False) -> str:
    """Lengths with their colours, end to end, as a table that keeps its size."""
    ends = [round(end) for end in accumulate((length for length, _ in parts), initial=0.0)]
    pieces = [(b - a, c) for a, b, (_, c) in zip(ends, ends[1:], parts, strict=False) if b > a]
    if upright:
        rows = [box(thickness, length, colour) for length, colour in reversed(pieces)]
        return table(rows, width=thickness, height=ends[-1], fixedsize="true")
    row = "".join(box(length, thickness, colour) for length, colour in pieces)
    return table([row], width=ends[-1], height=thickness, fixedsize="true")


def _attributes(style: dict[str, object]) -> str:
    return "".join(f' {name}="{value}"' for name, value in style.items() if value is not None)
