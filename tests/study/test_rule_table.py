"""Rule tables, refitting and cut-offs, against counts taken one row at a time."""

import csv
import io
import math
import random
import statistics

import numpy as np
import openpyxl
import pytest

import logictree as lt
from tests.support.brute_force import all_rows, holds
from tests.support.paths import RESTAURANT
from tests.support.random_models import random_outcome, random_rules, random_schema, random_tree

POLICY = "if a or b and x > 5 then yes\nif x > 8 then yes\nelse no"
ROWS = {
    "a": [True, True, False, False, False, False],
    "b": [False, True, True, False, False, False],
    "x": [9, 1, 6, 9, 2, 3],
    "y": ["yes", "no", "yes", "no", "no", "yes"],
}


def model_and_rows(seed):
    rng = random.Random(seed)
    schema = random_schema(rng, classes=0 if seed % 5 == 0 else None)
    model = random_tree(rng, schema) if seed % 2 else random_rules(rng, schema)
    rows = [row | {"y": random_outcome(rng, schema)} for row in rng.choices(all_rows(schema), k=60)]
    return model, rows


def first_rules(model, rows):
    rules = (lt.to_rules(model, "paths") if isinstance(model, lt.Tree) else model).rules
    return [
        next((at for at, rule in enumerate(rules, 1) if holds(rule.formula, row)), len(rules) + 1)
        for row in rows
    ]


@pytest.mark.parametrize("seed", range(20))
def test_each_row_counts_under_the_first_rule_that_takes_it(seed):
    model, rows = model_and_rows(seed)
    table, numbers = lt.rule_table(model, rows), first_rules(model, rows)
    assert [line["id"] for line in table] == list(range(1, len(table) + 1))
    assert lt.rule_table(model) == [
        {k: line[k] for k in ("id", "rule", "outcome")} for line in table
    ]
    assert sum(line["rows"] for line in table) == len(rows)
    for line in table:
        own = [row["y"] for row, at in zip(rows, numbers, strict=True) if at == line["id"]]
        assert (line["rows"], line["share"]) == (len(own), len(own) / len(rows))
        if not own:
            assert line.get("precision") is line.get("lift") is line.get("mean") is None
        elif model.schema.is_regression:
            squares = [(each - line["outcome"]) ** 2 for each in own]
            assert line["mean"] == pytest.approx(statistics.mean(own))
            assert line["rmse"] == pytest.approx(math.sqrt(statistics.mean(squares)))
        else:
            usual = sum(row["y"] == line["outcome"] for row in rows) / len(rows)
            assert line["precision"] == own.count(line["outcome"]) / len(own)
            assert line["lift"] == pytest.approx(line["precision"] / usual)


@pytest.mark.parametrize("seed", range(20))
def test_refit_keeps_the_decision_and_counts_the_rows(seed, tmp_path):
    model, rows = model_and_rows(seed)
    lt.save(lt.refit(model, rows), tmp_path / "tree.json")
    tree, answers = lt.load(tmp_path / "tree.json"), [row["y"] for row in rows]
    assert lt.equivalent(tree, model)
    if model.schema.is_regression:
        assert tree.nodes[0]["mean"] == pytest.approx(statistics.mean(answers))
        assert tree.nodes[0]["variance"] == pytest.approx(statistics.pvariance(answers))
    else:
        assert tree.nodes[0]["counts"] == tuple(map(answers.count, tree.schema.classes))
    numbers = first_rules(tree, rows)
    assert all(line["rows"] == numbers.count(line["id"]) for line in lt.rule_table(tree))
    assert lt.rule_table(tree, rows).psi == 0


def test_refit_on_the_training_rows_gives_the_learned_counts():
    tree = lt.learn(RESTAURANT, prune="none")
    assert dict(lt.refit(tree, RESTAURANT).nodes(data=True)) == dict(tree.nodes(data=True))


def test_a_class_that_the_model_never_gives_is_counted():
    with pytest.warns(lt.LogicTreeWarning, match="never gives refer"):
        tree = lt.refit(lt.parse_rules(POLICY), ROWS | {"y": ["refer", *ROWS["y"][1:]]})
    assert (tree.schema.classes, tree.nodes[0]["counts"]) == (("no", "refer", "yes"), (3, 1, 2))


@pytest.mark.parametrize("new_classes", ["AA", "AB", "zz"])
def test_new_classes_leave_the_training_precision_alone(new_classes):
    tree = lt.learn({"x": list("aaaabbbb"), "y": list("mmmnnnnn")})
    with pytest.warns(lt.LogicTreeWarning, match="never gives"):
        table = lt.rule_table(tree, {"x": list("abab"), "y": list("mn" + new_classes)})
    assert [line["training_precision"] for line in table] == [0.75, 1]
    assert [line["precision"] for line in table] == [0.5, 0.5]


