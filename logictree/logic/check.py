"""Gaps, conflicts and dead rules, found without building a tree."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice

from logictree.logic.check_notes import idle_parts, idle_tests, unused_outcomes
from logictree.logic.core.budget import STEP_SHARE, TIME_LIMIT, Budget, OutOfBudgetError
from logictree.logic.core.circuit import ALWAYS, NEVER, Circuit
from logictree.logic.core.comparison import Comparison
from logictree.logic.core.compiled import Answers, Compiled, compile_model, conditions_of, space_of
from logictree.logic.core.decider import Decider
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import REFUSED, with_tier_above
from logictree.logic.findings import CheckReport, Conflict, DeadRule, Gap, Note
from logictree.model.condition import set_bits
from logictree.model.errors import ModelError
from logictree.model.formula import conditions_in
from logictree.model.rules import Rule, RuleSet, wording_of
from logictree.model.tree import Model, Tree

MAX_FINDINGS = 200
_MATCHED = 1


def check_model(
    model: Model, max_findings: int = MAX_FINDINGS, time_limit: float = TIME_LIMIT
) -> CheckReport:
    """Every dead rule, and up to `max_findings` each of gaps and conflicts."""
    if isinstance(model, Tree):
        return CheckReport([], [], [], complete=True, notes=unused_outcomes(model))
    checker = _Checker(model, Budget(time_limit, task="Checking the rules"))
    gaps, all_gaps = checker.gaps(max_findings)
    conflicts = list(islice(checker.conflicts(), max_findings + 1))
    complete = all_gaps and len(conflicts) <= max_findings
    dead = checker.dead()
    notes = checker.notes({each.rule for each in dead}) + unused_outcomes(model)
    return CheckReport(gaps, conflicts[:max_findings], dead, complete, notes)


def require_sound(rule_set: RuleSet, budget: Budget | None = None) -> None:
    """Refuse rules that have a conflict or a gap, with a row that shows it."""
    outcomes = {(rule.tier, repr(rule.outcome)) for rule in rule_set.rules}
    may_conflict = len(outcomes) > len({tier for tier, _ in outcomes})
    if not may_conflict and rule_set.otherwise is not None:
        return
    checker = _Checker(rule_set, budget or Budget(TIME_LIMIT, task="Checking the rules"))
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
    def __init__(self, rule_set: RuleSet, budget: Budget) -> None:
        self.rule_set, self.tested = rule_set, rule_set.tested
        self.space = space_of(rule_set, rule_set.schema)
        self.circuit = Circuit(self.space)
        self.solver = Solver(self.circuit, budget)
        self.model = compile_model(rule_set, self.space, Answers(), whole_rules=True)
        self.decider = Decider(self.model, self.solver)
        self.matches = self.decider.matches

    def _rule(self, index: int) -> Rule:
        return self.rule_set.rules[self.model.terms[index].source]

    def _unmatched(self, members: int) -> list[int]:
        return [-self.matches(index) for index in set_bits(members)]

    def gaps(self, most: int) -> tuple[list[Gap], bool]:
        """Where "some rule matches" differs from "always", and whether that is all of it."""
        if self.rule_set.otherwise is not None:
            return [], True
        alike = [term._replace(answer=_MATCHED, tier=0) for term in self.model.terms]
        comparison = Comparison(
            Decider(Compiled(self.space, alike, REFUSED), self.solver),
            Decider(Compiled(self.space, [], _MATCHED), self.solver),
        )
        complete = comparison.gather(most)
        cubes = [change.cube for change in comparison.changes]
        space, tested = self.space, self.tested
        return [
            Gap(space.conditions(cube), space.example(cube), tested) for cube in cubes
        ], complete

    def conflicts(self) -> Iterator[Conflict]:
        model = self.model
        for index, term in enumerate(model.terms):
            self.solver.budget.check()
            rivals = model.conflicting(index) >> index << index
            if rivals and (rivals := rivals & model.meeting(term.cube)):
                for rival, cube in self._clashes(index, rivals):
                    rules = self._rule(index), self._rule(rival)
                    yield Conflict(rules, self.space.example(cube), self.tested)

    def _clashes(self, index: int, rivals: int) -> Iterator[tuple[int, int]]:
        """Each rival that matches along with a term where no earlier tier decides, and where."""
        model, term = self.model, self.model.terms[index]
        earlier = model.overriding(index) & model.meeting(term.cube)
        reached = [self.matches(index), self.circuit.all_of(self._unmatched(earlier))]
        if earlier:
            some_rival = -self.circuit.all_of(self._unmatched(rivals))
            if not self.solver.possible([*reached, some_rival]):
                return
        for rival in set_bits(rivals):
            other = model.terms[rival]
            shared = term.cube & other.cube
            if not (term.rest or other.rest or earlier & model.meeting(shared)):
                yield rival, shared
            elif (cube := self.solver.find_plain([*reached, self.matches(rival)])) is not None:
                yield rival, cube

    def notes(self, dead: set[Rule]) -> list[Note]:
        """Conditions that no row or every row meets, as far as a share of the time finds them."""
        rule_set, notes = self.rule_set, list(idle_tests(self.rule_set, dead))
        # A definition that no rule uses has tests of its own.
        tests = conditions_in(*wording_of(rule_set).formulas.values())
        space = Space(self.space.domains, [*conditions_of(rule_set), *tests])
        solver = Solver(Circuit(space), self.solver.budget.share(STEP_SHARE))
        with suppress(OutOfBudgetError):
            notes += idle_parts(rule_set, dead, solver)
        return sorted(notes, key=lambda note: note.line or 0)

    def dead(self) -> list[DeadRule]:
        """Rules are tried from the last up, each without those found dead, so all can go."""
        model, rules = self.model, self.rule_set.rules
        possible = {term.source for term in model.terms}
        found = {
            place: DeadRule(rule, "impossible")
            for place, rule in enumerate(rules)
            if place not in possible
        }
        first_tiers = {term.answer: term.tier for term in reversed(model.terms)}
        kept = model.everything
        # For each answer, the node for "the kept rules below this tier give it".
        below = {model.otherwise: ALWAYS}
        backward = reversed(range(len(model.terms)))
        for tier, group in groupby(backward, key=lambda index: model.terms[index].tier):
            members = list(group)
            for index in members:
                fallback = below.get(model.terms[index].answer, NEVER)
                if death := self._death(index, kept ^ 1 << index, fallback):
                    found[model.terms[index].source] = death
                    kept ^= 1 << index
            asked = {answer for answer, first in first_tiers.items() if first < tier}
            alive = self.decider.wired(kept & sum(1 << index for index in members) * bool(asked))
            below = with_tier_above(self.circuit, alive, below, asked)
        return [found[place] for place in sorted(found)]

    def _death(self, index: int, others: int, fallback: int) -> DeadRule | None:
        """Why a rule can go, if it can. `fallback` says where later tiers give its answer."""
        self.solver.budget.check()
        model, term, rule = self.model, self.model.terms[index], self._rule(index)
        near = others & model.meeting(term.cube) & model.not_overridden_by(index)
        earlier = near & model.overriding(index)
        allies = near & model.giving(1 << term.answer) & ~earlier
        if not (term.rest or earlier or allies) and fallback == NEVER:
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
        """A few of the members that match all of a term's rows between them, if some do."""
        unmatched = {-self.matches(member): member for member in list(set_bits(members))[::-1]}
        blamed = self.solver.to_blame([self.matches(index)], list(unmatched)[::-1])
        return tuple(map(self._rule, sorted(unmatched[node] for node in blamed)))
