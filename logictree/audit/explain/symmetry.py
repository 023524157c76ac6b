"""Attributes that play the same part in a row's outcome, as the terms of a `count` do."""

from collections import Counter, defaultdict
from collections.abc import Collection
from decimal import Decimal

from logictree.model.condition import Condition
from logictree.model.formula import Compound, is_score, nodes_in
from logictree.model.rules import RuleSet
from logictree.model.tree import Model
from logictree.model.values import Row


def interchangeable(model: Model, row: Row, apart: Collection[str]) -> list[list[str]]:
    """Groups of a row's attributes, of which it matters only how many are fixed or changed.

    Each has one test, which only scores use. Those of a group earn the same points in every
    score, and the row passes all of their tests or none.
    """
    formulas = [rule.formula for rule in model.rules] if isinstance(model, RuleSet) else []
    unlike = {*apart, *(each.attribute.name for each in formulas if isinstance(each, Condition))}
    tests: dict[str, Condition] = {}
    uses: defaultdict[str, Counter[tuple[Compound, Decimal]]] = defaultdict(Counter)
    for node in (each for each in nodes_in(formulas) if isinstance(each, Compound)):
        for at, test in enumerate(node.operands):
            if isinstance(test, Condition):
                name = test.attribute.name
                can_change = is_score(node) and test.has_values and (~test).has_values
                if can_change and tests.setdefault(name, test) == test:
                    uses[name][node, node.numbers[at]] += 1
                else:
                    unlike.add(name)
    groups = defaultdict(list)
    for name, points in uses.items():
        if name in row and name not in unlike:
            groups[row[name] in tests[name], frozenset(points.items())].append(name)
    return [names for names in groups.values() if len(names) > 1]
