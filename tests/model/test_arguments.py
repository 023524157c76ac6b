import copy
import pickle
from decimal import Decimal

import numpy as np
import pytest
import sympy

import logictree as lt

RULES = lt.parse_rules("if a then yes")
FORMULA = lt.parse_rules("a and b")
TIMED = [
    lambda seconds: lt.to_rules(FORMULA, time_limit=seconds).proven,
    lambda seconds: lt.to_sympy(FORMULA, time_limit=seconds) == sympy.And(*sympy.symbols("a b")),
    lambda seconds: lt.equivalent(FORMULA, FORMULA, time_limit=seconds),
    lambda seconds: not lt.check(RULES, time_limit=seconds, max_findings=10**30).ok,
    lambda seconds: lt.verify(FORMULA, "outcome implies a", time_limit=seconds).holds,
    lambda seconds: lt.smallest_tree(FORMULA, time_limit=seconds).proven,
]


@pytest.mark.parametrize("call", TIMED)
def test_a_time_limit_is_any_one_number(call):
    assert all(map(call, [Decimal(30), np.float32(30), sympy.Integer(30), float("inf")]))
    for wrong in [np.array([1, 2]), Decimal("nan"), sympy.Symbol("t"), 10**400, np.True_, "30"]:
        with pytest.raises(lt.LogicTreeError, match="time_limit must be a number"):
            call(wrong)


@pytest.mark.parametrize(
    "call",
    [
        lambda: lt.to_sql(FORMULA, keep_case="no"),
        lambda: lt.to_sql(FORMULA, table="t", rule_number="no"),
        lambda: lt.to_tree(FORMULA, max_nodes=np.array([9])),
        lambda: lt.Attribute("x", "category", None),
        lambda: lt.Attribute("x", "category", "red"),
        lambda: lt.Schema(["a"], FORMULA.schema.target),
        lambda: lt.Schema([], "outcome"),
    ],
)
def test_an_argument_of_the_wrong_type_is_refused(call):
    with pytest.raises(lt.LogicTreeError):
        call()


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_deep_formula_is_copied_without_recursion(copied):
    rules = lt.parse_rules(" implies ".join(f"a{at % 5}" for at in range(2000)))
    assert str(copied(rules)) == str(rules)
