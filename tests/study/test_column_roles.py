"""Columns of weights, answers and groups are read alike by everything that measures a model."""

import warnings

import duckdb
import pytest

import logictree as lt

RULES = lt.parse_rules("if x > 1.5 then yes else no")
ROWS = {"x": [1, 2, 3], "y": ["no", "yes", "no"], "w": [6, 3, 1]}


@pytest.fixture
def marked(tmp_path):
    path = tmp_path / "marked.tab"
    path.write_text("x\ty\tw\nc\td\tc\n\tclass\tweight\n1\tno\t6\n2\tyes\t3\n3\tno\t1\n")
    return path


def test_the_weights_are_never_taken_for_the_answers(marked):
    numbers = lt.parse_rules("if x > 1 then 2.5 else 1.5")
    assert lt.evaluate(numbers, {"x": [1, 2], "y": [1.5, 2.5], "w": [7, 9]}, weights="w").error == 0
    assert lt.evaluate(RULES, ROWS, weights="w").error == lt.evaluate(RULES, marked).error == 0.1
    with pytest.raises(lt.LogicTreeError, match="would hold the answers"):
        lt.evaluate(numbers, {"x": [1, 2], "w": [7, 9]}, weights="w")


def test_the_answers_are_the_marked_class_and_no_ignored_column(tmp_path):
    path = tmp_path / "first.tab"
    path.write_text("y\tx\tz\nd\tc\td\nclass\t\t\nno\t1\tyes\nyes\t2\tno\n")
    assert lt.evaluate(RULES, path).error == 0
    rows = {"x": [1, 2], "y": ["no", "yes"], "z": ["yes", "no"]}
    assert lt.evaluate(RULES, rows, ignore="z").error == 0


def test_imitation_takes_marked_weights_unless_they_are_ignored(marked):
    assert lt.learn(marked, imitate=RULES).nodes[0]["counts"] == (6, 4)
    assert lt.learn(marked, imitate=RULES, ignore="w").nodes[0]["counts"] == (1, 2)


def test_an_engine_lets_marked_weights_be_ignored(marked):
    with duckdb.connect() as connection:
        assert lt.learn_sql(connection, marked, ignore="w").nodes[0]["counts"] == (2, 1)


def test_rows_with_no_answers_keep_their_weights(tmp_path):
    path = tmp_path / "later.tab"
    path.write_text("x\tw\nc\tc\n\tweight\n1\t6\n2\t4\n")
    for data, weights in [(path, None), ({"x": [1, 2], "w": [6, 4]}, "w")]:
        with pytest.warns(lt.LogicTreeWarning, match="Only the rows are counted"):
            table = lt.rule_table(RULES, data, weights=weights)
        assert [line["share"] for line in table] == [0.4, 0.6]


def test_coverage_goes_by_weight_as_precision_does(marked):
    assert "covers 2 rows, weight 4 (40%), precision 75%" in str(lt.to_rules(RULES, data=marked))


def test_class_weights_are_no_drift():
    tree = lt.learn(ROWS, weights="w", class_weight="balanced")
    assert lt.rule_table(tree, ROWS, weights="w").psi == 0


@pytest.mark.parametrize("is_learned", [False, True])
@pytest.mark.parametrize("is_file", [False, True])
def test_groups_merge_careless_spellings_as_learning_does(is_learned, is_file, tmp_path):
    data = {"x": [1, 2, 3, 1], "g": ["Male", "male", "Female", "Male"]}
    data["y"] = ["no", "yes", "yes", "no"]
    if is_file:
        data = tmp_path / "groups.csv"
        data.write_text("x,g,y\n1,Male,no\n2,male,yes\n3,Female,yes\n1,Male,no\n")
    with warnings.catch_warnings(action="ignore"):
        model = lt.learn(data) if is_learned else RULES
    with pytest.warns(lt.LogicTreeWarning, match="reading male as Male"):
        groups = lt.evaluate(model, data, by="g").groups
    assert {value: each.rows for value, each in groups.items()} == {"Female": 1, "Male": 3}
    assert len(lt.evaluate(model, data, by="g", keep_case=True).groups) == 3
