"""Values and conditions as the text of cells, in a sheet's plain spelling or in DMN's FEEL."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import fields
from datetime import date, time
from decimal import Decimal
from typing import Any, TypeAlias

from logictree.formats.decision_tables.cells import feel_value, shown
from logictree.formats.decision_tables.doubts import other_meaning
from logictree.formats.decision_tables.table import ANY, Cell, Test
from logictree.model.condition import Condition, RangeCondition, SetCondition
from logictree.model.reading import Reading
from logictree.model.values import Value, plain_text
from logictree.runtime.errors import ModelError
from logictree.tables.kinds.dates import day_in

Spelling: TypeAlias = Callable[[Value | None], str]

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_PLAIN_WORDS = re.compile(r"[^\W\d_][\w&+'-]*(?: [\w&+'-]+)*")
# Without quotes, these would be read as something else.
_SPECIAL_WORDS = re.compile(r"true|false|null|inf|infinity|not .*", re.IGNORECASE)
_SETTING = re.compile(r'\s*(\w+) +("(?:[^"\\]|\\.)*+"|[^\s,"]+)\s*(?:,|$)')


def feel_text(value: Value | None) -> str:
    r"""A value as a FEEL literal. Numbers have no exponent, which older engines lack.

    >>> print(*map(feel_text, ['3" bolt', 1.9e-7, date(2024, 2, 29), None]))
    "3\" bolt" 0.00000019 date("2024-02-29") null
    """
    if isinstance(value, str):
        composed = unicodedata.is_normalized("NFC", value)
        return '"' + "".join(_escaped(each, composed) for each in value) + '"'
    if isinstance(value, date | time):
        return f'{type(value).__name__}("{value.isoformat()}")'
    if isinstance(value, float):
        return f"{Decimal(plain_text(value)):f}"
    return "null" if value is None else plain_text(value)


def sheet_text(value: Value | None) -> str:
    """A value in a sheet, where only text that could be read another way is in quotes.

    >>> print(*map(sheet_text, ["Light Salad", "007", "=1+1", "true", 2.5]))
    Light Salad "007" "=1+1" "true" 2.5
    """
    if isinstance(value, str) and (value in ("x", "X") or other_meaning(value)):
        return feel_text(value)
    return output_text(value)


def output_text(value: Value | None) -> str:
    """A value in an output's cell, where no word is taken for a test.

    >>> print(sheet_text("default"), output_text("default"))
    "default" default
    """
    if not isinstance(value, str):
        return "null" if value is None else plain_text(value)
    is_plain = _PLAIN_WORDS.fullmatch(value) and not _SPECIAL_WORDS.fullmatch(value)
    if is_plain and unicodedata.is_normalized("NFC", value) and day_in(value, "dmy") is None:
        return value
    return feel_text(value)


def _escaped(character: str, composed: bool) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable() and (composed or character.isascii()):
        return character
    return f"\\u{ord(character):04x}" if ord(character) <= 0xFFFF else f"\\U{ord(character):06x}"


def tests_text(cell: Cell, spelt: Spelling) -> str:
    """A cell's tests as text, with each value written by `spelt`."""
    if not (cell.tests or cell.others):
        return "-"
    parts = [_test_text(test, spelt) for test in cell.tests]
    listed = ", ".join([*parts, "..."] if cell.others else parts)
    return f"not({listed})" if cell.negated else listed


def _test_text(test: Test, spelt: Spelling) -> str:
    (sign, value), *upper = test
    if not upper:
        return sign.removeprefix("=") + spelt(value)
    opening, closing = "[" if sign == ">=" else "(", "]" if upper[0][0] == "<=" else ")"
    return f"{opening}{spelt(value)}..{spelt(upper[0][1])}{closing}"


def cell_of(tests: Iterable[Test], negated: bool = False, others: bool = False) -> Cell:
    """The cell of some tests, with a sheet's spelling of them as its text."""
    cell = Cell("", tuple(tests), negated, others)
    return cell._replace(text=tests_text(cell, sheet_text))


def listing(values: Iterable[Value | None], negated: bool = False, others: bool = False) -> Cell:
    """The cell that lists these values. None is null, and `others` adds `...`."""
    return cell_of(((("=", value),) for value in values), negated, others)


def condition_cell(condition: Condition) -> Cell:
    """A cell that matches what a condition does, if that is not empty.

    >>> from logictree.model.condition import Attribute, compare
    >>> kg = Attribute("kg", "number", nullable=True)
    >>> condition_cell(compare(kg, ">", 2) & compare(kg, "<=", 10)).text
    '(2..10]'
    >>> condition_cell(~compare(kg, ">", 2)).text
    '<=2, null'
    """
    if condition.is_full:
        return ANY
    outside, nullable = ~condition, condition.attribute.nullable
    if not outside.has_values:
        return listing([None], negated=True)
    if isinstance(condition, SetCondition):
        assert isinstance(outside, SetCondition)
        is_long = len(condition.values) > 2 * len(outside.values) + 2 and not outside.others
        if condition.others or is_long:
            return listing(with_null(outside.values, nullable and outside.missing), negated=True)
        return listing(with_null(condition.values, condition.missing))
    assert isinstance(condition, RangeCondition)
    tests: list[Test] = []
    for span in condition.spans:
        first, last = condition.ends(span)
        single = (("=", condition.attribute.value_at(first)),)
        tests.append(single if first == last else tuple(condition.bounds(span)))
    if condition.missing:
        tests.append((("=", None),))
    return cell_of(tests)


def with_null(values: Iterable[Value], has_null: bool) -> list[Value | None]:
    return [*values, None] if has_null else [*values]


def reading_text(reading: Reading) -> str:
    """A column's reading as a cell, which `read_reading` reads.

    >>> reading_text(Reading(missing=("-999", "NA"), keep_case=True))
    'missing "-999", missing "NA", keep_case true'
    """
    return ", ".join(
        f"{name} {feel_text(each)}"
        for name, value in reading.settings().items()
        for each in (value if isinstance(value, tuple) else [value])
    )


def read_reading(text: str) -> Reading:
    """The reading that a cell such as `missing -999, keep_case true` declares."""
    kinds = {each.name: type(each.default) for each in fields(Reading) if each.compare}
    settings: dict[str, Any] = {}
    at = 0
    while at < len(text):
        found = _SETTING.match(text, at)
        if not found or found[1] not in kinds:
            raise ModelError(
                f"{shown(text[at:])} is not a way to read a column.",
                f'Write it as in missing "-999", with any of {", ".join(kinds)}.',
            )
        name, word, at = found[1], found[2], found.end()
        value = feel_value(word) if word[0] == '"' or kinds[name] in (bool, int) else word
        settings[name] = (*settings.get(name, ()), value) if kinds[name] is tuple else value
    return Reading(**settings)
