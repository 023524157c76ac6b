"""Why rows get their outcomes, and the fewest changes that would give them others."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from logictree.audit.explain.definition_values import (
    computed_values,
    definition_values,
    with_computed,
)
from logictree.audit.explain.explanation import Explanation, Explanations, reason_text, sought_text
from logictree.audit.explain.search import RowSearch
from logictree.audit.explain.symmetry import interchangeable
from logictree.audit.restating import Restatement, needed_columns, real_values
from logictree.audit.rounding import require_unrounded, rounding_test
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.compiled import Answers, Compiled, compile_model, conditions_of
from logictree.logic.core.decider import Decider
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import REFUSED
from logictree.logic.core.widening import widened
from logictree.model import prediction
from logictree.model.columns import CategoryColumn, Table
from logictree.model.condition import Condition, one_of
from logictree.model.ensemble import Ensemble
from logictree.model.expression import columns_of
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Region, Tree, branches
from logictree.model.values import Category, Outcome, Row, name_text, row_text
from logictree.runtime.budget import TIME_LIMIT, Budget
from logictree.runtime.errors import ModelError, OptionError
from logictree.runtime.progress import progress

# Rows in the same cells share a reason. So many are remembered, to bound memory on a long file.
_MOST_REMEMBERED = 100_000
_prepared: "WeakKeyDictionary[Model, tuple[Compiled, Answers]]" = WeakKeyDictionary()


class Reasons:
    """Explains rows of one model, each within the time limit, and shares the work between them."""

    def __init__(
        self,
        model: Model,
        time_limit: float = TIME_LIMIT,
        to: Outcome | None = None,
        keep: Collection[str] = (),
    ) -> None:
        """Counterfactuals aim at the outcome `to`, and leave the columns in `keep` alone."""
        self.model, self._seconds, self._keep = model, time_limit, keep
        self._to = None if to is None else model.schema.outcome(to)
        for kept in map(model.schema.attribute, keep):
            if kept.expression:
                raise OptionError(f"Cannot keep {kept.text}, which is computed. Keep its columns.")
        self._columns = needed_columns(model)
        self._computed = model.schema.only(model.tested).computed if model.schema.computed else ()
        self._reasons: dict[int, tuple[Region, bool]] = {}
        self._widened: dict[int, Region] = {}

    def _budget(self) -> Budget:
        return Budget(self._seconds, task="Explaining the row")

    @cached_property
    def _compiled(self) -> tuple[Decider, Answers]:
        """The model's decider, and the numbers of its outcomes. A model is compiled only once."""
        if (model := self.model) not in _prepared:
            answers = Answers(model)
            _prepared[model] = _compile(model, answers), answers
        compiled, answers = _prepared[model]
        return Decider(compiled, Solver(Circuit(compiled.space), self._budget())), answers

    def of_row(self, row: Row) -> Explanation:
        """The explanation of a row of the model's values. Columns that it lacks are unknown."""
        for name in self._keep:
            if name not in row:
                raise OptionError(
                    f"Cannot keep {name_text(name)}, since the row gives it no value."
                )
        require_unrounded(self.model, row)
        with self._budget().shown() as budget:
            found = self._explanation(row, {}, budget)
        if found.possible == [None]:
            raise ModelError(
                f"The model has a gap or a conflict at {row_text(row)}, so there is no outcome "
                "to explain.",
                "`check` names the rules.",
            )
        return found

    def of_table(self, table: Table) -> Explanations:
        """An explanation for each row. That of a row with no answer has just its values."""
        answers = prediction.checked_answers(self.model, table, "skip")
        commonest = {name: _by_frequency(table, name) for name in self._columns}
        found = Explanations()
        with progress("Explaining the rows", total=table.rows) as report:
            for row, is_unanswered in zip(self._rows(answers), answers.unanswered, strict=True):
                if is_unanswered:
                    found.append(Explanation(row, [None]))
                else:
                    found.append(self._explanation(row, commonest, self._budget()))
                report(len(found))
        return found

    def texts(self, answers: prediction.Answers) -> list[str]:
        """Each row's reason as rule text, which is empty where the row has no answer."""
        outcomes = prediction.outcome_array(self.model.schema, answers.outcomes).tolist()
        texts, spelt = [], dict[tuple[object, ...], str]()
        for row, outcome in zip(self._rows(answers), outcomes, strict=True):
            if outcome is None:
                texts.append("")
                continue
            reason = self._reason_of(row, outcome)
            if (key := tuple(reason.values())) not in spelt:
                spelt[key] = reason_text(reason, outcome)
            texts.append(spelt[key])
        return texts

    def _rows(self, answers: prediction.Answers) -> Iterator[Row]:
        """The rows as the model reads them. A cell that it refuses is left out."""
        columns = []
        for attribute in (self.model.schema[name] for name in self._columns):
            points, cells = answers.read.points[attribute.name], answers.table[attribute.name]
            values = [None if math.isnan(at) else attribute.value_at(at) for at in points.tolist()]
            if isinstance(cells, CategoryColumn):
                for row in np.flatnonzero(points == len(attribute.values)):
                    values[row] = cells.values[cells.cells[row]]
            columns.append((attribute.name, values, answers.read.refused.get(attribute)))
        for at in range(answers.table.rows):
            yield {name: values[at] for name, values, out in columns if out is None or not out[at]}

    def _reason_of(self, row: Row, outcome: Outcome) -> Region:
        budget = self._budget()
        if isinstance(self.model, Ensemble):
            from logictree.audit.explain.of_ensembles import ensemble_reason

            return ensemble_reason(self.model, row, budget)
        decider, answers = self._compiled
        decider.solver.budget = budget
        search = self._search(decider, with_computed(self._computed, row))
        return self._reason(search, answers.number(outcome))[0]

    def _search(self, decider: Decider, values: Row) -> RowSearch:
        has_scores = decider.model.plain != decider.model.everything
        if has_scores and not decider.space.links:
            return RowSearch(decider, values, interchangeable(self.model, values, self._keep))
        return RowSearch(decider, values)

    def _reason(self, search: RowSearch, answer: int) -> tuple[Region, bool]:
        """The widest conditions on the fewest attributes, and whether they are proven fewest."""
        if search.decider is not self._compiled[0]:
            return _widest(search.decider, search.forcing(answer), answer), search.proven
        if len(self._reasons) > _MOST_REMEMBERED:
            self._reasons.clear()
            self._widened.clear()
        if search.cube not in self._reasons:
            if (cube := search.forcing(answer)) not in self._widened:
                self._widened[cube] = _widest(search.decider, cube, answer)
            self._reasons[search.cube] = self._widened[cube], search.proven
        return self._reasons[search.cube]

    def _explanation(
        self, row: Row, commonest: Mapping[str, Sequence[Category]], budget: Budget
    ) -> Explanation:
        """One row's possible outcomes, with a reason and a counterfactual once it is settled.

        The counterfactual prefers the `commonest` categories.
        """
        to, keep = self._to, self._keep
        if isinstance(model := self.model, Ensemble):
            from logictree.audit.explain.of_ensembles import explain_ensemble

            return explain_ensemble(model, row, to, keep, commonest, budget)
        (decider, answers), values = self._compiled, with_computed(self._computed, row)
        decider.solver.budget = budget
        search = changing = self._search(decider, values)
        if decider.space.links:
            # A reason may speak of computed attributes, but only columns can change.
            pinned = self._decider_around(row, answers, budget)
            changing = RowSearch(pinned, row, is_refused=rounding_test(model))
            if not all(name in row for name in self._columns):
                search = RowSearch(changing.decider, values)
        possible = search.decider.answers_in(search.cube)
        answer = possible[0] if len(possible) == 1 else None
        outcomes, definitions = answers.outcomes, computed_values(self._computed, values)
        found = partial(
            Explanation,
            row,
            [outcomes[each] for each in possible],
            undecided=search.undecided() if answer is None else [],
            path=tuple(_path(model, values)) if isinstance(model, Tree) else (),
        )
        if answer == REFUSED:
            return found(_definitions=definitions)
        reason, proven = ({}, True) if answer is None else self._reason(search, answer)
        rule = None
        if isinstance(model, RuleSet):
            rule = None if answer is None else search.deciding_rule(model)
            definitions |= definition_values(model, rule, values)
        found = partial(found, rule=rule, reason=dict(reason), _definitions=definitions)
        if to is None and answer is None:
            return found()
        wanted = ~(1 << possible[0] | 1 << REFUSED) if to is None else 1 << answers.number(to)
        if (changed := changing.counterfactual(wanted, keep, commonest)) is None:
            return found(proven=proven, _sought=sought_text(to, keep))
        other, corner = changed
        return found(
            counterfactual=other,
            counterfactual_outcome=outcomes[changing.decider.answer_at(corner)],
            proven=proven and changing.proven,
            _sought=sought_text(to, keep),
            _assumed=changing.assumed(corner),
        )

    def _decider_around(self, row: Row, answers: Answers, budget: Budget) -> Decider:
        """The model over cells in which the row's value of each operand has a cell to itself."""
        schema = self.model.schema
        operands = columns_of(self._computed)
        given = {each.name: each for each in operands if row.get(each.name) is not None}
        for name, column in given.items():
            if column.open:
                given[name] = replace(column, values=(*column.values, row[name]))  # type: ignore[arg-type]
        model = Restatement.of(schema, given).model(self.model)
        points = [one_of(column, [row[name]]) for name, column in given.items()]  # type: ignore[list-item]
        compiled = _compile(model, answers, points)
        return Decider(compiled, Solver(Circuit(compiled.space), budget))


def _compile(model: Model, answers: Answers, also: Sequence[Condition] = ()) -> Compiled:
    domains = map(real_values, prediction.tested_attributes(model))
    return compile_model(model, Space(domains, [*conditions_of(model), *also]), answers)


def _widest(decider: Decider, cube: int, answer: int) -> Region:
    wide = widened(cube, [(decider, answer)])
    return {each.attribute.name: each for each in decider.space.conditions(wide)}


def _by_frequency(table: Table, name: str) -> list[Category]:
    """The categories of a column, the commonest first; none for a column of another kind."""
    if not isinstance(column := table[name], CategoryColumn):
        return []
    counts = np.bincount(column.cells[~column.blank], minlength=len(column.values))
    return [column.values[at] for at in np.argsort(-counts, kind="stable") if counts[at]]


def _path(tree: Tree, row: Row) -> Iterator[Condition]:
    node = 0
    while (name := tree.nodes[node].get("attribute")) in row:
        node, test = next(way for way in branches(tree, node) if row[name] in way[1])
        yield test
