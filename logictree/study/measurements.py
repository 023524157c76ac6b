"""The results of the curves and of tuning, which print as tables and draw as plots."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from logictree.learning.options import LearnOptions
from logictree.model.columns import Examples, OrderedColumn
from logictree.model.results import Result, Table, amount_text, share_text
from logictree.model.tree import Tree
from logictree.model.values import plain_text
from logictree.runtime.files import PathLike
from logictree.study.sample import Sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from logictree.drawing.plots import Line, Panel


_MEASURES = {"0-1": "error", "log": "log loss", "square": "mean square error"}


def loss_name(examples: Examples, settings: LearnOptions) -> str:
    """The `loss` that trees learned from these rows are measured by."""
    if isinstance(examples.target, OrderedColumn):
        return "square"
    return "log" if settings["metric"] == "log_loss" else "0-1"


@dataclass(frozen=True, eq=False, repr=False)
class Measurements(Result):
    """Errors of trees that were learned in several ways."""

    target: str
    loss: str
    """What the errors are: `0-1` for shares of mistakes, `log` or `square`."""
    method: str
    """How the held-out rows were chosen, in words."""
    table: list[dict[str, Any]]
    """A dict for each line of the table."""

    @abstractmethod
    def figure(self) -> "Figure":
        """The plot, as a matplotlib figure. `logictree.draw` saves it."""

    def to_csv(self, path: PathLike) -> None:
        """Save the table as a CSV file."""
        Sample(self.table).to_csv(path)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data for JSON."""
        return {
            "target": self.target,
            "loss": self.loss,
            "method": self.method,
            "table": self.table,
        }

    # A notebook would prefer the table's HTML to the plot.
    _repr_html_ = None  # type: ignore[assignment]

    def _repr_svg_(self) -> str:
        from logictree.drawing.plots import figure_bytes

        return figure_bytes(self.figure(), "svg").decode()

    @property
    def _is_share(self) -> bool:
        return self.loss == "0-1"

    def _column(self, name: str) -> list[Any]:
        return [line[name] for line in self.table]

    def _loss_text(self, figure: float | None) -> str:
        text = share_text if self._is_share else amount_text
        return text(math.nan if figure is None else figure)

    def _table(self, keys: list[str], figures: list[str]) -> Table:
        """A table of the columns `keys` as they are, `figures` rounded, and the mean leaves."""
        header = [_HEADINGS.get(name, name) for name in [*keys, *figures, "leaves"]]
        cells = [
            [plain_text(line[name]) or "-" for name in keys]
            + [self._loss_text(line[name]) for name in figures]
            + [f"{line['leaves']:,.1f}"]
            for line in self.table
        ]
        if self.loss == "log":
            header = [heading.replace(" error", " log loss") for heading in header]
        return Table(header, cells)

    def _plot(self, title: str, panels: Sequence["Panel"], measure: str) -> "Figure":
        from logictree.drawing.plots import plot

        title += f"\n{self.method}"
        if self.table[0]["held_out_spread"] is not None:
            title += "; the band is one standard deviation"
        return plot(panels, title=title, measure=measure, is_share=self._is_share)


_HEADINGS = {
    "training_error": "training error",
    "held_out_error": "held-out error",
    "held_out_spread": "spread",
}
_ERRORS = ["training_error", "held_out_error", "held_out_spread"]


def _line(table: Sequence[Mapping[str, Any]], part: str, figure: str = "") -> "Line":
    """The plotted line for the training or the held-out `part`: its error, or another figure."""
    from logictree.drawing.plots import Line

    spreads = [line[f"{part}_spread"] for line in table]
    return Line(
        f"{part.replace('_', '-')} rows",
        [line[figure or f"{part}_error"] for line in table],
        [math.nan if spread is None else spread for spread in spreads],
    )


