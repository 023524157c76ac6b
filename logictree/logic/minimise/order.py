"""The plainest conditions for a cover, and the order in which to write its cubes and them."""

from contextlib import suppress

from logictree.logic.core.compiled import Compiled
from logictree.logic.core.space import Space
from logictree.logic.minimise.espresso import irredundant, reductions
from logictree.logic.minimise.on_set import OnSet
from logictree.logic.trees.paths import Conjunction
from logictree.model.condition import set_bits
from logictree.model.tree import Tree
from logictree.runtime.budget import Budget, OutOfBudgetError

_LEAVES_WEIGHED = 40_000
"""About how many overlaps of a cube with a leaf are measured in ranking a whole cover."""


def plainest(on_set: OnSet, cover: list[int], budget: Budget) -> list[int]:
    """The cover with each condition narrowed to a plainer one, where other cubes cover the rest."""
    space, cover = on_set.space, list(cover)
    if len(cover) == 1 and not on_set.dont_cares:
        return cover
    with suppress(OutOfBudgetError):
        while not budget.is_spent:
            before = set(cover)
            for number, reduced in reductions(on_set, cover, budget):
                for place, literal in space.literals(cover[number]):
                    plain = _plainest_literal(space, place, literal, reduced & literal)
                    cover[number] = space.narrowed(cover[number], place, plain)
            # A narrower condition can make another needless, unless the cover was the shortest.
            looser = [
                cube
                if cube in before
                else on_set.loosened(cube, list(dict(space.literals(cube))), budget)
                for cube in cover
            ]
            if looser == cover:
                break
            cover = irredundant(on_set, looser, budget)
    return list(map(space.without_false_blanks, cover))


def _plainest_literal(space: Space, place: int, widest: int, needed: int) -> int:
    """The literal between `needed` and `widest` that is easiest to read, such as `x = a`."""
    if needed == widest:
        return widest
    missing = space.missing[place]
    if space.attributes[place].is_ordered:
        values = widest & ~missing
        edges = list(set_bits(values ^ values << 1))
        spans = (
            (1 << high) - (1 << low) for low, high in zip(edges[::2], edges[1::2], strict=True)
        )
        return sum(span for span in spans if span & needed) | needed & missing

    def awkwardness(literal: int) -> tuple[int, bool, int]:
        test = space.condition(place, literal)
        text, connective = test.spelling()
        return bool(connective), test.size() != 1, len(text)

    return min([needed, widest & ~missing | needed, widest], key=awkwardness)


class Order:
    """Orders a cube's conditions as a tree's paths do, and cubes by the rows that they cover."""

    def __init__(self, leaves: Compiled, tree: Tree | None = None) -> None:
        self._leaves, self._paths, self._rows = leaves.index, list[list[int]](), list[int]()
        self._most_in_part = max(1, _LEAVES_WEIGHED // max(len(leaves.terms), 1))
        if tree is not None:
            paths: dict[int, list[int]] = {0: []}
            for parent, child in tree.edges:
                path, place = paths[parent], leaves.space.place[tree.nodes[parent]["attribute"]]
                paths[child] = path if place in path else [*path, place]
            self._paths = [paths[leaf.source] for leaf in leaves.terms]
            self._rows = [tree.nodes[leaf.source].get("rows", 0) for leaf in leaves.terms]

    def conditions(self, cube: int) -> Conjunction:
        """The conditions in the order of the path to the cube's main leaf, or else as first met."""
        space = self._leaves.space
        near = self._leaves.within(cube) or self._leaves.meeting(cube)
        path = self._paths[max(set_bits(near), key=self._rows.__getitem__)] if near else []
        literals = dict(space.literals(cube))
        order = dict.fromkeys([*path, *sorted(literals)])
        return tuple(space.condition(at, literals[at]) for at in order if at in literals)

    def rank(self, cube: int) -> tuple[float, float, list[int]]:
        """A key that puts first the cubes with most learning rows, then those with most cells.

        A leaf's rows are taken as spread evenly over it. Of many leaves, only the whole count.
        """
        space = self._leaves.space
        literals = space.literals(cube)

        def share(whole: int) -> float:
            found = 1.0
            for place, literal in literals:
                found *= (whole & literal).bit_count() / (whole & space.fields[place]).bit_count()
            return found

        leaves = self._leaves
        if (near := leaves.meeting(cube)).bit_count() > self._most_in_part:
            rows: float = sum(map(self._rows.__getitem__, set_bits(leaves.within(cube))))
        else:
            rows = sum(self._rows[leaf] * share(leaves.cubes[leaf]) for leaf in set_bits(near))
        return -rows, -share(space.everything), [place for place, _ in reversed(literals)]
