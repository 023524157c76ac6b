"""`check` in a table's own terms: rows, its hit policy, rows to add and rows to merge."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from logictree.audit.check.findings import CheckReport, Conflict, Gap
from logictree.audit.check.notes import unused_outcomes
from logictree.audit.check.search import check_model
from logictree.audit.reports import example_text, listing, where_text
from logictree.formats.decision_tables.cells import cell_condition
from logictree.formats.decision_tables.sheet_writer import output_cells
from logictree.formats.decision_tables.spelling import condition_cell
from logictree.formats.decision_tables.table import (
    ANY,
    SINGLE_HITS,
    Cell,
    DecisionTable,
    Row,
    TableRules,
)
from logictree.formats.decision_tables.to_rules import by_hit_policy
from logictree.model.condition import Condition, RangeCondition, anything
from logictree.model.formula import any_of
from logictree.model.results import Result
from logictree.model.rules import Rule
from logictree.model.schema import Attribute
from logictree.model.values import name_text, plain_text, some_of, value_text
from logictree.runtime.budget import Budget

_Region = dict[str, Condition]

_MAX_ROWS_FOR_A_GAP = 10
_MAX_GAPS_KEPT_APART = 500


@dataclass(frozen=True, repr=False)
class MissingRows(Gap):
    """A gap, with the cells of the `rows` that would fill what earlier gaps' rows leave of it."""

    rows: list[dict[str, str]] = field(default_factory=list, compare=False)
    unit: str = "row"

    def _lines(self) -> Iterator[object]:
        where = where_text(self.conditions) if self.conditions else "any input"
        yield f"Gap: no {self.unit} matches {where}"
        yield from (f"  add the {self.unit} {_row_text(cells)}" for cells in self.rows)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"rows": self.rows}


@dataclass(frozen=True, repr=False)
class Overlap(Conflict):
    """Two rows that both match `example`, which the hit policy forbids."""

    outputs: tuple[str, str] = ("", "")
    unit: str = "row"

    def _lines(self) -> Iterator[object]:
        (one, other), (first, second), unit = self.lines, self.outputs, self.unit
        if first == second:
            what = f"both give {first}, but the hit policy is unique"
        else:
            what = f"{unit} {one} gives {first}, but {unit} {other} gives {second}"
        yield f"Conflict: {unit}s {one} and {other} overlap; {what}"
        yield f"  for example {example_text(self.example, self._shown)}"


@dataclass(frozen=True, repr=False)
class Merge(Result):
    """Rows that give the same outputs, and that one row with these `cells` could replace."""

    rows: tuple[int, ...]
    cells: dict[str, str]
    unit: str = "row"

    def _lines(self) -> Iterator[object]:
        yield f"{self.unit.title()}s {some_of(list(map(str, self.rows)))} could be merged"
        yield f"  into the {self.unit} {_row_text(self.cells)}"

    def to_dict(self) -> dict[str, Any]:
        return {"rows": list(self.rows), "row": self.cells}


@dataclass(frozen=True, repr=False, kw_only=True)
class TableReport(CheckReport):
    """A table's findings. Rows that could be merged are advice, and leave it `ok`."""

    merges: list[Merge]
    assumed: dict[str, list[str]]
    """The inputs that declare no values, with those that they are taken to have."""

    def _lines(self) -> Iterator[object]:
        yield from listing(self.merges, "merge")
        for name, values in self.assumed.items():
            yield f"Assuming that {name_text(name)} is one of {some_of(values)}."
        yield from super()._lines()

    def to_dict(self) -> dict[str, Any]:
        merges = [merge.to_dict() for merge in self.merges]
        return super().to_dict() | {"merges": merges, "assumed": self.assumed}


def check_table(rules: TableRules, max_findings: int, budget: Budget) -> TableReport:
    """The findings of `check_model` on the whole table, whichever output the rules are for."""
    table, rows = rules.table, {row.number: row for row in rules.table.rows}
    marked = by_hit_policy(rules)
    found = check_model(marked, max_findings, budget)
    tested = [each.name for each in rules.schema.only(rules.tested).columns]
    own = dict(zip(marked.rules, rules.rules, strict=True))

    def outputs(rule: Rule) -> str:
        given = rows[rule.line].outputs if rule.line else [rule.outcome]
        return ", ".join(map(value_text, given))

    conflicts: list[Conflict] = []
    for each in found.conflicts:
        one, other = (own[rule] for rule in each.rules)
        pair = outputs(one), outputs(other)
        conflicts.append(Overlap((one, other), each.example, tested, pair, table.unit))
    # A row that gives the default output says so on purpose.
    dead = [
        replace(each, rule=own[each.rule], covered_by=tuple(own[rule] for rule in each.covered_by))
        for each in found.dead
        if each.rule.line and (each.kind != "redundant" or each.covered_by)
    ]
    assumed = {name: list(map(value_text, rules.schema[name].values)) for name in rules.closed}
    return replace(
        TableReport(**vars(found), merges=list(_merges(rules)), assumed=assumed),
        gaps=list(_missing_rows(table, found.gaps, tested)),
        conflicts=conflicts,
        notes=unused_outcomes(rules),
        dead=dead if table.hit in SINGLE_HITS else [e for e in dead if e.kind == "impossible"],
    )


