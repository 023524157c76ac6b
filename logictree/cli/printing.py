"""The tree that a command ends with, saved and printed."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import logictree as lt
from logictree.api.suffixes import format_of
from logictree.cli.draw import print_tree
from logictree.model.tree import Tree


def show_and_save(tree: Tree, paths: Iterable[Path] | None, **drawing: Any) -> None:
    """Save a tree to each file by its suffix, then print it."""
    for path in paths or ():
        if "draw" in format_of(path).uses:
            lt.draw(tree, path, **drawing)
        else:
            lt.save(tree, path)
    print_tree(tree)
