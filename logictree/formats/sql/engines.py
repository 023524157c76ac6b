"""How each engine spells names and values. sqlglot writes them; the classes hold what it leaves
open: exact doubles, NaN, and SQLite's untyped columns.
"""

import re
from collections.abc import Sequence
from datetime import date

import sqlglot
from sqlglot import exp

from logictree.formats.sql.doubles import sqlite_double
from logictree.model.errors import ModelError, require_choice
from logictree.model.values import Value, name_text, value_text

# Up to here an integer is the same number in single precision, to which an engine may cast it.
_SAFE_INTEGER = 2**24
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


class Engine:
    """An engine whose columns have types, and which sorts NaN above every number."""

    dialect: str
    title: str
    typed = True

    def __init__(self, keep_case: bool) -> None:
        self.keep_case = keep_case
        self._generator = sqlglot.Dialect.get_or_raise(self.dialect).generator()

    def write(self, expression: exp.Expression) -> str:
        return self._generator.generate(expression, copy=False)

    def name(self, name: str) -> str:
        if not name or _UNWRITABLE.search(name):
            raise ModelError(f"SQL cannot hold the name {name_text(name)}. Rename it.")
        return self._quoted(name)

    def _quoted(self, name: str) -> str:
        return self.write(exp.to_identifier(name, quoted=True))

    def name_key(self, name: str) -> object:
        """What is equal for two names that the engine takes for one."""
        return name.encode(errors="replace").lower()

    def literal(self, value: Value) -> str:
        if isinstance(value, bool):
            return self.boolean(value)
        if isinstance(value, float):
            return self.double(value)
        if isinstance(value, date):
            return self.date(value)
        if isinstance(value, int):
            return str(value)
        if _UNWRITABLE.search(value):
            raise ModelError(f"SQL cannot hold the text {value_text(value)}.")
        return self.text(value)

    def bound(self, value: Value) -> str:
        """A value to compare an ordered column with, at double precision."""
        if isinstance(value, int | float):
            is_plain = abs(value) <= _SAFE_INTEGER and value == int(value)
            return str(int(value)) if is_plain else self.double(float(value))
        return self.literal(value)

    def text(self, text: str) -> str:
        return self.write(exp.Literal.string(text))

    def boolean(self, truth: bool) -> str:
        return self.write(exp.Boolean(this=truth))

    def double(self, number: float) -> str:
        # Digits with no exponent are a DECIMAL, which is rounded to fit a FLOAT column.
        return repr(number) if "e" in repr(number) else f"{number!r}e0"

    def date(self, day: date) -> str:
        return self.cast(self.text(day.isoformat()), "date")

    def cast(self, operand: str, kind: str) -> str:
        return f"CAST({operand} AS {self.write(exp.DataType.build(kind))})"

    def day_of(self, column: str) -> str:
        """The date in a column of dates, timestamps or ISO text."""
        return self.cast(column, "date")

    def spelling_of(self, column: str) -> str:
        """A column's text, to compare with `spellings` whatever its letter case and padding."""
        return f"LOWER(TRIM({column}))"

    def spellings(self, text: str, among: Sequence[str]) -> list[str]:
        """The literals that stand for one of a column's categories."""
        if text.isascii():
            return [self.literal(text.strip(" ").lower())]
        # How far these functions reach beyond ASCII depends on the engine and on its locale.
        return [f"LOWER(TRIM({self.literal(text)}))"]

    def is_nan(self, column: str, *, negated: bool = False) -> str:
        return f"{'NOT ' * negated}ISNAN({column})"


class SQLite(Engine):
    """Any cell can hold any type, and NaN is stored as NULL."""

    dialect, title, typed = "sqlite", "SQLite", False

    def _quoted(self, name: str) -> str:
        # In double quotes, a name that the table lacks would silently be a string.
        return "`" + name.replace("`", "``") + "`"

    def boolean(self, truth: bool) -> str:
        # A column named true would take the place of the keyword.
        return str(int(truth))

    def double(self, number: float) -> str:
        return sqlite_double(number)

    def date(self, day: date) -> str:
        return self.text(day.isoformat())

    def day_of(self, column: str) -> str:
        return f"SUBSTR({column}, 1, 10)"

    def spelling_of(self, column: str) -> str:
        return f"TRIM({column}) COLLATE NOCASE"

    def spellings(self, text: str, among: Sequence[str]) -> list[str]:
        # NOCASE folds only ASCII letters, so the usual cases of any others are listed.
        word = text.strip(" ")
        distinct: dict[bytes, str] = {}
        for form in (word, word.lower(), word.upper(), word.capitalize(), word.title()):
            if form.lower() == word.lower():
                distinct.setdefault(form.encode().lower(), form)
        return [self.literal(form) for form in distinct.values()]


class DuckDB(Engine):
    dialect, title = "duckdb", "DuckDB"

    def spelling_of(self, column: str) -> str:
        return super().spelling_of(f"{column}::TEXT")

    def spellings(self, text: str, among: Sequence[str]) -> list[str]:
        # DuckDB reads a file's column of these words as booleans.
        words = {word.lower() for word in among[:3]}
        for pair in (("no", "yes"), ("f", "t")):
            if words and words <= set(pair):
                truth = "'true'" if text.lower() == pair[1] else "'false'"
                return [*super().spellings(text, among), truth]
        return super().spellings(text, among)


class PostgreSQL(Engine):
    dialect, title = "postgres", "PostgreSQL"

    def name_key(self, name: str) -> object:
        return name.encode(errors="replace")[:63].decode(errors="ignore")

    def text(self, text: str) -> str:
        # A plain string's backslashes depend on the setting standard_conforming_strings.
        plain = super().text(text)
        return "E" + plain.replace("\\", "\\\\") if "\\" in text else plain

    def double(self, number: float) -> str:
        return f"{number!r}::float8"

    def spelling_of(self, column: str) -> str:
        return super().spelling_of(f"{column}::text")  # It may be an enum.

    def spellings(self, text: str, among: Sequence[str]) -> list[str]:
        if "I" in text:  # In a Turkish database its lower case is not i.
            return [f"LOWER(TRIM({self.literal(text)}))"]
        return super().spellings(text, among)

    def is_nan(self, column: str, *, negated: bool = False) -> str:
        return f"{column} {'<>' if negated else '='} 'NaN'::float8"


class Spark(Engine):
    """Spark replaces `${name}` by a setting before it parses a query, even inside quotes."""

    dialect, title = "spark", "Spark"

    def _quoted(self, name: str) -> str:
        if "${" in name:
            raise ModelError(f"Spark would read {name_text(name)} as a variable. Rename it.")
        return super()._quoted(name)

    def name_key(self, name: str) -> object:
        return name.lower()

    def text(self, text: str) -> str:
        return super().text(text).replace("${", "\\u0024{")


_ENGINES = {
    "sqlite": SQLite,
    "duckdb": DuckDB,
    "postgres": PostgreSQL,
    "postgresql": PostgreSQL,
    "spark": Spark,
}


def engine_for(dialect: str, keep_case: bool) -> Engine:
    require_choice("dialect", dialect.lower() if isinstance(dialect, str) else dialect, _ENGINES)
    return _ENGINES[dialect.lower()](keep_case)
