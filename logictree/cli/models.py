"""Reading a command's MODEL, with the flags that choose among what its file holds."""

import inspect
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import typer

import logictree as lt
from logictree.api.storage import load_outputs, model_from_bytes, only_output, require_options
from logictree.api.suffixes import format_of
from logictree.cli.option_groups import Command, Flag, option_group
from logictree.model.errors import OptionError
from logictree.model.tree import Model

Loading: TypeAlias = dict[str, Any]
"""The flags that the user gave, each under the name of its option of `load` after `model_`."""

_FLAGS = {
    "target": (str, "COLUMN", "The output to use, of a table or a query that has several."),
    "outputs": (list[str], "COLUMNS", "A sheet's output columns, if not just the last."),
    "decision": (str, "NAME", "The table in a DMN file, a workbook or a Markdown page."),
    "hit": (str, "unique|any|first|priority", "A sheet's hit policy, if not unique."),
}


def with_model_options(command: Command) -> Command:
    """Add the flags of `load` to a command, which gets them as its keyword `loading`.

    A command that has a --target of its own passes that to `read_model`.
    """
    has_target = "target" in inspect.signature(command).parameters
    flags = {
        f"model_{name}": Flag(kind, typer.Option(f"--{name}", metavar=metavar, help=text))
        for name, (kind, metavar, text) in _FLAGS.items()
        if not (name == "target" and has_target)
    }
    return option_group("loading", **flags)(command)


def read_sources(
    paths: Sequence[str], formulas: Sequence[str], loading: Loading
) -> list[list[Model]]:
    """The outputs of each file, then of each formula. A flag goes to the files that take it."""
    options = {name.removeprefix("model_"): value for name, value in loading.items()}
    takers = {name: [p for p in paths if format_of(p).reads_with(name)] for name in options}
    if options and not paths:
        raise OptionError(f"--{next(iter(options))} goes with a file, not with -e.")
    found = []
    for path in paths:
        own = {name: value for name, value in options.items() if path in (takers[name] or paths)}
        if path == "-":
            require_options("standard input", own)
            found.append([model_from_bytes(sys.stdin.buffer, "standard input")])
        else:
            found.append(load_outputs(path, **own))
    return found + [[lt.parse_rules(formula)] for formula in formulas]


def read_outputs(path: str | None, formula: str | None, loading: Loading) -> list[Model]:
    """A model for each output that MODEL or -e gives."""
    if (path is None) == (formula is None):
        raise OptionError('Give one model: a file, - for standard input, or -e "formula".')
    paths, formulas = ([] if each is None else [each] for each in (path, formula))
    return read_sources(paths, formulas, loading)[0]


def read_model(
    path: str | None, formula: str | None, loading: Loading, target: str | None = None
) -> Model:
    """The one model that MODEL or -e gives. The data's `target` also picks among outputs."""
    models = read_outputs(path, formula, loading)
    named = [model for model in models if model.schema.target.name == target]
    return only_output(named or models, str(path))


def path_and_rest(words: list[str] | None, formula: str | None) -> tuple[str | None, list[str]]:
    """MODEL and the arguments after it, for commands where -e takes the place of the first."""
    words = words or []
    return (None, words) if formula is not None or not words else (words[0], words[1:])
