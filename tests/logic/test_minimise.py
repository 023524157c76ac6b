import functools
import itertools
import operator
import random

import pytest

import logictree as lt
from logictree.logic.minimise import outcome_dnf
from tests.support.brute_force import all_rows, holds, outcome_of, telling_values
from tests.support.random_models import random_rules, random_schema, random_tree


def size(rules, outcome):
    terms = [rule.conditions for rule in rules.rules if rule.outcome == outcome]
    return len(terms), sum(map(len, terms))


def every_term(schema, rows):
    """The rows, as bits, and the number of conditions of each conjunction that there is."""
    choices = []
    for name, attribute in schema.items():
        cells = [
            sum(1 << at for at, row in enumerate(rows) if row[name] == value)
            for value in telling_values(attribute)
        ]
        counts = range(1, len(cells) + 1)
        subsets = [each for count in counts for each in itertools.combinations(cells, count)]
        choices.append([(sum(subset), len(subset) < len(cells)) for subset in subsets])
    for term in itertools.product(*choices):
        yield functools.reduce(operator.and_, (bits for bits, _ in term)), sum(n for _, n in term)


def least_size(terms, wanted):
    """The fewest terms, then conditions, that cover just the wanted rows."""
    inside = [(bits, cost) for bits, cost in terms if not bits & ~wanted]
    widest = [term for term in inside if not any(term[0] | b == b != term[0] for b, _ in inside)]
    cheapest = {wanted: 0}
    for count in itertools.count():
        if 0 in cheapest:
            return count, cheapest[0]
        following = {}
        for (left, paid), (bits, cost) in itertools.product(cheapest.items(), widest):
            if bits & left & -left:
                following[left & ~bits] = min(following.get(left & ~bits, 999), paid + cost)
        cheapest = following


def small_model(seed):
    rng = random.Random(seed)
    kinds = ["boolean"] if seed % 3 == 0 else ["boolean", "category", "integer", "date"]
    schema = random_schema(rng, 4 if seed % 3 == 0 else 3, kinds, finite=True)
    return random_tree(rng, schema) if seed % 2 else random_rules(rng, schema, 6)


def assert_prime_and_irredundant(model, rules):
    rows = all_rows(model.schema)
    outcomes = [outcome_of(model, row) for row in rows]
    assert [outcome_of(rules, row) for row in rows] == outcomes
    matches = [[holds(rule.formula, row) for row in rows] for rule in rules.rules]
    for rule, matched in zip(rules.rules, matches, strict=True):
        assert any(hit and sum(each[at] for each in matches) == 1 for at, hit in enumerate(matched))
        others = [row for row, given in zip(rows, outcomes, strict=True) if given != rule.outcome]
        for kept in itertools.combinations(rule.conditions, max(len(rule.conditions) - 1, 0)):
            assert not rule.conditions or any(all(holds(t, row) for t in kept) for row in others)


@pytest.mark.parametrize("seeds", [range(45), pytest.param(range(45, 600), marks=pytest.mark.slow)])
def test_rules_are_as_short_as_brute_force_finds(seeds):
    for seed in seeds:
        model = small_model(seed)
        rows = all_rows(model.schema)
        terms = list(every_term(model.schema, rows))
        full, short = lt.to_rules(model, use_else=False), lt.to_rules(model)
        least = {}
        for outcome in model.schema.classes:
            wanted = sum(
                1 << at for at, row in enumerate(rows) if outcome_of(model, row) == outcome
            )
            least[outcome] = least_size(terms, wanted)
            assert size(full, outcome) == least[outcome], seed
            assert len(outcome_dnf(model, outcome)) == least[outcome][0]
            assert size(short, outcome) == (
                (0, 0) if outcome == short.otherwise else least[outcome]
            )
        assert least[short.otherwise] == max(least.values())
        assert full.proven
        assert short.proven
        assert_prime_and_irredundant(model, full)


@pytest.mark.parametrize("time_limit", [0, 0.001, 10])
@pytest.mark.parametrize("classes", [3, 0])
def test_rules_are_right_prime_and_irredundant_on_any_budget(time_limit, classes):
    for seed in range(12):
        rng = random.Random(seed)
        schema = random_schema(rng, classes=classes)
        model = random_tree(rng, schema) if seed % 2 else random_rules(rng, schema)
        rules = lt.to_rules(model, use_else=seed % 3 > 0, time_limit=time_limit)
        assert_prime_and_irredundant(model, rules)
        assert list(rules.schema) == rules.tested
