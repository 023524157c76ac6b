"""A cell is read in its attribute's kind."""

import warnings
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import logictree as lt
from logictree.api.reading import read_labelled, read_row, read_table
from logictree.model.reading import Reading
from logictree.model.schema import Attribute
from tests.support.paths import RESTAURANT, case
from tests.tables.helpers import cells, csv_rows, csv_text, noted


def category(*values):
    return lt.Attribute("x", "category", values)


BOOLEAN, NUMBER, DAY = (lt.Attribute("x", kind) for kind in ("boolean", "number", "date"))
LOOKALIKE = ".* is not the model's"


@pytest.mark.parametrize(
    ("attribute", "texts", "expected"),
    [
        (category("007", "7"), ["007", "7", "07"], ["007", "7", "07"]),
        (category(7, 8), ["7", "8.0", "007", "9"], [7, 8, 7, "9"]),
        (category(2**53, 2**53 + 1), [str(2**53 + 1)], [2**53 + 1]),
        (category(1, True, "1"), ["1", "TRUE"], ["1", True]),
        (category("a", "A"), ["a", "A"], ["a", "A"]),
        (category("Ab", "aB"), ["ab"], ["ab"]),
        (category("cafe\u0301", " padded"), ["café", "padded"], ["cafe\u0301", " padded"]),
        (category("NA", "x"), ["NA", "?"], ["NA", "?"]),
        (BOOLEAN, ["TRUE", "false", "0", "yes"], [True, False, False, True]),
        (NUMBER, ["007", "1,5"], [7.0, 1.5]),
        (DAY, ["31.1.2024"], [date(2024, 1, 31)]),
    ],
)
def test_a_files_cells(attribute, texts, expected, saved):
    warnings.filterwarnings("ignore", LOOKALIKE)
    path = saved(csv_text([["x", "other"], *([text, "z"] for text in texts)]))
    assert repr(cells(read_table([attribute], path)["x"])) == repr(expected)


@pytest.mark.parametrize(
    ("attribute", "column", "expected"),
    [
        (category(1, 2), [1.0, np.nan, "1", True], [1, None, "1", True]),
        (category("1", "1.5"), [1, 1.5], [1, "1.5"]),
        (BOOLEAN, ["true", np.False_], [True, False]),
        (
            DAY,
            ["2024-03-01", pd.Timestamp("2024-03-02")],
            [date(2024, 3, 1), date(2024, 3, 2)],
        ),
    ],
)
def test_typed_cells(attribute, column, expected):
    warnings.filterwarnings("ignore", LOOKALIKE)
    assert repr(cells(read_table([attribute], {"x": column})["x"])) == repr(expected)


@pytest.mark.parametrize(
    ("formula", "cell"),
    [("x > 1", "12x"), ("x > 1", True), ("x > 1", date.max), ("x > 2024-01-01", 45352), ("x", 2)],
)
def test_a_cell_of_the_wrong_kind_is_named(formula, cell):
    with pytest.raises(lt.LogicTreeError, match="row 1, column x"):
        lt.predict(lt.parse(formula), {"x": cell})


def test_another_letter_case_is_matched_with_a_note_unless_kept():
    tree = lt.parse("hue = red")
    with pytest.warns(lt.LogicTreeWarning, match="RED as red"):
        assert lt.predict(tree, {"hue": "RED"}).tolist() == [True]
    assert lt.predict(tree, {"hue": "RED"}, keep_case=True).tolist() == [False]


def test_a_column_stands_for_one_attribute_only():
    with pytest.raises(lt.LogicTreeError, match="no column A"):
        lt.predict(lt.parse("attribute a: boolean\nattribute A: boolean\na and A"), {"a": True})


def test_a_file_and_its_dataframes_are_predicted_alike():
    tree, rows = lt.learn(case(14)), csv_rows(case(14).read_text())[1:]
    frames = [
        pd.read_csv(case(14), dtype={"route": str}),
        pl.read_csv(case(14), infer_schema=False),
    ]
    for data in (case(14), *frames):
        assert lt.predict(tree, data).tolist() == [row[-1] for row in rows]
    assert lt.predict(tree, {"route": "007", "express": False}).tolist() == ["birch"]
    assert lt.predict(tree, frames[0].iloc[1]).tolist() == ["birch"]
    assert lt.predict(tree, []).tolist() == []


def test_a_wide_formula_is_evaluated_without_becoming_a_tree():
    rules = lt.parse_rules(case(18).read_text())
    row = {name: "on" if name.startswith("a") else "off" for name in rules.schema}
    assert lt.predict(rules, [row, row | {"a20": "off"}]).tolist() == [True, False]


def test_chances_are_the_shares_in_the_leaf():
    tree = lt.learn(RESTAURANT, max_depth=1)
    shares = lt.predict_proba(tree, {"Patrons": ["Full", "Some"]})
    assert shares.tolist() == [[4 / 6, 2 / 6], [0, 1]]
    with pytest.raises(lt.LogicTreeError, match="holds no counts"):
        lt.predict_proba(lt.parse_rules("a"), {"a": True})


