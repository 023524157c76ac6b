"""Reading a command's MODEL, with the flags that choose among what its file holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import logictree as lt
from logictree.api.storage import (
    Model,
    load_outputs,
    only_output,
    outputs_named,
    rules_in,
    takes_option,
)
from logictree.cli.help import Heading, option
from logictree.cli.option_groups import Flag, Group
from logictree.runtime.errors import OptionError

_FLAGS = {
    "target": (str, "COLUMN", "The output to use, of a table or a query that has several."),
    "outputs": (list[str], "COLUMNS", "A sheet's output columns, if not just the last."),
    "decision": (str, "NAME", "The table or the Python function to read, if a file has several."),
    "hit": (str, "unique|any|first|priority", "A sheet's hit policy, if not unique."),
    "input": (str, "NAME", "The attribute that a table's From and To bands are about."),
    "tree": (int, "N", "The one tree to take from a forest or a booster, counted from 0."),
    "notation": (str, "plain|algebra", "How -e is written or, with no -e, a text file."),
}


def _group(*left_out: str) -> Group:
    return Group(
        (f"model_{name}", Flag(kind, option(f"--{name} {metavar}", text, Heading.MODEL)))
        for name, (kind, metavar, text) in _FLAGS.items()
        if name not in left_out
    )


Loading = Annotated[dict[str, Any], _group()]
"""The flags that the user gave, each under the name of its option of `load` after `model_`."""
LoadingButTarget = Annotated[dict[str, Any], _group("target")]
"""For a command that has a --target of its own, which it passes to `read_model`."""
LoadingButNotation = Annotated[dict[str, Any], _group("notation")]
"""For a command that has a --notation of its own, and so reads plain text."""


def read_sources(
    paths: Sequence[str], formulas: Sequence[str], loading: Loading
) -> list[list[Model]]:
    """The outputs of each file, then of each formula. A flag goes to the files that take it."""
    options = {name.removeprefix("model_"): value for name, value in loading.items()}
    notation = options.pop("notation", "plain")
    takers = {name: [path for path in paths if takes_option(path, name)] for name in options}
    if options and not paths:
        raise OptionError(f"--{next(iter(options))} goes with a file, not with -e.")
    found: list[list[Model]] = []
    for path in paths:
        own = {name: value for name, value in options.items() if path in (takers[name] or paths)}
        if (
            notation != "plain"
            and not formulas
            and Path(path).suffix.lower() in ("", ".txt", ".rules")
        ):
            found.append([rules_in(path, notation)])
        else:
            found.append(load_outputs(path, **own))
    found += [[lt.parse_rules(formula, notation=notation)] for formula in formulas]
    return found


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
    return only_output(outputs_named(models, target) or models, str(path))


def answers_column(model: Model, target: str | None, data: str | None) -> str | None:
    """The column of `data` that --target names. With no data, it may only name the output."""
    if data is None and target is not None and not outputs_named([model], target):
        raise OptionError(
            f"The model gives {model.schema.target.name}, not {target}. "
            "For a sheet's other columns, add --outputs; for a column of answers, add --data."
        )
    return None if data is None else target


def path_and_rest(words: list[str] | None, formula: str | None) -> tuple[str | None, list[str]]:
    """MODEL and the arguments after it, for commands where -e takes the place of the first."""
    words = words or []
    return (None, words) if formula is not None or not words else (words[0], words[1:])


def model_and_table(
    words: list[str] | None, formula: str | None, usage: str
) -> tuple[str | None, str]:
    """The paths of MODEL, unless -e takes its place, and of the one table after it."""
    path, rest = path_and_rest(words, formula)
    if len(rest) != 1:
        raise OptionError(f"Give a model and one table: logictree {usage}.")
    return path, rest[0]
