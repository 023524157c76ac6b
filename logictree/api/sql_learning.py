"""Learning where the rows are: inside DuckDB or Spark."""

import os
import tempfile
from typing import Any, Unpack

from logictree.api.learning import AllOptions, split_options
from logictree.learning.hints import note_hints
from logictree.learning.options import takes_options
from logictree.model.tree import Tree
from logictree.runtime.errors import OptionError, require_choice, require_number
from logictree.runtime.files import PathLike
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.examples import TASKS
from logictree.tables.options import ReadOptions, checked_options


@takes_options(without=("lookahead", "folds"), reading=ReadOptions)
def learn_sql(
    connection: Any,
    table: PathLike,
    target: str | None = None,
    *,
    task: str = "auto",
    max_bins: int | None = None,
    dev: float | None = None,
    weights: str | None = None,
    **options: Unpack[AllOptions],
) -> Tree:
    """The tree that `learn` would give, from counts taken inside DuckDB or Spark.

    Args:
        connection: A DuckDB connection or a SparkSession. Nothing is left in it.
        table: A table's or a view's name. DuckDB also takes a path or glob of Parquet or CSV files.
        max_bins: A column with more distinct values is split only at this many quantiles. Unless
            told, a table up to 100,000 rows tries every threshold, and a larger one has 64 bins.
        dev: The fraction of rows that pruning is judged on; 0.2 by default.
        weights: The name of a column that holds each row's weight.
        task: As in `learn`.
        reading: As in `learn`. A table or Parquet files take only `categorical` and `ignore`.
    """
    from logictree.learning.sql import files
    from logictree.learning.sql.engines import engine_for
    from logictree.learning.sql.learner import learn_in_engine
    from logictree.tables.streaming import example_batches

    settings, given = split_options(options, lookahead=False)
    for name in sorted(options.keys() & {"lookahead", "folds"}):
        raise OptionError(Phrase("{} does not apply in an engine.", Option(name)))
    reading = checked_options(given)
    require_choice("task", task, TASKS)
    if max_bins is not None:
        require_number("max_bins", max_bins, least=2, whole=True)
    if dev is not None and not (
        isinstance(dev, float) and 0 < dev < 1 and settings["prune"] != "none"
    ):
        raise OptionError("In an engine, dev is a fraction between 0 and 1, and needs pruning.")
    if not isinstance(weights, str | None):
        raise OptionError("In an engine, weights must be the name of a column.")
    if not isinstance(table, str | os.PathLike):
        raise OptionError(f"table must be a name or a path, not of type {type(table).__name__}.")
    engine, table = engine_for(connection), os.fspath(table)
    with tempfile.TemporaryDirectory(prefix="logictree-") as folder:
        if files.needs_our_reader(engine, table):
            paths = files.local_files(engine, table, folder)
            batches = example_batches(paths, target, task, reading, weights)
            relation, fields = files.stored_batches(engine, batches, folder)
            settled = "regression" if fields[-1].is_ordered else "classification"
        else:
            for name in sorted(given.keys() - {"categorical", "ignore", "keep_case"}):
                option = Option(name, False if name == "header" else None)
                raise OptionError(
                    Phrase("{} does not apply to {}, whose columns have types.", option, table)
                )
            relation, fields = files.typed_table(
                engine, table, target, weights, reading.categorical, reading.ignore
            )
            settled = task
        tree = learn_in_engine(
            engine,
            relation,
            fields,
            settings,
            task=settled,
            dev=dev,
            max_bins=max_bins,
            is_weighted=weights is not None,
        )
    note_hints(tree, task)
    return tree
