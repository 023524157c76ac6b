"""Probabilities and rule numbers are the same from `predict`, SQL and Python."""

import csv
import io
import random
import sqlite3
from contextlib import closing

import duckdb
import pytest

import logictree as lt
from tests.study.test_rule_table import first_rules, model_and_rows
from tests.support.brute_force import all_rows
from tests.support.executed import column_types, in_duckdb, in_sqlite
from tests.support.paths import RESTAURANT

CLASSIFYING = [seed for seed in range(15) if seed % 5]


def module_of(model, **options):
    exec(lt.to_python(model, **options), module := {})
    return module


@pytest.mark.parametrize("seed", CLASSIFYING)
def test_probabilities(seed):
    tree = lt.refit(*model_and_rows(seed))
    rows = random.Random(seed).choices(all_rows(tree.schema), k=80)
    expected, module = lt.predict_proba(tree, rows), module_of(tree)
    assert module["CLASSES"] == tree.schema.classes
    assert list(map(module["predict_proba"], rows)) == expected.tolist()
    for form in ("minimal", "paths"):
        rules = lt.parse_rules(str(lt.to_rules(tree, form, proba=True)))
        assert lt.predict(rules, rows).tolist() == expected[:, -1].tolist()
    with duckdb.connect() as connection:
        for run in (in_sqlite, in_duckdb(connection)):
            for proba, column in ((True, -1), (tree.schema.classes[0], 0)):
                found = run(tree, column_types(tree.schema), rows, proba=proba)
                assert found == expected[:, column].tolist()


@pytest.mark.parametrize("seed", range(12))
def test_rule_numbers_in_python(seed):
    model, rows = model_and_rows(seed)
    numbers = map(module_of(model, rule_number=True)["rule_number"], rows)
    assert list(numbers) == first_rules(model, rows)


def test_the_command_and_a_select_add_the_same_columns(cli, tmp_path):
    lt.save(tree := lt.learn(RESTAURANT, prune="none", max_depth=2), path := tmp_path / "tree.json")
    done = cli("predict", path, RESTAURANT, "--proba", "--rule-number")
    rows = list(csv.DictReader(io.StringIO(done.out)))
    assert [int(row["rule"]) for row in rows] == first_rules(tree, rows)
    query = cli("export", path, "--to", "sql", "--table", "t", "--proba-of", "No", "--rule-number")
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE t (Patrons, Hungry)")
        connection.executemany("INSERT INTO t VALUES (:Patrons, :Hungry)", rows)
        found = [line[2:] for line in connection.execute(query.out)]
    assert found == [(row["prediction"], float(row["p(No)"]), int(row["rule"])) for row in rows]


def test_the_class_0_can_be_named():
    tree = lt.learn({"x": [1, 1, 1, 1], "y": [0, 0, 0, 1]})
    found = [in_sqlite(tree, {"x": "double"}, [{"x": 1}], proba=each) for each in (0, "0", 1, True)]
    assert found == [[0.75], [0.75], [0.25], [0.25]]


@pytest.mark.parametrize(
    ("model", "proba", "message"),
    [
        (lambda: lt.parse_rules("a or b"), True, "refit"),
        (lambda: lt.parse("if a then 1.5 else 2.5"), True, "predicts numbers"),
        (lambda: lt.learn(RESTAURANT), "Maybe", "No, Yes"),
    ],
)
def test_no_probability_is_made_up(model, proba, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.to_sql(model(), proba=proba)
