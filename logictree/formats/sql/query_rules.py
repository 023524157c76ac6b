"""Rules that came from SQL, and how they are compared with another model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from logictree.model.rules import RuleSet
from logictree.model.tree import Model

if TYPE_CHECKING:
    from logictree.formats.sql.case import Case


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QueryRules(RuleSet):
    """The rules of a CASE, which declares nothing, and so can be read over another's domain."""

    case: "Case"
    premises: tuple[str, ...] = ()


def premises_of(*models: Model) -> list[str]:
    """What a verdict on these models takes for granted, as phrases for its own line."""
    queries = [model for model in models if isinstance(model, QueryRules)]
    return list(dict.fromkeys(premise for query in queries for premise in query.premises))


def comparable(a: Model, b: Model, keep_case: bool = False) -> tuple[Model, Model]:
    """The two models, with one that came from SQL read again over all that the other accepts."""
    if not isinstance(b, QueryRules):
        return comparable(b, a, keep_case)[::-1] if isinstance(a, QueryRules) else (a, b)
    from logictree.formats.sql import beside

    if isinstance(a, QueryRules):
        return beside.beside_each_other(a, b)
    return a, beside.beside_model(b, a.schema, keep_case)
