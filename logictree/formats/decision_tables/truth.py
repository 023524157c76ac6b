"""Truth tables, and the marks of textbook tables, as cells that say true, false or any."""

from collections.abc import Sequence
from dataclasses import replace

from logictree.formats.decision_tables.cells import ANY_MARKS
from logictree.formats.decision_tables.sheet import CROSSES, TICKS, SheetColumn
from logictree.formats.decision_tables.spelling import listing
from logictree.formats.decision_tables.table import Column
from logictree.model.reading import Reading

_BITS = dict.fromkeys(["1", "1.0", "t"], "true") | dict.fromkeys(["0", "0.0", "f"], "false")
_WORDS = {"true": "true", "false": "false"}
_SIGNS = dict.fromkeys(TICKS, "true") | dict.fromkeys(CROSSES, "false")
_PAIRS = ({"y", "n"}, {"yes", "no"}, {"t", "f"}, {"true", "false"}, {"1", "0"})
_ANY = frozenset(ANY_MARKS)
_UNMARKED = _ANY - {"*"}
_DONT_CARES = (_ANY - {""}) | {"x", "d", "φ"}


def _lower_case_texts(column: SheetColumn) -> set[str]:
    return {text.lower() for text in set(column.texts)}


def is_marks(column: SheetColumn) -> bool:
    """Whether some cells have an X, a star or a tick, and the others are empty or have a dash."""
    spellings = _lower_case_texts(column)
    return has_only_marks(column) and len(spellings - _UNMARKED) not in (0, len(spellings))


def has_only_marks(column: SheetColumn) -> bool:
    """Whether each cell is marked or unmarked, even if all are alike."""
    marks = _lower_case_texts(column) - _UNMARKED
    return (marks <= TICKS or marks in ({"x"}, {"×"}, {"*"})) and not column.is_declared


def is_truth_table(columns: Sequence[SheetColumn]) -> bool:
    """Whether no column is declared, and every cell is a truth value, a don't-care or empty.

    With only two columns, the first must also hold both true and false.
    """
    if any(each.is_declared for each in columns):
        return False
    values = _BITS | _WORDS
    every = list(map(_lower_case_texts, columns))
    if not all(each - _DONT_CARES - _ANY <= values.keys() for each in every):
        return False
    has_both = (len({values[word] for word in each if word in values}) > 1 for each in every[:-1])
    return len(columns) > 2 or any(has_both)


def with_truth_values(
    inputs: Sequence[SheetColumn], outputs: Sequence[SheetColumn], are_actions: bool
) -> tuple[list[SheetColumn], list[SheetColumn]]:
    """The columns with each mark and truth value spelt out, and a dash for each don't-care.

    Where the outputs `are_actions` of a textbook table, a yes among empty cells is a mark too.
    """
    marked = [each for each in outputs if is_marks(each) or (are_actions and is_yes_or_blank(each))]
    if marked:
        marked += filter(has_only_marks, outputs)
    is_function = is_truth_table([*inputs, *outputs])
    # In a table that has no dashes, and says no in its own way, an X can only mean any.
    spellings = list(map(_lower_case_texts, inputs))
    has_x_for_any = all(map(_ANY.isdisjoint, spellings)) and any(
        e - {"x"} in _PAIRS for e in spellings
    )

    def output(column: SheetColumn) -> SheetColumn:
        if column in marked:
            return _as_boolean_column(
                column, ["false" if text in _UNMARKED else "true" for text in column.texts]
            )
        if is_function:
            return _translated_to_boolean(column, _BITS | _WORDS | dict.fromkeys(_DONT_CARES, "-"))
        is_signs = _is_signs(column)
        if are_actions and outputs[1:]:
            # Among several actions, one with no entry has no value in that rule.
            pairs = zip(column.cells, column.texts, strict=True)
            column = replace(column, cells=["null" if t in _UNMARKED else c for c, t in pairs])
        return _translated_to_boolean(column, _SIGNS) if is_signs else column

    def condition(column: SheetColumn) -> SheetColumn:
        values = _lower_case_texts(column) - _ANY - {"x"}
        if column.is_declared:
            return column
        if (is_function and values != {"true", "false"}) or values == {"t", "f"}:
            return _translated_to_boolean(column, _BITS | _WORDS | {"x": "-"})
        if _is_signs(column):
            return _translated_to_boolean(column, _SIGNS)
        if values in _PAIRS or (has_x_for_any and any(values < pair for pair in _PAIRS)):
            pairs = zip(column.cells, column.texts, strict=True)
            return replace(column, cells=["-" if t in ("x", "X") else cell for cell, t in pairs])
        return column

    return list(map(condition, inputs)), list(map(output, outputs))


def is_yes_or_blank(column: SheetColumn) -> bool:
    """Whether some cells say yes, and the others are empty or have a dash."""
    spellings = _lower_case_texts(column)
    is_yes = spellings - _ANY in ({"y"}, {"yes"}, {"t"}, {"true"}, {"1"})
    return is_yes and not spellings.isdisjoint(_ANY) and not column.is_declared


def _is_signs(column: SheetColumn) -> bool:
    """Whether a column has ticks and crosses. With ticks alone, an empty cell may mean either."""
    spellings = _lower_case_texts(column)
    are_signs = spellings - _ANY <= _SIGNS.keys() and not spellings <= _ANY
    return are_signs and not (is_marks(column) or column.is_declared)


def _translated_to_boolean(column: SheetColumn, words: dict[str, str]) -> SheetColumn:
    return _as_boolean_column(column, [words.get(text.lower(), text) for text in column.texts])


def _as_boolean_column(column: SheetColumn, cells: list[str]) -> SheetColumn:
    """The column with these `cells`, as booleans. Data may spell them as it does, as 1 or T."""
    reading = Reading(booleans=not _lower_case_texts(column).isdisjoint(_BITS))
    implied = Column(column.name, "boolean", listing([None], negated=True), reading=reading)
    return replace(column, cells=cells, implied=implied)
