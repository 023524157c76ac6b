"""What `explain` reports."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from logictree.audit.reports import MAX_PRINTED, outcome_text, where_text
from logictree.model.condition import Condition
from logictree.model.results import Printable, Result
from logictree.model.rules import Rule
from logictree.model.tree import Region
from logictree.model.values import Outcome, Row, name_text, row_text, value_text
from logictree.runtime.phrases import Option, Phrase


@dataclass(frozen=True, repr=False)
class Explanation(Result):
    """A row's outcome, a smallest reason for it, and the fewest changes that give another."""

    row: Row
    """The values that were given, as the model reads them."""
    possible: list[Outcome | None]
    """The outcomes that the values not given leave open. None is no answer."""
    undecided: list[str] = field(default_factory=list)
    """While the outcome is open, the attributes not given that the model may yet test."""
    path: tuple[Condition, ...] = ()
    """The edges that the row takes in a tree, as far as its values go."""
    rule: Rule | None = None
    """The rule that decides the row; None for a tree, or where the `else` or several may."""
    reason: Region = field(default_factory=dict)
    """Conditions on the fewest attributes, which the row passes and which force the outcome."""
    counterfactual: Row | None = None
    """A row with another outcome, or with the one asked for, and the fewest values changed."""
    counterfactual_outcome: Outcome | None = None
    proven: bool = True
    """Whether the reason and the counterfactual were proven the smallest in time."""
    _definitions: dict[str, str] = field(default_factory=dict, compare=False)
    """For each name that the deciding rules use, its value on the row and what makes it so."""
    _sought: str = field(default="", compare=False)
    _assumed: list[str] = field(default_factory=list, compare=False)
    """The attributes not given whose values the counterfactual depends on."""

    @property
    def settled(self) -> bool:
        """Whether the values given are enough to decide."""
        return len(self.possible) == 1

    @property
    def outcome(self) -> Outcome | None:
        """None if it is not settled, or if the row has no answer."""
        return self.possible[0] if self.settled else None

    @property
    def changes(self) -> Row:
        """The counterfactual's values that the row does not have."""
        return {
            name: value
            for name, value in (self.counterfactual or {}).items()
            if name in self.row and value_text(value) != value_text(self.row[name])
        }

    def _lines(self) -> Iterator[object]:
        yield f"Outcome: {self._outcome_text()}"
        if self.undecided:
            yield f"Not given: {', '.join(map(name_text, self.undecided))}"
        if self.path:
            yield f"Path: {', then '.join(map(str, self.path))}"
        if self.rule:
            place = f" on {self.rule.line_text}" if self.rule.line else ""
            yield f"Rule{place}: {self.rule}"
        yield from (f"  {name_text(name)} {text}" for name, text in self._definitions.items())
        if self.outcome is not None:
            yield f"Reason: {reason_text(self.reason, self.outcome)}"
        if self._sought:
            yield f"Counterfactual: {self._counterfactual_text()}"
        if not self.proven:
            yield "Each condition and change is needed, but fewer others might do."
            yield Phrase("Raise {} to search further.", Option("time_limit"))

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
        parts += [row_text({name: self.counterfactual[name]}) for name in self._assumed]
        outcome = outcome_text(self.counterfactual_outcome)
        return f"{outcome} if {', '.join(parts)}" if parts else f"the row gives {outcome} as it is"

    def to_dict(self) -> dict[str, Any]:
        data = self._data("row", "outcome", "settled", "possible", "undecided", "path")
        data["rule"] = self.rule and {"line": self.rule.line, "text": str(self.rule)}
        if self._definitions:
            data["definitions"] = self._definitions
        return data | self._data(
            "reason", "counterfactual", "counterfactual_outcome", "changes", "proven"
        )


class Explanations(Printable, list[Explanation]):
    """An explanation for each row of a table. A list of one also stands for its one item."""

    def _lines(self) -> Iterator[object]:
        if len(self) == 1:
            yield self[0]
            return
        for number, explanation in enumerate(self[:MAX_PRINTED], start=1):
            yield f"Row {number}:"
            yield from (f"  {line}" for line in explanation._lines())
        if len(self) > MAX_PRINTED:
            yield f"... {len(self):,} rows in all"

    def __getattr__(self, name: str) -> Any:
        if len(self) != 1 or name.startswith("_"):
            raise AttributeError(f"A list of explanations has no {name}; each of its items has.")
        return getattr(self[0], name)


def sought_text(to: Outcome | None, keep: Collection[str]) -> str:
    """What a counterfactual aims at, as in "accept while keeping age"."""
    outcome = "another outcome" if to is None else value_text(to)
    return f"{outcome} while keeping {', '.join(map(name_text, keep))}" if keep else outcome


def reason_text(reason: Region, outcome: Outcome) -> str:
    """A reason as rule text, or a phrase if the outcome needs no condition."""
    return where_text(reason.values()) if reason else f"every row gives {value_text(outcome)}"
