"""A claim read over the rows as they are given, before any default stands in for a cell.

With `role: {admin, guest} default admin`, an intruder is no admin to a claim, though the model
treats one so. The formulas and scores that the model names with `let` keep its own meaning.
"""

from collections.abc import Mapping
from dataclasses import replace

from logictree.audit.restating import Restatement, substituted
from logictree.model.computed import recomputed
from logictree.model.condition import Condition
from logictree.model.ensemble import Ensemble
from logictree.model.expression import columns_of
from logictree.model.formula import Formula, conditions_in, map_conditions
from logictree.model.rules import Origin, origin_of
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import Model, rules_behind


def read_claim(model: Model, text: str, source: str) -> tuple[Model, Formula]:
    """The model and the claim, both on columns that have every cell the claim can tell apart."""
    from logictree.language.parser import parse_claim

    schema, rules = model.schema, rules_behind(model)
    names = Origin() if rules is None or isinstance(rules, Ensemble) else origin_of(rules)

    def parsed(columns: Mapping[str, Attribute], names: Origin) -> Formula:
        attributes = tuple(recomputed(each, columns) for each in schema.attributes)
        return parse_claim(text, replace(schema, attributes=attributes), source, names=names)

    # The first reading shows which columns the claim names, and any values that it adds to them.
    first = parsed({each.name: _with_defaulted_cells(each) for each in schema.columns}, names)
    named = columns_of(each.attribute for each in conditions_in(first) if _is_telling(each, schema))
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


def _is_telling(test: Condition, schema: Schema) -> bool:
    """Whether a claim's test may tell a cell apart from the default that it is read as."""
    own = schema.get(test.attribute.name)
    if own is None or not own.is_ordered or own.default is None:
        return True
    return test.missing != (own.default in test)


def _with_defaulted_cells(column: Attribute) -> Attribute:
    if column.default is None:
        return column
    return replace(column, nullable=True, open=column.kind == "category")
