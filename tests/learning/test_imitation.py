"""Trees that learn another model's answers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestRegressor

import logictree as lt

POLICY = """
attribute band: {low < mid < high}
target verdict: {accept, flag}
if band >= mid and debt / income > 0.5 or watched then flag else accept
"""


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "band": rng.choice(["low", "mid", "high"], 300),
            "debt": rng.integers(1, 6, 300),
            "income": rng.integers(4, 8, 300),
            "watched": rng.random(300) < 0.1,
            "verdict": rng.choice(["accept", "flag"], 300),
        }
    )


def test_the_tree_learns_the_models_answers_and_not_the_tables(rows):
    model = lt.parse_rules(POLICY)
    for table in (rows, rows.drop(columns="verdict")):
        tree = lt.learn(table, imitate=model, prune="none")
        assert list(lt.predict(tree, rows)) == list(lt.predict(model, rows))
    assert tree.schema["band"].values == ("low", "mid", "high")
    assert "watched" not in lt.learn(rows, imitate=model, ignore="watched", prune="none").schema


def test_rows_that_the_model_cannot_answer_teach_nothing(rows):
    model = lt.parse_rules("attribute band: {low, mid}\nif band = low then yes else no")
    with pytest.warns(lt.LogicTreeWarning, match="Left out"):
        tree = lt.learn(rows, imitate=model, prune="none")
    assert tree.schema["band"].values == ("low", "mid")


@pytest.mark.parametrize("estimator", [GradientBoostingClassifier, RandomForestRegressor])
def test_a_fitted_ensemble_is_imitated(estimator, rows):
    inputs = rows[["debt", "income"]]
    fitted = estimator(n_estimators=8, random_state=0).fit(
        inputs, (rows.debt > rows.income - 3) * 1
    )
    tree = lt.learn(rows, imitate=fitted, prune="none")
    assert lt.predict(tree, rows) == pytest.approx(fitted.predict(inputs))


def test_the_command_reports_agreement_for_each_class(cli, rows, tmp_path):
    (tmp_path / "policy.rules").write_text(POLICY)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    learn = [
        "learn",
        tmp_path / "rows.csv",
        "--imitate",
        tmp_path / "policy.rules",
        "--max-leaves",
        2,
    ]
    assert "on 60 held-out rows" in cli(*learn).out
    done = cli(*learn, "--test", tmp_path / "rows.csv", "-o", tmp_path / "tree.json")
    wanted, given = (
        lt.predict(lt.load(tmp_path / name), rows) for name in ("policy.rules", "tree.json")
    )
    for line in done.out.splitlines()[-2:]:
        outcome, size, agreement, _ = line.split()
        assert int(size) == (wanted == outcome).sum()
        assert float(agreement) == pytest.approx(
            (given[wanted == outcome] == outcome).mean(), abs=1e-3
        )


def test_the_tree_keeps_the_tables_own_column_names():
    model = lt.parse_rules("if annual_income > 5 then yes else no")
    assert lt.learn({"annual income": [1, 9]}, imitate=model).tested == ["annual income"]
