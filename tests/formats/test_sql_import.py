import itertools
import pickle
import random
import sqlite3
from contextlib import closing
from datetime import date, datetime

import duckdb
import pytest

import logictree as lt
from tests.support.answers import answer
from tests.support.executed import in_python
from tests.support.paths import CASES, case
from tests.support.random_models import (
    random_computed_schema,
    random_rules,
    random_schema,
    random_tree,
)

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

DIALECTS = ["sqlite", "duckdb", "postgres", "spark"]
ROWS = list(
    itertools.product(
        [None, 0, 1, 2, 2.5, 3], [None, 1, 2], [None, "a", "b", "B", "z"], [None, False, True]
    )
)
ATOMS = [
    *("x > 1", "2 >= x", "x <> 2", "x BETWEEN 1 AND 2.5", "x IS NULL", "y IS NOT NULL", "y < -1"),
    *("x IN (1, 3)", "y NOT IN (1, NULL)", "x IN (2, NULL)", "y = NULL", "COALESCE(x, 2) >= 2"),
    *("c = 'a'", "c NOT IN ('a', 'b')", "UPPER(c) = 'B'", "IFNULL(c, 'a') = 'a'", "c IS 'a'"),
    *("f", "f = FALSE", "f IS NOT TRUE", "y IS DISTINCT FROM 2", "NULL", "1 = 1"),
    *("x + y > 3", "x <> y", "1.0 * x / y >= 1.5", "COALESCE(x, y, 1) * 2 > 3", "x IN (y, 3)"),
    *("ABS(x - y) IS NULL", "MIN(x, y) < 2", "NULLIF(x, 2) - IIF(f, y, 1) >= 0", "x IS y"),
    "CASE WHEN f THEN 2 ELSE 0 END + CAST(x > 1 AS INT) - CAST(c = 'a' AS INT) >= 1",
]


@pytest.fixture
def sql(tmp_path):
    def load(text, **options):
        (tmp_path / "query.sql").write_text(text, encoding="utf-8")
        return lt.load(tmp_path / "query.sql", **options)

    return load


def random_condition(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(ATOMS)
    forms = ["({}) AND ({})", "({}) OR ({})", "NOT ({})", "({} AND 1) <> ({} AND 1)"]
    forms += ["({} OR 0) IS NULL", "COALESCE({}, TRUE)", "({} OR 0) IS NOT FALSE"]
    return rng.choice(forms).format(*(f"({random_condition(rng, depth - 1)})" for _ in "ab"))


def random_case(rng, depth=1):
    def result():
        nests = depth and rng.random() < 0.3
        return random_case(rng, depth - 1) if nests else rng.choice(["'p'", "'q'", "'r'", "NULL"])

    if rng.random() < 0.15:
        return f"CASE c WHEN 'a' THEN {result()} WHEN NULL THEN 'p' WHEN 'b' THEN 'q' END"
    whens = " ".join(f"WHEN {random_condition(rng, 2)} THEN {result()}" for _ in range(2))
    otherwise = f"ELSE {result()}" * (rng.random() < 0.8)
    return f"CASE {whens} WHEN x > 2 AND y < 2 AND f THEN 's' {otherwise} END"


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(s, marks=pytest.mark.slow) for s in range(12, 200))]
)
def test_random_cases_agree_with_sqlite(sql, seed):
    rng = random.Random(seed)
    query = f"SELECT {random_case(rng)} AS answer FROM t"
    rules, rows = sql(query), rng.sample(ROWS, 40)
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE t (x, y, c, f)")
    database.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows)
    expected = [found for (found,) in database.execute(query)]
    database.close()
    assert [answer(rules, **dict(zip("xycf", row, strict=True))) for row in rows] == expected


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(s, marks=pytest.mark.slow) for s in range(6, 100))]
)
@pytest.mark.slow
def test_our_own_sql_is_proven_equal_and_another_models_is_not(sql, seed):
    rng = random.Random(seed)
    schema = random_schema(rng, awkward=seed % 3 > 0, classes=0 if seed % 5 == 0 else None)
    model = random_tree(rng, schema) if seed % 2 else random_rules(rng, schema)
    other = random_rules(rng, schema)
    for dialect in DIALECTS:
        options = {"keep_case": rng.random() < 0.3, "table": rng.choice([None, "t"])}
        back = sql(lt.to_sql(model, dialect, rule_number=bool(options["table"]), **options))
        assert lt.equivalent(model, back), dialect
        assert lt.equivalent(back, other) == lt.equivalent(model, other), dialect


