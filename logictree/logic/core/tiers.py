"""What tiers mean, as gates and as sets of rules.

The first tier in which some rule matches decides a row. If its matching rules give different
answers, that is a conflict. If no rule matches, the `else` decides, and without one it is a gap.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from logictree.logic.core.circuit import ALWAYS, NEVER, Circuit
from logictree.model.condition import set_bits
from logictree.runtime.budget import Budget

REFUSED = 0
"""The answer at a gap, at a conflict, and for a value that a model cannot read."""
UNREACHED = -1
"""Stands for the `else` of rules that are known to leave no gap."""

WiredRule: TypeAlias = tuple[int, int, int]
"""The node that says where a rule matches, its tier and its answer."""
Outputs: TypeAlias = dict[int, int]
"""For each answer, the node that says where it is given."""


class Precedence:
    """Which rules bear on which. They are numbered in tier order, and a set is a bit mask."""

    def __init__(self, tiers: Sequence[int], answers: Sequence[int]) -> None:
        self._tiers, self._answers = tiers, answers
        self.everything = (1 << len(tiers)) - 1
        self.by_answer: defaultdict[int, int] = defaultdict(int)
        for number, answer in enumerate(answers):
            self.by_answer[answer] |= 1 << number

    def giving(self, answers: int) -> int:
        """The rules whose answer is in a mask; a negative mask lists the answers left out."""
        found = 0
        for answer in set_bits(answers if answers >= 0 else ~answers):
            found |= self.by_answer.get(answer, 0)
        return found if answers >= 0 else self.everything ^ found

    def rivals(self, answer: int) -> int:
        """The rules with any other answer."""
        return self.everything ^ self.by_answer.get(answer, 0)

    def overriding(self, rule: int) -> int:
        """The rules of earlier tiers, which decide a row in place of this one."""
        return (1 << bisect_left(self._tiers, self._tiers[rule])) - 1

    def not_overridden_by(self, rule: int) -> int:
        """The rules that still count on a row that this one matches, itself included."""
        return (1 << bisect_right(self._tiers, self._tiers[rule])) - 1

    def same_tier(self, rule: int) -> int:
        """The rules of this one's tier, itself included."""
        return self.not_overridden_by(rule) ^ self.overriding(rule)

    def conflicting(self, rule: int) -> int:
        """The rules of the same tier with another answer."""
        return self.same_tier(rule) & self.rivals(self._answers[rule])


def matching(circuit: Circuit, rules: Iterable[WiredRule]) -> Outputs:
    """For each answer, the node for "some rule with that answer matches"."""
    by_answer: defaultdict[int, list[int]] = defaultdict(list)
    for node, _, answer in rules:
        by_answer[answer].append(node)
    return {answer: circuit.any_of(nodes) for answer, nodes in by_answer.items()}


def with_tier_above(circuit: Circuit, tier: Iterable[WiredRule], answer: int, below: int) -> int:
    """The node for where a tier and those after it give an answer. `below` is theirs alone."""
    fires = matching(circuit, tier)
    given = circuit.any_of([fires.pop(answer, NEVER), below])
    return circuit.all_of([given, *(-node for node in fires.values())])


def differing(circuit: Circuit, outputs: Outputs, others: Outputs) -> int:
    """The node for "the first outputs give an answer that the others do not"."""
    return circuit.any_of(
        circuit.all_of([node, -others.get(answer, NEVER)]) for answer, node in outputs.items()
    )


class Tiers(NamedTuple):
    """Rules in the order of their tiers, and the answer if none matches."""

    rules: Sequence[WiredRule]
    otherwise: int

    def each_tier(self) -> Iterator[list[WiredRule]]:
        return (list(tier) for _, tier in groupby(self.rules, key=itemgetter(1)))

    def outputs(self, circuit: Circuit) -> Outputs:
        """Every output, with gaps and conflicts as REFUSED, in a circuit of linear size."""
        ways: defaultdict[int, list[int]] = defaultdict(list)
        reached = ALWAYS
        for tier in self.each_tier():
            fires, some, clash = matching(circuit, tier), NEVER, NEVER
            for node in fires.values():
                clash = circuit.any_of([clash, circuit.all_of([some, node])])
                some = circuit.any_of([some, node])
            for answer, node in fires.items():
                ways[answer].append(circuit.all_of([reached, -clash, node]))
            ways[REFUSED].append(circuit.all_of([reached, clash]))
            reached = circuit.all_of([reached, -some])
        ways[self.otherwise].append(reached)
        return {answer: circuit.any_of(nodes) for answer, nodes in ways.items()}

    def sound_output(self, circuit: Circuit, answer: int) -> int:
        """One output of rules with no conflict, which needs no test for one."""
        below = ALWAYS if answer == self.otherwise else NEVER
        for tier in reversed(list(self.each_tier())):
            own = [node for node, _, gives in tier if gives == answer]
            rivals = [-node for node, _, gives in tier if gives != answer]
            below = circuit.any_of([*own, circuit.all_of([below, *rivals])])
        return below

    def cofactor(self, circuit: Circuit, possible: int, budget: Budget) -> "Tiers":
        """What is left of rules with no conflict, once one attribute is known to pass a literal."""
        budget.spend(20 + 5 * len(self.rules))
        nodes = circuit.cofactors([node for node, _, _ in self.rules], possible, budget)
        rules = [(node, *rule[1:]) for node, rule in zip(nodes, self.rules, strict=True)]
        return Tiers(rules, self.otherwise).simplified(circuit)

    def simplified(self, circuit: Circuit) -> "Tiers":
        """The rules with one for each side of an `or`, and none that plainly cannot decide."""
        kept: dict[WiredRule, None] = {}
        for rule in self.rules:
            node, tier, answer = rule
            if node == ALWAYS:
                return Tiers(tuple(each for each in kept if each[1] < tier), answer)
            if node > 0:
                kept[rule] = None
            elif node != NEVER:
                for part in circuit.disjuncts(node):
                    kept[part, tier, answer] = None
        return Tiers(tuple(kept), self.otherwise)
