"""Limits that hold for every form of a model. docs/limits.md states them for users."""

MAX_NODES = 1_000_000
MAX_CATEGORIES = 10_000
MAX_CLASSES = 1_000
# Past this, float64 no longer holds every integer.
MAX_INTEGER = 2**53
