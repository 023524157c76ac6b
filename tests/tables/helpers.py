"""Tables in and out as plain Python, so that tests can state what they expect."""

import csv
import io
import math
from datetime import timedelta

from logictree.model.columns import CategoryColumn
from logictree.model.schema import EPOCH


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
