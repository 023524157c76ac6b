"""ROC, lift and calibration plots, side by side."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from logictree.drawing.plots import style_axes

# Okabe and Ito's colours, which stay apart in colour blindness.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#B8A900")
_GUIDE: dict[str, Any] = {"color": "#777777", "linestyle": ":", "linewidth": 1}
_LONGEST_LABEL = 44


class ScoreCurves(NamedTuple):
    """One class's curves, each as the x and the y of its points."""

    label: str
    roc: tuple[Any, Any]
    lift: tuple[Any, Any]
    calibration: tuple[Any, Any]


def score_plots(curves: Sequence[ScoreCurves], title: str) -> Figure:
    """Three panels. Dotted lines show a random ranking, and perfect calibration."""
    figure = Figure(figsize=(11.0, 4.3), layout="constrained")
    figure.suptitle(textwrap.fill(title, 120), parse_math=False, fontsize=11)
    roc, lift, calibration = (figure.add_subplot(1, 3, place) for place in (1, 2, 3))
    for each, colour in zip(curves, _COLOURS, strict=False):
        roc.plot(*each.roc, color=colour, clip_on=False)
        lift.plot(*each.lift, color=colour)
        calibration.plot(*each.calibration, color=colour, marker="o", ms=4, clip_on=False)
    # A rare class has only small probabilities, which a whole axis would crowd into its corner.
    top = min(1.0, 1.1 * max(side.max() for each in curves for side in each.calibration))
    roc.set(title="ROC", xlabel="false positive rate", ylabel="true positive rate", ylim=(0, 1))
    lift.set(title="Lift", xlabel="share of rows, likeliest first", ylabel="times as common")
    lift.set_ylim(bottom=0)
    calibration.set(title="Calibration", xlabel="probability", ylabel="actual share", ylim=(0, top))
    lift.axhline(1, **_GUIDE)
    for axes, right in ((roc, 1.0), (lift, 1.0), (calibration, top)):
        style_axes(axes)
        axes.set_xlim(0, right)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        if axes is not lift:
            axes.plot([0, 1], [0, 1], **_GUIDE)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    labels = [
        text if len(text := each.label) <= _LONGEST_LABEL else f"{text[:28]}…{text[-14:]}"
        for each in curves
    ]
    key = figure.legend(roc.lines[:-1], labels, loc="outside lower center", ncols=4, frameon=False)
    for words in key.get_texts():
        words.set_parse_math(False)
    return figure
