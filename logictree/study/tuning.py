"""Choosing the learner's options by their error on held-out rows."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from logictree.learning.learner import learn_tree
from logictree.learning.options import LearnOptions, learn_options
from logictree.model.columns import Examples
from logictree.runtime.phrases import Option, Phrase
from logictree.study.intervals import mean
from logictree.study.measurements import Tuning, description, trial_figures
from logictree.study.trials import Trial, Validation, ask_for_fewer, fitting, require_affordable

Grid: TypeAlias = Mapping[str, Sequence[Any]]

_DEPTHS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24)
_LEAVES = (2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256, 512, 1024)
_ROWS = (2, 3, 5, 10, 20, 50, 100)
_GAINS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
# Two means of the same whole counts may differ in their last bits.
_SAME_ERROR_DIGITS = 12


class Candidate(NamedTuple):
    """Options that were tried, and how they did."""

    options: dict[str, Any]
    trial: Trial


def tuning_of(
    validation: Validation, settings: LearnOptions, grid: Grid | None, fixed: Mapping[str, Any]
) -> Tuning:
    """The best of the grid, or else of the stopping options that are not `fixed`."""
    if grid is None:
        candidates = search_stopping(validation, settings, fixed)
    else:
        candidates = search_grid(validation, settings, grid)
    tuned = list(dict.fromkeys(name for candidate in candidates for name in candidate.options))
    candidates = ranked(candidates)
    chosen = candidates[0].options
    return Tuning(
        **description(validation.examples, settings),
        method=str(validation),
        table=[
            {name: tried.get(name) for name in tuned} | trial_figures(trial)
            for tried, trial in candidates
        ],
        tuned=tuned,
        best={"prune": settings["prune"], **fixed, **chosen},
        tree=learn_tree(validation.examples, learn_options(settings, **chosen)),
    )


def ranked(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Least error first; ties go to the smaller tree, then to fewer options, then to the first."""

    def rank(candidate: Candidate) -> tuple[float, int, int]:
        error = float(f"{mean(np.array(candidate.trial.held_out)):.{_SAME_ERROR_DIGITS}g}")
        return error, sum(candidate.trial.leaves), len(candidate.options)

    return sorted(candidates, key=rank)


def search_grid(validation: Validation, settings: LearnOptions, grid: Grid) -> list[Candidate]:
    """Try every combination of the grid's values."""
    fits = math.prod(map(len, grid.values())) * validation.splits
    require_affordable(fits, Phrase("Try a smaller {}.", Option("grid")))
    choices = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return _tried(validation, settings, choices, "Tuning")


def search_stopping(
    validation: Validation, settings: LearnOptions, fixed: Collection[str]
) -> list[Candidate]:
    """Try no limit, then each stopping option alone, then the best values two at a time."""
    grid = _stopping_values(validation.examples, settings)
    alone = [{name: value} for name in grid if name not in fixed for value in grid[name]]
    require_affordable(len(alone) * validation.splits, ask_for_fewer("folds"))
    candidates = _tried(validation, settings, [{}, *alone], "Trying each option")
    best: dict[str, Any] = {}
    for candidate in reversed(ranked(candidates)):
        best |= candidate.options
    names = [name for name in grid if name in best]
    pairs = [{name: best[name] for name in pair} for pair in combinations(names, 2)]
    return candidates + _tried(validation, settings, pairs, "Trying pairs")


def _stopping_values(examples: Examples, settings: LearnOptions) -> Grid:
    """Values that would hold back the tree that grows without them."""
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


def _tried(
    validation: Validation, settings: LearnOptions, choices: list[dict[str, Any]], description: str
) -> list[Candidate]:
    candidates = [Candidate(options, Trial()) for options in choices]
    varied = [learn_options(settings, **options) for options in choices]
    with fitting(description, len(choices) * validation.splits) as fitted:
        for split in validation:
            for candidate, each in zip(candidates, varied, strict=True):
                candidate.trial.run(split, each)
                fitted(1)
    return candidates
