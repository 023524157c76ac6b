"""How a CASE uses its columns, and the attributes that this calls for.

SQL declares no domains. A column takes any value of its kind, and NULL.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, time
from itertools import product
from typing import Any

from logictree.formats.sql.calculations import Calculation, constant_of, parts_of
from logictree.formats.sql.operands import Operand
from logictree.formats.sql.predicates import Atom, Truth
from logictree.formats.sql.script import Node, Script, spelt, unreadable
from logictree.formats.sql.selects import Names
from logictree.model.computed import shared_kinds
from logictree.model.condition import Condition, anything
from logictree.model.expression import COMPARISONS, TEXT_TESTS
from logictree.model.reading import Reading
from logictree.model.scales import SCALES
from logictree.model.schema import Attribute
from logictree.model.values import Category, plain_text

TRUTHS = {"0", "1", "true", "false"}
_ANSWERS = ({"no", "yes"}, {"f", "t"})
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_MOST_CASED_LETTERS = 8
_UNKNOWN = anything(Attribute("", "category", open=True, nullable=True))


@dataclass
class Uses:
    """All that a CASE does with one column."""

    column: Node
    atoms: list[Atom] = field(default_factory=list)
    """Its tests against constants."""
    kinds: set[str] = field(default_factory=set)
    """The kinds that casts, arithmetic and patterns show it to have."""
    guarded_kind: str = ""
    """The kind that the opening WHENs of our own SQL hold it to."""
    is_ordered: bool = False
    """Whether it is subtracted from another column, or put in order with one."""
    may_round: bool = False
    """Whether it is in a test whose arithmetic an engine may do in floats."""
    folds_case: dict[bool, Node] = field(default_factory=dict)
    """If it is text: a computed test that ignores its letter case, and one that does not."""
    computed_trims: set[bool] = field(default_factory=set)
    """If it is text: whether each computed test of it ignores its padding."""
    sees_time: Node | None = None
    """If it is a date: a test whose answer a time of day would change."""

    @property
    def words(self) -> Iterator[tuple[Operand, str]]:
        """Each text that it is tested for, with the functions around the column there."""
        for atom in self.atoms:
            yield from ((atom.subject, each) for each in atom.values if isinstance(each, str))

    @property
    def trims(self) -> set[bool]:
        """Whether each test of its text ignores its padding."""
        return self.computed_trims | {subject.trims for subject, _ in self.words}


class Survey:
    """Stands in for the columns on a first reading of a CASE, and records their uses."""

    is_survey = True

    def __init__(self, names: Names, script: Script) -> None:
        self._names, self._script = names, script
        self.uses: dict[str, Uses] = {}
        self.pairs: list[tuple[str, str]] = []
        """Columns that must be of one kind."""

    def of(self, column: Node) -> Uses:
        name = self._names.of(column)
        return self.uses.get(name) or self.uses.setdefault(name, Uses(column))

    def passing(self, atom: Atom) -> Condition:
        """Record a test of a column against constants. The condition returned means nothing."""
        uses = self.of(atom.subject.column)
        uses.atoms.append(atom)
        uses.kinds.add(atom.subject.kind)
        if atom.values and atom.sign not in ("<", ">=") and not atom.subject.drops_time:
            uses.sees_time = uses.sees_time or atom.node
        return _UNKNOWN

    def computed(self, node: Node, test: Calculation) -> Truth:
        """Record a test that needs a computed attribute. The truth returned means nothing."""
        parts = list(parts_of(test))
        calculations = [part for part in parts if isinstance(part, Calculation)]
        for part in calculations:
            self._record_calculation(node, part)
        operators = {part.operator for part in calculations}
        columns = [part for part in parts if isinstance(part, Operand) and part.column]
        is_exact = all(
            each.is_decimal or self.of(each.column).guarded_kind == "integer" for each in columns
        )
        has_dates = any(each.kind == "date" for each in columns)
        if "/" in operators or (operators & {"+", "-", "*"} and not (is_exact or has_dates)):
            for each in columns:
                self.of(each.column).may_round = True
        return Truth(_UNKNOWN, _UNKNOWN, False)

    def _record_calculation(self, node: Node, part: Calculation) -> None:
        columns = [each for each in part.operands if isinstance(each, Operand) and each.column]
        is_pair = len(columns) == 2 and part.operator in (*COMPARISONS, "-")
        if is_pair:
            first, second = (self._names.of(each.column) for each in columns)
            self.pairs.append((first, second))
        if is_pair and part.operator == "=":
            self._require_like_sides(node, *columns)
        for subject in columns:
            uses = self.of(subject.column)
            uses.kinds.add(subject.kind)
            if not subject.drops_time:
                uses.sees_time = uses.sees_time or node
            if part.operator in TEXT_TESTS or (subject.steps and part.operator == "="):
                uses.kinds.add("category")
            elif any(isinstance(constant_of(each), date) for each in part.operands):
                uses.kinds.add("date")
            elif not is_pair:
                uses.kinds.add(subject.kind or "number")
            elif part.operator != "=":
                uses.is_ordered = True
            sought = constant_of(part.operands[-1])
            if (is_pair and part.operator == "=") or _has_case(sought):
                uses.folds_case.setdefault(subject.folds_case, node)
            if (is_pair and part.operator == "=") or isinstance(sought, str):
                uses.computed_trims.add(subject.trims)

    def _require_like_sides(self, node: Node, first: Operand, second: Operand) -> None:
        if first.applied("Aa") != second.applied("Aa"):
            raise unreadable(node, "changes the letter case of its two sides differently")
        if first.trims != second.trims:
            raise unreadable(node, "trims only one of its two sides")
        starts = [each.column.this.meta.get("start") for each in (first, second) if each.column]
        quoted = [at is not None and self._script.text[at] == '"' for at in starts]
        if quoted == [False, True] and self._script.engine in ("", "sqlite"):
            word = spelt(second.column).strip('"')
            raise unreadable(
                node,
                "has double quotes, which hold a column's name in most engines but text in some",
                f"Put text in single quotes, '{word}'. For the column, quote both sides.",
            )

    def kinds(self, given: Mapping[str, str]) -> dict[str, str]:
        """Each column's kind: as `given`, or as its uses show, or as a column beside it has."""
        evident = {name: given.get(name) or _evident_kind(uses) for name, uses in self.uses.items()}
        known = {name: kind.replace("integer", "number") for name, kind in evident.items() if kind}
        ordered = [name for name, uses in self.uses.items() if uses.is_ordered]
        shared = shared_kinds(known, self.pairs, ordered)
        return {name: kind or shared.get(name, "category") for name, kind in evident.items()}


