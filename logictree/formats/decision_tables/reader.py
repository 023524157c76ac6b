"""The rules in a sheet's file or in a DMN file, as one rule set for each output."""

from collections.abc import Sequence

from logictree.formats.decision_tables.dmn_reader import dmn_table
from logictree.formats.decision_tables.markdown import markdown_sheet
from logictree.formats.decision_tables.sheet_reader import Sheet, sheet_table
from logictree.formats.decision_tables.table import SINGLE_HITS, DecisionTable
from logictree.formats.decision_tables.to_rules import table_rules
from logictree.formats.outputs import loading, picked_outputs
from logictree.model.rules import RuleSet
from logictree.model.spellings import split_names
from logictree.runtime.errors import DataError, LimitError, ModelError, require_choice
from logictree.runtime.files import decoded
from logictree.runtime.phrases import Option, Phrase, Text

MAX_SHEET_BYTES = 20_000_000


def read_dmn(
    content: bytes, source: str, target: str | None = None, decision: str | None = None
) -> list[RuleSet]:
    """The rules of the table `decision`, or of the one that no other needs."""
    with loading(source):
        return _rules(dmn_table(content, decision), target)


def read_sheet(
    content: bytes,
    source: str,
    target: str | None = None,
    outputs: str | Sequence[str] = (),
    decision: str | None = None,
    hit: str | None = None,
    input: str | None = None,
) -> list[RuleSet]:
    """The rules of a CSV file, of the workbook's sheet `decision`, or of that Markdown table."""
    if hit is not None:
        require_choice("hit", hit, SINGLE_HITS)
    if len(content) > MAX_SHEET_BYTES:
        raise LimitError(
            f"{source} is past the limit for a decision table, {MAX_SHEET_BYTES // 10**6} MB.",
            "To get a model from a table of examples, use learn.",
        )
    if source.lower().endswith(".md"):
        text = decoded(content, source)
        with loading(source):
            sheet = markdown_sheet(text, decision)
    else:
        sheet = _sheet(source, decision)
    words = [outputs] if isinstance(outputs, str) else outputs
    names = [name.strip() for name in split_names(words, sheet.names.__contains__)]
    with loading(source):
        remedy = Phrase("Name others with {}.", Option("outputs"))
        return _rules(sheet_table(sheet, names, hit), target, remedy)


def _rules(table: DecisionTable, target: str | None, remedy: Text = "") -> list[RuleSet]:
    names = [each.name for each in table.outputs]
    return [*table_rules(table, picked_outputs(names, target, remedy))]


def _sheet(path: str, wanted: str | None) -> Sheet:
    from logictree.tables.options import Options
    from logictree.tables.sources.readers import raw_table

    try:
        table = raw_table(path, Options(sheet=wanted, holds_rules=True))
    except DataError as error:
        raise ModelError(error.cause) from None
    encoded = [column.encode() for column in table.columns(range(len(table.names)))]
    columns = [[None if at < 0 else cells[at] for at in codes.tolist()] for codes, cells in encoded]
    rows = zip(map(int, table.lines), zip(*columns, strict=True), strict=True)
    return Sheet(table.names, list(rows), table.conventions)
