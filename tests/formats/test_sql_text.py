"""The shape of the SQL, the SELECT around it, and what it refuses."""

import itertools
import random
import sqlite3
from contextlib import closing

import duckdb
import pytest
import sqlglot
from sqlglot import exp

import logictree as lt
from logictree.formats.sql.doubles import sqlite_double
from tests.support.executed import column_types, in_python, in_sqlite
from tests.support.paths import RESTAURANT, case

DIALECTS = ["sqlite", "duckdb", "postgres", "spark"]
TWO_SIZES = "attribute size: boolean\nattribute Size: boolean\nsize and Size"


@pytest.fixture
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


def case_nesting(sql, dialect="sqlite"):
    def depth(node):
        outer = node.find_ancestor(exp.Case)
        return 1 + (depth(outer) if outer else 0)

    return max(map(depth, sqlglot.parse_one(sql, dialect).find_all(exp.Case)))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_chain_is_one_flat_case(dialect):
    assert case_nesting(lt.to_sql(lt.learn(case(16)), dialect), dialect) == 1


def test_a_bushy_tree_stops_nesting():
    tree = lt.parse(" xor ".join("abcdefghij"))
    rows = [
        dict(zip(tree.schema, cells, strict=True))
        for cells in itertools.product([False, True], repeat=10)
    ]
    parities = [sum(row.values()) % 2 == 1 for row in rows]
    assert case_nesting(lt.to_sql(tree)) == 8
    assert in_sqlite(tree, column_types(tree.schema), rows) == parities
    assert in_python(tree, None, rows) == parities


def test_a_lone_leaf_is_a_literal():
    assert lt.to_sql(lt.learn(case(3))) == "'pass'"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_split_on_missing_has_no_threshold(dialect):
    decision = lt.to_sql(lt.learn(case(9)), dialect).partition("/* The decision */")[2]
    assert "NULL" in decision
    assert not any(sign in decision for sign in (" < ", " <= ", " > ", " >= "))


def test_sqlite_reads_each_double_exactly(sqlite):
    rng = random.Random(0)
    for _ in range(200):
        numbers = [round(rng.uniform(0, 100), rng.randint(5, 13)) for _ in range(100)]
        found = sqlite.execute(f"SELECT {', '.join(map(sqlite_double, numbers))}").fetchone()
        assert list(found) == numbers


@pytest.mark.parametrize(
    ("formula", "cells", "outcomes"),
    [
        ("x > 5", [7, 7.0, 2.5, "7", "", b"7"], [1, 1, 0, None, None, None]),
        ("x", [1, 0, "TRUE", "false", 2, "maybe"], [1, 0, 1, 0, None, None]),
        (
            "x <= 2024-03-01",
            ["2024-03-01 23:59:00", "2024-03-02", "2024-02-30", "1/3/2024", 5, "now"],
            [1, 0, None, None, None, None],
        ),
    ],
)
def test_sqlite_refuses_a_cell_of_the_wrong_kind(sqlite, formula, cells, outcomes):
    query = f"SELECT {lt.to_sql(lt.parse(formula))} FROM (SELECT ? AS x)"
    assert [sqlite.execute(query, [cell]).fetchone()[0] for cell in cells] == outcomes


def test_duckdb_scores_a_file_whose_yes_and_no_it_took_for_booleans():
    tree = lt.learn(RESTAURANT)
    with duckdb.connect() as connection:
        connection.read_csv(str(RESTAURANT)).to_view("visits")
        found = connection.sql(lt.to_sql(tree, "duckdb", table="visits")).df()
    assert found["prediction"].tolist() == lt.predict(tree, RESTAURANT).tolist()


def test_a_select_adds_the_prediction_and_the_rule(sqlite):
    rules = lt.parse_rules(
        "if rule > 5 then high if rule > 9 then high else if rule < 0 then low else mid"
    )
    sqlite.execute('CREATE TABLE "a b;" (rule)')
    sqlite.executemany('INSERT INTO "a b;" VALUES (?)', [[10], [-1], [2], [None]])
    found = sqlite.execute(lt.to_sql(rules, table="main.a b;", rule_number=True))
    assert [column[0] for column in found.description] == ["rule", "prediction", "rule_"]
    assert found.fetchall() == [(10, "high", 1), (-1, "low", 3), (2, "mid", 4), (None, None, None)]


def test_a_tree_is_numbered_as_its_path_rules_are(sqlite):
    tree = lt.parse("if x < 1 then a if 1 <= x < 2 then b if 3 <= x < 4 then c else d")
    rules = lt.to_rules(tree, "paths").rules
    sqlite.execute("CREATE TABLE t AS SELECT 0 AS x UNION SELECT 1 UNION SELECT 2 UNION SELECT 3")
    for x, _, number in sqlite.execute(lt.to_sql(tree, table="t", rule_number=True)):
        fired = [at for at, rule in enumerate(rules, 1) if x in rule.formula]
        assert [number] == fired


def test_a_dot_in_a_table_name_is_quoted():
    assert lt.to_sql(lt.parse("x"), "Postgres", table='a."b.c"').endswith('FROM "a"."b.c"')


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x", {"dialect": "postgress"}, "Did you mean postgres"),
        ("x", {"dialect": None}, "dialect must be"),
        ("x", {"table": "a..b"}, "table must be"),
        ("x", {"table": 3}, "table must be"),
        ("x", {"rule_number": True}, "needs a table"),
        (TWO_SIZES, {}, "SQLite takes size and Size for one name"),
        (
            "attribute é: boolean\nattribute É: boolean\né and É",
            {"dialect": "spark"},
            "for one name",
        ),
        (f"{'x' * 63}a and {'x' * 63}b", {"dialect": "postgres"}, "for one name"),
        ("`${a}`", {"dialect": "spark"}, "variable"),
        ('x = "a\\u0000"', {}, "cannot hold"),
        ('attribute x: {1, "1"}\nx = 1', {}, "cannot tell apart"),
        ("if x > 1 then a", {}, "gap"),
        ("if x > 1 then a if x > 2 then b else c", {}, "conflict"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*are two attributes")
def test_what_sql_cannot_say_is_refused(text, options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.to_sql(lt.parse_rules(text), **options)


@pytest.mark.filterwarnings("ignore:.*are two attributes")
def test_names_that_differ_in_case_are_kept_where_they_can_be():
    assert '"Size"' in lt.to_sql(lt.parse(TWO_SIZES), "postgres")
    with pytest.raises(lt.LogicTreeError, match="for one name"):
        lt.to_sql(lt.parse_rules("attribute Size: number\nattribute size: boolean\nsize"))
