"""Rows that pin a decision down, by mutation testing (DeMillo, Lipton and Sayward, 1978).

Each single edit of the model gives a goal: a row on which the outcome would change. Unless a row
found so far meets the goal, the SAT solver finds one, or proves that the edit changes nothing.
"""

from logictree.audit.cases.arithmetic import with_arithmetic_edited
from logictree.audit.cases.constants import with_constants_moved
from logictree.audit.cases.of_rules import cover_rules
from logictree.audit.cases.of_trees import cover_tree
from logictree.audit.cases.search import Search
from logictree.audit.landmarks import landmarks
from logictree.audit.rounding import points_of_rows, rounding_test
from logictree.language.parser import SECONDS_A_CHARACTER, parse_again
from logictree.language.unmerged import Unmerged
from logictree.logic.core.compiled import conditions_of
from logictree.model.ensemble import Ensemble
from logictree.model.prediction import outcome_array, outcome_points
from logictree.model.rules import RuleSet, origin_of
from logictree.model.tree import Model, Tree, rules_behind
from logictree.model.values import Row
from logictree.runtime.budget import Budget
from logictree.runtime.errors import ModelError


def pinning_rows(model: Model, budget: Budget) -> list[Row]:
    """Rows on which any single edit of a model shows, each with its outcome last."""
    if isinstance(model, Ensemble):
        model = RuleSet(model.schema, model.rules)  # Which refuses all but a small one.
    written, variants = None, []
    if (rules := rules_behind(model)) is not None:
        text = origin_of(rules).text or str(rules)
        budget.require(len(text) * SECONDS_A_CHARACTER)
        written = parse_again(text, meanings=Unmerged)
        variants = list(with_constants_moved(written, budget))
    tests = dict.fromkeys(
        test for each in (model, written) if each is not None for test in conditions_of(each)
    )
    edited = with_arithmetic_edited(tests)
    moved = [test for variant in variants for test in conditions_of(variant)]
    moved += [test for others in edited.values() for test in others]
    attributes = dict(model.schema)
    for test in (*tests, *moved):
        attributes.setdefault(test.attribute.name, test.attribute)
    marks, is_rounded = landmarks(tests, dict.fromkeys(moved)), rounding_test(model)
    search = Search(list(attributes.values()), marks, budget, is_rounded)
    if written is not None:
        cover_rules(search, written, variants, edited)
    if isinstance(model, Tree):
        cover_tree(search, model, edited)
    if not (rows := search.rows()):
        raise ModelError("The rules give no row an outcome, so they have no cases.", "Run check.")
    points = points_of_rows(model, rows)
    outcomes = outcome_array(model.schema, outcome_points(model, points, len(rows))).tolist()
    return [
        row | {model.schema.target.name: outcome}
        for row, outcome in zip(rows, outcomes, strict=True)
        if not (is_rounded and is_rounded(row))
    ]
