"""How one tree's outcomes are spelt and coloured, alike in every kind of picture."""

from collections.abc import Iterable, Sequence

from logictree.drawing.numbers import count_text, rounding, short_texts
from logictree.drawing.palette import NO_COLOUR, class_colours, scale_colour
from logictree.drawing.wording import NO_ANSWER_TEXT, value_labels
from logictree.model.probabilities import is_probability
from logictree.model.schema import Schema
from logictree.model.tree import Graph
from logictree.model.values import Outcome, percent_text


class Outcomes:
    """The names and colours of the classes, or the scale of a regression tree.

    `shown` holds the outcomes and the means that the picture will have to tell apart. An outcome of
    None is *no answer*.
    """

    def __init__(self, tree: Graph, shown: Iterable[Outcome | None]) -> None:
        schema: Schema = tree.graph["schema"]
        self.target, self.is_regression = schema.target, schema.is_regression
        self.names = value_labels(self.target)
        in_order = [self.point(outcome) for outcome in shown if outcome is not None]
        self.points = set(in_order)
        self.low, self.high = min(self.points, default=0), max(self.points, default=0)
        root = tree.nodes[0]
        counts = root.get("counts") or [0] * len(self.names)
        everyone = sum(counts) + 1
        self.colours = class_colours(
            [count + everyone if at in self.points else count for at, count in enumerate(counts)]
        )
        if self.target.ranked:
            last = len(self.names) - 1
            self.colours = [scale_colour(rank / last) for rank in range(last + 1)]
        self.rounded = rounding(in_order if self.is_regression else ())
        # Numbers that were written into rules are no averages, so they are not rounded.
        self._written = short_texts(self.points) if "rows" not in root else {}
        self.is_probability = is_probability(self.target) and 0 <= self.low <= self.high <= 1
        if self.is_probability:
            self.rounded, self._written = lambda share: percent_text(share, ".3g"), {}

    def point(self, outcome: Outcome) -> float:
        """A class's index, or the number itself."""
        return float(outcome) if self.is_regression else self.target.index_of(outcome) or 0

    def text(self, outcome: Outcome | None) -> str:
        if outcome is None:
            return NO_ANSWER_TEXT
        point = self.point(outcome)
        if self.is_regression:
            return self._written.get(point) or self.rounded(point)
        return self.names[int(point)]

    def colour(self, outcome: Outcome | None) -> str:
        if outcome is None:
            return NO_COLOUR
        point = self.point(outcome)
        return (
            scale_colour(self.position(point)) if self.is_regression else self.colours[int(point)]
        )

    def position(self, number: float) -> float:
        """Where a number lies on the scale, from 0 to 1."""
        half_range = self.high / 2 - self.low / 2
        return min(max((number / 2 - self.low / 2) / half_range, 0), 1) if half_range else 0.5

    def count_texts(self, counts: Sequence[float], most: int) -> list[str]:
        """Each class that has rows, with their count; past `most`, the rarest are summed."""
        present = [index for index, count in enumerate(counts) if count]
        named = sorted(present, key=lambda index: -counts[index])
        named, rest = (named, []) if len(named) <= most else (named[: most - 1], named[most - 1 :])
        texts = [f"{self.names[index]} {count_text(counts[index])}" for index in sorted(named)]
        if rest:
            texts.append(f"others {count_text(sum(counts[index] for index in rest))}")
        return texts

    def agreeing(self, counts: Sequence[float], outcome: Outcome | None) -> float:
        """How many of a leaf's rows have its outcome."""
        return 0 if outcome is None else counts[int(self.point(outcome))]
