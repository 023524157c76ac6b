import itertools
import random
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest

import logictree as lt
from logictree.runtime.errors import ModelError
from tests.support.answers import answer
from tests.support.paths import CASES, DATA, needs_data

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

KIT = sorted(DATA.glob("dmn/tck/*.dmn"))
LISTS = ("0109", "0110", "0112", "0119")
XSI_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"


def decision(name, inputs, rows, policy='hitPolicy="UNIQUE"', needs=(), output=""):
    links = "".join(
        f'<informationRequirement><requiredDecision href="#{each}"/></informationRequirement>'
        for each in needs
    )
    heads = "".join(
        f"<input><inputExpression><text>{e}</text></inputExpression></input>" for e in inputs
    )
    rules = "".join(
        "<rule>"
        + "".join(f"<inputEntry><text>{escape(cell)}</text></inputEntry>" for cell in cells)
        + f"<outputEntry><text>{escape(str(value))}</text></outputEntry></rule>"
        for *cells, value in rows
    )
    table = f"<decisionTable {policy}>{heads}<output>{output}</output>{rules}</decisionTable>"
    return f'<decision id="{name}" name="{name}">{links}{table}</decision>'


def document(*decisions):
    namespace = "https://www.omg.org/spec/DMN/20230324/MODEL/"
    return f'<definitions xmlns="{namespace}">{"".join(decisions)}</definitions>'


def kit_value(holder):
    value = holder.find("{*}value")
    read = {"xsd:decimal": float, "xsd:boolean": lambda text: text == "true"}
    return read.get(value.get(XSI_TYPE), str)(value.text)


@needs_data
@pytest.mark.parametrize("path", KIT, ids=lambda path: path.stem)
def test_the_test_kit(path):
    if path.name.startswith(LISTS):
        with pytest.raises(ModelError, match=r"hit policy (RULE ORDER|OUTPUT ORDER|COLLECT)"):
            lt.load(path)
        return
    tests = ElementTree.parse(path.with_name(f"{path.stem}-test-01.xml")).findall("{*}testCase")
    assert tests
    for test in tests:
        row = {each.get("name"): kit_value(each) for each in test.findall("{*}inputNode")}
        expected = test.find("{*}resultNode/{*}expected")
        for part in expected.findall("{*}component") or [expected]:
            assert answer(lt.load(path, target=part.get("name")), **row) == kit_value(part)


@needs_data
@pytest.mark.parametrize(
    ("name", "options", "row", "expected"),
    [
        (
            "camunda-DetermineAccess",
            {"target": "freeDrinks"},
            {"bookingInfo.hotelCreditCard": False, "bookingInfo.yearsWithMembership": 10}
            | {"bookingInfo.clubMembership": "Bronze"},
            1,
        ),
        (
            "camunda-dinnerDecisions",
            {"decision": "Dish"},
            {"season": "Spring", "guestCount": 6},
            "Steak",
        ),
        (
            "camunda-fraudRating",
            {},
            {
                "paymentRejected": False,
                "numberOfPayouts": 0,
                "historyOfFraud": False,
                "claimAmount": 9,
            },
            175,
        ),
        (
            "flowable-risk_rating_spec_example",
            {"target": "reviewlevel"},
            {"age": 30, "riskcategory": "LOW", "debtreview": True},
            "LEVEL 2",
        ),
        (
            "kogito-LoanEligibility",
            {},
            {"Client.salary": 1000, "Client.age": 60, "Loan.duration": 30, "Bribe": 0}
            | {"Client.existing payments": 20, "Loan.installment": 30}
            | {"SupremeDirector": "No"},
            False,
        ),
        (
            "kogito-Traffic_Violation",
            {"decision": "Fine", "target": "Points"},
            {
                "Violation.Type": "speed",
                "Violation.Actual Speed": 130,
                "Violation.Speed Limit": 100,
            },
            7,
        ),
        ("kogito-habitability", {}, {"oxygene": 5, "temperature": 20}, "hardly doable"),
        (
            "signavio-Example_credit_decision",
            {"decision": "assessApplicantAge"},
            {"applicant.age": 25},
            40,
        ),
    ],
)
def test_modelers_files_load(name, options, row, expected):
    assert answer(lt.load(DATA / "dmn/modelers" / f"{name}.dmn", **options), **row) == expected


