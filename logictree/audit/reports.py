"""Wording that the results of check, diff, verify and explain share."""

from collections.abc import Iterable, Sequence

from logictree.model.condition import Condition
from logictree.model.formula import all_of
from logictree.model.values import Outcome, Row, row_text, value_text
from logictree.runtime.errors import counted
from logictree.runtime.phrases import Option, Phrase

MAX_PRINTED = 20


def example_text(row: Row, shown: Iterable[str]) -> str:
    """A row without the attributes that play no part."""
    return row_text({name: row[name] for name in shown})


def where_text(conditions: Iterable[Condition]) -> str:
    return str(all_of(conditions))


def outcome_text(outcome: Outcome | None) -> str:
    return "no answer" if outcome is None else value_text(outcome)


def listing(items: Sequence[object], noun: str, plural: str = "") -> list[str]:
    """The first items, and a count of the rest."""
    lines = [str(item) for item in items[:MAX_PRINTED]]
    if len(items) > MAX_PRINTED:
        rest = counted(len(items) - MAX_PRINTED, f"more {noun}", plural and f"more {plural}")
        lines.append(str(Phrase("... and {}, which {} lists.", rest, Option("to_dict()"))))
    return lines
