"""The attributes that some tables read, and which blanks and unlisted values they accept."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from logictree.formats.branches import conjuncts
from logictree.formats.decision_tables.domains import Input, Use, input_of, kind_of_input
from logictree.formats.decision_tables.feel import Variable
from logictree.formats.decision_tables.table import ANY, Column, DecisionTable
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.model.condition import Condition, anything, is_missing, one_of
from logictree.model.expression import with_operands
from logictree.model.formula import Formula, any_of, conditions_in
from logictree.model.schema import Attribute
from logictree.model.values import Row
from logictree.runtime.budget import Budget
from logictree.runtime.errors import ModelError, errors_in

_FEW_EXTRAS = 20
"""For up to this many, a proof each is quicker than looking for a gap that settles most."""


def inputs_of(tables: Sequence[DecisionTable]) -> dict[str, Input]:
    """Each input that is not computed. Columns of one name are one input."""
    columns: dict[str, list[tuple[DecisionTable, Column]]] = {}
    uses: dict[str, dict[str, Use]] = {}
    implied: dict[str, str] = {}
    variables: dict[str, list[Variable]] = {}
    for table in reversed(tables):
        for column, found in _columns_and_uses(table):
            columns.setdefault(column.name, []).append((table, column))
            for use in found:
                uses.setdefault(column.name, {}).setdefault(use.cell.text, use)
        for column in table.inputs:
            for variable in column.computation.variables if column.computation else ():
                implied[variable.name] = implied.get(variable.name) or variable.kind
                variables.setdefault(variable.name, []).append(variable)
    inputs = {}
    for name, alike in columns.items():
        table, column = max(alike, key=lambda each: (bool(each[1].values), bool(each[1].kind)))
        if len({each.values for _, each in alike} - {None}) > 1:
            # Each column's own values are held against its rows, so the input takes them all.
            column = replace(column, values=None)
        if implied.get(name) == "number" and column.kind in ("", "number", "integer"):
            # Arithmetic needs a number, even where the cells would make it a category.
            column = replace(column, kind=column.kind or "number", values=_as_ranges(column))
        column = replace(column, kind=column.kind or implied.get(name, ""))
        found = list(uses.get(name, {}).values())
        in_expressions = variables.get(name, [])
        if kind_of_input(column, found) == "category" and any(e.keeps_case for e in in_expressions):
            column = replace(column, reading=replace(column.reading, keep_case=True))
        with errors_in(table.place(column, None)):
            inputs[name] = input_of(column, found)
            _require_one_letter_case(inputs[name].attribute, [e for _, e in alike], in_expressions)
    return inputs


def _require_one_letter_case(own: Attribute, columns: list[Column], uses: list[Variable]) -> None:
    """Refuse an input that is tested in `lower case`, if another test tells its cases apart."""
    lowered = [each for each in uses if each.is_lowered]
    has_lowered_cells = any(e.is_lowered for e in columns) or any(e.cell != ANY for e in lowered)
    has_twins = len({str(value).lower() for value in own.values}) < len(own.values)
    if (has_lowered_cells and has_twins) or (
        own.reading.keep_case and (lowered or has_lowered_cells)
    ):
        raise ModelError(
            f"{own.text} is compared both letter for letter and in lower case.",
            "Put it in lower case everywhere, or nowhere.",
        )


def _columns_and_uses(table: DecisionTable) -> Iterator[tuple[Column, list[Use]]]:
    """Each column that a table reads, with its distinct cells. An expression's come after it."""
    for at, column in enumerate(table.inputs):
        if column.computation:
            declared = {each.name: each for each in column.operands}
            for name, _, cell, *_ in column.computation.variables:
                yield declared.get(name, Column(name)), [Use(table, column, None, cell)]
        elif not column.source:
            first_rows = {row.cells[at].text: row for row in reversed(table.rows)}.values()
            rows = sorted(first_rows, key=lambda row: row.number)
            yield column, [Use(table, column, row, row.cells[at]) for row in rows]


def _as_ranges(column: Column) -> Any:
    """The allowed values, with each listed number as a range of just itself."""
    allowed = column.values
    if allowed is None:
        return None
    tests = [
        ((">=", value), ("<=", value)) if sign == "=" and value is not None else test
        for test in allowed.tests
        for sign, value in test[:1]
    ]
    return allowed._replace(tests=tuple(tests))


def circuit_for(attributes: Iterable[Attribute], formulas: Iterable[Formula]) -> Circuit:
    """A circuit that can hold these formulas, over the attributes and any that they compute."""
    tests = list(conditions_in(*formulas))
    every = with_operands([*attributes, *(test.attribute for test in tests)])
    return Circuit(Space(map(anything, every), tests))


def answered_attributes(
    inputs: Mapping[str, Input], rows: Sequence[Formula], budget: Budget
) -> dict[str, Attribute]:
    """The attributes, with blanks and unlisted values only where some row always matches them.

    Few tables mean to cover these, and each would otherwise be a gap. Where one is left out,
    `predict` refuses it, so no row gets an answer that the table does not give.
    """
    attributes = {name: each.attribute for name, each in inputs.items()}
    extras: list[tuple[str, Condition]] = [
        ("open", (~one_of(each.attribute, each.attribute.values)).with_missing(False))
        for each in inputs.values()
        if each.unsure_of_others
    ]
    extras += [("nullable", is_missing(e.attribute)) for e in inputs.values() if e.unsure_of_null]
    if not extras:
        return attributes
    circuit = circuit_for(attributes.values(), [*rows, *(extra for _, extra in extras)])
    solver, unmatched = Solver(circuit, budget), -circuit.formula(any_of(rows))
    if not solver.possible([unmatched]):
        return attributes
    left_out = {extra: -circuit.formula(extra) for _, extra in extras}
    cube = solver.find([unmatched, *left_out.values()]) if len(extras) > _FEW_EXTRAS else None
    gap = None if cube is None else _Gap(circuit.space.example(cube), rows)
    for setting, extra in extras:
        is_gap = gap is not None and gap.stays_with(extra)
        if not is_gap:
            name = extra.attribute.name
            others = (node for each, node in left_out.items() if each.attribute.name != name)
            is_gap = solver.possible([unmatched, -left_out[extra], *others])
        if is_gap:
            settings: dict[str, Any] = {setting: False}
            attributes[extra.attribute.name] = replace(attributes[extra.attribute.name], **settings)
        else:
            del left_out[extra]
    return attributes


class _Gap:
    """An example that no row matches, which shows most blanks to be gaps without a proof each."""

    def __init__(self, values: Row, rows: Sequence[Formula]) -> None:
        self._only_failures: dict[str, list[Condition]] = {}
        """By input, the conditions that alone keep a row from matching."""
        self._is_plain = True
        for row in rows:
            tests = [each for each in conjuncts(row) if isinstance(each, Condition)]
            tests = [each for each in tests if each.attribute.expression is None]
            failed = [each for each in tests if values[each.attribute.name] not in each]
            self._is_plain &= bool(failed)
            if len(failed) == 1:
                self._only_failures.setdefault(failed[0].attribute.name, []).append(failed[0])

    def stays_with(self, extra: Condition) -> bool:
        """Whether it is sure that no row matches once an input takes this extra value."""
        tests = self._only_failures.get(extra.attribute.name, [])
        return self._is_plain and all((test & extra).is_empty for test in tests)
