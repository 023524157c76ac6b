"""The tree that a command ends with, saved and printed."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import logictree as lt
from logictree.api.drawing import Line, Look, depth_within, drawing_request, ink_on, text_lines
from logictree.api.suffixes import format_of
from logictree.runtime.errors import note

if TYPE_CHECKING:
    from logictree.model.tree import Model

MAX_TERMINAL_LINES = 200


def show_and_save(tree: lt.Tree, paths: Iterable[Path] | None, **drawing: Any) -> None:
    """Save a tree to each file by its suffix, then print it."""
    for path in paths or ():
        if "draw" in format_of(path).uses:
            lt.draw(tree, path, **drawing)
        else:
            lt.save(tree, path)
    print_tree(tree, Look(as_written=drawing.get("as_written")))


def print_tree(model: "Model", look: Look, highlight: Mapping[str, Any] | None = None) -> None:
    """Print a tree: whole and plain in a pipe; coloured, and folded if long, on a terminal."""
    request = drawing_request(model, replace(look, share=False), highlight)
    tree, depth, path = request.tree, request.depth, request.path
    if not sys.stdout.isatty():
        sys.stdout.writelines(f"{line}\n" for line in text_lines(tree, depth, path))
    elif depth is None and not path and (depth := depth_within(tree, MAX_TERMINAL_LINES)):
        _print_coloured(text_lines(tree, depth))
        note(f"Folded below depth {depth}. Send the output to a file or a pager to see it all.")
    else:
        _print_coloured(text_lines(tree, depth, path))


def _print_coloured(lines: Iterable[Line]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for line in lines:
        text = Text.assemble((line.guide, "dim"), (line.test, "" if line.guide else "bold"))
        if line.outcome:
            # With its own background, a colour reads on light and dark terminals alike.
            text.append(" → ", "dim")
            text.append(f" {line.outcome} ", f"bold {ink_on(line.colour)} on {line.colour}")
        console.print(text.append(line.remark, "dim"))
