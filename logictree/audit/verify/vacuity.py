"""The premises of a claim, without which it says nothing."""

from logictree.model.expression import columns_of
from logictree.model.formula import Compound, Formula, conditions_in, negation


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
        on_inputs = [side for side in sides if target not in columns_in(side)]
        if len(on_inputs) < len(sides):
            premise += map(negation, on_inputs)
        found.append(premise)
    return found


def columns_in(formula: Formula) -> set[str]:
    """The names of the columns that a formula tests or computes from."""
    return {each.name for each in columns_of(test.attribute for test in conditions_in(formula))}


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
