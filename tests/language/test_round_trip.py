"""`str(rule_set)` parses back to the same thing, whatever the names and values."""

import random
from datetime import date

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import logictree as lt
from logictree.model.condition import compare, one_of
from logictree.model.formula import all_of
from logictree.model.values import RESERVED_WORDS, value_key
from tests.support.brute_force import all_rows, outcome_of
from tests.support.paths import case
from tests.support.random_models import random_rules, random_schema

TRICKY = (
    "\"'`\\ \t\r\n#{},.:=-+e0a1“”„‘’…−∧≠\u00a0\u0301\u0338\u200b\u2028\ufeff\x00\x7f\ud800ıſÅ·²"
)
texts = st.one_of(
    st.text(TRICKY, max_size=5),
    st.text(st.characters(), max_size=4),
    st.sampled_from([*sorted(RESERVED_WORDS), "IF", "ıf", "aſ", "date", "to", "1e5", "2024-01-01"]),
)
categories = st.lists(texts | st.integers() | st.booleans(), min_size=1, max_size=4)
ordered = {
    "number": st.floats(allow_nan=False, allow_infinity=False),
    "integer": st.integers(1 - 2**53, 2**53 - 1),
    "date": st.dates(),
    "time": st.times().map(lambda time: time.replace(microsecond=0, fold=0)),
}


def assert_same(rules):
    back = lt.parse_rules(str(rules))
    assert [(each.name, each.values) for each in back.schema.attributes] == [
        (each.name, each.values) for each in rules.schema.attributes
    ]
    assert back.schema == rules.schema
    assert str(back) == str(rules)
    for mine, theirs in zip(back.rules, rules.rules, strict=True):
        assert mine.conditions == theirs.conditions
        assert value_key(mine.outcome) == value_key(theirs.outcome)


@settings(max_examples=150)
@given(st.lists(texts, min_size=2, max_size=2, unique=True), categories, categories, texts)
@example(["e\u0301", "é"], ["e\u0301", "é", "\n\u0303", "\u200e\u0301"], [1, True, "1"], "# x")
@example(["", "\\"], ["", "\\", " and "], ['#"'], '"')
def test_any_names_and_values(names, values, classes, comment):
    attribute = lt.Attribute(names[0], "category", tuple(values), open=True, default=values[0])
    schema = lt.Schema((attribute,), lt.Attribute(names[1], "category", tuple(classes)))
    rules = tuple(
        lt.Rule(test, outcome, comment=comment.strip())
        for value, outcome in zip(values, classes * 4, strict=False)
        for test in (one_of(attribute, [value]), ~one_of(attribute, values))
    )
    assert_same(lt.RuleSet(schema, rules, classes[-1]))


@pytest.mark.parametrize("kind", ordered)
@given(data=st.data(), nullable=st.booleans(), outcome=ordered["number"])
def test_any_numbers_dates_and_times(kind, data, nullable, outcome):
    attribute = lt.Attribute("x", kind, nullable=nullable, default=data.draw(ordered[kind]))
    signs = st.sampled_from(["<", "<=", ">", ">=", "=", "!="])
    a, b = (compare(attribute, data.draw(signs), data.draw(ordered[kind])) for _ in range(2))
    tests = [test for test in (a, a & b, a | b, ~(a & b)) if not (test.is_empty or test.is_full)]
    rules = tuple(lt.Rule(all_of([test]), outcome) for test in tests)
    assert_same(lt.RuleSet(lt.Schema((attribute,), lt.Attribute("y", "number")), rules))


def test_the_ends_of_the_calendar():
    attribute = lt.Attribute("x", "date")
    tests = [compare(attribute, "=", date.min), compare(attribute, "<", date.max)]
    schema = lt.Schema((attribute,), lt.Attribute("y", "boolean"))
    assert_same(lt.RuleSet(schema, tuple(lt.Rule(test, True) for test in tests)))


def test_random_rule_sets_decide_alike_with_their_gaps_and_conflicts():
    rng = random.Random(0)
    for _ in range(120):
        schema = random_schema(rng, 2, awkward=True, classes=rng.choice([0, 2, 3]))
        rules = random_rules(rng, schema, rng.randint(0, 4), sound=False)
        back = lt.parse_rules(str(rules))
        assert back.schema == schema
        assert [rule.tier for rule in back.rules] == [rule.tier for rule in rules.rules]
        for row in all_rows(schema):
            assert outcome_of(back, row) == outcome_of(rules, row), rules


@pytest.mark.parametrize("number", [5, 6, 11, 12, 14, 15, 16])
def test_the_rules_of_awkward_tables(number):
    tree = lt.learn(case(number), prune="none")
    for form in ("minimal", "paths"):
        rules = lt.to_rules(tree, form=form)
        assert_same(rules)
        assert list(lt.predict(lt.parse(str(rules)), case(number))) == list(
            lt.predict(tree, case(number))
        )
