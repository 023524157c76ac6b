"""Propositional formulas whose atoms are conditions.

The constructors join conditions on one attribute into one condition, and nothing here recurses.
A named formula or score may be used many times, and each walk here visits it once.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from logictree.model.condition import Condition
from logictree.model.scores import COMPARISONS, in_whole_units
from logictree.model.values import name_text
from logictree.runtime.errors import ModelError

Connective: TypeAlias = Literal["not", "and", "xor", "or", "implies", "iff"]
_Result = TypeVar("_Result")

SCORES = ("count", "sum")
_LOOSENESS = {"": 0, "not": 1, "and": 2, "xor": 3, "or": 4, "implies": 5, "iff": 6}
_ARITY = {"not": 1, "implies": 2, "iff": 2, "let": 1, **dict.fromkeys(COMPARISONS, 1)}


@dataclass(frozen=True, eq=False, repr=False)
class Compound:
    """An operation and its operands.

    - A `Connective` has one operand for `not`, two for `implies` and `iff`, and else any number.
    - `let` gives its one operand a `name`.
    - A *score*, `count` or `sum`, adds up the `numbers` of its true operands, and may have a
      `name`. It is no formula by itself, but the one operand of a comparison.
    - A comparison, such as `>=`, holds a score against the one bound in `numbers`.
    """

    connective: str
    operands: "tuple[Formula, ...]"
    name: str = ""
    numbers: tuple[Decimal, ...] = ()

    def __str__(self) -> str:
        return name_text(self.name) if self.name else self.definition()

    def __repr__(self) -> str:
        return f"<Formula {self}>"

    def definition(self) -> str:
        """The rule text of the operation, in which named operands appear by name."""
        opened = replace(self, name="")
        return fold_nodes(opened, Condition.spelling, _spelling, into_names=False)[0]

    def __reduce__(self) -> tuple[Any, ...]:
        # pickle and deepcopy recurse on nested objects, so they get a flat list.
        return from_postfix, (postfix(self),)


class Operation(NamedTuple):
    """A Compound in postfix order, with the number of its operands."""

    connective: str
    operands: int
    name: str = ""
    numbers: tuple[Decimal, ...] = ()


Formula: TypeAlias = Condition | Compound
Step: TypeAlias = Condition | Operation | str
"""A condition, an operation, or the name of an operation that came before."""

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
    if not formula.operands and formula.connective in ("and", "or"):
        return FALSE if formula.connective == "and" else TRUE
    return formula.operands[0] if formula.connective == "not" else Compound("not", (formula,))


def named(name: str, formula: Formula) -> Compound:
    """The formula or score under a name, as `let` defines it."""
    if is_score(formula):
        return replace(cast(Compound, formula), name=name)
    return Compound("let", (formula,), name)


def score(terms: Iterable[Formula], points: Iterable[Decimal] | None = None) -> Compound:
    """The `sum` of the points of the true terms or, with no points, their `count`."""
    terms = tuple(terms)
    if points is None:
        return Compound("count", terms, numbers=(Decimal(1),) * len(terms))
    return Compound("sum", terms, numbers=tuple(points))


def is_score(formula: Formula) -> bool:
    return isinstance(formula, Compound) and formula.connective in SCORES


def score_against(total: Compound, sign: str, bound: Decimal) -> Compound:
    """The formula `total sign bound`, or a LimitError if its numbers are too long to add."""
    comparison = Compound(sign, (total,), numbers=(bound,))
    whole_numbers(comparison)
    return comparison


def whole_numbers(comparison: Compound) -> tuple[list[int], int, int]:
    """The points and the bound of a score's comparison as integers, and their common factor."""
    total = cast(Compound, comparison.operands[0])
    (*points, bound), scale = in_whole_units(total.numbers + comparison.numbers)
    return points, bound, scale


