"""Reduced, ordered decision diagrams (Bryant, 1986), with many-valued nodes."""

from collections.abc import Sequence

from logictree.logic.budget import Budget
from logictree.logic.cubes import Space
from logictree.logic.paths import outcome_point
from logictree.logic.steps import Steps, run
from logictree.logic.to_tree.nodes import Node
from logictree.model.condition import Condition
from logictree.model.formula import Connective, fold
from logictree.model.tree import Model, Tree, branches


class Diagram:
    """Makes nodes that test attributes in the order of the space. Equal decisions are one node."""

    def __init__(self, space: Space, budget: Budget) -> None:
        self._space, self._budget = space, budget
        self._made: dict[object, Node] = {}
        self._results: dict[object, Node] = {}

    def of_model(self, model: Model) -> Node:
        """The diagram of a tree, or of rules that have no gap and no conflict."""
        if isinstance(model, Tree):
            return run(self._of_tree(model, 0))
        last = model.rules[-1].outcome if model.otherwise is None else model.otherwise
        node = self._leaf(outcome_point(model.schema, last))
        for rule in reversed(model.rules):
            outcome = self._leaf(outcome_point(model.schema, rule.outcome))
            test = fold(rule.formula, self._condition, self._compound)
            node = run(self._select(test, (node, outcome)))
        return node

    def _of_tree(self, tree: Tree, node: int) -> Steps[Node]:
        if not (ways := branches(tree, node)):
            return self._leaf(outcome_point(tree.schema, tree.nodes[node]["outcome"]))
        found: Node = yield self._of_tree(tree, ways[-1][0])
        for child, test in ways[-2::-1]:
            below = yield self._of_tree(tree, child)
            found = yield self._select(self._condition(test), (found, below))
        return found

    def _condition(self, test: Condition) -> Node:
        place, literal = self._space.literal(test)
        others = self._space.fields[place] ^ literal
        return self._node(place, [(others, self._leaf(0)), (literal, self._leaf(1))])

    def _compound(self, connective: Connective, parts: list[Node]) -> Node:
        no, yes = self._leaf(0), self._leaf(1)
        if connective == "implies":
            return run(self._select(parts[0], (yes, parts[1])))
        found = no if connective in ("or", "xor") else yes
        for part in sorted(parts, key=lambda part: -part.place):
            if connective in ("and", "or"):
                choices = (no, found) if connective == "and" else (found, yes)
            else:
                choices = found, run(self._select(found, (yes, no)))
            found = run(self._select(part, choices))
        return found

    def _select(self, test: Node, parts: tuple[Node, ...]) -> Steps[Node]:
        if not test.branches:
            return parts[int(test.outcome)]
        if parts[0] is parts[1]:
            return parts[0]
        if (key := (test, parts)) not in self._results:
            top = min(node.place for node in (test, *parts) if node.branches)
            groups: list[tuple[int, tuple[Node, ...]]] = [(self._space.fields[top], ())]
            for node in (test, *parts):
                ways = node.branches if node.place == top else ((-1, node),)
                self._budget.spend(5 + len(groups) * len(ways) / 4)
                groups = [(a & b, (*up, to)) for a, up in groups for b, to in ways if a & b]
            found = []
            for cells, below in groups:
                found.append((cells, (yield self._select(below[0], below[1:]))))
            self._results[key] = self._node(top, found)
        return self._results[key]

    def _leaf(self, outcome: float) -> Node:
        return self._made.setdefault(outcome, Node(-1, (), outcome, 1, 1, 0, 0))

    def _node(self, place: int, ways: Sequence[tuple[int, Node]]) -> Node:
        merged: dict[Node, int] = {}
        for cells, child in ways:
            if cells:
                merged[child] = merged.get(child, 0) | cells
        if len(merged) == 1:
            return next(iter(merged))
        key = tuple(sorted(((b, a) for a, b in merged.items()), key=lambda way: way[0] & -way[0]))
        size = 1 + sum(child.size for child in merged)
        return self._made.setdefault(key, Node(place, key, 0, 0, size, 0, 0))
