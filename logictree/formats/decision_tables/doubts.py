"""What people type in a sheet that would be read as something else than they mean.

It is refused where it is hardly ever meant as written, and otherwise gets a note.
"""

import re
from collections.abc import Sequence, Set
from typing import Any

from logictree.formats.decision_tables.cells import shown
from logictree.formats.decision_tables.table import Cell
from logictree.model.values import name_text
from logictree.runtime.errors import ModelError, note
from logictree.tables.kinds.numbers import CURRENCY_SIGNS

_AMOUNT = rf"[{CURRENCY_SIGNS}]?\d[\d.,]*(?: ?%| ?[a-z]+)?"
_RANGE = re.compile(
    rf"(?:from )?{_AMOUNT} ?(?:[-–—]|to) ?{_AMOUNT}|between {_AMOUNT} and {_AMOUNT}"
    rf"|{_AMOUNT} ?(?:\+|plus|(?:or|and|&) (?:more|less|over|under|up|above|below|older))"
    rf"|(?:over|under|above|below|up to|from|at least|at most|(?:more|less) than) {_AMOUNT}",
    re.IGNORECASE,
)
_SEVERAL = "several values, write them as in a, b or not(a, b)"
_MEANINGS: Sequence[tuple[str | re.Pattern[str], str]] = (
    (_RANGE, "a range, write it as in [18..25] or >=65"),
    (r"any(?:thing| value| other)?|else|otherwise|do(?:n.t| not) care|--+", "any value, write -"),
    (r"is (?:not )?(?:null|blank|empty|missing)|not null", "a blank, write null or not(null)"),
    (r".* or .*|.*;.*|(?:not )?in \(.*|(?:!|(?:all )?except |all but ).+", _SEVERAL),
    (r"'.*'|‘.*’", "what is inside its single quotes, leave them out"),
)
_JOINERS = re.compile(r"^not | and | ?[&|/] ?", re.IGNORECASE)
_ALSO_NAMES = re.compile(
    r"all|(?:all )?others?|default|n/a|blank|empty|not .+|\*.+|.+\*", re.IGNORECASE
)
_GROUP = re.compile(r"(?:input|output|condition|action|result)s?|if|when|then|", re.IGNORECASE)
_BOUND = re.compile(r"(?:min|max)(?:imum)?[ _.].+|.+[ _](?:min|max|from|to)|.+[<>≤≥]=?", re.I)


def other_meaning(text: str) -> str | None:
    """What text in an input's cell more likely means than a value, and how to write that."""
    return next((meant for form, meant in _MEANINGS if re.fullmatch(form, text.lower())), None)


def query_text(text: str, neighbours: Set[str]) -> None:
    """Refuse or note an input's unquoted text, given the other cells of its column."""
    parts, meant = [part for part in _JOINERS.split(text) if part], other_meaning(text)
    if not meant and parts != [text] and not neighbours.isdisjoint(parts):
        meant = _SEVERAL
    if meant:
        raise ModelError(f"if {shown(text)} means {meant}. If it is text, put it in double quotes.")
    if _ALSO_NAMES.fullmatch(text):
        note(
            f"{shown(text)} is read as a value of that very name; in double quotes it needs no "
            "note. For any value write -, for a blank null, and for the rest not(a, b)."
        )


def refuse_mistyped_range(cell: Cell) -> None:
    """Refuse a range that runs backwards, and tests that were listed to mean `and`."""
    tests: list[Any] = [test for test in cell.tests if None not in (end for _, end in test)]
    lows, highs = ([t[0][1] for t in tests if not t[1:] and t[0][0][0] == s] for s in "><")
    if any(_is_less(low, high) for low in lows for high in highs) or (
        len({test for test in tests if test[0][0] == "!="}) > 1
    ):
        raise ModelError(
            f"a comma means `or`, so every value passes one of the tests in {shown(cell.text)}. "
            "Write a range as in [18..30), and exceptions as in not(a, b)."
        )
    if any(_is_less(test[1][1], test[0][1]) for test in tests if test[1:]):
        raise ModelError(
            f"{shown(cell.text)} runs backwards. Write the lower end first or, for a range that "
            "wraps around, its two sides, as in >=22:00, <06:00."
        )


def _is_less(one: Any, other: Any) -> bool:
    is_alike = type(one) is type(other) or {type(one), type(other)} == {int, float}
    return is_alike and not isinstance(one, str) and one < other


def refuse_calculation(text: str, names: Sequence[str]) -> None:
    """Refuse an output's text that computes with a column, as `amount * 0.02` does."""
    if not re.search(r"[*×/+-]|% of ", text):
        return
    name, sign = "|".join(map(re.escape, filter(None, names))), r"(?: ?[*×/+] ?| - |% of )"
    term = rf"(?:{name}|[\d.,]+%?)"
    if re.search(rf"(?<!\w)(?:(?:{name}){sign}{term}|{term}{sign}(?:{name}))(?!\w)", text, re.I):
        raise ModelError(
            f"{shown(text)} is a calculation, but an output is one value. If it is text, put it in "
            "double quotes."
        )


def refuse_other_layouts(names: Sequence[str]) -> None:
    """Refuse a header that numbers rules from left to right, or only groups the columns."""
    numbers = [re.sub(r"^r(?:ule)? ?", "", name.lower()) for name in names[1:]]
    if len(names) > 2 and numbers == [str(at) for at in range(1, len(names))]:
        raise ModelError("its rules stand in columns. Transpose it, so that each rule is a row.")
    if len(names) > 2 and all(map(_GROUP.fullmatch, names)) and len({*names, ""}) <= len(names):
        raise ModelError(
            "its first row only groups the columns. Remove it, so that their names come first."
        )


def note_doubtful_input(name: str, cells: Sequence[Cell]) -> None:
    """Note a column of plain numbers whose name says that they are bounds or ranks."""
    values = [value for cell in cells for value in cell.values]
    if not values or any(cell.compares for cell in cells) or str in map(type, values):
        return
    if _BOUND.fullmatch(name):
        advice = "For a bound, put its sign in each cell, as in >=18."
    elif name.lower() in ("priority", "salience", "precedence"):
        advice = "If it ranks the rules, sort them by it, remove it, and use --hit first."
    else:
        return
    note(f"{name_text(name)} is read as an input that must equal its cell. {advice}")


def note_dittos(name: str, texts: Sequence[str]) -> None:
    """Note a column that looks as merged cells do in CSV: each value once, and blanks below."""
    filled = [text for text in texts if text]
    if len(set(filled)) == len(filled) > 1 and texts[0] and "" in texts[: texts.index(filled[-1])]:
        note(
            f"An empty cell of {name_text(name)} is read as any value, and not as the one above. "
            "To say which is meant, write - or repeat the value."
        )
