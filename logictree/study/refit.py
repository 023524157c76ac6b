"""A tree with another table's counts, and so its probabilities."""

from logictree.learning.estimates import smoothed, smoothed_root
from logictree.model.prediction import class_shares
from logictree.model.statistics import Population, refitted
from logictree.model.tree import Tree, build_tree, edges_in
from logictree.runtime.errors import note, require_number


def recounted(tree: Tree, population: Population) -> Tree:
    """The tree with the counts of other rows, and smoothed probabilities if it was learned so."""
    settings, counted = tree.graph.get("learning", {}), refitted(tree, population)
    if settings.get("increasing") or settings.get("decreasing"):
        note("These rows' figures are not held monotone, as those of training were.", "Run verify.")
    smoothing = settings.get("smoothing")
    return _smoothed(counted, smoothing) if smoothing and counted.schema.classes else counted


def _smoothed(tree: Tree, strength: float) -> Tree:
    """The tree with its shares smoothed as the learner smooths them, from the root down."""
    require_number("The tree's setting for smoothing", strength, least=0)
    edges, shares = edges_in(tree), class_shares(tree)
    nodes = []
    for node, labels in tree.nodes(data=True):
        rows = labels.get("samples", labels["rows"])
        if node:
            shares[node] = smoothed(shares[node], rows, shares[edges[node - 1][0]], strength)
        else:
            shares[node] = smoothed_root(shares[node], rows)
        nodes.append({**labels, "probabilities": tuple(shares[node].tolist())})
    return build_tree(tree.schema, nodes, edges, tree.graph["learning"])
