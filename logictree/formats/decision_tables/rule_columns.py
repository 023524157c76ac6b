"""Rules that stand in columns, with the conditions down the side: telling them, and turning them.

The evidence is, from the strongest down: an output that the user names, a heading such as
`Actions`, a header such as R1, R2, R3, and the direction in which the cells are alike.
"""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeAlias

from logictree.formats.decision_tables.sheet import (
    ELSE,
    HIT_HEADER,
    HIT_LETTERS,
    REMARKS,
    Sheet,
    Span,
    labelled_sheet,
    look_of,
    row_texts,
)
from logictree.model.spellings import loose
from logictree.runtime.errors import ModelError
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.layout.header import SAMPLE_ROWS, Record

_STUB = r"(?: (?:stubs?|entries))?:?"
CONDITIONS = re.compile(rf"(?:(?:input |pre)?conditions?|inputs?|causes?|if|when){_STUB}", re.I)
ACTIONS = re.compile(
    rf"(?:(?:expected )?(?:action|output|outcome|result|effect)s?(?: ?/ ?\w+)?|then){_STUB}",
    re.IGNORECASE,
)
RULE_NAME = re.compile(r"(?:rule|tc|test case) ?\d+", re.IGNORECASE)

_OTHERWISE = (ELSE, "otherwise")
_CORNER = re.compile(r"(?:conditions|causes|inputs|rules)(?:\W.*)?|condition ?[/\\&].+", re.I)
_SIDE_NAME = re.compile(r"(?:factor|attribute|variable|parameter|question)s?|criteri(?:a|on)", re.I)
_RULE_PREFIX = re.compile(r"(?:r|rule|t|tc|test|(?:test ?)?case|scenario|col|column|combination)?")
_LETTERED_RULE = re.compile(r"(?:rule|case|test|scenario) [a-z]{1,3}", re.IGNORECASE)
_RULE_COUNT = re.compile(r"(?:rule|column) count|check ?sum|combinations\b.*", re.IGNORECASE)

_Lines: TypeAlias = Sequence[Sequence[str]]


def turned_sheet(
    records: Sequence[Record], merged: Iterable[Span], outputs: Collection[str]
) -> Sheet | None:
    """The sheet with a rule to a row, or None if the records' rules do not stand in columns."""
    records = _without_last_remarks(_with_numbers_on_top(records))
    start = _first_rule_column(records, set(map(loose, outputs)))
    return None if start is None else _transposed(_unmerged(records, merged, start), start)


def is_section(texts: Sequence[str]) -> bool:
    """Whether a row holds only a word such as Conditions or Actions."""
    return bool(section_word(texts, [""] * len(texts)))


def section_word(texts: Sequence[str], header: Sequence[str]) -> str:
    """The word of a row that only opens the conditions or the actions; empty for other rows."""
    words = [text for text, name in zip(texts, header, strict=False) if text and text != name]
    words = [word for word in words if look_of(word) != "any"]
    is_opening = len(words) == 1 and (CONDITIONS.fullmatch(words[0]) or ACTIONS.fullmatch(words[0]))
    return words[0] if is_opening and words[0] in texts[:2] else ""


def numbered_prefix(names: Sequence[str]) -> str | None:
    """What comes before the numbers of a series such as R1, R2 and R3; None for other names."""
    if names and loose(names[-1]) in _OTHERWISE:
        names = names[:-1]
    parts = [re.fullmatch(r"(\D*)(\d{1,6})(?:\.| ?\(.*\)|: .*)?", name) for name in names]
    prefixes = {part[1].strip(" #_-.").lower() for part in parts if part}
    numbers = [int(part[2]) for part in parts if part]
    is_series = all(parts) and len(prefixes) == 1 and len(numbers) > 1
    return prefixes.pop() if is_series and numbers == sorted(set(numbers)) else None


def _with_numbers_on_top(records: Sequence[Record]) -> Sequence[Record]:
    """The records with the last row moved to the top if it holds the hit policy and rule numbers,
    as DMN prints them; otherwise unchanged.
    """
    corner, *numbers = [text for text in row_texts(records[-1]) if text]
    counts_up = numbers == [str(at) for at in range(1, len(numbers) + 1)]
    is_below = corner in HIT_LETTERS and counts_up and len(numbers) > 2
    has_header = all(look_of(text) == "text" for text in row_texts(records[0]))
    return [records[-1], *records[:-1]] if is_below and not has_header else records


