import csv
import random
from dataclasses import replace

import openpyxl
import pytest

import logictree as lt
from logictree.formats.decision_tables.from_model import table_of
from logictree.formats.decision_tables.sheet_writer import sheet_rows
from logictree.runtime.errors import ModelError
from tests.support.answers import answer
from tests.support.brute_force import all_rows
from tests.support.paths import DATA, EXAMPLES, case, needs_data
from tests.support.random_models import random_rules, random_schema, random_tree

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

SUFFIXES = [".csv", ".xlsx", ".md", ".dmn"]
TIMES_AND_RANKS = """
attribute band: {low < mid < high} default mid
attribute opens: time or missing
target grade: {c < b < a}
if band >= mid and opens < 09:30 then a else if count(band = low, opens is missing) >= 1 then b
else c
"""


def assert_loads_back(model, folder):
    for suffix in SUFFIXES:
        lt.save(model, folder / f"model{suffix}")
        back = lt.load(folder / f"model{suffix}")
        assert lt.equivalent(model, back), suffix
        assert back.schema.target == model.schema.target, suffix
        assert all(each == model.schema[name] for name, each in back.schema.items()), suffix


@pytest.mark.parametrize("seed", range(15))
def test_random_models_load_back(seed, tmp_path):
    rng = random.Random(seed)
    schema = random_schema(rng, awkward=seed % 3 > 0, classes=0 if seed % 5 == 0 else None)
    assert_loads_back(random_tree(rng, schema) if seed % 2 else random_rules(rng, schema), tmp_path)


@pytest.mark.parametrize("number", [5, 6, 9, 10, 11, 12, 13, 14, 24, 38, 39])
def test_awkward_cases_load_back(number, tmp_path):
    path = case(number)
    assert_loads_back(lt.load(path) if number > 37 else lt.learn(path, prune="none"), tmp_path)


def test_times_ranks_and_counts_load_back(tmp_path):
    assert_loads_back(lt.parse_rules(TIMES_AND_RANKS), tmp_path)


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(DATA.glob("tables/*.csv")), ids=lambda path: path.stem)
def test_learned_trees_load_back(path, tmp_path):
    assert_loads_back(lt.learn(path), tmp_path)


def test_values_that_a_typed_sheet_would_have_to_quote_load_back(tmp_path):
    text = 'if x in {hid, "over 18", "Jan 2 2024"} then Yes else if x = hId then yes else "a, b"'
    assert_loads_back(lt.parse_rules(text), tmp_path)


def test_text_never_becomes_a_formula(tmp_path):
    rules = lt.parse_rules(
        'attribute n: {-5, -3, 2}\nif `=A1` = "=1+1" and n in {-5, -3} then "@x"  # =HYPERLINK(1)\n'
        'else "+1+1"'
    )
    assert_loads_back(rules, tmp_path)
    cells = [
        c for row in csv.reader((tmp_path / "model.csv").read_text().splitlines()) for c in row
    ]
    assert not [cell for cell in cells if cell != "-" and cell.startswith(("=", "+", "-", "@"))]
    sheet = openpyxl.load_workbook(tmp_path / "model.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} <= {"s", "n"}


def test_annotations_are_passed_over(loaded):
    rules = lt.parse_rules("if x > 1 then a else b")
    table = replace(table_of([rules]), annotations={"rows": [3, 4], "x": ["<", ">"]})
    lines = [";".join("" if c is None else str(c) for c in row) for row in sheet_rows(table)]
    assert lt.equivalent(rules, loaded("\n".join(lines)))


def test_a_conflict_is_never_settled_by_order(tmp_path):
    with pytest.raises(ModelError, match="conflict"):
        lt.save(lt.parse_rules("if a then x\nif b then y\nelse z"), tmp_path / "model.dmn")


def test_an_edit_in_a_modeler_counts_for_more_than_our_declarations(tmp_path):
    path = tmp_path / "model.dmn"
    lt.save(lt.parse_rules("attribute x: number default 0\nif x < 5 then low else high"), path)
    path.write_text(path.read_text().replace("&lt;5, null", "&lt;5"))
    assert answer(lt.load(path), x=None) == "high"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(20), "restaurant.rules", "loans.rules"])
def test_an_independent_engine_agrees_with_predict(seed, tmp_path):
    engine = pytest.importorskip("pyDMNrules").DMN()
    rng = random.Random(seed)
    if isinstance(seed, str):
        model = lt.load(EXAMPLES / seed)
        drawn = list(lt.sample(model, 50, seed=0))
        rows = [{name: row[name] for name in model.schema} for row in drawn]
    else:
        schema = random_schema(rng, kinds=("category", "boolean", "number", "integer"))
        model = random_tree(rng, schema) if seed % 2 else random_rules(rng, schema)
        rows = rng.choices(all_rows(schema), k=40)
        # The engine cannot read the exponents of the doubles next to zero.
        rows = [row for row in rows if "e-324" not in str(row)]
        rows += [row | {rng.choice(list(row)): None} for row in rows[:15]]
    lt.save(model, tmp_path / "model.dmn")
    names = list(lt.load(tmp_path / "model.dmn").schema)
    assert engine.loadXML(str(tmp_path / "model.dmn")) == {}
    for row in rows:
        if (expected := answer(model, **row)) is not None:
            status, found = engine.decide({name: row[name] for name in names})
            assert status == {}, row
            result = (found[-1] if isinstance(found, list) else found)["Result"]
            assert result[model.schema.target.name] == expected, row
