"""A decision table as it is written, whether in a sheet or in DMN."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeAlias

from logictree.model.reading import Reading
from logictree.model.rules import Rule, RuleSet
from logictree.model.values import Value, name_text
from logictree.runtime.errors import ModelError

SINGLE_HITS = ("unique", "any", "first", "priority")
AGGREGATIONS = ("min", "max", "sum", "count")

Test: TypeAlias = tuple[tuple[str, Value | None], ...]
"""Comparisons that must all hold, such as `((">", 2), ("<=", 10))`. None is null."""


class Cell(NamedTuple):
    """Matches where one of its tests holds or, if `negated`, where all of them fail."""

    text: str
    tests: tuple[Test, ...] = ()
    negated: bool = False
    others: bool = False
    """Whether a list of declared values ends in `...`, for any other."""

    @property
    def values(self) -> list[Value]:
        """The values that it mentions, other than null."""
        return [value for test in self.tests for _, value in test if value is not None]

    @property
    def names_null(self) -> bool:
        return any(value is None for test in self.tests for _, value in test)

    @property
    def compares(self) -> bool:
        """Whether some test needs the values to have an order."""
        return any(sign not in ("=", "!=") for test in self.tests for sign, _ in test)


ANY = Cell("-", negated=True)


@dataclass(frozen=True)
class Column:
    """An input or an output, with whatever the table declares about it."""

    name: str
    kind: str = ""
    """An attribute's kind, or `ordered` for categories that are listed from the least up."""
    values: Cell | None = None
    """The allowed values. An output's come in the order of their priority."""
    may_be_null: bool = False
    """Whether `values` leaves open that an input is null, as those of a DMN type do."""
    default: Value | None = None
    """What an input's blanks are read as, or what an output is where no row matches."""
    reading: Reading = field(default_factory=Reading)
    source: "tuple[DecisionTable, int] | None" = None
    """The table that computes this input, and which of its outputs it is."""


class Row(NamedTuple):
    number: int
    """The row of the sheet, or the place of the rule in a DMN table, counted from 1."""
    cells: tuple[Cell, ...]
    outputs: tuple[Value | None, ...]
    comment: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class DecisionTable:
    name: str
    """The decision's name in DMN; a sheet has none."""
    hit: str
    """One of `SINGLE_HITS` or, for DMN's collect, of `AGGREGATIONS`."""
    inputs: Sequence[Column]
    outputs: Sequence[Column]
    rows: Sequence[Row]
    annotations: Mapping[str, Sequence[Value | None]] = field(default_factory=dict)
    """Further columns to write, which loading passes over. Each has a value for each row, and
    then one for the default output, if there is one."""

    @property
    def has_default(self) -> bool:
        return any(output.default is not None for output in self.outputs)

    def fault(self, column: Column, row: Row | None, cause: str) -> ModelError:
        return cell_fault(self.name, column.name, row and row.number, cause)


def cell_fault(table: str, column: str, row: int | None, cause: str) -> ModelError:
    """An error that says where in a table its cause is."""
    places = [f"table {name_text(table)}"] * bool(table) + [f"row {row}"] * (row is not None)
    return ModelError(f"in {', '.join([*places, f'column {name_text(column)}'])}: {cause}")


class RowRule(Rule):
    """A rule whose `line` is the number of its row."""

    _unit: ClassVar[str] = "row"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TableRules(RuleSet):
    """The rules for one output of a table, which `check` reports on in the table's own terms."""

    remedies: ClassVar = (
        "Narrow one of the two rows, or let the first that matches win, with --hit first.",
        "Add a row; check lists those that are missing.",
    )
    """What to do about a conflict, and about a gap."""

    table: DecisionTable
    closed: tuple[str, ...] = ()
    """The inputs that declare no values, and are taken to have just those that cells mention."""
