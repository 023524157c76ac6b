"""Trees over a model's cells, and their passage from and to a Tree."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from logictree.logic.cubes import Space
from logictree.logic.paths import outcome_at, outcome_point
from logictree.logic.steps import Steps, run
from logictree.model.condition import Condition, set_bits
from logictree.model.errors import LimitError
from logictree.model.schema import Schema
from logictree.model.tree import Tree, branches, build_tree

MAX_MULTIWAY_NODES = 100_000
"""The most nodes that giving each category its own branch may add to a model's tree."""


@dataclass(slots=True, eq=False)
class Plan:
    """A test of the attribute at `place`, with a literal for each child; or else a leaf."""

    leaves: int
    outcome: float = 0.0
    place: int = -1
    literals: tuple[int, ...] = ()
    children: list["Plan"] = field(default_factory=list)


def split(place: int, literals: tuple[int, ...], children: list[Plan]) -> Plan:
    return Plan(sum(child.leaves for child in children), 0.0, place, literals, children)


def single_cells(literal: int) -> tuple[int, ...]:
    return tuple(1 << bit for bit in set_bits(literal))


def plan_of(tree: Tree, space: Space, *, multiway: bool) -> Plan:
    """The tree with two branches at each test, or with `multiway` one for each category."""
    made = 0

    def converted(node: int, region: int) -> Steps[Plan]:
        if not (ways := branches(tree, node)):
            return Plan(1, outcome_point(tree.schema, tree.nodes[node]["outcome"]))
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
                "tree, which is the limit. Use --splits binary, which groups categories."
            )
        plans = []
        for literal, child in parts:
            below = yield converted(child, space.narrowed(region, place, literal))
            plans.append((literal, below))
        if by_value and len(plans) > 1:
            return split(place, tuple(each for each, _ in plans), [each for _, each in plans])
        return _paired(place, plans)

    return run(converted(0, space.everything))


def _paired(place: int, parts: list[tuple[int, Plan]]) -> Plan:
    """Many branches as a balanced tree of two-way tests."""
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        joined = [(a | b, split(place, (a, b), [left, right])) for (a, left), (b, right) in pairs]
        parts = joined + parts[2 * len(joined) :]
    return parts[0][1]


def tree_of_plan(plan: Plan, space: Space, schema: Schema) -> Tree:
    nodes: list[Mapping[str, Any]] = []
    edges: list[tuple[int, Condition]] = []
    tests: dict[tuple[int, ...], list[Condition]] = {}
    pending: list[tuple[Plan, tuple[int, Condition] | None]] = [(plan, None)]
    while pending:
        plan, edge = pending.pop()
        if edge:
            edges.append(edge)
        if not plan.children:
            nodes.append({"outcome": outcome_at(schema, plan.outcome)})
            continue
        if plan.literals not in tests:
            possible = space.condition(plan.place, sum(plan.literals))
            each = (space.condition(plan.place, literal) for literal in plan.literals)
            tests[plan.literals] = [
                test if possible.is_full else test.simplified(possible) for test in each
            ]
        ways = zip(plan.children, tests[plan.literals], strict=True)
        pending += reversed([(child, (len(nodes), test)) for child, test in ways])
        nodes.append({"attribute": space.attributes[plan.place].name})
    return build_tree(schema, nodes, edges)
