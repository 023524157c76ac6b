"""A column of weights as masses, inside the engine."""

from fractions import Fraction
from typing import Any, NamedTuple

from numpy.typing import NDArray

from logictree.learning.sql.columns import Field
from logictree.learning.sql.engines import MISSING, Engine, double
from logictree.model.values import name_text
from logictree.model.weights import ALL_ZERO, WEIGHTS_WANTED, decimal_unit, rounding_unit
from logictree.runtime.errors import DataError, counted

# With more distinct weights than this, none is fetched, and all are rounded.
MOST_FETCHED = 1_000_000


class RowMasses(NamedTuple):
    """Each row's mass, as SQL for a 64-bit integer, and the weight of a mass of 1."""

    sql: str
    unit: Fraction


def weighted_rows(engine: Engine, relation: str, weights: Field) -> tuple[str, RowMasses]:
    """The rows whose weight is above zero, and their masses."""
    name, weight = name_text(weights.name), weights.value(engine)
    if weights.kind != "number":
        raise DataError(f"The weights must be numbers, but {name} is a {weights.kind}.")
    tests = {"blank": "IS NULL", "negative": "< 0", "infinite": f"= {MISSING}"}
    items = [f"count(CASE WHEN {weight} {test} THEN 1 END)" for test in tests.values()]
    items += [f"sum({weight})"]
    *faults, total = engine.rows(f"SELECT {', '.join(items)} FROM {relation}")[0]
    for fault, rows in zip(tests, faults, strict=True):
        if rows:
            raise DataError(
                f"The weight {name} is {fault} in {counted(rows, 'row')}. {WEIGHTS_WANTED}"
            )
    if not total:
        raise DataError(ALL_ZERO)
    relation = f"(SELECT * FROM {relation} WHERE {weight} > 0)"
    query = f"SELECT DISTINCT {weight} AS weight FROM {relation} LIMIT {MOST_FETCHED + 1}"
    (distinct,) = engine.columns(query, 1)
    unit = rounding_unit(total)
    if len(distinct) <= MOST_FETCHED and (exact := decimal_unit(distinct, total)):
        nearest = _mass(f"{weight} / {double(float(exact))} + {double(0.5)}")
        return relation, RowMasses(nearest, exact)
    return relation, RowMasses(_mass(f"{weight} / {double(float(unit))}"), unit)


def class_weighted(mass: str, multipliers: NDArray[Any]) -> str:
    """SQL for a mass times the multiplier of the row's class, `y`."""
    is_exact = multipliers.dtype.kind == "i"
    cases = " ".join(
        f"WHEN {label} THEN {each if is_exact else double(each)}"
        for label, each in enumerate(multipliers.tolist())
    )
    product = f"CAST({mass} AS BIGINT) * CASE y {cases} END"
    return product if is_exact else _mass(product)


def _mass(number: str) -> str:
    return f"greatest(CAST(floor({number}) AS BIGINT), 1)"
