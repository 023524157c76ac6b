"""What `diff` reports."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from logictree.audit.diff.edits import Edit
from logictree.audit.diff.probability_change import ProbabilityChange
from logictree.audit.reports import (
    Report,
    example_text,
    json_row,
    listing,
    outcome_text,
    where_text,
)
from logictree.model.condition import Condition
from logictree.model.values import Outcome, Row, percent_text
from logictree.runtime.errors import LimitError, counted

_LONGEST_FRACTION = 10**12


@dataclass(frozen=True, repr=False)
class Disagreement(Report):
    """On every row that passes the `conditions`, one model gives `before` and the other `after`.

    None stands for a refusal: a gap, a conflict, or a value that the model cannot read.
    """

    conditions: tuple[Condition, ...]
    before: Outcome | None
    after: Outcome | None
    example: Row
    rows: int | None
    """How many rows of the data lie here, if there was data."""
    _shown: list[str] = field(compare=False)

    def __str__(self) -> str:
        where = f"if {where_text(self.conditions)}" if self.conditions else "on every row"
        rows = "" if self.rows is None else f" ({counted(self.rows, 'row')})"
        return (
            f"{outcome_text(self.before)} -> {outcome_text(self.after)} {where}{rows}\n"
            f"  for example {example_text(self.example, self._shown)}"
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "conditions": list(map(str, self.conditions)),
            "before": self.before,
            "after": self.after,
            "example": json_row(self.example),
            "rows": self.rows,
        }


class Move(NamedTuple):
    """How many rows of the data go from one outcome to another."""

    before: Outcome | None
    after: Outcome | None
    rows: int

    def __str__(self) -> str:
        return f"  {outcome_text(self.before)} -> {outcome_text(self.after)}: {self.rows:,}"


@dataclass(frozen=True, repr=False)
class Diff(Report):
    """True if the models differ."""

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

    def __str__(self) -> str:
        lines = [*listing(self.edits, "edit"), *listing(self.regions, "region"), self._summary()]
        if self.rows is not None:
            changed = self.changed or 0
            part = f" ({_percentage(Fraction(changed, self.rows))})" if changed else ""
            lines.append(f"Rows of the data that change: {changed:,} of {self.rows:,}{part}.")
            if self.moves and not self.regions:
                lines.append("Each has a blank or an unseen value, which they read differently.")
            lines += listing(self.moves, "pair of outcomes", "pairs of outcomes")
        return "\n".join(lines)

    def _summary(self) -> str:
        if self.probabilities:
            return f"The models are equivalent in their outcomes.\n{self.probabilities}"
        if not self.regions:
            return "The models are equivalent."
        more = "" if self.complete else "more than "
        text = f"The models differ in {more}{counted(len(self.regions), 'region')}"
        if isinstance(share := self._share, Fraction):
            exact = f"{share} " if 1 < share.denominator < _LONGEST_FRACTION else ""
            text += f", on {exact}({_percentage(share)})" if exact else f", on {_percentage(share)}"
            text += " of all inputs"
        text += "." if self.complete else ". Raise --max-regions or --time-limit to list more."
        return f"{text}\n{share}" if isinstance(share, LimitError) else text

    def to_dict(self) -> dict[str, Any]:
        return {
            "equivalent": not self.regions,
            "share": str(self._share) if isinstance(self._share, Fraction) else None,
            "edits": [edit.to_dict() for edit in self.edits],
            "regions": [region.to_dict() for region in self.regions],
            "complete": self.complete,
            "rows": self.rows,
            "changed": self.changed,
            "moves": [move._asdict() for move in self.moves],
            "probabilities": self.probabilities and self.probabilities.to_dict(),
        }


def _percentage(share: Fraction) -> str:
    return percent_text(share, ".3g")
