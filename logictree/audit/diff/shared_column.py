"""The cells of one column over which two models are compared.

They are the values that either model declares. A blank, an unseen value, a marker or another
spelling joins them if the two models, taken together, read it unlike any of those. Otherwise it
is already covered, as a blank is by the default that both models give it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from logictree.audit.restating import CellReading, range_of, real_values
from logictree.logic.core.compiled import conditions_of
from logictree.model.condition import Condition, anything, one_of
from logictree.model.reading import TRUTH_WORDS, Reading
from logictree.model.schema import Attribute, unused_name
from logictree.model.tree import Model
from logictree.model.values import Category, Value, distinct_categories, plain_text, value_text
from logictree.runtime.errors import ModelError
from logictree.runtime.phrases import Option, Phrase, Text


class Side(NamedTuple):
    """What one of the two models makes of a column."""

    reading: CellReading
    is_needed: bool
    """Whether the model reads the column at all."""
    borrows: bool
    """Whether it leaves the column undeclared, and so takes the other model's declaration."""

    @property
    def attribute(self) -> Attribute:
        return self.reading.attribute


class SharedColumn:
    """A column that one or both of two models have. `domain` holds the cells to compare."""

    def __init__(
        self, name: str, models: Iterable[tuple[Model, bool]], keep_case: bool = False
    ) -> None:
        """Each model comes with whether it needs the column."""
        self.sides = _sides(name, list(models), keep_case)
        """Each model that has the column, by its position: 0 or 1."""
        self._lenders = [side for side in self.sides.values() if not side.borrows]
        self._readers = [side for side in self.sides.values() if side.is_needed]
        first = self._lenders[0].attribute
        if all(_reads_as(side, first) for side in self.sides.values()):
            self.domain = real_values(first)
            return
        defaults = {side.attribute.default for side in self._lenders} - {None}
        self._default = defaults.pop() if len(defaults) == 1 else None
        common = replace(first, reading=self._reading(), default=None)
        domain = self._numbers(common) if first.is_ordered else self._categories(common)
        self.domain = replace(domain, attribute=replace(domain.attribute, default=self._default))

    @property
    def attribute(self) -> Attribute:
        return self.domain.attribute

    @property
    def assumes_spelling(self) -> bool:
        """Whether only the models' own spellings are compared, as one is code that minds case."""
        exact = [side for side in self._readers if side.reading.keep_case]
        is_one_sided = len(exact) == 1 and len(self._readers) == 2
        return is_one_sided and not exact[0].attribute.declared

    def lacking_blanks(self) -> list[int]:
        """The positions of the models that refuse a compared blank for want of a declaration."""
        return [
            at
            for at, side in self.sides.items()
            if side.is_needed and not side.attribute.declared
            if self.domain.missing and side.reading.point(None) is None
        ]

    def read_as(self, cell: Value | None) -> str:
        """A key that is equal for two cells just if each model reads them alike."""
        return repr([side.reading.point(cell) for side in self._readers])

    def _is_accepted(self, cell: Value | None) -> bool:
        return any(side.reading.point(cell) is not None for side in self._lenders)

    def _needs_comparing(self, cell: Value | None) -> bool:
        """Whether a model accepts a blank or an unseen cell that no shared default covers."""
        if not (self._readers and self._is_accepted(cell)):
            return False
        if self._default is None or any(side.reading.point(cell) is None for side in self._readers):
            return True
        return self.read_as(cell) != self.read_as(self._default)

    def _has_blank(self) -> bool:
        is_declared = any(side.attribute.nullable for side in (*self._lenders, *self._readers))
        return is_declared or self._needs_comparing(None)

    def _reading(self) -> Reading:
        """The settings that a table is read with. Each model then applies its own markers."""
        sides = self._readers or self._lenders
        settings: dict[str, Any] = {}
        for side in (*self._lenders, *sides):
            settings |= side.attribute.reading.settings()
        markers = [set(side.attribute.reading.missing) for side in sides]
        shared = set.intersection(*markers).union(*(word_markers(each.attribute) for each in sides))
        settings["missing"] = tuple(sorted(shared))
        settings["keep_case"] = any(side.reading.keep_case for side in sides)
        return Reading(**settings)

    def _numbers(self, common: Attribute) -> Condition:
        """The domain of an ordered column: the declared ranges, and any marker that one lacks."""
        lenders = [side.attribute for side in self._lenders]
        markers = [
            common.value_at(point)
            for side in self._readers
            for marker in side.attribute.blanks
            if marker not in common.blanks and self._is_accepted(marker)
            if (point := common.scale.point_of(marker)) is not None
        ]
        lows: list[Any] = [*(each.low for each in lenders), *markers]
        highs: list[Any] = [*(each.high for each in lenders), *markers]
        common = replace(
            common,
            low=None if None in lows else min(lows),
            high=None if None in highs else max(highs),
            nullable=self._has_blank(),
        )
        domain = one_of(common, markers)
        for lender in lenders:
            domain |= range_of(lender, common)
        return (domain & real_values(common)).with_missing(True)

    def _categories(self, common: Attribute) -> Condition:
        """The domain of a category: the declared values, and one cell for each other reading."""
        lenders = [side.attribute for side in self._lenders]
        values = [*distinct_categories([value for each in lenders for value in each.values])]
        is_open = any(each.open for each in lenders)
        if common.kind == "category" and len(self.sides) > 1 and self._readers:
            unseen = unused_name(
                "other", [value for each in self.sides.values() for value in each.attribute.values]
            )
            seen = set(map(self.read_as, values))
            is_open |= self._needs_comparing(unseen)
            if is_open:
                seen.add(self.read_as(unseen))
            for cell in self._undeclared_cells(values, common, is_open):
                if (key := self.read_as(cell)) not in seen:
                    seen.add(key)
                    values.append(cell)
        is_ranked = all(each.ranked and list(each.values) == values for each in lenders)
        common = replace(common, values=tuple(values), open=is_open, ranked=is_ranked)
        return anything(replace(common, nullable=self._has_blank()))

    def _undeclared_cells(
        self, declared: list[Category], common: Attribute, is_open: bool
    ) -> Iterator[Category]:
        """The undeclared cells that the models may read in a way of their own."""
        named = [value for side in self._readers if side.borrows for value in side.attribute.values]
        yield from named
        others: list[Category] = []
        for own in (side.attribute for side in self._readers):
            numbers = {str(each): each for each in own.blanks if isinstance(each, int)}
            lost = (text for text in own.reading.missing if text not in common.reading.missing)
            others += [numbers.get(text, text) for text in lost]
        # Models that list the same values, and mind case alike, read every spelling alike.
        spellings = {(side.attribute.values, side.reading.keep_case) for side in self._readers}
        are_spelt_alike = self.assumes_spelling or len(spellings) == 1
        for text in () if are_spelt_alike else (*declared, *named):
            if isinstance(text, str):
                others += [text.upper(), text.lower(), text.title(), text.swapcase()]
        yield from (cell for cell in others if is_open or self._is_accepted(cell))


