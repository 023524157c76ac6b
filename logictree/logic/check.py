"""Gaps, conflicts and dead rules, found without building a tree."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, islice

from logictree.logic.engine.circuit import ALWAYS, NEVER, Circuit
from logictree.logic.engine.comparison import Comparison
from logictree.logic.engine.deadline import TIME_LIMIT, Deadline
from logictree.logic.engine.decider import Decider
from logictree.logic.engine.entries import REFUSED, Answers, Entries, conditions_of, rule_entries
from logictree.logic.engine.solver import Solver
from logictree.logic.engine.space import Box, Space, meet
from logictree.logic.findings import CheckReport, Conflict, DeadRule, Gap
from logictree.model.condition import anything, set_bits
from logictree.model.errors import ModelError
from logictree.model.rules import Rule, RuleSet
from logictree.model.tree import Model, Tree

MAX_FINDINGS = 200
_MATCHED = 1


def check_model(
    model: Model, max_findings: int = MAX_FINDINGS, time_limit: float = TIME_LIMIT
) -> CheckReport:
    """Every dead rule, and up to `max_findings` each of gaps and conflicts."""
    if isinstance(model, Tree):
        return CheckReport([], [], [], complete=True)
    checker = _Checker(model, Deadline("Checking the rules", time_limit))
    gaps, all_gaps = checker.gaps(max_findings)
    conflicts = list(islice(checker.conflicts(), max_findings + 1))
    complete = all_gaps and len(conflicts) <= max_findings
    return CheckReport(gaps, conflicts[:max_findings], checker.dead(), complete)


def require_sound(rule_set: RuleSet, time_limit: float = TIME_LIMIT) -> None:
    """Refuse rules that have a conflict or a gap, with a row that shows it."""
    outcomes = {(rule.tier, repr(rule.outcome)) for rule in rule_set.rules}
    may_conflict = len(outcomes) > len({tier for tier, _ in outcomes})
    if not may_conflict and rule_set.otherwise is not None:
        return
    checker = _Checker(rule_set, Deadline("Checking the rules", time_limit))
    for conflict in islice(checker.conflicts(), may_conflict):
        raise ModelError(
            f"The rules have a conflict{str(conflict).removeprefix('Conflict')}\n"
            "Narrow one of the two, or start the later with `else if`."
        )
    for gap in checker.gaps(1)[0]:
        raise ModelError(
            f"The rules have a gap{str(gap).removeprefix('Gap')}\nAdd a rule or an else."
        )


class _Checker:
    def __init__(self, rule_set: RuleSet, deadline: Deadline) -> None:
        self.rule_set, self.tested = rule_set, rule_set.tested
        self.space = Space(map(anything, rule_set.schema.attributes), conditions_of(rule_set))
        self.circuit = Circuit(self.space)
        self.solver = Solver(self.circuit, deadline)
        answers = Answers()
        items = list(rule_entries(rule_set, self.space, answers, by_term=False))
        self.entries = Entries(self.space, items, answers.number(rule_set.otherwise))
        self.matches = Decider(self.entries, self.solver).matches

    def _rule(self, index: int) -> Rule:
        return self.rule_set.rules[self.entries.items[index].source]

    def _unmatched(self, members: int) -> list[int]:
        return [-self.matches(index) for index in set_bits(members)]

    def gaps(self, most: int) -> tuple[list[Gap], bool]:
        """Where "some rule matches" differs from "always", and whether that is all of it."""
        if self.rule_set.otherwise is not None:
            return [], True
        alike = [entry._replace(answer=_MATCHED, tier=0) for entry in self.entries.items]
        comparison = Comparison(
            Decider(Entries(self.space, alike, REFUSED), self.solver),
            Decider(Entries(self.space, [], _MATCHED), self.solver),
        )
        complete = comparison.gather(most)
        boxes = [change.box for change in comparison.changes]
        space, tested = self.space, self.tested
        return [Gap(space.conditions(box), space.example(box), tested) for box in boxes], complete

    def conflicts(self) -> Iterator[Conflict]:
        entries = self.entries
        for index, entry in enumerate(entries.items):
            self.solver.deadline.check()
            rivals = entries.up_to(entry.tier) >> index << index & ~entries.giving(
                1 << entry.answer
            )
            if rivals and (rivals := rivals & entries.overlapping(entry.box)):
                for rival, box in self._clashes(index, rivals):
                    rules = self._rule(index), self._rule(rival)
                    yield Conflict(rules, self.space.example(box), self.tested)

    def _clashes(self, index: int, rivals: int) -> Iterator[tuple[int, Box]]:
        """Each rival that matches along with an entry where no earlier tier decides, and where."""
        entries, entry = self.entries, self.entries.items[index]
        earlier = entries.up_to(entry.tier - 1) & entries.overlapping(entry.box)
        reached = [self.matches(index), self.circuit.all_of(self._unmatched(earlier))]
        if earlier:
            some_rival = -self.circuit.all_of(self._unmatched(rivals))
            if not self.solver.possible([*reached, some_rival]):
                return
        for rival in set_bits(rivals):
            other = entries.items[rival]
            shared = meet(entry.box, other.box)
            if not (entry.rest or other.rest or earlier & entries.overlapping(shared)):
                yield rival, shared
            elif (box := self.solver.find_plain([*reached, self.matches(rival)])) is not None:
                yield rival, box

    def dead(self) -> list[DeadRule]:
        """Rules are tried from the last up, each without those found dead, so all can go."""
        entries, rules = self.entries, self.rule_set.rules
        boxed = {entry.source for entry in entries.items}
        found = {
            place: DeadRule(rule, "impossible")
            for place, rule in enumerate(rules)
            if place not in boxed
        }
        first_tiers = {entry.answer: entry.tier for entry in reversed(entries.items)}
        kept = entries.everything
        # For each answer, the node for "the kept rules below this tier give it".
        below = {entries.otherwise: ALWAYS}
        backward = reversed(range(len(entries.items)))
        for tier, group in groupby(backward, key=lambda index: entries.items[index].tier):
            members = list(group)
            for index in members:
                fallback = below.get(entries.items[index].answer, NEVER)
                if death := self._death(index, kept ^ 1 << index, fallback):
                    found[entries.items[index].source] = death
                    kept ^= 1 << index
            asked = {answer for answer, first in first_tiers.items() if first < tier}
            below = self._with_tier([i for i in members if kept >> i & 1], below, asked)
        return [found[place] for place in sorted(found)]

    def _with_tier(
        self, members: list[int], below: dict[int, int], asked: set[int]
    ) -> dict[int, int]:
        """For each answer that an earlier rule asks about, where the rules from here give it."""
        if not asked:
            return {}
        circuit = self.circuit
        matching: defaultdict[int, list[int]] = defaultdict(list)
        for index in members:
            matching[self.entries.items[index].answer].append(self.matches(index))
        fires = {answer: circuit.any_of(nodes) for answer, nodes in matching.items()}
        return {
            answer: circuit.all_of(
                [
                    circuit.any_of([fires.get(answer, NEVER), below.get(answer, NEVER)]),
                    *(-node for other, node in fires.items() if other != answer),
                ]
            )
            for answer in sorted(asked & {*below, *fires})
        }

    def _death(self, index: int, others: int, fallback: int) -> DeadRule | None:
        """Why a rule can go, if it can. `fallback` says where later tiers give its answer."""
        self.solver.deadline.check()
        entries, entry, rule = self.entries, self.entries.items[index], self._rule(index)
        near = others & entries.overlapping(entry.box) & entries.up_to(entry.tier)
        earlier = near & entries.up_to(entry.tier - 1)
        allies = near & entries.giving(1 << entry.answer) & ~earlier
        if not (entry.rest or earlier or allies) and fallback == NEVER:
            return None
        rivals = self._unmatched(near & ~earlier & ~allies)
        matters = -self.circuit.all_of([fallback, *rivals])
        if self.solver.possible([self.matches(index), matters, *self._unmatched(earlier | allies)]):
            return None
        if not self.solver.possible([self.matches(index)]):
            return DeadRule(rule, "impossible")
        if shadowing := self._covering(index, earlier):
            return DeadRule(rule, "shadowed", shadowing)
        return DeadRule(rule, "redundant", self._covering(index, earlier | allies))

    def _covering(self, index: int, members: int) -> tuple[Rule, ...]:
        """A few of the members that match all of an entry's rows between them, if some do."""
        unmatched = {-self.matches(member): member for member in list(set_bits(members))[::-1]}
        blamed = self.solver.to_blame([self.matches(index)], list(unmatched)[::-1])
        return tuple(map(self._rule, sorted(unmatched[node] for node in blamed)))
