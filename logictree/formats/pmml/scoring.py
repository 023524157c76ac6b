"""A TreeModel's scoring procedure, run on regions of rows in place of single rows.

Wherever a predicate is not the same throughout a region, the region is split and the tree gets
a node. So overlapping children, compound predicates and the missing-value strategies all come
out as plain tests on one attribute.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from logictree.formats.pmml.elements import choice, unsupported
from logictree.formats.pmml.fields import Field
from logictree.formats.pmml.predicates import Predicate, predicate_of, truth_in
from logictree.model.condition import Condition
from logictree.model.tree import Region, possible_values
from logictree.runtime.errors import ModelError

_MISSING_STRATEGIES = ("none", "lastPrediction", "nullPrediction", "defaultChild")
_NO_CHILD_STRATEGIES = ("returnNullPrediction", "returnLastPrediction")


@dataclass(eq=False)
class Node:
    element: Element
    predicate: Predicate
    children: "list[Node]" = field(default_factory=list)


class Place(NamedTuple):
    """Rows that have entered `node` and are about to try its child number `tried`.

    With `tried` None they stop at the node, and with `node` None they get no prediction.
    """

    node: Node | None
    tried: int | None


_NO_PREDICTION = Place(None, None)


class Scoring:
    """Moves regions of rows through a TreeModel's Nodes, from the place `start`."""

    def __init__(self, model: Element, fields: Mapping[str, Field]) -> None:
        self._on_unknown = choice(model, "missingValueStrategy", _MISSING_STRATEGIES, "none")
        self._on_no_child = choice(
            model, "noTrueChildStrategy", _NO_CHILD_STRATEGIES, "returnNullPrediction"
        )
        # The model stands above the root, whose predicate need not be True.
        top = Node(model, True)
        self.start, pending = Place(top, 0), [top]
        while pending:
            node = pending.pop()
            for embedded in ("Regression", "DecisionTree"):
                if node.element.find(embedded) is not None:
                    raise unsupported(f"a {embedded} model inside a Node")
            elements = node.element.findall("Node")
            node.children = [Node(element, predicate_of(element, fields)) for element in elements]
            pending += node.children

    def next_split(self, place: Place, region: Region) -> tuple[Place, list[tuple[Place, Any]]]:
        """The last place that all the region's rows reach, and the branches that leave it."""
        ways = self._ways(place, region)
        while len(ways) == 1:
            place = ways[0][0]
            ways = self._ways(place, region)
        return place, ways

    def _ways(self, place: Place, region: Region) -> list[tuple[Place, Any]]:
        """The next places, each with its condition on one attribute; none if the rows stop."""
        if place.tried is None:
            return []
        onward, test = self._advance(place, region)
        if test is None:
            return [(onward, None)]
        name, ways = test.attribute.name, []
        ends: dict[Place, Condition] = {}
        parts = [(onward, possible_values(region, test))]
        while parts:
            start, cells = parts.pop()
            onward, test = self._advance(start, {**region, name: cells})
            if test is None:
                ends[onward] = ends[onward] | cells if onward in ends else cells
            elif test.attribute.name == name:
                parts += [(onward, cells - test), (onward, cells & test)]
            else:
                ways.append((onward, cells))
        return [*ends.items(), *ways]

    def _advance(self, place: Place, region: Region) -> tuple[Place, Condition | None]:
        """Try a node's children in turn, until the rows leave it or must be split by a test."""
        node = place.node
        assert node is not None
        if not node.children:
            return self._stop(node), None
        for tried in range(place.tried or 0, len(node.children)):
            truth = truth_in(region, node.children[tried].predicate)
            if isinstance(truth, Condition):
                return Place(node, tried), truth
            if truth:
                return Place(node.children[tried], 0), None
            if truth is None and self._on_unknown != "none":
                return self._after_unknown(node), None
        keeps_last = self._on_no_child == "returnLastPrediction" and "score" in node.element.attrib
        return (self._stop(node) if keeps_last else _NO_PREDICTION), None

    def _after_unknown(self, node: Node) -> Place:
        """Where the missingValueStrategy sends rows for which a child's predicate is UNKNOWN."""
        if self._on_unknown == "lastPrediction":
            return self._stop(node)
        wanted = node.element.get("defaultChild")
        if self._on_unknown == "nullPrediction" or wanted is None:
            return _NO_PREDICTION
        for child in node.children:
            if child.element.get("id") == wanted:
                return Place(child, 0)
        raise ModelError(f'the defaultChild "{wanted}" is not the id of a child of its Node.')

    def _stop(self, node: Node) -> Place:
        """The place of rows that end at a node, which is no prediction if it has no score."""
        has_score = "score" in node.element.attrib or node.element.findall("ScoreDistribution")
        return Place(node, None) if has_score else _NO_PREDICTION
