"""The working behind a tree, as a textbook sets it out: every attribute's gain at every node."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from logictree.learning.attributes import midpoint
from logictree.learning.learner import learn_tree
from logictree.learning.options import learn_options
from logictree.learning.weighting import require_unweighted
from logictree.model.columns import Column, Examples, OrderedColumn, Table
from logictree.model.condition import Condition, RangeCondition, compare
from logictree.model.points import read_points
from logictree.model.tree import Tree, branches
from logictree.model.values import name_text
from logictree.runtime.errors import DataError, LimitError
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress
from logictree.study.steps import Score, Step, Working

MAX_SCORES = 20_000
"""The most lines of working: inner nodes times attributes."""

_TEXTBOOK = learn_options(splits="multiway", prune="none", lookahead=False)


def require_classes(examples: Examples) -> None:
    """Refuse a table whose entropy cannot be worked out from whole counts of classes."""
    require_unweighted(examples, "the working of gains")
    if isinstance(examples.target, OrderedColumn):
        raise DataError(
            f"Information is measured on classes, and {name_text(examples.target.name)} was read "
            "as a quantity.",
            Phrase("If its values are classes, use {}.", Option("task", "classification")),
        )


def best_split(examples: Examples, column: Column) -> Score:
    """The learner's best split of the rows on one column."""
    alone = Examples(Table([column], examples.rows), examples.target)
    return _score(learn_tree(alone, learn_options(_TEXTBOOK, max_depth=1)), 0, column.name)


def _score(tree: Tree, node: int, attribute: str) -> Score:
    ways = [(test, tree.nodes[child]["counts"]) for child, test in branches(tree, node)]
    return Score(attribute, tree.nodes[node]["counts"], ways)


def root_step(examples: Examples) -> Step:
    """Every attribute's best split of all the rows, in the order of the columns."""
    require_classes(examples)
    scores = []
    with progress("Scoring attributes", len(examples.inputs)) as report:
        for column in examples.inputs.values():
            scores.append(best_split(examples, column))
            report(len(scores))
    classes = getattr(examples.target, "values", ())
    counts = np.bincount(examples.target.cells.astype(np.intp), minlength=len(classes))
    return Step(0, (), classes, tuple(counts.tolist()), scores)


def working_of(examples: Examples, max_depth: int | None) -> Working:
    """The steps that grow the unpruned multiway tree by entropy, in preorder."""
    require_classes(examples)
    tree = learn_tree(examples, learn_options(_TEXTBOOK, max_depth=max_depth))
    inner = len(tree) - len(tree.leaves)
    if inner > 1 and inner * len(examples.inputs) > MAX_SCORES:
        raise LimitError(
            f"The working has {inner:,} splits of {len(examples.inputs):,} attributes each; the "
            f"limit is {MAX_SCORES:,} lines.",
            Phrase("Show the top of the tree with {}.", Option("max_depth")),
        )
    steps = []
    with progress("Working", len(tree)) as report:
        for node, path, rows in _visits(tree, examples):
            steps.append(_step(tree, node, path, rows, max_depth))
            report(node)
    return Working(tree, steps)


def _visits(
    tree: Tree, examples: Examples
) -> Iterator[tuple[int, tuple[Condition, ...], Examples]]:
    """Each node in preorder, with the tests on the way to it and the rows that pass them."""
    points = read_points(map(tree.schema.attribute, tree.tested), examples.inputs)
    pending: list[tuple[int, tuple[Condition, ...], Any]] = [(0, (), np.arange(examples.rows))]
    while pending:
        node, path, rows = pending.pop()
        yield node, path, examples.take(rows)
        for child, test in reversed(branches(tree, node)):
            passing = rows[test.matches(points[test.attribute.name][rows])]
            pending.append((child, (*path, test), passing))


def _step(
    tree: Tree, node: int, path: tuple[Condition, ...], rows: Examples, max_depth: int | None
) -> Step:
    """A node's step, with every attribute's best split of the rows that reach it."""
    labels = tree.nodes[node]
    step = Step(node, path, tree.schema.classes, labels["counts"])
    if "outcome" in labels:
        return replace(step, outcome=labels["outcome"], at_limit=len(path) == max_depth)
    chosen = _score(tree, node, labels["attribute"])
    scores = [
        chosen if name == chosen.attribute else best_split(rows, column)
        for name, column in rows.inputs.items()
    ]
    return replace(
        step,
        scores=[score for score in scores if score.branches],
        chosen=chosen,
        tied_threshold=_highest_tied_threshold(rows, chosen),
    )


def _highest_tied_threshold(rows: Examples, chosen: Score) -> Condition | None:
    """A higher threshold with the same gain, if there is one.

    The learner takes the lowest of tied thresholds, so on the negated column it finds the highest.
    """
    column = rows.inputs[chosen.attribute]
    if not isinstance(column, OrderedColumn) or (cut := _cut(chosen)) is None:
        return None
    mirrored_cut = _cut(best_split(rows, OrderedColumn(column.name, "number", -column.cells)))
    if mirrored_cut is None:
        return None
    present = np.sort(column.cells[~column.blank])
    below = int((-present > mirrored_cut).sum())
    if below == (present <= cut).sum():
        return None
    attribute = chosen.branches[0][0].attribute
    threshold = midpoint(attribute, present[below - 1], present[below])
    return compare(attribute, "<=", attribute.value_at(threshold))


def _cut(score: Score) -> float | None:
    tests = (test for test, _ in score.branches if isinstance(test, RangeCondition))
    return next((cut for test in tests for cut in test.cuts), None)
