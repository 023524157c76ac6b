"""Learning on one part of a table and measuring on the rest."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from logictree.learning.folds import deal_folds, hold_out
from logictree.learning.learner import learn_tree
from logictree.learning.options import LearnOptions
from logictree.model.columns import Examples
from logictree.model.errors import DataError, LimitError, counted
from logictree.model.progress import progress
from logictree.model.values import percent_text
from logictree.study.evaluation import losses, mean

MAX_FITS = 100_000

Split: TypeAlias = tuple[Examples, Examples]
"""Rows to learn from, and rows to measure on."""


@dataclass
class Trial:
    """What one way of learning gave on each of several splits."""

    training: list[float] = field(default_factory=list)
    held_out: list[float] = field(default_factory=list)
    leaves: list[int] = field(default_factory=list)

    def run(self, split: Split, settings: LearnOptions) -> None:
        """Learn one more tree, and record its errors and its size."""
        tree = learn_tree(split[0], settings)
        self.training.append(mean(losses(tree, split[0])))
        self.held_out.append(mean(losses(tree, split[1])))
        self.leaves.append(len(tree.leaves))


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
        require_affordable(self.splits, "Ask for fewer --folds or --repeats.")

    @property
    def splits(self) -> int:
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
        again = f", repeated {self.repeats} times" * (self.repeats > 1)
        if self.dev is not None:
            return f"{percent_text(self.dev, '.4g')} of the rows held out{again}"
        return f"{self._splits_a_repeat}-fold cross-validation{again}"


@contextmanager
def fitting(description: str, work: int) -> Iterator[Callable[[int], None]]:
    """Give a function that moves the progress bar by one fit's part of the work."""
    done = 0

    def fitted(part: int) -> None:
        nonlocal done
        report(done := done + part)

    with progress(description, work) as report:
        yield fitted


def require_rows_to_spare(examples: Examples) -> None:
    if examples.rows < 2:
        raise DataError("It takes at least 2 rows: one to learn from, and one to measure on.")


def require_affordable(fits: int, remedy: str) -> None:
    if fits > MAX_FITS:
        raise LimitError(f"That would learn {fits:,} trees; the limit is {MAX_FITS:,}. {remedy}")
