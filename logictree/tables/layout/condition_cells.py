"""Recognising a decision table, whose cells are conditions, where data was expected."""

import re
from collections.abc import Sequence

from logictree.runtime.errors import note
from logictree.tables.raw import RawTable

_MOST_RULES = 2_000
_ANY = ("-", "*")
_COMPARISON = re.compile(r"(?:[<>]=?|[≤≥]) ?[-+]?[\d.]+")
_FEEL = re.compile(r"[\[(\]][^.]+(?:\.\d+)? ?\.\. ?.+[\])\[]|not\(.+\)")


def note_decision_table(table: RawTable, inputs: Sequence[int]) -> None:
    """Binned data has cells such as <=30 too, but it repeats rows and has no cell for "any"."""
    if table.rows > _MOST_RULES:
        return
    encoded = [raw.encode() for raw in table.columns(inputs) if raw.plain is None]
    columns = [[cell.strip() for cell in cells if isinstance(cell, str)] for _, cells in encoded]
    texts = [text for column in columns for text in column]
    # Beside a plus, a minus is a value.
    wild = [t for column in columns if "+" not in column for t in column if t in _ANY]
    tests, feel = (list(filter(pattern.fullmatch, texts)) for pattern in (_COMPARISON, _FEEL))
    has_blanks = any("" in column and not set(tests).isdisjoint(column) for column in columns)
    if not (feel or len(wild) > 1 or (tests and (wild or has_blanks))):
        return
    rows = zip(*(raw.encode()[0].tolist() for raw in table.columns(inputs)), strict=True)
    if len(set(rows)) == table.rows:
        shown = " and ".join([*feel, *tests][:1] + wild[:1])
        note(
            f"This looks like a decision table, with cells such as {shown}. Learning takes each "
            "row for an example and each such cell for plain text, not for a condition, so the "
            "tree will not decide as the table does."
        )
