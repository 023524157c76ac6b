"""The flags that say how to read a table, shared by every command that takes one."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from logictree.model.errors import OptionError

Command = Callable[..., None]


def _flag(name: str, kind: Any, metavar: str | None, text: str) -> inspect.Parameter:
    option = typer.Option("--" + name.replace("_", "-"), metavar=metavar, help=text)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[kind if kind is bool else kind | None, option],
    )


_KIND_FLAGS = [
    _flag("categorical", list[str], "COLUMNS", "Read these columns as categories."),
    _flag("ignore", list[str], "COLUMNS", "Leave these columns out. Repeat, or use commas."),
]
_FILE_FLAGS = [
    _flag("numeric", list[str], "COLUMNS", "Read these as numbers, despite zeros or a unit."),
    _flag("missing", list[str], "TEXT", "A cell that means missing, such as NA. May be repeated."),
    _flag("keep_case", bool, None, "Keep spellings apart that differ only in letter case."),
    _flag("sheet", str, "NAME", "The workbook's sheet, by name or by number from 1."),
    _flag("encoding", str, "NAME", "The text's encoding, if not UTF-8: cp1252, utf-16, ..."),
    _flag("separator", str, "CHAR", "What sets cells apart, if not a comma, ; | or tab."),
    _flag("decimal", str, ".|,", "The decimal mark, where 1,234 could be read both ways."),
    _flag("date_order", str, "dmy|mdy|ymd", "The order, where 03/04/2024 could be read both ways."),
    _flag("skip_lines", list[str], "LINES", "Leave out these lines of the file, such as 2,40-42."),
    _flag("keep_lines", list[str], "LINES", "Keep lines that look like a title, units or totals."),
]
_MAX_NAMED_LINES = 100_000


def with_table_options(command: Command) -> Command:
    """Add the reading flags to a command, which gets them as its keyword `reading`."""
    return _with_flags(command, _KIND_FLAGS + _FILE_FLAGS)


def with_file_options(command: Command) -> Command:
    """The same, with only the flags that make sense when a model gives the columns' kinds."""
    return _with_flags(command, _FILE_FLAGS)


def _with_flags(command: Command, flags: list[inspect.Parameter]) -> Command:
    @functools.wraps(command)
    def run(*arguments: Any, **keywords: Any) -> None:
        reading = {flag.name: value for flag in flags if (value := keywords.pop(flag.name, None))}
        for name in reading.keys() & {"skip_lines", "keep_lines"}:
            reading[name] = _line_numbers(reading[name])
        command(*arguments, reading=reading, **keywords)

    own = inspect.signature(command, eval_str=True).parameters
    parameters = [each for name, each in own.items() if name != "reading"] + flags
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _line_numbers(words: Iterable[str]) -> list[int]:
    """
    >>> _line_numbers(["2,7-9", "12"])
    [2, 7, 8, 9, 12]
    """
    lines: list[int] = []
    for part in ",".join(words).split(","):
        first, _, last = part.partition("-")
        try:
            span = range(int(first), int(last or first) + 1)
        except ValueError:
            span = range(0)
        if not span or span.stop - span.start > _MAX_NAMED_LINES:
            raise OptionError(f"{part!r} is not a line's number or a short range, such as 40-42.")
        lines.extend(span)
    return lines


def name_values(words: Iterable[str]) -> dict[str, str]:
    """NAME=VALUE arguments as a row of text. A name that holds = goes in backticks.

    >>> name_values(["Patrons=Full", "income=<=50K", "`a=b`=", "bill = 12"])
    {'Patrons': 'Full', 'income': '<=50K', 'a=b': '', 'bill': '12'}
    """
    row: dict[str, str] = {}
    for word in words:
        quoted = word.startswith("`") and "`=" in word
        name, sign, value = word[1:].partition("`=") if quoted else word.partition("=")
        name = name.strip()
        if not (name and sign):
            raise OptionError(f"{word!r} is not NAME=VALUE. For a missing value, write NAME=.")
        if name in row:
            raise OptionError(f"{name} is given twice.")
        row[name] = value.strip()
    return row
