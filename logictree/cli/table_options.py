"""The flags that say how to read a table, shared by every command that takes one."""

import operator
from collections.abc import Iterable
from typing import Annotated, Any

from logictree.cli.help import Heading, option
from logictree.cli.option_groups import Flag, Group, whole_numbers
from logictree.runtime.errors import OptionError


def _flag(name: str, kind: Any, metavar: str, text: str) -> tuple[str, Flag]:
    flag = option(f"--{name.replace('_', '-')} {metavar}", text, Heading.TABLE)
    return name, Flag(kind, flag, _line_numbers if metavar == "LINES" else None)


def _line_numbers(words: Iterable[str]) -> list[int]:
    return whole_numbers(",".join(words), "a line's number")


_KIND_FLAGS = [
    _flag("ignore", list[str], "COLUMNS", "Leave these columns out. Repeat, or use commas."),
    _flag("categorical", list[str], "COLUMNS", "Read these columns as categories."),
]
_FILE_FLAGS = [
    _flag("numeric", list[str], "COLUMNS", "Read these as numbers, despite zeros or a unit."),
    _flag("missing", list[str], "TEXT", "A cell that means missing, such as NA. May be repeated."),
    _flag("booleans", bool, "", "Read columns of 0 and 1, T and F, or yes and no as booleans."),
    _flag("keep_case", bool, "", "Keep spellings apart that differ only in letter case."),
    (
        "header",
        Flag(
            bool,
            option("--no-header", "The first row is data; columns are x0, x1, ...", Heading.TABLE),
            operator.not_,
        ),
    ),
    _flag("sheet", str, "NAME", "The workbook's sheet, by name or by number from 1."),
    _flag("encoding", str, "NAME", "The encoding, if not UTF-8, such as cp1252."),
    _flag("separator", str, "CHAR", "What sets cells apart, such as : or tab or space."),
    _flag("decimal", str, ".|,", "The decimal mark, where 1,234 could be read both ways."),
    _flag("date_order", str, "dmy|mdy|ymd", "The order, where 03/04/2024 could be read both ways."),
    _flag("percent", str, "fraction|points", "Whether 15% is 0.15 or 15, where that is in doubt."),
    _flag("skip_lines", list[str], "LINES", "Leave out these lines of the file, such as 2,40-42."),
    _flag("keep_lines", list[str], "LINES", "Keep lines that look like a title, units or totals."),
]
TableFlags = Annotated[dict[str, Any], Group(_KIND_FLAGS + _FILE_FLAGS)]
FileFlags = Annotated[dict[str, Any], Group(_FILE_FLAGS)]
"""Only the flags that make sense when a model gives the columns' kinds."""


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
