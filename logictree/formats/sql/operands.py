"""The two sides of a comparison in SQL: a constant, or a column under functions that we know."""

import math
import string
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import sqlglot
from sqlglot import ErrorLevel, exp

from logictree.formats.sql.columns import sql_column
from logictree.formats.sql.dialects import dialect_named
from logictree.model.scales import SCALES
from logictree.model.schema import Attribute
from logictree.model.values import Value, plain_text
from logictree.runtime.errors import ModelError

Node = Any
"""One of sqlglot's expressions."""

_DIALECTS = ("sqlite", "duckdb", "postgres", "spark")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_Type = exp.DataType.Type
_CAST_KINDS = {_Type.DOUBLE: "number", _Type.DATE: "date", _Type.TIME: "time"}
_TEXT_TYPES = (_Type.TEXT, _Type.VARCHAR, _Type.BINARY, _Type.VARBINARY)
_SHOWN_LETTERS = 70


class Operand(NamedTuple):
    """A constant if it has no `column`. None is NULL."""

    column: exp.Column | None = None
    value: Value | None = None
    """The constant, or what COALESCE puts in place of the column's NULL."""
    kind: str = ""
    """The kind that a cast gives the column."""
    steps: tuple[Callable[[str], str], ...] = ()
    """The functions on the column's text, innermost first."""
    ignores_case: bool = False

    def applied(self, value: Value) -> Value:
        for step in self.steps:
            value = step(plain_text(value))
        return value


def nocase(text: str) -> str:
    """Text as SQLite's NOCASE compares it."""
    return text.translate(_ASCII_LOWER)


def line_of(node: Node) -> int | None:
    return min(
        (part.meta["line"] for part in node.walk() if part._meta and "line" in part.meta),
        default=None,
    )


def unreadable(node: Node, cause: str = "") -> ModelError:
    text, line = " ".join(_spelt(node).split()), line_of(node)
    text = text[:_SHOWN_LETTERS] + "..." * (len(text) > _SHOWN_LETTERS)
    cause = cause or "is no comparison of a column with a constant. Compute it as a column first"
    return ModelError(f"{f'on line {line}, ' * bool(line)}`{text}` {cause}.")


def operand(node: Node, dialect: str) -> Operand:
    """The constant or the column that an expression stands for, or a ModelError."""
    node = node.unnest()
    if isinstance(node, exp.Column):
        return Operand(node)
    if isinstance(node, exp.Null | exp.Boolean):
        return Operand(value=node.args.get("this"))
    if isinstance(node, exp.Literal | exp.ByteString | exp.RawString):
        is_text = node.args.get("is_string", True)
        return Operand(value=node.name if is_text else _number(node))
    if isinstance(node, exp.Neg | exp.Mul | exp.Div):
        return Operand(value=_product(node, dialect))
    if (known := _function(node, dialect)) is not None:
        return known
    kinds = idioms(dialect).operands.get(shape(node))
    if kinds is None:
        raise unreadable(node)
    return Operand(node.find(exp.Column), kind=kinds) if kinds else Operand()


def _number(node: Node) -> int | float:
    number = float(node.name)
    if not math.isfinite(number) or (node.name.isdigit() and int(node.name) != number):
        raise unreadable(node, "is too large to be held exactly")
    return int(node.name) if node.name.isdigit() else number


def _product(node: Node, dialect: str) -> int | float:
    """A negative number, or one that is scaled by powers of two, as SQLite's exact doubles are."""
    parts: list[Any] = [operand(part, dialect) for part in node.iter_expressions()]
    if any(part.column or type(part.value) not in (int, float) for part in parts):
        raise unreadable(node)
    first, *rest = (part.value for part in parts)
    found: int | float = -first
    if rest:
        if not isinstance(first, float) or math.frexp(rest[0])[0] != 0.5:
            raise unreadable(
                node, "is arithmetic, which engines round differently. Write its value"
            )
        found = first * rest[0] if isinstance(node, exp.Mul) else first / rest[0]
    return found


