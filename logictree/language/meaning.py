"""From syntax to formulas over conditions, once every name has its attribute."""

from collections.abc import Mapping
from decimal import Decimal
from typing import cast

from logictree.language.diagnostics.mistakes import NO_ARITHMETIC, MistakeError, placed, shortened
from logictree.language.inference import value_of
from logictree.language.limits import require_shallow, require_small
from logictree.language.syntax import Join, Node, Test, settle_order
from logictree.language.terms import Term, plain_number
from logictree.model.condition import Condition, compare, is_missing, one_of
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
from logictree.model.values import Value, name_text, plain_text, some_of, value_text
from logictree.runtime.errors import ModelError, note, suggestion

_VALUES_SHOWN = 8


class Meanings:
    """The formula of each node. Rules share the nodes of tests that they repeat."""

    def __init__(
        self, attributes: Mapping[str, Attribute], defined: Mapping[str, Compound] | None = None
    ) -> None:
        self._attributes = attributes
        self.defined = dict(defined or {})
        """The named formulas and scores."""
        self.formulas: dict[Node, Formula] = {}
        self._extents: dict[Formula, tuple[int, int]] = {}
        self._never_missing: set[str] = set()

    def define(self, name: str, body: Node) -> None:
        """Let later formulas use a name for a formula or a score."""
        other = None
        if isinstance(body, Test) and body.operator == "flag":
            other = self.defined.get(str(body.name.value))
        self.defined[name] = named(name, other or self.formula(body))

    def formula(self, root: Node) -> Formula:
        formulas, pending = self.formulas, [root]
        while pending:
            node = pending.pop()
            if isinstance(node, Test):
                defined = self.defined.get(str(node.name.value))
                formulas[node] = _use(defined, node) if defined else self._condition(node)
                continue
            operands = opened_operands(node)
            if waiting := [operand for operand in operands if operand not in formulas]:
                pending += [node, *reversed(waiting)]
            else:
                formulas[node] = self._joined(node, [formulas[operand] for operand in operands])
        return formulas[root]

    def _joined(self, join: Join, operands: list[Formula]) -> Formula:
        if join.connective == "not":
            formula = negation(operands[0])
        elif join.connective in ("and", "or"):
            formula = (all_of if join.connective == "and" else any_of)(operands)
        elif join.connective in SCORES:
            formula = score(operands, list(map(_points, join.numbers)) or None)
        elif join.connective in COMPARISONS:
            formula = _compared(cast(Compound, operands[0]), join.connective, join.numbers[0])
        else:
            formula = Compound(join.connective, tuple(operands))
        if isinstance(formula, Compound):
            parts = [part for part in formula.operands if type(part) is Compound]
            inner = [self._extents.get(part, (0, 1)) for part in parts]
            depth = 1 + max((depth for depth, _ in inner), default=0)
            size = 1 + len(formula.operands) + sum(size for _, size in inner)
            self._extents[formula] = depth, size
            require_shallow(depth, join.start)
            require_small(size, join.start)
        return formula

    def _condition(self, test: Test) -> Condition:
        settle_order(test, self._attributes)
        attribute = self._attribute(test.name)
        if test.operator == "missing":
            if not attribute.nullable and attribute.name not in self._never_missing:
                self._never_missing.add(attribute.name)
                note(
                    f"{name_text(attribute.name)} is never missing, since its declaration lacks "
                    "'or missing'."
                )
            return is_missing(attribute)
        if test.operator == "flag":
            return _flag(attribute, test.name)
        values = [_fitting(attribute, test.operator, term) for term in test.values]
        if test.operator == "in":
            return one_of(attribute, values)
        try:
            return compare(attribute, test.operator, values[0])
        except ModelError as error:
            raise MistakeError(test.name.start, f"{error} Use = or in {{...}}.") from None

    def _attribute(self, name: Term) -> Attribute:
        if name.value not in self._attributes:
            written = name_text(str(name.value))
            raise MistakeError(
                name.start,
                f"The model has no attribute {written}."
                + suggestion(written, map(name_text, [*self._attributes, *self.defined])),
            )
        return self._attributes[str(name.value)]


