"""How each engine spells SQL, for exports and for learning. sqlglot writes names and text; the
classes hold what it leaves open, such as exact doubles, NaN and SQLite's untyped columns.
"""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, time
from types import MappingProxyType

import sqlglot
from sqlglot import exp

from logictree.formats.sql.doubles import sqlite_double
from logictree.model.limits import MAX_INTEGER
from logictree.model.values import Value, name_text, plain_text, value_text
from logictree.runtime.errors import ModelError, require_choice

# Up to here an integer is the same number in single precision, to which an engine may cast it.
_SAFE_INTEGER = 2**24
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
_MILLION = 10**6
_SIGMA = re.compile("[Σσς]")


def double(number: float) -> str:
    """A literal that DuckDB and Spark read as exactly this double."""
    digits = repr(float(number))
    if not math.isfinite(number):
        return f"CAST('{digits}' AS DOUBLE)"
    # Digits with no exponent are a DECIMAL, which is rounded to fit a FLOAT column.
    return digits if "e" in digits else f"{digits}e0"


def _padded_time(text: str) -> str:
    """A time's text with two digits for the hour, which then sorts as the times do."""
    return f"SUBSTR('0' || {text}, INSTR({text}, ':') - 1)"


def _pattern(operator: str, part: str, wildcard: str) -> str:
    before = "" if operator == "starts with" else wildcard
    return before + part + ("" if operator == "ends with" else wildcard)


class Dialect:
    """An engine whose columns have types, and which sorts NaN above every number."""

    sqlglot_name: str
    title: str
    typed = True
    extremes = MappingProxyType({"min": "LEAST", "max": "GREATEST"})
    try_cast = "TRY_CAST"
    final_sigma = ""
    """A pattern for a Σ that ends a word, between two groups, where LOWER would make it σ."""

    def __init__(self, keep_case: bool = False) -> None:
        self.keep_case = keep_case
        self._generator = sqlglot.Dialect.get_or_raise(self.sqlglot_name).generator()
        self._types: dict[str, str] = {}

    def write(self, expression: exp.Expression) -> str:
        return self._generator.generate(expression, copy=False)

    def name(self, name: str) -> str:
        if not name or _UNWRITABLE.search(name):
            raise ModelError(f"SQL cannot hold the name {name_text(name)}. Rename it.")
        return self.quoted(name)

    def quoted(self, name: str) -> str:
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
        if isinstance(value, time):
            return self.time(plain_text(value))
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
        return double(number)

    def date(self, day: date) -> str:
        return self.cast(self.text(day.isoformat()), "date")

    def cast(self, operand: str, kind: str) -> str:
        if kind not in self._types:  # sqlglot parses the name, and each column has a cast.
            self._types[kind] = self.write(exp.DataType.build(kind))
        return f"CAST({operand} AS {self._types[kind]})"

    def day_of(self, column: str) -> str:
        """The date in a column of dates, timestamps or ISO text."""
        return self.cast(column, "date")

    def has_time(self, column: str) -> str:
        """Whether a cell is a timestamp past the start of its day."""
        return f"{self.cast(column, 'timestamp')} > {self.day_of(column)}"

    def days_between(self, later: str, earlier: str) -> str:
        return f"CAST({later} - {earlier} AS DECIMAL(38, 0))"

    def exact_number(self, column: str, *, is_whole: bool) -> tuple[str, int]:
        """The decimal that a cell shows, times some scale, as an exact type; and that scale."""
        return f"TRY_CAST(CAST({column} AS TEXT) AS DECIMAL(38, 6))", 1

    def text_test(self, text: str, operator: str, part: str) -> str:
        """Whether a text `starts with`, `ends with` or `contains` a part, letter for letter."""
        escaped = re.sub(r"[%_!]", r"!\g<0>", part)
        escape = " ESCAPE '!'" if escaped != part or "\\" in part else ""
        return f"{text} LIKE {self.literal(_pattern(operator, escaped, '%'))}{escape}"

    def time(self, text: str) -> str:
        """A time of day, such as 09:30, to compare with `time_of`."""
        return f"TIME {self.text(text)}"

    def time_of(self, column: str) -> str:
        """The time of day in a column of times or of their text."""
        return self.cast(column, "time")

    def second_of(self, column: str) -> str:
        """A time of day as text such as 09:30:00, to compare with that of another column."""
        return f"SUBSTR({self.cast(self.time_of(column), 'text')} || ':00', 1, 8)"

    def invalid_time_tests(self, column: str) -> list[str]:
        """Tests for the cells that `time_of` would misread. A cast fails on its own."""
        return []

    def is_padded(self, column: str) -> str:
        """Whether a cell has spaces around it."""
        text = self.cast(column, "text")
        return f"{text} <> TRIM({text})"

    def verbatim(self, text: str) -> str:
        """Text that compares character by character, whatever its column's collation."""
        return f'{text} COLLATE "C"'

    def text_of(self, column: str) -> str:
        """A column as text, since it may be an enum."""
        return f"{column}::TEXT"

    def spelling_of(self, column: str, among: Sequence[str], trims: bool) -> str:
        """A column's text, to compare with `spellings` whatever its letter case."""
        return self.verbatim(self._lowered(self.text_of(column), among, trims))

    def spellings(self, text: str, among: Sequence[str]) -> list[str]:
        """The literals that stand for one of a column's categories."""
        if text.isascii():
            return [self.literal(text.strip(" ").lower())]
        # How far these functions reach beyond ASCII depends on the engine and on its locale.
        return [self._lowered(self.literal(text), among)]

    def _lowered(self, text: str, among: Sequence[str], trims: bool = True) -> str:
        """Lower case as Python has it, where a Σ that ends a word becomes ς."""
        if self.final_sigma and any(map(_SIGMA.search, among)):
            pattern, replacement = map(self.text, (self.final_sigma, r"\1ς\2"))
            text = f"REGEXP_REPLACE({text}, {pattern}, {replacement}, 'g')"
        return f"LOWER(TRIM({text}))" if trims else f"LOWER({text})"

    def stored_number(self, column: str) -> str:
        """A cell's number if it is stored as one, and NULL if it is text."""
        is_number = f"LOWER(TYPEOF({column})) NOT IN ('varchar', 'string')"
        return f"CASE WHEN {is_number} THEN TRY_CAST({column} AS DOUBLE) END"

    def is_rounded(self, column: str) -> str:
        """Whether a cell is an integer that a double does not hold."""
        number = self.cast(column, "double")
        exact, rounded = (f"{self.try_cast}({each} AS BIGINT)" for each in (column, number))
        # Beyond BIGINT, only an exact type tells a number from the one before it.
        return (
            f"(ABS({number}) >= {MAX_INTEGER} AND ({number} >= {2**63} AND {column} - 1 <> {column}"
            f" OR ABS({number}) < {2**63} AND {exact} <> {rounded}))"
        )

    def is_nan(self, column: str, *, negated: bool = False) -> str:
        return f"NOT ISNAN({column})" if negated else f"ISNAN({column})"


