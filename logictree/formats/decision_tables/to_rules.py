"""A decision table, with the tables that it needs, as a rule set for each output.

A row is a conjunction of its cells, and the hit policy orders the rows. An input that another
table computes becomes a named formula, so a chain of tables is never multiplied out.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, time
from decimal import Decimal
from typing import Any

import networkx as nx

from logictree.formats.branches import Branch, answering, is_true, split_default
from logictree.formats.decision_tables.cells import cell_condition, matches, shown
from logictree.formats.decision_tables.domains import as_class, target_of
from logictree.formats.decision_tables.feel import Truth, matching
from logictree.formats.decision_tables.inputs import answered_attributes, circuit_for, inputs_of
from logictree.formats.decision_tables.spelling import listing
from logictree.formats.decision_tables.table import (
    AGGREGATIONS,
    Cell,
    Column,
    DecisionTable,
    Row,
    TableRules,
)
from logictree.logic.core.sat import Solver
from logictree.logic.core.soundness import first_conflict
from logictree.model.condition import Condition
from logictree.model.expression import with_operands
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
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.values import Outcome, Value, name_text, value_key
from logictree.runtime.budget import TIME_LIMIT, Budget
from logictree.runtime.errors import LimitError, ModelError, errors_in
from logictree.runtime.phrases import Option, Phrase

MAX_TOTALS = 2_000


def table_rules(table: DecisionTable, outputs: Sequence[int]) -> list[TableRules]:
    """The rules for some of a table's outputs, all over the same attributes."""
    tables = _needed_first(table)
    inputs = inputs_of(tables)
    budget = Budget(TIME_LIMIT, task="Working out the table")
    logic = _Logic(tables, {name: each.attribute for name, each in inputs.items()}, budget)
    attributes = logic.attributes
    if table.hit != "count" and any(each.default is None for each in table.outputs):
        attributes = answered_attributes(inputs, logic.row_formulas[table], budget)
    if attributes != logic.attributes:
        logic = _Logic(tables, attributes, budget)
    for needed in tables[:-1]:
        logic.require_no_conflict(needed)
    closed = [n for n, each in inputs.items() if each.unsure_of_others and not attributes[n].open]
    blanks = [n for n, each in inputs.items() if each.unsure_of_null and attributes[n].nullable]
    return [
        replace(logic.rules(table, output), closed=tuple(closed), unstated_blanks=tuple(blanks))
        for output in outputs
    ]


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


