import subprocess
import sys

import pytest

import logictree as lt
from tests.support.paths import RESTAURANT, TRUE_DECISION, case


@pytest.fixture
def guests(tmp_path):
    rows = lt.sample(lt.load(TRUE_DECISION), 200)
    lines = [list(rows[0]), *(row.values() for row in rows)]
    (tmp_path / "guests.csv").write_text("\n".join(",".join(line) for line in lines))
    return tmp_path / "guests.csv"


def test_one_command_gives_the_tree_its_rules_and_its_picture(cli, tmp_path):
    files = [tmp_path / f"tree.{suffix}" for suffix in ("json", "rules", "svg")]
    done = cli("learn", RESTAURANT, *(word for file in files for word in ("-o", file)))
    assert done.code == 0
    assert "Patrons = Some" in done.out
    assert "multiway splits by entropy, unpruned" in done.err
    assert lt.equivalent(lt.load(files[0]), lt.load(files[1]))
    assert "Patrons" in files[2].read_text(encoding="utf-8")


def test_a_small_table_loads_no_compiler():
    program = (
        "import atexit, sys; from logictree.cli import main;"
        "atexit.register(lambda: print({'numba', 'sympy'} & set(sys.modules)));"
        f"main(['learn', {str(RESTAURANT)!r}])"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).split()[-1] == b"set()"


def test_test_rows_are_kept_from_training(cli, guests, tmp_path):
    done = cli("learn", guests, "--test", "0.25", "--no-lookahead", "-o", tmp_path / "tree.json")
    assert lt.load(tmp_path / "tree.json").nodes[0]["rows"] == 150
    for line in ("training error", "development error", "test error", "(50 rows", "gap"):
        assert line in done.out


def test_a_test_file_is_scored_as_evaluate_scores_it(cli, guests):
    error = lt.evaluate(lt.learn(RESTAURANT), guests).error
    line = cli("learn", RESTAURANT, "--test", guests).out.splitlines()[-3]
    assert float(line.split()[2]) == pytest.approx(error)


def test_searches_say_what_they_proved(cli):
    assert "6 leaves" in cli("learn", RESTAURANT, "--smallest").err
    assert "; proven best" in cli("learn", RESTAURANT, "--optimal", "--max-depth", 2).err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--optimal"], "needs --max-depth"),
        (["--smallest", "--prune", "cost"], "--prune does not apply"),
        (["--time-limit", "3"], "--time-limit does not apply"),
        (["--target", "Wilwait"], "Did you mean WillWait"),
        (["-o", "tree.txt"], "suffix"),
        (["--test", "2"], "between 0 and 1"),
    ],
)
def test_bad_flags_exit_2_with_a_message(cli, flags, message):
    done = cli("learn", RESTAURANT, *flags)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_a_test_under_log_loss_reports_ranking_and_baselines(cli, tmp_path):
    done = cli(
        "learn", case(49), "--metric", "log_loss", "--test", case(49), "-o", tmp_path / "t.json"
    )
    figures = {
        line[:18].strip(): line[18:].split()[0] for line in done.out.split("\n\n")[1].splitlines()
    }
    tree = lt.load(tmp_path / "t.json")
    report, stump = (
        lt.evaluate(tree, case(49)),
        lt.evaluate(lt.learn(case(49), max_depth=0), case(49)),
    )
    wanted = {
        "test AUC": report.auc,
        "test log loss": report.log_loss,
        "baseline log loss": stump.log_loss,
    }
    assert {name: float(figures[name]) for name in wanted} == pytest.approx(wanted, abs=1e-3)


def test_test_rows_with_no_answer_are_counted(cli, tmp_path):
    (tmp_path / "test.csv").write_text("role,access\nadmin,allow\nintruder,deny\n")
    assert "no answer: 1 of 2 rows" in cli("learn", case(40), "--test", tmp_path / "test.csv").out