@needs_data
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("camunda-dinnerDecisions", "Beverages has the hit policy COLLECT.*: Dish"),
        ("camunda-risk_check", "Risk Check.* COLLECT"),
        ("kogito-Traffic_Violation", "suspended.* is a context.*: Fine"),
        ("signavio-Example_credit_decision", "several decisions.*generateOutputData, assessIssue"),
        ("trisotech-Prequalification", "Qualified.* a context"),
    ],
)
def test_modelers_other_logic_is_refused_by_name(name, cause):
    with pytest.raises(ModelError, match=cause):
        lt.load(DATA / "dmn/modelers" / f"{name}.dmn")


NUMBER_CELLS = {
    "-": lambda x: True,
    "<2": lambda x: x is not None and x < 2,
    "[1..3)": lambda x: x is not None and 1 <= x < 3,
    "not(>=2)": lambda x: x is not None and x < 2,
    "not(1,3)": lambda x: x not in (1, 3),
    ">2, null": lambda x: x is None or x > 2,
}
POLICIES = {
    'hitPolicy="FIRST"': lambda hits: hits[0],
    'hitPolicy="PRIORITY"': lambda hits: min(hits, key=[2, 3, 1].index),
    'hitPolicy="COLLECT" aggregation="MIN"': min,
    'hitPolicy="COLLECT" aggregation="MAX"': max,
    'hitPolicy="COLLECT" aggregation="SUM"': sum,
    'hitPolicy="COLLECT" aggregation="COUNT"': len,
}


def random_table(rng, name, inputs, needs=()):
    """A table's XML, and a plain evaluator of it."""
    policy, default = rng.choice(list(POLICIES)), rng.choice([None, 2])
    rows = [[*rng.choices(list(NUMBER_CELLS), k=2), rng.randint(1, 3)] for _ in range(3)]
    rows.append([">2, null", ">2, null", 1])  # So that both inputs are numbers, and may be null.
    output = "<outputValues><text>2,3,1</text></outputValues>" * ("PRIORITY" in policy)
    output += "<defaultOutputEntry><text>2</text></defaultOutputEntry>" * bool(default)

    def evaluate(*values):
        hits = [
            out
            for *cells, out in rows
            if all(NUMBER_CELLS[c](v) for c, v in zip(cells, values, strict=True))
        ]
        return POLICIES[policy](hits) if hits else default or (0 if "COUNT" in policy else None)

    return decision(name, inputs, rows, policy, needs, output), evaluate


@pytest.mark.parametrize("seed", range(12))
def test_chained_tables_agree_with_a_plain_evaluator(loaded, seed):
    rng = random.Random(seed)
    lower, first = random_table(rng, "lower", ["a", "b"])
    upper, second = random_table(rng, "upper", ["lower", "b"], ["lower"])
    rules = loaded(document(upper, lower), ".dmn")
    assert set(rules.schema) == {"a", "b"}
    for a, b in itertools.product([None, 0, 1, 2, 3], repeat=2):
        assert answer(rules, a=a, b=b) == second(first(a, b), b)


