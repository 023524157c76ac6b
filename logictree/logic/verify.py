"""A proof that a claim holds on every row, or a row on which it fails."""

from dataclasses import dataclass, field
from typing import Any

from logictree.logic.engine.circuit import NEVER, Circuit
from logictree.logic.engine.deadline import TIME_LIMIT, Deadline
from logictree.logic.engine.decider import Decider
from logictree.logic.engine.entries import REFUSED, Answers, conditions_of, entries_of
from logictree.logic.engine.solver import Solver
from logictree.logic.engine.space import Space
from logictree.logic.reports import Report, example_text, json_row
from logictree.model.condition import anything
from logictree.model.formula import Formula, conditions_in
from logictree.model.tree import Model
from logictree.model.values import Outcome, Row, value_text


@dataclass(frozen=True, repr=False)
class Verdict(Report):
    """True if the claim holds."""

    claim: str
    counterexample: Row | None
    outcome: Outcome | None
    """What the model gives at the counterexample; None at a gap or a conflict."""
    _shown: list[str] = field(compare=False)

    @property
    def holds(self) -> bool:
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        if self.counterexample is None:
            return f"The claim holds on every input: {self.claim}"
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
        }


def verify_claim(
    model: Model, claim: Formula, wording: str, time_limit: float = TIME_LIMIT
) -> Verdict:
    """At a gap or a conflict, a claim holds only if it would whatever the outcome."""
    deadline, schema = Deadline("Verifying the claim", time_limit), model.schema
    tests = [*conditions_of(model), *conditions_in(claim)]
    space = Space(map(anything, [*schema.attributes, schema.target]), tests)
    solver, answers, target = Solver(Circuit(space), deadline), Answers(), schema.target.name
    circuit, decider = solver.circuit, Decider(entries_of(model, space, answers), solver)
    outputs, fails = decider.outputs({}), -circuit.formula(claim)
    answered = circuit.any_of(
        circuit.all_of([node, circuit.test(target, space[target].cell(answers.outcomes[answer]))])
        for answer, node in outputs.items()
        if answer != REFUSED
    )
    for where in (answered, outputs.get(REFUSED, NEVER)):
        if (box := solver.find_plain([fails, where])) is not None:
            row, named = space.example(box), {test.attribute.name for test in tests}
            del row[target]
            cells = {name: space[name].cell(value) for name, value in row.items()}
            outcome = answers.outcomes[decider.answer_at(cells)]
            return Verdict(wording, row, outcome, [name for name in schema if name in named])
    return Verdict(wording, None, None, [])
