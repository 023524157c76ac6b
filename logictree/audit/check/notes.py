"""What `check` notes: likely slips that are no gap, conflict or dead rule."""

import random
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from functools import partial

from logictree.audit.cases.landmarks import last_digit
from logictree.audit.check.findings import Note
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.sat import Solver
from logictree.model.condition import Condition, RangeCondition, within
from logictree.model.formula import Compound, Formula, fold_nodes, is_score, nodes_in
from logictree.model.rules import Rule, RuleSet, origin_of
from logictree.model.scores import COMPARISONS
from logictree.model.tree import Model, Tree, node_labels
from logictree.model.values import name_text, some_of, value_key, value_text

_RANDOM_ROWS = 64


def unused_outcomes(model: Model) -> list[Note]:
    """A note on the declared classes that no rule or leaf gives, if there are any."""
    if isinstance(model, Tree):
        giver, outcomes = "leaf", node_labels(model, "outcome")
    else:
        giver, outcomes = "rule", [*(rule.outcome for rule in model.rules), model.otherwise]
    given = {value_key(each) for each in outcomes if each is not None}
    unused = [value_text(each) for each in model.schema.classes if value_key(each) not in given]
    if not (unused and model.schema.target.declared):
        return []
    return [Note("unused outcome", None, f"no {giver} gives {some_of(unused)}")]


def idle_tests(rule_set: RuleSet, dead: Collection[Rule]) -> Iterator[Note]:
    """The written tests on one attribute that no row or every row meets, outside dead rules."""
    for key, line, text, test in origin_of(rule_set).idle:
        if isinstance(key, str) or rule_set.rules[key] not in dead:
            given = f", given {test.attribute}" if test.attribute.declared else ""
            yield _idle(line, text + given, always=test.is_full)


def holes_between_bands(rule_set: RuleSet) -> Iterator[Note]:
    """A note for each sliver of an attribute that a score's bands leave between them.

    Bands such as `t <= 35.0` and `35.1 <= t <= 36.0` were meant to meet. A hole counts only if it
    is no wider than the last digit of its ends, since a wide one is the range that scores nothing.
    """
    seen: set[Compound] = set()
    for line, body in _bodies(rule_set, rule_set.rules):
        for node in nodes_in([body]):
            if isinstance(node, Compound) and is_score(node) and node not in seen:
                seen.add(node)
                yield from (Note("hole", line, text) for text in _holes(node))


def _bodies(rule_set: RuleSet, rules: Iterable[Rule]) -> list[tuple[int | None, Formula]]:
    """The formula of each `let` and then of some rules, each with its line."""
    origin = origin_of(rule_set)
    named = [(origin.lines.get(name), formula) for name, formula in origin.formulas.items()]
    return [*named, *((rule.line, rule.formula) for rule in rules)]


def _holes(score: Compound) -> Iterator[str]:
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


def idle_parts(rule_set: RuleSet, dead: Collection[Rule], solver: Solver) -> Iterator[Note]:
    """The same for scores, computed attributes, and conjunctions of more than plain tests."""
    circuit, is_linked = solver.circuit, solver.space.links is not None
    live = (rule for rule in rule_set.rules if rule not in dead)
    bodies = _bodies(rule_set, (rule for rule in live if is_linked or rule.conditions is None))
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
            return True  # `idle_tests` has noted it, in its author's words.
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