class _Logic:
    """The formulas of some tables, each of which comes after those that it needs."""

    def __init__(
        self, tables: Sequence[DecisionTable], attributes: dict[str, Attribute], budget: Budget
    ) -> None:
        self.attributes, self._budget = attributes, budget
        self.row_formulas: dict[DecisionTable, list[Formula]] = {}
        self._allowed: dict[DecisionTable, Formula] = {}
        self._branches: dict[tuple[DecisionTable, int], list[Branch]] = {}
        self._tests: dict[tuple[object, bool, str], Formula] = {}
        self._computed: dict[str, Attribute | Truth] = {}
        for table in tables:
            for column in table.inputs:
                if column.computation:
                    name = None if column.name == column.computation.text else column.name
                    with errors_in(table.place(column, None)):
                        self._computed[column.name] = column.computation.value(attributes, name)
        self._names = {*attributes, *self._computed}
        for table in tables:
            declared = [(each, each.values) for each in table.inputs if each.values]
            self._allowed[table] = all_of(self._within_declared(*each) for each in declared)
            self.row_formulas[table] = [self._row(table, row) for row in table.rows]

    def rules(self, table: DecisionTable, output: int) -> TableRules:
        every = self.branches(table, output)
        dont_care = _dont_care(table, output, every)
        if _are_disjoint(table) and not table.has_default:
            every = [each for each in every if each.outcome is not None or each.line is None]
        branches, default = split_default(answering(every))
        is_ordered = table.hit in ("first", "priority", "min", "max")
        rules = [
            Rule(formula, outcome, at if is_ordered else 0, line, comment, unit=table.unit)
            for at, (formula, outcome, line, comment) in enumerate(branches)
            if outcome is not None
        ]
        if rules and not is_ordered and table.outputs[output].default is not None and not default:
            rules[-1] = replace(rules[-1], tier=1)
        formulas = [each.formula for each in every]
        tested = (test.attribute for test in conditions_in(*formulas))
        attributes = with_operands([*self.attributes.values(), *tested])
        target = target_of(table, output)
        if target.name in (names := [each.name for each in attributes]):
            target = replace(target, name=unused_name(target.name, names))
        positive = table.outputs[output].positive
        schema = Schema(tuple(attributes), target, None if positive is None else as_class(positive))
        otherwise = default and default.outcome
        return TableRules(schema, tuple(rules), otherwise, dont_care=dont_care, table=table)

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
                pairs = list(zip(table.rows, self.row_formulas[table], strict=True))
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

    def require_no_conflict(self, table: DecisionTable) -> None:
        """Refuse a needed table that breaks its hit policy, since it then has no value to give."""
        used = [at for each, at in self._branches if each is table]
        for output in used if table.hit in ("unique", "any") else ():
            rules = by_hit_policy(self.rules(table, output))
            if conflict := first_conflict(rules, self._budget):
                one, other = (rule.line for rule in conflict.rules)
                raise ModelError(
                    f"it needs the table {name_text(table.name)}, which has a conflict: rows {one} "
                    f"and {other} overlap, and its hit policy is {table.hit}.",
                    Phrase("For an example, run check with {}.", Option("decision", table.name)),
                )

    def _is_possible(self, formula: Formula) -> bool:
        circuit = circuit_for(self.attributes.values(), [formula])
        return Solver(circuit, self._budget).possible([circuit.formula(formula)])

    def _under_new_name(self, wanted: str, formula: Formula) -> Formula:
        name = unused_name(wanted, self._names) if wanted in self._names else wanted
        self._names.add(name)
        return named(name, formula)

    def _row(self, table: DecisionTable, row: Row) -> Formula:
        cells = zip(table.inputs, row.cells, strict=True)
        tests = (self._test(table, column, row, cell) for column, cell in cells)
        return all_of(test for test in tests if test is not TRUE)

    def _within_declared(self, column: Column, allowed: Cell) -> Formula:
        """Where an input has one of its column's declared values, or is null."""
        if allowed.others:
            return TRUE
        inside = any_of(self._matching(column, each) for each in (allowed, listing([None])))
        return TRUE if is_true(inside) else inside

    def _matching(self, column: Column, cell: Cell) -> Formula:
        """Where an input matches a cell, be it given, computed or another table's result."""
        if column.source:
            return self._result_matching(column, cell)
        if column.computation:
            return matching(self._computed[column.name], cell)
        return cell_condition(cell, self.attributes[column.name])

    def _test(self, table: DecisionTable, column: Column, row: Row, cell: Cell) -> Formula:
        """The formula of a row's cell, worked out once for all the cells that are like it."""
        key = column.source or column.name, column.is_lowered, cell.text
        if key not in self._tests:
            if column.source:
                self.branches(*column.source)  # Its own faults have their own places.
            with errors_in(table.place(column, row)):
                if cell.others:
                    raise ModelError(
                        "`...` belongs among the declared values.", "For any, write -."
                    )
                test = self._matching(column, cell)
            self._tests[key] = TRUE if is_true(test) else test
        return self._tests[key]

    def _result_matching(self, column: Column, cell: Cell) -> Formula:
        """Where the value that another table computes matches a cell."""
        assert column.source
        # `seen` holds each outcome that the cell sees as another value.
        target, seen = target_of(*column.source), _dates_and_times(*column.source)
        if seen:
            target = Attribute(target.name, "date" if date in map(type, seen.values()) else "time")
        elif {type(value) for value in target.values} == {int}:
            target = Attribute(target.name, "number")
        elif target.kind == "category":
            if any(isinstance(value, date | time) for value in cell.values):
                raise ModelError(f"{shown(cell.text)} tests a date or a time, but is given text.")
            if column.is_lowered:
                seen = {each: each.lower() for each in target.values if isinstance(each, str)}
            others = map(as_class, (*cell.values, *seen.values()))
            target = replace(target, values=(*target.values, *others))
        passing, null_passes = cell_condition(cell, target), matches(cell, None)
        # From the last branch up, a run that passes is an `or`, and one that fails an `and not`.
        formula: Formula = TRUE if null_passes else FALSE
        for branch in reversed(self.branches(*column.source)):
            value = seen.get(branch.outcome, branch.outcome)
            if null_passes if value is None else value in passing:
                is_settled = is_true(formula) or is_true(branch.formula)
                formula = TRUE if is_settled else any_of([branch.formula, formula])
            elif is_true(branch.formula):
                formula = FALSE
            elif formula is not FALSE and not self._excludes(column.source[0], branch, null_passes):
                formula = all_of([negation(branch.formula), formula])
        if isinstance(formula, Condition) or not formula.operands:
            return formula
        return self._under_new_name(f"{column.name} is {cell.text.replace(chr(34), '')}", formula)

    def _excludes(self, table: DecisionTable, branch: Branch, null_passes: bool) -> bool:
        """Whether a branch that fails is sure to share no row with the later ones that pass."""
        is_disjoint = table.hit in ("unique", "any", "sum") and branch.outcome is not None
        return is_disjoint and not (null_passes or table.has_default)

    def _totals(self, table: DecisionTable) -> Iterator[Branch]:
        """A branch for each total that the matching rows can have, when some do match."""
        rows = self.row_formulas[table]
        points = [Decimal(1)] * len(rows)
        if table.hit == "sum":
            points = [Decimal(str(_numeric_output(table, row))) for row in table.rows]
        totals: set[Decimal] = set()
        for each in points:
            totals |= {each, *(total + each for total in totals)}
            if len(totals) > MAX_TOTALS:
                raise LimitError(
                    f"the rows of table {name_text(table.name)} can add up in over "
                    f"{MAX_TOTALS:,} ways, which is the limit."
                )
        terms = score(rows, points if table.hit == "sum" else None)
        added: Any = self._under_new_name(f"{table.hit} of {table.outputs[0].name}", terms)
        for total in sorted(totals):
            formula: Formula = score_against(added, "=", total)
            if total == 0:
                formula = all_of([formula, any_of(rows)])
            if self._is_possible(formula):
                yield Branch(formula, float(total))


