"""The attribute that a column stands for: what it declares, and else what its cells imply."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, time
from typing import Any, NamedTuple

from logictree.formats.decision_tables.cells import cell_condition, matches_null, shown, whole
from logictree.formats.decision_tables.table import Cell, Column, DecisionTable, Row
from logictree.formats.domains import bounded_to
from logictree.model.condition import RangeCondition
from logictree.model.limits import MAX_CLASSES
from logictree.model.schema import Attribute
from logictree.model.values import Value, plain_text, value_key, value_text
from logictree.runtime.errors import ModelError, suggestion

_KIND_OF_TYPE = {bool: "boolean", int: "number", float: "number", date: "date", time: "time"}
LISTED_KINDS = ("category", "ordered")


class Use(NamedTuple):
    """A cell, and where it stands."""

    table: DecisionTable
    column: Column
    row: Row | None
    cell: Cell

    def fault(self, cause: str) -> ModelError:
        return self.table.fault(self.column, self.row, cause)


class Input(NamedTuple):
    """An input's widest attribute, and the parts of it that nothing declares or mentions."""

    attribute: Attribute
    unsure_of_null: bool
    unsure_of_others: bool


def input_of(column: Column, uses: Sequence[Use]) -> Input:
    """The input of a column, given each of its distinct cells in all the tables that test it."""
    cells, allowed = [use.cell for use in uses], column.values
    mentioned = [value for cell in cells for value in cell.values]
    kind = _declared_kind(column) or _inferred_kind(uses, allowed)
    names_null = any(cell.names_null for cell in cells)
    says_null = allowed is not None and (matches_null(allowed) or not column.may_be_null)
    nullable = names_null or (matches_null(allowed) if allowed and says_null else True)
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


def _declared_kind(column: Column) -> str:
    """A list of whole numbers declares categories, even of a type that is number."""
    allowed = column.values
    if column.kind in ("", "number", "integer") and allowed and _lists_whole_numbers([allowed]):
        return column.kind if allowed.negated else "category"
    return column.kind


def _lists_whole_numbers(cells: Sequence[Cell]) -> bool:
    types = {type(whole(value)) for cell in cells for value in cell.values}
    return types == {int} and not any(cell.compares for cell in cells)


def _inferred_kind(uses: Sequence[Use], allowed: Cell | None) -> str:
    if allowed and allowed.values:
        kinds = {_kind_of(value) for value in allowed.values}
        return kinds.pop() if len(kinds) == 1 else "category"
    kind = _one_kind((use, value) for use in uses for value in use.cell.values)
    return "category" if _lists_whole_numbers([use.cell for use in uses]) else kind


def _kind_of(value: Value) -> str:
    return _KIND_OF_TYPE.get(type(value), "category")


def _one_kind(values: Iterable[tuple[Use, Value]]) -> str:
    """The kind that all the values share, or an error at the first of the rarest kind."""
    by_kind: dict[str, list[tuple[Use, Value]]] = {}
    for use, value in values:
        by_kind.setdefault(_kind_of(value), []).append((use, value))
    usual, *others = sorted(by_kind, key=lambda kind: -len(by_kind[kind])) or ["category"]
    if others:
        (use, value), (_, example) = by_kind[others[-1]][0], by_kind[usual][0]
        raise use.fault(
            f"{shown(plain_text(value))} is {_described(value)}, but the column also holds "
            f"{shown(plain_text(example))}, which is {_described(example)}. Mend it or, if all "
            "are text, put them in double quotes."
        )
    return usual


def _described(value: Value) -> str:
    return "text" if isinstance(value, str) else f"a {_kind_of(value)}"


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
    if table.hit in ("sum", "count"):
        return Attribute(column.name, "number")
    allowed = column.values
    listed = allowed.values if allowed and not (allowed.negated or allowed.compares) else []
    keys = set(map(value_key, listed))
    for use, value in uses if listed else ():
        if value_key(value) not in keys:
            raise use.fault(
                f"{value_text(value)} is not among the output's declared values."
                + suggestion(value_text(value), map(value_text, listed))
            )
    values = listed or [value for _, value in uses]
    if not listed and column.kind not in LISTED_KINDS:
        _one_kind(uses)
    kinds = {_kind_of(value) for value in values}
    if not values:
        raise table.fault(column, None, "no row gives it a value.")
    if kinds == {"boolean"} and column.kind != "category":
        return Attribute(column.name, "boolean")
    is_quantity = column.kind == "number" or any(type(value) is float for value in values)
    lists_classes = column.kind in LISTED_KINDS or (allowed and _lists_whole_numbers([allowed]))
    if (
        kinds == {"number"}
        and (is_quantity or len(set(values)) > MAX_CLASSES)
        and not lists_classes
    ):
        return Attribute(column.name, "number")
    return Attribute(
        column.name, "category", tuple(map(as_class, values)), ranked=column.kind == "ordered"
    )


def as_class(value: Value) -> str | int:
    """A value as a class. Fractions, dates and times, which no class can be, become text."""
    value = whole(value)
    return value if isinstance(value, str | int) else plain_text(value)
