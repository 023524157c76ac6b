"""The name under which `api.drawing` imports `trees.tree_of`."""

from logictree.logic.trees import tree_of

__all__ = ["tree_of"]
