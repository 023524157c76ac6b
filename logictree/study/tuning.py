"""Choosing the learner's options by their error on held-out rows."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations, product
from typing import Any, TypeAlias

import numpy as np

from logictree.learning.learner import learn_tree
from logictree.learning.options import LearnOptions, learn_options
from logictree.model.columns import Examples
from logictree.runtime.phrases import Option, Phrase
from logictree.study.intervals import mean
from logictree.study.measurements import Tuning, loss_name
from logictree.study.trials import Trial, Validation, ask_for_fewer, require_affordable, run_trials

Grid: TypeAlias = Mapping[str, Sequence[Any]]

_DEPTHS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24)
_LEAVES = (2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256, 512, 1024)
_ROWS = (2, 3, 5, 10, 20, 50, 100)
_GAINS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
# Two means of the same whole counts may differ in their last bits.
_SAME_ERROR_DIGITS = 12


def tuning_of(
    validation: Validation, settings: LearnOptions, grid: Grid | None, fixed: Mapping[str, Any]
) -> Tuning:
    """The result of `tune`: trials of the grid, or of the stopping options not in `fixed`."""
    if grid is None:
        trials = search_stopping(validation, settings, fixed)
    else:
        trials = search_grid(validation, settings, grid)
    tuned = list(dict.fromkeys(name for trial in trials for name in trial.options))
    trials.sort(key=_rank)
    examples, chosen = validation.examples, trials[0].options
    return Tuning(
        examples.target.name,
        loss_name(examples, settings),
        method=str(validation),
        table=[
            {name: each.options.get(name) for name in tuned} | each.figures() for each in trials
        ],
        tuned=tuned,
        best={"prune": settings["prune"], **fixed, **chosen},
        tree=learn_tree(examples, learn_options(settings, **chosen)),
    )


def _rank(trial: Trial) -> tuple[float, int, int]:
    """A key that puts the least error first, then the smaller trees, then fewer options."""
    error = float(f"{mean(np.array(trial.held_out)):.{_SAME_ERROR_DIGITS}g}")
    return error, sum(trial.leaves), len(trial.options)


def search_grid(validation: Validation, settings: LearnOptions, grid: Grid) -> list[Trial]:
    """A trial of every combination of the grid's values."""
    fits = math.prod(map(len, grid.values())) * validation.splits
    require_affordable(fits, Phrase("Try a smaller {}.", Option("grid")))
    choices = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return run_trials(validation, settings, choices, "Tuning")


def search_stopping(
    validation: Validation, settings: LearnOptions, fixed: Collection[str]
) -> list[Trial]:
    """Trials of no limit, of each stopping option alone, and of their best values in pairs."""
    grid = _stopping_values(validation.examples, settings)
    alone = [{name: value} for name in grid if name not in fixed for value in grid[name]]
    require_affordable(len(alone) * validation.splits, ask_for_fewer("folds"))
    trials = run_trials(validation, settings, [{}, *alone], "Trying each option")
    best: dict[str, Any] = {}
    for trial in sorted(trials, key=_rank)[::-1]:
        best |= trial.options
    names = [name for name in grid if name in best]
    pairs = [{name: best[name] for name in pair} for pair in combinations(names, 2)]
    return trials + run_trials(validation, settings, pairs, "Trying pairs")


def _stopping_values(examples: Examples, settings: LearnOptions) -> Grid:
    """The values to try for each stopping option: those that could make the full tree smaller."""
    full = learn_tree(examples, learn_options(settings, prune="none"))
    leaves, depth = len(full.leaves), full.depth
    # A regression gain is in the target's units, squared.
    scale = full.nodes[0]["variance"] / 5 if full.schema.is_regression else 1.0
    gains = _GAINS if leaves > 1 and math.isfinite(scale) else ()
    return {
        "max_depth": [limit for limit in _DEPTHS if limit < depth],
        "max_leaves": [limit for limit in _LEAVES if limit < leaves],
        "min_gain": [float(f"{gain * scale:.1g}") for gain in gains],
        "min_split": [2 * rows for rows in _ROWS if 4 * rows <= examples.rows],
        "min_leaf": [rows for rows in _ROWS if 4 * rows <= examples.rows],
    }
