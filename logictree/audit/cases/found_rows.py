"""The rows gathered so far, filed so that those which pass a literal are quick to look up."""

from collections import defaultdict

from logictree.logic.core.space import Space, lowest, runs

_FEW_ROWS = 12


class FoundRows:
    """Corners of a space. A set of them is the bits of an integer.

    Each attribute has a Fenwick tree (1994) of the rows at or past each of its cells, so adding
    a row and looking up a bound both take the logarithm of the number of cells.
    """

    def __init__(self, space: Space) -> None:
        self._space, self._first_cells = space, sum(map(lowest, space.fields))
        self._trees: defaultdict[int, defaultdict[int, int]] = defaultdict(lambda: defaultdict(int))
        self.corners: list[int] = []
        self._passed: dict[int, tuple[int, int]] = {}
        """For each literal looked up, the rows that passed, and how many there were to try."""

    @property
    def everything(self) -> int:
        return (1 << len(self.corners)) - 1

    def add(self, corner: int) -> None:
        space, row = self._space, 1 << len(self.corners)
        self.corners.append(corner)
        for place in space.places(corner & ~self._first_cells):
            at = (corner & space.fields[place]).bit_length() - 1 - space.starts[place]
            while at:
                self._trees[place][at] |= row
                at -= lowest(at)

    def passing(self, place: int, literal: int) -> int:
        """The rows whose cell is in a literal."""
        rows, tried = self._passed.get(literal, (0, 0))
        if len(self.corners) - tried <= _FEW_ROWS:
            for row in range(tried, len(self.corners)):
                rows |= bool(self.corners[row] & literal) << row
        else:
            for first, stop in runs(literal >> self._space.starts[place]):
                rows |= self._at_or_past(place, first) ^ self._at_or_past(place, stop)
        self._passed[literal] = rows, len(self.corners)
        return rows

    def _at_or_past(self, place: int, at: int) -> int:
        rows, tree = 0 if at else self.everything, self._trees[place]
        while 0 < at < self._space.sizes[place]:
            rows |= tree.get(at, 0)
            at += lowest(at)
        return rows
