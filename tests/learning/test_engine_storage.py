"""The binned rows are kept in the engine while a tree is learned, and no longer."""

import os
import signal
import threading
import time

import duckdb
import pytest

import logictree as lt
from logictree.learning.sql import counted_rows, engines
from tests.learning.test_in_engine import assert_identical, database  # noqa: F401
from tests.support.spark import spark  # noqa: F401

ENGINES = ["database", pytest.param("spark", marks=pytest.mark.service)]
ROWS = "SELECT id % 5 AS x, id % 5 > 2 AS y FROM (VALUES (0), (1), (2), (3), (4)) AS t(id)"


def with_view(request, name):
    connection = request.getfixturevalue(name)
    connection.sql(f"CREATE OR REPLACE TEMPORARY VIEW numbers AS {ROWS}")
    return connection


def state(connection):
    """The session's tables, settings and cached rows."""
    if isinstance(connection, duckdb.DuckDBPyConnection):
        queries = "SHOW ALL TABLES", "SELECT name, value FROM duckdb_settings()"
        return [connection.execute(query).fetchall() for query in queries]
    return [
        connection.catalog.listTables(),
        connection.sql("SET").collect(),
        connection._jsparkSession.sharedState().cacheManager().isEmpty(),
        len(connection.sparkContext._jsc.getPersistentRDDs()),
    ]


def interrupt():
    os.kill(os.getpid(), signal.SIGINT)


@pytest.mark.parametrize("name", ENGINES)
def test_nothing_stays_after_success_an_error_or_ctrl_c(request, monkeypatch, name):
    connection = with_view(request, name)
    before, during = state(connection), []
    assert len(lt.learn_sql(connection, "numbers").leaves) == 2
    assert state(connection) == before

    def interrupted(*_):
        during.append(state(connection))
        raise KeyboardInterrupt

    monkeypatch.setattr(counted_rows, "MAX_COUNTS_PER_LEVEL", 1)
    with pytest.raises(lt.LogicTreeError, match="more counts than the limit"):
        lt.learn_sql(connection, "numbers")
    assert state(connection) == before
    monkeypatch.setattr(counted_rows.CountedRows, "divide", interrupted)
    monkeypatch.setattr(counted_rows, "MAX_COUNTS_PER_LEVEL", 100)
    with pytest.raises(KeyboardInterrupt):
        lt.learn_sql(connection, "numbers")
    assert during[0][0] != before[0]
    assert state(connection) == before


@pytest.mark.parametrize("name", ENGINES)
def test_ctrl_c_while_the_rows_are_being_stored(request, name):
    connection = with_view(request, name)
    engine, before = engines.engine_for(connection), state(connection)
    endless = "SELECT max(hash(a)) AS x FROM range(1000000000000) AS t(a)"

    def read(seconds):
        threading.Timer(seconds, interrupt).start()
        with engine.tuned(), engine.stored(endless) as relation:
            engine.rows(f"SELECT * FROM {relation}")

    for seconds in [0.1] if name == "database" else [0.01, 0.05, 2]:
        with pytest.raises(KeyboardInterrupt):
            read(seconds)
        time.sleep(name == "spark")  # Whatever Spark still had in hand would land by now.
        assert state(connection) == before


def test_a_read_only_database_in_a_transaction(tmp_path):
    with duckdb.connect(tmp_path / "t.db") as connection:
        connection.execute(f"CREATE TABLE numbers AS {ROWS}")
    saved = (tmp_path / "t.db").read_bytes()
    locked = {"enable_external_access": False, "lock_configuration": True}
    with duckdb.connect(tmp_path / "t.db", read_only=True, config=locked) as connection:
        before = state(connection)
        connection.execute("BEGIN TRANSACTION READ ONLY")
        assert len(lt.learn_sql(connection, "numbers").leaves) == 2
        connection.execute("COMMIT")
        assert state(connection) == before
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [saved]


@pytest.mark.parametrize("name", ENGINES)
def test_an_engine_that_stores_nothing_gives_the_same_tree(request, monkeypatch, name):
    def refuse(*_):
        raise PermissionError("Caching is not supported here.")

    connection = with_view(request, name)
    tree = lt.learn_sql(connection, "numbers")
    monkeypatch.setattr(type(engines.engine_for(connection)), "_store", refuse)
    with pytest.warns(lt.LogicTreeWarning, match="reads the table again. Caching is not"):
        assert_identical(lt.learn_sql(connection, "numbers"), tree)


@pytest.mark.parametrize(
    "change", ["INSERT INTO t VALUES (1, true)", "UPDATE t SET x = x - 1", "UPDATE t SET x = x + 9"]
)
def test_a_table_that_changes_before_it_is_stored_is_refused(database, monkeypatch, change):  # noqa: F811
    database.execute(f"CREATE TABLE t AS {ROWS}")
    store = engines.DuckDB._store
    monkeypatch.setattr(
        engines.DuckDB, "_store", lambda *given: (database.execute(change), store(*given))
    )
    with pytest.raises(lt.LogicTreeError, match="changed while"):
        lt.learn_sql(database, "t")