@pytest.mark.parametrize(
    "source",
    [
        *(5, 6, 11, 12, 14, 24, 38),
        "attribute n: {1, 2, more} default more\nattribute a: {no, yes} default no\n"
        "target y: {1, many}\nif n = 1 or a = yes then 1 else many",
        'attribute g: {"ΟΔΟΣ", "É", İz} default "É"\nif g = "ΟΔΟΣ" then true else false',
        'attribute x: {1, 2} or missing default 1 read with missing "?", missing "-9"\nx = 1',
        "let s = count(a, b, x > 2)\nif s >= 2 then high else low",
        'attribute x: number default 0 read with missing "-999", missing NA\nx < 0',
    ],
)
@pytest.mark.slow
def test_awkward_models_equal_their_sql(sql, source):
    if isinstance(source, str):
        model = lt.parse_rules(source)
    else:
        model = lt.load(case(38)) if source == 38 else lt.learn(case(source), prune="none")
    for dialect in DIALECTS:
        assert lt.equivalent(model, sql(lt.to_sql(model, dialect))), dialect


@pytest.mark.parametrize(
    ("declaration", "rule", "condition", "is_equal"),
    [
        ("x: integer from 0 to 9", "x > 5", "X >= 6", True),
        ("x: number or missing", "not x > 5", "NOT (x > 5)", False),
        ("x: number or missing", "x <= 5", "NOT (x > 5)", True),
        ("x: number default 0", "x <= 5", "x <= 5", False),
        ("x: number default 0", "x <= 5", "COALESCE(x, 0) <= 5", True),
        ("x: {Red, Blue}", "x = Red", "x = 'red'", False),
        ("x: {Red, Blue}", "x = Red", "LOWER(x) = 'red'", True),
        ("x: {Red, Blue} default Red", "x = Red", "x = 'Red' OR x IS NULL", False),
        ("x: {1, 2, 3} default 1", "x = 3", "x > 2", False),
        ("x: {1, 2, 3}", "x = 3", "x > 2", True),
    ],
)
def test_a_proof_covers_all_that_the_model_accepts(sql, declaration, rule, condition, is_equal):
    model = lt.parse_rules(f"attribute {declaration}\nif {rule} then a else b")
    query = sql(f"CASE WHEN {condition} THEN 'a' ELSE 'b' END")
    assert lt.equivalent(model, query) == is_equal
    assert lt.equivalent(query, model) == is_equal


@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(s, marks=pytest.mark.slow) for s in range(2, 60))]
)
def test_a_verdict_on_two_random_queries_is_what_sqlite_finds(sql, seed):
    rng = random.Random(seed)
    one, other = random_condition(rng, 1), rng.choice(ATOMS)
    forms = [f"({one})", f"({one}) AND (({other}) OR NOT ({other}))", f"NOT (NOT ({one}) AND 1)"]
    with closing(sqlite3.connect(":memory:")) as database:

        def answers(row):
            query = f"SELECT {', '.join(cases)} FROM (SELECT ? AS x, ? AS y, ? AS c, ? AS f)"
            return set(database.execute(query, row).fetchone())

        for form in forms[1:]:
            cases = [f"CASE WHEN {each} THEN 'p' ELSE 'q' END" for each in (forms[0], form)]
            regions = lt.diff(*map(sql, cases)).regions
            if not regions:
                assert all(len(answers(row)) == 1 for row in ROWS), cases
            for region in regions:
                assert len(answers([region.example.get(name) for name in "xycf"])) == 2, cases


