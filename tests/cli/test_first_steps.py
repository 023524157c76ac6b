"""Slips that a new user makes, and what the command says to them."""

import pytest

from tests.support.paths import RESTAURANT

FEES = "Order total,Tier,Fee,Carrier\n-,gold,0,Post\n<50,-,5,DHL\n>=50,-,0,DHL\n"


@pytest.fixture(autouse=True)
def fees(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fees.csv").write_text(FEES)


def test_examples_given_as_a_model_are_pointed_to_learn(cli):
    finished = cli("rules", RESTAURANT)
    assert finished.code == 2
    assert "If its rows are examples, use learn" in finished.err


@pytest.mark.parametrize(("form", "command"), [("rules", "rules"), ("svg", "draw")])
def test_export_names_the_command_for_another_form(cli, form, command):
    assert f"use logictree {command}" in cli("export", "-e", "a", "--to", form).err


def test_an_output_is_chosen_in_any_letter_case(cli):
    finished = cli("rules", "fees.csv", "--hit=first", "--outputs=fee,carrier", "--target=carrier")
    assert "target Carrier: {DHL, Post}" in finished.out


@pytest.mark.parametrize("command", ["rules", "draw"])
def test_a_target_that_is_no_output_is_pointed_to_outputs(cli, command):
    finished = cli(command, "fees.csv", "--hit=first", "--target=Fee")
    assert "The model gives Carrier, not Fee. For a sheet's other columns, add" in finished.err


def test_one_column_under_two_names_is_named_in_the_verdict(cli, tmp_path):
    (tmp_path / "other.csv").write_text(FEES.replace("Order total", "order_total"))
    finished = cli("diff", "fees.csv", "other.csv", "--hit=first", "--outputs=Fee,Carrier")
    assert finished.code == 1
    assert "`Order total` and order_total" in finished.out


def test_explain_advises_no_flag_that_it_lacks(cli):
    finished = cli("explain", "-e", "attribute hue: {blue, red}\nhue = red", "hue=Red")
    assert "Outcome: true" in finished.out
    assert finished.err.endswith("reading Red as red.\n")


def test_a_product_of_letters_is_algebra_and_one_of_numbers_is_arithmetic(cli):
    assert cli("parse", "-e", "A * B").out == cli("parse", "-e", "A and B").out
    assert "price * 2 > 5 → true" in cli("parse", "-e", "price * 2 > 5").out


@pytest.mark.parametrize("stray", ["Basic.", "Ｂａｓｉｃ"])
def test_a_stray_spelling_of_a_category_is_noted(cli, stray):
    finished = cli("learn", "-", stdin=f"plan,y\nBasic,a\nBasic,a\nPlus,b\n{stray},a\n")
    assert "(1 row) is a category of its own, beside Basic (2 rows)" in finished.err


@pytest.mark.parametrize(
    "text",
    [
        "x,hit: first,y\n<5,1,low\n-,2,high\n",
        ",hit: first,x,y\n,1,<5,low\n,2,-,high\n",
        ",#,x,y\n,1,<5,low\n,2,>=5,high\n",
    ],
)
def test_a_tables_labels_are_found_in_a_later_column(cli, tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    assert cli("diff", "table.csv", "-e", "if x < 5 then low else high").code == 0
