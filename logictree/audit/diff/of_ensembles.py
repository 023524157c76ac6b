"""A row on which an ensemble and another model differ, or a proof that there is none."""

from collections.abc import Iterable, Iterator
from itertools import product

from logictree.audit.diff.align import Alignment, View
from logictree.audit.diff.differences import Diff, Disagreement
from logictree.audit.ensembles.claims import regions_where, require_columns
from logictree.audit.ensembles.goals import Goal, differing, giving
from logictree.audit.ensembles.search import first_row
from logictree.audit.ensembles.sums import MAX_LEAVES, Grid, Sums, predicted, side_of
from logictree.logic.core.compiled import conditions_of
from logictree.logic.trees import tree_of
from logictree.model.condition import anything, one_of
from logictree.model.ensemble import Ensemble
from logictree.model.formula import FALSE, conditions_in, negation
from logictree.model.tree import Model, regions
from logictree.model.values import Outcome, Row
from logictree.runtime.budget import Budget
from logictree.runtime.errors import ModelError

_MOST_PRINTED = 4


def diff_ensembles(alignment: Alignment, budget: Budget) -> Diff:
    """One small region in which two models differ, if there is any."""
    views = alignment.first, alignment.second
    if views[0].model.schema.is_regression != views[1].model.schema.is_regression:
        raise ModelError("The models cannot be compared: one gives numbers, and the other classes.")
    for view in views:
        if isinstance(view.model, Ensemble):
            view.model.require_at_most(MAX_LEAVES, "a proof")
    left_out = alignment.left_out or FALSE
    tests = [*conditions_in(left_out)]
    for view in views:
        tests += [*conditions_of(view.model), *view.accepted.values()]
    require_columns(tests)
    grid = Grid(alignment.domains.values(), tests)
    compared = [
        grid.cube_of(region.values())
        for region in regions_where(grid.attributes, negation(left_out), budget)
    ]
    cube = _answered_otherwise(grid, compared, views, budget)
    if cube is None and (cube := next(_refused_by_one(grid, compared, views), None)) is None:
        return Diff([], True, None)
    row, shown = grid.example(cube), alignment.shown
    before, after = (_outcome_if_accepted(view, row) for view in views)
    conditions = tuple(each for each in grid.conditions(cube) if each.attribute.name in shown)
    where = "a row is like this one" if len(conditions) > _MOST_PRINTED else ""
    return Diff([Disagreement(conditions, before, after, row, None, shown, where)], False, None)


def _answered_otherwise(
    grid: Grid, compared: list[int], views: tuple[View, View], budget: Budget
) -> int | None:
    """A row that both models accept, and on which their outcomes differ."""
    accepted = grid.cube_of(test for view in views for test in view.accepted.values())
    models = [view.model for view in views]
    ensembles = [model for model in models if isinstance(model, Ensemble)]
    sums = Sums(grid, budget, *(side_of(model, grid, budget) for model in ensembles))
    parts: Iterable[tuple[int, list[Goal]]]
    if len(ensembles) == 2:
        parts = [(grid.everything, differing(*ensembles))]
    else:
        (other,) = (each for each in models if not isinstance(each, Ensemble))
        parts = ((cube, _not_giving(ensembles[0], given)) for cube, given in _leaves(grid, other))
    found = first_row(
        (sums, cube & accepted & within, goals) for cube, goals in parts for within in compared
    )
    return None if found is None else grid.cube_at(found)


def _refused_by_one(grid: Grid, compared: list[int], views: tuple[View, View]) -> Iterator[int]:
    """Cubes of one row each, which one model answers and the other refuses for a value."""
    for own, other in (views, views[::-1]):
        answered = [cube for cube, outcome in _leaves(grid, own.model) if outcome is not None]
        for test, within in product(other.accepted.values(), compared):
            refused = within & grid.cube_of([*own.accepted.values(), ~test])
            yield from (grid.corner(cube & refused) for cube in grid.meeting(refused, answered))


def _leaves(grid: Grid, model: Model) -> Iterator[tuple[int, Outcome | None]]:
    """The cube and the outcome of each leaf of a model's tree. An ensemble answers everywhere."""
    if isinstance(model, Ensemble):
        yield grid.everything, True
        return
    tree = tree_of(model)
    for node, region in regions(tree):
        if "outcome" in tree.nodes[node]:
            yield grid.cube_of(region.values()), tree.nodes[node]["outcome"]


def _not_giving(model: Ensemble, outcome: Outcome | None) -> list[Goal]:
    """Goals that a row gets anything but this outcome."""
    target = model.schema.target
    if outcome is None or target.point_of(outcome) is None:
        return giving(model, anything(target))
    return giving(model, ~one_of(target, [outcome]))


def _outcome_if_accepted(view: View, row: Row) -> Outcome | None:
    is_accepted = all(row[name] in test for name, test in view.accepted.items())
    return predicted(view.model, row) if is_accepted else None
