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
