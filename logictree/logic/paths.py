"""Moved to `trees/paths.py`."""

from logictree.logic.trees.paths import *  # noqa: F403
