"""Rules that stand in columns, with the conditions down the side: telling them, and turning them.

What the user or the table says comes first: a named output, a heading such as `Actions`, or a
header such as R1, R2, R3. Failing that, the cells of one input are alike and repeat, so they lie
in the direction in which they do. A table that reads as well either way is refused.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from logictree.formats.decision_tables.sheet import (
    DECLARATIONS,
    ELSE,
    HIT_HEADER,
    HIT_LETTERS,
    REMARKS,
    Lines,
    Sheet,
    Span,
    are_distinct,
    has_every_combination,
    is_any,
    labelled_sheet,
    look_of,
    plain_values,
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

_RULE_NAME = re.compile(r"(?:rule|tc|(?:test )?case) ?\d+|R\d+", re.IGNORECASE)
_OTHERWISE = (ELSE, "otherwise")
_CORNER = re.compile(r"(?:conditions|causes|inputs|rules)(?:\W.*)?|condition ?[/\\&].+", re.I)
_SIDE_NAME = re.compile(r"(?:factor|attribute|variable|parameter|question)s?|criteri(?:a|on)", re.I)
_RULE_PREFIX = re.compile(r"(?:r|rule|t|tc|test|(?:test ?)?case|scenario|col|column|combination)?")
_LETTERED_RULE = re.compile(r"(?:rule|case|test|scenario) [a-z]{1,3}", re.IGNORECASE)
_RULE_COUNT = re.compile(r"(?:rule|column) count|check ?sum|combinations\b.*", re.IGNORECASE)
_MOST_CONDITIONS = 8
"""More rows than this, with no value twice in any of them, are no conditions."""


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
    # Such a row may repeat the rules' names, which are never words such as yes.
    pairs = zip(texts, header, strict=False)
    words = [text for text, name in pairs if text != name or look_of(text) == "truth"]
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
    """Whether some cells repeat and hold no words, as Y, Y, N do, and so cannot be names."""
    are_plain = all(look_of(text) != "text" for text in texts) and all(texts)
    return are_plain and len(texts) > 2 and len(set(texts)) < len(texts)


def _first_rule_column(records: Sequence[Record], outputs: set[str]) -> int | None:
    """Where the rules start if they stand in columns, with the conditions down the side."""
    header, *body = map(row_texts, records[:SAMPLE_ROWS])
    labels = {loose(row[0]) for row in body}
    has_declarations = HIT_HEADER.fullmatch(header[0]) and not labels.isdisjoint(DECLARATIONS)
    rows = [row for row in body if not section_word(row, header)]
    if len(header) < 3 or not rows or has_declarations:
        return None
    starts = (
        at
        for at in (1, 2, 3)
        if numbered_prefix(header[at:]) is not None or _are_entries(header[at:])
    )
    start = next(starts, 2 if not any(header[:2]) else 1)
    at = _stub_place(rows, start)
    stubs, entries = [row[at] for row in rows], [row[start:] for row in rows]
    at_side, on_top = (not outputs.isdisjoint(map(loose, names)) for names in (stubs, header))
    has_actions = any(ACTIONS.fullmatch(section_word(row, header)) for row in body)
    if on_top and not (at_side or has_actions):
        return None
    if _may_name_conditions(stubs) and numbered_prefix(sorted(header[:2])) is None:
        if has_actions or (at_side and not on_top) or _has_rule_header(header, start, rows):
            return start
        if len(set(stubs)) == len(stubs) and set(stubs).isdisjoint(_values_in(entries)):
            return start if _cells_run_across(header, start, stubs, entries) else None
    if not on_top:
        _refuse_unnamed_conditions(header, rows)
    return None


def _may_name_conditions(stubs: Sequence[str]) -> bool:
    """Whether the cells down the side are mostly words, not all the same, and no dash."""
    words = sum(look_of(stub) == "text" or _is_letter(stub) for stub in stubs)
    return 2 * words > len(stubs) and len(set(stubs)) >= min(len(stubs), 2) and "-" not in stubs


def _has_rule_header(header: Sequence[str], start: int, rows: Lines) -> bool:
    """Whether the header counts off rules, as R1, R2 or Case A, Case B do, and heads no grid."""
    names, looks = header[start:], {look_of(text) for row in rows for text in row[start:]}
    if all(map(_LETTERED_RULE.fullmatch, names)):
        return looks != {"number"}
    prefix = numbered_prefix(names)
    if prefix is None or not _RULE_PREFIX.fullmatch(prefix):
        return False
    # Plain amounts under Test 1 and Test 2, or plain words under 1 and 2, make a grid.
    is_grid = looks == {"number"} or (looks == {"text"} and not prefix)
    says_conditions = _CORNER.fullmatch(header[0]) or CONDITIONS.fullmatch(header[0])
    return not is_grid or bool(says_conditions) or _is_outcome(rows[-1][start - 1])


def _cells_run_across(
    header: Sequence[str], start: int, stubs: Sequence[str], entries: Lines
) -> bool:
    """Whether each row of `entries` is one input or output. Raises if that is ambiguous."""
    names, columns = header[start:], list(zip(*entries, strict=True))
    looks = {look_of(text) for row in entries for text in row}
    if numbered_prefix(stubs) is not None:
        return False
    if _are_entries(names):
        return True
    # The cells of one input are of one sort, such as numbers.
    lead = _odd_cells(columns) - _odd_cells(entries)
    if lead < 0 or 2 * lead > len(columns):
        return lead > 0
    # A lone `condition` may also name an input, as of goods that are new or used.
    are_truths = looks <= {"truth", "mark", "any"}
    has_corner = _CORNER.fullmatch(header[0]) or (are_truths and CONDITIONS.fullmatch(header[0]))
    says_across = bool(has_corner) or _is_outcome(stubs[-1])
    if says_across != _is_outcome(names[-1]):
        return says_across
    # `roles` refuses a price grid, and marks alone are actions with no condition among them.
    if (looks == {"number"} and entries[1:]) or (looks <= {"mark", "any"} and header[0]):
        return False
    rows = [names, *entries] if _holds_entries(names) and all(names) else entries
    if _is_full_table(rows) or _has_own_values(rows):
        return True
    if _reads_in_rows(header, start, entries, are_truths):
        return False
    raise ModelError(
        "its rules may stand in rows or in columns, or it is a grid.",
        Phrase(
            "Name the output: {} for rules in columns, {} for rules in rows. Give each cell of a "
            "grid a row of its own.",
            Option("outputs", stubs[-1]),
            Option("outputs", header[-1]),
        ),
    )


def _reads_in_rows(header: Sequence[str], start: int, entries: Lines, are_truths: bool) -> bool:
    """Whether the header can name inputs, and the cells below it do not fit rules in columns."""
    names, columns = header[start:], list(zip(*entries, strict=True))
    if _holds_entries(names) or not _values_in(entries).isdisjoint(names):
        return False
    has_hint = _names_side(header[0]) or len(numbered_prefix(names) or "") > 2
    if are_truths:  # Two columns of yes and no are too few to be rules.
        return len(names) <= 2 and len(entries) > 1 and not has_hint
    if not _may_be_output(entries[-1]):
        return True
    down, across = _repeats(columns), _repeats(entries)
    # Rows are the usual layout, so with no hint only a lone row is too few to be rules.
    has_enough_rows = len(entries) > (_MOST_CONDITIONS if has_hint else 1)
    return has_enough_rows and (down > 2 * across or not across)


def _refuse_unnamed_conditions(header: Sequence[str], rows: Lines) -> None:
    """Refuse what looks like rules in columns whose column of names is missing or out of place."""
    is_counted = sum(bool(_RULE_NAME.fullmatch(name)) for name in header) > 2
    # The names may be gone, or stand in the last column.
    runs_across = _has_own_values(rows) or _has_own_values([row[:-1] for row in rows])
    if (is_counted or runs_across) and not _is_outcome(header[-1]):
        raise ModelError(
            "its rules seem to stand in columns, but no first column names the conditions.",
            Phrase(
                "Put the name of each condition and action at the start of its row or, for rules "
                "in rows, use {}.",
                Option("outputs", header[-1]),
            ),
        )


def _is_outcome(name: str) -> bool:
    return bool(ACTIONS.fullmatch(name)) or loose(name) == "decision"


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isalpha()


def _names_side(corner: str) -> bool:
    """Whether a first header is empty, or is a word for conditions or for rules."""
    forms = (CONDITIONS, _CORNER, _SIDE_NAME, _RULE_PREFIX)
    return any(form.fullmatch(corner.lower()) for form in forms)


def _holds_entries(names: Sequence[str]) -> bool:
    """Whether some supposed names repeat, or one is a dash, a test or a word such as yes."""
    looks = {look_of(name) for name in names if not _is_letter(name)}
    return len(set(names)) < len(names) or not looks.isdisjoint(("any", "truth", "test"))


def _may_be_output(texts: Sequence[str]) -> bool:
    """Whether each cell is one value, and so neither a test nor a dash."""
    return {"test", "any"}.isdisjoint(map(look_of, texts))


def _values_in(lines: Lines) -> set[str]:
    return plain_values(text for line in lines for text in line)


def _repeats(lines: Lines) -> int:
    """How many cells repeat an earlier value of their own line."""
    return sum(sum(not is_any(text) for text in line) - len(plain_values(line)) for line in lines)


def _odd_cells(lines: Lines) -> int:
    """How many cells are of another sort than most in their line, as a word among numbers is."""
    odd = 0
    # Among single letters, such as grades, an F is no truth value.
    for line in (each for each in lines if not all(map(_is_letter, each))):
        sorts = Counter("number" if look == "test" else look for look in map(look_of, line))
        del sorts["any"]
        odd += sorts.total() - max(sorts.values(), default=0)
    return odd


def _has_own_values(rows: Lines) -> bool:
    """Whether the rows look like conditions whose values repeat, above an output with others."""
    *conditions, last = rows
    is_output = _may_be_output(last) and not any(map(is_any, last))
    if not (is_output and _values_in(conditions).isdisjoint(last) and are_distinct(conditions)):
        return False
    columns = list(zip(*rows, strict=True))
    repeats_across = _repeats(conditions) > 0 and _repeats(rows) > _repeats(columns)
    return repeats_across and _odd_cells(rows) <= _odd_cells(columns)


def _is_full_table(entries: Lines) -> bool:
    """Whether the columns hold every combination of the values in the first two or more rows."""
    counts = range(2, min(len(entries), len(entries[0]), 2 * _MOST_CONDITIONS))
    return any(has_every_combination(entries[:count]) for count in counts)


def _names_rules(records: Sequence[Record], start: int) -> bool:
    """Whether the first row names the rules. Raises if it may as well be a condition."""
    header, *body = map(row_texts, records)
    names, corner = header[start:], header[start - 1]
    entries = [row[start:] for row in body if not section_word(row, header)]
    if _are_entries(names):
        return False
    # Rules may be named after their outcomes, and then their names repeat.
    is_last_again = entries[1:] and [*map(loose, names)] == [*map(loose, entries[-1])]
    are_outcomes = _is_outcome(corner) or (is_last_again and look_of(names[0]) == "text")
    is_heading = _names_side(corner) or HIT_HEADER.fullmatch(corner) or corner in HIT_LETTERS
    if are_outcomes or is_heading or not all(names) or section_word(body[0], header):
        return True
    if _holds_entries(names) or len(entries) == 1:
        return False
    prefix = numbered_prefix(names)
    counts_rules = prefix is not None and (len(prefix) > 2 or re.match(r"\D*0*1\b", names[0]))
    # Where the other rows decide every case, there is nothing left for one more condition.
    if counts_rules or all(map(_LETTERED_RULE.fullmatch, names)) or _is_full_table(entries):
        return True
    raise ModelError(
        f"row {records[0].line} may name the rules, which stand in columns, or be a condition.",
        Phrase(
            "If it names them, start it with `Conditions`. If not, number them in a row above it. "
            "For rules in rows, use {}.",
            Option("outputs", header[-1]),
        ),
    )


def _stub_place(rows: Lines, start: int) -> int:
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
    has_header = _names_rules(records, start)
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
