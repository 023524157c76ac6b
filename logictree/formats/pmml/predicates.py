"""PMML's predicates, and their three-valued truth over a region of rows."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from logictree.formats.pmml.elements import array_items, child, choice, required
from logictree.formats.pmml.fields import Comparison, Field
from logictree.model.condition import Condition, nothing
from logictree.model.tree import Region, possible_values
from logictree.runtime.errors import LimitError, ModelError

MAX_PREDICATE_NESTING = 100
_TAGS = ("True", "False", "SimplePredicate", "SimpleSetPredicate", "CompoundPredicate")
_SIGNS = {
    "equal": "in",
    "notEqual": "not in",
    "lessThan": "<",
    "lessOrEqual": "<=",
    "greaterThan": ">",
    "greaterOrEqual": ">=",
}


class Combination(NamedTuple):
    operator: str
    operands: "list[Predicate]"


Predicate: TypeAlias = bool | Comparison | Combination
Truth: TypeAlias = bool | None
"""None is PMML's UNKNOWN."""


def predicate_of(node: Element, fields: Mapping[str, Field]) -> Predicate:
    found = [element for element in node if element.tag in _TAGS]
    if len(found) != 1:
        raise ModelError(f"a Node has {len(found)} predicates, where it needs one.")
    return _predicate(found[0], fields, 0)


def mentioned_values(model: Element) -> dict[str, list[str]]:
    """Each field that a predicate names, with the values that it is compared with."""
    mentioned: dict[str, list[str]] = {}
    for simple in model.iter("SimplePredicate"):
        values = mentioned.setdefault(required(simple, "field"), [])
        if simple.get("operator") in _SIGNS and "value" in simple.attrib:
            values.append(simple.attrib["value"])
    for listing in model.iter("SimpleSetPredicate"):
        values = mentioned.setdefault(required(listing, "field"), [])
        values += array_items(child(listing, "Array"))
    return mentioned


def _predicate(element: Element, fields: Mapping[str, Field], depth: int) -> Predicate:
    if element.tag in ("True", "False"):
        return element.tag == "True"
    if element.tag == "CompoundPredicate":
        if depth == MAX_PREDICATE_NESTING:
            raise LimitError(f"its predicates nest past the limit of {MAX_PREDICATE_NESTING}.")
        operator = choice(element, "booleanOperator", ("and", "or", "xor", "surrogate"))
        operands = [_predicate(part, fields, depth + 1) for part in element if part.tag in _TAGS]
        return Combination(operator, operands)
    field = fields[required(element, "field")]
    if element.tag == "SimpleSetPredicate":
        is_in = choice(element, "booleanOperator", ("isIn", "isNotIn")) == "isIn"
        return field.comparison("in" if is_in else "not in", array_items(child(element, "Array")))
    operator = choice(element, "operator", (*_SIGNS, "isMissing", "isNotMissing"))
    if operator in _SIGNS:
        return field.comparison(_SIGNS[operator], [required(element, "value")])
    missing = field.missing_cells()
    return Comparison(missing if operator == "isMissing" else ~missing, nothing(field.attribute))


def truth_in(region: Region, predicate: Predicate) -> Truth | Condition:
    """The predicate's truth if all the region's rows share it, or else a test that splits them."""
    if isinstance(predicate, bool):
        return predicate
    if isinstance(predicate, Comparison):
        possible = possible_values(region, predicate.true)
        for cells, truth in ((predicate.true, True), (predicate.unknown, None)):
            if not (possible & cells).is_empty:
                return truth if possible <= cells else cells
        return False
    truths = (truth_in(region, operand) for operand in predicate.operands)
    if predicate.operator == "surrogate":
        return next((truth for truth in truths if truth is not None), None)
    found = list(truths)
    deciding = {"and": False, "or": True, "xor": None}[predicate.operator]
    if deciding in found:
        return deciding
    if tests := [truth for truth in found if isinstance(truth, Condition)]:
        return tests[0]
    if None in found:
        return None
    return found.count(True) % 2 == 1 if deciding is None else not deciding
