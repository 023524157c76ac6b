"""The shortest rules that decide as a model does."""

from logictree.logic.paths import Term, outcome_point, path_rules
from logictree.logic.to_tree import tree_of
from logictree.model.rules import RuleSet
from logictree.model.tree import Model
from logictree.model.values import Outcome

DEFAULT_TIME_LIMIT = 10.0


def minimal_rules(
    model: Model, use_else: bool = True, time_limit: float = DEFAULT_TIME_LIMIT
) -> RuleSet:
    """One tier of conjunctions."""
    return path_rules(tree_of(model), use_else)


def outcome_dnf(
    model: Model, outcome: Outcome, time_limit: float = DEFAULT_TIME_LIMIT
) -> list[Term]:
    """The terms of a DNF for the rows that get an outcome."""
    schema = model.schema
    return [
        rule.conditions or ()
        for rule in minimal_rules(model, False, time_limit).rules
        if outcome_point(schema, rule.outcome) == outcome_point(schema, outcome)
    ]
