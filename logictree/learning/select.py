"""Model selection: how to grow and how far to prune, by the loss on held-out rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.grow import grow
from logictree.learning.kernels.arrays import Floats, Ints
from logictree.learning.metrics import LabelledRows, held_out_loss
from logictree.learning.options import OPTIONS, LearnOptions
from logictree.learning.prune import PruningSequence, pruning_sequence
from logictree.learning.rows import TrainingRows
from logictree.learning.splitter import Splitter
from logictree.model.columns import CategoryColumn, Examples
from logictree.model.schema import Schema
from logictree.runtime.errors import DataError, OptionError
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress

# With fewer rows, held-out error is too noisy to choose by, and users expect the textbook's tree.
ROWS_FOR_AUTO = 50
# Square loss likes to split off single outliers, so regression also tries leaves of this size.
STEADY_LEAF = 5
# Looking ahead costs a search per attribute, so `auto` tries it only on narrow, short tables.
MOST_ATTRIBUTES_FOR_LOOKAHEAD, MOST_ROWS_FOR_LOOKAHEAD = 10, 2_000
# The held-out mistakes, or nats of log loss, that a leaf must save to be worth reading.
LEAF_PRICE = 0.5
# For log loss, how many rows' worth of its parent's probabilities a node may be given.
SMOOTHINGS = (2, 8, 32, 128)
# `auto` tries no more folds once so many rows are held out, half as many of them outside the
# largest class: more would hardly change how far it prunes.
ENOUGH_HELD_OUT = 20_000
# On so large a table, a regression splits nodes of fewer rows only if pruning keeps more than this
# share of a tree that did not. They are most of a full tree, and seldom any of a pruned one.
SMALL_NODE, NEARLY_ALL = 2 * STEADY_LEAF, 0.9
_NEIGHBOURS = (0.25, 0.5, 1, 2, 4)
_CLOSE_NEIGHBOURS = (0.5, 0.5**0.5, 1, 2**0.5, 2)


def candidate_options(
    schema: Schema, asked: LearnOptions, rows: int, *, has_dev: bool
) -> list[LearnOptions]:
    """The sets of options to compare wherever the user left `auto`, the plainest first."""
    if asked["metric"] == "log_loss" and schema.is_regression:
        raise OptionError(
            "log_loss needs classes, but this is a regression.",
            Phrase("Leave {} out.", Option("metric")),
        )
    validates = has_dev or rows >= ROWS_FOR_AUTO
    prune = asked["prune"] if asked["prune"] != "auto" else "cost" if validates else "none"
    plain = asked | {"prune": prune, "lookahead": asked["lookahead"] is True}
    if not validates or prune == "none":
        return [plain | {"splits": "multiway"} if asked["splits"] == "auto" else plain]
    tries = [plain]
    if asked["splits"] == "auto":
        unranked = [each for each in schema.attributes if not each.ranked]
        has_groups = any(each.width + each.nullable > 2 for each in unranked)
        kinds = ["multiway", "binary"] if has_groups and not schema.is_regression else ["binary"]
        tries = [plain | {"splits": kind} for kind in kinds]
    last = tries[-1]
    if asked["prune"] == "auto" and schema.is_regression and asked["min_leaf"] < STEADY_LEAF:
        tries.append(last | {"min_leaf": STEADY_LEAF})
    cheap = 1 < len(schema) <= MOST_ATTRIBUTES_FOR_LOOKAHEAD and rows <= MOST_ROWS_FOR_LOOKAHEAD
    if asked["lookahead"] == "auto" and cheap:
        tries.append(last | {"lookahead": True})
    return tries


class Fold(NamedTuple):
    """Rows to grow on, fresh for each tree, and other rows to try it on."""

    training: Callable[[], TrainingRows]
    held_out: LabelledRows


class Choice(NamedTuple):
    """A tree, the options that it came from, and its held-out loss per row if it was validated."""

    tree: ArrayTree
    options: LearnOptions
    validation: str = ""
    error: float = 0

    def record(self) -> dict[str, Any]:
        """The options and the held-out error, as the Tree keeps them in `graph["learning"]`."""
        record = {name: value for name, value in self.options.items() if OPTIONS[name].recorded}
        for name in ("class_weight", "increasing", "decreasing"):
            if not record[name]:
                del record[name]
        if self.tree.smoothing:
            record["smoothing"] = self.tree.smoothing
        if self.validation:
            record |= {"validation": self.validation, "development_error": float(self.error)}
        if self.tree.scale:
            return record | {"task": "regression", "criterion": "square_loss"}
        return record | {"task": "classification"}


@dataclass(frozen=True)
class _Path:
    """A pruning sequence with the held-out loss and the leaves of each of its trees."""

    sequence: PruningSequence
    losses: Floats
    leaves: Floats
    mass: float
    row_mass: float
    """The mass of an average row."""

    def at(self, strengths: Floats) -> Ints:
        """The index of the tree that pruning with each strength leaves."""
        return np.searchsorted(self.sequence.strength, strengths, side="right")


def _pruning_path(tree: ArrayTree, method: str, sums: Floats) -> _Path:
    """The tree's pruning sequence, measured on the held-out rows that gave the `sums`."""
    sequence = pruning_sequence(tree, method)
    mass, loss, benefits = held_out_loss(tree, sums)
    if not mass:
        raise DataError("No development rows were held out. Give a larger fraction.")
    pruned = sequence.lost_by_each_tree((tree.widths - 1).astype(np.float64))
    losses, row_mass = loss + sequence.lost_by_each_tree(benefits), tree.mass[0] / int(tree.rows[0])
    return _Path(sequence, losses, 1 + pruned[-1] - pruned, mass, row_mass)


