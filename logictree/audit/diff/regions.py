"""The regions in which two aligned models differ, as short rules with an example each."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from logictree.audit.diff.align import Alignment
from logictree.audit.diff.differences import Disagreement
from logictree.audit.diff.impact import Impact
from logictree.audit.diff.named_scores import NamedScores
from logictree.audit.diff.shared_column import word_markers
from logictree.audit.reports import MAX_PRINTED
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.comparison import Comparison
from logictree.logic.core.compiled import Answers, Compiled, Term, compile_model, conditions_of
from logictree.logic.core.decider import Decider
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import REFUSED
from logictree.model.columns import Table
from logictree.model.condition import Condition
from logictree.model.values import value_text
from logictree.runtime.budget import Budget
from logictree.tables.kinds.numbers import MISSING_MARKERS


class Regions(NamedTuple):
    found: list[Disagreement]
    complete: bool
    """Whether they cover every difference."""
    by_name: bool = False
    """Whether they speak of scores, and so are not the changes of the plain comparison."""


def comparison_of(alignment: Alignment, answers: Answers, budget: Budget) -> Comparison:
    """The two models as deciders over one space of cells."""
    views = alignment.first, alignment.second
    tests = [test for view in views for test in conditions_of(view.model)]
    tests += [test for view in views for test in view.accepted.values()]
    space = Space(alignment.domains.values(), tests)
    solver = Solver(Circuit(space), budget)
    models = [compile_model(view.model, space, answers, view.accepted) for view in views]
    if alignment.left_out is not None:
        # Two refusals agree, so both refuse these rows before any rule of their own is tried.
        refusal = Term(space.everything, (alignment.left_out,), REFUSED, tier=-2)
        models = [Compiled(space, [refusal, *model.terms], model.otherwise) for model in models]
    return Comparison(Decider(models[0], solver), Decider(models[1], solver))


class RegionSearch:
    """Finds where two aligned models differ. With a table, it starts at the rows that do."""

    def __init__(self, alignment: Alignment, table: Table | None, budget: Budget) -> None:
        self._alignment, self._budget = alignment, budget
        self._answers = Answers()
        self.comparison = comparison_of(alignment, self._answers, budget)
        self.impact = (
            None if table is None else Impact(alignment, table, self._answers, self.comparison)
        )

    @cached_property
    def scores(self) -> NamedScores:
        return NamedScores(self._alignment, self.comparison.circuit)

    def regions(self, most: int) -> Regions:
        """Up to `most` regions. An edited score goes by name only if its terms give too many."""
        if self.scores.has_edited_score:
            few = self._find_regions(min(most, MAX_PRINTED), with_edited=False)
            if few.complete:
                return few
        return self._find_regions(most, with_edited=True)

    def _find_regions(self, most: int, with_edited: bool) -> Regions:
        if (abstract := self.scores.alignment(with_edited)) is not None:
            named = comparison_of(abstract, self._answers, self._budget)
            complete = named.gather(most)
            found = [
                region
                for cube, before, after in named.changes
                if (region := self._nonempty_region(named.space.conditions(cube), before, after))
            ]
            if found or complete:
                return Regions(list({str(each): each for each in found}.values()), complete, True)
        plain, space = self.comparison, self.comparison.space
        complete = plain.gather(most, self.impact.seeds(space) if self.impact else ())
        found = [
            self._region(space.conditions(cube), plain.circuit.cube(cube), cube, before, after)
            for cube, before, after in plain.changes
        ]
        return Regions(found, complete)

    def _nonempty_region(
        self, tests: tuple[Condition, ...], before: int, after: int
    ) -> Disagreement | None:
        """A region over named scores, less the conditions that the rest imply; None if empty."""
        solver, meaning = self.comparison.solver, self.scores.meaning
        nodes = {test: solver.circuit.formula(meaning(test)) for test in tests}
        if (cube := solver.find_plain([*nodes.values()])) is None:
            return None
        for test in reversed(tests):
            others = [node for each, node in nodes.items() if each is not test]
            if not solver.possible([*others, -nodes[test]]):
                del nodes[test]
        return self._region(
            tuple(nodes), solver.circuit.all_of(nodes.values()), cube, before, after
        )

    def _region(
        self, conditions: tuple[Condition, ...], node: int, cube: int, before: int, after: int
    ) -> Disagreement:
        outcomes, example = self._answers.outcomes, self.comparison.space.example(cube)
        rows = self.impact.rows_in(self.comparison.circuit, node) if self.impact else None
        shown = self._alignment.shown
        return Disagreement(conditions, outcomes[before], outcomes[after], example, rows, shown)

    def lost_markers(self) -> Iterator[Disagreement]:
        """A region for each word among numbers that one model reads as a blank and one refuses."""
        space, deciders = self.comparison.space, (self.comparison.first, self.comparison.second)
        for name, column in self._alignment.columns.items():
            sides = [side for side in column.sides.values() if side.is_needed and not side.borrows]
            for at, side in enumerate(sides if len(sides) == 2 else ()):
                words = word_markers(side.attribute) - set(sides[1 - at].attribute.reading.missing)
                words = {word for word in words if word.lower() not in MISSING_MARKERS}
                if not words or side.reading.point(None) is None:
                    continue
                place = space.place[name]
                cell = space.missing[place] or space.cell(place, side.reading.filler)
                blanks = space.replaced(space.everything, place, cell)
                if (part := deciders[at].find(blanks, ~(1 << REFUSED))) is None:
                    continue
                row = space.example(part)
                outcome = self._answers.outcomes[deciders[at].answer_at(space.cells_of(row))]
                before, after = (None, outcome) if at else (outcome, None)
                where = f"{column.attribute.text} is written {value_text(min(words))}"
                row[name] = min(words)
                yield Disagreement((), before, after, row, None, self._alignment.shown, where)
