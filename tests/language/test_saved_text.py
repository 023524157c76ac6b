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
