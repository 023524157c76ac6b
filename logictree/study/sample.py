"""Rows as a list of dicts that prints as a table and saves as CSV."""

from collections.abc import Iterator, Sequence

from logictree.model.results import Printable, Table
from logictree.model.values import Row, plain_text
from logictree.runtime.files import PathLike, write_whole


class Sample(Printable, list[Row]):
    """Labelled rows: a list of dicts, with the outcome last and None for *missing*."""

    _ROWS_SHOWN, _MISSING = 20, ""

    def to_csv(self, path: PathLike) -> None:
        """Save the rows as a CSV file that `learn`, `predict` and `evaluate` read."""
        write_whole(path, csv_text(self))

    def _lines(self) -> Iterator[object]:
        if not self:
            yield "no rows"
            return
        shown = [
            [self._MISSING if value is None else plain_text(value) for value in row.values()]
            for row in self[: self._ROWS_SHOWN]
        ]
        yield Table(list(self[0]), shown, left=range(len(self[0])))
        if len(self) > len(shown):
            yield f"... {len(self):,} rows in all"


def csv_text(rows: Sequence[Row]) -> str:
    """The rows as CSV, under a header of the first row's keys."""
    import polars as pl

    from logictree.tables.output import csv_header, csv_rows

    names = list(rows[0]) if rows else []
    columns = [pl.Series([plain_text(row[name]) for row in rows]) for name in names]
    return (csv_header(names) + csv_rows(columns)).decode()
