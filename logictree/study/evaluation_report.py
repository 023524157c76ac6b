"""The result of `evaluate`, and how it prints."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from logictree.drawing.numbers import count_text, rows_text
from logictree.model.probabilities import evident_positive, positive_index
from logictree.model.results import Result, Table, amount_text, plain_data, share_text
from logictree.model.schema import Schema
from logictree.model.values import Category, Outcome, Value, name_text, plain_text, value_text
from logictree.runtime.errors import DataError, ModelError, counted
from logictree.runtime.phrases import Text
from logictree.study.intervals import CONFIDENCE, Numbers
from logictree.study.ranking import ScoredRows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A wider confusion matrix would wrap on any screen.
MAX_PRINTED_CLASSES = 30


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result):
    """A model's loss on the rows that it answers. `str()` is the report."""

    _schema: Schema
    rows: int
    """The rows that have an answer. Every figure is about these, and is NaN if there are none."""
    error: float = math.nan
    """The share of rows that are wrong or, for regression, the mean square error."""
    interval: tuple[float, float] = (math.nan, math.nan)
    """A 95% confidence interval for the error on new rows from the same source."""
    baseline: float = math.nan
    """The error of always giving `baseline_outcome`."""
    baseline_outcome: Outcome | None = None
    """The most frequent class of these rows, or their mean."""
    classes: tuple[Category, ...] = ()
    confusion: NDArray[Any] | None = None
    """`confusion[i, j]` rows are of `classes[i]` and were given `classes[j]`."""
    weight: float | None = None
    """The rows' total weight, if they have weights. All figures but `rows` then go by weight."""
    unanswered: int = 0
    """The further rows that have no answer: an unseen value, a blank, or a gap in the rules."""
    defaulted: int = 0
    """How many of `rows` are answered through a default."""
    by: str | None = None
    groups: Mapping[Value | None, "Evaluation"] = field(default_factory=dict)
    """The evaluation of the rows with each value of the column `by`; None stands for a blank."""
    _why_unanswered: Text = ""
    _scored: ScoredRows | None = None
    _has_probabilities: bool = False

    @property
    def accuracy(self) -> float | None:
        """The share of rows that are right; None for regression."""
        return None if self.confusion is None else self._share(self.confusion.trace())

    @property
    def positive_share(self) -> float | None:
        """The share of rows that are given the positive class; None for regression."""
        if self.confusion is None:
            return None
        return self._share_given(self._schema.classes[positive_index(self._schema)])

    def _share_given(self, outcome: Category) -> float:
        assert self.confusion is not None
        return self._share(self.confusion[:, self.classes.index(outcome)].sum())

    def _share(self, part: float) -> float:
        assert self.confusion is not None
        return float(part / self.confusion.sum()) if self.rows else math.nan

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve; NaN if the rows are all of one class.

        With more than two classes, it is the mean over each class present against the rest.
        """
        return self._scored.auc if self._scored else None

    @property
    def log_loss(self) -> float | None:
        """The mean of minus the natural logarithm of the probability given to the right class."""
        return self._scored.log_loss if self._scored else None

    @property
    def brier(self) -> float | None:
        """The mean square error of the probability of one of two classes, or summed over more."""
        return self._scored.brier if self._scored else None

    @property
    def precision(self) -> Numbers | None:
        """Of the rows given each class, the share that are of it; NaN if there are none."""
        return self._share_right(axis=0)

    @property
    def recall(self) -> Numbers | None:
        """Of the rows of each class, the share that were given it; NaN if there are none."""
        return self._share_right(axis=1)

    def _share_right(self, axis: int) -> Numbers | None:
        if self.confusion is None:
            return None
        with np.errstate(invalid="ignore"):
            shares: Numbers = self.confusion.diagonal() / self.confusion.sum(axis=axis)
        return shares

    def figure(self) -> "Figure":
        """ROC, lift and calibration plots, as a matplotlib figure. `logictree.draw` saves it."""
        if self._schema.is_regression:
            raise ModelError("ROC, lift and calibration plots need a model that gives classes.")
        if self._scored is None or math.isnan(self._scored.auc):
            raise DataError("The rows are all of one class, so there is no ranking to plot.")
        return self._scored.figure(self._rows_text(), self._positive)

    @property
    def _positive(self) -> Category | None:
        index = evident_positive(self._schema)
        return None if index is None else self._schema.classes[index]

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data for JSON, with None for a figure that is not defined."""
        report = self._data("rows", "unanswered", "defaulted") | {
            "loss": "square" if self.confusion is None else "0-1",
            "error": _finite_or_none(self.error),
            "interval": list(map(_finite_or_none, self.interval)),
            "baseline": _finite_or_none(self.baseline),
            "baseline_outcome": self.baseline_outcome,
        }
        if self.weight is not None:
            report["weight"] = self.weight
        if self.confusion is not None:
            report |= {"classes": list(self.classes), "confusion": self.confusion.tolist()}
            for name in ("precision", "recall"):
                report[name] = list(map(_finite_or_none, getattr(self, name)))
            for name in ("accuracy", "auc", "log_loss", "brier"):
                report[name] = _finite_or_none(getattr(self, name))
        if self._positive is not None:
            report |= {
                "positive": self._positive,
                "positive_share": _finite_or_none(self.positive_share),
            }
        if self._scored and self._scored.is_class_weighted:
            report["weighted_probabilities"] = True
        if self.by is not None:
            report["by"] = self.by
            report["groups"] = [
                {"value": plain_data(value)} | group.to_dict()
                for value, group in self.groups.items()
            ]
        return report

    def _lines(self) -> Iterator[object]:
        if self.rows:
            yield from self._loss_lines()
        yield from coverage_lines(self)
        if self.rows and self.confusion is not None:
            yield from ("", self._class_table(self.confusion))
        if self.by is not None:
            yield from ("", self._group_table(self.by))

    def _rows_text(self) -> str:
        return rows_text(self.rows) if self.weight is None else rows_text(self.weight, self.rows)

    def _loss_lines(self) -> Iterator[str]:
        text = amount_text if self.confusion is None else share_text
        interval = f"{CONFIDENCE:.0%} interval {' to '.join(map(text, self.interval))}"
        if self.confusion is None:
            yield f"mean square error {text(self.error)} on {self._rows_text()} ({interval})"
            yield f"root mean square error {text(math.sqrt(self.error))}"
            yield f"baseline {text(self.baseline)} (always the mean, {self.baseline_outcome:.12g})"
            return
        where = f": {count_text(wrong_rows(self.confusion))} of" if self.weight is None else " on"
        yield f"error {text(self.error)}{where} {self._rows_text()} ({interval})"
        yield f"accuracy {text(self.accuracy or 0)}"
        yield f"baseline error {text(self.baseline)} (always {value_text(self.baseline_outcome)})"
        if (scored := self._scored) and self._has_probabilities:
            label = " (of weighted probabilities)" if scored.is_class_weighted else ""
            yield (
                f"AUC {share_text(scored.auc)}, log loss {amount_text(scored.log_loss)}, "
                f"Brier score {amount_text(scored.brier)}{label}"
            )

    def _class_table(self, confusion: NDArray[Any]) -> Table:
        names = [value_text(each) for each in self.classes]
        has_matrix = len(names) <= MAX_PRINTED_CLASSES
        header = ["actual \\ predicted", *names] if has_matrix else ["class"]
        header += ["rows" if self.weight is None else "weight", "precision", "recall"]
        figures: Any = (names, confusion.tolist(), self.precision, self.recall)
        lines = []
        for name, counts, *shares in zip(*figures, strict=True):
            shown = [*counts, sum(counts)] if has_matrix else [sum(counts)]
            lines.append([name, *map(count_text, shown), *map(share_text, shares)])
        return Table(header, lines, left=[0])

    def _group_table(self, by: str) -> Table:
        lines = []
        for value, group in self.groups.items():
            cells = group._group_cells(self)
            lines.append(["(blank)" if value is None else plain_text(value), *cells.values()])
        return Table([name_text(by), *cells], lines, left=[0])

    def _group_cells(self, whole: "Evaluation") -> dict[str, str]:
        """This group's cells in the table of groups, by heading."""
        cells = {"rows": f"{self.rows:,}"}
        if whole.unanswered:
            cells["no answer"] = f"{self.unanswered:,}"
        if self.confusion is None:
            return cells | {"mean square error": amount_text(self.error)}
        cells["error"] = share_text(self.error)
        positive = self._positive
        for each in self.classes[:MAX_PRINTED_CLASSES] if positive is None else [positive]:
            cells[f"given {value_text(each)}"] = share_text(self._share_given(each))
        if positive is not None:
            at = self.classes.index(positive)
            actual = self._share(self.confusion[at].sum())
            cells[f"actually {value_text(positive)}"] = share_text(actual)
            for name in ("precision", "recall"):
                cells[name] = share_text(getattr(self, name)[at])
        if whole._has_probabilities:
            cells["AUC"] = share_text(math.nan if self.auc is None else self.auc)
        return cells


def coverage_lines(report: Evaluation) -> Iterator[Text]:
    """A line for the rows with no answer, and one for those answered through a default, if any."""
    everything = counted(report.rows + report.unanswered, "row")
    if report.unanswered:
        yield f"no answer: {report.unanswered:,} of {everything}, left out of these figures"
        if report._why_unanswered:
            yield "  " + report._why_unanswered
    if report.defaulted:
        yield f"answered through a default: {report.defaulted:,} of {everything}"


def wrong_rows(confusion: NDArray[Any]) -> Any:
    """The rows, or the weight, off the diagonal."""
    return (confusion - np.diag(confusion.diagonal())).sum().item()


def _finite_or_none(figure: float | None) -> float | None:
    return float(figure) if figure is not None and math.isfinite(figure) else None
