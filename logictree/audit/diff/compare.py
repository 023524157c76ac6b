"""Whether two models agree, and where they do not."""

from fractions import Fraction

from logictree.audit.diff.align import Alignment, aligned
from logictree.audit.diff.differences import Diff, Disagreement, Move
from logictree.audit.diff.impact import Impact
from logictree.audit.diff.probability_change import largest_change
from logictree.audit.diff.share import differing_share
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.comparison import Comparison
from logictree.logic.core.compiled import Answers, compile_model, conditions_of
from logictree.logic.core.decider import Decider
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.model.columns import Table
from logictree.model.tree import Model, Tree
from logictree.runtime.budget import STEP_SHARE, TIME_LIMIT, Budget, OutOfBudgetError
from logictree.runtime.errors import LimitError

MAX_REGIONS = 200


def comparing(time_limit: float) -> Budget:
    return Budget(time_limit, task="Comparing the models")


def models_agree(alignment: Alignment, budget: Budget) -> bool:
    return _comparison(alignment, Answers(), budget).agree()


def changed_leaves(tree: Tree, other: Model, keep_case: bool = False) -> set[int]:
    """The leaves of a tree that hold some row on which the other model answers otherwise."""
    alignment = aligned(tree, other, keep_case=keep_case)
    comparison = _comparison(alignment, Answers(), comparing(TIME_LIMIT))
    return {
        leaf.source
        for leaf in comparison.first.model.terms
        if leaf.source in tree and not comparison.second.always(leaf.cube, leaf.answer)
    }


def diff_models(
    alignment: Alignment, table: Table | None, max_regions: int, budget: Budget
) -> Diff:
    """Where the models differ, and what that does to a table's rows."""
    answers = Answers()
    comparison = _comparison(alignment, answers, budget)
    space, outcomes = comparison.space, answers.outcomes
    impact = None if table is None else Impact(alignment, comparison, table)
    complete = comparison.gather(max_regions, impact.seeds() if impact else ())
    cubes = [change.cube for change in comparison.changes]
    counts = impact.rows_in(cubes) if impact else [None] * len(cubes)
    shown = [attribute.name for attribute in alignment.tested]
    regions = [
        Disagreement(
            space.conditions(cube),
            outcomes[before],
            outcomes[after],
            space.example(cube),
            rows,
            shown,
        )
        for (cube, before, after), rows in zip(comparison.changes, counts, strict=True)
    ]
    regions.sort(key=lambda each: (-(each.rows or 0), None in (each.before, each.after)))
    moves = [
        Move(outcomes[before], outcomes[after], rows)
        for (before, after), rows in (impact.moves.items() if impact else ())
    ]
    moves.sort(key=lambda move: -move.rows)
    share = _share(comparison, shown, complete, budget)
    models = alignment.first.model, alignment.second.model
    chances = None if regions else largest_change(*models, comparison, shown)
    return Diff(regions, complete, share, None if table is None else table.rows, moves, chances)


def _share(
    comparison: Comparison, tested: list[str], listed: bool, budget: Budget
) -> Fraction | LimitError | None:
    space = comparison.space
    if any(space.domains[space.place[name]].size() is None for name in tested):
        return None
    share = budget.share(STEP_SHARE, "Counting the inputs on which they differ")
    try:
        return differing_share(comparison, listed, share)
    except OutOfBudgetError as error:
        return error.with_traceback(None)


def _comparison(alignment: Alignment, answers: Answers, budget: Budget) -> Comparison:
    views = alignment.first, alignment.second
    tests = [test for view in views for test in conditions_of(view.model)]
    tests += [test for view in views for test in view.accepted.values()]
    space = Space(alignment.domains.values(), tests)
    solver = Solver(Circuit(space), budget)
    first, second = (compile_model(view.model, space, answers, view.accepted) for view in views)
    return Comparison(Decider(first, solver), Decider(second, solver))
