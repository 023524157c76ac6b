"""An input's declarations as a DMN engine must see them, and back.

An engine knows no defaults for inputs, and no markers for blanks such as -999. So each cell also
matches whatever `predict` reads as a value that the cell passes. It also tells letter cases
apart, so text that could be taken for "any other" is put in lower case first.
"""

from collections.abc import Iterable
from dataclasses import replace

from logictree.formats.decision_tables.cells import cell_condition
from logictree.formats.decision_tables.domains import LISTED_KINDS, as_class, input_of
from logictree.formats.decision_tables.from_model import input_column
from logictree.formats.decision_tables.spelling import (
    condition_cell,
    feel_text,
    listing,
    tests_text,
)
from logictree.formats.decision_tables.table import ANY, Cell, Column, DecisionTable
from logictree.formats.domains import widened, with_default
from logictree.model.condition import Condition, SetCondition, one_of
from logictree.model.schema import Attribute
from logictree.model.values import Value, name_text, value_text
from logictree.runtime.errors import ModelError

_TYPES = {str: "string", int: "number", bool: "boolean"}


def feel_cell_text(cell: Cell | None) -> str:
    return tests_text(cell or ANY, feel_text)


def type_of(column: Column) -> str:
    """The name of a column's type in DMN."""
    if column.kind not in LISTED_KINDS:
        return column.kind
    types = {_TYPES[type(value)] for value in column.values.values} if column.values else set()
    return types.pop() if len(types) == 1 else "Any"


def _markers(own: Attribute) -> tuple[Value, ...]:
    """The values that stand for a blank, where a blank gets an answer."""
    if not (own.nullable or own.default is not None):
        return ()
    for marker in own.blanks:
        if own.is_ordered and own.point_of(marker) is None:
            raise ModelError(
                f"DMN cannot say that {value_text(marker)}, which lies outside the bounds of "
                f"{name_text(own.name)}, is a blank.",
                "Widen the bounds, or export to another form.",
            )
    return own.blanks


def folds_case(own: Attribute) -> bool:
    """Whether an engine must lower an input's text, lest Gold pass for a value other than gold."""
    texts = [each for each in (*own.values, *own.blanks) if isinstance(each, str)]
    is_text = len(texts) == len((*own.values, *own.blanks))
    has_letters = any(each.lower() != each.upper() for each in texts)
    are_apart = len({each.lower() for each in texts}) == len(set(texts))
    return widened(own).open and is_text and has_letters and are_apart and not own.reading.keep_case


def _lower_case_spellings(own: Attribute) -> dict[str, str]:
    """Each spelling in lower case that an engine sees in place of a value or a marker."""
    texts = map(str, (*own.values, *_markers(own))) if folds_case(own) else ()
    return {each.lower(): each for each in texts if each != each.lower()}


def _engine_attribute(own: Attribute) -> Attribute:
    """The attribute with its markers, lower-case spellings and defaulted values added."""
    wide = widened(own)
    if own.kind != "category" or not (extra := [*_markers(own), *_lower_case_spellings(own)]):
        return wide
    return replace(wide, values=(*wide.values, *map(as_class, extra)))


def engine_condition(test: Condition) -> Condition:
    """What an engine must match for a cell to pass the same rows as in `predict`."""
    own = test.attribute
    markers, wide, test = _markers(own), _engine_attribute(own), with_default(test)
    if isinstance(test, SetCondition):
        test = _restated(test, wide)
    test = _with_values(test, markers, test.missing)
    for lower, value in _lower_case_spellings(own).items():
        test = _with_values(test, [lower], value in test)
    return test


def _restated(test: SetCondition, attribute: Attribute) -> Condition:
    """A condition on the same column with other values listed. A new one goes with "any other"."""
    known = [each for each in test.attribute.values if attribute.index_of(each) is not None]
    listed = one_of(attribute, [each for each in known if each in test])
    return (listed | ~one_of(attribute, known) if test.others else listed).with_missing(
        test.missing
    )


