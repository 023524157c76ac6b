"""The rows of a table as cells, and what a decider answers on them."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from logictree.logic.engine.circuit import Circuit
from logictree.logic.engine.decider import Decider
from logictree.logic.engine.space import flags

# Every gate holds a bit for each row of a block.
_BLOCK = 1 << 16


class Rows:
    """Each row's cell on some axes."""

    def __init__(self, cells: dict[str, NDArray[np.intp]], count: int) -> None:
        self.cells, self.count = cells, count

    def take(self, chosen: NDArray[np.intp]) -> "Rows":
        return Rows({name: cells[chosen] for name, cells in self.cells.items()}, len(chosen))

    def answers(self, decider: Decider) -> NDArray[np.intp]:
        outputs, found = decider.outputs({}), np.zeros(self.count, dtype=np.intp)
        for block, held in self._evaluated(decider.circuit, list(outputs.values())):
            for answer, rows in zip(outputs, held, strict=True):
                found[block][flags(rows, len(found[block]))] = answer
        return found

    def counts(self, circuit: Circuit, nodes: Sequence[int]) -> list[int]:
        """On how many rows each node holds."""
        totals = [0] * len(nodes)
        for _, held in self._evaluated(circuit, list(nodes)):
            totals = [total + rows.bit_count() for total, rows in zip(totals, held, strict=True)]
        return totals

    def _evaluated(self, circuit: Circuit, nodes: list[int]) -> Iterator[tuple[slice, list[int]]]:
        for start in range(0, self.count, _BLOCK):
            block = slice(start, min(start + _BLOCK, self.count))

            def passing(name: str, mask: int, block: slice = block) -> int:
                passes = flags(mask, circuit.space[name].full.bit_length())
                packed = np.packbits(passes.take(self.cells[name][block]), bitorder="little")
                return int.from_bytes(packed.tobytes(), "little")

            every_row = (1 << block.stop - start) - 1
            yield block, [rows & every_row for rows in circuit.evaluate(nodes, passing)]
