"""Answers by plain enumeration, one row at a time, to hold the product against."""

import itertools
import math
import operator
from datetime import date, datetime, timedelta
from fractions import Fraction

import numpy as np

from logictree.model.columns import CategoryColumn, OrderedColumn, Table
from logictree.model.condition import Condition
from logictree.model.expression import Expression
from logictree.model.schema import Attribute
from logictree.model.tree import Tree
from tests.support.random_models import BOUNDS

GAP, CONFLICT = "<gap>", "<conflict>"
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "negative": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
    "starts with": str.startswith,
    "ends with": str.endswith,
    "contains": operator.contains,
}
OPEN_TEXTS = ["".join(each) for size in (1, 2, 3) for each in itertools.product("abz", repeat=size)]
OPEN_TEXTS += ["zabz", "abzab", "abzb", "azab", "azabz", "azabzb", "zabzb"]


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


def every_value(attribute):
    """All of a small domain. The texts of an open one pass and fail each random test of text."""
    if attribute.is_ordered:
        low, high = map(int, attribute.extent)
        values = [attribute.value_at(point) for point in range(low, high + 1)]
    else:
        values = list(dict.fromkeys([*attribute.values, *(OPEN_TEXTS if attribute.open else ())]))
    return [*values, None] if attribute.nullable else values


def all_rows(schema):
    """Rows of the real columns: every row if the schema computes, or else all that tell."""
    values_of = every_value if schema.computed else telling_values
    names, columns = [each.name for each in schema.columns], map(values_of, schema.columns)
    return [dict(zip(names, cells, strict=True)) for cells in itertools.product(*columns)]


def worked_out(operand, row):
    """An operand's value by school arithmetic; None is missing."""
    if isinstance(operand, Attribute):
        if operand.expression:
            return worked_out(operand.expression, row)
        if (operand := row[operand.name]) is None:
            return None
    if isinstance(operand, str | date):
        return operand.lower() if isinstance(operand, str) else Fraction(operand.toordinal())
    if not isinstance(operand, Expression):
        return Fraction(str(operand))
    values = [worked_out(each, row) for each in operand.operands]
    if None in values or (operand.operator == "/" and not values[1]):
        return False if operand.kind == "boolean" else None
    return OPERATORS[operand.operator](*values)


def _passes(test, row):
    if not test.attribute.expression:
        return row[test.attribute.name] in test
    value = worked_out(test.attribute, row)
    if not isinstance(value, Fraction):
        return value in test
    return any(
        all(OPERATORS[sign](value, Fraction(str(bound))) for sign, bound in test.bounds(span))
        for span in test.spans
    )


def holds(formula, row):
    if isinstance(formula, Condition):
        return _passes(formula, row)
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
        outcome = model.nodes[node]["outcome"]
        return GAP if outcome is None else outcome
    for _, tier in itertools.groupby(model.rules, key=lambda rule: rule.tier):
        if outcomes := {rule.outcome for rule in tier if holds(rule.formula, row)}:
            return outcomes.pop() if len(outcomes) == 1 else CONFLICT
    return GAP if model.otherwise is None else model.otherwise


def as_table(schema, rows):
    """Rows within the schema's domains as typed columns."""
    columns = []
    for attribute in schema.columns:
        name = attribute.name
        points = [math.nan if row[name] is None else attribute.point_of(row[name]) for row in rows]
        if attribute.is_ordered:
            kind = attribute.scale.column_kind
            columns.append(OrderedColumn(name, kind, np.array(points, dtype=float)))
        else:
            unlisted = (row[name] for row in rows if attribute.index_of(row[name]) is None)
            values = (*attribute.values, *dict.fromkeys(filter(None, unlisted)))
            for at, row in enumerate(rows):
                if points[at] == len(attribute.values):
                    points[at] = values.index(row[name])
            cells = np.nan_to_num(np.array(points, dtype=float), nan=-1).astype(np.int32)
            columns.append(CategoryColumn(name, attribute.kind, cells, values))
    return Table(columns, len(rows))
