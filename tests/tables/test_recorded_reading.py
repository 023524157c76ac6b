"""A model reads new rows as its own table was read, in each form that it is saved in."""

import json
import warnings

import pytest

import logictree as lt
from tests.support.paths import ROOT
from tests.tables.helpers import csv_rows, noted

TEXT, SHEET = (ROOT / "tests" / "cases" / f"25_percent.{kind}" for kind in ("csv", "xlsx"))
SOLD = [row[1] for row in csv_rows(TEXT.read_text())[1:]]


@pytest.fixture(params=[".json", ".rules"])
def learned(request, tmp_path):
    def learn_save_and_load(data, **options):
        with warnings.catch_warnings(action="ignore"):
            lt.save(lt.learn(data, **options), tmp_path / f"model{request.param}")
        return lt.load(tmp_path / f"model{request.param}")

    return learn_save_and_load


@pytest.mark.parametrize("source", [TEXT, SHEET])
def test_a_sheet_and_its_export_have_one_scale(source, learned):
    model = learned(source)
    assert lt.predict(model, TEXT).tolist() == lt.predict(model, SHEET).tolist() == SOLD
    assert lt.predict(model, TEXT, numeric="discount").tolist() == SOLD
    with pytest.raises(lt.LogicTreeError, match=r"look like the other scale.*percent="):
        lt.predict(model, {"discount": [35, 80]})
    assert lt.predict(model, {"discount": [35, 80]}, percent="points").tolist() == ["no", "yes"]
    assert lt.predict(model, {"discount": [35]}, percent="fraction").tolist() == ["yes"]


@pytest.mark.parametrize("options", [{"numeric": "discount"}, {"percent": "points"}])
def test_points_are_kept(options, learned):
    model = learned(TEXT, **options)
    assert lt.predict(model, TEXT).tolist() == lt.predict(model, SHEET).tolist() == SOLD
    assert lt.predict(model, {"discount": [35, 80]}).tolist() == ["no", "yes"]
    with pytest.raises(lt.LogicTreeError, match="look like the other scale"):
        lt.predict(model, {"discount": [0.35, 0.8]})


@pytest.mark.parametrize(
    ("source", "bound", "scale"),
    [(TEXT, 50, "points"), (SHEET, 50, "points"), (TEXT, 0.5, "fraction")],
)
def test_no_scale_is_guessed_from_a_default(source, bound, scale):
    rules = lt.parse(f"attribute discount: number default {bound}\ndiscount > {bound}")
    with pytest.raises(lt.LogicTreeError, match="does not say their scale"):
        lt.predict(rules, source)
    assert lt.predict(rules, source, percent=scale).tolist()[:3] == [False, False, True]


def stored(path, attribute, cut):
    """A tree as version 2 saved it, which gives a up to the cut and b above it."""
    sides = {"a": [None, cut], "b": [cut, None]}
    leaves = [{"parent": 0, "condition": {"ranges": [s]}, "outcome": o} for o, s in sides.items()]
    document = {"format": "logictree", "version": 2, "kind": "tree", "attributes": [attribute]}
    document["target"] = {"name": "y", "kind": "category", "values": ["a", "b"]}
    document["nodes"] = [{"attribute": attribute["name"]}, *leaves]
    path.write_text(json.dumps(document))
    return lt.load(path)


def test_a_stored_model_keeps_its_answers_on_numbers(tmp_path):
    share = stored(tmp_path / "m.json", {"name": "discount", "kind": "number", "default": 0.4}, 0.5)
    assert lt.predict(share, SHEET).tolist()[:3] == ["a", "a", "b"]
    growth = {"name": "x", "kind": "number", "default": 2.1, "reading": {"percent": "fraction"}}
    assert lt.predict(stored(tmp_path / "m.json", growth, 2), {"x": [1.8, 3]}).tolist() == [*"ab"]


@pytest.mark.parametrize(("cut", "answers"), [("2059-09-13", "aab"), ("1959-09-13", "bab")])
def test_a_stored_model_keeps_the_century_that_it_learned(cut, answers, saved, tmp_path):
    model = stored(tmp_path / "m.json", {"name": "born", "kind": "date"}, cut)
    rows = saved("born\n14/03/85\n14/03/58\n14/03/60\n")
    assert lt.predict(model, rows).tolist() == list(answers)
    assert lt.predict(lt.parse(str(lt.to_rules(model))), rows).tolist() == list(answers)


def test_a_stored_model_that_shows_no_century_asks(saved, tmp_path):
    model = stored(tmp_path / "m.json", {"name": "born", "kind": "date"}, "2024-09-18")
    assert lt.predict(model, saved("born\n14/03/85\n14/03/25\n")).tolist() == ["a", "b"]
    with pytest.raises(lt.LogicTreeError, match=r"14/03/60.*1900s.*last_year 2068"):
        lt.predict(model, saved("born\n14/03/85\n14/03/60\n"))


def test_rules_that_give_no_scale_are_asked_for_one(saved):
    path = saved("x\n15%\n35%\n")
    with pytest.raises(lt.LogicTreeError, match=r"percent=.*read with percent fraction"):
        lt.predict(lt.parse_rules("x > 20"), path)
    assert lt.predict(lt.parse_rules("x > 20"), path, numeric="x").tolist() == [False, True]
    declared = lt.parse_rules("attribute x: number read with percent fraction\nx > 0.2")
    assert lt.predict(declared, path).tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "options", "notes"),
    [
        ("x,y\n-999,a\n1,b\n-1000,b\n", {"missing": -999}, []),
        ("x,y\nunknown,a\n1,b\n2,b\n", {"missing": "unknown"}, []),
        ("x,y\n1 kg,a\n2 kg,b\n3 kg,b\n", {"numeric": "x"}, []),
        ("x,y\n900,a\n1.100,b\n2.000,b\n", {"decimal": ","}, []),
        ("x,y\n02/01/2024,a\n01/02/2024,b\n01/03/2024,b\n", {"date_order": "dmy"}, []),
        ("x:y\n1:a\n2:b\n3:b\n", {"separator": ":"}, []),
        ("1,a\n2,b\n3,b\n", {"header": False}, ["no header"]),
    ],
)
def test_no_option_needs_repeating(text, options, notes, learned, saved):
    path = saved(text)
    model = learned(path, **options)
    with noted(*notes):
        assert lt.predict(model, path).tolist() == ["a", "b", "b"]


def test_letter_case_that_was_kept_stays_kept(learned, saved):
    model = learned(saved("x,y\nred,a\nblue,b\nblue,b\n"), keep_case=True)
    assert lt.predict(model, {"x": ["red", "RED"]}, unknown="skip").tolist() == ["a", None]


def test_columns_with_no_header_never_shift(learned, saved):
    model = learned(saved("a,1,5\nb,2,5\nb,3,5\n"), header=False, target="x0")
    with pytest.raises(lt.LogicTreeError, match=r"had 3.*Add a header"):
        lt.predict(model, saved("1,5\n"), header=False)
    assert lt.predict(model, saved("x1,x2\n1,5\n")).tolist() == ["a"]


def test_a_comparison_says_when_the_scales_differ():
    points, fraction = (
        lt.parse_rules(f"attribute x: number read with percent {scale}\nx > 0.5")
        for scale in ("points", "fraction")
    )
    with pytest.raises(lt.LogicTreeError, match=r"percent points in the first.*fraction"):
        lt.equivalent(points, fraction)
