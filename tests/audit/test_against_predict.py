"""Every verdict against `predict` and executed SQL, on rows as tables really hold them.

The rows have blanks, unseen values, other letter case, a marker and timestamps, and between them
they tell any two of the random models apart.
"""

import itertools
import random
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

import logictree as lt
from tests.support.executed import in_sqlite

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

CELLS = {
    "role": ["admin", "guest", "staff", "ADMIN", "Guest", "STAFF", "alien", "intruder", None],
    "debt": [0, 1, 2, 3, -999, None],
    "pay": [1, 2, None],
    "day": [datetime(2024, 1, 30), datetime(2024, 1, 31, 10), datetime(2024, 2, 1), None],
}
ROWS = [dict(zip(CELLS, cells, strict=True)) for cells in itertools.product(*CELLS.values())]
TYPES = {"role": "text", "debt": "double precision", "pay": "double precision", "day": "timestamp"}
DECLARATIONS = {
    "role": [
        ["{admin, guest}", "{admin, guest, staff}", "{admin, guest, ...}"],
        ["", "", "or missing"],
        ["", "default admin", "default guest"],
    ],
    "debt": [
        ["integer from 0 to 3"],
        ["", "or missing"],
        ["", "default 0", "default 3"],
        ["", "", 'read with missing "-999"'],
    ],
    "pay": [["integer from 1 to 2"], ["", "", "or missing"], ["", "default 2"]],
    "day": [["date from 2024-01-30 to 2024-02-01"], ["", "default 2024-01-31"]],
}
TESTS = [
    ["role = admin", "role != guest", 'role starts with "a"', "not role = admin"],
    ["debt / pay > 1", "debt > pay", "debt + pay <= 2", "debt > 1 and pay = 2"],
    ["day <= 2024-01-31", "day < 2024-02-01", "day > 2024-01-30"],
]
RULES = "if ({}) xor ({}) and ({}) then 1 else 0"
PREMISES = {
    "role != admin": lambda row: row["role"] != "admin",
    "role is missing": lambda row: row["role"] is None,
    'not role starts with "g"': lambda row: not (row["role"] or "").startswith("g"),
    "debt is missing": lambda row: row["debt"] is None,
    "not debt > 0": lambda row: not row["debt"],
    "debt > pay": lambda row: None not in (row["debt"], row["pay"]) and row["debt"] > row["pay"],
    "not day > 2024-01-30": lambda row: not (row["day"] and row["day"].day != 30),
}
SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 50))]


def random_parts(rng):
    """The choices that make a model: each part of each declaration, and then its three tests."""
    return [rng.choice(options) for options in itertools.chain(*DECLARATIONS.values(), TESTS)]


def model_of(parts, read=lt.parse_rules):
    words = iter(parts)
    lines = [
        f"attribute {name}: {' '.join(next(words) for _ in slots)}"
        for name, slots in DECLARATIONS.items()
    ]
    return read("\n".join([*lines, RULES.format(*words)]))


def answers(model, rows):
    return lt.predict(model, rows, unknown="skip").tolist()


