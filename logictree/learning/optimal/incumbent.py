"""The incumbent: the best tree so far, whose subtrees the search replaces one at a time."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logictree.learning.attributes import midpoint, vote, without_untested_values
from logictree.learning.optimal.bitsets import EACH_VALUE, LEAF, Feature, Indices, Plan, packed
from logictree.learning.optimal.kernels import ERROR
from logictree.model.columns import Examples
from logictree.model.condition import Condition, SetCondition, anything, is_missing, within
from logictree.model.schema import Schema
from logictree.model.tree import Region, Tree, build_tree, edges_in, narrowed, node_depths


class _Node(NamedTuple):
    depth: int
    arrival: Condition | None
    labels: Mapping[str, Any]


class Subproblem(NamedTuple):
    """A node's number in preorder, with the table's rows and the region that reach it."""

    node: int
    depth: int
    rows: Indices
    region: Region


class Incumbent:
    """A tree as a preorder list. One assignment replaces a subtree, so Ctrl-C cannot tear it."""

    def __init__(self, examples: Examples, schema: Schema) -> None:
        self.schema, self._examples = schema, examples
        self._nodes = self._nodes_of_plan(self.root, None, LEAF, [])

    def adopt_if_better(self, tree: Tree) -> None:
        arrivals = [None, *(condition for _, condition in edges_in(tree))]
        nodes = list(map(_Node, node_depths(tree), arrivals, tree.nodes.values()))
        self._nodes = min(self._nodes, nodes, key=_cost)

    @property
    def root(self) -> Subproblem:
        return Subproblem(0, 0, np.arange(self._examples.rows), {})

    def cost(self, node: int = 0) -> int:
        """The errors of the subtree at a node times `ERROR`, plus its leaves."""
        return _cost(self._nodes[node : self._end(node)])

    def children(self, subproblem: Subproblem) -> Iterator[Subproblem]:
        """Each child, found only when asked for, so that earlier ones may be replaced meanwhile."""
        child = subproblem.node + 1
        while child < len(self._nodes) and self._nodes[child].depth > subproblem.depth:
            test = self._nodes[child].arrival
            assert test is not None
            rows = subproblem.rows[test.matches(self._points(test.attribute.name, subproblem.rows))]
            yield Subproblem(child, subproblem.depth + 1, rows, narrowed(subproblem.region, test))
            child = self._end(child)

    def replace(self, subproblem: Subproblem, plan: Plan, features: list[Feature]) -> None:
        """Put a plan's tree in the place of the subtree at a subproblem."""
        subtree = self._nodes_of_plan(
            subproblem, self._nodes[subproblem.node].arrival, plan, features
        )
        self._nodes[subproblem.node : self._end(subproblem.node)] = subtree

    def _nodes_of_plan(
        self, subproblem: Subproblem, arrival: Condition | None, plan: Plan, features: list[Feature]
    ) -> list[_Node]:
        """The nodes of a plan's tree in preorder, with the counts of the subproblem's rows."""
        nodes, classes = [], self.schema.classes
        pending = [(plan, subproblem, arrival, 0)]
        while pending:
            plan, at, arrival, winner = pending.pop()
            answers = self._examples.target.cells[at.rows].astype(np.intp)
            counts = np.bincount(answers, minlength=len(classes))
            winner = int(vote(counts)) if len(answers) else winner
            labels: dict[str, Any] = {"outcome": classes[winner]}
            if plan.below:
                feature = features[plan.feature]
                labels = {"attribute": feature.attribute.name}
                ways = _branches(feature, plan, feature.codes_of(at.rows), at.region)
                for test, taken, below in reversed(ways):
                    child = Subproblem(-1, at.depth + 1, at.rows[taken], narrowed(at.region, test))
                    pending.append((below, child, test, winner))
            labels |= {"rows": len(answers), "counts": tuple(counts.tolist())}
            nodes.append(_Node(at.depth, arrival, labels))
        return nodes

    def tree(self, learning: Mapping[str, Any]) -> Tree:
        path: list[int] = []
        edges = []
        for number, node in enumerate(self._nodes):
            path[node.depth :] = [number]
            if node.arrival is not None:
                edges.append((path[-2], node.arrival))
        schema = without_untested_values(self.schema, {test.attribute.name for _, test in edges})
        return build_tree(schema, [node.labels for node in self._nodes], edges, learning)

    def _end(self, node: int) -> int:
        """The index just past the subtree at a node."""
        nodes, end = self._nodes, node + 1
        while end < len(nodes) and nodes[end].depth > nodes[node].depth:
            end += 1
        return end

    def _points(self, name: str, rows: Indices) -> NDArray[np.float64]:
        cells = self._examples.inputs[name].cells[rows]
        is_ordered = self.schema[name].is_ordered
        return np.asarray(cells if is_ordered else np.where(cells < 0, np.nan, cells), dtype=float)


def _cost(nodes: list[_Node]) -> int:
    leaves = (node.labels for node in nodes if "outcome" in node.labels)
    return sum((leaf["rows"] - max(leaf["counts"])) * ERROR + 1 for leaf in leaves)


def _branches(
    feature: Feature, plan: Plan, codes: Indices, region: Region
) -> list[tuple[Condition, NDArray[np.bool_], Plan]]:
    """Each branch's condition, which of the node's `codes` take it, and the plan under it."""
    attribute = feature.attribute
    sides = feature.sides(plan.choice)[codes]
    tests: list[Condition]
    if not feature.is_ordered and plan.choice == EACH_VALUE:
        tests = [SetCondition(attribute, False, 1 << code) for code in range(feature.width)]
        if attribute.nullable:
            tests.append(is_missing(attribute))
        order = list(range(len(tests)))
    else:
        possible = region.get(attribute.name) or anything(attribute)
        # The side with the lowest value comes first, and missing counts as the highest.
        first = int(sides[np.argmin(codes % (feature.width + 1))])
        test = _first_test(feature, codes[sides == first], codes[sides != first])
        if feature.is_ordered:  # A threshold does not repeat the bounds above it.
            possible = anything(attribute).with_missing(possible.missing)
        tests = [possible & test, possible - test]
        order = [first, 1 - first]
    return [
        (test, sides == side, plan.below[side]) for test, side in zip(tests, order, strict=True)
    ]


def _first_test(feature: Feature, first: Indices, second: Indices) -> Condition:
    """The first branch's test, given each side's codes. Other values join the larger side."""
    attribute, is_greater = feature.attribute, len(first) >= len(second)
    missing = bool(first.min() < 0 or (second.min() >= 0 and is_greater))
    if not feature.is_ordered:
        members = np.full(feature.width + 1, is_greater)
        members[first], members[second] = True, False
        return SetCondition(attribute, False, packed(members[:-1])).with_missing(missing)
    above = second[second >= 0]
    if len(above) == 0:
        return ~is_missing(attribute)
    cut = midpoint(attribute, feature.points[first.max()], feature.points[above.min()])
    return within(attribute, [(-math.inf, cut)], missing)
