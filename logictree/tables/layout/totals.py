"""Recognising a row of totals at the foot of a table."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from logictree.model.reading import DECIMAL_MARKS
from logictree.tables.kinds.numbers import amount_in
from logictree.tables.layout.header import SAMPLE_ROWS, Header, Record, cell_text
from logictree.tables.layout.row_kinds import is_quantity

_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|gesamt|average|mean|合計|合计|итого)"
    r"(?: ?[:(].*| general| result)?",
    re.IGNORECASE,
)


def refuse_totals_row(header: Header, last: Record, above: Callable[[int], list[Any]]) -> None:
    """Refuse a last row that is labelled as a total, or holds only sums of the cells `above`."""
    texts = [cell_text(cell) for cell in last.cells]
    filled = [at for at, text in enumerate(texts) if text]
    if last.line in header.options.keep_lines or not filled or len(texts) == 1:
        return

    def is_sum(at: int) -> bool:
        cells = [cell_text(cell) for cell in above(at)]
        return any(_adds_up(cells, texts[at], mark) for mark in DECIMAL_MARKS)

    figures = [at for at in filled if _numbers_in(texts[at])]
    has_blanks = len(filled) < len(texts)
    if _TOTAL.fullmatch(texts[filled[0]]):
        labels = {cell_text(cell) for cell in above(filled[0])} - {""}
        is_total = texts[filled[0]] not in labels and (
            has_blanks or any(map(is_sum, figures)) or all(map(is_quantity, labels))
        )
    else:
        bare = len(figures) >= max(2, len(filled) - 1) or figures == filled
        # Adding up a long column is slow, so the figures must first stand out by their size.
        is_total = (
            has_blanks
            and bare
            and 2 * sum(_outgrows_first_rows(header, last, at) for at in figures) >= len(figures)
            and all(map(is_sum, figures))
        )
    if is_total:
        raise header.not_data([last.line], "a row of totals", [texts[at] for at in filled])


def _outgrows_first_rows(header: Header, record: Record, at: int) -> bool:
    def size(row: Record) -> float:
        return max(map(abs, _numbers_in(cell_text(row.cells[at]))), default=0)

    above = (row for row in header.first_rows[:SAMPLE_ROWS] if row.line < record.line)
    return all(size(row) < size(record) for row in above)


def _numbers_in(text: str) -> list[float]:
    return [number for mark in DECIMAL_MARKS if (number := amount_in(text, mark)) is not None]


def _adds_up(texts: Sequence[str], total: str, decimal: str) -> bool:
    expected = amount_in(total, decimal)
    terms = [term for text in texts if (term := amount_in(text, decimal))]
    return (
        len(terms) > 2 and bool(expected) and math.isclose(sum(terms), expected or 0, rel_tol=1e-6)
    )
