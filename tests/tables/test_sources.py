"""Dataframes, Python's containers, workbooks and Parquet."""

import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import logictree as lt
from logictree.api.reading import read_examples
from tests.support.paths import RESTAURANT
from tests.tables.helpers import cells, contents

COLUMNS = {
    "code": ["007", "7", None],
    "mass": [1.5, None, -2.0],
    "count": [3, None, 5],
    "flag": [True, None, False],
    "day": [date(2024, 3, 1), date(1969, 12, 31), None],
    "y": [1, 0, 1],
}
EXPECTED = {
    "code": ("category", "['007', '7', None]"),
    "mass": ("number", "[1.5, None, -2.0]"),
    "count": ("number", "[3.0, None, 5.0]"),
    "flag": ("boolean", "[True, None, False]"),
    "day": ("date", repr(COLUMNS["day"])),
    "y": ("category", "[1, 0, 1]"),
}
CONTAINERS = {
    "columns": dict,
    "rows": lambda columns: pl.DataFrame(columns).to_dicts(),
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
    "pandas": pd.DataFrame,
    "pandas nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas on arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas datetimes": lambda columns: pl.DataFrame(columns).to_pandas(),
    "series": lambda columns: {name: pd.Series(each) for name, each in columns.items()},
    "polars series": lambda columns: pl.DataFrame(columns).to_dict(),
    "arrays": lambda columns: {name: np.array(each) for name, each in columns.items()},
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_columns(container):
    assert contents(read_examples(CONTAINERS[container](COLUMNS))) == EXPECTED


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("column", "message"),
    [([1.0, float("inf")], "infinite"), ([2**53, 2**53 + 1], "too large")],
)
def test_numbers_that_would_merge_are_refused(container, column, message):
    with pytest.raises(lt.LogicTreeError, match=f"row 2, column x: .*{message}"):
        read_examples(CONTAINERS[container]({"x": column, "y": ["a", "b"]}))


def read_column(column, **options):
    return cells(read_examples({"x": column, "y": ["p"] * len(column)}, **options).inputs["x"])


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([1, True, "1"], [1, True, "1"]),
        (pd.Series([1, True, "1"]), [1, True, "1"]),
        (pd.Series(["a"] * 200 + [1, True]), ["a"] * 200 + [1, True]),
        (pa.array(["b", None, "a"]).dictionary_encode(), ["b", None, "a"]),
        (pa.array([3, None, 1]).dictionary_encode(), [3, None, 1]),
        (["a", None, np.nan, pd.NA, pd.NaT, np.datetime64("NaT")], ["a", *[None] * 5]),
        (["1", "2.5", "true", "NA", " a"], ["1", "2.5", "true", "NA", " a"]),
        ([np.float32(0.5), np.int8(2), Decimal("1.25")], [0.5, 2.0, 1.25]),
        (pl.Series([Decimal("1.25"), None]), [1.25, None]),
        (pd.Categorical([3, 1, None], categories=[9, 3, 1]), [3, 1, None]),
        (pd.cut([1, 7], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
        (pl.Series(["b", "a"], dtype=pl.Enum(["c", "b", "a"])), ["b", "a"]),
        (np.ma.array([1.0, 2.0], mask=[False, True]), [1.0, None]),
        (np.array(["b", "a"]), ["b", "a"]),
        (pd.Series([datetime(2024, 3, 1, tzinfo=ZoneInfo("Asia/Tokyo"))]), [date(2024, 3, 1)]),
        (pl.Series([datetime(2024, 3, 1)]).dt.replace_time_zone("Asia/Tokyo"), [date(2024, 3, 1)]),
    ],
)
def test_typed_cells_are_taken_as_typed(column, expected):
    assert repr(read_column(column)) == repr(expected)


def test_options_apply_to_typed_columns_too():
    assert read_column([2**53 + 1, 2**53], categorical="x") == [2**53 + 1, 2**53]
    assert read_column(np.array([1.0, np.nan, 2.0]), categorical="x") == [1, None, 2]
    assert read_column(["1", "2.5"], numeric="x") == [1.0, 2.5]
    assert read_column(np.array([-1, 2]), missing=-1) == [None, 2.0]


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, np.float32])
def test_long_columns_of_few_numbers_become_classes(dtype):
    answers = np.tile(np.array([100, 0, 7], dtype=dtype), 2000)
    assert cells(read_examples({"x": answers, "y": answers}).target) == [100, 0, 7] * 2000


def test_a_category_or_an_infinity_is_found_far_down():
    texts = ["b", "a"] * 6000 + ["c"]
    assert read_column(np.array(texts)) == read_column(pl.Series(texts)) == texts
    with pytest.raises(lt.LogicTreeError, match="row 12001"):
        read_column(np.array([0.0] * 12000 + [np.inf]))


