"""The ON-set of each outcome of a model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import dropwhile

from logictree.logic.core.circuit import Circuit
from logictree.logic.core.compiled import (
    MAX_SIZE,
    Answers,
    Compiled,
    Term,
    compile_model,
    space_of,
    wire_rules,
)
from logictree.logic.core.index import CubeIndex
from logictree.logic.core.soundness import deciding_tiers, first_conflict, has_gap
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import REFUSED, UNREACHED, Tiers
from logictree.logic.minimise.complement import complement
from logictree.logic.minimise.multiply import count_of_terms, multiplied_out
from logictree.logic.minimise.on_set import OnSet, WithDontCares, WithOffSet, WithoutOffSet
from logictree.logic.minimise.order import Order
from logictree.logic.trees import STEPS_PER_NODE
from logictree.logic.trees.growth import grow_tree
from logictree.logic.trees.joining import Joiner
from logictree.model.condition import set_bits
from logictree.model.formula import Formula, conditions_in, negation
from logictree.model.limits import MAX_NODES
from logictree.model.rules import Rule, RuleSet
from logictree.model.tree import Model, Tree, node_labels
from logictree.runtime.budget import Budget, OutOfBudgetError
from logictree.runtime.errors import LimitError, OptionError
from logictree.runtime.phrases import Option, Phrase

_STEPS_FOR_A_SHORT_DNF = 300_000
_MANY_RULES = 300
# With more, asking z3 about every wider cube would take all the time.
_FEW_LINKED_CUBES = 100
_SECONDS_FOR_A_LOOK = 0.3


def is_too_large(tree: Tree) -> bool:
    """Whether minimising a tree would take too much memory for its index of leaves."""
    outcomes = set(node_labels(tree, "outcome"))
    return len(tree.leaves) * (space_of(tree).everything.bit_length() + len(outcomes)) > MAX_SIZE


def on_sets_of(
    model: Model,
    answers: Answers,
    budget: Budget,
    can_lack: Callable[[list[int]], bool],
    assume: Formula | None = None,
) -> tuple[dict[int, OnSet], Order]:
    """The ON-set of each answer that some row gets, and the order in which to write cubes.

    REFUSED is among the answers if there is a gap.
    `can_lack` says whether the caller can do without the cubes of some answers. The rows that
    fail `assume` are don't-cares.
    """
    space = space_of(model, also=conditions_in(assume) if assume else ())
    dont_cares = _dont_cares(space, assume, budget) if assume else []
    if isinstance(model, Tree):
        leaves = compile_model(model, space, answers)
        on_sets, order = _with_off_sets(leaves), Order(leaves, model)
    else:
        on_sets = _on_sets_of_rules(
            _with_dont_cares_filled(model, assume, budget), space, answers, budget, can_lack
        )
        order = Order(Compiled(space, [], REFUSED))
    impossible, complete = space.links.all_obstacles(budget) if space.links else ([], True)
    cubes = sum(len(each.cubes or ()) for each in on_sets.values())
    if dont_cares or (space.links and (complete or cubes <= _FEW_LINKED_CUBES)):
        with _within_limit() if dont_cares else nullcontext():
            free = dont_cares + impossible
            on_sets = {at: WithDontCares(each, free, budget) for at, each in on_sets.items()}
    for on_set in on_sets.values():
        on_set.lists_all_dont_cares = complete
        if on_set.cubes:  # One cube with a row shows that the answer is given at all.
            on_set.cubes = list(dropwhile(space.is_ruled_out, on_set.cubes))
    return {answer: each for answer, each in on_sets.items() if each.cubes != []}, order


def _dont_cares(space: Space, assume: Formula, budget: Budget) -> list[int]:
    """Cubes for the rows that fail an assumption."""
    circuit = Circuit(space)
    with _within_limit():
        cubes = multiplied_out(circuit, -circuit.formula(assume), budget.share(0.3))
        if all(map(space.is_ruled_out, complement(space, space.everything, cubes, budget))):
            raise OptionError("No input meets the assumption, so any rules would do.")
    return cubes


@contextmanager
def _within_limit() -> Iterator[None]:
    try:
        yield
    except OutOfBudgetError:
        raise LimitError(
            "The inputs that fail the assumption take too many terms to list.",
            Phrase("Assume less, or raise {}.", Option("time_limit")),
        ) from None


def _with_dont_cares_filled(rule_set: RuleSet, assume: Formula | None, budget: Budget) -> RuleSet:
    """The rules, with any gap or conflict among the don't-cares covered by a new first rule."""
    if assume is None or not rule_set.rules:
        return rule_set
    budget = budget.until(budget.seconds)
    if rule_set.dont_care or first_conflict(rule_set, budget) or has_gap(rule_set, budget):
        filler = Rule(negation(assume), rule_set.rules[0].outcome)
        lower = (replace(rule, tier=rule.tier + 1) for rule in rule_set.rules)
        return replace(rule_set, rules=(filler, *lower), dont_care=None)
    return rule_set