def _without_last_remarks(records: Sequence[Record]) -> Sequence[Record]:
    """The records without any last columns of remarks, which would pass for rules in columns."""
    names = row_texts(records[0])
    has_names = all(names[2:4])
    while names[3:] and (REMARKS.fullmatch(names[-1]) or (has_names and not names[-1])):
        names.pop()
    return [Record(row.line, row.cells[: len(names)]) for row in records]


def _unmerged(records: Sequence[Record], merged: Iterable[Span], first_rule: int) -> list[Record]:
    """The records, with an entry that spans several rules in columns given to each."""
    rows = {row.line: list(row.cells) for row in records}
    for line, left, right in merged:
        if line in rows and left >= first_rule:
            for at in range(left + 1, min(right + 1, len(rows[line]))):
                rows[line][at] = rows[line][left]
    return [Record(line, cells) for line, cells in rows.items()]


def _are_entries(texts: Sequence[str]) -> bool:
    """Whether some cells are the entries of a condition, and so cannot be names of rules."""
    are_plain = all(look_of(text) != "text" for text in texts) and all(texts)
    return are_plain and len(texts) > 2 and len(set(texts)) < len(texts)


def _first_rule_column(records: Sequence[Record], outputs: set[str]) -> int | None:
    """Where the rules start if they stand in columns, with the conditions down the side."""
    header, *body = map(row_texts, records[:SAMPLE_ROWS])
    if len(header) < 3 or not body or RULE_NAME.fullmatch(header[0]):
        return None
    starts = (
        at
        for at in (1, 2, 3)
        if numbered_prefix(header[at:]) is not None or _are_entries(header[at:])
    )
    start = next(starts, 2 if not any(header[:2]) else 1)
    rows = [row for row in body if not section_word(row, header)]
    at = _stub_place(rows, start)
    stubs = [row[at] for row in rows]
    are_names = 2 * sum(look_of(stub) == "text" or stub.isalpha() for stub in stubs) > len(stubs)
    has_declarations = HIT_HEADER.fullmatch(header[0]) and "type" in (loose(r[0]) for r in body)
    if not are_names or has_declarations or len(set(stubs)) < min(len(stubs), 2):
        return None
    has_actions = any(ACTIONS.fullmatch(section_word(row, header)) for row in body)
    entries = [row[start:] for row in rows]
    at_side, on_top = (not outputs.isdisjoint(map(loose, names)) for names in (stubs, header))
    if has_actions or (at_side and not on_top):
        return start
    if on_top and not at_side:
        return None
    return start if _reads_down(header, start, stubs, entries) else None


def _reads_down(header: Sequence[str], start: int, stubs: Sequence[str], entries: _Lines) -> bool:
    """Whether each column from `start` on is a rule, or an error if it may well be either way."""
    names, looks = header[start:], {look_of(text) for row in entries for text in row}
    has_stub_corner = any(map(_CORNER.fullmatch, header[:start]))
    # A lone `condition` may also name an input, as of goods that are new or used.
    says_conditions = has_stub_corner or bool(CONDITIONS.fullmatch(header[0]))
    ends_with_action = _is_outcome(stubs[-1])
    prefix = numbered_prefix(names)
    if prefix is not None and _RULE_PREFIX.fullmatch(prefix):
        # Plain amounts under Test 1 and Test 2, or plain words under 1 and 2, make a grid.
        is_grid = looks == {"number"} or (looks == {"text"} and not prefix)
        if says_conditions or ends_with_action or not is_grid:
            return True
    if all(map(_LETTERED_RULE.fullmatch, names)) and looks != {"number"}:
        return True
    if len(set(stubs)) < len(stubs) or numbered_prefix(stubs) is not None:
        return False
    has_last_test = any(look_of(row[-1]) == "test" for row in entries)
    if _are_entries(names) or (ends_with_action and (_names_side(header[0]) or has_last_test)):
        return True
    if looks <= {"truth", "mark", "any"} and (says_conditions or _has_every_combination(entries)):
        return True
    # One input's cells look alike, so they lie in the direction in which looks do not mix.
    # Among single letters, such as grades, an F is no truth value.
    if _mixed_share([[] if all(map(_is_letter, row)) else row for row in entries]) >= 0.25:
        return False
    has_entries = not looks.isdisjoint(("truth", "test")) or any(row[-1] == "-" for row in entries)
    if has_stub_corner or (has_entries and _RULE_PREFIX.fullmatch(header[0].lower())):
        return True
    if _mixed_share(list(zip(*entries, strict=True))) > 0.5:
        return True
    return _words_read_down(header, start, stubs[-1], entries)


