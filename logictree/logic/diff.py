"""Whether two models agree, and where they do not."""

from fractions import Fraction

from logictree.logic.align import Alignment, aligned
from logictree.logic.differences import Diff, Disagreement, Move
from logictree.logic.engine.circuit import Circuit
from logictree.logic.engine.comparison import Comparison
from logictree.logic.engine.deadline import STEP_SHARE, TIME_LIMIT, Deadline, OutOfTimeError
from logictree.logic.engine.decider import Decider
from logictree.logic.engine.entries import Answers, conditions_of, entries_of
from logictree.logic.engine.shares import differing_share
from logictree.logic.engine.solver import Solver
from logictree.logic.engine.space import Space
from logictree.logic.impact import Impact
from logictree.model.columns import Table
from logictree.model.errors import LimitError
from logictree.model.tree import Model, Tree

MAX_REGIONS = 200


def models_agree(alignment: Alignment, time_limit: float = TIME_LIMIT) -> bool:
    return _comparison(alignment, Answers(), time_limit).agree()


def changed_leaves(tree: Tree, other: Model, keep_case: bool = False) -> set[int]:
    """The leaves of a tree that hold some row on which the other model answers otherwise."""
    alignment = aligned(tree, other, keep_case=keep_case)
    comparison = _comparison(alignment, Answers(), TIME_LIMIT)
    return {
        leaf.source
        for leaf in comparison.first.entries.items
        if leaf.source in tree and not comparison.second.always(leaf.box, leaf.answer)
    }


def diff_models(
    alignment: Alignment,
    table: Table | None = None,
    max_regions: int = MAX_REGIONS,
    time_limit: float = TIME_LIMIT,
) -> Diff:
    """Where the models differ, and what that does to a table's rows."""
    answers = Answers()
    comparison = _comparison(alignment, answers, time_limit)
    space, outcomes = comparison.space, answers.outcomes
    impact = None if table is None else Impact(alignment, comparison, table)
    complete = comparison.gather(max_regions, impact.seeds() if impact else ())
    boxes = [change.box for change in comparison.changes]
    counts = impact.rows_in(boxes) if impact else [None] * len(boxes)
    shown = [attribute.name for attribute in alignment.tested]
    regions = [
        Disagreement(
            space.conditions(box),
            outcomes[before],
            outcomes[after],
            space.example(box),
            rows,
            shown,
        )
        for (box, before, after), rows in zip(comparison.changes, counts, strict=True)
    ]
    regions.sort(key=lambda each: (-(each.rows or 0), None in (each.before, each.after)))
    moves = [
        Move(outcomes[before], outcomes[after], rows)
        for (before, after), rows in (impact.moves.items() if impact else ())
    ]
    moves.sort(key=lambda move: -move.rows)
    share = _share(comparison, shown, complete, time_limit)
    return Diff(regions, complete, share, None if table is None else table.rows, moves)


def _share(
    comparison: Comparison, tested: list[str], listed: bool, time_limit: float
) -> Fraction | LimitError | None:
    if any(comparison.space[name].domain.size() is None for name in tested):
        return None
    deadline = Deadline("Counting the inputs on which they differ", time_limit)
    try:
        return differing_share(comparison, listed, deadline.portion(STEP_SHARE))
    except OutOfTimeError:
        return deadline.error()


def _comparison(alignment: Alignment, answers: Answers, time_limit: float) -> Comparison:
    deadline = Deadline("Comparing the models", time_limit)
    views = alignment.first, alignment.second
    tests = [test for view in views for test in conditions_of(view.model)]
    tests += [test for view in views for test in view.accepted.values()]
    space = Space(alignment.domains.values(), tests)
    solver = Solver(Circuit(space), deadline)
    first, second = (entries_of(view.model, space, answers, view.accepted) for view in views)
    return Comparison(Decider(first, solver), Decider(second, solver))
