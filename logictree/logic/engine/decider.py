"""Questions about what a model answers within a box."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from logictree.logic.engine.circuit import ALWAYS, NEVER
from logictree.logic.engine.entries import REFUSED, Entries
from logictree.logic.engine.solver import Solver
from logictree.logic.engine.space import Box, meet
from logictree.model.condition import set_bits

# A circuit for just the entries near a box must be this much smaller than the whole to repay.
_WORTH_NARROWING = 8
_FEW_ENTRIES = 4


class Decider:
    """Sets of answers are bit masks, so `~(1 << answer)` is "any other answer"."""

    def __init__(self, entries: Entries, solver: Solver) -> None:
        self.entries, self.solver = entries, solver
        self.circuit, self.space = solver.circuit, solver.space
        self._matches: dict[int, int] = {}
        self._outputs: dict[int, dict[int, int]] = {}

    def matches(self, index: int) -> int:
        """The node for "this entry matches"."""
        if index not in self._matches:
            entry, circuit = self.entries.items[index], self.circuit
            parts = [*circuit.tests(entry.box), *map(circuit.formula, entry.rest)]
            self._matches[index] = circuit.all_of(parts)
        return self._matches[index]

    def outputs(self, box: Box) -> dict[int, int]:
        """For each answer that may occur, a node that says, within the box, where it does."""
        live = self.live(box)[0] if self.is_narrow(box) else self.entries.everything
        if live not in self._outputs:
            self._outputs[live] = self._wire(live)
        return self._outputs[live]

    def is_narrow(self, box: Box) -> bool:
        """Whether the entries that bear on a box are simple enough for a circuit of their own."""
        entries, (live, _) = self.entries, self.live(box)
        if live.bit_count() <= max(_FEW_ENTRIES, len(entries.items) // _WORTH_NARROWING):
            return True
        # With one answer among them, the solver need not prove again that no rival overlaps.
        alike = entries.giving(1 << entries.first(live).answer)
        return alike != entries.everything and not live & ~alike

    def _wire(self, live: int) -> dict[int, int]:
        circuit, items = self.circuit, self.entries.items
        ways: defaultdict[int, list[int]] = defaultdict(list)
        reached = ALWAYS
        for _, tier in groupby(set_bits(live), key=lambda index: items[index].tier):
            by_answer: defaultdict[int, list[int]] = defaultdict(list)
            for index in tier:
                by_answer[items[index].answer].append(self.matches(index))
            fires = {answer: circuit.any_of(nodes) for answer, nodes in by_answer.items()}
            some, clash = NEVER, NEVER
            if not self.entries.is_partition:
                for node in fires.values():
                    clash = circuit.any_of([clash, circuit.all_of([some, node])])
                    some = circuit.any_of([some, node])
            for answer, node in fires.items():
                ways[answer].append(circuit.all_of([reached, -clash, node]))
            ways[REFUSED].append(circuit.all_of([reached, clash]))
            reached = circuit.all_of([reached, -some])
        if not self.entries.is_partition:
            ways[self.entries.otherwise].append(reached)
        return {answer: circuit.any_of(nodes) for answer, nodes in ways.items()}

    def gives(self, box: Box, wanted: int) -> int:
        """A node that says, within the box, where the answer is a wanted one."""
        outputs, listed = self.outputs(box), set_bits(wanted if wanted >= 0 else ~wanted)
        node = self.circuit.any_of(outputs.get(answer, NEVER) for answer in listed)
        return node if wanted >= 0 else -node

    def live(self, box: Box) -> tuple[int, bool]:
        """The entries that may decide a row of the box, and whether they plainly cover it."""
        entries = self.entries
        live = entries.overlapping(box)
        if entries.is_partition or not live:
            return live, entries.is_partition
        holder = entries.first_holding(box, live)
        return (live & entries.up_to(holder.tier), True) if holder else (live, False)

    def plain_answer(self, box: Box) -> int | None:
        """The one answer throughout a box, if the entries' boxes alone show it."""
        entries, (live, covered) = self.entries, self.live(box)
        answer = entries.first(live).answer if covered else entries.otherwise
        return None if live & ~entries.giving(1 << answer) else answer

    def find(self, box: Box, wanted: int, also: Sequence[int] = ()) -> Box | None:
        """A part of the box in which the answer is a wanted one and the `also` nodes hold."""
        entries = self.entries
        if not also and (part := self._plain_part(box, wanted)) is not None:
            return part
        if entries.is_partition and not also:
            return None
        if (answer := self.plain_answer(box)) is not None:
            if not wanted >> answer & 1:
                return None
            if not also:
                return box
        return self.solver.find([self.gives(box, wanted), *self.circuit.tests(box), *also])

    def _plain_part(self, box: Box, wanted: int) -> Box | None:
        """A part that one entry plainly takes, with a wanted answer."""
        entries = self.entries
        live = entries.overlapping(box)
        if not (hits := live & entries.giving(wanted) & entries.plain):
            return None
        entry = entries.first(hits)
        part = meet(box, entry.box)
        if entries.is_partition:
            return part
        rivals = live & entries.up_to(entry.tier) & ~entries.giving(1 << entry.answer)
        return None if rivals and rivals & entries.overlapping(part) else part

    def always(self, box: Box, answer: int) -> bool:
        entries = self.entries
        if entries.is_partition:
            return not entries.overlapping(box) & ~entries.giving(1 << answer)
        return self.find(box, ~(1 << answer)) is None

    def answers_in(self, box: Box) -> list[int]:
        """Every answer that some row of the box gets, in order."""
        entries, seen = self.entries, 0
        if entries.is_partition:
            return sorted(
                {entries.items[leaf].answer for leaf in set_bits(entries.overlapping(box))}
            )
        while (part := self.find(box, ~seen)) is not None:
            seen |= 1 << self.answer_at(self.space.corner(part))
        return list(set_bits(seen))

    def answer_at(self, corner: Box) -> int:
        """The answer in a box that has one cell on every axis."""
        if (answer := self.plain_answer(corner)) is not None:
            return answer
        outputs = self.outputs(corner)
        held = self.circuit.evaluate(
            list(outputs.values()), lambda name, mask: bool(corner[name] & mask)
        )
        return next(answer for answer, rows in zip(outputs, held, strict=True) if rows & 1)
