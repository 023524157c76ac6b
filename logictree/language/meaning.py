"""From syntax to formulas over conditions, once every name has its attribute."""

from collections.abc import Mapping

from logictree.language.inference import value_of
from logictree.language.limits import require_shallow
from logictree.language.mistakes import MistakeError
from logictree.language.syntax import Join, Node, Test, settle_order
from logictree.language.terms import Term
from logictree.model.condition import Condition, compare, is_missing, one_of
from logictree.model.errors import ModelError, note, suggestion
from logictree.model.formula import Compound, Formula, all_of, any_of, negation
from logictree.model.schema import Attribute
from logictree.model.values import Value, name_text, plain_text, value_text

_VALUES_SHOWN = 8


class Meanings:
    """The formula of each node. Rules share the nodes of tests that they repeat."""

    def __init__(self, attributes: Mapping[str, Attribute]) -> None:
        self._attributes = attributes
        self._formulas: dict[Node, Formula] = {}
        self._depths: dict[Formula, int] = {}
        self._never_missing: set[str] = set()

    def formula(self, root: Node) -> Formula:
        formulas, pending = self._formulas, [root]
        while pending:
            node = pending.pop()
            if isinstance(node, Test):
                formulas[node] = self._condition(node)
                continue
            operands = self._operands(node)
            if waiting := [operand for operand in operands if operand not in formulas]:
                pending += [node, *reversed(waiting)]
            else:
                formulas[node] = self._joined(node, [formulas[operand] for operand in operands])
        return formulas[root]

    def _operands(self, join: Join) -> list[Node]:
        """The operands, with `a and (b and c)` opened out at once and not level by level."""
        if join.connective not in ("and", "or"):
            return join.operands
        operands, pending = [], join.operands[::-1]
        while pending:
            node = pending.pop()
            if isinstance(node, Join) and node.connective == join.connective:
                pending.extend(reversed(node.operands))
            else:
                operands.append(node)
        return operands

    def _joined(self, join: Join, operands: list[Formula]) -> Formula:
        if join.connective == "not":
            formula = negation(operands[0])
        elif join.connective in ("and", "or"):
            formula = (all_of if join.connective == "and" else any_of)(operands)
        else:
            formula = Compound(join.connective, tuple(operands))
        if isinstance(formula, Compound):
            inner = [self._depths[part] for part in formula.operands if type(part) is Compound]
            self._depths[formula] = depth = max(inner, default=0) + 1
            require_shallow(depth, join.start)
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
                + suggestion(written, map(name_text, self._attributes)),
            )
        return self._attributes[str(name.value)]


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
        shown = [*spellings.values()][:_VALUES_SHOWN]
        more = len(spellings) - len(shown)
        hint = f" It lists {', '.join(shown) or 'none'}{f' and {more:,} more' * bool(more)}."
    if attribute.open and attribute.declared:
        hint += " To test another value, add it to the declaration."
    return MistakeError(
        term.start, f"{value_text(term.value)} is not {role} of {name_text(attribute.name)}.{hint}"
    )
