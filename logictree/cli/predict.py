"""The `predict` command."""

import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from logictree.api.prediction import predicted_file
from logictree.cli.common import FormulaOption, OutputOption
from logictree.cli.help import Heading, option
from logictree.cli.models import Loading, model_and_table, read_outputs
from logictree.cli.outputs import require_output
from logictree.cli.table_options import FileFlags
from logictree.runtime.files import whole_file
from logictree.runtime.progress import progress


def predict(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MODEL DATA",
            help="A model's file, then a CSV, TSV, xlsx or Parquet file. "
            "Either may be - for standard input.",
        ),
    ] = None,
    formula: FormulaOption = None,
    output: OutputOption = None,
    unknown: Annotated[
        str,
        option(
            "default|error",
            "Use the model's defaults for unseen values and blanks, or stop at the first one.",
            Heading.TABLE,
        ),
    ] = "default",
    proba: Annotated[bool, option("--proba", "Add each class's probability.")] = False,
    rule_number: Annotated[
        bool, option("--rule-number", "Add the number of the rule that decided.")
    ] = False,
    reasons: Annotated[
        bool, option("--reasons", "Add the fewest conditions that settle each row's outcome.")
    ] = False,
    *,
    reading: FileFlags,
    loading: Loading,
) -> None:
    """Write a table's columns, then each row's prediction, as CSV.

    Columns are found by name, and a file of any size is read in batches. A row with no answer
    gets an empty cell, and the command then says why and exits with 1.

    \b
    logictree predict tree.json new.csv -o scored.csv
    """
    path, data = model_and_table(words, formula, "predict MODEL DATA")
    require_output(output, "predictions are written as CSV", [".csv"], words or ())
    models = read_outputs(path, formula, loading)
    rows = predicted_file(models, data, unknown, proba, rule_number, reasons, **reading)
    to_file = output is not None and str(output) != "-"
    with (
        whole_file(str(output)) if to_file else nullcontext(sys.stdout.buffer) as stream,
        # Rows that go to the terminal are their own progress, and a bar would garble them.
        nullcontext() if stream.isatty() else progress("Predicting"),
    ):
        stream.writelines(rows)
    for fault in rows.faults():
        print(f"error: {fault}", file=sys.stderr)
    if rows.faults():
        raise typer.Exit(1)
