"""A decision table, with the tables that it needs, as a rule set for each output.

A row is a conjunction of its cells, and the hit policy orders the rows. An input that another
table computes becomes a named formula, so a chain of tables is never multiplied out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import networkx as nx

from logictree.audit.check.search import first_conflict
from logictree.formats.branches import Branch, answering, is_true, split_default
from logictree.formats.decision_tables.cells import cell_condition, matches_null
from logictree.formats.decision_tables.domains import Input, Use, as_class, input_of, target_of
from logictree.formats.decision_tables.table import (
    AGGREGATIONS,
    Cell,
    Column,
    DecisionTable,
    Row,
    RowRule,
    TableRules,
)
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.model.condition import Condition, anything, is_missing, one_of
from logictree.model.formula import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    any_of,
    conditions_in,
    named,
    negation,
    score,
    score_against,
)
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.values import Outcome, Value, name_text, value_key
from logictree.runtime.budget import TIME_LIMIT, Budget
from logictree.runtime.errors import LimitError, ModelError

MAX_TOTALS = 2_000


def table_rules(table: DecisionTable, outputs: Sequence[int]) -> list[TableRules]:
    """The rules for some of a table's outputs, all over the same attributes."""
    tables = _needed_first(table)
    inputs = _inputs(tables)
    budget = Budget(TIME_LIMIT, task="Working out the table")
    logic = _Logic(tables, {name: each.attribute for name, each in inputs.items()}, budget)
    attributes = _answered_attributes(inputs, logic, table)
    if attributes != logic.attributes:
        logic = _Logic(tables, attributes, budget)
    for needed in tables[:-1]:
        logic.require_no_conflict(needed)
    closed = [n for n, each in inputs.items() if each.unsure_of_others and not attributes[n].open]
    return [replace(logic.rules(table, output), closed=tuple(closed)) for output in outputs]


def _needed_first(table: DecisionTable) -> list[DecisionTable]:
    """The table and those that compute its inputs, each after the ones that it needs."""
    needs: nx.DiGraph[DecisionTable] = nx.DiGraph()
    needs.add_node(table)
    pending = [table]
    for each in pending:
        sources = dict.fromkeys(column.source[0] for column in each.inputs if column.source)
        pending += [source for source in sources if source not in needs]
        needs.add_edges_from((each, source) for source in sources)
    return list(nx.dfs_postorder_nodes(needs, table))


def _inputs(tables: Sequence[DecisionTable]) -> dict[str, Input]:
    """Each input that no table computes. Columns of one name are one input."""
    columns: dict[str, list[tuple[DecisionTable, Column]]] = {}
    uses: dict[str, dict[str, Use]] = {}
    for table in reversed(tables):
        for at, column in enumerate(table.inputs):
            if column.source is None:
                columns.setdefault(column.name, []).append((table, column))
                found = uses.setdefault(column.name, {})
                for row in table.rows:
                    if row.cells[at].text not in found:
                        found[row.cells[at].text] = Use(table, column, row, row.cells[at])
    inputs = {}
    for name, alike in columns.items():
        table, column = max(alike, key=lambda each: (bool(each[1].values), bool(each[1].kind)))
        if len({each.values for _, each in alike} - {None}) > 1:
            # Each column's own values are held against its rows, so the input takes them all.
            column = replace(column, values=None)
        try:
            inputs[name] = input_of(column, list(uses[name].values()))
        except ModelError as error:
            is_placed = str(error).startswith("in ")
            raise error if is_placed else table.fault(column, None, str(error)) from None
    return inputs


def _answered_attributes(
    inputs: Mapping[str, Input], logic: "_Logic", table: DecisionTable
) -> dict[str, Attribute]:
    """The attributes, with blanks and unlisted values only where the table always answers them.

    Few tables mean to cover these, and each would otherwise be a gap. Where one is left out,
    `predict` refuses it, so no row gets an answer that the table does not give.
    """
    extras: list[tuple[str, Condition]] = []
    for attribute, unsure_of_null, unsure_of_others in inputs.values():
        others = ~one_of(attribute, attribute.values)
        extras += [("open", others.with_missing(False))] * unsure_of_others
        extras += [("nullable", is_missing(attribute))] * unsure_of_null
    domains = {name: anything(attribute) for name, attribute in logic.attributes.items()}
    for _, extra in extras:
        domains[extra.attribute.name] -= extra
    attributes = dict(logic.attributes)
    has_default = table.hit == "count" or all(each.default is not None for each in table.outputs)
    for setting, extra in sorted(extras, key=lambda each: each[0] != "open"):
        name = extra.attribute.name
        answered = TRUE if has_default else logic.matching(table, extra)
        if logic.is_possible(all_of([*{**domains, name: extra}.values(), negation(answered)])):
            settings: dict[str, Any] = {setting: False}
            attributes[name] = replace(attributes[name], **settings)
        else:
            domains[name] |= extra
    return attributes


