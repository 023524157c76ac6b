"""A sheet's columns before their cells are parsed, and what a cell looks like at a glance.

A sheet may open with a column of labels. It numbers the rules, marks the rows of `DECLARATIONS`,
and marks the default output with `else`. A row labelled `note: ...` is passed over.
Its header may give the hit policy.
"""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, Literal, TypeAlias

from logictree.formats.decision_tables.cells import ANY_MARKS, read_value
from logictree.formats.decision_tables.table import Column, QuotingError
from logictree.model.reading import TRUTH_WORDS
from logictree.model.spellings import loose, tidy
from logictree.model.values import name_text, plain_text
from logictree.runtime.errors import ModelError
from logictree.tables.layout.header import Record

DECLARATIONS = ("type", "values", "default", "read with", "computed", "positive")
NOTE, OUTPUT, ELSE = "note", "output", "else"
HIT_HEADER = re.compile(r"hit(?: policy)? ?: ?(.*)", re.IGNORECASE)
HIT_LETTERS = {"U": "unique", "A": "any", "F": "first", "P": "priority", "C": "collect"}
HIT_LETTERS |= {"R": "rule order", "O": "output order"}
HIT_LETTERS |= {"C<": "min", "C>": "max", "C+": "sum", "C#": "count"}
REMARKS = re.compile(
    r"(?:comment|note|remark|description|annotation|(?P<own>rule[ _]name|m(?:in|ax)term))s?",
    re.IGNORECASE,
)
TICKS = frozenset(["✓", "✔", "✔\ufe0f", "✅", "☑", "☑\ufe0f", "√", "●", "•", r"$\checkmark$"])
CROSSES = frozenset(["✗", "✘", "❌", "✖", "✖\ufe0f"])

_NUMBERING = re.compile(
    r"#|id|(?:rules?|row|tc|(?:test ?)?case|test)(?:[ _]?(?:#|id|no\.?|number))?"
    r"|(?:s[lr]?\.? ?)?n[or]\.?|unnamed: 0|"
)
_MINTERM_HEADERS = ("m", "minterm", "index", "dec", "decimal")
_GUARDED = re.compile(r"^'(?=\s*[=+\-@])")

Span = tuple[int, int, int]
"""Cells that are merged across: their row, and their first and last column."""
Look = Literal["any", "truth", "mark", "number", "test", "text"]
Lines: TypeAlias = Sequence[Sequence[str]]
"""For each of some inputs or outputs, the text of its cell in each rule."""


@lru_cache(maxsize=4096, typed=True)
def cell_text(cell: Any) -> str:
    """A cell's text, without the apostrophe that keeps a spreadsheet from running it."""
    return _GUARDED.sub("", tidy(plain_text(cell)))


def row_texts(row: Record) -> list[str]:
    return list(map(cell_text, row.cells))


@lru_cache(maxsize=4096)
def look_of(text: str) -> Look:
    """What a cell seems to hold. A date or a time counts as a number.

    >>> [look_of(text) for text in ("-", "Yes", "X", "$1,500", "(2..10]", "10% off")]
    ['any', 'truth', 'mark', 'number', 'test', 'text']
    """
    if text in ANY_MARKS:
        return "any"
    if text in ("x", "X"):
        return "mark"
    if text in TICKS or text in CROSSES or (text.isalpha() and text.lower() in TRUTH_WORDS):
        return "truth"
    if re.fullmatch(r"(?:[<>≤≥≠]|!=)=? ?\W?\d.*|[\[(\]].*\.\..*|not ?\(.*\)", text):
        return "test"
    return "number" if re.fullmatch(r"[\W_]*\d[\W\d_]*", text) else "text"


def is_any(text: str) -> bool:
    """Whether an input's cell may stand for any value, as a dash or an X does."""
    return look_of(text) in ("any", "mark")


def plain_values(texts: Iterable[str]) -> set[str]:
    """The texts, without those that may stand for any value."""
    return {text for text in set(texts) if not is_any(text)}


def are_distinct(inputs: Lines) -> bool:
    """Whether there are inputs, and no two rules have the same cells for them."""
    rules = list(zip(*inputs, strict=True))
    return len(set(rules)) == len(rules) > 0


def has_every_combination(inputs: Lines) -> bool:
    """Whether each combination of the inputs' values, of which each has several, has one rule."""
    values = list(map(plain_values, inputs))
    rules = [
        [every if is_any(text) else [text] for every, text in zip(values, rule, strict=True)]
        for rule in zip(*inputs, strict=True)
    ]
    total = math.prod(map(len, values))
    if min(map(len, values)) < 2 or sum(math.prod(map(len, rule)) for rule in rules) != total:
        return False
    # With so many, it is no accident that the rules add up, and listing them would take long.
    return total > 10_000 or len({each for rule in rules for each in product(*rule)}) == total


