"""The one family of errors, and the notes that go with results."""

import difflib
import math
import operator
import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress
from types import FrameType
from typing import Any

import numpy as np


class LogicTreeError(Exception):
    """Any fault that a user's input can cause."""


class DataError(LogicTreeError, ValueError):
    """A table or a row cannot be read as it stands."""


class ModelError(LogicTreeError, ValueError):
    """A model is damaged, or cannot do what is asked of it."""


class OptionError(LogicTreeError, ValueError):
    """An argument has a value that it cannot take."""


class ParseError(LogicTreeError, ValueError):
    """Rule text is wrong at `line` and `column`, both counted from 1."""

    def __init__(self, message: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class LimitError(LogicTreeError):
    """The input, or the work that it needs, is past a stated limit."""


class LogicTreeWarning(UserWarning):
    """Something was decided on the user's behalf."""


def note(message: str) -> None:
    """Warn from the caller's own line, however deep in the package the note arises."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("logictree."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, LogicTreeWarning, stacklevel=level)


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that names the nearest known spelling, or nothing if none is near.

    >>> suggestion("patron", ["Hungry", "Patrons"])
    ' Did you mean Patrons?'
    """
    spellings = {spelling.casefold(): spelling for spelling in known}
    nearest = difflib.get_close_matches(word.casefold(), spellings, n=1, cutoff=cutoff)
    return f" Did you mean {spellings[nearest[0]]}?" if nearest else ""


def require_choice(option: str, given: object, choices: Iterable[str]) -> None:
    """Refuse a value of `option` that is not among `choices`."""
    choices = list(choices)
    if not isinstance(given, str) or given not in choices:
        raise OptionError(
            f"{option} must be one of {', '.join(choices)}, not {given!r}."
            + suggestion(str(given), choices)
        )


def require_number(option: str, given: Any, *, least: float, whole: bool = False) -> None:
    """Refuse a value of `option` that is not a number, or not a whole one, from `least` up."""
    number = math.nan
    if hasattr(given, "__float__") and not isinstance(given, bool | np.bool_ | np.ndarray):
        with suppress(TypeError, ValueError, OverflowError):
            number = operator.index(given) if whole else float(given)
    if not number >= least:
        what = "a whole number" if whole else "a number"
        raise OptionError(f"{option} must be {what} from {least} up, not {given!r}.")


def checked_seconds(time_limit: Any) -> float:
    """A `time_limit` as a float, or an error if it is no length of time."""
    require_number("time_limit", time_limit, least=0)
    return float(time_limit)


def require_flag(option: str, given: object) -> None:
    """Refuse a value of `option` such as "no", which Python would take for true."""
    if not isinstance(given, bool | np.bool_):
        raise OptionError(f"{option} must be True or False, not {given!r}.")


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "leaf", "leaves")
    ('1 row', '1,200 leaves')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
