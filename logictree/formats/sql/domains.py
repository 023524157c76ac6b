"""A query's tests as conditions on the attributes of its columns."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sqlglot import exp

from logictree.formats.domains import bounded_to
from logictree.formats.sql.calculations import Calculation, Term, is_ratio_test, remainder_error
from logictree.formats.sql.operands import Operand
from logictree.formats.sql.predicates import Atom, Truth, atom_holds
from logictree.formats.sql.script import Node, unreadable
from logictree.formats.sql.selects import Names
from logictree.formats.sql.survey import TRUTHS
from logictree.model import expression
from logictree.model.computed import compared, computed
from logictree.model.condition import (
    Condition,
    RangeCondition,
    SetCondition,
    compare,
    is_missing,
    one_of,
)
from logictree.model.expression import TEXT_TESTS, Expression, columns_of, divisors_in, kind_of
from logictree.model.formula import all_of, any_of
from logictree.model.schema import Attribute
from logictree.model.values import plain_text
from logictree.runtime.errors import ModelError

UNPADDED = "on text with no spaces around it"
_EQUALITIES = (exp.EQ, exp.NEQ, exp.In)


class Domains:
    """Gives the conditions of a CASE, once its columns have attributes."""

    is_survey = False

    def __init__(self, attributes: Mapping[str, Attribute], names: Names) -> None:
        self._attributes, self._names = attributes, names
        self._members: dict[tuple[str, Operand], dict[str, int]] = {}
        self.premises: dict[str, None] = {}

    def passing(self, atom: Atom) -> Condition:
        """The values of a column, other than NULL, on which an atom holds."""
        attribute = self._attributes[self._names.of(atom.subject.column)]
        if not attribute.is_ordered:
            return self._passing_categories(atom, attribute)
        if atom.subject.steps or atom.subject.kind not in ("", attribute.scale.column_kind):
            raise unreadable(atom.node, f"does not fit {attribute}")
        try:
            values = [attribute.scale.read(v) if isinstance(v, str) else v for v in atom.values]
            if atom.sign == "=":
                return one_of(attribute, values)
            return compare(attribute, atom.sign, values[0])
        except (ValueError, ModelError):
            raise unreadable(atom.node, f"does not fit {attribute}") from None

    def _passing_categories(self, atom: Atom, attribute: Attribute) -> Condition:
        subject, listed = atom.subject, attribute.values if atom.values else ()
        if atom.sign != "=" and any(isinstance(value, str) for value in atom.values):
            raise unreadable(atom.node, "puts text in order, which depends on a collation")
        is_flag = bool in map(type, atom.values) and not isinstance(atom.node, _EQUALITIES)
        if is_flag and not set(map(plain_text, listed)) <= TRUTHS:
            cause = "takes for true or false a column that has other values"
            raise unreadable(atom.node, cause, "Compare it with one.")
        members = 0
        if atom.sign == "=" and all(isinstance(value, str) for value in atom.values):
            by_key = self._members_by_key(attribute, subject._replace(column=None, value=None))
            for value in atom.values:
                members |= by_key.get(subject.key(value), 0)
        else:
            members = sum(atom_holds(atom, subject.applied(v)) << at for at, v in enumerate(listed))
        # The literals are listed, so any other value equals none, and may as well be above all.
        others = attribute.open and atom.sign in (">", ">=")
        return SetCondition(attribute, False, members | others << len(listed))

    def _members_by_key(self, attribute: Attribute, subject: Operand) -> dict[str, int]:
        """The categories that equal each text, under a subject's functions."""
        if (attribute.name, subject) not in self._members:
            members = self._members[attribute.name, subject] = defaultdict(int)
            for at, value in enumerate(attribute.values):
                members[subject.key(subject.applied(value))] |= 1 << at
        return self._members[attribute.name, subject]

    def computed(self, node: Node, test: Calculation) -> Truth:
        """The truth of a comparison or a test of text that needs a computed attribute."""
        try:
            left, right = map(self._operand, test.operands)
            if test.operator == "=" and kind_of(left) == kind_of(right) == "boolean":
                return _same_flags(left, right)
            true = compared(left, test.operator, right)
        except ModelError as error:
            cause = f"cannot be computed: {str(error.cause).removesuffix('.')}"
            raise unreadable(node, cause) from None
        self._record_premises(test, kind_of(left), true.attribute)
        if is_ratio_test(test):
            if all(each.kind != "number" for each in columns_of([true.attribute])):
                raise remainder_error(node)
            self.premises[f"with {true.attribute.text} taken to keep its remainder"] = None
        subject = test.operands[0]
        is_pattern, part = test.operator in TEXT_TESTS, f"_{right}_"
        if is_pattern and isinstance(subject, Operand) and subject.applied(part) != part:
            true &= ~true  # No text passes LOWER(x) LIKE 'A%'.
        if true.attribute.kind == "number":
            return Truth(true, (~true).with_missing(False), not true.attribute.nullable)
        sides = [computed(each) if isinstance(each, Expression) else each for each in (left, right)]
        there = [~is_missing(e) for e in sides if isinstance(e, Attribute) and e.nullable]
        return Truth(true, all_of([~true, *there]), not there)

    def _operand(self, term: Term) -> expression.Operand:
        if isinstance(term, Calculation):
            return Expression(term.operator, tuple(map(self._operand, term.operands)))
        if term.column is not None:
            attribute = self._attributes[self._names.of(term.column)]
            if term.steps and attribute.is_ordered:
                raise ModelError(f"{attribute} is taken for text.")
            return attribute
        value: Any = term.value
        return Decimal(repr(value)) if type(value) in (int, float) else value

    def _record_premises(self, test: Calculation, kind: str, tested: Attribute) -> None:
        subjects = [each for each in test.operands if isinstance(each, Operand) and each.column]
        if kind == "text" and not all(each.trims for each in subjects):
            self.premises[UNPADDED] = None
        if any(isinstance(each, Calculation) for each in test.operands):
            self.premises["with arithmetic taken as exact"] = None
        if tested.expression and list(divisors_in(tested.expression)):
            self.premises["with a zero divisor taken to give NULL"] = None


def _same_flags(*flags: Any) -> Truth:
    """The truth of `a = b` for two columns of booleans."""
    (a_true, a_false), (b_true, b_false) = (
        (one_of(each, [True]), one_of(each, [False])) for each in flags
    )
    same = any_of([all_of([a_true, b_true]), all_of([a_false, b_false])])
    return Truth(same, any_of([all_of([a_true, b_false]), all_of([a_false, b_true])]), False)


def narrowest_attribute(accepted: Condition, *, keep_kind: bool) -> Attribute:
    """The narrowest attribute whose domain holds all that is accepted."""
    attribute = replace(accepted.attribute, nullable=accepted.missing)
    if not accepted.has_values or attribute.kind == "boolean":
        return attribute
    if isinstance(accepted, SetCondition):
        if accepted.others:
            return attribute
        return replace(attribute, values=tuple(accepted.values), open=False)
    assert isinstance(accepted, RangeCondition)
    values: list[Any] = [] if keep_kind else accepted.single_values() or []
    if values and attribute.kind == "number" and all(value.is_integer() for value in values):
        return replace(attribute, kind="category", values=tuple(map(int, values)))
    return replace(bounded_to(accepted), nullable=accepted.missing)
