"""Learning where the rows are: inside DuckDB or Spark."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from logictree.learning.hints import note_hints
from logictree.learning.options import OPTIONS, learn_options, takes_options
from logictree.model.tree import Tree
from logictree.runtime.errors import OptionError, require_choice, require_number
from logictree.runtime.files import PathLike
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.examples import TASKS
from logictree.tables.options import Options, ReadOptions, checked_options

if TYPE_CHECKING:
    from logictree.learning.sql.columns import Field
    from logictree.learning.sql.engines import Engine

_PARQUET, _TEXT = (".parquet", ".pq"), (".csv", ".tsv")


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
    categorical: Iterable[str] = (),
    ignore: Iterable[str] = (),
    **options: Any,
) -> Tree:
    """The tree that `learn` would give, from counts taken inside DuckDB or Spark.

    Args:
        connection: A DuckDB connection or a SparkSession. Nothing is left in it.
        table: A table's or a view's name. DuckDB also takes a path or glob of Parquet or CSV files.
        max_bins: A column with more distinct values is split only at this many quantiles. Unless
            told, a table up to 100,000 rows tries every threshold, and a larger one has 64 bins.
        dev: The fraction of rows that pruning is judged on; 0.2 by default.
        weights: The name of a column that holds each row's weight.
        task, categorical, ignore: As in `learn`.
        reading: As in `learn`. These do not apply to a table or to Parquet files.
    """
    from logictree.learning.sql.engines import engine_for
    from logictree.learning.sql.learner import learn_in_engine

    settings = learn_options(options, lookahead=False)
    given = {name: value for name, value in options.items() if name not in OPTIONS}
    for name in sorted(options.keys() & {"lookahead", "folds"}):
        raise OptionError(Phrase("{} does not apply in an engine.", Option(name)))
    reading = checked_options(given | {"categorical": categorical, "ignore": ignore})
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
        if engine.dialect.title == "DuckDB" and _needs_our_reader(table):
            relation, fields = _read_files(engine, table, folder, target, task, reading, weights)
            settled = "regression" if fields[-1].is_ordered else "classification"
        else:
            for name in sorted(given.keys() - {"keep_case"}):
                option = Option(name, False if name == "header" else None)
                raise OptionError(
                    Phrase("{} does not apply to {}, whose columns have types.", option, table)
                )
            relation, fields = _typed_table(engine, table, target, reading, weights)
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


def _needs_our_reader(table: str) -> bool:
    """Whether this names files that DuckDB would have to guess at, as in taking `007` for 7."""
    suffix = Path(table.removesuffix(".gz")).suffix.lower()
    return suffix in _TEXT or (suffix not in ("", *_PARQUET) and os.path.isfile(table))


def _read_files(
    engine: "Engine", pattern: str, folder: str, *how: Any
) -> tuple[str, list["Field"]]:
    """Files read as `learn` reads them, and stored in `folder`: their relation and its fields.

    `how` is passed on to `example_batches`.
    """
    from logictree.learning.sql.files import local_files, stored_batches
    from logictree.tables.streaming import example_batches

    batches = example_batches(local_files(engine, pattern, folder), *how)
    return stored_batches(engine, batches, folder)


def _typed_table(
    engine: "Engine", table: str, target: str | None, reading: Options, weights: str | None
) -> tuple[str, list["Field"]]:
    """A table, a view or Parquet files: their relation and its fields."""
    from logictree.learning.sql.columns import chosen_fields
    from logictree.learning.sql.files import parquet_relation

    if engine.dialect.title == "DuckDB" and Path(table).suffix.lower() in _PARQUET:
        named = ",".join(
            [target or "", weights or "", *reading.categorical, *reading.ignore]
        ).split(",")
        relation = parquet_relation(engine, table, named)
    else:
        relation = engine.relation(table)
    return relation, chosen_fields(
        engine, relation, target, reading.categorical, reading.ignore, weights
    )
