"""Reduced, ordered decision diagrams (Bryant, 1986), with many-valued nodes."""

from collections.abc import Iterable

from logictree.logic.core.circuit import Circuit
from logictree.logic.core.space import Space, lowest
from logictree.logic.core.tiers import REFUSED, UNREACHED, Tiers
from logictree.logic.trees.node import Branches, Node, branching, by_first_cell
from logictree.runtime.budget import CACHE_BYTES, Budget
from logictree.runtime.trampoline import Recursion, run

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
        self._no, self._yes = self._leaf(0), self._leaf(1)

    def of_tree(self, root: Node) -> Node:
        """The diagram of a tree that tests attributes in any order."""

        def converted(node: Node) -> Recursion[Node]:
            if not node.branches:
                return self._leaf(node.answer)
            cases, last = [], node.branches[-1][0]
            for literal, child in node.branches:
                condition = self._yes if literal == last else self._test(node.place, literal)
                cases.append((condition, (yield converted(child))))
            return (yield from self._first_match(cases))

        return run(converted(root))

    def of_rules(self, circuit: Circuit, tiers: Tiers) -> Node:
        """The diagram of rules with no conflict, where any first match decides."""
        no, yes, of_gate = self._no, self._yes, dict[int, Node]()

        def choice(node: int, if_true: Node, if_false: Node) -> Node:
            parts = (if_true, if_false) if node > 0 else (if_false, if_true)
            return run(self._choice(of_gate[abs(node)], *parts))

        for gate in circuit.cone(node for node, _, _ in tiers.rules):
            kind, inputs, place, literal, _ = circuit.gates[gate]
            if kind == "test":
                found = self._test(place, literal)
            elif kind == "score":
                found = choice(inputs[0], *(choice(each, yes, no) for each in inputs[1:]))
            else:
                found, negated = (no, yes) if kind == "xor" else (yes, no)
                # From the last attribute up, each input only adds nodes on top.
                for each in sorted(inputs, key=lambda each: -of_gate[abs(each)].place):
                    if kind == "and":
                        found = choice(each, found, no)
                    else:
                        found, negated = choice(each, negated, found), choice(each, found, negated)
            of_gate[gate] = found
        cases = [(choice(node, yes, no), self._leaf(answer)) for node, _, answer in tiers.rules]
        if tiers.otherwise != UNREACHED:
            cases.append((yes, self._leaf(tiers.otherwise)))
        return run(self._first_match(cases)) if cases else self._leaf(REFUSED)

    def _test(self, place: int, literal: int) -> Node:
        others = self._space.fields[place] ^ literal
        return self.split(place, [(literal, self._yes), (others, self._no)])

    def _first_match(self, cases: list[tuple[Node, Node]]) -> Recursion[Node]:
        """The decision of the first case whose condition holds. On every row, one must.

        Joining neighbours in pairs keeps a long list from costing the square of its length.
        """
        while len(cases) > 1:
            joined = []
            for (first, then), (second, otherwise) in zip(cases[::2], cases[1::2], strict=False):
                either = yield self._choice(first, self._yes, second)
                joined.append((either, (yield self._choice(first, then, otherwise))))
            cases = [*joined, *cases[2 * len(joined) :]]
        return cases[0][1]

    def _choice(self, condition: Node, if_true: Node, if_false: Node) -> Recursion[Node]:
        """The diagram of `if condition then if_true else if_false`, the basic step of BDDs."""
        if condition is self._yes or if_true is if_false:
            return if_true
        if condition is self._no:
            return if_false
        if if_true is self._yes and if_false is self._no:
            return condition
        if (key := (condition, if_true, if_false)) in self._results:
            return self._results[key]
        top, branches = min([part.place for part in key if part.branches]), []
        trues, falses = self._ways(if_true, top), self._ways(if_false, top)
        for cells, rest in self._ways(condition, top):
            if not rest.branches:
                branches += [(cells & own, to) for own, to in (trues if rest.answer else falses)]
                continue
            self._budget.spend(len(trues) * len(falses) / 4)
            for true_cells, true in trues:
                for false_cells, false in falses if cells & true_cells else ():
                    if common := cells & true_cells & false_cells:
                        branches.append((common, (yield self._choice(rest, true, false))))
        return self._remembered(key, top, branches)

    def _ways(self, node: Node, place: int) -> Branches:
        """A node's branches on an attribute, or one branch to itself if it does not test that."""
        return node.branches if node.place == place else ((self._space.fields[place], node),)

    def given(self, node: Node, literal: int) -> Recursion[Node]:
        """The diagram that remains once an attribute is known to pass a literal."""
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

    def cells(self, node: Node, place: int) -> Recursion[tuple[int, ...]]:
        """The groups of an attribute's cells that a decision tells apart, lowest first."""
        if node.place == place:
            return tuple(cells for cells, _ in node.branches)
        if (node, place) not in self._cells:
            groups = [-1]
            for _, child in node.branches:
                if child.tested & self._space.fields[place]:
                    parts = yield self.cells(child, place)
                    self._budget.spend(2 + len(groups) * len(parts) / 4)
                    groups = [both for group in groups for part in parts if (both := group & part)]
            self._cells[node, place] = tuple(sorted(groups, key=lowest))
        return self._cells[node, place]

    def _leaf(self, answer: int) -> Node:
        if answer not in self._made:
            self._made[answer] = leaf = Node(answer)
            self.answers[leaf] = 1 << answer
        return self._made[answer]

    def split(self, place: int, branches: Iterable[tuple[int, Node]]) -> Node:
        """The one node with these branches, or their one subtree if they all have the same."""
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
        """The node with these branches, which is also cached under `key`."""
        self._budget.spend(50 + 5 * len(ways))
        if (len(self._results) + len(self._cells)) * _BYTES_A_RESULT > CACHE_BYTES // 4:
            self._results.clear()
            self._cells.clear()
        self._results[key] = node = self.split(place, ways)
        return node
