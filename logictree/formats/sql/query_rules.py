"""Two models made fit to compare. This imports no parser unless one of them came from SQL."""

from logictree.formats.queries import QueryRules
from logictree.model.tree import Model


def comparable(a: Model, b: Model, keep_case: bool = False) -> tuple[Model, Model]:
    """The two models, with one that came from SQL read again over all that the other accepts."""
    if not isinstance(b, QueryRules):
        return comparable(b, a, keep_case)[::-1] if isinstance(a, QueryRules) else (a, b)
    from logictree.formats.sql import beside

    if isinstance(a, QueryRules):
        return beside.beside_each_other(a, b)
    return a, beside.beside_model(b, a.schema, keep_case)
