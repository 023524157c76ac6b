"""A request as the content of a file."""

from logictree.drawing.request import Request
from logictree.runtime.errors import note
from logictree.runtime.files import PathLike, write_whole
from logictree.runtime.phrases import Option, Phrase


def rendered(request: Request, kind: str) -> str | bytes:
    """The picture as `svg`, `png`, `pdf`, `dot` or `html`."""
    if kind == "html":
        from logictree.drawing.page import page_text

        return page_text(request)
    from logictree.drawing import render
    from logictree.drawing.dot import dot_source

    source = dot_source(request)
    if kind == "dot":
        return source
    if kind == "svg":
        description = " ".join([f"{request.summary()}.", *request.notices()])
        return render.svg(source, request.name, description)
    return render.png(source) if kind == "png" else render.pdf(source)


def write_picture(request: Request, kind: str, path: PathLike) -> None:
    """Write the picture to a file, with a note if it folds something away unasked."""
    write_whole(path, rendered(request, kind))
    if kind != "html" and request.depth is None and (hidden := request.outline.hidden):
        whole, page = "tree", ", or explore them all in an .html file"
        if request.outline.is_shared:  # A page shows the tree, which may be far larger.
            whole, page = "diagram", ""
        remedy = Phrase("Set the levels to show with {}{}.", Option("depth"), page)
        note(f"{path} folds {hidden:,} of the {whole}'s {request.size()} away.", remedy)