def _with_values(test: Condition, values: Iterable[Value], passing: bool) -> Condition:
    """The condition with some values let in, or else left out."""
    those = one_of(test.attribute, values)
    return test | those if passing else test - those


def as_read(column: Column) -> Column:
    """The column that its DMN type and allowed values alone would load as."""
    own = input_of(column, []).attribute
    wide = _engine_attribute(own)
    # Null belongs to every type, so bounds that let it through are stated as a type.
    may_be_null = wide.nullable and (wide.is_ordered or wide.open or wide.kind == "boolean")
    stated = Attribute(wide.name, "boolean") if wide.open else wide
    values = input_column(replace(stated, nullable=wide.nullable and not may_be_null)).values
    if values and not wide.nullable and own.blanks:
        values = _without_blanks(values, own)
    is_vacuous = values is None or (may_be_null and values.negated)
    allowed = None if values is None or is_vacuous else values._replace(text=feel_cell_text(values))
    kind = {"string": "category", "Any": ""}.get(type_of(column), type_of(column))
    return Column(column.name, kind, allowed, may_be_null)


def _without_blanks(values: Cell, own: Attribute) -> Cell:
    """The allowed values of an input that takes no blank, less the markers that stand for one."""
    if values.negated:
        seen = [str(each).lower() for each in own.blanks] if folds_case(own) else own.blanks
        return listing([None, *seen], negated=True)
    markers = [each for each in own.blanks if own.point_of(each) is not None]
    return condition_cell(~one_of(own, markers)) if markers else values


def restored(table: DecisionTable, at: int, declared: Column) -> DecisionTable:
    """The table with input `at` as our writer `declared` it, defaults and markers included.

    If a modeler's edits contradict that declaration, the table comes back unchanged.
    """
    cells = {row.cells[at].text: row.cells[at] for row in table.rows}
    own = input_of(declared, []).attribute
    wide = _engine_attribute(own)
    mentioned = [value for cell in cells.values() for value in cell.values]
    if not wide.is_ordered and any(wide.index_of(value) is None for value in mentioned):
        return table
    tests = {text: cell_condition(cell, wide) for text, cell in cells.items()}

    def rows_for(value: Value | None) -> list[object]:
        matching = (row for row in table.rows if value in tests[row.cells[at].text])
        return [(row.cells[:at], row.cells[at + 1 :], repr(row.outputs)) for row in matching]

    same: list[tuple[Value | None, Value | None]] = [(each, None) for each in _markers(own)]
    spellings = set(mentioned)
    same += (pair for pair in _lower_case_spellings(own).items() if pair[0] in spellings)
    if wide.nullable and not own.nullable:
        same.append((None, own.default))
    if wide.open and not own.open:
        same.append((wide.value_at(len(wide.values)), own.default))
    if any(rows_for(value) != rows_for(read_as) for value, read_as in same):
        return table
    tests = {text: _narrowed(test, own) for text, test in tests.items()}
    narrowed = {text: condition_cell(test) for text, test in tests.items() if not test.is_empty}
    rows = [
        row._replace(cells=(*row.cells[:at], narrowed[row.cells[at].text], *row.cells[at + 1 :]))
        for row in table.rows
        if row.cells[at].text in narrowed
    ]
    inputs = [*table.inputs[:at], declared, *table.inputs[at + 1 :]]
    return replace(table, inputs=inputs, rows=rows)


def _narrowed(test: Condition, own: Attribute) -> Condition:
    """An engine's condition on the attribute as declared, with no mention of its markers."""
    if isinstance(test, SetCondition):
        return _restated(test, own)
    test = replace(test.with_missing(test.missing and own.nullable), attribute=own)
    for point in sorted(each for each in map(own.point_of, _markers(own)) if each is not None):
        # No row has the marker as a value, so it joins the value beside it and leaves no hole.
        beside = own.before(point) if point > own.extent[0] else own.after(point)
        test = _with_values(test, [own.value_at(point)], test.holds_at(beside))
    return test
