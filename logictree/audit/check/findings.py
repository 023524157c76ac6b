"""What `check` reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from logictree.audit.reports import example_text, listing, where_text
from logictree.logic.core.soundness import Clash, rule_name
from logictree.model.condition import Condition
from logictree.model.results import Result
from logictree.model.rules import Rule
from logictree.model.schema import Attribute
from logictree.model.values import Row, some_of, value_text
from logictree.runtime.errors import counted
from logictree.runtime.phrases import Option, Phrase


@dataclass(frozen=True, repr=False)
class Gap(Result):
    """No rule matches the rows that pass all the `conditions`, such as `example`."""

    conditions: tuple[Condition, ...]
    example: Row
    _shown: list[str] = field(compare=False)

    def _lines(self) -> Iterator[object]:
        where = where_text(self.conditions) if self.conditions else "any row"
        yield f"Gap: no rule matches {where}"
        yield f"  for example {example_text(self.example, self._shown)}"
        for test in self.conditions:
            if (cells := _read_as_default(test.attribute)) and test.attribute.default in test:
                name, default = test.attribute.text, value_text(test.attribute.default)
                yield f"  and also {cells} {name}, which is read as its default, {default}"

    def to_dict(self) -> dict[str, Any]:
        return self._data("conditions", "example")


def _read_as_default(attribute: Attribute) -> str:
    """The cells that an attribute's default stands for, as in "a blank"; empty if none."""
    cells = []
    if attribute.default is not None and not attribute.nullable:
        cells.append("a blank")
    if attribute.default is not None and attribute.kind == "category" and not attribute.open:
        cells.append("an unseen")
    return " or ".join(cells)


@dataclass(frozen=True, repr=False)
class Conflict(Result):
    """Two `rules` of one tier give different outcomes at `example`."""

    rules: tuple[Rule, Rule]
    example: Row
    _shown: list[str] = field(compare=False)

    @property
    def lines(self) -> tuple[int | None, int | None]:
        return self.rules[0].line, self.rules[1].line

    def _lines(self) -> Iterator[object]:
        yield f"Conflict: {Clash(self.rules, {name: self.example[name] for name in self._shown})}"

    def to_dict(self) -> dict[str, Any]:
        outcomes = [rule.outcome for rule in self.rules]
        return self._data("lines", "rules") | {"outcomes": outcomes} | self._data("example")


@dataclass(frozen=True, repr=False)
class DeadRule(Result):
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

    def _lines(self) -> Iterator[object]:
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
        yield f"Dead rule: {rule_name(self.rule)} is {self.kind}, since {cause}"
        yield f"  {self.rule}"

    def to_dict(self) -> dict[str, Any]:
        covering = [rule.line for rule in self.covered_by]
        return self._data("line", "rule", "kind") | {"covered_by": covering}


@dataclass(frozen=True, repr=False)
class Note(Result):
    """A likely slip that does not make the rules wrong by itself."""

    kind: Literal["impossible", "always true", "hole", "unused outcome"]
    line: int | None
    text: str

    def _lines(self) -> Iterator[object]:
        yield f"Note{f' on line {self.line}' if self.line else ''}: {self.text}"

    def to_dict(self) -> dict[str, Any]:
        return self._data("kind", "line", "text")


@dataclass(frozen=True, repr=False)
class CheckReport(Result):
    """True if the rules have no gap, no conflict and no dead rule."""

    gaps: list[Gap]
    conflicts: list[Conflict]
    dead: list[DeadRule]
    complete: bool
    """False if there are more gaps or conflicts than were asked for, or if time ran out."""
    notes: list[Note] = field(default_factory=list)
    unchecked: int = 0
    """How many rules the time limit left unchecked."""
    provisos: tuple[str, ...] = ()
    """What the verdict takes for granted, such as which columns of a query are its inputs."""

    @property
    def ok(self) -> bool:
        return not (self.gaps or self.conflicts or self.dead or self.unchecked)

    def __bool__(self) -> bool:
        return self.ok

    def _lines(self) -> Iterator[object]:
        groups: dict[str, Sequence[Result]] = {
            "gap": self.gaps,
            "conflict": self.conflicts,
            "dead rule": self.dead,
        }
        for noun, group in (groups | {"note": self.notes}).items():
            yield from listing(group, noun)
        totals = ", ".join(counted(len(group), noun) for noun, group in groups.items())
        totals = ", ".join([totals, *self.provisos])
        if self.ok:
            yield ", ".join(["No gaps, no conflicts and no dead rules", *self.provisos]) + "."
        elif self.unchecked:
            left = counted(self.unchecked, "rule")
            yield Phrase(
                "Found {}. Time ran out with {} left; raise {}.", totals, left, Option("time_limit")
            )
        elif not self.complete:
            yield Phrase(
                "Found {}. There are more; raise {} to list them.", totals, Option("max_findings")
            )
        else:
            yield f"Found {totals}."

    def to_dict(self) -> dict[str, Any]:
        return self._data(
            "ok", "gaps", "conflicts", "dead", "complete", "unchecked", "provisos", "notes"
        )
