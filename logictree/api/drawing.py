"""Pictures of a model: text, SVG, PNG, PDF, DOT and a page to explore."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Protocol, Unpack, runtime_checkable

from logictree.api.suffixes import output_format
from logictree.drawing.choice import Look, picture_request, plain_tree
from logictree.drawing.facts import Detail
from logictree.drawing.palette import ink_on
from logictree.drawing.pictures import Picture, rendered
from logictree.drawing.request import Direction, Request
from logictree.drawing.text import Line, depth_within, text_lines
from logictree.model.tree import Model, require_model
from logictree.model.values import Category
from logictree.runtime.errors import OptionError, note, suggestion
from logictree.runtime.files import PathLike, write_whole
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from logictree.api.reading import Data, ReadOptions

__all__ = ["Line", "Look", "depth_within", "ink_on", "text_lines"]  # For the command's colours.


@runtime_checkable
class Plottable(Protocol):
    """A result that draws as a plot, such as a learning curve."""

    def figure(self) -> "Figure": ...


def to_text(
    model: Model,
    *,
    depth: int | None = None,
    highlight: Mapping[str, Any] | None = None,
    as_written: bool | None = None,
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
    request = drawing_request(model, Look(depth, share=False, as_written=as_written), highlight)
    return "\n".join(map(str, text_lines(request.tree, request.depth, request.path)))


def to_svg(
    model: Model,
    *,
    depth: int | None = None,
    direction: Direction = "auto",
    detail: Detail = "normal",
    title: str | None = None,
    highlight: Mapping[str, Any] | None = None,
    data: "Data | None" = None,
    target: str | None = None,
    share: bool | None = None,
    order: Sequence[str] | None = None,
    proba: Category = False,
    as_written: bool | None = None,
    **reading: "Unpack[ReadOptions]",
) -> str:
    """The picture as self-contained SVG. The options are those of `draw`."""
    look = Look(depth, direction, detail, title, share, order, proba, as_written)
    return str(_picture(model, "svg", look, highlight, data, target, **reading).content)


def to_dot(
    model: Model,
    *,
    depth: int | None = None,
    direction: Direction = "auto",
    detail: Detail = "normal",
    title: str | None = None,
    highlight: Mapping[str, Any] | None = None,
    data: "Data | None" = None,
    target: str | None = None,
    share: bool | None = None,
    order: Sequence[str] | None = None,
    proba: Category = False,
    as_written: bool | None = None,
    **reading: "Unpack[ReadOptions]",
) -> str:
    """The Graphviz source of the picture. The options are those of `draw`."""
    look = Look(depth, direction, detail, title, share, order, proba, as_written)
    return str(_picture(model, "dot", look, highlight, data, target, **reading).content)


def to_html(
    model: Model,
    *,
    depth: int | None = None,
    direction: Direction = "auto",
    detail: Detail = "normal",
    title: str | None = None,
    highlight: Mapping[str, Any] | None = None,
    data: "Data | None" = None,
    target: str | None = None,
    share: bool | None = None,
    order: Sequence[str] | None = None,
    proba: Category = False,
    as_written: bool | None = None,
    **reading: "Unpack[ReadOptions]",
) -> str:
    """A page that explores the whole tree, offline.

    Of the options of `draw`, `title`, `detail`, `order` and `as_written` apply, `depth` is how
    far the page opens at first, and `highlight` fills in its form.
    """
    look = Look(depth, direction, detail, title, share, order, proba, as_written)
    return str(_picture(model, "html", look, highlight, data, target, **reading).content)


def draw(
    model: Model | Plottable,
    path: PathLike,
    *,
    depth: int | None = None,
    direction: Direction = "auto",
    detail: Detail = "normal",
    title: str | None = None,
    highlight: Mapping[str, Any] | None = None,
    data: "Data | None" = None,
    target: str | None = None,
    share: bool | None = None,
    order: Sequence[str] | None = None,
    proba: Category = False,
    as_written: bool | None = None,
    **reading: "Unpack[ReadOptions]",
) -> None:
    """Write a picture, by the path's suffix: `.svg`, `.png`, `.pdf`, `.dot` or `.html`.

    A result of `evaluate`, `learning_curve`, `depth_curve` or `tune` is a plot, with no options.

    Args:
        depth: Fold what lies below so many tests. Without it, a large tree folds by itself.
        direction: "down", "right", or "auto" for whichever fits a page better.
        detail: "low", "normal" or "full".
        title: The heading; "" for none.
        highlight: A row, whose path is marked.
        data: A table to chart at each split, whose counts replace the tree's. The reading options
            of `predict` apply.
        target: The column of outcomes in `data`.
        share: Draw equal subtrees once, as a reduced decision diagram, which has no counts. Left
            alone, a model without counts is shared if its tree would have to fold.
        order: The attributes to test first, in this order. The tree is rebuilt, without counts.
        proba: True to show and colour by the positive class's probability, or the class to show.
        as_written: Draw one card for each of the author's `if`s, in their order and words. It is
            the default for rules that nest, or use a score or arithmetic.
    """
    look = Look(depth, direction, detail, title, share, order, proba, as_written)
    with progress("Drawing"):
        if not isinstance(model, Plottable):
            kind = output_format(path, "draw").name
            _picture(model, kind, look, highlight, data, target, **reading).write(path)
            return
        if look != Look() or reading or any(each is not None for each in (highlight, data, target)):
            raise OptionError("The options of draw apply to a tree's picture, not to a plot.")
        from logictree.drawing.plots import figure_bytes

        kind = output_format(path, "plot").name
        write_whole(path, figure_bytes(model.figure(), kind))


@progress("Drawing")
def draw_diff(a: Model, b: Model, path: PathLike, keep_case: bool = False) -> None:
    """Draw the second model, with a mark on each leaf where the first answers differently."""
    from logictree.audit.diff.compare import changed_leaves

    kind, tree = output_format(path, "draw").name, plain_tree(require_model(b))
    changed = changed_leaves(tree, require_model(a), keep_case)
    rendered(Request(tree, changed=changed), kind, tree).write(path)


def drawing_request(
    model: Model,
    look: Look,
    highlight: Mapping[str, Any] | None = None,
    data: "Data | None" = None,
    target: str | None = None,
    **reading: Any,
) -> Request:
    """What to draw, with the row to highlight and the table to chart read against the model."""
    model, row, rows = require_model(model), None, None
    if data is not None:
        from logictree.api.scoring import read_population

        if "weights" in reading:
            raise OptionError(
                "Charts count rows, so they take no weights.", "Draw what refit gives."
            )
        unlabelled = "The charts are coloured by the tree's own outcomes."
        rows = read_population(model, data, target, without_answers=unlabelled, **reading)
        rows = rows and rows.accepted()
    elif name := next(iter(reading), None if target is None else "target"):
        raise OptionError(
            Phrase("{} is not an option of a picture that has no data.", Option(name)),
            suggestion(name, ["highlight", "data", *(each.name for each in fields(Look))]).strip(),
        )
    if highlight is not None:
        from logictree.api.reading import read_row

        row = read_row(model.schema, highlight)
        if model.tested and not row:
            note("The row to highlight has none of the model's attributes, so no path is marked.")
    return picture_request(model, look, row, rows)


def _picture(
    model: Model, kind: str, look: Look, highlight: Any, data: Any, target: Any, **reading: Any
) -> Picture:
    model = require_model(model)
    if kind == "html":
        if data is not None:
            raise OptionError("Charts of data are drawn only in SVG, PNG and PDF, and their DOT.")
        look = replace(look, share=False)
    return rendered(drawing_request(model, look, highlight, data, target, **reading), kind, model)
