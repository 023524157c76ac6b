"""What the scans share: the query, the working memory, and the list of candidates.

A scan goes through every split of one node on one attribute, in the order that breaks ties. It
returns the best fast merit, and passes each split that reaches the query's bar to `record`.
"""

from typing import NamedTuple

import numpy as np

from logictree.learning.kernels.arrays import Floats, Ints, Splits, empty_splits
from logictree.learning.kernels.merits import Scoring, proven_tie
from logictree.model.kernels import kernel

# What `Scratch.state` holds.
RECORDED, FIRST_OF_NODE, OUT_OF_ROOM = range(3)


class Query(NamedTuple):
    """A node and an attribute to scan."""

    node: int
    attribute: int
    mass: float
    base: float
    bar: float
    margin: float


class Scratch(NamedTuple):
    """One thread's working memory."""

    branches: Ints
    """The tallies of the split being scored."""
    groups: Ints
    """The tallies of the values, or the runs of values, that it is made from."""
    route_entry: Ints
    route_branch: Ints
    order: Ints
    means: Floats
    digits: Ints
    factors: Ints
    state: Ints
    window: Ints
    """The range of entries after which a threshold is worth scoring."""
    found: Splits
    """The candidates."""


def new_scratch(scoring: Scoring, width: int, candidates: int) -> Scratch:
    values = scoring.widest + 1
    pair, groups = np.empty((2, width), dtype=np.int64), np.empty((values, width), dtype=np.int64)
    entry, branch, order = np.empty((3, values), dtype=np.int64)
    means, digits = np.empty(values), np.empty((4, width + 2), dtype=np.int64)
    factors = np.empty((2, 2 * values * width), dtype=np.int64)
    state, window = np.zeros((2, 3), dtype=np.int64)
    found = empty_splits(candidates, candidates and 4 * candidates + 2 * values, width)
    return Scratch(pair, groups, entry, branch, order, means, digits, factors, state, window, found)


@kernel
def record(
    scoring: Scoring, query: Query, merit: float, tallies: Ints, routes: int, work: Scratch
) -> None:
    """Add a candidate, unless it is proven to tie with one that comes before it."""
    found, split = work.found, work.state[RECORDED]
    first_branch, first_route = found.first_branch[split], found.first_route[split]
    if split == len(found.node) or first_route + routes > len(found.route_entry):
        work.state[OUT_OF_ROOM] = 1
        return
    found.node[split], found.attribute[split] = query.node, query.attribute
    found.merit[split], found.margin[split] = merit, query.margin
    found.first_branch[split + 1] = first_branch + len(tallies)
    found.first_route[split + 1] = first_route + routes
    for branch in range(len(tallies)):
        for slot in range(tallies.shape[1]):
            found.tallies[first_branch + branch, slot] = tallies[branch, slot]
    for route in range(routes):
        found.route_entry[first_route + route] = work.route_entry[route]
        found.route_branch[first_route + route] = work.route_branch[route]
    first = work.state[FIRST_OF_NODE]
    for earlier in range(first, min(split, first + 4)):  # Trying them all could take n² steps.
        if proven_tie(scoring, found, earlier, split, work.factors):
            return
    work.state[RECORDED] += 1
