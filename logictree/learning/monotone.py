"""Monotone trees, whose score never falls, or never rises, with some attributes.

A leaf is bound only by its neighbours: the leaves that a row crosses into when one constrained
attribute rises and all the others stay the same. Where neighbours are out of order they are pooled
and share their mean, by the generalised pool-adjacent-violators algorithm (Burdakov, Grimvall and
Hussian, 2004). Every other leaf keeps its own score.
"""

import heapq
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import permutations
from typing import Any

import numpy as np

from logictree.learning.attributes import vote, without_untested_values
from logictree.learning.constraints import directions_of, scored_class
from logictree.learning.kernels.arrays import Floats
from logictree.learning.options import LearnOptions
from logictree.model.condition import Condition, RangeCondition, SetCondition
from logictree.model.prediction import class_shares
from logictree.model.schema import Schema
from logictree.model.tree import Expansion, Tree, branches, build_tree, edges_in, unfold_tree
from logictree.runtime.errors import LimitError
from logictree.runtime.phrases import Option, Phrase

MAX_NEIGHBOURS = 10_000_000
"""The most pairs of neighbouring leaves."""

# Some of an attribute's values are the bits of an integer: this one, then its cells in order.
_MISSING = 1


def constrained_tree(
    learn: Callable[[LearnOptions], Tree], schema: Schema, options: LearnOptions
) -> Tree:
    """The tree that `learn` gives, made monotone as `increasing` and `decreasing` ask.

    If the tree learned without constraints obeys them, that is the result, so they cost nothing.
    """
    directions = dict(zip(schema, directions_of(schema, options).tolist(), strict=True))
    if not any(directions.values()):
        return learn(options)
    scored = scored_class(schema)
    tree = learn(options | {"increasing": [], "decreasing": []})
    estimates = _estimates(tree)
    scores = estimates[:, scored].tolist()
    record = dict(tree.graph["learning"])
    if any(scores[lower] > scores[upper] for lower, upper in _neighbours(tree, directions)):
        tree = learn(options)
        estimates, record = _estimates(tree), dict(tree.graph["learning"])
        scores = estimates[:, scored].tolist()
        weights = {leaf: float(tree.nodes[leaf]["rows"]) for leaf in tree.leaves}
        for leaf, score in isotonic(scores, weights, _neighbours(tree, directions)).items():
            if score != scores[leaf]:
                estimates[leaf] = _with_score(estimates[leaf], scored, score, estimates[0])
                record.pop("development_error", None)  # It was measured before pooling.
    for name in ("increasing", "decreasing"):
        if options[name]:
            record[name] = options[name]
    return _with_estimates(tree, estimates, record, options["ordered"])


def _estimates(tree: Tree) -> Floats:
    """A row for each node: its probability of each class or, for regression, its mean."""
    if tree.schema.is_regression:
        return np.array([[labels["mean"]] for labels in tree.nodes.values()], dtype=np.float64)
    return class_shares(tree)


def _with_score(estimate: Floats, scored: int, score: float, usual: Floats) -> Floats:
    """The estimate with `score` for one class. The rest share as before, or else as in `usual`."""
    is_other = np.arange(len(estimate)) != scored
    others = estimate[is_other] if estimate[is_other].any() else usual[is_other]
    moved = np.full(len(estimate), score)
    moved[is_other] = others / others.sum() * (1 - score)
    return moved


def isotonic(
    scores: Sequence[float], weights: Mapping[int, float], pairs: Iterable[tuple[int, int]]
) -> dict[int, float]:
    """Scores close to the given ones, such that in each pair the first is at most the second.

    >>> isotonic([1.0, 5.0, 2.0, 0.0], {0: 1, 1: 1, 2: 2, 3: 1}, [(0, 1), (1, 2)])
    {0: 1.0, 1: 3.0, 2: 3.0, 3: 0.0}
    """
    below: dict[int, set[int]] = {leaf: set() for leaf in weights}
    for lower, upper in pairs:
        below[upper].add(lower)
    # A block of pooled leaves goes by the number of the last that joined it.
    score, weight = {leaf: scores[leaf] for leaf in weights}, dict(weights)
    pooled_into: dict[int, int] = {}

    def block_of(leaf: int) -> int:
        while leaf in pooled_into:
            onward = pooled_into[leaf]
            pooled_into[leaf], leaf = pooled_into.get(onward, onward), onward
        return leaf

    for leaf in list(_lowest_first(below, scores)):
        while True:
            below[leaf] = set(map(block_of, below[leaf])) - {leaf}
            highest = max(below[leaf], key=score.__getitem__, default=leaf)
            if score[highest] <= score[leaf]:
                break
            weight[leaf] += weight[highest]
            share = weight[highest] / weight[leaf] if weight[leaf] else 0.0
            mean = score[leaf] + share * (score[highest] - score[leaf])
            score[leaf] = min(mean, score[highest])  # Rounding must not carry it past.
            pooled_into[highest] = leaf
            below[leaf] |= below.pop(highest)
    return {leaf: score[block_of(leaf)] for leaf in weights}


