"""Where each card, answer and branch goes.

Each level of the tree has three bands: one for the branches' curves, one for the answers and one
for the cards. An item owns a lane through its level's last two bands, as broad as its card or its
answer, and no two lanes of a level meet. So nothing overlaps, and no branch crosses any text.

Lanes are packed by the outlines of their subtrees, as in Reingold and Tilford, "Tidier Drawings of
Trees" (1981). *Along* runs from the root to the leaves, and *across* runs through a level.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.drawing.outline import Item
from logictree.drawing.shapes import Block, Point, Step, polyline

_COUSIN_GAP = 4
_STUB, _ANSWER_GAP, ANSWER_MARGIN = 5, 3, 10

_Contour: TypeAlias = NDArray[np.float64]
"""The near and the far side of a subtree on each of its levels, measured from its root."""


class Parts(NamedTuple):
    """What is drawn for one item; `thickness` is that of the branch into it."""

    card: Block
    answer: Block
    thickness: float


@dataclass
class _Level:
    """Where a level's bands start and end."""

    answers: float
    cards: float
    end: float


class Layout:
    """The places of a tree's items, which are given in preorder, with `gap` between lanes."""

    def __init__(self, parts: Mapping[Item, Parts], gap: float, *, downward: bool) -> None:
        self.parts, self._gap, self.downward = parts, gap, downward
        self._middle = self._middles()
        self._breadth = max(self._middle[item] + self._lane(item) / 2 for item in parts)
        self._by_depth: dict[int, list[Item]] = {}
        for item in parts:
            self._by_depth.setdefault(item.depth, []).append(item)
        self._levels = self._bands()

    @property
    def size(self) -> Point:
        return self._point(self._levels[-1].end, self._breadth)

    def rooms(self) -> dict[Item, float]:
        """How broad each lane could be where it stands, sharing free space with its neighbours."""
        rooms: dict[Item, float] = {}
        for items in self._by_depth.values():
            sides = [
                self._middle[item] + side * self._lane(item) / 2
                for item in items
                for side in (-1, 1)
            ]
            shared = (
                max(after - before - self._gap - _COUSIN_GAP, 0) / 2
                for before, after in zip(sides[1::2], sides[2::2], strict=False)
            )
            spare = pairwise([sides[0], *shared, self._breadth - sides[-1]])
            rooms |= {
                item: self._lane(item) + 2 * min(free)
                for item, free in zip(items, spare, strict=True)
            }
        return rooms

    def refill(self, parts: Mapping[Item, Parts]) -> None:
        """Put other parts, none broader than its room, in the same lanes."""
        self.parts = parts
        self._levels = self._bands()

    def card_corner(self, item: Item) -> Point:
        breadth = self._size(self.parts[item].card)[1]
        return self._point(self._levels[item.depth].cards, self._middle[item] - breadth / 2)

    def answer_corner(self, item: Item) -> Point:
        breadth = self._size(self.parts[item].answer)[1]
        return self._point(self._answer_start(item), self._middle[item] - breadth / 2)

    def branches(self, parent: Item) -> list[tuple[Step, ...]]:
        """The line to each child. They leave the parent side by side, and break for the answers."""
        level, below = self._levels[parent.depth], self._levels[parent.depth + 1]
        length, breadth = self._size(self.parts[parent].card)
        thicknesses = [self.parts[child].thickness for child in parent.children]
        squeeze = min(1.0, (breadth - 12) / sum(thicknesses))
        # A thick line that bent right up to its ends would look frayed there.
        departure = level.end + max(thicknesses) / 4
        arrival = below.answers - _ANSWER_GAP - max(thicknesses) / 3
        halfway, point = (departure + arrival) / 2, self._point
        side, lines = self._middle[parent] - squeeze * sum(thicknesses) / 2, []
        for child, thickness in zip(parent.children, thicknesses, strict=True):
            start, end = side + squeeze * thickness / 2, self._middle[child]
            side += squeeze * thickness
            curve = (halfway, start), (halfway, end), (arrival, end)
            lines.append(
                (
                    *polyline(point(level.cards + length, start), point(departure, start)),
                    ("C", tuple(point(*each) for each in curve)),
                    ("L", (point(self._answer_start(child) - _ANSWER_GAP, end),)),
                    *polyline(point(below.cards - _STUB, end), point(below.cards, end)),
                )
            )
        return lines

    def _point(self, along: float, across: float) -> Point:
        return (across, along) if self.downward else (along, across)

    def _size(self, block: Block) -> Point:
        """A block's extent along and across."""
        return self._point(block.width, block.height)

    def _lane(self, item: Item) -> float:
        card, answer, _ = self.parts[item]
        # Answers have no frame, so side by side they need more space to read as two.
        return max(self._size(card)[1], self._size(answer)[1] + ANSWER_MARGIN * self.downward)

    def _answer_start(self, item: Item) -> float:
        length = self._size(self.parts[item].answer)[0]
        return self._levels[item.depth].cards - _STUB - _ANSWER_GAP - length

    def _middles(self) -> dict[Item, float]:
        contours: dict[Item, _Contour] = {}
        offsets: dict[Item, float] = {}
        for item in reversed(list(self.parts)):
            below = [contours.pop(child) for child in item.children]
            shifts = _spread(below)
            offsets.update(zip(item.children, shifts, strict=True))
            contours[item] = _joined(self._lane(item) + self._gap, below, shifts)
        middles: dict[Item, float] = {}
        for item in self.parts:
            if item.parent:
                middles[item] = middles[item.parent] + offsets[item]
            else:
                middles[item] = -float(contours[item][:, 0].min()) - self._gap / 2
        return middles

    def _bands(self) -> list[_Level]:
        levels: list[_Level] = []
        for items in self._by_depth.values():
            answers = cards = 0.0
            if levels:
                # Branches that swing far need more room to stay apart.
                swing = max(abs(self._middle[i] - self._middle[i.parent or i]) for i in items)
                thickest = max(self.parts[item].thickness for item in items)
                answers = levels[-1].end + round(min(24 + swing / 11, 90) + thickest)
                longest = max(self._size(self.parts[item].answer)[0] for item in items)
                cards = answers + round(longest) + _ANSWER_GAP + _STUB
            end = cards + max(self._size(self.parts[item].card)[0] for item in items)
            levels.append(_Level(answers, cards, end))
        return levels


