"""Which reader takes which source of rows."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from logictree.runtime.errors import DataError, OptionError
from logictree.tables.options import Options
from logictree.tables.raw import RawTable
from logictree.tables.sources import memory
from logictree.tables.sources.delimited import delimited_tables

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET_SUFFIXES = (".parquet", ".pq")
_OTHER_SUFFIXES = (".json", ".jsonl", ".rules", ".pmml", ".gz", ".zip", ".bz2", ".xz", ".zst")


def raw_table(data: Any, options: Options) -> RawTable:
    if isinstance(data, str | os.PathLike):
        (table,) = file_tables(data, options, whole=True)
        return table
    if isinstance(data, Mapping):
        return memory.table_of_columns(data)
    if isinstance(data, np.ndarray):
        return memory.table_of_array(data)
    if isinstance(data, Sequence | Iterator) and not hasattr(data, "read"):
        return memory.table_of_rows(data if isinstance(data, Sequence) else list(data))
    libraries = memory.library_of(data)
    if "pandas" in libraries:
        if hasattr(data, "columns"):
            return memory.table_of_pandas(data)
        if hasattr(data, "to_dict"):  # One row, as from `frame.iloc[0]`.
            return memory.table_of_rows([data.to_dict()])
    elif hasattr(data, "__arrow_c_stream__") or (
        "polars" in libraries and hasattr(data, "collect")
    ):
        from logictree.tables.sources.frames import table_of_frame

        return table_of_frame(data)
    raise DataError(
        "The data must be a path, a pandas, polars or Arrow table, a list of dicts or a dict of "
        f"columns, not of type {type(data).__name__}."
    )


def file_tables(name: str | os.PathLike[str], options: Options, whole: bool) -> Iterator[RawTable]:
    """A file's rows, as one table if `whole`, or else in batches. `-` is standard input."""
    path = Path(name)
    suffix = path.suffix.lower()
    if options.sheet is not None and suffix not in _WORKBOOK_SUFFIXES:
        raise OptionError(f"--sheet is for workbooks, such as .xlsx files; {path} is not one.")
    if name == "-":
        yield from delimited_tables(sys.stdin.buffer, "standard input", options, whole)
        return
    if "\n" in str(path) or "\0" in str(path):
        raise DataError("Text given as data is taken for a file's path, and this is not one.")
    try:
        with path.open("rb") as stream:
            if suffix in _OTHER_SUFFIXES:
                raise DataError(
                    f"Cannot read {path} as a table: give CSV, TSV, xlsx, ARFF or Parquet, not "
                    f"{suffix}."
                )
            if suffix in _WORKBOOK_SUFFIXES:
                from logictree.tables.sources.workbook import sheet_tables

                yield from sheet_tables(path, options)
            elif suffix == ".arff":
                from logictree.tables.sources.weka import arff_table

                yield arff_table(stream, str(path), options)
            elif suffix in _PARQUET_SUFFIXES:
                from logictree.tables.sources.frames import parquet_batches

                yield from parquet_batches(path, whole)
            else:
                yield from delimited_tables(stream, str(path), options, whole)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from error
