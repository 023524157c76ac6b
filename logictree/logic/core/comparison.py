"""The rows on which two deciders give different answers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from logictree.logic.core.compiled import FEW_TERMS, Term
from logictree.logic.core.covering import NeedsSolverError, is_covered_by
from logictree.logic.core.decider import Decider
from logictree.logic.core.index import CubeIndex
from logictree.logic.core.shared_terms import shared_terms
from logictree.logic.core.tiers import differing
from logictree.logic.core.widening import widened
from logictree.model.condition import set_bits
from logictree.runtime.budget import STEP_SHARE, OutOfBudgetError


class Change(NamedTuple):
    """A cube throughout which the first decider gives one answer and the second another."""

    cube: int
    first: int
    second: int


# Widening a change asks z3 many times, so a long list would hold up a verdict already known.
_LINKED_SHARE = 1 / 20


class Comparison:
    """Finds where two deciders, which share a solver, give different answers."""

    def __init__(self, first: Decider, second: Decider) -> None:
        self.first, self.second = first, second
        self.solver, self.circuit, self.space = first.solver, first.circuit, first.space
        self.changes: list[Change] = []
        """Those found so far. They may overlap."""

    def agree(self) -> bool:
        """Whether the deciders give the same answer on every row."""
        return next(self._parts(), None) is None

    def differs(self, cube: int) -> int:
        """A node that says, within the cube, where the answers differ."""
        theirs = self.second.outputs(cube)
        return differing(self.circuit, self.first.outputs(cube), theirs)

    def gather(self, most: int, seeds: Iterable[int] = ()) -> bool:
        """Whether `changes` covers every difference, once up to `most` are listed, seeds first.

        Once one is found, the rest of the list has only a share of the time limit.
        """
        fresh = (seed for seed in seeds if not _any_holds(self._near(seed), seed))
        budget, complete = self.solver.budget, False
        try:
            for part in chain(fresh, self._parts()):
                if len(self.changes) >= most:
                    break
                self.solver.budget.check()
                self.changes.append(self._change_at(part))
                if len(self.changes) == 1:
                    share = _LINKED_SHARE if self.space.links else STEP_SHARE
                    self.solver.budget = budget.share(share)
            else:
                complete = True
                self._drop_needless()
        except OutOfBudgetError:
            if not self.changes:
                raise
        finally:
            self.solver.budget = budget
        self.changes.sort(key=lambda change: self.space.cost(change.cube))
        return complete

    def _drop_needless(self) -> None:
        """Drop each change that the others cover between them, the longest first."""
        self.changes.sort(key=lambda change: self.space.cost(change.cube))
        cubes = [change.cube for change in self.changes]
        index = CubeIndex(self.space, cubes)
        kept = index.present
        for place, cube in reversed(list(enumerate(cubes))):
            if is_covered_by(index, cube, kept ^ 1 << place, self.solver):
                kept ^= 1 << place
        self.changes = [self.changes[place] for place in set_bits(kept)]

    def _change_at(self, part: int) -> Change:
        """The widest change around some row of a cube in which the answers differ."""
        deciders = self.first, self.second
        kept = [(each, answer) for each in deciders if (answer := each.plain_answer(part))]
        if len(kept) < len(deciders):
            corner = self.space.corner(part)
            kept = [(decider, decider.answer_at(corner)) for decider in deciders]
            if not all(decider.always(part, answer) for decider, answer in kept):
                part = corner
        return Change(widened(part, kept), kept[0][1], kept[1][1])

    def _near(self, cube: int) -> list[int]:
        """The cubes of the changes that share a row with a cube."""
        return self.space.meeting(cube, [change.cube for change in self.changes])

    def _unlisted(self, cube: int) -> list[int]:
        return [-self.circuit.cube(near) for near in self._near(cube)]

    def _parts(self) -> Iterator[int]:
        """Cubes in which the answers differ, until `changes` covers all of them."""
        shared, models = [], (self.first.model, self.second.model)
        if not any(model.is_partition for model in models):
            shared = shared_terms(*models, self.circuit)
            if max(len(model.terms) for model in models) - len(shared) > FEW_TERMS:
                self._find_partitions()
        for lead, other in ((self.first, self.second), (self.second, self.first)):
            if lead.model.is_partition:
                # Short paths first: if the list is cut off, it has the broadest changes.
                for leaf in sorted(lead.model.terms, key=lambda term: self.space.cost(term.cube)):
                    self.solver.budget.check()
                    yield from self._parts_of_leaf(leaf, other)
                return
        yield from self._parts_by_rule(shared)

    def _find_partitions(self) -> None:
        if partition := self.first.model.as_partition(self.solver.budget):
            self.first = Decider(partition, self.solver)
        if partition := self.second.model.as_partition(self.solver.budget):
            self.second = Decider(partition, self.solver)

    def _parts_of_leaf(self, leaf: Term, other: Decider) -> Iterator[int]:
        unlike, model = ~(1 << leaf.answer), other.model
        if other.by_leaves:
            rivals = model.meeting(leaf.cube) & model.rivals(leaf.answer)
            near = self._near(leaf.cube) if rivals else []
            for rival in set_bits(rivals):
                if not _any_holds(near, part := leaf.cube & model.terms[rival].cube):
                    yield part
                    near.append(self.changes[-1].cube)
            return
        with suppress(NeedsSolverError):
            yield from self._parts_of_cube(leaf.cube, other, leaf.answer)
            return
        while (found := other.find(leaf.cube, unlike, self._unlisted(leaf.cube))) is not None:
            yield found

    def _parts_of_cube(
        self, cube: int, other: Decider, answer: int, outside: int = 0, skipped: Iterable[int] = ()
    ) -> Iterator[int]:
        """Where a decider lacks an answer, apart from its terms `outside` and some other cubes."""
        listed = [*skipped, *self._near(cube)]
        for part in other.parts(cube, ~(1 << answer), outside=outside, listed=listed):
            yield part
            listed.append(self.changes[-1].cube)

    def _parts_by_rule(self, shared: list[tuple[int, int]]) -> Iterator[int]:
        """Cubes in which the models differ, sought in their unshared terms and their `else`s."""
        deciders, wide, whole = (self.first, self.second), [], self.space.everything
        for side, decider in enumerate(deciders):
            twins = {pair[side]: pair[1 - side] for pair in shared}
            for index, (cube, *_) in enumerate(decider.model.terms):
                if index in twins:
                    continue
                self.solver.budget.check()
                answer = self.first.plain_answer(cube)
                if answer is not None and answer == self.second.plain_answer(cube):
                    continue
                with suppress(NeedsSolverError):
                    yield from self._parts_of_term(decider, index, deciders[1 - side], twins)
                    continue
                if any(each.is_narrow(cube) for each in deciders):
                    yield from self._parts_where(cube, [decider.matches(index), self.differs(cube)])
                else:
                    wide.append(decider.matches(index))
        if wide:
            yield from self._parts_where(whole, [self.circuit.any_of(wide), self.differs(whole)])
        if self.first.model.otherwise != self.second.model.otherwise:
            every = (each.matches(i) for each in deciders for i in range(len(each.model.terms)))
            yield from self._parts_where(whole, [-self.circuit.any_of(every)])

    def _parts_of_term(
        self, own: Decider, index: int, other: Decider, twins: dict[int, int]
    ) -> Iterator[int]:
        """The rows that one term decides and that differ, or else a NeedsSolverError."""
        model, term = own.model, own.model.terms[index]
        near = model.meeting(term.cube)
        earlier = near & model.overriding(index)
        if term.rest or near & model.conflicting(index):
            raise NeedsSolverError
        if is_covered_by(model.index, term.cube, earlier & model.plain, self.solver):
            return
        if earlier & ~model.plain:
            raise NeedsSolverError
        outside = sum(1 << twins[at] for at in set_bits(earlier) if at in twins)
        skipped = [model.terms[at].cube for at in set_bits(earlier) if at not in twins]
        yield from self._parts_of_cube(term.cube, other, term.answer, outside, skipped)

    def _parts_where(self, cube: int, nodes: list[int]) -> Iterator[int]:
        while (found := self.solver.find([*nodes, *self._unlisted(cube)])) is not None:
            yield found


def _any_holds(cubes: list[int], part: int) -> bool:
    return any(cube & part == part for cube in cubes)
