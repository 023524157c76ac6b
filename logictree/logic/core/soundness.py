"""Where rules give no answer: gaps, which no rule matches, and conflicts within a tier."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from logictree.logic.core.circuit import Circuit
from logictree.logic.core.comparison import Comparison
from logictree.logic.core.compiled import (
    Answers,
    Compiled,
    Term,
    compile_model,
    conjunctions,
    space_of,
    wire_rules,
)
from logictree.logic.core.decider import Decider
from logictree.logic.core.links import UndecidedError
from logictree.logic.core.sat import Solver
from logictree.logic.core.tiers import REFUSED, UNREACHED, Tiers
from logictree.model.condition import set_bits
from logictree.model.formula import TRUE, all_of
from logictree.model.rules import Rule, RuleSet
from logictree.model.values import Row, row_text, value_text
from logictree.runtime.budget import TIME_LIMIT, Budget
from logictree.runtime.errors import ModelError

_MATCHED = 1
_REMEDIES = "Narrow one of the two, or start the later with `else if`.", "Add a rule or an else."


class Clash(NamedTuple):
    """Two rules of one tier that give different outcomes, and a row that both match."""

    rules: tuple[Rule, Rule]
    example: Row

    def __str__(self) -> str:
        one, other = (f"{rule_name(rule)} gives {value_text(rule.outcome)}" for rule in self.rules)
        return f"{one}, but {other}\n  for example {row_text(self.example)}"


def rule_name(rule: Rule) -> str:
    """How a message points to a rule: by its line, or else by its formula."""
    return rule.line_text if rule.line else f"`{rule.formula}`"


def first_conflict(rule_set: RuleSet, budget: Budget | None = None) -> Clash | None:
    """Some conflict, with a row of just the columns that the rules read; None if there is none."""
    outcomes = {(rule.tier, repr(rule.outcome)) for rule in rule_set.rules}
    if len(outcomes) == len({tier for tier, _ in outcomes}):
        return None
    with _or_default(budget).shown() as budget:
        checker = Checker(rule_set, budget)
        for rules, cube in checker.conflicts():
            return Clash(rules, checker.short_example(cube))
    return None


def has_gap(rule_set: RuleSet, budget: Budget | None = None) -> bool:
    """Whether no rule matches some row, other than the rows for which any outcome will do."""
    if rule_set.otherwise is not None:
        return False
    with _or_default(budget).shown() as budget, suppress(UndecidedError):
        return not Checker(rule_set, budget).against_always().agree()
    return True  # A conversion that allows for a gap is right whether or not there is one.


def require_no_conflict(rule_set: RuleSet, budget: Budget | None = None) -> None:
    """Refuse rules that have a conflict, with a row that shows it."""
    if clash := first_conflict(rule_set, budget):
        remedy, _ = getattr(rule_set, "remedies", _REMEDIES)
        raise ModelError(f"The rules have a conflict: {clash}\n", remedy)


def require_sound(rule_set: RuleSet, budget: Budget | None = None) -> None:
    """Refuse rules that have a conflict or a gap, with a row that shows it."""
    require_no_conflict(rule_set, budget)
    if rule_set.otherwise is not None:
        return
    with _or_default(budget).shown() as budget:
        checker = Checker(rule_set, budget)
        for cube in checker.gaps(1)[0]:
            where = all_of(checker.space.conditions(cube))
            _, remedy = getattr(rule_set, "remedies", _REMEDIES)
            raise ModelError(
                f"The rules have a gap: no rule matches {'any row' if where == TRUE else where}\n"
                f"  for example {row_text(checker.short_example(cube))}\n",
                remedy,
            )


def deciding_tiers(
    rule_set: RuleSet, circuit: Circuit, answers: Answers, budget: Budget | None = None
) -> Tiers:
    """The rules as nodes. Raises at a conflict. An `else` that no row needs is UNREACHED."""
    require_no_conflict(rule_set, budget)
    tiers = wire_rules(rule_set, circuit, answers)
    if rule_set.otherwise is None and not has_gap(rule_set, budget):
        return tiers._replace(otherwise=UNREACHED)
    return tiers


def _or_default(budget: Budget | None) -> Budget:
    return budget or Budget(TIME_LIMIT, task="Checking the rules")


class Checker:
    """Finds gaps and conflicts as cubes, without building a tree. It has a term for each rule."""

    def __init__(self, rule_set: RuleSet, budget: Budget) -> None:
        self.rule_set = rule_set
        self.space = space_of(rule_set, [each.name for each in rule_set.schema.columns])
        self.circuit = Circuit(self.space)
        self.solver = Solver(self.circuit, budget)
        self.model = compile_model(rule_set, self.space, Answers(), whole_rules=True)
        self.decider = Decider(self.model, self.solver)

    def short_example(self, cube: int) -> Row:
        """A row in a cube, without the columns that no rule reads."""
        read = self.rule_set.schema.only(self.rule_set.tested)
        return {name: value for name, value in self.space.example(cube).items() if name in read}

    def against_always(self) -> Comparison:
        """A comparison whose differences are the gaps: "some rule matches" against "always"."""
        terms = [term._replace(answer=_MATCHED, tier=0) for term in self.model.terms]
        if self.rule_set.dont_care is not None:
            sides = conjunctions(self.rule_set.dont_care, self.space)
            terms += [Term(cube, rest, _MATCHED) for cube, rest in sides]
        return Comparison(
            Decider(Compiled(self.space, terms, REFUSED), self.solver),
            Decider(Compiled(self.space, [], _MATCHED), self.solver),
        )

    def gaps(self, most: int) -> tuple[list[int], bool]:
        """Up to `most` cubes that no rule matches, and whether they cover all such rows."""
        if self.rule_set.otherwise is not None:
            return [], True
        comparison = self.against_always()
        complete = comparison.gather(most)
        return [change.cube for change in comparison.changes], complete

    def conflicts(self) -> Iterator[tuple[tuple[Rule, Rule], int]]:
        """Each pair of rules in conflict, with a cube of rows on which they are."""
        model, rules = self.model, self.rule_set.rules
        for index, term in enumerate(model.terms):
            self.solver.budget.check()
            rivals = model.conflicting(index) >> index << index
            if rivals and (rivals := rivals & model.meeting(term.cube)):
                for rival, cube in self._clashes(index, rivals):
                    yield (rules[term.source], rules[model.terms[rival].source]), cube

    def _clashes(self, index: int, rivals: int) -> Iterator[tuple[int, int]]:
        """Each rival that matches along with a term where no earlier tier decides, and where."""
        model, term = self.model, self.model.terms[index]
        earlier = model.overriding(index) & model.meeting(term.cube)
        reached = [self.decider.matches(index), self._none_of(earlier)]
        if earlier and not self.solver.possible([*reached, -self._none_of(rivals)]):
            return
        for rival in set_bits(rivals):
            other = model.terms[rival]
            shared = term.cube & other.cube
            if not (term.rest or other.rest or self.space.links or earlier & model.meeting(shared)):
                yield rival, shared
            elif (
                cube := self.solver.find_plain([*reached, self.decider.matches(rival)])
            ) is not None:
                yield rival, cube

    def _none_of(self, members: int) -> int:
        return self.circuit.all_of([-self.decider.matches(index) for index in set_bits(members)])
