"""The SQL, run on each engine that it is written for."""

import math
import random
import sqlite3
import struct
from contextlib import closing
from datetime import date
from itertools import pairwise

import duckdb
import pytest

import logictree as lt
from logictree.model.condition import compare
from logictree.model.validation import checked_tree
from tests.support import executed
from tests.support.executed import assert_same, column_types
from tests.support.paths import CASES, LEARNABLE_CASES, needs_data, table
from tests.support.postgres import postgres  # noqa: F401
from tests.support.probes import (
    chain,
    hard_model,
    promised_outcome,
    telling_rows,
    typed_rows,
    with_blanks,
)
from tests.support.spark import spark  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

SERVICES = [pytest.param(name, marks=pytest.mark.service) for name in ("postgres", "spark")]
DOUBLE = "double precision"
on_services = pytest.mark.parametrize("run", SERVICES, indirect=True)


@pytest.fixture(scope="module", params=["sqlite", "duckdb", *SERVICES])
def run(request):
    if request.param == "sqlite":
        yield executed.in_sqlite
    elif request.param == "duckdb":
        with duckdb.connect(config={"threads": 1}) as connection:
            yield executed.in_duckdb(connection)
    else:
        yield getattr(executed, f"in_{request.param}")(request.getfixturevalue(request.param))


def on_cells(run, text, kind, cells, **options):
    return run(lt.parse_rules(text), {"x": kind}, [{"x": cell} for cell in cells], **options)


@on_services
@pytest.mark.parametrize("seed", range(24))
def test_random_models_keep_the_promise(run, seed):
    model = hard_model(seed)
    rows = telling_rows(model, seed, 200)
    expected = [promised_outcome(model, row) for row in rows]
    assert_same(run(model, column_types(model.schema), rows), expected, rows)


def assert_agrees_on_file(run, tree, path):
    rows = typed_rows(tree.schema, path)
    assert_same(run(tree, column_types(tree.schema), rows), lt.predict(tree, path).tolist(), rows)


@on_services
@pytest.mark.parametrize("path", LEARNABLE_CASES, ids=lambda path: path.stem)
def test_awkward_cases(run, path, request):
    tree = lt.learn(path, prune="none")
    if request.node.callspec.id == "37_long_questions-postgres":
        with pytest.raises(lt.LogicTreeError, match="for one name"):  # Their first 63 bytes agree.
            lt.to_sql(tree, "postgres")
    else:
        assert_agrees_on_file(run, tree, path)


@needs_data
@on_services
@pytest.mark.parametrize("name", ["titanic", "auto-mpg", "credit-g"])
def test_real_tables_with_blanks(run, name, tmp_path):
    blanked = with_blanks(table(name), tmp_path / "blanked.csv", seed=0)
    assert_agrees_on_file(run, lt.learn(table(name), prune="none", unknown="default"), blanked)


def staircase(thresholds):
    """One node, whose leaves give the least threshold that is not below x."""
    x = lt.Attribute("x", "number")
    tests = [compare(x, "<=", threshold) for threshold in thresholds]
    tests = [
        tests[0],
        *(high - low for low, high in pairwise(tests)),
        ~tests[-1],
    ]
    nodes = [{"attribute": "x"}, *({"outcome": outcome} for outcome in [*thresholds, 0.5])]
    schema = lt.Schema((x,), lt.Attribute("y", "number"))
    return checked_tree(schema, nodes, [(0, test) for test in tests])


def test_every_threshold_and_outcome_is_the_very_same_double(run):
    rng = random.Random(0)
    doubles = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(60)]
    doubles += [round(rng.uniform(-99, 99), rng.randint(0, 16)) for _ in range(60)]
    doubles += [25.678979, 55.8330959, 4.91e-06, 5.82e-11, 5e-324, 1e23, 2.0**63, 1.7e308]
    thresholds = sorted(set(filter(math.isfinite, doubles)))
    rows = [{"x": math.nextafter(at, to)} for at in thresholds for to in (at, math.inf)]
    expected = [next((at for at in thresholds if row["x"] <= at), 0.5) for row in rows]
    assert_same(run(staircase(thresholds), {"x": DOUBLE}, rows), expected, rows)


