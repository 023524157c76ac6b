"""What each input of a fitted model means in the columns that the user has.

A library's model splits on numbers. A *feature* says how a column became such a number, and so
turns a split on the number into a condition on the column.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.formats.scalings import Scaling, scaled, unscaled_limit
from logictree.model.condition import Condition, RangeCondition, SetCondition, set_bits, within
from logictree.model.reading import Reading
from logictree.model.schema import Attribute
from logictree.model.values import Category, name_text
from logictree.runtime.errors import ModelError

INPUT = Attribute("input", "number", nullable=True)
"""The number that a model is given for a feature. NaN is *missing*."""


def up_to(limit: float, missing: bool = False) -> RangeCondition:
    """The inputs that are at most `limit`, with or without NaN."""
    return within(INPUT, [(-math.inf, limit)], missing)


def among(codes: Iterable[int]) -> RangeCondition:
    """The inputs that stand for some categories. Libraries drop a code's fraction."""
    spans = ((math.nextafter(code, -1), math.nextafter(code + 1, 0)) for code in codes)
    return within(INPUT, spans)


def among_bits(words: Any) -> RangeCondition:
    """The inputs for the categories whose bits are set in a list of 32-bit words."""
    return among(set_bits(int.from_bytes(np.array(words, "<u4").tobytes(), "little")))


def routed(test: RangeCondition, inputs: RangeCondition, passes: bool) -> RangeCondition:
    """The test, changed so that some inputs all pass or all fail."""
    return test | inputs if passes else test - inputs


class Coding(NamedTuple):
    """How a library numbers the categories of a column by itself."""

    codes: Mapping[Any, float]
    takes_unseen: bool
    """Whether the library reads any other value as NaN. If not, it refuses one."""
    commonest: tuple[Category, ...] = ()


@dataclass(frozen=True)
class Plain:
    """A column as it was given. If it has met an imputer, its blanks have become `fill`."""

    name: str
    fill: Any = None
    scalings: tuple[Scaling, ...] = ()
    is_sparse: bool = False
    takes_nan: bool = True
    dtype: Any = None
    """As narwhals has it, if the training data was given."""
    doubles_only: bool = False
    """Whether a scaler was undone in double precision only because `dtype` is not known."""

    @cached_property
    def attribute(self) -> Attribute:
        nullable, reading = (
            self.takes_nan or self.fill is not None,
            Reading(doubles_only=self.doubles_only),
        )
        return Attribute(self.name, "number", nullable=nullable, reading=reading)

    def after_scaling(self, scaling: Scaling) -> "Plain":
        fill = None if self.fill is None else scaled(float(self.fill), [scaling])
        return replace(self, fill=fill, scalings=(*self.scalings, scaling))

    def condition(self, test: RangeCondition) -> Condition:
        """The cells whose input passes a test."""
        missing = test.missing if self.fill is None else test.holds_at(float(self.fill))
        spans = [
            (unscaled_limit(low, self.scalings), unscaled_limit(high, self.scalings))
            for low, high in test.spans
        ]
        return within(self.attribute, spans, missing)

    def coded(self, coding: Coding) -> "Encoded":
        """The column as a category, which the library numbers by itself."""
        if self.scalings:
            raise ModelError(
                f"The pipeline scales {name_text(self.name)}, which the model takes for categories."
            )
        codes = {as_category(cell, self.name): code for cell, code in coding.codes.items()}
        attribute = category_attribute(self.name, tuple(codes), coding.takes_unseen, True)
        usual = (as_category(cell, self.name) for cell in coding.commonest)
        attribute = replace(attribute, commonest=tuple(usual))
        inputs = [codes.get(value, math.nan) for value in attribute.values]
        if attribute.open:
            inputs.append(math.nan)
        inputs.append(codes.get(self.fill, math.nan))
        return Encoded(attribute, lambda: np.array(inputs, dtype=np.float64))


@dataclass(frozen=True, eq=False)
class Encoded:
    """A category. `inputs()` has the input for each of its points, and then for missing."""

    attribute: Attribute
    inputs: Callable[[], NDArray[Any]]
    is_sparse: bool = False

    def after_scaling(self, scaling: Scaling) -> "Encoded":
        return replace(self, inputs=lambda: self._scaled(scaling))

    def _scaled(self, scaling: Scaling) -> Any:
        if (inputs := self.inputs()).dtype.kind == "f" and inputs.dtype != np.float64:
            raise ModelError("A scaler can be undone only after an encoder whose dtype is float64.")
        return scaled(inputs, [scaling])

    def condition(self, test: RangeCondition) -> Condition:
        """The cells whose input passes a test."""
        passes = test.matches(self.inputs().astype(np.float64))
        members = sum(1 << int(point) for point in np.flatnonzero(passes[: self.attribute.width]))
        return SetCondition(self.attribute, self.attribute.nullable and bool(passes[-1]), members)

    def coded(self, coding: Coding) -> "Encoded":
        """The feature after the library has numbered an encoder's outputs by itself."""
        inputs = np.array([coding.codes.get(each, math.nan) for each in self.inputs().tolist()])
        return replace(self, inputs=lambda: inputs)


Feature: TypeAlias = Plain | Encoded


def category_attribute(
    name: str, values: tuple[Category, ...], takes_unseen: bool, nullable: bool
) -> Attribute:
    """A fitted model's category. Libraries tell `Salaried` from `salaried`, so it does too."""
    if len(values) == 2 and all(isinstance(value, bool) for value in values):
        return Attribute(name, "boolean", nullable=nullable)
    has_text = any(isinstance(value, str) for value in values)
    reading = Reading(keep_case=has_text, verbatim=has_text)
    return Attribute(name, "category", values, takes_unseen, nullable, reading=reading)


def as_category(cell: Any, column: str) -> Category:
    """A class or a category of a library's as one of ours."""
    value = cell.item() if isinstance(cell, np.generic) and cell.dtype.kind != "M" else cell
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, str | int):
        raise ModelError(
            f"{name_text(column)} has the category {value!r}, but categories are text, integers "
            "or booleans.",
            "Turn the column into text, and fit again.",
        )
    return value


def is_blank(cell: Any) -> bool:
    """Whether a cell is None or NaN."""
    return cell is None or (isinstance(cell, float | np.floating) and math.isnan(cell))
