"""Forests and boosted trees, as a score.

A tree's leaves are mutually exclusive terms, each worth some points. An ensemble adds up the points
of the leaves that a row reaches, and a link function turns the totals into an outcome. Totals are
doubles, added in the order of the trees as the libraries add them, so that ties fall as theirs do.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.condition import Condition, RangeCondition, SetCondition, bit_array
from logictree.model.formula import all_of
from logictree.model.results import html_of
from logictree.model.rules import Origin, Rule, RuleSet
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.tree import Expansion, Region, Tree, narrowed, possible_values, unfold_tree
from logictree.model.values import Category, Outcome, name_text, plain_text
from logictree.runtime.errors import LimitError, OptionError, counted, require_number
from logictree.runtime.kernels import inlined_kernel, kernel, runner
from logictree.runtime.phrases import Option, Phrase

LEAF = -1
MAX_RULES = 2_000
"""The most rules that an ensemble is multiplied out to."""
_MAX_STEPS = 30_000
_BLOCK = 1024

Doubles: TypeAlias = NDArray[np.float64]
Function: TypeAlias = Literal["identity", "exp", "logistic", "softmax"]

USE_A_PART = Phrase(
    "Learn one readable tree from its answers with {}, or take one of its trees with {}.",
    Option("imitate"),
    Option("tree"),
)


class Member(NamedTuple):
    """One tree, as arrays over its nodes. The root is node 0."""

    test: NDArray[np.int32]
    """The index of the ensemble's test that sends a row `left`, or LEAF."""
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    points: Doubles
    """For each leaf, what it adds to the total `first` and to any that follow."""
    first: int = 0
    rows: NDArray[np.int64] | None = None
    """How many training rows reached each node, if the library says."""


@dataclass(frozen=True)
class Link:
    """How totals become an outcome: each is divided by `divisor`, then put through `function`."""

    function: Function
    classes: tuple[Category, ...] = ()
    """In the order of the totals; the greatest wins, and of equals the first. None for a number."""
    divisor: float = 1.0
    threshold: float = 0.0
    """With `logistic`, two classes share one total, and the second wins from this value up."""

    def values(self, totals: Doubles) -> Doubles:
        """For each row of totals, its one number or the probability of each of `classes`."""
        with np.errstate(over="ignore"):
            scores = totals / self.divisor
            if self.function == "exp":
                return np.exp(scores)
            if self.function == "logistic":
                chance = 1 / (1 + np.exp(-scores))
                return np.hstack([1 - chance, chance]) if self.classes else chance
        if self.function == "softmax":
            odds: Doubles = np.exp(scores - scores.max(axis=1, keepdims=True))
            return np.asarray(odds / odds.sum(axis=1, keepdims=True))
        return scores

    def winners(self, totals: Doubles) -> NDArray[np.intp]:
        """For each row of totals, the index of its class in `classes`."""
        if self.function == "logistic":
            return (totals[:, 0] >= self.threshold).astype(np.intp)
        return np.asarray(np.argmax(totals / self.divisor, axis=1))