def test_floats_are_not_copied():
    array = np.arange(12.0).reshape(4, 3)
    examples = read_examples(array)
    assert list(examples.inputs) == ["x0", "x1"]
    assert np.shares_memory(examples.inputs["x1"].cells, array)
    for frame in (pd.DataFrame(array, columns=[*"abc"]), pl.DataFrame(array, schema=[*"abc"])):
        assert np.shares_memory(read_examples(frame).inputs["a"].cells, frame["a"].to_numpy())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "must be a path"),
        (b"a,b", "must be a dict"),
        ([], "no rows"),
        ([[1, 2]], "row 1 is of type list"),
        ({"a": [1], "b": [1, 2]}, "differ in length"),
        ({"a": [1], "b": 2}, "Column b must be a list"),
        ({"a": [[1], [2]], "b": [1, 2]}, "row 1, column a.*list"),
        ({"a": [timedelta(1)], "b": [1]}, "timedelta"),
        ({"a": [1.5, "high"], "b": [1, 2]}, "row 2, column a: high is not a number"),
        (np.zeros(3), "rows and columns"),
        (pd.DataFrame([[1, 2, 3]], columns=[*"aab"]), "duplicate"),
        (pl.DataFrame({"a": [[1]], "b": [1]}), "row 1, column a"),
        ("no/such.csv", "Cannot read no/such.csv: No such file"),
        (".", "Is a directory"),
        ("a,b\n1,2\n", "path"),
    ],
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        read_examples(data)


@pytest.mark.parametrize("name", ["broken.xlsx", "broken.parquet", "model.json"])
def test_a_damaged_file_is_refused(name, saved):
    with pytest.raises(lt.LogicTreeError, match=f"Cannot read .*{name}"):
        read_examples(saved("a,b\n1,2\n", name))


def test_a_frames_duplicate_names_matter_only_if_they_are_used():
    frame = pd.DataFrame([[1, 2, 3, "p"]], columns=[*"aaby"])
    assert list(read_examples(frame, ignore="a").inputs) == ["b"]


def test_parquet(tmp_path):
    path = tmp_path / "rows [1].PARQUET"
    pl.DataFrame(COLUMNS).write_parquet(path)
    assert contents(read_examples(path)) == EXPECTED


def test_a_workbook_is_read_from_the_sheet_with_the_table(tmp_path):
    path, workbook = tmp_path / "book.xlsx", openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Data")
    for row in [["Report"], [], list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]:
        sheet.append([None, *row])
    workbook.save(path)
    assert contents(read_examples(path)) == EXPECTED
    other = workbook.create_sheet("Doors")
    for row in [["doors", "y"], [2, "a"], ["5more", "b"], ["2", "a"]]:
        other.append(row)
    workbook.save(path)
    with pytest.raises(lt.LogicTreeError, match=r'Data, Doors.*sheet="Data"'):
        read_examples(path)
    for wanted in ("doors", 3, "3"):
        assert cells(read_examples(path, sheet=wanted).inputs["doors"]) == ["2", "5more", "2"]
    with pytest.raises(lt.LogicTreeError, match="Did you mean Doors"):
        read_examples(path, sheet="Dors")


@pytest.mark.parametrize(("pattern", "hint"), [("2024-03-{:02}", "dates"), ("{}.5", "numbers")])
def test_a_dataframes_text_that_spells_quantities_stays_text_with_a_hint(pattern, hint):
    texts = [pattern.format(day) for day in range(1, 13)] * 2
    with pytest.warns(lt.LogicTreeWarning, match=f"To use it as {hint}"):
        assert cells(read_examples({"x": texts, "y": [*"ab"] * 12}).inputs["x"]) == texts


@pytest.mark.parametrize(
    "name", ["No", "id", "loan_no", "policy_number", "PassengerId", "userid", "Row #"]
)
def test_distinct_whole_numbers_under_an_ids_name_are_left_out(name):
    others = {each: list(range(12)) for each in ("paid", "age", "year", "no_of_rooms", "piano")}
    columns = {name: list(range(7, 43, 3)), **others, "y": [*"ab"] * 6}
    with pytest.warns(lt.LogicTreeWarning, match="named like an ID") as notes:
        assert list(read_examples(columns).inputs) == list(others)
    assert len(notes) == 1
    assert name in read_examples(columns, numeric=name).inputs
    assert name in read_examples(columns | {name: [7, *range(11)]}).inputs


@pytest.mark.slow
def test_small_files_need_no_polars_and_pandas_needs_no_pyarrow():
    script = f"""
import sys
sys.modules["pyarrow"] = sys.modules["polars"] = None
from logictree.api.reading import read_examples
assert read_examples({str(RESTAURANT)!r}).rows == 12 and "pandas" not in sys.modules
import pandas
assert read_examples(pandas.read_csv({str(RESTAURANT)!r})).rows == 12
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
