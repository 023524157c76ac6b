"""Files that release e31c395 wrote, in which today's keywords are names and values."""

import json

import pytest

import logictree as lt
from tests.support.paths import ROOT

FOLDER = ROOT / "tests" / "language" / "saved"
ANSWERS = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ANSWERS)
def test_a_saved_file_gives_the_answers_that_it_gave(name):
    rows, outcomes = ANSWERS[name]
    model = lt.load(FOLDER / name)
    assert lt.predict(model, rows).tolist() == outcomes
    assert lt.predict(lt.parse_rules(str(lt.to_rules(model))), rows).tolist() == outcomes


def test_saved_json_keeps_the_wording_of_text_that_now_asks(tmp_path):
    text = "# Ours\nif hue = red or `urgent` then stop  # At once\nelse go\n"
    lt.save(lt.parse_rules(text), path := tmp_path / "model.json")
    path.write_text(path.read_text().replace("`", ""))
    lt.save(lt.load(path), again := tmp_path / "model.rules")
    assert again.read_text() == text


@pytest.mark.parametrize("form", ["dnf", "cnf"])
@pytest.mark.parametrize("notation", ["plain", "symbols", "latex"])
@pytest.mark.parametrize("text", ["hue = red or `u`", 'hue != "a b" or `urgent` or x = false'])
def test_a_formula_with_a_boolean_after_a_value_parses_back(text, notation, form):
    model = lt.parse_rules(text)
    assert lt.equivalent(lt.parse_rules(lt.to_formula(model, form=form, notation=notation)), model)
