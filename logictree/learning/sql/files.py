"""Files as relations of DuckDB: Parquet as it is, and typed batches by way of Parquet."""

import glob
import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from logictree.learning.sql.columns import Field, chosen_fields, kind_of
from logictree.learning.sql.engines import DuckDB, Engine
from logictree.model.columns import CategoryColumn, Column
from logictree.model.values import Category, name_text, sorted_categories, value_key
from logictree.runtime.errors import DataError, note

_PARQUET, _TEXT = (".parquet", ".pq"), (".csv", ".tsv")
_AS_TEXT = (
    "header = true, skip = 0, all_varchar = true, quote = '\"', escape = '\"', comment = '', "
    "strict_mode = true, hive_partitioning = false"
)


def needs_our_reader(engine: Engine, table: str) -> bool:
    """Whether this names files that DuckDB would have to guess at, as in taking `007` for 7."""
    suffix = Path(table.removesuffix(".gz")).suffix.lower()
    is_other_file = suffix not in ("", *_PARQUET) and os.path.isfile(table)
    return isinstance(engine, DuckDB) and (suffix in _TEXT or is_other_file)


def typed_table(
    engine: Engine,
    table: str,
    target: str | None,
    weights: str | None,
    categorical: Sequence[str],
    ignore: Sequence[str],
) -> tuple[str, list[Field]]:
    """The SQL relation and the fields of a table, a view or Parquet files."""
    if isinstance(engine, DuckDB) and Path(table).suffix.lower() in _PARQUET:
        named = ",".join([target or "", weights or "", *categorical, *ignore]).split(",")
        relation = _parquet_relation(engine, table, named)
    else:
        relation = engine.relation(table)
    return relation, chosen_fields(engine, relation, target, categorical, ignore, weights)


def _matching_files(engine: Engine, pattern: str) -> list[str]:
    """The file of that very name, or else those that the pattern matches."""
    if os.path.isfile(pattern):
        return [pattern]
    found = engine.rows(f"SELECT file FROM glob({engine.text(pattern)}) ORDER BY file")
    if not found:
        raise DataError(f"No files found that match {pattern}.")
    return [file for (file,) in found]


def local_files(engine: Engine, pattern: str, folder: str) -> list[str]:
    """The paths of the text files that match. DuckDB fetches those at a URL into the folder."""
    files = _matching_files(engine, pattern)
    _note_unread(_varying(_partitions(files)), "only Parquet files take columns from their folders")
    for at, file in enumerate(files):
        if "://" in file:
            files[at] = os.path.join(folder, f"{at}.csv")
            text = f"read_csv({engine.text(file)}, {_AS_TEXT})"
            engine.rows(f"COPY (FROM {text}) TO {engine.text(files[at])}")
    return files


def _parquet_relation(engine: Engine, pattern: str, named: Collection[str]) -> str:
    """The files' rows, each column in a type that holds its cells from all of them.

    Folders called `key=value` are a column if their values differ or their key is `named`. It
    comes first, so it is never the target unasked.
    """
    files = _matching_files(engine, pattern)
    groups: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for file in files:
        described = engine.rows(f"DESCRIBE FROM {_read_parquet(engine, [file])}")
        groups.setdefault(tuple(row[:2] for row in described), []).append(file)
    _require_alike({alike[0]: dict(types) for types, alike in groups.items()})
    partitions = _partitions(files)
    folders = _varying(partitions) | (partitions[0].keys() & named)
    if any(each.keys() != partitions[0].keys() for each in partitions):
        _note_unread(folders, "the files' folders have different keys")
        folders = set()
    quoted, queries = engine.dialect.quoted, []
    for types, alike in groups.items():
        keys = sorted(folders - dict(types).keys())
        # Beside an integer, a FLOAT would set the type and round it.
        items = [
            f"CAST({quoted(name)} AS DOUBLE) AS {quoted(name)}"
            if type == "FLOAT" and len(groups) > 1
            else quoted(name)
            for name, type in types
        ]
        source = _read_parquet(engine, alike, partitioned=bool(keys))
        queries.append(f"SELECT {', '.join([*map(quoted, keys), *items])} FROM {source}")
    return f"({' UNION ALL BY NAME '.join(queries)})"


def _partitions(files: Iterable[str]) -> list[dict[str, str]]:
    """The keys and values in each file's folders, as Hive writes them."""
    return [
        dict(part.split("=", 1) for part in Path(file).parent.parts if "=" in part)
        for file in files
    ]


def _varying(partitions: list[dict[str, str]]) -> set[str]:
    keys = {key for each in partitions for key in each}
    return {key for key in keys if len({each.get(key) for each in partitions}) > 1}


def _note_unread(keys: Collection[str], cause: str) -> None:
    if keys:
        folders = ", ".join(f"{key}=..." for key in sorted(keys))
        note(
            f"The folders {folders} give no column, since {cause}.",
            "To learn from them, use learn_sql on a view that has them as columns.",
        )


def _read_parquet(engine: Engine, files: Iterable[str], partitioned: bool = False) -> str:
    literal = (file if "://" in file else glob.escape(file) for file in files)
    listed = engine.dialect.array(map(engine.text, literal))
    return f"read_parquet({listed}, hive_partitioning = {partitioned})"


def _require_alike(types: dict[str, dict[str, str]]) -> None:
    """Refuse files that differ in their columns, or in more of a type than its width."""
    first = next(iter(types))
    kinds: dict[str, tuple[str, str]] = {}
    for file, own in types.items():
        for name in sorted(own.keys() ^ types[first].keys()):
            raise DataError(f"Only one of {first} and {file} has the column {name_text(name)}.")
        for name, type in own.items():
            if "NULL" not in type:
                kind, other = kinds.setdefault(name, (kind_of(type), file))
                if kind != kind_of(type):
                    raise DataError(
                        f"{name_text(name)} is a {kind} in {other}, but a {kind_of(type)} in "
                        f"{file}. Write the files with one type."
                    )


def stored_batches(
    engine: Engine, batches: Iterable[list[Column]], folder: str
) -> tuple[str, list[Field]]:
    """Write typed columns to Parquet files in a folder, and give their relation and fields.

    Categories are written as codes and the rest as points, so the engine interprets no text.
    """
    codes: dict[str, dict[tuple[int, object], tuple[Category, int]]] = {}
    files: list[str] = []

    def stored(column: Column) -> pl.Series:
        if not isinstance(column, CategoryColumn):
            return pl.Series(column.cells, nan_to_null=True)
        known = codes.setdefault(column.name, {})
        own = [known.setdefault(value_key(each), (each, len(known)))[1] for each in column.values]
        return pl.Series(np.array([*own, -1], dtype=np.int32)[column.cells]).replace(-1, None)

    def field(at: int, column: Column) -> Field:
        known = codes.get(column.name, {})
        values = sorted_categories(value for value, _ in known.values())
        texts = {value: str(known[value_key(value)][1]) for value in values}
        type = "INTEGER" if known else "DOUBLE"
        return Field(column.name, f"f{at}", type, column.kind, True, column.reading, texts=texts)

    for columns in batches:
        if not files:
            first = columns
        files.append(os.path.join(folder, f"{len(files)}.parquet"))
        frame = pl.DataFrame({f"f{at}": stored(each) for at, each in enumerate(columns)})
        frame.write_parquet(files[-1], compression="lz4")
    return _read_parquet(engine, files), [field(*each) for each in enumerate(first)]
