"""Computed attributes and rows with no answer, in executed SQL and Python."""

# ruff: noqa: F811
import random
from datetime import date, datetime, time
from decimal import Decimal

import pytest

import logictree as lt
from tests.formats.test_sql_executed import postgres, run, spark  # noqa: F401
from tests.support import brute_force
from tests.support.executed import assert_same, column_types, in_logictree, in_python
from tests.support.paths import case
from tests.support.random_models import random_computed_schema, random_rules, random_tree

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")


def assert_exports_give(run, model, rows, expected):
    for runner in (in_logictree, run, in_python):
        assert_same(runner(model, column_types(model.schema), rows), expected, rows)


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(s, marks=pytest.mark.slow) for s in range(8, 150))]
)
def test_random_arithmetic_matches_enumeration(run, seed):
    rng = random.Random(seed)
    schema = random_computed_schema(rng)
    model = random_tree(rng, schema) if seed % 2 else random_rules(rng, schema)
    # The enumeration takes b for another value than B, where every form takes it for B.
    rows = [row for row in brute_force.all_rows(schema) if row.get("s") != "b"]
    rows = rng.sample(rows, min(len(rows), 60))
    expected = [brute_force.outcome_of(model, row) for row in rows]
    for runner in (run, in_python):
        assert_same(runner(model, column_types(schema), rows), expected, rows)


