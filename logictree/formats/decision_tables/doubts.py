"""What people type in a sheet that would be read as something else than they mean.

Each is refused, with the spelling of either meaning.
"""

import re
from collections.abc import Sequence, Set
from itertools import pairwise
from typing import Any

from logictree.formats.decision_tables.cells import shown
from logictree.formats.decision_tables.sheet import TICKS, Sheet, SheetColumn, look_of
from logictree.formats.decision_tables.table import Cell, QuotingError, cell_place
from logictree.model.values import name_text
from logictree.runtime.errors import ModelError
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.kinds.numbers import CURRENCY_SIGNS

_AMOUNT = rf"[{CURRENCY_SIGNS}]?\d[\d.,]*(?: ?%| ?[a-z]+)?"
_RANGE = re.compile(
    rf"(?:from )?{_AMOUNT} ?(?:[-–—]|to) ?{_AMOUNT}|between {_AMOUNT} and {_AMOUNT}"
    rf"|{_AMOUNT} ?(?:\+|plus|(?:or|and|&) (?:more|less|over|under|up|above|below|older))"
    rf"|(?:over|under|above|below|up to|from|at least|at most|(?:more|less) than) {_AMOUNT}",
    re.IGNORECASE,
)
_SEVERAL = "several values, write them as in a, b or not(a, b)"
_ANY_VALUE = "any value, write -"
_BIT_PATTERN = "a bit pattern, list its codes as in 100, 101, or give each bit a column"
_MEANINGS: Sequence[tuple[str | re.Pattern[str], str]] = (
    (_RANGE, "a range, write it as in [18..25] or >=65"),
    (r"any(?:thing| value| other)?|all|else|otherwise|do(?:n.t| not) care|--+", _ANY_VALUE),
    (r"n/a|not applicable|irrelevant|either|whatever|\?", _ANY_VALUE),
    (r"(?:all )?others?|default|(?:the )?rest", "the other values, write not(a, b)"),
    (r"is (?:not )?(?:null|blank|empty|missing)|not null", "a blank, write null or not(null)"),
    (r"blank|empty", "a blank, write null"),
    (r"(?=.*[x?*-])(?:[01x?*]{2,}|[01-]{3,}|[01]-|-[01])|\d+xx+", _BIT_PATTERN),
    (r"\*.+|.+\*", "all that match a pattern, list them as in a, b"),
    (r"not .+", _SEVERAL),
    (r".* or .*|.*;.*|(?:not )?in \(.*|(?:!|(?:all )?except |all but ).+", _SEVERAL),
    (r"'.*'|‘.*’", "what is inside its single quotes, leave them out"),
)
_JOINERS = re.compile(r"^not | and | ?[&|/] ?", re.IGNORECASE)
_SHORT_FOR_ANY = ("i", "dc", "d/c", "na", "n.a.", "immaterial", "indifferent")
_RANKS = ("priority", "salience", "precedence")
_QUOTE_TEXT = "If it is text, put it in double quotes."


def other_meaning(text: str) -> str | None:
    """What text in an input's cell more likely means than a value, and how to write that."""
    return next((meant for form, meant in _MEANINGS if re.fullmatch(form, text.lower())), None)


def query_text(text: str, neighbours: Set[str]) -> None:
    """Refuse unquoted text that may be no value, given the other cells of its input's column."""
    parts, meant = [part for part in _JOINERS.split(text) if part], other_meaning(text)
    if not meant and parts != [text] and not neighbours.isdisjoint(parts):
        meant = _SEVERAL
    # Beside Y and N, textbooks write I for immaterial and DC for don't care.
    if text.lower() in _SHORT_FOR_ANY and set(map(look_of, neighbours - {text})) == {"truth"}:
        meant = _ANY_VALUE
    if meant:
        raise QuotingError(f"if {shown(text)} means {meant}.", _QUOTE_TEXT)


