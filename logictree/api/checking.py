"""The gaps, conflicts and dead rules of a model."""

import sys
from dataclasses import replace

from logictree.audit.check.findings import CheckReport as CheckReport
from logictree.audit.check.search import MAX_FINDINGS as MAX_FINDINGS
from logictree.audit.check.search import check_model
from logictree.formats.decision_tables.table import TableRules
from logictree.formats.premises import premises_of
from logictree.model.tree import Model, require_model
from logictree.runtime.budget import TIME_LIMIT, Budget
from logictree.runtime.errors import checked_seconds, require_number


def check(
    rules: Model, *, max_findings: int = MAX_FINDINGS, time_limit: float = TIME_LIMIT
) -> CheckReport:
    """The gaps, conflicts and dead rules of a rule set, or the leaves of a tree with no answer.

    The report is true if there are none. Its `gaps` and `conflicts` each have an `example` row.

    >>> import logictree as lt
    >>> lt.check(lt.parse_rules("if age <= 17 then child\\nif age >= 18 then adult"))
    Gap: no rule matches 17 < age < 18
      for example age = 17.9
    Found 1 gap, 0 conflicts, 0 dead rules.

    Args:
        max_findings: The most gaps to list, and the most conflicts.
        time_limit: The most seconds to spend. What was found by then is still reported.
    """
    require_number("max_findings", max_findings, least=1, whole=True)
    rules = require_model(rules)
    most = min(int(max_findings), sys.maxsize - 1)
    with Budget(checked_seconds(time_limit), task="Checking the rules").shown() as budget:
        if isinstance(rules, TableRules):
            from logictree.formats.decision_tables.check import check_table

            return check_table(rules, most, budget)
        return replace(check_model(rules, most, budget), provisos=tuple(premises_of(rules)))