class SQLite(Dialect):
    """Any cell can hold any type, and NaN is stored as NULL."""

    sqlglot_name, title, typed = "sqlite", "SQLite", False
    extremes = MappingProxyType({"min": "MIN", "max": "MAX"})

    def quoted(self, name: str) -> str:
        # In double quotes, a name that the table lacks would silently be a string.
        return "`" + name.replace("`", "``") + "`"

    def boolean(self, truth: bool) -> str:
        # A column named true would take the place of the keyword.
        return str(int(truth))

    def double(self, number: float) -> str:
        # SQLite reads a number past the largest as an infinity.
        if math.isfinite(number):
            return sqlite_double(number)
        return "-9e999" if number < 0 else "9e999"

    def date(self, day: date) -> str:
        return self.text(day.isoformat())

    def day_of(self, column: str) -> str:
        return f"SUBSTR({column}, 1, 10)"

    def has_time(self, column: str) -> str:
        return f"JULIANDAY({column}) <> JULIANDAY({self.day_of(column)})"

    def days_between(self, later: str, earlier: str) -> str:
        return f"CAST(JULIANDAY({later}) - JULIANDAY({earlier}) AS INTEGER)"

    def exact_number(self, column: str, *, is_whole: bool) -> tuple[str, int]:
        if is_whole:
            return column, 1
        # Past a billion a double is not true to a millionth, so such cells count in hundredths.
        small = f"CAST(ROUND({column} * 1e6) AS INTEGER)"
        large = f"PRINTF('%.0f', {column} * 100) * 10000"
        return f"CASE WHEN ABS({column}) < 1e9 THEN {small} ELSE {large} END", _MILLION

    def text_test(self, text: str, operator: str, part: str) -> str:
        escaped = re.sub(r"[*?\[]", r"[\g<0>]", part)  # LIKE would ignore letter case.
        return f"{text} GLOB {self.literal(_pattern(operator, escaped, '*'))}"

    def time(self, text: str) -> str:
        return self.text(text)

    def time_of(self, column: str) -> str:
        return _padded_time(column)

    def invalid_time_tests(self, column: str) -> list[str]:
        return [
            f"INSTR({column}, ':') NOT IN (2, 3)",
            f"{column} GLOB '*[^0-9:.]*'",
            f"TYPEOF(TIME({self.time_of(column)})) = 'null' AND {column} IS NOT NULL",
        ]

    def verbatim(self, text: str) -> str:
        return f"{text} COLLATE BINARY"

    def text_of(self, column: str) -> str:
        return column

    def stored_number(self, column: str) -> str:
        return f"CASE TYPEOF({column}) WHEN 'real' THEN {column} END"

    def is_rounded(self, column: str) -> str:
        return f"{column} <> {column} + 0.0"  # Integers and doubles are compared exactly.

    def spelling_of(self, column: str, among: Sequence[str], trims: bool) -> str:
        return f"TRIM({column}) COLLATE NOCASE" if trims else f"{column} COLLATE NOCASE"

    def spellings(self, text: str, among: Sequence[str]) -> list[str]:
        # NOCASE folds only ASCII letters, so the usual cases of any others are listed.
        word = text.strip(" ")
        distinct: dict[bytes, str] = {}
        for form in (word, word.lower(), word.upper(), word.capitalize(), word.title()):
            if form.lower() == word.lower():
                distinct.setdefault(form.encode().lower(), form)
        return [self.literal(form) for form in distinct.values()]