def _words_read_down(header: Sequence[str], start: int, last_stub: str, entries: _Lines) -> bool:
    """As `_reads_down`, for cells that all look alike, by where their words are repeated."""
    is_lookup = len(entries) == 1 and len(entries[0]) > 2 and "test" not in map(look_of, entries[0])
    if _has_no_header(header, start, entries):
        entries = [header[start:], *entries]
    conditions, prefix = entries[:-1], numbered_prefix(header[start:]) or ""
    # The header may hint at columns, by a series such as Option 1, Option 2 or by its first word,
    # and so may a last row called Result, or one row alone, as in a lookup table.
    is_series = len(prefix) > 2 and not _is_outcome(prefix)
    has_corner = CONDITIONS.fullmatch(header[0]) or _SIDE_NAME.fullmatch(header[0])
    is_sideways = has_corner or _is_outcome(last_stub) or is_lookup
    has_hint = is_series or (is_sideways and not _is_outcome(header[-1]))
    if _words_run_across(entries):
        are_own_words = _are_apart(conditions) or _has_every_combination(entries)
        if _are_distinct(conditions) and (are_own_words or _names_side(header[0])):
            return True
    elif not (has_hint and conditions and any(map(_words, entries))):
        return False
    raise ModelError(
        "its rules may stand in rows or in columns, or it is a grid.",
        Phrase(
            "Name the output: {} for rules in columns, {} for rules in rows. Give each cell of a "
            "grid a row of its own.",
            Option("outputs", last_stub),
            Option("outputs", header[-1]),
        ),
    )


def _is_outcome(name: str) -> bool:
    return bool(ACTIONS.fullmatch(name)) or loose(name) == "decision"


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isalpha()


def _words(line: Iterable[str]) -> set[str]:
    return {text for text in line if look_of(text) in ("text", "truth")}


def _are_apart(lines: _Lines) -> bool:
    """Whether no word is in two of the lines."""
    words = list(map(_words, lines))
    return sum(map(len, words)) == len(set().union(*words))


def _are_distinct(conditions: _Lines) -> bool:
    """Whether no two columns have the same entries in these rows."""
    rules = list(zip(*conditions, strict=True))
    return len(set(rules)) == len(rules) > 0


def _words_run_across(entries: _Lines) -> bool:
    """Whether the last row has words of its own, as an output has, and the last column has not."""
    *conditions, last = entries
    above = _words(text for row in conditions for text in row)
    is_output = above.isdisjoint(last) and "test" not in map(look_of, last)
    repeating = sum(len(set(row)) < len(row) and bool(_words(row)) for row in conditions)
    ends = _words(row[-1] for row in entries)
    is_shared = any(ends & _words(row[:-1]) for row in entries)
    is_mostly = 2 * repeating > len(conditions) and _are_apart(entries)
    return len(last) > 2 and is_output and repeating > 0 and (is_shared or is_mostly)


def _has_no_header(header: Sequence[str], start: int, entries: _Lines) -> bool:
    """Whether the first row is a condition like the others, and does not name the rules."""
    names, corner = header[start:], header[start - 1]
    is_repeated = len(set(names)) < len(names)
    has_entry = any(
        look_of(name) in ("any", "truth", "test") for name in names if not _is_letter(name)
    )
    # Rules that are named after their outcomes repeat their names too.
    are_outcomes = _is_outcome(corner) or [*map(loose, names)] == [*map(loose, entries[-1])]
    are_names = are_outcomes or _names_side(corner) or not all(names)
    is_condition = is_repeated or has_entry or len(entries) == 1
    return _are_entries(names) or (is_condition and not are_names)


