"""A proof that a model's score never falls as an attribute rises, or two rows on which it does.

The score is a regression's prediction, or the probability of the last class. Without counts, that
is 0 or 1, and ordered classes go by their rank instead. *Missing* and "any other" have no place in
an attribute's order, so nothing is claimed about them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from logictree.audit.reports import Report, example_text, json_row, outcome_text
from logictree.logic.core.circuit import NEVER, Circuit
from logictree.logic.core.compiled import Answers, compile_model, conditions_of
from logictree.logic.core.decider import Decider
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space, highest, lowest
from logictree.logic.core.tiers import REFUSED
from logictree.model.condition import anything, set_bits
from logictree.model.probabilities import has_probabilities, probability_tree
from logictree.model.schema import Attribute
from logictree.model.tree import Model
from logictree.model.values import Outcome, Row, name_text, value_text
from logictree.runtime.budget import Budget
from logictree.runtime.errors import OptionError


class Violation(NamedTuple):
    """Two rows that differ in one attribute, the lower first, and what the model gives for each."""

    name: str
    rows: tuple[Row, Row]
    outcomes: tuple[Outcome | None, Outcome | None]

    def lines(self, shown: list[str]) -> list[str]:
        name, (low, high), (before, after) = self
        return [
            f"for example {example_text(low, shown)} gives {outcome_text(before)}",
            f"but with {example_text(high, [name])} it gives {outcome_text(after)}",
            *["the rules have a gap or a conflict, which `check` shows"] * (None in self.outcomes),
        ]


@dataclass(frozen=True, repr=False)
class MonotoneVerdict(Report):
    """True if the score moves only as claimed."""

    claim: str
    _violation: Violation | None
    _shown: list[str] = field(compare=False)
    vacuous: bool = False
    """Whether it holds only because the model tests none of the attributes."""
    notes: tuple[str, ...] = ()

    @property
    def counterexample(self) -> tuple[Row, Row] | None:
        """Two rows that differ in one attribute, the one with its lower value first."""
        return self._violation.rows if self._violation else None

    @property
    def outcome(self) -> tuple[Outcome | None, Outcome | None] | None:
        """The prediction or the probability at each of those; None at a gap or a conflict."""
        return self._violation.outcomes if self._violation else None

    @property
    def holds(self) -> bool:
        return self._violation is None

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        if self._violation is None:
            holds = "holds, but is vacuous" if self.vacuous else "holds on every input"
            return "\n  ".join([f"The claim {holds}: {self.claim}", *self.notes])
        return "\n  ".join([f"The claim fails: {self.claim}", *self._violation.lines(self._shown)])

    def to_dict(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "holds": self.holds,
            "counterexample": self.counterexample and list(map(json_row, self.counterexample)),
            "outcome": self.outcome and list(self.outcome),
            "vacuous": self.vacuous,
            "notes": list(self.notes),
        }


def verify_monotone(model: Model, signs: Mapping[str, int], budget: Budget) -> MonotoneVerdict:
    """`signs` is 1 for an attribute with which the score must never fall, and -1 for never rise."""
    target = model.schema.target
    for name in signs:
        _require_order(model.schema.attribute(name))
    scored = probability_tree(model) if has_probabilities(model) else model
    if scored is model and (len(target.values) <= 2 or _is_ranked(target)):
        order = " < ".join(map(value_text, target.values))
        subject = name_text(target.name) + f" ({order})" * bool(order)
    else:
        subject = f"the probability of {value_text(target.values[-1])}"
    moves = (
        f"never {'falls' if sign > 0 else 'rises'} as {name_text(name)} rises"
        for name, sign in signs.items()
    )
    claim, tested = f"{subject} {', and '.join(moves)}", model.tested
    if found := _violation(scored, signs, budget):
        return MonotoneVerdict(claim, found, tested)
    untested = [name for name in signs if name not in tested]
    notes = [f"the model does not test {name_text(name)}" for name in untested]
    if len(target.values) > 2 and (scored is not model or not _is_ranked(target)):
        last = value_text(target.values[-1])
        notes.append(f"nothing is proved of moves among the classes other than {last}")
    if scored is model and not _is_ranked(target):
        notes.append("the classes have no order: declare one, as in target risk: {low < high}")
    if scored is not model and (found := _violation(model, signs, budget)):
        notes += ["the predicted class does not follow that probability:", *found.lines(tested)]
    return MonotoneVerdict(claim, None, [], len(untested) == len(signs), tuple(notes))


def _require_order(attribute: Attribute) -> None:
    if attribute.kind == "category" and not attribute.ranked:
        raise OptionError(
            f"{name_text(attribute.name)} is a category with no order, so it cannot rise. Declare "
            "one, as in {low < mid < high}, or learn with ordered (--ordered)."
        )


def _is_ranked(target: Attribute) -> bool:
    return target.ranked or not any(isinstance(each, str) for each in target.values)


def _score(target: Attribute, outcome: Outcome | None) -> float:
    point = target.point_of(outcome) or 0
    return point if _is_ranked(target) else point == len(target.values) - 1


def _violation(model: Model, signs: Mapping[str, int], budget: Budget) -> Violation | None:
    space, answers = Space(map(anything, model.schema.attributes), conditions_of(model)), Answers()
    compiled = compile_model(model, space, answers)
    # Among leaves, a gap would pass for a score.
    if (leaves := compiled.as_partition(budget)) and REFUSED not in leaves.by_answer:
        compiled = leaves
    decider = Decider(compiled, Solver(Circuit(space), budget))
    scores = [_score(model.schema.target, each) for each in answers.outcomes]
    falls = _falls_among_leaves if decider.model.is_partition else _falls_among_rules
    for name, sign in signs.items():
        place = space.place[name]
        cells = space.fields[place] ^ space.missing[place]
        cells ^= highest(cells) * model.schema[name].open
        for cube, *pair in falls(decider, place, cells, [sign * each for each in scores]):
            low, high = (space.replaced(space.corner(cube), place, cell) for cell in pair)
            before, after = (answers.outcomes[decider.answer_at(each)] for each in (low, high))
            return Violation(name, (space.example(low), space.example(high)), (before, after))
    return None


def _falls_among_leaves(
    decider: Decider, place: int, cells: int, scores: Sequence[float]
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
    decider: Decider, place: int, cells: int, scores: Sequence[float]
) -> Iterator[tuple[int, int, int]]:
    """The same, by SAT on the circuit's cofactors at each two neighbouring cells.

    A gap or a conflict at either could hide a fall, so it counts as one.
    """
    circuit, solver = decider.circuit, decider.solver
    outputs = dict(decider.outputs(decider.space.everything))
    refused = outputs.pop(REFUSED, NEVER)
    by_score: dict[float, list[int]] = {}
    for answer, node in outputs.items():
        by_score.setdefault(scores[answer], []).append(node)
    at_least = [NEVER]
    for least in sorted(by_score, reverse=True):
        at_least.append(circuit.any_of([at_least[-1], *by_score[least]]))
    for low, high in pairwise(1 << bit for bit in set_bits(cells)):
        (refused_low, *before), (refused_high, *after) = (
            circuit.cofactors([refused, *at_least], cell, solver.budget) for cell in (low, high)
        )
        falls = (circuit.all_of([was, -now]) for was, now in zip(before, after, strict=True))
        wrong = circuit.any_of([refused_low, refused_high, *falls])
        if (cube := solver.find_plain([wrong])) is not None:
            yield cube, low, high
