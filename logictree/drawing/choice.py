"""Which graph a picture shows: the tree, the rules as written, or a shared diagram."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import get_args

import numpy as np

from logictree.drawing.as_written import (
    reads_best_as_written,
    written_size,
    written_tree,
)
from logictree.drawing.facts import Detail
from logictree.drawing.outline import MAX_DRAWN_NODES, Outline, require_drawable
from logictree.drawing.request import Direction, Request, Sample
from logictree.model.prediction import outcome_points
from logictree.model.probabilities import chosen_class, is_wanted, probability_tree
from logictree.model.rules import RuleSet, is_bare_formula
from logictree.model.statistics import Population, refitted
from logictree.model.tree import Graph, Model, Tree, rules_behind
from logictree.model.values import Category, Row
from logictree.runtime.errors import (
    LimitError,
    OptionError,
    require_choice,
    require_flag,
    require_number,
)
from logictree.runtime.phrases import Option, Phrase

# Nodes. A tree of more is sure to fold, and a diagram of more takes seconds to build.
_SMALL_TREE, _QUICK_DIAGRAM = 300, 25_000
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class Look:
    """The options of `draw` that need no table or row, checked."""

    depth: int | None = None
    direction: Direction = "auto"
    detail: Detail = "normal"
    title: str | None = None
    share: bool | None = None
    order: Sequence[str] | None = None
    proba: Category = False
    as_written: bool | None = None

    def __post_init__(self) -> None:
        if self.depth is not None:
            require_number("depth", self.depth, least=0, whole=True)
        require_choice("direction", self.direction, get_args(Direction))
        require_choice("detail", self.detail, get_args(Detail))
        if not isinstance(self.title, str | None):
            raise OptionError(f"title must be text, not {self.title!r}.")
        for name, flag in {"share": self.share, "as_written": self.as_written}.items():
            if flag is not None:
                require_flag(name, flag)


def picture_request(
    model: Model, look: Look, highlight: Row | None = None, rows: Population | None = None
) -> Request:
    """What to draw of a model, with the row whose path is marked and the rows to chart."""
    graph: Graph | None = _as_written(model, look, has_rows=rows is not None)
    rules = rules_behind(model) if isinstance(model, RuleSet) or graph is not None else None
    sample, is_score = None, is_wanted(look.proba)
    if graph is None:
        graph = plain_tree(model) if is_score else _graph(model, look)
    if rows is not None:
        graph, sample = _counted(graph, model, rows, look.proba)
    elif is_score:
        graph = probability_tree(model, look.proba)
    if is_score and isinstance(graph, Tree):
        graph = _graph(graph, look)
    title = _formula_title(model) if look.title is None else look.title
    return Request(
        graph, look.depth, look.direction, look.detail, title, highlight, sample, rules=rules
    )


def plain_tree(model: Model, order: Sequence[str] = (), max_nodes: int | None = None) -> Tree:
    """The model's tree, built with little effort at making it small."""
    from logictree.logic.trees import DEFAULT_MAX_NODES, ordered_tree, tree_of

    max_nodes = max_nodes or DEFAULT_MAX_NODES
    if order:
        return ordered_tree(model, order, max_nodes, effort=_QUICK_DIAGRAM)
    return tree_of(model, max_nodes, effort=0)


def _formula_title(model: Model) -> str | None:
    rules = rules_behind(model)
    if not (rules and rules.origin and is_bare_formula(rules)):
        return None
    words = rules.rules[0].words
    return words if len(words) <= _LONGEST_TITLE else None


def _as_written(model: Model, look: Look, has_rows: bool) -> Tree | None:
    """The tree of the author's questions, if it is asked for or is the default."""
    rules = rules_behind(model)
    reshaping = {
        "share": look.share,
        "order": look.order is not None,
        "proba": is_wanted(look.proba),
        "data": has_rows,
    }
    clash = next((name for name, is_given in reshaping.items() if is_given), None)
    if look.as_written and clash:
        raise OptionError(Phrase("{} cannot go with {}.", Option("as_written"), Option(clash)))
    if rules is None or clash:
        return None
    if look.as_written is None:
        if not reads_best_as_written(rules) or written_size(rules) > MAX_DRAWN_NODES:
            return None
    elif not look.as_written:
        return None
    require_drawable(written_size(rules))
    if rules is model:
        from logictree.logic.core.soundness import require_no_conflict

        require_no_conflict(rules)
    return written_tree(rules)


def _graph(model: Model, look: Look) -> Graph:
    """The model's tree, or its shared diagram if that is asked for or the tree would fold."""
    if isinstance(model, Tree) and not look.share and look.order is None:
        has_counts = not {"rows", "counts"}.isdisjoint(model.nodes[0])
        if has_counts or look.share is False:
            return model
    from logictree.logic.trees import DEFAULT_MAX_NODES, checked_order, shared_diagram

    order = checked_order(look.order, model.schema)
    if look.share is not None:
        return shared_diagram(model, order) if look.share else plain_tree(model, order)
    if look.depth is None:
        with suppress(LimitError):
            tree = plain_tree(model, order, _SMALL_TREE)
            if not Outline(tree).hidden:
                return tree
    ways: list[Callable[[], Graph]] = [
        lambda: Request(shared_diagram(model, order, _QUICK_DIAGRAM, effort=0)).outline.graph,
        lambda: plain_tree(model, order),
    ]
    for way in ways if look.depth is None else reversed(ways):
        with suppress(LimitError):
            return way()
    raise LimitError(
        f"The tree has over {DEFAULT_MAX_NODES:,} nodes, and no shared diagram of up to "
        f"{_QUICK_DIAGRAM:,} was found.",
        Phrase(
            "Try another {}, with the attributes that are tested together side by side, or ask "
            "for a larger diagram with {}.",
            Option("order"),
            Option("share", True),
        ),
    )


def _counted(graph: Graph, model: Model, rows: Population, proba: Category) -> tuple[Graph, Sample]:
    """The graph with a table's counts if it is a tree, and that table's rows to chart."""
    model = graph if isinstance(graph, Tree) else model
    if (answers := rows.answers) is None:
        if is_wanted(proba):
            model = graph = probability_tree(model, proba)
        answers = outcome_points(model, rows.points, rows.table.rows, gaps=True)
        graph = refitted(graph, rows) if isinstance(graph, Tree) else graph
    elif isinstance(graph, Tree):
        graph = counted = refitted(graph, rows)
        if is_wanted(proba):
            graph = probability_tree(counted, proba)
            answers = (answers == chosen_class(counted.schema, proba)).astype(float)
    elif classes := rows.target.values:
        own = np.array([model.schema.target.index_of(each) for each in classes], dtype=float)
        answers = own[answers.astype(np.intp)]
    return graph, Sample(rows.points, answers, is_labelled=rows.answers is not None)
