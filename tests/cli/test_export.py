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
    done = cli("export", "-", "--to", "sql", *options, stdin='hue = "red"')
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
        (["-e", "x", "--to", "sql", "--weights", "n"], "only with --data"),
        (["-e", "x", "--to", "sql", "--data", "t.csv"], "only with --to csv"),
        *(([case(42), "--to", form], "`reviewer`") for form in ("sql", "python", "mermaid", "dmn")),
    ],
)
def test_bad_input_writes_nothing(cli, tmp_path, arguments, message):
    done = cli("export", *arguments, "-o", tmp_path / "out.txt")
    assert (done.code, list(tmp_path.iterdir())) == (2, [])
    assert message in done.err


def test_several_outputs_write_no_file_that_was_not_named(cli, tmp_path):
    query = tmp_path / "two.sql"
    query.write_text("SELECT IIF(x > 1, 1, 0) AS a, IIF(x > 2, 1, 0) AS b FROM t")
    done = cli("export", query, "-o", tmp_path / "out.py")
    assert (done.code, list(tmp_path.iterdir())) == (2, [query])
    assert "--target" in done.err
    assert cli("export", query, "-o", tmp_path / "out.py", "--target", "b").code == 0
    assert "if x > 2:" in (tmp_path / "out.py").read_text()


def test_a_tables_figures_take_weights(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("x,n,outcome\n1,70,a\n9,20,b\n9,10,b\n")
    rules = ["-e", "if x < 5 then a else b", "--to", "csv", "--data", tmp_path / "rows.csv"]
    done = cli("export", *rules, "--weights", "n")
    header, *_, first, second = (line.split(",") for line in done.out.splitlines())
    assert [line[header.index("weight")] for line in (first, second)] == ["70", "30"]


@pytest.mark.filterwarnings("ignore:x counts the rows")
@pytest.mark.parametrize("form", ["sql", "python", "mermaid"])
def test_no_export_holds_the_values_of_an_untested_column(form):
    assert "@" not in getattr(lt, f"to_{form}")(lt.learn(case(46)))


@pytest.mark.parametrize(("suffix", "form"), [("sql", "sql"), ("py", "python"), ("mmd", "mermaid")])
def test_save_writes_what_export_does(tmp_path, suffix, form):
    rules = lt.load(TRUE_DECISION)
    lt.save(rules, tmp_path / f"model.{suffix}")
    assert (tmp_path / f"model.{suffix}").read_text().strip() == getattr(lt, f"to_{form}")(
        rules
    ).strip()
