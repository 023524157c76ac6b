"""Faults in rule text, and how they are shown: file, line, column, the line itself and a caret."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from logictree.runtime.errors import LimitError, ModelError, ParseError

_SHOWN_AROUND = 60


class MistakeError(Exception):
    """A fault at an offset of the text, before its line and column are worked out."""

    def __init__(self, start: int, message: str, *, is_limit: bool = False) -> None:
        super().__init__(message)
        self.start = start
        self.is_limit = is_limit


@contextmanager
def placed(start: int, hint: str = "") -> Iterator[None]:
    """Turn an error of the model into a mistake at an offset of the text, followed by `hint`."""
    try:
        yield
    except (ModelError, LimitError) as error:
        # A remedy that names an option is about tables, and no help with text.
        message = str(error.cause) if error.option else str(error)
        raise MistakeError(start, message + hint, is_limit=isinstance(error, LimitError)) from None


@contextmanager
def reported(text: str, source: str) -> Iterator[None]:
    """Turn a MistakeError into a ParseError or a LimitError that shows the line and a caret."""
    try:
        yield
    except MistakeError as mistake:
        start = mistake.start
        before = text[text.rfind("\n", 0, start) + 1 : start]
        after = text[start : start + _SHOWN_AROUND + 1].partition("\n")[0]
        line = text.count("\n", 0, start) + 1
        column = len(unicodedata.normalize("NFC", before)) + 1
        message = f"{source}, line {line}, column {column}: {mistake}\n{_excerpt(before, after)}"
        error = LimitError(message) if mistake.is_limit else ParseError(message, line, column)
        raise error from None


def shortened(text: str, length: int = 40) -> str:
    """Text cut to `length` and without control codes, to be quoted in a message."""
    return _visible(text) if len(text) <= length else f"{_visible(text[:length])}..."


def _excerpt(before: str, after: str) -> str:
    left = _visible(before if len(before) <= _SHOWN_AROUND else f"...{before[-_SHOWN_AROUND:]}")
    indent = " " * sum(map(_width, left))
    return f"  {left}{shortened(after, _SHOWN_AROUND)}".rstrip() + f"\n  {indent}^"


def _visible(text: str) -> str:
    """The text without tabs or control codes, which would move the caret or upset a terminal."""
    return "".join(each if each.isprintable() else " " if each.isspace() else "�" for each in text)


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
