"""Error against the number of training rows, and against depth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from logictree.learning.folds import canonical_order
from logictree.learning.learner import learn_tree
from logictree.learning.options import LearnOptions, learn_options
from logictree.model.columns import Examples
from logictree.runtime.errors import OptionError, counted
from logictree.study.measurements import DepthCurve, LearningCurve, description, trial_figures
from logictree.study.trials import (
    Trial,
    Validation,
    ask_for_fewer,
    fitting,
    require_affordable,
    require_rows_to_spare,
)

EVERY_SIZE_UP_TO = 100
"""On a table of at most this many rows, the learning curve tries every size."""
_SIZES_OTHERWISE = 15
_EVERY_DEPTH_UP_TO = 20
# What any fit costs before its first row, in rows; it only paces the work.
_ROWS_A_FIT_COSTS = 100


def usual_sizes(rows: int) -> list[int]:
    """Every size on a small table; else sizes that grow by a steady factor to 90% of the rows.

    >>> usual_sizes(5), usual_sizes(1000)[::7]
    ([1, 2, 3, 4], [5, 67, 900])
    """
    if rows <= EVERY_SIZE_UP_TO:
        return list(range(1, rows))
    return _spaced(5, rows * 9 // 10, _SIZES_OTHERWISE)


def usual_depths(deepest: int) -> list[int]:
    """Every depth at first, then ever wider steps to the deepest.

    >>> usual_depths(3), usual_depths(100)[19:]
    ([0, 1, 2, 3], [19, 20, 28, 38, 53, 72, 100])
    """
    if deepest <= _EVERY_DEPTH_UP_TO:
        return list(range(deepest + 1))
    return [*range(_EVERY_DEPTH_UP_TO), *_spaced(_EVERY_DEPTH_UP_TO, deepest, 6)]


def _spaced(first: int, last: int, count: int) -> list[int]:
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
    with fitting(
        "Learning curve", sum(size + _ROWS_A_FIT_COSTS for size in sizes) * repeats
    ) as fitted:
        for size, trial in trials.items():
            # Seeded by the size, so that a point does not depend on which others are asked for.
            random = np.random.default_rng([settings["seed"], size])
            for _ in range(repeats):
                shuffled = random.permutation(order)
                trial.run(
                    (examples.take(shuffled[:size]), examples.take(shuffled[size:])), settings
                )
                fitted(size + _ROWS_A_FIT_COSTS)
    table: list[dict[str, Any]] = [
        {"size": size, **trial_figures(trial)} for size, trial in trials.items()
    ]
    about = description(examples, settings)
    if not (about["is_regression"] or about["is_log_loss"]):
        table = [line | {"accuracy": 1 - line["held_out_error"]} for line in table]
    method = f"{counted(repeats, 'random split')} at each size"
    return LearningCurve(**about, method=method, table=table)


def depth_curve_of(
    validation: Validation, settings: LearnOptions, depths: Sequence[int] | None
) -> DepthCurve:
    """For each limit on depth, how the trees do on the same splits."""
    if not depths:
        depths = usual_depths(
            learn_tree(validation.examples, learn_options(settings, prune="none")).depth
        )
    require_affordable(len(depths) * validation.splits, ask_for_fewer("depths"))
    trials = {depth: Trial() for depth in depths}
    with fitting("Depth curve", len(depths) * validation.splits) as fitted:
        for split in validation:
            for depth, trial in trials.items():
                trial.run(split, learn_options(settings, max_depth=depth))
                fitted(1)
    table = [{"depth": depth, **trial_figures(trial)} for depth, trial in trials.items()]
    return DepthCurve(
        **description(validation.examples, settings), method=str(validation), table=table
    )
