"""What a picture is asked to show, and the words that go round it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.drawing.facts import Detail
from logictree.drawing.numbers import rows_text
from logictree.drawing.outline import Outline
from logictree.drawing.wording import visible
from logictree.model.errors import counted
from logictree.model.points import Points
from logictree.model.tree import Tree, branches
from logictree.model.values import Row, name_text, row_text, value_text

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
    tree: Tree
    depth: int | None = None
    direction: Direction = "auto"
    detail: Detail = "normal"
    title: str | None = None
    highlight: Row | None = None
    sample: Sample | None = None
    changed: Collection[int] | None = None
    """The leaves on which another model differs, if the tree is being compared with one."""

    @property
    def path(self) -> list[int]:
        """The nodes that the highlighted row passes, until it lacks an answer."""
        if self.highlight is None:
            return []
        path = [0]
        while (name := self.tree.nodes[path[-1]].get("attribute")) in self.highlight:
            ways = branches(self.tree, path[-1])
            path.append(next(child for child, test in ways if self.highlight[name] in test))
        return path

    @property
    def heading(self) -> str:
        usual = f"Decision tree for {self.tree.schema.target.name}"
        return visible(usual if self.title is None else self.title)

    def outline(self) -> Outline:
        return Outline(self.tree, self.depth, self.path, self.changed or ())

    def summary(self, outline: Outline) -> str:
        root = outline.root
        parts = [counted(root.leaves, "leaf", "leaves"), f"depth {self.tree.depth:,}"]
        return " · ".join(parts + ([rows_text(root.tally.rows)] if root.tally.rows else []))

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
            *passed, last = (self.tree.nodes[node] for node in self.path)
            asked = {node["attribute"]: self.highlight[node["attribute"]] for node in passed}
            if "outcome" in last:
                ending = f"gives {value_text(last['outcome'])}"
            else:
                ending = f"goes on by {name_text(last['attribute'])}, which is not given"
            found.append(visible(f"Marked: {row_text(asked)}, which {ending}."))
        if hidden := outline.hidden_leaves:
            cause = "to stay readable" if self.depth is None else f"below depth {self.depth}"
            found.append(
                f"Folded {cause}: {hidden:,} of {outline.root.leaves:,} leaves are hidden."
            )
        return found
