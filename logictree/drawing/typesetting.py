"""The width of text, and breaking it into lines, with no font at hand.

Widths are those that Arial, Helvetica and Liberation Sans share. Every writer fits each line to the
width found here, so a picture keeps its layout in any other font.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

FONTS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")

# Thousandths of the font's size, for the characters from the space to the tilde.
_REGULAR = """
278 278 355 556 556 889 667 191 333 333 389 584 278 333 278 278 556 556 556 556 556 556 556 556
556 556 278 278 584 584 584 556 1015 667 667 722 722 667 611 778 722 278 500 667 556 833 722 778
667 778 722 667 611 722 667 944 667 667 611 278 278 278 469 556 333 556 556 500 556 556 278 556
556 222 222 500 222 833 556 556 556 556 333 500 278 556 500 722 500 500 500 334 260 334 584
"""
_BOLD = """
278 333 474 556 556 889 722 238 333 333 389 584 278 333 278 278 556 556 556 556 556 556 556 556
556 556 333 333 584 584 584 611 975 722 722 722 722 667 611 778 722 278 556 722 611 833 722 778
667 778 722 667 611 722 667 944 667 667 611 333 278 333 584 556 333 556 611 556 611 556 333 611
611 278 278 556 278 889 611 611 611 611 389 556 333 611 556 778 556 556 500 389 280 389 584
"""
_SIGNS = {"≤": 549, "≥": 549, "≠": 549, "·": 333, "…": 1000, "→": 1000, "—": 1000, "’": 222}
_SIGNS |= {"“": 333, "”": 333}
_WIDTHS = [
    {chr(code): int(width) for code, width in enumerate(table.split(), start=32)} | _SIGNS
    for table in (_REGULAR, _BOLD)
]

# A phrase up to this long stays on one line; a word is cut only if it is wider than this many ems.
_WHOLE_PHRASE, _WIDEST_WORD = 11, 14
_LONGEST_PHRASE = 2000
_BREAKS = re.compile(r"(?<=\S\S )|(?<=[^\W\d]{2}[-_/])")


class Font(NamedTuple):
    size: float
    bold: bool = False

    @property
    def leading(self) -> float:
        """The height of a line."""
        return round(self.size * 1.25)

    def width(self, text: str) -> float:
        return _thousandths(text, self.bold) * self.size / 1000


@lru_cache(maxsize=4096)
def _thousandths(text: str, bold: bool) -> int:
    known = _WIDTHS[bold]
    return sum(known.get(character) or _estimate(character, bold) for character in text)


def _estimate(character: str, bold: bool) -> int:
    kind = unicodedata.category(character)
    if kind in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return 1200 if kind == "So" else 1000
    if unicodedata.bidirectional(character) == "AL":  # Arabic letters join, and so run narrow.
        return 450 + 50 * bold
    unaccented = unicodedata.normalize("NFKD", character)[0]
    return _WIDTHS[bold].get(unaccented) or {"Lu": 700, "So": 850}.get(kind, 560) + 40 * bold


def wrapped(phrases: Iterable[str], font: Font, width: float, most: int) -> list[str]:
    """Phrases joined into lines of about `width`, with an ellipsis if they need more than `most`.

    >>> wrapped(["Burger,", "French,", "Thai"], Font(12), 90, most=3)
    ['Burger, French,', 'Thai']
    >>> wrapped(["a name that goes on and on and on"], Font(12), 70, most=2)
    ['a name that', 'goes on and…']
    """
    lines: list[str] = []
    for phrase in phrases:
        if lines and font.width(f"{lines[-1]} {phrase}") <= width:
            lines[-1] += f" {phrase}"
            continue
        # A phrase that must be broken starts a line, so that it is seen where it begins.
        first, *pieces = _pieces(phrase[:_LONGEST_PHRASE], font, width)
        lines.append(first)
        for piece in pieces:
            if font.width(lines[-1] + piece.rstrip()) <= width:
                lines[-1] += piece
            else:
                lines.append(piece)
    lines = [line.rstrip() for line in lines]
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1] + "…"]


def _pieces(phrase: str, font: Font, width: float) -> Iterator[str]:
    if len(phrase) <= _WHOLE_PHRASE or font.width(phrase) <= width:
        yield phrase
        return
    for word in filter(None, _BREAKS.split(phrase)):
        while font.width(word) > (widest := max(width, _WIDEST_WORD * font.size)):
            end = _fitting(word, font, widest)
            yield word[:end]
            word = word[end:]
        yield word


def clipped(text: str, font: Font, width: float) -> str:
    """The text, or as much of it as fits on one line with an ellipsis."""
    if font.width(text) <= width:
        return text
    return text[: _fitting(text, font, width - font.width("…"))].rstrip() + "…"


def _fitting(text: str, font: Font, width: float) -> int:
    """How many leading characters fit."""
    for count, character in enumerate(text):
        width -= font.width(character)
        if width < 0:
            return max(count, 1)
    return len(text)
