import csv
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import logictree as lt
from tests.support.executed import exported_predict, in_logictree, in_python
from tests.support.paths import LEARNABLE_CASES, case
from tests.support.probes import chain, hard_model


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize("path", LEARNABLE_CASES, ids=lambda path: path.stem)
@pytest.mark.slow
def test_rows_straight_from_a_csv_reader(path):
    tree = lt.learn(path, prune="none")
    with open(path, encoding="utf-8-sig", newline="") as stream:
        found = list(map(exported_predict(tree), csv.DictReader(stream)))
    assert found == lt.predict(tree, path).tolist()


def test_an_unseen_category_has_no_answer_unless_there_is_a_default():
    row = {"vessel": "yacht", "cargo": "coal"}
    assert exported_predict(lt.learn(case(10), unknown="default"))(row) == "north"
    with pytest.raises(ValueError, match="no value 'yacht'"):
        exported_predict(lt.learn(case(10)))(row)


@pytest.mark.parametrize("blank", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT])
@pytest.mark.parametrize("kind", ["number", "date", "boolean", "{a, b}"])
def test_each_kind_of_blank_is_missing(kind, blank):
    predict = exported_predict(lt.parse(f"attribute x: {kind} or missing\nx is missing"))
    assert predict({"x": blank}) is True


@pytest.mark.parametrize(
    ("formula", "cells"),
    [
        ("x > 0.1", [np.float32(0.1), np.int64(1), Decimal("0.2"), " 3 "]),
        ("x", [np.True_, "TRUE"]),
        ("attribute x: {1, 2}\nx = 2", [2, 2.0, np.int8(2)]),
        ('x = "Full"', [np.str_("Full"), " full "]),
        (
            "x = 2024-03-01",
            [date(2024, 3, 1), datetime(2024, 3, 1, 9), np.datetime64("2024-03-01T09", "ns")],
        ),
    ],
)
def test_cells_of_other_libraries(formula, cells):
    predict = exported_predict(lt.parse(formula))
    assert [predict({"x": cell}) for cell in cells] == [True] * len(cells)


@pytest.mark.parametrize("ending", [", ...} or missing", "} or missing default z", "}"])
@pytest.mark.parametrize("values", ["a, A, b", '"New York", été', '"01", "2.50", ""', "1, 2, true"])
@pytest.mark.slow
def test_a_category_is_read_as_predict_reads_it(values, ending):
    rules = [f"if x = {value} then {at}" for at, value in enumerate(values.split(", "))]
    blank = ["if x is missing then 8"] * ("missing" in ending)
    model = lt.parse_rules(
        "\n".join([f"attribute x: {{{values}, z{ending}", *rules, *blank, "else 9"])
    )
    texts = ["a", " A", "B", "\u200bb\t", "new  york", "E\u0301TE\u0301", "", " ", "1", "true"]
    for cell in [*texts, 1, 1.0, 2.5, True, None]:
        assert in_python(model, {}, [{"x": cell}]) == in_logictree(model, {}, [{"x": cell}]), cell


def test_one_and_true_and_their_text_differ():
    text = """attribute x: {1, true, "1", ...}
    if x = 1 then 1 if x = true then true if x = "1" then "1" else o"""
    predict = exported_predict(lt.parse_rules(text))
    assert [repr(predict({"x": x})) for x in (1, True, "1", 0)] == ["1", "True", "'1'", "'o'"]


@pytest.mark.parametrize(
    ("formula", "row"),
    [
        ("x > 1", {}),
        ("x > 1", {"x": None}),
        ("x > 1", {"x": "12x"}),
        ("x > 1", {"x": True}),
        ("x", {"x": 2}),
        ("x > 2024-01-01", {"x": 5}),
        ("attribute x: {a, b}\nx = a", {"x": "c"}),
    ],
)
def test_a_refused_row_names_its_column(formula, row):
    with pytest.raises(ValueError, match="'x'"):
        exported_predict(lt.parse(formula))(row)


def test_names_cannot_clash_or_run():
    names = [
        "row",
        "math",
        "sum",
        "class",
        "A b",
        "a_b",
        "a_b_2",
        "ﬁ",
        "fi",
        "1",
        "²",
        "?",
        '"""\n',
    ]
    formula = " xor ".join(f"{lt.Attribute(name, 'boolean')}".rpartition(":")[0] for name in names)
    predict = exported_predict(lt.parse_rules(formula))
    for name in names:
        assert predict({each: each == name for each in names}) is True


def test_a_chain_of_1200_tests_runs_with_only_the_standard_library(tmp_path):
    (tmp_path / "planks.py").write_text(lt.to_python(chain(1200)), encoding="utf-8")
    script = "import planks; print(*(planks.predict({'plank': at}) for at in range(1200)))"
    printed = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == ["white", "black"] * 600


@pytest.mark.slow
def test_the_module_passes_a_strict_type_check(tmp_path):
    for seed in range(30):
        (tmp_path / f"model{seed}.py").write_text(lt.to_python(hard_model(seed)), encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--strict", "--no-incremental", "."]
    checked = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
