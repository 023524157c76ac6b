"""What `explain` reports."""

from dataclasses import dataclass, field
from typing import Any

from logictree.audit.reports import MAX_PRINTED, Report, json_row, outcome_text, where_text
from logictree.model.condition import Condition
from logictree.model.rules import Rule
from logictree.model.tree import Region
from logictree.model.values import Outcome, Row, name_text, row_text, value_text


@dataclass(frozen=True, repr=False)
class Explanation(Report):
    row: Row
    """The values that were given, as the model reads them."""
    possible: list[Outcome | None]
    """The outcomes that the values not given leave open. None is a gap or a conflict."""
    undecided: list[str]
    """While the outcome is open, the attributes not given that the model may yet test."""
    path: tuple[Condition, ...]
    """The edges that the row takes in a tree, as far as its values go."""
    rule: Rule | None
    """The rule that decides the row; None for a tree, or where the `else` or several may."""
    reason: Region
    """Conditions on the fewest attributes, which the row passes and which force the outcome."""
    counterfactual: Row | None
    """A row with another outcome, or with the one asked for, and the fewest values changed."""
    counterfactual_outcome: Outcome | None
    proven: bool
    """Whether the reason and the counterfactual were proven the smallest in time."""
    _definitions: dict[str, str] = field(compare=False)
    """For each name that the deciding rules use, its value on the row and what makes it so."""
    _sought: str = field(compare=False)
    _assumed: list[str] = field(compare=False)
    """The attributes not given whose values the counterfactual depends on."""

    @property
    def settled(self) -> bool:
        """Whether the values given are enough to decide."""
        return len(self.possible) == 1

    @property
    def outcome(self) -> Outcome | None:
        """None if it is not settled."""
        return self.possible[0] if self.settled else None

    @property
    def changes(self) -> Row:
        """The counterfactual's values that the row does not have."""
        return {
            name: value
            for name, value in (self.counterfactual or {}).items()
            if name in self.row and value_text(value) != value_text(self.row[name])
        }

    def __str__(self) -> str:
        lines = [f"Outcome: {self._outcome_text()}"]
        if self.undecided:
            lines.append(f"Not given: {', '.join(map(name_text, self.undecided))}")
        if self.path:
            lines.append(f"Path: {', then '.join(map(str, self.path))}")
        if self.rule:
            place = f" on {self.rule.line_text}" if self.rule.line else ""
            lines.append(f"Rule{place}: {self.rule}")
        lines += [f"  {name_text(name)} {text}" for name, text in self._definitions.items()]
        if self.settled:
            always = f"every row gives {outcome_text(self.outcome)}"
            lines.append(f"Reason: {where_text(self.reason.values()) if self.reason else always}")
        if self._sought:
            lines.append(f"Counterfactual: {self._counterfactual_text()}")
        if not self.proven:
            lines.append("Each condition and change is needed, but fewer others might do.")
            lines.append("Raise --time-limit to search further.")
        return "\n".join(lines)

    def _outcome_text(self) -> str:
        if self.settled:
            return outcome_text(self.outcome)
        if len(self.possible) > MAX_PRINTED:
            return f"not settled; {len(self.possible):,} outcomes are possible"
        return f"not settled; it may be {' or '.join(map(outcome_text, self.possible))}"

    def _counterfactual_text(self) -> str:
        if self.counterfactual is None:
            return f"no change gives {self._sought}"
        parts = [
            f"{row_text({name: value})} (was {value_text(self.row[name])})"
            for name, value in self.changes.items()
        ]
        added = {name: self.counterfactual[name] for name in self._assumed}
        outcome = outcome_text(self.counterfactual_outcome)
        if not (parts or added):
            return f"the row gives {outcome} as it is"
        return f"{outcome} if {', '.join(parts + [row_text(added)] * bool(added))}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "row": json_row(self.row),
            "outcome": self.outcome,
            "settled": self.settled,
            "possible": self.possible,
            "undecided": self.undecided,
            "path": list(map(str, self.path)),
            "rule": self.rule and {"line": self.rule.line, "text": str(self.rule)},
            **({"definitions": self._definitions} if self._definitions else {}),
            "reason": {name: str(condition) for name, condition in self.reason.items()},
            "counterfactual": json_row(self.counterfactual),
            "counterfactual_outcome": self.counterfactual_outcome,
            "changes": json_row(self.changes),
            "proven": self.proven,
        }
