import csv
import itertools
import math
import random
import warnings

import numpy as np
import pytest

import logictree as lt
from logictree.formats.pmml import document as pmml_document
from logictree.formats.pmml import read_pmml
from logictree.model.condition import anything
from tests.support.brute_force import GAP
from tests.support.paths import CASES, DATA, needs_data
from tests.support.pmml import compound, document, node, random_document, scored, simple
from tests.support.probes import promised_outcome

SPLIT = node("a", "<True/>", node("a", simple("x", "lessThan", 1)), node("b"))


def loaded(text):
    """The tree, once it has passed the checks that any tree from outside must."""
    return lt.Tree.from_networkx(read_pmml(text.encode(), "model.pmml").copy())


@needs_data
@pytest.mark.parametrize(
    ("name", "column", "chance"),
    [
        ("rpart-audit", "Adjusted", "Probability_1"),
        ("rpart-auto", "mpg", None),
        ("knime-audit", "Adjusted", "P (Adjusted=1)"),
        ("rapidminer-iris", "Species", "confidence(setosa)"),
    ],
)
def test_real_models_give_their_expected_predictions(name, column, chance):
    tree, rows = lt.load(DATA / f"pmml/{name}.pmml"), DATA / f"pmml/{name}.input.csv"
    with open(DATA / f"pmml/{name}.expected.csv", newline="") as stream:
        expected = list(csv.DictReader(stream))
    kind = str if chance else float
    assert lt.predict(tree, rows).tolist() == [kind(row[column]) for row in expected]
    if chance:
        chances = [float(row[chance]) for row in expected]
        assert lt.predict_proba(tree, rows)[:, 1] == pytest.approx(chances)


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 120))]
)
def test_random_documents_score_as_the_specification_says(seed):
    text = random_document(random.Random(seed))
    with warnings.catch_warnings(action="ignore"):
        tree = loaded(text)
    xs = [None, -1, 0, 0.05, 0.1, 0.1 + 1e-12, 0.5, math.nextafter(1, 0), 1, 1.5, 2, 3]
    for cells in itertools.product(xs, [None, -1, 0, 1, 2, 3], [None, *"abdef"]):
        row = dict(zip("xzc", cells, strict=True))
        expected, found = scored(text, row), promised_outcome(tree, row)
        if found is None:
            # Refusing is allowed only for a blank or an unlisted value, or an invalid row.
            assert expected is None or None in cells or row["c"] not in tree.schema["c"].values
        elif expected is not None or all(row[name] in anything(tree.schema[name]) for name in row):
            assert found == (expected or GAP), row


def test_a_null_prediction_for_blanks_alone_narrows_the_domain():
    tree = loaded(document(SPLIT, model='missingValueStrategy="nullPrediction"'))
    assert str(tree.schema) == "attribute x: number\ntarget y: {a, b}"


def answers(tree, rows):
    return lt.predict(tree, rows, unknown="skip").tolist()


def test_a_null_prediction_for_valid_rows_is_a_leaf_with_no_answer():
    text = document(node(1, "<True/>", node(2, simple("x", "lessThan", 1))))
    assert answers(loaded(text), {"x": [0, 1]}) == ["2", None]
    assert answers(loaded(text.replace("classification", "regression")), {"x": [0, 1]}) == [2, None]


def test_unlisted_values_that_get_an_answer_stay_in_the_domain():
    rows = {"c": ["b", "a", "a", "b"], "x": [9, 9, None, 1]}
    assert answers(lt.load(CASES / "33_narrowed.pmml"), rows) == ["B", "A", "A", None]


def test_letter_case_tells_values_apart():
    root = node("p", "<True/>", node("p", simple("x", "equal", "Salaried")), node("q"))
    tree = loaded(document(root, data='<DataField name="x" dataType="string"/>'))
    assert answers(tree, {"x": ["Salaried", "salaried"]}) == ["p", "q"]


@pytest.mark.parametrize(
    ("test", "cells"),
    [(simple("x", "equal", "a"), ["a", "b"]), (simple("x", "isNotMissing"), ["a", None])],
)
def test_a_domain_is_not_narrowed_if_nothing_would_test_it(test, cells):
    data = '<DataField name="x" optype="categorical" dataType="string"/>'
    tree = loaded(document(node("a", "<True/>", node("b", test)), data=data))
    assert answers(tree, {"x": cells}) == ["b", None]


