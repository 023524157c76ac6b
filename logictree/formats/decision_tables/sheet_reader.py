"""A decision table from the cells of a CSV file, a workbook's sheet or a Markdown table.

A plain sheet has a header and a row for each rule. It may open with a column of labels, headed by
the hit policy, in which `type`, `values` and `default` mark rows of declarations, and `else` marks
the default output.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple, TypeVar, get_args

from logictree.formats.decision_tables import doubts
from logictree.formats.decision_tables.cells import ANY_MARKS, read_cell, read_value, shown, whole
from logictree.formats.decision_tables.sheet_values import BareCells
from logictree.formats.decision_tables.spelling import listing
from logictree.formats.decision_tables.table import (
    AGGREGATIONS,
    ANY,
    SINGLE_HITS,
    Cell,
    Column,
    DecisionTable,
    Row,
    cell_fault,
)
from logictree.model.reading import Reading
from logictree.model.schema import Kind
from logictree.model.spellings import loose, tidy
from logictree.model.values import Value, name_text, plain_text, value_key, value_text
from logictree.runtime.errors import ModelError, note, suggestion

DECLARATIONS = ("type", "values", "default")
NOTE, OUTPUT, ELSE = "note", "output", "else"
REMARK_HEADERS = re.compile(
    r"(?:comment|note|remark|description|annotation|rule[ _]name)s?", re.IGNORECASE
)
HIT_HEADER = re.compile(r"hit(?: policy)? ?: ?(.*)", re.IGNORECASE)

_KINDS = {kind: kind for kind in (*get_args(Kind), "ordered", "")} | {"text": "category"}
_LETTERS = {"U": "unique", "A": "any", "F": "first", "P": "priority", "C": "collect"}
_LETTERS |= {"R": "rule order", "O": "output order"}
_LETTERS |= {"C<": "min", "C>": "max", "C+": "sum", "C#": "count"}
_NUMBERING = re.compile(
    r"#|id|(?:rule|row)(?:[ _]?(?:#|id|no\.?|number))?|n[or]\.?|(?:unnamed: 0)?"
)
_GUARDED = re.compile(r"^'(?=\s*[=+\-@])")
_MANY_ROWS = 10
_USE_LEARN = "If its rows are examples, use learn to get a model from them."
_Read = TypeVar("_Read")


class Sheet(NamedTuple):
    """A header and the rows below it, each with its number in the file."""

    names: Sequence[str]
    rows: Sequence[tuple[int, Sequence[Any]]]
    conventions: Mapping[str, str]


def sheet_table(sheet: Sheet, outputs: Sequence[str], hit: str | None) -> DecisionTable:
    """The sheet's decision table. `outputs` and `hit` come before what the sheet itself says."""
    try:
        return _Reader(_labels_first(sheet)).table(outputs, hit)
    except ModelError:
        cells = (cell for _, row in sheet.rows for cell in row)
        if len(sheet.rows) >= _MANY_ROWS and not any(cell in ("-", "*") for cell in cells):
            note(f"The table is read as rules. {_USE_LEARN}")
        raise


def _labels_first(sheet: Sheet) -> Sheet:
    """The sheet with its hit policy's column in front, or else its first that is not empty."""
    names = [_text(name) for name in sheet.names]
    headed = [at for at, name in enumerate(names) if HIT_HEADER.fullmatch(name)]
    filled = (at for at, name in enumerate(names) if name or any(row[at] for _, row in sheet.rows))
    if not (first := next(chain(headed, filled), 0)):
        return sheet
    order = [first, *range(first), *range(first + 1, len(names))]
    rows = [(number, [row[at] for at in order]) for number, row in sheet.rows]
    return Sheet([sheet.names[at] for at in order], rows, sheet.conventions)


def _text(cell: Any) -> str:
    """A cell's text, without the apostrophe that keeps a spreadsheet from running it."""
    return _GUARDED.sub("", tidy(plain_text(cell)))


