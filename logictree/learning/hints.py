"""What is said about a tree that was just learned: the choices made, and hints at better ones."""

import numpy as np

from logictree.learning.select import ROWS_FOR_AUTO
from logictree.model.results import amount_text, share_text
from logictree.model.tree import Tree
from logictree.model.values import name_text, percent_text, plain_text, value_text
from logictree.runtime.errors import counted, note
from logictree.runtime.phrases import Option, Phrase

# A class is rare up to this share of the rows, or up to a third of an even share if that is less.
_RARE = 0.1
_FEWEST_ROWS = 5


def size_text(tree: Tree) -> str:
    """The size of a tree in words, as in "4 leaves, depth 2"."""
    return f"{counted(len(tree.leaves), 'leaf', 'leaves')}, depth {tree.depth}"


def choices_text(tree: Tree) -> str:
    """A sentence with a learned tree's size, and the splits and pruning that were chosen."""
    record = tree.graph["learning"]
    splits = f"{record['splits']} splits by {record['criterion'].replace('_', ' ')}"
    if record["lookahead"]:
        splits += " with lookahead"
    if record["min_leaf"] > 1:
        splits += f", {record['min_leaf']} rows or more to a leaf"
    pruning = "unpruned"
    if "validation" in record:
        pruning = f"{record['prune']} pruning by {record['validation']}"
    if (loss := record.get("development_error")) is not None:
        if "smoothing" in record:
            pruning += f" (log loss {amount_text(loss)})"
        else:
            pruning += f" (error {error_text(tree, loss)})"
    return f"{size_text(tree)}; {record['task']}, {splits}, {pruning}."


def error_text(tree: Tree, error: float) -> str:
    """An error as text: a share of mistakes or, for regression, a mean square."""
    return amount_text(error) if tree.schema.is_regression else share_text(error)


def note_hints(tree: Tree, task: str) -> None:
    """Suggest regression if counts gave a single leaf, or log loss if a rare class is missed."""
    classes, root = tree.schema.classes, tree.nodes[0]
    if not classes or root.get("samples", root["rows"]) < ROWS_FOR_AUTO:
        return
    are_counts = len(classes) > 2 and all(type(each) is int and each >= 0 for each in classes)
    if task == "auto" and are_counts and len(tree) == 1 and len(tree.schema):
        note(
            f"The tree is one leaf, with {name_text(tree.schema.target.name)} read as classes.",
            Phrase("If they are counts, use {}.", Option("task", "regression")),
        )
    else:
        _note_neglected_class(tree)


def _note_neglected_class(tree: Tree) -> None:
    """Say so if a rare class is predicted less than half as often as it occurs in training."""
    record, root, classes = tree.graph["learning"], tree.nodes[0], tree.schema.classes
    rows = root.get("samples", root["rows"])
    if "smoothing" in record or "class_weight" in record:
        return
    shares, predicted = np.divide(root["counts"], root["rows"]), np.zeros(len(classes))
    is_rare = (shares <= min(_RARE, 1 / 3 / len(classes))) & (shares * rows >= _FEWEST_ROWS)
    if not is_rare.any():
        return
    for leaf in map(tree.nodes.__getitem__, tree.leaves):
        predicted[tree.schema.target.index_of(leaf["outcome"])] += leaf["rows"] / root["rows"]
    if (neglected := is_rare & (predicted < shares / 2)).any():
        worst = int((shares * neglected).argmax())
        given = f"for only {percent_text(predicted[worst])}" if predicted[worst] else "for none"
        note(
            f"The class {value_text(classes[worst])} is rare, {percent_text(shares[worst])} of the "
            f"rows, and the tree predicts it {given}.",
            Phrase(
                "To find it, learn with {} and {}, then choose a cut-off with relabel.",
                Option("metric", "log_loss"),
                Option("positive", plain_text(classes[worst])),
            ),
        )
