"""A row on which an ensemble and another model differ, or a proof that there is none."""

from collections import Counter
from collections.abc import Iterator

from logictree.audit.diff.align import Alignment, View
from logictree.audit.diff.differences import Diff, Disagreement, Move
from logictree.audit.ensembles.claims import require_columns
from logictree.audit.ensembles.goals import Goal, differing, giving
from logictree.audit.ensembles.search import first_row
from logictree.audit.ensembles.sums import MAX_LEAVES, Grid, Sums, row_points, side_of
from logictree.logic.core.compiled import conditions_of
from logictree.logic.trees import tree_of
from logictree.model.columns import Table
from logictree.model.condition import anything, one_of
from logictree.model.ensemble import Ensemble
from logictree.model.prediction import answer_rows, outcome_array, outcome_points
from logictree.model.tree import Model, regions
from logictree.model.values import Outcome, Row, value_text
from logictree.runtime.budget import Budget
from logictree.runtime.errors import ModelError


def diff_ensembles(alignment: Alignment, table: Table | None, budget: Budget) -> Diff:
    """One region in which two models differ, and what their differences do to a table's rows."""
    views = alignment.first, alignment.second
    if views[0].model.schema.is_regression != views[1].model.schema.is_regression:
        raise ModelError("The models cannot be compared: one gives numbers, and the other classes.")
    for view in views:
        if isinstance(view.model, Ensemble):
            view.model.require_at_most(MAX_LEAVES, "a proof")
    tests = [
        test for view in views for test in (*conditions_of(view.model), *view.accepted.values())
    ]
    require_columns(tests)
    grid = Grid(alignment.domains.values(), tests)
    found = []
    if (
        cube := _refused_by_one(grid, views) or _answered_otherwise(grid, views, budget)
    ) is not None:
        row, shown = grid.example(cube), [attribute.name for attribute in alignment.tested]
        before, after = (_outcome(view, row) for view in views)
        conditions = tuple(each for each in grid.conditions(cube) if each.attribute.name in shown)
        found = [Disagreement(conditions, before, after, row, None, shown)]
    if table is None:
        return Diff(found, not found, None)
    return Diff(found, not found, None, table.rows, _moves(views, table))


def _refused_by_one(grid: Grid, views: tuple[View, View]) -> int | None:
    """A row that one model answers, with a value that the other does not accept."""
    for own, other in (views, views[::-1]):
        inside = grid.cube_of(own.accepted.values())
        for test in other.accepted.values():
            outside = inside & grid.cube_of([~test])
            for cube, outcome in _parts(grid, own.model):
                if outcome is not None and not grid.is_empty(cube & outside):
                    return grid.corner(cube & outside)
    return None


def _answered_otherwise(grid: Grid, views: tuple[View, View], budget: Budget) -> int | None:
    """A row that both models accept, and on which their outcomes differ."""
    inside = grid.cube_of(test for view in views for test in view.accepted.values())
    models = [view.model for view in views]
    ensembles = [model for model in models if isinstance(model, Ensemble)]
    sums = Sums(grid, budget, *(side_of(model, grid, budget) for model in ensembles))
    if len(ensembles) == 2:
        found = first_row([(sums, inside, differing(*ensembles))])
    else:
        (ensemble,), (other,) = ensembles, (each for each in models if each not in ensembles)
        found = first_row(
            (sums, inside & cube, _not_giving(ensemble, outcome))
            for cube, outcome in _parts(grid, other)
        )
    return found and grid.cube_at(found[1])


def _parts(grid: Grid, model: Model) -> Iterator[tuple[int, Outcome | None]]:
    """The cube and the outcome of each leaf of a model's tree. An ensemble answers everywhere."""
    if isinstance(model, Ensemble):
        yield grid.everything, True
        return
    tree = tree_of(model)
    for node, region in regions(tree):
        if "outcome" in tree.nodes[node]:
            yield grid.cube_of(region.values()), tree.nodes[node]["outcome"]


def _not_giving(model: Ensemble, outcome: Outcome | None) -> list[Goal]:
    target = model.schema.target
    if outcome is None or target.point_of(outcome) is None:
        return giving(model, anything(target))
    return giving(model, ~one_of(target, [outcome]))


def _outcome(view: View, row: Row) -> Outcome | None:
    if not all(row[name] in test for name, test in view.accepted.items()):
        return None
    points = outcome_points(view.model, row_points(view.model, row), 1, gaps=True)
    outcome: Outcome | None = outcome_array(view.model.schema, points).tolist()[0]
    return outcome


def _moves(views: tuple[View, View], table: Table) -> list[Move]:
    """How many rows go from each outcome to each other, the commonest first."""
    before, after = (
        outcome_array(view.model.schema, answer_rows(view.original, table).outcomes).tolist()
        for view in views
    )
    pairs = zip(before, after, strict=True)
    counts = Counter(pair for pair in pairs if value_text(pair[0]) != value_text(pair[1]))
    return [Move(*pair, rows) for pair, rows in counts.most_common()]
