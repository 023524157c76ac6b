"""A model restated on wider columns, with its way of reading cells worked into its conditions.

`predict` turns a blank or an unseen value into the default, a marker such as -999 into a blank,
and "RED" into "red", all before any test runs. A proof must see those cells too. So each
condition is replaced by one on a wider column, which passes just the cells that pass once read.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date, time
from decimal import Decimal
from functools import cached_property
from itertools import product
from typing import Any

from logictree.model.arithmetic import computed_point
from logictree.model.computed import computed
from logictree.model.condition import (
    Condition,
    RangeCondition,
    SetCondition,
    anything,
    compare,
    is_missing,
    nothing,
    one_of,
    set_bits,
    within,
)
from logictree.model.ensemble import Ensemble
from logictree.model.expression import MIRRORED, Expression, Operand, columns_of, written_out
from logictree.model.formula import (
    FALSE,
    TRUE,
    Compound,
    Formula,
    all_of,
    any_of,
    map_conditions,
    negation,
)
from logictree.model.rules import Rule, RuleSet
from logictree.model.schema import Attribute, Schema
from logictree.model.scores import COMPARISONS
from logictree.model.spellings import Spellings
from logictree.model.tree import Model, Tree, build_tree, edges_in, regions
from logictree.model.values import Outcome, Value, plain_text
from logictree.runtime.errors import LimitError

MAX_CASES = 256
"""The most ways in which defaults and markers may combine within one expression."""


class CellReading:
    """How one model reads the cells of a column.

    >>> hue = CellReading(Attribute("hue", "category", ("red", "tan"), default="tan"))
    >>> hue.point("RED"), hue.point("mauve"), hue.point(None)
    (0, 1, 1)
    """

    def __init__(
        self, attribute: Attribute, keep_case: bool = False, filler: Value | None = None
    ) -> None:
        self.attribute = attribute
        self.keep_case = keep_case or attribute.reading.keep_case
        self.filler = attribute.default if filler is None else filler
        """What a blank is read as, unless the attribute can be missing."""

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.attribute.values, self.keep_case)

    def point(self, cell: Value | None) -> float | None:
        """The point that a cell is read as: NaN for *missing*, and None if it is refused."""
        own = self.attribute
        if cell is None or self.is_marker(cell):
            if own.nullable:
                return math.nan
            if (cell := self.filler) is None:
                return None
        if isinstance(cell, str) and own.index_of(cell) is None and not own.reading.verbatim:
            cell = self._spellings.own(cell) or cell
        point = own.point_of(cell)
        if point is None and own.kind == "category" and own.default is not None:
            return own.point_of(own.default)
        return point

    def is_marker(self, cell: Value) -> bool:
        own = self.attribute
        if not own.reading.missing:
            return False
        return cell in own.blanks if own.is_ordered else plain_text(cell) in own.reading.missing


class WiderColumn:
    """A model's column, and a `wide` one with more cells onto which its tests are moved."""

    def __init__(self, reading: CellReading, wide: Attribute) -> None:
        self.reading, self.own, self.wide = reading, reading.attribute, wide
        self.is_unchanged = self.own is wide or (
            self.own == wide and set(self.own.reading.missing) <= set(wide.reading.missing)
        )

    @cached_property
    def _blank(self) -> float | None:
        return self.reading.point(None)

    @cached_property
    def _markers(self) -> Condition:
        """The values of a wide ordered attribute that the model takes for a blank."""
        if not self.wide.is_ordered:
            return nothing(self.wide)
        return one_of(self.wide, set(self.own.blanks) - set(self.wide.blanks))

    @cached_property
    def _cells(self) -> dict[float, int]:
        """For each own point, the cells of a wide category that are read as it, as bits."""
        cells: defaultdict[float, int] = defaultdict(int)
        for index in range(self.wide.width):
            point = self.reading.point(self.wide.value_at(index))
            if point is not None:
                cells[math.nan if math.isnan(point) else point] |= 1 << index
        return cells

    def restated(self, test: Condition) -> Condition:
        """The condition on the wide column that passes the cells which, once read, pass a test."""
        own, wide = self.own, self.wide
        if test.attribute.is_numeric and own.kind == "boolean":
            truths = [truth for truth in own.values if test.holds_at(float(truth))]
            test = one_of(own, truths).with_missing(test.missing)
        elif test.attribute.kind != own.kind:  # It asks only whether the cell is missing.
            values = anything(own) if test.has_values else nothing(own)
            test = values.with_missing(test.missing)
        passes_blank = self._blank is not None and test.holds_at(self._blank)
        if wide.is_ordered:
            assert isinstance(test, RangeCondition)
            is_same_line = (own.kind, own.low, own.high) == (wide.kind, wide.low, wide.high)
            if is_same_line and self._markers.is_empty:
                return RangeCondition(wide, passes_blank and wide.nullable, test.spans)
            passing = within(wide, test.spans) & range_of(own, wide)
            passing = passing | self._markers if passes_blank else passing - self._markers
            return passing.with_missing(passes_blank)
        points: list[float]
        if isinstance(test, SetCondition):
            points = [*set_bits(test.members), *([math.nan] if test.missing else [])]
        else:
            points = [point for point in self._cells if test.holds_at(point)]
        members = sum(self._cells.get(point, 0) for point in points)
        return SetCondition(wide, passes_blank and wide.nullable, members)

    def operands(self) -> list[tuple[Condition, Any]]:
        """Groups of wide cells, each with what an expression sees there; None is *missing*."""
        own, wide, filler = self.own, self.wide, self.reading.filler
        blank, unseen = self._markers, nothing(wide)
        if not own.nullable:
            blank |= is_missing(wide)
        if not wide.is_ordered:
            blank |= one_of(wide, filter(self.reading.is_marker, wide.values))
            if own.default is not None and not own.open:
                unseen = self.restated(one_of(own, [own.default])) - one_of(wide, [own.default])
        groups: list[tuple[Condition, Any]] = []
        if own.nullable and not blank.is_empty:
            groups.append((blank, None))
        filled = unseen if own.nullable else unseen | blank
        if filler is not None and not filled.is_empty:
            groups.append((filled, _constant(own, filler)))
        rest = anything(wide)
        for cells, _ in groups:
            rest -= cells
        return [(rest, wide), *groups]


