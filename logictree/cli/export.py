"""`logictree export`."""

from typing import Annotated

import typer

import logictree as lt
from logictree.cli.common import FormulaOption, ModelArgument, OutputOption, emit, read_model
from logictree.cli.outputs import CODE, require_output
from logictree.model.errors import OptionError, require_choice


def export(
    model: ModelArgument = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="sql|python|mermaid",
            help="The form to write. May be left out if FILE ends in .sql, .py or .mmd.",
        ),
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option(
            metavar="sqlite|duckdb|postgres|spark", help="The SQL engine.  [default: sqlite]"
        ),
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Write a whole SELECT from this table."),
    ] = None,
    rule_number: Annotated[
        bool,
        typer.Option("--rule-number", help="Add the number of the rule that fired to the SELECT."),
    ] = False,
    keep_case: Annotated[
        bool,
        typer.Option("--keep-case", help="Compare text exactly, which makes plainer SQL."),
    ] = False,
    formula: FormulaOption = None,
    output: OutputOption = None,
) -> None:
    """Write a model as SQL, a Python module or a Mermaid chart.

    Example: logictree export tree.json --to sql --dialect postgres --table visits
    """
    if to is None and output is not None:
        to = CODE.get(output.suffix.lower())
    if to is None:
        raise OptionError("Say what to write: --to sql, --to python or --to mermaid.")
    require_choice("--to", to, CODE.values())
    suffixes = [suffix for suffix, form in CODE.items() if form == to]
    require_output(output, f"this is --to {to}", suffixes, [model])
    if to != "sql" and (dialect is not None or table is not None or rule_number or keep_case):
        raise OptionError(
            "--dialect, --table, --rule-number and --keep-case go only with --to sql."
        )
    loaded = read_model(model, formula)
    if to == "sql":
        dialect = "sqlite" if dialect is None else dialect
        sql = lt.to_sql(loaded, dialect, table=table, rule_number=rule_number, keep_case=keep_case)
        emit(sql, output)
    else:
        emit(lt.to_python(loaded) if to == "python" else lt.to_mermaid(loaded), output)
