"""The rules that can be deleted, all together, without changing any outcome."""

from logictree.audit.check.findings import DeadRule
from logictree.logic.core.circuit import ALWAYS, NEVER
from logictree.logic.core.covering import CubeSearch, NeedsSolverError
from logictree.logic.core.decider import Decider
from logictree.logic.core.tiers import with_tier_above
from logictree.model.condition import set_bits
from logictree.model.nested import End, Question, branches_in
from logictree.model.rules import Rule, RuleSet

# After so many rules in a row that need the solver, only one in so many is tried without it.
_FEW_GIVE_UPS = 8


def _inner_elses(rule_set: RuleSet) -> set[int]:
    """The positions of the rules that stand for the `else` of a nested `if`, which needs one."""
    if rule_set.origin is None or rule_set.origin.questions is None:
        return set()
    branches = branches_in(rule_set.origin.questions)
    noes = {id(each.no) for each in branches if isinstance(each, Question)}
    ends = (each for each in branches if isinstance(each, End) and each.outcome is not None)
    return {place for place, end in enumerate(ends) if id(end) in noes}


class DeadRules:
    """Finds dead rules, and keeps those found if time runs out. The decider has a term a rule."""

    def __init__(self, rule_set: RuleSet, decider: Decider) -> None:
        self._rules, self._decider, self._model = rule_set.rules, decider, decider.model
        self._solver, self._matches = decider.solver, decider.matches
        possible = {term.source for term in self._model.terms}
        self.found = {
            place: DeadRule(rule, "impossible")
            for place, rule in enumerate(self._rules)
            if place not in possible
        }
        """By the rule's position."""
        self.unchecked = len(possible)
        self._inner_elses = _inner_elses(rule_set)
        self._kept, self._give_ups = self._model.everything, 0
        # For an answer, a term and the node for "the kept rules from that term on give it".
        self._below: dict[int, tuple[int, int]] = {}

    def run(self) -> None:
        """Fill `found`. Rules are tried from the last up, each without those found dead.

        Those that one earlier rule shadows come first, as a hard proof may take all the time.
        """
        model = self._model
        for index, term in enumerate(model.terms):
            self._solver.budget.check()
            if model.space.links and not self._solver.possible([self._matches(index)]):
                self._record(index, DeadRule(self._rule(index), "impossible"))
            elif not term.rest and (earlier := self._kept & model.plain & model.overriding(index)):
                holder = model.index.first_around(term.cube, earlier & model.meeting(term.cube))
                if holder is not None:
                    self._record(
                        index, DeadRule(self._rule(index), "shadowed", (self._rule(holder),))
                    )
        for index in reversed(list(set_bits(self._kept))):
            self._solver.budget.check()
            self._record(index, self._why_dead(index))

    def _record(self, index: int, dead: DeadRule | None) -> None:
        self.unchecked -= 1
        place = self._model.terms[index].source
        if dead is not None and not (dead.kind == "redundant" and place in self._inner_elses):
            self.found[place] = dead
            self._kept ^= 1 << index

    def _rule(self, index: int) -> Rule:
        return self._rules[self._model.terms[index].source]

    def _negated_matches(self, members: int) -> list[int]:
        return [-self._matches(index) for index in set_bits(members)]

    def _why_dead(self, index: int) -> DeadRule | None:
        """Why a rule can go, if it can."""
        model, term, rule = self._model, self._model.terms[index], self._rule(index)
        near = (self._kept ^ 1 << index) & model.meeting(term.cube)
        earlier = near & model.overriding(index)
        beside = near & model.same_tier(index)
        allies = beside & model.by_answer[term.answer]
        cover, unlike = earlier | allies, ~(1 << term.answer)
        try:
            if term.rest or (self._give_ups > _FEW_GIVE_UPS and index % _FEW_GIVE_UPS):
                raise NeedsSolverError
            # Each rule asks about the same cubes, so loading them counts for little.
            search = CubeSearch(model.index, self._solver.budget)
            self._give_ups += 1
            part, self._give_ups = next(search.parts(term.cube, cover), None), 0
            if part is not None:
                for cube, outside in ((part, 0), (term.cube, cover)):
                    changed = self._decider.parts(cube, unlike, among=near ^ cover, outside=outside)
                    if next(changed, None) is not None:
                        return None
                return DeadRule(rule, "redundant")
            if search.used & ~model.plain:
                raise NeedsSolverError
            cover = search.used
            earlier = earlier if cover & allies else cover
        except NeedsSolverError:
            rivals = self._negated_matches(beside ^ allies)
            matters = -self._solver.circuit.all_of([self._fallback(index), *rivals])
            if self._solver.possible(
                [self._matches(index), matters, *self._negated_matches(cover)]
            ):
                return None
            if term.rest and not self._solver.possible([self._matches(index)]):
                return DeadRule(rule, "impossible")
        if shadowing := self._covering(index, earlier):
            return DeadRule(rule, "shadowed", shadowing)
        return DeadRule(rule, "redundant", self._covering(index, allies and cover))

    def _fallback(self, index: int) -> int:
        """The node for "the kept rules of later tiers give this term's answer"."""
        model, answer = self._model, self._model.terms[index].answer
        last = model.not_overridden_by(model.by_answer[answer].bit_length() - 1).bit_length()
        at_the_end = (len(model.terms), ALWAYS) if answer == model.otherwise else (last, NEVER)
        start, node = self._below.get(answer, at_the_end)
        while start > model.not_overridden_by(index).bit_length():
            self._solver.budget.check()
            tier = model.same_tier(start - 1)
            wired, start = self._decider.wired(tier & self._kept), start - tier.bit_count()
            node = with_tier_above(self._solver.circuit, wired, answer, node)
        self._below[answer] = start, node
        return node

    def _covering(self, index: int, members: int) -> tuple[Rule, ...]:
        """A few of the members that match all of a term's rows between them, if some do."""
        if not members:
            return ()
        unmatched = {-self._matches(member): member for member in list(set_bits(members))[::-1]}
        blamed = self._solver.to_blame([self._matches(index)], list(unmatched)[::-1])
        return tuple(map(self._rule, sorted(unmatched[node] for node in blamed)))
