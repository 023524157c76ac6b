"""Pictures of a model: text, SVG, PNG, PDF, DOT and a page to explore."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from inspect import signature
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, Unpack, runtime_checkable

from logictree.api.suffixes import output_format
from logictree.drawing.choice import Look, picture_request, plain_tree
from logictree.drawing.facts import Detail
from logictree.drawing.palette import ink_on
from logictree.drawing.pictures import rendered, write_picture
from logictree.drawing.request import Compared, Direction, Request
from logictree.drawing.text import Line, depth_within, text_lines
from logictree.model.tree import Model, Tree, require_model
from logictree.model.values import Category
from logictree.runtime.errors import OptionError, note, refuse_without_data
from logictree.runtime.files import PathLike, write_whole
from logictree.runtime.progress import progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from logictree.api.reading import Data, ReadOptions

__all__ = ["Line", "Look", "depth_within", "ink_on", "text_lines"]  # For the command's colours.

_LOOK_OPTIONS = [each.name for each in fields(Look)]
_Options = ParamSpec("_Options")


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
    rows: dict[str, Any] = {"highlight": highlight, "data": data, "target": target}
    with progress("Drawing"):
        if not isinstance(model, Plottable):
            kind = output_format(path, "draw").name
            write_picture(_request(model, kind, **vars(look), **rows, **reading), kind, path)
            return
        if look != Look() or reading or any(each is not None for each in rows.values()):
            raise OptionError("The options of draw apply to a tree's picture, not to a plot.")
        from logictree.drawing.plots import figure_bytes

        kind = output_format(path, "plot").name
        write_whole(path, figure_bytes(model.figure(), kind))


def _with_options_of(
    source: Callable[Concatenate[Any, Any, _Options], None],
) -> Callable[[Callable[..., str]], Callable[Concatenate[Model, _Options], str]]:
    """A decorator that shows `source`'s keywords for `**options`, to editors and to `help`."""

    def decorate(function: Any) -> Any:
        own, (_, _, *options) = signature(function), signature(source).parameters.values()
        function.__signature__ = own.replace(parameters=[own.parameters["model"], *options])
        return function

    return decorate


@_with_options_of(draw)
def to_svg(model: Model, **options: Any) -> str:
    """The picture as self-contained SVG. The options are those of `draw`."""
    return str(rendered(_request(model, "svg", **options), "svg"))


@_with_options_of(draw)
def to_dot(model: Model, **options: Any) -> str:
    """The Graphviz source of the picture. The options are those of `draw`."""
    return str(rendered(_request(model, "dot", **options), "dot"))


@_with_options_of(draw)
def to_html(model: Model, **options: Any) -> str:
    """A page that explores the whole tree, offline.

    Of the options of `draw`, `title`, `detail`, `order` and `as_written` apply, `depth` is how
    far the page opens at first, and `highlight` fills in its form.
    """
    return str(rendered(_request(model, "html", **options), "html"))


@progress("Drawing")
def draw_changes(
    old: Model,
    new: Model,
    found: object,
    path: PathLike,
    names: tuple[str, str],
    keep_case: bool,
    **comparing: Any,
) -> None:
    """Draw the new model, with a mark on each leaf where the old one answers differently.

    An HTML page also lists what `diff` has `found`, under the models' `names`. The other keywords
    are those of `changed_leaves`.
    """
    from logictree.audit.diff.compare import changed_leaves
    from logictree.audit.diff.differences import Diff

    kind, tree = output_format(path, "draw").name, plain_tree(new)
    changed = changed_leaves(tree, old, keep_case, **comparing) if found else set()
    request = Request(tree, changed=changed)
    if kind == "html" and isinstance(found, Diff):
        title, rules = " → ".join(_short_names(names)), None if isinstance(new, Tree) else new
        request = replace(
            request, title=title, rules=rules, compared=Compared(old, found, keep_case)
        )
    write_picture(request, kind, path)


def _short_names(names: tuple[str, str]) -> list[str]:
    """The names of files with no folders, unless they would be alike. A formula stays whole."""
    short = [os.path.basename(name) if os.path.isfile(name) else name for name in names]
    return short if len(set(short)) == len(set(names)) else list(names)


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
    else:
        refuse_without_data({**reading, "target": target}, ["highlight", "data", *_LOOK_OPTIONS])
    if highlight is not None:
        from logictree.api.reading import read_row
        from logictree.audit.rounding import require_unrounded

        require_unrounded(model, row := read_row(model.schema, highlight))
        if model.tested and not row:
            note("The row to highlight has none of the model's attributes, so no path is marked.")
    return picture_request(model, look, row, rows)


def _request(model: Model, kind: str, /, **options: Any) -> Request:
    """What to draw in one kind of file, given the keywords of `draw`."""
    look = Look(**{name: options.pop(name) for name in _LOOK_OPTIONS if name in options})
    if kind == "html":
        if options.get("data") is not None:
            raise OptionError("Charts of data are drawn only in SVG, PNG and PDF, and their DOT.")
        look = replace(look, share=False)
    return drawing_request(model, look, **options)
