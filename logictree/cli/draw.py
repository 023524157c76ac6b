"""The `draw` command, and the tree that other commands print."""

from logictree.drawing.text import text_lines
from logictree.model.tree import Tree


def print_tree(tree: Tree) -> None:
    for line in text_lines(tree):
        print(line)


def draw() -> None:
    """Draw a tree."""
