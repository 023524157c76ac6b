"""Moved to `trees/best.py`."""

from logictree.logic.trees.best import *  # noqa: F403