def test_a_single_precision_column_is_compared_as_doubles(run):
    (tenth,) = struct.unpack("f", struct.pack("f", 0.1))
    text = "if x <= 0.1 or x in {0.7, 16777217} then a else b"
    cells = [tenth, 0.0625, struct.unpack("f", struct.pack("f", 0.7))[0], 2.0**24]
    assert on_cells(run, text, "real", cells) == ["b", "a", "b", "b"]


def test_an_integer_column_takes_fractional_thresholds(run):
    text = "attribute x: number or missing\nif x > 2.5 then a else if x is missing then b else c"
    assert on_cells(run, text, "bigint", [2, 3, None, 2**53 - 1]) == ["c", "a", "b", "a"]
    text = "attribute x: integer from 0 default 3\nif x >= 3 then a else b"
    assert on_cells(run, text, "bigint", [2, 3, None, -1]) == ["b", "a", "a", None]


def test_nan_is_a_blank_and_an_infinity_is_refused(run):
    cells = [1.0, 9.0, None, math.nan, math.inf]
    assert on_cells(run, "x > 5", DOUBLE, cells) == [False, True, None, None, None]
    text = "attribute x: number or missing\nif x > 5 then a else b"
    assert on_cells(run, text, DOUBLE, cells) == ["b", "a", "b", "b", None]
    text = "attribute x: number default 1\nif x < 5 then a else b"
    assert on_cells(run, text, DOUBLE, cells) == ["a", "b", "a", "a", None]


def test_dates_span_the_calendar(run):
    text = "attribute x: date to 3000-01-01 default 2024-03-01\nif x >= 2024-03-01 then a else b"
    cells = [date(999, 1, 1), date(2024, 2, 29), date(2024, 3, 1), None, date(3000, 1, 2)]
    assert on_cells(run, text, "date", cells) == ["b", "b", "a", "a", None]


@pytest.mark.parametrize(
    ("domain", "test", "kind", "cells"),
    [
        ("number or missing", "x < 5", "double precision", [-999.0, -998.0, 7.0, math.inf, None]),
        ("number from 0 default 9", "x > 5", "double precision", [-999.0, -998.0, 1.0, 7.0, None]),
        ("number", "x < 5", "double precision", [-999.0, 1.0, 7.0]),
        ("{a, b} or missing default a", "x = a", "text", ["?", "a", "A", "b", "new", None]),
        ("{a, b, ...} or missing", "x is missing", "text", ["?", "-999", "a", "new", None]),
        ("{a, b} default b", "x = a", "text", ["?", "a", "A", "b"]),
    ],
)
def test_exports_read_a_column_as_the_model_records(run, domain, test, kind, cells):
    reading = 'read with missing "-999", missing inf, missing "?", keep_case true'
    assert_exports_equal_predict(run, f"attribute x: {domain} {reading}\n{test}", kind, cells)


def test_a_marker_among_codes_is_a_blank_in_sqlite():
    text = 'attribute x: {1, 2} or missing default 1 read with missing "?"\nx = 1'
    assert_exports_equal_predict(executed.in_sqlite, text, "integer", [1, 2, "?", None])


def test_exports_state_the_scale_of_percentages():
    rules = lt.parse_rules("attribute `a*/`: number read with percent points\n`a*/` > 5")
    assert "/* a* /: 15% is 15 */" in lt.to_sql(rules)
    assert "read with percent points" in lt.to_python(rules)


def test_text_stays_text(run):
    words = ["a\\", "\\'", "'; --", "/* x", "${spark.app.name}", "%s", "a\nb", "É", "\\u0041", ":p"]
    x, y = (lt.Attribute(name, "category", tuple(words)) for name in ('x `"\\?', "y"))
    rules = [lt.Rule(compare(x, "=", word), word) for word in words]
    model, rows = lt.RuleSet(lt.Schema((x,), y), tuple(rules)), [{x.name: each} for each in words]
    assert run(model, {x.name: "text"}, rows) == words
    assert run(model, {x.name: "text"}, rows, keep_case=True) == words


