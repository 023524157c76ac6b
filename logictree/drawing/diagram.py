"""What a picture shows of a reduced decision diagram, in which equal subtrees are one node."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise

from logictree.drawing.outline import Item, Outline
from logictree.model.condition import Condition
from logictree.model.tree import Graph
from logictree.runtime.errors import LimitError
from logictree.runtime.phrases import Option, Phrase

# A diagram with more branches than the first is folded to about the second.
MAX_UNFOLDED_BRANCHES, FOLDED_BRANCHES = 200, 40
# Graphviz routes a branch past each level that it skips, so its work grows with the levels spanned.
MAX_UNFOLDED_SPAN, MAX_SPAN = 1_500, 5_000


class DiagramOutline(Outline):
    """The nodes within `depth` tests of the root, or as many as read well, breadth first.

    Each branch has an item, so a node may have several. Only the one in `cards` has children.
    """

    is_shared = True

    def __init__(self, graph: Graph, depth: int | None = None, path: Sequence[int] = ()) -> None:
        self.graph, self.path, self._changed = graph, frozenset(path), []
        self._steps = {(None, 0), *pairwise(path)} if path else set()
        self._open_breadth_first(depth, MAX_UNFOLDED_BRANCHES)
        if self.total_span > MAX_UNFOLDED_SPAN or any(item.is_folded for item in self.cards):
            self._open_breadth_first(depth, FOLDED_BRANCHES)
        if self.total_span > MAX_SPAN:
            raise LimitError(
                f"The diagram's branches span {self.total_span:,} levels in all; the limit is "
                f"{MAX_SPAN:,}.",
                Phrase(
                    "Draw fewer levels with {}, or use {}.", Option("depth"), Option("share", False)
                ),
            )
        self.hidden = len(graph) - sum(len(item.nodes) == 1 for item in self.cards)
        self._choose_words()

    def _open_breadth_first(self, depth: int | None, room: int) -> None:
        self.root = self._new_item([0], None, None)
        self.items, cards, queue = [self.root], {0: self.root}, deque([self.root])
        while queue:
            item = queue.popleft()
            bundles = self._bundles(item)
            if depth is None:
                if len(bundles) > room:
                    bundles = self._thinned(bundles)
                has_room = len(self.items) + len(bundles) <= room + 1
                opens = has_room or item is self.root or item.nodes[0] in self.path
            else:
                opens = item.depth < depth
            for child in self._add_children(item, bundles) if opens else ():
                self.items.append(child)
                if cards.setdefault(child.nodes[0], child) is child and child.attribute is not None:
                    queue.append(child)
        self.cards = [cards[node] for node in sorted(cards)]
        names = dict.fromkeys(
            [*(item.attribute for item in self.cards if item.attribute is not None), None]
        )
        self._levels = {name: level for level, name in enumerate(names)}

    def span(self, item: Item) -> int:
        assert item.parent is not None
        return self._levels[item.attribute] - self._levels[item.parent.attribute]

    def _new_item(self, nodes: list[int], parent: Item | None, test: Condition | None) -> Item:
        labels = self.graph.nodes[nodes[0]] if len(nodes) == 1 else {}
        return Item(
            nodes,
            parent,
            test,
            depth=parent.depth + 1 if parent else 0,
            attribute=labels.get("attribute"),
            is_leaf="outcome" in labels,
            outcome=labels.get("outcome"),
            on_path=(parent and parent.nodes[0], nodes[0]) in self._steps,
        )
