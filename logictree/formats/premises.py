"""Rules that match their source only if something is taken for granted."""

from logictree.model.floats import may_be_in_floats
from logictree.model.rules import RuleSet
from logictree.model.tree import Model


def premises_of(*models: Model) -> list[str]:
    """What a verdict on these models takes for granted, as phrases for its own line."""
    premises: list[str] = []
    for model in models:
        if isinstance(model, RuleSet):
            premises += model.premises
        if any(map(may_be_in_floats, model.schema.computed)):
            premises.append("with arithmetic taken as exact")
    return list(dict.fromkeys(premises))
