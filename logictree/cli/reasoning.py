"""The `check`, `diff`, `verify` and `explain` commands."""

import sys
import textwrap
import warnings
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

import logictree as lt
from logictree.api.reading import ReadOptions
from logictree.api.reasoning import verify_each
from logictree.api.storage import text_in
from logictree.audit.check.findings import CheckReport
from logictree.audit.check.search import MAX_FINDINGS
from logictree.audit.diff.compare import MAX_REGIONS
from logictree.cli.common import (
    MODEL_HELP,
    FormulaOption,
    JsonOption,
    OutputOption,
    emit,
    emit_json,
    outcome_named,
    require_one_standard_input,
)
from logictree.cli.help import Heading, option
from logictree.cli.models import (
    Loading,
    path_and_rest,
    read_model,
    read_outputs,
    read_sources,
    with_model_options,
)
from logictree.cli.outputs import PICTURES, REPORTS, require_outputs, require_report
from logictree.cli.reports import (
    BAD_INPUT,
    FINDING,
    TimeLimit,
    each_dict,
    each_text,
    wants_json,
    write_each,
    write_report,
)
from logictree.cli.table_options import name_values, with_file_options
from logictree.formats.sql.query_rules import comparable
from logictree.model.spellings import split_names
from logictree.model.tree import Model
from logictree.runtime.budget import TIME_LIMIT
from logictree.runtime.errors import LogicTreeError, OptionError, note

_MODEL = MODEL_HELP.removesuffix(".")


@with_model_options
def check(
    models: Annotated[
        list[str] | None, typer.Argument(metavar="MODEL...", help=f"{_MODEL}. Each is checked.")
    ] = None,
    formula: FormulaOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
    max_findings: Annotated[
        int, option("N", "Stop at this many gaps, and this many conflicts.", Heading.LIMITS)
    ] = MAX_FINDINGS,
    time_limit: TimeLimit = TIME_LIMIT,
    *,
    loading: Loading,
) -> None:
    """Find the gaps, conflicts and dead rules in rules or a table. Exits 1 if there are any.

    \b
    logictree check loans.rules
    """
    paths = list(dict.fromkeys(models or ()))
    require_report(output, paths)

    def checked(path: str | None) -> dict[str, CheckReport]:
        return {
            each.schema.target.name: lt.check(
                each, max_findings=max_findings, time_limit=time_limit
            )
            for each in read_outputs(path, formula, loading)
        }

    if len(paths) > 1 and formula is None:
        raise typer.Exit(_check_files(paths, checked, as_json, output))
    found = checked(next(iter(paths), None))
    write_each(found, as_json, output)
    raise typer.Exit(0 if all(found.values()) else FINDING)


def _check_files(
    paths: list[str],
    checked: Callable[[str], dict[str, CheckReport]],
    as_json: bool,
    output: Path | None,
) -> int:
    """Report on each file under its name, even if another cannot be read. Gives the worst code."""
    code, dicts, texts = 0, {}, []
    for path in paths:
        try:
            with warnings.catch_warnings(record=True) as notes:
                found = checked(path)
        except LogicTreeError as error:
            print(f"error: {'' if path in str(error) else f'{path}: '}{error}", file=sys.stderr)
            code, dicts[path] = BAD_INPUT, {"ok": False, "error": str(error)}
            texts.append(f"{path}:\n  Not checked, because of an error.")
            continue
        for each in notes:
            note(f"{path}: {each.message}")
        code, dicts[path] = max(code, 0 if all(found.values()) else FINDING), each_dict(found)
        texts.append(f"{path}:\n{textwrap.indent(each_text(found), '  ')}")
    if wants_json(as_json, output):
        emit_json(dicts, output)
    else:
        emit("\n".join(texts), output)
    return code


@with_file_options
@with_model_options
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
    reading: ReadOptions,
    loading: Loading,
) -> None:
    """Show where two models disagree, or prove that they never do. Exits 1 if they differ.

    \b
    logictree diff learned.json edited.rules --data table.csv -o diff.svg
    """
    models, formulas, outputs = models or [], formulas or [], outputs or []
    if len(models) + len(formulas) != 2:
        raise OptionError('Give two models, each a file, - for standard input, or -e "formula".')
    require_one_standard_input(*models, data)
    pictures, report = _pictures_and_report(outputs, [*models, data])
    pairs = _paired(*read_sources(models, formulas, loading))
    if pictures and len(pairs) > 1:
        raise OptionError(f"A picture shows one output. Choose with --target: {', '.join(pairs)}.")
    found = {
        name: lt.diff(a, b, data, max_regions=max_regions, time_limit=time_limit, **reading)
        for name, (a, b) in pairs.items()
    }
    write_each(found, as_json, report)
    for path, (a, b) in product(pictures, pairs.values()):
        from logictree.api.drawing import draw_diff

        draw_diff(*comparable(a, b), path, reading.get("keep_case", False))
    raise typer.Exit(FINDING if any(found.values()) else 0)


def _paired(olds: list[Model], news: list[Model]) -> dict[str, tuple[Model, Model]]:
    """The outputs to compare, by name. A lone model is held against the output of its name."""
    if len(olds) == len(news) == 1:
        return {"": (olds[0], news[0])}
    old, new = ({each.schema.target.name: each for each in side} for side in (olds, news))
    shared = [name for name in old if name in new]
    if len(shared) < (1 if 1 in (len(old), len(new)) else len(old | new)):
        raise OptionError(
            f"The first model gives {', '.join(old)}, but the second {', '.join(new)}. Choose "
            "one output with --target."
        )
    if others := [name for name in old | new if name not in shared]:
        note(f"Only {shared[0]} is compared, since one model lacks {', '.join(others)}.")
    return {name: (old[name], new[name]) for name in shared}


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


@with_model_options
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
        option(
            "NAMES", "The prediction, or the last class's probability, never falls as these rise."
        ),
    ] = None,
    decreasing: Annotated[list[str] | None, option("NAMES", "It never rises as these do.")] = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
    time_limit: TimeLimit = TIME_LIMIT,
    *,
    loading: Loading,
) -> None:
    """Prove that a claim holds on every input, or show a row where it fails and exit 1.

    \b
    logictree verify loans.rules "age < 18 implies decision = reject"
    logictree verify risk.json --increasing debt --decreasing income,age
    """
    increasing, decreasing = increasing or [], decreasing or []
    if claims is not None and (increasing or decreasing):
        raise OptionError("--claims cannot go with --increasing or --decreasing. Run each apart.")
    given = len(words or []) - (formula is None)
    if given not in ((0, 1) if increasing or decreasing else (claims is None,)):
        raise OptionError(
            'Give a model and one claim, in quotes: logictree verify MODEL "CLAIM". '
            "For a file of claims, use --claims FILE in its place."
        )
    require_report(output, [*(words or ()), claims])
    path, rest = path_and_rest(words, formula)
    require_one_standard_input(path, claims)
    model = read_model(path, formula, loading)
    verdict = (
        lt.verify(model, *rest, increasing=increasing, decreasing=decreasing, time_limit=time_limit)
        if claims is None
        else verify_each(model, *text_in(claims), time_limit)
    )
    write_report(verdict, as_json, output)
    raise typer.Exit(0 if verdict.holds else FINDING)


@with_model_options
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
    schema = model.schema
    names = [name.strip() for name in split_names(keep or (), schema.__contains__)]
    wanted = outcome_named(to, schema)
    found = lt.explain(model, name_values(cells), to=wanted, keep=names, time_limit=time_limit)
    write_report(found, as_json, output)