def _lowest_first(below: Mapping[int, Iterable[int]], scores: Sequence[float]) -> Iterator[int]:
    """The leaves in an order that puts each after all those below it, and low scores early."""
    order, ready = TopologicalSorter(below), list[tuple[float, int]]()
    order.prepare()
    while order.is_active():
        for leaf in order.get_ready():
            heapq.heappush(ready, (scores[leaf], leaf))
        _, leaf = heapq.heappop(ready)
        order.done(leaf)
        yield leaf


def _neighbours(tree: Tree, directions: Mapping[str, int]) -> Iterator[tuple[int, int]]:
    """The pairs of leaves that touch along a constrained attribute, as (lower, higher) score."""
    regions, found = _regions(tree), 0
    tested = [labels.get("attribute", "") for labels in tree.nodes.values()]
    children = [list(below) for _, below in tree.adjacency()]

    def meet(left: int, right: int, name: str, along: str) -> bool:
        mine, theirs = regions[left].get(name, -1), regions[right].get(name, -1)
        return bool((mine & ~_MISSING) << 1 & theirs if name == along else mine & theirs)

    for node, along in enumerate(tested):
        if not directions.get(along):
            continue
        pending = [pair for pair in permutations(children[node], 2) if meet(*pair, along, along)]
        while pending:
            left, right = pending.pop()
            if name := tested[left]:
                pending += [
                    (each, right) for each in children[left] if meet(each, right, name, along)
                ]
            elif name := tested[right]:
                pending += [
                    (left, each) for each in children[right] if meet(left, each, name, along)
                ]
            elif (found := found + 1) <= MAX_NEIGHBOURS:
                yield (left, right) if directions[along] > 0 else (right, left)
            else:
                raise LimitError(
                    f"The tree has more than {MAX_NEIGHBOURS:,} pairs of leaves to keep in order.",
                    Phrase("Learn a smaller one with {}.", Option("max_leaves")),
                )


def _regions(tree: Tree) -> list[dict[str, int]]:
    """For each node, the values of each attribute tested above it that can reach it, as bits."""
    edges, cuts = edges_in(tree), defaultdict[str, set[float]](set)
    for _, test in edges:
        if isinstance(test, RangeCondition):
            cuts[test.attribute.name].update(test.cuts)
    in_order = {name: sorted(own) for name, own in cuts.items()}
    regions: list[dict[str, int]] = [{}]
    for parent, test in edges:
        name = test.attribute.name
        passing = _bits(test, in_order.get(name, []))
        regions.append({**regions[parent], name: regions[parent].get(name, -1) & passing})
    return regions


def _bits(test: Condition, cuts: Sequence[float]) -> int:
    """The values that pass a test, as bits: *missing*, then each category or span between cuts."""
    if isinstance(test, SetCondition):
        cells = test.members
    else:
        assert isinstance(test, RangeCondition)
        cells = sum(
            (2 << bisect_left(cuts, high)) - (1 << bisect_right(cuts, low))
            for low, high in test.spans
        )
    return cells << 1 | test.missing


def _with_estimates(
    tree: Tree, estimates: Floats, record: Mapping[str, Any], ordered: Collection[str] | None
) -> Tree:
    """The tree with these estimates, less the splits under which every leaf has the same one."""
    is_flat, own, classes = [True] * len(tree), _estimates(tree), tree.schema.classes
    for node in reversed(range(len(tree))):
        if children := list(tree.successors(node)):
            are_alike = bool((estimates[children] == estimates[children[0]]).all())
            is_flat[node] = are_alike and all(is_flat[child] for child in children)
            if is_flat[node]:
                estimates[node] = estimates[children[0]]

    def expand(node: int) -> Expansion[int]:
        labels = dict(tree.nodes[node])
        if classes:
            labels["probabilities"] = tuple(estimates[node].tolist())
        if not is_flat[node]:
            return labels, [(test, child) for child, test in branches(tree, node)]
        if labels.pop("attribute", None) is not None or (estimates[node] != own[node]).any():
            labels["outcome"] = (
                classes[vote(estimates[node])] if classes else estimates[node].item()
            )
        return labels, ()

    flat = unfold_tree(tree.schema, 0, expand)
    nodes = list(flat.nodes.values())
    return build_tree(
        without_untested_values(tree.schema, flat.tested, ordered), nodes, edges_in(flat), record
    )