def refuse_mistyped_range(cell: Cell) -> None:
    """Refuse a range that runs backwards, and tests that were listed to mean `and`."""
    tests: list[Any] = [test for test in cell.tests if None not in (end for _, end in test)]
    lows, highs = ([t[0][1] for t in tests if not t[1:] and t[0][0][0] == s] for s in "><")
    if any(_is_less(low, high) for low in lows for high in highs) or (
        len({test for test in tests if test[0][0] == "!="}) > 1
    ):
        raise ModelError(
            f"a comma means `or`, so every value passes one of the tests in {shown(cell.text)}.",
            "Write a range as in [18..30), and exceptions as in not(a, b).",
        )
    if len(set(tests)) > 1 and any(test[0][0] == "!=" for test in tests):
        raise ModelError(
            f"a comma means `or`, so the != in {shown(cell.text)} covers only its own value.",
            "Write exceptions as in not(a, b), and a range with a hole as in [1..5), (5..9].",
        )
    if any(_is_less(test[1][1], test[0][1]) for test in tests if test[1:]):
        raise ModelError(
            f"{shown(cell.text)} runs backwards.",
            "Write the lower end first or, for a range that wraps around, its two sides, as in "
            ">=22:00, <06:00.",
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
        cause = f"{shown(text)} is a calculation, but an output is one value."
        raise QuotingError(cause, _QUOTE_TEXT)


def refuse_doubtful_inputs(inputs: Sequence[SheetColumn], sheet: Sheet) -> None:
    """Refuse a column that may rank the rules, or whose X or empty cells have two meanings."""
    has_dashes = any("-" in each.texts for each in inputs)
    has_truths = any("truth" in each.looks and each.looks <= {"truth", "any"} for each in inputs)
    for at, column in enumerate(inputs):
        if column.is_declared:
            continue
        is_rank = column.name.lower() in _RANKS and column.looks == {"number"}
        if is_rank and inputs[1:] and not column.is_settled:
            raise QuotingError(
                f"{name_text(column.name)} may rank the rules or be an input.",
                Phrase(
                    "If it ranks them, sort them by it, remove it, and use {}. For an input, put "
                    "its name in double quotes.",
                    Option("hit", "first"),
                ),
            )
        if (rule := _doubtful_mark(column, has_truths)) is not None:
            place = cell_place("", column.name, sheet.numbers[rule], sheet.unit)
            raise QuotingError(
                f"{place}if {shown(column.texts[rule])} means any value, write -. If it marks a "
                "condition that holds, write yes, and no or - for the others.",
                Phrase(
                    "If it marks an action, name that in {}. {}", Option("outputs"), _QUOTE_TEXT
                ),
            )
        if not column.is_band and (rule := _first_ditto(inputs, at, has_dashes)) is not None:
            place = cell_place("", column.name, sheet.numbers[rule], sheet.unit)
            raise ModelError(
                f"{place}the empty cell may mean any value, or {shown(column.texts[rule - 1])} "
                "again, as when merged cells are saved as CSV.",
                "Write - for any value, or repeat the value.",
            )


def _doubtful_mark(column: SheetColumn, has_truths: bool) -> int | None:
    """The first rule with an X, or with a tick among blanks, unless X is plainly a letter."""
    texts = set(column.texts)
    is_letter = not texts.isdisjoint("zZ") or ({"x", "y"} <= texts and not has_truths)
    marks = (texts & TICKS) | (set() if is_letter else texts & {"x", "X"})
    return min(map(column.texts.index, marks), default=None)


def _first_ditto(inputs: Sequence[SheetColumn], at: int, has_dashes: bool) -> int | None:
    """The first rule whose empty cell may mean the value above, as if merged; None if none."""
    texts = inputs[at].texts
    if "" not in texts or not texts[0]:
        return None
    if at == 0 and any(above == text != "" for above, text in pairwise(texts)):
        return None  # Its author repeats values.
    dittos = []
    for rule in (rule for rule, text in enumerate(texts) if not text):
        # A rule under a merged cell tells itself from the one above by a later column.
        later = next((each.texts for each in inputs[at + 1 :] if each.texts[rule]), None)
        if later is None:
            continue
        if not later[rule - 1] or any(
            e.texts[rule] not in ("", e.texts[rule - 1]) for e in inputs[:at]
        ):
            return None
        dittos.append(rule)
    is_plausible = at == 0 or has_dashes or len(dittos) > 1
    return dittos[0] if dittos and is_plausible and texts[dittos[0] - 1] else None
