"""Where z3's real numbers and the decimals of cells part ways, and tests of text."""

import subprocess
import sys

import pytest

import logictree as lt
from logictree.logic.core.theory import rows
from tests.support.paths import case


def check(text):
    return lt.check(lt.parse_rules(text))


def gives(model, row):
    return lt.predict(model, row, unknown="skip").tolist()[0]


@pytest.mark.parametrize(
    "formula",
    [
        "3 * x = y and y > 0.5 and y < 1.1",
        "3 * x = 7 * y and 0 < x < 1",
        "x / y = 0.45 and y > 7.001 and y < 7.002",
        "x * x + y * y = 25 and 0 < x < 5 and y > 0",
        "w / (h * h) > 30 and w < 50 and h > 1.2",
        "x * y * z = 1 and x > 2 and y > 2",
        "a + b = 0.3 and a = 0.1",
        "x / y is missing and x > 0",
        "x / y > 1 and x < y",
        "x * 1000000 < 0.000001 and x > 0",
        "x - y > 1000000000000 and x < 0",
        "attribute d: date\nattribute e: date\nd - e > 30 and e > 2024-02-28 and d < 2024-04-01",
        's starts with "ab" and s ends with "bc" and not s contains "abc"',
        's contains "x" and s contains "Y" and not s starts with "x" and not s ends with "y"',
        'attribute s: {"a@b", ...}\ns != "a@b" and s starts with "a@b"',
        's = `t` and s starts with "a" and t ends with "z"',
        "attribute s: {tan, Tan, ...}\nattribute t: {tan}\ns = `t` and s not in {tan, Tan}",
    ],
)
def test_a_gap_is_shown_by_a_row_that_predict_confirms(formula):
    *declarations, test = formula.split("\n")
    rules = lt.parse_rules("\n".join([*declarations, f"if not ({test}) then covered"]))
    gaps = lt.check(rules).gaps
    assert gaps
    assert all(gives(rules, gap.example) is None for gap in gaps)


@pytest.mark.parametrize(
    "formula",
    [
        "3 * x = 1",
        "x * x = 2",
        "x * x < 0",
        "a + b > 0.3 and a = 0.1 and b = 0.2",
        "x / y > 0 and y = 0",
        "attribute n: integer\n2 * n = 7",
        "attribute d: date\nattribute e: date\n0 < d - e < 1",
        "attribute x: number or missing\nx is missing and x + 1 > 0",
        "a < b and b < c and c < a",
        's starts with "ab" and s starts with "ac"',
        's ends with "ABC" and not s contains "b"',
        's starts with " a"',
        's = `t` and s contains "a" and not t contains "a"',
        "attribute s: {a, ...}\nattribute t: {A}\ns = `t` and s != a",
    ],
)
def test_what_no_row_can_do_is_impossible(formula):
    assert [dead.kind for dead in check(formula).dead] == ["impossible"]


def test_letter_case_counts_where_a_column_keeps_it():
    test = 's starts with "A" and not s starts with "a"'
    assert check(test).dead
    assert check(f"attribute s: {{...}} read with keep_case true\n{test}").ok


@pytest.mark.slow
def test_there_is_no_verdict_where_z3_cannot_decide(monkeypatch):
    monkeypatch.setattr(rows, "_STEPS", 50_000)
    declarations = "".join(f"attribute {name}: integer from 1\n" for name in "xyz")
    rules = lt.parse_rules(f"{declarations}if x * x * x + y * y * y != z * z * z then fermat")
    with pytest.raises(lt.LimitError, match="no verdict"):
        lt.check(rules)
    with pytest.raises(lt.LimitError, match="no verdict"):
        lt.cases(rules)
    assert gives(lt.to_tree(rules), {"x": 1, "y": 2, "z": 3}) == "fermat"


@pytest.mark.parametrize("prove", [lt.check, lt.cases])
def test_the_time_limit_stops_a_hard_question_to_z3(prove, monkeypatch):
    monkeypatch.setattr(rows, "_STEPS", 2**32 - 1)
    monkeypatch.setattr(rows, "_MOST_SECONDS", 3600)
    declarations = "".join(f"attribute {name}: integer from 1\n" for name in "xyz")
    rules = lt.parse_rules(f"{declarations}if x * x * x + y * y * y != z * z * z then fermat")
    with pytest.raises(lt.LimitError, match=r"time limit of 0\.3 s"):
        prove(rules, time_limit=0.3)


def test_the_mortgage_is_clean_and_its_cases_catch_edits_of_its_arithmetic():
    text = case(53).read_text()
    rules = lt.parse_rules(text)
    report, cases = lt.check(rules), lt.cases(rules)
    assert (report.ok, report.notes) == (True, [])
    expected = [row["outcome"] for row in cases]
    assert lt.predict(rules, cases).tolist() == expected
    for old, new in [
        ("0.45", "0.4501"),
        ("dti >", "dti >="),
        ("loan > price", "loan >= price"),
        ("0.8", "0.801"),
        ("0.8", "0.79"),
        ("> 0.8", ">= 0.8"),
    ]:
        assert lt.predict(lt.parse_rules(text.replace(old, new)), cases).tolist() != expected


def test_links_shorten_rules_and_trees():
    rules = lt.parse_rules("attribute price: number from 1\nloan > price or loan > 0.8 * price")
    shortest = lt.to_rules(rules, outcome=True)
    assert ([str(rule.formula) for rule in shortest.rules], shortest.proven) == (
        ["loan > 0.8 * price"],
        True,
    )
    assert len(lt.to_tree(rules).leaves) == 2


def test_an_assumption_may_compute():
    rules = lt.to_rules(lt.parse_rules("low > 5 and high > 5"), outcome=True, assume="low <= high")
    assert [str(rule.formula) for rule in rules.rules] == ["low > 5"]


@pytest.mark.slow
def test_a_model_that_computes_nothing_never_imports_z3():
    script = (
        "import sys, logictree as lt; m = lt.parse_rules('x > 1 and a'); lt.check(m); lt.cases(m);"
        "lt.diff(lt.to_tree(m), lt.to_rules(m)); sys.exit('z3' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
