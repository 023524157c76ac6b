"""`logictree export`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from logictree.api.storage import figure_options, only_output
from logictree.api.suffixes import FORMATS, either, format_of, suffixes_for
from logictree.cli.common import (
    AnswersOption,
    FormulaOption,
    ModelArgument,
    OutputOption,
    ProbaOfOption,
    ProbaOption,
    WeightsOption,
    emit,
)
from logictree.cli.help import Heading, option
from logictree.cli.models import LoadingButTarget, read_model, read_outputs
from logictree.cli.outputs import PICTURES, require_output
from logictree.cli.table_options import FileFlags
from logictree.runtime.errors import OptionError, require_choice
from logictree.runtime.progress import progress

_SUFFIX_OF = {FORMATS[suffix].name: suffix for suffix in suffixes_for("export")}


def export(
    model: ModelArgument = None,
    formula: FormulaOption = None,
    output: OutputOption = None,
    to: Annotated[
        str | None,
        option(
            "|".join(_SUFFIX_OF),
            f"The form to write. May be left out if FILE ends in {either(suffixes_for('export'))}.",
        ),
    ] = None,
    dialect: Annotated[
        str | None,
        option("sqlite|duckdb|postgres|spark", "The SQL engine. Default: sqlite.", Heading.SQL),
    ] = None,
    table: Annotated[
        str | None, option("NAME", "Write a whole SELECT from this table.", Heading.SQL)
    ] = None,
    rule_number: Annotated[
        bool, option("--rule-number", "Add the number of the rule that decided.", Heading.SQL)
    ] = False,
    proba: ProbaOption = False,
    proba_of: ProbaOfOption = None,
    data: Annotated[
        str | None,
        option("--data DATA", "Measure a decision table's rules on these rows.", Heading.ROWS),
    ] = None,
    target: AnswersOption = None,
    weights: WeightsOption = None,
    *,
    reading: FileFlags,
    loading: LoadingButTarget,
) -> None:
    """Write a model as SQL, a Python module, a Mermaid chart or a decision table.

    \b
    logictree export tree.json --dialect postgres --table visits -o score.sql
    logictree export tree.json --data visits.csv -o rules.xlsx
    """
    to = _form_named(to, output)
    require_output(output, f"this is --to {to}", [_SUFFIX_OF[to]], [model, data])
    form = FORMATS[_SUFFIX_OF[to]]
    options: dict[str, Any] = {"dialect": dialect, "table": table, "rule_number": rule_number}
    options["proba"] = proba_of or proba
    if weights is not None:
        reading["weights"] = weights
    if data is None:
        options["keep_case"] = reading.pop("keep_case", None)
        if reading:
            raise OptionError("The flags that say how to read a table go only with --data.")
    else:
        _require_taken(to, "figures", "--data")
    options = {name: value for name, value in options.items() if value not in (None, False)}
    for name in options:
        _require_taken(to, name, f"--{name.replace('_', '-')}")
    if to == "xlsx" and (output is None or str(output) == "-"):
        raise OptionError("A workbook needs a file: add -o rules.xlsx.")

    if data is None:
        loading |= {} if target is None else {"model_target": target}
        models = read_outputs(model, formula, loading)
    else:
        models, reading["target"] = [read_model(model, formula, loading, target)], target
    if not form.holds_several:
        models = [only_output(models, str(model))]
    options |= figure_options(models, form, data, **reading)
    with progress("Exporting"):
        content = form.write(*models, **options)
    assert isinstance(content, str | bytes)
    emit(content, output)


def _form_named(to: str | None, output: Path | None) -> str:
    """The form that --to names, or else the suffix of -o."""
    if to is None and output is not None and "export" in format_of(output).uses:
        return format_of(output).name
    if to is None:
        remedy = ""
        if output is not None and output.suffix.lower() in (".json", ".rules"):
            remedy = "For a model file, use logictree rules or logictree parse."
        raise OptionError(f"Say what to write: {_choices(_SUFFIX_OF)}.", remedy)
    if to in ("rules", "json"):
        raise OptionError(f"For rules, use logictree rules, with -o model.{to} for a file.")
    if f".{to}" in PICTURES:
        raise OptionError(f"For a picture, use logictree draw, with -o tree.{to}.")
    require_choice("--to", to, _SUFFIX_OF)
    return to


def _require_taken(form: str, keyword: str, flag: str) -> None:
    """Refuse a flag if the form's writer has no such keyword."""
    if not FORMATS[_SUFFIX_OF[form]].writes_with(keyword):
        takers = [name for name, end in _SUFFIX_OF.items() if FORMATS[end].writes_with(keyword)]
        raise OptionError(f"{flag} goes only with {_choices(takers)}.")


def _choices(forms: Iterable[str]) -> str:
    return either([f"--to {form}" for form in forms])
