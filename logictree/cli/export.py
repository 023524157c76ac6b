"""`logictree export`."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from logictree.api.suffixes import FORMATS, either, format_of, suffixes_for
from logictree.cli.common import (
    AnswersOption,
    FormulaOption,
    ModelArgument,
    OutputOption,
    ProbaOfOption,
    ProbaOption,
    emit,
    require_one_standard_input,
)
from logictree.cli.help import Heading, option
from logictree.cli.models import Loading, read_model, read_outputs, with_model_options
from logictree.cli.outputs import PICTURES, require_output
from logictree.cli.table_options import with_file_options
from logictree.model.schema import unused_name
from logictree.model.tree import Model
from logictree.runtime.errors import OptionError, note, require_choice
from logictree.runtime.progress import progress

_SUFFIX_OF = {FORMATS[suffix].name: suffix for suffix in suffixes_for("export")}


@with_file_options
@with_model_options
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
    *,
    reading: dict[str, Any],
    loading: Loading,
) -> None:
    """Write a model as SQL, a Python module, a Mermaid chart or a decision table.

    \b
    logictree export tree.json --dialect postgres --table visits -o score.sql
    logictree export tree.json --data visits.csv -o rules.xlsx
    """
    if to is None and output is not None and "export" in format_of(output).uses:
        to = format_of(output).name
    if to is None:
        advice = ""
        if output is not None and output.suffix.lower() in (".json", ".rules"):
            advice = " For a model file, use logictree rules or logictree parse."
        raise OptionError(f"Say what to write: {_choices(_SUFFIX_OF)}.{advice}")
    if to in ("rules", "json"):
        raise OptionError(f"For rules, use logictree rules, with -o model.{to} for a file.")
    if f".{to}" in PICTURES:
        raise OptionError(f"For a picture, use logictree draw, with -o tree.{to}.")
    require_choice("--to", to, _SUFFIX_OF)
    require_output(output, f"this is --to {to}", [_SUFFIX_OF[to]], [model, data])
    require_one_standard_input(model, data)
    flags: dict[str, Any] = {"dialect": dialect, "table": table, "rule_number": rule_number}
    flags |= {"proba": proba_of or proba, "data": data}
    if data is None:
        flags["keep_case"] = reading.pop("keep_case", None)
        if reading:
            raise OptionError("The flags that say how to read a table go only with --data.")
    options = {name: value for name, value in flags.items() if value not in (None, False)}
    for name in options:
        if not _takes(to, name):
            forms = _choices(form for form in _SUFFIX_OF if _takes(form, name))
            raise OptionError(f"--{name.replace('_', '-')} goes only with {forms}.")
    form, to_terminal = FORMATS[_SUFFIX_OF[to]], output is None or str(output) == "-"
    if to == "xlsx" and to_terminal:
        raise OptionError("A workbook needs a file: add -o rules.xlsx.")
    if data is None:
        loading |= {} if target is None else {"model_target": target}
        first, *others = models = read_outputs(model, formula, loading)
    else:
        from logictree.api.scoring import read_population

        first, *others = models = [read_model(model, formula, loading, target)]
        options["data"] = read_population(first, data, target, **reading)

    def write(*outputs: Model) -> Any:
        with progress("Exporting"):
            return (form.write_jointly if outputs[1:] else form.write)(*outputs, **options)

    if not others:
        emit(write(first), output)
    elif rule_number or "proba" in options:
        flag = "--rule-number" if rule_number else "--proba"
        raise OptionError(f"{flag} needs one output. Choose it with --target.")
    elif form.joint_writer:
        emit(write(*models), output)
    else:
        _emit_each({each.schema.target.name: write(each) for each in models}, output)


def _emit_each(texts: dict[str, str], output: Path | None) -> None:
    """Write each output in turn, or to a file that has the output's name before its suffix."""
    if output is None or str(output) == "-":
        note(f"The outputs follow in turn: {', '.join(texts)}. For one, use --target.")
        emit("\n".join(texts.values()))
        return
    words: list[str] = []
    for name, text in texts.items():
        words.append(unused_name(re.sub(r"\W+", "_", name), words))
        emit(text, path := output.with_stem(f"{output.stem}.{words[-1]}"))
        note(f"The output {name} is in {path}.")


def _takes(form: str, option: str) -> bool:
    return FORMATS[_SUFFIX_OF[form]].writes_with(option)


def _choices(forms: Iterable[str]) -> str:
    return either([f"--to {form}" for form in forms])
