"""The words of a picture: the question in a node and the answer on an edge.

An answer is a list of phrases, and a line may break between any two of them.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice

from logictree.drawing.as_written import Asked
from logictree.model.condition import Condition, RangeCondition, SetCondition, Span, set_bits
from logictree.model.schema import Attribute
from logictree.model.thresholds import short_bounds
from logictree.model.values import Value, plain_text, value_text

MAX_LISTED_VALUES = 6
_SHORT_LIST = 3
_SIGNS = {"<=": "≤", ">=": "≥", "<": "<", ">": ">"}
_MISSING, _ANY_OTHER = "missing", "any other"
_PLAIN_NAME = re.compile(r'("(?:[^"\\]|\\.)*")|`([\w ]+)`')
"""Quoted text, to pass over, or a name that a reader tells apart without its backticks."""
NO_ANSWER_TEXT = "no answer"


def visible(text: str) -> str:
    r"""The text with whatever cannot be seen, or cannot stand in XML, spelt as an escape.

    >>> print(visible("a\tb\x00 <é>"))
    a\tb\x00 <é>
    """
    if text.isprintable():
        return text
    # Joiners and no-break spaces are part of ordinary writing.
    return "".join(
        each if each.isprintable() or each in "\u200c\u200d\xa0\u202f\u3000" else ascii(each)[1:-1]
        for each in text
    )


def question(asked: Attribute | str) -> str:
    """The heading of a card that tests an attribute."""
    if isinstance(asked, Attribute):
        is_rule_text = isinstance(asked, Asked) or asked.is_unnamed
        asked = asked.words if isinstance(asked, Asked) else asked.name
        if is_rule_text:
            asked = _PLAIN_NAME.sub(lambda found: found[1] or found[2], asked)
    return visible(asked).removesuffix("?") + "?"


@lru_cache(maxsize=256)
def value_labels(attribute: Attribute) -> list[str]:
    """Each category as its table shows it, quoted only if it could be taken for another thing.

    >>> value_labels(Attribute("x", "category", (1, "1", "0-10", "missing"), nullable=True))
    ['1', '0-10', '"1"', '"missing"']
    """
    texts = [visible(plain_text(value)) for value in attribute.values]
    if attribute.kind == "boolean" and (attribute.expression or isinstance(attribute, Asked)):
        return ["no", "yes"]
    uses = Counter([*texts, "", _ANY_OTHER, NO_ANSWER_TEXT])
    if attribute.nullable:
        uses[_MISSING] += 1

    def is_like_a_list(text: str) -> bool:
        return ", " in text and all(part in uses for part in text.split(", "))

    return [
        value_text(value)
        if uses[text] > 1 or text != text.strip() or is_like_a_list(text)
        else text
        for value, text in zip(attribute.values, texts, strict=True)
    ]


def plainest(test: Condition, possible: Condition) -> Condition:
    """The test as `Condition.simplified` gives it, skipping that work if it is short already."""
    is_short = len(test.cuts) == 1 if isinstance(test, RangeCondition) else test.size() == 1
    if is_short and (possible.missing or not test.missing):
        return test
    return test.simplified(possible)


def answers(
    tests: Sequence[Condition], possible: Condition, numbers: Mapping[float, str]
) -> list[list[str]]:
    """The label of each edge out of a node, given the values that can reach it.

    `numbers` spells the thresholds that are not to be shown in full.
    """
    if isinstance(possible, RangeCondition):
        return [_range_answer(test, possible, numbers) for test in tests]
    assert isinstance(possible, SetCondition)
    parts = [possible & test for test in tests]
    largest = max(parts, key=lambda part: (part.others, _value_count(part)))
    return [_set_answer(part, possible, is_largest=part is largest) for part in parts]


def thresholds(test: Condition) -> list[float]:
    """The numbers that the label of a test may show."""
    if not isinstance(test, RangeCondition) or test.attribute.kind != "number":
        return []
    bounds = [value for span in test.spans for _, value in short_bounds(test, span)]
    return [value for value in bounds if isinstance(value, float)]


def _value_count(test: SetCondition) -> int:
    return test.members.bit_count() + test.missing


def _set_answer(test: SetCondition, possible: SetCondition, *, is_largest: bool) -> list[str]:
    rest = possible - test
    if rest.is_empty:
        return ["any"]
    if test.attribute.ranked and test.members.bit_count() > 1:
        simplest = test.simplified(possible)
        if bounds := simplest.rank_bounds():
            labels, place = value_labels(test.attribute), test.attribute.index_of
            spelt = [(sign, labels[place(value) or 0]) for sign, value in bounds]
            phrases = _bound_phrases(spelt)
            return [*phrases, f"or {_MISSING}"] if test.missing else phrases
    if test.others or _value_count(test) > max(_SHORT_LIST, 2 * _value_count(rest)):
        if _value_count(rest) <= _SHORT_LIST and not rest.others:
            return ["not" if _value_count(rest) == 1 else "all but", *_value_phrases(rest)]
        if test.others:
            return [_ANY_OTHER]
    is_rest = is_largest and _value_count(test) > MAX_LISTED_VALUES
    return [_ANY_OTHER] if is_rest else _value_phrases(test)


def _value_phrases(test: SetCondition) -> list[str]:
    labels, count = value_labels(test.attribute), test.members.bit_count()
    named = count if count <= MAX_LISTED_VALUES else MAX_LISTED_VALUES - 1
    items = [labels[index] for index in islice(set_bits(test.members), named)]
    if _value_count(test) > 1:
        items = [f'"{item}"' if "," in item and item[0] != '"' else item for item in items]
    if count > named:
        items.append(f"+{count - named:,} more")
    if test.missing:
        items.append(_MISSING)
    return [f"{item}," for item in items[:-1]] + items[-1:]


def _range_answer(test: Condition, possible: Condition, numbers: Mapping[float, str]) -> list[str]:
    takes_missing = test.missing and possible.missing
    if not (test & possible).has_values:
        return [_MISSING]
    if not (possible - test).has_values:
        return ["not missing" if possible.missing and not takes_missing else "any"]
    test = plainest(test, possible)
    assert isinstance(test, RangeCondition)
    if len(test.spans) > 1 and (holes := (~test).single_values()) and len(holes) == 1:
        ways = [[f"≠ {_value_label(holes[0], numbers)}"]]
    else:
        ways = [_span_phrases(test, span, numbers) for span in test.spans[:_SHORT_LIST]]
        if (unlisted := len(test.spans) - _SHORT_LIST) > 0:
            ways.append([f"{unlisted:,} more"])
        if len(ways) > 1:  # Or a line could break inside one range of several.
            ways = [[f"({' '.join(way)})"] if len(way) > 1 else way for way in ways]
    if takes_missing:
        ways.append([_MISSING])
    return ways[0] + [phrase for first, *rest in ways[1:] for phrase in (f"or {first}", *rest)]


def _span_phrases(test: RangeCondition, span: Span, numbers: Mapping[float, str]) -> list[str]:
    first, last = test.ends(span)
    if first == last:
        return [f"= {_value_label(test.attribute.value_at(first), numbers)}"]
    return _bound_phrases(
        [(sign, _value_label(value, numbers)) for sign, value in short_bounds(test, span)]
    )


def _bound_phrases(bounds: list[tuple[str, str]]) -> list[str]:
    if [sign for sign, _ in bounds] == [">=", "<="]:
        return [bounds[0][1], f"to {bounds[1][1]}"]
    lower, *upper = [f"{_SIGNS[sign]} {text}" for sign, text in bounds]
    return [lower, *(f"and {phrase}" for phrase in upper)]


def _value_label(value: Value, numbers: Mapping[float, str]) -> str:
    return (isinstance(value, float) and numbers.get(value)) or plain_text(value)