def test_casts_are_read_through():
    tree = lt.load(CASES / "34_cast.pmml")
    assert len(tree.leaves) == 2
    assert lt.predict(tree, {"mass": [2.5, 2.5000001, 2.6]}).tolist() == ["no", "no", "yes"]


def test_a_stated_probability_comes_before_the_counts(tmp_path):
    lt.save(lt.load(CASES / "35_probability.pmml"), tmp_path / "saved.json")
    tree = lt.load(tmp_path / "saved.json")
    assert tree.nodes[0]["counts"] == (10, 90)
    assert lt.predict_proba(tree, {"x": [1]}).tolist() == [[0.8, 0.2]]


def test_rows_with_no_score_get_the_priors_or_the_default():
    root = node(1, "<True/>", node(2, simple("x", "lessThan", 1)))
    priors = '<TargetValue value="1" priorProbability=".25"/>'
    priors += '<TargetValue value="3" priorProbability=".75"/>'
    tree = loaded(document(root, extra=f"<Targets><Target>{priors}</Target></Targets>"))
    assert lt.predict(tree, {"x": [0, 1, None]}).tolist() == ["2", "3", "3"]
    assert lt.predict_proba(tree, {"x": [1]}).tolist() == [[0.25, 0, 0.75]]
    target = '<Target field="y" rescaleFactor="2"><TargetValue defaultValue="7"/></Target>'
    tree = loaded(document(root, regression=True, extra=f"<Targets>{target}</Targets>"))
    assert lt.predict(tree, {"x": [0, 1, None]}).tolist() == [4, 14, 14]


def test_ordinal_codes_are_in_their_listed_order():
    listed = "".join(f'<Value value="{value}"/>' for value in (3, 1, 2))
    data = f'<DataField name="x" optype="ordinal" dataType="integer">{listed}</DataField>'
    assert lt.predict(loaded(document(SPLIT, data=data)), {"x": [1, 2, 3]}).tolist() == [*"bba"]


def test_a_no_break_space_does_not_end_an_item():
    test = '<SimpleSetPredicate field="x" booleanOperator="isIn"><Array>a\xa0b c</Array>'
    root = node("p", "<True/>", node("p", test + "</SimpleSetPredicate>"), node("q"))
    tree = loaded(document(root, data='<DataField name="x" dataType="string"/>'))
    assert lt.predict(tree, {"x": ["a\xa0b", "a", "c"]}).tolist() == [*"pqp"]


def test_surrogates_are_followed_or_else_blanks_are_refused(monkeypatch):
    data = "".join(f'<DataField name="{name}" dataType="double"/>' for name in "uvwxz")
    mining = "".join(f'<MiningField name="{name}"/>' for name in "uvwxz")
    test = compound("surrogate", *(simple(name, "lessThan", 1) for name in "uvwxz"))
    text = document(node("a", "<True/>", node("a", test), node("b")), data=data, mining=mining)
    row = {"u": None, "v": None, "w": 0, "x": 5, "z": 5}
    assert lt.predict(loaded(text), [row]).tolist() == ["a"]
    monkeypatch.setattr(pmml_document, "MAX_ADDED_NODES", 0)
    with pytest.warns(lt.LogicTreeWarning, match="refuses rows with blanks"):
        assert loaded(text).schema["u"].nullable is False


@pytest.mark.parametrize(
    ("kind", "values", "test", "declared", "cells"),
    [
        (
            'optype="ordinal" dataType="string"',
            "low mid high",
            ("lessThan", "high"),
            "{low < mid < high}",
            ["mid", "high"],
        ),
        ('optype="categorical" dataType="double"', "1.0 2.0", ("equal", "1"), "{1, 2}", [1, 2]),
        ('optype="categorical" dataType="boolean"', "", ("equal", "1"), "boolean", [True, False]),
        ('optype="continuous" dataType="integer"', "", ("lessThan", "1.5"), "integer", [1, 2]),
        (
            'optype="continuous" dataType="time"',
            "",
            ("lessThan", "09:30:00"),
            "time",
            ["9:29", "9:30"],
        ),
        (
            'optype="ordinal" dataType="date"',
            "",
            ("lessThan", "2024-03-01"),
            "date",
            np.array(["2024-02-29", "2024-03-01"], "M8[D]"),
        ),
    ],
)
def test_each_type_of_field(kind, values, test, declared, cells):
    listed = "".join(f'<Value value="{value}"/>' for value in values.split())
    root = node("a", "<True/>", node("a", simple("x", *test)), node("b"))
    tree = loaded(document(root, data=f'<DataField name="x" {kind}>{listed}</DataField>'))
    assert str(tree.schema["x"]) == f"x: {declared} or missing"
    assert lt.predict(tree, {"x": cells}).tolist() == ["a", "b"]


