"""How much of a learned tree's work each attribute does."""

import math

from logictree.learning.criteria import CRITERIA, Entropy, Labels, SquareLoss
from logictree.model.tree import Tree
from logictree.runtime.errors import ModelError


def _has_statistics(tree: Tree) -> bool:
    """Whether each node says which training rows reached it."""
    if tree.schema.is_regression:
        return all(
            "rows" in labels and ("mean" in labels or not labels["rows"])
            for labels in tree.nodes.values()
        )
    return all("counts" in labels for labels in tree.nodes.values())


def importances_of(tree: Tree) -> dict[str, float]:
    """Each attribute's share of the fall in impurity over all splits, largest first."""
    if not _has_statistics(tree):
        raise ModelError("Importances need a learned tree; this one has no counts at its nodes.")
    named = CRITERIA.get(tree.graph.get("learning", {}).get("criterion"), Entropy)
    criterion = SquareLoss if tree.schema.is_regression else named
    falls: dict[str, list[float]] = {name: [] for name in tree.schema}
    for parent, child in tree.edges:
        above, below = tree.nodes[parent], tree.nodes[child]
        if _has_rows(above) and _has_rows(below):
            falls[above["attribute"]].append(criterion.branch_gain(above, below))
    totals = {name: max(0.0, math.fsum(parts)) for name, parts in falls.items()}
    whole = math.fsum(totals.values()) or 1.0
    return {name: totals[name] / whole for name in sorted(totals, key=lambda name: -totals[name])}


def _has_rows(node: Labels) -> bool:
    return any(node["counts"]) if "counts" in node else bool(node["rows"])
