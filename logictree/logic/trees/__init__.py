"""Any model as a small tree, as a tree in a given order, or as a shared diagram."""

from collections.abc import Sequence

import networkx as nx

from logictree.logic.budget import Budget, OutOfBudgetError
from logictree.logic.check import require_sound
from logictree.logic.cubes import Space
from logictree.logic.paths import outcome_at
from logictree.logic.to_tree import DEFAULT_MAX_NODES, STEPS_PER_NODE, _unfolded, tree_of
from logictree.logic.to_tree.nodes import Node
from logictree.logic.trees.diagram import Diagram
from logictree.model.errors import LimitError, OptionError
from logictree.model.schema import Schema
from logictree.model.tree import Graph, Model, Tree, set_source_text, source_text
from logictree.model.values import name_text

__all__ = ["DEFAULT_MAX_NODES", "checked_order", "ordered_tree", "shared_diagram", "tree_of"]


def checked_order(order: object, schema: Schema) -> list[str]:
    """The names in a user's `order`, or an error for one that is unknown or repeated."""
    if order is None or isinstance(order, str):
        order = [] if order is None else [order]
    if not isinstance(order, Sequence) or not all(isinstance(name, str) for name in order):
        raise OptionError(f"order must be a list of the names of attributes, not {order!r}.")
    seen = set()
    for name in order:
        if schema.attribute(name).name in seen:
            raise OptionError(f"order (--order) names {name_text(name)} twice.")
        seen.add(name)
    return list(order)


def ordered_tree(model: Model, order: Sequence[str], max_nodes: int = DEFAULT_MAX_NODES) -> Tree:
    """The tree that tests attributes in the order of `shared_diagram`, with no needless test."""
    space, root = _diagram(model, order, max_nodes)
    if root.size > max_nodes:
        raise _too_large_in_order(max_nodes)
    tree = _unfolded(model.schema, space, root)
    set_source_text(tree, source_text(model))
    return tree


def shared_diagram(
    model: Model, order: Sequence[str] = (), max_nodes: int = DEFAULT_MAX_NODES
) -> Graph:
    """The reduced, ordered decision diagram of a model, with the labels of a Tree.

    Attributes are tested in `order`, and the rest as the model first uses them. Nodes are
    integers from the root, 0, and parents come before their children.
    """
    space, root = _diagram(model, order, max_nodes)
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
            graph.add_node(number, outcome=outcome_at(model.schema, node.outcome))
    for node, number in numbers.items():
        for literal, child in node.branches:
            graph.add_edge(number, numbers[child], condition=space.condition(node.place, literal))
    return graph


def _diagram(model: Model, order: Sequence[str], max_nodes: int) -> tuple[Space, Node]:
    space = Space(model, checked_order(order, model.schema))
    if not isinstance(model, Tree):
        require_sound(model)
    budget = Budget(STEPS_PER_NODE * max(max_nodes, DEFAULT_MAX_NODES) / 2)
    try:
        return space, Diagram(space, budget).of_model(model)
    except OutOfBudgetError:
        raise _too_large_in_order(max_nodes) from None


def _too_large_in_order(max_nodes: int) -> LimitError:
    return LimitError(
        f"Testing the attributes in this order goes past the limit of {max_nodes:,} nodes. Try "
        "another order (--order), with the attributes that are tested together side by side."
    )
