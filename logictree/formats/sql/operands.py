"""The simplest sides of a comparison: a constant, or a column under functions that we know."""

import math
import re
import string
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

import sqlglot
from sqlglot import exp

from logictree.formats.sql.columns import sql_column
from logictree.formats.sql.dialects import dialect_named
from logictree.formats.sql.script import ENGINES, Node, Script, spelt, unreadable
from logictree.model.reading import TRUTH_WORDS
from logictree.model.scales import SCALES
from logictree.model.schema import Attribute
from logictree.model.values import Value, plain_text

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_NUMERAL = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?")
_TIMESTAMP = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[ T]([0-9]{1,2}:[0-9]{2}.*)")
_Type = exp.DataType.Type
_TEXT_TYPES = {*exp.DataType.TEXT_TYPES, _Type.BPCHAR, _Type.BINARY, _Type.VARBINARY}
_TIMESTAMP_TYPES = (_Type.TIMESTAMP, _Type.TIMESTAMPNTZ, _Type.DATETIME, _Type.DATETIME2)
_EXACT_DECIMALS, _MOST_DECIMALS = 6, 1000


class Operand(NamedTuple):
    """A constant if it has no `column`. None is NULL."""

    column: exp.Column | None = None
    value: Value | None = None
    """The constant, or what COALESCE puts in place of the column's NULL."""
    kind: str = ""
    """The kind that a cast or a function shows the column to have; `category` for text."""
    steps: tuple[Callable[[str], str], ...] = ()
    """The functions on the column's text, innermost first."""
    collation: str = ""
    drops_time: bool = False
    """Whether a timestamp is cut to its date."""
    scale: int = 1
    """What the column is multiplied by, to make it a whole number."""
    is_decimal: bool = False
    """Whether the column is cast to a type in which sums and products do not round."""

    @property
    def folds_case(self) -> bool:
        return self.collation == "NOCASE" or str.lower in self.steps or str.upper in self.steps

    @property
    def trims(self) -> bool:
        return _trimmed in self.steps

    def applied(self, value: Value) -> Value:
        for step in self.steps:
            value = step(plain_text(value))
        return value

    def key(self, value: Value) -> str:
        """What is equal for values that this compares as equal. 1, '1' and 1.0 are one value."""
        text = plain_text(value)
        return text.translate(_ASCII_LOWER) if self.collation == "NOCASE" else text


Function: TypeAlias = Callable[[Operand], Operand | None]
"""What a function makes of its argument; None if that cannot be told."""


def operand(node: Node, script: Script) -> Operand | None:
    """The constant or the column that an expression stands for; None for any other."""
    node = node.unnest()
    if isinstance(node, exp.Column) and not node.is_star:
        return Operand(node)
    if isinstance(node, exp.Literal | exp.ByteString | exp.RawString | exp.National):
        is_text = node.args.get("is_string", True)
        return Operand(value=node.name if is_text else _number_in(node.name, node))
    if isinstance(node, exp.Null | exp.Boolean):
        return Operand(value=node.args.get("this"))
    if node.key == "pos":  # Older versions of sqlglot drop the sign themselves.
        return operand(node.this, script)
    if isinstance(node, exp.Neg | exp.Mul | exp.Div):
        return _scaled_constant(node, script)
    if isinstance(node, exp.Add | exp.Sub | exp.Predicate | exp.Connector):
        return None
    if len(arguments := coalesced(node)) == 2:
        inner, fill = (operand(each, script) for each in arguments)
        if inner is None or fill is None or fill.column or inner.steps:
            return None
        return inner._replace(value=fill.value) if inner.value is None else inner
    if call := known_call(node, script):
        inner = operand(call[0], script)
        if inner is not None and (found := call[1](inner)) is not None:
            return found
    may_be_ours = isinstance(node, exp.Case | exp.Cast | exp.Substring)
    idiom = idioms(script.grammar).operands.get(shape(node)) if may_be_ours else None
    if idiom is None:
        return None
    return idiom._replace(column=node.find(exp.Column)) if idiom.kind else idiom


def coalesced(node: Node) -> list[Node]:
    """The arguments of COALESCE, under any of its names; none for another node."""
    is_other_name = isinstance(node, exp.Anonymous) and node.name.upper() == "ISNULL"
    is_coalesce = isinstance(node, exp.Coalesce) or (is_other_name and len(node.expressions) == 2)
    return list(node.iter_expressions()) if is_coalesce else []


