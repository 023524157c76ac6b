"""The part of a tree that a picture shows: equal leaves merged, and deep subtrees folded."""

import heapq
import operator
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from logictree.drawing.numbers import short_texts
from logictree.drawing.outcomes import Outcomes
from logictree.drawing.subtrees import Subtrees
from logictree.drawing.wording import answers, thresholds
from logictree.model.condition import Condition, anything
from logictree.model.statistics import pooled
from logictree.model.tree import Graph, Region, Tree, branches, narrowed
from logictree.model.values import Outcome, value_key
from logictree.runtime.errors import LimitError
from logictree.runtime.phrases import Option, Phrase

# A tree with up to MAX_UNFOLDED ends is shown whole; a larger one is folded to about FOLDED_ENDS.
MAX_UNFOLDED = 32
FOLDED_ENDS = 16
MAX_DRAWN_NODES = 50_000

_Bundle: TypeAlias = list[tuple[int, Condition]]
"""Sibling branches that are drawn as one."""


class Tally(NamedTuple):
    """The rows that a learned node saw; `rows` is None in a tree that was not learned."""

    rows: float | None = None
    counts: tuple[float, ...] = ()
    mean: float | None = None
    variance: float = 0.0
    samples: int | None = None
    """Where the rows have weights, how many there are; `rows` and `counts` are then weights."""


@dataclass(eq=False)
class Item:
    """A branch of a picture and the node at its end, which may stand for several siblings.

    A leaf has an `outcome`, which is None for no answer. A question has an `attribute`, and
    `children` unless it is folded. Any other item stands for siblings that there was no room for.
    """

    nodes: list[int]
    parent: "Item | None" = field(repr=False)
    test: Condition | None
    depth: int
    attribute: str | None
    is_leaf: bool
    outcome: Outcome | None
    on_path: bool
    region: Region = field(default_factory=dict)
    tally: Tally = field(default=Tally())
    leaves: int = 0
    changed: int = 0
    """How many of its leaves a comparison marks."""
    children: "list[Item]" = field(default_factory=list, repr=False)
    answer: list[str] = field(default_factory=list)

    @property
    def is_folded(self) -> bool:
        return not (self.is_leaf or self.children)

    @property
    def outcome_or_mean(self) -> Outcome | None:
        return self.outcome if self.is_leaf else self.tally.mean


