"""Pictures of a model: text, SVG, PNG, PDF, DOT and a page to explore."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol, get_args, runtime_checkable

import numpy as np

from logictree.api.suffixes import output_format
from logictree.drawing.facts import Detail
from logictree.drawing.outline import Outline
from logictree.drawing.request import Direction, Request, Sample
from logictree.drawing.text import text_lines
from logictree.model.probabilities import chosen_class, is_wanted, probability_tree
from logictree.model.rules import RuleSet
from logictree.model.tree import Graph, Model, Tree, require_model
from logictree.model.values import Category
from logictree.runtime.errors import (
    LimitError,
    OptionError,
    note,
    require_choice,
    require_flag,
    require_number,
    suggestion,
)
from logictree.runtime.files import PathLike, write_whole
from logictree.runtime.progress import progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OPTIONS = ("depth", "direction", "detail", "title", "highlight", "data", "share", "order", "proba")
# Nodes. A tree of more is sure to fold, and a diagram of more takes seconds to build.
_SMALL_TREE, _QUICK_DIAGRAM = 300, 25_000


@runtime_checkable
class Plottable(Protocol):
    """A result that draws as a plot, such as a learning curve."""

    def figure(self) -> "Figure": ...


def to_text(
    model: Model, *, depth: int | None = None, highlight: Mapping[str, Any] | None = None
) -> str:
    """The tree as indented lines, down to `depth`, with the path of the row `highlight` marked.

    >>> import logictree as lt
    >>> print(to_text(lt.parse("member and bill > 40")))
    outcome
    ├── not member → false
    └── member
        ├── bill <= 40 → false
        └── bill > 40 → true
    """
    request = drawing_request(model, depth=depth, highlight=highlight, share=False)
    return "\n".join(map(str, text_lines(request.tree, request.depth, request.path)))


def to_svg(model: Model, **options: Any) -> str:
    """The picture as self-contained SVG. The options are those of `draw`."""
    return str(_picture(model, "svg", options)[0])


def to_dot(model: Model, **options: Any) -> str:
    """The Graphviz source of the picture. The options are those of `draw`."""
    return str(_picture(model, "dot", options)[0])


def to_html(model: Model, **options: Any) -> str:
    """A page that explores the whole tree, offline.

    Of the options of `draw`, `title`, `detail` and `order` apply, `depth` is how far the page
    opens at first, and `highlight` fills in its form.
    """
    return str(_picture(model, "html", options)[0])


@progress("Drawing")
def draw(model: Model | Plottable, path: PathLike, **options: Any) -> None:
    """Write a picture, by the path's suffix: `.svg`, `.png`, `.pdf`, `.dot` or `.html`.

    - `depth`: fold what lies below so many tests. Without it, a large tree folds by itself.
    - `direction`: `"down"`, `"right"`, or `"auto"` for whichever fits a page better.
    - `detail`: `"low"`, `"normal"` or `"full"`.
    - `title`: the heading; `""` for none.
    - `highlight`: a row, whose path is marked.
    - `data`: a table to chart at each split, whose counts replace the tree's. `target` names its
      column of outcomes, and the reading options of `predict` apply.
    - `proba`: True to show and colour by the last class's probability, or the class to show.
    - `share`: draw equal subtrees once, as a reduced decision diagram, which has no counts. Left
      alone, a model without counts is shared if its tree would have to fold.
    - `order`: the attributes to test first, in this order. The tree is rebuilt, without counts.

    A result of `evaluate`, `learning_curve`, `depth_curve` or `tune` is a plot, with no options.
    """
    if isinstance(model, Plottable):
        _draw_plot(model, path, options)
    else:
        _write(path, *_picture(model, output_format(path, "draw").name, options))


@progress("Drawing")
def draw_diff(a: Model, b: Model, path: PathLike, keep_case: bool = False) -> None:
    """Draw the second model, with a mark on each leaf where the first answers differently."""
    from logictree.api.reasoning import with_missing_of
    from logictree.audit.diff.compare import changed_leaves

    kind, tree = output_format(path, "draw").name, _tree(b)
    changed = changed_leaves(tree, with_missing_of(require_model(a), b), keep_case)
    _write(path, *_rendered(Request(tree, changed=changed), kind, tree))


def drawing_request(
    model: Model,
    *,
    depth: int | None = None,
    direction: Direction = "auto",
    detail: Detail = "normal",
    title: str | None = None,
    highlight: Mapping[str, Any] | None = None,
    data: Any = None,
    share: bool | None = None,
    order: Sequence[str] | None = None,
    proba: Category = False,
    **reading: Any,
) -> Request:
    """The options of `draw`, checked and read against the model."""
    if depth is not None:
        require_number("depth", depth, least=0, whole=True)
    require_choice("direction", direction, get_args(Direction))
    require_choice("detail", detail, get_args(Detail))
    if not isinstance(title, str | None):
        raise OptionError(f"title must be text, not {title!r}.")
    if data is None and (name := next(iter(reading), None)):
        from logictree.api.reading import ReadOptions

        picture = "a picture" + " that has no data" * (name in ReadOptions.__annotations__)
        raise OptionError(f"{name} is not an option of {picture}.{suggestion(name, _OPTIONS)}")
    if share is not None:
        require_flag("share", share)
    is_score, row, sample = is_wanted(proba), None, None
    graph = _tree(model) if is_score else _graph(require_model(model), share, order, depth)
    if data is not None:
        graph, sample = _counted(graph, model, data, proba, **reading)
    elif is_score:
        graph = probability_tree(model, proba)
    if is_score and isinstance(graph, Tree):
        graph = _graph(graph, share, order, depth)
    if highlight is not None:
        from logictree.api.reading import read_row

        row = read_row(model.schema, highlight)
        if model.tested and not row:
            note("The row to highlight has none of the model's attributes, so no path is marked.")
    return Request(graph, depth, direction, detail, title, row, sample)


def _graph(model: Model, share: bool | None, order: Any, depth: int | None) -> Graph:
    """The model's tree, or its shared diagram if that is asked for or the tree would fold."""
    if isinstance(model, Tree) and not share and order is None:
        has_counts = not {"rows", "counts"}.isdisjoint(model.nodes[0])
        if has_counts or share is False:
            return model
    from logictree.logic.trees import DEFAULT_MAX_NODES, checked_order, shared_diagram

    order = checked_order(order, model.schema)
    if share is not None:
        return shared_diagram(model, order) if share else _tree(model, order)
    if depth is None:
        with suppress(LimitError):
            tree = _tree(model, order, _SMALL_TREE)
            if not Outline(tree).hidden:
                return tree
    ways: list[Callable[[], Graph]] = [
        lambda: Request(shared_diagram(model, order, _QUICK_DIAGRAM, effort=0)).outline().graph,
        lambda: _tree(model, order),
    ]
    for way in ways if depth is None else reversed(ways):
        with suppress(LimitError):
            return way()
    raise LimitError(
        f"The tree has over {DEFAULT_MAX_NODES:,} nodes, and no shared diagram of up to "
        f"{_QUICK_DIAGRAM:,} was found. Try another order (--order), with the attributes that are "
        "tested together side by side, or ask for a larger diagram with --share."
    )