def range_of(own: Attribute, wide: Attribute) -> RangeCondition:
    """The values of a wide attribute that lie within another's range."""
    return within(wide, [(own.before(own.extent[0]), own.extent[1])])


def _constant(column: Attribute, value: Value) -> "Operand | time":
    if isinstance(value, date | time):
        return value
    return Decimal(repr(value)) if column.is_numeric else plain_text(value)


def _on_times(test: Condition, operands: Mapping[str, Any]) -> Formula:
    """The formula for a comparison of two times, of which one or both are now constants."""
    expression = substituted(test.attribute, {})
    left, right = (operands[column.name] for column in expression.operands)  # type: ignore[union-attr]
    if isinstance(left, Attribute):
        holds: Formula = compare(left, expression.operator, right)
    elif isinstance(right, Attribute):
        holds = compare(right, MIRRORED[expression.operator], left)
    else:
        holds = TRUE if COMPARISONS[expression.operator](left, right) else FALSE
    return any_of(
        part for value, part in ((True, holds), (False, negation(holds))) if value in test
    )


def substituted(attribute: Attribute, operands: Mapping[str, Operand]) -> Expression:
    """A computed attribute's expression in columns alone, with some of those replaced by name."""

    def replaced(operand: Operand) -> Operand:
        if isinstance(operand, Expression):
            return Expression(operand.operator, tuple(map(replaced, operand.operands)))
        return operands.get(operand.name, operand) if isinstance(operand, Attribute) else operand

    expression = replaced(written_out(attribute))
    assert isinstance(expression, Expression)
    return expression