def tie(formula, rng, unit, most):
    """Decimals on which the two sides of a formula are equal."""
    p, q, r, s = (rng.randint(1, most) for _ in range(4))
    i, j, k, m = (rng.randint(1, int(most**0.5)) for _ in range(4))
    cells = {
        "a + b ? c": (p, q, p + q),
        "a / b ? 0.45": (9 * (p // 20 + 1), 20 * (p // 20 + 1)),
        "a / b ? -0.45": (9 * (p // 20 + 1), -20 * (p // 20 + 1)),
        "abs(a - b) ? max(c, 0)": (p, q, abs(p - q)),
        "a * b ? c * d": (i * j, k * m, i * k, j * m),
        "(a + b) * (a - b) + b * b ? c * c": (p, q, p),
        "a / b + c / b ? min(d / b, d / b + 1)": (p, s, r, p + r),
    }[formula]
    return dict(zip("abcd", (each * unit for each in cells), strict=False))


@pytest.mark.parametrize(
    "formula",
    [
        *("a + b ? c", "a / b ? 0.45", "a / b ? -0.45", "abs(a - b) ? max(c, 0)", "a * b ? c * d"),
        *("(a + b) * (a - b) + b * b ? c * c", "a / b + c / b ? min(d / b, d / b + 1)"),
    ],
)
def test_boundaries_in_cents_and_in_millionths(run, formula):
    rng, rows = random.Random(0), []
    is_linear = formula.count("/") + formula.count("*") < 2
    for unit, most in [("0.01", 10**4), ("0.01", 10**13 if is_linear else 10**8), ("1e-6", 10**11)]:
        for step in [-1, 0, 1] * 5:
            cells = tie(formula, rng, Decimal(unit), most)
            rows.append({**cells, "a": cells["a"] + step * Decimal(unit)})
    rows = [{name: float(cell) for name, cell in row.items()} for row in rows]
    below, above = formula.replace("?", "<"), formula.replace("?", ">")
    model = lt.parse_rules(f"if {below} then below else if {above} then above else level")
    expected = lt.predict(model, rows).tolist()
    assert expected[1::3] == ["level"] * 15
    assert expected.count("level") == 15
    assert_exports_give(run, model, rows, expected)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("a / b is missing", [(1.0, 0.0, True), (1.0, 2.0, False)]),
        ("not a / b > 1", [(1.0, 0.0, True), (-3.0, -2.0, False), (3.0, -2.0, True)]),
        ("attribute a: number or missing\nmin(a, b) < 1", [(None, 0.0, False), (5.0, 0.0, True)]),
        (
            'attribute a: number default 2.5 read with missing "-999"\na + b = 3',
            [(None, 0.5, True), (-999.0, 0.5, True), (1.0, 0.5, False), (1.0, None, None)],
        ),
        ("a != `b`", [("ann", " ANN", False), ("ann", "bo", True)]),
        (
            "attribute a: {x, y} default y\nattribute b: {...} or missing\na = `b`",
            [("new", "y", True), ("new", "new", False), (None, "y", True), ("x", None, False)],
        ),
        (
            'a ends with "_%é" or b contains "[*\\\\!"',
            [("x_%É ", "", True), ("xab%é", "[", False), ("x", "a[*\\!b", True)],
        ),
        (
            'attribute a: {...} read with keep_case true\na starts with "Ab" or b contains "z"',
            [("Abc", "", True), ("abc", "", False), ("abc", "Z", True)],
        ),
        (
            "attribute a: date\nattribute b: date default 2024-01-01\na - b > 30",
            [(date(2024, 2, 1), None, True), (date(2024, 3, 1), date(2024, 1, 31), False)],
        ),
        (
            "attribute a: time\nattribute b: time default 09:30\na <= b",
            [(time(9, 30), None, True), (time(9, 30, 1), time(9, 30), False)],
        ),
    ],
    ids=range(10),
)
def test_blanks_defaults_text_and_dates(run, text, cells):
    rows = [{"a": a, "b": b} for a, b, _ in cells]
    assert_exports_give(run, lt.parse_rules(text), rows, [outcome for *_, outcome in cells])


@pytest.mark.parametrize(
    "test", ["a + b > 0.3", "b / (a - 0.1) >= 3", "abs(a - b) <= -max(-a, -0.2)", "-1.1 * a == b"]
)
def test_exports_of_a_python_function_round_as_it_does(run, test, tmp_path):
    space, path = {}, tmp_path / "code.py"
    path.write_text(f"def f(a, b): return {test}")
    exec(path.read_text(), space)
    rows = [{"a": a / 10, "b": b / 100} for a in range(2, 8) for b in range(-80, 100)]
    expected, model = [space["f"](**row) for row in rows], lt.to_tree(lt.load(path))
    assert expected != lt.predict(lt.parse(test), rows).tolist()
    for runner in (run, in_python):
        assert_same(runner(model, column_types(model.schema), rows), expected, rows)


def test_the_mortgage_policy(run):
    row = {"debt": 45.0, "income": 100.0, "loan": 80.0, "price": 100.0, "score": 700.0}
    rows = [row, row | {"debt": 45.01}, row | {"loan": 80.01}, row | {"loan": 100.01}]
    assert_exports_give(run, lt.load(case(53)), rows, ["approve", "decline", "insure", "decline"])


def test_an_intruder_and_a_blank_have_no_answer_unless_there_is_a_default(run):
    rows = [{"role": role} for role in ("admin", "intruder", None)]
    assert_exports_give(run, lt.learn(case(40)), rows, ["allow", None, None])
    assert_exports_give(run, lt.learn(case(40), unknown="default"), rows, ["allow"] * 3)


def test_a_marker_is_kept(run):
    tree = lt.learn(case(48), missing=["-999"], prune="none")
    assert_exports_give(run, tree, [{"debt": -999.0}, {"debt": -998.0}], ["refer", "ok"])


def test_a_leaf_with_no_answer_is_null_and_none(run):
    tree = lt.parse("if x > 5 and y then a if x < 0 then b")
    rows = [{"x": x, "y": y} for x, y in [(6.0, True), (6.0, False), (3.0, True), (-1.0, True)]]
    assert_exports_give(run, tree, rows, ["a", None, None, "b"])


def test_a_time_of_day_is_refused_where_the_model_takes_only_dates(run):
    rules = lt.parse_rules("attribute d: date read with dates_only true\nd <= 2024-01-31")
    rows = [{"d": datetime(2024, 1, 31, hour)} for hour in (0, 10)]
    for runner in (in_logictree, run, in_python):
        assert runner(rules, {"d": "timestamp"}, rows) == [True, None]


def test_a_probability_says_whose_it_is_and_whether_it_is_weighted():
    tree = lt.learn(case(49), positive="default", class_weight="balanced")
    assert "/* weighted p(default) */" in lt.to_sql(tree, proba=True)
    assert "/* weighted p(default) */" in lt.to_sql(tree, proba=True, table="t")
    module = {}
    exec(lt.to_python(tree), module)
    assert module["POSITIVE"] == "default"
    assert "weighted" in module["predict_proba"].__doc__
    with pytest.raises(lt.LogicTreeError, match="positive"):
        lt.to_sql(lt.learn(case(49)), proba=True)
