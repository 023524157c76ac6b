"""Line plots with a band for the spread, for curves and tuning."""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

# Blue and vermilion stay apart in colour blindness; the dashes tell them apart in grey.
_STYLES = (("#0072B2", "-"), ("#D55E00", "--"))
_MARKERS_UP_TO = 40
_PANELS_A_ROW = 3
_TITLE_WIDTH = 84
# An axis that spans more than this factor in growing steps is drawn logarithmically.
_LOG_SPAN = 16
# With no date and no random ids, a file has the same bytes on every run.
PLOT_FORMATS: dict[str, Any] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_SETTINGS: dict[Any, Any] = {
    "svg.hashsalt": "logictree",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "savefig.bbox": "standard",
}


@dataclass(frozen=True)
class Line:
    """Means, each with the standard deviation that its band shows; NaN gives no band."""

    label: str
    means: Sequence[float]
    spreads: Sequence[float]


@dataclass(frozen=True)
class Panel:
    """Lines over one axis, whose positions are numbers or else words."""

    axis: str
    positions: Sequence[float] | Sequence[str]
    lines: Sequence[Line]
    best: int | None = None
    """The index of the first line's point to ring."""
    level: tuple[str, float] | None = None
    """A label and a height, for a flat line to compare with."""


def plot(panels: Sequence[Panel], *, title: str, measure: str, is_share: bool) -> Figure:
    """The panels on one vertical scale, which stops at 0 and, for a share, at 1."""
    columns = min(len(panels), _PANELS_A_ROW)
    rows = -(-len(panels) // columns)
    size = (7.0, 4.4) if len(panels) == 1 else (max(7.0, 3.4 * columns), 2.8 * rows + 0.9)
    figure = Figure(figsize=size, layout="constrained")
    heading = "\n".join(textwrap.fill(line, _TITLE_WIDTH) for line in title.splitlines())
    figure.suptitle(heading, parse_math=False, fontsize=11)
    first = None
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(rows, columns, index + 1, sharey=first)
        first = first or axes
        _draw_panel(axes, panel, ceiling=1.0 if is_share else np.inf)
        if index % columns == 0:
            axes.set_ylabel(measure)
    keys = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=4, frameon=False)
    return figure


def figure_bytes(figure: Figure, kind: str) -> bytes:
    """A figure as the content of a file of one of the `PLOT_FORMATS`."""
    stream = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS):
        figure.savefig(stream, format=kind, dpi=160, metadata=PLOT_FORMATS[kind], facecolor="white")
    return stream.getvalue()


def _draw_panel(axes: Axes, panel: Panel, ceiling: float) -> None:
    positions = _lay_out_axis(axes, panel.positions)
    marker = "o" if len(positions) <= _MARKERS_UP_TO else ""
    for line, (colour, dashes) in zip(panel.lines, _STYLES, strict=False):
        means, spreads = np.array(line.means), np.array(line.spreads)
        low, high = np.clip([means - spreads, means + spreads], 0, ceiling)
        axes.fill_between(positions, low, high, color=colour, alpha=0.16, linewidth=0)
        axes.plot(
            positions, means, color=colour, linestyle=dashes, marker=marker, ms=4, label=line.label
        )
    if panel.level:
        axes.axhline(panel.level[1], color="#555555", linestyle=":", label=panel.level[0])
    if panel.best is not None:
        point = positions[panel.best], panel.lines[0].means[panel.best]
        axes.plot(*point, "o", ms=11, color="black", fillstyle="none", label="least error")
    axes.set_xlabel(panel.axis)
    style_axes(axes)


def style_axes(axes: Axes) -> None:
    axes.grid(color="#e5e5e5")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def _lay_out_axis(axes: Axes, positions: Sequence[Any]) -> Sequence[float]:
    """Choose the scale and the ticks, and give where each position stands."""
    if any(isinstance(position, str) for position in positions):
        axes.set_xticks(range(len(positions)), positions, parse_math=False)
        axes.set_xlim(-0.5, len(positions) - 0.5)
        return range(len(positions))
    steps = np.diff(positions)
    if 0 < _LOG_SPAN * positions[0] < positions[-1] and steps[-1] > 3 * steps[0]:
        axes.set_xscale("log")
        few_decades = positions[-1] < 300 * positions[0]
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if few_decades else (1,)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda tick, _: f"{tick:,.10g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        whole = all(isinstance(position, int) for position in positions)
        locator = MaxNLocator("auto", integer=whole, steps=[1, 2, 5, 10], min_n_ticks=1)
        axes.xaxis.set_major_locator(locator)
    return positions
