"""Rule text with one constant changed, which moves all its uses at once."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from logictree.audit.landmarks import moved
from logictree.audit.statements import definition, statements, text_of
from logictree.language.parser import parse_again
from logictree.model.rules import RuleSet, origin_of
from logictree.model.scales import SCALES
from logictree.model.schema import Schema
from logictree.model.values import Value, value_text
from logictree.runtime.budget import Budget
from logictree.runtime.errors import LogicTreeError


def with_constants_moved(rule_set: RuleSet, budget: Budget) -> Iterator[RuleSet]:
    """The rules with each constant moved by each step, where that still gives such rules."""
    listed = statements(rule_set)
    for name, value in origin_of(rule_set).constants.items():
        for text in _neighbours(value, rule_set.schema):
            budget.check()
            edited = definition(name, text)
            lines = (edited if each.key == edited.key else each for each in listed)
            with suppress(LogicTreeError):
                rules = parse_again(text_of(lines))
                if rules.schema.attributes == rule_set.schema.attributes:
                    yield rules


def _neighbours(value: Value, schema: Schema) -> Iterator[str]:
    """The rule text of the values a step away from a number, a date, a time or a ranked value."""
    if isinstance(value, int | float):
        yield from (f"{number:f}" for number in moved(Decimal(str(value))))
    for scale in (SCALES["date"], SCALES["time"]):
        if (point := scale.position(value)) is not None:
            points = (point + sign * step for step in (1, *scale.round_steps) for sign in (1, -1))
            inside = (each for each in points if scale.extent[0] <= each <= scale.extent[1])
            yield from (value_text(scale.value_at(each)) for each in inside)
    for attribute in schema.attributes:
        if attribute.ranked and (rank := attribute.index_of(value)) is not None:
            for other in attribute.values[max(rank - 1, 0) : rank + 2]:
                yield f'"{other}"' if value_text(other) == other else value_text(other)
