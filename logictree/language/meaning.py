"""From syntax to formulas over conditions, once every name has its attribute."""

from collections.abc import Mapping
from decimal import Decimal
from typing import cast

from logictree.language.declarations import unlisted, value_of
from logictree.language.inference import NEEDS_ORDER
from logictree.language.limits import require_shallow, require_small
from logictree.language.mistakes import MistakeError, placed, shortened
from logictree.language.operands import Operands
from logictree.language.syntax import ORDERS, Arithmetic, Join, Node, Side, Test
from logictree.language.terms import Term, decimal_of
from logictree.model.condition import Condition, compare, is_missing, one_of
from logictree.model.expression import MIRRORED, TEXT_TESTS, require_short
from logictree.model.formula import (
    SCORES,
    Compound,
    Formula,
    all_of,
    any_of,
    is_score,
    named,
    negation,
    score,
    score_against,
)
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS, in_whole_units
from logictree.model.values import Value, name_text, value_text


class Meanings:
    """The formula of each node. The words of each test must have been settled."""

    def __init__(
        self, attributes: Mapping[str, Attribute], defined: Mapping[str, Compound] | None = None
    ) -> None:
        self.defined = dict(defined or {})
        """The named formulas and scores."""
        self.operands = Operands(attributes, self.defined)
        self.formulas: dict[Node, Formula] = {}
        self._conditions: dict[object, Condition] = {}
        self._extents: dict[Formula, tuple[int, int]] = {}

    def define(self, name: str, body: Node | Arithmetic) -> None:
        """Let later formulas use a name for a formula, a score or arithmetic."""
        if isinstance(body, Arithmetic):
            self.operands.define(name, body)
            return
        other = None
        if isinstance(body, Test) and body.operator == "flag":
            other = self._definition(body.subject)
        self.defined[name] = named(name, other or self.formula(body))

    def question(self, root: Node) -> Formula:
        """The formula of an `if` among nested ones."""
        return self.formula(root)

    def formula(self, root: Node) -> Formula:
        """The formula of a node. Those of its parts are kept in `formulas`."""
        formulas, pending = self.formulas, [root]
        while pending:
            node = pending.pop()
            if isinstance(node, Test):
                formulas[node] = self._formula_of_test(node)
                continue
            operands = opened_operands(node)
            if waiting := [operand for operand in operands if operand not in formulas]:
                pending += [node, *reversed(waiting)]
            else:
                formulas[node] = self._joined(node, [formulas[operand] for operand in operands])
        return formulas[root]

    def _joined(self, join: Join, operands: list[Formula]) -> Formula:
        """The formula of a connective or a score, given the formulas of its operands."""
        if join.connective == "not":
            formula = negation(operands[0])
        elif join.connective in ("and", "or"):
            formula = (all_of if join.connective == "and" else any_of)(operands)
        elif join.connective in SCORES:
            formula = score(operands, list(map(_points, join.numbers)) or None)
        elif join.connective in COMPARISONS:
            formula = _score_comparison(
                cast(Compound, operands[0]), join.connective, join.numbers[0]
            )
        else:
            formula = Compound(join.connective, tuple(operands))
        if isinstance(formula, Compound):
            parts = [part for part in formula.operands if type(part) is Compound]
            inner = [self._extents.get(part, (0, 1)) for part in parts]
            depth = 1 + max((depth for depth, _ in inner), default=0)
            size = 1 + len(formula.operands) + sum(size for _, size in inner)
            self._extents[formula] = depth, size
            require_shallow(depth, join.start)
            require_small(size, join.start, "Name its inner scores with let.")
        return formula

    def _definition(self, side: Side) -> Compound | None:
        return self.defined.get(str(side.value)) if isinstance(side, Term) else None

    def _formula_of_test(self, test: Test) -> Formula:
        if test.operator in MIRRORED and not _is_value(other := test.values[0]):
            return self._between_names(test, other)
        values = cast("tuple[Term, ...]", test.values)
        if defined := self._definition(test.subject):
            return _test_on_definition(defined, test, values)
        attribute = self.operands.subject(test.subject)
        if not isinstance(attribute, Attribute):
            raise MistakeError(test.subject.start, "This is a constant, but a test needs a column.")
        if test.operator in TEXT_TESTS:
            return self.operands.compared(
                attribute, test.operator, str(values[0].value), test.start
            )
        if test.operator == "flag":
            return _boolean_test(attribute, test.subject.start)
        # The rules of a tree repeat each test once for every leaf below it.
        key = attribute.name, test.operator, *[(each.form, each.text) for each in values]
        if key not in self._conditions:
            self._conditions[key] = _condition(attribute, test.operator, values)
        return self._conditions[key]

    def _between_names(self, test: Test, other: Side) -> Formula:
        """The formula of a comparison whose second side is a name or arithmetic."""
        first, second = map(self._true_and_false, (test.subject, other))
        if first and second and test.operator not in ORDERS:
            alike = any_of(map(all_of, zip(first, second, strict=True)))
            return alike if test.operator == "=" else negation(alike)
        left, right = map(self.operands.operand, (test.subject, other))
        if isinstance(right, Decimal):
            left = self.operands.subject(test.subject)
        if isinstance(left, Decimal):
            right = self.operands.subject(other)
        return self.operands.compared(left, test.operator, right, other.start)

    def _true_and_false(self, side: Side) -> tuple[Formula, Formula] | None:
        """The formulas for a boolean side being true and being false; None for any other side."""
        if (defined := self._definition(side)) and not is_score(defined):
            return defined, negation(defined)
        attribute = self.operands.operand(side)
        if isinstance(attribute, Attribute) and attribute.kind == "boolean":
            return one_of(attribute, [True]), one_of(attribute, [False])
        return None