def _tree(model: Model, order: Sequence[str] = (), max_nodes: int | None = None) -> Tree:
    from logictree.logic.trees import DEFAULT_MAX_NODES, ordered_tree, tree_of

    max_nodes = max_nodes or DEFAULT_MAX_NODES
    if order:
        return ordered_tree(model, order, max_nodes, effort=_QUICK_DIAGRAM)
    return tree_of(require_model(model), max_nodes, effort=0)


def _counted(
    graph: Graph, model: Model, data: Any, proba: Category, **reading: Any
) -> tuple[Graph, Sample]:
    """The graph with a table's counts if it is a tree, and that table's rows to chart."""
    from logictree.api.scoring import read_population
    from logictree.model.prediction import outcome_points
    from logictree.model.statistics import refitted

    model = graph if isinstance(graph, Tree) else model
    unlabelled = "The charts are coloured by the tree's own outcomes."
    if "weights" in reading:
        raise OptionError(
            "Charts count rows, so a picture takes no weights. Draw what refit gives."
        )
    rows = read_population(model, data, without_answers=unlabelled, **reading)
    assert rows is not None
    if (answers := rows.answers) is None:
        if is_wanted(proba):
            model = graph = probability_tree(model, proba)
        answers = outcome_points(model, rows.points, rows.table.rows)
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


def _picture(model: Model, kind: str, options: dict[str, Any]) -> tuple[str | bytes, str]:
    if kind == "html":
        if options.get("data") is not None:
            raise OptionError("Charts of data are drawn only in SVG, PNG and PDF, and their DOT.")
        options = options | {"share": False}  # The page folds and opens a tree.
    return _rendered(drawing_request(model, **options), kind, model)


def _rendered(request: Request, kind: str, model: Model) -> tuple[str | bytes, str]:
    """A file's content, and how much it folds away unasked, as in "5 of the tree's 8 leaves"."""
    outline = request.outline()
    if kind == "html":
        from logictree.drawing.page import page_text

        return page_text(request, outline, model if isinstance(model, RuleSet) else None), ""
    from logictree.drawing import render
    from logictree.drawing.dot import dot_source

    source, whole = dot_source(request, outline), "diagram" if outline.is_shared else "tree"
    folded = f"{outline.hidden:,} of the {whole}'s {request.size(outline)}"
    folded *= request.depth is None and outline.hidden > 0
    if kind == "svg":
        description = " ".join([f"{request.summary(outline)}.", *request.notices(outline)])
        title = request.heading or Request(request.graph).heading
        return render.svg(source, title, description), folded
    return source if kind == "dot" else {"png": render.png, "pdf": render.pdf}[kind](source), folded


def _write(path: PathLike, content: str | bytes, folded: str) -> None:
    write_whole(path, content)
    if folded:
        # The page shows a tree, which may be far larger than the diagram.
        page = ", or explore them all in an .html file" * ("tree" in folded)
        note(f"{os.fspath(path)} folds {folded} away. Set the levels to show with --depth{page}.")


def _draw_plot(result: Plottable, path: PathLike, options: Mapping[str, Any]) -> None:
    from logictree.drawing.plots import figure_bytes

    if options:
        raise OptionError(f"{next(iter(options))} applies to a tree's picture, not to a plot.")
    kind = output_format(path, "plot").name
    write_whole(path, figure_bytes(result.figure(), kind))