class _Reader:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._names = [_name(_text(name)) for name in sheet.names]
        self._hit, self._is_labelled = self._corner()
        self._marked: dict[str, tuple[int, Sequence[Any]]] = {}
        self._rules = []
        for row in sheet.rows:
            label = loose(_text(row[1][0])) if self._is_labelled else ""
            if label not in (*DECLARATIONS, ELSE):
                self._rules.append(row)
            elif self._marked.setdefault(label, row) is not row:
                raise ModelError(f"rows {self._marked[label][0]} and {row[0]} are both `{label}`.")
        _, declared = self._marked.get("values", (0, [None] * len(self._names)))
        texts = [
            set(map(_text, {row[at] for _, row in self._rules})) for at in range(len(declared))
        ]
        self._bare = [
            BareCells(column, sheet.conventions, bool(_text(values)))
            for column, values in zip(texts, declared, strict=True)
        ]
        self._cell = cache(self._parsed_cell)
        self._output = lru_cache(maxsize=None, typed=True)(self._parsed_output)

    def _corner(self) -> tuple[str | None, bool]:
        """The hit policy that the first header names, and whether its column labels the rows."""
        corner = _text(self._sheet.names[0])
        if named := HIT_HEADER.fullmatch(corner):
            return _LETTERS.get(named[1].upper(), named[1].lower()), True
        labels = [_text(cells[0]) for _, cells in self._sheet.rows]
        labels = [label for label in labels if loose(label) not in (*DECLARATIONS, ELSE)]
        digits = [re.fullmatch(r"[A-Za-z _-]*(\d{1,9})\.?", label) for label in labels]
        numbers = [int(each[1]) for each in digits if each]
        if len(self._names) < 3 or len(set(numbers)) < len(labels):
            return None, False
        if corner in _LETTERS and numbers == list(range(1, len(labels) + 1)):
            note(f"The first column, {corner}, is read as the hit policy {_LETTERS[corner]}.")
            return _LETTERS[corner], True
        if is_numbering := bool(_NUMBERING.fullmatch(corner.lower())):
            note(f"The first column, {name_text(corner)}, numbers the rules, and is no input.")
        return None, is_numbering

    def table(self, wanted: Sequence[str], hit: str | None) -> DecisionTable:
        hit = hit or self._hit or "unique"
        if hit not in (*SINGLE_HITS, *AGGREGATIONS):
            raise ModelError(
                f"its hit policy, {hit}, is not one of {', '.join(SINGLE_HITS + AGGREGATIONS)}, "
                "which give one result."
            )
        if not self._is_labelled:
            doubts.refuse_other_layouts(self._names)
        places = list(range(self._is_labelled, len(self._names)))
        remarks = [at for at in places if self._is_remark(at, wanted)]
        places = [at for at in places if at not in remarks]
        self._require_names(places)
        ends = self._output_places(places, wanted)
        starts = [at for at in places if at not in ends]
        if not (self._rules or ELSE in self._marked):
            raise ModelError("it has no rules. For a model from a table of examples, use learn.")
        comment = next((at for at in remarks if REMARK_HEADERS.fullmatch(self._names[at])), None)
        rows = [
            Row(
                row[0],
                tuple(self._placed(self._input, at, row) for at in starts),
                tuple(self._placed(self._output, at, row) for at in ends),
                "" if comment is None else _text(row[1][comment]),
            )
            for row in self._rules
        ]
        inputs = [self._input_column(at) for at in starts]
        outputs = [self._output_column(at) for at in ends]
        for at, column in enumerate(inputs):
            if not (column.kind or column.values):
                doubts.note_doubtful_input(column.name, [row.cells[at] for row in rows])
        for at in starts[:1]:
            doubts.note_dittos(self._names[at], [_text(cells[at]) for _, cells in self._rules])
        if hit == "priority" and not any(column.values for column in outputs):
            outputs = [_in_order_given(column, at, rows) for at, column in enumerate(outputs)]
        if not self._is_labelled and _look_like_examples(rows):
            note(
                "The table is read as rules, but no cell holds a comparison or a list. "
                + _USE_LEARN
            )
        elif not (wanted or self._is_labelled) and (name := _likely_output(inputs, rows)):
            note(
                f"{name_text(name)} holds an amount in every row, as an output would, but is read "
                "as an input. Unless --outputs names others, the last column is the output."
            )
        return DecisionTable("", hit, inputs, outputs, rows)

    def _type(self, at: int) -> str:
        return loose(_text(self._marked["type"][1][at])) if "type" in self._marked else ""

    def _is_remark(self, at: int, wanted: Sequence[str]) -> bool:
        name = self._names[at]
        if name in wanted or self._type(at):
            return name not in wanted and self._type(at) == NOTE
        if not name:
            return not any(_text(cells[at]) for _, cells in self._rules)
        if is_remark := bool(REMARK_HEADERS.fullmatch(name)) and len(self._names) > 2:
            note(f"The column {name} is read as remarks. If it is an output, name it in --outputs.")
        return is_remark

    def _require_names(self, places: Sequence[int]) -> None:
        for at in places:
            if not self._names[at]:
                raise ModelError(f"column {at + 1} has no name.")

    def _output_places(self, places: Sequence[int], wanted: Sequence[str]) -> list[int]:
        marked = [at for at in places if self._type(at).startswith(OUTPUT)]
        found = []
        for name in wanted:
            exact = [at for at in places if self._names[at] == name]
            alike = exact or [at for at in places if loose(self._names[at]) == loose(name)]
            if len(alike) != 1:
                names = [self._names[at] for at in places]
                raise ModelError(
                    f"it has {'several columns' if alike else 'no column'} {name_text(name)}."
                    + (suggestion(name, names) * (not alike) or f" It has: {', '.join(names)}.")
                )
            found += alike
        if not places:
            raise ModelError("it has no column for an output.")
        ends = list(dict.fromkeys(found + marked)) or list(places[-1:])
        for name in {self._names[at] for at in ends}:
            if sum(self._names[at] == name for at in places) > 1:
                raise ModelError(f"it has several columns {name_text(name)}. Rename one.")
        return ends

    def _placed(
        self, read: Callable[[int, Any], _Read], at: int, row: tuple[int, Sequence[Any]]
    ) -> _Read:
        try:
            return read(at, row[1][at])
        except ModelError as error:
            raise cell_fault("", self._names[at], row[0], str(error)) from None

    def _input(self, at: int, cell: Any) -> Cell:
        if cell is None or isinstance(cell, str):
            return self._cell(at, cell or "")
        return listing([_native(cell)])

    def _parsed_cell(self, at: int, text: str) -> Cell:
        cell = read_cell(_text(text), self._bare[at])
        doubts.refuse_mistyped_range(cell)
        return cell

    def _parsed_output(self, at: int, cell: Any) -> Value | None:
        """An output holds one value, so its text needs no quotes even for commas and brackets."""
        if not (cell is None or isinstance(cell, str)):
            return _native(cell)
        text = _text(cell)
        if not text:
            raise ModelError("the output is empty. Give a value or, for no answer, write null.")
        if re.match(r'=|["“”„@]|(?:date|time)\("', text):
            return read_value(text, self._bare[at])
        if re.fullmatch(r"[\[(\]].*\.\..*|not\(.*", text) or text in ANY_MARKS:
            raise ModelError(
                f"{shown(text)} is a test, but this column is an output. Name the outputs with "
                "--outputs or, if it is text, put it in double quotes."
            )
        if not self._type(at):
            doubts.refuse_calculation(text, self._names)
        return self._bare[at].value(text)

    def _declared(self, label: str, read: Callable[[int, Any], _Read], at: int) -> _Read | None:
        row = self._marked.get(label)
        return self._placed(read, at, row) if row and _text(row[1][at]) else None

    def _column(self, at: int) -> Column:
        word = self._type(at).removeprefix(OUTPUT).strip(" :")
        if word not in _KINDS:
            choices = ", ".join(filter(None, [*_KINDS, NOTE]))
            cause = f"{shown(word)} is not one of {choices}."
            raise cell_fault("", self._names[at], self._marked["type"][0], cause)
        values = self._declared("values", self._input, at)
        default = self._declared("default", self._output, at)
        return Column(self._names[at], _KINDS[word], values, default=default)

    def _input_column(self, at: int) -> Column:
        if self._declared(ELSE, self._input, at) not in (None, ANY):
            cause = "the `else` row takes whatever is left, so it has no tests."
            raise cell_fault("", self._names[at], self._marked[ELSE][0], cause)
        reading = Reading(percent="fraction" * self._bare[at].has_percentages)
        return replace(self._column(at), reading=reading)

    def _output_column(self, at: int) -> Column:
        column, otherwise = self._column(at), self._declared(ELSE, self._output, at)
        return column if otherwise is None else replace(column, default=otherwise)


