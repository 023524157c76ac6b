"""SQL that finds a row's node. Columns `c0`, `c1`, ... hold what `coded_rows` gives."""

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.kernels.arrays import THRESHOLD, Ints, run_starts
from logictree.learning.sql.columns import Field
from logictree.learning.sql.engines import Engine, Spark, double

# Spark takes seconds to plan and compile a CASE with more splits than this.
_MOST_SPLITS_IN_SPARK_CASE = 150


def node_expression(engine: Engine, inputs: list[Field], tree: ArrayTree, labels: Ints) -> str:
    """SQL for the label of the node at which a row ends."""
    if isinstance(engine, Spark) and len(tree.splits.node) > _MOST_SPLITS_IN_SPARK_CASE:
        return _walk_over_arrays(engine, inputs, tree, labels)
    return _nested_cases(inputs, tree, labels)


def _nested_cases(inputs: list[Field], tree: ArrayTree, labels: Ints) -> str:
    """A nested SQL CASE that gives the label of the node that a row reaches.

    Subtrees labelled only -1 are skipped. The largest branch continues its parent's CASE, so the
    nesting is at most log2 of the size.
    """
    weights = tree.summed_upward((labels >= 0).astype(np.float64))
    # For each node, its WHEN clauses from last to first, and then what is left for ELSE.
    cases: dict[int, tuple[list[str], str]] = {}

    def whole(node: int) -> str:
        clauses, otherwise = cases.pop(node, ([], str(labels[node])))
        return f"CASE {' '.join(reversed(clauses))} ELSE {otherwise} END" if clauses else otherwise

    for split, node in reversed(list(enumerate(tree.splits.node.tolist()))):
        if weights[node]:
            children, tests = tree.children(split), _branch_tests(inputs, tree, split)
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


def _branch_tests(inputs: list[Field], tree: ArrayTree, split: int) -> list[str]:
    """An SQL condition for each branch of a split."""
    index, fallback = tree.splits.attribute[split], tree.fallbacks[split]
    column, each = f"c{index}", inputs[index]
    if tree.shapes[split] == THRESHOLD:
        literal = double if each.coded is None else str
        below = f"{column} <= {literal(each.stored_up_to(tree.thresholds[split]))}"
        if tree.schema.attributes[index].nullable and fallback == 0:
            below += f" OR {column} > {literal(each.stored_up_to(np.inf))}"
        return [below, f"NOT ({below})"]
    routes = slice(*tree.splits.first_route[split : split + 2])
    codes = np.minimum(tree.points[routes], len(each.texts)).astype(np.int64)
    branches = tree.splits.route_branch[routes]
    tests = [
        f"{column} IN ({', '.join(map(str, codes[branches == branch]))})"
        for branch in range(len(tree.children(split)))
    ]
    if fallback >= 0:
        tests[fallback] = f"NOT ({tests[1 - fallback]})"
    return tests


def _walk_over_arrays(engine: Engine, inputs: list[Field], tree: ArrayTree, labels: Ints) -> str:
    """A loop in Spark SQL that gives a row's label. Its state is a split, or -2 less the label."""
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

    tested = [inputs[index] for index in tree.splits.attribute]
    lasts = np.array([each.stored_up_to(np.inf) for each in tested])
    tops = np.array(list(map(Field.stored_up_to, tested, tree.thresholds)))
    cells = ", ".join(f"c{index}" for index in range(len(inputs)))
    cell = f"array({cells})[{engine.lookup(tree.splits.attribute, 's')}]"
    way = (
        f"CASE WHEN {cell} > {engine.lookup(lasts, 's')} THEN 0 "
        f"WHEN {engine.lookup(tree.shapes, 's')} != {THRESHOLD} THEN CAST({cell} AS INT) + 1 "
        f"WHEN {cell} <= {engine.lookup(tops, 's')} THEN 1 ELSE 2 END"
    )
    first = engine.lookup(run_starts(np.array([len(each) for each in exits])), "s")
    step = f"IF(s < 0, s, {engine.lookup(np.concatenate(exits), f'{first} + {way}')})"
    return f"aggregate(sequence(1, {depths.max()}), 0, (s, turn) -> {step}, s -> -2 - s)"
