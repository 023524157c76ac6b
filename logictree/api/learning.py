"""Learning a tree from a table."""

from typing import Unpack

from logictree.api.reading import Data, ReadOptions, read_examples, read_labelled
from logictree.learning.attributes import schema_of
from logictree.learning.learner import learn_tree
from logictree.learning.settings import Settings
from logictree.model.columns import Examples
from logictree.model.errors import DataError
from logictree.model.points import read_points
from logictree.model.tree import Tree


def learn(
    data: Data,
    target: str | None = None,
    *,
    criterion: str = "entropy",
    splits: str = "auto",
    prune: str = "auto",
    task: str = "auto",
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_gain: float = 0,
    min_split: int = 2,
    min_leaf: int = 1,
    lookahead: bool | str = "auto",
    dev: Data | float | None = None,
    folds: int = 5,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Tree:
    """A decision tree for the `target` column, which is the last one unless named.

    >>> learn({"sky": ["clear", "grey", "grey"], "walk": ["yes", "no", "no"]})
    <Tree for walk: 2 leaves, depth 1>

    Left at `auto`, a table under 50 rows gives the textbook's tree: multiway and unpruned. From 50
    rows on, cross-validation picks the splits and the size. `tree.graph["learning"]` records the
    choices.

    Args:
        data: A path, a pandas, polars or Arrow table, a list of dicts or a dict of columns.
        criterion: `entropy`, `gain_ratio`, `gini` or `mistakes`. Regression uses square loss.
        splits: `multiway` for a branch per category, or `binary` for two groups.
        prune: `none`, `error`, `chi2` or `cost`.
        task: `classification` or `regression`.
        max_depth: The most tests on a path.
        max_leaves: The most leaves; the splits that gain most are made first.
        min_gain: The least gain per row of the node, in the criterion's units.
        min_split: The fewest rows that a node needs to split.
        min_leaf: The fewest rows in a branch that has any.
        lookahead: Whether to score a split by the best two levels under it.
        dev: A table, or a fraction of `data`, to prune on in place of cross-validation.
        folds: How many folds cross-validation uses.
        seed: Fixes how rows are dealt into folds.
        threads: How many threads to use; all cores unless told. It never changes the tree.
        reading: How to read the table: `categorical`, `numeric`, `ignore`, `keep_case` and more.
    """
    settings = Settings(
        criterion=criterion,
        splits=splits,
        prune=prune,
        max_depth=max_depth,
        max_leaves=max_leaves,
        min_gain=min_gain,
        min_split=min_split,
        min_leaf=min_leaf,
        lookahead=lookahead,
        folds=folds,
        seed=seed,
        threads=threads,
    )
    examples = read_examples(data, target, task=task, **reading)
    if dev is None or isinstance(dev, int | float):
        return learn_tree(examples, settings, None if dev is None else float(dev))
    return learn_tree(examples, settings, development_rows(examples, dev, reading))


def development_rows(examples: Examples, dev: Data, reading: ReadOptions) -> Examples:
    schema = schema_of(examples)
    held_out = read_labelled(schema.attributes, schema.target, dev, **reading)
    if held_out.rows == 0:
        raise DataError("The development table has no rows.")
    read_points(schema.attributes, held_out.inputs)  # For its notes, said once and not per tree.
    return held_out
