"""Arguments and outputs that several commands share."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from logictree.api.outcomes import outcome_named as outcome_named
from logictree.api.suffixes import either, suffixes_for
from logictree.cli.help import Heading, option
from logictree.runtime.files import write_whole

MODEL_HELP = f"A {either(suffixes_for('load'))} file, a booster's, or - for standard input."

ModelArgument = Annotated[str | None, typer.Argument(metavar="MODEL", help=MODEL_HELP)]
FormulaOption = Annotated[
    str | None, option("-e --expression TEXT", "A formula or rules, in place of MODEL.")
]
OutputOption = Annotated[
    Path | None, option("-o --output FILE", "Write here, not to standard output.")
]
OutputsOption = Annotated[
    list[Path] | None,
    option(
        "-o --output FILE",
        f"Save by suffix: {' '.join(suffixes_for('save', 'draw'))}. May be repeated.",
    ),
]
DataArgument = Annotated[
    str,
    typer.Argument(
        metavar="DATA", help="A CSV, TSV, xlsx or Parquet file, or - for standard input."
    ),
]
TargetOption = Annotated[str | None, option("COLUMN", "The column to predict. Default: the last.")]
TaskOption = Annotated[str, option("--task TASK", "classification, regression or auto.")]
JsonOption = Annotated[bool, option("--json", "Report as JSON.")]
ProbaOption = Annotated[
    bool, option("--proba", "Give the positive class's probability.", Heading.ROWS)
]
ProbaOfOption = Annotated[
    str | None, option("CLASS", "Give this class's probability.", Heading.ROWS)
]
WeightsOption = Annotated[str | None, option("COLUMN", "The column that holds each row's weight.")]
AnswersOption = Annotated[
    str | None, option("COLUMN", "DATA's column of answers, or the output to use.")
]


def fraction_or_path(word: str | None) -> float | str | None:
    try:
        return None if word is None else float(word)
    except ValueError:
        return word


def emit(text: str | bytes, output: Path | None = None) -> None:
    """Write a result to its file, or else to standard output."""
    if isinstance(text, str) and not text.endswith("\n"):
        text += "\n"
    if output is None or str(output) == "-":
        sys.stdout.write(text if isinstance(text, str) else text.decode("utf-8-sig"))
    else:
        write_whole(output, text)


def emit_json(report: Any, output: Path | None = None) -> None:
    """Write a report as JSON; dates, fractions and conditions become their text."""
    emit(json.dumps(report, indent=2, ensure_ascii=False, default=str), output)
