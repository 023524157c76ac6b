"""The flags that say how a tree is learned, for every command that learns one."""

import csv
from collections.abc import Callable
from typing import Any, get_args

import typer

from logictree.cli.option_groups import Flag, option_group
from logictree.learning.options import OPTION_TYPES, OPTIONS
from logictree.model.errors import OptionError


def _listed(text: str) -> list[str]:
    """Values with commas between them. One that holds a comma stands in double quotes."""
    lines = csv.reader(text.splitlines(), skipinitialspace=True)
    return [value.strip() for line in lines for value in line]


def class_weights(texts: list[str]) -> str | dict[str, float]:
    """The word balanced, or the weight that the flags give each class.

    >>> class_weights(["no=1,>=50K=2.5"])
    {'no': 1.0, '>=50K': 2.5}
    """
    if texts == ["balanced"]:
        return "balanced"
    weights = {}
    for pair in (pair for text in texts for pair in _listed(text)):
        name, _, weight = pair.rpartition("=")
        try:
            weights[name.strip()] = float(weight if name else "")
        except ValueError:
            raise OptionError(
                f"--class-weight takes balanced, or weights such as yes=5,no=1, not {pair!r}."
            ) from None
    return weights


def _orders(texts: list[str]) -> dict[str, list[str]]:
    orders = {}
    for text in texts:
        name, _, values = text.partition("=")
        if not values:
            raise OptionError(
                f"--ordered takes a column and its values, as in band=low,mid,high, not {text!r}."
            )
        orders[name.strip()] = _listed(values)
    return orders


_REPEATABLE: dict[str, Callable[[list[str]], Any]] = {
    "class_weight": class_weights,
    "increasing": list,
    "decreasing": list,
    "ordered": _orders,
}


def _flag(name: str) -> Flag:
    option, kind = OPTIONS[name], (*get_args(OPTION_TYPES[name]), OPTION_TYPES[name])[0]
    if kind is bool:
        word = name.replace("_", "-")
        return Flag(bool, typer.Option(f"--{word}/--no-{word}", help=option.meaning))
    default = "" if option.default in (None, "auto", ()) else f" Default: {option.default}."
    flag = typer.Option(metavar=option.metavar, help=option.meaning + default)
    return Flag(list[str], flag, _REPEATABLE[name]) if name in _REPEATABLE else Flag(kind, flag)


with_learning_options = option_group(
    "learning",
    weights=Flag(str, typer.Option(metavar="COLUMN", help="The column of each row's weight.")),
    **{name: _flag(name) for name in OPTIONS},
)
"""Adds the flags to a command, and passes those that were given as its keyword `learning`."""
