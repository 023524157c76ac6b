"""Checking a path's suffix against the formats of `formats/registry.py`."""

import os

from logictree.formats.registry import FORMATS, Format, Use, format_of, suffixes_for
from logictree.model.values import either
from logictree.runtime.errors import OptionError
from logictree.runtime.files import PathLike

__all__ = ["FORMATS", "Format", "either", "format_of", "output_format", "suffixes_for"]


def output_format(path: PathLike, *uses: Use) -> Format:
    """The format in which to write a file. Raises if its suffix has none of these uses."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"Expected the path of a file to write, not {type(path).__name__}.")
    found = format_of(path)
    if set(uses).isdisjoint(found.uses):
        raise OptionError(
            f"Cannot {'save' if 'save' in uses else 'draw'} {os.fspath(path)}: its suffix must be "
            f"one of {' '.join(suffixes_for(*uses))}.",
            "For a model file, use save." if found.writer else "",
        )
    return found