def test_two_queries_are_compared_on_all_that_either_accepts(sql):
    plain = sql("CASE WHEN x > 1 THEN 1 ELSE 0 END")
    assert lt.equivalent(plain, sql("SELECT IIF(x > 1, TRUE, FALSE) FROM t"))
    assert lt.equivalent(plain, pickle.loads(pickle.dumps(plain)))
    assert lt.equivalent(plain, sql("SELECT IIF(1 < x, 1, 0) FROM t"))
    assert not lt.equivalent(plain, sql("CASE WHEN x < 0 THEN NULL WHEN x > 1 THEN 1 ELSE 0 END"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("CASE\nWHEN a / 10 = 3 THEN 1 END", "line 2, `a / 10 = 3` divides"),
        ("-- dialect: duckdb\nCASE WHEN a / b > 1 THEN 1 END", "NULLIF"),
        ("CASE WHEN a LIKE '% ' THEN 1 END", "tests for padding"),
        ("CASE WHEN a <> TRIM(a) THEN 1 END", "trims only one"),
        ("CASE WHEN LEFT(a, 3) = 'ab' THEN 1 END", "not a column, a constant or a function"),
        ("CAST(CASE WHEN a THEN 2.5 END AS INT)", "not a constant"),
        ("CASE WHEN a LIKE '1_2' THEN 1 END", "wildcard"),
        ("CASE WHEN LOWER(a) = b THEN 1 END", "letter case of its two sides"),
        ("CASE WHEN x > 1E THEN 1 END", "`1E` is not a number"),
        ("CASE WHEN x > @most THEN 1 END", "is not a column"),
        ("CASE WHEN x > CAST(2.55 AS DECIMAL(5, 1)) THEN 1 END", "may round"),
        ("CASE WHEN d <= '2024-01-31 23:59:59' THEN 1 END", "has a timestamp"),
        ("CASE WHEN SUM(x) > 1 THEN 1 END", "other rows"),
        ("CASE WHEN x IN (SELECT y FROM t) THEN 1 END", "subquery"),
        ("-- dialect: oracle\nCASE WHEN a THEN 1 END", "names the dialect `oracle`"),
        ("SELECT CASE WHEN x > {{ var('n') }} THEN 1 END FROM t", "holds a template"),
        ("SELECT CASE WHEN {% if a %} NOT {% endif %} x THEN 1 END", "holds a template"),
        (
            "CASE WHEN " + " + ".join(f"IFNULL(x{n}, 1)" for n in range(30)) + " > 1 THEN 1 END",
            "1,024",
        ),
        ("CASE WHEN a > 'm' THEN 1 END", "collation"),
        ("CASE WHEN a > 1 / 2 THEN 1 END", "arithmetic"),
        ("CASE WHEN a THEN b END", "not a constant"),
        ("CASE WHEN CAST(a AS INT) > 1 THEN 1 END", "CAST"),
        ("SELECT 1 + CASE WHEN a THEN 1 END", "inside another expression"),
        ("SELECT CASE WHEN s.a > 1 AND t.a > 1 THEN 1 END FROM s, t", "Rename"),
        ("CASE WHEN `a` = 'x\\\\y' THEN 1 END", "dialect: spark"),
        ("SELECT a, b FROM t", "no CASE"),
        ("CASE WHEN billing.country = 'DE' AND country <> 'DE' THEN 1 END", "Rename"),
        ("CASE WHEN a = 1 OR 2 THEN 1 END", "`2` is a value, not a condition"),
        ("CASE WHEN a = 'x' OR 'y' THEN 1 END", "is a value, not a condition"),
        ('CASE WHEN a = "gold" THEN 1 END', "single quotes"),
        ("CASE WHEN THEN", "cannot be read as SQL at line 1"),
        (
            "CASE WHEN " + "(" * 3000 + "a" + ")" * 3000 + " THEN 1 END",
            "nest deeper",
        ),
    ],
    ids=lambda text: text[:30],
)
def test_other_sql_is_refused_by_name(sql, text, cause):
    with pytest.raises(lt.LogicTreeError, match=cause):
        sql(text)


