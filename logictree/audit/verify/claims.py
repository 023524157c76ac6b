"""A proof that a claim holds on every row, or a row on which it fails."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from logictree.audit.reports import Report, example_text, json_row, outcome_text
from logictree.audit.verify.vacuity import premises
from logictree.logic.core.circuit import NEVER, Circuit
from logictree.logic.core.compiled import Answers, compile_for_claim
from logictree.logic.core.decider import Decider
from logictree.logic.core.sat import Solver
from logictree.logic.core.tiers import REFUSED
from logictree.model.condition import RangeCondition
from logictree.model.formula import Formula, conditions_in
from logictree.model.reading import PERCENT_SCALES
from logictree.model.schema import Attribute
from logictree.model.tree import Model
from logictree.model.values import Outcome, Row, name_text, value_text
from logictree.runtime.budget import Budget


@dataclass(frozen=True, repr=False)
class Verdict(Report):
    """True if the claim holds."""

    claim: str
    counterexample: Row | None
    outcome: Outcome | None
    """What the model gives at the counterexample; None at a gap or a conflict."""
    _shown: list[str] = field(compare=False)
    vacuous: bool = False
    """Whether it holds only because no input meets its premise, or because blanks are left out."""
    notes: tuple[str, ...] = ()
    """Why it or a part of it is vacuous, or that it may mistake the scale of a percentage."""

    @property
    def holds(self) -> bool:
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        if self.counterexample is None:
            holds = "holds, but is vacuous" if self.vacuous else "holds on every input"
            return "\n  ".join([f"The claim {holds}: {self.claim}", *self.notes])
        if self.outcome is None:
            answer = "the rules have a gap or a conflict, which `check` shows"
        else:
            answer = f"the model gives {value_text(self.outcome)}"
        example = example_text(self.counterexample, self._shown)
        return f"The claim fails: {self.claim}\n  for example {example}\n  where {answer}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "holds": self.holds,
            "counterexample": json_row(self.counterexample),
            "outcome": self.outcome,
            "vacuous": self.vacuous,
            "notes": list(self.notes),
        }


@dataclass(frozen=True, repr=False)
class Verdicts(Report):
    """The verdicts on a file of claims, by line."""

    by_line: dict[int, Verdict]

    @property
    def holds(self) -> bool:
        return all(self.by_line.values())

    def __str__(self) -> str:
        verdicts = self.by_line.values()
        held, vacuous = sum(map(bool, verdicts)), sum(each.vacuous for each in verdicts)
        total = f"Claims that hold: {held:,} of {len(verdicts):,}"
        lines = [f"Line {line}: {verdict}" for line, verdict in self.by_line.items()]
        return "\n".join([*lines, total + f", {vacuous:,} of them vacuous" * bool(vacuous) + "."])

    def to_dict(self) -> dict[str, Any]:
        claims = [{"line": line, **verdict.to_dict()} for line, verdict in self.by_line.items()]
        return {"holds": self.holds, "claims": claims}


def verify_claim(model: Model, claim: Formula, wording: str, budget: Budget) -> Verdict:
    """The verdict on a claim, from a SAT search for a row whose outcome makes it false.

    At a gap or a conflict, a claim holds only if it would whatever the outcome.
    """
    schema, tests, answers = model.schema, list(conditions_in(claim)), Answers()
    compiled = compile_for_claim(model, tests, answers)
    space, target = compiled.space, compiled.space.place[schema.target.name]
    solver = Solver(circuit := Circuit(space), budget)
    decider = Decider(compiled, solver)
    outputs, fails = decider.outputs(space.everything), -circuit.formula(claim)
    answered = circuit.any_of(
        circuit.all_of([node, circuit.test(target, space.cell(target, answers.outcome(answer)))])
        for answer, node in outputs.items()
        if answer != REFUSED
    )
    for where in (answered, outputs.get(REFUSED, NEVER)):
        if (cube := solver.find_plain([fails, where])) is not None:
            row, named = (
                space.example(cube),
                {*model.tested, *(test.attribute.name for test in tests)},
            )
            corner = sum(space.cell(place, value) for place, value in enumerate(row.values()))
            del row[schema.target.name]
            outcome = answers.outcomes[decider.answer_at(corner)]
            return Verdict(wording, row, outcome, [name for name in schema if name in named])
    any_row = circuit.any_of([answered, outputs.get(REFUSED, NEVER)])
    verdict = _with_vacuity(wording, premises(claim, schema.target.name), solver, any_row)
    return replace(verdict, notes=(*verdict.notes, *_scale_notes(claim)))


def _scale_notes(claim: Formula) -> list[str]:
    """A note for each percentage that the claim seems to bound in the other scale."""
    notes = {}
    for test in conditions_in(claim):
        scale = test.attribute.reading.percent
        if scale and isinstance(test, RangeCondition):
            sizes = [abs(cut) for span in test.spans for cut in span if 1e-9 < abs(cut) < math.inf]
            if any(size > 1 if scale == "fraction" else size < 0.99 for size in sizes):
                name = name_text(test.attribute.name)
                notes[name] = f"mind the scale of {name}, in which {PERCENT_SCALES[scale]}"
    return list(notes.values())


def _with_vacuity(
    wording: str, by_part: list[list[Formula]], solver: Solver, any_row: int
) -> Verdict:
    """The verdict on a claim that holds, with a note if no row meets some part's premise."""
    unmet = [
        premise
        for premise in by_part
        if premise and not solver.possible([any_row, *map(solver.circuit.formula, premise)])
    ]
    if not unmet:
        return Verdict(wording, None, None, [])
    vacuous = len(unmet) == len(by_part)
    whose = "its premise" if vacuous else f"the premise of {len(unmet)} of its {len(by_part)} parts"
    inner = conditions_in(*(formula for premise in unmet for formula in premise))
    idle = (test.attribute for test in inner if test.is_empty or test.is_full)
    declarations = dict.fromkeys(str(each) for each in idle if each.declared)
    given = f", given {'; '.join(declarations)}" * bool(declarations)
    return Verdict(wording, None, None, [], vacuous, (f"no input meets {whose}{given}",))


def with_note_on_blanks(verdict: Verdict, blank: list[Attribute], on_blanks: Verdict) -> Verdict:
    """A verdict that holds, with what becomes of the claim once blanks are read as defaults."""
    notes = [
        f"a blank {name_text(each.name)} is read as its default, {value_text(each.default)}"
        for each in blank
    ]
    if on_blanks.counterexample is None:
        notes.append("and the claim holds on such rows too")
    else:
        example = example_text(on_blanks.counterexample, on_blanks._shown)
        notes.append(f"and so {example} gives {outcome_text(on_blanks.outcome)}, against the claim")
    vacuous = verdict.vacuous or not on_blanks.holds
    return replace(verdict, vacuous=vacuous, notes=(*verdict.notes, *notes))
