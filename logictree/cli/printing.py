"""The tree that a command ends with, saved and printed."""

from collections.abc import Iterable
from pathlib import Path

import logictree as lt
from logictree.api.suffixes import format_of
from logictree.cli.draw import print_tree
from logictree.model.tree import Tree


def show_and_save(tree: Tree, paths: Iterable[Path] | None) -> None:
    """Save a tree to each file by its suffix, then print it."""
    for path in paths or ():
        (lt.draw if "draw" in format_of(path).uses else lt.save)(tree, path)
    print_tree(tree)
