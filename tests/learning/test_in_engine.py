import random
import warnings
from datetime import date, timedelta

import duckdb
import networkx as nx
import numpy as np
import polars as pl
import pytest

import logictree as lt
from logictree.learning.sql import routing
from tests.support.paths import RESTAURANT, case, needs_data, table
from tests.support.reference_learner import random_table, rows_by_node
from tests.support.spark import spark  # noqa: F401

SHARED_TABLES = ["vote", "soybean", "penguins", pytest.param("adult", marks=pytest.mark.slow)]


@pytest.fixture
def database():
    with duckdb.connect(config={"threads": 1}) as connection:
        yield connection


def stored(database, columns, name="t"):
    database.register("incoming", pl.DataFrame(columns))
    database.execute(f'CREATE OR REPLACE TABLE "{name}" AS FROM incoming')
    database.unregister("incoming")
    return name


def assert_identical(ours, theirs):
    assert ours.schema == theirs.schema
    assert dict(ours.nodes(data=True)) == dict(theirs.nodes(data=True))
    assert nx.utils.edges_equal(ours.edges(data=True), theirs.edges(data=True))


def noisy(rows, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rows))
    return {"a": a, "b": b, "y": np.where((a > 0.5) ^ (rng.random(rows) < 0.1), "hi", "lo")}


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_duckdb_grows_the_tree_that_memory_does(database, seed):
    rng = random.Random(seed)
    columns = random_table(rng)
    options = {
        "prune": "none",
        "criterion": rng.choice(["entropy", "gini", "gain_ratio"]),
        "splits": rng.choice(["multiway", "binary"]),
        **rng.choice([{}, {"max_leaves": 5}, {"min_leaf": 2}]),
    }
    tree = lt.learn_sql(database, stored(database, columns), "y", **options)
    assert_identical(tree, lt.learn(columns, **options))


@pytest.mark.slow
def test_regression_has_the_same_splits_and_means(database):
    rng = random.Random(0)
    columns = random_table(rng, rows=60) | {"y": [4e9 + rng.randrange(9) / 4 for _ in range(60)]}
    ours = lt.learn_sql(database, stored(database, columns), prune="none")
    theirs = lt.learn(columns, prune="none")
    assert list(ours.edges(data=True)) == list(theirs.edges(data=True))
    assert list(ours.nodes(data="mean")) == list(theirs.nodes(data="mean"))
    assert ours.nodes[0]["variance"] == pytest.approx(np.var(columns["y"]))


@needs_data
@pytest.mark.parametrize("name", SHARED_TABLES)
@pytest.mark.slow
def test_duckdb_on_public_tables(database, name):
    assert_identical(
        lt.learn_sql(database, table(name), prune="none"), lt.learn(table(name), prune="none")
    )


@pytest.mark.parametrize("number", [5, 7, 9, 11, 12, 13, 14, 15, 16])
@pytest.mark.slow
def test_csv_files_are_typed_as_in_memory(database, number):
    assert_identical(lt.learn_sql(database, case(number)), lt.learn(case(number)))


def test_a_ragged_csv_is_refused(database, tmp_path):
    (tmp_path / "t.csv").write_text("a,y\n" + "1,p\n2,q\n" * 12 + "3,p,extra\n4,q,extra\n")
    with pytest.raises(lt.LogicTreeError):
        lt.learn_sql(database, tmp_path / "t.csv")


def test_odd_names_dates_and_flags(database):
    columns = {
        'a"; DROP TABLE t; --': [date(2024, 1, day) for day in (1, 5, 9, 20)],
        "y": [True, False, None, True],
        "w": [1.0, float("nan"), 2.0, 2.0],
        "select": ["it's", "c0", "c0", "it's"],
    }
    tree = lt.learn_sql(database, stored(database, columns, "my.table"), "select")
    assert_identical(tree, lt.learn(columns))
    assert database.execute("SELECT count(*) FROM duckdb_tables()").fetchone() == (1,)
    assert database.execute(
        "SELECT count(*) FROM duckdb_views() WHERE NOT internal"
    ).fetchone() == (0,)


def test_quantiles_stand_in_for_thresholds_and_pruning_finds_the_truth(database):
    name = stored(database, noisy(4000))
    with pytest.warns(lt.LogicTreeWarning, match="2 columns with over 32 distinct values"):
        tree = lt.learn_sql(database, name, max_bins=32, max_depth=4)
    assert len(tree.leaves) <= 4
    assert lt.evaluate(tree, noisy(4000, seed=1)).error < 0.13
    assert tree.nodes[0]["rows"] == pytest.approx(3200, abs=100)
    assert tree.graph["learning"]["development_error"] == pytest.approx(0.11, abs=0.03)


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("engine", ["database", pytest.param("spark", marks=pytest.mark.service)])
def test_binned_counts_are_those_of_the_rows(request, tmp_path, engine, regression):
    rng = np.random.default_rng(0)
    columns = {
        "a": np.where(rng.random(500) < 0.2, np.nan, rng.normal(size=500)),
        "on": [date(2024, 1, 1) + timedelta(int(day)) for day in rng.integers(300, size=500)],
        "hue": rng.choice(["red", "green", "blue"], 500),
        "y": rng.normal(size=500) if regression else rng.choice(["p", "q", "r"], 500),
    }
    connection = request.getfixturevalue(engine)
    if engine == "spark":
        name = in_spark(connection, pl.DataFrame(columns), tmp_path)
    else:
        name = stored(connection, columns)
    tree = lt.learn_sql(connection, name, max_bins=11, max_depth=5, prune="none")
    lt.Tree.from_networkx(tree.copy())
    cells = pl.DataFrame(columns).fill_nan(None).to_dict(as_series=False)
    assert tree.tested == ["a", "on", "hue"]
    for node, rows in rows_by_node(tree, cells).items():
        assert tree.nodes[node]["rows"] == len(rows)