def _on_sets_of_rules(
    rule_set: RuleSet,
    space: Space,
    answers: Answers,
    budget: Budget,
    can_lack: Callable[[list[int]], bool],
) -> dict[int, OnSet]:
    """Each answer's ON-set: from its own DNF where that is short, or else from a small tree."""
    circuit = Circuit(space)
    tiers = deciding_tiers(rule_set, circuit, answers, budget.until(budget.seconds))
    written = compile_model(rule_set, space, answers)
    if len(written.terms) > _MANY_RULES and (partition := written.as_partition(budget)):
        return _with_off_sets(partition)
    given = sorted({tiers.otherwise, *(answer for _, _, answer in tiers.rules)} - {UNREACHED})
    # Plain rules of the first tier are a DNF as they stand.
    as_written = written.plain & written.not_overridden_by(0) if written.terms else 0
    dnfs = {
        answer: [written.terms[at].cube for at in set_bits(own)]
        for answer, own in written.by_answer.items()
        if own & as_written == own and answer != tiers.otherwise
    }

    def multiply_out(steps: Budget) -> list[int]:
        """Add the DNFs that the budget allows, and give the answers that still lack one."""
        for answer in [answer for answer in given if answer not in dnfs]:
            with suppress(OutOfBudgetError):
                (share := steps.share(0.5)).spend(20 * len(tiers.rules))
                dnfs[answer] = multiplied_out(circuit, tiers.sound_output(circuit, answer), share)
        return [answer for answer in given if answer not in dnfs]

    terms = None
    if lacking := multiply_out(Budget(steps=_STEPS_FOR_A_SHORT_DNF)):
        with suppress(OutOfBudgetError):
            terms = _leaves(circuit, tiers, budget.share(0.3 if can_lack(lacking) else 0.7))
        if terms is None and not can_lack(lacking):
            lacking = multiply_out(budget.share(0.4))
        if terms is None and lacking:
            index = CubeIndex(space, (cube for cubes in dnfs.values() for cube in cubes))
            # The OFF-set is whole if just one answer lacks a DNF, and only then is it used.
            return {
                **{answer: WithoutOffSet(space, cubes) for answer, cubes in dnfs.items() if cubes},
                **{answer: WithOffSet(index, index.present, None) for answer in lacking},
            }
    cubes = [Term(cube, (), answer) for answer, dnf in dnfs.items() for cube in dnf]
    on_sets = _with_off_sets(Compiled(space, terms or cubes, REFUSED, is_partition=bool(terms)))
    for answer, on_set in on_sets.items():
        if answer in dnfs and len(dnfs[answer]) <= len(on_set.cubes or []):
            on_set.cubes, on_set.is_disjoint = dnfs[answer], False
    return on_sets


def is_out_of_reach(model: Model, answers: Answers, answer: int) -> bool:
    """Whether a quick look shows that no time limit would be enough to find an answer's DNF."""
    if isinstance(model, Tree) or len(model.rules) > _MANY_RULES:
        return False
    circuit, budget = Circuit(space_of(model)), Budget(_SECONDS_FOR_A_LOOK)
    tiers = wire_rules(model, circuit, answers)
    if count_of_terms(circuit, tiers.sound_output(circuit, answer)) <= MAX_NODES:
        return False
    with suppress(OutOfBudgetError):
        grow_tree(circuit, tiers, Joiner(circuit.space, budget), MAX_NODES)
    return budget.stopped_by == "memory"


def _leaves(circuit: Circuit, tiers: Tiers, budget: Budget) -> list[Term]:
    """The leaves of some tree for the rules."""
    space, room = circuit.space, int(min(budget.steps / STEPS_PER_NODE, MAX_NODES))
    root = grow_tree(circuit, tiers, Joiner(space, budget), room)
    pending, leaves = [(root, space.everything)], []
    while pending:
        node, cube = pending.pop()
        pending += [(child, space.narrowed(cube, node.place, way)) for way, child in node.branches]
        if not node.branches:
            budget.spend(5 * space.cost(cube))
            leaves.append(Term(cube, (), node.answer))
    return leaves


def _with_off_sets(model: Compiled) -> dict[int, OnSet]:
    """Each answer's ON-set, for terms that cover every row. Its OFF-set is the other terms."""
    on_sets: dict[int, OnSet] = {}
    for answer, own in sorted(model.by_answer.items()):
        on_sets[answer] = WithOffSet(model.index, model.rivals(answer), model.index.listed(own))
        on_sets[answer].is_disjoint = model.is_partition
    return on_sets
