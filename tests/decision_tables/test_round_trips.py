import csv
import itertools
import random
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest

import logictree as lt
from logictree.formats.decision_tables.from_model import table_of
from logictree.formats.decision_tables.sheet_writer import sheet_rows
from logictree.runtime.errors import ModelError
from tests.support.answers import answer
from tests.support.brute_force import all_rows, as_table
from tests.support.paths import CASES, DATA, EXAMPLES, case, needs_data
from tests.support.random_models import (
    random_computed_schema,
    random_rules,
    random_schema,
    random_tree,
)

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

SLOW = pytest.mark.slow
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
        assert back.schema.positive == model.schema.positive, suffix
        for column in back.schema.columns:
            own = model.schema[column.name]
            assert (column, column.reading) == (own, own.reading), suffix


@pytest.mark.parametrize("seed", range(15))
def test_random_models_load_back(seed, tmp_path):
    rng = random.Random(seed)
    schema = random_schema(rng, awkward=seed % 3 > 0, classes=0 if seed % 5 == 0 else None)
    assert_loads_back(random_tree(rng, schema) if seed % 2 else random_rules(rng, schema), tmp_path)


@pytest.mark.parametrize("number", [5, 6, 9, 10, 11, 12, 13, 14, 24, 38, 39])
@pytest.mark.slow
def test_awkward_cases_load_back(number, tmp_path):
    path = case(number)
    assert_loads_back(lt.load(path) if number > 37 else lt.learn(path, prune="none"), tmp_path)


@pytest.mark.parametrize("seed", [*range(3), *(pytest.param(n, marks=SLOW) for n in range(3, 40))])
def test_computed_attributes_load_back(seed, tmp_path):
    rng = random.Random(seed)
    model = random_rules(rng, schema := random_computed_schema(rng))
    rows = as_table(schema, all_rows(schema))
    for suffix in (".md", ".dmn"):
        lt.save(model, tmp_path / f"model{suffix}")
        back = lt.load(tmp_path / f"model{suffix}")
        assert lt.predict(back, rows).tolist() == lt.predict(model, rows).tolist(), suffix


@pytest.mark.parametrize("unknown", ["error", "default"])
def test_a_marker_for_blanks_is_written_in_every_form(unknown, tmp_path):
    tree = lt.learn(case(48), missing=["-999"], prune="none", unknown=unknown, positive="refer")
    assert_loads_back(tree, tmp_path)
    for suffix in SUFFIXES:
        assert answer(lt.load(tmp_path / f"model{suffix}"), debt=-999) == "refer"


@pytest.mark.parametrize(
    ("declaration", "test", "marker"),
    [
        ("number or missing", "x < 5", -999),
        ("integer from 0 to 99 default 1", "x < 5", 99),
        ("{a, b} or missing", "x != a", "zz"),
        ("{a, b, ...} or missing", "x = a or x is missing", "zz"),
        ("{a, b} default b", "x = a", "zz"),
        ("number", "x < 5", -999),
    ],
)
def test_an_engine_reads_a_marker_as_predict_does(declaration, test, marker, tmp_path, loaded):
    rules = lt.parse_rules(
        f'attribute x: {declaration} read with missing "{marker}"\nif {test} then p else q'
    )
    assert_loads_back(rules, tmp_path)
    # Without our own attributes, the file says only what an engine sees.
    text = (tmp_path / "model.dmn").read_text().replace("urn:logictree:dmn", "urn:other")
    assert answer(loaded(text, ".dmn"), x=marker) == answer(rules, x=marker)


def test_arithmetic_in_floats_is_not_handed_to_an_engine(loaded, tmp_path):
    rules = loaded("def big(a: float, b: float):\n    return a + b > 0.3\n", ".py")
    with pytest.raises(lt.LogicTreeError, match="a DMN engine uses decimals"):
        lt.save(rules, tmp_path / "big.dmn")


def test_a_policy_with_ratios_loads_back(tmp_path):
    assert_loads_back(lt.load(case(53)), tmp_path)
    assert "let dti = debt / income" in str(lt.load(tmp_path / "model.dmn"))


def test_figures_follow_the_positive_class_and_count_unanswered_rows(tmp_path):
    tree = lt.learn(case(49), positive="default", class_weight="balanced")
    data = {"debt": [10, 90, 90, None], "status": ["paid", "default", "paid", "paid"]}
    lt.save(tree, tmp_path / "model.csv", data=data)
    *_, high, _, unanswered = csv.DictReader((tmp_path / "model.csv").read_text().splitlines())
    assert (high["status"], high["rate(default)"]) == ("default", "0.5")
    assert float(high["interval_low"]) < 0.5 < float(high["weighted p(default)"])
    assert (unanswered["rows"], unanswered["share"]) == ("1", "0.25")
    assert lt.equivalent(tree, lt.load(tmp_path / "model.csv"))