def _evident_kind(uses: Uses) -> str:
    """The kind that a column's own uses show it to have; empty if they show none."""
    if kind := uses.guarded_kind or max(uses.kinds, default=""):
        return kind.replace("day", "date")
    values = [value for atom in uses.atoms for value in atom.values]
    types = set(map(type, values))
    is_flag = bool in types or (
        types == {int, str} and any(atom.subject.collation == "NOCASE" for atom in uses.atoms)
    )
    if is_flag and set(map(plain_text, values)) <= TRUTHS:
        return "boolean"
    if types and types <= {int, float}:
        return "number"
    is_day = all(
        _ISO_DATE.fullmatch(word) and not (subject.steps or subject.collation)
        for subject, word in uses.words
    )
    if types & {date, time} or is_day or any(atom.sign != "=" for atom in uses.atoms):
        for kind in ("date", "time") if values else ():
            with suppress(ValueError):
                for value in values:
                    SCALES[kind].read(plain_text(value))
                return kind
    return "category" if values else ""


def inferred_attribute(name: str, kind: Any, uses: Uses, engine: str) -> Attribute:
    """The widest attribute of a kind, which `predict` reads as an engine would."""
    if kind != "category":
        may_round = kind in ("number", "integer") and uses.may_round
        reading = Reading(
            dates_only=kind == "date" and sees_time(uses),
            floats=may_round and engine == "sqlite",
            maybe_floats=may_round and engine != "sqlite",
        )
        return Attribute(name, kind, nullable=True, reading=reading)
    attribute = with_literals(Attribute(name, kind, open=True, nullable=True), uses.atoms)
    exact = {word for subject, word in uses.words if _has_case(word) and not subject.folds_case}
    folded = {
        word.lower() for subject, word in uses.words if _has_case(word) and subject.folds_case
    }
    reading = Reading(verbatim=uses.trims == {False}, unpadded_only=len(uses.trims) > 1)
    if not (folded or True in uses.folds_case):
        keep_case = bool(exact or uses.folds_case)
        return replace(attribute, reading=replace(reading, keep_case=keep_case))
    # In any other letter case, a cell is read as no value that has a twin.
    twins = [word.swapcase() for word in exact]
    both = [word for word in exact if word.lower() in folded]
    if False in uses.folds_case or any(len(word) > _MOST_CASED_LETTERS for word in both):
        cause = "is compared both letter for letter and in any letter case"
        raise unreadable(uses.column, cause, "Put it in LOWER everywhere, or nowhere.")
    for word in both:
        twins += map("".join, product(*({each.lower(), each.upper()} for each in word)))
    return replace(attribute, values=(*attribute.values, *twins), reading=reading)


