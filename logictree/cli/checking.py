"""The `check` command."""

import sys
import textwrap
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

import logictree as lt
from logictree.api.checking import MAX_FINDINGS, CheckReport
from logictree.cli.common import (
    MODEL_HELP,
    FormulaOption,
    JsonOption,
    OutputOption,
    emit,
    emit_json,
)
from logictree.cli.help import Heading, option
from logictree.cli.models import Loading, read_outputs
from logictree.cli.outputs import require_report
from logictree.cli.reports import (
    BAD_INPUT,
    FINDING,
    TimeLimit,
    each_dict,
    each_text,
    wants_json,
    write_each,
)
from logictree.runtime.budget import TIME_LIMIT
from logictree.runtime.errors import LogicTreeError, note


def check(
    models: Annotated[
        list[str] | None, typer.Argument(metavar="MODEL...", help=f"{MODEL_HELP} Each is checked.")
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
            print(f"error: {error.prefixed(f'Could not check {path}: ')}", file=sys.stderr)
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
