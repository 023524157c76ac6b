"""What `diff` reports."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from logictree.audit.diff.edits import Edit
from logictree.audit.diff.probability_change import ProbabilityChange
from logictree.audit.reports import example_text, listing, outcome_text, where_text
from logictree.model.condition import Condition
from logictree.model.results import Result
from logictree.model.values import Outcome, Row, percent_text
from logictree.runtime.errors import LimitError, counted
from logictree.runtime.phrases import Option, Phrase, Text

_LONGEST_FRACTION = 10**12


@dataclass(frozen=True, repr=False)
class Disagreement(Result):
    """On every row that passes the `conditions`, one model gives `before` and the other `after`.

    None stands for no answer: a gap, a conflict, or a value that the model cannot read.
    """

    conditions: tuple[Condition, ...]
    before: Outcome | None
    after: Outcome | None
    example: Row
    rows: int | None
    """How many rows of the data lie here, if there was data."""
    _shown: list[str] = field(compare=False)
    _where: str = ""
    """Text to print in place of conditions, for a marker that no condition can express."""

    def _lines(self) -> Iterator[str]:
        where = "on every row"
        if self._where or self.conditions:
            where = f"if {self._where or where_text(self.conditions)}"
        rows = "" if self.rows is None else f" ({counted(self.rows, 'row')})"
        yield f"{outcome_text(self.before)} -> {outcome_text(self.after)} {where}{rows}"
        yield f"  for example {example_text(self.example, self._shown)}"

    def to_dict(self) -> dict[str, Any]:
        return self._data("conditions", "before", "after", "example", "rows")


class Move(NamedTuple):
    """How many rows of the data go from one outcome to another."""

    before: Outcome | None
    after: Outcome | None
    rows: int

    def __str__(self) -> str:
        return f"  {outcome_text(self.before)} -> {outcome_text(self.after)}: {self.rows:,}"


@dataclass(frozen=True, repr=False)
class Diff(Result):
    """Where two models differ, and what that does to any data. It is true if they do."""

    regions: list[Disagreement]
    """Where they differ. Regions may overlap."""
    complete: bool
    """Whether the regions cover every difference."""
    _share: Fraction | LimitError | None
    rows: int | None = None
    """How many rows the data has, if there was data."""
    moves: list[Move] = field(default_factory=list)
    probabilities: ProbabilityChange | None = None
    """Where the outcomes all agree, the largest difference between two trees' probabilities."""
    edits: list[Edit] = field(default_factory=list)
    """For two rule texts, the edits that make the difference."""
    provisos: tuple[str, ...] = ()
    """What the verdict takes for granted, such as a declaration that one model borrows."""
    listed: bool = True
    """Whether the regions were searched for at all. If not, there is just one example."""
    _advice: list[Text] = field(default_factory=list)
    _regions_first: bool = False

    @property
    def share(self) -> Fraction | None:
        """The share of all inputs on which the models differ; None if inputs have no end.

        A LimitError if it could not be counted in time.
        """
        if isinstance(self._share, LimitError):
            raise self._share
        return self._share

    @property
    def changed(self) -> int | None:
        """How many rows of the data change."""
        return None if self.rows is None else sum(move.rows for move in self.moves)

    def __bool__(self) -> bool:
        return bool(self.regions or self.moves)

    def _lines(self) -> Iterator[object]:
        edits, regions = listing(self.edits, "edit"), listing(self.regions, "region")
        yield from (*regions, *edits) if self._regions_first else (*edits, *regions)
        yield self.verdict
        if self.listed and not self.complete:
            yield Phrase(
                "To list more, raise {} or {}.", Option("max_regions"), Option("time_limit")
            )
        if isinstance(self._share, LimitError) and self.regions:
            yield self._share
        if self.probabilities:
            yield self.probabilities
        yield from self._advice
        if self.rows is not None:
            changed = self.changed or 0
            part = f" ({_percentage(Fraction(changed, self.rows))})" if changed else ""
            yield f"Rows of the data that change: {changed:,} of {self.rows:,}{part}."
            if self.moves and not self.regions:
                yield "Each has a blank or an undeclared value that the verdict does not cover."
            yield from listing(self.moves, "pair of outcomes", "pairs of outcomes")

    @property
    def verdict(self) -> str:
        """The one line that says whether the models differ, and what that takes for granted."""
        if self.regions:
            text = f"The models differ{self._extent()}"
        elif self.probabilities:
            text = "The models are equivalent in their outcomes"
        else:
            text = "The models are equivalent"
        return f"{', '.join([text, *self.provisos])}."

    def _extent(self) -> str:
        if not self.listed:
            return ""
        more = "" if self.complete else "more than "
        text = f" in {more}{counted(len(self.regions), 'region')}"
        if not (isinstance(share := self._share, Fraction) and share):
            return text
        if 1 < share.denominator < _LONGEST_FRACTION:
            return f"{text}, on {share} ({_percentage(share)}) of all inputs"
        return f"{text}, on {_percentage(share)} of all inputs"

    def to_dict(self) -> dict[str, Any]:
        return {
            "equivalent": not self.regions,
            "provisos": list(self.provisos),
            "share": str(self._share) if isinstance(self._share, Fraction) else None,
        } | self._data("edits", "regions", "complete", "rows", "changed", "moves", "probabilities")


def _percentage(share: Fraction) -> str:
    return percent_text(share, ".3g")
