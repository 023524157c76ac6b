"""Which of a sheet's columns are inputs, which are outputs, and which only hold remarks."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from logictree.formats.decision_tables.bands import are_one_band, is_bound
from logictree.formats.decision_tables.sheet import (
    NOTE,
    OUTPUT,
    REMARKS,
    Sheet,
    SheetColumn,
    are_distinct,
    has_every_combination,
    is_any,
    look_of,
    plain_values,
)
from logictree.formats.decision_tables.table import QuotingError
from logictree.formats.decision_tables.truth import (
    has_only_marks,
    is_marks,
    is_truth_table,
    is_yes_or_blank,
)
from logictree.formats.outputs import places_named
from logictree.model.spellings import loose
from logictree.model.values import name_text
from logictree.runtime.errors import ModelError, suggestion
from logictree.runtime.phrases import Option, Phrase

_NUMBERED_OUTPUT = re.compile(r"(?:action|output|effect)(?: ?\d+\b|:).*|out:.+|[AE]\d+: .+", re.I)
_PROSE_WORDS = 3


class Roles(NamedTuple):
    inputs: list[SheetColumn]
    outputs: list[SheetColumn]
    remarks: list[SheetColumn]
    are_named: bool
    """Whether the user or the sheet says which the outputs are. If not, they are the last."""


def roles_of(sheet: Sheet, wanted: Sequence[str], has_bands: bool) -> Roles:
    """The columns by their roles. The `wanted` outputs come before those that the sheet marks."""
    remarks = [each for each in sheet.columns if each.type == NOTE and each.name not in wanted]
    columns = [each for each in sheet.columns if each not in remarks]
    marked = [each for each in columns if each.type.startswith(OUTPUT)]
    marked += [each for each in columns if each.is_output and not _may_be_remarks(each)]
    outputs = list(dict.fromkeys([*(_column_named(columns, name) for name in wanted), *marked]))
    are_named = bool(outputs)
    if not are_named:
        outputs = _last_outputs(columns, has_bands)
        if sheet.unit == "rule":
            # Below rules in columns, a yes among empty cells marks an action as an X does.
            run = takewhile(lambda e: is_yes_or_blank(e) and "" in e.texts, reversed(columns[1:]))
            outputs = list(run)[::-1] or outputs
    end = max(each.place for each in outputs)
    others = [each for each in columns if each not in outputs]
    inputs = [each for each in others if not _may_be_remarks(each)]
    for each in others:
        if _may_be_remarks(each):
            is_remarks = each.place > end or _are_remarks(each, inputs)
            (remarks if is_remarks else inputs).append(each)
    names = [each.name for each in (*inputs, *outputs)]
    for each in outputs:
        if names.count(each.name) > 1:
            raise ModelError(f"it has several columns {name_text(each.name)}.", "Rename one.")
    inputs.sort(key=lambda each: each.place)
    return Roles(inputs, outputs, remarks, are_named)


def _column_named(columns: Sequence[SheetColumn], name: str) -> SheetColumn:
    """The one column of that name. Raises, listing the columns, if there is none."""
    names = [each.name for each in columns]
    alike = places_named(names, name)
    if len(alike) == 1:
        return columns[alike[0]]
    nearest = "" if alike else suggestion(name, names).strip()
    cause = f"it has {'several columns' if alike else 'no column'} {name_text(name)}."
    raise ModelError(cause, nearest or f"It has: {', '.join(names)}.")


def _may_be_remarks(column: SheetColumn) -> bool:
    """Whether a column has a name such as `comment`, or has no name and is not all numbers."""
    if column.is_settled:
        return False
    return bool(REMARKS.fullmatch(column.name)) or not (column.name or column.looks == {"number"})


def _last_outputs(columns: Sequence[SheetColumn], has_bands: bool) -> list[SheetColumn]:
    """The outputs where none are named: the last column before any remarks, or a run of actions."""
    columns = list(columns)
    if not columns:
        raise ModelError("it has no column for an output.")
    while columns[2:] and _may_be_remarks(columns[-1]):
        last, before = columns[-1], columns[-2]
        if "test" in before.looks or not {"-", "*"}.isdisjoint(before.texts):
            if not is_marks(before) and not is_truth_table(columns[:-1]):
                return [last]  # The column before it holds tests, so this one is the output.
        elif loose(last.name) == "description" and all(map(str.isalnum, last.texts)):
            raise ModelError(
                f"its last column, {last.name}, may hold remarks or be the output.",
                Phrase(
                    "Say which is the output, with {} or {}.",
                    Option("outputs", before.name),
                    Option("outputs", last.name),
                ),
            )
        columns.pop()
    if not has_bands and columns[2:] and are_one_band(*columns[-2:]):
        names = [each.name for each in columns[-3:]]
        raise ModelError(
            f"{name_text(names[1])} and {name_text(names[2])} may give bands or be the outputs.",
            Phrase(
                "Name the outputs, with {} or {}.",
                Option("outputs", names[0]),
                Option("outputs", names[1:]),
            ),
        )
    while has_bands and columns[1:] and is_bound(columns[-1]):
        columns.pop()
    marks = next((at for at, each in enumerate(columns) if is_marks(each)), 0)
    while marks > 1 and columns[marks - 1].looks == {"mark"}:
        marks -= 1  # An action that every rule takes.
    if all(map(has_only_marks, columns[marks:])) and are_distinct(
        [e.texts for e in columns[:marks]]
    ):
        return columns[marks:]
    numbered = [each for each in columns[1:] if _NUMBERED_OUTPUT.fullmatch(each.name)]
    return numbered if numbered and numbered == columns[-len(numbered) :] else columns[-1:]


def _are_remarks(column: SheetColumn, inputs: Sequence[SheetColumn]) -> bool:
    """Whether a column among the inputs holds remarks. Raises if that is ambiguous."""
    filled, named = [text for text in column.texts if text], REMARKS.fullmatch(column.name)
    if not filled or (named and named["own"]):
        return True
    words = [len(text.split()) for text in filled if look_of(text) != "any"]
    is_prose = len(set(filled)) == len(filled) and sum(words) >= _PROSE_WORDS * len(filled)
    # With no name and only amounts beside it, it is the side of a grid.
    is_side = not named and all(each.looks == {"number"} for each in inputs)
    is_needed = not are_distinct([each.texts for each in inputs])
    if is_prose and not is_needed and not is_side:
        return True
    has_tests = "test" in column.looks or len(words) < len(filled)
    if not named or (has_tests and is_needed) or not inputs:
        return False
    raise QuotingError(
        f"the column {column.name} may hold remarks or be an input.",
        "Move it after the output if it holds remarks or, for an input, put its name in double "
        "quotes.",
    )


def with_all_outputs(roles: Roles, target: str | None, unit: str) -> Roles:
    """The roles. Raises if columns before the last look like outputs too.

    If `target` names one of those columns, they are all taken as outputs.
    """
    inputs, outputs = roles.inputs, roles.outputs
    if roles.are_named or not inputs or any(each.is_declared for each in inputs):
        return roles
    is_grid = unit == "row" and not outputs[1:] and _is_grid([*inputs, *outputs])
    are_bits = is_truth_table([*inputs, *outputs])
    first = 1 if is_grid else _first_determined(inputs, are_bits)
    amounts = [each for each in inputs if not are_bits and _holds_amounts(each, inputs)]
    doubted = inputs[first:] if first else amounts
    if not doubted:
        return roles
    every = [each.name for each in (*doubted, *outputs)]
    if first and target and loose(target) in map(loose, every):
        return Roles(inputs[:first], [*doubted, *outputs], roles.remarks, are_named=True)
    name = name_text(doubted[0].name)
    remedy = Phrase(
        "Name the outputs with {} or, if {} is an input, {}.",
        Option("outputs", every),
        name,
        Option("outputs", every[len(doubted) :]),
    )
    if is_grid:
        raise ModelError(
            "it looks like a price grid or a Karnaugh map, with one input down the side and "
            "another along the top.",
            "Give each cell of a grid a row of its own, with a column for each of the two inputs. "
            "Or else its columns are outputs. " + remedy,
        )
    if first:
        raise ModelError(f"{name} is determined by the columns before it, as an output is.", remedy)
    raise ModelError(f"{name} holds an amount in every rule, as an output would.", remedy)


def _is_grid(columns: Sequence[SheetColumn]) -> bool:
    """Whether the table looks like a price grid: a label to each row, and like cells beside it."""
    side, *body = columns
    if len(body) < 2 or len(set(side.texts)) < len(side.texts):
        return False
    if "\\" in side.name or all(look_of(each.name) in ("number", "test") for each in body):
        return True
    fewest = 3 if side.looks == {"number"} else 2
    if side.is_band or is_truth_table(columns) or len(side.texts) < fewest:
        return False
    if all(each.looks <= {"number", "any"} and "number" in each.looks for each in body):
        return all(each.looks == {"number"} for each in body[:-1])
    if side.looks == {"text"} and all(each.looks <= {"truth", "any"} for each in body):
        return len(body) > 2
    last = set(body[-1].texts)
    is_shared = all(each.looks == {"text"} and not last.isdisjoint(each.texts) for each in body)
    return is_shared and (len(body) > 2 or "/" in side.name)


def _first_determined(inputs: Sequence[SheetColumn], are_bits: bool) -> int:
    """The place of the first input that those before it determine, as they do all after it; or 0.

    Outside a truth table, those before it must also take every combination of their values.
    """
    groups, most = [list(range(len(inputs[0].texts)))], 8 * len(inputs[0].texts) + 64
    for at, column in enumerate(inputs[:-1], 1):
        groups = [part for group in groups for part in _rules_by_value(group, column) if part[1:]]
        if sum(map(len, groups)) > most:
            return 0
        if not groups:
            before, after = inputs[:at], inputs[at:]
            has_values = len(plain_values(after[0].texts)) > 1
            if are_bits:
                return at if has_values or not any(map(is_any, after[0].texts)) else 0
            are_plain = all(each.looks.isdisjoint(("any", "mark", "test")) for each in after)
            is_complete = all(each.is_band for each in before) or (
                at > 1 and has_every_combination([each.texts for each in before])
            )
            return at if are_plain and is_complete and has_values else 0
    return 0


def _rules_by_value(group: list[int], column: SheetColumn) -> list[list[int]]:
    """A group of rules split by their value in a column. One with a dash is in every part."""
    parts: dict[str, list[int]] = {}
    for rule in group:
        parts.setdefault("" if is_any(column.texts[rule]) else column.texts[rule], []).append(rule)
    shared = parts.pop("", [])
    # With many values and many dashes, the copies would take the square of the rules.
    if not parts or len(parts) * len(shared) > 8 * len(group):
        return [group]
    return [part + shared for part in parts.values()]


def _holds_amounts(column: SheetColumn, inputs: Sequence[SheetColumn]) -> bool:
    """Whether every cell is a plain number, and they are fractions or all differ."""
    texts = column.texts
    if column.looks != {"number"} or column.is_settled or is_bound(column):
        return False
    if any(re.fullmatch(r"\W?\d+\.\d+ ?%?|[$€£]\d+", text) for text in set(texts)):
        return True
    are_counts = all(re.fullmatch(r"[1-9]\d*|0", text) for text in texts)
    return are_counts and column is not inputs[0] and len(set(texts)) == len(texts) > 3
