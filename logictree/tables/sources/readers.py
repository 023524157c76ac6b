"""Which reader takes which source of rows."""

import gzip
import os
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from logictree.runtime.errors import DataError, OptionError
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.options import Options
from logictree.tables.raw import RawTable
from logictree.tables.sources import memory
from logictree.tables.sources.delimited import delimited_tables

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET_SUFFIXES = (".parquet", ".pq")
_OTHER_SUFFIXES = (".json", ".jsonl", ".rules", ".pmml", ".tar", ".zip", ".bz2", ".xz", ".zst")


def raw_table(data: Any, options: Options) -> RawTable:
    """The cells of a file, a dataframe, an array, a dict of columns or a list of rows."""
    if isinstance(data, str | os.PathLike):
        (table,) = file_tables(data, options, whole=True)
        return table
    if isinstance(data, Mapping):
        return memory.table_of_columns(data)
    if isinstance(data, np.ndarray):
        return memory.table_of_array(data)
    if isinstance(data, Sequence | Iterator) and not hasattr(data, "read"):
        return memory.table_of_rows(data if isinstance(data, Sequence) else list(data))
    if hasattr(data, "to_dict") and getattr(data, "ndim", 2) == 1:  # As from `frame.iloc[0]`.
        return memory.table_of_rows([data.to_dict()])
    from logictree.tables.sources.frames import table_of_frame

    return table_of_frame(data)


def file_tables(name: str | os.PathLike[str], options: Options, whole: bool) -> Iterator[RawTable]:
    """A file's rows, as one table if `whole`, or else in batches. `-` is standard input."""
    path = Path(name)
    is_packed = path.suffix.lower() == ".gz"
    suffix = (path.with_suffix("") if is_packed else path).suffix.lower()
    if options.sheet is not None and suffix not in WORKBOOK_SUFFIXES:
        raise OptionError(Phrase("{} is for workbooks, and {} is none.", Option("sheet"), path))
    if "\n" in str(path) or "\0" in str(path):
        raise DataError("Text given as data is taken for a file's path, and this is not one.")
    source = "standard input" if name == "-" else str(path)
    with opened(name) as stream:
        if suffix in _OTHER_SUFFIXES:
            remedy = "Give CSV, TSV, a workbook, ARFF or Parquet."
            raise DataError(f"Cannot read {path} as a table.", remedy)
        if is_packed and suffix in WORKBOOK_SUFFIXES + _PARQUET_SUFFIXES:
            raise DataError(f"Cannot read {path} while it is compressed.", "Unpack it.")
        if suffix in WORKBOOK_SUFFIXES:
            from logictree.tables.sources.workbook import sheet_tables

            yield from sheet_tables(path, options)
        elif suffix == ".arff":
            from logictree.tables.sources.weka import arff_table

            yield arff_table(stream, source, options)
        elif suffix in _PARQUET_SUFFIXES:
            from logictree.tables.sources.frames import parquet_batches

            yield from parquet_batches(path, whole)
        else:
            yield from delimited_tables(stream, source, options, whole)


@contextmanager
def opened(name: str | os.PathLike[str]) -> Iterator[Any]:
    """A stream of a file's bytes, unpacked if its name ends in .gz."""
    if name == "-":
        yield sys.stdin.buffer
        return
    try:
        with gzip.open(name) if Path(name).suffix.lower() == ".gz" else open(name, "rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot read {Path(name)}: {cause}.") from error
