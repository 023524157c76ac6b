"""Laying a model out as one territory for each outcome."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from logictree.logic.budget import Budget, OutOfBudgetError
from logictree.logic.check import require_sound
from logictree.logic.cubes import Space
from logictree.logic.minimise.index import CubeIndex
from logictree.logic.minimise.multiply import multiplied_out
from logictree.logic.minimise.territory import Fenced, Territory, Unfenced
from logictree.logic.minimise.wording import Wording
from logictree.logic.paths import outcome_point
from logictree.logic.to_tree import leaf_cubes
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree, branches

MAX_BITS = 2_000_000_000
_STEPS_FOR_A_SHORT_DNF = 300_000


class Survey(NamedTuple):
    space: Space
    territories: dict[float, Territory]
    wording: Wording


def surveyed(model: Model, budget: Budget, can_lack: Callable[[list[float]], bool]) -> Survey:
    """`can_lack` says whether the caller can do without the cubes of some outcomes."""
    if isinstance(model, Tree):
        return _of_tree(model)
    require_sound(model)
    return _of_rules(model, budget, can_lack)


def is_too_large(tree: Tree) -> bool:
    """Whether a bit for each leaf with each cell and each outcome would take too much memory."""
    outcomes = {tree.nodes[leaf]["outcome"] for leaf in tree.leaves}
    return len(tree.leaves) * (Space(tree).everything.bit_length() + len(outcomes)) > MAX_BITS


def _of_tree(tree: Tree) -> Survey:
    space = Space(tree)
    leaves, paths, rows = [], [], []
    pending: list[tuple[int, int, list[int]]] = [(0, space.everything, [])]
    while pending:
        node, cube, path = pending.pop()
        for child, test in reversed(branches(tree, node)):
            place, literal = space.literal(test)
            longer = path if place in path else [*path, place]
            pending.append((child, space.narrowed(cube, place, literal), longer))
        if not tree[node]:
            labels = tree.nodes[node]
            leaves.append((cube, outcome_point(tree.schema, labels["outcome"])))
            paths.append(path)
            rows.append(labels.get("rows", 0))
    index, territories = _fenced(space, leaves)
    return Survey(space, territories, Wording(index, paths, rows))


def _of_rules(rule_set: RuleSet, budget: Budget, can_lack: Callable[[list[float]], bool]) -> Survey:
    """From each outcome's own DNF where that is short, and from a tree where that is small."""
    space, schema = Space(rule_set), rule_set.schema
    unordered = Wording(CubeIndex(space), [], [])
    given = [*(rule.outcome for rule in rule_set.rules), rule_set.otherwise]
    outcomes = sorted({outcome_point(schema, each) for each in given if each is not None})
    dnfs: dict[float, list[int]] = {}

    def multiply_out(steps: Budget) -> list[float]:
        """Add the DNFs that the budget allows, and give the outcomes that still lack one."""
        for outcome in [outcome for outcome in outcomes if outcome not in dnfs]:
            with suppress(OutOfBudgetError):
                dnfs[outcome] = multiplied_out(rule_set, outcome, space, steps.share(0.5))
        return [outcome for outcome in outcomes if outcome not in dnfs]

    pieces = None
    if lacking := multiply_out(Budget(_STEPS_FOR_A_SHORT_DNF)):
        with suppress(OutOfBudgetError):
            pieces = leaf_cubes(rule_set, space, budget.share(0.3 if can_lack(lacking) else 0.7))
        if pieces is None and not can_lack(lacking):
            lacking = multiply_out(budget.share(0.4))
        if pieces is None and lacking:
            return Survey(space, _partly_known(space, dnfs, lacking), unordered)
    pieces = pieces or [(cube, outcome) for outcome, cubes in dnfs.items() for cube in cubes]
    territories = _fenced(space, pieces)[1]
    for outcome, territory in territories.items():
        if outcome in dnfs:
            territory.cubes = min(dnfs[outcome], territory.cubes or [], key=len)
    return Survey(space, territories, unordered)


def _fenced(
    space: Space, pieces: list[tuple[int, float]]
) -> tuple[CubeIndex, dict[float, Territory]]:
    index = CubeIndex(space, (cube for cube, _ in pieces))
    own: dict[float, int] = defaultdict(int)
    for number, (_, outcome) in enumerate(pieces):
        own[outcome] |= 1 << number
    return index, {
        outcome: Fenced(index, index.present ^ own[outcome], index.listed(own[outcome]))
        for outcome in sorted(own)
    }


def _partly_known(
    space: Space, dnfs: dict[float, list[int]], lacking: list[float]
) -> dict[float, Territory]:
    territories: dict[float, Territory] = {
        outcome: Unfenced(space, cubes) for outcome, cubes in dnfs.items() if cubes
    }
    index = CubeIndex(space, (cube for cubes in dnfs.values() for cube in cubes))
    # The fence is whole if just one outcome lacks a DNF, and only then is it used.
    return territories | {outcome: Fenced(index, index.present, None) for outcome in lacking}