def test_a_target_is_bounded_rescaled_and_rounded():
    steps = 'max="5" rescaleFactor="2" rescaleConstant=".5" castInteger="floor"'
    targets = f"<Targets><Target {steps}/></Targets>"
    root = SPLIT.replace('"a"', '"1.3"').replace('"b"', '"9"')
    tree = loaded(document(root, regression=True, extra=targets))
    assert lt.predict(tree, {"x": [0, 1]}).tolist() == [3, 10]


def test_a_node_with_no_score_takes_its_commonest_class():
    shares = '<ScoreDistribution value="a" recordCount="1"/>'
    shares += '<ScoreDistribution value="b" recordCount="3"/>'
    tree = loaded(document(f"<Node><True/>{shares}</Node>"))
    assert tree.nodes[0] == {"outcome": "b", "rows": 4, "counts": (1, 3)}


@pytest.mark.slow
def test_a_chain_of_any_depth():
    opening = "".join(
        f'<Node score="b"><True/>{node("a", simple("x", "lessThan", at))}' for at in range(1500)
    )
    assert loaded(document(opening + node("b") + "</Node>" * 1500)).depth == 1500


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_a_file_in_the_encoding_that_it_declares(encoding, tmp_path):
    declared = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n'
    (tmp_path / "m.pmml").write_bytes((declared + document(node("thé"))).encode(encoding))
    assert lt.load(tmp_path / "m.pmml").schema.classes == ("thé",)


DERIVED = '<LocalTransformations><DerivedField name="x"/></LocalTransformations>'
TRUNCATED = """<LocalTransformations><DerivedField name="n" dataType="integer">
<FieldRef field="x"/></DerivedField></LocalTransformations>"""
BAD_ARRAY = """<SimpleSetPredicate field="x" booleanOperator="isIn">
<Array n="2">1</Array></SimpleSetPredicate>"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE PMML [<!ENTITY e "a">]>' + document(node("&e;")), "entities"),
        (document(SPLIT)[:-9], "not well-formed"),
        ("<svg/>", "root svg"),
        (document(SPLIT).replace("TreeModel", "MiningModel"), "MiningModel"),
        (document(SPLIT, model='missingValueStrategy="weightedConfidence"'), "weightedConfidence"),
        (document(SPLIT, model='missingValueStrategy="aggregateNodes"'), "aggregateNodes"),
        (document(SPLIT, model='isScorable="false"'), "isScorable"),
        (document(SPLIT, extra=DERIVED), "DerivedField x"),
        (document(SPLIT.replace('"x"', '"n"'), extra=TRUNCATED), "cast from double to integer"),
        (document(SPLIT).replace("double", "dateTime"), "dateTime"),
        (document(SPLIT).replace("classification", "clustering"), "clustering"),
        (document(SPLIT, mining=""), "not an active field"),
        (document(SPLIT).replace('value="1"', 'value="one"'), '"one" is no double'),
        (document(SPLIT).replace("double", "string"), "an order on the categories"),
        (document(SPLIT, regression=True), "not a number"),
        (document(node("a", "<True/><Regression/>")), "Regression"),
        (document(node("a", "")), "0 predicates"),
        (document(node("a", BAD_ARRAY)), "n=2"),
        (document("<Node><True/></Node>"), "no score"),
        (
            document(
                node(
                    "a",
                    '<CompoundPredicate booleanOperator="or">' * 200 + "</CompoundPredicate>" * 200,
                )
            ),
            "limit",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_expressed_is_refused_by_name(text, message):
    with pytest.raises(lt.LogicTreeError, match=f"Cannot load model.pmml: .*{message}"):
        loaded(text)
