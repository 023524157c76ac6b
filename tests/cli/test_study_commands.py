import csv
import json

import pytest

import logictree as lt
from tests.support.paths import RESTAURANT, TRUE_DECISION, case


def test_evaluate_reports_a_learned_tree(cli, tmp_path):
    lt.save(lt.learn(RESTAURANT, max_depth=1), tmp_path / "stump.json")
    text = cli("evaluate", tmp_path / "stump.json", RESTAURANT).out
    assert "error 0.167: 2 of 12 rows" in text
    assert text.splitlines()[-1].split() == ["Patrons", "1.000"]
    report = json.loads(cli("evaluate", tmp_path / "stump.json", RESTAURANT, "--json").out)
    assert report["confusion"] == [[6, 0], [2, 4]]
    assert report["precision"] == [0.75, 1]


def test_evaluate_takes_a_formula_and_standard_input(cli):
    done = cli("evaluate", "-e", "x > 1", "-", "--json", stdin="x,big\n1,no\n2,yes\n3,no\n4,yes\n")
    assert json.loads(done.out)["error"] == 0.25


def test_gains_lists_the_best_first(cli):
    lines = cli("gains", RESTAURANT).out.splitlines()
    assert lines[0] == "12 rows (6 No, 6 Yes); entropy 1 = 1.000 bits"
    assert " ".join(lines[3].split()) == "Patrons 3 branches 0.459 0.541 4/3 - log2(3)/2"


@pytest.mark.parametrize(("number", "entropy"), [(3, "0"), (13, "9/4")])
def test_the_root_entropy_is_exact(cli, number, entropy):
    report = json.loads(cli("gains", case(number), "--json").out)
    assert report["exact_entropy"] == entropy
    assert "-0" not in cli("gains", case(number), "--steps").out


def test_steps_name_a_tie(cli):
    assert "Tie: clay gains exactly as much as glaze." in cli("gains", case(1), "--steps").out
    root = json.loads(cli("gains", case(1), "--steps", "--json").out)["steps"][0]
    assert (root["split"], root["tied_attributes"]) == ("clay", ["glaze"])


def test_curve_saves_each_file_by_its_suffix(cli, tmp_path):
    files = [word for end in ("png", "csv", "json") for word in ("-o", tmp_path / f"curve.{end}")]
    done = cli("curve", RESTAURANT, "--sizes", "2-3,8", "--repeats", 2, "--seed", 4, *files)
    expected = lt.learning_curve(RESTAURANT, sizes=[2, 3, 8], repeats=2, seed=4)
    assert done.out == f"{expected}\n"
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((tmp_path / "curve.json").read_text())["table"] == expected.table
    saved = csv.DictReader((tmp_path / "curve.csv").read_text().splitlines())
    assert [float(line["accuracy"]) for line in saved] == expected.accuracy


@pytest.mark.parametrize("dev", [RESTAURANT, 0.25])
def test_curve_by_depth_takes_a_file_or_a_fraction(cli, dev):
    done = cli("curve", RESTAURANT, "--by", "depth", "--dev", dev, "--json")
    assert json.loads(done.out) == lt.depth_curve(RESTAURANT, dev=dev).to_dict()


def test_tune_gives_flags_that_learn_takes(cli):
    grid = ["--grid", "max-depth=1-2,unlimited", "--grid", "criterion=gini", "--no-lookahead"]
    done = cli("tune", RESTAURANT, *grid)
    flags = done.out.partition("Best: ")[2].splitlines()[0].split()
    options = {"grid": {"max_depth": [1, 2, None], "criterion": ["gini"]}, "lookahead": False}
    assert cli("learn", RESTAURANT, *flags).out.strip() == lt.to_text(
        lt.tune(RESTAURANT, **options).tree
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["evaluate", TRUE_DECISION], "one table"),
        (["evaluate", TRUE_DECISION, RESTAURANT, "-o", "report.csv"], "text or JSON"),
        (["gains", RESTAURANT, "--max-depth", 1], "--steps"),
        (["curve", RESTAURANT, "--by", "dept"], "Did you mean depth"),
        (["curve", RESTAURANT, "--depths", 2], "--by depth"),
        (["curve", RESTAURANT, "--sizes", "ten"], "whole number"),
        (["curve", RESTAURANT, "-o", "curve.html"], "suffix"),
        (["tune", RESTAURANT, "--grid", "max-depth"], "OPTION=LIST"),
        (["tune", RESTAURANT, "--grid", "max-depth=deep"], "whole number"),
        (["tune", RESTAURANT, "--grid", "max-depth=1", "--grid", "max_depth=2"], "twice"),
        (["tune", RESTAURANT, "--dev", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, words, message):
    done = cli(*words)
    assert (done.code, done.out) == (2, "")
    assert message in done.err