def test_letter_case_and_padding_count_only_where_they_do_in_predict(run):
    text, cells = 'if x = "Full" then a else b', ["Full", " FULL ", "Fuller"]
    assert on_cells(run, text, "text", cells) == ["a", "a", "b"]
    assert on_cells(run, text, "text", cells, keep_case=True) == ["a", "b", "b"]
    assert on_cells(run, 'if x = "m" then a if x = "M" then b else c', "text", "mM") == ["a", "b"]


def test_values_that_differ_only_in_case_leave_the_others_loose(run):
    text = "attribute x: {ab, AB, c, d} default d\nif x = ab then 1 if x in {AB, c} then 2 else 3"
    assert on_cells(run, text, "text", ["ab", "AB", "Ab", "C", "D", "e"]) == [1, 2, 3, 2, 3, 3]
    mixed = "attribute x: {1, two, ...}\nif x in {1, two} then a else b"
    assert on_cells(run, mixed, "text", ["1", "TWO", "three"]) == ["a", "a", "b"]


@pytest.mark.parametrize("run", ["sqlite", "duckdb"], indirect=True)
def test_letter_case_beyond_ascii(run):
    cells = ["été", "Été", "ÉTÉ", "ete"]
    assert on_cells(run, 'if x = "été" then a else b', "text", cells) == ["a", "a", "a", "b"]


def test_categories_of_mixed_types_are_read_from_text(run):
    text = "attribute x: {1, two, true}\nif x in {1, true} then 7 else none"
    assert on_cells(run, text, "text", ["1", "two", "true", "3"]) == ["7", "none", "7", None]


def assert_exports_equal_predict(run, text, kind, cells, **options):
    model, rows = lt.parse_rules(text), [{"x": cell} for cell in cells]
    expected = [executed.in_logictree(model, {}, [row], **options)[0] for row in rows]
    assert len(set(expected)) > 1
    assert_same(run(model, {"x": kind}, rows, **options), expected, rows)
    assert_same(executed.in_python(model, {}, rows, **options), expected, rows)


@pytest.mark.parametrize("run", ["sqlite", "duckdb", SERVICES[1]], indirect=True)
@pytest.mark.parametrize("word", ["οδος", "ΟΔΟΣ", "Σοφος λογος"])
def test_a_final_sigma(run, word):
    cells = [word, word.upper(), word.lower(), word.lower().replace("ς", "σ"), "οδοι"]
    assert_exports_equal_predict(run, f'if x = "{word}" then a else b', "text", cells)


@pytest.mark.parametrize("values", ["1, 2, more", '"1", "2.50", more'])
def test_a_double_stands_for_the_category_that_spells_it(run, values):
    one, two, _ = values.split(", ")
    for ending in ("}", "} default more", f"}} default {one}"):
        text = f"attribute x: {{{values}{ending}\nif x = {one} then a if x = {two} then b else c"
        assert_exports_equal_predict(run, text, DOUBLE, [1.0, 2.0, 2.5, 3.0, None])


def test_text_with_a_decimal_point_stands_for_an_integer_as_in_a_file(run):
    text = "attribute x: {1, 2, more}\nif x = 1 then a else b"
    assert on_cells(run, text, "text", ["1.0", "2.0", "more", "1.5"]) == ["a", "b", "b", None]


def test_an_integer_that_no_double_holds_is_refused(run):
    text = f"if x > {2**53} then a else b"
    cells = [2**53, 2**53 + 1, 2**53 + 2, -(2**53) - 1, 10**18, 2**63 - 1, -(2**63)]
    assert_exports_equal_predict(run, text, "bigint", cells)
    assert_exports_equal_predict(run, text, DOUBLE, [0.5, 2.5, 2.0**53 + 2, 2.0**63, -1e300, 1e300])


def test_keep_case_means_the_same_in_every_form(run):
    text, cells = 'if x = "Full" then a else b', ["Full", "FULL"]
    assert_exports_equal_predict(run, text, "text", cells, keep_case=True)


