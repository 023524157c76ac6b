"""What a picture is asked to show, and the words that go round it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.drawing.diagram import DiagramOutline
from logictree.drawing.facts import Detail
from logictree.drawing.numbers import rows_text
from logictree.drawing.outline import Outline
from logictree.drawing.wording import visible
from logictree.model.points import Points
from logictree.model.tree import Graph, Tree, branches
from logictree.model.values import Row, name_text, row_text, value_text
from logictree.runtime.errors import counted

Direction: TypeAlias = Literal["auto", "down", "right"]


class Sample(NamedTuple):
    """Rows to chart at each split. Where they lack answers, `targets` holds the tree's own.

    Targets are points, with NaN for a class that the tree does not have.
    """

    points: Points
    targets: NDArray[np.float64]
    is_labelled: bool


@dataclass(frozen=True)
class Request:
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
        while (name := self.graph.nodes[path[-1]].get("attribute")) in self.highlight:
            ways = branches(self.graph, path[-1])
            path.append(next(child for child, test in ways if self.highlight[name] in test))
        return path

    @property
    def heading(self) -> str:
        kind = "tree" if isinstance(self.graph, Tree) else "diagram"
        usual = f"Decision {kind} for {self.graph.graph['schema'].target.name}"
        return visible(usual if self.title is None else self.title)

    def outline(self) -> Outline:
        if isinstance(self.graph, Tree):
            return Outline(self.graph, self.depth, self.path, self.changed or ())
        return DiagramOutline(self.graph, self.depth, self.path)

    def size(self, outline: Outline) -> str:
        """The leaves of a tree, or the nodes of a diagram."""
        if outline.is_shared:
            return counted(len(self.graph), "node")
        return counted(outline.root.leaves, "leaf", "leaves")

    def summary(self, outline: Outline) -> str:
        rows, samples = outline.root.tally.rows, outline.root.tally.samples
        shape = "equal subtrees drawn once" if outline.is_shared else f"depth {self.tree.depth:,}"
        return " · ".join(
            [self.size(outline), shape, *([rows_text(rows, samples)] if rows else [])]
        )

    def notices(self, outline: Outline) -> list[str]:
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
            *passed, last = (self.graph.nodes[node] for node in self.path)
            asked = {node["attribute"]: self.highlight[node["attribute"]] for node in passed}
            if "outcome" in last:
                ending = f"gives {value_text(last['outcome'])}"
            else:
                ending = f"goes on by {name_text(last['attribute'])}, which is not given"
            found.append(visible(f"Marked: {row_text(asked)}, which {ending}."))
        if outline.hidden:
            cause = "to stay readable" if self.depth is None else f"below depth {self.depth}"
            found.append(f"Folded {cause}: {outline.hidden:,} of {self.size(outline)} are hidden.")
        return found

    def reading_notes(self, outline: Outline) -> Iterator[str]:
        """Sentences on what the bars, the branches and the charts mean."""
        tally = outline.root.tally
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
                f"{source} outcomes; lines part the branches."
            )
