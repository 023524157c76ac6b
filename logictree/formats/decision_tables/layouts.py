"""The layouts in which people keep decision tables, each turned into a rule to a row."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest

from logictree.formats.decision_tables.rule_columns import (
    ACTIONS,
    CONDITIONS,
    numbered_prefix,
    section_word,
    turned_sheet,
)
from logictree.formats.decision_tables.sheet import (
    HIT_HEADER,
    Sheet,
    Span,
    cell_text,
    labelled_sheet,
    look_of,
    row_texts,
)
from logictree.runtime.errors import LimitError, ModelError, counted
from logictree.tables.layout.header import Record, header_index
from logictree.tables.layout.row_kinds import looks_like_data

MAX_COLUMNS = 10_000
MAX_RULES = 100_000

_TOP_ROWS = 50
_DROOLS = re.compile(r"RuleTable\b.*|RuleSet", re.IGNORECASE)
_OPENL = re.compile(
    r"(?:(?:Simple|Smart)?(?:Rules|Lookup)|DT|Spreadsheet|ColumnMatch|TBasic) +(?:Collect +)?"
    r"[\w.\[\]]+ +\w+ ?\((?:[\w.\[\]]+\s+\w+,?\s*)*\)"
)
_REWRITE = (
    "Keep one header of names and a row for each rule, with each test in its cell, as in >=8."
)


def table_records(records: Sequence[Record], is_ragged: bool) -> list[Record]:
    """The header and the rows below it, all of one width, with any row that groups the columns.

    If the rows of a source can be `is_ragged`, one of another width than the header is refused.
    """
    top = records[:_TOP_ROWS]
    _refuse_engines_sheets(top)
    top, _ = without_empty_columns(top, ())
    start = header_index(top)
    if start and _grouped_outputs(top[start - 1]):
        start -= 1
    elif top[start + 1 :] and sum(map(bool, row_texts(top[start]))) == 1:
        # A lone word such as Rules may span the rules' numbers.
        start += numbered_prefix(row_texts(top[start + 1])[1:]) is not None
    kept = records[start:]
    header = kept[1] if kept[1:] and _grouped_outputs(kept[0]) else kept[0]
    width = len(header.cells) if is_ragged else max(len(row.cells) for row in kept)
    if width > MAX_COLUMNS or len(kept) > MAX_RULES + _TOP_ROWS:
        raise LimitError(
            f"it is past the limit for a decision table: {MAX_RULES:,} rows and {MAX_COLUMNS:,} "
            "columns.",
            "To get a model from a table of examples, use learn.",
        )
    for row in kept if is_ragged else ():
        if row is not kept[0]:
            _require_width(row, header)
    return [Record(row.line, [*row.cells, *[None] * width][:width]) for row in kept]


def without_empty_columns(
    records: Sequence[Record], merged: Iterable[Span]
) -> tuple[list[Record], list[Span]]:
    """The records without margins and spacers, and the cells that are still `merged` across."""
    columns = zip_longest(*(row.cells for row in records))
    kept = [at for at, cells in enumerate(columns) if any(map(cell_text, cells))]
    spans = [(line, bisect_left(kept, a), bisect_right(kept, b) - 1) for line, a, b in merged]
    rows = [Record(line, [cells[at] for at in kept if at < len(cells)]) for line, cells in records]
    return rows, [(line, left, right) for line, left, right in spans if left < right]


def _require_width(row: Record, header: Record) -> None:
    """Refuse a row of a text file that has fewer or more cells than the header names."""
    names, texts = row_texts(header), row_texts(row)
    named = max(at for at, name in enumerate(names, 1) if name) if any(names) else 0
    is_short = len(texts) < named and not section_word(texts, names)
    # A separator inside a cell pushes the last cells to the right.
    if is_short or (len(texts) > len(names) and any(texts[named:])):
        raise ModelError(
            f"line {row.line} has {counted(len(texts), 'cell')}, but the header on line "
            f"{header.line} has {len(names)}.",
            "Mend it. A cell that holds the separator needs quotes.",
        )


def _refuse_engines_sheets(top: Sequence[Record]) -> None:
    """Refuse the sheets of rule engines, whose cells are only arguments of code above them."""
    texts = [text for row in top for text in row_texts(row) if text]
    has_columns = {"CONDITION", "ACTION"} <= set(map(str.upper, texts))
    keywords = [text for text in texts if _DROOLS.fullmatch(text)]
    has_code = any(re.search(r"\$(?:param|\d)\b.*[);]|[<>=] ?\$param\b", text) for text in texts)
    if len(set(keywords)) > 1 or (has_columns and (keywords or has_code)):
        raise ModelError("it is a Drools sheet, whose conditions and actions are code.", _REWRITE)
    if any(map(_OPENL.fullmatch, texts)):
        raise ModelError("it is an OpenL Tablets sheet, whose header is code.", _REWRITE)


def sheet_of(records: Sequence[Record], merged: Iterable[Span], wanted: Collection[str]) -> Sheet:
    """The sheet that `table_records` hold, given the cells `merged` across and the outputs."""
    if turned := turned_sheet(records, merged, wanted):
        return turned
    outputs = _grouped_outputs(records[0]) if records[2:] else []
    header, *body = records[1:] if outputs else records
    names = row_texts(header)
    for row in body:
        if row_texts(row) == names and len(max(names, key=len)) > 1:
            raise ModelError(f"row {row.line} is the header again.", "Remove it.")
    has_tests = len(names) > 2 and all(look_of(name) in ("number", "test") for name in names[1:])
    is_grid = has_tests or "\\" in names[0]
    is_labelled = any(map(HIT_HEADER.fullmatch, names))
    if not (is_grid or is_labelled) and looks_like_data(names, list(map(row_texts, body[:150]))):
        raise ModelError(
            f"row {header.line} looks like a rule, not like a header.",
            "Add a row above it that names the columns.",
        )
    return labelled_sheet(_with_values_row([header, *body]), outputs, "row")


def _grouped_outputs(row: Record) -> list[int]:
    """The places under `Actions`, if a row only sorts the columns into conditions and actions."""
    texts, outputs, is_output = row_texts(row), [], False
    words = [text for text in texts if text]
    for at, text in enumerate(texts):
        if text and not (CONDITIONS.fullmatch(text) or ACTIONS.fullmatch(text)):
            return []
        is_output = bool(ACTIONS.fullmatch(text)) if text else is_output
        if is_output:
            outputs.append(at)
    # `input,action,result` names three columns, while a group is repeated or left blank.
    spans_columns = len(set(words)) < len(words) or "" in texts[texts.index(words[0]) : -1]
    is_plural = all(word.lower().endswith("s") for word in words) and "" in texts
    return outputs if CONDITIONS.fullmatch(words[0]) and (spans_columns or is_plural) else []


def _with_values_row(records: Sequence[Record]) -> Sequence[Record]:
    """The records with a first row of allowed values labelled so, as DMN prints one."""
    if len(records) < 3:
        return records
    header, first, *rules = records
    names, texts = row_texts(header), row_texts(first)
    if HIT_HEADER.fullmatch(names[0]) and texts[0]:
        return records
    lists_outputs = any(
        _lists_all(text, [cell_text(row.cells[at]) for row in rules])
        for at, text in enumerate(texts)
        if not any(texts[at + 1 :])
    )
    are_numbered = all(cell_text(row.cells[0]) == str(at) for at, row in enumerate(rules, 1))
    if are_numbered and not texts[0] and (lists_outputs or look_of(texts[-1]) in ("any", "test")):
        return [header, Record(first.line, ["values", *first.cells[1:]]), *rules]
    if not lists_outputs:
        return records
    labels = ["rule", "values", *range(1, len(rules) + 1)]
    pairs = zip(labels, records, strict=True)
    return [Record(row.line, [label, *row.cells]) for label, row in pairs]


def _lists_all(text: str, below: Sequence[str]) -> bool:
    """Whether a cell lists the values of its column, of which there are several."""
    listed = {part.strip(' "') for part in text.split(",")}
    given = {each.strip('"') for each in below}
    return len(given) > 1 and given <= listed
