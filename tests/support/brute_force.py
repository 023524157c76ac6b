"""Answers by plain enumeration, one row at a time, to hold the product against."""

import itertools
import math
from datetime import date, datetime, timedelta

import numpy as np

from logictree.model.columns import CategoryColumn, OrderedColumn, Table
from logictree.model.condition import Condition
from logictree.model.tree import Tree
from tests.support.random_models import BOUNDS

GAP, CONFLICT = "<gap>", "<conflict>"


def seconds_later(moment, seconds):
    return (datetime.combine(date(2000, 1, 1), moment) + timedelta(seconds=seconds)).time()


def telling_values(attribute):
    """Values of the domain that between them tell any two random conditions apart."""
    if not attribute.is_ordered:
        values = [*attribute.values, *["something else"] * attribute.open]
    else:
        near = {
            "number": lambda at: [math.nextafter(at, -math.inf), at, math.nextafter(at, math.inf)],
            "integer": lambda at: [at - 1, at, at + 1],
            "date": lambda at: [at - timedelta(1), at, at + timedelta(1)],
            "time": lambda at: [seconds_later(at, step) for step in (-1, 0, 1)],
        }[attribute.kind]
        values = sorted({value for bound in BOUNDS[attribute.kind] for value in near(bound)})
        values = [value for value in values if attribute.point_of(value) is not None]
    return values + [None] * attribute.nullable


def all_rows(schema):
    columns = [telling_values(attribute) for attribute in schema.attributes]
    return [dict(zip(schema, cells, strict=True)) for cells in itertools.product(*columns)]


def holds(formula, row):
    if isinstance(formula, Condition):
        return row[formula.attribute.name] in formula
    parts = [holds(operand, row) for operand in formula.operands]
    return {
        "and": lambda: all(parts),
        "or": lambda: any(parts),
        "xor": lambda: sum(parts) % 2 == 1,
        "not": lambda: not parts[0],
        "implies": lambda: not parts[0] or parts[1],
        "iff": lambda: parts[0] == parts[1],
    }[formula.connective]()


def outcome_of(model, row):
    """The outcome for a row within the model's domains, or GAP or CONFLICT."""
    if isinstance(model, Tree):
        node = 0
        while model[node]:
            (node,) = [
                child for child, edge in model[node].items() if holds(edge["condition"], row)
            ]
        return model.nodes[node]["outcome"]
    for _, tier in itertools.groupby(model.rules, key=lambda rule: rule.tier):
        if outcomes := {rule.outcome for rule in tier if holds(rule.formula, row)}:
            return outcomes.pop() if len(outcomes) == 1 else CONFLICT
    return GAP if model.otherwise is None else model.otherwise


def as_table(schema, rows):
    """Rows within the schema's domains as typed columns."""
    columns = []
    for name, attribute in schema.items():
        points = [math.nan if row[name] is None else attribute.point_of(row[name]) for row in rows]
        if attribute.is_ordered:
            kind = attribute.scale.column_kind
            columns.append(OrderedColumn(name, kind, np.array(points, dtype=float)))
        else:
            cells = np.nan_to_num(np.array(points, dtype=float), nan=-1).astype(np.int32)
            values = (*attribute.values, *["~other"] * attribute.open)
            columns.append(CategoryColumn(name, attribute.kind, cells, values))
    return Table(columns, len(rows))