def _smoothings(options: LearnOptions) -> Sequence[float]:
    return SMOOTHINGS if options["metric"] == "log_loss" else [0]


def _pruning_paths(splitter: Splitter, fold: Fold) -> Iterator[tuple[ArrayTree, _Path]]:
    """The tree grown on a fold, with its held-out losses when pruned; once for each smoothing."""
    grown = grow(fold.training(), splitter)
    sums = fold.held_out.sums_at(grown)
    for smoothing in _smoothings(splitter.options):
        tree = replace(grown, smoothing=smoothing) if smoothing else grown
        yield tree, _pruning_path(tree, splitter.options["prune"], sums)


def unpruned(splitter: Splitter, rows: TrainingRows) -> Choice:
    """The fully grown tree, with no validation."""
    tree = replace(grow(rows, splitter), smoothing=_smoothings(splitter.options)[0])
    return Choice(tree, splitter.options)


def select_on_development(splitters: Sequence[Splitter], fold: Fold) -> Choice:
    """The pruned tree, from any splitter, with the least held-out loss and then fewest leaves."""
    best: list[tuple[float, float, Choice]] = []
    for splitter in splitters:
        for tree, path in _pruning_paths(splitter, fold):
            step = _last_argmin(path.losses)
            pruned = tree.pruned_to(path.sequence.step >= step)
            error = path.losses[step] / path.mass
            choice = Choice(pruned, splitter.options, "development rows", error)
            best.append((path.losses[step], path.leaves[step], choice))
    return min(best, key=lambda each: each[:2])[2]


def folds_needed(examples: Examples, folds: int) -> int:
    """How many of the folds `prune="auto"` runs: fewer once enough rows are held out."""
    rows, target = examples.rows, examples.target
    if isinstance(target, CategoryColumn):
        rows = min(rows, 2 * (rows - int(np.bincount(target.cells).max())))
    return min(folds, math.ceil(folds * ENOUGH_HELD_OUT / max(rows, 1)))