class CountingDialect(Dialect):
    """An engine that trees are learned in, with the further SQL that this takes."""

    days: str
    """A date `{}` as days from 1970-01-01."""
    array_of: str
    position: str
    """The place of `{value}` among `{listed}`, from 1."""
    split_array: str
    """The numbers in `{text}`, which spaces part, as an array of `{kind}`."""
    first_index: int
    row_hash: str
    """A 64-bit hash of the values `{}`."""

    def array(self, items: Iterable[str]) -> str:
        return self.array_of.format(", ".join(items))

    def unpivoted(self, kept: str, items: Sequence[str], source: str, where: str = "true") -> str:
        """A query with a row for each item: the kept columns, its `place` from 0 and its `cell`."""
        raise NotImplementedError


class DuckDB(CountingDialect):
    sqlglot_name, title = "duckdb", "DuckDB"
    final_sigma = r"(\pL[\pM.:'’]*)Σ([\pM.:'’]*(?:[^\pL\pM.:'’]|$))"
    days = "({} - DATE '1970-01-01')"
    array_of = "[{}]"
    position = "list_position({listed}, {value})"
    split_array, first_index = "CAST(split('{text}', ' ') AS {kind}[])", 1
    row_hash = "hash({})"

    def unpivoted(self, kept: str, items: Sequence[str], source: str, where: str = "true") -> str:
        places = self.array(map(str, range(len(items))))
        cells = f"unnest({places}) AS place, unnest({self.array(items)}) AS cell"
        return f"SELECT {kept}, {cells} FROM {source} WHERE {where}"

    def is_rounded(self, column: str) -> str:
        exact, rounded = (f"TRY_CAST({each} AS HUGEINT)" for each in (column, f"{column}::DOUBLE"))
        return f"(ABS({column}::DOUBLE) >= {MAX_INTEGER} AND {exact} <> {rounded})"

    def spellings(self, text: str, among: Sequence[str]) -> list[str]:
        # DuckDB reads a file's column of these words as booleans.
        words = {word.lower() for word in among[:3]}
        for pair in (("no", "yes"), ("f", "t")):
            if words and words <= set(pair):
                truth = "'true'" if text.lower() == pair[1] else "'false'"
                return [*super().spellings(text, among), truth]
        return super().spellings(text, among)


