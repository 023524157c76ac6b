"""An outcome's DNF straight from the rules, by multiplying out. No tree is needed."""

from itertools import groupby

from logictree.logic.budget import Budget
from logictree.logic.cubes import Space
from logictree.logic.minimise.primes import maximal
from logictree.logic.paths import outcome_point
from logictree.logic.steps import Steps, run
from logictree.model.condition import Condition
from logictree.model.formula import TRUE, Compound, Formula
from logictree.model.rules import RuleSet


def multiplied_out(rule_set: RuleSet, outcome: float, space: Space, budget: Budget) -> list[int]:
    """Cubes that cover the rows which get an outcome, from rules with no gap and no conflict."""
    budget.spend(20 * len(rule_set.rules))
    tiers = [
        [(rule.formula, rule.outcome) for rule in tier]
        for _, tier in groupby(rule_set.rules, key=lambda rule: rule.tier)
    ]
    if rule_set.otherwise is not None:
        tiers.append([(TRUE, rule_set.otherwise)])
    multiplier, schema = _Multiplier(space, budget), rule_set.schema
    cubes: list[int] = []
    rivals: list[Formula] = []
    for tier in tiers:
        own = tuple(formula for formula, gives in tier if outcome_point(schema, gives) == outcome)
        found = run(multiplier.cubes(Compound("or", own), True)) if own else []
        for rival in rivals if found else ():
            found = multiplier.product(found, run(multiplier.cubes(rival, False)))
        cubes += found
        rivals += [formula for formula, gives in tier if outcome_point(schema, gives) != outcome]
    return cubes


class _Multiplier:
    def __init__(self, space: Space, budget: Budget) -> None:
        self._space = space
        self._budget = budget
        self._known: dict[tuple[Formula, bool], list[int]] = {}

    def cubes(self, formula: Formula, value: bool) -> Steps[list[int]]:
        """A cover of the rows on which a formula has this value."""
        if isinstance(formula, Condition):
            place, literal = self._space.literal(formula if value else ~formula)
            return [self._space.narrowed(self._space.everything, place, literal)] * bool(literal)
        if (formula, value) not in self._known:
            self._known[formula, value] = yield self._compound(formula, value)
        return self._known[formula, value]

    def _compound(self, formula: Compound, value: bool) -> Steps[list[int]]:
        connective, operands = formula.connective, formula.operands
        if connective in ("xor", "iff"):
            by_parity: list[list[int]] = yield self._by_parity(operands)
            return by_parity[value == (connective == "xor")]
        is_product = (connective == "and") == value
        found = [self._space.everything] * is_product
        for place, operand in enumerate(operands):
            negated = connective in ("not", "implies") and place == 0
            part = yield self.cubes(operand, value != negated)
            self._budget.spend(5 + len(part))
            if is_product:
                found = self.product(found, part)
            else:
                found += part
        return found

    def _by_parity(self, operands: tuple[Formula, ...]) -> Steps[list[list[int]]]:
        even: list[int] = [self._space.everything]
        odd: list[int] = []
        for operand in operands:
            true, false = (yield self.cubes(operand, True)), (yield self.cubes(operand, False))
            even, odd = (
                self.product(even, false) + self.product(odd, true),
                self.product(even, true) + self.product(odd, false),
            )
        return [even, odd]

    def product(self, first: list[int], second: list[int]) -> list[int]:
        self._budget.spend(2 * len(first) * (1 + len(second)))
        cubes = []
        for one in first:
            overlaps = [one & other for other in self._space.meeting(one, second)]
            cubes += [one] if one in overlaps else overlaps
        return maximal(self._space, cubes, self._budget) if len(cubes) > len(first) else cubes
