from datetime import date

import polars as pl
import pytest

from tests.support.paths import RESTAURANT, TRUE_DECISION, case
from tests.tables.helpers import csv_rows


def test_the_input_comes_back_with_a_prediction(cli):
    finished = cli("predict", TRUE_DECISION, RESTAURANT)
    header, *rows = csv_rows(RESTAURANT.read_text())
    assert csv_rows(finished.out) == [[*header, "prediction"], *([*row, row[-1]] for row in rows)]
    assert (finished.code, finished.err) == (0, "")


@pytest.mark.parametrize("number", [11, 13, 14, 15])
def test_a_learned_model_predicts_its_own_file(cli, number, tmp_path):
    model, scored = tmp_path / "tree.json", tmp_path / "scored.csv"
    assert cli("learn", case(number), "-o", model).code == 0
    assert cli("predict", model, case(number), "-o", scored).code == 0
    header, *rows = csv_rows(case(number).read_text(encoding="utf-8-sig"))
    expected = [[*header, "prediction"], *([*row, row[-1]] for row in rows)]
    assert csv_rows(scored.read_text(encoding="utf-8")) == expected


def test_text_stays_text_and_numbers_stay_numbers_in_a_spreadsheet(cli):
    rules = 'if x < 0 then "=1+1" else "-5"'
    table = "x,@note\n-1.5,+A1\n2,-2+3\n-1e-3,-\n3,007\n"
    assert csv_rows(cli("predict", "-e", rules, "-", stdin=table).out) == [
        ["x", "'@note", "prediction"],
        ["-1.5", "'+A1", "'=1+1"],
        ["2", "'-2+3", "-5"],
        ["-1e-3", "-", "'=1+1"],
        ["3", "007", "-5"],
    ]


@pytest.mark.parametrize(
    ("rules", "table", "expected"),
    [
        ("x > 1", "x,prediction\n2,old\n", "x,prediction,prediction_\n2,old,true\n"),
        ("x > 1", "x\n", "x,prediction\n"),
        ("x is missing or x > 1", 'x\n1\n""\n', "x,prediction\n1,false\n,true\n"),
        ("if x > 1 then -0.25 else 3.5", "x\n2\n", "x,prediction\n2,-0.25\n"),
        ("true", "x\n2\n", "x,prediction\n2,true\n"),
    ],
)
def test_small_tables(cli, rules, table, expected):
    assert cli("predict", "-e", rules, "-", stdin=table).out == expected


def test_reading_flags(cli):
    table = "x:day\nkg:\n1,234 kg:03/04/2024\n-:03/04/2024\n".encode("utf-16")
    flags = "--encoding utf-16 --separator : --skip-lines 2 --decimal , --date-order dmy"
    formula = "x < 2 and day > 2024-04-01 and x is not missing"
    more = ["--numeric", "x", "--missing", "-"]
    finished = cli("predict", "-e", formula, "-", *flags.split(), *more, stdin=table)
    assert [row[-1] for row in csv_rows(finished.out)] == ["prediction", "true", "false"]


def test_chances(cli, tmp_path):
    cli("learn", RESTAURANT, "--max-depth", 1, "-o", tmp_path / "tree.json")
    finished = cli("predict", tmp_path / "tree.json", "-", "--proba", stdin="Patrons\nSome\n")
    assert finished.out == "Patrons,prediction,p(No),p(Yes)\nSome,Yes,0.0,1.0\n"


def test_parquet_columns_of_any_type_pass_through(cli, tmp_path):
    columns = {"x": [-2], "day": [date(2024, 3, 1)], "tags": [["a"]], "text": ["=A1"]}
    pl.DataFrame(columns).write_parquet(tmp_path / "rows.parquet")
    finished = cli("predict", "-e", "x < 0", tmp_path / "rows.parquet")
    assert csv_rows(finished.out)[1] == ["-2", "2024-03-01", "['a']", "'=A1", "true"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-e", "x > 1"], "MODEL DATA"),
        (["-", "-"], "not both"),
        (["-e", "y > 1", "-"], "no column y"),
        (["-e", "x > 1", "-"], "row 2 (line 3), column x"),
        (["-e", "x > 1", "-", "--skip-lines", "two"], "line's number"),
        (["-e", "x > 1", "-", "--unknown", "guess"], "default, error"),
    ],
)
def test_bad_input_leaves_the_old_file(cli, arguments, message, tmp_path):
    old = tmp_path / "scored.csv"
    old.write_text("old")
    finished = cli("predict", *arguments, "-o", old, stdin="x\n1\nmany\n")
    assert finished.code == 2
    assert message in finished.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_every_row_is_written_and_those_with_no_answer_are_named(cli, tmp_path):
    model, scored = tmp_path / "tree.json", tmp_path / "scored.csv"
    cli("learn", case(40), "-o", model)
    table = "role,n\nadmin,1\nintruder,2\n,3\nguest,4\n"
    finished = cli("predict", model, "-", "--proba", "--rule-number", "-o", scored, stdin=table)
    assert finished.code == 1
    assert scored.read_text().splitlines()[1:] == [
        "admin,1,allow,1.0,0.0,1",
        "intruder,2,,,,",
        ",3,,,,",
        "guest,4,deny,0.0,1.0,2",
    ]
    for words in ("2 rows", "column role", "intruder", "--unknown default"):
        assert words in finished.err
    cli("learn", case(40), "--unknown", "default", "-o", model)
    filled = cli("predict", model, "-", stdin=table)
    assert (filled.code, filled.out.splitlines()[2]) == (0, "intruder,2,allow")
    assert cli("predict", model, "-", "--unknown", "error", stdin=table).code == 2


def test_a_gap_is_an_empty_cell(cli):
    finished = cli("predict", "-e", "if x > 1 then 2.5", "-", stdin="x\n0\n2\n")
    assert (finished.code, finished.out) == (1, "x,prediction\n0,\n2,2.5\n")
    assert "gap" in finished.err


def test_each_row_gets_its_own_smallest_reason(cli):
    rules = "if age >= 18 and member then accept else reject"
    table = "age,member\n15,true\n30,false\n,true\n30,true\n"
    header, *rows = csv_rows(cli("predict", "-e", rules, "-", "--reasons", stdin=table).out)
    assert header[-1] == "reason"
    assert [row[-1] for row in rows] == ["age < 18", "not member", "", "age >= 18 and member"]
