import pytest

import logictree as lt
from tests.support.paths import RESTAURANT


@pytest.mark.parametrize(
    ("text", "notation", "expected"),
    [
        ("A'B + AB", "algebra", "B"),
        ("AB", "algebra", "AB"),
        ("a and not b", "algebra", "ab'"),
        ("A'B", "latex", r"\neg A \land B"),
        ("AB", "plain", "AB"),
        ("p => q", "symbols", "¬p ∨ q"),
    ],
)
def test_formula_reads_any_notation(cli, text, notation, expected):
    assert cli("formula", "-e", text, "--notation", notation).out == expected + "\n"


@pytest.mark.parametrize(
    ("text", "notation"), [("member & paid", "algebra"), ("income + debt", "latex")]
)
def test_formula_takes_no_word_for_a_product(cli, text, notation):
    assert cli("formula", "-e", text, "--notation", notation).code == 2


def test_formula_of_a_file(cli, tmp_path):
    lt.save(lt.parse("A xor B"), tmp_path / "model.json")
    (tmp_path / "algebra.rules").write_text("F = A'B + AB'")
    (tmp_path / "plain.rules").write_text("A xor B")
    for name in ("model.json", "algebra.rules", "plain.rules"):
        done = cli("formula", str(tmp_path / name), "--notation", "algebra", "--for", "0")
        assert done.out == "A'B' + AB\n"


def test_truth_table_formats(cli, tmp_path):
    table = lt.truth_table(lt.parse("A or B"))
    for suffix, text in {"md": table.to_markdown(), "tex": table.to_latex()}.items():
        assert cli("truth-table", "-e", "A or B", "-o", str(tmp_path / f"t.{suffix}")).code == 0
        assert (tmp_path / f"t.{suffix}").read_text() == text
    done = cli("truth-table", "-e", "F = A'", "--notation", "algebra", "--to", "csv")
    assert done.out == "A,F\nfalse,true\ntrue,false\n"
    assert cli("truth-table", "-e", "A", "-o", str(tmp_path / "t.svg")).code == 2
    assert cli("truth-table", "-e", "A", "--to", "csv", "-o", str(tmp_path / "t.md")).code == 2


def test_rules_for_an_outcome_under_an_assumption(cli):
    done = cli("rules", "-e", "a and b", "--for", "false", "--assume", "a implies b")
    assert done.out.startswith("# Assumes that every input meets: a implies b\n")
    assert done.out.endswith("if not a then false\nelse true\n")


def test_pruning_says_how_many_rows_change(cli, tmp_path):
    lt.save(lt.learn(RESTAURANT), model := str(tmp_path / "tree.json"))
    done = cli("rules", model, "--prune", str(RESTAURANT), "-o", str(tmp_path / "short.rules"))
    assert "changes the outcome of 2 of 12 rows" in done.err
    assert list(map(str, lt.load(tmp_path / "short.rules").rules)) == ["if Patrons = Some then Yes"]
    assert cli("rules", model, "--prune", str(RESTAURANT), "--for", "Yes").code == 2


def test_formula_takes_an_assumption_and_says_which_outcome_it_is_for(cli):
    done = cli("formula", "-e", "AB'C'D", "--assume", "(AB)'(AC)'", "--notation", "algebra")
    assert (done.out, done.err) == ("AD\n", "")
    done = cli(
        "formula", "-e", "target s: {default, paid} positive default\nif a then default else paid"
    )
    assert done.out == "a\n"
    assert "true where s = default" in done.err


@pytest.mark.parametrize("form", ["dnf", "cnf"])
def test_a_formula_is_false_in_a_gap(form):
    text = lt.to_formula(lt.parse_rules("if p and q then yes else if not p then no"), form=form)
    assert text == "p and q"


def test_steps_give_a_column_to_each_subformula(cli):
    done = cli("truth-table", "-e", "(p -> q) v ~p v p", "--steps", "--to", "csv")
    assert done.out.splitlines() == [
        "p,q,p implies q,not p,(p implies q) or not p or p,outcome",
        "false,false,true,true,true,true",
        "false,true,true,true,true,true",
        "true,false,false,false,true,true",
        "true,true,true,false,true,true",
    ]
    table = lt.truth_table(lt.parse("A'B + A"), steps=True)
    assert r"$\neg A \land B$" in table.to_latex()


def test_a_truth_table_shows_gaps_and_only_rows_that_can_occur():
    rules = lt.parse_rules("if a > b then x else if a - b > 1 then y else if a - b < 0 then z")
    assert [tuple(row.values()) for row in lt.truth_table(rules)] == [
        (False, "a - b < 0", "z"),
        (False, "0 <= a - b <= 1", None),
        (True, "0 <= a - b <= 1", "x"),
        (True, "a - b > 1", "x"),
    ]
    assert "no answer" in str(lt.truth_table(rules))
