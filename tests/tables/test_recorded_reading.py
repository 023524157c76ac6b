"""A model reads new rows as its own table was read, in each form that it is saved in."""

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


@pytest.mark.parametrize("source", [TEXT, SHEET])
@pytest.mark.parametrize(("bound", "scale"), [(50, "points"), (0.5, "fraction")])
def test_no_scale_is_guessed_from_a_default(source, bound, scale):
    rules = lt.parse(f"attribute discount: number default {bound}\ndiscount > {bound}")
    with pytest.raises(lt.LogicTreeError, match="does not say their scale"):
        lt.predict(rules, source)
    assert lt.predict(rules, source, percent=scale).tolist()[:3] == [False, False, True]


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
        ("x,y\n900,a\n1.100,b\n2.000,b\n", {"decimal": ","}, ["as the model records"]),
        ("x,y\n02/01/2024,a\n01/02/2024,b\n01/03/2024,b\n", {"date_order": "dmy"}, ["records"]),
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
