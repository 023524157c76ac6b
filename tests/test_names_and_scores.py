"""Random policies with constants, names, counts and sums decide alike in every form."""

import itertools
import operator
import random
import sqlite3
from fractions import Fraction

import duckdb
import pytest
import sympy

import logictree as lt
from logictree.logic.trees import shared_diagram

DECLARATIONS = """\
attribute a: boolean
attribute b: boolean
attribute n: integer from 0 to 3 or missing
attribute band: {low < mid < high}
target y: {p, q, r}
let ONE = 1
"""
BANDS = ["low", "mid", "high"]
ROWS = [
    dict(zip(["a", "b", "n", "band"], cells, strict=True))
    for cells in itertools.product([False, True], [False, True], [0, 1, 2, 3, None], BANDS)
]
SIGNS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne}
SIGNS |= {">": operator.gt, ">=": operator.ge}
ATOMS = [
    ("a", lambda row: row["a"]),
    ("not b", lambda row: not row["b"]),
    ("n > ONE", lambda row: row["n"] in (2, 3)),
    ("n < ONE", lambda row: row["n"] == 0),
    ("n != 2", lambda row: row["n"] != 2),
    ("n is missing", lambda row: row["n"] is None),
    ("band >= mid", lambda row: row["band"] != "low"),
    ("high > band", lambda row: row["band"] != "high"),
]
JOINS = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "nand": lambda x, y: not (x and y),
    "nor": lambda x, y: not (x or y),
    "xnor": operator.eq,
    "=>": operator.le,
}


class Policy:
    """Random text, and what it means as plain Python."""

    def __init__(self, seed):
        self.rng, self.atoms, self.scores, lines = random.Random(seed), list(ATOMS), [], []
        for index in range(3):
            text, meaning = self.formula(1)
            lines.append(f"let f{index} = {text}")
            self.atoms.append((f"f{index}", meaning))
            text, meaning = self.score(0)
            lines.append(f"let s{index} = {text}")
            self.scores.append((f"s{index}", meaning))
        (first, self.first), (second, self.second) = self.formula(2), self.formula(1)
        lines += [f"if {first} then p", f"else if {second} then q", "else r"]
        self.text = DECLARATIONS + "\n".join(lines)

    def __call__(self, row):
        return "p" if self.first(row) else "q" if self.second(row) else "r"

    def score(self, depth):
        terms = [self.formula(depth) for _ in range(self.rng.randint(1, 4))]
        if self.rng.random() < 0.4:
            text = f"count({', '.join(text for text, _ in terms)})"
            return text, lambda row: sum(bool(holds(row)) for _, holds in terms)
        points = self.rng.choices(["0.1", "0.2", "0.3", "-0.1", "1", "0"], k=len(terms))
        pairs = list(zip(points, terms, strict=True))
        text = f"sum({', '.join(f'{each} if {text}' for each, (text, _) in pairs)})"
        return text, lambda row: sum(Fraction(each) for each, (_, holds) in pairs if holds(row))

    def formula(self, depth):
        rng, draw = self.rng, self.rng.random()
        if depth and draw < 0.4:
            word = rng.choice(list(JOINS))
            (left, one), (right, other) = self.formula(depth - 1), self.formula(depth - 1)
            return f"({left}) {word} ({right})", lambda row: JOINS[word](one(row), other(row))
        if (depth or self.scores) and draw < 0.75:
            is_named = self.scores and (not depth or rng.random() < 0.5)
            text, total = rng.choice(self.scores) if is_named else self.score(depth - 1)
            sign, bound = rng.choice(list(SIGNS)), rng.choice(["0", "0.2", "0.3", "ONE", "2"])
            number = Fraction(bound.replace("ONE", "1"))
            return f"{text} {sign} {bound}", lambda row: SIGNS[sign](total(row), number)
        return rng.choice(self.atoms)


def by_sql(model, connection, dialect, rows=ROWS):
    connection.execute("CREATE TABLE t (a BOOLEAN, b BOOLEAN, n INTEGER, band TEXT)")
    connection.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", [[*row.values()] for row in rows])
    query = f"SELECT {lt.to_sql(model, dialect)} FROM t"
    return [outcome for (outcome,) in connection.execute(query).fetchall()]


def by_python(model, rows=ROWS):
    module = {}
    exec(lt.to_python(model), module)
    return list(map(module["predict"], rows))


def by_diagram(diagram, row):
    node = 0
    while name := diagram.nodes[node].get("attribute"):
        (node,) = [child for child, edge in diagram[node].items() if row[name] in edge["condition"]]
    return diagram.nodes[node]["outcome"]


