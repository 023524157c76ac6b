"""Times of day and ordered categories, from end to end. The random models cover each form."""

import json
from datetime import time

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pytest

import logictree as lt
from tests.support.paths import CASES, ROOT

BANDS = "attribute band: {none < low < mid < high < top} or missing\n"
CASE = CASES / "24_time_of_day.csv"


def condition(text):
    return lt.parse_rules(text).rules[0].formula


@pytest.mark.parametrize(
    ("written", "spelt", "passing"),
    [
        ("band >= mid", "band >= mid", "mid high top"),
        ("band < mid", "band <= low", "none low"),
        ("mid < band", "band >= high", "high top"),
        ('"mid" >= `band`', "band <= mid", "none low mid"),
        ("mid <= `band`", "band >= mid", "mid high top"),
        ("none < band <= high", "low <= band <= high", "low mid high"),
        ("band > high", "band = top", "top"),
        ("band > top", "false", ""),
        ("not band >= mid", "band <= low or band is missing", "none low missing"),
        ("band in {top, low}", "band in {low, top}", "low top"),
    ],
)
def test_a_comparison_follows_the_declared_order(written, spelt, passing):
    test = condition(BANDS + written)
    values = ["none", "low", "mid", "high", "top", None]
    assert [each or "missing" for each in values if each in test] == passing.split()
    assert str(test) == spelt


@pytest.mark.parametrize(
    "text", ["t < 09:30", "t <= 09:30", "t > 17:45:30", "09:00 <= t < 17:00", "t = 00:00"]
)
def test_a_time_comes_back_as_written(text):
    assert str(condition(text)) == text


def test_time_is_still_a_name_and_a_quoted_time_still_text():
    schema = lt.parse_rules(
        'attribute time: time\ntime > 9:30 and at = "09:30" and x = date'
    ).schema
    assert [each.kind for each in schema.attributes] == ["time", "category", "category"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t < 24:00", "00:00 to 23:59:59"),
        ("t < 9:30 pm", "24-hour clock"),
        ('attribute t: time\nt = "noon"', "Quotes make it text"),
        ("attribute t: time\nt < 9", "a time, such as 09:30"),
        ("target t: time\nif a then 09:30", "closed set of classes"),
        ("attribute b: {hi > lo}\nb = hi", "runs upwards"),
        ("attribute b: {a < c < a}\nb = a", "a stands twice"),
        ("attribute b: {lo, hi}\nb >= hi", "declared in order"),
        ('b >= "hi"', "declared in order"),
        (BANDS + "band >= mdi", "Did you mean mid"),
        (BANDS + "band >= 2", "2 is not a value of band"),
    ],
)
def test_a_mistake_is_explained(text, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.parse_rules(text)


def the_case_in(form, folder):
    frame = pl.read_csv(CASE).with_columns(pl.col("left_at").str.to_time("%H:%M"))
    if form == "parquet":
        frame.write_parquet(folder / "t.parquet")
    elif form == "xlsx":
        book = openpyxl.Workbook()
        for row in [frame.columns, *frame.rows()]:
            book.active.append(row)
        book.save(folder / "t.xlsx")
    elif form == "csv":
        twelve_hours = pl.col("left_at").dt.to_string("%-I:%M:%S %p")
        frame.with_columns(twelve_hours).write_csv(folder / "t.csv")
    given = {"case": CASE, "polars": frame, "pandas": pd.DataFrame(frame.to_dicts())}
    return given.get(form, folder / f"t.{form}")


@pytest.mark.parametrize("form", ["case", "csv", "xlsx", "parquet", "polars", "pandas"])
def test_times_are_learned_from_every_source(form, tmp_path):
    tree = lt.learn(the_case_in(form, tmp_path))
    assert (tree.schema["left_at"].kind, len(tree.leaves)) == ("time", 2)
    assert str(tree.edges[0, 1]["condition"]) == "left_at <= 09:03:30"
    rows = {"left_at": [time(9), "9:07", "10:30"]}
    assert lt.predict(tree, rows).tolist() == ["no", "yes", "yes"]


@pytest.mark.parametrize("form", ["case", "parquet"])
def test_duckdb_learns_the_same_times(form, tmp_path):
    found = lt.learn_sql(duckdb.connect(), the_case_in(form, tmp_path))
    assert str(lt.to_rules(found)) == str(lt.to_rules(lt.learn(CASE)))


def test_a_model_that_lists_times_as_categories_matches_them_as_text():
    rules = lt.parse_rules('if t in {"09:30", "10:15:00"} then a else b')
    cells = ["09:30", "9:30", time(9, 30), time(10, 15)]
    assert lt.predict(rules, {"t": cells}).tolist() == [*"abba"]


@pytest.mark.parametrize("suffix", ["rules", "json"])
@pytest.mark.filterwarnings("ignore:.*read as the default")
def test_saved_files_keep_both_kinds(suffix):
    model = lt.load(ROOT / f"tests/saved/kinds-v2.{suffix}")
    assert str(model) == (ROOT / "tests/saved/kinds-v2.rules").read_text("utf-8")
    rows = {"band": ["high", "low", None], "opens": [None, "17:45:31", "07:00"]}
    assert lt.predict(model, rows).tolist() == ["large", "small", "none"]


def test_an_ordered_target_can_be_verified_and_evaluated():
    model = lt.load(ROOT / "tests/saved/kinds-v2.rules")
    assert lt.verify(model, "opens >= 18:00 implies fee >= small")
    assert not lt.verify(model, "band >= mid implies fee > none")
    assert lt.evaluate(model, lt.sample(model, 50)).accuracy == 1


def test_models_with_different_orders_are_compared_by_their_values():
    rule = "\nif b >= mid then go else stop"
    first = lt.parse_rules("attribute b: {low < mid < high}" + rule)
    assert lt.equivalent(first, lt.parse_rules("if b in {mid, high} then go else stop"))
    found = lt.diff(first, lt.parse_rules("attribute b: {high < mid < low < top}" + rule))
    assert ">=" not in str(found)
    assert "b = high" in str(found)


def test_reports_give_times_as_text():
    found = lt.diff(lt.parse_rules("t < 09:30"), lt.parse_rules("t < 09:31"))
    assert '"09:30"' in json.dumps(found.to_dict())
