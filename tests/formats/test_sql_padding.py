"""Queries on text, held against DuckDB on cells in other letter case and with padding."""

import itertools

import duckdb
import pytest

import logictree as lt
from tests.support.answers import answer
from tests.support.executed import in_python

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

CELLS = [None, "gold", "GOLD", "goLd", " gold", "GOLD ", "golden", "old gold", "", " ", "tin", "NA"]
CONDITIONS = [
    *("s = 'gold'", "LOWER(s) = 'gold'", "LTRIM(RTRIM(s)) = 'gold'", "UPPER(TRIM(s)) = 'GOLD'"),
    *("s LIKE 'gold%'", "TRIM(s) LIKE 'gold%'", "s ILIKE '%gold'", "s NOT LIKE '% %'"),
    *("LEFT(s, 4) IN ('gold', 'GOLD')", "SUBSTR(s, 1, 4) = 'gold'", "RIGHT(s, 2) <> 'ld'"),
    *("INSTR(s, 'old') > 0", "POSITION('old' IN s) = 0", "LOWER(s) LIKE '%n' OR s = ''"),
]


def case_of(condition):
    return f"CASE WHEN {condition} THEN 'yes' WHEN NOT ({condition}) THEN 'no' ELSE 'null' END"


@pytest.fixture(scope="module")
def engine():
    with duckdb.connect() as database:

        def run(expression, cells=CELLS):
            query = f"SELECT {expression} FROM (SELECT UNNEST(?::TEXT[]) AS s)"
            return [found for (found,) in database.execute(query, [cells]).fetchall()]

        yield run


@pytest.fixture
def load(tmp_path):
    def loaded(condition):
        (tmp_path / "query.sql").write_text(f"-- dialect: duckdb\n{case_of(condition)}")
        return lt.load(tmp_path / "query.sql")

    return loaded


def answers_in_each_form(query, engine):
    yield [answer(query, s=cell) for cell in CELLS]
    yield in_python(query, {}, [{"s": cell} for cell in CELLS])
    yield engine(lt.to_sql(query, "duckdb"))


@pytest.mark.parametrize("condition", CONDITIONS)
def test_predict_and_exports_answer_as_the_query_does(engine, load, condition):
    for answers in answers_in_each_form(load(condition), engine):
        assert answers == engine(case_of(condition))


def test_a_padded_cell_has_no_answer_where_only_some_tests_trim(engine, load, tmp_path):
    condition = "TRIM(s) = '' OR LOWER(s) = 'gold'"
    given = zip(CELLS, engine(case_of(condition)), strict=True)
    expected = [None if cell and cell != cell.strip() else found for cell, found in given]
    for answers in answers_in_each_form(load(condition), engine):
        assert answers == expected
    for dialect in ("sqlite", "duckdb", "postgres", "spark"):
        (tmp_path / "export.sql").write_text(lt.to_sql(load(condition), dialect))
        back = lt.load(tmp_path / "export.sql")
        assert [answer(back, s=cell) for cell in CELLS] == expected, dialect


@pytest.mark.slow
def test_a_verdict_on_two_queries_is_what_the_engine_finds(engine, load):
    verdicts = []
    for pair in itertools.combinations(CONDITIONS, 2):
        try:
            regions = lt.diff(*map(load, pair)).regions
        except lt.LogicTreeError as error:
            assert "cannot be compared" in str(error)  # noqa: PT017
            continue
        verdicts.append(not regions)
        one, other = map(case_of, pair)
        assert regions or engine(one) == engine(other), pair
        for cell in (region.example["s"] for region in regions):
            assert engine(one, [cell]) != engine(other, [cell]), (pair, cell)
    assert set(verdicts) == {True, False}


def test_like_is_not_equivalent_to_like_on_trimmed_text(load):
    with pytest.raises(lt.LogicTreeError, match="where they trim"):
        lt.equivalent(load("s LIKE 'a%'"), load("TRIM(s) LIKE 'a%'"))


def test_like_minds_letter_case_in_the_dialect_that_is_named(load):
    assert lt.equivalent(load("s LIKE 'a%'"), load("LEFT(s, 1) = 'a'"))
