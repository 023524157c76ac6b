"""Formula text against truth tables that are worked out without the package."""

import itertools
import operator
import random
from datetime import date

import pytest

import logictree as lt
from tests.support.brute_force import outcome_of
from tests.support.paths import case

DECLARATIONS = """
attribute p: boolean
attribute q: boolean or missing
attribute hue: {red, green, "pale blue"} or missing
attribute x: number or missing
attribute from: date
"""
DOMAINS = {
    "p": [False, True],
    "q": [False, True, None],
    "hue": ["red", "green", "pale blue", None],
    "x": [-2.0, -1.5, 0.0, 3.0, 4.0, None],
    "from": [date(2024, 2, 29), date(2024, 3, 1)],
}
ROWS = [dict(zip(DOMAINS, cells, strict=True)) for cells in itertools.product(*DOMAINS.values())]


def present(value, test):
    return value is not None and test(value)


ATOMS = {
    "p": lambda row: row["p"],
    "q": lambda row: row["q"] is True,
    "q = false": lambda row: row["q"] is False,
    "q != TRUE": lambda row: row["q"] is not True,
    "True": lambda row: True,
    "false": lambda row: False,
    "hue = red": lambda row: row["hue"] == "red",
    '`hue` == "green"': lambda row: row["hue"] == "green",
    "hue ≠ red": lambda row: row["hue"] != "red",
    'hue in {red, "pale blue"}': lambda row: row["hue"] in ("red", "pale blue"),
    "hue NOT IN {green}": lambda row: row["hue"] != "green",
    "hue is missing": lambda row: row["hue"] is None,
    "x is not missing": lambda row: row["x"] is not None,
    "x<-1.5": lambda row: present(row["x"], lambda x: x < -1.5),
    "x ≥ 3": lambda row: present(row["x"], lambda x: x >= 3),
    "0 < x": lambda row: present(row["x"], lambda x: x > 0),
    "-15e-1 ≤ x < 3.0": lambda row: present(row["x"], lambda x: -1.5 <= x < 3),
    "4 > x >= 0": lambda row: present(row["x"], lambda x: 0 <= x < 4),
    "x != 3": lambda row: row["x"] != 3,
    "x in {0, 4}": lambda row: row["x"] in (0, 4),
    "from > 2024-02-29": lambda row: row["from"].month == 3,
}
TABLES = {text: [test(row) for row in ROWS] for text, test in ATOMS.items()}
# Loosest first.
CONNECTIVES = [
    (["iff", "IFF", "<->", "↔"], operator.eq),
    (["implies", "Implies", "->", "→"], lambda a, b: not a or b),
    (["or", "OR", "|", "∨", "v", "\\/"], operator.or_),
    (["xor", "⊕"], operator.xor),
    (["and", "and", "and", "And", "&", "∧", "/\\"], operator.and_),
]


def random_operand(rng, depth):
    if rng.random() < 0.25:
        text, table = random_operand(rng, depth)
        return rng.choice(["not ", "NOT ", "~", "!", "¬"]) + text, [not each for each in table]
    if depth and rng.random() < 0.3:
        text, table = random_text(rng, depth - 1)
        return f"({text})", table
    return rng.choice(list(TABLES.items()))


def random_text(rng, depth=2):
    """Operands in a row with any connectives between them, so that precedence decides."""
    texts, tables = zip(
        *(random_operand(rng, depth) for _ in range(rng.randint(1, 7))), strict=True
    )
    levels = [rng.choice([0, 1, 1, 2, 2, 3, 4, 4, 4, 4]) for _ in texts[1:]]
    text = texts[0]
    for level, operand in zip(levels, texts[1:], strict=True):
        text += (
            rng.choice([" ", " ", " ", "\n  "]) + f"{rng.choice(CONNECTIVES[level][0])} {operand}"
        )
    return text, value(tables, levels)


def value(tables, levels):
    if not levels:
        return tables[0]
    at = levels.index(min(levels))  # Only `implies` cares which way it groups: to the right.
    left, right = value(tables[: at + 1], levels[:at]), value(tables[at + 1 :], levels[at + 1 :])
    return list(map(CONNECTIVES[levels[at]][1], left, right))


def table_of(model):
    return list(lt.predict(model, ROWS))


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(at, marks=pytest.mark.slow) for at in (1, 2, 3))]
)
def test_random_text_agrees_with_its_truth_table(seed):
    rng = random.Random(seed)
    for _ in range(40):
        text, table = random_text(rng)
        rules = lt.parse_rules(DECLARATIONS + text)
        assert table_of(rules) == table, text
        assert table_of(lt.parse_rules(str(rules))) == table, text
        assert table_of(lt.parse(DECLARATIONS + text)) == table, text


def test_names_that_hold_or_resemble_keywords():
    rules = lt.parse_rules(case(17).read_text())
    assert list(rules.schema) == ["E", "S", "N", "I", "Q", "lambda", "notch", "order"]
    domains = [["on", "off"]] * 5 + [[2, 3], ["deep", "flat"], ["android", "inner", "other"]]
    rows = [dict(zip(rules.schema, cells, strict=True)) for cells in itertools.product(*domains)]
    tree = lt.parse(case(17).read_text())
    for model in (rules, tree):
        assert (sum(outcome_of(model, row) for row in rows), len(rows)) == (188, 384)


def test_a_wide_formula_is_evaluated_as_it_stands():
    rules = lt.parse_rules(case(18).read_text())
    row = {name: "on" if name.startswith("a") else "off" for name in rules.schema}
    assert list(lt.predict(rules, [row, row | {"a20": "off"}])) == [True, False]


def test_a_wide_formula_has_no_tree_within_the_limit():
    with pytest.raises(lt.LimitError, match="max_nodes"):
        lt.parse(case(18).read_text(), max_nodes=1_000)


def test_impossible_terms_vanish():
    tree = lt.parse(case(19).read_text())
    assert [str(rule) for rule in lt.to_rules(tree, use_else=False).rules if rule.outcome] == [
        "if hue = green and load > 5 then true"
    ]