def _row_text(cells: dict[str, str]) -> str:
    return f"| {' | '.join(cells.values())} |"


def _missing_rows(table: DecisionTable, gaps: list[Gap], tested: list[str]) -> Iterator[Gap]:
    """The gaps with rows to add, where their conditions are on the table's own columns.

    Gaps may overlap, so where rows must not, each leaves out the gaps that were filled before.
    """
    names = [column.name for column in table.inputs]
    is_indirect = any(column.source or column.computation for column in table.inputs)
    # A row that gives null leaves a gap that no added row can fill.
    has_null = any(row.outputs.count(None) > len(row.dont_cares) for row in table.rows)
    if is_indirect or has_null or len(set(names)) < len(names):
        yield from gaps
        return
    filled: list[_Region] = []
    outputs = {column.name: "?" for column in table.outputs}
    for gap in gaps:
        region = {test.attribute.name: test for test in gap.conditions}
        parts = [region] if len(filled) < _MAX_GAPS_KEPT_APART else []
        for earlier in filled if parts else ():
            parts = [rest for part in parts for rest in _without(part, earlier)]
            if len(parts) > _MAX_ROWS_FOR_A_GAP:
                parts = []  # The next check, with the other rows in place, finds what is left.
        if parts and table.hit not in ("first", "priority", "min", "max"):
            filled.append(region)
        rows = [
            {name: (condition_cell(part[name]) if name in part else ANY).text for name in names}
            | outputs
            for part in parts
        ]
        yield MissingRows(gap.conditions, gap.example, tested, rows, table.unit)


def _without(region: _Region, other: _Region) -> Iterator[_Region]:
    """Disjoint regions that make up the part of one region outside another."""
    if any((region[name] & test).is_empty for name, test in other.items() if name in region):
        yield region
        return
    for name, test in other.items():
        own = region.get(name, anything(test.attribute))
        if not (outside := own - test).is_empty:
            yield region | {name: outside}
        region = region | {name: own & test}


def _merges(rules: TableRules) -> Iterator[Merge]:
    """Groups of rows that differ in one input alone, where its cells join into one plain cell."""
    table, taken = rules.table, set[int]()
    if table.hit not in SINGLE_HITS:
        return
    results, runs = [repr((row.outputs, row.dont_cares)) for row in table.rows], [0]
    for before, result in pairwise(results):
        # Where order counts, a row cannot move past one that gives something else.
        runs.append(runs[-1] + (table.hit == "first" and before != result))
    texts = [tuple(cell.text for cell in row.cells) for row in table.rows]
    for at, column in enumerate(table.inputs):
        if column.source or column.computation:
            continue
        groups: dict[object, list[Row]] = {}
        for row, result, run, cells in zip(table.rows, results, runs, texts, strict=False):
            if row.number not in taken:
                groups.setdefault((result, run, cells[:at], cells[at + 1 :]), []).append(row)
        for group in groups.values():
            for rows, cell in _joined(group, at, rules.schema[column.name]) if group[1:] else ():
                taken.update(row.number for row in rows)
                words = [each.text for each in rows[0].cells]
                words += map(plain_text, output_cells(rows[0]))
                words[at] = cell.text
                names = [each.name for each in (*table.inputs, *table.outputs)]
                merged = dict(zip(names, words, strict=True))
                yield Merge(tuple(row.number for row in rows), merged, table.unit)


def _joined(rows: list[Row], at: int, attribute: Attribute) -> Iterator[tuple[list[Row], Cell]]:
    """Each set of two or more rows whose cells make one list or one range, and that cell."""
    tests = [cell_condition(row.cells[at], attribute) for row in rows]
    union: Any = any_of(tests)
    parts = [union]
    if isinstance(union, RangeCondition) and not (union.missing or union.single_values()):
        parts = [replace(union, spans=(span,)) for span in union.spans]
    for part in parts:
        inside = [(r, t) for r, t in zip(rows, tests, strict=True) if t.has_values and t <= part]
        if len(inside) > 1:
            joined: Any = any_of(test for _, test in inside)
            yield [row for row, _ in inside], condition_cell(joined)
