"""Limits that hold for every form of a model. docs/limits.md states them for users."""

MAX_NODES = 1_000_000
MAX_CATEGORIES = 10_000
MAX_CLASSES = 1_000
# Past this, float64 no longer holds every integer.
MAX_INTEGER = 2**53
# A target of at most this many distinct whole numbers holds classes, not quantities.
FEW_CLASSES = 20
# From this many rows on, a text column with no repeats is taken to name the rows.
NAMING_ROWS = 10
