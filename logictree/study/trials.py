"""Learning on one part of a table and measuring on the rest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias, cast

import numpy as np

from logictree.learning.folds import deal_folds, hold_out
from logictree.learning.learner import learn_tree
from logictree.learning.metrics import log_losses
from logictree.learning.options import LearnOptions
from logictree.learning.weighting import class_factors, with_masses
from logictree.model.columns import Examples
from logictree.model.points import read_rows
from logictree.model.prediction import class_shares, outcome_points
from logictree.model.routing import leaves_reached
from logictree.model.statistics import answer_points
from logictree.model.tree import Tree
from logictree.model.values import percent_text
from logictree.runtime.errors import DataError, LimitError, counted
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress
from logictree.study.evaluation import square_losses
from logictree.study.intervals import mean

MAX_FITS = 100_000

Split: TypeAlias = tuple[Examples, Examples]
"""Rows to learn from, and rows to measure on."""


@dataclass
class Trial:
    """Some learning options, and the errors and sizes of the trees that they gave on each split."""

    options: dict[str, Any] = field(default_factory=dict)
    training: list[float] = field(default_factory=list)
    held_out: list[float] = field(default_factory=list)
    leaves: list[int] = field(default_factory=list)

    def run(self, split: Split, settings: LearnOptions) -> None:
        """Learn one more tree, with `options` over the settings, and record how it does."""
        # Every held-out row must count, also one with a value that the other rows lack.
        settings = cast(LearnOptions, {**settings, **self.options, "unknown": "default"})
        tree = learn_tree(split[0], settings)
        factors = class_factors(split[0], settings["class_weight"])
        for found, rows in zip((self.training, self.held_out), split, strict=True):
            found.append(_mean_loss(tree, with_masses(rows, factors)[0], settings["metric"]))
        self.leaves.append(len(tree.leaves))

    def figures(self) -> dict[str, float | None]:
        """The means over the splits, and the errors' standard deviations; None for one split."""
        found: dict[str, float | None] = {}
        for name, errors in (("training", self.training), ("held_out", self.held_out)):
            found[f"{name}_error"] = centre = mean(np.array(errors))
            deviation = math.hypot(*(error - centre for error in errors))
            found[f"{name}_spread"] = deviation / math.sqrt(len(errors) - 1) if errors[1:] else None
        return found | {"leaves": sum(self.leaves) / len(self.leaves)}


def _mean_loss(tree: Tree, examples: Examples, metric: str) -> float:
    """The share of mistakes, the log loss or the square loss of a tree that answers every row."""
    points = read_rows(map(tree.schema.attribute, tree.tested), examples.inputs).points
    answers = answer_points(tree.schema.target, examples.target)
    if metric == "log_loss":
        # The last column is for the classes that the tree does not know.
        shares = np.column_stack([class_shares(tree), np.zeros(len(tree))])
        classes = np.nan_to_num(answers, nan=-1).astype(np.intp)
        losses = log_losses(shares[leaves_reached(tree, points, examples.rows), classes])
    elif tree.schema.is_regression:
        losses = square_losses(outcome_points(tree, points, examples.rows), answers)
    else:
        losses = (outcome_points(tree, points, examples.rows) != answers).astype(np.float64)
    return mean(losses, None if examples.weights is None else examples.weights.astype(np.float64))


@dataclass(frozen=True)
class Validation:
    """Where held-out rows come from: a table, a share of the rows, or else cross-validation."""

    examples: Examples
    dev: Examples | float | None
    folds: int
    seed: int
    repeats: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.dev, Examples):
            require_rows_to_spare(self.examples)
        require_affordable(self.splits, ask_for_fewer("folds"))

    @property
    def splits(self) -> int:
        """How many pairs of training and held-out rows there are."""
        return 1 if isinstance(self.dev, Examples) else self.repeats * self._splits_a_repeat

    @property
    def _splits_a_repeat(self) -> int:
        return min(self.folds, self.examples.rows) if self.dev is None else 1

    def __iter__(self) -> Iterator[Split]:
        examples = self.examples
        if isinstance(self.dev, Examples):
            yield examples, self.dev
            return
        for seed in range(self.seed, self.seed + self.repeats):
            if self.dev is not None:
                yield hold_out(examples, self.dev, seed)
                continue
            fold_of = deal_folds(examples, self._splits_a_repeat, seed)
            for fold in range(self._splits_a_repeat):
                held = fold_of == fold
                yield examples.take(np.flatnonzero(~held)), examples.take(np.flatnonzero(held))

    def __str__(self) -> str:
        if isinstance(self.dev, Examples):
            return counted(self.dev.rows, "development row")
        again = f", repeated {self.repeats} times" if self.repeats > 1 else ""
        if self.dev is not None:
            return f"{percent_text(self.dev, '.4g')} of the rows held out{again}"
        return f"{self._splits_a_repeat}-fold cross-validation{again}"


def run_trials(
    validation: Validation, settings: LearnOptions, choices: list[dict[str, Any]], title: str
) -> list[Trial]:
    """A trial of each choice of options on every split. `title` heads the progress bar."""
    trials = [Trial(options) for options in choices]
    fits = ((split, trial) for split in validation for trial in trials)
    with progress(title, len(trials) * validation.splits) as report:
        for done, (split, trial) in enumerate(fits, 1):
            trial.run(split, settings)
            report(done)
    return trials


def require_rows_to_spare(examples: Examples) -> None:
    if examples.rows < 2:
        raise DataError("It takes at least 2 rows: one to learn from, and one to measure on.")


def ask_for_fewer(option: str) -> Phrase:
    return Phrase("Ask for fewer {} or {}.", Option(option), Option("repeats"))


def require_affordable(fits: int, remedy: Phrase) -> None:
    if fits > MAX_FITS:
        raise LimitError(f"That would learn {fits:,} trees; the limit is {MAX_FITS:,}.", remedy)