def test_copies_of_a_row_reach_both_training_and_development(database):
    columns = {"x": list("abcdef") * 100, "y": list("pqrstu") * 100}
    assert lt.evaluate(lt.learn_sql(database, stored(database, columns)), columns).error == 0


def test_faults_get_clear_errors(database):
    name = stored(database, {"size": [1.0, float("inf")], "y": ["p", "q"]})
    for arguments, message in [
        (("absent",), "absent does not exist"),
        ((name, "sise"), "no column sise. Did you mean size"),
        ((name,), "size holds an infinity"),
        (("absent/*.parquet",), "No files found"),
    ]:
        with pytest.raises(lt.LogicTreeError, match=message):
            lt.learn_sql(database, *arguments)
    database.close()
    with pytest.raises(lt.LogicTreeError, match="closed"):
        lt.learn_sql(database, name)
    with pytest.raises(lt.LogicTreeError, match="DuckDB connection or a SparkSession"):
        lt.learn_sql("database.db", name)


def test_the_command_reads_a_glob(cli, tmp_path):
    rows = pl.read_csv(RESTAURANT)
    for part in range(2):
        rows[6 * part : 6 * part + 6].write_parquet(tmp_path / f"{part}.parquet")
    done = cli("learn", tmp_path / "*.parquet", "--engine", "duckdb")
    assert (done.code, done.out) == (0, cli("learn", RESTAURANT).out)


@pytest.mark.parametrize("flag", ["--no-header", "--no-lookahead", "--lookahead"])
def test_a_flag_that_does_not_apply_is_named_as_it_was_typed(cli, flag):
    done = cli("learn", "rows.parquet", "--engine", "duckdb", flag)
    assert done.code == 2
    assert f"{flag} does not apply" in done.err


def in_spark(spark, frame, folder):  # noqa: F811
    frame.write_parquet(folder / "rows.parquet")
    spark.read.parquet(str(folder / "rows.parquet")).createOrReplaceTempView("rows")
    return "rows"


@pytest.mark.service
@needs_data
@pytest.mark.parametrize("name", ["vote", "soybean", "penguins", "adult"])
def test_spark_on_public_tables(spark, name, tmp_path):  # noqa: F811
    view = in_spark(spark, pl.read_csv(table(name), infer_schema_length=None), tmp_path)
    assert_identical(lt.learn_sql(spark, view, prune="none"), lt.learn(table(name), prune="none"))


@pytest.mark.service
def test_sparks_collations_merge_no_categories(spark):  # noqa: F811
    columns = "x COLLATE UTF8_LCASE AS x, y COLLATE UNICODE_CI AS y"
    rows = spark.sql(f"SELECT {columns} FROM VALUES ('m', 'hid'), ('M', 'hId') AS t(x, y)")
    rows.createOrReplaceTempView("codes")
    tree = lt.learn_sql(spark, "codes")
    assert lt.predict(tree, {"x": ["m", "M"]}).tolist() == ["hid", "hId"]


@pytest.mark.service
def test_spark_routes_large_trees_as_it_does_small_ones(spark, tmp_path, monkeypatch):  # noqa: F811
    rng = random.Random(3)
    columns = {"x": [rng.choice([None, 1.0, 2.5, 4.0]) for _ in range(80)]}
    columns |= {"hue": rng.choices([*"abcdefgh", None], k=80), "y": rng.choices("pq", k=80)}
    view = in_spark(spark, pl.DataFrame(columns), tmp_path)
    by_cases = lt.learn_sql(spark, view, max_depth=2, dev=0.4)
    monkeypatch.setattr(routing, "_MOST_SPLITS_IN_SPARK_CASE", 0)
    assert nx.utils.graphs_equal(lt.learn_sql(spark, view, max_depth=2, dev=0.4), by_cases)


@pytest.mark.service
def test_spark_with_odd_names_bins_pruning_and_regression(spark, tmp_path):  # noqa: F811
    odd = {
        "a`b.c": ["it's", "back\\", "${env:HOME}", None],
        "on": [date(2024, 1, day) for day in (1, 5, 9, 20)],
        "y": [1.5, 2.25, -3.0, 8.0],
    }
    tree = lt.learn_sql(spark, in_spark(spark, pl.DataFrame(odd), tmp_path))
    assert tree.schema == lt.learn(odd).schema
    assert list(lt.predict(tree, odd)) == odd["y"]
    with pytest.raises(lt.LogicTreeError, match="cannot be found"):
        lt.learn_sql(spark, "absent")
    (tmp_path / "more").mkdir()
    view = in_spark(spark, pl.DataFrame(noisy(4000)), tmp_path / "more")
    tables = spark.catalog.listTables()
    with warnings.catch_warnings(action="ignore", category=lt.LogicTreeWarning):
        tree = lt.learn_sql(spark, view, max_bins=32, max_depth=3)
    assert lt.evaluate(tree, noisy(4000, seed=1)).error < 0.13
    assert spark.catalog.listTables() == tables
