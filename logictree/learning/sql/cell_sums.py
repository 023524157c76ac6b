"""Exact sums over the rows that share a node, an attribute's value and a class."""

from typing import NamedTuple

import numpy as np

from logictree.learning.kernels.arrays import Floats, Ints, Mask


class CellSums(NamedTuple):
    """Sums by group of rows. Each array has an item for each group."""

    attribute: Ints
    node: Ints
    value: Floats
    label: Ints
    sums: Ints
    """The number of rows, and then whatever else is summed."""

    def take(self, chosen: Ints | Mask) -> "CellSums":
        return CellSums._make(each[chosen] for each in self)

    def renumbered(self, nodes: Ints) -> "CellSums":
        """The sums with node `i` as `nodes[i]`, and without those for which that is -1."""
        moved = nodes[self.node]
        return self._replace(node=moved).take(moved >= 0)

    def negated(self) -> "CellSums":
        return self._replace(sums=-self.sums)


def add_up(*parts: CellSums) -> CellSums:
    """The parts with equal groups added up, sorted by attribute, node and value, and none empty."""
    every = CellSums._make(map(np.concatenate, zip(*parts, strict=True)))
    every = every.take(np.lexsort(every[3::-1]))
    differs = np.any([key[1:] != key[:-1] for key in every[:4]], axis=0)
    firsts = np.flatnonzero(np.append(True, differs))
    total = every.take(firsts)._replace(sums=np.add.reduceat(every.sums, firsts))
    return total.take(total.sums[:, 0] > 0)
