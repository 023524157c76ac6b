"""The premises of a claim, and blanks as a claim about them should see them."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from logictree.audit.diff.align import aligned
from logictree.model.condition import Condition
from logictree.model.formula import Compound, Formula, conditions_in, map_conditions, negation
from logictree.model.rules import RuleSet, Wording
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import Model


def premises(claim: Formula, target: str) -> list[list[Formula]]:
    """For each claim that `and` joins, what an input must meet for it to say anything.

    That is the left of `implies`. In `not (a and outcome = bad)` and in `a or outcome = good`,
    it is that the parts about inputs alone leave the matter to the outcome.
    """
    found = []
    for part in _parts(claim, "and"):
        premise = []
        while isinstance(part, Compound) and part.connective == "implies":
            premise.append(part.operands[0])
            part = part.operands[1]
        sides = _parts(part, "or")
        on_inputs = [
            side
            for side in sides
            if all(test.attribute.name != target for test in conditions_in(side))
        ]
        found.append(premise + list(map(negation, on_inputs)) * (len(on_inputs) < len(sides)))
    return found


def _parts(formula: Formula, connective: str) -> list[Formula]:
    """What `and` or `or` joins, with a leading `not` moved inward by De Morgan's laws."""
    dual = "or" if connective == "and" else "and"
    parts, pending = [], [formula]
    while pending:
        part = pending.pop()
        inner = negation(part)
        if isinstance(part, Compound) and part.connective == connective and part.operands:
            pending += reversed(part.operands)
        elif isinstance(inner, Compound) and inner.connective == dual and inner.operands:
            pending += map(negation, reversed(inner.operands))
        else:
            parts.append(part)
    return parts


def with_blanks(
    model: Model, names: Wording, blank: Collection[Attribute]
) -> tuple[Model, Wording]:
    """The model and its `let` names, with *missing* going where the default goes in `blank`."""
    wider = {each.name: replace(each, nullable=True) for each in blank}

    def restate(test: Condition) -> Condition:
        own = test.attribute
        if own.name not in wider:
            return test
        return replace(test, attribute=wider[own.name], missing=own.default in test)

    known: dict[Compound, Any] = {}
    for formula in names.formulas.values():
        map_conditions(formula, restate, known)
    formulas = {name: known[formula] for name, formula in names.formulas.items()}
    no_rules = RuleSet(Schema(tuple(wider.values()), model.schema.target), ())
    return aligned(model, no_rules).first.model, replace(names, formulas=formulas)
