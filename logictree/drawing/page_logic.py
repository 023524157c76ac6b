"""A model's columns, expressions and formulas as data, for the page's script to trace a row."""

import math
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from logictree.drawing.as_written import Asked
from logictree.drawing.wording import value_labels, visible
from logictree.model.arithmetic import keeps_case
from logictree.model.condition import Condition, RangeCondition, SetCondition, anything
from logictree.model.expression import (
    Expression,
    Operand,
    columns_of,
    kind_of,
    with_operands,
    written_out,
)
from logictree.model.formula import Formula, conditions_in, postfix
from logictree.model.scales import EPOCH
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS, in_whole_units
from logictree.model.spellings import respellings
from logictree.model.tree import Model, Tree
from logictree.model.values import Row, Value, distinct_categories, plain_text

_UNSEEN = "unseen"


def traced_attributes(model: Model, drawn: Tree | None = None) -> list[Attribute]:
    """What it takes to trace a row. If the model is `drawn` as written, its questions come last."""
    asked = [each for each in drawn.schema.attributes if isinstance(each, Asked)] if drawn else []
    tests = conditions_in(*(each.formula for each in asked))
    names = {*model.tested, *(test.attribute.name for test in tests)}
    return [*model.schema.only(names).attributes, *asked]


class Form:
    """A field for each column among some attributes: a list to choose from, if that will do."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self._columns: dict[str, list[Attribute]] = {}
        typed = set[str]()
        for attribute in attributes:
            if attribute.expression:  # Which unlisted text a cell holds then matters.
                typed.update(each.name for each in columns_of([attribute]) if each.open)
            elif not isinstance(attribute, Asked):
                self._columns.setdefault(attribute.name, []).append(attribute)
        self.places = {name: place for place, name in enumerate(self._columns)}
        self.choices = {
            name: _with_all_values(alike)
            for name, alike in self._columns.items()
            if name not in typed and not any(each.is_ordered for each in alike)
        }
        """For each list, an attribute with all its values."""

    def fields(self) -> list[dict[str, Any]]:
        return [self._field(name, alike[0]) for name, alike in self._columns.items()]

    def _field(self, name: str, attribute: Attribute) -> dict[str, Any]:
        field: dict[str, Any] = {"name": visible(name), "kind": attribute.kind, "blank": ""}
        if attribute.nullable:
            field["blank"] = "(missing)"
        elif attribute.default is not None:
            field["blank"] = f"(default: {visible(plain_text(attribute.default))})"
        if listed := self.choices.get(name):
            field["options"] = [[label, at] for at, label in enumerate(value_labels(listed))]
            if listed.kind == "category":
                field["options"].append(
                    ["any other" if listed.open else "(an unseen value)", _UNSEEN]
                )
        return field

    def filled(self, row: Row) -> list[str]:
        """What each field holds for a row."""
        return [self._field_text(name, row.get(name)) for name in self._columns]

    def _field_text(self, name: str, value: Value | None) -> str:
        if value is None or name not in self.choices:
            return plain_text(value)
        index = self.choices[name].index_of(value)
        return _UNSEEN if index is None else str(index)


def _with_all_values(alike: list[Attribute]) -> Attribute:
    if all(each == alike[0] for each in alike):
        return alike[0]
    values = distinct_categories(value for each in alike for value in each.values)
    return Attribute(alike[0].name, "category", values, open=all(each.open for each in alike))


class Logic:
    """One model's way from the form to points, and from points to the truth of its formulas."""

    def __init__(self, attributes: Sequence[Attribute], form: Form, keep_case: bool) -> None:
        self._attributes, self._form, self._keep_case = attributes, form, keep_case
        self.places = {each.name: place for place, each in enumerate(self._attributes)}

    def attributes(self) -> list[dict[str, Any]]:
        """What it takes to read or compute each attribute as `predict` does."""
        return [self._attribute_entry(each) for each in self._attributes]

    def _attribute_entry(self, attribute: Attribute) -> dict[str, Any]:
        found: dict[str, Any] = {
            "name": visible(attribute.name),
            "kind": attribute.kind,
            "nullable": attribute.nullable,
        }
        needed = columns_of([attribute])
        if isinstance(attribute, Asked):
            needed = [test.attribute for test in conditions_in(attribute.formula)]
        found["needs"] = [self.places[each.name] for each in with_operands(needed)]
        if attribute.is_ordered:
            found["extent"] = attribute.extent
        else:
            found["width"] = attribute.width
        if isinstance(attribute, Asked):
            return found | {"expression": {"formula": list(self.steps(attribute.formula))}}
        if attribute.expression:
            return found | {"expression": self._operand(written_out(attribute))}
        return found | self._column_entry(attribute)

    def _column_entry(self, column: Attribute) -> dict[str, Any]:
        default, keep_case = column.default, self._keep_case or column.reading.keep_case
        found: dict[str, Any] = {"field": self._form.places[column.name]}
        found["blanks"] = [
            value if column.is_numeric else column.point_of(value)
            for value in column.blanks
            if column.is_ordered or value in column.values
        ]
        if default is not None:
            found["usual"] = {
                "point": column.point_of(default),
                "text": visible(plain_text(default)),
            }
        if column.is_ordered:
            return found | {
                "decimal": column.reading.decimal,
                "ends": [plain_text(column.value_at(end)) for end in column.extent],
                "example": plain_text(anything(column).example() if default is None else default),
            }
        found |= {
            "texts": list(map(plain_text, column.values)),
            "markers": column.reading.missing,
            "open": column.open,
            "keepsCase": keep_case,
        }
        if listed := self._form.choices.get(column.name):
            own: dict[Any, str] = respellings(column, listed.values, keep_case)
            found["chosen"] = [column.index_of(own.get(each, each)) for each in listed.values]
        return found

    def _operand(self, operand: Operand) -> Any:
        """A column's place, a fraction or a text, or a list of an operator and its operands."""
        if isinstance(operand, Attribute):
            return self.places[operand.name]
        if isinstance(operand, Decimal | date):
            number = operand if isinstance(operand, Decimal) else (operand - EPOCH).days
            return {"fraction": list(map(str, number.as_integer_ratio()))}
        if not isinstance(operand, Expression):
            return operand
        parts = list(map(self._operand, operand.operands))
        if kind_of(operand.operands[0]) == "text":
            return {
                "test": operand.operator,
                "texts": parts,
                "keepsCase": self._keep_case or keeps_case(operand),
            }
        return [operand.operator, *parts]

    def test(self, test: Condition) -> dict[str, Any]:
        """A condition as a hexadecimal mask, or as spans with null for no end."""
        common = {"attribute": self.places[test.attribute.name], "missing": test.missing}
        if isinstance(test, SetCondition):
            return common | {"members": hex(test.members)}
        assert isinstance(test, RangeCondition)
        spans = [[end if math.isfinite(end) else None for end in span] for span in test.spans]
        return common | {"spans": spans}

    def steps(self, formula: Formula) -> Iterator[Any]:
        """A formula in postfix. A score's comparison has the points and bound in whole units."""
        points_of: dict[str, tuple[Decimal, ...]] = {}
        points: tuple[Decimal, ...] = ()
        for step in postfix(formula):
            if isinstance(step, Condition):
                yield self.test(step)
            elif isinstance(step, str):
                points = points_of[step]
                yield step
            elif step.connective in COMPARISONS:
                yield [*step[:3], in_whole_units(points + step.numbers)[0]]
            else:
                points = points_of[step.name] = step.numbers
                yield step[:3]
