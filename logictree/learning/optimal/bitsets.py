"""A table as bitsets: a set of rows is one integer, with a bit for each row."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, Column, Examples
from logictree.model.condition import bit_array, set_bits
from logictree.model.schema import Attribute, Schema
from logictree.runtime.budget import Budget

Rows: TypeAlias = int
Indices: TypeAlias = NDArray[np.integer[Any]]

EACH_VALUE = 0
"""The choice that gives each value of a category its own branch."""

# Up to this many values, a column keeps the rows of each; past it, they are found on demand.
_FEW_VALUES = 32


class Plan(NamedTuple):
    """A tree as the search holds it. `Feature.sides` says what a `choice` means."""

    feature: int = -1
    choice: int = 0
    below: tuple["Plan", ...] = ()


LEAF = Plan()


class BitTable:
    """Gives each row a bit. Each class starts a new word, so that a word counts for one class."""

    def __init__(
        self, examples: Examples, schema: Schema, budget: Budget, *, multiway: bool
    ) -> None:
        self.size = examples.rows
        # Classes with no rows get no label.
        _, labels, counts = np.unique(
            examples.target.cells, return_inverse=True, return_counts=True
        )
        self.labels = labels.astype(np.int32)
        words = -(-counts // 64)
        self.class_ends = np.cumsum(words, dtype=np.int64)
        self.words = int(self.class_ends[-1])
        padding = 64 * (self.class_ends - words) - (np.cumsum(counts) - counts)
        self.places = np.argsort(np.argsort(labels, kind="stable")) + padding[labels]
        self.classes = [self.rows_of(labels == label) for label in range(len(counts))]
        self.features: list[Feature] = []
        for index, (name, attribute) in enumerate(schema.items()):
            budget.check()
            column = examples.inputs[name]
            self.features.append(Feature(self, index, column, attribute, multiway=multiway))

    def rows_of(self, chosen: Indices | NDArray[np.bool_]) -> Rows:
        """The bitset of some rows, given as indices or as a mask."""
        flags = np.zeros(64 * self.words, dtype=np.bool_)
        flags[self.places[chosen]] = True
        return packed(flags)

    def as_words(self, rows: Rows) -> NDArray[np.uint64]:
        return np.frombuffer(rows.to_bytes(8 * self.words, "little"), dtype="<u8")

    def as_flags(self, rows: Rows) -> NDArray[np.bool_]:
        """Whether each bit of the set is on."""
        return bit_array(rows, 64 * self.words)

    def outvoted(self) -> Rows:
        """The rows outside the majority of those with the same inputs. No tree has fewer errors."""
        groups, count = np.zeros(self.size, dtype=np.int64), 1
        for feature in self.features:
            if count * (feature.width + 1) >= 2**62:
                distinct, groups = np.unique(groups, return_inverse=True)
                if (count := len(distinct)) == self.size:
                    return 0
            groups = groups * (feature.width + 1) + feature.codes_of(slice(None)) + 1
            count *= feature.width + 1
        groups = np.unique(groups, return_inverse=True)[1]
        classes = len(self.classes)
        pairs, votes = np.unique(groups * classes + self.labels, return_counts=True)
        winners = np.zeros(self.size, dtype=np.int64)
        np.maximum.at(winners, pairs // classes, votes * classes + pairs % classes)
        return self.rows_of(winners[groups] % classes != self.labels)


class Feature:
    """A column, with a code for each row's bit: its value's rank, or -1 for *missing*."""

    def __init__(
        self, table: BitTable, index: int, column: Column, attribute: Attribute, *, multiway: bool
    ) -> None:
        self.index, self.attribute, self._table = index, attribute, table
        self.is_ordered = attribute.is_ordered
        if isinstance(column, CategoryColumn):
            self.points, codes = np.arange(attribute.width, dtype=np.float64), column.cells
        else:
            self.points, ranks = np.unique(column.cells, return_inverse=True)
            self.points = self.points[~np.isnan(self.points)]
            codes = np.where(column.blank, -1, ranks)
        self.codes = np.zeros(64 * table.words, dtype=np.int32)
        self.codes[table.places] = codes
        self.width = len(self.points)
        self.values = self.width + attribute.nullable
        """How many codes there are, that of *missing* among them."""
        self.is_multiway = multiway and not self.is_ordered and self.values > 2

    def codes_of(self, chosen: Indices | slice) -> NDArray[np.int32]:
        """The codes of some rows of the table."""
        codes: NDArray[np.int32] = self.codes[self._table.places[chosen]]
        return codes

    def sides(self, choice: int) -> NDArray[np.int32]:
        """The branch that each code takes, that of *missing* last.

        On an ordered column a choice is twice the last code on the left, plus 1 if missing goes
        right. On a category its bits mark the codes on the left, that of missing last.
        """
        sides = np.ones(self.width + 1, dtype=np.int32)
        if self.is_ordered:
            sides[: choice // 2 + 1], sides[-1] = 0, choice % 2
        elif choice == EACH_VALUE:
            sides[:] = np.arange(self.width + 1)
        else:
            sides[list(set_bits(choice))] = 0
        return sides

    def left_of(self, choice: int) -> Rows:
        """The rows that a two-way choice sends left, and perhaps bits that stand for no row."""
        if self.values > _FEW_VALUES and self.is_ordered:
            left = self.codes <= choice // 2
            return packed(left & (self.codes >= 0) if choice % 2 else left)
        if self.values > _FEW_VALUES:
            return packed((self.sides(choice) == 0)[self.codes])
        if self.is_ordered:
            blank = self._rows_by_code[-1] if self.attribute.nullable and not choice % 2 else 0
            return self._rows_up_to[choice // 2] | blank
        return sum(self._rows_by_code[code] for code in set_bits(choice))

    def tally(self, rows: Rows) -> list[tuple[int, int]]:
        """Each code among the rows, with its count. Here *missing* is last, as `width`."""
        if self.values <= _FEW_VALUES:
            counts = ((rows & same).bit_count() for same in self._rows_by_code)
            return [(code, count) for code, count in enumerate(counts) if count]
        found = np.bincount(self.codes[self._table.as_flags(rows)] % (self.width + 1))
        return list(zip(np.flatnonzero(found).tolist(), found[found > 0].tolist(), strict=True))

    def class_tally(self, rows: Rows, label: int) -> NDArray[np.intp]:
        """How many rows of one class have each code, *missing* last."""
        flags = self._table.as_flags(rows & self._table.classes[label])
        return np.bincount(self.codes[flags] % (self.width + 1), minlength=self.width + 1)

    def each_value(self, rows: Rows) -> list[Rows]:
        """The rows of each branch of a multiway split, empty ones too."""
        if self.values <= _FEW_VALUES:
            return [rows & same for same in self._rows_by_code]
        parts = [0] * self.values
        for code, _ in self.tally(rows):
            parts[code] = rows & self._rows_with(code)
        return parts

    def two_way_count(self) -> int:
        """How many choices `two_way_choices` gives."""
        if self.is_multiway or self.values < 2:
            return 0
        if self.is_ordered:
            return 2 * self.width - 1 if self.attribute.nullable else self.width - 1
        return (1 << (self.values - 1)) - 1

    def two_way_choices(self) -> Iterator[int]:
        """Each way to split the column's values in two, in the order that settles ties."""
        if not self.two_way_count():
            return
        if not self.is_ordered:
            yield from range(1, (1 << self.values) - 1, 2)
        elif self.attribute.nullable:
            yield from range(2 * self.width - 2)
            yield 2 * self.width - 1
        else:
            yield from range(0, 2 * self.width - 2, 2)

    def _rows_with(self, code: int) -> Rows:
        return packed(self.codes == (code if code < self.width else -1))

    @cached_property
    def _rows_by_code(self) -> list[Rows]:
        return [self._rows_with(code) for code in range(self.values)]

    @cached_property
    def _rows_up_to(self) -> list[Rows]:
        return [sum(self._rows_by_code[: code + 1]) for code in range(self.width)]


def packed(flags: NDArray[np.bool_]) -> int:
    """The integer whose bits are the flags."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