def test_drift_needs_no_answers():
    old = {"x": [1] * 6 + [5] * 3 + [9], "y": [*"aaaaabbbbc"]}
    tree = lt.refit(
        lt.parse_rules("target y: {a, b, c}\nif x < 3 then a else if x < 7 then b else c"), old
    )
    with pytest.warns(lt.LogicTreeWarning, match="Only the rows are counted"):
        table = lt.rule_table(tree, {"x": [1] * 5 + [5] * 15})
    shares = [(0.6, 0.25), (0.3, 0.75), (0.1, 0.5 / 20)]
    assert table.psi == pytest.approx(sum((q - p) * math.log(q / p) for p, q in shares))
    assert [(each["training_share"], each["share"]) for each in table] == [*shares[:2], (0.1, 0)]
    assert "precision" not in table[0]


@pytest.mark.parametrize("cutoff", [0, 0.25, 1 / 3, 0.5, 1])
@pytest.mark.parametrize("seed", [1, 3, 7, 9, 11])
def test_relabel_gives_the_last_class_from_the_cutoff_up(seed, cutoff):
    model, rows = model_and_rows(seed)
    tree = lt.refit(model, rows)
    relabelled, shares = lt.relabel(tree, cutoff), lt.predict_proba(tree, rows)
    is_last = lt.predict(relabelled, rows) == tree.schema.classes[-1]
    assert is_last.tolist() == (shares[:, -1] >= cutoff).tolist()
    assert np.array_equal(lt.predict_proba(relabelled, rows), shares)


@pytest.mark.parametrize("cutoff", [-0.1, 10, math.nan, "0.5", None])
def test_a_cutoff_is_a_probability(cutoff):
    with pytest.raises(lt.LogicTreeError, match="cutoff"):
        lt.relabel(lt.refit(lt.parse_rules(POLICY), ROWS), cutoff)


@pytest.mark.filterwarnings("error::logictree.LogicTreeWarning")
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".md", ".dmn"])
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_a_table_with_figures_loads_back_without_a_note(seed, suffix, tmp_path):
    model, rows = model_and_rows(seed)
    model = lt.refit(model, rows[:30]) if seed % 2 else model
    lt.save(model, tmp_path / f"rules{suffix}", data=rows)
    assert lt.equivalent(lt.load(tmp_path / f"rules{suffix}"), model)


def test_dmn_has_the_figures_in_its_descriptions(tmp_path):
    lt.save(lt.parse_rules(POLICY), tmp_path / "rules.dmn", data=ROWS)
    text = (tmp_path / "rules.dmn").read_text()
    assert "<description>id 3, rows 2, share 0.3333, precision 0.5, lift 1, " in text
    assert "<annotation" not in text


def test_figures_stand_once_for_a_rule_of_several_rows(cli, tmp_path):
    data = "\n".join(",".join(map(str, row)) for row in [ROWS, *zip(*ROWS.values(), strict=True)])
    done = cli("export", "-e", POLICY, "--to", "csv", "--data", "-", stdin=data)
    lines = list(csv.DictReader(io.StringIO(done.out)))[2:]
    found = [(line["id"], line["rows"], line["precision"]) for line in lines]
    assert found == [("1", "3", "0.6667"), ("1", "", ""), ("2", "1", "0"), ("3", "2", "0.5")]


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_a_workbook_has_figures_as_numbers_and_text_as_text(tmp_path):
    rules = lt.parse_rules('if `=A1` > 1 and rows > 0 then "=1+1" else "@x"')
    data = {"=A1": [0, 2, 3], "rows": [1, 1, 1], "y": ["@x", "@x", "=1+1"]}
    lt.save(rules, tmp_path / "rules.xlsx", data=data)
    book = openpyxl.load_workbook(tmp_path / "rules.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n"}
    assert [*book["Summary"].values][4][:7] == (
        1,
        str(rules.rules[0].formula),
        "=1+1",
        2,
        2 / 3,
        0.5,
        1.5,
    )
    assert lt.equivalent(lt.load(tmp_path / "rules.xlsx"), rules)


def test_the_commands(cli, tmp_path):
    counted, cut = tmp_path / "counted.json", tmp_path / "cut.json"
    rules = "if Hungry = Yes then Yes else No"
    assert "12 rows" in cli("refit", "-e", rules, RESTAURANT, "-o", counted).out
    assert cli("relabel", counted, "--cutoff", 0.2, "-o", cut).code == 0
    assert set(lt.predict(lt.load(cut), RESTAURANT)) == {"Yes"}
    assert "refit" in cli("relabel", "-", "--cutoff", 0.2, stdin=rules).err
    assert "--to csv" in cli("export", counted, "--to", "sql", "--data", RESTAURANT).err
