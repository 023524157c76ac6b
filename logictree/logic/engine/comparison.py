"""The rows on which two deciders give different answers."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from logictree.logic.engine.boxes import BoxIndex
from logictree.logic.engine.circuit import NEVER
from logictree.logic.engine.deadline import STEP_SHARE, OutOfTimeError
from logictree.logic.engine.decider import Decider
from logictree.logic.engine.entries import Entry
from logictree.logic.engine.space import Box, contains, meet, overlap
from logictree.logic.engine.widening import widened
from logictree.model.condition import set_bits


class Change(NamedTuple):
    """A box throughout which the first decider gives one answer and the second another."""

    box: Box
    first: int
    second: int


class Comparison:
    def __init__(self, first: Decider, second: Decider) -> None:
        self.first, self.second = first, second
        self.solver, self.circuit, self.space = first.solver, first.circuit, first.space
        self.changes: list[Change] = []
        """Those found so far. They may overlap."""

    def agree(self) -> bool:
        return next(self._parts(), None) is None

    def differs(self, box: Box) -> int:
        """A node that says, within the box, where the answers differ."""
        theirs, circuit = self.second.outputs(box), self.circuit
        return circuit.any_of(
            circuit.all_of([node, -theirs.get(answer, NEVER)])
            for answer, node in self.first.outputs(box).items()
        )

    def gather(self, most: int, seeds: Iterable[Box] = ()) -> bool:
        """List up to `most` changes, around the seeds first, and say whether they cover all.

        Once one is found, the rest of the list has only a share of the time limit.
        """
        fresh = (seed for seed in seeds if not self._is_listed(seed, self.changes))
        deadline, complete = self.solver.deadline, False
        try:
            for part in chain(fresh, self._parts()):
                if len(self.changes) >= most:
                    break
                self.solver.deadline.check()
                self.changes.append(self._change_at(part))
                if len(self.changes) == 1:
                    self.solver.deadline = deadline.portion(STEP_SHARE)
            else:
                complete = True
                self._drop_needless()
        except OutOfTimeError:
            if not self.changes:
                raise
        finally:
            self.solver.deadline = deadline
        self.changes.sort(key=lambda change: len(change.box))
        return complete

    def _drop_needless(self) -> None:
        """Drop each change that the others cover between them, the longest first."""
        self.changes.sort(key=lambda change: len(change.box))
        boxes = [change.box for change in self.changes]
        index = BoxIndex(self.space, boxes)
        kept = index.everything
        for place, box in reversed(list(enumerate(boxes))):
            others = set_bits(index.overlapping(box) & (kept ^ 1 << place))
            outside = [-self.circuit.box(boxes[other]) for other in others]
            if outside and not self.solver.possible([*self.circuit.tests(box), *outside]):
                kept ^= 1 << place
        self.changes = [self.changes[place] for place in set_bits(kept)]

    def _change_at(self, part: Box) -> Change:
        deciders, corner = (self.first, self.second), self.space.corner(part)
        kept = [(decider, decider.answer_at(corner)) for decider in deciders]
        if not all(decider.always(part, answer) for decider, answer in kept):
            part = corner
        return Change(widened(part, kept), kept[0][1], kept[1][1])

    @staticmethod
    def _is_listed(box: Box, changes: list[Change]) -> bool:
        return any(contains(change.box, box) for change in changes)

    def _near(self, box: Box) -> list[Change]:
        return [change for change in self.changes if overlap(change.box, box)]

    def _unlisted(self, box: Box) -> list[int]:
        return [-self.circuit.box(change.box) for change in self._near(box)]

    def _parts(self) -> Iterator[Box]:
        """Boxes in which the answers differ, until `changes` covers all of them."""
        for lead, other in ((self.first, self.second), (self.second, self.first)):
            if lead.entries.is_partition:
                # Short paths first: if the list is cut off, it has the broadest changes.
                for leaf in sorted(lead.entries.items, key=lambda entry: len(entry.box)):
                    self.solver.deadline.check()
                    yield from self._parts_of_leaf(leaf, other)
                return
        yield from self._parts_by_rule()

    def _parts_of_leaf(self, leaf: Entry, other: Decider) -> Iterator[Box]:
        unlike, entries = ~(1 << leaf.answer), other.entries
        if entries.is_partition:
            rivals = entries.overlapping(leaf.box) & entries.giving(unlike)
            near = self._near(leaf.box) if rivals else []
            for rival in set_bits(rivals):
                if not self._is_listed(part := meet(leaf.box, entries.items[rival].box), near):
                    yield part
                    near.append(self.changes[-1])
        elif not other.always(leaf.box, leaf.answer):
            while (found := other.find(leaf.box, unlike, self._unlisted(leaf.box))) is not None:
                yield found

    def _parts_by_rule(self) -> Iterator[Box]:
        """A row that differs matches some rule of either side, or else falls to both `else`s."""
        deciders, wide = (self.first, self.second), []
        for decider in deciders:
            for index, (box, *_) in enumerate(decider.entries.items):
                self.solver.deadline.check()
                answer = self.first.plain_answer(box)
                if answer is not None and answer == self.second.plain_answer(box):
                    continue
                if any(each.is_narrow(box) for each in deciders):
                    yield from self._parts_where(box, [decider.matches(index), self.differs(box)])
                else:
                    wide.append(decider.matches(index))
        if wide:
            yield from self._parts_where({}, [self.circuit.any_of(wide), self.differs({})])
        if self.first.entries.otherwise != self.second.entries.otherwise:
            every = (each.matches(i) for each in deciders for i in range(len(each.entries.items)))
            yield from self._parts_where({}, [-self.circuit.any_of(every)])

    def _parts_where(self, box: Box, nodes: list[int]) -> Iterator[Box]:
        while (found := self.solver.find([*nodes, *self._unlisted(box)])) is not None:
            yield found