def test_outputs_with_their_own_dont_cares_share_their_rows(cli, tmp_path):
    (path := tmp_path / "in.csv").write_text("D1,D0,A,V\n0,0,x,0\n0,1,0,1\n1,x,1,1\n")
    lines = cli("export", path, "--outputs", "A,V", "--to", "csv").out.splitlines()
    assert [line.split(",", 1)[1].replace("'", "") for line in lines[4:]] == [
        "false,true,false,true",
        "true,-,true,true",
        "false,false,-,false",
    ]


@pytest.mark.parametrize(
    ("declaration", "expression", "cell"),
    [
        ("{Banned, ...}", "lower case(role)", '"Banned", "banned"'),
        ("{Banned, guest} default guest", "lower case(role)", '"Banned", "banned"'),
        ("{Banned, ...} read with keep_case true", "role", '"Banned"'),
        ("{Banned, guest}", "role", '"Banned"'),
    ],
)
def test_an_engine_takes_no_other_letter_case_for_another_value(
    declaration, expression, cell, tmp_path
):
    rules = lt.parse_rules(f"attribute role: {declaration}\nif role = Banned then deny else allow")
    assert_loads_back(rules, tmp_path)
    root = ElementTree.parse(tmp_path / "model.dmn")
    assert root.findtext(".//{*}inputExpression/{*}text") == expression
    assert root.findtext(".//{*}inputEntry/{*}text") == cell


def test_dont_cares_load_back(tmp_path):
    assert_loads_back(lt.load(CASES / "57_dont_care.csv"), tmp_path)
    for suffix in SUFFIXES:
        assert lt.to_formula(lt.load(tmp_path / f"model{suffix}")) == "not R"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_word_that_may_be_a_column_stops_the_export(suffix, tmp_path):
    with pytest.raises(lt.LogicTreeError, match="`reviewer`"):
        lt.save(lt.load(case(42)), tmp_path / f"model{suffix}")


def test_each_decision_has_its_own_id_and_a_time_to_live(tmp_path):
    decisions = []
    for text in ("x > 1", "x > 2", "x > 1"):
        lt.save(lt.parse_rules(text), tmp_path / "model.dmn")
        decisions.append(ElementTree.parse(tmp_path / "model.dmn").find("{*}decision"))
    assert decisions[0].get("id") == decisions[2].get("id") != decisions[1].get("id")
    assert decisions[0].get("{http://camunda.org/schema/1.0/dmn}historyTimeToLive") == "180"


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("name", ["policy", "bits"])
def test_tables_that_an_earlier_release_wrote_open_whole(name, suffix):
    saved = Path(__file__).with_name("saved")
    model, back = lt.load(saved / f"{name}.rules"), lt.load(saved / f"{name}{suffix}")
    assert back.schema == model.schema
    assert lt.equivalent(model, back)


def test_times_ranks_and_counts_load_back(tmp_path):
    assert_loads_back(lt.parse_rules(TIMES_AND_RANKS), tmp_path)


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(DATA.glob("tables/*.csv")), ids=lambda path: path.stem)
def test_learned_trees_load_back(path, tmp_path):
    assert_loads_back(lt.learn(path), tmp_path)


def test_values_that_a_typed_sheet_would_have_to_quote_load_back(tmp_path):
    text = 'if x in {"hid", "over 18", "Jan 2 2024"} then "Yes" else if x = "hId" then "yes"'
    text += ' else "a, b"'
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


@pytest.mark.slow
def test_an_independent_engine_computes_as_predict_does(tmp_path):
    engine = pytest.importorskip("pyDMNrules").DMN()
    feel, model = pytest.importorskip("pySFeel").SFeelParser(), lt.load(case(53))
    lt.save(model, tmp_path / "model.dmn")
    inputs = ElementTree.parse(tmp_path / "model.dmn").findall(".//{*}input")
    assert engine.loadXML(str(tmp_path / "model.dmn")) == {}
    for debt, loan, score in itertools.product([45, 46], [80, 81, 101], [619, 700]):
        row = {"debt": debt, "income": 100, "loan": loan, "price": 100, "score": score}
        # This engine takes an expression for a name, so its own FEEL evaluator works each out.
        for name, value in row.items():
            feel.sFeelParse(f"{name} <- {value}")
        computed = {e.get("label"): feel.sFeelParse(e.findtext(".//{*}text"))[1] for e in inputs}
        status, found = engine.decide(computed)
        result = (found[-1] if isinstance(found, list) else found)["Result"]
        assert (status, result["outcome"]) == ({}, answer(model, **row))
