"""Telling careless typing (Yes, yes, YES) from codes in which letter case counts (AA, Aa, aa)."""

import re
import unicodedata
from collections import Counter

from logictree.model.spellings import loose, tidy
from logictree.model.values import Category, value_text
from logictree.tables.kinds.cells import CellReader
from logictree.tables.raw import Distinct, positions_by_key

_SHORT_WORDS = frozenset({"yes", "no", "ok", "on", "off", "na", "n/a", "up", "go", "hi", "lo"})
_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})
_GENOTYPE = re.compile(r"(?:([a-z])\1[ /]?)+")
# A spelling with at most this share of the usual one's rows may be a slip.
_RARE = 0.25
_SHOWN_CODES = 4


def merged_spellings(
    reader: CellReader, column: Distinct, values: list[Category]
) -> list[Category]:
    """The values, with each careless spelling replaced by the most frequent, ties in sort order.

    If case tells any two codes apart, it counts in the whole column, and only spacing is merged.
    """
    if reader.options.keep_case:
        return values
    texts = {at: value for at, value in enumerate(values) if isinstance(value, str)}
    by_word = positions_by_key(
        loose(texts[at]) if at in texts else None for at in range(len(values))
    )
    by_word.pop(None, None)
    groups = [group for group in by_word.values() if len(group) > 1]
    letters = {word for word in by_word if len(word) == 1 and word.isalpha()}
    words = _SHORT_WORDS.union(*(pair for pair in _INITIALS if letters <= pair))
    for group in groups:
        rows: Counter[str] = Counter()
        for at in group:
            rows[_single_spaced(texts[at])] += column.counts[at]
        if len(rows) > 1 and loose(texts[group[0]]) not in words and _are_codes(rows):
            shown = ", ".join(map(value_text, sorted(rows)[:_SHOWN_CODES]))
            reader.remark(
                column.name,
                f"letter case seems to matter, as in {shown}, so such spellings are kept apart. "
                "If they mean the same, write them alike.",
            )
            keys = (_single_spaced(texts[at]) if at in texts else at for at in range(len(values)))
            groups = [each for each in positions_by_key(keys).values() if len(each) > 1]
            break
    merged = values.copy()
    for group in groups:
        usual = texts[min(group, key=lambda at: (-column.counts[at], texts[at]))]
        for at in group:
            if texts[at] != usual:
                reader.record_respelling(column.name, texts[at], usual)
                merged[at] = usual
    return merged


def _single_spaced(text: str) -> str:
    return " ".join(tidy(text).split())


def _are_codes(rows: dict[str, int]) -> bool:
    """Whether spellings of one word, given with their numbers of rows, differ on purpose.

    >>> _are_codes({"hid": 9, "hId": 1}), _are_codes({"Mb": 5, "MB": 4})
    (True, True)
    >>> _are_codes({"CA": 9, "ca": 1}), _are_codes({"McDonald": 5, "mcdonald": 5})
    (False, False)
    """
    word = next(iter(rows)).lower()
    typed = (word, word.upper(), word.capitalize(), word.title())
    is_odd = any(spelling not in typed for spelling in rows)
    letters = sum(map(str.isalpha, word))
    if _GENOTYPE.fullmatch(word) or (is_odd and letters <= 3):
        return True
    *_, second, first = sorted(rows.values())
    is_short = (letters <= 2 and len(word) <= 3) or (is_odd and any(map(str.isdigit, word)))
    return is_short and second > _RARE * first


def bare_spelling(text: str) -> str:
    """Text without full-width letters, and without stray punctuation or quotes around it.

    >>> bare_spelling("accept."), bare_spelling("ｏｋ"), bare_spelling("A+"), bare_spelling("?")
    ('accept', 'ok', 'A+', '?')
    """
    return unicodedata.normalize("NFKC", text).rstrip(".,;:!。 ").strip("'\"“” ") or text
