"""What the commands say about how a tree does on held-out rows."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from logictree.drawing.numbers import count_text
from logictree.learning.folds import hold_out, with_seen_values
from logictree.learning.hints import error_text
from logictree.model.columns import Examples
from logictree.model.results import Table, amount_text, share_text
from logictree.model.tree import Tree
from logictree.model.values import name_text, value_text
from logictree.runtime.errors import counted
from logictree.study.evaluation import evaluation_of, with_class_weights
from logictree.study.evaluation_report import Evaluation, coverage_lines


def training_and_test(examples: Examples, fraction: float, seed: int) -> tuple[Examples, Examples]:
    """The rows to learn from, listing only their own categories, and the held-out fraction."""
    training, test = hold_out(examples, fraction, seed)
    return with_seen_values(training), test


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
    yield from _error_lines(tree, report)
    yield from coverage_lines(report)


def _error_lines(tree: Tree, test: Evaluation) -> Iterator[str]:
    """A line for each error or other figure, with a remark on it in brackets."""
    root, record = tree.nodes[0], tree.graph.get("learning", {})
    training, is_log_loss = _training_error(tree), "smoothing" in record
    text = partial(error_text, tree)
    yield _line("training error", text(training), counted(root.get("samples", root["rows"]), "row"))
    if "development_error" in record and not is_log_loss:
        yield _line("development error", text(record["development_error"]), record["validation"])
    if not test.rows:
        return
    interval = f"95% interval {' to '.join(map(text, test.interval))}"
    yield _line("test error", text(test.error), f"{counted(test.rows, 'row')}, {interval}")
    gap = test.error - training
    yield _line("gap", text(abs(gap)), f"test {'below' if gap < 0 else 'above'} training")
    usual = "the mean" if tree.schema.is_regression else value_text(test.baseline_outcome)
    yield _line("baseline error", text(test.baseline), f"always {usual}")
    if is_log_loss and test.confusion is not None:
        shares = test.confusion.sum(axis=1) / test.confusion.sum()
        baseline = math.fsum(share * math.log(1 / share) for share in shares if share)
        yield _line("test AUC", share_text(test.auc or 0), "0.500 is chance")
        yield _line("test log loss", amount_text(test.log_loss or 0), "lower is better")
        yield _line("baseline log loss", amount_text(baseline), "always the classes' shares")


def _line(name: str, figure: str, remark: str) -> str:
    return f"{name:<18}{figure:>9}  ({remark})"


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
            [value_text(outcome), count_text(size.item()), *map(share_text, shares)]
            for outcome, size, *shares in zip(*columns, strict=True)
        ]
        amount = "rows" if report.weight is None else "weight"
        header = ["model gives", amount, "agreement", "precision"]
        yield from ("", Table(header, cells, left=[0]))
    yield from coverage_lines(report)


def importance_lines(shares: Mapping[str, float] | None) -> Iterator[object]:
    """A blank line and a table of the attributes that matter; nothing if none does."""
    cells = [
        [name_text(name), share_text(share)] for name, share in (shares or {}).items() if share
    ]
    if cells:
        yield from ("", Table(["attribute", "importance"], cells, left=[0]))
