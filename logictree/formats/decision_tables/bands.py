"""Bands given by their ends, in columns such as From and To, or min_age and max_age."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from logictree.formats.decision_tables.sheet import SheetColumn, look_of
from logictree.formats.decision_tables.spelling import cell_of
from logictree.formats.decision_tables.table import Cell, Column, QuotingError
from logictree.model.spellings import loose
from logictree.model.values import name_text
from logictree.runtime.errors import ModelError, OptionError
from logictree.runtime.phrases import Option, Phrase

_SIGNS = {">=": ">=", "≥": ">=", ">": ">", "<=": "<=", "≤": "<=", "<": "<"}
_WORD = (
    r"(?:(?P<from>from|min(?:imum)?|low(?:er)?|start|at least)|(?P<over>over|above|more than)"
    r"|(?P<under>(?:but )?(?:under|below|less than))"
    r"|(?:but )?not over|at most|up to|to|max(?:imum)?|high|upper|end|until)"
    r"(?:[ _](?:bound|limit))?\.?"
)
_WORD_SIGNS = {"from": ">=", "over": ">", "under": "<"}
_HEADERS = [
    re.compile(rf"{_WORD}(?:[ _]+(?P<stem>.+?))?(?P<unit> ?\(.*\))?", re.IGNORECASE),
    re.compile(rf"(?P<stem>.+?)[ _.]+\(?{_WORD}\)?(?P<unit> ?\(.*\))?", re.IGNORECASE),
]
_SURE_WORDS = re.compile(r"(?<![a-z])(?:from|to|min|max)(?:imum)?(?![a-z])", re.IGNORECASE)
_OPEN_END = re.compile(
    r"[-+]?(?:∞|inf|infinity)|\+"
    r"|(?:(?:and|or|&) )?(?:up|(?P<upward>above|over|more)|(?P<downward>below|under|less))"
    r"|no (?:limit|max|min)|unlimited|none|null|n/a|max|min",
    re.IGNORECASE,
)
_EXCLUDED = re.compile(r"[(,] ?(?:excl|no[tn][ -]?incl)[a-z]*\.?[),]", re.IGNORECASE)
"""What says that an end is left out, as `(exclusive)` does and `(excl. VAT)` does not."""
_SIGNED = re.compile(r"(?P<sign>[<>]=?|[≤≥])? ?(?P<rest>.*)", re.DOTALL)


class _Bound(NamedTuple):
    column: SheetColumn
    stem: str
    """The name of the input that it bounds; empty if its header does not say."""
    sign: str
    has_sign: bool
    """Whether its header gives the sign."""


def is_bound(column: SheetColumn) -> bool:
    """Whether a column's header says that its plain numbers or dates are bounds."""
    return _bound_in_header(column) is not None


def are_one_band(low: SheetColumn, high: SheetColumn) -> bool:
    """Whether two columns are the lower and the upper bound of one name."""
    first, second = _bound_in_header(low), _bound_in_header(high)
    if first is None or second is None or "number" not in low.looks:
        return False
    return loose(first.stem) == loose(second.stem) and first.sign[0] != second.sign[0]


def _with_words_apart(name: str) -> str:
    """A name with the words of minAge apart."""
    return re.sub(r"(?<=^m(?:in|ax))(?=[A-Z])|(?<=[a-z])(?=(?:Min|Max|From|To)$)", " ", name)


def _bound_in_header(column: SheetColumn) -> _Bound | None:
    if column.is_settled or column.is_declared:
        return None
    signed = re.fullmatch(r"(.*?) ?\(?([<>]=?|[≤≥])\)?", column.name)
    name = _with_words_apart(signed[1] if signed else column.name)
    worded = next(filter(None, (each.fullmatch(name) for each in _HEADERS)), None)
    if signed:
        sign = _SIGNS[signed[2]]
    elif worded:
        sign = next((sign for word, sign in _WORD_SIGNS.items() if worded[word]), "<=")
        if _EXCLUDED.search(name):
            sign = sign[0]
    else:
        return None
    ends = list(filter(None, (_band_end(text, sign) for text in set(column.texts))))
    looks = [look_of(value) for _, value in ends]
    is_one_sided = "test" not in looks and all(own[0] == sign[0] for own, _ in ends)
    # A word among the numbers is a slip, which is reported when the cells are parsed.
    if not is_one_sided or 2 * looks.count("number") < len(looks):
        return None
    stem = (worded["stem"] or "") if worded else name
    return _Bound(column, "" if stem.startswith("(") else stem, sign, bool(signed))


def _band_end(text: str, sign: str) -> tuple[str, str] | None:
    """The sign and the value of one end of a band, or None if it is open."""
    if look_of(text) == "any" or _OPEN_END.fullmatch(text):
        return None
    parts: Any = _SIGNED.fullmatch(text)
    return _SIGNS.get(parts["sign"], sign), parts["rest"]