def opened_operands(join: Join) -> list[Node]:
    """A connective's operands, flattened so that `a and (b and c)` has three."""
    if join.connective not in ("and", "or") or Join not in set(map(type, join.operands)):
        return join.operands
    operands, pending = [], join.operands[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, Join) and node.connective == join.connective:
            pending.extend(reversed(node.operands))
        else:
            operands.append(node)
    return operands


def _is_value(side: Side) -> bool:
    return isinstance(side, Term) and side.form != "QUOTED_NAME"


def _test_on_definition(defined: Compound, test: Test, values: tuple[Term, ...]) -> Formula:
    """The formula of a test on a formula or a score that `let` has named."""
    name, operator, start = name_text(defined.name), test.operator, test.subject.start
    if is_score(defined):
        if not values:
            cause = f"{name} is a score, so it needs a comparison, such as {name} >= 1."
            raise MistakeError(start, cause)
        sign = "=" if operator == "in" else operator
        return any_of(_score_comparison(defined, sign, bound) for bound in values)
    if operator == "flag":
        return defined
    if operator in ("=", "!=") and values[0].value in (True, False):
        return defined if values[0].value == (operator == "=") else negation(defined)
    raise MistakeError(
        start, f"{name} is a formula, so it is true or false. Write {name} or not {name}."
    )


def _score_comparison(total: Compound, sign: str, bound: Term) -> Formula:
    if bound.form != "NUMBER":
        raise MistakeError(
            bound.start, f"A score is compared with a number, not with {shortened(bound.text)}."
        )
    with placed(bound.start):
        return score_against(total, sign, decimal_of(bound))


def _points(term: Term) -> Decimal:
    if term.form != "NUMBER":
        raise MistakeError(
            term.start, f"Points are a number or a constant, not {shortened(term.text)}."
        )
    with placed(term.start):
        in_whole_units([points := decimal_of(term)])
    return points


def _boolean_test(attribute: Attribute, start: int) -> Condition:
    if attribute.index_of(True) is None:
        value = attribute.values[-1] if attribute.values else attribute.value_at(0)
        example = f"{attribute.text} {'>' if attribute.is_ordered else '='} {value_text(value)}"
        raise MistakeError(
            start,
            f"{attribute.text} is not a boolean, so it needs a comparison, such as {example}.",
        )
    return one_of(attribute, [True])


def _condition(attribute: Attribute, operator: str, terms: tuple[Term, ...]) -> Condition:
    """The condition that compares an attribute with values, which may include *missing*."""
    if operator in ORDERS:
        if not (attribute.is_ordered or attribute.ranked):
            cause = f"{attribute.text} is a {attribute.kind}, but {operator} {NEEDS_ORDER}"
            raise MistakeError(terms[0].start, cause)
        return compare(attribute, operator, _comparable_value(attribute, operator, terms[0]))
    values = [
        _comparable_value(attribute, operator, term) for term in terms if term.form != "MISSING"
    ]
    condition = one_of(attribute, values)
    if len(values) < len(terms):
        condition |= is_missing(attribute)
    return ~condition if operator == "!=" else condition


def _comparable_value(attribute: Attribute, operator: str, term: Term) -> Value:
    """The term's value, if the attribute can be compared with it."""
    value: Value = value_of(term, attribute)
    if attribute.kind == "boolean" and term.text in ("0", "1"):
        return bool(value)
    if not attribute.is_ordered:
        if attribute.index_of(value) is None:
            raise unlisted(attribute, term, "a value")
    elif attribute.scale.position(value) is None:
        cause = f"{attribute.text} must be compared with {attribute.scale.wanted}"
        remedies = {"TEXT": " Quotes make it text.", "WORD": f" For a column, write `{value}`."}
        raise MistakeError(
            term.start, f"{cause}, not {value_text(value)}.{remedies.get(term.form, '')}"
        )
    elif attribute.expression:
        with placed(term.start):
            require_short(decimal_of(term))
    elif operator not in ORDERS and isinstance(value, int) and float(value) != value:
        raise MistakeError(
            term.start,
            f"{value} has more digits than a number holds, so its neighbours would match too. "
            f'If it is a code, write "{value}".',
        )
    return value