class Restatement:
    """Turns one model's conditions into formulas on wider `columns`.

    `names` gives some expressions, by their text, the name to go by. The rest go by that text.
    """

    def __init__(self, columns: Iterable[WiderColumn], names: Mapping[str, str]) -> None:
        self.columns = {column.own.name: column for column in columns}
        self.computed: dict[str, Attribute] = {}
        """The computed attributes of the formulas made so far."""
        self._names = names
        self._tests: dict[Condition, Formula] = {}
        self._named: dict[Compound, Formula] = {}

    @classmethod
    def of(cls, schema: Schema, wide: Mapping[str, Attribute]) -> "Restatement":
        """For one model alone, with the `wide` attributes in place of some of its columns."""
        columns = [WiderColumn(CellReading(own), wide.get(own.name, own)) for own in schema.columns]
        named = (each for each in reversed(schema.computed) if not each.is_unnamed)
        return cls(columns, {str(substituted(each, {})): each.name for each in named})

    def formula(self, formula: Formula) -> Formula:
        """A model's formula on the wider columns."""
        return map_conditions(formula, self.condition, self._named)

    def condition(self, test: Condition) -> Formula:
        """The formula on the wider columns that holds where a model's test does."""
        column = self.columns.get(test.attribute.name)
        if column and column.is_unchanged and test.attribute == column.wide:
            return test
        if (found := self._tests.get(test)) is None:
            found = self._tests[test] = column.restated(test) if column else self._by_cases(test)
        return found

    def _by_cases(self, test: Condition) -> Formula:
        """A test on a computed attribute, for each way in which its columns may be read."""
        names = [column.name for column in columns_of([test.attribute])]
        groups = [self.columns[name].operands() for name in names]
        if math.prod(map(len, groups)) > MAX_CASES:
            raise LimitError(
                f"The defaults of the columns in {test.attribute.text} combine in more than "
                f"{MAX_CASES} ways, which is the limit for a proof."
            )
        cases = []
        for case in product(*groups):
            cells = [each for each, _ in case if not each.is_full]
            read = zip(names, (operand for _, operand in case), strict=True)
            operands = {name: operand for name, operand in read if operand is not None}
            if len(operands) < len(names):
                holds = test.missing if test.attribute.is_ordered else False in test
                outcome: Formula = TRUE if holds else FALSE
            elif any(isinstance(operand, time) for operand in operands.values()):
                outcome = _on_times(test, operands)
            elif (expression := substituted(test.attribute, operands)).attributes:
                outcome = self.on_expression(expression, test)
            else:
                outcome = TRUE if test.holds_at(computed_point(expression, {})) else FALSE
            if outcome is not FALSE:
                cases.append(all_of([*cells, outcome]))
        return any_of(cases)

    def on_expression(self, expression: Expression, test: Condition) -> Condition:
        """The same test, on the one attribute that has this expression."""
        attribute = computed(expression, self._names.get(str(expression)))
        attribute = self.computed.setdefault(attribute.name, attribute)
        # Where it can newly be missing, the row is refused or is another case's. It must still
        # take one branch of each split, so that a tree's leaves cover everything.
        missing = test.missing if test.attribute.nullable else test.holds_at(0.0)
        return replace(test, attribute=attribute, missing=missing and attribute.nullable)

    def model(self, model: Model, rename: Mapping[Outcome, Outcome] | None = None) -> Model:
        """The model on the wider columns, with any of its classes renamed."""
        is_unchanged = all(
            column.is_unchanged and model.schema[name] == column.wide
            for name, column in self.columns.items()
        )
        if is_unchanged and not (rename or model.schema.computed):
            return model
        target = model.schema.target
        if rename:
            target = Attribute(target.name, "category", tuple(map(str, rename.values())))

        def schema() -> Schema:
            columns = (column.wide for column in self.columns.values())
            return Schema((*columns, *self.computed.values()), target)

        return with_conditions(model, self.condition, schema, rename or {})


def with_conditions(
    model: Model,
    change: Callable[[Condition], Formula],
    schema: Callable[[], Schema],
    rename: Mapping[Outcome, Outcome],
) -> Model:
    """The model with each condition changed. `schema` is asked for once they all are.

    A tree stays a tree if each condition stays one. If not, it gives a rule for each answered leaf.
    """
    if isinstance(model, Ensemble):
        return model.restated(schema(), change, rename)  # type: ignore[arg-type]
    if isinstance(model, Tree):
        edges = [(parent, change(test)) for parent, test in edges_in(model)]
        tests = [(parent, test) for parent, test in edges if isinstance(test, Condition)]
        if len(tests) == len(edges):
            nodes = [dict(labels) for _, labels in model.nodes(data=True)]
            for parent, test in tests:
                nodes[parent]["attribute"] = test.attribute.name
            for leaf in model.leaves if rename else ():
                nodes[leaf]["outcome"] = rename.get(nodes[leaf]["outcome"])
            return build_tree(schema(), nodes, tests)
        paths = dict(regions(model))
        leaves = [(paths[leaf], model.nodes[leaf]["outcome"]) for leaf in answered_leaves(model)]
        rules = tuple(Rule(all_of(path.values()), outcome) for path, outcome in leaves)
        model = RuleSet(model.schema, rules)
    known: dict[Compound, Formula] = {}
    rules = tuple(
        replace(
            rule,
            formula=map_conditions(rule.formula, change, known),
            outcome=rename.get(rule.outcome, rule.outcome),
        )
        for rule in model.rules
    )
    dont_care = model.dont_care and map_conditions(model.dont_care, change, known)
    otherwise = None if model.otherwise is None else rename.get(model.otherwise, model.otherwise)
    return RuleSet(schema(), rules, otherwise, dont_care=dont_care)


def answered_leaves(tree: Tree) -> list[int]:
    """The leaves that have an outcome."""
    return [leaf for leaf in tree.leaves if tree.nodes[leaf]["outcome"] is not None]


def real_values(attribute: Attribute) -> Condition:
    """An attribute's domain, less markers such as -999, which are only ways to write a blank."""
    if attribute.is_ordered and attribute.reading.missing:
        return ~one_of(attribute, attribute.blanks)
    return anything(attribute)


def needed_columns(model: Model) -> list[str]:
    """The names of the columns that a model reads, whether it tests them or computes from them."""
    needed = {each.name for each in columns_of(model.schema[name] for name in model.tested)}
    return [name for name in model.schema if name in needed]
