"""Learning on one part of a table and measuring on the rest."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.learning.folds import deal_folds, hold_out
from logictree.learning.learner import learn_tree
from logictree.learning.metrics import log_losses
from logictree.learning.options import LearnOptions
from logictree.learning.weighting import class_factors, with_masses
from logictree.model.columns import Examples
from logictree.model.prediction import answer_rows, class_shares
from logictree.model.tree import Tree
from logictree.model.values import percent_text
from logictree.runtime.errors import DataError, LimitError, counted
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress
from logictree.study.evaluation import losses
from logictree.study.intervals import mean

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
        # Every held-out row must count, also one with a value that the other rows lack.
        tree = learn_tree(split[0], settings | {"unknown": "default"})
        factors = class_factors(split[0], settings["class_weight"])
        for found, given in zip((self.training, self.held_out), split, strict=True):
            part = with_masses(given, factors)[0]
            each = (_log_losses if settings["metric"] == "log_loss" else losses)(tree, part)
            found.append(mean(each, None if part.weights is None else part.weights.astype(float)))
        self.leaves.append(len(tree.leaves))


def _log_losses(tree: Tree, examples: Examples) -> NDArray[np.float64]:
    # The last column is for the classes that the tree does not know.
    shares = np.column_stack([class_shares(tree), np.zeros(len(tree))])
    known = map(tree.schema.target.index_of, getattr(examples.target, "values", ()))
    answers = np.array([-1 if at is None else at for at in known])[
        examples.target.cells.astype(int)
    ]
    return log_losses(shares[answer_rows(tree, examples.inputs).chosen, answers])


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


def ask_for_fewer(option: str) -> Phrase:
    return Phrase("Ask for fewer {} or {}.", Option(option), Option("repeats"))


def require_affordable(fits: int, remedy: Phrase) -> None:
    if fits > MAX_FITS:
        raise LimitError(f"That would learn {fits:,} trees; the limit is {MAX_FITS:,}.", remedy)