def _reads_as(side: Side, attribute: Attribute) -> bool:
    """Whether a model reads every cell of a column just as an attribute says."""
    own = side.attribute
    if side.borrows or side.reading.keep_case != attribute.reading.keep_case:
        return False
    return own is attribute or (own == attribute and own.reading == attribute.reading)


def word_markers(attribute: Attribute) -> set[str]:
    """The markers of an ordered column that are no values of it, such as "unknown"."""
    if not attribute.is_ordered:
        return set()
    return {
        text
        for text in attribute.reading.missing
        if not replace(attribute, reading=Reading(missing=(text,))).blanks
    }


def _sides(name: str, models: list[tuple[Model, bool]], keep_case: bool) -> dict[int, Side]:
    """How each model that has a column reads it, by the model's position."""
    found = {
        at: model.schema[name]
        for at, (model, _) in enumerate(models)
        if name in model.schema and not model.schema[name].expression
    }
    # A learned tree keeps just the name of a text column that it never tests.
    known = {at: own for at, own in found.items() if models[at][1] or own.values or not own.open}
    found = known or found
    if len(found) == 2:
        found[0] = _with_shared_kind(found[0], found[1], models[0][0])
        found[1] = _with_shared_kind(found[1], found[0], models[1][0])
        _require_one_kind(found[0], found[1])
    sides = {}
    for at, own in found.items():
        other = found.get(1 - at, own)
        borrows = other.declared and not own.declared
        filler = other.default if borrows and not other.nullable else None
        sides[at] = Side(CellReading(own, keep_case, filler), models[at][1], borrows)
    return sides


def _with_shared_kind(own: Attribute, other: Attribute, model: Model) -> Attribute:
    """`own`, with the other's kind where that cannot change what its model's tests mean.

    That is so for an imported column of true and false that is held as 1 and 0, and for an
    undeclared one that is only asked whether it is missing.
    """
    holds_truths = own.is_numeric and own.reading.booleans and own.default in (None, 0, 1)
    if holds_truths and other.kind == "boolean":
        default = None if own.default is None else bool(own.default)
        return replace(own, kind="boolean", low=None, high=None, default=default)
    if own.declared or own.kind == other.kind:
        return own
    if (own.kind, other.kind, other.declared) == ("integer", "number", False):
        return replace(own, declared=True)  # Only a type annotation says so, and it binds both.
    if any(own in each.expression.attributes for each in model.schema.computed if each.expression):
        return own
    tests = (test for test in conditions_of(model) if test.attribute.name == own.name)
    if any(test.has_values and (~test).has_values for test in tests):
        return own
    is_open = other.kind == "category"
    return Attribute(own.name, other.kind, open=is_open, nullable=own.nullable, declared=False)


def _require_one_kind(one: Attribute, other: Attribute) -> None:
    if one.kind == other.kind:
        return
    if one.declared != other.declared:
        declared, inferred = (one, other) if one.declared else (other, one)
        listed = {type(value) for value in declared.values}
        if (inferred.kind, declared.kind) == ("number", "integer") or (
            not declared.open and listed == {{"number": int, "boolean": bool}.get(inferred.kind)}
        ):
            return
    raise ModelError(
        f"The models cannot be compared: {one.text} is {_kind_text(one)} in the first, "
        f"but {_kind_text(other)} in the second.",
        _remedy(one, other),
    )


def _kind_text(attribute: Attribute) -> str:
    if attribute.declared:
        return "declared " + str(attribute).removeprefix(f"{attribute.text}: ")
    return "used as boolean" if attribute.kind == "boolean" else f"used as a {attribute.kind}"


def _remedy(one: Attribute, other: Attribute) -> Text:
    remedy = "Give it one kind in both."
    for used, column in ((one, other), (other, one)):
        if not used.declared and column.declared and column.values:
            remedy = f"Test it as in: {one.text} = {value_text(column.values[-1])}"
    for flag, column in ((one, other), (other, one)):
        cells = column.values or (0, 1)
        are_truths = {plain_text(each).lower() for each in cells} <= TRUTH_WORDS.keys()
        if flag.kind == "boolean" and column.declared and are_truths:
            return Phrase(
                "{}. Or, to read a table's {} as booleans, learn with {}.",
                remedy.removesuffix("."),
                " and ".join(map(value_text, cells)),
                Option("booleans", True),
            )
    return remedy
