"""How much of a learned tree's work each attribute does."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from logictree.model.errors import ModelError
from logictree.model.tree import Tree

Counts: TypeAlias = Sequence[float]


def has_statistics(tree: Tree) -> bool:
    """Whether each node says which training rows reached it."""
    if tree.schema.is_regression:
        return all(
            "rows" in labels and ("mean" in labels or not labels["rows"])
            for labels in tree.nodes.values()
        )
    return all("counts" in labels for labels in tree.nodes.values())


def importances_of(tree: Tree) -> dict[str, float]:
    """Each attribute's share of the fall in impurity over all splits, largest first."""
    if not has_statistics(tree):
        raise ModelError("Importances need a learned tree; this one has no counts at its nodes.")
    falls: dict[str, list[float]] = {name: [] for name in tree.schema}
    for parent, child in tree.edges:
        above, below = tree.nodes[parent], tree.nodes[child]
        falls[above["attribute"]].append(_fall(tree, above, below))
    totals = {name: max(0.0, math.fsum(parts)) for name, parts in falls.items()}
    whole = math.fsum(totals.values()) or 1.0
    return {name: totals[name] / whole for name in sorted(totals, key=lambda name: -totals[name])}


def _fall(tree: Tree, above: Mapping[str, Any], below: Mapping[str, Any]) -> float:
    """One branch's part of its split's gain, times the rows of the node.

    Each is written as a distance from the parent, so that a useless split gives exactly 0.
    """
    if tree.schema.is_regression:
        return float(below["rows"] and below["rows"] * (below["mean"] - above["mean"]) ** 2)
    if not (any(above["counts"]) and any(below["counts"])):
        return 0.0
    criterion = tree.graph.get("learning", {}).get("criterion")
    return _FALLS.get(criterion, _entropy_fall)(above["counts"], below["counts"])


def _shares(counts: Counts) -> list[float]:
    rows = sum(counts)
    return [count / rows for count in counts]


def _entropy_fall(above: Counts, below: Counts) -> float:
    classes = zip(below, _shares(above), _shares(below), strict=True)
    return math.fsum(
        count * math.log2(now / before) for count, before, now in classes if now * before
    )


def _gini_fall(above: Counts, below: Counts) -> float:
    return sum(below) * math.dist(_shares(above), _shares(below)) ** 2


def _mistakes_fall(above: Counts, below: Counts) -> float:
    return max(below) - below[above.index(max(above))]


_FALLS: dict[str, Callable[[Counts, Counts], float]] = {
    "gini": _gini_fall,
    "mistakes": _mistakes_fall,
}
