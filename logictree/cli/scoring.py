"""The `refit` and `relabel` commands."""

from typing import Annotated

import typer

import logictree as lt
from logictree.cli.common import (
    MODEL_HELP,
    AnswersOption,
    FormulaOption,
    OutputsOption,
    WeightsOption,
)
from logictree.cli.help import option
from logictree.cli.learning_options import PositiveOption
from logictree.cli.models import LoadingButTarget, model_and_table, read_model
from logictree.cli.outputs import TREES, require_outputs
from logictree.cli.printing import show_and_save
from logictree.cli.table_options import FileFlags


def refit(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="MODEL DATA", help="A model's file, then a table with answers."),
    ] = None,
    formula: FormulaOption = None,
    target: AnswersOption = None,
    weights: WeightsOption = None,
    outputs: OutputsOption = None,
    *,
    reading: FileFlags,
    loading: LoadingButTarget,
) -> None:
    """Put a table's counts on a model, which decides as before, and print its tree.

    \b
    logictree refit policy.rules loans.csv -o counted.json
    """
    path, data = model_and_table(words, formula, "refit MODEL DATA")
    require_outputs(outputs, TREES, words or ())
    model = read_model(path, formula, loading, target)
    show_and_save(lt.refit(model, data, target=target, weights=weights, **reading), outputs)


def relabel(
    model: Annotated[str, typer.Argument(metavar="MODEL", help=MODEL_HELP)],
    cutoff: Annotated[float, option("P", "The least probability that gets the positive class.")],
    positive: PositiveOption = None,
    outputs: OutputsOption = None,
) -> None:
    """Relabel a tree's leaves by the probability of the positive class, and print it.

    \b
    logictree relabel tree.json --cutoff 0.1 -o flagged.json
    """
    require_outputs(outputs, TREES, [model])
    show_and_save(lt.relabel(read_model(model, None, {}), cutoff, positive), outputs)
