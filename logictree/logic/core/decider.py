"""Where, within a cube, a compiled model gives each answer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress

from logictree.logic.core.circuit import NEVER
from logictree.logic.core.compiled import Compiled
from logictree.logic.core.covering import NeedsSolverError, search_before
from logictree.logic.core.sat import Solver
from logictree.logic.core.tiers import REFUSED, Outputs, Tiers, WiredRule, matching
from logictree.model.condition import set_bits

# A circuit for just the terms near a cube must be this much smaller than the whole to repay.
_WORTH_NARROWING = 8
_FEW_TERMS = 4


class Decider:
    """Finds where a model gives which answer: by its index if it can, and else by the solver.

    Sets of answers are bit masks, so `~(1 << answer)` is "any other answer".
    """

    def __init__(self, model: Compiled, solver: Solver) -> None:
        self.model, self.solver = model, solver
        self.circuit, self.space = solver.circuit, solver.space
        self.by_leaves = model.is_partition and not self.space.links
        """Whether look-ups settle everything: each row is in one term, and each cube has a row."""
        self._matches: dict[int, int] = {}
        self._outputs: dict[int, Outputs] = {}
        self._last_live = -1, (0, False)

    def matches(self, number: int) -> int:
        """The node for "this term matches"."""
        if number not in self._matches:
            term, circuit = self.model.terms[number], self.circuit
            parts = [*circuit.tests(term.cube), *map(circuit.formula, term.rest)]
            self._matches[number] = circuit.all_of(parts)
        return self._matches[number]

    def wired(self, members: int) -> list[WiredRule]:
        """Some terms as rules of the circuit: each one's node, tier and answer."""
        terms = self.model.terms
        return [(self.matches(at), terms[at].tier, terms[at].answer) for at in set_bits(members)]

    def outputs(self, cube: int) -> Outputs:
        """For each answer that may occur, a node that says, within the cube, where it does."""
        model = self.model
        is_part = cube != self.space.everything and self.is_narrow(cube)
        live = self.live(cube)[0] if is_part else model.everything
        if live not in self._outputs:
            if model.is_partition:
                self._outputs[live] = matching(self.circuit, self.wired(live))
            else:
                self._outputs[live] = Tiers(self.wired(live), model.otherwise).outputs(self.circuit)
        return self._outputs[live]

    def is_narrow(self, cube: int) -> bool:
        """Whether so few terms bear on a cube that a circuit of just those is worth making."""
        model, (live, _) = self.model, self.live(cube)
        if live.bit_count() <= max(_FEW_TERMS, len(model.terms) // _WORTH_NARROWING):
            return True
        # With one answer among them, the solver need not prove again that no rival overlaps.
        rivals = model.rivals(model.first(live).answer)
        return bool(rivals) and not live & rivals

    def live(self, cube: int) -> tuple[int, bool]:
        """The terms that may decide a row of the cube, and whether their cubes cover it."""
        if cube != self._last_live[0]:
            self._last_live = cube, self._deciding(cube, self.model.meeting(cube))
        return self._last_live[1]

    def _deciding(self, cube: int, near: int) -> tuple[int, bool]:
        """What `live` gives, counting only the terms `near`, which all meet the cube."""
        model = self.model
        if model.is_partition:
            return near, True
        holder = model.index.first_around(cube, near & model.plain)
        return (near, False) if holder is None else (near & model.not_overridden_by(holder), True)

    def plain_answer(self, cube: int) -> int | None:
        """The one answer throughout a cube, if the terms' cubes alone show it."""
        model, (live, covered) = self.model, self.live(cube)
        answer = model.first(live).answer if covered else model.otherwise
        return None if live & model.rivals(answer) else answer

    def find(self, cube: int, wanted: int, also: Sequence[int] = ()) -> int | None:
        """A part of the cube in which the answer is a wanted one and the `also` nodes hold."""
        if not also:
            if self.by_leaves:
                leaves = self.model.meeting(cube) & self.model.giving(wanted)
                return self.model.first(leaves).cube & cube if leaves else None
            # Most often the first term that meets the cube settles it, if every cube has a row.
            model, near = self.model, 0 if self.space.links else self.model.meeting(cube)
            if near and not (term := model.terms[first := next(set_bits(near))]).rest:
                is_wanted, part = wanted >> term.answer & 1, term.cube & cube
                if (is_wanted or part == cube) and not near & model.conflicting(first):
                    return part if is_wanted else None
            with suppress(NeedsSolverError):
                return next(self.parts(cube, wanted), None)
        if (answer := self.plain_answer(cube)) is not None:
            if not wanted >> answer & 1:
                return None
            if not (also or self.space.links):
                return cube
        outputs, listed = self.outputs(cube), set_bits(wanted if wanted >= 0 else ~wanted)
        node = self.circuit.any_of(outputs.get(answer, NEVER) for answer in listed)
        return self.solver.find([node if wanted >= 0 else -node, *self.circuit.tests(cube), *also])

    def parts(
        self,
        cube: int,
        wanted: int,
        *,
        among: int | None = None,
        outside: int = 0,
        listed: Sequence[int] | None = None,
    ) -> Iterator[int]:
        """Cubes that hold the rows of a cube with a wanted answer, or else a NeedsSolverError.

        Only the terms `among` count, and the rows of the terms `outside` are left out. `listed`
        is as in `CubeSearch.parts`.
        """
        model = self.model
        if among is None:
            live, covered = self.live(cube)
        else:
            live, covered = self._deciding(cube, among & model.meeting(cube))
        hits = live & model.giving(wanted)
        misses, may_refuse = live ^ hits, wanted >> REFUSED & 1
        search = search_before(self.solver, model.index, live | outside)
        for number in set_bits(hits ^ hits & outside):
            term = model.terms[number]
            if model.is_partition:
                rivals = 0
            elif may_refuse:
                rivals = misses & model.overriding(number)
            else:
                rivals = live & model.not_overridden_by(number) & model.rivals(term.answer)
            if term.rest:
                raise NeedsSolverError
            yield from search.parts(term.cube & cube, rivals | outside, listed)
        if not covered and wanted >> model.otherwise & 1:
            rivals = misses if may_refuse else live & model.rivals(model.otherwise)
            yield from search.parts(cube, rivals | outside, listed)
        # A term with a rest was taken for its whole cube, and two misses may be in conflict.
        is_mixed = misses and misses & model.rivals(model.first(misses).answer)
        if search.used & ~model.plain or (may_refuse and is_mixed and not model.is_partition):
            raise NeedsSolverError

    def always(self, cube: int, answer: int) -> bool:
        """Whether every row of a cube gets this answer."""
        if self.by_leaves:
            return not self.model.meeting(cube) & self.model.rivals(answer)
        return self.find(cube, ~(1 << answer)) is None

    def answers_in(self, cube: int) -> list[int]:
        """Every answer that some row of the cube gets, in order."""
        seen = 0
        if self.by_leaves:
            return sorted({self.model.terms[at].answer for at in set_bits(self.live(cube)[0])})
        while (part := self.find(cube, ~seen)) is not None:
            seen |= 1 << self.answer_at(self.space.corner(part))
        return list(set_bits(seen))

    def answer_at(self, corner: int) -> int:
        """The answer in a cube that has one cell in every field."""
        if (answer := self.plain_answer(corner)) is not None:
            return answer
        outputs = self.outputs(corner)
        return next(compress(outputs, self.circuit.hold_at([*outputs.values()], corner)))