def test_a_long_chain_is_not_multiplied_out(loaded):
    flips = [["true", "true", "false"], ["true", "false", "true"], ["false", "true", "true"]]
    rows = [*flips, ["false", "false", "false"]]
    tables = [decision("t0", ["x0"], [["true", "true"], ["false", "false"]])]
    tables += [
        decision(f"t{at}", [f"t{at - 1}", f"x{at}"], rows, needs=[f"t{at - 1}"])
        for at in range(1, 25)
    ]
    rules = loaded(document(*tables), ".dmn")
    assert answer(rules, **{f"x{at}": at < 7 for at in range(25)}) is True
    assert lt.equivalent(rules, lt.parse_rules(str(rules)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (document(decision("t", ["x"], [["<1", 1], ["> limit", 2]])), "table t, row 2, column x"),
        (document(decision("t", ["x"], [["<1", "x * 2"]])), "table t, row 1, column t: `x \\* 2`"),
        (document(decision("t", ["x"], [["<1", 1]], 'hitPolicy="PRIORITY"')), "priority needs"),
        (document(decision("t", ["x"], []), decision("u", ["x"], [])), "decision: t, u"),
        (document(decision("t", ["t"], [], needs=["t"])), "in a circle"),
        (document(decision("t", ["x"], [], needs=["away"])), "not in the file"),
        (
            document(
                decision("t", ["u"], [["1", 1]], needs=["u"]),
                decision("u", ["x"], [["<2", 1], [">0", 2]]),
            ),
            "needs the table u, which has a conflict",
        ),
        (
            document(
                decision("t", ["u"], [["1", 1]], needs=["u"]),
                decision("u", ["x"], [["<2", 1], [">0", 1]]),
            ),
            "rows 1 and 2 overlap, and its hit policy is unique",
        ),
        (
            document(
                decision("t", ["u + 1"], [[">1", 1]], needs=["u"]),
                decision("u", ["x"], [["<2", 1]]),
            ),
            "computes with the result of another table",
        ),
        (document(decision("t", [" + ".join("x" * 300)], [[">1", 1]])), "which is the limit"),
        ('<!DOCTYPE d [<!ENTITY e "x">]><definitions>&e;</definitions>', "XML entities"),
    ],
)
def test_refusals_name_their_cause(loaded, text, cause):
    with pytest.raises(lt.LogicTreeError, match=cause):
        loaded(text, ".dmn")


@pytest.mark.parametrize(
    "expression",
    ["count(a)", "floor(a)", "a ** 2", "a % 2", "a.year", "if a then b else c", "a ? 1 : 0", "!a"],
)
def test_an_expression_that_is_not_computed_stops_until_it_is_made_a_column(loaded, expression):
    def table(text):
        return document(decision("t", [text, "a"], [[">0", "-", 1], ["<=0", "-", "null"]]))

    with pytest.raises(ModelError, match="put the expression in backticks"):
        loaded(table(expression), ".dmn")
    rules = loaded(table(f"`{expression}`"), ".dmn")
    assert [answer(rules, a=None, **{expression: value}) for value in (1, 0)] == [1, None]


def test_a_name_less_a_number_is_computed(loaded):
    rows = [[">0", "-", '"in"'], ["<=0", "-", '"out"']]
    rules = loaded(document(decision("t", ["a-1", "a"], rows)), ".dmn")
    assert [answer(rules, a=a) for a in (2, 1)] == ["in", "out"]


@pytest.mark.parametrize(
    ("expression", "cell", "passing", "failing"),
    [
        ("a + b", ">0.3", [(0.2, 0.2)], [(0.1, 0.2), (None, 1)]),
        ("a / b", "null", [(1, 0), (None, 2)], [(1, 2)]),
        ("-a * (b - 1)", "[2..4]", [(-1, 3)], [(1, 3)]),
        ("max(a, abs(b))", "3", [(1, -3)], [(1, 2)]),
        ("a > b", "false", [(1, 1)], [(2, 1), (None, 1)]),
        ("a > b", "not(true)", [(1, 1), (None, 1)], [(2, 1)]),
        ("a > 1 and b > 1", "false", [(0, None), (2, 0)], [(2, None), (2, 2)]),
        ('a = "x" or not(b)', "true", [("x", True), ("y", False)], [("y", True), ("y", None)]),
        ("a = b", "true", [("ann", "ann"), (None, None)], [("ann", "Ann"), ("ann", None)]),
        ("lower case(a) != lower case(b)", "true", [("ann", "bo")], [("ann", "Ann")]),
        ('ends with(a, ".io") and b', "true", [("x.io", True)], [("x.IO", True)]),
        ("(a - b).days", ">=2", [("2024-03-01", "2024-02-28")], [("2023-03-01", "2023-02-28")]),
    ],
)
def test_input_expressions_mean_what_they_do_in_feel(loaded, expression, cell, passing, failing):
    rows = [[cell, '"in"'], ["-", '"out"']]
    rules = loaded(document(decision("t", [expression], rows, 'hitPolicy="FIRST"')), ".dmn")
    answers = [answer(rules, a=a, b=b) for a, b in passing + failing]
    assert answers == ["in"] * len(passing) + ["out"] * len(failing)


def test_an_inner_output_does_not_hide_a_declared_input():
    rules = lt.load(CASES / "44_shadowed_input.dmn")
    assert [answer(rules, x=1, score=score) for score in (70, 10)] == ["a", "b"]


