"""Row and class weights as integers, so that their sums are exact in any order.

A row's *mass* is its weight as a whole multiple of one unit. Where the masses of a table would
overflow int64, each is cut into limbs, as a regression target is (see `fixed_point`).
"""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from logictree.learning.attributes import place_among
from logictree.learning.fixed_point import exact_sum, joined_limbs, limbs_for, products
from logictree.learning.kernels.arrays import Ints, Splits
from logictree.model.columns import CategoryColumn, Examples
from logictree.model.values import Category, some_of, value_key, value_text
from logictree.model.weights import ExactWeights, Wholes, exact_weights, simplest
from logictree.runtime.errors import LimitError, OptionError

# The squares of larger masses would not be finite as doubles.
MAX_MASS_BITS = 400
NO_CLASS_COUNTS = "class_weight leaves every row a weight of zero."

ClassFactors: TypeAlias = Mapping[Any, Fraction]
"""What the weights of each class are multiplied by, under the class's `value_key`."""


@dataclass(frozen=True)
class Weighting:
    """How the tallies of one table hold mass."""

    unit: Fraction | None = None
    """The weight of a mass of 1; None if the rows have no weights."""
    limbs: int = 1
    least: int = 1
    """The least mass of any row."""
    is_regression: bool = False

    @classmethod
    def of(cls, unit: Fraction, least: int, total: int, *, is_regression: bool) -> "Weighting":
        require_few_bits(total)
        if total * unit > sys.float_info.max:
            raise LimitError("The weights add up to more than a float holds. Scale them down.")
        return cls(unit, limbs_for(total), least, is_regression)

    def joined(self, tallies: Ints) -> Wholes:
        """The tallies as if each row were repeated, with every mass in one slot.

        For classes, slot 0 stays the number of rows. For regression it becomes the mass.
        """
        if self.is_regression:
            mass = joined_limbs(tallies[:, -self.limbs :])
            return np.column_stack([mass, tallies[:, 1 : -self.limbs]])
        if self.limbs == 1:
            return tallies
        masses = joined_limbs(tallies[:, 1:].reshape(-1, self.limbs))
        classes = (tallies.shape[1] - 1) // self.limbs
        return np.column_stack([tallies[:, 0], masses.reshape(-1, classes)])

    def branches(self, splits: Splits, split: int) -> list[list[int]]:
        """One split's `joined` tallies, in Python's unbounded integers."""
        own = splits.tallies[splits.first_branch[split] : splits.first_branch[split + 1]]
        tallies: list[list[int]] = self.joined(own).tolist()
        return tallies

    def weights(self, masses: Wholes) -> Wholes:
        """Masses in the user's own units: integers where whole, and otherwise rounded once."""
        if self.unit is None or (self.unit == 1 and self.limbs == 1):
            return masses
        scaled = masses.astype(object) * self.unit.numerator
        weights: Wholes = scaled / self.unit.denominator
        if weights.max() < 2**53:
            whole = scaled % self.unit.denominator == 0
            weights[whole] = scaled[whole] // self.unit.denominator
        return weights


UNWEIGHTED = Weighting()


def require_few_bits(mass: int) -> None:
    if mass.bit_length() > MAX_MASS_BITS:
        raise LimitError(
            f"As whole multiples of one unit, the weights need {mass.bit_length():,} bits; "
            f"the limit is {MAX_MASS_BITS}. Round them, or set the very least to 0."
        )


def class_factors(examples: Examples, class_weight: Any) -> ClassFactors:
    """The factors that the option stands for on these rows."""
    if class_weight is None:
        return {}
    classes, labels = getattr(examples.target, "values", ()), examples.target.cells
    masses = _row_masses(examples).multiples
    totals = [exact_sum(masses[labels == at]) for at in range(len(classes))]
    return factors_for(classes, totals, class_weight)


def factors_for(
    classes: Sequence[Category], totals: Sequence[int], class_weight: Any
) -> ClassFactors:
    """`balanced` gives each class the same total, and keeps the total of all."""
    if not classes:
        raise OptionError("class_weight needs classes, but this is a regression. Use weights.")
    if class_weight == "balanced":
        each = Fraction(sum(totals), len(list(filter(None, totals))))
        present = zip(classes, totals, strict=True)
        return {value_key(value): each / total for value, total in present if total}
    factors = {}
    for name, factor in class_weight.items():
        if (at := place_among(classes, name)) is None:
            raise OptionError(
                f"class_weight names {name}, which is no class. The classes are "
                f"{some_of(list(map(value_text, classes)))}."
            )
        factors[value_key(classes[at])] = simplest(factor)
    return factors


def exact_factors(classes: Sequence[Category], factors: ClassFactors) -> ExactWeights:
    """Each class's factor as a multiple of one unit."""
    each = [factors.get(value_key(value), 1) for value in classes]
    if not any(each):
        raise OptionError(NO_CLASS_COUNTS)
    return exact_weights(np.array(each, dtype=object))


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
        multiples, class_unit = exact_factors(target.values, factors)
        masses, unit = products(masses, multiples[target.cells]), unit * class_unit
    examples = replace(examples, weights=masses)
    if not masses.any():
        raise OptionError(NO_CLASS_COUNTS)
    if not masses.all():
        examples, masses = examples.take(np.flatnonzero(masses)), masses[masses != 0]
    is_regression = not isinstance(target, CategoryColumn)
    least, total = int(masses.min()), exact_sum(masses)
    return examples, Weighting.of(unit, least, total, is_regression=is_regression)
