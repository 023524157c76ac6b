import duckdb
import numpy as np
import polars as pl
import pytest

import logictree as lt
from logictree.learning.sql import columns, cuts
from logictree.learning.sql.binning import coded_rows
from logictree.learning.sql.engines import MISSING, double, engine_for
from tests.learning.test_in_engine import assert_identical, database, stored  # noqa: F401
from tests.support.spark import spark  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

HARD_CUTS = [
    [3.0],
    [-1.0, 0.0],
    [0.1, 0.2, 0.1 + 0.2, 0.4],
    [-1.7e308, -1.0, 5e-324, 1.7e308, 1.79e308],
    [0.0, 5e-324, 1e-323, 1.0],
    (1e15 + np.arange(9) / 8).tolist(),
    np.geomspace(1e-30, 1e30, 130).tolist(),
]


@pytest.mark.parametrize("name", ["database", pytest.param("spark", marks=pytest.mark.service)])
def test_a_points_code_is_the_number_of_cuts_below_it(request, name):
    engine = engine_for(request.getfixturevalue(name))
    for tops in HARD_CUTS:
        near = np.concatenate([np.nextafter(tops, -np.inf), tops, np.nextafter(tops[:-1], np.inf)])
        rows = ", ".join(f"({each}, {each})" for each in [*map(double, near), MISSING])
        field = columns.Field("x", "x", "DOUBLE", "number", cuts=tops)
        query = coded_rows(engine, f"(VALUES {rows}) AS t(c0, point)", [field], ["point"])
        codes, points = engine.columns(query, 2)
        assert len(codes) == len(near) + 1
        assert codes.tolist() == np.searchsorted(tops, points).tolist()


def cuts_of(connection, table, bins):
    engine = engine_for(connection)
    fields = columns.chosen_fields(engine, table, None, (), (), None)
    columns.measure(engine, table, fields)
    cuts.choose_cuts(engine, table, fields, bins)
    return {each.name: each.cuts for each in fields}


@pytest.mark.parametrize("repeats", ["none", "one row", "every row"])
def test_cuts_are_near_the_quantiles_in_any_order_of_the_rows(monkeypatch, repeats):
    monkeypatch.setattr(cuts, "_LEAST_SAMPLE", 2000)
    rng, rows = np.random.default_rng(0), 20_000
    sparse = np.where(rng.random(rows) < 0.01, rng.normal(size=rows), np.nan)
    frame = pl.DataFrame({"skewed": rng.lognormal(0, 2, rows), "sparse": sparse})
    frame = frame.with_columns(few=rng.integers(8, size=rows) / 7)
    if repeats == "one row":
        frame = frame[np.where(rng.random(rows) < 0.05, np.isnan(sparse).argmax(), np.arange(rows))]
    elif repeats == "every row":
        frame = frame[rng.geometric(0.002, rows)]
    found = []
    for threads in (1, 3):
        with duckdb.connect(config={"threads": threads}) as connection:
            shuffled = frame.sample(fraction=1, shuffle=True, seed=threads)
            found.append(cuts_of(connection, stored(connection, shuffled), 8))
    assert found[0] == found[1]
    assert found[0]["few"] is None
    for name in ["skewed"] + ["sparse"] * (repeats != "every row"):
        cells = frame[name].drop_nans()
        shares = [(cells <= cut).mean() for cut in found[0][name]]
        assert shares == pytest.approx(np.arange(1, 9) / 8, abs=0.06)


def test_a_rare_value_counts_towards_the_bins(database, monkeypatch):  # noqa: F811
    monkeypatch.setattr(cuts, "_LEAST_SAMPLE", 100)
    cells = np.arange(5000) % 4 / 8
    frame = {"four": cells, "five": np.append(cells[1:], 9), "noise": np.arange(5000.0)}
    found = cuts_of(database, stored(database, frame), 4)
    assert found["four"] is None
    assert found["five"][-1] == 9


@pytest.mark.parametrize("regression", [False, True])
def test_a_binned_tree_parts_the_rows_as_memory_does_on_their_bins(database, regression):  # noqa: F811
    rng = np.random.default_rng(1)
    frame = {name: rng.lognormal(size=300) for name in "ab"}
    frame["b"][::7] = np.nan
    tops = cuts_of(database, stored(database, frame), 6)
    binned = {name: np.append(tops[name], np.nan) for name in frame}
    binned = {name: own[own[:-1].searchsorted(frame[name])] for name, own in binned.items()}
    rest = {"n": rng.integers(-2, 3, 300) * 100, "y": rng.integers(3, size=300)}
    options = {"prune": "none", "task": "regression" if regression else "classification"}
    ours = lt.learn_sql(database, stored(database, frame | rest), max_bins=6, **options)
    theirs = lt.learn(binned | rest, **options)
    for label in ("attribute", "rows", "outcome"):
        assert list(ours.nodes(data=label)) == list(theirs.nodes(data=label))
    assert list(lt.predict(ours, frame | rest)) == list(lt.predict(theirs, binned | rest))


@pytest.mark.parametrize("least", [-126, 0, 2**53 - 40_000, -1e20])
@pytest.mark.parametrize("span", [126, 127, 32_766, 32_767])
@pytest.mark.slow
def test_whole_numbers_keep_their_values_at_the_ends_of_each_type(database, least, span):  # noqa: F811
    frame = {"x": [float(least), float(least + span), None], "y": ["p", "q", "r"]}
    assert_identical(lt.learn_sql(database, stored(database, frame)), lt.learn(frame))