def _look_like_examples(rows: Sequence[Row]) -> bool:
    """Whether there are many rows, in which each cell is empty or holds one value."""
    cells = (cell for row in rows for cell in row.cells)
    return len(rows) >= _MANY_ROWS and not any(c.compares or c.tests[1:] for c in cells)


def _likely_output(inputs: Sequence[Column], rows: Sequence[Row]) -> str | None:
    """The name of an input whose cells are all plain numbers, and not just a few codes."""
    for at, column in enumerate(inputs):
        cells = [row.cells[at] for row in rows]
        if all(len(cell.values) == 1 and not (cell.compares or cell.negated) for cell in cells):
            values = [cell.values[0] for cell in cells]
            types = set(map(type, values))
            if types <= {int, float} and (float in types or len(set(values)) == len(rows) > 3):
                return column.name
    return None


def _name(text: str) -> str:
    """A header's name, which is in double quotes if it could be read another way."""
    if len(text) > 1 and text[0] == text[-1] == '"':
        return str(read_value(text, lambda word, _: [word]))
    return text


def _native(cell: Any) -> Value:
    """A workbook's number, boolean, date or time."""
    if isinstance(cell, datetime):
        if cell.time() != time():
            raise ModelError(f"{cell} has a time of day, and only dates can be compared.")
        return cell.date()
    if not isinstance(cell, Value):
        raise ModelError(f"{cell} is not text, a number, a date or a time of day.")
    return whole(cell) if isinstance(cell, float) and abs(cell) < 2**53 else cell


def _in_order_given(column: Column, at: int, rows: Sequence[Row]) -> Column:
    """The output with its values declared as they first appear, for their priority."""
    given = [row.outputs[at] for row in rows] + [column.default]
    values = list({value_key(each): each for each in given if each is not None}.values())
    note(
        f"{name_text(column.name)} declares no values, so their priority is the order in which "
        f"they first appear: {', '.join(map(value_text, values))}."
    )
    return replace(column, values=listing(values))
