"""A decision table from a sheet's columns: their roles first, and then each cell."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time
from functools import lru_cache
from typing import Any, TypeVar, get_args

from logictree.formats.decision_tables import doubts
from logictree.formats.decision_tables.bands import band_column, with_bands
from logictree.formats.decision_tables.cells import ANY_MARKS, read_cell, read_value, shown, whole
from logictree.formats.decision_tables.feel import computation
from logictree.formats.decision_tables.roles import roles_of, with_all_outputs
from logictree.formats.decision_tables.sheet import (
    ELSE,
    NOTE,
    OUTPUT,
    REMARKS,
    Sheet,
    SheetColumn,
    cell_text,
)
from logictree.formats.decision_tables.sheet_values import BareCells
from logictree.formats.decision_tables.spelling import listing, read_reading
from logictree.formats.decision_tables.table import (
    AGGREGATIONS,
    ANY,
    SINGLE_HITS,
    Cell,
    Column,
    DecisionTable,
    QuotingError,
    Row,
    cell_place,
)
from logictree.formats.decision_tables.truth import with_truth_values
from logictree.model.reading import Reading
from logictree.model.schema import Kind
from logictree.model.values import Value, name_text, value_text
from logictree.runtime.errors import ModelError
from logictree.runtime.phrases import Option, Phrase

_KINDS = {kind: kind for kind in (*get_args(Kind), "ordered", "")} | {"text": "category"}
_Read = TypeVar("_Read")


def sheet_table(
    sheet: Sheet,
    conventions: Mapping[str, str],
    outputs: Sequence[str],
    target: str | None,
    hit: str | None,
    banded: str | None,
) -> DecisionTable:
    """The sheet's decision table. The options of `load` come before what the sheet itself says.

    `conventions` are the file's decimal mark and date order, and `banded` names the input of a
    pair of From and To columns.
    """
    hit = hit or sheet.hit or "unique"
    if hit not in (*SINGLE_HITS, *AGGREGATIONS):
        raise ModelError(
            f"its hit policy, {hit}, is not one of {', '.join(SINGLE_HITS + AGGREGATIONS)}, "
            "which give one result."
        )
    if not (sheet.numbers or sheet.has_else):
        raise ModelError("it has no rules.", "For a model from a table of examples, use learn.")
    roles = roles_of(sheet, outputs, has_bands=banded is not None)
    roles = roles._replace(inputs=with_bands(roles.inputs, banded))
    roles = with_all_outputs(roles, target, sheet.unit)
    for each in (*roles.inputs, *roles.outputs):
        if not each.name:
            raise ModelError(f"its column {each.place + 1} has no name.")
    inputs, ends = with_truth_values(roles.inputs, roles.outputs, sheet.unit == "rule")
    doubts.refuse_doubtful_inputs(inputs, sheet)
    names = [each.name for each in sheet.columns]
    tests = [_Cells(each, sheet, conventions, names) for each in inputs]
    results = [_Cells(each, sheet, conventions, names) for each in ends]
    remarks = (each for each in roles.remarks if not each.type or REMARKS.fullmatch(each.name))
    comments = next((each.texts for each in remarks), None)
    rows = [
        Row(
            number,
            tuple(each.test(at) for each in tests),
            tuple(each.output(at) for each in results),
            comments[at] if comments else "",
            tuple(place for place, each in enumerate(results) if each.is_dont_care(at)),
        )
        for at, number in enumerate(sheet.numbers)
    ]
    columns = [each.input_column() for each in tests], [each.output_column() for each in results]
    table = DecisionTable("", hit, *columns, rows, unit=sheet.unit)
    if hit == "priority" and not any(each.values for each in table.outputs):
        listed = ", ".join(dict.fromkeys(value_text(row.outputs[0]) for row in rows))
        raise ModelError(
            f"its hit policy is priority, but nothing gives the order of priority among {listed}.",
            Phrase(
                "List the values of {} in a row below the header, the strongest first, and label "
                "that row `values` if the rules have labels. If the first rule that matches "
                "decides, use {}.",
                name_text(table.outputs[0].name),
                Option("hit", "first"),
            ),
        )
    return table


class _Cells:
    """Parses the cells of one column, each distinct one once."""

    def __init__(
        self, column: SheetColumn, sheet: Sheet, conventions: Mapping[str, str], names: list[str]
    ) -> None:
        self._column, self._sheet, self._names = column, sheet, names
        self._bare = BareCells(set(column.texts), conventions, "values" in column.declared)
        self._test = lru_cache(maxsize=None, typed=True)(self._parsed_test)
        self._output = lru_cache(maxsize=None, typed=True)(self._parsed_output)

    def test(self, rule: int) -> Cell:
        return self._read_at(self._test, self._sheet.numbers[rule], self._column.cells[rule])

    def output(self, rule: int) -> Value | None:
        if self.is_dont_care(rule):
            return None
        return self._read_at(self._output, self._sheet.numbers[rule], self._column.cells[rule])

    def is_dont_care(self, rule: int) -> bool:
        column = self._column
        return column.texts[rule] == "-" and bool(column.implied or column.type)

    def input_column(self) -> Column:
        if self._declared(ELSE, self._test) not in (None, ANY):
            place = self._place(self._column.declared[ELSE].line)
            raise ModelError(f"{place}the `else` row takes whatever is left, so it has no tests.")
        column = self._declaration()
        if self._column.is_band:
            cells = list(map(self._test, self._column.cells))
            column = band_column(column, cells, self._sheet.has_else)
        if self._bare.has_percentages and not column.reading.percent:
            column = replace(column, reading=replace(column.reading, percent="fraction"))
        found = self._declared("computed", lambda cell: computation(cell_text(cell)))
        return replace(column, computation=found)

    def output_column(self) -> Column:
        column, otherwise = self._declaration(), self._declared(ELSE, self._output)
        if self._column.implied:
            column = replace(column, values=None, reading=Reading())
        column = replace(column, positive=self._declared("positive", self._output))
        return column if otherwise is None else replace(column, default=otherwise)

    def _declaration(self) -> Column:
        if self._column.implied:
            return self._column.implied
        word = self._column.type.removeprefix(OUTPUT).strip(" :")
        if word not in _KINDS:
            choices = ", ".join(filter(None, [*_KINDS, NOTE]))
            place = self._place(self._column.declared["type"].line)
            raise ModelError(f"{place}{shown(word)} is not one of {choices}.")
        reading = self._declared("read with", lambda cell: read_reading(cell_text(cell)))
        return Column(
            self._column.name,
            _KINDS[word],
            self._declared("values", self._test),
            default=self._declared("default", self._output),
            reading=reading or Reading(),
        )

    def _declared(self, label: str, read: Callable[[Any], _Read]) -> _Read | None:
        """The column's parsed cell in the row with this label, such as `values`; None if empty."""
        row = self._column.declared.get(label)
        return self._read_at(read, row.line, row.cells[0]) if row else None

    def _place(self, number: int) -> str:
        return cell_place("", self._column.name, number, self._sheet.unit)

    def _read_at(self, read: Callable[[Any], _Read], number: int, cell: Any) -> _Read:
        try:
            return read(cell)
        except ModelError as error:
            raise error.prefixed(self._place(number)) from None

    def _is_text(self, cell: Any) -> bool:
        """Among codes such as 01, a workbook's number 10 is a code too."""
        return cell is None or isinstance(cell, str) or self._bare.has_codes

    def _parsed_test(self, cell: Any) -> Cell:
        if not self._is_text(cell):
            return listing([_native(cell)])
        parsed = read_cell(cell_text(cell), self._bare)
        doubts.refuse_mistyped_range(parsed)
        return parsed

    def _parsed_output(self, cell: Any) -> Value | None:
        """An output holds one value, so its text needs no quotes even for commas and brackets."""
        if not self._is_text(cell):
            return _native(cell)
        text = cell_text(cell)
        if not text:
            raise ModelError("the output is empty.", "Give a value or, for no answer, write null.")
        if re.match(r'=|["“”„@]|(?:date|time)\("', text):
            return read_value(text, self._bare)
        if re.fullmatch(r"[\[(\]].*\.\..*|not\(.*", text) or text in ANY_MARKS:
            raise QuotingError(
                f"{shown(text)} is a test, but this is an output.",
                Phrase(
                    "Name the outputs with {} or, if it is text, put it in double quotes.",
                    Option("outputs"),
                ),
            )
        if not self._column.type:
            doubts.refuse_calculation(text, self._names)
        return self._bare.value(text)


def _native(cell: Any) -> Value:
    """A workbook's number, boolean, date or time."""
    if isinstance(cell, datetime):
        if cell.time() != time():
            raise ModelError(f"{cell} has a time of day, and only dates can be compared.")
        return cell.date()
    if not isinstance(cell, Value):
        raise ModelError(f"{cell} is not text, a number, a date or a time of day.")
    return whole(cell) if isinstance(cell, float) and abs(cell) < 2**53 else cell