class Outline:
    """The items of a tree down to `depth`, or as many as read well. `items` is in preorder.

    The nodes of `path` are kept in view, and the `changed` leaves as far as there is room.
    `cards` has one item for each node that is drawn, parents first. `hidden` counts the leaves
    that are folded away.
    """

    is_shared = False

    def __init__(
        self,
        tree: Tree,
        depth: int | None = None,
        path: Collection[int] = (),
        changed: Collection[int] = (),
    ) -> None:
        self.graph: Graph = tree
        self.tree, self._subtrees = tree, Subtrees(tree)
        self.path, self._changed = frozenset(path), sorted(changed)
        if depth is not None:
            self.root = self._opened_to_depth(depth)
        else:
            self.root = self._best_first(MAX_UNFOLDED + 1)
            if any(item.is_folded for item in preorder(self.root)):
                self.root = self._best_first(FOLDED_ENDS)
        self.cards = self.items = list(preorder(self.root))
        self.hidden = sum(item.leaves for item in self.items if item.is_folded)
        self._choose_words()

    def possible(self, item: Item) -> Condition:
        """The values of a question's attribute that can reach it."""
        assert item.attribute is not None
        return item.region.get(item.attribute) or anything(
            self.graph.graph["schema"][item.attribute]
        )

    @property
    def total_span(self) -> int:
        return sum(map(self.span, self.items[1:]))

    def span(self, item: Item) -> int:
        """How many levels a branch goes down. In a diagram, each attribute has its own level."""
        return 1

    def _opened_to_depth(self, depth: int) -> Item:
        pending, size = [root := self._new_item([0], None, None)], 1
        while pending:
            item = pending.pop()
            if item.attribute is not None and item.depth < depth:
                pending += self._add_children(item, self._bundles(item))
                require_drawable(size := size + len(item.children))
        return root

    def _best_first(self, wanted_ends: int) -> Item:
        """Open the question with the most rows, again and again, until there are enough ends."""
        root, order, ends = self._new_item([0], None, None), count(), 1
        queue = [(self._rank([0], 0), next(order), root)]
        while queue:
            item = heapq.heappop(queue)[-1]
            must_open = item.on_path or item is root
            if item.attribute is None or (ends >= wanted_ends and not must_open):
                continue
            bundles = self._bundles(item)
            if len(bundles) > MAX_UNFOLDED:
                bundles = self._thinned(bundles)
            if must_open or ends + len(bundles) - 1 <= MAX_UNFOLDED:
                require_drawable(2 * (ends := ends + max(len(bundles) - 1, 1)))
                for child in self._add_children(item, bundles):
                    heapq.heappush(
                        queue, (self._rank(child.nodes, child.depth), next(order), child)
                    )
        return root

    def _rank(self, nodes: Sequence[int], depth: int) -> tuple[bool, bool, float, int]:
        """A key that sorts first the highlighted path, then changes, then the most rows."""
        rows = sum(self.graph.nodes[node].get("rows", 0) for node in nodes)
        return self.path.isdisjoint(nodes), not self._changes_below(nodes), -rows, depth

    def _changes_below(self, nodes: Sequence[int]) -> int:
        """How many of the leaves that a comparison marks are, or lie below, these nodes."""
        return sum(self._subtrees.count(node, self._changed) for node in nodes if self._changed)

    def _bundles(self, item: Item) -> list[_Bundle]:
        """A question's branches, grouped so that leaves with the same outcome are drawn as one."""
        ways = branches(self.graph, item.nodes[0])
        alike: dict[object, _Bundle] = {}
        for child, test in ways:
            key: object = child
            if "outcome" in (labels := self.graph.nodes[child]):
                key = value_key(labels["outcome"]), self._changes_below([child])
            alike.setdefault(key, []).append((child, test))
        # A question with one answer would hide the only thing that its split does.
        if len(alike) == 1 and len(ways) <= MAX_UNFOLDED:
            return [[way] for way in ways]
        return list(alike.values())

    def _thinned(self, bundles: list[_Bundle]) -> list[_Bundle]:
        """Of very many branches, those with the most rows in their order, then the rest as one."""
        ranks = [self._rank([child for child, _ in bundle], 0) for bundle in bundles]
        ranked = sorted(range(len(bundles)), key=ranks.__getitem__)
        others = [way for index in ranked[FOLDED_ENDS - 1 :] for way in bundles[index]]
        return [*(bundles[index] for index in sorted(ranked[: FOLDED_ENDS - 1])), others]

    def _add_children(self, item: Item, bundles: list[_Bundle]) -> list[Item]:
        for bundle in bundles:
            test = reduce(operator.or_, (test for _, test in bundle))
            item.children.append(self._new_item([child for child, _ in bundle], item, test))
        return item.children

    def _new_item(self, nodes: list[int], parent: Item | None, test: Condition | None) -> Item:
        labels = [self.graph.nodes[node] for node in nodes]
        outcomes = [value_key(each["outcome"]) for each in labels if "outcome" in each]
        is_leaf = len(outcomes) == len(nodes) and len(set(outcomes)) == 1
        return Item(
            nodes,
            parent,
            test,
            region=narrowed(parent.region, test) if parent and test else {},
            depth=parent.depth + 1 if parent else 0,
            tally=_pooled(labels),
            leaves=sum(map(self._subtrees.leaves, nodes)),
            attribute=labels[0].get("attribute") if len(nodes) == 1 else None,
            is_leaf=is_leaf,
            outcome=labels[0]["outcome"] if is_leaf else None,
            changed=self._changes_below(nodes),
            on_path=not self.path.isdisjoint(nodes),
        )

    def _choose_words(self) -> None:
        """Set `outcomes`, and the `answer` on each branch."""
        self.outcomes = Outcomes(self.graph, [item.outcome_or_mean for item in self.cards])
        cuts: dict[str, list[float]] = {}
        for item in self.items:
            if item.test:
                cuts.setdefault(item.test.attribute.name, []).extend(thresholds(item.test))
        numbers = {name: short_texts(values) for name, values in cuts.items()}
        for item in self.items:
            if tests := [child.test for child in item.children if child.test]:
                worded = answers(tests, self.possible(item), numbers[tests[0].attribute.name])
                for child, answer in zip(item.children, worded, strict=True):
                    child.answer = answer


def preorder(root: Item) -> Iterator[Item]:
    pending = [root]
    while pending:
        yield (item := pending.pop())
        pending.extend(reversed(item.children))


def require_drawable(size: int) -> None:
    if size > MAX_DRAWN_NODES:
        raise LimitError(
            f"The picture would have more than {MAX_DRAWN_NODES:,} nodes, which is the limit.",
            Phrase("Draw fewer levels with {}.", Option("depth")),
        )


def _pooled(nodes: Sequence[Mapping[str, Any]]) -> Tally:
    """The rows of some sibling nodes, taken together."""
    parts = [
        {"rows": sum(each["counts"]), **each} if each.get("counts") else each for each in nodes
    ]
    if parts[1:] and not all("rows" in each for each in parts):
        return Tally()
    whole = pooled([dict(each) for each in parts]) if parts[1:] else parts[0]
    return Tally(**{name: whole[name] for name in Tally._fields if name in whole})
