"""Proofs about models: equivalent, diff, check, verify and explain."""

from logictree.logic.align import Alignment, aligned
from logictree.logic.check import MAX_FINDINGS, check_model
from logictree.logic.diff import models_agree
from logictree.logic.engine.deadline import TIME_LIMIT
from logictree.logic.findings import CheckReport
from logictree.model.errors import note, require_number
from logictree.model.tree import Model, require_model


def equivalent(a: Model, b: Model, *, time_limit: float = TIME_LIMIT) -> bool:
    require_number("time_limit", time_limit, least=0)
    return models_agree(_aligned(a, b), time_limit)


def check(
    rules: Model, *, max_findings: int = MAX_FINDINGS, time_limit: float = TIME_LIMIT
) -> CheckReport:
    return check_model(require_model(rules), max_findings, time_limit)


def _aligned(a: Model, b: Model) -> Alignment:
    alignment = aligned(require_model(a), require_model(b))
    for message in alignment.notes:
        note(message)
    return alignment
