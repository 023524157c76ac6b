"""What the commands say about a tree that was just learned, or measured."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from logictree.drawing.numbers import count_text
from logictree.learning.folds import hold_out, with_seen_values
from logictree.model.columns import Examples
from logictree.model.results import Table, amount_text, share_text
from logictree.model.tree import Model, Tree
from logictree.model.values import name_text, value_text
from logictree.runtime.errors import counted
from logictree.study.evaluation import evaluation_of, with_class_weights
from logictree.study.evaluation_report import Evaluation, coverage_lines
from logictree.study.importance import has_statistics, importances_of


def training_and_test(examples: Examples, fraction: float, seed: int) -> tuple[Examples, Examples]:
    """The rows to learn from, which know nothing of the others' values, and that fraction."""
    training, test = hold_out(examples, fraction, seed)
    return with_seen_values(training), test


def size_text(tree: Tree) -> str:
    """The leaves and the depth."""
    return f"{counted(len(tree.leaves), 'leaf', 'leaves')}, depth {tree.depth}"


def choices_text(tree: Tree) -> str:
    """What was learned, and what `auto` stood for."""
    record = tree.graph["learning"]
    splits = f"{record['splits']} splits by {record['criterion'].replace('_', ' ')}"
    if record["lookahead"]:
        splits += " with lookahead"
    if record["min_leaf"] > 1:
        splits += f", {record['min_leaf']} rows or more to a leaf"
    pruning = "unpruned"
    if "validation" in record:
        pruning = f"{record['prune']} pruning by {record['validation']}"
    if (loss := record.get("development_error")) is not None:
        is_log_loss = "smoothing" in record
        pruning += (
            f" (log loss {amount_text(loss)})"
            if is_log_loss
            else f" (error {_error_text(tree, loss)})"
        )
    return f"{size_text(tree)}; {record['task']}, {splits}, {pruning}."


def _error_text(tree: Tree, error: float) -> str:
    return amount_text(error) if tree.schema.is_regression else share_text(error)


def held_out_lines(
    tree: Tree, training: Examples, test: Examples, class_weight: str | Mapping[Any, float] | None
) -> Iterator[object]:
    """The errors in training, in validation and on the test rows, beside a baseline."""
    # The classes weigh what they did in training, or the errors would not compare.
    report = evaluation_of(tree, with_class_weights(test, class_weight, training))
    if tree.schema.is_regression:
        yield "Errors are mean square errors."
    if class_weight:
        yield "These figures are weighted by class, as the probabilities are."
    for name, figure, remark in _figures(tree, report):
        yield f"{name:<18}{figure:>9}  ({remark})"
    yield from coverage_lines(report)


def _figures(tree: Tree, test: Evaluation) -> Iterator[tuple[str, str, str]]:
    """Each line's name, figure and remark."""
    root, record = tree.nodes[0], tree.graph.get("learning", {})
    training, is_log_loss = _training_error(tree), "smoothing" in record
    yield (
        "training error",
        _error_text(tree, training),
        counted(root.get("samples", root["rows"]), "row"),
    )
    if "development_error" in record and not is_log_loss:
        yield (
            "development error",
            _error_text(tree, record["development_error"]),
            record["validation"],
        )
    if not test.rows:
        return
    low, high = (_error_text(tree, end) for end in test.interval)
    yield (
        "test error",
        _error_text(tree, test.error),
        f"{counted(test.rows, 'row')}, 95% interval {low} to {high}",
    )
    gap = test.error - training
    yield "gap", _error_text(tree, abs(gap)), f"test {'below' if gap < 0 else 'above'} training"
    usual = "the mean" if tree.schema.is_regression else value_text(test.baseline_outcome)
    yield "baseline error", _error_text(tree, test.baseline), f"always {usual}"
    if is_log_loss and test.confusion is not None:
        shares = test.confusion.sum(axis=1) / test.confusion.sum()
        baseline = math.fsum(share * math.log(1 / share) for share in shares if share)
        yield "test AUC", share_text(test.auc or 0), "0.500 is chance"
        yield "test log loss", amount_text(test.log_loss or 0), "lower is better"
        yield "baseline log loss", amount_text(baseline), "always the classes' shares"


def _training_error(tree: Tree) -> float:
    leaves = [tree.nodes[leaf] for leaf in tree.leaves]
    if tree.schema.is_regression:
        loss = sum(
            leaf["rows"] * (leaf["variance"] + (leaf["mean"] - leaf["outcome"]) ** 2)
            for leaf in leaves
        )
    else:
        place_of = tree.schema.target.index_of
        loss = sum(leaf["rows"] - leaf["counts"][place_of(leaf["outcome"])] for leaf in leaves)
    return float(loss / tree.nodes[0]["rows"])


def agreement_lines(tree: Tree, test: Examples) -> Iterator[object]:
    """How well the tree gives the imitated model's answers on held-out rows, class by class.

    The overall share misleads where one class is rare: a tree that never gives it agrees often.
    """
    report = evaluation_of(tree, test)
    rows = counted(report.rows, "held-out row")
    if report.rows and report.confusion is None:
        explained = 1 - report.error / report.baseline if report.baseline else math.nan
        yield (
            f"On {rows} the tree is off the model's answers by "
            f"{amount_text(math.sqrt(report.error))} (root mean square). The share of their "
            f"variance that it explains is {share_text(explained)}."
        )
    elif report.rows and report.confusion is not None:
        yield f"Agreement with the model on {rows}: {share_text(report.accuracy or 0)}"
        columns: Any = report.classes, report.confusion.sum(axis=1), report.recall, report.precision
        cells = [
            [
                value_text(outcome),
                count_text(size.item()),
                share_text(recall),
                share_text(precision),
            ]
            for outcome, size, recall, precision in zip(*columns, strict=True)
        ]
        header = [
            "model gives",
            "rows" if report.weight is None else "weight",
            "agreement",
            "precision",
        ]
        yield from ("", Table(header, cells, left=[0]))
    yield from coverage_lines(report)


def known_importances(model: Model) -> dict[str, float] | None:
    """The importances of a tree that has counts; None for any other model."""
    return importances_of(model) if isinstance(model, Tree) and has_statistics(model) else None


def importance_lines(shares: Mapping[str, float] | None) -> Iterator[object]:
    """A blank line and a table of the attributes that matter; nothing if none does."""
    cells = [
        [name_text(name), share_text(share)] for name, share in (shares or {}).items() if share
    ]
    if cells:
        yield from ("", Table(["attribute", "importance"], cells, left=[0]))
