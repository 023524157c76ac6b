"""What `check` notes: likely slips that are no gap, conflict or dead rule."""

from collections.abc import Collection, Iterator
from functools import partial

from logictree.audit.check.findings import Note
from logictree.logic.core.sat import Solver
from logictree.model.condition import Condition
from logictree.model.formula import Compound, Formula, fold_nodes
from logictree.model.rules import Rule, RuleSet, wording_of
from logictree.model.scores import COMPARISONS
from logictree.model.tree import Model, Tree, node_labels
from logictree.model.values import some_of, value_key, value_text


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
    for key, line, text, test in wording_of(rule_set).idle:
        if isinstance(key, str) or rule_set.rules[key] not in dead:
            given = f", given {test.attribute}" * test.attribute.declared
            yield _idle(line, text + given, always=test.is_full)


def idle_parts(rule_set: RuleSet, dead: Collection[Rule], solver: Solver) -> Iterator[Note]:
    """The same for comparisons of scores, and for conjunctions of more than plain tests."""
    wording, known = wording_of(rule_set), dict[Compound, bool]()
    notes: list[Note] = []

    def holds_idle(line: int | None, node: Compound, inner: list[bool]) -> bool:
        is_score = node.connective in COMPARISONS
        is_mixed = node.connective == "and" and Compound in map(type, node.operands)
        if any(inner) or not (is_score or is_mixed):
            return any(inner)
        gate = solver.circuit.formula(node)
        never = not solver.possible([gate])
        if idle := never or (is_score and not solver.possible([-gate])):
            notes.append(_idle(line, str(node), always=not never))
        return idle

    bodies: list[tuple[int | None, Formula]] = [
        (wording.lines.get(name), formula) for name, formula in wording.formulas.items()
    ]
    live = (rule for rule in rule_set.rules if rule not in dead and rule.conditions is None)
    for line, body in bodies + [(rule.line, rule.formula) for rule in live]:
        fold_nodes(body, _is_idle, partial(holds_idle, line), known=known)
        yield from notes
        notes.clear()


def _is_idle(test: Condition) -> bool:
    return test.is_empty or test.is_full


def _idle(line: int | None, text: str, *, always: bool) -> Note:
    if always:
        return Note("always true", line, f"every row meets {text}")
    return Note("impossible", line, f"no row can meet {text}")