def with_bands(inputs: Sequence[SheetColumn], name: str | None) -> list[SheetColumn]:
    """The inputs, with each pair of bounds as one column of ranges. `name` is for From and To."""
    by_stem: dict[str, list[_Bound]] = {}
    for bound in filter(None, map(_bound_in_header, inputs)):
        by_stem.setdefault(loose(bound.stem), []).append(bound)
    # Where every cell has a sign of its own, min_temp and max_temp are two inputs.
    groups = [each for each in by_stem.values() if any("number" in b.column.looks for b in each)]
    groups = [each for each in groups if _is_band(each)]
    if name is not None and len(groups) != 1 and all(each[0].stem for each in groups):
        raise OptionError(Phrase("it has no From and To columns for {} to name.", Option("input")))
    bands: dict[SheetColumn, SheetColumn | None] = {}
    for bounds in groups:
        own = name if name is not None and not (groups[1:] and bounds[0].stem) else bounds[0].stem
        if not own:
            raise QuotingError(
                f"{' and '.join(name_text(each.column.name) for each in bounds)} give bands, but "
                "do not say of what.",
                Phrase(
                    "Name it, as in {}. If they are inputs, put their names in double quotes.",
                    Option("input", "score"),
                ),
            )
        bands |= dict.fromkeys(each.column for each in bounds)
        bands[bounds[0].column] = _band(own, sorted(bounds, key=lambda b: b.sign, reverse=True))
    return list(filter(None, (bands.get(each, each) for each in inputs)))


def _is_band(bounds: Sequence[_Bound]) -> bool:
    """Whether bounds make a band: a lower and an upper one, or a lone one with a sign.

    Raises for any other lone column whose name clearly says that it is a bound.
    """
    if sorted(each.sign[0] for each in bounds) == ["<", ">"]:
        return True
    first = bounds[0]
    if first.has_sign and not bounds[1:]:
        return True
    if not _SURE_WORDS.search(_with_words_apart(first.column.name)):
        return False
    number = next((text for text in first.column.texts if look_of(text) == "number"), "18")
    raise QuotingError(
        f"{name_text(first.column.name)} is named as a bound, but its cells test for equality.",
        Phrase(
            "For a bound, put its sign in each cell, as in {}, and name the column for its input. "
            "If it is an output, name it in {}. For equality, put its name in double quotes.",
            first.sign + number,
            Option("outputs"),
        ),
    )


def _band(name: str, bounds: Sequence[_Bound]) -> SheetColumn:
    """One column with a range for each rule, from a lower bound, an upper one or both."""
    cells = []
    for texts in zip(*(each.column.texts for each in bounds), strict=True):
        for text, bound in zip(texts, bounds, strict=True):
            _require_open_on_own_side(text, bound)
        ends = list(filter(None, map(_band_end, texts, (each.sign for each in bounds))))
        if len(ends) == 2:
            (above, low), (below, high) = ends
            cells.append(
                f"{'[' if above == '>=' else '('}{low}..{high}{']' if below == '<=' else ')'}"
            )
        else:
            cells.append("".join(ends[0]) if ends else "-")
    for each in bounds:
        if look_of(each.column.declaration("else")) != "any":
            raise ModelError("the `else` row takes whatever is left, so it has no tests.")
    return SheetColumn(bounds[0].column.place, name, cells, is_band=True)


def _require_open_on_own_side(text: str, bound: _Bound) -> None:
    """Refuse `over` as a lower end, as in `over | 64`, and `or less` as an upper one."""
    words = _OPEN_END.fullmatch(text)
    if words and words["upward" if bound.sign[0] == ">" else "downward"]:
        raise ModelError(
            f"`{text}` stands under {name_text(bound.column.name)}, on the wrong side of its band.",
            "Put the number in that column, as in >64 or <=17, and leave the open end blank.",
        )


def band_column(column: Column, cells: Sequence[Cell], has_else: bool) -> Column:
    """A column of bands with the domain that they imply.

    It runs from the first band to the last. Its values are whole if one band ends at 49 and
    another starts at 50.
    """
    tests = [test for cell in cells for test in cell.tests]
    lows: list[Any] = [value for test in tests for sign, value in test if sign == ">="]
    highs: list[Any] = [value for test in tests for sign, value in test if sign == "<="]
    values = [value for cell in cells for value in cell.values]
    if len({int if type(each) is float else type(each) for each in values}) != 1:
        return column
    are_whole = all(type(each) is int for each in values) and len(values) == len(lows + highs)
    if are_whole and not set(lows).isdisjoint(high + 1 for high in highs):
        column = replace(column, kind="integer")
    ends = []
    for sign, extreme in ((">", min), ("<", max)):
        given: list[Any] = [each for test in tests for each in test if each[0][0] == sign]
        if len(given) == len(cells) and not has_else:
            value = extreme(value for _, value in given)
            ends.append((f"{sign}=" if (f"{sign}=", value) in given else sign, value))
    return replace(column, values=cell_of([tuple(ends)])) if ends else column