def _joined(
    connective: Connective,
    operands: Iterable[Formula],
    merge: Callable[[Condition, Condition], Condition],
) -> Formula:
    kept: list[Formula] = []
    tests: dict[str, tuple[int, list[Condition]]] = {}
    for operand in operands:
        for part in (
            operand.operands
            if isinstance(operand, Compound) and operand.connective == connective
            else (operand,)
        ):
            if isinstance(part, Compound):
                kept.append(part)
            elif (name := part.attribute.name) in tests:
                tests[name][1].append(part)
            else:
                tests[name] = len(kept), [part]
                kept.append(part)
    for place, alike in tests.values():
        # Merging in pairs keeps `x = 1 or x = 2 or ...` from costing the square of its length.
        while len(alike) > 1:
            alike = [*map(merge, alike[::2], alike[1::2]), *alike[len(alike) & ~1 :]]
        kept[place] = alike[0]
    return kept[0] if len(kept) == 1 else Compound(connective, tuple(kept))


def fold_nodes(
    formula: Formula,
    on_condition: Callable[[Condition], _Result],
    on_node: Callable[[Compound, list[_Result]], _Result],
    *,
    into_names: bool = True,
    known: dict[Compound, _Result] | None = None,
) -> _Result:
    """The result of applying `on_condition` and `on_node` to a formula from the bottom up.

    A named node is computed once and kept in `known`, which several calls may share. Without
    `into_names`, it is given no operands.
    """
    known = {} if known is None else known
    results: list[_Result] = []
    pending: list[tuple[Formula, int | None]] = [(formula, None)]
    while pending:
        part, first = pending.pop()
        if isinstance(part, Condition):
            results.append(on_condition(part))
        elif first is not None:
            results[first:] = [on_node(part, results[first:])]
            if part.name:
                known[part] = results[-1]
        elif part.name and part in known:
            results.append(known[part])
        else:
            pending.append((part, len(results)))
            if into_names or not part.name:
                pending.extend((operand, None) for operand in reversed(part.operands))
    return results[0]


def postfix(formula: Formula, listed: dict[str, Compound] | None = None) -> list[Step]:
    """The formula as a flat list, in which each operation follows its operands.

    A named node that is `listed` already, here or by an earlier call, appears as its name.
    """
    listed = {} if listed is None else listed
    steps: list[Step] = []
    pending: list[Formula | Operation] = [formula]
    while pending:
        part = pending.pop()
        if not isinstance(part, Compound):
            steps.append(part)
        elif listed.get(part.name) is part:
            steps.append(part.name)
        else:
            if part.name:
                listed[part.name] = part
            pending.append(Operation(part.connective, len(part.operands), part.name, part.numbers))
            pending.extend(reversed(part.operands))
    return steps


def from_postfix(steps: Iterable[Step], names: dict[str, Compound] | None = None) -> Formula:
    """The formula that `postfix` lists. `names` holds the named nodes of earlier calls."""
    names = {} if names is None else names
    stack: list[Formula] = []
    for step in steps:
        if isinstance(step, Condition):
            stack.append(step)
        elif isinstance(step, str):
            if step not in names:
                raise ModelError(f"{name_text(step)} is used before it is defined.")
            stack.append(names[step])
        else:
            first = len(stack) - step.operands
            node = _checked_compound(step, tuple(stack[max(first, 0) :]))
            if node.name:
                names[node.name] = node
            stack[first:] = [node]
    if len(stack) != 1:
        raise ModelError("Its steps do not make one formula.")
    return stack[0]


def _checked_compound(step: Operation, operands: tuple[Formula, ...]) -> Compound:
    connective, compares = step.connective, step.connective in COMPARISONS
    if not connective or connective not in (*_LOOSENESS, *_ARITY, *SCORES):
        raise ModelError(f'"{connective[:40]}" is not a connective.')
    if not step.operands == len(operands) == _ARITY.get(connective, step.operands):
        raise ModelError(f'"{connective}" has the wrong number of operands.')
    if (
        len(step.numbers) != (len(operands) if connective in SCORES else compares)
        or (connective == "count" and set(step.numbers) - {Decimal(1)})
        or (connective not in SCORES and bool(step.name) != (connective == "let"))
        or any(is_score(operand) != compares for operand in operands)
    ):
        raise ModelError(f'"{connective}" has the wrong name, numbers or kind of operand.')
    return Compound(connective, operands, step.name, step.numbers)