def _names_side(corner: str) -> bool:
    """Whether a first header is empty, or is a word for conditions or for rules."""
    forms = (CONDITIONS, _CORNER, _SIDE_NAME, _RULE_PREFIX)
    return any(form.fullmatch(corner.lower()) for form in forms)


def _has_every_combination(entries: _Lines) -> bool:
    """Whether the columns run through all the answers to the first two or more rows."""
    rules = len(entries[0])
    for count in range(2, min(len(entries), rules.bit_length())):
        if math.prod(len(set(row)) for row in entries[:count]) == rules:
            return _are_distinct(entries[:count])
    return False


def _mixed_share(lines: _Lines) -> float:
    """The share of some rows or columns whose cells are of more than one sort."""
    sorts = [{"number" if look == "test" else look for look in map(look_of, e)} for e in lines]
    return sum(len(each - {"any"}) > 1 for each in sorts) / len(sorts)


def _stub_place(rows: _Lines, start: int) -> int:
    """The column that names the conditions. Before it may come their section, or ids such as C1."""

    def is_heading(text: str) -> bool:
        return not text or bool(re.fullmatch(r"[A-Za-z]?\d+[.:]?", text) or is_section([text]))

    for at in range(start - 1):
        texts = [row[at] for row in rows]
        if all(texts) and not all(map(is_heading, texts)):
            return at
    return start - 1


def _counts_combinations(stub: str, entries: Sequence[str]) -> bool:
    """Whether a row says how many combinations each rule covers, as textbooks do for a check."""
    are_counts = all(text.isdigit() and text != "0" for text in entries)
    return are_counts and bool(_RULE_COUNT.fullmatch(stub))


def _transposed(records: Sequence[Record], start: int) -> Sheet:
    """A Sheet with one rule per row, from records that have one rule per column from column
    `start`.
    """
    header = row_texts(records[0])
    entries = [row_texts(row)[start:] for row in records[1:]]
    has_header = not _has_no_header(header, start, entries)
    is_plain = _names_side(header[start - 1]) or numbered_prefix(header[start:]) is not None
    if has_header and not is_plain and not _are_distinct(entries[:-1]):
        raise ModelError(
            f"row {records[0].line} may name the rules, which stand in columns, or be a condition.",
            "If it names them, start it with `Conditions`. If not, number them in a row above it.",
        )
    body = [(row, row_texts(row)) for row in (records[1:] if has_header else records)]
    names = header if has_header else [""] * len(header)
    stub = _stub_place([texts for _, texts in body if not section_word(texts, names)], start)
    corner = header[0] if has_header else ""
    if not HIT_HEADER.fullmatch(corner):
        # A, C and R more likely stand for actions, conditions and rules than for a hit policy.
        corner = f"hit: {corner if corner in HIT_LETTERS.keys() - set('ACR') else 'unique'}"
    labels: list[Any] = [corner]
    labels += [
        ELSE if loose(name) in _OTHERWISE else at for at, name in enumerate(names[start:], 1)
    ]
    columns, outputs = [labels], []
    is_output = has_marks = False
    for row, texts in body:
        section = section_word(texts, names)
        if opening := section or (texts[0] if stub else ""):
            is_output = bool(ACTIONS.fullmatch(opening) or re.fullmatch(r"[AaEe]\d+[.:]?", opening))
        # In any language a heading has no entries, but neither has an action that no rule takes.
        is_empty = not any(texts[start:])
        is_heading = is_empty and (texts[stub].endswith(":") or not (is_output or has_marks))
        has_marks = has_marks or "mark" in map(look_of, texts[start:])
        if is_heading and ACTIONS.fullmatch(texts[stub].partition(" ")[0]):
            is_output = True
        if not (section or is_heading or _counts_combinations(texts[stub], texts[start:])):
            if is_output:
                outputs.append(len(columns))
            columns.append([texts[stub], *row.cells[start:]])
    rows = [Record(number, list(cells)) for number, cells in enumerate(zip(*columns, strict=True))]
    filled = [row for row in rows[1:] if any(row_texts(row)[1:])]
    return labelled_sheet([rows[0], *filled], outputs, "rule")