class Ensemble(RuleSet):
    """A RuleSet that is held as a sum of trees. Its rules are worked out only when asked for.

    There is a rule for each combination of leaves that some row reaches, so all but the smallest
    ensembles have too many. Whatever reads `rules` is then refused.
    """

    def __new__(cls, *_parts: Any, **fields: Any) -> Any:
        # dataclasses.replace calls the class with a RuleSet's fields, the exact rules among them.
        return RuleSet(**fields) if "rules" in fields else super().__new__(cls)

    def __init__(
        self,
        schema: Schema,
        tests: Sequence[Condition],
        members: Sequence[Member],
        base: Sequence[float],
        link: Link,
    ) -> None:
        object.__setattr__(self, "schema", schema)
        object.__setattr__(self, "origin", Origin())  # It has no names or comments to look for.
        self.tests, self.members, self.link = tuple(tests), tuple(members), link
        self.base = tuple(map(float, base))
        """Each total before any tree adds to it."""

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        regions, totals = zip(*self._leaf_combinations(), strict=True)
        outcomes = self.outcomes_of(np.array(totals))
        return tuple(
            Rule(all_of(region.values()), self.schema.outcome(self.schema.target.value_at(point)))
            for region, point in zip(regions, outcomes.tolist(), strict=True)
        )

    @property
    def tested(self) -> list[str]:
        return list(self._tested)

    @cached_property
    def _tested(self) -> tuple[str, ...]:
        names = {test.attribute.name for test in self.tests}
        return tuple(name for name in self.schema if name in names)

    @property
    def leaf_count(self) -> int:
        return sum(int((member.test != LEAF).sum()) + 1 for member in self.members)

    def require_at_most(self, leaves: int, purpose: str) -> None:
        """Refuse a model that has more leaves than some use of it can take."""
        if self.leaf_count > leaves:
            cause = (
                f"The model has {self.leaf_count:,} leaves; the limit for {purpose} is {leaves:,}."
            )
            raise LimitError(cause, USE_A_PART)

    def totals(self, points: Mapping[str, Doubles], rows: int) -> Doubles:
        """Each row's totals, given each tested attribute's column of points."""
        routes, totals = self._routes, np.tile(np.array(self.base), (rows, 1))
        depth = math.log2(len(routes.test) / len(self.members)) + 1
        add_points = runner(_add_points, steps=3 * rows * len(self.members) * depth)
        for start in range(0, rows, _BLOCK):
            part = totals[start : start + _BLOCK]
            block = np.empty((len(part), len(self._tested)))
            for place, name in enumerate(self._tested):
                block[:, place] = points[name][start : start + _BLOCK]
            add_points(routes, block, part, np.empty((2, len(part)), dtype=np.uint32))
        return totals

    def outcomes_of(self, totals: Doubles) -> Doubles:
        """Each row's outcome as a point of the target: a class's index, or the number itself."""
        if self.schema.is_regression:
            return self.link.values(totals)[:, 0]
        places = [self.schema.target.index_of(each) for each in self.link.classes]
        return np.array(places, dtype=np.float64)[self.link.winners(totals)]

    def probabilities_of(self, totals: Doubles) -> Doubles:
        """Each row's probability of each class, in the order of `schema.classes`."""
        shares = np.zeros((len(totals), len(self.schema.classes)))
        places = [self.schema.target.index_of(each) or 0 for each in self.link.classes]
        shares[:, places] = self.link.values(totals)
        return shares

    def restated(
        self,
        schema: Schema,
        restate: Callable[[Condition], Condition],
        rename: Mapping[Outcome, Any] | None = None,
    ) -> "Ensemble":
        """The same sum under another schema, with each test restated and any classes renamed."""
        classes = tuple((rename or {}).get(each, each) for each in self.link.classes)
        tests = [restate(test) for test in self.tests]
        return Ensemble(schema, tests, self.members, self.base, replace(self.link, classes=classes))

    def with_names_of(self, other: Schema) -> "Ensemble":
        """The model with LightGBM's `loan_size` renamed to `loan size`, if the other has that."""
        spaced = {name.replace(" ", "_"): name for name in other if name not in self.schema}
        renamed = {
            name: replace(own, name=spaced[name]) if name in spaced and name not in other else own
            for name, own in self.schema.items()
        }
        if list(renamed) == [each.name for each in renamed.values()]:
            return self
        schema = replace(self.schema, attributes=tuple(renamed.values()))
        return self.restated(
            schema, lambda test: replace(test, attribute=renamed[test.attribute.name])
        )

    def tree(self, index: int) -> Tree:
        """One of the trees, counted from 0. A booster's tree gives points, and not classes."""
        require_tree_index(index, len(self.members))
        member, link = self.members[index], self.link
        labels: list[dict[str, Any]] = [{} for _ in member.test]
        if member.rows is not None:
            labels = [{"rows": rows} for rows in member.rows.tolist()]
        if link.classes and link.function == "identity":
            shares = self.probabilities_of(member.points * link.divisor)
            for leaf in np.flatnonzero(member.test == LEAF).tolist():
                labels[leaf]["probabilities"] = tuple(shares[leaf].tolist())
            votes = [link.classes[best] for best in member.points.argmax(axis=1)]
            return self.member_tree(member, self.schema, votes, labels)
        name = self.schema.target.name
        if link.classes:
            name = plain_text(link.classes[-1 if link.function == "logistic" else member.first])
        if link.classes or link.divisor == 1:
            name = f"score({name})"
        schema = Schema(self.schema.attributes, Attribute(unused_name(name, self.schema), "number"))
        return self.member_tree(member, schema, member.points[:, 0].tolist(), labels)

    def member_tree(
        self,
        member: Member,
        schema: Schema,
        outcomes: Sequence[Outcome],
        labels: Sequence[Mapping[str, Any]] = (),
    ) -> Tree:
        """A member as a Tree, less the branches that no row takes. Lists are indexed by node."""

        def expand(reached: tuple[int, Region]) -> Expansion[tuple[int, Region]]:
            node, region = reached
            while len(ways := self._branches(member, node, region)) == 1:
                node = ways[0][1]
            own = {"attribute": ways[0][0].attribute.name} if ways else {"outcome": outcomes[node]}
            below = [(test, (child, narrowed(region, test))) for test, child in ways]
            return {**own, **labels[node]} if labels else own, below

        root: tuple[int, Region] = (0, {})
        return unfold_tree(schema, root, expand)

    def _branches(self, member: Member, node: int, region: Region) -> list[tuple[Condition, int]]:
        """The branches of a node that some row of a region takes; none for a leaf."""
        if member.test[node] == LEAF:
            return []
        test = self.tests[member.test[node]]
        possible = possible_values(region, test)
        sides = (test, int(member.left[node])), (~test, int(member.right[node]))
        return [(side, child) for side, child in sides if not (side & possible).is_empty]

    def _leaf_combinations(self) -> Iterator[tuple[Region, Doubles]]:
        """Each region in which no tree changes its leaf, with its totals."""
        pending: list[tuple[int, int, Region, Doubles]] = [(0, 0, {}, np.array(self.base))]
        found = 0
        for _ in range(_MAX_STEPS):
            if not pending:
                return
            index, node, region, totals = pending.pop()
            if index == len(self.members):
                if (found := found + 1) > MAX_RULES:
                    break
                yield region, totals
            elif ways := self._branches(member := self.members[index], node, region):
                for test, child in reversed(ways):
                    part = narrowed(region, test) if len(ways) > 1 else region
                    pending.append((index, child, part, totals))
            else:
                totals = totals.copy()
                totals[member.first : member.first + member.points.shape[1]] += member.points[node]
                pending.append((index + 1, 0, region, totals))
        raise LimitError(
            f"The model adds up {counted(len(self.members), 'tree')}, which are too many to "
            "multiply out into exact rules or one tree.",
            USE_A_PART,
        )

    @cached_property
    def _routes(self) -> "_Routes":
        return _routes_of(self)

    def __str__(self) -> str:
        size = counted(len(self.members), "tree"), counted(self.leaf_count, "leaf", "leaves")
        return f"<Ensemble for {name_text(self.schema.target.name)}: {', '.join(size)}>"

    def _repr_html_(self) -> str:
        return html_of([str(self)])


