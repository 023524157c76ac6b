"""Searches for two rows that differ in one column, and between which a score falls.

Monotonicity and independence are both claims that there is no such pair.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from logictree.audit.reports import example_text, outcome_text
from logictree.audit.restating import needed_columns, real_values, substituted, with_conditions
from logictree.logic.core.circuit import NEVER, Circuit
from logictree.logic.core.compiled import Answers, compile_model, conditions_of
from logictree.logic.core.decider import Decider
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space, highest, lowest
from logictree.logic.core.tiers import REFUSED
from logictree.model.computed import compared, computed
from logictree.model.condition import one_of, set_bits
from logictree.model.expression import columns_of, with_operands
from logictree.model.formula import TRUE, Formula, all_of, any_of, conditions_in, negation
from logictree.model.rules import RuleSet
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.tree import Model
from logictree.model.values import Outcome, Row
from logictree.runtime.budget import Budget

_Scores: TypeAlias = Mapping[int, float]
"""The score of each answer. Where an answer has none, the search counts it as a fall."""


class Pair(NamedTuple):
    """Two rows that differ only in the column `name`, and what the model gives for each."""

    name: str
    rows: tuple[Row, Row]
    outcomes: tuple[Outcome | None, Outcome | None]

    def lines(self, model: Model) -> tuple[str, str]:
        """The two lines that show the rows and their outcomes."""
        name, (one, other), (before, after) = self
        shown = needed_columns(model)
        return (
            f"for example {example_text(one, shown)} gives {outcome_text(before)}",
            f"but with {example_text(other, [name])} it gives {outcome_text(after)}",
        )


class PairSearch:
    """Searches one model, by its leaves or its circuit where those alone can tell."""

    def __init__(self, model: Model, budget: Budget) -> None:
        self._model, self._budget, self._answers = model, budget, Answers(model)
        self._needed = needed_columns(model)
        self._decider = None
        if not model.schema.computed and _dont_care(model) is None:
            space = Space(map(real_values, model.schema.attributes), conditions_of(model))
            compiled = compile_model(model, space, self._answers)
            solver = Solver(Circuit(space), budget)
            self._decider = Decider(compiled.as_partition(budget) or compiled, solver)

    def fall(self, name: str, score: Callable[[Outcome], float]) -> Pair | None:
        """Two rows, the lower in a column first, between which the score falls or is lacking.

        *Missing* and "any other" have no place in a column's order, so they are left out.
        """
        outcomes = enumerate(self._answers.outcomes)
        scores = {answer: score(each) for answer, each in outcomes if each is not None}
        return self._pair(name, scores, in_order=True)

    def change(self, name: str) -> Pair | None:
        """Two rows with different answers, of which one may be no answer."""
        # Number the answers. Two rows differ just if the number falls, or its negative does.
        numbers = range(len(self._answers.outcomes))
        for sign in (1, -1):
            if found := self._pair(name, {at: sign * at for at in numbers}, in_order=False):
                return found
        return None

    def _pair(self, name: str, scores: _Scores, in_order: bool) -> Pair | None:
        """Two rows that differ in one column, of which the first scores more, if any do."""
        if name not in self._needed:
            return None
        if (decider := self._decider) is None:
            return self._between_copies(name, scores, in_order)
        space, place = decider.space, decider.space.place[name]
        cells = space.fields[place]
        if in_order:
            cells ^= space.missing[place]
            if self._model.schema[name].open:
                cells ^= highest(cells)
        are_leaves = decider.model.is_partition and decider.model.by_answer.keys() <= scores.keys()
        falls = _falls_among_leaves if are_leaves else _falls_among_rules
        for cube, *pair in falls(decider, place, cells, scores):
            low, high = (space.replaced(space.corner(cube), place, cell) for cell in pair)
            before, after = (self._answers.outcomes[decider.answer_at(at)] for at in (low, high))
            return Pair(name, (space.example(low), space.example(high)), (before, after))
        return None

    def _between_copies(self, name: str, scores: _Scores, in_order: bool) -> Pair | None:
        """A pair found by one search over the model and a copy that reads a twin of the column."""
        model, column = self._model, self._model.schema[name]
        twin = replace(column, name=unused_name(f"{name}_then", model.schema))
        models = model, _with_column(model, name, twin)
        cares = [negation(each) for each in map(_dont_care, models) if each is not None]
        given = all_of([_is_above(twin, column) if in_order else TRUE, *cares])
        tests = [*conditions_in(given), *(test for each in models for test in conditions_of(each))]
        attributes = with_operands([*model.schema.columns, twin, *(at.attribute for at in tests)])
        space = Space({each.name: real_values(each) for each in attributes}.values(), tests)
        solver = Solver(circuit := Circuit(space), self._budget)
        deciders = [Decider(compile_model(each, space, self._answers), solver) for each in models]
        wrong = _any_fall(circuit, *(_levels(decider, scores) for decider in deciders))
        if (cube := solver.find_plain([circuit.formula(given), wrong])) is None:
            return None
        row = space.example(cube)
        corner = space.cells_of(row)
        before, after = (self._answers.outcomes[each.answer_at(corner)] for each in deciders)
        later = row.pop(twin.name)
        return Pair(name, (row, row | {name: later}), (before, after))


def _dont_care(model: Model) -> Formula | None:
    return model.dont_care if isinstance(model, RuleSet) else None


def _with_column(model: Model, name: str, twin: Attribute) -> Model:
    """The model as it is when it reads `twin` in place of a column."""
    copies = {name: twin}
    for each in model.schema.computed:
        if any(column.name == name for column in columns_of([each])):
            copies[each.name] = computed(substituted(each, {name: twin}))
    attributes = with_operands(copies.get(own, each) for own, each in model.schema.items())
    return with_conditions(
        model,
        lambda test: replace(test, attribute=copies.get(test.attribute.name, test.attribute)),
        lambda: Schema(tuple(attributes), model.schema.target),
        {},
    )


def _is_above(later: Attribute, earlier: Attribute) -> Formula:
    if later.is_ordered:
        return compared(later, ">", earlier)
    return any_of(
        all_of([one_of(earlier, [value]), one_of(later, later.values[at + 1 :])])
        for at, value in enumerate(earlier.values)
    )


def _falls_among_leaves(
    decider: Decider, place: int, cells: int, scores: _Scores
) -> Iterator[tuple[int, int, int]]:
    """Cubes, each with a lower and a higher of the `cells` between which the score falls.

    Each leaf is moved up the attribute, and looked up among the leaves that score less.
    """
    model, space, lesser = decider.model, decider.space, 0
    by_score: dict[float, int] = {}
    for answer, leaves in model.by_answer.items():
        by_score[scores[answer]] = by_score.get(scores[answer], 0) | leaves
    for _, leaves in sorted(by_score.items()):
        for cube in (model.terms[leaf].cube for leaf in set_bits(leaves)):
            decider.solver.budget.check()
            low = lowest(cube & cells)
            if above := cells & -(low << 1):
                moved = space.replaced(cube, place, above)
                if rivals := model.meeting(moved) & lesser:
                    both = moved & model.first(rivals).cube
                    yield both, low, lowest(both & cells)
        lesser |= leaves


def _falls_among_rules(
    decider: Decider, place: int, cells: int, scores: _Scores
) -> Iterator[tuple[int, int, int]]:
    """As `_falls_among_leaves`, for any model, by SAT on each two neighbouring cells."""
    circuit, solver, levels = decider.circuit, decider.solver, _levels(decider, scores)
    for low, high in pairwise(1 << bit for bit in set_bits(cells)):
        before, after = (circuit.cofactors(levels, cell, solver.budget) for cell in (low, high))
        if (cube := solver.find_plain([_any_fall(circuit, before, after)])) is not None:
            yield cube, low, high


def _levels(decider: Decider, scores: _Scores) -> list[int]:
    """A node for "there is no score", and then one for "it is at least" each score."""
    outputs = decider.outputs(decider.space.everything)
    by_score: dict[float, list[int]] = {score: [] for score in scores.values()}
    for answer, score in scores.items():
        by_score[score].append(outputs.get(answer, NEVER))
    at_least = [NEVER]
    for least in sorted(by_score, reverse=True):
        at_least.append(decider.circuit.any_of([at_least[-1], *by_score[least]]))
    return [NEVER if REFUSED in scores else outputs.get(REFUSED, NEVER), *at_least[1:]]


def _any_fall(circuit: Circuit, before: Sequence[int], after: Sequence[int]) -> int:
    """A node for a fall between two rows' `_levels`. A row with no score could hide one."""
    falls = (circuit.all_of([was, -now]) for was, now in zip(before[1:], after[1:], strict=True))
    return circuit.any_of([before[0], after[0], *falls])
