"""The `cases` and `test` commands."""
# ruff: noqa: PT028  # `test` is a command, not one of pytest's.

from typing import Annotated

import typer

import logictree as lt
from logictree.api.cases import run_cases
from logictree.api.evaluation import csv_text
from logictree.cli.common import (
    MODEL_HELP,
    FormulaOption,
    JsonOption,
    ModelArgument,
    OutputOption,
    emit,
)
from logictree.cli.help import option
from logictree.cli.models import (
    Loading,
    LoadingButTarget,
    model_and_table,
    read_model,
    read_outputs,
)
from logictree.cli.outputs import require_output, require_report
from logictree.cli.reports import FINDING, TimeLimit, write_each
from logictree.cli.table_options import FileFlags
from logictree.runtime.budget import TIME_LIMIT
from logictree.runtime.errors import ModelError, OptionError


def cases(
    model: ModelArgument = None,
    formula: FormulaOption = None,
    output: OutputOption = None,
    time_limit: TimeLimit = TIME_LIMIT,
    *,
    loading: Loading,
) -> None:
    """Write labelled rows, as CSV, that catch any single edit that changes the decision.

    \b
    logictree cases loans.rules -o cases.csv
    """
    require_output(output, "cases are written as CSV", [".csv"], [model])
    rows = lt.cases(read_model(model, formula, loading), time_limit=time_limit)
    if any("" in row.values() for row in rows):
        raise ModelError(
            'A case needs the value "", which CSV cannot tell from a blank.',
            "Test for a blank with `is missing`, or give that value a name.",
        )
    emit(csv_text(rows), output)


def test(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MODEL CASES", help=f"{MODEL_HELP} Then a table with the expected outcomes."
        ),
    ] = None,
    formula: FormulaOption = None,
    target: Annotated[
        str | None, option("COLUMN", "The expected outcomes. Default: the model's target.")
    ] = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
    *,
    reading: FileFlags,
    loading: LoadingButTarget,
) -> None:
    """Run labelled rows. Exits 1 with each row that fails, and the rule that decided it.

    \b
    logictree test loans.rules cases.csv
    """
    path, data = model_and_table(words, formula, "test MODEL CASES")
    require_report(output, words or ())
    if target is None:
        models = read_outputs(path, formula, loading)
    else:
        models = [read_model(path, formula, loading, target)]
    if data == "-" and len(models) > 1:
        raise OptionError("Standard input can test one output.", "Give a file, or use --target.")
    found = {
        model.schema.target.name: run_cases(model, data, target, **reading) for model in models
    }
    write_each(found, as_json, output)
    raise typer.Exit(FINDING if any(each.failures for each in found.values()) else 0)
