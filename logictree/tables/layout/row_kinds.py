"""Telling a row of data from a row of names or units, by the rows below it.

Rows are lists of text here, in which a missing cell is empty.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from logictree.model.reading import DATE_ORDERS, DECIMAL_MARKS
from logictree.tables.kinds.dates import day_in
from logictree.tables.kinds.numbers import amount_in, number_in

_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_FRACTION = re.compile(r"[+-]?\d*\.\d+")
_MOST_EXTRA_ROWS = 3
_TYPE_NAMES = re.compile(
    r"string|text|str|char|varchar|category|categorical|nominal|factor|discrete|continuous|numeric"
    r"|number|real|float|double|int|integer|bool|boolean|date|<(?:chr|fct|dbl|int|lgl)>",
    re.IGNORECASE,
)

Rows = Sequence[Sequence[str]]


def is_quantity(text: str) -> bool:
    return any(number_in(text, mark) is not None for mark in DECIMAL_MARKS) or any(
        day_in(text, order) is not None for order in DATE_ORDERS
    )


def _is_amount(text: str) -> bool:
    return any(amount_in(text, mark) is not None for mark in DECIMAL_MARKS) or is_quantity(text)


def _columns(rows: Rows, width: int) -> list[Counter[str]]:
    """How often each text stands in each column."""
    columns = list(zip_longest(*rows, fillvalue=""))[:width]
    return [Counter(filter(None, each)) for each in columns + [()] * (width - len(columns))]


def looks_like_data(names: Sequence[str], below: Rows) -> bool:
    """Whether the supposed names are quantities, or recur in their columns as values do."""
    filled = list(filter(None, names))
    if filled == list(map(str, range(len(filled)))):  # As pandas numbers unnamed columns.
        return False
    pairs = [pair for pair in zip(names, _columns(below, len(names)), strict=True) if pair[0]]
    recurring = sum(name in column for name, column in pairs)
    odd = [column for name, column in pairs if name not in column and not is_quantity(name)]
    if not odd:
        return len(pairs) > 1 or any(map(is_quantity, filled))
    # A row's own name or code recurs nowhere, and a rare value may not.
    are_ids = all(2 * len(column) > column.total() > 2 for column in odd)
    measured = sum(_FRACTION.fullmatch(name) is not None for name in filled)
    return 4 * recurring >= 3 * len(pairs) or (are_ids and recurring + measured > len(odd))


def extra_header_rows(rows: Rows) -> int:
    """How many of the first rows are units, types or labels, and not data."""
    for count in range(_MOST_EXTRA_ROWS, 0, -1):
        if len(rows) < count + 2 or any(is_quantity(t) for row in rows[:count] for t in row):
            continue
        columns = _columns(rows[count:], len(rows[0]))
        if all(_is_extra_header(row, columns) for row in rows[:count]):
            return count
    return 0


def _is_extra_header(row: Sequence[str], columns: list[Counter[str]]) -> bool:
    """Whether a row is a second header, such as units or types: words over numbers, or new words
    over columns whose values all repeat.
    """
    said = [(text, column) for text, column in zip(row, columns, strict=True) if text]
    if not said or len(row) < 2 or any(text in column for text, column in said):
        return False
    over_numbers = [
        text
        for text, column in said
        if column.total() > 1
        and not (text[0].isdigit() or _is_amount(text))
        and all(map(_is_amount, column))
    ]
    over_few = sum(_all_repeat(column) for text, column in said if text not in over_numbers)
    only_marks = all(
        text in over_numbers or text == "-" or _BRACKETED.fullmatch(text) for text, _ in said
    )
    only_types = len(said) > 1 and all(_TYPE_NAMES.fullmatch(text) for text, _ in said)
    return len(over_numbers) + over_few > 1 or only_marks or only_types


def _all_repeat(column: Counter[str]) -> bool:
    """Whether a new value is unlikely: none occurs just once, and most occur often."""
    return bool(column) and min(column.values()) > 1 and column.total() >= 4 * len(column)
