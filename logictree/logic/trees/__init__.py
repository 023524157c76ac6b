"""Any model as a small tree, as a tree in a given order, or as a shared diagram."""

import math
from collections.abc import Sequence

import networkx as nx

from logictree.logic.core.circuit import Circuit
from logictree.logic.core.compiled import Answers, conditions_of, space_of
from logictree.logic.core.soundness import deciding_tiers
from logictree.logic.core.space import Space
from logictree.logic.trees.best import too_late
from logictree.logic.trees.diagram import Diagram
from logictree.logic.trees.growth import grow_tree
from logictree.logic.trees.joining import Joiner
from logictree.logic.trees.node import Node, node_of, unfolded
from logictree.logic.trees.pruning import pruned
from logictree.logic.trees.shrinking import shrink_tree
from logictree.model.limits import MAX_NODES
from logictree.model.schema import Schema
from logictree.model.tree import Graph, Model, Tree
from logictree.model.values import name_text
from logictree.runtime.budget import TIME_LIMIT, Budget, OutOfBudgetError
from logictree.runtime.errors import LimitError, OptionError
from logictree.runtime.phrases import Option, Phrase

DEFAULT_MAX_NODES = 100_000
STEPS_PER_NODE = 200
STEPS_PER_CONDITION = 1_000


def tree_of(
    model: Model,
    max_nodes: int = DEFAULT_MAX_NODES,
    seconds: float = math.inf,
    *,
    effort: int = DEFAULT_MAX_NODES,
) -> Tree:
    """A tree that decides as the model does, with no needless test, or the model if it is a tree.

    A gap becomes a leaf with no answer, and a conflict is an error. The budget is that of a tree
    of `effort` nodes, or of `max_nodes` if that is more.
    """
    if isinstance(model, Tree):
        return model
    whole = Budget(seconds, task="Building the tree")
    space, answers, room = space_of(model), Answers(model), max(max_nodes, effort)
    steps = STEPS_PER_NODE * room + STEPS_PER_CONDITION * sum(1 for _ in conditions_of(model))
    circuit, budget = Circuit(space), whole.until(seconds, steps=steps)
    tiers = deciding_tiers(model, circuit, answers, whole if seconds < TIME_LIMIT else None)
    joiner = Joiner(space, budget)
    try:
        with budget.shown():
            root = grow_tree(circuit, tiers, joiner, room)
            root = shrink_tree(pruned(root, model, space, joiner.split, budget), joiner)
            joiner.budget = whole  # Pulling a test up can make a branch below it impossible.
            root = pruned(root, model, space, joiner.split, whole)
    except OutOfBudgetError:
        raise (_too_large(max_nodes) if budget.seconds_left else too_late()) from None
    if root.size > max_nodes:
        raise _too_large(max_nodes)
    return unfolded(root, space, answers, model.schema, origin=model)


def checked_order(order: object, schema: Schema) -> list[str]:
    """The names in a user's `order`. Raises for one that is unknown or repeated."""
    if order is None or isinstance(order, str):
        order = [] if order is None else [order]
    if not isinstance(order, Sequence) or not all(isinstance(name, str) for name in order):
        raise OptionError(f"order must be a list of the names of attributes, not {order!r}.")
    seen = set()
    for name in order:
        if schema.attribute(name).name in seen:
            raise OptionError(Phrase("{} names {} twice.", Option("order"), name_text(name)))
        seen.add(name)
    return list(order)


def ordered_tree(
    model: Model,
    order: Sequence[str],
    max_nodes: int = DEFAULT_MAX_NODES,
    *,
    effort: int = DEFAULT_MAX_NODES,
) -> Tree:
    """The tree that tests attributes in the order of `shared_diagram`, with no needless test."""
    space, answers, root = _diagram(model, order, max_nodes, effort)
    if root.size > max_nodes:
        raise _too_large(max_nodes, ordered=True)
    return unfolded(root, space, answers, model.schema)


def shared_diagram(
    model: Model,
    order: Sequence[str] = (),
    max_nodes: int = DEFAULT_MAX_NODES,
    *,
    effort: int = DEFAULT_MAX_NODES,
) -> Graph:
    """The reduced, ordered decision diagram of a model, with the labels of a Tree.

    Attributes are tested in `order`, and the rest as the model first uses them. Nodes are
    integers from the root, 0, and parents come before their children. `effort` is as in `tree_of`.
    """
    space, answers, root = _diagram(model, order, max_nodes, effort)
    nodes, seen = [root], {root}
    for node in nodes:
        nodes += [child for _, child in node.branches if child not in seen]
        seen.update(child for _, child in node.branches)
    if len(nodes) > max_nodes:
        raise _too_large_in_order(max_nodes)
    nodes.sort(key=lambda node: (not node.branches, node.place))
    numbers = {node: number for number, node in enumerate(nodes)}
    graph: Graph = nx.DiGraph(schema=model.schema)
    for node, number in numbers.items():
        if node.branches:
            graph.add_node(number, attribute=space.attributes[node.place].name)
        else:
            graph.add_node(number, outcome=answers.outcomes[node.answer])
    for node, number in numbers.items():
        for literal, child in node.branches:
            graph.add_edge(number, numbers[child], condition=space.condition(node.place, literal))
    return graph


def _diagram(
    model: Model, order: Sequence[str], max_nodes: int, effort: int
) -> tuple[Space, Answers, Node]:
    """The root of a model's ordered decision diagram, with the space and answers that it uses."""
    space, answers = space_of(model, checked_order(order, model.schema)), Answers(model)
    circuit = Circuit(space, in_order=True)
    decision = (
        node_of(model, space, answers)
        if isinstance(model, Tree)
        else deciding_tiers(model, circuit, answers)
    )
    budget = Budget(steps=STEPS_PER_NODE * max(max_nodes, effort), task="Building the diagram")
    diagram = Diagram(space, budget)
    try:
        with budget.shown():
            if isinstance(decision, Node):
                root = diagram.of_tree(decision)
            else:
                root = diagram.of_rules(circuit, decision)
            return space, answers, pruned(root, model, space, diagram.split, budget)
    except OutOfBudgetError:
        raise _too_large_in_order(max_nodes) from None


def _too_large(max_nodes: int, *, ordered: bool = False) -> LimitError:
    remedy = Phrase("Draw them as an SVG with equal subtrees shared ({})", Option("share", True))
    if ordered:
        remedy += Phrase(", or try another {}", Option("order"))
    if max_nodes < MAX_NODES:
        remedy += Phrase(", or raise {}, up to {:,}", Option("max_nodes"), MAX_NODES)
    return LimitError(
        f"No tree for these rules was found within the limit of {max_nodes:,} nodes.",
        remedy + ", or keep them as rules, which predict, check and export without a tree.",
    )


def _too_large_in_order(max_nodes: int) -> LimitError:
    return LimitError(
        f"Testing the attributes in this order goes past the limit of {max_nodes:,} nodes.",
        Phrase(
            "Try another {}, with the attributes that are tested together side by side.",
            Option("order"),
        ),
    )