class _Logic:
    """The formulas of some tables, each of which comes after those that it needs."""

    def __init__(
        self, tables: Sequence[DecisionTable], attributes: dict[str, Attribute], budget: Budget
    ) -> None:
        self.attributes, self._budget = attributes, budget
        self.matches: dict[DecisionTable, list[Formula]] = {}
        self._allowed: dict[DecisionTable, Formula] = {}
        self._branches: dict[tuple[DecisionTable, int], list[Branch]] = {}
        self._tests: dict[tuple[object, str], Formula] = {}
        self._names = set(attributes)
        for table in tables:
            declared = [(each, each.values) for each in table.inputs if each.values]
            self._allowed[table] = all_of(self._inside(table, *each) for each in declared)
            self.matches[table] = [self._row(table, row) for row in table.rows]

    def rules(self, table: DecisionTable, output: int) -> TableRules:
        branches, default = split_default(answering(self.branches(table, output)))
        is_ordered = table.hit in ("first", "priority", "min", "max")
        rules = [
            RowRule(formula, outcome, at * is_ordered, line, comment)
            for at, (formula, outcome, line, comment) in enumerate(branches)
            if outcome is not None
        ]
        if rules and not is_ordered and table.outputs[output].default is not None and not default:
            rules[-1] = replace(rules[-1], tier=1)
        target = target_of(table, output)
        target = replace(target, name=self._own_name(target.name))
        schema = Schema(tuple(self.attributes.values()), target)
        return TableRules(schema, tuple(rules), default and default.outcome, table=table)

    def branches(self, table: DecisionTable, output: int) -> list[Branch]:
        """One output of a table, as branches of which the first that matches decides."""
        if (table, output) not in self._branches:
            target = target_of(table, output)

            def outcome(value: Any) -> Outcome | None:
                if value is None:
                    return None
                return float(value) if target.kind == "number" else as_class(value)

            if table.hit in ("sum", "count"):
                branches = list(self._totals(table))
            else:
                pairs = list(zip(table.rows, self.matches[table], strict=True))
                ranks = _ranks(table, output)
                pairs.sort(key=lambda pair: ranks[pair[0].number])
                branches = [
                    Branch(formula, outcome(row.outputs[output]), row.number, row.comment)
                    for row, formula in pairs
                ]
            default = table.outputs[output].default
            if default is not None or table.hit == "count":
                branches.append(Branch(TRUE, outcome(0 if default is None else default)))
            if not is_true(self._allowed[table]):
                branches.insert(0, Branch(negation(self._allowed[table]), None))
            self._branches[table, output] = branches
        return self._branches[table, output]

    def matching(self, table: DecisionTable, extra: Condition) -> Formula:
        """Where some row matches, given that an input is null or, else, a value not listed."""
        name, rows = extra.attribute.name, list(zip(table.rows, self.matches[table], strict=True))
        for at, column in enumerate(table.inputs):
            if column.name == name and not column.source:
                cells = {row.cells[at].text: row.cells[at] for row, _ in rows}
                may_match = matches_null if extra.missing else _matches_others
                kept = {text for text, cell in cells.items() if may_match(cell)}
                rows = [pair for pair in rows if pair[0].cells[at].text in kept]
        return any_of(formula for _, formula in rows)

    def require_no_conflict(self, table: DecisionTable) -> None:
        """Refuse a needed table whose rows disagree, since it then has no value to pass on."""
        used = [at for each, at in self._branches if each is table]
        for output in used if table.hit in ("unique", "any") else ():
            if conflict := first_conflict(self.rules(table, output), self._budget):
                raise ModelError(
                    f"it needs the table {name_text(table.name)}, which has a conflict"
                    f"{str(conflict).removeprefix('Conflict')}\nTo see all that is wrong there, "
                    "run check with --decision."
                )

    def is_possible(self, formula: Formula) -> bool:
        circuit = Circuit(Space(map(anything, self.attributes.values()), conditions_in(formula)))
        return Solver(circuit, self._budget).possible([circuit.formula(formula)])

    def _own_name(self, wanted: str) -> str:
        return unused_name(wanted, self.attributes) if wanted in self.attributes else wanted

    def _named(self, wanted: str, formula: Formula) -> Formula:
        name = unused_name(wanted, self._names) if wanted in self._names else wanted
        self._names.add(name)
        return named(name, formula)

    def _row(self, table: DecisionTable, row: Row) -> Formula:
        cells = zip(table.inputs, row.cells, strict=True)
        tests = (self._test(table, column, row, cell) for column, cell in cells)
        return all_of(test for test in tests if test is not TRUE)

    def _inside(self, table: DecisionTable, column: Column, allowed: Cell) -> Formula:
        """Where an input has one of its column's declared values, or is null."""
        if allowed.others:
            return TRUE
        if column.source:
            return any_of([self._computed(column, each) for each in (allowed, _NULL)])
        attribute = self.attributes[column.name]
        inside = cell_condition(allowed, attribute).with_missing(True)
        return TRUE if inside.is_full else inside

    def _test(self, table: DecisionTable, column: Column, row: Row, cell: Cell) -> Formula:
        key = column.source or column.name, cell.text
        if key not in self._tests:
            try:
                if cell.others:
                    raise ModelError("`...` belongs among the declared values. For any, write -.")
                if column.source:
                    test = self._computed(column, cell)
                else:
                    test = cell_condition(cell, self.attributes[column.name])
            except ModelError as error:
                is_placed = str(error).startswith("in ")
                raise error if is_placed else table.fault(column, row, str(error)) from None
            self._tests[key] = TRUE if is_true(test) else test
        return self._tests[key]

    def _computed(self, column: Column, cell: Cell) -> Formula:
        """Where the value that another table computes matches a cell."""
        assert column.source
        target = target_of(*column.source)
        if {type(value) for value in target.values} == {int}:
            target = Attribute(target.name, "number")
        elif target.kind == "category":
            target = replace(target, values=(*target.values, *map(as_class, cell.values)))
        passing, null_passes = cell_condition(cell, target), matches_null(cell)
        # From the last branch up, a run that passes is an `or`, and one that fails an `and not`.
        formula: Formula = TRUE if null_passes else FALSE
        for branch in reversed(self.branches(*column.source)):
            if null_passes if branch.outcome is None else branch.outcome in passing:
                is_settled = is_true(formula) or is_true(branch.formula)
                formula = TRUE if is_settled else any_of([branch.formula, formula])
            elif is_true(branch.formula):
                formula = FALSE
            elif formula is not FALSE and not self._excludes(column.source[0], branch, null_passes):
                formula = all_of([negation(branch.formula), formula])
        if isinstance(formula, Condition) or not formula.operands:
            return formula
        return self._named(f"{column.name} is {cell.text.replace(chr(34), '')}", formula)

    def _excludes(self, table: DecisionTable, branch: Branch, null_passes: bool) -> bool:
        """Whether a branch that fails is sure to share no row with the later ones that pass."""
        is_disjoint = table.hit in ("unique", "any", "sum") and branch.outcome is not None
        return is_disjoint and not (null_passes or table.has_default)

    def _totals(self, table: DecisionTable) -> Iterator[Branch]:
        """A branch for each total that the matching rows can have, when some do match."""
        rows = self.matches[table]
        points = [Decimal(1)] * len(rows)
        if table.hit == "sum":
            points = [Decimal(str(_quantity(table, row))) for row in table.rows]
        totals: set[Decimal] = set()
        for each in points:
            totals |= {each, *(total + each for total in totals)}
            if len(totals) > MAX_TOTALS:
                raise LimitError(
                    f"the rows of table {name_text(table.name)} can add up in over "
                    f"{MAX_TOTALS:,} ways, which is the limit."
                )
        terms = score(rows, points if table.hit == "sum" else None)
        added: Any = self._named(f"{table.hit} of {table.outputs[0].name}", terms)
        for total in sorted(totals):
            formula = all_of([score_against(added, "=", total), *[any_of(rows)] * (total == 0)])
            if self.is_possible(formula):
                yield Branch(formula, float(total))


