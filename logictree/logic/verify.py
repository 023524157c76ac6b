"""A proof that a claim holds on every row, or a row on which it fails."""

from dataclasses import dataclass, field
from typing import Any

from logictree.logic.core.budget import TIME_LIMIT, Budget
from logictree.logic.core.circuit import NEVER, Circuit
from logictree.logic.core.compiled import Answers, compile_model, conditions_of
from logictree.logic.core.decider import Decider
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import REFUSED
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
    schema, tests = model.schema, [*conditions_of(model), *conditions_in(claim)]
    space, answers = Space(map(anything, [*schema.attributes, schema.target]), tests), Answers()
    circuit, target = Circuit(space), space.place[schema.target.name]
    solver = Solver(circuit, Budget(time_limit, task="Verifying the claim"))
    decider = Decider(compile_model(model, space, answers), solver)
    outputs, fails = decider.outputs(space.everything), -circuit.formula(claim)
    answered = circuit.any_of(
        circuit.all_of([node, circuit.test(target, space.cell(target, answers.outcome(answer)))])
        for answer, node in outputs.items()
        if answer != REFUSED
    )
    for where in (answered, outputs.get(REFUSED, NEVER)):
        if (cube := solver.find_plain([fails, where])) is not None:
            row, named = space.example(cube), {test.attribute.name for test in tests}
            corner = sum(space.cell(place, value) for place, value in enumerate(row.values()))
            del row[schema.target.name]
            outcome = answers.outcomes[decider.answer_at(corner)]
            return Verdict(wording, row, outcome, [name for name in schema if name in named])
    return Verdict(wording, None, None, [])
