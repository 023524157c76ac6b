"""Random models with hard thresholds, and the rows on which two forms are likeliest to differ."""

import csv
import math
import random
from datetime import time, timedelta
from unittest.mock import patch

import logictree as lt
from logictree.api.reading import read_table
from logictree.model.condition import RangeCondition, compare
from logictree.model.formula import conditions_in
from logictree.model.validation import checked_tree
from tests.support.brute_force import outcome_of, seconds_later
from tests.support.random_models import BOUNDS, random_rules, random_schema, random_tree

# SQLite misreads the digits of the first three, and single precision loses the others.
_HARD_NUMBERS = [25.678979, 4.91e-06, 47.89375402355736, 0.1, 0.1 + 0.2, 2.0**24 + 1, 1e22, 5e-324]


def hard_model(seed):
    """A tree or a sound rule set, with awkward names and values and with thresholds of any size."""
    rng = random.Random(seed)
    numbers = [0.0, rng.uniform(-9, 9), -rng.random() * 10.0 ** rng.randint(-300, 300)]
    with patch.dict(BOUNDS, number=sorted([*numbers, *rng.sample(_HARD_NUMBERS, 2)])):
        schema = random_schema(rng, 3, awkward=seed % 3 > 0, classes=rng.choice([0, 2, 5]))
        return random_rules(rng, schema) if seed % 2 else random_tree(rng, schema, 5)


def chain(planks):
    """A tree that tells planks 0, 1, 2... apart one at a time: the even ones are white."""
    plank = lt.Attribute("plank", "number")
    nodes, edges = [], []
    for at in range(planks - 1):
        test = compare(plank, "<=", at + 0.5)
        nodes += [{"attribute": "plank"}, {"outcome": ("white", "black")[at % 2]}]
        edges += [(2 * at, test), (2 * at, ~test)]
    nodes.append({"outcome": ("black", "white")[planks % 2]})
    colour = lt.Attribute("colour", "category", ("white", "black"))
    return checked_tree(lt.Schema((plank,), colour), nodes, edges)


def telling_cells(model, attribute):
    """Each threshold and its neighbours, each category, blanks, and cells outside the domain."""
    if attribute.kind == "boolean":
        return [False, True, None]
    if attribute.kind == "category":
        if attribute.values and type(attribute.values[0]) is int:
            return [*attribute.values, 77, None]
        respelt = [f" {value.upper()} " for value in attribute.values if value.isalpha()]
        return [*attribute.values, *filter(str.isascii, respelt[:1]), "unseen", None]
    cuts = [cut for test in _conditions(model) if _is_on(test, attribute) for cut in test.cuts]
    ends = [end for end in (attribute.low, attribute.high) if end is not None]
    middles = sorted({*map(attribute.value_at, cuts or [0.0]), *ends})
    if attribute.kind == "date":
        return [day + timedelta(step) for day in middles for step in (-1, 0, 1)] + [None]
    if attribute.kind == "time":
        near = [seconds_later(at, step) for at in middles for step in (-1, 0, 0.5, 1)]
        return [*near, time.min, time.max, None]
    if attribute.kind == "integer":
        near = [float(at + step) for at in middles for step in (-1, 0, 0, 1, 1)] + [1.5]
    else:
        near = [math.nextafter(at, to) for at in middles for to in (-math.inf, at, math.inf)]
    return [*near, *near, None, None, math.nan, math.nan, math.inf, -math.inf]


def _is_on(test, attribute):
    return isinstance(test, RangeCondition) and test.attribute.name == attribute.name


def _conditions(model):
    if isinstance(model, lt.Tree):
        return [test for _, _, test in model.edges(data="condition")]
    return [test for rule in model.rules for test in conditions_in(rule.formula)]


def telling_rows(model, seed, count):
    """Every telling cell at least once, among random others."""
    rng = random.Random(seed)
    cells = {name: telling_cells(model, attribute) for name, attribute in model.schema.items()}
    count = max(count, *map(len, cells.values()))
    columns = [rng.sample((each * count)[:count], count) for each in cells.values()]
    return [dict(zip(cells, row, strict=True)) for row in zip(*columns, strict=True)]


def promised_outcome(model, row):
    """The outcome by the definitions alone, or None for a row that is to be refused."""
    read = {}
    for name in model.tested:
        attribute, cell = model.schema[name], row[name]
        if isinstance(cell, str) and cell not in attribute.values:
            cell = cell.strip().lower()
        if isinstance(cell, time):
            cell = cell.replace(microsecond=0)
        if cell is None or cell != cell:
            cell = None if attribute.nullable else attribute.default
        elif attribute.point_of(cell) is None:
            if attribute.kind != "category" or attribute.default is None:
                return None
            cell = attribute.default
        if cell is None and not attribute.nullable:
            return None
        read[name] = cell
    return outcome_of(model, read)


def typed_rows(schema, path):
    """A CSV file's rows as a database would hold them, each cell in its attribute's kind."""
    table = read_table(schema.attributes, path)
    columns = []
    for name, attribute in schema.items():
        column = table[name]
        value_at = attribute.value_at if attribute.is_ordered else column.values.__getitem__
        pairs = zip(column.cells.tolist(), column.blank.tolist(), strict=True)
        columns.append([None if blank else value_at(cell) for cell, blank in pairs])
    return [
        {name: cells[at] for name, cells in zip(schema, columns, strict=True)}
        for at in range(table.rows)
    ]


def with_blanks(source, path, seed):
    """Write the table again with a tenth of its input cells empty."""
    rng = random.Random(seed)
    with open(source, encoding="utf-8", newline="") as stream:
        header, *rows = csv.reader(stream)
    blanked = [["" if rng.random() < 0.1 else cell for cell in row[:-1]] + row[-1:] for row in rows]
    with open(path, "w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header, *blanked])
    return path
