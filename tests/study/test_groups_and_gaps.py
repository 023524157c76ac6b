"""Rows with no answer, groups of rows, and the positive class, in reports and rule tables."""

import json
import math
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binomtest

import logictree as lt
from tests.support.paths import case

pytestmark = pytest.mark.filterwarnings("error::logictree.LogicTreeWarning")

VISITORS = {
    "role": ["admin", "guest", "intruder", None],
    "access": ["allow", "deny", "deny", "deny"],
}


def test_rows_with_no_answer_or_a_default_are_counted_apart():
    report = lt.evaluate(lt.learn(case(40)), VISITORS)
    assert (report.rows, report.unanswered, report.defaulted, report.error) == (2, 2, 0, 0)
    assert "no answer: 2 of 4 rows" in str(report)
    report = lt.evaluate(lt.learn(case(40), unknown="default"), VISITORS)
    assert (report.rows, report.unanswered, report.defaulted, report.error) == (4, 0, 2, 0.5)


@pytest.mark.parametrize("answers", [["deny"], [2.5]])
def test_a_report_on_no_answers_has_no_figures(answers):
    tree = lt.learn(
        {"role": ["admin", "guest"], "y": ["allow" if answers == ["deny"] else 1.5, *answers]}
    )
    report = lt.evaluate(tree, {"role": ["intruder"], "y": answers}, by="role")
    assert math.isnan(report.error)
    assert str(report).startswith("no answer: 1 of 1 row")
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["error"] is None


@pytest.mark.parametrize("unknown", ["error", "default"])
def test_unseen_values_show_as_drift(unknown):
    tree = lt.learn(case(40), unknown=unknown)
    table = lt.rule_table(
        tree, {"role": ["admin"] * 6 + ["guest"] * 2 + ["intruder", None], "access": ["allow"] * 10}
    )
    assert [(line["id"], line["rows"]) for line in table] == [(1, 6), (2, 2), (None, 2)]
    shares = [(0.75, 0.6), (0.25, 0.2), (0.5 / 4, 0.2)]
    assert table.psi == pytest.approx(sum((q - p) * math.log(q / p) for p, q in shares))


def test_a_gap_in_rules_has_its_own_line():
    rules, rows = lt.parse_rules("if x > 1 then yes"), {"x": [0, 2, 3], "y": ["yes"] * 3}
    assert [(line["id"], line["rows"]) for line in lt.rule_table(rules, rows)] == [
        (1, 2),
        (None, 1),
    ]
    assert lt.evaluate(rules, rows).unanswered == 1
    counted = lt.refit(rules, rows)
    assert [line["rows"] for line in lt.rule_table(counted)] == [2, 1]
    assert lt.rule_table(counted, rows).psi == 0


def test_a_rule_table_is_about_the_positive_class():
    rows = pd.read_csv(case(49))
    usual = (rows.status == "default").mean()
    for line in lt.rule_table(lt.learn(rows, metric="log_loss", positive="default")):
        own = rows.query(line["rule"]).status == "default"
        interval = binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
        assert line["rate(default)"] == pytest.approx(own.mean())
        assert line["lift"] == pytest.approx(own.mean() / usual)
        assert (line["interval_low"], line["interval_high"]) == pytest.approx(tuple(interval))
        assert "p(paid)" not in line


def test_weighted_probabilities_are_labelled():
    tree = lt.learn(case(49), class_weight="balanced", positive="default")
    assert "weighted p(default)" in lt.rule_table(tree)[0]
    report = lt.evaluate(tree, case(49))
    assert "weighted probabilities" in str(report)
    figure = report.figure()
    assert figure.get_suptitle().startswith("Weighted")
    assert [text.get_text().split()[0] for text in figure.legends[0].get_texts()] == ["default"]


@pytest.mark.parametrize("by", ["sex", "age", "region"])
def test_each_group_is_evaluated_as_its_own_table(by):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "sex": rng.choice(["f", "m"], 90),
            "age": rng.choice([20, 40, 60], 90),
            "region": rng.choice(["north", "south"], 90),
            "loan": rng.choice(["grant", "refuse"], 90),
        }
    )
    rules = lt.parse_rules(
        'target loan: {grant, refuse}\nif age > 30 and region = "north" then grant else refuse'
    )
    report = lt.evaluate(rules, rows, by=by, positive="grant")
    assert list(report.groups) == sorted(set(rows[by]))
    for value, own in rows.groupby(by):
        assert report.groups[value].error == lt.evaluate(rules, own).error
        assert report.groups[value].positive_share == (lt.predict(rules, own) == "grant").mean()
    assert "given grant" in str(report)


def test_the_share_of_an_unclear_positive_class_is_asked_about():
    report = lt.evaluate(lt.learn(case(49), metric="log_loss"), case(49), by="debt")
    assert "given default  given paid" in str(report)
    with pytest.raises(lt.LogicTreeError, match="positive"):
        _ = report.groups[10].positive_share


def test_by_may_use_the_tables_spelling_of_a_column():
    rules = lt.parse_rules('if job_type = "a" then yes else no')
    report = lt.evaluate(rules, {"job type": ["a", "b"], "y": ["yes", "no"]}, by="job type")
    assert list(report.groups) == ["a", "b"]


@pytest.mark.parametrize(
    "values",
    [[2, 10], [0.5, 10.0], [date(2024, 1, 31), date(2024, 2, 1)], [False, True], ["007", "07"]],
    ids=str,
)
def test_groups_of_an_undeclared_column_keep_its_kind(values, tmp_path):
    rules = lt.parse_rules("target y: {no, yes}\nif x > 1 then yes else no")
    rows = {"x": [0, 2, 2, 2], "band": [*reversed(values), None, values[0]], "y": ["yes"] * 4}
    pl.DataFrame(rows).write_csv(tmp_path / "rows.csv")
    for data in (rows, pl.DataFrame(rows), pd.DataFrame(rows), tmp_path / "rows.csv"):
        groups = lt.evaluate(rules, data, by="band").groups
        assert list(groups) == [*values, None]
        assert [(each.rows, each.error) for each in groups.values()] == [(2, 0), (1, 1), (1, 0)]


def test_groups_of_text_in_memory_stay_text():
    rows = {"x": [0, 2], "band": ["1", "2"], "y": ["no", "yes"]}
    report = lt.evaluate(lt.parse_rules("if x > 1 then yes else no"), rows, by="band")
    assert list(report.groups) == ["1", "2"]
