"""A column of weights as masses, inside the engine."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from logictree.learning.fixed_point import LIMB_BITS
from logictree.learning.sql.columns import Field
from logictree.learning.sql.engines import MISSING, Engine, double
from logictree.learning.weighting import require_few_bits
from logictree.model.values import name_text
from logictree.model.weights import ALL_ZERO, WEIGHTS_WANTED, exact_weights
from logictree.runtime.errors import DataError, counted

# With more distinct weights than this, none is fetched, and each stands for its binary value.
MOST_FETCHED = 1_000_000
_ROUNDED_UP_TO = 2**50


class RowMasses(NamedTuple):
    """Each row's mass, as SQL for a double that holds a whole number."""

    sql: str = ""
    unit: Fraction = Fraction(1)
    least: int = 1
    limbs: int = 0
    """How many limbs of 31 bits the greatest takes; 0 if the rows have no weights."""


def weighted_rows(engine: Engine, relation: str, weights: Field) -> tuple[str, RowMasses]:
    """The rows whose weight is above zero, and their masses."""
    name, weight = name_text(weights.name), weights.value(engine)
    if weights.kind != "number":
        raise DataError(f"The weights must be numbers, but {name} is a {weights.kind}.")
    tests = {"blank": "IS NULL", "negative": "< 0", "infinite": f"= {MISSING}"}
    items = [f"count(CASE WHEN {weight} {test} THEN 1 END)" for test in tests.values()]
    items += [f"min(nullif({weight}, 0))", f"max({weight})"]
    *faults, least, greatest = engine.rows(f"SELECT {', '.join(items)} FROM {relation}")[0]
    for fault, rows in zip(tests, faults, strict=True):
        if rows:
            raise DataError(
                f"The weight {name} is {fault} in {counted(rows, 'row')}. {WEIGHTS_WANTED}"
            )
    if not greatest:
        raise DataError(ALL_ZERO)
    relation = f"(SELECT * FROM {relation} WHERE {weight} > 0)"
    query = f"SELECT DISTINCT {weight} AS weight FROM {relation} LIMIT {MOST_FETCHED + 1}"
    (distinct,) = engine.columns(query, 1)
    unit = Fraction(2) ** (math.frexp(least)[1] - 53)
    if len(distinct) <= MOST_FETCHED:
        unit = exact_weights(distinct.astype(np.float64)).unit
    most = round(Fraction(greatest) / unit)
    require_few_bits(most)
    # Larger masses come only from binary values, whose quotients are exact.
    near = f"({weight} / {double(float(unit))} + {double(0.5 * (most < _ROUNDED_UP_TO))})"
    limbs = math.ceil(most.bit_length() / LIMB_BITS)
    return relation, RowMasses(f"{near} - {near} % 1", unit, round(Fraction(least) / unit), limbs)


def limb_of(mass: str, place: int) -> str:
    """SQL for one limb of a double that holds a whole number, as an integer."""
    above, own = (double(2.0 ** (LIMB_BITS * each)) for each in (place + 1, place))
    return f"CAST(floor(({mass} % {above}) / {own}) AS BIGINT)"
