"""The layouts in which people keep decision tables, each turned into a rule to a row."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from logictree.formats.decision_tables.sheet import (
    ELSE,
    HIT_HEADER,
    HIT_LETTERS,
    REMARKS,
    Sheet,
    cell_text,
    labelled_sheet,
    look_of,
)
from logictree.model.spellings import loose
from logictree.runtime.errors import LimitError, ModelError, counted
from logictree.tables.layout.header import Record, header_index
from logictree.tables.layout.row_kinds import looks_like_data

MAX_COLUMNS = 10_000
MAX_RULES = 100_000

_TOP_ROWS = 50
_OTHERWISE = (ELSE, "otherwise")
_STUB = r"(?: (?:stubs?|entries))?:?"
_CONDITIONS = re.compile(rf"(?:(?:input |pre)?conditions?|inputs?|causes?|if|when){_STUB}", re.I)
_ACTIONS = re.compile(
    rf"(?:(?:expected )?(?:action|output|outcome|result|effect)s?(?: ?/ ?\w+)?|then){_STUB}",
    re.IGNORECASE,
)
_CORNER = re.compile(r"(?:conditions|causes|inputs|rules)(?:\W.*)?|condition ?[/\\&].+", re.I)
_RULE_PREFIX = re.compile(r"(?:r|rule|t|tc|test|(?:test ?)?case|scenario|col|column|combination)?")
_RULE_NAME = re.compile(r"(?:rule|tc|test case) ?\d+", re.IGNORECASE)
_LETTERED_RULE = re.compile(r"(?:rule|case|test|scenario) [a-z]{1,3}", re.IGNORECASE)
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
    start = header_index(top)
    if start and _grouped_outputs(top[start - 1]):
        start -= 1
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


def _require_width(row: Record, header: Record) -> None:
    names, texts = _texts(header), _texts(row)
    named = max(at for at, name in enumerate(names, 1) if name) if any(names) else 0
    is_short = len(texts) < named and not _section(texts, names)
    # A separator inside a cell pushes the last cells to the right.
    if is_short or (len(texts) > len(names) and any(texts[named:])):
        raise ModelError(
            f"line {row.line} has {counted(len(texts), 'cell')}, but the header on line "
            f"{header.line} has {len(names)}.",
            "Mend it. A cell that holds the separator needs quotes.",
        )


def _refuse_engines_sheets(top: Sequence[Record]) -> None:
    """Refuse the sheets of rule engines, whose cells are only arguments of code above them."""
    texts = [text for row in top for text in _texts(row) if text]
    has_columns = {"CONDITION", "ACTION"} <= set(map(str.upper, texts))
    keywords = [text for text in texts if _DROOLS.fullmatch(text)]
    has_code = any(re.search(r"\$(?:param|\d)\b.*[);]|[<>=] ?\$param\b", text) for text in texts)
    if len(set(keywords)) > 1 or (has_columns and (keywords or has_code)):
        raise ModelError("it is a Drools sheet, whose conditions and actions are code.", _REWRITE)
    if any(map(_OPENL.fullmatch, texts)):
        raise ModelError("it is an OpenL Tablets sheet, whose header is code.", _REWRITE)


def sheet_of(records: Sequence[Record], merged: Iterable[tuple[int, int, int]]) -> Sheet:
    """The sheet that some `table_records` hold, given the cells that are `merged` across."""
    records = _with_numbers_on_top(records)
    trimmed = _without_last_remarks(records)
    if (first_rule := _first_rule_column(trimmed)) is not None:
        return _transposed(_unmerged(trimmed, merged, first_rule), first_rule)
    outputs = _grouped_outputs(records[0]) if records[2:] else []
    header, *body = records[1:] if outputs else records
    names = _texts(header)
    for row in body:
        if _texts(row) == names and len(max(names, key=len)) > 1:
            raise ModelError(f"row {row.line} is the header again.", "Remove it.")
    has_tests = len(names) > 2 and all(look_of(name) in ("number", "test") for name in names[1:])
    is_grid = has_tests or "\\" in names[0]
    is_labelled = any(map(HIT_HEADER.fullmatch, names))
    if not is_labelled and sum(bool(_RULE_NAME.fullmatch(name)) for name in names) > 2:
        raise ModelError(
            "its rules seem to stand in columns, but no first column names the conditions.",
            "Put the name of each condition and action at the start of its row.",
        )
    if not (is_grid or is_labelled) and looks_like_data(names, list(map(_texts, body[:150]))):
        raise ModelError(
            f"row {header.line} looks like a rule, not like a header.",
            "Add a row above it that names the columns.",
        )
    return labelled_sheet(_with_values_row([header, *body]), outputs, "row")


def _texts(row: Record) -> list[str]:
    return list(map(cell_text, row.cells))


def _without_last_remarks(records: Sequence[Record]) -> Sequence[Record]:
    """The records without any last columns of remarks, which would pass for rules in columns."""
    names = _texts(records[0])
    has_names = all(names[2:4])
    while names[3:] and (REMARKS.fullmatch(names[-1]) or (has_names and not names[-1])):
        names.pop()
    return [Record(row.line, row.cells[: len(names)]) for row in records]


def _unmerged(
    records: Sequence[Record], merged: Iterable[tuple[int, int, int]], first_rule: int
) -> list[Record]:
    """The records, with an entry that spans several rules in columns given to each."""
    rows = {row.line: list(row.cells) for row in records}
    for line, left, right in merged:
        if line in rows and left >= first_rule:
            for at in range(left + 1, min(right + 1, len(rows[line]))):
                rows[line][at] = rows[line][left]
    return [Record(line, cells) for line, cells in rows.items()]


def _grouped_outputs(row: Record) -> list[int]:
    """The places under `Actions`, if a row only sorts the columns into conditions and actions."""
    texts, outputs, is_output = _texts(row), [], False
    words = [text for text in texts if text]
    for at, text in enumerate(texts):
        if text and not (_CONDITIONS.fullmatch(text) or _ACTIONS.fullmatch(text)):
            return []
        is_output = bool(_ACTIONS.fullmatch(text)) if text else is_output
        if is_output:
            outputs.append(at)
    # `input,action,result` names three columns, while a group is repeated or left blank.
    spans_columns = len(set(words)) < len(words) or "" in texts[texts.index(words[0]) : -1]
    is_plural = all(word.lower().endswith("s") for word in words) and "" in texts
    return outputs if _CONDITIONS.fullmatch(words[0]) and (spans_columns or is_plural) else []


def _with_values_row(records: Sequence[Record]) -> Sequence[Record]:
    """The records with a first row of allowed values labelled so, as DMN prints one."""
    if len(records) < 3:
        return records
    header, first, *rules = records
    names, texts = _texts(header), _texts(first)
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


def _numbered_prefix(names: Sequence[str]) -> str | None:
    """What comes before the numbers of a series such as R1, R2 and R3; None for other names."""
    if names and loose(names[-1]) in _OTHERWISE:
        names = names[:-1]
    parts = [re.fullmatch(r"(\D*)(\d{1,6})(?:\.| ?\(.*\)|: .*)?", name) for name in names]
    prefixes = {part[1].strip(" #_-.").lower() for part in parts if part}
    numbers = [int(part[2]) for part in parts if part]
    is_series = all(parts) and len(prefixes) == 1 and len(numbers) > 1
    return prefixes.pop() if is_series and numbers == sorted(set(numbers)) else None


def _with_numbers_on_top(records: Sequence[Record]) -> Sequence[Record]:
    """DMN prints the hit policy and the numbers of rules in columns along the bottom."""
    corner, *numbers = [text for text in _texts(records[-1]) if text]
    counts_up = numbers == [str(at) for at in range(1, len(numbers) + 1)]
    is_below = corner in HIT_LETTERS and counts_up and len(numbers) > 2
    has_header = all(look_of(text) == "text" for text in _texts(records[0]))
    return [records[-1], *records[:-1]] if is_below and not has_header else records


def _are_entries(texts: Sequence[str]) -> bool:
    """Whether some cells are the entries of a condition, and so cannot be names of rules."""
    are_plain = all(look_of(text) != "text" for text in texts) and all(texts)
    return are_plain and len(texts) > 2 and len(set(texts)) < len(texts)


def _section(texts: Sequence[str], header: Sequence[str]) -> str:
    """The word of a row that only opens the conditions or the actions; empty for other rows."""
    words = [text for text, name in zip(texts, header, strict=False) if text and text != name]
    words = [word for word in words if look_of(word) != "any"]
    is_opening = len(words) == 1 and (
        _CONDITIONS.fullmatch(words[0]) or _ACTIONS.fullmatch(words[0])
    )
    return words[0] if is_opening and words[0] in texts[:2] else ""


def is_section(texts: Sequence[str]) -> bool:
    """Whether a row holds only a word such as Conditions or Actions."""
    return bool(_section(texts, [""] * len(texts)))


def _first_rule_column(records: Sequence[Record]) -> int | None:
    """Where the rules start if they stand in columns, with the conditions down the side."""
    header, *body = map(_texts, records[: 20 * _TOP_ROWS])
    if len(header) < 3 or not body or _RULE_NAME.fullmatch(header[0]):
        return None
    starts = (
        at
        for at in (1, 2, 3)
        if _numbered_prefix(header[at:]) is not None or _are_entries(header[at:])
    )
    start = next(starts, 2 if not any(header[:2]) else 1)
    rows = [row for row in body if not _section(row, header)]
    at = _stub_place(rows, start)
    stubs = [row[at] for row in rows]
    are_names = 2 * sum(look_of(stub) == "text" or stub.isalpha() for stub in stubs) > len(stubs)
    has_declarations = HIT_HEADER.fullmatch(header[0]) and "type" in (loose(r[0]) for r in body)
    if not are_names or has_declarations or len(set(stubs)) < min(len(stubs), 2):
        return None
    has_actions = any(_ACTIONS.fullmatch(_section(row, header)) for row in body)
    entries = [row[start:] for row in rows]
    return start if has_actions or _reads_down(header, start, stubs, entries) else None


def _reads_down(
    header: Sequence[str], start: int, stubs: Sequence[str], entries: Sequence[Sequence[str]]
) -> bool:
    """Whether each column from `start` on is a rule, given the names down the side."""
    looks = {look_of(text) for row in entries for text in row}
    has_stub_corner = any(map(_CORNER.fullmatch, header[:start]))
    # A lone `condition` may also name an input, as of goods that are new or used.
    says_conditions = has_stub_corner or bool(_CONDITIONS.fullmatch(header[0]))
    ends_with_action = bool(_ACTIONS.fullmatch(stubs[-1]))
    prefix = _numbered_prefix(header[start:])
    if prefix is not None and _RULE_PREFIX.fullmatch(prefix):
        # Plain amounts under Test 1 and Test 2, or plain words under 1 and 2, make a grid.
        is_grid = looks == {"number"} or (looks == {"text"} and not prefix)
        if says_conditions or ends_with_action or not is_grid:
            return True
    if all(map(_LETTERED_RULE.fullmatch, header[start:])) and looks != {"number"}:
        return True
    if len(set(stubs)) < len(stubs) or _numbered_prefix(stubs) is not None:
        return False
    has_last_test = any(look_of(row[-1]) == "test" for row in entries)
    if _are_entries(header[start:]) or (ends_with_action and (says_conditions or has_last_test)):
        return True
    if looks <= {"truth", "mark", "any"} and (says_conditions or _has_every_combination(entries)):
        return True
    # One input's cells look alike, so they lie in the direction in which looks do not mix.
    across, down = _mixed_share(entries), _mixed_share(list(zip(*entries, strict=True)))
    names_rules = bool(_RULE_PREFIX.fullmatch(header[0].lower()))
    has_entries = not looks.isdisjoint(("truth", "test")) or any(row[-1] == "-" for row in entries)
    return across < 0.25 and (down > 0.5 or has_stub_corner or (names_rules and has_entries))


def _has_every_combination(entries: Sequence[Sequence[str]]) -> bool:
    """Whether the columns run through all the answers to the first two or more rows."""
    rules = len(entries[0])
    conditions = entries[: rules.bit_length() - 1]
    is_whole = rules == 2 ** len(conditions) and 1 < len(conditions) < len(entries)
    return is_whole and len(set(zip(*conditions, strict=True))) == rules


def _mixed_share(lines: Sequence[Sequence[str]]) -> float:
    """The share of some rows or columns whose cells are of more than one sort."""
    sorts = [{"number" if look == "test" else look for look in map(look_of, e)} for e in lines]
    return sum(len(each - {"any"}) > 1 for each in sorts) / len(sorts)


def _stub_place(rows: Sequence[Sequence[str]], start: int) -> int:
    """The column that names the conditions. Before it may come their section, or ids such as C1."""

    def is_heading(text: str) -> bool:
        return not text or bool(re.fullmatch(r"[A-Za-z]?\d+[.:]?", text) or is_section([text]))

    for at in range(start - 1):
        texts = [row[at] for row in rows]
        if all(texts) and not all(map(is_heading, texts)):
            return at
    return start - 1


def _transposed(records: Sequence[Record], start: int) -> Sheet:
    header = _texts(records[0])
    has_header = not _are_entries(header[start:])
    body = [(row, _texts(row)) for row in (records[1:] if has_header else records)]
    names = header if has_header else [""] * len(header)
    stub = _stub_place([texts for _, texts in body if not _section(texts, names)], start)
    corner = header[0] if has_header else ""
    if not HIT_HEADER.fullmatch(corner):
        # A, C and R more likely stand for actions, conditions and rules than for a hit policy.
        corner = f"hit: {corner if corner in HIT_LETTERS.keys() - set('ACR') else 'unique'}"
    labels: list[Any] = [corner]
    labels += [
        ELSE if loose(name) in _OTHERWISE else at for at, name in enumerate(names[start:], 1)
    ]
    columns, outputs, is_output = [labels], [], False
    for row, texts in body:
        section = _section(texts, names)
        if opening := section or (texts[0] if stub else ""):
            is_output = bool(
                _ACTIONS.fullmatch(opening) or re.fullmatch(r"[AaEe]\d+[.:]?", opening)
            )
        # In any language, a heading ends with a colon and has no entries.
        if not section and (any(texts[start:]) or not texts[stub].endswith(":")):
            if is_output:
                outputs.append(len(columns))
            columns.append([texts[stub], *row.cells[start:]])
    rows = [Record(number, list(cells)) for number, cells in enumerate(zip(*columns, strict=True))]
    filled = [row for row in rows[1:] if any(_texts(row)[1:])]
    return labelled_sheet([rows[0], *filled], outputs, "rule")