def opened_operands(join: Join) -> list[Node]:
    """The operands, with `a and (b and c)` opened out at once and not level by level."""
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


def _use(defined: Compound, test: Test) -> Formula:
    """A test on a name that `let` defined."""
    name, operator = name_text(defined.name), test.operator
    if is_score(defined):
        if not test.values:
            raise MistakeError(
                test.name.start,
                f"{name} is a score, so it needs a comparison, such as {name} >= 1.",
            )
        sign = "=" if operator == "in" else operator
        return any_of(_compared(defined, sign, bound) for bound in test.values)
    if operator == "flag":
        return defined
    if operator in ("=", "!=") and isinstance(value := test.values[0].value, bool):
        return defined if value == (operator == "=") else negation(defined)
    raise MistakeError(
        test.name.start, f"{name} is a formula, so it is true or false. Write {name} or not {name}."
    )


def _compared(total: Compound, sign: str, bound: Term) -> Formula:
    if bound.form != "NUMBER":
        raise MistakeError(
            bound.start, f"A score is compared with a number, not with {shortened(bound.text)}."
        )
    with placed(bound.start):
        return score_against(total, sign, Decimal(plain_number(bound)))


def _points(term: Term) -> Decimal:
    if term.form != "NUMBER":
        raise MistakeError(
            term.start,
            f"Points are a number or a constant, not {shortened(term.text)}. {NO_ARITHMETIC}",
        )
    with placed(term.start):
        in_whole_units([points := Decimal(plain_number(term))])
    return points


def _flag(attribute: Attribute, name: Term) -> Condition:
    if attribute.index_of(True) is None:
        value = attribute.values[-1] if attribute.values else attribute.value_at(0)
        example = f"{'>' if attribute.is_ordered else '='} {value_text(value)}"
        written = name_text(attribute.name)
        raise MistakeError(
            name.start,
            f"{written} is not a boolean, so it needs a comparison, such as {written} {example}.",
        )
    return one_of(attribute, [True])


def _fitting(attribute: Attribute, operator: str, term: Term) -> Value:
    """The term's value, if the attribute can be compared with it."""
    value: Value = value_of(term)
    if not attribute.is_ordered:
        if attribute.index_of(value) is None and (
            attribute.ranked or operator in ("=", "!=", "in")
        ):
            raise unlisted(attribute, term, "a value")
    elif attribute.scale.position(value) is None:
        wanted = attribute.scale.wanted
        raise MistakeError(
            term.start,
            f"{name_text(attribute.name)} must be compared with {wanted}, not {value_text(value)}."
            + " Quotes make it text." * (term.form == "TEXT"),
        )
    elif operator in ("=", "!=", "in") and isinstance(value, int) and float(value) != value:
        raise MistakeError(
            term.start,
            f"{value} has more digits than a number holds, so its neighbours would match too. "
            f'If it is a code, write "{value}".',
        )
    return value


def unlisted(attribute: Attribute, term: Term, role: str) -> MistakeError:
    """The mistake of a value that a category does not list, with the nearest that it does."""
    spellings = {plain_text(value): value_text(value) for value in attribute.values}
    nearest = suggestion(plain_text(term.value), spellings)
    if nearest:
        hint = f" Did you mean {spellings[nearest.removeprefix(' Did you mean ')[:-1]]}?"
    else:
        hint = f" It lists {some_of([*spellings.values()], _VALUES_SHOWN) or 'none'}."
    if attribute.open and attribute.declared:
        hint += " To test another value, add it to the declaration."
    return MistakeError(
        term.start, f"{value_text(term.value)} is not {role} of {name_text(attribute.name)}.{hint}"
    )
