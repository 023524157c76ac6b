"""Growing a box as far as it keeps its answers, so that it reads as a short rule."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeAlias

from logictree.logic.engine.decider import Decider
from logictree.logic.engine.space import Axis, Box, lowest, runs

_Kept: TypeAlias = Sequence[tuple[Decider, int]]


def widened(box: Box, kept: _Kept) -> Box:
    """A box around the given one, in which each decider still always gives its answer.

    No condition of it can be dropped, take one more category, or have a bound moved outward.
    """
    space, box = kept[0][0].space, dict(without_needless(box, list(box), kept))
    for name in box:
        grow = _stretched if space[name].attribute.is_ordered else _with_more_values
        box[name] = grow(box, name, space[name], kept)
    return box


def without_needless(box: Box, names: list[str], kept: _Kept) -> Box:
    """The box without as many of the named conditions as can go, the last first."""
    for name in reversed(names):
        if _keeps(trial := {other: mask for other, mask in box.items() if other != name}, kept):
            box = trial
    return box


def _keeps(box: Box, kept: _Kept) -> bool:
    return all(decider.always(box, answer) for decider, answer in kept)


def _with_more_values(box: Box, name: str, axis: Axis, kept: _Kept) -> int:
    extra = axis.full ^ box[name]
    for decider, answer in kept:
        while extra and (stray := decider.find(box | {name: extra}, ~(1 << answer))) is not None:
            extra &= ~stray.get(name, -1)
    return box[name] | extra


def _stretched(box: Box, name: str, axis: Axis, kept: _Kept) -> int:
    mask = box[name]

    def can_add(cells: int) -> bool:
        return _keeps(box | {name: cells}, kept)

    for first, stop in runs(mask & axis.present):
        below = range(first - 1, (mask & (1 << first) - 1).bit_length() - 1, -1)
        mask |= _farthest(first, below, can_add)
        wall = lowest((mask | ~axis.present) >> stop << stop)
        mask |= _farthest(stop, range(stop + 1, wall.bit_length()), can_add)
    missing = axis.full ^ axis.present
    return mask | missing if missing & ~mask and can_add(missing) else mask


def _farthest(start: int, ends: range, can_add: Callable[[int], bool]) -> int:
    """The cells between `start` and the farthest of `ends` that can be added."""

    def cells(end: int) -> int:
        return abs((1 << end) - (1 << start))

    # Most bounds cannot move at all, which one question shows.
    if not ends or not can_add(cells(ends[0])):
        return 0
    return cells(ends[bisect_left(ends, True, 1, key=lambda end: not can_add(cells(end))) - 1])
