"""Rules that match their source only if something is taken for granted."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from logictree.model.floats import may_be_in_floats
from logictree.model.rules import RuleSet
from logictree.model.tree import Model


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RulesWithPremises(RuleSet):
    premises: tuple[str, ...] = ()
    """What a verdict on them takes for granted, as phrases for its own line."""


def with_premises(rules: RuleSet, premises: Sequence[str]) -> RuleSet:
    """The same rules, whose every verdict will state these premises."""
    if not premises:
        return rules
    parts = {each.name: getattr(rules, each.name) for each in fields(rules)}
    return RulesWithPremises(**parts, premises=tuple(premises))


def premises_of(*models: Model) -> list[str]:
    """What a verdict on these models takes for granted, as phrases for its own line."""
    premises: list[str] = []
    for model in models:
        if isinstance(model, RulesWithPremises):
            premises += model.premises
        if any(map(may_be_in_floats, model.schema.computed)):
            premises.append("with arithmetic taken as exact")
    return list(dict.fromkeys(premises))