@pytest.mark.slow
def test_functions_that_multiply_the_work_are_refused(sql):
    with pytest.raises(lt.LimitError, match="20,000 comparisons"):
        sql("CASE WHEN " + "NULLIF(" * 22 + "x" + ", 1)" * 22 + " > 1 THEN 1 END")


@pytest.mark.parametrize("condition", ["n", "n IS TRUE", "NOT n IS FALSE"])
def test_a_column_of_codes_is_not_taken_for_a_flag(sql, condition):
    model = lt.parse("attribute n: {0, 1, 2}\nif n = 1 then a else b")
    with pytest.raises(lt.LogicTreeError, match="has other values"):
        lt.diff(model, sql(f"CASE WHEN {condition} THEN 'a' ELSE 'b' END"))


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(s, marks=pytest.mark.slow) for s in range(1, 60))]
)
def test_our_own_sql_for_computed_attributes_loads_back(sql, seed):
    rng = random.Random(seed)
    model = random_rules(rng, random_computed_schema(rng, 2))
    for dialect in DIALECTS:
        assert lt.equivalent(model, sql(lt.to_sql(model, dialect))), dialect


def test_the_mortgage_policy_equals_its_sql(sql):
    model = lt.load(case(53))
    assert lt.equivalent(model, sql(lt.to_sql(model)))
    assert not lt.equivalent(model, sql(lt.to_sql(model, "postgres").replace("> 9 *", ">= 9 *")))


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        case(53).read_text(),
        "a * b > 1000000 or a / b < c",
        "attribute a: number default 2.5\nattribute b: number or missing\nmin(a, b) + 0.1 > 0.3",
        'attribute a: {x, y} default y\na = `b` or b ends with "é%"',
        "attribute a: time\nattribute b: time or missing\na <= b",
        "attribute a: number read with floats true\n2 / (a - 0.1) > abs(-a) or a * a >= 0.3",
    ],
    ids=range(6),
)
def test_awkward_arithmetic_equals_its_sql(sql, text):
    model = lt.parse_rules(text)
    for dialect in DIALECTS:
        assert lt.equivalent(model, sql(lt.to_sql(model, dialect))), dialect


def test_an_edit_to_the_exact_product_of_sqlite_is_not_passed_over(sql):
    text = lt.to_sql(lt.parse_rules("a * b > 5"))
    with pytest.raises(lt.LogicTreeError):
        sql(text.replace("- 1518500246", "- 1518500245"))


@pytest.mark.parametrize(
    ("condition", "formula"),
    [
        ("[Order Total] > 9 AND [kind] = N'é'", '`Order Total` > 9 and kind = "é"'),
        ("ISNULL(x, 7) > 5", "x > 5 or x is missing"),
        ("(s)::text = ANY ((ARRAY['a'::character varying, 'b'::varchar])::text[])", "s in {a, b}"),
        ("x <> ANY (ARRAY[1, 2]) AND x > 0", "x > 0"),
        ("x <> ALL (ARRAY[1, 2]) AND x > (0)::numeric", "x > 0 and x not in {1, 2}"),
        ("x > '-1'::integer AND x < CAST(2.5 AS DECIMAL(5, 2))", "-1 < x < 2.5"),
        ("DECODE(x, NULL, 1, 4, 1, 0) = 1", "x is missing or x = 4"),
        ("IFF(x > +1, 'a', 'b') = 'a'", "x > 1"),
        (
            "d >= DATE '2024-01-01' AND d < TIMESTAMP '2024-02-01 00:00'",
            "2024-01-01 <= d <= 2024-01-31",
        ),
        ("CAST(d AS DATE) <= '2024-01-31'", "d <= 2024-01-31"),
        ("CAST(a AS REAL) / NULLIF(b, 0) > 2 OR a > 0.8 * b", "a / b > 2 or a > 0.8 * b"),
        ("LOWER(e) LIKE '%@x.org' OR e ILIKE 'A%'", 'e ends with "@x.org" or e starts with "a"'),
        ("f = TRUE IS NOT TRUE", "not f"),  # sqlglot before 30.24 misparses this.
        ("LEAST(a, b, 3) > 1", "not a <= 1 and not b <= 1"),
        ("f = g AND f", "f and g"),
        ("w / POWER(h, 2) >= 30", "w / (h * h) >= 30"),
        ("DATEDIFF(day, a, b) > 3", "b - a > 3"),
        ("DATE_DIFF('day', a, b) > 3", "b - a > 3"),
        ("DATEDIFF(DAY, [a], [b]) > 3 AND LEFT(s, 2) = 'ab'", 'b - a > 3 and s starts with "ab"'),
    ],
)
def test_other_engines_spellings(sql, condition, formula):
    query = sql(f"SELECT CASE WHEN {condition} THEN TRUE ELSE FALSE END AS y FROM t")
    declarations = "".join(f"attribute {each}\n" for each in query.schema.columns)
    assert lt.equivalent(query, lt.parse_rules(declarations + formula))


