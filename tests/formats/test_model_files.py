import io
import json
import random
import shutil
from datetime import date

import pytest

import logictree as lt
from benchmarks.rule_language import chain
from logictree.formats import model_files
from logictree.formats.registry import read_any_text
from logictree.model.tree import edges_in
from tests.support.paths import (
    CLASSIFICATION_TABLES,
    RESTAURANT,
    ROOT,
    TRUE_DECISION,
    case,
    needs_data,
    table,
)
from tests.support.random_models import random_rules, random_schema, random_tree

SAVED = ROOT / "tests" / "saved"


def reloaded(model, folder, suffix=".json"):
    lt.save(model, folder / f"model{suffix}")
    return lt.load(folder / f"model{suffix}")


def assert_same_tree(back, tree):
    assert back.graph == tree.graph
    assert dict(back.nodes(data=True)) == dict(tree.nodes(data=True))
    assert edges_in(back) == edges_in(tree)


def test_random_models_come_back_as_they_were(tmp_path):
    rng = random.Random(0)
    for _ in range(80):
        schema = random_schema(rng, awkward=True, classes=rng.choice([0, 2, 3]))
        tree, rules = random_tree(rng, schema), random_rules(rng, schema, sound=False)
        assert_same_tree(reloaded(tree, tmp_path), tree)
        back = reloaded(rules, tmp_path)
        assert str(back) == str(rules)
        assert [rule.line for rule in back.rules] == [rule.line for rule in rules.rules]


@pytest.mark.parametrize("number", [3, 5, 8, 9, 10, 11, 12, 14])
def test_a_learned_tree_keeps_its_counts_and_settings(number, tmp_path):
    tree = lt.learn(case(number), task="regression" if number == 8 else "auto")
    assert_same_tree(reloaded(tree, tmp_path), tree)
    assert lt.equivalent(reloaded(tree, tmp_path, ".rules"), tree)
    assert (tmp_path / "model.rules").read_text(encoding="utf-8") == str(lt.to_rules(tree))


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSIFICATION_TABLES)
def test_an_unpruned_tree_survives_each_form(name, tmp_path):
    tree = lt.learn(table(name), prune="none")
    assert_same_tree(reloaded(tree, tmp_path), tree)
    rules = lt.to_rules(tree, form="paths")
    assert str(reloaded(rules, tmp_path, ".rules")) == str(rules)


def test_a_pruned_tree_keeps_what_validation_chose(tmp_path):
    rng = random.Random(0)
    rows = [{"x": x / 2, "y": x + rng.gauss(0, 9) > 40} for x in range(80)]
    tree = lt.learn(rows)
    assert "validation" in tree.graph["learning"]
    assert_same_tree(reloaded(tree, tmp_path), tree)


def test_depth_is_no_obstacle(tmp_path):
    tree = chain(1_200)
    assert_same_tree(reloaded(tree, tmp_path), tree)


def test_json_remembers_what_was_not_declared(tmp_path):
    back = reloaded(lt.parse('attribute a: boolean\na and b = "\\ud800"'), tmp_path).schema
    assert [each.declared for each in (*back.attributes, back.target)] == [True, False, False]
    assert back["b"].values == ("\ud800",)


@pytest.mark.parametrize("suffix", [".json", ".rules", ".RULES"])
def test_rules_are_saved_with_their_gaps_and_conflicts(suffix, tmp_path):
    rules = lt.parse_rules("if x > 1 then a  # first\nif x > 2 then b")
    assert str(reloaded(rules, tmp_path, suffix)) == str(rules)


@pytest.mark.parametrize("name", ["tree-v1.json", "rules-v1.json", "rules-v1.rules"])
def test_files_of_version_1_still_open(name):
    model = lt.load(SAVED / name)
    usual = {"plan": "pro", "city": "Lyon", "seats": 5, "joined": date(2024, 3, 1), "late": False}
    changes = [
        ({"spend": 100.5}, "keep"),
        ({"spend": 100.4}, "call"),
        ({"spend": None}, "call"),
        ({"spend": 0, "plan": "free"}, "drop"),
        ({"spend": 0, "plan": "free", "city": "Oslo"}, "call"),
        ({"spend": 200, "seats": 2}, "call"),
        ({"spend": 200, "joined": date(2024, 2, 29), "late": True}, "drop"),
    ]
    rows = [usual | change for change, _ in changes]
    assert list(lt.predict(model, rows)) == [outcome for _, outcome in changes]
    assert str(model.schema["seats"]) == "seats: integer from 1 to 500 default 1"


