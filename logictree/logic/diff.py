"""Whether two models agree, and where they do not."""

from logictree.logic.align import Alignment, aligned
from logictree.logic.engine.circuit import Circuit
from logictree.logic.engine.comparison import Comparison
from logictree.logic.engine.deadline import TIME_LIMIT, Deadline
from logictree.logic.engine.decider import Decider
from logictree.logic.engine.entries import Answers, conditions_of, entries_of
from logictree.logic.engine.solver import Solver
from logictree.logic.engine.space import Space
from logictree.model.tree import Model, Tree


def models_agree(alignment: Alignment, time_limit: float = TIME_LIMIT) -> bool:
    return _comparison(alignment, Answers(), time_limit).agree()


def changed_leaves(tree: Tree, other: Model) -> set[int]:
    """The leaves of a tree that hold some row on which the other model answers otherwise."""
    comparison = _comparison(aligned(tree, other), Answers(), TIME_LIMIT)
    return {
        leaf.source
        for leaf in comparison.first.entries.items
        if leaf.source in tree and not comparison.second.always(leaf.box, leaf.answer)
    }


def _comparison(alignment: Alignment, answers: Answers, time_limit: float) -> Comparison:
    deadline = Deadline("Comparing the models", time_limit)
    views = alignment.first, alignment.second
    tests = [test for view in views for test in conditions_of(view.model)]
    tests += [test for view in views for test in view.accepted.values()]
    space = Space(alignment.domains.values(), tests)
    solver = Solver(Circuit(space), deadline)
    first, second = (entries_of(view.model, space, answers, view.accepted) for view in views)
    return Comparison(Decider(first, solver), Decider(second, solver))
