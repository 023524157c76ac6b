"""The one family of errors, and the notes that go with results."""

import difflib
import math
import operator
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from types import FrameType
from typing import Any, Self

import numpy as np

from logictree.runtime.phrases import Option, Phrase, Text, options_in


class Message(Exception):  # noqa: N818
    """A `cause`, and the `remedy` if there is one. `str()` is the two together.

    >>> error = LimitError("The tree is too large.", Phrase("Lower {}.", Option("max_depth")))
    >>> str(error), error.option
    ('The tree is too large. Lower max_depth.', 'max_depth')
    """

    def __init__(self, cause: Text, remedy: Text = "") -> None:
        super().__init__(cause)
        self.cause, self.remedy = cause, remedy

    @property
    def option(self) -> str | None:
        """The keyword of the first option that would settle it, if any would."""
        named = options_in(self.remedy) or options_in(self.cause)
        return named[0].name if named else None

    def prefixed(self, context: Text) -> Self:
        """A copy whose cause opens with `context`, such as the name of the file being read."""
        fuller = copy(self)
        fuller.cause = context + self.cause
        fuller.args = (fuller.cause,)
        return fuller

    def __str__(self) -> str:
        cause = str(self.cause)
        space = " " if self.remedy and not cause.endswith("\n") else ""
        return f"{cause}{space}{self.remedy}"


class LogicTreeError(Message):
    """Any fault that a user's input can cause."""


class DataError(LogicTreeError, ValueError):
    """A table or a row cannot be read as it stands."""


class ModelError(LogicTreeError, ValueError):
    """A model is damaged, or cannot do what is asked of it."""


class OptionError(LogicTreeError, ValueError):
    """An argument has a value that it cannot take."""


class ParseError(LogicTreeError, ValueError):
    """Rule text is wrong at `line` and `column`, both counted from 1."""

    def __init__(
        self, cause: Text, line: int | None = None, column: int | None = None, remedy: Text = ""
    ) -> None:
        super().__init__(cause, remedy)
        self.line = line
        self.column = column


class LimitError(LogicTreeError):
    """The input, or the work that it needs, is past a stated limit."""


class LogicTreeWarning(Message, UserWarning):
    """A note: information beside a result, which is right whether or not the note is read."""


def note(cause: Text, remedy: Text = "", kind: type[LogicTreeWarning] = LogicTreeWarning) -> None:
    """Warn from the caller's own line, however deep in the package the note arises."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("logictree."):
        level, frame = level + 1, frame.f_back
    warnings.warn(kind(cause, remedy), stacklevel=level)


@contextmanager
def errors_in(place: str) -> Iterator[None]:
    """A block whose errors open with `place`, such as "In rule 3: "."""
    try:
        yield
    except LogicTreeError as error:
        raise error.prefixed(place) from None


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
        hint = suggestion(str(given), choices).strip()
        raise OptionError(_must_be(option, f"one of {', '.join(choices)}", given), hint)


def require_number(option: str, given: Any, *, least: float, whole: bool = False) -> None:
    """Refuse a value of `option` that is not a number, or not a whole one, from `least` up."""
    number = math.nan
    if hasattr(given, "__float__") and not isinstance(given, bool | np.bool_ | np.ndarray):
        with suppress(TypeError, ValueError, OverflowError):
            number = operator.index(given) if whole else float(given)
    if not number >= least:
        what = "a whole number" if whole else "a number"
        raise OptionError(_must_be(option, f"{what} from {least} up", given))


def checked_seconds(time_limit: Any) -> float:
    """A `time_limit` as a float. Raises if it is no length of time."""
    require_number("time_limit", time_limit, least=0)
    return float(time_limit)


def require_flag(option: str, given: object) -> None:
    """Refuse a value of `option` such as "no", which Python would take for true."""
    if not isinstance(given, bool | np.bool_):
        raise OptionError(_must_be(option, "True or False", given))


def refuse_without_data(given: Mapping[str, object], others: Iterable[str] = ()) -> None:
    """Refuse any option that was given for a table, in a call that has none.

    It may be a slip for one of the call's `others`.
    """
    for name in (name for name, value in given.items() if value is not None):
        cause = Phrase("{} is not an option here, or not without {}.", Option(name), Option("data"))
        raise OptionError(cause, suggestion(name, others).strip())


def _must_be(option: str, wanted: str, given: object) -> Phrase:
    subject = Option(option) if option.isidentifier() else option
    return Phrase("{} must be {}, not {}.", subject, wanted, repr(given))


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "leaf", "leaves")
    ('1 row', '1,200 leaves')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
