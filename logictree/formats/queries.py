"""Rules that came from SQL. This imports no parser, so any module may ask whether a model did."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from logictree.model.rules import RuleSet

if TYPE_CHECKING:
    from logictree.formats.sql.case import Case


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QueryRules(RuleSet):
    """The rules of a CASE, which declares nothing, and so can be read over another's domain."""

    case: "Case"
