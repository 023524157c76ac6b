"""The worked steps of growing a tree, as a textbook shows them, and how they print."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from logictree.model import information
from logictree.model.condition import Condition
from logictree.model.formula import all_of
from logictree.model.information import Bits
from logictree.model.results import Result, Table, share_text
from logictree.model.tree import Tree
from logictree.model.values import Category, name_text, value_text
from logictree.runtime.errors import counted

Counts: TypeAlias = tuple[int, ...]

# An exact form grows by a term for each prime in the counts. Past this length it is of no use to
# a reader, and only the JSON gives it.
_LONGEST_EXACT_FORM = 120


@dataclass(frozen=True)
class Score:
    """An attribute's best split of a node's rows. It has no branches if it cannot split them."""

    attribute: str
    counts: Counts
    branches: Sequence[tuple[Condition, Counts]]

    @cached_property
    def remainder(self) -> Bits:
        return information.remainder([counts for _, counts in self.branches] or [self.counts])

    @cached_property
    def gain(self) -> Bits:
        return information.entropy(self.counts) - self.remainder

    def to_dict(self) -> dict[str, Any]:
        ways = [{"condition": str(test), "counts": list(counts)} for test, counts in self.branches]
        figures = _both_forms("remainder", self.remainder) | _both_forms("gain", self.gain)
        return {"attribute": self.attribute, **figures, "branches": ways}


@dataclass(frozen=True, repr=False)
class Step(Result):
    """A node's rows, the splits that were weighed, and the split or the outcome that it got."""

    node: int
    path: tuple[Condition, ...]
    classes: tuple[Category, ...]
    counts: Counts
    scores: Sequence[Score] = ()
    chosen: Score | None = None
    tied_threshold: Condition | None = None
    outcome: Category | None = None
    at_limit: bool = False

    @property
    def entropy(self) -> Bits:
        return information.entropy(self.counts)

    @property
    def tied_attributes(self) -> list[str]:
        """The attributes that gain exactly as much as the chosen one."""
        if self.chosen is None:
            return []
        rivals = (score for score in self.scores if score is not self.chosen)
        return [score.attribute for score in rivals if score.gain == self.chosen.gain]

    @property
    def tied_classes(self) -> list[Category]:
        """The classes that got as many of a leaf's votes as its outcome."""
        if self.outcome is None or not any(self.counts):
            return []
        tally = zip(self.classes, self.counts, strict=True)
        return [each for each, count in tally if count == max(self.counts)][:-1]

    def to_dict(self) -> dict[str, Any]:
        """The rows and their gains as plain data for JSON."""
        return {
            **self._data("classes", "counts"),
            **_both_forms("entropy", self.entropy),
            "gains": [score.to_dict() for score in self._best_first()],
        }

    def _best_first(self) -> list[Score]:
        return sorted(self.scores, key=lambda score: score.gain, reverse=True)

    def _lines(self) -> Iterator[object]:
        """The rows, their entropy, and a line for each attribute."""
        lines = [
            [name_text(score.attribute), _split_text(score), *_figures(score)]
            for score in self._best_first()
        ]
        header = ["attribute", "split", "remainder", "gain", "exact gain"]
        yield from (self._rows_text(), "", Table(header, lines, left=[0, 1, 4]))

    def working(self) -> str:
        """The node's part of the whole working: every branch's counts, and the choice made."""
        heading = f"Node {self.node}: {all_of(self.path) if self.path else 'all rows'}"
        if self.chosen is None:
            body = [self._leaf_text()]
        else:
            body = [self._rows_text(), *self._table().splitlines(), *self._verdict(self.chosen)]
        return "\n  ".join([heading, *body])

    def _tally(self) -> str:
        tally = zip(self.counts, self.classes, strict=True)
        present = [f"{count:,} {value_text(each)}" for count, each in tally if count]
        return f"{counted(sum(self.counts), 'row')} ({', '.join(present)})"

    def _rows_text(self) -> str:
        exact, decimal = str(self.entropy), share_text(float(self.entropy))
        amount = f"{exact} = {decimal}" if len(exact) <= _LONGEST_EXACT_FORM else decimal
        return f"{self._tally()}; entropy {amount} bits"

    def _table(self) -> str:
        lines = []
        for score in self._best_first():
            figures = _figures(score)
            for test, counts in score.branches:
                bits = share_text(float(information.entropy(counts))) if any(counts) else "-"
                lines.append([str(test), *(f"{count:,}" for count in counts), bits, *figures])
                figures = [""] * len(figures)
        classes = map(value_text, self.classes)
        header = ["branch", *classes, "entropy", "remainder", "gain", "exact gain"]
        return str(Table(header, lines, left=[0, len(header) - 1]))

    def _verdict(self, chosen: Score) -> list[str]:
        """Lines that name the chosen attribute, and any tie that was broken."""
        name = name_text(chosen.attribute)
        lines = [f"Split on {name}."]
        if tied := self.tied_attributes:
            lines.append(
                f"Tie: {name} gains exactly as much as {', '.join(map(name_text, tied))}. "
                "The earlier column wins."
            )
        if self.tied_threshold is not None:
            lines.append(
                f"Tie: {self.tied_threshold} gains exactly as much. The lower threshold wins."
            )
        return lines

    def _leaf_text(self) -> str:
        outcome = value_text(self.outcome)
        if not any(self.counts):
            return f"No rows, so it takes its parent's vote: {outcome}."
        if max(self.counts) == sum(self.counts):
            return f"{self._tally()}. One class is left: {outcome}."
        cause = "The depth limit is reached" if self.at_limit else "No attribute parts them"
        text = f"{self._tally()}. {cause}, so the majority decides: {outcome}."
        if tied := self.tied_classes:
            text += (
                f"\n  Tie: {outcome} has as many rows as {', '.join(map(value_text, tied))}. "
                "The class that sorts last wins."
            )
        return text


@dataclass(frozen=True, repr=False)
class Working(Result):
    """A tree, and a step for each of its nodes in preorder. `str()` sets it all out."""

    tree: Tree
    steps: Sequence[Step]

    def to_dict(self) -> dict[str, Any]:
        """The working as plain data for JSON."""
        return {"steps": [_step_dict(step) for step in self.steps]}

    def _lines(self) -> Iterator[object]:
        yield "\n\n".join(step.working() for step in self.steps)


def _step_dict(step: Step) -> dict[str, Any]:
    where, split = step._data("node", "path"), step.chosen and step.chosen.attribute
    choice = step._data("outcome", "tied_attributes", "tied_threshold", "tied_classes")
    return {**where, **step.to_dict(), "split": split, **choice}


def _both_forms(name: str, amount: Bits) -> dict[str, Any]:
    return {name: float(amount), f"exact_{name}": str(amount)}


def _figures(score: Score) -> list[str]:
    """The cells for a split's remainder, its gain, and its gain in exact form."""
    exact = str(score.gain)
    if len(exact) > _LONGEST_EXACT_FORM:
        exact = f"({len(score.gain.terms)} terms)"
    return [share_text(float(score.remainder)), share_text(float(score.gain)), exact]


def _split_text(score: Score) -> str:
    if not score.branches:
        return "none"
    first = score.branches[0][0]
    return str(first) if first.attribute.is_ordered else f"{len(score.branches)} branches"