def by_sympy(expression, row):
    cells = {name: row[name] for name in "ab"} | {"n": row["n"] or 0}
    cells |= {"n is missing": row["n"] is None} | {f"band = {b}": row["band"] == b for b in BANDS}
    return bool(expression.xreplace({sympy.Symbol(k): sympy.S(v) for k, v in cells.items()}))


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.slow
def test_every_form_decides_as_plain_python_does(seed, tmp_path):
    policy = Policy(seed)
    rules, expected = lt.parse_rules(policy.text), list(map(policy, ROWS))
    bare = lt.RuleSet(rules.schema, rules.rules, rules.otherwise)
    lt.save(bare, tmp_path / "bare.json")
    forms = [rules, lt.load(tmp_path / "bare.json"), lt.to_tree(rules), lt.to_rules(rules)]
    for form in (*forms, lt.parse_rules(str(rules)), lt.parse_rules(str(bare))):
        assert lt.predict(form, ROWS).tolist() == expected
        assert lt.equivalent(form, rules)
    assert by_python(rules) == by_sql(rules, sqlite3.connect(":memory:"), "sqlite") == expected
    if seed < 3:
        assert by_sql(rules, duckdb.connect(), "duckdb") == expected
    diagram, expression = shared_diagram(rules), lt.to_sympy(rules, "p")
    assert [by_diagram(diagram, row) for row in ROWS] == expected
    assert [by_sympy(expression, row) for row in ROWS] == [each == "p" for each in expected]
    assert [lt.explain(rules, row).outcome for row in ROWS[::9]] == expected[::9]
    dead = {each.rule.outcome for each in lt.check(rules).dead}
    assert {"p", "q"} - set(expected) <= dead
    claim = lt.verify(rules, "a implies y != q")
    assert claim.holds == all(not row["a"] or policy(row) != "q" for row in ROWS)


def test_tenths_add_exactly_in_sql_and_python():
    rules = lt.parse_rules("sum(0.1 if a, 0.2 if b) > 0.3")
    assert not any(by_python(rules))
    assert not any(by_sql(rules, sqlite3.connect(":memory:"), "sqlite"))
    assert not any(by_sql(rules, duckdb.connect(), "duckdb"))


def test_a_chain_that_doubles_at_each_step_simply_works():
    lines = [f"let f{step + 1} = f{step} and a or f{step} and not a" for step in range(60)]
    rules = lt.parse_rules("\n".join(["let f0 = b", *lines, "f60"]))
    expected = [row["b"] for row in ROWS]
    assert by_python(rules) == by_sql(rules, sqlite3.connect(":memory:"), "sqlite") == expected
    assert lt.equivalent(lt.to_rules(rules), lt.parse("b"))
    assert lt.predict(rules, ROWS).tolist() == expected


def test_the_sql_of_a_count_grows_linearly():
    def length(size):
        names = ", ".join(f"x{index}" for index in range(size))
        return len(lt.to_sql(lt.parse_rules(f"count({names}) >= {size // 2}")))

    assert length(40) < 2.2 * length(20)


def test_exports_keep_the_authors_names_and_comments():
    rules = lt.parse_rules(
        "# Triage */ DROP TABLE t; /*\n"
        "attribute n: integer  # in years\n"
        "let ADULT = 18  # by law\n"
        "let child = n < ADULT\n"
        "let risk = sum(1.5 if child, 2 if a)  # validated\n"
        "# Section 1\n"
        "if risk > 2 then admit  # s.1(a)\n"
        "else home  # s.2\n"
    )
    python, sql = lt.to_python(rules), lt.to_sql(rules)
    for text in ("Triage", "in years", "by law", "validated", "Section 1", "s.1(a)", "s.2"):
        assert text in python
        assert text in sql
    assert "ADULT = 18\n" in python
    assert "child = n < ADULT\n" in python
    assert "if risk > 2:" in python
    assert "/* risk, times 10 */ (CASE WHEN /* child */" in sql
    rows = [row for row in ROWS if row["n"] is not None]
    expected = ["admit" if row["a"] else "home" for row in rows]
    assert by_python(rules, rows) == by_sql(rules, sqlite3.connect(":memory:"), "sqlite", rows)
    assert by_python(rules, rows) == expected


def test_an_explanation_shows_the_names_and_the_points_earned():
    rules = lt.parse_rules(
        "let low_bp = sbp < 90\nlet risk = sum(1.5 if low_bp, 2 if cough, -1 if calm)\n"
        "if risk > 3 then admit else home"
    )
    lines = str(lt.explain(rules, {"sbp": 80, "cough": True, "calm": False})).splitlines()
    assert lines[1:4] == [
        "Rule on line 3: if risk > 3 then admit",
        "  low_bp is true",
        "  risk = 3.5: 1.5 for low_bp, 2 for cough",
    ]
