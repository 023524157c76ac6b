"""A model as a decision list: "if this, then that" steps, of which the first to hold decides.

SQL and Python are both written from this list, and neither can nest without bound.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from logictree.formats.domains import passes_blank
from logictree.formats.queries import QueryRules
from logictree.logic.core.soundness import require_sound
from logictree.logic.trees.numbering import numbered
from logictree.model.condition import Condition, RangeCondition
from logictree.model.ensemble import Ensemble
from logictree.model.formula import SCORES, Compound, Formula, all_of, definitions_in, fold_nodes
from logictree.model.prediction import tested_attributes
from logictree.model.rules import Comment, RuleSet, origin_of, require_settled_words
from logictree.model.tree import Model, Tree, branches
from logictree.model.values import Outcome

# SQLite's parser holds 100 symbols: 5 for each open CASE, and 3 for each open bracket.
MAX_BLOCK_NESTING = 7
MAX_FORMULA_NESTING = 16
MAX_FORMULA_CONDITIONS = 1_000_000


class Step(NamedTuple):
    """A test and its outcome, which is None for no answer. The last step of a block has no test."""

    level: int
    test: Formula | None
    outcome: Outcome | None
    comment: Comment = Comment()
    opens_block: bool = False
    """Whether it leads, in place of an outcome, to the steps of the next level that follow it."""


def require_exportable(model: Model) -> None:
    """Refuse a model that its author may not have meant: with a conflict, a gap or a bare word."""
    require_settled_words(tested_attributes(model))
    # A CASE that gives NULL says so itself, and neither it nor a sum of trees can conflict.
    if isinstance(model, RuleSet) and not isinstance(model, QueryRules | Ensemble):
        require_sound(model)


def steps_of(model: Model, *, inline_names: bool, rule_numbers: bool = False) -> list[Step]:
    """The steps of a model that `require_exportable` accepts, to its outcomes or `rule_numbers`.

    Rules that nest too deep for a parser, or that grow too long with `inline_names`, give the
    steps of their tree.
    """
    may_have_gaps = isinstance(model, QueryRules) or getattr(model, "dont_care", None) is not None
    model = numbered(model) if rule_numbers else model
    if isinstance(model, Tree):
        return list(_tree_steps(model))
    formulas = [rule.formula for rule in model.rules]
    if not inline_names:
        formulas += [replace(node, name="") for node in definitions_in(formulas)]
    known: dict[Compound, tuple[int, int]] = {}
    for formula in formulas:
        depth, size = fold_nodes(
            formula, lambda _: (0, 1), _extent, into_names=inline_names, known=known
        )
        if depth > MAX_FORMULA_NESTING or size > MAX_FORMULA_CONDITIONS:
            from logictree.logic.trees import tree_of

            return list(_tree_steps(tree_of(model)))
    return _rule_steps(model, may_have_gaps)


def _extent(node: Compound, parts: list[tuple[int, int]]) -> tuple[int, int]:
    """How deep a node nests, and how many conditions it spells."""
    levels = 0 if node.connective == "let" else 2 if node.connective in SCORES else 1
    return levels + max((depth for depth, _ in parts), default=0), sum(size for _, size in parts)


def _rule_steps(rule_set: RuleSet, may_have_gaps: bool) -> list[Step]:
    comments = origin_of(rule_set).comments
    steps = [
        Step(0, rule.formula, rule.outcome, comments.get(at, Comment()))
        for at, rule in enumerate(rule_set.rules)
    ]
    steps.append(Step(0, None, rule_set.otherwise, comments.get(len(steps), Comment())))
    if rule_set.otherwise is None and steps[1:] and not may_have_gaps:
        # With no gap, the last rule holds wherever the others do not.
        return [*steps[:-2], steps[-2]._replace(test=None)]
    return steps


def _tree_steps(tree: Tree) -> Iterator[Step]:
    """A node's last branch needs no test and no block, so a chain of any depth is flat.

    With the bushiest branch last, blocks nest at most log2(leaves) deep. Past the limit, the
    tests of the blocks that were not opened are repeated in each step.
    """
    nesting = _block_nesting(tree)
    pending: list[tuple[int, int, tuple[Condition, ...]]] = [(0, 0, ())]
    while pending:
        node, level, tests = pending.pop()
        ways = _ordered_branches(tree, node, nesting)
        if not ways:
            yield Step(level, all_of(tests) if tests else None, tree.nodes[node]["outcome"])
            continue
        if tests and len(ways) > 1 and level < MAX_BLOCK_NESTING:
            yield Step(level, all_of(tests), None, opens_block=True)
            level, tests = level + 1, ()
        pending.append((ways[-1][0], level, tests))
        pending.extend((child, level, (*tests, test)) for child, test in reversed(ways[:-1]))


def _block_nesting(tree: Tree) -> list[int]:
    """How many blocks deep each subtree goes if its deepest branch comes last."""
    nesting = [0] * len(tree)
    for node in reversed(range(len(tree))):
        if below := sorted(nesting[child] for child, _ in branches(tree, node)):
            nesting[node] = max([1, below[-1], *(other + 1 for other in below[:-1])])
    return nesting


def _ordered_branches(tree: Tree, node: int, nesting: list[int]) -> list[tuple[int, Condition]]:
    """A node's branches, with its leaves of one outcome joined and the deepest branch last.

    Among equals the last is the branch for blanks, which then need no mention, or else the branch
    with no upper bound, which SQL would have to keep NaN out of.
    """
    joined: dict[object, tuple[int, Condition]] = {}
    for child, test in branches(tree, node):
        key = child if nesting[child] else repr(tree.nodes[child]["outcome"])
        joined[key] = (child, joined[key][1] | test) if key in joined else (child, test)

    def rank(way: tuple[int, Condition]) -> tuple[int, bool, bool]:
        child, test = way
        is_top = isinstance(test, RangeCondition) and test.holds_at(math.inf)
        return nesting[child], passes_blank(test), is_top

    return sorted(joined.values(), key=rank)
