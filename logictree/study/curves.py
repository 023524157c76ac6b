"""Error against the number of training rows, and against depth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from logictree.learning.folds import canonical_order
from logictree.learning.learner import learn_tree
from logictree.learning.options import LearnOptions
from logictree.model.columns import Examples
from logictree.runtime.errors import OptionError, counted
from logictree.runtime.progress import progress
from logictree.study.measurements import DepthCurve, LearningCurve, loss_name
from logictree.study.trials import (
    Trial,
    Validation,
    ask_for_fewer,
    require_affordable,
    require_rows_to_spare,
    run_trials,
)

EVERY_SIZE_UP_TO = 100
"""On a table of at most this many rows, the learning curve tries every size."""
_SIZES_OTHERWISE = 15
_EVERY_DEPTH_UP_TO = 20
# What any fit costs before its first row, in rows; it only paces the work.
_ROWS_A_FIT_COSTS = 100


def usual_sizes(rows: int) -> list[int]:
    """The default training sizes: all on a small table, or else a geometric series up to 90%.

    >>> usual_sizes(5), usual_sizes(1000)[::7]
    ([1, 2, 3, 4], [5, 67, 900])
    """
    if rows <= EVERY_SIZE_UP_TO:
        return list(range(1, rows))
    return _log_spaced(5, rows * 9 // 10, _SIZES_OTHERWISE)


def usual_depths(deepest: int) -> list[int]:
    """The default depths: every one at first, then ever wider steps to the deepest.

    >>> usual_depths(3), usual_depths(100)[19:]
    ([0, 1, 2, 3], [19, 20, 28, 38, 53, 72, 100])
    """
    if deepest <= _EVERY_DEPTH_UP_TO:
        return list(range(deepest + 1))
    return [*range(_EVERY_DEPTH_UP_TO), *_log_spaced(_EVERY_DEPTH_UP_TO, deepest, 6)]


def _log_spaced(first: int, last: int, count: int) -> list[int]:
    return sorted({round(step) for step in np.geomspace(first, last, count).tolist()})


def learning_curve_of(
    examples: Examples, settings: LearnOptions, sizes: Sequence[int] | None, repeats: int
) -> LearningCurve:
    """For each size, how trees learned from that many random rows do on all the others."""
    require_rows_to_spare(examples)
    sizes = sizes or usual_sizes(examples.rows)
    if max(sizes) >= examples.rows:
        raise OptionError(
            f"A size of {max(sizes):,} leaves none of the {counted(examples.rows, 'row')} to "
            f"measure on. The largest is {examples.rows - 1:,}."
        )
    require_affordable(len(sizes) * repeats, ask_for_fewer("sizes"))
    trials = {size: Trial() for size in sizes}
    order = canonical_order(examples)
    done, work = 0, sum(size + _ROWS_A_FIT_COSTS for size in sizes) * repeats
    with progress("Learning curve", work) as report:
        for size, trial in trials.items():
            # Seeded by the size, so that a point does not depend on which others are asked for.
            random = np.random.default_rng([settings["seed"], size])
            for _ in range(repeats):
                drawn, others = np.split(random.permutation(order), [size])
                trial.run((examples.take(drawn), examples.take(others)), settings)
                report(done := done + size + _ROWS_A_FIT_COSTS)
    table: list[dict[str, Any]] = [
        {"size": size, **each.figures()} for size, each in trials.items()
    ]
    if (loss := loss_name(examples, settings)) == "0-1":
        table = [line | {"accuracy": 1 - line["held_out_error"]} for line in table]
    method = f"{counted(repeats, 'random split')} at each size"
    return LearningCurve(examples.target.name, loss, method, table)


def depth_curve_of(
    validation: Validation, settings: LearnOptions, depths: Sequence[int] | None
) -> DepthCurve:
    """For each limit on depth, how the trees do on the same splits."""
    examples = validation.examples
    depths = depths or usual_depths(learn_tree(examples, settings | {"prune": "none"}).depth)
    require_affordable(len(depths) * validation.splits, ask_for_fewer("depths"))
    choices = [{"max_depth": depth} for depth in depths]
    trials = run_trials(validation, settings, choices, "Depth curve")
    table = [{"depth": trial.options["max_depth"], **trial.figures()} for trial in trials]
    return DepthCurve(examples.target.name, loss_name(examples, settings), str(validation), table)
