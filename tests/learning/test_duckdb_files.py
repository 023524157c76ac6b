"""DuckDB reads a file as memory does: the same tree, or the same message."""

import gzip
import warnings
from datetime import time

import duckdb
import polars as pl
import pytest

import logictree as lt
from logictree.tables import streaming
from logictree.tables.sources import delimited
from tests.support.paths import CASES, case

TABLES = [path for path in sorted(CASES.iterdir()) if path.suffix in (".csv", ".xlsx", ".arff")]
TABLES += [case(27), case(28)]


@pytest.fixture(scope="module")
def database():
    with duckdb.connect(config={"threads": 1}) as connection:
        yield connection


def answer(learn, *arguments, **options):
    """All that a user gets: the tree, how its columns were read and the notes, or the error."""
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", lt.LogicTreeWarning)
        try:
            tree = learn(*arguments, prune="none", **options)
        except lt.LogicTreeError as error:
            return str(error)
    said = sorted(str(each.message) for each in notes if each.category is lt.LogicTreeWarning)
    nodes = [{**labels, "variance": None} for _, labels in tree.nodes(data=True)]
    return str(tree.schema), nodes, list(tree.edges(data="condition")), said


@pytest.mark.parametrize("path", TABLES, ids=lambda path: path.name)
@pytest.mark.slow
def test_every_awkward_table(database, path):
    assert answer(lt.learn_sql, database, path) == answer(lt.learn, path)


def test_the_advice_of_a_message_works(cli):
    done = cli("learn", case(36), "--engine", "duckdb", "--decimal", ",")
    assert (done.code, done.out) == (0, cli("learn", case(36), "--decimal", ",").out)


@pytest.mark.parametrize(
    "late",
    [
        "3,red,2.5",
        "3,red,7",
        "2.5,red,1",
        "007,red,1",
        "NA,red,1\nnull,red,0\n#N/A,red,1",
        "3,RED,1",
        "3,green,\n3,green,1",
        "3,red,1,extra",
        "inf,red,1",
    ],
)
@pytest.mark.slow
def test_a_late_row_counts_as_an_early_one_does(database, tmp_path, monkeypatch, late):
    monkeypatch.setattr(streaming, "FIRST_ROWS", 100)
    monkeypatch.setattr(delimited, "CHUNK_CHARACTERS", 10_000)
    rows = "".join(f"{at % 5},{('red', 'blue')[at % 2]},{int(at % 5 > 2)}\n" for at in range(4600))
    (path := tmp_path / "t.csv").write_text(f"x,hue,y\n{rows}{late}\n1,red,0\n")
    assert answer(lt.learn_sql, database, path) == answer(lt.learn, path)


def written(path, **columns):
    path.parent.mkdir(exist_ok=True)
    getattr(pl.DataFrame(columns), f"write_{path.suffix[1:]}")(path)
    return path


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_path_means_only_its_file(database, tmp_path, suffix):
    written(tmp_path / f"year=2024/d1.{suffix}", other=[1, 2], z=["r", "s"])
    path = written(tmp_path / f"year=2024/d[1].{suffix}", x=[1, 2], y=["p", "q"])
    assert answer(lt.learn_sql, database, path) == answer(lt.learn, path)
    assert "column" in answer(lt.learn_sql, database, tmp_path / f"*/*.{suffix}")


def test_partitions_are_an_input_and_the_target_only_when_named(database, tmp_path):
    for year, y in ((2023, "p"), (2024, "q")):
        written(tmp_path / f"year={year}/t.parquet", x=[1], y=[y])
    files, whole = tmp_path / "*/t.parquet", {"year": [2023, 2024], "x": [1, 1], "y": ["p", "q"]}
    assert lt.learn_sql(database, files).tested == ["year"]
    for options in ({}, {"categorical": "year"}, {"ignore": "year"}, {"target": "year"}):
        found = answer(lt.learn_sql, database, files, **options)
        assert found[1:] == answer(lt.learn, whole, **options)[1:]


@pytest.mark.parametrize(("suffix", "second"), [("csv", "year=2024"), ("parquet", "rest")])
def test_partitions_that_give_no_column_get_a_note(database, tmp_path, suffix, second):
    for folder, y in (("year=2023", "p"), (second, "q")):
        written(tmp_path / f"{folder}/t.{suffix}", x=[1], y=[y])
    with pytest.warns(lt.LogicTreeWarning, match=r"year=\.\.\. give no column"):
        assert list(lt.learn_sql(database, tmp_path / f"*/t.{suffix}").schema) == ["x"]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_glob_keeps_each_files_numbers(database, tmp_path, suffix):
    written(tmp_path / f"1.{suffix}", x=[2**24, 2**24 + 1], y=["p", "q"])
    written(tmp_path / f"2.{suffix}", x=pl.Series([1.25, 1.375], dtype=pl.Float32), y=["p", "q"])
    whole = {"x": [2**24, 2**24 + 1, 1.25, 1.375], "y": list("pqpq")}
    assert answer(lt.learn_sql, database, tmp_path / f"*.{suffix}") == answer(lt.learn, whole)


def test_parquet_files_of_different_kinds_are_refused(database, tmp_path):
    written(tmp_path / "1.parquet", x=[1], y=["p"])
    written(tmp_path / "2.parquet", x=["a"], y=["q"])
    assert "x is a number in" in answer(lt.learn_sql, database, tmp_path / "*.parquet")


def test_a_compressed_file_and_a_url(database, tmp_path):
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(case(14).read_bytes()))
    for name in (path, case(14).as_uri()):
        assert answer(lt.learn_sql, database, name) == answer(lt.learn, case(14))
    path.write_bytes(path.read_bytes()[:-9])
    assert "Cannot read" in answer(lt.learn_sql, database, path)


def test_a_collation_merges_no_categories(database):
    database.execute("CREATE TABLE codes (x TEXT COLLATE NOCASE, y TEXT COLLATE NOCASE)")
    database.execute("INSERT INTO codes VALUES ('m', 'hid'), ('M', 'hId')")
    rows = {"x": ["m", "M"], "y": ["hid", "hId"]}
    assert answer(lt.learn_sql, database, "codes")[1:] == answer(lt.learn, rows, keep_case=True)[1:]


def test_an_infinite_date_is_no_blank(database):
    database.execute("CREATE TABLE days AS FROM (VALUES (DATE 'infinity', 1), ('2024-01-01', 0))")
    assert "col0 holds an infinity" in answer(lt.learn_sql, database, "days")


def test_a_table_of_times(database):
    rows = {"at": [time(8, 30), time(9, 0, 1), time(17)], "late": ["no", "yes", "yes"]}
    database.register("clock", pl.DataFrame(rows))
    assert answer(lt.learn_sql, database, "clock") == answer(lt.learn, rows)
