"""SQL's conditions as formulas. Its logic has three values, so each gives two formulas."""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from sqlglot import exp

from logictree.formats.sql.operands import Node, Operand, nocase, operand, unreadable
from logictree.model.condition import Condition
from logictree.model.formula import (
    FALSE,
    TRUE,
    Compound,
    Formula,
    all_of,
    any_of,
    negation,
    score,
    score_against,
)
from logictree.model.scores import COMPARISONS
from logictree.model.values import plain_text
from logictree.runtime.errors import LimitError, ModelError

MAX_CONDITIONS = 1_000_000

_SIGNS = {exp.EQ: "=", exp.NEQ: "!=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_MIRRORED = str.maketrans("<>", "><")


class Truth(NamedTuple):
    """Where a condition is TRUE and where it is FALSE. Anywhere else it is NULL."""

    true: Formula
    false: Formula
    is_known: bool
    """Whether it is never NULL."""
    size: int = 1

    def __invert__(self) -> "Truth":
        return self._replace(true=self.false, false=self.true)


def known(formula: Formula, size: int = 1) -> Truth:
    return Truth(formula, negation(formula), True, size)


NULL = Truth(FALSE, FALSE, False)


class Atom(NamedTuple):
    """A column against constants: `=` one of them, in order with one, or with none, `is null`."""

    node: Node
    subject: Operand
    sign: str
    values: tuple[Any, ...] = ()


class Predicates:
    """Reads conditions. `passing` gives the values, other than NULL, on which an atom holds."""

    def __init__(self, dialect: str, passing: Callable[[Atom], Condition]) -> None:
        self._dialect, self._passing = dialect, passing

    def truth(self, node: Node) -> Truth:
        node = node.unnest()
        found = self._plain_truth(node)
        if found.size > MAX_CONDITIONS:
            raise LimitError(f"a condition stands for over {MAX_CONDITIONS:,} comparisons.")
        return ~found if node.args.get("negate") else found

    def _plain_truth(self, node: Node) -> Truth:
        if isinstance(node, exp.Not):
            return ~self.truth(node.this)
        if isinstance(node, exp.And):
            return _all([self.truth(part) for part in node.flatten()])
        if isinstance(node, exp.Or):
            return ~_all([~self.truth(part) for part in node.flatten()])
        if type(node) in _SIGNS:
            return self.compared(node, node.this, _SIGNS[type(node)], node.expression)
        if isinstance(node, exp.Between) and not node.args.get("symmetric"):
            ends = ((">=", node.args["low"]), ("<=", node.args["high"]))
            return _all([self.compared(node, node.this, sign, end) for sign, end in ends])
        if isinstance(node, exp.In) and node.expressions:
            return self._atom(node, self._operand(node.this), "=", node.expressions)
        if isinstance(node, exp.Is | exp.NullSafeEQ | exp.NullSafeNEQ):
            same = self._is_same(node)
            return ~same if isinstance(node, exp.NullSafeNEQ) else same
        if isinstance(node, exp.IsNan):
            return self._never(node, self._operand(node.this))
        if isinstance(node, exp.Coalesce) and len(node.expressions) == 1:
            first, fill = self.truth(node.this), self.truth(node.expressions[0])
            if fill.true is not TRUE and fill.false is not TRUE:
                raise unreadable(node)
            return known(first.true if fill.false is TRUE else negation(first.false), first.size)
        flag = self._operand(node)
        if flag.value not in (None, 0, 1):
            raise unreadable(node, "is a value, not a condition. For a list, write x IN (1, 2)")
        return self._atom(node, flag, "=", [exp.true()])

    def compared(self, node: Node, left: Node, sign: str, right: Node) -> Truth:
        """The truth of `left sign right`, which is part of `node`."""
        left, right = left.unnest(), right.unnest()
        if sign in ("=", "!=") and (_is_condition(left) or _is_condition(right)):
            differ = _parity([self.truth(left), self.truth(right)])
            return ~differ if sign == "=" else differ
        if isinstance(left, exp.Add | exp.Sub | exp.Mod):
            return self._score(node, left, sign, self._operand(right))
        subject = self._operand(left)
        if subject.column is None and (other := self._operand(right)).column:
            subject, right, sign = other, left, sign.translate(_MIRRORED)
        if sign == "!=":
            return ~self._atom(node, subject, "=", [right])
        return self._atom(node, subject, sign, [right])

    def _operand(self, node: Node) -> Operand:
        return operand(node, self._dialect)

    def _atom(self, node: Node, subject: Operand, sign: str, others: list[Node]) -> Truth:
        constants = [self._operand(other) for other in others]
        if any(each.column for each in constants):
            cause = (
                "compares two columns. Compute it as a column first, or put text in 'single quotes'"
            )
            raise unreadable(node, cause if subject.column else "")
        if any(each.ignores_case for each in constants):
            subject = subject._replace(ignores_case=True)
        values = tuple(each.value for each in constants if each.value is not None)
        if any(isinstance(value, float) and math.isnan(value) for value in values):
            if sign != "=" or len(constants) > 1:
                raise unreadable(node)
            return self._never(node, subject)
        atom = Atom(node, subject, sign, values)
        fixed = subject.value is not None and holds(atom, subject.value)
        if subject.column is None:
            found = NULL if subject.value is None else known(TRUE if fixed else FALSE)
        elif not values:
            found = NULL
        else:
            true = self._passing(atom).with_missing(fixed)
            false = (~true).with_missing(subject.value is not None and not fixed)
            found = Truth(true, false, (true | false).is_full)
        # Beside a NULL, what is not found in a list may yet be in it.
        return (
            found if len(values) == len(constants) else found._replace(false=FALSE, is_known=False)
        )

    def _is_null(self, node: Node, subject: Operand) -> Formula:
        if subject.column is None or subject.value is not None:
            return TRUE if subject.value is None else FALSE
        return self._passing(Atom(node, subject, "=")).with_missing(True)

    def _never(self, node: Node, subject: Operand) -> Truth:
        """A test for NaN. No number is one, since a NaN counts as a blank."""
        null = self._is_null(node, subject)
        return Truth(FALSE, negation(null), isinstance(null, Condition) and null.is_empty)

    def _is_same(self, node: Node) -> Truth:
        left, right = node.this.unnest(), node.expression.unnest()
        if not isinstance(right, exp.Null):
            same = self.compared(node, left, "=", right)
            if not (isinstance(right, exp.Boolean) or self._operand(right).value is not None):
                raise unreadable(node)
            return known(same.true, same.size)
        if _is_condition(left):
            inner = self.truth(left)
            return known(negation(any_of([inner.true, inner.false])), 2 * inner.size)
        return known(self._is_null(node, self._operand(left)))

    def _score(self, node: Node, total: Node, sign: str, bound: Operand) -> Truth:
        """Points for conditions, added up and compared with a number, or tested for being odd."""
        is_parity = isinstance(total, exp.Mod)
        try:
            terms = list(self._terms(total.this if is_parity else total))
        except ModelError:
            raise unreadable(node) from None
        if bound.column or type(bound.value) not in (int, float):
            raise unreadable(node)
        truths, points = [truth for truth, _ in terms], [points for _, points in terms]
        if is_parity:
            is_odd = total.expression.name == "2" and set(points) == {1} and bound.value in (0, 1)
            if not is_odd or sign not in ("=", "!="):
                raise unreadable(node)
            return _parity(truths) if (sign == "=") == (bound.value == 1) else ~_parity(truths)
        added = score([truth.true for truth in truths], points)
        return _where_known(score_against(added, sign, Decimal(str(bound.value))), truths)

    def _terms(self, total: Node) -> Iterator[tuple[Truth, Decimal]]:
        pending = [(total, 1)]
        while pending:
            node, factor = pending.pop()
            node = node.unnest()
            if isinstance(node, exp.Add | exp.Sub):
                other = -factor if isinstance(node, exp.Sub) else factor
                pending += [(node.expression, other), (node.this, factor)]
            elif isinstance(node, exp.Cast) and node.is_type(*exp.DataType.INTEGER_TYPES):
                # A cast column may hold any number, unlike a cast condition.
                if isinstance(node.this, exp.Column):
                    raise unreadable(node)
                yield self.truth(node.this), Decimal(factor)
            elif isinstance(node, exp.Case) and len(node.args["ifs"]) == 1 and not node.this:
                when = node.args["ifs"][0]
                points, rest = (
                    self._operand(e)
                    for e in (when.args["true"], node.args["default"] or exp.null())
                )
                # Engines differ on whether 0.1 + 0.2 is 0.3, so only whole points are read.
                if points.column or rest.column or type(points.value) is not int or rest.value != 0:
                    raise unreadable(node)
                truth = self.truth(when.this)
                yield known(truth.true, truth.size), Decimal(factor * points.value)
            else:
                raise unreadable(node)


def holds(atom: Atom, value: Any) -> bool:
    """Whether an atom holds where its subject, with its functions applied, has a value."""
    if atom.sign == "=":
        fold = nocase if atom.subject.ignores_case else str
        return any(_is_equal(value, other, fold) for other in atom.values)
    if isinstance(value, str):
        raise unreadable(atom.node, "puts text in order, which depends on a collation")
    try:
        return any(COMPARISONS[atom.sign](value, other) for other in atom.values)
    except TypeError:
        raise unreadable(atom.node, "compares values of two kinds") from None


def _is_equal(one: Any, other: Any, fold: Callable[[str], str]) -> bool:
    """Engines convert one side to the other's type, so 1, '1' and TRUE are one value."""
    if isinstance(one, str) or isinstance(other, str):
        return fold(plain_text(one)) == fold(plain_text(other))
    return bool(one == other)


def _is_condition(node: Node) -> bool:
    inner = node.this.unnest() if isinstance(node, exp.Coalesce) else node
    is_flag = isinstance(node, exp.Coalesce) and isinstance(node.expressions[-1], exp.Boolean)
    return is_flag or isinstance(inner, exp.Predicate | exp.Connector | exp.Not | exp.IsNan)


def _all(parts: list[Truth]) -> Truth:
    true, false = all_of(part.true for part in parts), any_of(part.false for part in parts)
    return Truth(true, false, all(part.is_known for part in parts), sum(p.size for p in parts))


def _parity(parts: list[Truth]) -> Truth:
    return _where_known(Compound("xor", tuple(part.true for part in parts)), parts)


def _where_known(formula: Formula, parts: list[Truth]) -> Truth:
    """A formula over where the parts are TRUE, which is NULL wherever one of them is."""
    unsure = [part for part in parts if not part.is_known]
    sure = [any_of([part.true, part.false]) for part in unsure]
    size = sum(part.size for part in parts) + 2 * sum(part.size for part in unsure)
    return Truth(all_of([formula, *sure]), all_of([negation(formula), *sure]), not unsure, size)
