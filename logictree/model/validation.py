"""The checks that a tree from outside must pass."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from logictree.model.condition import Condition, anything
from logictree.model.schema import Schema
from logictree.model.tree import Region, Tree, branches, build_tree, regions
from logictree.model.values import name_text
from logictree.runtime.errors import ModelError

_MAX_COUNT = 2**63


def checked_tree(
    schema: Schema,
    nodes: Sequence[Mapping[str, Any]],
    edges: Sequence[tuple[Any, Any]],
    learning: Mapping[str, Any] | None = None,
) -> Tree:
    """A Tree from parts that may be unsound. Any fault raises a ModelError that names its node."""
    if not isinstance(learning, Mapping | None):
        raise ModelError('graph["learning"] must be a dict of settings.')
    _require_preorder(len(nodes), [parent for parent, _ in edges])
    parents = {parent for parent, _ in edges}
    labels = [
        _checked_labels(schema, node, given, is_leaf=node not in parents)
        for node, given in enumerate(nodes)
    ]
    tree = build_tree(schema, labels, edges, learning)
    for node, region in regions(tree):
        if node in parents:
            _require_partition(tree, node, region)
    return tree


def _require_preorder(size: int, parents: Sequence[Any]) -> None:
    if len(parents) != size - 1:
        raise ModelError("A tree needs one root, and one edge into each other node.")
    path = [0]
    for node, parent in enumerate(parents, start=1):
        while path and (type(parent) is not int or path[-1] != parent):
            path.pop()
        if not path:
            raise ModelError(f"Node {node} does not follow its parent in preorder.")
        path.append(node)


def _checked_labels(
    schema: Schema, node: int, given: Mapping[str, Any], *, is_leaf: bool
) -> dict[str, Any]:
    needed, stale = ("outcome", "attribute") if is_leaf else ("attribute", "outcome")
    labels = {name: value for name, value in given.items() if name != stale}
    if needed not in labels:
        raise ModelError(f"{'Leaf' if is_leaf else 'Inner node'} {node} has no {needed}.")
    if is_leaf and labels["outcome"] is not None:
        labels["outcome"] = schema.outcome(labels["outcome"])
    if not is_leaf and not isinstance(labels["attribute"], str):
        raise ModelError(f"The attribute of node {node} is not a name.")
    if "counts" in labels:
        counts = labels["counts"]
        if not isinstance(counts, list | tuple) or len(counts) != len(schema.classes):
            raise ModelError(f"Node {node} needs one count for each class.")
        labels["counts"] = tuple(counts)
    if "probabilities" in labels:
        labels["probabilities"] = _checked_probabilities(schema, node, labels["probabilities"])
    sizes = [labels.get("rows", 0), labels.get("samples", 0), *labels.get("counts", ())]
    variance, mean = labels.get("variance", 0), labels.get("mean", 0)
    is_finite = all(map(_is_finite, [*sizes, variance, mean]))
    most = math.inf if "samples" in labels else _MAX_COUNT  # Weights may be of any size.
    if not is_finite or min(*sizes, variance) < 0 or max(sizes) >= most:
        raise ModelError(f"Node {node} has a count or a mean that no table could give.")
    return labels


def _checked_probabilities(schema: Schema, node: int, given: Any) -> tuple[float, ...]:
    fits = isinstance(given, list | tuple) and len(given) == len(schema.classes)
    if not (fits and all(_is_finite(each) and each >= 0 for each in given) and _adds_up(given, 1)):
        raise ModelError(f"Node {node} needs one probability for each class, which add up to 1.")
    return tuple(given)


def _is_finite(number: object) -> bool:
    if isinstance(number, float):
        return math.isfinite(number)
    return type(number) is int and abs(number) < _MAX_COUNT


def require_consistent_counts(tree: Tree) -> None:
    """Refuse a tree whose class counts, or whose children's, do not add up to a node's.

    Only a learned tree must add up from level to level: an import may copy a subtree or round
    its counts.
    """
    is_learned, nodes = "learning" in tree.graph, dict(tree.nodes(data=True))
    for node, children in tree.adjacency():
        labels = nodes[node]
        rows, counts = labels.get("rows"), labels.get("counts")
        if rows is not None and counts and not _adds_up(counts, rows):
            raise ModelError(f"The class counts of node {node} do not add up to its {rows} rows.")
        if not (is_learned and children):
            continue
        for label in ("rows", "samples", "counts"):
            sizes = [each.get(label) for each in (labels, *map(nodes.get, children)) if each]
            if None in sizes:
                continue
            totals = zip(*sizes, strict=True) if label == "counts" else [sizes]
            if not all(_adds_up(parts, total) for total, *parts in totals):
                raise ModelError(f"The {label} of node {node} are not the sum of its children's.")


def _adds_up(parts: Sequence[float], total: Any) -> bool:
    found = sum(parts)
    return found == total or (isinstance(found, float) and math.isclose(found, total, rel_tol=1e-6))


def _require_partition(tree: Tree, node: int, region: Region) -> None:
    attribute = tree.schema.attribute(tree.nodes[node]["attribute"])
    possible = unclaimed = region.get(attribute.name) or anything(attribute)
    for child, test in branches(tree, node):
        if not isinstance(test, Condition) or test.attribute != attribute:
            raise ModelError(
                f"The edge into node {child} needs a condition on {name_text(attribute.name)}, "
                "as the schema declares it."
            )
        if (test & possible).is_empty:
            raise ModelError(f"No row can reach node {child}.")
        if not test & possible <= unclaimed:
            raise ModelError(f"Two edges out of node {node} take {(test & possible) - unclaimed}.")
        unclaimed -= test
    if not unclaimed.is_empty:
        raise ModelError(f"No edge out of node {node} takes {unclaimed}.")
