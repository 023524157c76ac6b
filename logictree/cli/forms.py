"""The `formula` and `truth-table` commands."""

from collections.abc import Callable
from typing import Annotated

import logictree as lt
from logictree.api.conversion import DEFAULT_TIME_LIMIT
from logictree.api.evaluation import csv_text
from logictree.api.forms import formula_subject, preferring_algebra
from logictree.api.outcomes import outcome_named
from logictree.cli.common import FormulaOption, ModelArgument, OutputOption, emit
from logictree.cli.help import option
from logictree.cli.models import Loading, LoadingButNotation, read_model
from logictree.cli.outputs import require_output
from logictree.cli.rules import AssumeOption, TimeLimitOption
from logictree.runtime.errors import OptionError, note, require_choice

_TABLE_FORMATS = {".txt": "text", ".md": "markdown", ".csv": "csv", ".tex": "latex"}


def formula(
    model: ModelArgument = None,
    expression: FormulaOption = None,
    output: OutputOption = None,
    outcome: Annotated[
        str | None,
        option("--for CLASS", "Where it is true. Default: the positive class, or the last of two."),
    ] = None,
    form: Annotated[str, option("dnf|cnf", "An or of ands, or an and of ors.")] = "dnf",
    notation: Annotated[
        str,
        option(
            "plain|symbols|algebra|latex",
            "How to write the formula. Text that is read may be in any of them.",
        ),
    ] = "plain",
    assume: AssumeOption = None,
    time_limit: TimeLimitOption = DEFAULT_TIME_LIMIT,
    *,
    loading: LoadingButNotation,
) -> None:
    """Write a model as its shortest formula.

    \b
    logictree formula -e "A'B + AB" --notation algebra
    logictree formula tree.json --form cnf --notation latex
    """
    suffixes = (".tex", ".txt") if notation == "latex" else (".rules", ".txt")
    require_output(output, "this is a formula", suffixes, [model])
    loaded = read_model(model, expression, loading)
    if notation == "algebra":
        loaded = preferring_algebra(loaded)
    wanted = outcome_named(outcome, loaded.schema)
    text = lt.to_formula(
        loaded, wanted, form=form, notation=notation, assume=assume, time_limit=time_limit
    )
    emit(text, output)
    if subject := formula_subject(loaded, wanted):
        note(f"The formula is true where {subject}.")


def truth_table(
    model: ModelArgument = None,
    formula: FormulaOption = None,
    output: OutputOption = None,
    to: Annotated[
        str | None, option("text|markdown|csv|latex", "The format. Default: by the suffix of -o.")
    ] = None,
    steps: Annotated[bool, option("--steps", "Add a column for each subformula.")] = False,
    *,
    loading: Loading,
) -> None:
    """List the outcome for every combination of values.

    \b
    logictree truth-table -e "(p -> q) & ~q -> ~p" --steps
    logictree truth-table policy.rules -o table.tex
    """
    require_output(output, "this is a truth table", _TABLE_FORMATS, [model])
    by_suffix = _TABLE_FORMATS.get(output.suffix.lower(), "text") if output else "text"
    require_choice("--to", to := to or by_suffix, _TABLE_FORMATS.values())
    if by_suffix not in (to, "text"):
        raise OptionError(f"--to {to} does not go with the suffix of {output}.")
    table = lt.truth_table(read_model(model, formula, loading), steps=steps)
    writers: dict[str, Callable[[], str]] = {
        "text": table.__str__,
        "markdown": table.to_markdown,
        "csv": lambda: csv_text(table),
        "latex": table.to_latex,
    }
    emit(writers[to](), output)
