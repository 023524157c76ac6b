"""Pictures of a model: text, SVG, PNG, PDF, DOT and a page to explore."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, get_args, runtime_checkable

import numpy as np

from logictree.api.files import PathLike, write_whole
from logictree.drawing.facts import Detail
from logictree.drawing.outline import Outline
from logictree.drawing.request import Direction, Request, Sample
from logictree.drawing.text import text_lines
from logictree.model.columns import CategoryColumn
from logictree.model.errors import (
    DataError,
    OptionError,
    counted,
    note,
    require_choice,
    require_number,
    suggestion,
)
from logictree.model.tree import Model, Tree, require_model

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OPTIONS = ("depth", "direction", "detail", "title", "highlight", "data")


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
    request = drawing_request(model, depth=depth, highlight=highlight)
    return "\n".join(map(str, text_lines(request.tree, request.depth, request.path)))


def to_svg(model: Model, **options: Any) -> str:
    """The picture as self-contained SVG. The options are those of `draw`."""
    request = drawing_request(model, **options)
    return _svg(request, request.outline())


def to_dot(model: Model, **options: Any) -> str:
    """The picture as Graphviz source. The options are those of `draw`, but for `data`."""
    request = drawing_request(model, **options)
    return _dot(request, request.outline())


def to_html(model: Model, **options: Any) -> str:
    """A page that explores the whole tree, offline.

    Of the options of `draw`, `title` and `detail` apply, `depth` is how far the page opens at
    first, and `highlight` fills in its form.
    """
    request = drawing_request(model, **options)
    return _html(request, request.outline())


def draw(model: Model | Plottable, path: PathLike, **options: Any) -> None:
    """Write a picture, by the path's suffix: `.svg`, `.png`, `.pdf`, `.dot` or `.html`.

    - `depth`: fold what lies below so many tests. Without it, a large tree folds by itself.
    - `direction`: `"down"`, `"right"`, or `"auto"` for whichever fits a page better.
    - `detail`: `"low"`, `"normal"` or `"full"`.
    - `title`: the heading; `""` for none.
    - `highlight`: a row, whose path is marked.
    - `data`: a table to chart at each split. `target` names its column of outcomes, and the
      reading options of `predict` apply.

    A result of `learning_curve`, `depth_curve` or `tune` is drawn as a plot, with no options.
    """
    if isinstance(model, Plottable):
        _draw_plot(model, path, options)
    else:
        writer = _WRITERS[_format_of(path, _WRITERS)]
        _write(drawing_request(model, **options), path, writer)


def draw_diff(a: Model, b: Model, path: PathLike, keep_case: bool = False) -> None:
    """Draw the second model, with a mark on each leaf where the first answers differently."""
    from logictree.api.reasoning import with_missing_of
    from logictree.logic.diff import changed_leaves

    writer, tree = _WRITERS[_format_of(path, _WRITERS)], _tree(b)
    changed = changed_leaves(tree, with_missing_of(require_model(a), b), keep_case)
    _write(Request(tree, changed=changed), path, writer)


def drawing_request(
    model: Model,
    *,
    depth: int | None = None,
    direction: Direction = "auto",
    detail: Detail = "normal",
    title: str | None = None,
    highlight: Mapping[str, Any] | None = None,
    data: Any = None,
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
    tree, row = _tree(model), None
    if highlight is not None:
        from logictree.api.reading import read_row

        row = read_row(model.schema, highlight)
        if tree.tested and not row:
            note("The row to highlight has none of the model's attributes, so no path is marked.")
    sample = None if data is None else _sample(tree, data, **reading)
    return Request(tree, depth, direction, detail, title, row, sample)


def _tree(model: Model) -> Tree:
    if isinstance(model := require_model(model), Tree):
        return model
    from logictree.logic.to_tree import tree_of

    return tree_of(model)


def _sample(tree: Tree, data: Any, target: str | None = None, **reading: Any) -> Sample:
    from logictree.api.reading import read_labelled, read_table
    from logictree.model.points import read_points
    from logictree.model.prediction import outcome_points, tested_attributes

    attributes, goal = tested_attributes(tree), tree.schema.target
    try:
        examples = read_labelled(attributes, goal, data, target, **reading)
    except DataError as error:
        if target is not None:
            raise
        # A fault in any other column than the outcomes' is raised again here.
        table = read_table(attributes, data, **reading)
        note(f"The charts are coloured by the tree's own outcomes. {error}")
        points = read_points(attributes, table)
        return Sample(points, outcome_points(tree, points, table.rows), is_labelled=False)
    answers = examples.target
    if isinstance(answers, CategoryColumn) == tree.schema.is_regression:
        raise DataError(f"The table's outcomes do not fit {goal}.")
    if isinstance(answers, CategoryColumn):
        targets = np.array([goal.index_of(value) for value in answers.values], float)[answers.cells]
    else:
        targets = answers.cells
    return Sample(read_points(attributes, examples.inputs), targets, is_labelled=True)


def _format_of(path: PathLike, known: Collection[str]) -> str:
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"Expected the path of a file to write, not {type(path).__name__}.")
    if (kind := Path(path).suffix.lower().removeprefix(".")) not in known:
        suffixes = " ".join(f".{each}" for each in known)
        raise OptionError(
            f"Cannot draw {os.fspath(path)}: its suffix must be one of {suffixes}."
            + " For a model file, use save." * (kind in ("json", "rules"))
        )
    return kind


def _write(
    request: Request, path: PathLike, writer: Callable[[Request, Outline], str | bytes]
) -> None:
    outline = request.outline()
    write_whole(path, writer(request, outline))
    if request.depth is None and outline.hidden_leaves and writer is not _html:
        note(
            f"{os.fspath(path)} folds {outline.hidden_leaves:,} of the tree's "
            f"{counted(outline.root.leaves, 'leaf', 'leaves')} away. Set the levels to show with "
            "--depth, or explore them all in an .html file."
        )


def _draw_plot(result: Plottable, path: PathLike, options: Mapping[str, Any]) -> None:
    from logictree.drawing.painting import FIGURE_FORMATS, figure_bytes

    if options:
        raise OptionError(f"{next(iter(options))} applies to a tree's picture, not to a plot.")
    kind = _format_of(path, FIGURE_FORMATS)
    write_whole(path, figure_bytes(result.figure(), kind))


def _svg(request: Request, outline: Outline) -> str:
    from logictree.drawing.picture import compose
    from logictree.drawing.svg import svg_text

    return svg_text(compose(request, outline))


def _painter(kind: str) -> Callable[[Request, Outline], bytes]:
    def paint(request: Request, outline: Outline) -> bytes:
        from logictree.drawing.painting import painted
        from logictree.drawing.picture import compose

        return painted(compose(request, outline), kind)

    return paint


def _dot(request: Request, outline: Outline) -> str:
    from logictree.drawing.dot import dot_text

    _refuse_charts(request)
    return dot_text(request, outline)


def _html(request: Request, outline: Outline) -> str:
    from logictree.drawing.page import page_text

    _refuse_charts(request)
    return page_text(request, outline)


def _refuse_charts(request: Request) -> None:
    if request.sample:
        raise OptionError("Charts of data are drawn only in SVG, PNG and PDF.")


_WRITERS: dict[str, Callable[[Request, Outline], str | bytes]] = {
    "svg": _svg,
    "png": _painter("png"),
    "pdf": _painter("pdf"),
    "dot": _dot,
    "html": _html,
}