def known_call(node: Node, script: Script) -> tuple[Node, Function] | None:
    """The argument of a cast or of a function that we know, and what is made of it."""
    arguments = list(node.iter_expressions())
    if not arguments:
        return None
    name = node.name.upper() if isinstance(node, exp.Anonymous) else ""
    function: Function | None = None
    if isinstance(node, exp.Cast):
        function = partial(_after_cast, node, script)
    elif isinstance(node, exp.Collate):
        if (collation := node.expression.name.upper()) in ("NOCASE", "BINARY", "C"):
            function = partial(_with_collation, collation)
    elif len(arguments) > 1:
        function = partial(_with_step, str) if _is_our_replacement(node) else None
    elif isinstance(node, exp.Lower | exp.Upper):
        function = partial(_with_step, str.lower if isinstance(node, exp.Lower) else str.upper)
    elif isinstance(node, exp.Trim) and node.args.get("position") in (None, "BOTH"):
        function = partial(_with_step, _trimmed)
    elif _is_ltrim_and_rtrim(node, arguments[0]):
        return arguments[0].this, partial(_with_step, _trimmed)
    elif isinstance(node, exp.String):
        function = partial(_with_step, str)
    elif name == "BINARY":
        function = partial(_with_collation, "C")
    elif isinstance(node, exp.Date | exp.TsOrDsToDate) or name == "JULIANDAY":
        function = partial(_converted_to, node, "date", not name)
    return None if function is None else (arguments[0], function)


def as_date(value: Any, node: Node) -> Any:
    """A timestamp's text as its date, if it is at midnight. Any other value is left as it is."""
    if not (isinstance(value, str) and (stamp := _TIMESTAMP.fullmatch(value))):
        return value
    if stamp[2].strip("0:."):
        raise unreadable(
            node,
            "has a timestamp, but a model's attribute is a date or a time of day",
            "Compare with the start of a day, as in created < '2024-02-01'.",
        )
    return _value_of_kind(stamp[1], "date", node)


def _number_in(text: str, node: Node) -> int | float:
    if not _NUMERAL.fullmatch(text):
        raise unreadable(node, "is not a number")
    if not math.isfinite(float(text)):
        raise unreadable(node, "is too large to be held exactly")
    return int(Decimal(text)) if text.lstrip("+-").isdigit() else float(text)


def _value_of_kind(text: str, kind: str, node: Node) -> Value:
    try:
        return SCALES[kind].read(text)
    except ValueError:
        raise unreadable(node, f"is not {SCALES[kind].wanted}") from None


def _scaled_constant(node: Node, script: Script) -> Operand | None:
    """A negative number, or one that is scaled by powers of two, as SQLite's exact doubles are."""
    values: list[Any] = []
    for argument in node.iter_expressions():
        part = operand(argument, script)
        if part is None or part.column or type(part.value) not in (int, float):
            return None
        values.append(part.value)
    first, *rest = values
    if not rest:
        return Operand(value=-first)
    if not isinstance(first, float) or math.frexp(rest[0])[0] != 0.5:
        return None
    return Operand(value=first * rest[0] if isinstance(node, exp.Mul) else first / rest[0])


def _is_our_replacement(node: Node) -> bool:
    """Whether a node only lowers a letter that LOWER may miss, as `to_sql` has it do."""
    if not isinstance(node, exp.RegexpReplace | exp.Replace) or not node.args.get("replacement"):
        return False
    old, new = node.expression.name, node.args["replacement"].name
    if isinstance(node, exp.Replace):
        is_lowered = isinstance(node.this, exp.Lower) or _is_our_replacement(node.this)
        return is_lowered and not old.isascii() and old == new.upper() and new == new.lower()
    patterns = {dialect_named(name).final_sigma for name in ENGINES} - {""}
    return old in patterns and new == r"\1ς\2"


def _is_ltrim_and_rtrim(node: Node, inner: Node) -> bool:
    """Whether a node and its argument are LTRIM and RTRIM, which together are TRIM."""
    trims = [e for e in (node, inner) if isinstance(e, exp.Trim) and not e.args.get("expression")]
    return {each.args.get("position") for each in trims} == {"LEADING", "TRAILING"}


def _trimmed(text: str) -> str:
    return text.strip(" ")


def _with_step(step: Callable[[str], str], inner: Operand) -> Operand:
    """An operand under one more function of its text."""
    value = None if inner.value is None else step(plain_text(inner.value))
    return inner._replace(value=value, steps=(*inner.steps, step) if inner.column else ())


def _with_collation(collation: str, inner: Operand) -> Operand:
    return inner._replace(collation=collation)


def _converted_to(node: Node, kind: str, drops_time: bool, inner: Operand) -> Operand | None:
    """An operand read as a number, a date or a time; None if its functions do not allow it."""
    value = inner.value
    if value is not None:
        value = _value_of_kind(plain_text(as_date(value, node)), kind, node)
    if inner.column is None:
        return Operand(value=value)
    if set(inner.steps) - {str} or inner.kind not in ("", kind):
        return None
    drops_time = drops_time or inner.drops_time
    return inner._replace(value=value, kind=kind, steps=(), drops_time=drops_time)


