"""Models as the text of an SQL file: one expression, or a SELECT around some."""

import csv

from logictree.formats.decision_list import require_exportable
from logictree.formats.sql.dialects import Dialect, dialect_named
from logictree.formats.sql.ensembles import ensemble_columns
from logictree.formats.sql.statements import INDENT, CaseWriter
from logictree.model.ensemble import Ensemble
from logictree.model.probabilities import is_wanted, probability_tree
from logictree.model.schema import unused_name
from logictree.model.tree import Model
from logictree.model.values import Category
from logictree.runtime.errors import OptionError
from logictree.runtime.phrases import Option, Phrase


def sql_text(
    *models: Model,
    dialect: str = "sqlite",
    table: str | None = None,
    rule_number: bool = False,
    keep_case: bool = False,
    proba: Category = False,
) -> str:
    """One model as `to_sql` describes it, or a SELECT with a column for each of several."""
    engine = dialect_named(dialect, keep_case)
    source = None if table is None else _table_name(table, engine)
    for model in models:
        require_exportable(model)
    if len(models) > 1:
        if rule_number or is_wanted(proba):
            option = Option("rule_number" if rule_number else "proba")
            remedy = Phrase("Choose it with {}.", Option("target"))
            raise OptionError(Phrase("{} needs one output.", option), remedy)
        columns = {
            each.schema.target.name: CaseWriter(each, engine).outcome_lines() for each in models
        }
        return _select_text(columns, source, engine)
    (model,) = models
    if source is None and rule_number:
        raise OptionError(
            "The rule's number is a second column, so it needs a table.",
            Phrase("Name one with {}.", Option("table")),
        )
    if isinstance(model, Ensemble) and not rule_number:
        added = ensemble_columns(model, engine, proba)
    else:
        added = _model_columns(model, engine, proba, rule_number)
    if source is None:
        return _joined_lines(added.get("probability", added["prediction"]), engine)
    taken = [*model.schema, model.schema.target.name]
    columns = {unused_name(name, taken): lines for name, lines in added.items()}
    return _select_text(columns, source, engine)


def _model_columns(
    model: Model, dialect: Dialect, proba: Category, rule_number: bool
) -> dict[str, list[str]]:
    """The lines of each expression that was asked for, by the name of its column."""
    writer = CaseWriter(model, dialect)
    added = {"prediction": writer.outcome_lines()}
    if is_wanted(proba):
        tree = probability_tree(model, proba)
        label = tree.schema.target.name
        added["probability"] = writer.number_lines(tree, writer.refusal_lines(), label)
    if rule_number:
        added["rule"] = writer.rule_number_lines()
    return added


def _select_text(added: dict[str, list[str]], source: str | None, dialect: Dialect) -> str:
    """A SELECT of the columns of any `source`, and of each expression's lines under its name."""
    lines = ["*"] if source else []
    for name, expression in added.items():
        if lines:
            lines[-1] += ","
        lines += expression
        lines[-1] += f" AS {dialect.name(name)}"
    ending = [f"FROM {source}"] if source else []
    return _joined_lines(["SELECT", *(INDENT + line for line in lines), *ending], dialect)


def _joined_lines(lines: list[str], dialect: Dialect) -> str:
    """The lines as one text, which names its dialect if it could be misread in another."""
    text = "\n".join(lines)
    # The dialects that quote names in backticks differ on what a backslash means.
    if "`" in text and "\\" in text:
        return f"/* dialect: {dialect.sqlglot_name} */\n{text}"
    return text


def _table_name(table: str, dialect: Dialect) -> str:
    """`schema.table` with each part quoted. A part that holds a dot comes in double quotes."""
    is_line = isinstance(table, str) and table.isprintable()
    parts = next(csv.reader([table], delimiter=".")) if is_line else []
    if not parts or not all(parts):
        cause = Phrase("{} must be a name, or schema.name, not {}.", Option("table"), repr(table))
        raise OptionError(cause)
    return ".".join(map(dialect.name, parts))
