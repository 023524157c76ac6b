"""Values and names: how they compare, and how rule text spells them."""

import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date, time
from fractions import Fraction
from typing import TypeAlias

Category: TypeAlias = str | int | bool
Value: TypeAlias = str | int | bool | float | date | time
Outcome: TypeAlias = str | int | bool | float
Row: TypeAlias = dict[str, Value | None]

RESERVED_WORDS = frozenset(
    {"attribute", "target", "if", "then", "else", "not", "and", "or", "xor", "implies", "iff"}
    | {"in", "is", "missing", "true", "false"}
)
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
# Word processors put these in place of straight quotes, so the parser reads them as quotes.
_CURLY_QUOTES = "“”„"


def value_key(value: Value) -> tuple[int, Value]:
    """A key to sort and look up values by. Python alone would take 1 and True for the same.

    >>> sorted(["b", 10, True, 9, "B"], key=value_key)
    [True, 9, 10, 'B', 'b']
    """
    return (0 if isinstance(value, bool) else 2 if isinstance(value, str) else 1), value


def distinct_categories(values: Iterable[Category]) -> tuple[Category, ...]:
    """The distinct values in the order given."""
    return tuple({value_key(value): value for value in values}.values())


def sorted_categories(values: Iterable[Category]) -> tuple[Category, ...]:
    """The distinct values in their natural order."""
    by_key = {value_key(value): value for value in values}
    return tuple(by_key[key] for key in sorted(by_key))


def number_text(number: float) -> str:
    """The shortest digits that read back to the same double.

    >>> number_text(3.0), number_text(0.1 + 0.2), number_text(5.1e-07)
    ('3', '0.30000000000000004', '5.1e-07')
    """
    return repr(float(number) + 0.0).removesuffix(".0")


def percent_text(share: float | Fraction, precision: str = ".0f") -> str:
    """A share as a percentage in a format's precision. It reads 0% or 100% only if it is so.

    >>> percent_text(2 / 3), percent_text(0.999), percent_text(0.001), percent_text(1)
    ('67%', '>99%', '<1%', '100%')
    >>> percent_text(1 / 3, ".1f"), percent_text(0.5, ".1f"), percent_text(1e-4, ".1f")
    ('33.3%', '50%', '<0.1%')
    >>> percent_text(1 / 30_000, ".3g"), percent_text(0.99999, ".3g")
    ('0.00333%', '>99.9%')
    """
    rounded = float(format(float(100 * share), precision))
    digits, is_fixed = int(precision[1:-1]), precision.endswith("f")
    if rounded == 0 < share:
        return f"<{10.0 ** -(digits if is_fixed else 300):g}%"
    if rounded == 100 and share < 1:
        return f">{100 - 10.0 ** -(digits if is_fixed else digits - 2):g}%"
    return f"{rounded:g}%"


def plain_text(value: Value | None) -> str:
    """A value as a table's cell shows it, with no quotes."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, time):
        return value.isoformat("auto" if value.second or value.microsecond else "minutes")
    return number_text(value) if isinstance(value, float) else str(value)


def value_text(value: Value | None) -> str:
    """A value as rule text spells it.

    >>> print(*map(value_text, ["Full", "0-10", "007", 7, True, "true", None]))
    Full "0-10" "007" 7 true "true" missing
    """
    if value is None:
        return "missing"
    return _word_or_quoted(value, '"') if isinstance(value, str) else plain_text(value)


def name_text(name: str) -> str:
    """A name as rule text spells it.

    >>> print(name_text("Patrons"), name_text("Fri/Sat"), name_text("not"))
    Patrons `Fri/Sat` `not`
    """
    return _word_or_quoted(name, "`")


def some_of(texts: Sequence[str], most: int = 5) -> str:
    """The first texts, and a count of the rest.

    >>> some_of(["a", "b", "c", "d"], most=2)
    'a, b and 2 more'
    """
    more = len(texts) - most
    listed = ", ".join(texts[:most])
    return f"{listed} and {more:,} more" if more > 0 else listed


def either(words: list[str]) -> str:
    """The words as a list of alternatives.

    >>> either([".json", ".rules", ".pmml"])
    '.json, .rules or .pmml'
    """
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def row_text(row: Row) -> str:
    """A row as messages show it.

    >>> row_text({"Patrons": "Full", "bill": None})
    'Patrons = Full, bill is missing'
    """
    cells = (
        f"{name_text(name)} {'is' if value is None else '='} {value_text(value)}"
        for name, value in row.items()
    )
    return ", ".join(cells) or "any row"


def _word_or_quoted(text: str, quote: str) -> str:
    # The parser composes accents, so text that is not composed keeps its form through escapes.
    composed = unicodedata.is_normalized("NFC", text)
    if composed and text.isidentifier() and text.lower() not in RESERVED_WORDS:
        return text
    return quote + "".join(_escaped(character, quote, composed) for character in text) + quote


def _escaped(character: str, quote: str, composed: bool) -> str:
    if character == quote:
        return "\\" + quote
    if character in _ESCAPES:
        return _ESCAPES[character]
    if (
        character.isprintable()
        and character not in _CURLY_QUOTES
        and (composed or character.isascii())
    ):
        return character
    point = ord(character)
    return f"\\u{point:04x}" if point <= 0xFFFF else f"\\U{point:08x}"
