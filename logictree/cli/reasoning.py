"""The `diff`, `verify` and `explain` commands."""

from pathlib import Path
from typing import Annotated

import typer

import logictree as lt
from logictree.api.reasoning import MAX_REGIONS, diff_outputs, draw_comparison, verify_each
from logictree.api.storage import text_in
from logictree.cli.common import (
    MODEL_HELP,
    FormulaOption,
    JsonOption,
    OutputOption,
    outcome_named,
)
from logictree.cli.help import Heading, option
from logictree.cli.models import (
    Loading,
    path_and_rest,
    read_model,
    read_sources,
)
from logictree.cli.outputs import PICTURES, REPORTS, require_outputs, require_report
from logictree.cli.reports import FINDING, TimeLimit, write_each, write_report
from logictree.cli.table_options import FileFlags, name_values
from logictree.runtime.budget import TIME_LIMIT
from logictree.runtime.errors import OptionError

_MODEL = MODEL_HELP.removesuffix(".")


def diff(
    models: Annotated[
        list[str] | None, typer.Argument(metavar="MODEL MODEL", help=f"{_MODEL}: old, then new.")
    ] = None,
    formulas: Annotated[
        list[str] | None,
        option(
            "-e --expression TEXT",
            "A formula or rules, in place of the second MODEL; twice, of both.",
        ),
    ] = None,
    data: Annotated[
        str | None, option("--data DATA", "Count the rows of this table that change.")
    ] = None,
    outputs: Annotated[
        list[Path] | None,
        option(
            "-o --output FILE",
            f"With {' '.join(PICTURES)}, draw the second model with its changed leaves "
            "marked; with .txt or .json, write the report there. May be repeated.",
        ),
    ] = None,
    as_json: JsonOption = False,
    max_regions: Annotated[
        int, option("N", "Stop at this many regions.", Heading.LIMITS)
    ] = MAX_REGIONS,
    time_limit: TimeLimit = TIME_LIMIT,
    *,
    reading: FileFlags,
    loading: Loading,
) -> None:
    """Show where two models disagree, or prove that they never do. Exits 1 if they differ.

    \b
    logictree diff learned.json edited.rules --data table.csv -o diff.svg
    """
    models, formulas, outputs = models or [], formulas or [], outputs or []
    if len(models) + len(formulas) != 2:
        raise OptionError('Give two models, each a file, - for standard input, or -e "formula".')
    pictures, report = _pictures_and_report(outputs, [*models, data])
    olds, news = read_sources(models, formulas, loading)
    if pictures and len(olds) + len(news) > 2:
        names = dict.fromkeys(each.schema.target.name for each in (*olds, *news))
        raise OptionError(f"A picture shows one output. Choose with --target: {', '.join(names)}.")
    found = diff_outputs(olds, news, data, max_regions, time_limit, **reading)
    write_each(found, as_json, report)
    (old, new), keep_case = (*models, *formulas), reading.get("keep_case", False)
    for path in pictures:
        draw_comparison(olds[0], news[0], found[""], path, (old, new), keep_case, time_limit)
    raise typer.Exit(FINDING if any(found.values()) else 0)


def _pictures_and_report(
    paths: list[Path], inputs: list[str | None]
) -> tuple[list[Path], Path | None]:
    pictures = [path for path in paths if path.suffix.lower() in PICTURES]
    reports = [path for path in paths if path not in pictures]
    if len(reports) > 1:
        raise OptionError(f"Give one file for the report, not {reports[0]} and {reports[1]}.")
    require_outputs([path for path in paths if path.suffix], PICTURES + REPORTS, inputs)
    report = reports[0] if reports else None
    require_report(report, inputs)
    return pictures, report


def verify(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MODEL CLAIM", help=f"{_MODEL}; then a formula, which may name the target."
        ),
    ] = None,
    formula: FormulaOption = None,
    claims: Annotated[
        str | None, option("--claims FILE", "In place of CLAIM, one on each line.")
    ] = None,
    increasing: Annotated[
        list[str] | None,
        option("NAMES", "The prediction, or a class's probability, never falls as these rise."),
    ] = None,
    decreasing: Annotated[list[str] | None, option("NAMES", "It never rises as these do.")] = None,
    positive: Annotated[
        str | None, option("CLASS", "The class whose probability those two are about.")
    ] = None,
    independent: Annotated[
        list[str] | None, option("NAMES", "The outcome never changes with these alone.")
    ] = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
    time_limit: TimeLimit = TIME_LIMIT,
    *,
    loading: Loading,
) -> None:
    """Prove that a claim holds on every input. Exits 1 if it fails or is vacuous.

    A failure comes with a row that shows it. With no claim, MODEL is a formula to prove.

    \b
    logictree verify loans.rules "age < 18 implies decision = reject"
    logictree verify risk.json --increasing debt --decreasing income,age
    logictree verify risk.json --independent sex
    logictree verify -e "p or not p"
    """
    if claims is not None and (increasing or decreasing or independent or positive):
        raise OptionError(
            "--claims cannot go with --increasing, --decreasing, --positive or --independent.",
            "Run each apart.",
        )
    path, rest = path_and_rest(words, formula)
    if len(rest) > (1 if claims is None else 0):
        raise OptionError(
            'Give a model and one claim, in quotes: logictree verify MODEL "CLAIM".',
            "For a file of claims, use --claims FILE in its place.",
        )
    require_report(output, [*(words or ()), claims])
    model = read_model(path, formula, loading)
    if claims is not None:
        verdicts = verify_each(model, *text_in(claims), time_limit)
        write_report(verdicts, as_json, output)
        raise typer.Exit(0 if verdicts.ok else FINDING)
    verdict = lt.verify(
        model,
        *rest,
        increasing=increasing or (),
        decreasing=decreasing or (),
        independent=independent or (),
        positive=positive,
        time_limit=time_limit,
    )
    write_report(verdict, as_json, output)
    raise typer.Exit(0 if verdict.ok else FINDING)


def explain(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MODEL NAME=VALUE...",
            help=f"{_MODEL}; then the row. NAME= is missing, and a name left out is unknown.",
        ),
    ] = None,
    formula: FormulaOption = None,
    to: Annotated[str | None, option("OUTCOME", "Find changes that give this outcome.")] = None,
    keep: Annotated[
        list[str] | None, option("NAME", "Do not change this attribute. May be repeated.")
    ] = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
    time_limit: TimeLimit = TIME_LIMIT,
    *,
    loading: Loading,
) -> None:
    """Give a row's outcome, a smallest reason for it, and the fewest changes that alter it.

    \b
    logictree explain loans.rules age=30 income=18000 --to accept --keep age
    """
    require_report(output, words or ())
    path, cells = path_and_rest(words, formula)
    model = read_model(path, formula, loading)
    row, wanted = name_values(cells), outcome_named(to, model.schema)
    found = lt.explain(model, row, to=wanted, keep=keep or (), time_limit=time_limit)
    write_report(found, as_json, output)