def select_by_cross_validation(
    splitters: Sequence[Splitter],
    folds: Sequence[Fold],
    rows: TrainingRows,
    *,
    out_of: int,
    regularised: bool,
) -> Choice:
    """The tree on all rows, from the splitter and the strength of pruning that did best.

    The `folds` are some or all `out_of` those that the rows were dealt into. If `regularised`,
    leaves and multiway splits are penalised, and square loss is smoothed.
    """
    results: list[_CrossValidation] = []
    with progress("Cross-validating", len(splitters) * len(folds) + 1) as report:

        def validated(splitter: Splitter, done: int) -> list[_CrossValidation]:
            paths: dict[float, list[_Path]] = {}
            for fold in folds:
                for tree, path in _pruning_paths(splitter, fold):
                    paths.setdefault(tree.smoothing, []).append(path)
                report(done := done + 1)
            return [
                _CrossValidation(splitter, *each, out_of, regularised) for each in paths.items()
            ]

        for index, splitter in enumerate(splitters):
            options, done = splitter.options, index * len(folds)
            least = max(options["min_split"], 2 * options["min_leaf"])
            if splitter.scale and len(folds) < out_of and least < SMALL_NODE:
                sparing = replace(splitter, options=options | {"min_split": SMALL_NODE})
                [short] = validated(sparing, done)
                results.append(short)
                if short.share_kept() <= NEARLY_ALL:
                    continue
            results += validated(splitter, done)
        best = min(results, key=_CrossValidation.rank)
        tree = replace(grow(rows, best.splitter), smoothing=best.smoothing)
    options = best.splitter.options
    sequence = pruning_sequence(tree, options["prune"])
    # Each tree of the sequence is the pruned one over a range of strengths; try the middle of it.
    roots = np.sqrt(sequence.strength)
    strengths = np.concatenate([[-1.0], roots[:-1] * roots[1:], [np.inf]])[: len(roots) + 1]
    step = _last_argmin(best.costs(strengths))
    method = f"{out_of}-fold cross-validation"
    if len(folds) < out_of:
        method = f"{len(folds)} of {out_of} folds"
    error = best.losses(strengths)[step] / best.mass
    return Choice(tree.pruned_to(sequence.step >= step), options, method, error)


@dataclass(frozen=True)
class _CrossValidation:
    """One splitter and one smoothing, tried on each fold."""

    splitter: Splitter
    smoothing: float
    paths: list[_Path]
    out_of: int
    regularised: bool

    @property
    def mass(self) -> float:
        return float(sum(path.mass for path in self.paths))

    @property
    def row_mass(self) -> float:
        return float(sum(path.row_mass for path in self.paths)) / len(self.paths)

    def losses(self, strengths: Floats) -> Floats:
        return _total([path.losses[path.at(strengths)] for path in self.paths])

    def leaves(self, strengths: Floats) -> Floats:
        return _total([path.leaves[path.at(strengths)] for path in self.paths])

    def costs(self, strengths: Floats) -> Floats:
        """The figure to minimise at each strength: the held-out loss, with any penalties."""
        if not self.regularised:
            return self.losses(strengths)
        if self.splitter.scale:
            # A few large errors make square loss jagged, so a strength answers for its neighbours.
            return _total([self.losses(strengths * near) for near in _NEIGHBOURS])
        # One lucky fold should not pick a large tree, so here too a strength has neighbours.
        price = LEAF_PRICE * self.row_mass / self.out_of
        nearby = [strengths * near for near in _CLOSE_NEIGHBOURS]
        costs = [self.losses(each) + price * self.leaves(each) for each in nearby]
        return _total(costs) / len(costs)

    def share_kept(self) -> float:
        """The share of the grown leaves that the best strength keeps."""
        return self.rank()[1] / sum(float(path.leaves[0]) for path in self.paths)

    def rank(self) -> tuple[float, float]:
        """The least cost at any strength, and the leaves that go with it."""
        strengths = np.unique(np.concatenate([[-1.0], *(p.sequence.strength for p in self.paths)]))
        costs = self.costs(strengths)
        step = _last_argmin(costs)
        cost = float(costs[step])
        if self.regularised and self.splitter.options["splits"] == "multiway":
            # Two groups can say all that a branch per value can, so win by half a standard error.
            variance = cost if self.smoothing else cost * (1 - cost / self.mass)
            cost += math.sqrt(max(variance, 0) * self.row_mass) / 2
        return cost, self.leaves(strengths)[step]


def _total(parts: list[Floats]) -> Floats:
    return sum(parts[1:], parts[0])


def _last_argmin(losses: Floats) -> int:
    """The index of the least loss. Ties go to the last, which is the smaller tree."""
    return len(losses) - 1 - int(losses[::-1].argmin())