def sees_time(uses: Uses) -> bool:
    """Whether a column of dates would get another answer, or none, with a time of day."""
    return uses.sees_time is not None or uses.guarded_kind == "day"


def _has_case(value: object) -> bool:
    return isinstance(value, str) and value.lower() != value.upper()


def other_spellings(all_uses: Sequence[Uses]) -> list[str]:
    """The words that are tested for, also in each letter case or padding that a test ignores."""
    words = [pair for uses in all_uses for pair in uses.words]
    spellings = dict.fromkeys(word for _, word in words)
    for subject, word in words:
        if subject.folds_case:
            cases = word.lower(), word.upper(), word.capitalize(), word.capitalize().swapcase()
            spellings |= dict.fromkeys(cases)
    is_computed = any(uses.computed_trims for uses in all_uses)  # Proofs then cover no padding.
    if any(subject.trims for subject, _ in words) and not is_computed:
        spellings |= dict.fromkeys([f" {word}" for word in spellings])
    return list(spellings)


def with_literals(attribute: Attribute, atoms: Sequence[Atom]) -> Attribute:
    """The attribute with a new value, if it is open, for each literal that matches none yet."""
    if not attribute.open:
        return attribute
    by_subject = defaultdict(list)
    for atom in atoms:
        by_subject[atom.subject._replace(column=None, value=None)].append(atom)
    added: dict[str, Category] = {}
    # A literal that is compared as it is comes first, since it gives the spelling.
    for subject in sorted(by_subject, key=lambda each: (each.folds_case, len(each.steps))):
        seen = {subject.key(subject.applied(each)) for each in (*attribute.values, *added.values())}
        for atom in by_subject[subject]:
            if atom.sign != "=":
                cuts = [math.floor(each) for each in atom.values if type(each) in (int, float)]
                added |= {str(at): at for cut in cuts for at in (cut - 1, cut, cut + 1)}
                continue
            for value in atom.values:
                if subject.key(value) not in seen and not _is_alias(value, subject, attribute):
                    seen.add(subject.key(value))
                    category = value if isinstance(value, str | int) else plain_text(value)
                    added.setdefault(plain_text(value), category)
    return replace(attribute, values=(*attribute.values, *added.values()))


def _is_alias(literal: Any, subject: Operand, attribute: Attribute) -> bool:
    """Whether `predict` reads a literal as something else: 1.0 as 1, true as yes, or É as é."""
    # NOCASE knows only ASCII, so `to_sql` lists the usual cases of any other word.
    if subject.collation == "NOCASE" and not (
        str(literal).isascii() or attribute.reading.keep_case
    ):
        return any(str(value).lower() == str(literal).lower() for value in attribute.values)
    if literal in ("true", "false") and attribute.values:
        words = {str(value).lower() for value in attribute.values}
        return any(words <= pair for pair in _ANSWERS)
    whole = re.fullmatch(r"(-?[0-9]{1,18})\.0", literal) if isinstance(literal, str) else None
    return whole is not None and attribute.index_of(int(whole[1])) is not None
