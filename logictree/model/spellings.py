"""When two spellings are one word, alike for reading tables and for comparing models."""

import unicodedata
from collections.abc import Iterable

from logictree.model.schema import Attribute
from logictree.model.values import Category

PADDING = " \t\n\r\v\f\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"


def tidy(text: str) -> str:
    """Text without padding, and with its accents composed."""
    return unicodedata.normalize("NFC", text.strip(PADDING))


def loose(text: str) -> str:
    """What spellings share that differ only in letter case, padding or composition."""
    # Not casefold, which would take the German Maße and Masse for one word.
    return " ".join(tidy(text).lower().split())


def respellings(
    attribute: Attribute, values: Iterable[Category], keep_case: bool = False
) -> dict[str, str]:
    """Each text that the attribute lacks but reads as one of its own, with that one.

    >>> respellings(Attribute("c", "category", ("red", "Tan", "tan")), ["RED", "red", "TAN"])
    {'RED': 'red'}
    """
    lacking = [v for v in values if isinstance(v, str) and attribute.index_of(v) is None]
    found: dict[str, str] = {}
    for key in ([tidy] if keep_case else [tidy, loose]) if lacking else ():
        own: dict[str, list[str]] = {}
        for value in attribute.values:
            if isinstance(value, str):
                own.setdefault(key(value), []).append(value)
        for text in lacking:
            if len(fitting := own.get(key(text), ())) == 1:
                found.setdefault(text, *fitting)
    return found
