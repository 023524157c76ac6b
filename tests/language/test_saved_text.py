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


@pytest.mark.parametrize(
    ("declaration", "cut"),
    [("attribute born: date default 1992-03-23", "2024-09-18"), ("", "2055-01-01")],
)
def test_rules_that_may_rest_on_the_old_century_ask(tmp_path, declaration, cut):
    (table := tmp_path / "born.csv").write_text("born\n14/03/60\n")

    def answer(head, cut=cut):
        return lt.predict(lt.parse(f"{head}\nborn > {cut}"), table).item()

    with pytest.raises(lt.LogicTreeError, match="read with last_year 2068"):
        answer(declaration)
    declared = declaration or "attribute born: date"
    assert answer(f"{declared} read with last_year 2068") is True
    assert answer(f"{declared} read with last_year 2049") is False
    assert answer("", "1970-01-01") is False