def selected(request, dialect, text, cells, **options):
    """The SQL's outcome on each of some SQL expressions."""
    sql = lt.to_sql(lt.parse_rules(text), dialect, **options)
    queries = [f"SELECT {sql} FROM (SELECT {cell} AS x) AS t" for cell in cells]
    if dialect == "spark":
        return [request.getfixturevalue("spark").sql(query).first()[0] for query in queries]
    if dialect == "postgres":
        return [request.getfixturevalue(dialect).execute(each).fetchone()[0] for each in queries]
    with closing({"sqlite": sqlite3, "duckdb": duckdb}[dialect].connect(":memory:")) as connection:
        return [connection.execute(query).fetchone()[0] for query in queries]


@pytest.mark.parametrize(
    ("dialect", "collation"),
    [
        ("sqlite", "NOCASE"),
        ("duckdb", "NOCASE"),
        ("duckdb", "NOCASE.NOACCENT"),
        pytest.param("spark", "UTF8_LCASE", marks=pytest.mark.service),
    ],
)
def test_a_columns_collation_changes_nothing(request, dialect, collation):
    cells = [f"'{word}' COLLATE {collation}" for word in ("e", "E", "é")]
    twins, single = 'if x = "e" then a if x = "E" then b else c', 'if x = "e" then a else c'
    assert selected(request, dialect, twins, cells) == ["a", "b", "c"]
    assert selected(request, dialect, single, cells) == ["a", "a", "c"]
    assert selected(request, dialect, single, cells, keep_case=True) == ["a", "c", "c"]


@pytest.mark.parametrize("dialect", ["duckdb", SERVICES[0]])
def test_a_date_off_the_calendar_is_refused(request, dialect):
    cells = [f"DATE '{day}'" for day in ("infinity", "-infinity", "12024-01-01", "9999-12-31")]
    text = "if x > 2024-01-01 then a else b"
    assert selected(request, dialect, text, cells) == [None, None, None, "a"]


def test_codes_suit_a_column_of_integers(run):
    assert on_cells(run, 'if x in {"3", "4"} then a else b', "bigint", [3, 5]) == ["a", "b"]


def test_a_column_that_the_table_lacks_is_an_error(run):
    with pytest.raises(Exception, match="colour"):
        on_cells(run, 'if colour = "red" then a else b', "text", ["red"])


def test_a_chain_of_1200_tests_runs(run):
    rows = [{"plank": plank} for plank in range(1200)]
    assert run(chain(1200), {"plank": "bigint"}, rows) == ["white", "black"] * 600


def test_a_rule_of_1200_alternatives_runs(run):
    text = f"x in {{{', '.join(map(str, range(0, 2400, 2)))}}}"
    assert on_cells(run, text, "bigint", [0, 1, 2398, 2400]) == [True, False, True, False]


@pytest.mark.parametrize("depth", [8, 60])
def test_a_deeply_bracketed_formula_runs(run, depth):
    text = "".join(f"a{at} {('and', 'or')[at % 2]} not (" for at in range(depth))
    model = lt.parse_rules(f"attribute z: boolean or missing\n{text}z xor a0 xor a1{')' * depth}")
    rng = random.Random(depth)
    rows = [
        {name: (name[-1] in "02468") != (rng.random() < 0.1) for name in model.schema}
        for _ in range(40)
    ]
    assert run(model, column_types(model.schema), rows) == lt.predict(model, rows).tolist()


def test_a_formula_with_a_million_terms_in_its_dnf_runs(run):
    model = lt.parse_rules((CASES / "18_wide_formula.txt").read_text())
    row = {name: "on" if name[0] == "a" else "off" for name in model.schema}
    assert run(model, column_types(model.schema), [row, row | {"a20": "off"}]) == [True, False]


def test_times_with_fractions_of_a_second_and_as_text(run):
    rules = lt.parse_rules("attribute t: time from 01:00 or missing\nif t <= 09:30 then a else b")
    cells = {None: "b", "00:05": None, "9:30": "a", "09:30:00.5": "a", "09:31": "b", "24:00": None}
    assert run(rules, {"t": "text"}, [{"t": cell} for cell in cells]) == list(cells.values())
