"""A classification tree used as a score: the probability of one class."""

import re
from dataclasses import replace

import numpy as np

from logictree.model.prediction import class_shares, has_counts
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.tree import Model, Tree, build_tree, edges_in
from logictree.model.values import Category, plain_text, some_of, value_text
from logictree.runtime.errors import ModelError, OptionError

_KEPT = ("attribute", "rows", "samples")


def has_probabilities(model: Model) -> bool:
    """Whether a model's probabilities say more than its outcomes do."""
    return isinstance(model, Tree) and has_counts(model)


def require_probabilities(model: Model) -> Tree:
    if model.schema.is_regression:
        raise ModelError("The model predicts numbers, not the probabilities of classes.")
    if not (isinstance(model, Tree) and has_counts(model)):
        raise ModelError(
            "The model holds no counts of rows, so it has no probabilities. Use a learned tree, "
            "which a .json file keeps, or give it a table's counts with refit."
        )
    return model


def probability_name(of: Category) -> str:
    return f"p({plain_text(of)})"


def is_probability(target: Attribute) -> bool:
    """Whether a target is a number that is named as a class's probability."""
    return target.is_numeric and re.fullmatch(r"p\(.*\)_*", target.name, re.DOTALL) is not None


def is_wanted(proba: object) -> bool:
    """Whether the option `proba` asks for a probability. It may name the class 0."""
    return proba is not None and proba is not False and proba is not np.False_


def chosen_class(schema: Schema, proba: object) -> int:
    """The index of the class that the option `proba` names; True names the last."""
    proba = proba.item() if isinstance(proba, np.generic) else proba
    if proba is True:
        return len(schema.classes) - 1
    spellings = [plain_text(each) for each in schema.classes]
    if (index := schema.target.index_of(proba)) is not None:
        return index
    if isinstance(proba, str) and proba in spellings:
        return spellings.index(proba)
    listed = some_of(list(map(value_text, schema.classes)), 20)
    raise OptionError(
        f"There is no class {proba!r} to give the probability of. Choose from {listed}."
    )


def probability_tree(model: Model, proba: object = True) -> Tree:
    """A regression tree with the same tests, whose outcome is the probability of one class.

    It keeps each node's rows, and has the probability there as the node's `mean`.
    """
    tree = require_probabilities(model)
    index = chosen_class(tree.schema, proba)
    nodes = []
    for node, share in enumerate(class_shares(tree)[:, index].tolist()):
        kept = {name: each for name, each in tree.nodes[node].items() if name in _KEPT}
        nodes.append(kept | {"mean": share} | ({} if "attribute" in kept else {"outcome": share}))
    name = unused_name(probability_name(tree.schema.classes[index]), tree.schema)
    return build_tree(replace(tree.schema, target=Attribute(name, "number")), nodes, edges_in(tree))


def relabelled(model: Model, cutoff: float) -> Tree:
    """The tree whose leaves give the last class just where its probability reaches the cut-off.

    Any other leaf keeps its outcome or, if that was the last class, takes its next likeliest.
    """
    tree = require_probabilities(model)
    classes, shares = tree.schema.classes, class_shares(tree)
    nodes = [dict(labels) for _, labels in tree.nodes(data=True)]
    for leaf in tree.leaves if classes[1:] else ():
        if shares[leaf, -1] >= cutoff:
            nodes[leaf]["outcome"] = classes[-1]
        elif tree.schema.target.index_of(nodes[leaf]["outcome"]) == len(classes) - 1:
            nodes[leaf]["outcome"] = classes[int(shares[leaf, :-1].argmax())]
    return build_tree(tree.schema, nodes, edges_in(tree), tree.graph.get("learning"))
