import operator
import pickle
from datetime import date
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import logictree as lt
from logictree.formats.json.reader import model_from_json
from logictree.formats.json.writer import model_json
from logictree.model.arithmetic import computed_point, exact_value
from logictree.model.columns import CategoryColumn, OrderedColumn, Table
from logictree.model.computed import compared, computed, recomputed
from logictree.model.expression import NEGATIVE, Expression, with_operands
from logictree.model.prediction import predict_table

A, B = (lt.Attribute(name, "number", nullable=True) for name in "ab")
SIGNS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
PYTHON = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
PYTHON |= {"min": min, "max": max, "abs": abs, NEGATIVE: operator.neg}

decimals = st.sampled_from(["0", "0.1", "0.2", "0.3", "-3", "1", "0.0000001", "0.333333333333333"])
cells = st.sampled_from([None, 0.0, 0.1, 0.2, -3.0, 1.0, 3.0, 0.1 + 0.2, 1e-200, 1e200])
operands = st.recursive(
    st.sampled_from([A, B]) | decimals.map(Decimal),
    lambda inner: (
        st.builds(Expression, st.sampled_from([*"+-*/", "min", "max"]), st.tuples(inner, inner))
        | st.builds(Expression, st.sampled_from(["abs", NEGATIVE]), st.tuples(inner))
    ),
    max_leaves=5,
)


def by_fractions(operand, row):
    if isinstance(operand, Decimal):
        return Fraction(operand)
    if isinstance(operand, lt.Attribute):
        return None if row[operand.name] is None else Fraction(repr(row[operand.name]))
    values = [by_fractions(each, row) for each in operand.operands]
    if None in values or (operand.operator == "/" and values[1] == 0):
        return None
    return PYTHON[operand.operator](*values)


def rules_for(test):
    schema = lt.Schema(with_operands([test.attribute]), lt.Attribute("y", "boolean"))
    return lt.RuleSet(schema, (lt.Rule(test, True),), False)


@given(operands, st.sampled_from([*SIGNS]), operands, st.lists(st.tuples(cells, cells), min_size=9))
def test_comparisons_agree_with_fractions(left, sign, right, pairs):
    rows = [{"a": a, "b": b} for a, b in pairs]
    sides = [(by_fractions(left, row), by_fractions(right, row)) for row in rows]
    expected = [None not in pair and SIGNS[sign](*pair) for pair in sides]
    columns = [OrderedColumn(n, "number", np.array([r[n] for r in rows], float)) for n in "ab"]
    rules = rules_for(compared(left, sign, right))
    for model in (rules, model_from_json("".join(model_json(rules)), "saved")):
        assert predict_table(model, Table(columns, len(rows))).tolist() == expected
    if isinstance(left, Expression):
        assert [exact_value(left, row) for row in rows] == [pair[0] for pair in sides]


def test_a_third_is_above_its_fifteen_digits_and_a_near_miss_is_no_tie():
    third, total = Expression("/", (A, B)), Expression("+", (A, B))
    point = computed_point(third, {"a": 1.0, "b": 3.0})
    assert compared(third, ">", Decimal("0.333333333333333")).holds_at(point)
    point = computed_point(total, {"a": 1.0, "b": 1e-200})
    assert [compared(total, sign, Decimal(1)).holds_at(point) for sign in "<=>"] == [0, 0, 1]


@pytest.mark.parametrize("sign", ["<", "<=", ">", ">="])
@pytest.mark.parametrize("bound", ["0", "0.45", "-0.123456789012345", "999999999999999"])
def test_a_bound_is_shown_as_it_was_written(sign, bound):
    test = compared(Expression("-", (A, Expression("-", (B, A)))), sign, Decimal(bound))
    assert str(test) == f"a - (b - a) {sign} {bound}"


def test_text_is_compared_without_case_or_padding_and_a_blank_equals_nothing():
    owner, approver = (lt.Attribute(n, "category", open=True, nullable=True) for n in "op")
    table = Table(
        [
            CategoryColumn("o", "category", np.array([0, 1, -1, 1]), ("Ann ", "bob")),
            CategoryColumn("p", "category", np.array([0, 0, -1, 1]), ("ann", "bob")),
        ],
        4,
    )

    def holds(*parts):
        return predict_table(rules_for(compared(*parts)), table).tolist()

    assert holds(owner, "=", approver) == [True, False, False, True]
    assert holds(owner, "!=", approver) == [False, True, True, False]
    assert holds(owner, "ends with", "NN") == [True, False, False, False]


def test_a_date_less_a_date_is_days():
    days = Expression("-", (lt.Attribute("due", "date"), date(2024, 2, 1)))
    assert exact_value(days, {"due": date(2024, 3, 1)}) == 29


def test_a_named_attribute_follows_its_columns():
    ratio = computed(Expression("*", (A, Decimal(2))), "twice")
    assert ratio.nullable
    assert not recomputed(ratio, {"a": lt.Attribute("a", "number")}).nullable
    assert pickle.loads(pickle.dumps(ratio)) == ratio


def test_misfits_and_long_expressions_are_refused():
    with pytest.raises(lt.LogicTreeError, match="c is text and a is a number"):
        compared(lt.Attribute("c", "category", open=True), "=", A)
    expression = Expression("+", (A, B))
    for name in "cdefg":
        expression = Expression("*", (computed(expression, name),) * 2)
    with pytest.raises(lt.LimitError, match="200 parts"):
        Expression("*", (expression, expression))


def test_undeclared_columns_that_are_equal_only_as_numbers_are_asked_about(cli):
    table = "paid,due\nx,x\n5.00,5\n"
    assert "equal as numbers" in cli("predict", "-e", "paid = `due`", "-", stdin=table).err
    declared = "attribute paid: {...}\nattribute due: {...}\npaid = due"
    assert cli("predict", "-e", declared, "-", stdin=table).out.split()[1:] == [
        "x,x,true",
        "5.00,5,false",
    ]