class LearningCurve(Measurements):
    """Accuracy on held-out rows, or mean square error, against the number of training rows."""

    @property
    def sizes(self) -> list[int]:
        return self._column("size")

    @property
    def accuracy(self) -> list[float] | None:
        """The mean accuracy at each size; None for regression and for log loss."""
        return self._column("accuracy") if self._is_share else None

    @property
    def _shown(self) -> str:
        return "accuracy" if self._is_share else "held_out_error"

    def _lines(self) -> Iterator[object]:
        yield self._table(["size"], [self._shown, "held_out_spread"])
        if self.loss == "square":
            yield from ("", "Errors are mean square errors.")

    def figure(self) -> "Figure":
        from logictree.drawing.plots import Panel

        panel = Panel("training rows", self.sizes, [_line(self.table, "held_out", self._shown)])
        measure = "accuracy" if self._is_share else _MEASURES[self.loss]
        return self._plot(f"Learning curve for {self.target}", [panel], measure)


class DepthCurve(Measurements):
    """Error on training rows and on held-out rows, against the limit on depth."""

    @property
    def depths(self) -> list[int]:
        return self._column("depth")

    @property
    def training_error(self) -> list[float]:
        return self._column("training_error")

    @property
    def held_out_error(self) -> list[float]:
        return self._column("held_out_error")

    @property
    def best_depth(self) -> int:
        """The least depth at which the held-out error is lowest."""
        return min(zip(self.held_out_error, self.depths, strict=True))[1]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"best_depth": self.best_depth}

    def _lines(self) -> Iterator[object]:
        yield from (self._table(["depth"], _ERRORS), "")
        measure = _MEASURES[self.loss]
        yield f"Held-out {measure} is least at depth {self.best_depth} ({self.method})."

    def figure(self) -> "Figure":
        from logictree.drawing.plots import Panel

        lines = [_line(self.table, "held_out"), _line(self.table, "training")]
        panel = Panel("depth", self.depths, lines, best=self.depths.index(self.best_depth))
        return self._plot(f"Error against depth for {self.target}", [panel], _MEASURES[self.loss])


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Measurements):
    """Options that were tried, best first. In `table`, None means that an option was not set."""

    tuned: list[str]
    """The names of the options that were varied."""
    best: dict[str, Any]
    """The chosen learning options with the fixed ones, to pass to `learn` as keywords."""
    tree: Tree
    """The tree that the best options give on all the rows."""

    @property
    def error(self) -> float:
        """The best held-out error. It flatters a little, since it was chosen for being low."""
        return float(self.table[0]["held_out_error"])

    def to_dict(self) -> dict[str, Any]:
        best = {
            name: value
            for name, value in self.best.items()
            if name != "weights" or isinstance(value, str)
        }
        return super().to_dict() | {"best": best, "error": self.error}

    def _lines(self) -> Iterator[object]:
        best = self.to_dict()["best"]
        return self.lines_with(", ".join(f"{name}={value!r}" for name, value in best.items()))

    def lines_with(self, best: str) -> Iterator[object]:
        """The table and the verdict, with the best options spelled as given."""
        yield from (self._table(self.tuned, _ERRORS), "", f"Best: {best}")
        yield f"Held-out {_MEASURES[self.loss]} {self._loss_text(self.error)} ({self.method})."

    def figure(self) -> "Figure":
        from logictree.drawing.plots import Panel

        nothing_varied = [Panel("", ["no limit"], [_line(self.table[:1], "held_out")])]
        varied = [name for name in self.tuned if set(self._column(name)) != {None}]
        panels = [self._panel(name) for name in varied] or nothing_varied
        return self._plot(f"Tuning for {self.target}", panels, _MEASURES[self.loss])

    def _panel(self, name: str) -> "Panel":
        """The plot of one option: each value's trial with the fewest other options set."""
        from logictree.drawing.plots import Panel

        def options_set(line: Mapping[str, Any]) -> int:
            return sum(line[each] is not None for each in self.tuned)

        by_value: dict[Any, dict[str, Any]] = {}
        for line in sorted(self.table, key=options_set):
            by_value.setdefault(line[name], line)
        unset = by_value.pop(None, None)
        if not all(type(value) in (int, float) for value in by_value):
            by_value = {plain_text(value): line for value, line in by_value.items()}
        values = sorted(by_value)
        lines = [by_value[value] for value in values]
        return Panel(
            name,
            values,
            [_line(lines, "held_out"), _line(lines, "training")],
            best=lines.index(min(lines, key=self.table.index)),  # The table is best first.
            level=("held-out rows, no limit", unset["held_out_error"]) if unset else None,
        )