_NULL = Cell("null", ((("=", None),),))


def _matches_others(cell: Cell) -> bool:
    return cell.negated or any(sign == "!=" for test in cell.tests for sign, _ in test)


def _quantity(table: DecisionTable, row: Row) -> Any:
    if type(row.outputs[0]) not in (int, float):
        raise table.fault(table.outputs[0], row, f"the {table.hit} of the outputs needs numbers.")
    return row.outputs[0]


def _ranks(table: DecisionTable, output: int) -> dict[int, Any]:
    """For each row's number, a key that sorts the row that wins to the front."""
    if table.hit in AGGREGATIONS:
        sign = 1 if table.hit == "min" else -1
        return {row.number: sign * _quantity(table, row) for row in table.rows}
    if table.hit == "first":
        return {row.number: 0 for row in table.rows}
    if table.hit != "priority":
        return {row.number: row.outputs[output] is not None for row in table.rows}
    orders = {
        at: [value_key(value) for value in column.values.values]
        for at, column in enumerate(table.outputs)
        if column.values and not (column.values.compares or column.values.negated)
    }
    if not orders:
        raise table.fault(
            table.outputs[output], None, "priority needs the output's values, listed in order."
        )

    def rank(value: Value | None, order: list[Any]) -> int:
        is_listed = value is not None and value_key(value) in order
        return order.index(value_key(value)) if value is not None and is_listed else len(order)

    return {
        row.number: [rank(row.outputs[at], order) for at, order in orders.items()]
        for row in table.rows
    }
