"""What `check` notes: likely slips that are no gap, conflict or dead rule."""

import random
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import partial

from logictree.audit.check.findings import Note
from logictree.audit.landmarks import last_digit
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.compiled import outcomes_of, space_of
from logictree.logic.core.links import UndecidedError
from logictree.logic.core.sat import Solver
from logictree.model.condition import Condition, RangeCondition, within
from logictree.model.formula import Compound, Formula, conditions_in, fold_nodes, is_score, nodes_in
from logictree.model.rules import Origin, Rule, RuleSet, origin_of
from logictree.model.scores import COMPARISONS
from logictree.model.tree import Model, Tree
from logictree.model.values import name_text, some_of, value_key, value_text
from logictree.runtime.budget import Budget, OutOfBudgetError

_RANDOM_ROWS = 64
_Bodies = list[tuple[int | None, Formula]]
"""The formulas of some definitions and rules, each after its line."""


def unused_outcomes(model: Model) -> list[Note]:
    """A note on the declared classes that no rule or leaf gives, if there are any."""
    giver = "leaf" if isinstance(model, Tree) else "rule"
    given = {value_key(each) for each in outcomes_of(model) if each is not None}
    unused = [value_text(each) for each in model.schema.classes if value_key(each) not in given]
    if not (unused and model.schema.target.declared):
        return []
    return [Note("unused outcome", None, f"no {giver} gives {some_of(unused)}")]


def likely_slips(rule_set: RuleSet, dead: Collection[Rule], budget: Budget) -> list[Note]:
    """The notes on a rule set's tests and scores that are found in time, in the order of lines."""
    origin = origin_of(rule_set)
    named = [(origin.lines.get(name), formula) for name, formula in origin.formulas.items()]
    # Unless something is computed, a conjunction of plain tests hides nothing.
    is_linked = bool(rule_set.schema.computed)
    rules = [rule for rule in rule_set.rules if is_linked or rule.conditions is None]
    notes = [
        *_idle_tests(rule_set, origin, dead),
        *_holes_between_bands(named + [(rule.line, rule.formula) for rule in rules]),
    ]
    if bodies := named + [(rule.line, rule.formula) for rule in rules if rule not in dead]:
        # A definition that no rule uses has tests of its own.
        space = space_of(rule_set, also=conditions_in(*origin.formulas.values()))
        with suppress(OutOfBudgetError, UndecidedError):
            notes += _idle_parts(bodies, Solver(Circuit(space), budget))
    return sorted(notes, key=lambda note: note.line or 0)


def _idle_tests(rule_set: RuleSet, origin: Origin, dead: Collection[Rule]) -> Iterator[Note]:
    """The written tests on one attribute that no row or every row meets, outside dead rules."""
    for key, line, text, test in origin.idle:
        if isinstance(key, str) or rule_set.rules[key] not in dead:
            given = f", given {test.attribute}" if test.attribute.declared else ""
            yield _idle(line, text + given, always=test.is_full)


def _holes_between_bands(bodies: _Bodies) -> Iterator[Note]:
    """A note for each sliver of an attribute that a score's bands leave between them.

    Bands such as `t <= 35.0` and `35.1 <= t <= 36.0` were meant to meet. A hole counts only if it
    is no wider than the last digit of its ends, since a wide one is the range that scores nothing.
    """
    seen: set[Compound] = set()
    for line, body in bodies:
        for node in nodes_in([body]):
            if isinstance(node, Compound) and is_score(node) and node not in seen:
                seen.add(node)
                yield from (Note("hole", line, text) for text in _holes(node))


def _holes(score: Compound) -> Iterator[str]:
    """The text of a note for each sliver between two bands of one score."""
    bands: dict[str, RangeCondition] = {}
    for term in score.operands:
        if isinstance(term, RangeCondition) and term.attribute.kind == "number":
            name = term.attribute.name
            bands[name] = bands[name] | term if name in bands else term
    for scored in bands.values():
        outside = ~scored
        for span in outside.spans:
            ends = [Decimal(repr(bound)) for _, bound in outside.bounds(span)]
            is_open = all("=" not in sign for sign, _ in outside.bounds(span))
            if len(ends) == 2 and (
                ends[0] == ends[1] or (is_open and ends[1] - ends[0] <= last_digit(*ends))
            ):
                hole, middle = within(outside.attribute, [span]), float(sum(ends) / 2)
                yield (
                    f"{value_text(middle)} lies between two bands of {outside.attribute.text}, so "
                    f"{name_text(score.name) if score.name else 'the score'} gives no points "
                    f"where {hole}"
                )


def _idle_parts(bodies: _Bodies, solver: Solver) -> Iterator[Note]:
    """The scores, computed tests and mixed conjunctions that no row or every row meets."""
    circuit, is_linked = solver.circuit, solver.space.links is not None
    gates = circuit.parts(body for _, body in bodies)
    met = set() if is_linked else _met_at_random(circuit, list(gates.values()))
    notes: list[Note] = []

    def note_if_constant(line: int | None, part: Formula, gate: int, *, if_always: bool) -> bool:
        """Whether a note was added: the part is never true or, with `if_always`, always is."""
        for wanted in (gate, -gate) if if_always else (gate,):
            if wanted not in met and not solver.possible([wanted]):
                notes.append(_idle(line, str(part), always=wanted != gate))
                return True
        return False

    def is_idle(line: int | None, test: Condition) -> bool:
        if test.is_empty or test.is_full:
            return True  # `_idle_tests` has noted it, in its author's words.
        is_computed = test.attribute.expression is not None
        return is_computed and note_if_constant(line, test, circuit.formula(test), if_always=True)

    def holds_idle(line: int | None, node: Compound, inner: list[bool]) -> bool:
        is_total = node.connective in COMPARISONS
        is_mixed = node.connective == "and" and (is_linked or Compound in map(type, node.operands))
        if any(inner) or not (is_total or is_mixed):
            return any(inner)
        return note_if_constant(line, node, gates[node], if_always=is_total)

    known: dict[Compound, bool] = {}
    for line, body in bodies:
        fold_nodes(body, partial(is_idle, line), partial(holds_idle, line), known=known)
        yield from notes
        notes.clear()


def _met_at_random(circuit: Circuit, gates: list[int]) -> set[int]:
    """The gates and their negations that some random rows meet, which then need no proof."""
    space, rng = circuit.space, random.Random(0)
    cells = [rng.choices(range(size), k=_RANDOM_ROWS) for size in space.sizes]

    def passing(place: int, literal: int) -> int:
        literal >>= space.starts[place]
        return sum((literal >> cell & 1) << row for row, cell in enumerate(cells[place]))

    nodes, every_row = [*gates, *(-gate for gate in gates)], (1 << _RANDOM_ROWS) - 1
    held = circuit.evaluate(nodes, passing)
    return {node for node, rows in zip(nodes, held, strict=True) if rows & every_row}


def _idle(line: int | None, text: str, *, always: bool) -> Note:
    if always:
        return Note("always true", line, f"every row meets {text}")
    return Note("impossible", line, f"no row can meet {text}")