def _function(node: Node, dialect: str) -> Operand | None:
    arguments = list(node.iter_expressions())
    step: Callable[[str], str] | None = None
    if isinstance(node, exp.Collate):
        collation, inner = node.expression.name.upper(), operand(node.this, dialect)
        is_known = collation in ("NOCASE", "BINARY", "C")
        return inner._replace(ignores_case=collation == "NOCASE") if is_known else None
    if isinstance(node, exp.Coalesce) and len(arguments) == 2:
        inner, fill = (operand(each, dialect) for each in arguments)
        is_plain = fill.column is None and not inner.steps
        return (
            (inner._replace(value=fill.value) if inner.value is None else inner)
            if is_plain
            else None
        )
    if isinstance(node, exp.Cast) and node.to.this in _CAST_KINDS:
        return _converted(node, operand(node.this, dialect), _CAST_KINDS[node.to.this])
    if isinstance(node, exp.Cast) and node.to.this in _TEXT_TYPES and not node.to.expressions:
        step = str
    elif isinstance(node, exp.String) or (
        isinstance(node, exp.Anonymous) and node.name.upper() == "BINARY"
    ):
        step = str if len(arguments) == 1 else None
    elif isinstance(node, exp.Lower | exp.Upper):
        step = str.lower if isinstance(node, exp.Lower) else str.upper
    elif isinstance(node, exp.Trim) and len(arguments) == 1 and not node.args.get("position"):
        step = _trimmed
    elif isinstance(node, exp.RegexpReplace):
        # Our own SQL lowers a final sigma as Python does by itself.
        patterns = {dialect_named(name, False).final_sigma for name in _DIALECTS} - {""}
        is_ours = node.expression.name in patterns and node.args["replacement"].name == r"\1ς\2"
        step = str if is_ours else None
    if step is None:
        return None
    inner = operand(node.expressions[0] if isinstance(node, exp.Anonymous) else node.this, dialect)
    value = None if inner.value is None else step(plain_text(inner.value))
    return inner._replace(value=value, steps=(*inner.steps, step) * bool(inner.column))


def _trimmed(text: str) -> str:
    return text.strip(" ")


def _converted(node: Node, inner: Operand, kind: str) -> Operand | None:
    if inner.column:
        return None if inner.steps else inner._replace(kind=kind)
    try:
        return Operand(value=None if inner.value is None else SCALES[kind].read(str(inner.value)))
    except ValueError:
        raise unreadable(node, f"is not {SCALES[kind].wanted}") from None


def shape(node: Node) -> str:
    """An expression's text with its column called x; nothing if it has several."""
    if len({_spelt(column) for column in node.find_all(exp.Column)}) != 1:
        return ""
    renamed = node.transform(lambda part: exp.column("x") if isinstance(part, exp.Column) else part)
    return _spelt(renamed.unnest())


class Idioms(NamedTuple):
    """What `to_sql` writes beyond plain comparisons, by `shape`."""

    guards: dict[str, str]
    """Tests that hold on no value of a kind, with that kind."""
    operands: dict[str, str]
    """Ways to read a column as a kind, with that kind, or with none if text gives NULL."""


@cache
def idioms(dialect: str) -> Idioms:
    """The writer's own idioms, as they parse in a dialect, so that the two cannot drift apart."""

    def shapes(text: str) -> Iterator[str]:
        with suppress(sqlglot.errors.SqlglotError):
            yield shape(sqlglot.parse_one(text.replace("`", "").replace('"x"', "x"), dialect))

    found = Idioms({}, {})
    for writer in (dialect_named(name, False) for name in _DIALECTS):
        found.operands.update(dict.fromkeys(shapes(writer.stored_number("x")), ""))
        found.operands.update(dict.fromkeys(shapes(writer.day_of("x")), "date"))
        found.operands.update(dict.fromkeys(shapes(writer.time_of("x")), "time"))
        kind: Any
        for kind in SCALES:
            refused = sql_column(Attribute("x", kind, nullable=True), writer).refused()
            for text in (text for clause in refused for text in shapes(clause.text)):
                found.guards.setdefault(text, kind)
    return found


def _spelt(node: Node) -> str:
    return str(node.sql(comments=False, unsupported_level=ErrorLevel.IGNORE))
