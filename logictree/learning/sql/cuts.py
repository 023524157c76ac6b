"""The candidate thresholds of a column with too many values: quantiles of a sample.

A hash of the cells picks the sample, so neither the order of the rows nor threads bear on it.
"""

from typing import NamedTuple

import numpy as np

from logictree.learning.kernels.arrays import Floats, Ints
from logictree.learning.sql.columns import Field
from logictree.learning.sql.engines import Engine, double
from logictree.model.values import name_text
from logictree.runtime.errors import counted, note
from logictree.runtime.phrases import Option, Phrase

_LEAST_SAMPLE, _LEAST_SAMPLE_PER_BIN = 20_000, 20


class _Sample(NamedTuple):
    """Some of a column's cells, in order."""

    cells: Floats
    copies: Ints
    distinct: int
    """The column has at least so many values."""


def choose_cuts(engine: Engine, relation: str, fields: list[Field], bins: int) -> None:
    """Give cuts to each of the fields that has more distinct values than `bins`, and say so."""
    fields = [each for each in fields if each.is_ordered and each.distinct > bins]
    size = max(_LEAST_SAMPLE, _LEAST_SAMPLE_PER_BIN * bins)
    samples = _sample_of_rows(engine, relation, fields, size)
    # Where rows repeat, a hash takes too few of them to tell.
    unsure = [
        each
        for each in fields
        if each not in samples
        or samples[each].distinct <= bins
        or len(samples[each].cells) < 0.9 * min(size, each.present)
    ]
    samples |= _sample_of_values(engine, relation, unsure, size)
    binned = [each for each in fields if each in samples and samples[each].distinct > bins]
    for each in binned:
        ranks = samples[each].copies.cumsum()
        quantiles = samples[each].cells[ranks.searchsorted(np.arange(1, bins) * ranks[-1] / bins)]
        each.cuts = _rounded_cuts([each.least, *quantiles.tolist(), each.greatest], each.is_whole)
    if binned:
        names = ", ".join(name_text(each.name) for each in binned)
        note(
            f"{counted(len(binned), 'column')} with over {bins:,} distinct values, split only at "
            f"quantiles: {names}.",
            Phrase("Raise {} to try more thresholds.", Option("max_bins")),
        )


def _sample_of_rows(
    engine: Engine, relation: str, fields: list[Field], size: int
) -> dict[Field, _Sample]:
    """About `size` cells of each field, in one scan. Copies of a row count once."""
    if not fields:
        return {}
    names, shares = [f"c{at}" for at in range(len(fields))], _shares(fields, size)
    items = [f"{each.value(engine)} AS {name}" for each, name in zip(fields, names, strict=True)]
    chance = engine.chance(", ".join(each.sql for each in fields))
    rows = f"(SELECT {', '.join(items)}, {chance} AS chance FROM {relation})"
    cells = engine.dialect.unpivoted("chance", names, rows, f"chance < {double(shares.max())}")
    taken = f"cell IS NOT NULL AND chance < {engine.lookup(shares, 'place')}"
    query = f"SELECT DISTINCT place, cell, chance, 1 AS copies FROM ({cells}) WHERE {taken}"
    samples = _fetch_samples(engine, query, fields)
    return {each: own._replace(distinct=len(np.unique(own.cells))) for each, own in samples.items()}


def _sample_of_values(
    engine: Engine, relation: str, fields: list[Field], size: int
) -> dict[Field, _Sample]:
    """About `size` cells of each field, by counting each value: slower, but exact in `distinct`."""
    if not fields:
        return {}
    cells = engine.dialect.unpivoted("1", [each.value(engine) for each in fields], relation)
    share = engine.lookup(_shares(fields, size), "place")
    copies = f"CAST(floor(count(*) * {share} + {engine.chance('cell + 0')}) AS BIGINT)"
    query = f"SELECT place, cell, {copies} AS copies FROM ({cells}) WHERE cell IS NOT NULL"
    return _fetch_samples(engine, f"{query} GROUP BY place, cell", fields)


def _shares(fields: list[Field], size: int) -> Floats:
    return np.array([min(1.0, size / each.present) for each in fields])


def _fetch_samples(engine: Engine, query: str, fields: list[Field]) -> dict[Field, _Sample]:
    lists = ", ".join(f"array_agg({name}) FILTER (WHERE copies > 0)" for name in ("cell", "copies"))
    found = engine.rows(f"SELECT place, count(*), {lists} FROM ({query}) GROUP BY place")
    samples = {}
    for place, distinct, cells, copies in found:
        order = np.argsort(cells)
        samples[fields[place]] = _Sample(np.array(cells)[order], np.array(copies)[order], distinct)
    return samples


def _rounded_cuts(points: list[float], is_whole: bool) -> list[float]:
    """All points but the first, each rounded to a tenth of the gap to its neighbours or finer."""
    cuts = {float(points[-1])}
    for before, point, after in zip(points, points[1:], points[2:], strict=False):
        gap = min(point - before, after - point)
        if is_whole:
            point = np.floor(point)
        elif 0 < gap < np.inf:
            point = round(point, 1 - int(np.floor(np.log10(gap))))
        cuts.add(float(min(point, points[-1])))
    return sorted(cuts)
