"""What the formulas and scores that `let` names come to on one row."""

import math
from typing import Any

import numpy as np

from logictree.model.formula import Compound, conditions_in, definitions_in, is_score, truth
from logictree.model.rules import Rule, RuleSet
from logictree.model.values import Row, plain_text


def definition_values(rule_set: RuleSet, deciding: Rule | None, row: Row) -> dict[str, str]:
    """Text such as "= 2: 1 for low_bp, 1 for age >= 65" for each name that the row settles.

    The names are those in the rules up to the tier of the deciding one, or else in all.
    """
    rules = [rule for rule in rule_set.rules if not deciding or rule.tier <= deciding.tier]
    schema = rule_set.schema
    points = {
        name: np.array([math.nan if value is None else schema[name].point_of(value)], dtype=float)
        for name, value in row.items()
    }
    known: dict[Compound, Any] = {}
    return {
        node.name: _value_text(node, truth(node, points, 1, known))
        for node in definitions_in(rule.formula for rule in rules)
        if all(test.attribute.name in row for test in conditions_in(node))
    }


def _value_text(node: Compound, truths: Any) -> str:
    if not is_score(node):
        return f"is {plain_text(bool(truths[0]))}"
    terms = zip(node.numbers, node.operands, truths, strict=True)
    earned = [(points, term) for points, term, holds in terms if holds[0]]
    reasons = ", ".join(f"{points:f} for {term}" for points, term in earned)
    return f"= {sum(points for points, _ in earned)}" + f": {reasons}" * bool(earned)
