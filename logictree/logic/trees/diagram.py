"""Reduced, ordered decision diagrams (Bryant, 1986), with many-valued nodes."""

from collections.abc import Callable, Iterable, Sequence

from logictree.logic.core.budget import CACHE_BYTES, Budget
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.space import Space, lowest
from logictree.logic.core.steps import Steps, run
from logictree.logic.core.tiers import Tiers
from logictree.logic.trees.node import Branches, Node, branching, by_first_cell

# A node, with its share of a search's answers; and the same for one remembered result.
_BYTES_A_NODE, _BYTES_A_RESULT = 900, 200


class Diagram:
    """Makes nodes that test attributes in the order of the space. Equal decisions are one node."""

    def __init__(self, space: Space, budget: Budget) -> None:
        self._space, self._budget = space, budget
        self.answers: dict[Node, int] = {}
        """For each node, a bit for each answer that it can give."""
        self._made: dict[object, Node] = {}
        self._results: dict[tuple[object, ...], Node] = {}
        self._cells: dict[tuple[Node, int], tuple[int, ...]] = {}
        self._bytes = 0

    def of_tree(self, root: Node, at_leaf: Callable[[int], Node] | None = None) -> Node:
        """The diagram of any tree, with each leaf replaced by `at_leaf` of its answer."""
        done: dict[Node, Node] = {}

        def converted(node: Node) -> Steps[Node]:
            if not node.branches:
                return (at_leaf or self._leaf)(node.answer)
            if node not in done:
                parts = []
                for _, child in node.branches:
                    parts.append((yield converted(child)))
                # Cells that cannot reach the test may take any branch.
                others = [literal for literal, _ in node.branches[1:]]
                literals = self._space.fields[node.place] - sum(others), *others
                done[node] = yield self._joined(node.place, literals, tuple(parts))
            return done[node]

        return run(converted(root))

    def of_rules(self, circuit: Circuit, tiers: Tiers) -> Node:
        """The diagram of rules with no gap and no conflict, where any first match decides."""
        no, yes = self._leaf(0), self._leaf(1)
        of_gate: dict[int, Node] = {}

        def choice(node: int, if_true: Node, if_false: Node) -> Node:
            parts = (if_false, if_true) if node > 0 else (if_true, if_false)
            return self.of_tree(of_gate[abs(node)], parts.__getitem__)

        for gate in circuit.cone(node for node, _, _ in tiers.rules):
            kind, inputs, place, literal, opposite = circuit.gates[gate]
            found, negated = (no, yes) if kind == "xor" else (yes, no)
            if kind == "test":
                found = self._node(place, [(literal, yes), (opposite, no)])
            # From the last attribute up, each input only adds nodes on top.
            for each in sorted(inputs, key=lambda each: -of_gate[abs(each)].place):
                if kind == "and":
                    found = choice(each, found, no)
                else:
                    found, negated = choice(each, negated, found), choice(each, found, negated)
            of_gate[gate] = found
        found = self._leaf(tiers.otherwise or tiers.rules[-1][2])
        for node, _, answer in reversed(tiers.rules):
            found = choice(node, self._leaf(answer), found)
        return found

    def _joined(
        self, place: int, literals: tuple[int, ...], parts: tuple[Node, ...]
    ) -> Steps[Node]:
        """The decision that follows each part where its literal holds."""
        if len(set(parts)) == 1:
            return parts[0]
        if (key := (literals, parts)) in self._results:
            return self._results[key]
        top = min([place, *(part.place for part in parts if part.branches)])
        ways = [self._ways(part, top) for part in parts]
        if top == place:
            branches = [
                (cells & literal, child)
                for literal, each in zip(literals, ways, strict=True)
                for cells, child in each
            ]
        else:
            branches = []
            for cell in self._refined([cells for cells, _ in each] for each in ways):
                below = tuple(next(to for cells, to in each if cells & cell) for each in ways)
                branches.append((cell, (yield self._joined(place, literals, below))))
        return self._remembered(key, top, branches)

    def _ways(self, node: Node, place: int) -> Branches:
        return node.branches if node.place == place else ((self._space.fields[place], node),)

    def given(self, node: Node, literal: int) -> Steps[Node]:
        """What is left of a decision once an attribute is known to pass a literal."""
        if not node.tested & literal:
            return node
        if (key := (node, literal)) in self._results:
            return self._results[key]
        if self._space.fields[node.place] & literal:
            branches = [(cells & literal, child) for cells, child in node.branches]
        else:
            branches = []
            for cells, child in node.branches:
                if child.tested & literal:
                    child = yield self.given(child, literal)
                branches.append((cells, child))
        return self._remembered(key, node.place, branches)

    def cells(self, node: Node, place: int) -> Steps[tuple[int, ...]]:
        """The groups of an attribute's cells that a decision tells apart, lowest first."""
        if node.place == place:
            return tuple(cells for cells, _ in node.branches)
        if (node, place) not in self._cells:
            partitions = set()
            for _, child in node.branches:
                if child.tested & self._space.fields[place]:
                    partitions.add((yield self.cells(child, place)))
            self._cells[node, place] = tuple(sorted(self._refined(partitions), key=lowest))
        return self._cells[node, place]

    def _refined(self, partitions: Iterable[Sequence[int]]) -> list[int]:
        """The coarsest partition that parts any two cells that one of these does."""
        groups = [-1]
        for partition in partitions:
            self._budget.spend(2 + len(groups) * len(partition) / 4)
            groups = [both for group in groups for part in partition if (both := group & part)]
        return groups

    def _leaf(self, answer: int) -> Node:
        if answer not in self._made:
            self._made[answer] = leaf = Node(answer)
            self.answers[leaf] = 1 << answer
        return self._made[answer]

    def _node(self, place: int, branches: Iterable[tuple[int, Node]]) -> Node:
        merged: dict[Node, int] = {}
        for cells, child in branches:
            if cells:
                merged[child] = merged.get(child, 0) | cells
        if len(merged) == 1:
            return next(iter(merged))
        ways = by_first_cell(zip(merged.values(), merged, strict=True))
        if (node := self._made.get(ways)) is None:
            self._bytes += _BYTES_A_NODE + len(ways) * (
                100 + self._space.everything.bit_length() // 7
            )
            if self._bytes > CACHE_BYTES:
                self._budget.stop("memory")
            node, answers = branching(self._space, place, ways), 0
            for child in merged:
                answers |= self.answers[child]
            self._made[ways], self.answers[node] = node, answers
        return node

    def _remembered(
        self, key: tuple[object, ...], place: int, ways: list[tuple[int, Node]]
    ) -> Node:
        self._budget.spend(20 + 2 * len(ways))
        if (len(self._results) + len(self._cells)) * _BYTES_A_RESULT > CACHE_BYTES // 4:
            self._results.clear()
            self._cells.clear()
        self._results[key] = node = self._node(place, ways)
        return node
