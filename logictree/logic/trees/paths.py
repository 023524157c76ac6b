"""A tree as rules, one for each leaf."""

from dataclasses import replace
from typing import TypeAlias

from logictree.logic.core.compiled import Answers
from logictree.logic.core.tiers import REFUSED
from logictree.model.condition import Condition
from logictree.model.formula import all_of
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Schema
from logictree.model.tree import Tree, node_labels, regions
from logictree.model.values import Outcome

Conjunction: TypeAlias = tuple[Condition, ...]
"""A conjunction, with at most one condition on an attribute."""


def path_rules(tree: Tree, use_else: bool = True, first: Outcome | None = None) -> RuleSet:
    """One DNF for each outcome, of the paths to its leaves, with the tests on an attribute merged.

    The outcome `first` precedes the rest. With `use_else`, the other outcome with the longest DNF
    is the `else`, unless that would fill a gap: leaves with no answer get no rule.
    """
    answers = Answers(tree)
    dnfs = path_terms(tree, answers)
    gaps, otherwise, leading = dnfs.pop(REFUSED, []), REFUSED, answers.number(first)
    terms = [(term, leading) for term in dnfs.pop(leading, [])]
    if use_else and dnfs and not gaps:
        otherwise = max(
            sorted(dnfs), key=lambda answer: (len(dnfs[answer]), sum(map(len, dnfs[answer])))
        )
        del dnfs[otherwise]
    terms += [(term, answer) for answer in sorted(dnfs) for term in dnfs[answer]]
    return rules_of(tree.schema, answers, terms, otherwise)


def path_terms(tree: Tree, answers: Answers) -> dict[int, list[Conjunction]]:
    """For each answer, the conditions on the path to each of its leaves."""
    outcomes, leaves = node_labels(tree, "outcome"), set(tree.leaves)
    dnfs: dict[int, list[Conjunction]] = {}
    for node, region in regions(tree):
        if node in leaves:
            term = tuple(test for test in region.values() if not test.is_full)
            dnfs.setdefault(answers.number(outcomes[node]), []).append(term)
    return dnfs


def rules_of(
    schema: Schema,
    answers: Answers,
    terms: list[tuple[Conjunction, int]],
    otherwise: int,
    proven: bool = False,
    *,
    tiered: bool = False,
) -> RuleSet:
    """The RuleSet of some terms and their answers: one tier or, if `tiered`, one to an answer."""
    given = dict.fromkeys(answer for _, answer in terms)
    tiers = {answer: at if tiered else 0 for at, answer in enumerate(given)}
    rules = tuple(
        Rule(all_of(term), answers.outcome(answer), tiers[answer])
        for term, answer in sorted(terms, key=lambda term: tiers[term[1]])
    )
    tested = {test.attribute.name: test.attribute for term, _ in terms for test in term}
    # An assumption may compute what the model does not.
    if lacking := [each for each in tested.values() if each.name not in schema]:
        schema = replace(schema, attributes=(*schema.attributes, *lacking))
    return RuleSet(schema.only(tested), rules, answers.outcomes[otherwise], proven)
