"""Readers of the files that can hold several outputs: sheets, DMN and SQL."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from logictree.model.rules import RuleSet
from logictree.model.spellings import loose, split_names
from logictree.model.values import name_text
from logictree.runtime.errors import (
    DataError,
    LimitError,
    LogicTreeError,
    ModelError,
    OptionError,
    note,
    require_choice,
    suggestion,
)

if TYPE_CHECKING:
    from logictree.formats.decision_tables.sheet_reader import Sheet
    from logictree.formats.decision_tables.table import DecisionTable

MAX_SHEET_BYTES = 20_000_000

# The table reader advises flags that say how to read data, and a model's file takes none.
_FLAG_ADVICE = re.compile(r"(?<=\.) (?:[^.]|\.\S)*--[a-z](?:[^.]|\.\S)*\.")


def read_dmn(
    content: bytes, source: str, target: str | None = None, decision: str | None = None
) -> list[RuleSet]:
    from logictree.formats.decision_tables.dmn_reader import dmn_table

    with _loading(source):
        return _rules(dmn_table(content, decision), target)


def read_sheet(
    content: bytes,
    source: str,
    target: str | None = None,
    outputs: str | Sequence[str] = (),
    decision: str | None = None,
    hit: str | None = None,
) -> list[RuleSet]:
    """The rules of a CSV file, of the workbook's sheet `decision`, or of that Markdown table."""
    from logictree.api.storage import decoded
    from logictree.formats.decision_tables.markdown import markdown_sheet
    from logictree.formats.decision_tables.sheet_reader import sheet_table
    from logictree.formats.decision_tables.table import SINGLE_HITS

    if hit is not None:
        require_choice("hit", hit, SINGLE_HITS)
    if len(content) > MAX_SHEET_BYTES:
        raise LimitError(
            f"{source} is past the limit for a decision table, {MAX_SHEET_BYTES // 10**6} MB. "
            "To get a model from a table of examples, use learn."
        )
    if source.lower().endswith(".md"):
        text = decoded(content, source)
        with _loading(source):
            sheet = markdown_sheet(text, decision)
    else:
        sheet = _sheet(source, decision)
    words = [outputs] if isinstance(outputs, str) else outputs
    names = [name.strip() for name in split_names(words, sheet.names.__contains__)]
    with _loading(source):
        return _rules(sheet_table(sheet, names, hit), target, " Name others with --outputs.")


def read_sql(content: bytes, source: str, target: str | None = None) -> list[RuleSet]:
    from logictree.api.storage import decoded
    from logictree.formats.sql.reader import Query

    text = decoded(content, source)
    with _loading(source):
        query = Query(text)
        if query.has_where:
            note("The query's WHERE is passed over, so its CASE is read for every row.")
        names = list(query.cases)
        first, *others = [name.rstrip("_") for name in names] or [""]
        if target is None and first == "prediction" and set(others) <= {"probability", "rule"}:
            target = names[0]  # The others are those that `to_sql` can add.
        return [query.rules(names[at]) for at in _picked(names, target)]


@contextmanager
def _loading(source: str) -> Iterator[None]:
    try:
        yield
    except LogicTreeError as error:
        # One pair of quotes is the file's own, and never reaches the cell.
        is_quoting = source.lower().endswith(".csv") and "double quotes" in str(error)
        hint = ' In a text editor, a CSV file needs them tripled: """text""".' * is_quoting
        raise type(error)(f"Cannot load {source}: {error}{hint}") from None


def _rules(table: "DecisionTable", target: str | None, advice: str = "") -> list[RuleSet]:
    from logictree.formats.decision_tables.to_rules import table_rules

    return [*table_rules(table, _picked([each.name for each in table.outputs], target, advice))]


def _picked(names: list[str], target: str | None, advice: str = "") -> list[int]:
    """The place of the `target` among the outputs or, without one, all their places."""
    if target is None:
        return list(range(len(names)))
    found = [at for at, name in enumerate(names) if name == target]
    found = found or [at for at, name in enumerate(names) if loose(name) == loose(target)]
    if not found:
        listed = f" It has {', '.join(map(name_text, names))}.{advice}"
        raise OptionError(
            f"it has no output {name_text(target)}.{suggestion(target, names) or listed}"
        )
    return found[:1]


def _sheet(path: str, wanted: str | None) -> "Sheet":
    """A file's cells, as the table reader finds them."""
    from logictree.formats.decision_tables.sheet_reader import Sheet
    from logictree.tables.options import Options
    from logictree.tables.sources.readers import raw_table

    if wanted is not None and not path.lower().endswith(".xlsx"):
        raise OptionError(f"{path} holds one table, so --decision has nothing to choose.")
    try:
        table = raw_table(path, Options(sheet=wanted, holds_rules=True))
    except DataError as error:
        cause = _FLAG_ADVICE.sub("", str(error))
        advice = " Save it as UTF-8." if "--encoding" in str(error) else ""
        raise ModelError(cause + (advice or " Mend the file." * (cause != str(error)))) from None
    encoded = [column.encode() for column in table.columns(range(len(table.names)))]
    columns = [[None if at < 0 else cells[at] for at in codes.tolist()] for codes, cells in encoded]
    rows = zip(map(int, table.lines), zip(*columns, strict=True), strict=True)
    return Sheet(table.names, list(rows), table.conventions)