def as_read(model, row):
    """A row as a claim sees it: in the model's spelling, and with a marker as the blank it is."""
    is_marked = row["debt"] in model.schema["debt"].blanks
    return (
        row | {"role": row["role"] and row["role"].lower()} | ({"debt": None} if is_marked else {})
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_diff(seed):
    rng = random.Random(seed)
    parts, others = random_parts(rng), random_parts(rng)
    edited = [rng.choice([*[own] * 5, other]) for own, other in zip(parts, others, strict=True)]
    a, b = model_of(parts), model_of(edited, rng.choice([lt.parse, lt.parse_rules]))
    pairs = list(zip(answers(a, ROWS), answers(b, ROWS), strict=True))
    changed = sum(before != after for before, after in pairs)
    found = lt.diff(a, b, ROWS)
    assert lt.equivalent(a, b) == (not found.regions) == (not changed), found
    assert found.changed == changed
    for region in found.regions:
        shown = [answers(each, [region.example])[0] for each in (a, b)]
        assert shown == [region.before, region.after], region
    if not changed:
        assert in_sqlite(a, TYPES, ROWS) == in_sqlite(b, TYPES, ROWS)


@pytest.mark.parametrize("seed", SEEDS)
def test_diff_with_a_model_that_declares_nothing(seed):
    rng = random.Random(seed)
    parts = random_parts(rng)
    tests = [rng.choice([own, own, *others]) for own, others in zip(parts[-3:], TESTS, strict=True)]
    tests[0] = tests[0].replace("admin", '"admin"') + rng.choice(["", " or role is missing"])
    declared, bare = model_of(parts), lt.parse_rules(RULES.format(*tests))
    pairs = list(zip(answers(declared, ROWS), answers(bare, ROWS), strict=True))
    found = lt.diff(declared, bare)
    if any(None not in pair and pair[0] != pair[1] for pair in pairs):
        assert found
    for region in found.regions:
        # The bare model borrows a default, so it is given the row as that fills it.
        filled = {
            name: declared.schema[name].default
            for name, cell in region.example.items()
            if cell is None and not (bare.schema[name].nullable or declared.schema[name].nullable)
        }
        assert answers(declared, [region.example]) == [region.before], region
        assert answers(bare, [region.example | filled]) == [region.after], region


@pytest.mark.parametrize("seed", SEEDS)
def test_verify(seed):
    rng = random.Random(seed)
    model = model_of(random_parts(rng), rng.choice([lt.parse, lt.parse_rules]))
    given = answers(model, ROWS)
    assert in_sqlite(model, TYPES, ROWS) == given
    answered = [(as_read(model, row), out) for row, out in zip(ROWS, given, strict=True)]
    answered = [(row, out) for row, out in answered if out is not None]
    for premises in (rng.sample(list(PREMISES), 3) for _ in range(3)):
        verdict = lt.verify(model, f"{' and '.join(premises)} implies outcome = 0")
        met = [out for row, out in answered if all(PREMISES[each](row) for each in premises)]
        assert (verdict.holds, verdict.vacuous) == (1 not in met, not met), verdict
        if not verdict:
            assert answers(model, [verdict.counterexample]) == [verdict.outcome] == [1]
            assert all(PREMISES[each](verdict.counterexample) for each in premises)
    for name in CELLS:
        lines = {}
        for row, outcome in zip(ROWS, given, strict=True):
            if outcome is not None:
                cell = as_read(model, row)[name]
                lines.setdefault(str(row | {name: 0}), []).append((cell, outcome))
        verdicts = [lt.verify(model, independent=name)]
        assert verdicts[0].holds == all(len({out for _, out in e}) == 1 for e in lines.values())
        if name in ("debt", "pay"):
            verdicts.append(lt.verify(model, increasing=name))
            runs = [[out for cell, out in line if cell is not None] for line in lines.values()]
            assert verdicts[1].holds == all(run == sorted(run) for run in runs)
        for verdict in (each for each in verdicts if not each):
            one, other = verdict.counterexample
            assert one | {name: other[name]} == other
            assert tuple(answers(model, [one, other])) == verdict.outcome


@pytest.mark.parametrize("seed", SEEDS[:2] + SEEDS[4:])
def test_explain(seed):
    rng = random.Random(seed)
    model = model_of(random_parts(rng), rng.choice([lt.parse, lt.parse_rules]))
    rows, given = rng.sample(ROWS, 4), answers(model, ROWS)
    rows += rng.sample([row for row, out in zip(ROWS, given, strict=True) if out is not None], 2)
    for found, outcome in zip(lt.explain(model, rows), answers(model, rows), strict=True):
        assert found.outcome == outcome
        if outcome is None:
            continue
        options = [[{name: cell} for cell in cells] for name, cells in CELLS.items()]
        near = [found.row | change for change in itertools.chain(*options)]
        assert (len(found.changes) == 1) == (1 - outcome in answers(model, near)), found
        if found.counterfactual:
            assert answers(model, [found.counterfactual]) == [1 - outcome]
            assert found.counterfactual.keys() <= CELLS.keys()


PREDICATES = [
    ["role = 'admin'", "LOWER(role) = 'admin'", "UPPER(role) = 'ADMIN'", "NOT role <> 'admin'"],
    ["debt > 1", "NOT debt <= 1", "COALESCE(debt, 3) > 1", "debt > 1 OR debt IS NULL"],
    ["day <= '2024-01-31'", "day < '2024-02-01'", "NOT day >= '2024-02-01'"],
]


@pytest.mark.parametrize(
    "pair", [pair for alike in PREDICATES for pair in itertools.combinations(alike, 2)]
)
def test_two_queries_are_equivalent_only_if_a_database_agrees(pair, tmp_path):
    models, results = [], []
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (role, debt, pay, day)")
        stored = [[*(row | {"day": row["day"] and str(row["day"])}).values()] for row in ROWS]
        database.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", stored)
        for at, predicate in enumerate(pair):
            query = f"SELECT CASE WHEN {predicate} THEN 'a' ELSE 'b' END AS y FROM t"
            (tmp_path / f"{at}.sql").write_text(query)
            models.append(lt.load(tmp_path / f"{at}.sql"))
            results.append(database.execute(query).fetchall())
    if "day <= " in pair[0]:
        with pytest.raises(lt.LogicTreeError, match="timestamp"):
            lt.equivalent(*models)
        assert results[0] != results[1]
    else:
        assert lt.equivalent(*models) == (results[0] == results[1])
