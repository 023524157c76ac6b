"""The flags that say how a tree is learned, for every command that learns one."""

import csv
from collections.abc import Callable
from typing import Annotated, Any, get_args

from logictree.api.learning import OPTION_TYPES, OPTIONS
from logictree.cli.help import Heading, option
from logictree.cli.option_groups import Flag, Group
from logictree.runtime.errors import OptionError

PositiveOption = Annotated[
    str | None,
    option(
        "CLASS", "The class that probabilities are about. Default: the model's, or true, yes or 1."
    ),
]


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


# In the order shown. Any other option stands under `Heading.GROWTH`.
_HEADINGS = {
    name: heading
    for heading, names in {
        Heading.PRUNING: "max_depth max_leaves min_leaf min_split min_gain prune folds seed",
        Heading.RISK: "metric positive class_weight increasing decreasing",
        Heading.LARGE: "threads",
    }.items()
    for name in names.split()
}


def _flag(name: str) -> Flag:
    entry, kind = OPTIONS[name], (*get_args(OPTION_TYPES[name]), OPTION_TYPES[name])[0]
    under = _HEADINGS.get(name, Heading.GROWTH)
    if kind is bool:
        word = name.replace("_", "-")
        return Flag(bool, option(f"--{word}/--no-{word}", entry.meaning, under))
    default = "" if entry.default in (None, "auto", ()) else f" Default: {entry.default}."
    flag = option(entry.metavar, entry.meaning + default, under)
    return Flag(list[str], flag, _REPEATABLE[name]) if name in _REPEATABLE else Flag(kind, flag)


_FLAGS = Group(
    weights=Flag(str, option("COLUMN", "The column of each row's weight.", Heading.RISK)),
    **{name: _flag(name) for name in [*_HEADINGS, *OPTIONS]},
)
LearningFlags = Annotated[dict[str, Any], _FLAGS]
