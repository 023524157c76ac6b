"""Growing a tree from rules: choose a test, simplify the rules on each side of it, repeat."""

from itertools import groupby
from typing import NamedTuple, TypeAlias

from logictree.logic.budget import OutOfBudgetError
from logictree.logic.paths import outcome_point
from logictree.logic.steps import Steps, run
from logictree.logic.to_tree.choice import best_test
from logictree.logic.to_tree.circuit import FALSE, TRUE, Circuit
from logictree.logic.to_tree.nodes import Node, Nodes
from logictree.model.rules import RuleSet

_Rule: TypeAlias = tuple[int, int, float]
"""A wire, its tier and its outcome."""


class _Undecided(NamedTuple):
    """The rules that may still match, and the outcome if none does."""

    rules: tuple[_Rule, ...]
    otherwise: float | None


def grown(rule_set: RuleSet, nodes: Nodes, max_nodes: int) -> Node:
    """A tree for rules that have no gap and no conflict."""
    grower = _Grower(nodes, max_nodes)
    return run(grower.grow(grower.start(rule_set), nodes.space.everything))


class _Grower:
    """Equal remainders of the rules are grown once, so a vast tree is often measured at once."""

    def __init__(self, nodes: Nodes, max_nodes: int) -> None:
        self._nodes = nodes
        self._max_nodes = max_nodes
        self._circuit = Circuit(nodes.space, nodes.budget)
        self._grown: dict[tuple[_Undecided, int], Node] = {}

    def start(self, rule_set: RuleSet) -> _Undecided:
        schema, last = rule_set.schema, rule_set.otherwise
        rules = [
            (self._circuit.wire(rule.formula), rule.tier, outcome_point(schema, rule.outcome))
            for rule in rule_set.rules
        ]
        return self._settled(rules, None if last is None else outcome_point(schema, last))

    def grow(self, undecided: _Undecided, region: int) -> Steps[Node]:
        rules, otherwise = undecided
        outcomes = {outcome for _, _, outcome in rules} | {otherwise}
        outcomes.discard(None)
        if len(outcomes) == 1:
            return self._nodes.leaf(outcomes.pop() or 0.0)
        tested = 0
        for wire, _, _ in rules:
            tested |= self._circuit.tested[wire >> 1]
        key = undecided, region & tested
        if key not in self._grown and (chain := self._chain(undecided, region)):
            self._grown[key] = chain
        if key not in self._grown:
            space = self._nodes.space
            place, literal = best_test(self._circuit, rules, region)
            branches = []
            for side in (literal, region & space.fields[place] ^ literal):
                left = self._given(undecided, side)
                branches.append(
                    (side, (yield self.grow(left, space.narrowed(region, place, side))))
                )
            self._grown[key] = self._nodes.split(place, branches)
            if self._grown[key].size > self._max_nodes:
                raise OutOfBudgetError
        return self._grown[key]

    def _chain(self, undecided: _Undecided, region: int) -> Node | None:
        """The tree for a plain list of tests, if that is what is left. It takes just one pass."""
        (rules, last), circuit, nodes = undecided, self._circuit, self._nodes
        exits = [(wire, outcome) for wire, _, outcome in rules]
        if len(rules) == 1 and last is not None:
            exits = [(wire, last) for wire in circuit.alternatives(rules[0][0] ^ 1)]
            last = rules[0][2]
        links, left = [], region
        for wire, outcome in exits:
            if not (test := circuit.test(wire, region)):
                return None
            place, literal = test[0], test[1] & left
            left ^= literal
            if not (others := left & nodes.space.fields[place]):
                last = outcome
                break
            if literal:
                links.append((place, literal, outcome, others))
        assert last is not None, "rules with no else cover every row"
        node = nodes.leaf(last)
        for place, group in groupby(reversed(links), key=lambda link: link[0]):
            alike = list(group)
            ways = [(literal, nodes.leaf(outcome)) for _, literal, outcome, _ in alike]
            node = nodes.split(place, [*ways, (alike[0][3], node)])
        return node

    def _given(self, undecided: _Undecided, possible: int) -> _Undecided:
        self._nodes.budget.spend(20 + 5 * len(undecided.rules))
        given = self._circuit.given
        rules = [(given(wire, possible), tier, outcome) for wire, tier, outcome in undecided.rules]
        return self._settled(rules, undecided.otherwise)

    def _settled(self, rules: list[_Rule], otherwise: float | None) -> _Undecided:
        """Without the rules that cannot match, or that one which must match makes idle."""
        kept: dict[_Rule, None] = {}
        for rule in rules:
            wire, tier, outcome = rule
            if wire == TRUE:
                return _Undecided(tuple(each for each in kept if each[1] < tier), outcome)
            if not wire & 1:
                kept[rule] = None
            elif wire != FALSE:
                for part in self._circuit.alternatives(wire):
                    kept[part, tier, outcome] = None
        return _Undecided(tuple(kept), otherwise)
