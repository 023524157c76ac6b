"""Rules that came from SQL. This imports no parser, so any module may ask whether a model did."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from logictree.formats.premises import RulesWithPremises
from logictree.model.tree import Model

if TYPE_CHECKING:
    from logictree.formats.sql.case import Case


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QueryRules(RulesWithPremises):
    """The rules of a CASE, which declares nothing, and so can be read over another's domain."""

    case: "Case"


def comparable(a: Model, b: Model, keep_case: bool = False) -> tuple[Model, Model]:
    """The two models, with one that came from SQL read again over all that the other accepts."""
    if not isinstance(b, QueryRules):
        return comparable(b, a, keep_case)[::-1] if isinstance(a, QueryRules) else (a, b)
    from logictree.formats.sql import beside

    if isinstance(a, QueryRules):
        return beside.beside_each_other(a, b)
    return a, beside.beside_model(b, a.schema, keep_case)
