"""Domains as engines see them, which know no defaults and no declarations."""

from dataclasses import replace
from typing import Any

from logictree.model.condition import Condition, RangeCondition, SetCondition, one_of
from logictree.model.schema import Attribute


def widened(attribute: Attribute) -> Attribute:
    """The attribute with no default, which has *missing* and any unseen value in its place."""
    if attribute.default is None:
        return attribute
    return replace(attribute, nullable=True, open=attribute.kind == "category", default=None)


def passes_blank(test: Condition) -> bool:
    """Whether a blank cell passes, as *missing* or else as the default."""
    attribute = test.attribute
    return test.missing or (not attribute.nullable and attribute.default in test)


def with_default(test: Condition) -> Condition:
    """The test on the `widened` attribute. Blanks and unseen values pass if the default does."""
    own, wide = test.attribute, widened(test.attribute)
    passing = replace(test, attribute=wide)
    if (
        isinstance(test, SetCondition)
        and own.default is not None
        and own.default in test
        and not own.open
    ):
        passing = ~one_of(wide, (~test).values)
    return passing.with_missing(passes_blank(test))


def bounded_to(inside: RangeCondition) -> Attribute:
    """A condition's attribute, bounded by the least and the greatest of the values that pass."""
    attribute = inside.attribute
    ends = inside.ends(inside.spans[0])[0], inside.ends(inside.spans[-1])[1]
    bounds: dict[str, Any] = {
        name: attribute.value_at(end)
        for name, end, widest in zip(("low", "high"), ends, attribute.extent, strict=True)
        if end != widest
    }
    return replace(attribute, **bounds)
