"""Growing a cube as far as it keeps its answers, so that it reads as a short rule."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from logictree.logic.core.decider import Decider
from logictree.logic.core.space import lowest, runs

_Kept: TypeAlias = Sequence[tuple[Decider, int]]


def widened(cube: int, kept: _Kept) -> int:
    """A cube around the given one, in which each decider still always gives its answer.

    No condition of it can be dropped, take one more category, or have a bound moved outward.
    """
    space = kept[0][0].space
    cube = without_needless(cube, space.places(space.everything ^ cube), kept)
    for place in reversed(space.places(space.everything ^ cube)):
        grow = _wider_bounds if space.attributes[place].is_ordered else _more_values
        cube |= grow(cube, place, kept)
    return space.without_false_blanks(cube)


def without_needless(cube: int, places: Iterable[int], kept: _Kept) -> int:
    """The cube without each of some conditions in turn that can go."""
    for place in places:
        trial = cube | kept[0][0].space.fields[place]
        if all(decider.always(trial, answer) for decider, answer in kept):
            cube = trial
    return cube


def _more_values(cube: int, place: int, kept: _Kept) -> int:
    """The cells that can join a cube's literal on a category without changing an answer."""
    space = kept[0][0].space
    extra = space.fields[place] & ~cube
    if extra.bit_count() == 1:  # The condition would then be needless, and it is not.
        return 0
    for decider, answer in kept:
        while extra and (stray := decider.find(space.replaced(cube, place, extra), ~(1 << answer))):
            extra &= ~stray
    return extra


def _wider_bounds(cube: int, place: int, kept: _Kept) -> int:
    """A cube's literal on an ordered attribute, with each bound moved as far out as it can go."""
    space = kept[0][0].space
    literal, missing = cube & space.fields[place], space.missing[place]
    values, floor = space.fields[place] ^ missing, 1 << space.starts[place] >> 1

    def stray(cells: int) -> int:
        """A mask of some cells whose addition would change an answer; 0 if all can be added."""
        for decider, answer in kept:
            if part := decider.find(space.replaced(cube, place, cells), ~(1 << answer)):
                return part & cells
        return 0

    for first, stop in runs(literal & values):
        below = range(first - 1, (literal & (1 << first) - 1 | floor).bit_length() - 1, -1)
        literal |= _farthest(first, below, stray)
        wall = lowest((literal | ~values) >> stop << stop)
        literal |= _farthest(stop, range(stop + 1, wall.bit_length()), stray)
    return literal | missing if missing & ~literal and not stray(missing) else literal


def _farthest(start: int, ends: range, stray: Callable[[int], int]) -> int:
    """The cells between `start` and the farthest of `ends` that can be added."""

    def cells(count: int) -> int:
        return abs((1 << ends[count - 1]) - (1 << start)) if count else 0

    # Most bounds cannot move at all, which one query shows.
    if not ends or stray(cells(1)):
        return 0
    # A stray marks a limit that is often the true one. Every other try halves what is in doubt.
    least, most, halves = 1, len(ends), False
    while least < most:
        count = (least + most + 1) // 2 if halves else most
        if found := stray(cells(count)):
            most = (
                lowest(found).bit_length() - 1 - start
                if ends.step > 0
                else start - found.bit_length()
            )
            halves = not halves and count < len(ends)
        else:
            least, halves = count, False
    return cells(least)
