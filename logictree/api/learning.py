"""Learning a tree from a table."""

from typing import Any, Unpack

from logictree.api.reading import Data, ReadOptions, Weights, read_examples, read_labelled
from logictree.learning.attributes import schema_of
from logictree.learning.learner import learn_tree
from logictree.learning.options import OPTIONS, LearnOptions, learn_options, takes_options
from logictree.learning.rare_classes import note_neglected_class
from logictree.model.columns import Examples
from logictree.model.points import read_points
from logictree.model.tree import Tree
from logictree.model.values import value_text
from logictree.runtime.errors import DataError, note


class _Options(LearnOptions, ReadOptions, total=False):
    """How to learn, and how to read the table."""


@takes_options(reading=ReadOptions)
def learn(
    data: Data,
    target: str | None = None,
    *,
    task: str = "auto",
    dev: Data | float | None = None,
    weights: Weights = None,
    **options: Unpack[_Options],
) -> Tree:
    """A decision tree for the `target` column, which is the last one unless named.

    >>> learn({"sky": ["clear", "grey", "grey"], "walk": ["yes", "no", "no"]})
    <Tree for walk: 2 leaves, depth 1>

    Left at `auto`, a table under 50 rows gives the textbook's tree: multiway and unpruned. From 50
    rows on, cross-validation picks the splits and the size. `tree.graph["learning"]` records the
    choices.

    Args:
        data: A path, a pandas, polars or Arrow table, a list of dicts or a dict of columns.
        task: `classification`, or `regression`, which uses square loss.
        dev: A table, or a fraction of `data`, to prune on in place of cross-validation.
        weights: A column's name, or a number for each row. Whole weights act as repeated rows.
        reading: How to read the table: `categorical`, `numeric`, `ignore`, `keep_case` and more.
    """
    settings = learn_options(options)
    reading: Any = {name: value for name, value in options.items() if name not in OPTIONS}
    examples = read_examples(data, target, task=task, weights=weights, **reading)
    if dev is None or isinstance(dev, int | float):
        tree = learn_tree(examples, settings, None if dev is None else float(dev))
    else:
        tree = learn_tree(examples, settings, development_rows(examples, dev, reading, weights))
    note_neglected_class(tree)
    if settings["increasing"] or settings["decreasing"]:
        _note_constrained_class(tree)
    return tree


def _note_constrained_class(tree: Tree) -> None:
    """Say which class the constraints are about, where only the alphabet made it the last."""
    classes = tree.schema.classes
    if classes and isinstance(last := classes[-1], str) and last.lower() not in ("yes", "true"):
        note(
            "increasing and decreasing are about the probability of the last class, "
            f"{value_text(last)}."
            + f" For that of {value_text(classes[0])}, swap them."
            * (len(classes) == 2)
        )


def development_rows(
    examples: Examples, dev: Data, reading: ReadOptions, weights: Weights = None
) -> Examples:
    """A column of weights is read from these rows too; a sequence is only for the training rows."""
    schema, column = schema_of(examples), weights if isinstance(weights, str) else None
    held_out = read_labelled(schema.attributes, schema.target, dev, weights=column, **reading)
    if held_out.rows == 0:
        raise DataError("The development table has no rows.")
    read_points(schema.attributes, held_out.inputs)  # For its notes, said once and not per tree.
    return held_out