def require_tree_index(index: int, count: int) -> None:
    require_number("tree", index, least=0, whole=True)
    if index >= count:
        raise OptionError(
            f"The model has {counted(count, 'tree')}, and so no tree {index}.",
            Phrase("{} counts from 0 to {}.", Option("tree"), count - 1),
        )


class _Routes(NamedTuple):
    """All the members' nodes in one run of arrays, and the tests as numbers.

    A test's `numbers` are the ends of its spans or, for a category, 1 for each point that passes.
    Indices are unsigned, which spares compiled code a check on each.
    """

    roots: NDArray[np.uint32]
    first: NDArray[np.uint32]
    is_inner: NDArray[np.uint32]
    test: NDArray[np.uint32]
    onward: NDArray[np.uint32]
    """For each node, its child for a row that fails the test, and for one that passes."""
    points: Doubles
    column: NDArray[np.uint32]
    missing: NDArray[np.bool_]
    is_set: NDArray[np.bool_]
    starts: NDArray[np.uint32]
    numbers: Doubles


def _routes_of(model: Ensemble) -> _Routes:
    members, tests = model.members, model.tests
    roots = np.cumsum([0, *(len(member.test) for member in members[:-1])])
    tested = np.concatenate([member.test for member in members])
    children = [np.stack([each.right, each.left], axis=1) for each in members]
    places = {name: place for place, name in enumerate(model.tested)}
    numbers = [_test_as_numbers(test) for test in tests]
    return _Routes(
        roots.astype(np.uint32),
        np.array([member.first for member in members], dtype=np.uint32),
        (tested != LEAF).astype(np.uint32),
        tested.astype(np.uint32),
        np.concatenate(list(map(np.add, children, roots))).astype(np.uint32),
        np.concatenate([member.points for member in members], dtype=np.float64),
        np.array([places[test.attribute.name] for test in tests], dtype=np.uint32),
        np.array([test.missing for test in tests], dtype=np.bool_),
        np.array([isinstance(test, SetCondition) for test in tests], dtype=np.bool_),
        np.cumsum([0, *map(len, numbers)], dtype=np.uint32),
        np.array([number for own in numbers for number in own], dtype=np.float64),
    )


def _test_as_numbers(test: Condition) -> Sequence[float]:
    if isinstance(test, RangeCondition):
        return [end for span in test.spans for end in span]
    assert isinstance(test, SetCondition)
    passes: list[float] = bit_array(test.members, test.attribute.width).tolist()
    return passes


@kernel
def _add_points(
    routes: _Routes, block: Doubles, totals: Doubles, spare: NDArray[np.uint32]
) -> None:
    """Add to each row's totals the points of its leaf in each tree.

    All rows move down a tree a step at a time, so that no row's step waits for another's.
    """
    node_of, moving = spare[0], spare[1]
    for tree in range(len(routes.roots)):
        for row in range(len(block)):
            node_of[row], moving[row] = routes.roots[tree], row
        count = len(block) if routes.is_inner[routes.roots[tree]] else 0
        while count:
            still_moving = np.uint64(0)
            for slot in range(count):
                row_at = moving[slot]
                test = routes.test[node_of[row_at]]
                passes = _passes(routes, test, block[row_at, routes.column[test]])
                node = routes.onward[node_of[row_at], passes]
                node_of[row_at], moving[still_moving] = node, row_at
                still_moving += routes.is_inner[node]
            count = int(np.int64(still_moving))
        for total in range(routes.points.shape[1]):
            for row in range(len(block)):
                totals[row, routes.first[tree] + total] += routes.points[node_of[row], total]


@inlined_kernel
def _passes(routes: _Routes, test: np.uint32, point: float) -> np.uint8:
    start = routes.starts[test]
    if point != point:
        return np.uint8(routes.missing[test])
    if routes.is_set[test]:
        return np.uint8(routes.numbers[start + np.uint32(point)])
    is_inside = False
    for end in range(start, routes.starts[test + np.uint32(1)]):
        is_inside ^= point > routes.numbers[end]
    return np.uint8(is_inside)