def nodes_in(formulas: Iterable[Formula]) -> Iterator[Formula]:
    """Every part of the formulas, from the top down and left to right; a named one only once."""
    seen: set[Compound] = set()
    pending = list(formulas)[::-1]
    while pending:
        part = pending.pop()
        if isinstance(part, Compound):
            if part in seen:
                continue
            if part.name:
                seen.add(part)
            pending.extend(reversed(part.operands))
        yield part


def conditions_in(*formulas: Formula) -> Iterator[Condition]:
    """Every condition, left to right."""
    return (part for part in nodes_in(formulas) if isinstance(part, Condition))


def definitions_in(formulas: Iterable[Formula]) -> list[Compound]:
    """The named formulas and scores in use, each after those that it uses."""
    known: dict[Compound, None] = {}
    for formula in formulas:
        fold_nodes(formula, lambda _: None, lambda *_: None, known=known)
    found: dict[str, Compound] = {}
    for node in known:
        first = found.setdefault(node.name, node)
        if first is not node and first.definition() != node.definition():
            raise ModelError(f"{name_text(node.name)} is defined in two ways.")
    return list(found.values())


def map_conditions(
    formula: Formula,
    change: Callable[[Condition], Formula],
    known: dict[Compound, Formula] | None = None,
) -> Formula:
    """The same formula with each condition replaced. `known` is as in `fold_nodes`."""

    def rebuilt(node: Compound, parts: list[Formula]) -> Formula:
        return Compound(node.connective, tuple(parts), node.name, node.numbers)

    return fold_nodes(formula, change, rebuilt, known=known)


def truth(
    formula: Formula,
    points: Mapping[str, NDArray[np.float64]],
    rows: int,
    known: dict[Compound, Any] | None = None,
) -> NDArray[np.bool_]:
    """The formula's value on each row, given each tested attribute's column of points.

    A score's value is the list of the values of its terms. `known` is as in `fold_nodes`.
    """

    def combine(node: Compound, parts: list[Any]) -> Any:
        connective = node.connective
        if connective in ("and", "or", "xor"):
            join = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}[connective]
            return reduce(join, parts, np.full(rows, connective == "and"))
        if connective in COMPARISONS:
            weights, bound, _ = whole_numbers(node)
            total = sum(map(operator.mul, weights, parts[0]), np.zeros(rows, dtype=np.int64))
            return COMPARISONS[connective](total, bound)
        if connective == "implies":
            return ~parts[0] | parts[1]
        if connective == "iff":
            return ~(parts[0] ^ parts[1])
        if connective == "not":
            return ~parts[0]
        return parts[0] if connective == "let" else parts

    def matches(test: Condition) -> NDArray[np.bool_]:
        return test.matches(points[test.attribute.name])

    return fold_nodes(formula, matches, combine, known=known)


def _spelling(node: Compound, parts: list[tuple[str, str]]) -> tuple[str, str]:
    """The rule text of a node, and the connective at its top."""
    connective = node.connective
    if node.name:
        return name_text(node.name), ""
    if connective == "let":
        return parts[0]
    if connective in COMPARISONS:
        return f"{parts[0][0]} {connective} {node.numbers[0]:f}", ""
    if connective in SCORES:
        worths = (f"{points:f} if " if connective == "sum" else "" for points in node.numbers)
        terms = (worth + text for worth, (text, _) in zip(worths, parts, strict=True))
        return f"{connective}({', '.join(terms)})", ""
    if not parts:
        return ("true" if connective == "and" else "false"), ""

    def bracketed(text: str, inner: str) -> str:
        is_chain = inner == connective and inner in ("and", "or")
        return text if is_chain or _LOOSENESS[inner] < _LOOSENESS[connective] else f"({text})"

    texts = [bracketed(*part) for part in parts]
    if connective == "not":
        return f"not {texts[0]}", connective
    return f" {connective} ".join(texts), connective
