"""What a picture is asked to show, and the words that go round it."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.drawing.as_written import Asked, is_as_written
from logictree.drawing.diagram import DiagramOutline
from logictree.drawing.facts import Detail
from logictree.drawing.numbers import rows_text
from logictree.drawing.outline import Outline
from logictree.drawing.wording import visible
from logictree.model.arithmetic import computed_point
from logictree.model.expression import columns_of
from logictree.model.formula import conditions_in, truth
from logictree.model.points import Points
from logictree.model.rules import RuleSet
from logictree.model.schema import Attribute
from logictree.model.tree import Graph, Model, Tree, branches
from logictree.model.values import Row, name_text, row_text, value_text
from logictree.runtime.errors import counted

if TYPE_CHECKING:
    from logictree.audit.diff.differences import Diff

Direction: TypeAlias = Literal["auto", "down", "right"]


class Sample(NamedTuple):
    """Rows to chart at each split. Where they lack answers, `targets` holds the tree's own.

    Targets are points, with NaN for a class that the tree does not have.
    """

    points: Points
    targets: NDArray[np.float64]
    is_labelled: bool


class Compared(NamedTuple):
    """The model that a page's tree is compared with, and what `diff` found."""

    old: Model
    found: "Diff"
    keep_case: bool


@dataclass(frozen=True)
class Request:
    """A graph to draw, with all that is to be shown on it."""

    graph: Graph
    """A Tree, or a reduced decision diagram with the labels of one."""
    depth: int | None = None
    direction: Direction = "auto"
    detail: Detail = "normal"
    title: str | None = None
    highlight: Row | None = None
    sample: Sample | None = None
    changed: Collection[int] | None = None
    """The leaves on which another model differs, if the tree is being compared with one."""
    rules: RuleSet | None = None
    """The author's own rules, for a page to list."""
    compared: Compared | None = None

    @property
    def tree(self) -> Tree:
        assert isinstance(self.graph, Tree)
        return self.graph

    @property
    def path(self) -> list[int]:
        """The nodes that the highlighted row passes, until it lacks an answer."""
        if self.highlight is None:
            return []
        path = [0]
        while ways := branches(self.graph, path[-1]):
            if (point := _point_on(ways[0][1].attribute, self.highlight)) is None:
                break
            path.append(next(child for child, test in ways if test.holds_at(point)))
        return path

    @property
    def name(self) -> str:
        """The title or, if there is none, words that say what the picture is."""
        kind = "tree" if isinstance(self.graph, Tree) else "diagram"
        return visible(
            self.title or f"Decision {kind} for {self.graph.graph['schema'].target.name}"
        )

    @cached_property
    def outline(self) -> Outline:
        """The part of the graph that is in view."""
        if isinstance(self.graph, Tree):
            return Outline(self.graph, self.depth, self.path, self.changed or ())
        return DiagramOutline(self.graph, self.depth, self.path)

    def size(self) -> str:
        """A count of a tree's leaves, or of a diagram's nodes."""
        if self.outline.is_shared:
            return counted(len(self.graph), "node")
        return counted(self.outline.root.leaves, "leaf", "leaves")

    def summary(self) -> str:
        """The line under the title, as in "8 leaves · depth 4 · 12 rows"."""
        if self.outline.is_shared:
            return f"{self.size()} · equal subtrees drawn once"
        root, shape = self.outline.root, f"{self.size()} · depth {self.tree.depth:,}"
        if is_as_written(self.tree):
            return f"As written · {counted(len(self.tree) - root.leaves, 'question')}"
        return (
            f"{shape} · {rows_text(root.tally.rows, root.tally.samples)}"
            if root.tally.rows
            else shape
        )

    def notices(self) -> list[str]:
        """Sentences on what is marked and what is left out, which a reader must not miss."""
        found = []
        if self.changed is not None:
            marked = counted(len(self.changed), "leaf", "leaves")
            found.append(
                f"Changed: on {marked}, the first model answers some rows differently."
                if self.changed
                else "No leaf changed."
            )
        if self.highlight is not None:
            found.append(visible(self._marked(self.highlight)))
        if hidden := self.outline.hidden:
            cause = "to stay readable" if self.depth is None else f"below depth {self.depth}"
            found.append(f"Folded {cause}: {hidden:,} of {self.size()} are hidden.")
        return found

    def _marked(self, row: Row) -> str:
        """The sentence that says what the highlighted path asks of a row, and where it ends."""
        *passed, last = (self.graph.nodes[node] for node in self.path)
        schema = self.graph.graph["schema"]
        names = [name for node in passed for name in _columns_behind(schema[node["attribute"]])]
        if "outcome" not in last:
            lacking = [n for n in _columns_behind(schema[last["attribute"]]) if n not in row]
            ending = f"goes on by {name_text(lacking[0])}, which is not given"
        elif last["outcome"] is None:
            ending = "has no answer"
        else:
            ending = f"gives {value_text(last['outcome'])}"
        return f"Marked: {row_text({name: row[name] for name in names})}, which {ending}."

    def reading_notes(self) -> Iterator[str]:
        """Sentences on what the bars, the branches and the charts mean."""
        outline, tally = self.outline, self.outline.root.tally
        if tally.rows and self.detail != "low":
            if outline.outcomes.is_probability:
                yield "Colours and bars show the probability, on the scale above."
            elif tally.mean is not None:
                yield "Bars show the mean ± one standard deviation, on the scale above."
            elif tally.counts:
                yield "Bars show each class’s share."
            if tally.counts and self.detail == "normal":
                yield (
                    "In “m of n”, the leaf’s rows weigh n, and those with its outcome m."
                    if tally.samples
                    else "In “m of n”, n rows reach the leaf and m have its outcome."
                )
        if tally.rows and outline.root.children:
            yield f"Thicker branches carry more {'weight' if tally.samples else 'rows'}."
        if any(len(item.nodes) > 1 and not item.is_folded for item in outline.items):
            yield "Sibling leaves with the same outcome are drawn as one."
        if self.sample:
            shown = "Charts show" if outline.is_shared else "Counts and charts show"
            source = "their own" if self.sample.is_labelled else "the tree’s"
            yield (
                f"{shown} a table of {rows_text(len(self.sample.targets))}, coloured by "
                f"{source} outcomes; lines divide the branches."
            )


def _columns_behind(attribute: Attribute) -> list[str]:
    """The names of the columns that a question needs."""
    needed = [attribute]
    if isinstance(attribute, Asked):
        needed = [test.attribute for test in conditions_in(attribute.formula)]
    return [each.name for each in columns_of(needed)]


def _point_on(attribute: Attribute, row: Row) -> float | None:
    """A question's point on a row; None if the row lacks a column that it needs."""
    if any(name not in row for name in _columns_behind(attribute)):
        return None
    if isinstance(attribute, Asked):
        tested = {test.attribute for test in conditions_in(attribute.formula)}
        points = {each.name: np.array([_point_on(each, row)], np.float64) for each in tested}
        return float(truth(attribute.formula, points, 1)[0])
    if attribute.expression:
        return computed_point(attribute.expression, row)
    return math.nan if row[attribute.name] is None else attribute.point_of(row[attribute.name])