class PostgreSQL(Dialect):
    sqlglot_name, title = "postgres", "PostgreSQL"
    try_cast = "CAST"
    final_sigma = "([[:alpha:]][.:'’]*)Σ([.:'’]*(?:[^[:alpha:].:'’]|$))"

    def name_key(self, name: str) -> object:
        return name.encode(errors="replace")[:63].decode(errors="ignore")

    def text(self, text: str) -> str:
        # A plain string's backslashes depend on the setting standard_conforming_strings.
        plain = super().text(text)
        return "E" + plain.replace("\\", "\\\\") if "\\" in text else plain

    def double(self, number: float) -> str:
        return f"{number!r}::float8" if math.isfinite(number) else f"'{number}'::float8"

    def text_of(self, column: str) -> str:
        return f"{column}::text"

    def exact_number(self, column: str, *, is_whole: bool) -> tuple[str, int]:
        return f"{column}::text::numeric", 1  # A direct cast keeps only 15 digits.

    def stored_number(self, column: str) -> str:
        is_number = f"PG_TYPEOF({column})::text IN ('real', 'double precision', 'numeric')"
        return f"CASE WHEN {is_number} THEN {column}::text::float8 END"

    def spellings(self, text: str, among: Sequence[str]) -> list[str]:
        if "I" in text:  # In a Turkish database its lower case is not i.
            return [self._lowered(self.literal(text), among)]
        return super().spellings(text, among)

    def is_nan(self, column: str, *, negated: bool = False) -> str:
        return f"{column} {'<>' if negated else '='} 'NaN'::float8"


class Spark(CountingDialect):
    """Spark replaces `${name}` by a setting before it parses a query, even inside quotes."""

    sqlglot_name, title = "spark", "Spark"
    days = "unix_date({})"
    array_of = "array({})"
    position = "array_position({listed}, {value})"
    split_array, first_index = "CAST(split('{text}', ' ') AS ARRAY<{kind}>)", 0
    row_hash = "xxhash64({})"

    def unpivoted(self, kept: str, items: Sequence[str], source: str, where: str = "true") -> str:
        # Spark would push a WHERE down, and work out each column anew wherever it is mentioned.
        cells = f"posexplode(IF({where}, {self.array(items)}, NULL)) AS (place, cell)"
        return f"SELECT {kept}, {cells} FROM {source}"

    def quoted(self, name: str) -> str:
        if "${" in name:
            raise ModelError(f"Spark would read {name_text(name)} as a variable. Rename it.")
        return super().quoted(name)

    def name_key(self, name: str) -> object:
        return name.lower()

    def days_between(self, later: str, earlier: str) -> str:
        return f"CAST(DATEDIFF({later}, {earlier}) AS DECIMAL(38, 0))"

    def exact_number(self, column: str, *, is_whole: bool) -> tuple[str, int]:
        # Spark drops decimals from a long product, but never a digit of a whole number.
        decimal = f"TRY_CAST(CAST({column} AS STRING) AS DECIMAL(30, 6))"
        return f"CAST({decimal} * {_MILLION} AS DECIMAL(38, 0))", _MILLION

    def time(self, text: str) -> str:
        return self.text(text)  # Spark has no type for times before 4.1.

    def time_of(self, column: str) -> str:
        return _padded_time(self.cast(column, "text"))

    def invalid_time_tests(self, column: str) -> list[str]:
        clock = "^[0-9]{1,2}:[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?$"
        return [f"{self.cast(column, 'text')} NOT RLIKE '{clock}'"]

    def verbatim(self, text: str) -> str:
        return f"STRING(BINARY({text}))"  # Spark 3 has no COLLATE.

    def text_of(self, column: str) -> str:
        return column

    def spelling_of(self, column: str, among: Sequence[str], trims: bool) -> str:
        return self._lowered(column, among, trims)

    def text(self, text: str) -> str:
        return super().text(text).replace("${", "\\u0024{")


_DIALECTS = {
    "sqlite": SQLite,
    "duckdb": DuckDB,
    "postgres": PostgreSQL,
    "postgresql": PostgreSQL,
    "spark": Spark,
}


def dialect_named(dialect: str, keep_case: bool = False) -> Dialect:
    require_choice("dialect", dialect.lower() if isinstance(dialect, str) else dialect, _DIALECTS)
    return _DIALECTS[dialect.lower()](keep_case)
