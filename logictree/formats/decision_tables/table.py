"""A decision table as it is written, whether in a sheet or in DMN."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeAlias

from logictree.model.reading import Reading
from logictree.model.rules import RuleSet
from logictree.model.values import Value, name_text
from logictree.runtime.errors import ModelError
from logictree.runtime.phrases import Option, Phrase

if TYPE_CHECKING:
    from logictree.formats.decision_tables.feel import Computation

SINGLE_HITS = ("unique", "any", "first", "priority")
AGGREGATIONS = ("min", "max", "sum", "count")
RULES_SHEET, SUMMARY_SHEET = "Rules", "Summary"
"""The sheets of an exported workbook. The second only reports on the first."""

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
    computation: "Computation | None" = None
    """How this input is computed from others. If its name is that text, it has none of its own."""
    operands: "tuple[Column, ...]" = ()
    """What the file declares about those others, apart from any columns that test them."""
    is_lowered: bool = False
    """Whether its cells test this input's text in lower case."""
    positive: Value | None = None
    """The class of an output that scores and monotone claims are about."""


class Row(NamedTuple):
    number: int
    """The row of the sheet, or the place of the rule in a DMN table, counted from 1."""
    cells: tuple[Cell, ...]
    outputs: tuple[Value | None, ...]
    comment: str = ""
    dont_cares: tuple[int, ...] = ()
    """The places of the outputs for which any value will do. They hold None."""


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
    unit: str = "row"
    """What messages call a rule: "row" or, where the rules stand in columns, "rule"."""

    @property
    def has_default(self) -> bool:
        return any(output.default is not None for output in self.outputs)

    def place(self, column: Column, row: Row | None) -> str:
        return cell_place(self.name, column.name, row and row.number, self.unit)

    def fault(self, column: Column, row: Row | None, cause: str, remedy: str = "") -> ModelError:
        return ModelError(self.place(column, row) + cause, remedy)


def cell_place(table: str, column: str, number: int | None, unit: str = "row") -> str:
    """The words that open an error about a cell.

    >>> cell_place("fees", "age", 3), cell_place("", "age", 3, "rule")
    ('in table fees, row 3, column age: ', 'in rule 3, row age: ')
    """
    places = [f"table {name_text(table)}"] if table else []
    if number is not None:
        places.append(f"{unit} {number}")
    places.append(f"{'column' if unit == 'row' else 'row'} {name_text(column)}")
    return f"in {', '.join(places)}: "


class QuotingError(ModelError):
    """A fault that double quotes can settle, which a CSV file spells in a way of its own."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TableRules(RuleSet):
    """The rules for one output of a table, which `check` reports on in the table's own terms."""

    remedies: ClassVar = (
        Phrase(
            "Narrow one of the two rows, or let the first that matches win, with {}.",
            Option("hit", "first"),
        ),
        "Add a row; check lists those that are missing.",
    )
    """What to do about a conflict, and about a gap."""

    table: DecisionTable
    closed: tuple[str, ...] = ()
    """The inputs that declare no values, and are taken to have just those that cells mention."""
    unstated_blanks: tuple[str, ...] = ()
    """The inputs that take a blank only because `-` or a default output matches anything."""