def engine_answer(condition, cell):
    with closing(sqlite3.connect(":memory:")) as database:
        query = f"SELECT IIF({condition}, 1, 0) FROM (SELECT ? AS t)"
        return database.execute(query, [cell]).fetchone()[0]


def test_verdicts_on_letter_case_and_padding_match_an_engine(sql):
    conditions = ["t = 'gold'", "LOWER(t) = 'gold'", "UPPER(t) = 'GOLD'", "TRIM(t) = 'gold'"]
    conditions += ["LOWER(TRIM(t)) = 'gold'", "t IN ('gold', 'GOLD')", "LOWER(t) = 'Gold'"]
    conditions += ["t = 'gold' COLLATE NOCASE", "LOWER(t) = 'gold' AND t <> 'Gold'"]
    cells = ["gold", "GOLD", "Gold", "goLd", "tin", None, " gold", "GOLD "]
    answers = {each: [engine_answer(each, cell) for cell in cells] for each in conditions}
    queries = {each: sql(f"CASE WHEN {each} THEN 1 ELSE 0 END") for each in conditions}
    for one, other in itertools.combinations(conditions, 2):
        found = lt.diff(queries[one], queries[other])
        assert (not found.regions) == (answers[one] == answers[other]), (one, other)
        for cell in (region.example["t"] for region in found.regions):
            assert engine_answer(one, cell) != engine_answer(other, cell)


def test_a_model_that_keeps_case_differs_from_lower():
    rules = "attribute tier: {gold, ...} or missing{}\nif tier = gold then free else pay"
    query = lt.load(CASES / "43_lower.sql")
    loose, exact = (
        lt.parse_rules(rules.replace("{}", end)) for end in ("", " read with keep_case true")
    )
    assert lt.equivalent(loose, query)
    assert not lt.equivalent(loose, query, keep_case=True)
    assert not lt.equivalent(exact, query)
    closed = "attribute tier: {gold, tin} default tin read with keep_case true\n"
    assert not lt.equivalent(lt.parse_rules(closed + rules.partition("\n")[2]), query)


def test_the_fields_of_two_structs_are_two_columns(sql):
    query = lt.load(CASES / "43_struct.sql")
    assert list(query.schema) == ["billing.address.country", "shipping.address.country"]
    assert not lt.equivalent(query, sql("SELECT 'pass' AS risk"))


def test_a_time_of_day_is_not_dropped_where_the_query_would_see_it(sql):
    query = lt.load(CASES / "43_timestamp.sql")
    rule = "if created < 2024-02-01 then jan else later"
    assert answer(query, created=date(2024, 1, 31)) == "jan"
    assert answer(query, created=datetime(2024, 1, 31, 10)) is None
    for other in (
        sql("CASE WHEN created < '2024-02-01' THEN 'jan' ELSE 'later' END"),
        lt.parse(rule),
    ):
        with pytest.raises(lt.LogicTreeError, match="another answer for a timestamp"):
            lt.equivalent(query, other)
    declared = f"attribute created: date read with dates_only true\n{rule}"
    assert lt.equivalent(query, lt.parse_rules(declared))


