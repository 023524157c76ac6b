"""SQL that finds a row's node, and a number's bin. Columns `c0`, `c1`, ... hold points."""

from collections.abc import Sequence

import numpy as np

from logictree.learning.grown import Grown
from logictree.learning.in_engine.engines import MISSING, double
from logictree.learning.level import Ints
from logictree.learning.scores import THRESHOLD


def node_expression(grown: Grown, labels: Ints) -> str:
    """The label of the node at which a row ends. Subtrees with no label but -1 are not entered.

    The largest branch continues its parent's CASE, so the nesting is at most log2 of the size.
    """
    weights = grown.summed_upward((labels >= 0).astype(np.float64))
    # For each node, its WHEN clauses from last to first, and then what is left for ELSE.
    cases: dict[int, tuple[list[str], str]] = {}

    def whole(node: int) -> str:
        clauses, otherwise = cases.pop(node, ([], str(labels[node])))
        return f"CASE {' '.join(reversed(clauses))} ELSE {otherwise} END" if clauses else otherwise

    for split, node in reversed(list(enumerate(grown.splits.node.tolist()))):
        if weights[node]:
            children, tests = grown.children(split), _branch_tests(grown, split)
            largest = int(weights[children].argmax())
            clauses, otherwise = cases.pop(children[largest], ([], str(labels[children[largest]])))
            if grown.fallbacks[split] < 0 and labels[node] >= 0:
                clauses.append(f"WHEN NOT ({tests[largest]}) THEN {labels[node]}")
            clauses += [
                f"WHEN {tests[branch]} THEN {whole(child)}"
                for branch, child in enumerate(children)
                if branch != largest
            ]
            cases[node] = clauses, otherwise
    return whole(0)


def _branch_tests(grown: Grown, split: int) -> list[str]:
    column, fallback = f"c{grown.splits.attribute[split]}", grown.fallbacks[split]
    if grown.shapes[split] == THRESHOLD:
        threshold = grown.thresholds[split]
        below = (
            f"{column} <= {double(threshold)}" if threshold < np.inf else f"{column} < {MISSING}"
        )
        nullable = grown.search.schema.attributes[grown.splits.attribute[split]].nullable
        below += f" OR {column} = {MISSING}" if nullable and fallback == 0 else ""
        return [below, f"NOT ({below})"]
    routes = slice(*grown.splits.first_route[split : split + 2])
    points, branches = grown.points[routes], grown.splits.route_branch[routes]
    tests = [
        f"{column} IN ({', '.join(map(double, points[branches == branch]))})"
        for branch in range(len(grown.children(split)))
    ]
    if fallback >= 0:
        tests[fallback] = f"NOT ({tests[1 - fallback]})"
    return tests


def bin_expression(column: str, cuts: Sequence[float]) -> str:
    """The least cut that a number does not exceed, by bisection; infinity stays as it is."""

    def bisection(low: int, high: int) -> str:
        if low == high:
            return double(cuts[low])
        middle = (low + high) // 2
        return (
            f"CASE WHEN {column} <= {double(cuts[middle])} THEN {bisection(low, middle)} "
            f"ELSE {bisection(middle + 1, high)} END"
        )

    return f"CASE WHEN {column} = {MISSING} THEN {MISSING} ELSE {bisection(0, len(cuts) - 1)} END"
