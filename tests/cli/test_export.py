import pytest

import logictree as lt
from tests.support.paths import TRUE_DECISION, case


@pytest.mark.parametrize("form", ["sql", "python", "mermaid"])
def test_each_form_is_that_of_its_function(cli, form):
    done = cli("export", TRUE_DECISION, "--to", form)
    expected = getattr(lt, f"to_{form}")(lt.load(TRUE_DECISION))
    assert (done.code, done.out.rstrip(), done.err) == (0, expected.rstrip(), "")


def test_a_select_from_standard_input(cli):
    options = ["--dialect", "postgres", "--table", "t", "--rule-number", "--keep-case"]
    done = cli("export", "-", "--to", "sql", *options, stdin="hue = red")
    assert done.out.startswith("SELECT\n  *,\n")
    assert """WHEN "hue"::text COLLATE "C" = 'red' THEN 1""" in done.out
    assert done.out.endswith('END AS "rule"\nFROM "t"\n')


def test_the_suffix_gives_the_form(cli, tmp_path):
    assert cli("export", "-e", case(18).read_text(), "-o", tmp_path / "wide.py").code == 0
    assert "def predict(" in (tmp_path / "wide.py").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-e", "x"], "--to sql"),
        (["-e", "x", "--to", "pyton"], "Did you mean python"),
        (["-e", "x", "--to", "python", "--table", "t"], "only with --to sql"),
        (["-e", "x", "--to", "sql", "--dialect", "oracle"], "sqlite, duckdb"),
        (["-e", "if x > 1 then a", "--to", "python"], "gap"),
        (["-e", "if x > 1 then a", "--to", "mermaid"], "gap"),
    ],
)
def test_bad_input_writes_nothing(cli, tmp_path, arguments, message):
    done = cli("export", *arguments, "-o", tmp_path / "out.txt")
    assert (done.code, list(tmp_path.iterdir())) == (2, [])
    assert message in done.err