def test_answers_keep_the_classes_of_both_model_and_table(saved):
    target = lt.Attribute("y", "category", (1, 2))
    examples = read_labelled([NUMBER], target, saved("truth,x\n2,0.5\nnew,1\n"), "Truth")
    assert (examples.target.values, cells(examples.target)) == ((1, 2, "new"), [2, "new"])
    with pytest.raises(lt.LogicTreeError, match=r"no column y.*target"):
        read_labelled([NUMBER], target, {"x": [1], "z": [1]})


def test_a_formula_is_answered_by_the_last_column():
    schema = lt.parse("x > 1").schema
    examples = read_labelled(schema.attributes, schema.target, {"x": [1], "holds": [True]})
    assert (examples.target.kind, cells(examples.target)) == ("boolean", [True])


def test_one_row():
    schema = lt.parse_rules(
        """attribute guests: integer default 2
        attribute bill: number or missing
        attribute hue: {red, ...}
        attribute member: boolean
        if member then a else b"""
    ).schema
    row = read_row(schema, {"Guests": "12", "bill": "", "hue": "teal", "outcome": "a", "id": 7})
    assert repr(row) == repr({"guests": 12, "bill": None, "hue": "teal"})
    with pytest.warns(lt.LogicTreeWarning, match="default"):
        assert read_row(schema, {"guests": None, "member": "TRUE"}) == {"guests": 2, "member": True}
    with pytest.raises(lt.LogicTreeError, match="Did you mean guests"):
        read_row(schema, {"gests": 1})


@pytest.mark.parametrize(
    ("formula", "cell", "remedy"),
    [("x", 1, "astype\\(.boolean.\\)"), ("x > 0.5", True, "astype\\(int\\)")],
)
def test_flags_of_the_other_kind_say_how_to_convert_them(formula, cell, remedy):
    with pytest.raises(lt.LogicTreeError, match=remedy):
        lt.predict(lt.parse(formula), pd.DataFrame({"x": [cell]}))


@pytest.mark.parametrize(("formula", "cell"), [('x = "007"', 7), ("x = yes", True)])
def test_an_open_category_refuses_its_own_value_in_another_type(formula, cell):
    with pytest.raises(lt.LogicTreeError, match="of another type"):
        lt.predict(lt.parse(formula), {"x": cell})


def test_booleans_where_the_model_has_yes_and_no_are_pointed_out():
    tree = lt.learn({"hungry": ["Yes", "No"], "waits": ["a", "b"]})
    with noted("true is not the model's Yes"):
        assert lt.predict(tree, {"hungry": [True]}, unknown="skip").tolist() == [None]


def test_a_word_that_is_a_column_is_asked_about():
    rules = lt.parse("if author != reviewer then merge else block")
    for author in ("ann", "reviewer"):
        with pytest.raises(lt.LogicTreeError, match=r'"reviewer" in quotes.*`reviewer`'):
            lt.predict(rules, {"author": author, "Reviewer": "ann"})


def test_cells_in_another_unit_are_refused(saved):
    mass = Attribute("x", "number", reading=Reading(unit="kg"))
    with pytest.raises(lt.LogicTreeError, match="is in lb, but the model's is in kg"):
        read_table([mass], saved("x\n3lb\n"), numeric="x")


@pytest.mark.parametrize("cells_in", [list, pd.Series, lambda each: list(map(str, each))])
def test_a_time_of_day_is_never_dropped_in_silence(cells_in):
    midnight, later = ({"x": cells_in([datetime(2024, 1, 31, hour)])} for hour in (0, 10))
    with noted("without their times"):
        assert cells(read_table([Attribute("x", "date")], later)["x"]) == [date(2024, 1, 31)]
    strict = Attribute("x", "date", reading=Reading(dates_only=True))
    assert cells(read_table([strict], midnight)["x"]) == [date(2024, 1, 31)]
    with pytest.raises(lt.LogicTreeError, match="times of day"):
        read_table([strict], later)


def test_verbatim_text_keeps_its_padding_in_a_dataframe(saved):
    job = Attribute("x", "category", ("paid",), open=True, reading=Reading(verbatim=True))
    with noted("counts as another value"):
        assert cells(read_table([job], {"x": ["paid", "paid "]})["x"]) == ["paid", "paid "]
    assert cells(read_table([job], saved("x\npaid \n"))["x"]) == ["paid"]


def test_a_number_that_was_a_flag_reads_booleans(saved):
    flag = Attribute("x", "number", reading=Reading(booleans=True))
    for data in ({"x": [True, False, 2]}, saved("x\nTrue\nfalse\n2\n")):
        assert cells(read_table([flag], data)["x"]) == [1, 0, 2]


def test_a_bare_formula_scores_alike_on_a_file_and_its_dataframe():
    formula = lt.parse("Patrons = Some")
    assert lt.evaluate(formula, pl.read_csv(RESTAURANT)).error == 2 / 12
    assert lt.evaluate(formula, RESTAURANT).error == 2 / 12


def test_a_marked_column_of_weights_can_be_ignored_when_testing_a_model(saved):
    path = saved("a\tw\ty\nd\tc\td\n\tweight\tclass\np\t9\tyes\nq\t1\tno\n", "m.tab")
    model = lt.parse_rules('target y: {yes, no}\nif a in {"p", "q"} then yes else no')
    assert lt.evaluate(model, path).error == pytest.approx(0.1)
    assert lt.evaluate(model, path, ignore="w").error == 0.5
