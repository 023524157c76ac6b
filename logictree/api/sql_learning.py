"""Learning where the rows are: inside DuckDB or Spark."""

import os
import tempfile
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from logictree.api.files import PathLike
from logictree.api.reading import read_examples
from logictree.learning.options import LearnOptions, learn_options, takes_options
from logictree.model.columns import CategoryColumn, Column
from logictree.model.errors import DataError, OptionError, require_choice, require_number
from logictree.model.tree import Tree
from logictree.tables.examples import TASKS

if TYPE_CHECKING:
    from logictree.learning.sql.engines import Engine

# The kinds of a text file's columns are decided on this many of its first rows.
SAMPLE_ROWS = 100_000


@takes_options(without=("lookahead", "folds"))
def learn_sql(
    connection: Any,
    table: PathLike,
    target: str | None = None,
    *,
    task: str = "auto",
    max_bins: int | None = None,
    dev: float | None = None,
    categorical: Iterable[str] = (),
    ignore: Iterable[str] = (),
    **options: Unpack[LearnOptions],
) -> Tree:
    """The tree that `learn` would give, from counts taken inside DuckDB or Spark.

    Args:
        connection: A DuckDB connection or a SparkSession. Nothing is written to it.
        table: A table's or a view's name. DuckDB also takes a path or glob of Parquet or CSV files.
        max_bins: A column with more distinct values is split only at this many quantiles. Unless
            told, a table up to 100,000 rows tries every threshold, and a larger one has 64 bins.
        dev: The fraction of rows that pruning is judged on; 0.2 unless told.
        task, categorical, ignore: As in `learn`.
    """
    from logictree.learning.sql.engines import engine_for
    from logictree.learning.sql.learner import learn_in_engine

    settings = learn_options(options, lookahead=False)
    require_choice("task", task, TASKS)
    if max_bins is not None:
        require_number("max_bins", max_bins, least=2, whole=True)
    if dev is not None and not (
        isinstance(dev, float) and 0 < dev < 1 and settings["prune"] != "none"
    ):
        raise OptionError("In an engine, dev is a fraction between 0 and 1, and needs pruning.")
    if not isinstance(table, str | os.PathLike):
        raise OptionError(f"table must be a name or a path, not of type {type(table).__name__}.")
    engine, table = engine_for(connection), os.fspath(table)
    categorical, ignore = (
        [each] if isinstance(each, str) else list(each) for each in (categorical, ignore)
    )
    suffix = (
        Path(table.removesuffix(".gz")).suffix.lower() if engine.dialect.title == "DuckDB" else ""
    )
    if suffix in (".csv", ".tsv"):
        relation, target, task = _typed_text(engine, table, target, task, categorical, ignore)
        ignore = []
    elif suffix == ".parquet":
        relation = f"read_parquet({engine.text(table)})"
    else:
        relation = engine.relation(table)
    return learn_in_engine(
        engine,
        relation,
        target,
        settings,
        task=task,
        dev=dev,
        max_bins=max_bins,
        categorical=categorical,
        ignore=ignore,
    )


def _typed_text(
    engine: "Engine",
    path: str,
    target: str | None,
    task: str,
    categorical: list[str],
    ignore: list[str],
) -> tuple[str, str, str]:
    """CSV files as a typed relation, with the target's name and the task.

    DuckDB's own guesses would turn `007` into 7 and pass over ragged rows. So it reads text, the
    kinds are decided as for any file, and a later cell of another kind is an error.
    """
    text = (
        f"read_csv({engine.text(path)}, header = true, skip = 0, all_varchar = true, "
        "quote = '\"', escape = '\"', comment = '', strict_mode = true)"
    )
    names = [name for name, _ in engine.column_types(text)]
    if len(names) == 1:
        raise DataError(f"DuckDB finds only one column in {path}. Are some of its rows ragged?")
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, Path(path).name.replace("*", "_")).with_suffix(".csv")
        engine.rows(f"COPY (FROM {text} LIMIT {SAMPLE_ROWS}) TO {engine.text(str(sample))}")
        examples = read_examples(
            sample, target, task=task, categorical=categorical, ignore=ignore, keep_case=True
        )
    spelled = {unicodedata.normalize("NFC", name.strip()): name for name in names}
    columns = []
    for column in (*examples.inputs.values(), examples.target):
        source = engine.dialect.quoted(spelled.get(column.name, column.name))
        columns.append(f"{_cast(column, source)} AS {engine.dialect.quoted(column.name)}")
    task = "classification" if isinstance(examples.target, CategoryColumn) else "regression"
    return f"(SELECT {', '.join(columns)} FROM {text})", examples.target.name, task


def _cast(column: Column, sql: str) -> str:
    cell = f"nullif(trim({sql}), '')"
    if column.kind == "category":
        is_whole = isinstance(column, CategoryColumn) and isinstance(column.values[0], int)
        return f"CAST({cell} AS BIGINT)" if is_whole else f"nfc_normalize({cell})"
    kind = {"boolean": "BOOLEAN", "number": "DOUBLE", "date": "DATE"}[column.kind]
    if column.kind == "date":  # DuckDB would read 03/04/24 as a day of the year 3.
        cell = f"if({cell} SIMILAR TO '[0-9]{{4}}.*', {cell}, 'not ISO: ' || {cell})"
    markers = "'na', 'n/a', '?', 'nan'"
    return f"CASE WHEN lower(trim({sql})) NOT IN ({markers}) THEN CAST({cell} AS {kind}) END"
