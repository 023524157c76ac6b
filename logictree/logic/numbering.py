"""Moved to `trees/numbering.py`."""

from logictree.logic.trees.numbering import *  # noqa: F403
