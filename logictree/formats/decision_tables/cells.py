"""Parsing a cell's text into tests, with `grammar/cells.lark`, and tests into conditions."""

import operator
import re
from collections.abc import Callable, Sequence
from datetime import date, time
from decimal import Decimal
from functools import cache, lru_cache, reduce
from pathlib import Path
from typing import Any, TypeAlias

from lark import Lark, Token, Tree, UnexpectedInput

from logictree.formats.decision_tables.table import ANY, Cell, QuotingError, Test
from logictree.model.computed import compared
from logictree.model.condition import Condition, anything, compare, nothing, one_of
from logictree.model.formula import any_of
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS
from logictree.model.values import Value, value_text
from logictree.runtime.errors import ModelError

BareReader: TypeAlias = Callable[[str, bool], Sequence[Value | None]]
"""From text without quotes, and whether it may be a list such as 1,2, to the values it spells."""

ANY_MARKS = ("", "-", "*", "–", "—", "−")
CONSTANTS: dict[str, bool | None] = {"true": True, "false": False, "null": None}

_SIGNS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_ORDERINGS = ("<", "<=", ">", ">=")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U((?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|([\"'\\nrt]))")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_FEEL_CONTROLS = {"\\b": "\\u0008", "\\f": "\\u000c"}
_FEEL_NUMBER = re.compile(r"-? ?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d{1,3})?")
_KIND_OF_TYPE = {bool: "boolean", int: "number", float: "number", date: "date", time: "time"}
_SHOWN_LETTERS = 60


@cache
def grammar() -> Lark:
    # A wheel carries the grammar beside this file; a checkout keeps it in grammar/.
    beside = Path(__file__).with_name("cells.lark")
    path = beside if beside.is_file() else beside.parents[3] / "grammar" / beside.name
    return Lark(path.read_text(encoding="utf-8"), parser="lalr", start=["cell", "expression"])


def read_cell(text: str, read_bare: BareReader) -> Cell:
    """The tests of a cell, or a ModelError for one that holds anything else."""
    if (text := text.strip()) in ANY_MARKS:
        return ANY
    try:
        tree = grammar().parse(text, start="cell")
    except UnexpectedInput:
        raise not_simple(text) from None
    parts: list[Any] = tree.children
    tests = tuple(test for part in parts for test in _tests(part, read_bare))
    others = any(part.data == "others" for part in parts)
    return Cell(text, tests, tree.data == "negative", others)


def read_value(text: str, read_bare: BareReader) -> Value | None:
    """The one value in an output's cell; None for null or for an empty cell."""
    cell = read_cell(text, read_bare)
    if cell is ANY:
        return None
    if cell.negated or cell.compares or len(cell.tests) != 1 or cell.text[0] in "=!<≠":
        raise ModelError(f"{shown(text)} is not one plain value, as an output must be.")
    return cell.tests[0][0][1]


@lru_cache(maxsize=4096)
def feel_cell(text: str) -> Cell:
    """The tests of a cell in DMN, where text always has quotes."""
    return read_cell(_with_feel_controls(text), _feel_literals)


def feel_value(text: str) -> Value | None:
    r"""The value of a FEEL literal; None for null or an empty cell. Raises for other text.

    >>> feel_value("True"), feel_value(r'"a\fb"'), feel_value(r'"a\\fb"')
    (True, 'a\x0cb', 'a\\fb')
    """
    return read_value(_with_feel_controls(text), _feel_literals)


def _with_feel_controls(text: str) -> str:
    """The text with the two escapes that engines know and sheets do not, written as code points."""
    return re.sub(r"\\.", lambda escape: _FEEL_CONTROLS.get(escape[0], escape[0]), text)


def _feel_literals(text: str, in_list: bool) -> list[Value | None]:
    """The literals in FEEL text without quotes, where any other word is a variable."""
    values: list[Value | None] = []
    for word in text.split(",") if in_list else [text]:
        digits = word.replace(" ", "")
        if word.lower() in CONSTANTS:
            values.append(CONSTANTS[word.lower()])
        elif not _FEEL_NUMBER.fullmatch(word):
            raise not_simple(text)
        elif re.fullmatch(r"-?\d{1,15}", digits):
            values.append(int(digits))
        elif "." in digits or Decimal(repr(float(digits))) == Decimal(digits):
            values.append(float(digits))
        else:
            raise ModelError(f"{shown(word)} is too large to be held exactly.")
    return values


def not_simple(text: str) -> ModelError:
    """The error for a cell that holds none of the tests that a cell may hold."""
    return QuotingError(
        f"{shown(text)} is an expression, or is mistyped.",
        "A cell holds a value, a list, a comparison such as <=2, a range such as (2..10], or "
        "not(...); text may need double quotes.",
    )


def shown(text: str) -> str:
    """A cell's text as a message quotes it: in backticks, on one line, and cut if long."""
    text = " ".join(text.split())
    return f"`{text}`" if len(text) <= _SHOWN_LETTERS else f"`{text[:_SHOWN_LETTERS]}...`"


def plain_sign(sign: str) -> str:
    """A comparator in its usual spelling, such as <= for ≤."""
    return _SIGNS.get(sign, str(sign))


def _tests(part: Tree[Token], read_bare: BareReader) -> list[Test]:
    def bound(value: Any) -> Value | None:
        return _literal_values(value, read_bare, in_list=False)[0]

    items: list[Any] = part.children
    if part.data == "equality":
        return [(("=", value),) for value in _literal_values(items[0], read_bare, in_list=True)]
    if part.data == "comparison":
        return [((plain_sign(items[0]), bound(items[1])),)]
    if part.data == "interval":
        low = ">=" if items[0].children[0] == "[" else ">"
        high = "<=" if items[3].children[0] == "]" else "<"
        return [((low, bound(items[1])), (high, bound(items[2])))]
    return []


def _literal_values(value: Any, read_bare: BareReader, in_list: bool) -> Sequence[Value | None]:
    if value.data == "bare":
        return read_bare(str(value.children[0]), in_list)
    text = _unescaped(value.children[-1][1:-1])
    if value.data == "text":
        return [text]
    try:
        moment = time.fromisoformat(text) if ":" in text else date.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or getattr(moment, "tzinfo", None):
        raise ModelError(f"{value_text(text)} is neither a date nor a local time of day.")
    return [moment]


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if escape[3]:
            return _CONTROLS.get(escape[3], escape[3])
        return chr(int(escape[1] or escape[2], 16))

    # FEEL may spell one character as the two halves of a surrogate pair.
    halves = _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "surrogatepass")


def matches(cell: Cell, value: Value | None) -> bool:
    """Whether one value matches. Null differs from every value, but is neither less nor greater.

    >>> cells = [read_cell(text, lambda word, _: [int(word)]) for text in ("not(5)", "not(<5)")]
    >>> [matches(cell, None) for cell in cells], [matches(cell, 5.0) for cell in cells]
    ([True, False], [False, True])
    """
    answers = {_holds(test, value) for test in cell.tests}
    return answers <= {False} if cell.negated else True in answers


def _holds(test: Test, value: Value | None) -> bool | None:
    """Whether a value passes a test; None if the test orders values of another kind."""
    sign, first = test[0]
    if sign in ("=", "!="):
        return (kind_of_value(first) == kind_of_value(value) and first == value) == (sign == "=")
    ends = [value, *(end for _, end in test)]
    if None in ends or len(set(map(kind_of_value, ends))) > 1:
        return None
    return all(COMPARISONS[sign](value, end) for sign, end in test)


def kind_of_value(value: Value | None) -> str:
    """The kind of attribute that takes such a value."""
    return _KIND_OF_TYPE.get(type(value), "category")


def cell_condition(cell: Cell, attribute: Attribute) -> Condition:
    """The values of an attribute that a cell matches."""
    passing = any_of(
        [_test_condition(test, attribute) for test in cell.tests] or [nothing(attribute)]
    )
    assert isinstance(passing, Condition)
    return (~passing if cell.negated else passing).with_missing(matches(cell, None))


def _test_condition(test: Test, attribute: Attribute) -> Condition:
    return reduce(
        operator.and_, (_comparison_condition(attribute, sign, value) for sign, value in test)
    )


def _comparison_condition(attribute: Attribute, sign: str, value: Any) -> Condition:
    if value is None:
        if sign in _ORDERINGS:
            raise ModelError(f"nothing is {sign} null.")
        return nothing(attribute) if sign == "=" else anything(attribute)
    listed = attribute.values
    orders_codes = sign in _ORDERINGS and listed and not (attribute.open or attribute.ranked)
    if orders_codes and type(value) in (int, float) and set(map(type, listed)) == {int}:
        return one_of(attribute, [each for each in listed if COMPARISONS[sign](each, value)])
    if attribute.expression and type(value) in (int, float):
        return compared(attribute, sign, Decimal(repr(value)))
    if sign in _ORDERINGS and isinstance(value, str) and not attribute.ranked:
        raise ModelError(f"{sign} needs a number, a date or a time, not {shown(value)}.")
    return compare(attribute, sign, whole(value) if listed else value)


def whole(value: Value) -> Value:
    """A whole number as an integer, which can be a category, and any other value as it is."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
