"""The commands that keep a policy under test: cases, test, verify --claims, check on many files."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.paths import EXAMPLES, case

BENEFIT = case(38)


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_edit_fails_the_cases_with_the_row_and_the_rule(cli):
    assert cli("cases", BENEFIT, "-o", "cases.csv").code == 0
    assert cli("test", BENEFIT, "cases.csv").code == 0
    edited = BENEFIT.read_text().replace(">= 66", ">= 65")
    finished = cli("test", "-", "cases.csv", stdin=edited)
    assert finished.code == 1
    assert "age = 65" in finished.out
    assert "by line 18: if age >= 65 then refer" in finished.out
    report = json.loads(cli("test", "-", "cases.csv", "--json", stdin=edited).out)
    assert {(each["row"]["age"], each["outcome"]) for each in report["failures"]} == {(65, "refer")}


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("if x > 9 then a", "gives no answer\n  x = 1\n  since no rule matches"),
        ("if x > 0 then a\nif x < 2 then b", "by line 1: if x > 0 then a\n  against line 2: if x"),
        ("if x > 9 then a\nelse b", "by line 2: else b"),
    ],
)
def test_a_gap_a_conflict_or_the_else_fails_a_case(cli, rules, words):
    finished = cli("test", "-e", rules, "-", stdin="x,outcome\n1,a\n")
    assert (finished.code, words in finished.out) == (1, True)


def test_a_tree_fails_a_case_by_its_leaf(cli):
    cli("parse", "-e", "if x > 0 then a else b", "-o", "tree.json")
    finished = cli("test", "tree.json", "-", "--target", "want", stdin="want,x\nb,1\nb,0\n")
    assert "by the leaf where x > 0\nPassed 1 of 2 cases." in finished.out


def test_values_that_a_spreadsheet_would_run_are_guarded_and_read_back(cli):
    rules = 'if swab = "+ve" then "=isolate" else "-ve"'
    written = cli("cases", "-e", rules).out
    assert "'+ve,'=isolate" in written
    assert cli("test", "-e", rules, "-", stdin=written).code == 0


def test_a_decision_table_passes_its_cases(cli):
    assert cli("cases", case(39), "-o", "cases.csv").code == 0
    assert cli("test", case(39), "cases.csv").code == 0


@pytest.mark.parametrize("table", ["", "x,outcome\n", "x,outcome\n1,\n", "z,outcome\n1,a\n"])
def test_no_cases_never_pass(cli, table):
    assert cli("test", "-e", "if x > 0 then a else b", "-", stdin=table).code == 2


def test_a_file_of_claims(cli):
    claims = (
        "\ufeff# Minors\r\nage < 18  # s.1(b)\r\n  implies award = none\r\n\r\n"
        "savings < 0 implies award = full\r\n"
    )
    finished = cli("verify", BENEFIT, "--claims", "-", stdin=claims)
    assert finished.code == 1
    assert "Line 2: The claim holds on every input: age < 18 implies award = none\n" in finished.out
    assert finished.out.endswith("Claims that hold: 2 of 2, 1 of them vacuous.\n")
    finished = cli("verify", BENEFIT, "--claims", "-", "--json", stdin=claims + "award = none")
    assert finished.code == 1
    assert [(each["line"], each["holds"]) for each in json.loads(finished.out)["claims"]] == [
        (2, True),
        (5, True),
        (6, False),
    ]


@pytest.mark.parametrize(
    ("arguments", "text", "words"),
    [
        (["--claims", "-"], "student\n\naeg < 18", "line 3"),
        (["--claims", "-"], "# Nothing yet.\n", "no claims"),
        (["--claims", "absent.claims"], "", "Cannot read absent.claims"),
        (["student", "--claims", "-"], "student", "--claims FILE in its place"),
    ],
)
def test_bad_claims_are_refused(cli, arguments, text, words):
    finished = cli("verify", BENEFIT, *arguments, stdin=text)
    assert (finished.code, words in finished.err) == (2, True)


def test_check_takes_many_files_and_gives_the_worst_code(cli):
    good = [BENEFIT, EXAMPLES / "loans.rules"]
    assert cli("check", *good).code == 0
    finished = cli("check", "-", *good, stdin="if x > 0 then a")
    assert (finished.code, finished.out.count("No gaps")) == (1, 2)
    finished = cli(
        "check", case(20).with_suffix(".rules"), case(31).with_suffix(".rules"), *good, "--json"
    )
    assert finished.code == 2
    assert [report["ok"] for report in json.loads(finished.out).values()] == [
        False,
        False,
        True,
        True,
    ]
    assert "31_name_or_value.rules: " in finished.err


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell")
@pytest.mark.slow
def test_the_ci_step_of_the_example_fails_after_an_edit():
    shutil.copytree(EXAMPLES / "policy", "policy")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def step():
        return subprocess.run(["sh", "policy/ci.sh"], env=os.environ | path, capture_output=True)

    assert step().returncode == 0
    rules = Path("policy/credit.rules")
    rules.write_text(rules.read_text().replace("points >= 4.5", "points > 4.5"))
    failed = step()
    assert (failed.returncode, b"expected approve" in failed.stdout) == (1, True)