@dataclass(frozen=True, eq=False)
class SheetColumn:
    place: int
    """Where it stands, from 0."""
    header: str
    cells: Sequence[Any]
    """One for each rule: text, None, or a workbook's own number, boolean, date or time."""
    declared: Mapping[str, Record] = field(default_factory=dict)
    """Its filled cells in the rows of declarations and of `else`, each alone in a record."""
    is_output: bool = False
    """Whether the sheet's layout says so."""
    implied: Column | None = None
    """The declaration that its layout stands for, as a truth table's stands for booleans."""
    is_band: bool = False

    @cached_property
    def name(self) -> str:
        """The header, which is in double quotes if it could be read another way."""
        if not self._is_quoted:
            return self.header
        return str(read_value(self.header, lambda word, _: [word]))

    @cached_property
    def texts(self) -> list[str]:
        return list(map(cell_text, self.cells))

    @cached_property
    def looks(self) -> set[Look]:
        return set(map(look_of, set(self.texts)))

    @property
    def type(self) -> str:
        return loose(self.declaration("type"))

    @property
    def is_declared(self) -> bool:
        """Whether the sheet gives its type or its values, so that its cells are not doubted."""
        return "type" in self.declared or "values" in self.declared

    @property
    def is_settled(self) -> bool:
        """Whether it has a quoted name or a type, so that a name such as `min_x` is only a name."""
        return self._is_quoted or "type" in self.declared

    @property
    def _is_quoted(self) -> bool:
        return len(self.header) > 1 and self.header[0] == self.header[-1] == '"'

    def declaration(self, label: str) -> str:
        return cell_text(self.declared[label].cells[0]) if label in self.declared else ""


@dataclass(frozen=True)
class Sheet:
    """A table with a rule to each row, whatever the layout that it came in."""

    columns: Sequence[SheetColumn]
    numbers: Sequence[int]
    """Each rule's number: its row in the file, or its place among rules in columns."""
    hit: str | None
    has_else: bool
    unit: str


def labelled_sheet(records: Sequence[Record], outputs: Collection[int], unit: str) -> Sheet:
    """The columns under a header, with any column of labels read and taken out."""
    header, *body = records
    names = row_texts(header)
    places = [
        at for at, name in enumerate(names) if name or any(cell_text(r.cells[at]) for r in body)
    ]
    first = next((at for at in places if HIT_HEADER.fullmatch(names[at])), places[0])
    labels = [cell_text(row.cells[first]) for row in body]
    others = [at for at in places if at != first]
    hit, is_labelled = _corner(names[first], labels, [names[at] for at in others])
    is_labelled = is_labelled or _is_minterm_index_column(labels, body, others)
    marked: dict[str, Record] = {}
    rules = []
    for label, row in zip(map(loose, labels), body, strict=True):
        if is_labelled and label.startswith(f"{NOTE}:"):
            continue
        if not is_labelled or label not in (*DECLARATIONS, ELSE):
            rules.append(row)
        elif marked.setdefault(label, row) is not row:
            raise ModelError(f"{unit}s {marked[label].line} and {row.line} are both `{label}`.")

    def column(at: int) -> SheetColumn:
        declared = {
            label: Record(row.line, [row.cells[at]])
            for label, row in marked.items()
            if cell_text(row.cells[at])
        }
        return SheetColumn(at, names[at], [row.cells[at] for row in rules], declared, at in outputs)

    columns = list(map(column, others if is_labelled else places))
    return Sheet(columns, [row.line for row in rules], hit, ELSE in marked, unit)


def _is_minterm_index_column(
    labels: Sequence[str], body: Sequence[Record], others: Sequence[int]
) -> bool:
    """Whether each label is the number that the bits after it spell, with an output after those."""
    width = (len(labels) - 1).bit_length()
    return 1 < width < len(others) and all(
        label.removeprefix("m") == str(number)
        and "".join(cell_text(row.cells[at]) for at in others[:width]) == f"{number:0{width}b}"
        for number, (label, row) in enumerate(zip(labels, body, strict=True))
    )


def _corner(corner: str, labels: Sequence[str], names: Sequence[str]) -> tuple[str | None, bool]:
    """The hit policy that the first header names, and whether its column labels the rows."""
    if named := HIT_HEADER.fullmatch(corner):
        return HIT_LETTERS.get(named[1].upper(), named[1].lower()), True
    labels = [label for label in labels if loose(label) not in (*DECLARATIONS, ELSE)]
    digits = [re.fullmatch(r"([A-Za-z _#-]*)(\d{1,9})\.?", label) for label in labels]
    numbers = [int(each[2]) for each in digits if each]
    if len(names) < 2 or len(set(numbers)) < len(labels):
        return None, False
    counts_up = numbers in (list(range(len(labels))), list(range(1, len(labels) + 1)))
    # Beside B and C, an A is one more variable.
    is_variable = all(len(name) == 1 and name.isupper() for name in names)
    if corner in HIT_LETTERS and counts_up and 0 not in numbers and not is_variable:
        return HIT_LETTERS[corner], True
    if corner.lower() in _MINTERM_HEADERS:
        return None, numbers == list(range(len(labels))) and len(labels) > 3
    if corner.lower() in ("id", "") and not counts_up:
        if all(each and each[1].strip().lower() in ("r", "rule") for each in digits):
            return None, True
        if corner:
            raise QuotingError(
                f"its first column, {name_text(corner)}, may number the rules or be an input.",
                "Head it `rule` or, for an input, put its name in double quotes.",
            )
        return None, False
    return None, bool(_NUMBERING.fullmatch(corner.lower()))