def _spread(contours: Sequence[_Contour]) -> list[float]:
    """Where sibling subtrees stand from their parent.

    Packing from each side and taking the mean centres small subtrees between large ones.
    """
    if not contours:
        return []
    forward = _packed(contours)
    backward = _packed([-contour[:, ::-1] for contour in reversed(contours)])
    places = [(first - second) / 2 for first, second in zip(forward, backward[::-1], strict=True)]
    return [place - (places[0] + places[-1]) / 2 for place in places]


def _packed(contours: Sequence[_Contour]) -> list[float]:
    """The places of subtrees that are each pushed as near to those before as they will go."""
    taken = np.full(max(map(len, contours)), -np.inf)
    places: list[float] = []
    for contour in contours:
        clearance = taken[: len(contour)] - contour[:, 0] + _COUSIN_GAP
        clearance[0] -= _COUSIN_GAP
        places.append(float(clearance.max()) if places else 0.0)
        taken[: len(contour)] = contour[:, 1] + places[-1]
    return places


def _joined(lane: float, contours: Sequence[_Contour], shifts: Sequence[float]) -> _Contour:
    joined = np.empty((1 + max(map(len, contours), default=0), 2))
    joined[0] = -lane / 2, lane / 2
    placed = list(zip(contours, shifts, strict=True))
    for side, order in enumerate([reversed(placed), placed]):
        for contour, shift in order:
            joined[1 : len(contour) + 1, side] = contour[:, side] + shift
    return joined