def test_two_columns_of_text_are_compared_as_the_rules_compare_them(sql):
    query = sql("CASE WHEN author <> reviewer THEN 'merge' ELSE 'block' END")
    rules = lt.parse_rules("if author != `reviewer` then merge else block")
    assert "spelt as" in str(lt.diff(query, rules))
    assert lt.equivalent(query, rules)
    with pytest.raises(lt.LogicTreeError, match="ignores the letter case"):
        lt.diff(query, sql("CASE WHEN LOWER(author) <> LOWER(reviewer) THEN 'merge' END"))


@pytest.mark.parametrize("dialect", ["", "-- dialect: sqlite\n"])
@pytest.mark.parametrize(
    ("condition", "depends_on_types"),
    [
        *(
            (each, True)
            for each in ("a / b > 2", "a / b / 2 >= 1.25", "a / b >= 0", "a / b * 2 >= 5")
        ),
        *((each, True) for each in ("COALESCE(a, 0.0) / b > 2", "a / (a / b) IS NULL")),
        *((each, False) for each in ("a / b >= 2", "2.0 > a / b", "a / b <= -2", "a / b IS NULL")),
        *((each, False) for each in ("1.0 * a / b > 2", "COALESCE(a / NULLIF(b, 0), 0) < 3")),
    ],
)
def test_a_division_is_refused_just_where_its_remainder_counts(
    sql, dialect, condition, depends_on_types
):
    text, rows = f"IIF({condition}, 1, 0)", list(itertools.product(range(-7, 8), [-2, 2, 3]))
    with closing(sqlite3.connect(":memory:")) as database:
        query = f"SELECT {text} FROM (SELECT ? AS a, ? AS b)"
        on_integers, on_reals = (
            [database.execute(query, list(map(kind, row))).fetchone()[0] for row in rows]
            for kind in (int, float)
        )
    assert (on_integers != on_reals) == depends_on_types
    if depends_on_types:
        with pytest.raises(lt.LogicTreeError, match=r"drops the remainder.*1\.0 \* a / b"):
            sql(dialect + text)
    else:
        table = [{"a": a, "b": b} for a, b in rows]
        assert lt.predict(sql(dialect + text), table).tolist() == on_integers


@pytest.mark.parametrize(
    "text",
    [
        "-- dialect: spark\nIF(a / b > 2, 1, 0)",
        "IF(SAFE_DIVIDE(a, b) > 2, 1, 0)",
        "-- dialect: postgres\nCASE WHEN a / POWER(b, 2) > 1 THEN 1 ELSE 0 END",
    ],
)
def test_a_division_that_keeps_its_remainder_in_its_engine(sql, text):
    assert answer(sql(text), a=5, b=2) == 1
    assert answer(sql(text), a=5, b=0) == (0 if "SAFE" in text else None)


@pytest.mark.parametrize("condition", ["a + b > 0.3", "1.0 * a / b < 2", "a * 1.0 / b >= 3"])
def test_a_row_has_no_answer_just_where_engines_or_column_types_differ(sql, condition):
    text, cells = f"CASE WHEN {condition} THEN 1 ELSE 0 END", [-0.2, 0, 0.1, 0.2, 0.3, 0.6]
    rows = [{"a": a, "b": b} for a, b in itertools.product(cells, repeat=2)]
    query = f"SELECT {text} FROM (SELECT CAST($a AS DOUBLE) AS a, CAST($b AS DOUBLE) AS b)"
    with duckdb.connect() as duck, closing(sqlite3.connect(":memory:")) as lite:
        in_duckdb, in_sqlite = (
            [each.execute(query, row).fetchone()[0] for row in rows] for each in (duck, lite)
        )
    exact = lt.predict(lt.parse(f"if {condition} then 1 else 0"), rows).tolist()
    for dialect, rounded in [("", in_duckdb), ("-- dialect: sqlite\n", in_sqlite)]:
        expected = [e if e == other else None for e, other in zip(exact, rounded, strict=True)]
        assert lt.predict(sql(dialect + text), rows, unknown="skip").tolist() == expected
    assert exact != in_duckdb