def _after_cast(node: Node, script: Script, inner: Operand) -> Operand | None:
    """An operand under a CAST; None if the cast may change its value."""
    if not isinstance(node.to, exp.DataType) or node.args.get("format"):
        return None
    to = node.to.this
    sizes = [int(each.name) for each in node.to.expressions if each.name.isdigit()]
    if inner.column is None and inner.value is None:
        return inner
    if to in (_Type.DATE, _Type.TIME):
        if script.engine == "sqlite":
            cause = "is a number in SQLite, such as the year of a date"
            raise unreadable(node, cause, "Use DATE(x), or the column itself.")
        return _converted_to(node, to.name.lower(), to == _Type.DATE, inner)
    if to in _TEXT_TYPES and not sizes:
        return _with_step(str, inner)
    # A bare NUMERIC keeps its decimals only in PostgreSQL.
    keeps_all = script.grammar == "postgres" and (script.engine or script.has_double_colons)
    decimals = sizes[1] if sizes[1:] else _MOST_DECIMALS if keeps_all and not sizes else 0
    # A REAL may be of single precision, which matters unless it is only there to be divided.
    is_double = to == _Type.DOUBLE or (to == _Type.FLOAT and node.find_ancestor(exp.Div))
    if is_double or (to == _Type.DECIMAL and decimals >= _EXACT_DECIMALS):
        converted = _converted_to(node, "number", False, inner)
        is_decimal = not is_double and script.engine != "sqlite"  # It has no such type.
        return converted and converted._replace(is_decimal=is_decimal)
    if inner.column:
        return None
    value = _cast_constant(node, plain_text(inner.value), sizes, decimals)
    return None if value is None else Operand(value=value)


def _cast_constant(node: Node, text: str, sizes: list[int], decimals: int) -> Value | None:
    """The value of a constant that its cast leaves as it is; None if the cast may change it."""
    to = node.to.this
    if to in _TEXT_TYPES or to == _Type.USERDEFINED:  # The second is an enum.
        return text if len(text) <= min(sizes, default=len(text)) else None
    if to in (_Type.BOOLEAN, _Type.BIT):
        return TRUTH_WORDS.get(text.lower())
    if to in _TIMESTAMP_TYPES:
        day = as_date(text, node)
        return day if isinstance(day, date) else _value_of_kind(text, "date", node)
    if not node.to.is_type(*exp.DataType.NUMERIC_TYPES):
        return None
    number = _number_in(text, node)
    if to == _Type.FLOAT:  # It may be of single precision.
        is_kept = abs(number) < 1e38 and struct.unpack("f", struct.pack("f", number))[0] == number
        return float(number) if is_kept else None
    if round(number, decimals) != number:
        return None
    return float(number) if to == _Type.DECIMAL else int(number)


def shape(node: Node) -> str:
    """An expression's text with its column renamed x; empty unless it has just one column."""
    if len({spelt(column) for column in node.find_all(exp.Column)}) != 1:
        return ""
    renamed = node.transform(lambda part: exp.column("x") if isinstance(part, exp.Column) else part)
    return spelt(renamed.unnest())


class Idioms(NamedTuple):
    """What `to_sql` writes beyond plain comparisons, by `shape`."""

    guards: dict[str, str]
    """Tests that hold on no value of a kind, with that kind, or else `day` or `unpadded`."""
    operands: dict[str, Operand]
    """Ways to read a column as a kind. One with no kind gives NULL on text."""


@cache
def idioms(grammar: str) -> Idioms:
    """The writer's own idioms, as they parse in a dialect, so that the two cannot drift apart."""

    def shapes(text: str) -> Iterator[str]:
        with suppress(sqlglot.errors.SqlglotError):
            yield shape(sqlglot.parse_one(text.replace("`", "").replace('"x"', "x"), grammar))

    found = Idioms({}, {})
    for writer in (dialect_named(name) for name in ENGINES):
        number, scale = writer.exact_number("x", is_whole=False)
        meanings = {
            writer.stored_number("x"): Operand(),
            writer.day_of("x"): Operand(kind="date", drops_time=True),
            writer.time_of("x"): Operand(kind="time"),
            writer.second_of("x"): Operand(kind="time"),
            number: Operand(kind="number", scale=scale, is_decimal=True),
        }
        for text, meaning in meanings.items():
            found.operands.update(dict.fromkeys(shapes(text), meaning))
        found.guards.update(dict.fromkeys(shapes(writer.has_time("x")), "day"))
        found.guards.update(dict.fromkeys(shapes(writer.is_padded("x")), "unpadded"))
        kind: Any
        for kind in SCALES:
            refused = sql_column(Attribute("x", kind, nullable=True), writer).refused()
            for text in (text for clause in refused for text in shapes(clause.text)):
                found.guards.setdefault(text, kind)
    return found