def test_learned_trees_of_version_1_still_open():
    tree = lt.load(SAVED / "learned-v1.json")
    assert (len(tree.leaves), tree.nodes[0]["counts"]) == (8, (6, 6))
    assert tree.graph["learning"]["criterion"] == "entropy"
    assert lt.equivalent(tree, lt.learn(RESTAURANT, unknown="default"))
    regression = lt.load(SAVED / "regression-v1.json")
    assert regression.nodes[0]["variance"] == 0.0625
    assert regression.nodes[1]["outcome"] == 4000000000.25


def test_files_of_version_2_keep_weights_and_probabilities():
    tree = lt.load(SAVED / "weights-v2.json")
    assert [tree.nodes[0][label] for label in ("samples", "rows", "counts")] == [4, 8, (2.5, 5.5)]
    assert tree.graph["learning"]["increasing"] == ["band"]
    chances = lt.predict_proba(tree, {"band": ["low", "high"]})[:, 1]
    assert chances.tolist() == pytest.approx([5 / 16, 13 / 16])


@pytest.mark.parametrize("name", ["reading-v2.json", "reading-v2.rules"])
def test_files_of_version_2_keep_how_columns_were_read(name):
    schema = lt.load(SAVED / name).schema
    assert {name: each.reading.settings() for name, each in schema.items()} == {
        "discount": {"percent": "points", "missing": ("-999", "none"), "decimal": ","},
        "mass": {"unit": "kg", "separator": ":", "header": False, "columns": 5},
        "day": {"date_order": "dmy"},
        "gene": {"keep_case": True},
    }


@pytest.mark.parametrize("name", ["assumed-v2.json", "assumed-v2.rules"])
def test_files_of_version_2_keep_an_assumption_and_read_0_and_1_as_booleans(name):
    rules = lt.load(SAVED / name)
    assert str(rules).startswith("# Assumes that every input meets: A implies B\n")
    assert lt.predict(rules, {"A": [0, 1]}).tolist() == [False, True]


@pytest.mark.parametrize(
    ("node", "change", "message"),
    [
        (0, {"rows": 13}, "counts of node 0 do not add up"),
        (1, {"rows": 1e308, "counts": [1e308, 0]}, "no table could give"),
        (0, {"rows": 14, "counts": [7, 7]}, "rows of node 0 are not the sum"),
        (0, {"counts": [5, 7]}, "counts of node 0 are not the sum"),
    ],
)
def test_counts_that_contradict_each_other_are_refused(node, change, message, tmp_path):
    document = json.loads((SAVED / "learned-v1.json").read_text("utf-8"))
    document["nodes"][node] |= change
    (tmp_path / "model.json").write_text(json.dumps(document), "utf-8")
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.load(tmp_path / "model.json")


def places_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places_in(member, (*path, key))


