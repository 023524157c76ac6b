"""Names and values as they are written, read from their tokens."""

import math
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from lark import Token

from logictree.language.mistakes import MistakeError, shortened
from logictree.model.scales import SCALES
from logictree.model.values import Value
from logictree.runtime.errors import note

_ESCAPE = re.compile(r"(\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "`": "`", "'": "'"} | dict.fromkeys(
    '"“”„', '"'
)
# Word processors and web pages put these in place of the plain characters.
_PLAIN_SPACES = str.maketrans("\u00a0\u202f", "  ")
_PLAIN_NUMBER = str.maketrans("−–", "--", "$£,")
PLAIN_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SUBSCRIPTED = re.compile(r"[^\W\d_₀-₉][₀-₉]+")
_LEADING_ZERO = re.compile(r"[-+]?0[0-9]")
_CALENDAR_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")

QUOTED = (
    r'"(?:[^"\\\n]|\\.)*+"|[“”„](?:[^"“”„\\\n]|\\.)*+["“”]|`(?:[^`\\\n]|\\.)*+`'
    # After a variable or a bracket, a single quote is a prime.
    r"|(?<![\w)\]}'’])['‘](?:[^'‘’\\\n]|\\.|'')*+['’]"
)
"""The pattern of a name or a value in quotes of any kind."""
VARIABLE = re.compile(r"[^\W\d_](?:_?[0-9]+)?")
"""A name as a logic course writes it: one letter, with any digits."""


class Term(NamedTuple):
    """A name or a value. `form` is its terminal in the grammar, `start` and `end` offsets."""

    value: Value
    form: str
    start: int
    end: int
    text: str = ""
    """Its spelling or, where a constant's name stands, that of the constant's value."""

    @property
    def can_be_name(self) -> bool:
        return self.form in ("WORD", "QUOTED_NAME")


def read_term(token: Token) -> Term:
    start, end = token.start_pos or 0, token.end_pos or 0
    return Term(_READERS[token.type](token.value, start), token.type, start, end, token.value)


def as_name(term: Term) -> Term:
    """The term as a name, in which a variable's subscript, as in x₁, is plain digits."""
    if term.text.isascii():
        return term
    if term.form == "WORD" and _SUBSCRIPTED.fullmatch(word := str(term.value)):
        return term._replace(value=word.translate(PLAIN_DIGITS))
    return term


def plain_number(term: Term) -> str:
    """A number's text as it was written, but with a plain minus and no currency sign or commas."""
    return term.text.translate(_PLAIN_NUMBER)


def decimal_of(term: Term) -> Decimal:
    """The exact value of a number, in which 45% is 0.45."""
    return _decimal(plain_number(term))


def as_date_or_time(term: Term) -> Term:
    """Quoted text as the date or the time that it spells, as SQL has them; any other as it is."""
    text = str(term.value)
    if term.form == "TEXT" and _CALENDAR_DAY.fullmatch(text):
        return term._replace(value=_read_date(text, term.start), form="DATE")
    if term.form == "TEXT" and re.fullmatch(r"[0-9]{1,2}(:[0-9]{2}){1,2}", text):
        return term._replace(value=_read_time(text, term.start), form="TIME")
    return term


def _decimal(text: str) -> Decimal:
    return Decimal(text[:-1]).scaleb(-2) if text.endswith("%") else Decimal(text)


def _read_word(text: str, start: int) -> str:
    if text.isascii() and text.isidentifier():
        return text
    word = unicodedata.normalize("NFC", text)
    if word.translate(PLAIN_DIGITS).replace(".", "_").isidentifier():
        return word
    plain = text.translate(PLAIN_DIGITS).replace(".", "_")
    odd = next((at for at, each in enumerate(plain) if not f"a{each}".isidentifier()), 0)
    remedy = 'A value that holds it goes in "double quotes".'
    raise MistakeError(start + odd, f"{character_name(text[odd])} cannot stand here. {remedy}")


def character_name(character: str) -> str:
    """A character as a message names it, even if it is invisible."""
    if character.isprintable() and not unicodedata.combining(character):
        return f"The character {character}"
    return f"The invisible character U+{ord(character):04X}"


def _read_quoted(text: str, start: int) -> str:
    pieces, offset = [], start + 1
    for index, piece in enumerate(_ESCAPE.split(text[1:-1])):
        if index % 2:
            pieces.append(_unescaped(piece, offset))
        else:
            plain = unicodedata.normalize("NFC", piece).translate(_PLAIN_SPACES)
            pieces.append(plain.replace("''", "'") if text[0] == "'" else plain)
        offset += len(piece)
    return "".join(pieces)


def note_plain_spaces(tokens: Iterable[str]) -> None:
    """Give a note if a non-breaking space in quotes was read as a plain space."""
    for text in tokens:
        if (plain := text.translate(_PLAIN_SPACES)) != text:
            note(
                f"A non-breaking space in {shortened(plain)} is read as a plain space. "
                "If the data has it too, write \\u00a0 (or \\u202f for a narrow one)."
            )
            return


def _unescaped(escape: str, start: int) -> str:
    if escape[1:] in _ESCAPED:
        return _ESCAPED[escape[1:]]
    if len(escape) > 2 and int(escape[2:], 16) <= sys.maxunicode:
        return chr(int(escape[2:], 16))
    raise MistakeError(
        start, f"{shortened(escape)} is not an escape. For a backslash itself, write two: \\\\."
    )


def _read_number(text: str, start: int) -> int | float:
    text = text.translate(_PLAIN_NUMBER)
    if _LEADING_ZERO.match(text):
        shown = shortened(text)
        raise MistakeError(
            start,
            f'{shown} has a leading zero. Write "{shown}" in quotes if it is a code, or drop the '
            "zero if it is a number.",
        )
    if not math.isfinite(number := float(text.removesuffix("%"))):
        raise MistakeError(start, f"{shortened(text)} is too large for a number.")
    if text.endswith("%"):
        return float(_decimal(text)) if number else 0.0
    return int(text) if text.lstrip("+-").replace("_", "").isdigit() else number


def _read_date(text: str, start: int) -> date:
    try:
        return date.fromisoformat(text.rstrip("'")[-10:])  # SQL writes DATE '2024-03-01'.
    except ValueError:
        raise MistakeError(
            start, f"{text} is not in the calendar. A date is written year-month-day."
        ) from None


def _read_time(text: str, start: int) -> Value:
    try:
        return SCALES["time"].read(text)
    except ValueError:
        raise MistakeError(
            start, f"{text} is not a time of day, which runs from 00:00 to 23:59:59."
        ) from None


_READERS: dict[str, Callable[[str, int], Value]] = {
    "WORD": _read_word,
    "QUOTED_NAME": _read_quoted,
    "TEXT": _read_quoted,
    "NUMBER": _read_number,
    "DATE": _read_date,
    "TIME": _read_time,
    "MISSING": lambda _text, _start: "missing",
    "TRUE": lambda _text, _start: True,
    "FALSE": lambda _text, _start: False,
}
