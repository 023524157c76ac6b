"""Propositional formulas whose atoms are conditions.

The constructors join conditions on one attribute into one condition, and nothing here recurses.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from logictree.model.condition import Condition
from logictree.model.errors import ModelError

Connective: TypeAlias = Literal["not", "and", "xor", "or", "implies", "iff"]
_Result = TypeVar("_Result")

_LOOSENESS = {"": 0, "not": 1, "and": 2, "xor": 3, "or": 4, "implies": 5, "iff": 6}


@dataclass(frozen=True, eq=False, repr=False)
class Compound:
    """A connective and its operands: one for `not`, two for `implies` and `iff`, else any."""

    connective: Connective
    operands: "tuple[Formula, ...]"

    def __str__(self) -> str:
        return fold(self, Condition.spelling, _spelling)[0]

    def __repr__(self) -> str:
        return f"<Formula {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # pickle and deepcopy recurse on nested objects, so they get a flat list.
        return from_postfix, (postfix(self),)


Formula: TypeAlias = Condition | Compound
Step: TypeAlias = Condition | tuple[Connective, int]
"""A condition, or a connective with the number of its operands."""

TRUE = Compound("and", ())
FALSE = Compound("or", ())


def all_of(operands: Iterable[Formula]) -> Formula:
    """The conjunction, with one condition per attribute."""
    return _joined("and", operands, operator.and_)


def any_of(operands: Iterable[Formula]) -> Formula:
    """The disjunction, with one condition per attribute."""
    return _joined("or", operands, operator.or_)


def negation(formula: Formula) -> Formula:
    if isinstance(formula, Condition):
        return ~formula
    if not formula.operands:
        return FALSE if formula.connective == "and" else TRUE
    return formula.operands[0] if formula.connective == "not" else Compound("not", (formula,))


def _joined(
    connective: Connective,
    operands: Iterable[Formula],
    merge: Callable[[Condition, Condition], Condition],
) -> Formula:
    kept: list[Formula] = []
    tests: dict[str, tuple[int, list[Condition]]] = {}
    for operand in operands:
        nested = isinstance(operand, Compound) and operand.connective == connective
        for part in operand.operands if isinstance(operand, Compound) and nested else (operand,):
            if isinstance(part, Compound):
                kept.append(part)
            elif part.attribute.name in tests:
                tests[part.attribute.name][1].append(part)
            else:
                tests[part.attribute.name] = len(kept), [part]
                kept.append(part)
    for place, alike in tests.values():
        # Merging in pairs keeps `x = 1 or x = 2 or ...` from costing the square of its length.
        while len(alike) > 1:
            alike = [*map(merge, alike[::2], alike[1::2]), *alike[len(alike) & ~1 :]]
        kept[place] = alike[0]
    return kept[0] if len(kept) == 1 else Compound(connective, tuple(kept))


def fold(
    formula: Formula,
    on_condition: Callable[[Condition], _Result],
    on_compound: Callable[[Connective, list[_Result]], _Result],
) -> _Result:
    """Compute a result from the conditions up, left to right."""
    results: list[_Result] = []
    pending: list[tuple[Formula, bool]] = [(formula, False)]
    while pending:
        part, operands_done = pending.pop()
        if isinstance(part, Condition):
            results.append(on_condition(part))
        elif operands_done:
            first = len(results) - len(part.operands)
            results[first:] = [on_compound(part.connective, results[first:])]
        else:
            pending.append((part, True))
            pending.extend((operand, False) for operand in reversed(part.operands))
    return results[0]


def postfix(formula: Formula) -> list[Step]:
    """The formula as a flat list, in which each connective follows its operands."""
    steps: list[Step] = []
    fold(formula, steps.append, lambda connective, parts: steps.append((connective, len(parts))))
    return steps


def from_postfix(steps: Iterable[Step]) -> Formula:
    """The formula that `postfix` lists."""
    stack: list[Formula] = []
    for step in steps:
        if isinstance(step, Condition):
            stack.append(step)
        elif (first := len(stack) - step[1]) >= 0:
            stack[first:] = [Compound(step[0], tuple(stack[first:]))]
        else:
            raise ModelError(f'"{step[0]}" has the wrong number of operands.')
    if len(stack) != 1:
        raise ModelError("Its steps do not make one formula.")
    return stack[0]


def conditions_in(formula: Formula) -> Iterator[Condition]:
    """Every condition, left to right."""
    pending = [formula]
    while pending:
        part = pending.pop()
        if isinstance(part, Condition):
            yield part
        else:
            pending.extend(reversed(part.operands))


def map_conditions(formula: Formula, change: Callable[[Condition], Formula]) -> Formula:
    """The same formula with each condition replaced."""
    return fold(formula, change, lambda connective, parts: Compound(connective, tuple(parts)))


def truth(
    formula: Formula, points: Mapping[str, NDArray[np.float64]], rows: int
) -> NDArray[np.bool_]:
    """The formula's value on each row, given each tested attribute's column of points."""

    def combine(connective: Connective, parts: list[NDArray[np.bool_]]) -> NDArray[np.bool_]:
        if connective == "not":
            return ~parts[0]
        if connective == "implies":
            return ~parts[0] | parts[1]
        if connective == "iff":
            return ~(parts[0] ^ parts[1])
        join = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}[connective]
        return reduce(join, parts, np.full(rows, connective == "and"))

    return fold(formula, lambda test: test.matches(points[test.attribute.name]), combine)


def _spelling(connective: Connective, parts: list[tuple[str, str]]) -> tuple[str, str]:
    if not parts:
        return ("true" if connective == "and" else "false"), ""

    def bracketed(text: str, inner: str) -> str:
        needless = _LOOSENESS[inner] < _LOOSENESS[connective] or inner == connective in (
            "and",
            "or",
        )
        return text if needless else f"({text})"

    texts = [bracketed(*part) for part in parts]
    if connective == "not":
        return f"not {texts[0]}", connective
    return f" {connective} ".join(texts), connective