@pytest.mark.parametrize("dialect", DIALECTS)
def test_our_own_exact_arithmetic_answers_on_a_bound(sql, dialect):
    model = lt.parse_rules("attribute n: integer\nn * a + b > 0.3 or a / b > 9")
    assert answer(sql(lt.to_sql(model, dialect)), n=1, a=0.1, b=0.2) == 0


def test_a_ratio_beside_a_fraction_keeps_its_remainder_unless_declared_whole(sql):
    query = sql("CASE WHEN debt / income > 0.45 THEN TRUE ELSE FALSE END")
    assert lt.predict(query, {"debt": [46, 45], "income": [100, 100]}).tolist() == [True, False]
    found = lt.diff(query, lt.parse_rules("debt / income > 0.45"))
    assert not found.regions
    assert "debt / income taken to keep its remainder" in str(found)
    whole = "attribute debt: integer\nattribute income: integer\ndebt / income > 0.45"
    with pytest.raises(lt.LogicTreeError, match="drops the remainder"):
        lt.diff(query, lt.parse_rules(whole))


def test_like_needs_a_dialect_just_where_letter_case_counts(sql):
    for condition in ("s LIKE 'A%'", "s NOT LIKE 'ab'", "LOWER(s) LIKE 'A%'"):
        with pytest.raises(lt.LogicTreeError, match=r"ignores letter case.*-- dialect: postgres"):
            sql(f"IIF({condition}, 1, 0)")
    for dialect, expected in [("sqlite", 1), ("postgres", 0)]:
        assert answer(sql(f"-- dialect: {dialect}\nIIF(s LIKE 'A%', 1, 0)"), s="a1") == expected
    for condition in ("s LIKE '%1'", "UPPER(s) LIKE 'A%'", "s ILIKE 'A%'", "s::text LIKE 'a%'"):
        assert answer(sql(f"IIF({condition}, 1, 0)"), s="a1") == 1


def test_a_verdict_says_what_it_leaves_out(sql):
    model = lt.parse("attribute t: {gold, tin}\nif t = gold then a else b")
    text = "SELECT CASE WHEN t IN ('gold', 'iron') THEN 'a' ELSE 'b' END FROM s WHERE id > 0"
    verdict = str(lt.diff(model, sql(text)))
    assert all(words in verdict for words in ("equivalent", "iron", "WHERE"))


def test_rows_that_the_where_drops_have_no_answer(sql):
    query = sql("SELECT CASE WHEN x > 5 THEN 'a' ELSE 'b' END FROM t WHERE x > 0 AND id = 7")
    assert [answer(query, x=x) for x in (6, 1, 0, None)] == ["a", "b", None, None]
    assert not lt.equivalent(query, lt.parse("if x > 5 then a else b"))


def test_a_dbt_model_has_its_own_querys_columns_as_inputs():
    query = lt.load(CASES / "58_dbt.sql")
    assert answer(query, len=10) == "big"
    assert "columns of b" in str(lt.diff(query, lt.parse("if len > 9 then big else small")))


def test_a_script_is_searched_for_its_cases(sql):
    script = "USE x\nGO\nIF OBJECT_ID('v') IS NOT NULL DROP VIEW v;\nCREATE VIEW v AS WITH c AS ("
    script += "SELECT SUM(CASE WHEN x THEN 1 END) n, IIF(y > 1, 1, 2) m FROM t) SELECT * FROM c\nGO"
    with pytest.raises(lt.LogicTreeError, match=r"inside another expression.*target: m"):
        sql(script)
    assert answer(sql(script, target="m"), y=2) == 1


