"""The flags that say how a tree is learned, for every command that learns one."""

from typing import get_args

import typer

from logictree.cli.option_groups import Flag, option_group
from logictree.learning.options import OPTION_TYPES, OPTIONS


def _flag(name: str) -> Flag:
    option, kind = OPTIONS[name], (*get_args(OPTION_TYPES[name]), OPTION_TYPES[name])[0]
    if kind is bool:
        word = name.replace("_", "-")
        return Flag(bool, typer.Option(f"--{word}/--no-{word}", help=option.meaning))
    default = "" if option.default in (None, "auto") else f" Default: {option.default}."
    return Flag(kind, typer.Option(metavar=option.metavar, help=option.meaning + default))


with_learning_options = option_group("learning", **{name: _flag(name) for name in OPTIONS})
"""Adds the flags to a command, and passes those that were given as its keyword `learning`."""
