"""Row and class weights as integers, so that their sums are exact in any order.

A row's *mass* is its weight as a whole multiple of one unit. A table's masses add up within int64.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import mul
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.learning.attributes import index_named
from logictree.learning.kernels.arrays import Ints
from logictree.model.columns import CategoryColumn, Column, Examples
from logictree.model.values import Category, some_of, value_key, value_text
from logictree.model.weights import (
    ExactWeights,
    Wholes,
    common_unit,
    exact_weights,
    require_finite_weight,
    rounding_unit,
)
from logictree.runtime.errors import DataError, OptionError
from logictree.runtime.phrases import Option, Phrase

ClassFactors: TypeAlias = Mapping[Any, Fraction]
"""What the weights of each class are multiplied by, under the class's `value_key`."""


@dataclass(frozen=True)
class Weighting:
    """How the masses of one table's rows relate to the weights that the user gave."""

    unit: Fraction | None = None
    """The weight of a mass of 1; None if the rows have no weights."""
    least: int = 1
    """The least mass of any row."""

    def weights(self, masses: Wholes) -> Wholes:
        """Masses in the user's own units: integers where whole, and otherwise rounded once."""
        if self.unit in (None, 1):
            return masses
        assert self.unit
        require_finite_weight(int(masses.max()) * self.unit)
        scaled = masses.astype(object) * self.unit.numerator
        weights: Wholes = scaled / self.unit.denominator
        if weights.max() < 2**53:
            whole = scaled % self.unit.denominator == 0
            weights[whole] = scaled[whole] // self.unit.denominator
        return weights


UNWEIGHTED = Weighting()


def require_unweighted(examples: Examples, work: str) -> None:
    """Refuse weights for work that takes none. They can only come from a file that marks them."""
    if examples.weights is not None:
        raise DataError(
            f"The file marks a column of weights, but {work} counts each row once.",
            Phrase("To go without the weights, name their column with {}.", Option("ignore")),
        )


def class_factors(examples: Examples, class_weight: Any) -> ClassFactors:
    """What `class_weight` multiplies each class's weights by on these rows; empty for None."""
    if class_weight is None:
        return {}
    classes = getattr(examples.target, "values", ())
    totals = _class_totals(examples.target, _row_masses(examples).multiples)
    return factors_for(classes, totals, class_weight)


def factors_for(
    classes: Sequence[Category], totals: Sequence[int], class_weight: Any
) -> ClassFactors:
    """Each class's factor, given its total mass. `balanced` evens the totals out."""
    if not classes:
        raise OptionError(
            Phrase("{} needs classes, but this is a regression.", Option("class_weight")),
            Phrase("Use {}.", Option("weights")),
        )
    if class_weight == "balanced":
        each = Fraction(sum(totals), len(list(filter(None, totals))))
        present = zip(classes, totals, strict=True)
        return {value_key(value): each / total for value, total in present if total}
    factors = {}
    for name, factor in class_weight.items():
        if (at := index_named(classes, name)) is None:
            raise OptionError(
                Phrase("{} names {}, which is no class.", Option("class_weight"), name),
                f"The classes are {some_of(list(map(value_text, classes)))}.",
            )
        factors[value_key(classes[at])] = Fraction(str(factor))
    return factors


def class_multipliers(
    classes: Sequence[Category], totals: Sequence[int], factors: ClassFactors
) -> tuple[NDArray[Any], Fraction]:
    """A multiplier for each class's masses, whose sums are `totals`, and one for the unit.

    They are integers if the products fit. Otherwise they are floats, and the products are rounded.
    """
    each = [
        factors.get(value_key(value), Fraction(1)) if mass else Fraction(0)
        for value, mass in zip(classes, totals, strict=True)
    ]
    if not (total := sum(map(mul, each, totals), Fraction(0))):
        raise OptionError(Phrase("{} leaves every row a weight of zero.", Option("class_weight")))
    if unit := common_unit(each, total):
        return np.array([int(factor / unit) for factor in each], dtype=np.int64), unit
    unit = rounding_unit(total)
    return np.array([float(factor / unit) for factor in each]), unit


def _row_masses(examples: Examples) -> ExactWeights:
    if examples.weights is None:
        return ExactWeights(np.ones(examples.rows, dtype=np.int64), Fraction(1))
    return exact_weights(examples.weights)


def with_masses(examples: Examples, factors: ClassFactors) -> tuple[Examples, Weighting]:
    """The rows with masses for weights: row weight times class weight. Those of 0 are left out."""
    if examples.weights is None and not factors:
        return examples, UNWEIGHTED
    (masses, unit), target = _row_masses(examples), examples.target
    if isinstance(target, CategoryColumn) and factors:
        totals = _class_totals(target, masses)
        multipliers, class_unit = class_multipliers(target.values, totals, factors)
        kept = np.flatnonzero(multipliers[target.cells])
        masses = np.maximum(masses * multipliers[target.cells], 1).astype(np.int64)[kept]
        unit *= class_unit
        if len(kept) < examples.rows:
            examples = examples.take(kept)
    return replace(examples, weights=masses), Weighting(unit, int(masses.min()))


def _class_totals(target: Column, masses: Ints) -> list[int]:
    totals = np.zeros(len(getattr(target, "values", ())), dtype=np.int64)
    if isinstance(target, CategoryColumn):
        np.add.at(totals, target.cells, masses)
    return list(totals.tolist())
