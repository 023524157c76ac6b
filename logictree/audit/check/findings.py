"""What `check` reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from logictree.audit.reports import (
    Report,
    example_text,
    json_row,
    listing,
    rule_name,
    where_text,
)
from logictree.model.condition import Condition
from logictree.model.rules import Rule
from logictree.model.values import Row, some_of, value_text
from logictree.runtime.errors import counted


@dataclass(frozen=True, repr=False)
class Gap(Report):
    """No rule matches the rows that pass all the `conditions`, such as `example`."""

    conditions: tuple[Condition, ...]
    example: Row
    _shown: list[str] = field(compare=False)

    def __str__(self) -> str:
        where = where_text(self.conditions) if self.conditions else "any row"
        example = example_text(self.example, self._shown)
        return f"Gap: no rule matches {where}\n  for example {example}"

    def to_dict(self) -> dict[str, Any]:
        return {"conditions": list(map(str, self.conditions)), "example": json_row(self.example)}


@dataclass(frozen=True, repr=False)
class Conflict(Report):
    """Two `rules` of one tier give different outcomes at `example`."""

    rules: tuple[Rule, Rule]
    example: Row
    _shown: list[str] = field(compare=False)

    @property
    def lines(self) -> tuple[int | None, int | None]:
        return self.rules[0].line, self.rules[1].line

    def __str__(self) -> str:
        one, other = (f"{rule_name(rule)} gives {value_text(rule.outcome)}" for rule in self.rules)
        example = example_text(self.example, self._shown)
        return f"Conflict: {one}, but {other}\n  for example {example}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "lines": list(self.lines),
            "rules": list(map(str, self.rules)),
            "outcomes": [rule.outcome for rule in self.rules],
            "example": json_row(self.example),
        }


@dataclass(frozen=True, repr=False)
class DeadRule(Report):
    """A rule that can be deleted.

    No row matches an *impossible* one. Earlier tiers decide every row of a *shadowed* one. The
    rows of a *redundant* one get the same outcome without it.
    """

    rule: Rule
    kind: Literal["impossible", "shadowed", "redundant"]
    covered_by: tuple[Rule, ...] = ()
    """The rules that match its rows between them; none if a later tier or the `else` is needed."""

    @property
    def line(self) -> int | None:
        return self.rule.line

    def __str__(self) -> str:
        others, several = some_of(list(map(rule_name, self.covered_by))), len(self.covered_by) > 1
        others = f"one of {others}" if several else others
        if self.kind == "impossible":
            cause = "no row can match it"
        elif self.kind == "shadowed":
            cause = f"{others} always decides first"
        elif others:
            cause = f"{others} matches wherever it does"
        else:
            cause = f"its rows get {value_text(self.rule.outcome)} without it"
        return f"Dead rule: {rule_name(self.rule)} is {self.kind}, since {cause}\n  {self.rule}"

    def to_dict(self) -> dict[str, Any]:
        covering = [rule.line for rule in self.covered_by]
        return {
            "line": self.line,
            "rule": str(self.rule),
            "kind": self.kind,
            "covered_by": covering,
        }


@dataclass(frozen=True, repr=False)
class Note(Report):
    """A likely slip that does not make the rules wrong by itself."""

    kind: Literal["impossible", "always true", "unused outcome"]
    line: int | None
    text: str

    def __str__(self) -> str:
        return f"Note{f' on line {self.line}' if self.line else ''}: {self.text}"

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "line": self.line, "text": self.text}


@dataclass(frozen=True, repr=False)
class CheckReport(Report):
    """True if the rules have no gap, no conflict and no dead rule."""

    gaps: list[Gap]
    conflicts: list[Conflict]
    dead: list[DeadRule]
    complete: bool
    """False if there are more gaps or conflicts than were asked for, or if time ran out."""
    notes: list[Note] = field(default_factory=list)
    unchecked: int = 0
    """How many rules the time limit left unchecked."""

    @property
    def ok(self) -> bool:
        return not (self.gaps or self.conflicts or self.dead or self.unchecked)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        notes = listing(self.notes, "note")
        if self.ok:
            return "\n".join([*notes, "No gaps, no conflicts and no dead rules."])
        groups: dict[str, Sequence[Report]] = {
            "gap": self.gaps,
            "conflict": self.conflicts,
            "dead rule": self.dead,
        }
        lines = [line for noun, group in groups.items() for line in listing(group, noun)]
        totals = ", ".join(counted(len(group), noun) for noun, group in groups.items())
        more = "" if self.complete else " There are more; raise --max-findings to list them."
        if self.unchecked:
            more = f" Time ran out with {counted(self.unchecked, 'rule')} left; raise --time-limit."
        return "\n".join([*lines, *notes, f"Found {totals}.{more}"])

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "gaps": [gap.to_dict() for gap in self.gaps],
            "conflicts": [conflict.to_dict() for conflict in self.conflicts],
            "dead": [dead.to_dict() for dead in self.dead],
            "complete": self.complete,
            "unchecked": self.unchecked,
            "notes": [note.to_dict() for note in self.notes],
        }
