"""A tree as indented lines, each with its condition in rule text."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple

from logictree.drawing.as_written import is_as_written
from logictree.drawing.numbers import rows_text
from logictree.drawing.outcomes import Outcomes
from logictree.drawing.subtrees import Subtrees
from logictree.drawing.wording import plainest, question, visible
from logictree.model.tree import (
    Region,
    Tree,
    branches,
    narrowed,
    node_depths,
    node_labels,
    possible_values,
)
from logictree.runtime.errors import counted

# Deeper lines state their depth, or a long chain's text would grow with its square.
MAX_INDENT = 40
_LISTED_CLASSES = 4


class Line(NamedTuple):
    """One node. `outcome` and its `colour` are empty unless it is a leaf."""

    guide: str
    test: str
    outcome: str
    colour: str
    remark: str

    def __str__(self) -> str:
        arrow = " → " if self.outcome else ""
        return f"{self.guide}{self.test}{arrow}{self.outcome}{self.remark}"


def text_lines(tree: Tree, depth: int | None = None, path: Collection[int] = ()) -> Iterator[Line]:
    """A line for each node down to `depth`, with a mark on those of `path`."""
    outcomes = Outcomes(tree, node_labels(tree, "outcome"))
    subtrees, as_written = Subtrees(tree), is_as_written(tree)
    pending: list[tuple[int, int, str, str, str, Region]] = [
        (0, 0, "", "", visible(tree.schema.target.name), {})
    ]
    while pending:
        node, level, guide, indent, test_text, region = pending.pop()
        labels, ways = tree.nodes[node], branches(tree, node)
        remark = _counts_remark(labels, outcomes) + ("  ◀" if node in path else "")
        if as_written and ways:
            test_text += f": {question(ways[0][1].attribute)}"
        if not ways:
            outcome = labels["outcome"]
            yield Line(guide, test_text, outcomes.text(outcome), outcomes.colour(outcome), remark)
            continue
        if level == depth:
            ways, remark = [], f" … {counted(subtrees.leaves(node), 'leaf', 'leaves')}{remark}"
        yield Line(guide, test_text, "", "", remark)
        for child, test in reversed(ways):
            twig, stem = ("└── ", "    ") if child == ways[-1][0] else ("├── ", "│   ")
            if level >= MAX_INDENT:
                twig, stem = f"[depth {level + 1}] ", ""
            if as_written:
                text = "yes" if True in test else "no"
            else:
                text = str(plainest(test, possible_values(region, test)))
            pending.append(
                (child, level + 1, indent + twig, indent + stem, text, narrowed(region, test))
            )


def depth_within(tree: Tree, lines: int) -> int | None:
    """The greatest depth, from 1, whose text has at most so many lines; None if all of it has."""
    totals = accumulate(size for _, size in sorted(Counter(node_depths(tree)).items()))
    depth = max(sum(total <= lines for total in totals) - 1, 1)
    return depth if depth < tree.depth else None


def _counts_remark(labels: Mapping[str, Any], outcomes: Outcomes) -> str:
    if "rows" not in labels:
        return ""
    remark, is_leaf = rows_text(labels["rows"], labels.get("samples")), "outcome" in labels
    if counts := labels.get("counts"):
        is_pure = is_leaf and outcomes.agreeing(counts, labels["outcome"]) == sum(counts)
        if any(counts) and not is_pure:
            remark += ": " + ", ".join(outcomes.count_texts(counts, _LISTED_CLASSES))
    elif "mean" in labels and not is_leaf:
        remark += f", mean {outcomes.rounded(labels['mean'])}"
    return f"  ({remark})"
