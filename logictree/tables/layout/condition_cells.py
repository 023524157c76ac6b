"""Recognising a decision table, whose cells are conditions, where data was expected."""

import re
from collections.abc import Sequence

from logictree.runtime.errors import note
from logictree.tables.raw import RawTable

_MOST_RULES = 2_000
_FEW_RULES = 12
_ANY = ("-", "*")
_COMPARISON = re.compile(r"(?:[<>]=?|[≤≥]) ?[-+]?[\d.]+")
_FEEL = re.compile(r"[\[(\]][^.]+(?:\.\d+)? ?\.\. ?.+[\])\[]|not\(.+\)")


def note_decision_table(table: RawTable, inputs: Sequence[int]) -> None:
    """Note a table that has conditions or cells for "any", and in which no row repeats.

    Surveys and binned data have cells such as <=30 too, but their rows differ only by an ID or a
    measurement, if at all.
    """
    if table.rows > _MOST_RULES:
        return
    rows: list[list[int]] = []
    signs: list[str] = []
    comparisons: list[str] = []
    wild: list[str] = []
    for raw in table.columns(inputs):
        if raw.plain is not None:
            continue
        codes, cells = raw.encode()
        texts = [cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()]
        ranges, tests = (list(filter(each.fullmatch, texts)) for each in (_FEEL, _COMPARISON))
        # Beside a plus, a minus is a value.
        marks = [text for text in texts if text in _ANY and "+" not in texts]
        wild += marks
        has_blanks = len(texts) < len(cells) or (codes < 0).any()
        signs += ranges + (tests if has_blanks and tests == texts else [])
        comparisons += tests
        if ranges or tests or marks or 2 * len(cells) <= max(table.rows, _FEW_RULES):
            rows.append(codes.tolist())
    if wild:
        signs += comparisons
    if (signs or len(wild) > 1) and len(set(zip(*rows, strict=True))) == table.rows:
        note(
            f"This looks like a decision table, with cells such as "
            f"{' and '.join(signs[:1] + wild[:1])}. Learning takes each row for an example and "
            "each such cell for plain text.",
            "To have the table's own decisions, load it as a model.",
        )
