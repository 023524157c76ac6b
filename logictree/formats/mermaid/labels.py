"""What the words on an arrow or in a question test: a value, a list of them or a range."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, time
from functools import lru_cache, reduce
from operator import and_, or_
from typing import NamedTuple, TypeAlias

from logictree.drawing.wording import value_labels
from logictree.model.condition import Condition, anything, compare, is_missing, one_of
from logictree.model.scales import SCALES
from logictree.model.schema import Attribute
from logictree.model.values import Category
from logictree.runtime.errors import ModelError
from logictree.tables.kinds.numbers import is_zero_led, number_in, without_unit

_YES = ("yes", "y", "true", "oui", "ja", "sí", "si", "sim", "да", "是", "はい", "예")
_NO = ("no", "n", "false", "non", "nein", "nee", "não", "нет", "否", "いいえ", "아니오")
_REST = re.compile(
    r"else|otherwise|default|any|\*|(?:the )?rest|(?:any|every)thing else"
    r"|none of (?:the above|these)|(?:(?:all|any) )?other(?:s| values?| cases?)?",
    re.IGNORECASE,
)
_SIGNS = {
    **dict.fromkeys(["<=", "=<", "≤", "at most", "up to", "no more than", "on or before"], "<="),
    **dict.fromkeys([">=", "=>", "≥", "at least", "no less than", "on or after"], ">="),
    **dict.fromkeys(["less than or equal to", "at or below"], "<="),
    **dict.fromkeys(["greater than or equal to", "more than or equal to", "at or above"], ">="),
    **dict.fromkeys(["!=", "≠", "<>"], "!="),
    **dict.fromkeys(["==", "=", "exactly"], "="),
    **dict.fromkeys(["<", "under", "below", "less than", "fewer than", "before"], "<"),
    **dict.fromkeys([">", "over", "above", "more than", "greater than", "after"], ">"),
}
_SIGN = "|".join(rf"\b{each}\b" if each[0].isalpha() else each for each in _SIGNS)
_BOUND = re.compile(rf"({_SIGN})? ?(.+?)", re.IGNORECASE)
_OPEN_ENDED = re.compile(
    r"(.+?)(?:\+| (?:or|and) (?:more|over|above|up|older|higher|greater|longer|later"
    r"|(less|fewer|under|below|younger|lower|shorter|earlier)))",
    re.IGNORECASE,
)
_BAND = re.compile(
    r"between (.+) and (.+)|(.+?)(?: to | ?(?:–|\.\.) ?|(?<=[^\se-]) ?- ?)(.+)", re.I
)
OPENING = "(?:is|if|else if|elif) (?:the )?"
"""Words that may open a question, and are no part of what it asks about."""
_NAMED = re.compile(rf"(?:{OPENING})?([^\W\d][\w '’()]*?)(?: is)? ?((?:{_SIGN}).+)", re.I)
_ITEM = re.compile(r'\s*("(?:[^"\\]|\\.)*+"(?=,|$)|[^,]+)')
_MISSING = "missing"
_LONGEST_RANGE = 300


class Bound(NamedTuple):
    sign: str
    value: float | date | time
    unit: str


Range: TypeAlias = list[list[Bound]]
"""Alternatives, in each of which all the bounds hold. One with no bounds stands for *missing*."""


def truth_in(label: str) -> bool | None:
    """Whether a label says yes or no, whatever ticks and full stops stand around the word."""
    word = " ".join(re.findall(r"\w+", label.lower()))
    return True if word in _YES else False if word in _NO else None


def is_rest(label: str) -> bool:
    """Whether a label, such as "else", takes whatever the other arrows leave."""
    return _REST.fullmatch(label) is not None


def looks_like_range(label: str) -> bool:
    """Whether a label has a number and a sign of order, and so is no mere value."""
    return bool(re.search(r"\d", label) and re.search(r"[<>≤≥]|\bthan\b", label))


def range_in(label: str) -> Range | None:
    """The bounds on a number, a date or a time that a label spells, or None.

    >>> [[bound[:2] for bound in way] for way in range_in("18-64 or over 80")]
    [[('>=', 18.0), ('<=', 64.0)], [('>', 80.0)]]
    """
    if len(label) > _LONGEST_RANGE:
        return None
    if bounds := _bounds(label):
        return [bounds]
    ways = [[] if way == _MISSING else _bounds(way) for way in re.split(",? or |, ", label)]
    if None in ways:
        return None
    found = [way for way in ways if way is not None]
    signs = [bound.sign for way in found for bound in way]
    if signs[:1] == ["!="] and set(signs[1:]) == {"="}:  # As in "!= 1 or 2".
        unequal = [bound._replace(sign="!=") for way in found for bound in way]
        return [unequal, *(way for way in found if not way)]
    return found


def named_range(text: str) -> tuple[str, Range] | None:
    """The name and the range in words such as "Is the credit score > 700" or "age under 18"."""
    match = _NAMED.fullmatch(text) if len(text) <= _LONGEST_RANGE else None
    if not match or re.search(r"\b(?:and|or|not|no)\b", match[1], re.IGNORECASE):
        return None
    found = range_in(match[2])
    return (match[1].strip(), found) if found else None


def range_on(name: str, label: str) -> Range | None:
    """The range in a label such as "< 18" or, for a question about an age, "age < 18"."""
    named = named_range(label)
    return range_in(label) or (named[1] if named and named[0].lower() in name.lower() else None)


def _bounds(text: str) -> list[Bound] | None:
    """The bounds in one comparison or band, or in several joined by "and"; None for other text."""
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    parts = [_BOUND.fullmatch(part) for part in text.split(" and ")]
    spellings = [
        [(_SIGNS[(part[1] or "=").lower()], part[2]) if part else ("", "") for part in parts]
    ]
    if match := _OPEN_ENDED.fullmatch(text):
        spellings.append([("<=" if match[2] else ">=", match[1])])
    if match := _BAND.fullmatch(text):
        spellings.append([(">=", match[1] or match[3]), ("<=", match[2] or match[4])])
    for spelling in reversed(spellings):
        bounds = [
            Bound(sign, *found) for sign, word in spelling if (found := _value_and_unit(word))
        ]
        if len(bounds) == len(spelling):
            return bounds
    return None


def _value_and_unit(text: str) -> tuple[float | date | time, str] | None:
    digits, unit = without_unit(text) if text else ("", "")
    if (number := number_in(digits, ".")) is not None:
        return None if is_zero_led(digits) else (number, unit)
    for kind in ("date", "time"):
        with suppress(ValueError):
            if isinstance(moment := SCALES[kind].read(text), date | time):
                return moment, ""
    return None


def range_condition(attribute: Attribute, found: Range) -> Condition:
    """The condition that passes a range. Raises for a backward band, and for ">= 18, < 65"."""
    ways = [[compare(attribute, sign, value) for sign, value, _ in way] for way in found]
    if any(way[1:] and reduce(and_, way).is_empty for way in ways):
        raise ModelError(
            f"no value of {attribute.text} lies within both ends of the range.",
            "Write the lower end first or, for a range that wraps around, its two sides, as in "
            ">= 22:00 or < 06:00.",
        )
    parts = [reduce(and_, way) if way else is_missing(attribute) for way in ways]
    passing = reduce(or_, parts)
    if parts[1:] and not (~passing).has_values and reduce(and_, parts).has_values:
        raise ModelError(
            f"every value of {attribute.text} passes the range, as a comma means or.",
            "For both bounds at once, join them with and, as in >= 18 and < 65.",
        )
    return passing


def values_in(label: str, siblings: Collection[str]) -> list[str]:
    """The values that a label lists. It has none if it only rules out those of its siblings.

    >>> values_in("red, green or blue", []), values_in("not red", ["red"])
    (['red', 'green', 'blue'], [])
    """
    negated, words = _without_negation(label)
    others = (value for sibling in siblings if sibling != label for value in _list_items(sibling))
    return [] if negated and set(_list_items(words)) <= set(others) else _list_items(label)


def _list_items(label: str) -> list[str]:
    words = [word.strip('"') for word in re.split(r",? or |, ", re.sub("^==? ?", "", label))]
    # "Yes, twice" is one answer.
    return [label] if truth_in(words[0]) is not None or not all(words) else words


def is_negated(label: str) -> bool:
    return _without_negation(label)[0]


def _without_negation(label: str) -> tuple[bool, str]:
    words = re.sub("^(?:(?:not|all but) |(?:!=|≠|<>) ?)", "", label, flags=re.IGNORECASE)
    return words != label, words


def label_condition(attribute: Attribute, label: str) -> Condition | None:
    """The condition that a label spells on an attribute, or None if it spells none."""
    negated, words = _without_negation(label)
    if attribute.is_ordered:
        found = range_on(attribute.name, label)
        # An opening != is one bound's sign in "!= 5 and < 10", but covers "!= 1 or 5-10" whole.
        if found and not any(way and way[0].sign != "!=" for way in found):
            negated = False
        else:
            found = range_on(attribute.name, words)
        if not found or any(
            attribute.scale.position(e.value) is None for way in found for e in way
        ):
            return None
        condition = range_condition(attribute, found)
        return ~condition if negated else condition
    if attribute.kind == "boolean" and (truth := truth_in(label)) is not None:
        return one_of(attribute, [truth])
    values = values_by_label(attribute)
    if listed := _listed_condition(attribute, values, label):
        return listed
    if negated and (listed := _listed_condition(attribute, values, words)):
        return anything(attribute) - listed
    return _rank_condition(attribute, values, label) if attribute.ranked else None


@lru_cache(maxsize=256)
def values_by_label(attribute: Attribute) -> dict[str, Category]:
    """Each category of an attribute, under the words that a picture shows for it."""
    return dict(zip(value_labels(attribute), attribute.values, strict=True))


def _listed_condition(
    attribute: Attribute, values: dict[str, Category], label: str
) -> Condition | None:
    unquoted = [item if item in values else item.strip('"') for item in _ITEM.findall(label)]
    for items in ([label], unquoted, _list_items(label)):
        if items and all(item in values or item == _MISSING for item in items):
            listed = one_of(attribute, [values[item] for item in items if item in values])
            return listed.with_missing(_MISSING in items and _MISSING not in values)
    return None


def _rank_condition(
    attribute: Attribute, values: dict[str, Category], label: str
) -> Condition | None:
    """The condition of a label such as "≥ mid" or "low to mid", on values that have an order."""
    words = label.removesuffix(f" or {_MISSING}")
    low, _, high = words.partition(" to ")
    parts = [f"≥ {low}", f"≤ {high}"] if high else words.split(" and ")
    bounds = [part.partition(" ")[::2] for part in parts]
    if not all(sign in _SIGNS and word in values for sign, word in bounds):
        return None
    tests = (compare(attribute, _SIGNS[sign], values[word]) for sign, word in bounds)
    return reduce(and_, tests).with_missing(words != label)