@pytest.mark.parametrize("name", ["tree-v1.json", "rules-v1.json", "reading-v2.json"])
def test_any_one_wrong_value_is_refused_or_gives_a_sound_model(name):
    text, refused = (SAVED / name).read_text(encoding="utf-8"), 0
    for *path, key in list(places_in(json.loads(text)))[1:]:
        for wrong in [None, True, -1, 10**400, "x", [[]], {}]:
            document = holder = json.loads(text)
            for step in path:
                holder = holder[step]
            holder[key] = wrong
            try:
                (model,) = read_any_text(json.dumps(document).encode(), "m")
            except lt.LogicTreeError:
                refused += 1
            else:
                assert str(model.schema)
    assert refused > 300


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 4', "newer logictree, in format version 4"),
        ('"version": 1', '"version": "1"', "no format version"),
        ('"format": "logictree"', '"format": "other"', "not a model that logictree saved"),
        ('"nullable"', '"nulable"', "not a known key. Did you mean nullable?"),
        ('"outcome": "keep"', '"outcome": "kept"', "damaged. kept is not an outcome"),
        ('"parent": 0', '"parent": 99', "damaged. In node 1: Its parent"),
        (', "missing": true', "", "No edge out of node"),
        ('"low": 1', '"low": NaN', "a value that no model has"),
        ('"low": 1', '"low": ' + "[" * 100_000, "damaged"),
        ('"kind": "tree",', '"kind": "tree"', "not valid JSON at line 5, column 3"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_or_newer_file(old, new, message, tmp_path):
    path = tmp_path / "model.json"
    path.write_text((SAVED / "tree-v1.json").read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(lt.LogicTreeError) as raised:
        lt.load(path)
    assert str(raised.value).startswith(str(path))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b"", "is empty"),
        ("a.json", b'{"format": "logictree", "nodes": [', "ends too soon"),
        ("a.json", b"[1]", "not a model"),
        ("a.rules", "a and\nb = thé".encode("latin-1"), "not UTF-8 text at line 2"),
        ("a.rules", "a and b".encode("utf-16"), "not UTF-8"),
        ("a.csv", b"a,b\n", "use learn"),
    ],
)
def test_a_file_that_holds_no_model(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.load(tmp_path / name)


def test_a_path_that_is_wrong(tmp_path):
    shutil.copy(TRUE_DECISION, tmp_path / "policy.rules")
    rules = lt.load(tmp_path / "policy.rules")
    for call, message in [
        (lambda: lt.load(tmp_path / "polcy.rules"), "Did you mean policy.rules"),
        (lambda: lt.load(tmp_path), "directory"),
        (lambda: lt.load("a and b"), "For a formula"),
        (lambda: lt.load(None), "Expected the path"),
        (lambda: lt.save(rules, tmp_path / "a.jpg"), "suffix must be"),
        (lambda: lt.save(rules, tmp_path / "no" / "a.json"), "Cannot write"),
        (lambda: lt.save("a.json", rules), "Expected a Tree"),
    ]:
        with pytest.raises(lt.LogicTreeError, match=message):
            call()


def test_a_model_too_large_to_load_is_not_saved(tmp_path, monkeypatch):
    path = tmp_path / "model.json"
    lt.save(lt.parse("a"), path)
    before = path.read_bytes()
    monkeypatch.setattr(model_files, "MAX_MODEL_BYTES", len(before))
    with pytest.raises(lt.LimitError):
        lt.save(lt.parse("a and b"), path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]
    assert len(lt.load(path)) == 3
    path.write_bytes(before + b" ")
    with pytest.raises(lt.LimitError):
        lt.load(path)


@pytest.mark.parametrize("name", ["tree-v1.json", "rules-v1.rules"])
def test_standard_input_is_told_by_its_content(name, monkeypatch):
    content = b"\xef\xbb\xbf\r\n" + (SAVED / name).read_bytes()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    (model,) = model_files.load_outputs("-")
    assert lt.equivalent(model, lt.load(SAVED / name))


@pytest.mark.parametrize("name", ["computed-v3.rules", "computed-v3.json"])
def test_files_of_version_3_still_open(name):
    model = lt.load(SAVED / name)
    emails = ["a@x.example"] * 3 + ["A@TEST.example"]
    rows = {"debt": [45, 46, 1, 1], "income": [100, 100, 0, 100], "email": emails}
    assert list(lt.predict(model, rows, "skip")) == ["approve", "decline", None, "decline"]
    assert model.schema.positive == "decline"


def test_an_ensemble_of_version_3_still_opens():
    assert list(lt.predict(lt.load(SAVED / "ensemble-v3.json"), {"x0": [2, 3]})) == ["a", "b"]


def test_a_constraint_of_version_2_stays_about_the_class_that_was_last(tmp_path):
    tree = reloaded(lt.load(SAVED / "monotone-v2.json"), tmp_path)
    assert tree.schema.positive == "paid"
    assert lt.verify(tree, decreasing=["debt"]).holds
    assert list(lt.predict(tree, {"debt": [1, 3]})) == ["paid", "default"]
