"""What a verdict on rules that came from SQL needs, beyond the rules."""

from logictree.formats.premises import RulesWithPremises
from logictree.formats.queries import QueryRules
from logictree.model.floats import is_in_floats
from logictree.model.tree import Model


def premises_of(*models: Model) -> list[str]:
    """What a verdict on these models takes for granted, as phrases for its own line."""
    premises = []
    for model in models:
        if isinstance(model, RulesWithPremises):
            premises += model.premises
        if any(map(is_in_floats, model.schema.computed)):
            premises.append("with arithmetic taken as exact")
    return list(dict.fromkeys(premises))


def comparable(a: Model, b: Model, keep_case: bool = False) -> tuple[Model, Model]:
    """The two models, with one that came from SQL read again over all that the other accepts."""
    if not isinstance(b, QueryRules):
        return comparable(b, a, keep_case)[::-1] if isinstance(a, QueryRules) else (a, b)
    from logictree.formats.sql import beside

    if isinstance(a, QueryRules):
        return beside.beside_each_other(a, b)
    return a, beside.beside_model(b, a.schema, keep_case)
