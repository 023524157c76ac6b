"""Rows that pin a decision down, by mutation testing (DeMillo, Lipton and Sayward, 1978).

Each single edit of the model gives a goal: a row on which the outcome would change. Unless a row
found so far meets the goal, the SAT solver finds one, or proves that the edit changes nothing.
"""

from collections.abc import Sequence

from logictree.audit.cases.landmarks import landmarks
from logictree.audit.cases.of_rules import cover_rules
from logictree.audit.cases.of_trees import cover_tree
from logictree.audit.cases.search import Search
from logictree.logic.core.compiled import conditions_of
from logictree.model.points import Points
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree
from logictree.runtime.budget import Budget


def pinning_points(
    model: Model, written: RuleSet | None, variants: Sequence[RuleSet], budget: Budget
) -> tuple[Points, int]:
    """The rows, as a column of points for each attribute, and their number.

    `written` is the model's rule text with nothing merged, and each of `variants` is that text
    with a constant changed.
    """
    tests = [test for each in (model, written) if each is not None for test in conditions_of(each)]
    moved = {test for variant in variants for test in conditions_of(variant)}
    search = Search(model.schema, landmarks(set(tests), moved), budget)
    if written is not None:
        cover_rules(search, written, variants)
    if isinstance(model, Tree):
        cover_tree(search, model)
    return search.points(), len(search.rows)
