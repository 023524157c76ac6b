"""A request as the content of a file."""

from typing import NamedTuple

from logictree.drawing.as_written import is_as_written
from logictree.drawing.request import Request
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, rules_behind
from logictree.runtime.errors import note
from logictree.runtime.files import PathLike, write_whole
from logictree.runtime.phrases import Option, Phrase


class Picture(NamedTuple):
    content: str | bytes
    folded: str = ""
    """How much it folds away unasked, as in "5 of the tree's 8 leaves"."""
    is_shared: bool = False

    def write(self, path: PathLike) -> None:
        write_whole(path, self.content)
        if self.folded:
            # The page shows a tree, which may be far larger than the diagram.
            page = "" if self.is_shared else ", or explore them all in an .html file"
            remedy = Phrase("Set the levels to show with {}{}.", Option("depth"), page)
            note(f"{path} folds {self.folded} away.", remedy)


def rendered(request: Request, kind: str, model: Model) -> Picture:
    """The picture as `svg`, `png`, `pdf`, `dot` or `html`."""
    outline = request.outline()
    if kind == "html":
        from logictree.drawing.page import page_text

        rules = rules_behind(model) if is_as_written(request.tree) else model
        return Picture(page_text(request, outline, rules if isinstance(rules, RuleSet) else None))
    from logictree.drawing import render
    from logictree.drawing.dot import dot_source

    content: str | bytes
    content = source = dot_source(request, outline)
    if kind == "svg":
        description = " ".join([f"{request.summary(outline)}.", *request.notices(outline)])
        content = render.svg(source, request.heading or Request(request.graph).heading, description)
    elif kind != "dot":
        content = render.png(source) if kind == "png" else render.pdf(source)
    if request.depth is not None or not outline.hidden:
        return Picture(content)
    whole = "diagram" if outline.is_shared else "tree"
    folded = f"{outline.hidden:,} of the {whole}'s {request.size(outline)}"
    return Picture(content, folded, outline.is_shared)