def by_hit_policy(rules: TableRules) -> RuleSet:
    """The rules with numbers for outcomes, so that each forbidden overlap is a conflict."""
    numbers: dict[object, float] = {}
    outputs = {row.number: repr(row.outputs) for row in rules.table.rows}

    def mark(rule: Rule) -> float:
        is_alone = rule.line is None or rules.table.hit == "unique"
        return numbers.setdefault(
            rule if is_alone else outputs[rule.line or 0], float(len(numbers))
        )

    schema = Schema(rules.schema.attributes, Attribute(rules.schema.target.name, "number"))
    marked = tuple(replace(rule, outcome=mark(rule)) for rule in rules.rules)
    otherwise = None if rules.otherwise is None else -1.0
    return RuleSet(schema, marked, otherwise, dont_care=rules.dont_care)


def _are_disjoint(table: DecisionTable) -> bool:
    """Whether the rows plainly never overlap, as each has its own combination of single values."""
    cells = {cell for row in table.rows for cell in row.cells}
    if any(cell.negated or len(cell.tests) != 1 or cell.tests[0][0][0] != "=" for cell in cells):
        return False
    return len({tuple(cell.tests for cell in row.cells) for row in table.rows}) == len(table.rows)


def _dont_care(table: DecisionTable, output: int, branches: Sequence[Branch]) -> Formula | None:
    """Where the row that decides says that any value of this output will do."""
    numbers = {row.number for row in table.rows if output in row.dont_cares}
    if not numbers:
        return None
    if _are_disjoint(table):
        return any_of(each.formula for each in branches if each.line in numbers)
    swapped = (each._replace(outcome=True if each.line in numbers else None) for each in branches)
    return any_of(each.formula for each in answering(swapped))


def _dates_and_times(table: DecisionTable, output: int) -> dict[Outcome | None, Value]:
    """The dates or the times that an output gives, by the text that stands for each as a class."""
    given = [*(row.outputs[output] for row in table.rows), table.outputs[output].default]
    return {as_class(value): value for value in given if isinstance(value, date | time)}


def _numeric_output(table: DecisionTable, row: Row) -> Any:
    if type(row.outputs[0]) not in (int, float):
        raise table.fault(table.outputs[0], row, f"the {table.hit} of the outputs needs numbers.")
    return row.outputs[0]


def _ranks(table: DecisionTable, output: int) -> dict[int, Any]:
    """For each row's number, a key that sorts the row that wins to the front."""
    if table.hit in AGGREGATIONS:
        sign = 1 if table.hit == "min" else -1
        return {row.number: sign * _numeric_output(table, row) for row in table.rows}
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