@pytest.mark.parametrize("name", ["tLoanDuration", "Duration", "Range", "Date", "List"])
def test_a_files_own_type_is_not_taken_for_a_built_in_one(loaded, name):
    text = (CASES / "44_type_name.dmn").read_text().replace("tLoanDuration", name)
    assert answer(loaded(text, ".dmn"), x=3) == "a"


def test_true_may_have_a_capital():
    assert answer(lt.load(CASES / "44_capital_true.dmn"), member=True) is True


def test_escapes_are_read_as_engines_read_them(loaded):
    rules = loaded(document(decision("t", ["x"], [["1", r'"a\bb\fc\\f"']])), ".dmn")
    assert rules.rules[0].outcome == "a\bb\fc\\f"


@pytest.mark.parametrize("allowed", ["[0..10]", "1,2", "not(50)", "&lt;5, 7"])
def test_an_output_outside_its_declared_values_is_refused(loaded, allowed):
    values = f"<outputValues><text>{allowed}</text></outputValues>"
    assert loaded(document(decision("t", ["x"], [["<1", 1]], output=values)), ".dmn").rules
    with pytest.raises(ModelError, match=r"row 2.* 50 is not among"):
        loaded(document(decision("t", ["x"], [["<1", 1], [">=1", 50]], output=values)), ".dmn")


@pytest.mark.parametrize("cell", ['< date("2024-06-01")', 'date("2024-01-01")'])
def test_a_date_passes_between_tables(loaded, cell):
    due = decision("due", ["x"], [["<1", 'date("2024-01-01")'], [">=1", 'date("2024-12-01")']])
    rows = [[cell, '"soon"'], ["-", '"later"']]
    rules = loaded(
        document(due, decision("t", ["due"], rows, 'hitPolicy="FIRST"', ["due"])), ".dmn"
    )
    assert [answer(rules, x=x) for x in (0, 1)] == ["soon", "later"]


def test_an_empty_output_is_no_answer(loaded):
    rows = [["<1", ""], ["-", '"a"']]
    rules = loaded(document(decision("t", ["x"], rows, 'hitPolicy="FIRST"')), ".dmn")
    assert [answer(rules, x=x) for x in (0, 1)] == [None, "a"]
    assert "no answer" in lt.to_svg(rules)
    assert answer(loaded(document(decision("t", ["x"], [["<1", ""]])), ".dmn"), x=0) is None


@pytest.mark.parametrize(
    ("inputs", "cells"),
    [
        (["a", "lower case(a)"], ['"Gold"', '"gold"']),
        (['ends with(a, "X")', "lower case(a)"], ["true", '"gold"']),
        (['starts with(lower case(a), "dr") and ends with(a, "X")'], ["true"]),
        (['lower case(a) = "gold" and a != "Gold"'], ["true"]),
        (["lower case(a) = b"], ["true"]),
        (['starts with(lower case(a), "Dr")'], ["true"]),
    ],
)
def test_text_in_lower_case_beside_text_as_it_stands_is_refused(loaded, inputs, cells):
    with pytest.raises(lt.LogicTreeError, match=r"Put (it|both) in lower case"):
        loaded(document(decision("t", inputs, [[*cells, 1]])), ".dmn")


@pytest.mark.filterwarnings("ignore:.*differ only in letter case")
def test_text_in_lower_case_is_compared_with_a_constant(loaded):
    table = decision("t", ['lower case(a) = "gold" and n > 1'], [["true", 1], ["false", 0]])
    rows = {"a": ["GOLD", "gold", "tin"], "n": [2, 1, 2]}
    assert lt.predict(loaded(document(table), ".dmn"), rows).tolist() == [1, 0, 0]


def test_another_tables_result_may_be_tested_in_lower_case(loaded):
    risk = decision("risk", ["x"], [(">5", '"High"'), ("<=5", '"Low"')])
    rows = [('"high"', "-", '"never"'), ("-", '"high"', '"refer"'), ("-", '"low"', '"accept"')]
    route = decision("route", ["risk", "lower case(risk)"], rows, needs=["risk"])
    model = loaded(document(risk, route), ".dmn")
    assert lt.predict(model, {"x": [9, 1]}).tolist() == ["refer", "accept"]
