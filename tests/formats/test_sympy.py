import itertools
import random
from datetime import date, time

import pytest
import sympy
from sympy.logic.boolalg import is_dnf

import logictree as lt
from logictree.model.values import name_text, value_text
from tests.support.brute_force import all_rows, outcome_of
from tests.support.paths import TRUE_DECISION
from tests.support.random_models import (
    random_computed_schema,
    random_rules,
    random_schema,
    random_tree,
)

a, b, c, x = sympy.symbols("a b c x")


def assignment(schema, row):
    """The row as values of symbols, named as the docs say. A missing number is anything at all."""
    values = {}
    for attribute in schema.columns:
        name, cell = attribute.name, row[attribute.name]
        values[f"{name_text(name)} is missing"] = cell is None
        if attribute.kind == "category":
            for value in attribute.values:
                values[f"{name_text(name)} = {value_text(value)}"] = cell == value
        elif attribute.kind == "boolean":
            values[name] = bool(cell)
        else:
            cell = (cell - date(1970, 1, 1)).days if isinstance(cell, date) else cell
            if isinstance(cell, time):
                cell = 3600 * cell.hour + 60 * cell.minute + cell.second
            values[name] = 1.75 if cell is None else cell
    return {sympy.Symbol(name): sympy.S(value) for name, value in values.items()}


@pytest.mark.parametrize("seed", range(25))
def test_a_random_model_as_a_dnf_and_back(seed):
    rng = random.Random(seed)
    schema = random_schema(rng, 2, awkward=seed % 2, classes=2)
    model = rng.choice([random_tree, random_rules])(rng, schema)
    expression, axioms = lt.to_sympy(model), lt.domain_constraints(model)
    back = lt.from_sympy(expression, schema)
    assert is_dnf(expression)
    for row in all_rows(schema):
        values, outcome = assignment(schema, row), outcome_of(model, row)
        assert bool(expression.xreplace(values)) == (outcome == schema.classes[1]), row
        assert axioms.xreplace(values)
        assert outcome_of(back, row) == outcome


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(s, marks=pytest.mark.slow) for s in range(4, 60))]
)
def test_random_arithmetic_as_a_dnf_and_back(seed):
    rng = random.Random(seed)
    schema = random_computed_schema(rng, 2, others=False, classes=2)
    model = random_rules(rng, schema)
    expression = lt.to_sympy(model)
    back = lt.from_sympy(expression, schema)
    for row in rng.sample(list(all_rows(schema)), 20):
        outcome = outcome_of(model, row)
        holds = any(term.subs(assignment(schema, row)) for term in sympy.Or.make_args(expression))
        assert holds == (outcome == schema.classes[1]), row
        assert outcome_of(back, row) == outcome


def test_a_ratio_is_a_real_expression():
    rules = lt.parse_rules("attribute a: number from 1\nlet r = x / a\nr > 0.45")
    assert lt.to_sympy(rules) == (x / a > sympy.Rational(9, 20))


@pytest.mark.parametrize(
    "formula", ["d - e > 30", "2 * (d - e) > n", "d = e", 's = `t` or s contains "x"']
)
def test_dates_and_text_come_back(formula):
    rules = lt.parse_rules(f"attribute d: date\nattribute e: date\n{formula}")
    assert lt.equivalent(lt.from_sympy(lt.to_sympy(rules), rules.schema), rules)


def count_models(expression):
    symbols = list(expression.free_symbols)
    table = itertools.product([sympy.true, sympy.false], repeat=len(symbols))
    return sum(bool(expression.xreplace(dict(zip(symbols, row, strict=True)))) for row in table)


def test_the_axioms_leave_one_assignment_for_each_row():
    declared = "attribute p: {a, b, c} or missing\nattribute q: {a, ...} or missing\n"
    rules = lt.parse_rules(f"{declared}attribute r: boolean or missing\ntrue")
    assert count_models(lt.domain_constraints(rules)) == 4 * 3 * 3


def test_the_axioms_of_a_large_category():
    rules = lt.parse_rules(f"attribute p: {{{', '.join(map(str, range(100)))}}}\ntrue")
    axioms = lt.domain_constraints(rules)
    off = dict.fromkeys(axioms.free_symbols, sympy.false)
    rng, symbols = random.Random(0), sorted(off, key=str)
    for count in [0, *[1, 2, 2, 3] * 5]:
        on = dict.fromkeys(rng.sample(symbols, count), sympy.true)
        assert bool(axioms.xreplace(off | on)) == (count == 1)


