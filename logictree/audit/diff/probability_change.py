"""Where two trees with the same outcomes give different probabilities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logictree.logic.core.comparison import Comparison
from logictree.model.condition import set_bits
from logictree.model.prediction import class_shares, has_counts
from logictree.model.tree import Model, Tree
from logictree.model.values import Category, Row, distinct_categories, row_text, value_text

_ROUNDING = 1e-9


class ProbabilityChange(NamedTuple):
    """At `example`, one tree gives `outcome` the probability `before`, and the other `after`."""

    outcome: Category
    before: float
    after: float
    example: Row

    def __str__(self) -> str:
        digits = next(n for n in range(3, 18) if f"{self.before:.{n}g}" != f"{self.after:.{n}g}")
        return (
            f"Their probabilities differ: p({value_text(self.outcome)}) moves most, from "
            f"{self.before:.{digits}g} to {self.after:.{digits}g}\n"
            f"  for example {row_text(self.example)}"
        )


def largest_change(
    first: Model, second: Model, comparison: Comparison, shown: list[str]
) -> ProbabilityChange | None:
    """The largest difference in a class's probability, if both models are trees with counts."""
    if not (isinstance(first, Tree) and isinstance(second, Tree)):
        return None
    if not all(tree.schema.classes and has_counts(tree) for tree in (first, second)):
        return None
    classes = distinct_categories(first.schema.classes + second.schema.classes)
    before, after = _shares_of(first, classes), _shares_of(second, classes)
    theirs, most, found = comparison.second.model, _ROUNDING, None
    for leaf in comparison.first.model.terms:
        comparison.solver.budget.check()
        for other in (theirs.terms[at] for at in set_bits(theirs.meeting(leaf.cube))):
            if leaf.source in first and other.source in second:
                gaps = np.abs(before[leaf.source] - after[other.source])
                if gaps.max() > most and comparison.space.is_possible(leaf.cube & other.cube):
                    most, found = gaps.max() + _ROUNDING, (leaf, other, int(gaps.argmax()))
    if found is None:
        return None
    leaf, other, at = found
    row = comparison.space.example(leaf.cube & other.cube)
    chances = float(before[leaf.source, at]), float(after[other.source, at])
    return ProbabilityChange(classes[at], *chances, {name: row[name] for name in shown})


def _shares_of(tree: Tree, classes: tuple[Category, ...]) -> NDArray[np.float64]:
    """Each node's share of each of the classes, some of which the tree may lack."""
    places = [tree.schema.target.index_of(each) for each in classes]
    padded = np.pad(class_shares(tree), ((0, 0), (0, 1)))
    return padded[:, [-1 if place is None else place for place in places]]
