"""Computed attributes in rule text, against Python's fractions."""

import operator
import random
from fractions import Fraction
from itertools import product

import pytest

import logictree as lt
from tests.support.paths import case

ROWS = [dict(zip("abc", cells, strict=True)) for cells in product([-2, 0, 1, 3], repeat=3)]
SIGNS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">": operator.gt}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def random_operand(chance, depth):
    if not depth or chance.random() < 0.6:
        word = chance.choice(["a", "b", "c", "a", "b", "2", "-1.5"])
        return word, lambda row: Fraction(row.get(word, word))
    text, value = random_sum(chance, depth - 1)
    return chance.choice(
        [
            (f"({text})", value),
            (f"-({text})", lambda row: -value(row)),
            (f"abs({text})", lambda row: abs(value(row))),
            (f"max({text}, 1, c)", lambda row: max(value(row), 1, Fraction(row["c"]))),
        ]
    )


def random_chain(chance, signs, operand):
    text, first = operand()
    rest = [(chance.choice(signs), *operand()) for _ in range(chance.randint(0, 2))]

    def value(row):
        total = first(row)
        for sign, _, part in rest:
            total = OPERATORS[sign](total, part(row))
        return total

    return text + "".join(f" {sign} {part}" for sign, part, _ in rest), value


def random_sum(chance, depth):
    def factors():
        return random_chain(chance, "**/", lambda: random_operand(chance, depth))

    return random_chain(chance, "+-", factors)


def holds(left, sign, right, row):
    try:
        return SIGNS[sign](left(row) + row["a"], right(row))
    except ZeroDivisionError:
        return False


def test_random_arithmetic_has_pythons_precedence_and_exact_values():
    chance = random.Random(0)
    head = "".join(f"attribute {name}: integer\n" for name in "abc")
    for _ in range(12):
        (left, of_left), (right, of_right) = random_sum(chance, 1), random_sum(chance, 0)
        sign = chance.choice(list(SIGNS))
        rules = lt.parse_rules(text := f"{head}let n = {left} + a\nn {sign} {right}")
        expected = [holds(of_left, sign, of_right, row) for row in ROWS]
        canonical = lt.RuleSet(rules.schema, rules.rules, False)
        for model in (rules, lt.parse_rules(str(rules)), lt.parse_rules(str(canonical))):
            assert lt.predict(model, ROWS).tolist() == expected, text


@pytest.mark.parametrize(
    ("text", "row", "expected"),
    [
        ("a + b > 0.3", {"a": 0.1, "b": 0.2}, False),
        ("x > 1/3", {"x": 0.3333333333333333}, False),
        ("let YEAR = 12 * 30\nx >= -YEAR", {"x": -360}, True),
        (
            "end - start > 30 and start > 2024-01-01",
            {"end": "2024-03-02", "start": "2024-01-31"},
            True,
        ),
        ("author != `reviewer`", {"author": "ann", "reviewer": "ann"}, False),
        ("attribute b: number\na = b", {"a": "1.0", "b": 1}, True),
        ("attribute a: {b, c}\nattribute b: {c}\na = b", {"a": "b"}, True),
        ("attribute band: {low < high}\nlow < band", {"band": "high"}, True),
        ("let adult = age >= 18\nclaimed = adult", {"age": 17, "claimed": False}, True),
        ("order.total <= user.limit", {"order.total": 5, "user.limit": 5}, True),
        ("a / b is missing", {"a": 1, "b": 0}, True),
    ],
)
def test_a_word_is_a_value_or_a_name_and_arithmetic_is_exact(text, row, expected):
    rules = lt.parse_rules(text)
    for model in (rules, lt.parse_rules(str(rules))):
        assert lt.predict(model, [row]).tolist() == [expected]


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("attribute s: text\nattribute n: integer\ns = ‸n", "s is text and n is a number"),
        ("attribute s: text\n‸s + 1 > 5", "arithmetic needs numbers"),
        ('x + 1 = ‸"a"', "must be compared with a number"),
        ('x = "a" and ‸x + 1 > 2', "as a category before"),
        ('attribute n: integer\n‸n contains "1"', "a column of text"),
        ("let a = ‸b + 1\nlet b = a + 1\na > 1", "b is used before its let"),
        ("let a = ‸a + 1\na > 1", "defined by itself"),
        ("x / ‸0 > 1", "divides by zero"),
        ("a and ‸x + 1", "needs a comparison"),
        ("‸(a > 1) + 2 > 1", "count"),
        ("let n = a * 2\nif p then ‸n else 0", "only one value"),
    ],
)
def test_a_mistake_in_arithmetic_gets_a_caret(marked, message):
    before = marked.partition("‸")[0]
    with pytest.raises(lt.LogicTreeError, match=message) as raised:
        lt.parse_rules(marked.replace("‸", ""))
    place = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
    assert (raised.value.line, raised.value.column) == place


@pytest.mark.parametrize(
    "text",
    [
        " + ".join(["x"] * 5_000) + " > 1",
        "let a0 = x + x\n"
        + "".join(f"let a{n + 1} = a{n} * a{n}\n" for n in range(60))
        + "a60 > 1",
        "x * 1.2345678901234567 > 1",
    ],
    ids=["long", "doubling", "digits"],
)
def test_an_oversized_expression_is_refused(text):
    with pytest.raises(lt.LimitError, match="limit"):
        lt.parse_rules(text)


def test_the_mortgage_policy():
    rules = lt.load(case(53))
    assert lt.check(rules).ok
    assert lt.verify(rules, "loan > price implies outcome = decline")
    assert lt.verify(rules, "debt > income implies outcome = decline")
    row = {"debt": 45, "income": 100, "loan": 80, "price": 100, "score": 700}
    assert lt.predict(rules, [row]).tolist() == ["approve"]
    assert lt.equivalent(lt.parse_rules(str(lt.to_rules(rules))), rules)