def test_the_restaurant_has_its_smallest_dnf():
    decision = lt.load(TRUE_DECISION)
    assert len(lt.to_sympy(decision).args) == 8
    assert len(lt.to_sympy(decision, "No").args) == 5
    assert lt.equivalent(lt.from_sympy(lt.to_sympy(decision), decision.schema), decision)


@pytest.mark.parametrize(
    "text",
    [
        "hue = red and load > 0.1 or not member",
        'x is missing or x < 0.30000000000000004 and `a = b` and a = "b" and `not` = "0-10"',
        "`Fri/Sat` and E and S and lambda != 2",
        "`` and `\\`` and `x is missing` or x is missing",
        "x > 1e300 or x = -5e-324",
    ],
)
def test_symbols_say_enough_to_come_back_with_no_schema(text):
    tree = lt.parse(text)
    assert lt.equivalent(lt.from_sympy(lt.to_sympy(tree)), tree)


@pytest.mark.parametrize(
    "expression",
    [
        a ^ b ^ c,
        (a >> b) >> c,
        sympy.Equivalent(a, b, c),
        sympy.ITE(a | b, ~c, c & b) & ~(a & c),
        sympy.Nand(a, b) & sympy.Nor(b, c),
        sympy.true,
        sympy.false,
    ],
    ids=str,
)
def test_each_connective_keeps_its_truth_table(expression):
    tree = lt.from_sympy(expression)
    for cells in itertools.product([False, True], repeat=3):
        row = dict(zip("abc", cells, strict=True))
        assert outcome_of(tree, row) == bool(expression.subs(row))


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (sympy.Lt(2, x) & (x <= sympy.Rational(5, 2)), "2 < x <= 2.5"),
        (sympy.Ne(x, 3), "x != 3"),
        (sympy.Interval(1, sympy.oo).as_relational(x), "x >= 1"),
        (x > sympy.pi, "x > 3.141592653589793"),
        (sympy.Symbol("hue=red") | sympy.Symbol("a or b"), "hue = red or `a or b`"),
        (True, "true"),
        (x / a > sympy.Rational(9, 20), "x / a > 0.45"),
        (x**2 - 3 * a / 7 <= sympy.Max(a, 0.5), "7 * x * x - 3 * a <= 7 * max(a, 0.5)"),
        (sympy.Eq(x, a) | (abs(x - a) > 2), "x - a = 0 or abs(x - a) > 2"),
        (sympy.Symbol('e ends with "x"'), 'e ends with "x"'),
    ],
    ids=str,
)
def test_comparisons_and_names(expression, text):
    assert lt.equivalent(lt.from_sympy(expression), lt.parse(text))


@pytest.mark.parametrize(
    "expression",
    [sympy.sin(x) < a, x + 1, x**a > 3, sympy.Eq(x, sympy.I), sympy.Integer(1), "a & b", None],
)
def test_what_is_no_formula_is_refused(expression):
    with pytest.raises(lt.LogicTreeError, match=r"not a condition|not arithmetic|Expected a sympy"):
        lt.from_sympy(expression)


def test_a_schema_must_know_each_symbol():
    with pytest.raises(lt.LogicTreeError, match="Did you mean Patrons"):
        lt.from_sympy(sympy.Symbol("Patron = Full"), lt.load(TRUE_DECISION).schema)


def test_the_outcome_must_be_named_among_three():
    rules = lt.parse_rules("if a then x else if b then y else z")
    with pytest.raises(lt.LogicTreeError, match="x, y, z"):
        lt.to_sympy(rules)
    assert lt.to_sympy(rules, lt.predict(rules, [{"a": False, "b": True}])[0]) == ~a & b
    with pytest.raises(lt.LogicTreeError, match="not an outcome"):
        lt.to_sympy(rules, "w")


def test_a_dnf_too_large_for_sympy_is_refused():
    text = " and ".join(f"(x{index} < 1 or x{index} > 2)" for index in range(16))
    with pytest.raises(lt.LimitError, match="65,536 terms"):
        lt.to_sympy(lt.parse_rules(text))
