"""Any formula or rule set as a small tree."""

import math
from typing import Any

from logictree.logic.budget import Budget, OutOfBudgetError
from logictree.logic.check import require_sound
from logictree.logic.cubes import Space
from logictree.logic.paths import outcome_at
from logictree.logic.searching import too_late
from logictree.logic.to_tree.growth import grown
from logictree.logic.to_tree.nodes import Node, Nodes
from logictree.logic.to_tree.shrinking import shrunk
from logictree.model.condition import Condition
from logictree.model.errors import LimitError
from logictree.model.formula import conditions_in
from logictree.model.limits import MAX_NODES
from logictree.model.rules import RuleSet
from logictree.model.schema import Schema
from logictree.model.tree import Model, Tree, build_tree, set_source_text, source_text

DEFAULT_MAX_NODES = 100_000
STEPS_PER_NODE = 200
STEPS_PER_CONDITION = 1_000


def tree_of(model: Model, max_nodes: int = DEFAULT_MAX_NODES, seconds: float = math.inf) -> Tree:
    """A tree that decides as the model does, with no needless test. A tree is its own."""
    if isinstance(model, Tree):
        return model
    require_sound(model)
    space = Space(model)
    room = max(max_nodes, DEFAULT_MAX_NODES)
    conditions = sum(1 for rule in model.rules for _ in conditions_in(rule.formula))
    budget = Budget(STEPS_PER_NODE * room + STEPS_PER_CONDITION * conditions, seconds)
    nodes = Nodes(space, budget)
    try:
        root = shrunk(grown(model, nodes, room), nodes)
    except OutOfBudgetError:
        raise (too_late() if budget.is_late else _too_large(max_nodes)) from None
    if root.size > max_nodes:
        raise _too_large(max_nodes)
    tree = _unfolded(model.schema, space, root)
    set_source_text(tree, source_text(model))
    return tree


def leaf_cubes(rule_set: RuleSet, space: Space, budget: Budget) -> list[tuple[int, float]]:
    """The cube and the outcome of each leaf of some tree for rules that are known to be sound."""
    room = int(min(budget.steps / STEPS_PER_NODE, MAX_NODES))
    pending, leaves = [(grown(rule_set, Nodes(space, budget), room), space.everything)], []
    while pending:
        node, cube = pending.pop()
        pending += [(child, space.narrowed(cube, node.place, way)) for way, child in node.branches]
        if not node.branches:
            budget.spend(5 * space.cost(cube))
            leaves.append((cube, node.outcome))
    return leaves


def _too_large(max_nodes: int) -> LimitError:
    remedy = f"Raise max_nodes (--max-nodes) in parse or to_tree, up to {MAX_NODES:,}, or keep"
    return LimitError(
        f"No tree for these rules was found within the limit of {max_nodes:,} nodes. "
        f"{remedy if max_nodes < MAX_NODES else 'That is the most that max_nodes allows, so keep'} "
        "them as rules, which predict, check and export without a tree."
    )


def _unfolded(schema: Schema, space: Space, root: Node) -> Tree:
    """The Tree in which each use of a shared node is a node of its own."""
    labels: list[dict[str, Any]] = []
    edges: list[tuple[int, Condition]] = []
    tests: dict[Node, list[Condition]] = {}
    pending: list[tuple[Node, tuple[int, Condition] | None]] = [(root, None)]
    while pending:
        node, edge = pending.pop()
        if edge:
            edges.append(edge)
        if not node.branches:
            labels.append({"outcome": outcome_at(schema, node.outcome)})
            continue
        if node not in tests:
            tests[node] = _edge_conditions(space, node)
        ways = zip(node.branches, tests[node], strict=True)
        pending += reversed([(child, (len(labels), test)) for (_, child), test in ways])
        labels.append({"attribute": space.attributes[node.place].name})
    return build_tree(schema, labels, edges)


def _edge_conditions(space: Space, node: Node) -> list[Condition]:
    """Each branch's condition, without the bounds that tests further up have already set."""
    tests = [space.condition(node.place, literal) for literal, _ in node.branches]
    possible = space.condition(node.place, sum(literal for literal, _ in node.branches))
    return tests if possible.is_full else [test.simplified(possible) for test in tests]
