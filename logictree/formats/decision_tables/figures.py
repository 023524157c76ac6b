"""The figures that a written table shows beside its rules."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Figures(NamedTuple):
    """What was counted under each rule of a model."""

    lines: Sequence[Mapping[str, Any]]
    """The lines of `rule_table`: one for each rule in order, then any whose `id` is None."""
    from_training: bool
    """Whether the rows are those that a tree was learned from, and not a table given later."""
