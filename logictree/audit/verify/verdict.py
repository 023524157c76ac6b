"""What `verify` reports."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from logictree.model.results import Result
from logictree.model.values import Row


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    """Whether a claim holds on every input, with a row if it does not. It is true if it holds."""

    claim: str
    counterexample: Row | tuple[Row, Row] | None = None
    """A row on which it fails or, for a claim about change, two that differ in one attribute."""
    outcome: Any = None
    """What the model gives at that row, or a pair for two rows. None is no answer."""
    vacuous: bool = False
    """Whether it holds only because no input meets its premise."""
    notes: tuple[str, ...] = ()
    provisos: tuple[str, ...] = ()
    """What the verdict takes for granted, such as that don't-care rows are left out."""
    _evidence: tuple[str, ...] = field(default=(), compare=False)
    """The counterexample in words."""
    _subject: str = "claim"

    @property
    def holds(self) -> bool:
        return self.counterexample is None

    @property
    def ok(self) -> bool:
        """Whether it holds and is not vacuous, which is when the command exits 0."""
        return self.holds and not self.vacuous

    def __bool__(self) -> bool:
        return self.holds

    def _lines(self) -> Iterator[str]:
        finding = "holds on every input" if self.holds else "fails"
        if self.vacuous:
            finding = "holds, but is vacuous"
        yield f"The {self._subject} {', '.join([finding, *self.provisos])}: {self.claim}"
        yield from (f"  {line}" for line in (*self._evidence, *self.notes))

    def to_dict(self) -> dict[str, Any]:
        return self._data(
            "claim", "holds", "counterexample", "outcome", "vacuous", "notes", "provisos"
        )


@dataclass(frozen=True, repr=False)
class Verdicts(Result):
    """The verdicts on a file of claims, by line."""

    by_line: dict[int, Verdict]

    @property
    def ok(self) -> bool:
        return all(verdict.ok for verdict in self.by_line.values())

    def _lines(self) -> Iterator[str]:
        verdicts = self.by_line.values()
        yield from (f"Line {line}: {verdict}" for line, verdict in self.by_line.items())
        total = f"Claims that hold: {sum(map(bool, verdicts)):,} of {len(verdicts):,}"
        vacuous = sum(each.vacuous for each in verdicts)
        yield f"{total}, {vacuous:,} of them vacuous." if vacuous else f"{total}."

    def to_dict(self) -> dict[str, Any]:
        claims = [{"line": line, **verdict.to_dict()} for line, verdict in self.by_line.items()]
        return {"holds": all(self.by_line.values()), "claims": claims}
