"""Trees over a model's cells, and their passage from and to a Tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from logictree.logic.core.compiled import Answers
from logictree.logic.core.space import Space, lowest
from logictree.model.condition import Condition, set_bits
from logictree.model.rules import RuleSet
from logictree.model.schema import Schema
from logictree.model.tree import Expansion, Tree, branches, unfold_tree
from logictree.runtime.errors import LimitError
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.trampoline import Recursion, run

MAX_MULTIWAY_NODES = 100_000
"""The most nodes that giving each category its own branch may add to a model's tree."""
SECONDS_A_LEAF = 1e-4
"""About what `unfolded` takes."""

Branches: TypeAlias = "tuple[tuple[int, Node], ...]"


@dataclass(eq=False, slots=True)
class Node:
    """A test of the attribute at `place`, with a literal for each branch; or else a leaf.

    A node may have several parents. It counts once under each towards `leaves` and `size`.
    """

    answer: int = 0
    place: int = -1
    branches: Branches = ()
    leaves: int = 1
    size: int = 1
    tested: int = 0
    """The fields of the attributes that are tested here or below."""


def branching(space: Space, place: int, ways: Iterable[tuple[int, Node]]) -> Node:
    """A new node that tests the attribute at `place`, with its sizes added up."""
    ways, leaves, size, tested = tuple(ways), 0, 1, space.fields[place]
    for _, child in ways:
        leaves, size, tested = leaves + child.leaves, size + child.size, tested | child.tested
    return Node(0, place, ways, leaves, size, tested)


def by_first_cell(ways: Iterable[tuple[int, Node]]) -> Branches:
    return tuple(sorted(ways, key=lambda way: lowest(way[0])))


def single_cells(literal: int) -> tuple[int, ...]:
    return tuple(1 << bit for bit in set_bits(literal))


def node_of(tree: Tree, space: Space, answers: Answers, *, multiway: bool = False) -> Node:
    """The root Node of a Tree, with two-way tests or, if `multiway`, a branch to a category."""
    made = 0

    def converted(node: int, region: int) -> Recursion[Node]:
        if not (ways := branches(tree, node)):
            return Node(answers.number(tree.nodes[node]["outcome"]))
        place = space.place[tree.nodes[node]["attribute"]]
        parts = [(space.literal(test)[1] & region, child) for child, test in ways]
        parts = [part for part in parts if part[0]]
        by_value = multiway and not space.attributes[place].is_ordered
        if by_value:
            parts = sorted((cell, child) for part, child in parts for cell in single_cells(part))
        nonlocal made
        if (made := made + len(parts)) > len(tree) + MAX_MULTIWAY_NODES:
            raise LimitError(
                f"A branch for each category adds more than {MAX_MULTIWAY_NODES:,} nodes to this "
                "tree, which is the limit.",
                Phrase("Use {}, which groups categories.", Option("splits", "binary")),
            )
        below = []
        for literal, child in parts:
            below.append(
                (literal, (yield converted(child, space.narrowed(region, place, literal))))
            )
        if by_value and len(below) > 1:
            return branching(space, place, below)
        return _paired(space, place, below)

    return run(converted(0, space.everything))


def _paired(space: Space, place: int, ways: Sequence[tuple[int, Node]]) -> Node:
    """A balanced tree of two-way tests in place of one test with many branches."""
    while len(ways) > 1:
        pairs = zip(ways[::2], ways[1::2], strict=False)
        joined = [(a[0] | b[0], branching(space, place, (a, b))) for a, b in pairs]
        ways = [*joined, *ways[2 * len(joined) :]]
    return ways[0][1]


def unfolded(
    root: Node, space: Space, answers: Answers, schema: Schema, origin: RuleSet | None = None
) -> Tree:
    """The Tree in which each use of a shared node is a node of its own."""

    @cache
    def conditions(place: int, literals: tuple[int, ...]) -> list[Condition]:
        """Each branch's condition, without the bounds that tests further up have already set."""
        tests = [space.condition(place, literal) for literal in literals]
        possible = space.condition(place, sum(literals))
        return tests if possible.is_full else [test.simplified(possible) for test in tests]

    def expand(node: Node) -> Expansion[Node]:
        if not node.branches:
            return {"outcome": answers.outcomes[node.answer]}, []
        literals, children = zip(*node.branches, strict=True)
        ways = zip(conditions(node.place, literals), children, strict=True)
        return {"attribute": space.attributes[node.place].name}, list(ways)

    return unfold_tree(schema, root, expand, origin=origin)
