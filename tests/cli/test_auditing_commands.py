import json
import runpy
from xml.etree import ElementTree

import pytest

from tests.support.paths import EXAMPLES

LOANS, TABLE = EXAMPLES / "loans.rules", EXAMPLES / "loans.csv"
FLAWED = "if day < 2024-03-01 then a\nif day < 2024-01-01 then b\nif day < 2023-01-01 then a"
APPLICANT = ["age=30", "income=36000", "guarantor=no"]


@pytest.mark.parametrize(
    ("arguments", "code", "text"),
    [
        (["check", LOANS], 0, "No gaps"),
        (["check", "-e", FLAWED], 1, "Found 1 gap, 2 conflicts, 1 dead rule."),
        (["diff", LOANS, LOANS], 0, "equivalent"),
        (["diff", "-e", "a", "-e", "a and b"], 1, "true -> false if a and not b"),
        (["diff", LOANS, "-e", "else accept", "--data", TABLE], 1, "reject -> accept: 14"),
        (["verify", LOANS, "age < 18 implies decision = reject"], 0, "holds"),
        (["verify", LOANS, "age is missing implies decision = reject"], 1, "age is missing, "),
        (["verify", LOANS, "age < 1 and age > 2 implies decision = reject"], 1, "vacuous"),
        (["verify", LOANS, "--independent", "guarantor"], 1, "but with guarantor = "),
        (["verify", LOANS, "--increasing", "income", "--positive", "accept"], 0, "holds"),
        (["verify", "-e", "p or not p"], 0, "The formula holds"),
        (["verify", "-e", "p or q"], 1, "p = false, q = false"),
        (["verify", "-e", "a or b", "outcome implies a"], 1, "a = false, b = true"),
        (["explain", LOANS, *APPLICANT, "--keep", "age,guarantor"], 0, "income = 40001"),
        (["explain", LOANS, "age=12"], 0, "Outcome: reject"),
        (["explain", LOANS, "age=40"], 0, "not settled"),
        (["explain", LOANS, "age=12", "--keep", "age"], 0, "no change gives another outcome"),
        (["explain", "-e", "a and b", "a=false", "--to", "true"], 0, "(was false), b = true"),
        (["explain", "-e", "if a then 1.5 else 2", "a=true", "--to", "2"], 0, "2 if a = false"),
        (["explain", "-e", "x is missing", "x="], 0, "Reason: x is missing"),
    ],
)
def test_a_finding_exits_1(cli, arguments, code, text):
    done = cli(*arguments)
    assert (done.code, done.err) == (code, "")
    assert text in done.out
    as_json = cli(*arguments, "--json")
    assert as_json.code == code
    assert isinstance(json.loads(as_json.out), dict)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check"], "Give one model"),
        (["check", LOANS, "--max-findings", "0"], "from 1 up"),
        (["diff", LOANS], "Give two models"),
        (["diff", "-", "-"], "Standard input"),
        (["diff", LOANS, LOANS, "--sheet", "1"], "not without --data"),
        (["diff", LOANS, LOANS, "-o", "a.txt", "-o", "b.txt"], "one file for the report"),
        (["diff", LOANS, LOANS, "-o", "diff.jpg"], "suffix"),
        (["diff", LOANS, "-e", "guarantor"], "guarantor = yes"),
        (["verify", LOANS, "age", "<", "18"], "in quotes"),
        (["verify", LOANS, "decision = rejcet"], "Did you mean reject?"),
        (["verify", LOANS], "Give a claim"),
        (["verify", LOANS, "--increasing", "income"], "--positive"),
        (["explain", LOANS, "age"], "NAME=VALUE"),
        (["explain", LOANS, "agee=3"], "Did you mean age?"),
        (["explain", LOANS, "age=3", "--to", "maybe"], "not an outcome"),
    ],
)
def test_bad_input_exits_2(cli, arguments, message):
    done = cli(*arguments)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_check_reports_lines_and_rows_as_json(cli):
    report = json.loads(cli("check", "-", "--json", stdin=FLAWED).out)
    assert report["gaps"] == [
        {"conditions": ["day >= 2024-03-01"], "example": {"day": "2024-03-01"}}
    ]
    assert [conflict["lines"] for conflict in report["conflicts"]] == [[1, 2], [2, 3]]
    assert [(dead["line"], dead["covered_by"]) for dead in report["dead"]] == [(3, [1])]


def test_diff_writes_a_picture_and_a_report(cli, tmp_path):
    picture, report = tmp_path / "diff.svg", tmp_path / "diff.json"
    assert cli("diff", "-e", "a", "-e", "a and b", "-o", picture, "-o", report).code == 1
    assert ElementTree.parse(picture).getroot().tag.endswith("svg")
    assert json.loads(report.read_text())["share"] == "1/4"


def test_a_picture_that_cannot_be_drawn_does_not_lose_the_report(cli, tmp_path):
    done = cli("diff", "-e", "a", "-e", "if a then true if b then false", "-o", tmp_path / "d.svg")
    assert done.code == 2
    assert "true -> no answer if a and b" in done.out
    assert "conflict" in done.err


def test_an_output_that_is_gone_is_a_difference(cli, tmp_path):
    both, one = tmp_path / "both.sql", tmp_path / "one.sql"
    fee = "SELECT CASE WHEN kg > 5 THEN 9 ELSE 4 END AS fee"
    both.write_text(f"{fee}, CASE WHEN kg > 20 THEN 'van' ELSE 'bike' END AS means FROM t")
    one.write_text(f"{fee} FROM t")
    done = cli("diff", both, one)
    assert done.code == 1
    assert "The models differ: only the first gives means." in done.out
    assert json.loads(cli("diff", one, both, "--json").out)["means"]["equivalent"] is False
    assert cli("diff", both, one, "--target", "fee").code == 0


def test_the_audit_example_passes(tmp_path, capsys):
    assert runpy.run_path(EXAMPLES / "audit.py")["main"](tmp_path)
    assert "The claim fails" in capsys.readouterr().out


def test_a_picture_marks_no_leaf_for_blanks_that_the_verdict_leaves_out(cli, tmp_path):
    (rules := tmp_path / "old.rules").write_text("if x >= 5 and z > 2 then b else a")
    (table := tmp_path / "new.csv").write_text("x,z,y\n>=5,>1,b\n-,-,a\n")
    done = cli("diff", rules, table, "--hit", "first", "-o", tmp_path / "diff.dot")
    assert "1 region" in done.out
    assert "Changed: on 1 leaf" in (tmp_path / "diff.dot").read_text(encoding="utf-8")
