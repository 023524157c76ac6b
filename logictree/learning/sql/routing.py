"""SQL that finds a row's node. Columns `c0`, `c1`, ... hold points."""

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.kernels.arrays import THRESHOLD, Ints, run_starts
from logictree.learning.sql.engines import MISSING, Engine, Spark, double, spark_array

# Spark takes seconds to plan and compile a CASE with more splits than this.
_MOST_SPLITS_IN_SPARK_CASE = 150


def node_expression(engine: Engine, tree: ArrayTree, labels: Ints) -> str:
    """The label of the node at which a row ends."""
    if isinstance(engine, Spark) and len(tree.splits.node) > _MOST_SPLITS_IN_SPARK_CASE:
        return _walk_over_arrays(tree, labels)
    return _nested_cases(tree, labels)


def _nested_cases(tree: ArrayTree, labels: Ints) -> str:
    """Subtrees with no label but -1 are not entered.

    The largest branch continues its parent's CASE, so the nesting is at most log2 of the size.
    """
    weights = tree.summed_upward((labels >= 0).astype(np.float64))
    # For each node, its WHEN clauses from last to first, and then what is left for ELSE.
    cases: dict[int, tuple[list[str], str]] = {}

    def whole(node: int) -> str:
        clauses, otherwise = cases.pop(node, ([], str(labels[node])))
        return f"CASE {' '.join(reversed(clauses))} ELSE {otherwise} END" if clauses else otherwise

    for split, node in reversed(list(enumerate(tree.splits.node.tolist()))):
        if weights[node]:
            children, tests = tree.children(split), _branch_tests(tree, split)
            largest = int(weights[children].argmax())
            clauses, otherwise = cases.pop(children[largest], ([], str(labels[children[largest]])))
            if tree.fallbacks[split] < 0 and labels[node] >= 0:
                clauses.append(f"WHEN NOT ({tests[largest]}) THEN {labels[node]}")
            clauses += [
                f"WHEN {tests[branch]} THEN {whole(child)}"
                for branch, child in enumerate(children)
                if branch != largest
            ]
            cases[node] = clauses, otherwise
    return whole(0)


def _branch_tests(tree: ArrayTree, split: int) -> list[str]:
    column, fallback = f"c{tree.splits.attribute[split]}", tree.fallbacks[split]
    if tree.shapes[split] == THRESHOLD:
        threshold = tree.thresholds[split]
        below = (
            f"{column} <= {double(threshold)}" if threshold < np.inf else f"{column} < {MISSING}"
        )
        nullable = tree.schema.attributes[tree.splits.attribute[split]].nullable
        below += f" OR {column} = {MISSING}" if nullable and fallback == 0 else ""
        return [below, f"NOT ({below})"]
    routes = slice(*tree.splits.first_route[split : split + 2])
    points, branches = tree.points[routes], tree.splits.route_branch[routes]
    tests = [
        f"{column} IN ({', '.join(map(double, points[branches == branch]))})"
        for branch in range(len(tree.children(split)))
    ]
    if fallback >= 0:
        tests[fallback] = f"NOT ({tests[1 - fallback]})"
    return tests


def _walk_over_arrays(tree: ArrayTree, labels: Ints) -> str:
    """A loop in Spark SQL. Its state is a split's index or, at the end, -2 less the label."""
    states = np.where(tree.split_of >= 0, tree.split_of, -2 - labels)
    exits, depths = [], np.zeros(len(states), dtype=np.int64)
    for split, node in enumerate(tree.splits.node):
        children, fallback = tree.children(split), tree.fallbacks[split]
        depths[children] = depths[node] + 1
        # Each split's exits are for missing, then below and above, or each category in turn.
        if tree.shapes[split] == THRESHOLD:
            exits.append(states[[children[fallback], *children]])
            continue
        width = tree.schema.attributes[tree.splits.attribute[split]].width
        own = np.full(1 + width, states[children[fallback]] if fallback >= 0 else -2 - labels[node])
        routes = slice(*tree.splits.first_route[split : split + 2])
        places = np.where(tree.points[routes] < np.inf, tree.points[routes] + 1, 0)
        own[places.astype(np.intp)] = states[children][tree.splits.route_branch[routes]]
        exits.append(own)

    cells = ", ".join(f"c{index}" for index in range(len(tree.schema)))
    point = f"array({cells})[{spark_array(tree.splits.attribute)}[s]]"
    way = (
        f"CASE WHEN {point} = {MISSING} THEN 0 "
        f"WHEN {spark_array(tree.shapes)}[s] != {THRESHOLD} THEN CAST({point} AS INT) + 1 "
        f"WHEN {point} <= {spark_array(tree.thresholds, 'DOUBLE')}[s] THEN 1 ELSE 2 END"
    )
    first = spark_array(run_starts(np.array([len(each) for each in exits])))
    step = f"IF(s < 0, s, {spark_array(np.concatenate(exits))}[{first}[s] + {way}])"
    return f"aggregate(sequence(1, {depths.max()}), 0, (s, turn) -> {step}, s -> -2 - s)"
