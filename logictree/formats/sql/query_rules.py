"""Moved."""

from logictree.formats.premises import premises_of
from logictree.formats.queries import comparable

__all__ = ["comparable", "premises_of"]
