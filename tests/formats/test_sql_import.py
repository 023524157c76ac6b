import itertools
import random
import sqlite3

import pytest

import logictree as lt
from tests.support.answers import answer
from tests.support.paths import case
from tests.support.random_models import random_rules, random_schema, random_tree

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

DIALECTS = ["sqlite", "duckdb", "postgres", "spark"]
ROWS = list(
    itertools.product(
        [None, 0, 1, 2, 2.5, 3], [None, 1, 2], [None, "a", "b", "z"], [None, False, True]
    )
)
ATOMS = [
    *("x > 1", "2 >= x", "x <> 2", "x BETWEEN 1 AND 2.5", "x IS NULL", "y IS NOT NULL", "y < -1"),
    *("x IN (1, 3)", "y NOT IN (1, NULL)", "x IN (2, NULL)", "y = NULL", "COALESCE(x, 2) >= 2"),
    *("c = 'a'", "c NOT IN ('a', 'b')", "UPPER(c) = 'B'", "IFNULL(c, 'a') = 'a'", "c IS 'a'"),
    *("f", "f = FALSE", "f IS NOT TRUE", "y IS DISTINCT FROM 2", "NULL", "1 = 1"),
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
        "let s = count(a, b, x > 2)\nif s >= 2 then high else low",
        'attribute x: number default 0 read with missing "-999"\nif x < 0 then a else b',
    ],
)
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


def test_two_queries_are_compared_on_all_that_either_accepts(sql):
    plain = sql("CASE WHEN x > 1 THEN 1 ELSE 0 END")
    assert lt.equivalent(plain, sql("SELECT IIF(1 < x, 1, 0) FROM t"))
    assert not lt.equivalent(plain, sql("CASE WHEN x < 0 THEN NULL WHEN x > 1 THEN 1 ELSE 0 END"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("CASE\nWHEN a - b > 1 THEN 1 END", "line 2, `a - b > 1`"),
        ("CASE WHEN a = b THEN 1 END", "`a = b`"),
        ("CASE WHEN a LIKE 'x%' THEN 1 END", "LIKE"),
        ("CASE WHEN a > 'm' THEN 1 END", "collation"),
        ("CASE WHEN a > 1 / 2 THEN 1 END", "arithmetic"),
        ("CASE WHEN a THEN b END", "not a constant"),
        ("CASE WHEN CAST(a AS INT) > 1 THEN 1 END", "CAST"),
        ("SELECT CASE WHEN a > 1 THEN 1 END FROM (SELECT 2 * a AS a FROM t)", "inside the query"),
        ("SELECT 1 + CASE WHEN a THEN 1 END", "inside another expression"),
        ("SELECT CASE WHEN s.a > 1 AND t.a > 1 THEN 1 END FROM s, t", "Rename"),
        ("CASE WHEN `a` = 'x\\\\y' THEN 1 END", "dialect: spark"),
        ("SELECT a, b FROM t", "no CASE"),
        ("CASE WHEN a = 1 OR 2 THEN 1 END", "`2` is a value, not a condition"),
        ("CASE WHEN a = 'x' OR 'y' THEN 1 END", "is a value, not a condition"),
        ('CASE WHEN a = "gold" THEN 1 END', "single quotes"),
        ("CASE WHEN THEN", "cannot be read as SQL at line 1"),
        (
            "CASE WHEN " + "(" * 3000 + "a" + ")" * 3000 + " THEN 1 END",
            "nest deeper",
        ),
    ],
    ids=range(17),
)
def test_other_sql_is_refused_by_name(sql, text, cause):
    with pytest.raises(lt.LogicTreeError, match=cause):
        sql(text)


@pytest.mark.parametrize("condition", ["n", "n IS TRUE", "NOT n IS FALSE"])
def test_a_column_of_codes_is_not_taken_for_a_flag(sql, condition):
    model = lt.parse("attribute n: {0, 1, 2}\nif n = 1 then a else b")
    with pytest.raises(lt.LogicTreeError, match="has other values"):
        lt.diff(model, sql(f"CASE WHEN {condition} THEN 'a' ELSE 'b' END"))


def test_a_proof_says_once_what_it_leaves_out(sql):
    model = lt.parse("attribute t: {gold, tin}\nif t = gold then a else b")
    text = "SELECT CASE WHEN t IN ('gold', 'iron') THEN 'a' ELSE 'b' END FROM s WHERE id > 0"
    with pytest.warns(lt.LogicTreeWarning) as notes:
        assert lt.equivalent(model, sql(text))
    said = " ".join(str(each.message) for each in notes)
    assert "where t is iron" in said
    assert said.count("WHERE") == 1
