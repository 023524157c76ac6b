"""The note that a tree which makes few mistakes may do so by passing over a rare class."""

import numpy as np

from logictree.learning.select import ROWS_FOR_AUTO
from logictree.model.tree import Tree
from logictree.model.values import percent_text, value_text
from logictree.runtime.errors import note

# A class is rare up to this share of the rows, or up to a third of an even share if that is less.
_RARE = 0.1
_FEWEST_ROWS = 5


def note_neglected_class(tree: Tree) -> None:
    """Say so if a rare class is predicted less than half as often as it occurs in training."""
    record, root, classes = tree.graph["learning"], tree.nodes[0], tree.schema.classes
    rows = root.get("samples", root["rows"])
    if not classes or rows < ROWS_FOR_AUTO or "smoothing" in record or "class_weight" in record:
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
            f"rows, and the tree predicts it {given}. To rank rows by its probability, use "
            'metric="log_loss" (--metric log_loss). To predict it more often, use '
            'class_weight="balanced" (--class-weight balanced).'
        )
