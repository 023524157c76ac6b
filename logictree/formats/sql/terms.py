"""Arithmetic with no division in it, which engines compute without rounding.

>>> debt, income = Cell("debt", 10**6), Cell("income", 10**6)
>>> print(spelt(Operation("-", (times(20, debt), times(9, income)))))
20 * debt - 9 * income
"""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from logictree.runtime.errors import LimitError

MAX_TERM_LENGTH = 1_000_000

_PRIME = 3_037_000_493
"""The largest prime whose square fits in 64 bits."""
_SQLITE_FUNCTIONS = {"min": "MIN", "max": "MAX"}


class Cell(NamedTuple):
    """SQL for an exact number, which needs no brackets."""

    text: str
    usual_limit: float = math.inf
    """A size that it does not pass in practice."""
    is_signed: bool = True


class Operation(NamedTuple):
    """`+`, `-`, `*`, `min` or `max` of two terms, or `abs` or `sign` of one."""

    operator: str
    operands: "tuple[Term, ...]"


Term: TypeAlias = int | Cell | Operation


def times(first: Term, second: Term) -> Term:
    if isinstance(first, int) and isinstance(second, int):
        return first * second
    if 1 in (first, second):
        return second if first == 1 else first
    return Operation("*", (first, second))


def is_signed(term: Term) -> bool:
    """Whether a term may be negative."""
    if isinstance(term, int):
        return term < 0
    if isinstance(term, Cell):
        return term.is_signed
    if term.operator == "abs" or (term.operator == "*" and term.operands[0] == term.operands[1]):
        return False
    return term.operator in ("-", "sign") or any(map(is_signed, term.operands))


def usual_limit(term: Term) -> float:
    """A size that neither the term nor any part of it passes in practice."""
    if isinstance(term, int):
        return max(abs(term), 1)
    if isinstance(term, Cell):
        return term.usual_limit
    if term.operator == "sign":
        return 1
    limits = map(usual_limit, term.operands)
    return math.prod(limits) if term.operator == "*" else sum(limits)


def spelt(term: Term, functions: Mapping[str, str] = _SQLITE_FUNCTIONS) -> str:
    """A term as SQL, given an engine's names for `min` and `max`."""
    if isinstance(term, int | Cell):
        return str(term) if isinstance(term, int) else term.text
    operator, texts = term.operator, [spelt(each, functions) for each in term.operands]
    if sum(map(len, texts)) > MAX_TERM_LENGTH:
        raise LimitError(
            f"An expression needs over {MAX_TERM_LENGTH:,} characters of SQL to be exact, which is "
            "the limit.",
            "Compute some of it as a column.",
        )
    if operator == "sign":  # Spark's own SIGN gives a double.
        return f"CASE WHEN {texts[0]} < 0 THEN -1 ELSE 1 END"
    if operator in ("abs", "min", "max"):
        return f"{functions.get(operator, 'ABS')}({', '.join(texts)})"
    left, right = term.operands
    if _tightness(left) < _tightness(term):
        texts[0] = f"({texts[0]})"
    if _tightness(right) <= _tightness(term):
        texts[1] = f"({texts[1]})"
    return f" {operator} ".join(texts)


def _tightness(term: Term) -> int:
    return {"+": 1, "-": 1, "*": 2}.get(term.operator, 3) if isinstance(term, Operation) else 3


def with_exact_sign(term: Term) -> str:
    """SQLite for a number that has the sign of a term, even if the term overflows 64 bits.

    On overflow SQLite goes on in doubles, which have the right sign unless the term is tiny beside
    its parts. A tiny term is its own remainder by a large prime, and remainders never overflow.
    """
    text, half = spelt(term), _PRIME // 2
    centred = f"({_remainder(term)} + {_PRIME + half}) % {_PRIME} - {half}"
    return f"CASE WHEN ABS(1.0 * ({text})) > 1e-14 * {_size(term)} THEN {text} ELSE {centred} END"


def _size(term: Term) -> str:
    """What a term would be if none of its parts cancelled, which bounds its rounding error."""
    if isinstance(term, int | Cell):
        return str(abs(term)) if isinstance(term, int) else f"ABS({term.text})"
    if term.operator == "sign":
        return "1"
    return f"({(' * ' if term.operator == '*' else ' + ').join(map(_size, term.operands))})"


def _remainder(term: Term) -> str:
    """SQL for a term modulo `_PRIME`, in which no part overflows."""
    if isinstance(term, int | Cell):
        return str(term % _PRIME) if isinstance(term, int) else f"({term.text} % {_PRIME})"
    if term.operator == "sign":
        return spelt(term)
    first, *others = map(_remainder, term.operands)
    if term.operator == "abs":
        return f"({spelt(Operation('sign', term.operands))} * {first})"
    if term.operator in ("min", "max"):
        first_wins = (" < " if term.operator == "min" else " > ").join(map(spelt, term.operands))
        return f"CASE WHEN {first_wins} THEN {first} ELSE {others[0]} END"
    return f"(({first} {term.operator} {others[0]}) % {_PRIME})"