def test_a_case_with_no_else_converts_and_exports(sql):
    query = lt.load(CASES / "58_no_else.sql")
    tree = lt.to_tree(query)
    assert {tree.nodes[leaf]["outcome"] for leaf in tree.leaves} == {"big", "small", None}
    assert in_python(query, {}, [{"len": 9}, {"len": None}]) == ["small", None]
    assert lt.equivalent(query, sql(lt.to_sql(query)))


def test_a_cast_around_a_case_is_a_cast_of_its_results(sql):
    query = sql("SELECT CAST(CASE WHEN x > 1 THEN 1 WHEN x > 0 THEN IIF(y, 1, 0) END AS BIT) f")
    assert query.schema.target.kind == "boolean"
    assert [answer(query, x=x, y=False) for x in (2, 1, 0)] == [True, False, None]


def test_a_verdict_names_an_input_that_the_same_select_computes(sql):
    query = sql("SELECT x * 2 AS y, CASE WHEN y > 4 THEN 'a' ELSE 'b' END AS f FROM t")
    assert "with y as input" in str(lt.diff(query, lt.parse("if y > 4 then a else b")))


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", ["kinds", "reading"])
def test_an_export_of_the_last_release_still_equals_its_model(name, dialect):
    saved = CASES.parent / "saved"
    query = lt.load(CASES.parent / "formats" / "saved" / f"{name}-{dialect}.sql")
    assert lt.equivalent(lt.load(saved / f"{name}-v2.json"), query)


def test_a_verdict_names_the_declarations_that_a_query_borrows(sql):
    model = lt.parse("attribute age: integer from 0 or missing\nif age >= 18 then a else b")
    verdict = str(lt.diff(model, sql("CASE WHEN age > 17 THEN 'a' ELSE 'b' END")))
    assert "equivalent, given the other model's declarations (age: integer from 0)" in verdict
    for dialect in DIALECTS:
        assert "declarations" not in str(lt.diff(model, sql(lt.to_sql(model, dialect))))


def test_an_opening_null_holds_for_a_column_that_nothing_else_tests(sql):
    query = sql("CASE WHEN x IS NULL OR x < 0 THEN NULL WHEN f THEN 'p' ELSE 'q' END")
    assert [answer(query, x=x, f=True) for x in (-1, None, 0)] == [None, None, "p"]


@pytest.mark.parametrize("opening", ["-- dialect: sqlite\n", ""])
@pytest.mark.parametrize("test", ["MAX(`a`, `b`) > 1", "MIN(`a`, 5) < 9"])
def test_sqlites_min_and_max_are_null_beside_a_null(sql, opening, test):
    rules = sql(f"{opening}SELECT CASE WHEN {test} THEN 'p' ELSE 'q' END AS answer FROM t")
    assert [answer(rules, a=a, b=2) for a in (None, 3)] == ["q", "p"]


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("CAST(a AS DECIMAL(38, 6)) / b > 2", "drops the remainder"),
        ("a / MAX(b, 1.0) > 2", "drops the remainder"),
        ("a / CASE WHEN b = 0 THEN 1.0 ELSE b END > 2", "drops the remainder"),
        ("a / COALESCE(b, -1.0) > 2", "drops the remainder"),
        ("DATE(a) - DATE(b) > 30", "only the year"),
        ("CAST(a AS DATE) > '2024-01-01'", "a number in SQLite"),
    ],
)
def test_what_sqlite_computes_in_its_own_way_stops(sql, test, words):
    with pytest.raises(lt.LogicTreeError, match=words):
        sql(f"-- dialect: sqlite\nSELECT CASE WHEN {test} THEN 1 ELSE 0 END AS answer FROM t")


def test_a_cast_to_decimal_is_not_exact_in_sqlite(sql):
    test = "CAST(a AS DECIMAL(38, 6)) * 3 > 0.3"
    rules = sql(f"-- dialect: sqlite\nSELECT CASE WHEN {test} THEN 1 ELSE 0 END AS answer FROM t")
    with pytest.raises(lt.LogicTreeError, match="rounds to floats"):
        lt.predict(rules, [{"a": 0.1}])
