"""A claim read over the rows as they are given, before any default stands in for a cell.

With `role: {admin, guest} default admin`, an intruder is no admin to a claim, though the model
treats one so. The formulas and scores that the model names with `let` keep its own meaning.
"""

from collections.abc import Mapping
from dataclasses import replace

from logictree.audit.restating import Restatement, substituted
from logictree.model.computed import recomputed
from logictree.model.condition import Condition, RangeCondition, one_of
from logictree.model.ensemble import Ensemble
from logictree.model.expression import columns_of
from logictree.model.formula import Formula, conditions_in, map_conditions
from logictree.model.rules import Origin, origin_of
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import Model, rules_behind
from logictree.runtime.errors import ParseError


def read_claim(model: Model, text: str, source: str) -> tuple[Model, Formula]:
    """The model and the parsed claim, on columns widened by the blanks and values that it names."""
    schema, rules = model.schema, rules_behind(model)
    names = Origin() if rules is None or isinstance(rules, Ensemble) else origin_of(rules)

    def parsed(columns: Mapping[str, Attribute], names: Origin) -> Formula:
        attributes = tuple(recomputed(each, columns) for each in schema.attributes)
        return _parse(text, replace(schema, attributes=attributes), source, names)

    # The first reading shows which columns the claim names, and any values that it adds to them.
    first = parsed({each.name: _with_defaulted_cells(each) for each in schema.columns}, names)
    named = columns_of(
        each.attribute for each in conditions_in(first) if _sees_blanks(each, schema)
    )
    wide = {each.name: each for each in sorted(named, key=lambda at: (at.width, at.nullable))}
    restatement = Restatement.of(schema, wide)
    restated = restatement.model(model)
    formulas = {name: restatement.formula(each) for name, each in names.formulas.items()}

    def settled(test: Condition) -> Formula:
        """The test, on the attribute that the model has if it computes the same."""
        if not test.attribute.expression:
            return test
        return restatement.on_expression(substituted(test.attribute, {}), test)

    claim = parsed(wide, replace(names, formulas=formulas))  # type: ignore[arg-type]
    return restated, map_conditions(claim, settled)


def _parse(text: str, schema: Schema, source: str, names: Origin) -> Formula:
    """The claim as a formula. Classes that are whole numbers may be compared: `fee <= 5`."""
    from logictree.language.parser import parse_claim

    target = schema.target
    try:
        return parse_claim(text, schema, source, names=names)
    except ParseError as error:
        if {type(value) for value in target.values} != {int}:
            raise
        refusal = error
    number = Attribute(target.name, "number")

    def on_classes(test: Condition) -> Condition:
        if number not in columns_of([test.attribute]):
            return test
        if test.attribute.expression or _names_other_value(test, target):
            raise refusal
        return one_of(target, [value for value in target.values if value in test])

    claim = parse_claim(text, Schema(schema.attributes, number), source, names=names)
    return map_conditions(claim, on_classes)


def _names_other_value(test: Condition, target: Attribute) -> bool:
    """Whether a test singles out a number that is no class, which is likely a slip."""
    assert isinstance(test, RangeCondition)
    ends = [each.ends(span) for each in (test, ~test) for span in each.spans]
    return any(first == last and first not in target.values for first, last in ends)


def _sees_blanks(test: Condition, schema: Schema) -> bool:
    """Whether a claim's test may treat a blank or an unseen value unlike the default."""
    own = schema.get(test.attribute.name)
    if own is None or not own.is_ordered or own.default is None:
        return True
    return test.missing != (own.default in test)


def _with_defaulted_cells(column: Attribute) -> Attribute:
    if column.default is None:
        return column
    return replace(column, nullable=True, open=column.kind == "category")
