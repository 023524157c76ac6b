"""Gaps, conflicts and dead rules, found without building a tree."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from logictree.audit.check.dead_rules import DeadRules
from logictree.audit.check.findings import CheckReport, Conflict, Gap, Note
from logictree.audit.check.notes import idle_parts, idle_tests, unused_outcomes
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.comparison import Comparison
from logictree.logic.core.compiled import Answers, Compiled, compile_model, conditions_of, space_of
from logictree.logic.core.decider import Decider
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import REFUSED
from logictree.model.condition import set_bits
from logictree.model.formula import conditions_in
from logictree.model.rules import Rule, RuleSet, wording_of
from logictree.model.tree import Model, Tree
from logictree.runtime.budget import STEP_SHARE, TIME_LIMIT, Budget, OutOfBudgetError
from logictree.runtime.errors import LimitError, ModelError

MAX_FINDINGS = 200
_MATCHED = 1

_REMEDIES = "Narrow one of the two, or start the later with `else if`.", "Add a rule or an else."


def check_model(model: Model, max_findings: int, budget: Budget) -> CheckReport:
    """Every dead rule, and up to `max_findings` each of gaps and conflicts.

    If time runs out, the report has what was found by then. With nothing, that is an error.
    """
    if isinstance(model, Tree):
        return CheckReport([], [], [], complete=True, notes=unused_outcomes(model))
    checker = _Checker(model, budget)
    gaps, complete = checker.gaps(max_findings)
    conflicts, search = list[Conflict](), DeadRules(model, checker.decider)
    try:
        conflicts += islice(checker.conflicts(), max_findings + 1)
        search.run()
    except OutOfBudgetError as error:
        if not (gaps or conflicts or search.found):
            checked = len(model.rules) - search.unchecked
            so_far = f" There are no gaps or conflicts, and the last {checked:,} rules are alive."
            raise LimitError(f"{error}{so_far * (checked > 1)}") from None
    complete &= len(conflicts) <= max_findings and not search.unchecked
    dead = [search.found[place] for place in sorted(search.found)]
    notes = checker.notes({each.rule for each in dead}) + unused_outcomes(model)
    return CheckReport(gaps, conflicts[:max_findings], dead, complete, notes, search.unchecked)


def first_conflict(rule_set: RuleSet, budget: Budget) -> Conflict | None:
    return next(_Checker(rule_set, budget).conflicts(), None)


def require_sound(rule_set: RuleSet, budget: Budget | None = None) -> None:
    """Refuse rules that have a conflict or a gap, with a row that shows it."""
    outcomes = {(rule.tier, repr(rule.outcome)) for rule in rule_set.rules}
    may_conflict = len(outcomes) > len({tier for tier, _ in outcomes})
    if not may_conflict and rule_set.otherwise is not None:
        return
    with (budget or Budget(TIME_LIMIT, task="Checking the rules")).shown() as budget:
        checker = _Checker(rule_set, budget)
        conflicts = list(islice(checker.conflicts(), may_conflict))
        gaps = [] if conflicts else checker.gaps(1)[0]
    for_conflict, for_gap = getattr(rule_set, "remedies", _REMEDIES)
    for conflict in conflicts:
        found = str(conflict).removeprefix("Conflict")
        raise ModelError(f"The rules have a conflict{found}\n{for_conflict}")
    for gap in gaps:
        raise ModelError(f"The rules have a gap{str(gap).removeprefix('Gap')}\n{for_gap}")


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
