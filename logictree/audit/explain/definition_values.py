"""What the numbers, formulas and scores that `let` names come to on one row."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from logictree.model.arithmetic import computed_point
from logictree.model.expression import columns_of
from logictree.model.formula import Compound, conditions_in, definitions_in, is_score, truth
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute
from logictree.model.values import Row, plain_text, value_text


def with_computed(computed: Iterable[Attribute], row: Row) -> Row:
    """The row, and the value of each computed attribute whose columns it all gives."""
    values = dict(row)
    for attribute in computed:
        if attribute.expression and all(each.name in row for each in columns_of([attribute])):
            point = computed_point(attribute.expression, row)
            values[attribute.name] = None if math.isnan(point) else attribute.value_at(point)
    return values


def computed_values(computed: Iterable[Attribute], values: Row) -> dict[str, str]:
    """Text such as "= 0.46" for each named computed attribute among a row's values."""
    texts = {}
    for name in (each.name for each in computed if not each.is_unnamed):
        if isinstance(value := values.get(name), float):
            texts[name] = f"= {value:.12g}"
        elif name in values:
            texts[name] = f"is {value_text(value)}"
    return texts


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
    total = sum(points for points, _ in earned)
    return f"= {total}: {reasons}" if earned else f"= {total}"
