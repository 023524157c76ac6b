"""Tables in and out as plain Python, so that tests can state what they expect."""

import csv
import io
import math
import re
import warnings
from contextlib import contextmanager
from datetime import timedelta

from logictree.model.columns import CategoryColumn
from logictree.model.scales import EPOCH


@contextmanager
def noted(*patterns):
    """Require one note for each pattern, in that order, and no others."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield
    notes = [str(each.message) for each in caught]
    assert len(notes) == len(patterns), notes
    assert all(map(re.search, patterns, notes)), notes


def cells(column):
    if isinstance(column, CategoryColumn):
        return [None if code < 0 else column.values[code] for code in column.cells]
    points = [None if math.isnan(point) else point for point in column.cells.tolist()]
    if column.kind == "number":
        return points
    return [None if day is None else EPOCH + timedelta(days=day) for day in points]


def contents(examples):
    """Each column's kind and cells. Their repr keeps 1, 1.0 and True apart."""
    columns = [*examples.inputs.values(), examples.target]
    return {column.name: (column.kind, repr(cells(column))) for column in columns}


def csv_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def csv_rows(text):
    return list(csv.reader(io.StringIO(text)))
