"""The loops over a level's nodes and attributes, which call the scans."""

import math

from logictree.learning.kernels.arrays import CODE_SHIFT, NEVER, THRESHOLD, Floats, Level
from logictree.learning.kernels.candidates import FIRST_OF_NODE, RECORDED, Query, Scratch
from logictree.learning.kernels.categories import scan_categories
from logictree.learning.kernels.merits import Scoring, baseline, error_margin, mass_in
from logictree.learning.kernels.thresholds import scan_thresholds
from logictree.model.kernels import kernel


@kernel
def search(
    scoring: Scoring, level: Level, merits: Floats, first: int, last: int, work: Scratch
) -> None:
    """Fill in `merits` for a range of attributes or, given room, list a range of nodes' candidates.

    The two jobs share an entry point so that the scans are compiled once.
    """
    tallies, is_listing = level.tallies, len(work.found.node) > 0
    for node in range(first if is_listing else 0, last if is_listing else len(tallies)):
        mass = mass_in(scoring, tallies, node)
        base = baseline(scoring, tallies, node, mass)
        if not is_listing:
            for attribute in range(first, last):
                query = Query(node, attribute, mass, base, math.inf, 0.0)
                merits[attribute, node] = _scan(scoring, level, query, work)
            continue
        best = -math.inf
        for attribute in range(len(merits)):
            best = max(best, merits[attribute, node])
        margin = error_margin(scoring, tallies, node, best)
        work.state[FIRST_OF_NODE] = work.state[RECORDED]
        for attribute in range(len(merits) if best > -math.inf else 0):
            if merits[attribute, node] >= best - margin:
                query = Query(node, attribute, mass, base, best - margin, margin)
                _scan(scoring, level, query, work)
                if tallies[node, 0] == 2:  # Two rows part in only one way.
                    break


@kernel
def _scan(scoring: Scoring, level: Level, query: Query, work: Scratch) -> float:
    starts, shape = level.starts[query.attribute], scoring.shapes[query.attribute]
    run = level.entries[query.attribute, starts[query.node] : starts[query.node + 1]]
    if shape == NEVER or run[0] >> CODE_SHIFT == run[-1] >> CODE_SHIFT:
        return -math.inf
    if shape == THRESHOLD:
        return scan_thresholds(scoring, level, run, query, work)
    return scan_categories(scoring, level, run, query, work)
