"""A proof that a claim holds on every row, or a row on which it fails."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from logictree.audit.reports import example_text
from logictree.audit.restating import needed_columns, real_values
from logictree.audit.verify.vacuity import columns_in, premises
from logictree.audit.verify.verdict import Verdict
from logictree.logic.core.circuit import NEVER, Circuit
from logictree.logic.core.compiled import (
    Answers,
    Compiled,
    compile_for_claim,
    compile_model,
    conditions_of,
)
from logictree.logic.core.decider import Decider
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import REFUSED
from logictree.model.condition import Condition, RangeCondition, anything, one_of
from logictree.model.ensemble import Ensemble
from logictree.model.formula import Formula, all_of, conditions_in, negation
from logictree.model.reading import PERCENT_SCALES
from logictree.model.rules import RuleSet
from logictree.model.schema import Schema
from logictree.model.tree import Model, Tree
from logictree.model.values import Outcome, Row, row_text, some_of, value_text
from logictree.runtime.budget import Budget


def verify_claim(
    model: Model, claim: Formula, wording: str, own: Schema, budget: Budget
) -> Verdict:
    """The verdict on a claim, from a search for a row whose outcome makes it false.

    Where the model has no answer, a claim holds only if it would whatever the outcome. `own` is
    the schema that the model had before `read_claim` widened it.
    """
    row_where: Callable[[Formula], tuple[Row, Outcome | None] | None]
    has_row: Callable[[Formula], object]
    if isinstance(model, Ensemble):
        from logictree.audit import ensembles

        row_where = has_row = partial(ensembles.row_where, model, budget=budget)
    else:
        search = _Rows(model, claim, budget)
        row_where, has_row = search.row_where, search.has_row
    if found := row_where(negation(claim)):
        row, outcome = found
        named = {*needed_columns(model), *columns_in(claim)}
        shown = [name for name in model.schema if name in named]
        gives = f"gives {value_text(outcome)}"
        if outcome is None:
            gives = "has no answer, for a gap or a conflict that `check` shows"
        evidence = f"for example {example_text(row, shown)}", f"where the model {gives}"
        return Verdict(wording, row, outcome, _evidence=(*evidence, *_defaults_in(row, own)))
    by_part = premises(claim, model.schema.target.name)
    unmet = [premise for premise in by_part if premise and not has_row(all_of(premise))]
    verdict = Verdict(wording, notes=tuple(dict.fromkeys(_reading_notes(claim))))
    if not unmet:
        return verdict
    vacuous = len(unmet) == len(by_part)
    whose = "its premise" if vacuous else f"the premise of {len(unmet)} of its {len(by_part)} parts"
    inner = conditions_in(*(formula for premise in unmet for formula in premise))
    idle = (test.attribute for test in inner if test.is_empty or test.is_full)
    if declarations := dict.fromkeys(str(each) for each in idle if each.declared):
        whose += f", given {'; '.join(declarations)}"
    return replace(verdict, vacuous=vacuous, notes=(f"no input meets {whose}", *verdict.notes))


class _Rows:
    """A SAT search among the rows of a tree or of rules, each with its outcome as a column."""

    def __init__(self, model: Model, claim: Formula, budget: Budget) -> None:
        self._target, self._answers = model.schema.target, Answers(model)
        columns = model.schema.columns
        inside: list[Formula] = [real_values(each) for each in columns if each.blanks]
        if isinstance(model, RuleSet) and model.dont_care is not None:
            inside.append(negation(model.dont_care))
        compiled = self._compile_model(model, [*conditions_in(claim, *inside)])
        space, circuit = compiled.space, Circuit(compiled.space)
        self._solver = Solver(circuit, budget)
        self._decider = Decider(compiled, self._solver)
        outputs, place = self._decider.outputs(space.everything), space.place[self._target.name]
        self._answered = circuit.any_of(
            circuit.all_of([node, circuit.test(place, space.cell(place, outcome))])
            for answer, node in outputs.items()
            if (outcome := self._answers.outcomes[answer]) is not None
        )
        self._unanswered = outputs.get(REFUSED, NEVER)
        self._inside = circuit.formula(all_of(inside))
        defaulted = (each for each in columns if each.open and each.default is not None)
        self._listed = circuit.formula(all_of(one_of(each, each.values) for each in defaulted))

    def _compile_model(self, model: Model, tests: list[Condition]) -> Compiled:
        computed = [test.attribute for test in tests if test.attribute.expression]
        # Leaves that a claim's tests cannot tell apart may differ in what is computed from them.
        if isinstance(model, Tree) and not (computed or model.schema.computed):
            return compile_for_claim(model, tests, self._answers)
        attributes = (*model.schema.attributes, self._target, *computed)
        domains = {each.name: anything(each) for each in attributes}
        # Each outcome gets a cell to itself, since a claim may compute with it.
        outcomes = [one_of(self._target, [at]) for at in self._answers.outcomes if at is not None]
        space = Space(domains.values(), [*conditions_of(model), *tests, *outcomes])
        return compile_model(model, space, self._answers)

    def has_row(self, formula: Formula) -> bool:
        circuit = self._solver.circuit
        any_row = circuit.any_of([self._answered, self._unanswered])
        return self._solver.possible([any_row, self._inside, circuit.formula(formula)])

    def row_where(self, formula: Formula) -> tuple[Row, Outcome | None] | None:
        """A row that passes, with its outcome: if possible, an answered row of listed values."""
        space, wanted = self._solver.space, [self._solver.circuit.formula(formula), self._inside]
        listed = self._solver.circuit.all_of([self._answered, self._listed])
        for where in dict.fromkeys([listed, self._answered, self._unanswered]):
            if (cube := self._solver.find_plain([*wanted, where])) is not None:
                row = space.example(cube)
                answer = self._decider.answer_at(space.cells_of(row))
                del row[self._target.name]
                return row, self._answers.outcomes[answer]
        return None


def _defaults_in(row: Row, own: Schema) -> Iterator[str]:
    """Which cells of a row the model reads as their defaults."""
    for column in own.columns:
        if column.default is not None and (value := row[column.name]) not in anything(column):
            cell = row_text({column.name: value})
            what = f"a blank {column.text}" if value is None else f"{cell}, like any unseen value,"
            yield f"{what} is read as its default, {value_text(column.default)}"


def _reading_notes(claim: Formula) -> Iterator[str]:
    """Where a bound of the claim may not mean what its author thinks, given how cells are read."""
    for test in conditions_in(claim):
        column, scale = test.attribute, test.attribute.reading.percent
        if not isinstance(test, RangeCondition):
            continue
        if markers := [value_text(each) for each in column.blanks if each in test]:
            yield f"in {column.text}, {some_of(markers)} counts as missing"
        sizes = [abs(cut) for cut in test.cuts if 1e-9 < abs(cut) < math.inf]
        if scale and any(size > 1 if scale == "fraction" else size < 0.99 for size in sizes):
            yield f"mind the scale of {column.text}, in which {PERCENT_SCALES[scale]}"
