"""The `formula` and `truth-table` commands."""

import re
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Annotated

import logictree as lt
from logictree.api.storage import model_from_bytes, text_in
from logictree.api.study_results import csv_bytes
from logictree.cli.common import FormulaOption, ModelArgument, OutputOption, emit, outcome_named
from logictree.cli.help import option
from logictree.cli.models import Loading, read_model, with_model_options
from logictree.cli.outputs import require_output
from logictree.cli.rules import TimeLimitOption
from logictree.language.parser import parse_rule_set
from logictree.logic.minimise import DEFAULT_TIME_LIMIT
from logictree.model.tree import Model
from logictree.runtime.errors import OptionError, ParseError, note, require_choice

_TABLE_FORMATS = {".txt": "text", ".md": "markdown", ".csv": "csv", ".tex": "latex"}
_WORD, _PRIME = re.compile("[a-z]{4}"), re.compile("['’′]")


@with_model_options
def formula(
    model: ModelArgument = None,
    expression: FormulaOption = None,
    output: OutputOption = None,
    outcome: Annotated[
        str | None, option("--for CLASS", "Where the formula is true; of two classes, the last.")
    ] = None,
    form: Annotated[str, option("dnf|cnf", "An or of ands, or an and of ors.")] = "dnf",
    notation: Annotated[
        str,
        option(
            "plain|symbols|algebra|latex",
            "How to write the formula. Text that is read may be in any of them.",
        ),
    ] = "plain",
    time_limit: TimeLimitOption = DEFAULT_TIME_LIMIT,
    *,
    loading: Loading,
) -> None:
    """Write a model as its shortest formula.

    \b
    logictree formula -e "A'B + AB" --notation algebra
    logictree formula tree.json --form cnf --notation latex
    """
    suffixes = (".tex", ".txt") if notation == "latex" else (".rules", ".txt")
    require_output(output, "this is a formula", suffixes, [model])
    loaded = _in_any_notation(model, expression, loading, notation)
    wanted = outcome_named(outcome, loaded.schema)
    emit(lt.to_formula(loaded, wanted, form=form, notation=notation, time_limit=time_limit), output)


def _in_any_notation(path: str | None, text: str | None, loading: Loading, notation: str) -> Model:
    """Text such as `AB` that reads both ways is algebra if the formula is to be."""
    is_text_file = path is not None and Path(path).suffix.lower() in ("", ".txt", ".rules")
    if loading or (path is None) == (text is None) or not (text or is_text_file):
        return read_model(path, text, loading)
    written, source = text_in(path) if path else (text or "", "<text>")

    def read(way: str) -> Model:
        if way == "algebra":
            return parse_rule_set(written, source, way)
        if path == "-":  # It cannot be read a second time.
            return model_from_bytes(BytesIO(written.encode()), source)
        return read_model(path, text, loading)

    # Algebra would take a name such as `member` for a product of its letters.
    has_words = bool(_WORD.search(bare := re.sub("#.*", "", written))) and not _PRIME.search(bare)
    attempts = ["plain"] + ["algebra"] * (notation == "algebra" or not has_words)
    if notation == "algebra" and not has_words:
        attempts.reverse()
    errors = []
    for attempt in attempts:
        try:
            found = read(attempt)
        except ParseError as error:
            errors.append(error)
            continue
        if attempt == "algebra" and errors:
            note(f"The text is read as algebra, with the variables {', '.join(found.schema)}.")
        return found
    raise errors[0]


@with_model_options
def truth_table(
    model: ModelArgument = None,
    formula: FormulaOption = None,
    output: OutputOption = None,
    to: Annotated[
        str | None, option("text|markdown|csv|latex", "The format. Default: by the suffix of -o.")
    ] = None,
    *,
    loading: Loading,
) -> None:
    """List the outcome for every combination of values.

    \b
    logictree truth-table -e "p implies q"
    logictree truth-table policy.rules -o table.tex
    """
    require_output(output, "this is a truth table", _TABLE_FORMATS, [model])
    by_suffix = _TABLE_FORMATS.get(output.suffix.lower(), "text") if output else "text"
    require_choice("--to", to := to or by_suffix, _TABLE_FORMATS.values())
    if by_suffix not in (to, "text"):
        raise OptionError(f"--to {to} does not go with the suffix of {output}.")
    table = lt.truth_table(read_model(model, formula, loading))
    writers: dict[str, Callable[[], str]] = {
        "text": table.__str__,
        "markdown": table.to_markdown,
        "csv": lambda: csv_bytes(table).decode(),
        "latex": table.to_latex,
    }
    emit(writers[to](), output)
