"""The attribute that a column stands for: what it declares, and else what its cells imply."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from logictree.formats.decision_tables.cells import (
    cell_condition,
    kind_of_value,
    matches,
    shown,
    whole,
)
from logictree.formats.decision_tables.table import Cell, Column, DecisionTable, QuotingError, Row
from logictree.formats.domains import bounded_to
from logictree.model.condition import RangeCondition
from logictree.model.limits import MAX_CLASSES
from logictree.model.schema import Attribute
from logictree.model.values import Value, plain_text, value_key, value_text
from logictree.runtime.errors import ModelError, suggestion

LISTED_KINDS = ("category", "ordered")


class Use(NamedTuple):
    """A cell, and where it stands."""

    table: DecisionTable
    column: Column
    row: Row | None
    cell: Cell

    @property
    def place(self) -> str:
        return self.table.place(self.column, self.row)


class Input(NamedTuple):
    """An input's widest attribute, and whether its blanks and other values are only assumed."""

    attribute: Attribute
    unsure_of_null: bool
    unsure_of_others: bool


def input_of(column: Column, uses: Sequence[Use]) -> Input:
    """The input of a column, given each of its distinct cells in all the tables that test it."""
    cells, allowed = [use.cell for use in uses], column.values
    mentioned = [value for cell in cells for value in cell.values]
    kind = kind_of_input(column, uses)
    names_null = any(cell.names_null for cell in cells)
    says_null = allowed is not None and (matches(allowed, None) or not column.may_be_null)
    nullable = names_null or (matches(allowed, None) if allowed and says_null else True)
    unsure_of_null = not (names_null or says_null or column.default is not None)
    if allowed is None and column.default is not None:
        nullable = names_null
    shared: dict[str, Any] = {"nullable": nullable, "reading": column.reading}
    unsure_of_others = False
    if kind == "ordered" and allowed is None:
        raise ModelError("an ordered column needs its values, from the least up.")
    if kind in LISTED_KINDS:
        is_listed = allowed is not None and not allowed.negated
        is_open = not is_listed or (allowed is not None and allowed.others)
        listed = [*(allowed.values if allowed else ()), *(mentioned if is_open else ())]
        values: Any = tuple(map(whole, listed))
        # Beside one value, a cell for "any" can only mean that there are others.
        unsure_of_others = not is_listed and len(set(map(value_key, values))) > 1
        is_ranked = kind == "ordered"
        attribute = Attribute(column.name, "category", values, is_open, ranked=is_ranked, **shared)
    else:
        is_declared = kind != "number" or bool(column.kind or allowed)
        kind_of: Any = kind
        attribute = Attribute(column.name, kind_of, declared=is_declared, **shared)
        if allowed and attribute.is_ordered:
            attribute = _bounded(attribute, allowed)
    default = (
        column.default if attribute.is_ordered or not column.default else whole(column.default)
    )
    return Input(replace(attribute, default=default), unsure_of_null, unsure_of_others)


def kind_of_input(column: Column, uses: Sequence[Use]) -> str:
    """The kind that a column declares, or else that its cells imply."""
    return _declared_kind(column) or _inferred_kind(uses, column.values)


def _declared_kind(column: Column) -> str:
    """The kind that a column declares, if any. Listed whole numbers are categories."""
    allowed = column.values
    if column.kind in ("", "number", "integer") and allowed and _lists_whole_numbers([allowed]):
        return column.kind if allowed.negated else "category"
    return column.kind


def _lists_whole_numbers(cells: Sequence[Cell]) -> bool:
    types = {type(whole(value)) for cell in cells for value in cell.values}
    return types == {int} and not any(cell.compares for cell in cells)


def _inferred_kind(uses: Sequence[Use], allowed: Cell | None) -> str:
    if allowed and allowed.values:
        kinds = {kind_of_value(value) for value in allowed.values}
        return kinds.pop() if len(kinds) == 1 else "category"
    kind = _shared_kind((use, value) for use in uses for value in use.cell.values)
    return "category" if _lists_whole_numbers([use.cell for use in uses]) else kind


def _shared_kind(values: Iterable[tuple[Use, Value]]) -> str:
    """The kind that all the values share. Raises at the first of the rarest kind."""
    by_kind: dict[str, list[tuple[Use, Value]]] = {}
    for use, value in values:
        by_kind.setdefault(kind_of_value(value), []).append((use, value))
    usual, *others = sorted(by_kind, key=lambda kind: -len(by_kind[kind])) or ["category"]
    if others:
        (use, value), (_, example) = by_kind[others[-1]][0], by_kind[usual][0]
        raise QuotingError(
            f"{use.place}{shown(plain_text(value))} is {_kind_in_words(value)}, but the column "
            f"also holds {shown(plain_text(example))}, which is {_kind_in_words(example)}.",
            "Mend it or, if all are text, put them in double quotes.",
        )
    return usual


def _kind_in_words(value: Value) -> str:
    return "text" if isinstance(value, str) else f"a {kind_of_value(value)}"


def _bounded(attribute: Attribute, allowed: Cell) -> Attribute:
    """The attribute from the least of the allowed values to the greatest."""
    inside = cell_condition(allowed, attribute)
    assert isinstance(inside, RangeCondition)
    if not inside.spans:
        raise ModelError(f"{shown(allowed.text)} allows no value.")
    return bounded_to(inside)


def target_of(table: DecisionTable, output: int) -> Attribute:
    """The target for one of a table's outputs. Whole numbers are classes, unless typed number."""
    column = table.outputs[output]
    given = [(row, row.outputs[output]) for row in table.rows] + [(None, column.default)]
    uses = [(Use(table, column, row, Cell("")), value) for row, value in given if value is not None]
    allowed = column.values
    listed = allowed.values if allowed and not (allowed.negated or allowed.compares) else []
    # A total may well pass the values that one row is allowed.
    if table.hit in ("sum", "count"):
        return Attribute(column.name, "number")
    if allowed:
        _require_allowed(uses, allowed)
    values = listed or [value for _, value in uses]
    if not listed and column.kind not in LISTED_KINDS:
        _shared_kind(uses)
    kinds = {kind_of_value(value) for value in values} or {column.kind}
    if kinds == {"boolean"} and column.kind != "category":
        return Attribute(column.name, "boolean", reading=column.reading)
    is_quantity = column.kind == "number" or any(type(value) is float for value in values)
    lists_classes = column.kind in LISTED_KINDS or (allowed and _lists_whole_numbers([allowed]))
    is_number = kinds == {"number"} and (is_quantity or len(set(values)) > MAX_CLASSES)
    # An output that no row gives a value has no classes to list.
    if not values or (is_number and not lists_classes):
        return Attribute(column.name, "number", reading=column.reading)
    classes, is_ranked = tuple(map(as_class, values)), column.kind == "ordered"
    return Attribute(column.name, "category", classes, ranked=is_ranked, reading=column.reading)


def _require_allowed(uses: Iterable[tuple[Use, Value]], allowed: Cell) -> None:
    """Refuse an output that its column's declared values leave out."""
    is_allowed = lru_cache(maxsize=None, typed=True)(partial(matches, allowed))
    for use, value in uses:
        if not (allowed.others or is_allowed(value)):
            raise ModelError(
                f"{use.place}{value_text(value)} is not among the output's declared values, "
                f"{shown(allowed.text)}.",
                suggestion(value_text(value), map(value_text, allowed.values)).strip(),
            )


def as_class(value: Value) -> str | int:
    """A value as a class. Fractions, dates and times, which no class can be, become text."""
    value = whole(value)
    return value if isinstance(value, str | int) else plain_text(value)
