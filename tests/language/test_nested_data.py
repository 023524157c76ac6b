"""Questions as plain data, and the flat rules that are made from them."""

import pickle
import random
from dataclasses import replace
from itertools import product

import numpy as np

import logictree as lt
from logictree.model import nested
from logictree.model.condition import one_of
from logictree.model.formula import nodes_in, truth
from logictree.model.nested import End, Question, branches_in, questions_of, rules_from
from logictree.model.rules import rules_and_else
from logictree.model.schema import Attribute, Schema

TARGET = Attribute("outcome", "category", ("a", "b", "c"))


def flags(count):
    schema = Schema([Attribute(f"p{at}", "boolean") for at in range(count)], TARGET)
    return schema, [one_of(each, [True]) for each in schema.attributes]


def test_rules_decide_as_the_questions_do_with_gaps_and_shared_branches(monkeypatch):
    monkeypatch.setattr(nested, "_MOST_REPEATED", 3)
    schema, tests = flags(5)
    rows = np.array(list(product([0.0, 1.0], repeat=5)))
    points = dict(zip(schema, rows.T, strict=True))
    chance = random.Random(1)
    for _ in range(400):
        pool = []
        for _ in range(chance.randint(1, 12)):
            ends = [End(chance.choice(["a", "b", "c", None])) for _ in range(2)]
            yes, no = (chance.choice([*pool[-4:], end]) for end in ends)
            pool.append(Question(chance.choice(tests), yes, no))
        rules = rules_and_else(rules_from(schema, pool[-1]))
        matches = [truth(rule.formula, points, 32) for rule in rules]
        for row in range(32):
            branch = pool[-1]
            while isinstance(branch, Question):
                branch = branch.yes if points[branch.formula.attribute.name][row] else branch.no
            given = (rule.outcome for rule, held in zip(rules, matches, strict=True) if held[row])
            assert next(given, None) == branch.outcome


def test_a_long_chain_with_gaps_grows_in_step_and_pickles():
    def size(length):
        schema, tests = flags(length)
        chain = End("c")
        for at, test in enumerate(tests):
            chain = Question(test, End("a" if at % 2 else None), chain)
        rules = rules_from(schema, chain)
        assert len(branches_in(pickle.loads(pickle.dumps(chain)))) == 2 * length + 1
        return sum(1 for _ in nodes_in(rule.formula for rule in rules.rules))

    assert size(2400) < 4.5 * size(600)


def test_flat_rules_are_a_chain_in_the_authors_words():
    first = questions_of(lt.parse_rules("let OLD = 65\nif age >= OLD then a\nelse if p then b"))
    assert (first.words, first.line, first.yes.outcome) == ("age >= OLD", 2, "a")
    assert (first.no.words, first.no.no.outcome) == ("p", None)


def test_a_changed_copy_leaves_its_origin_behind():
    rules = lt.parse_rules("let OLD = 65\nif age >= OLD then a else b")
    assert pickle.loads(pickle.dumps(rules)).origin.text == rules.origin.text
    changed = replace(rules, otherwise="a")
    assert changed.origin is None
    assert "if age >= 65 then a" in str(changed)
    rule = rules.rules[0]
    assert str(replace(rule, formula=~rule.formula)) == "if age < 65 then a"
