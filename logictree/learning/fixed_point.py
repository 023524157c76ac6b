"""Regression targets as exact integers, so that their sums are exact in any order.

Every double is an integer times a power of two. Measured from the least target in units of the
finest such power, the targets are whole numbers. Each is cut into 31-bit limbs, which can be
summed in int64 without a carry. Where rows have weights, each is first multiplied by its mass.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.learning.kernels.arrays import Floats, Ints
from logictree.model.weights import Wholes
from logictree.runtime.errors import LimitError

Unbounded: TypeAlias = NDArray[np.object_]
"""Python's own integers."""

# Squares of larger targets, summed, would not be finite.
MAX_TARGET = 1e140
LIMB_BITS = 31
LIMB_MASK = (1 << LIMB_BITS) - 1
# Sums are scaled down to this many bits, so that their squares stay finite as doubles.
_FLOAT_BITS = 400
_LAST_LIMB_BITS = 60


@dataclass(frozen=True)
class FixedPoint:
    """A target is `(origin + Σ limb[j] · 2^(31·j)) · 2^exponent`."""

    origin: int
    exponent: int
    limbs: int

    @property
    def places(self) -> Floats:
        """What each limb is worth, in the units of approximate split scores."""
        return np.ldexp(1.0, LIMB_BITS * np.arange(self.limbs) - self._scaled_down)

    @property
    def _scaled_down(self) -> int:
        return max(0, LIMB_BITS * self.limbs - _FLOAT_BITS)

    @property
    def place_unit(self) -> Fraction:
        """What 1 in the units of `places` is worth in the target's own units."""
        return Fraction(2) ** (self.exponent + self._scaled_down)

    def masses(self, tallies: Ints) -> Ints:
        """Each tally's mass: the slot before its limbs, which without weights counts the rows."""
        return tallies[:, -self.limbs - 1]

    def sums(self, tallies: Ints) -> Wholes:
        """The sum of each tally's targets, each less the least, in units of `2^exponent`."""
        sums: Wholes = tallies[:, -1]
        for place in range(2, self.limbs + 1):
            sums = (sums.astype(object) << LIMB_BITS) + tallies[:, -place]
        return sums

    def means(self, tallies: Ints) -> Floats:
        """Each tally's exact mean, rounded once."""
        masses = self.masses(tallies).astype(object)
        return _quotients(self.origin * masses + self.sums(tallies), masses, self.exponent)

    def squares(self, units: Unbounded, divisors: Unbounded) -> Floats:
        """Each `units² / divisor` in the target's own units, rounded once."""
        return _quotients(units * units, divisors, 2 * self.exponent)


def _quotients(dividends: Unbounded, divisors: Unbounded, exponent: int) -> Floats:
    # Python rounds the quotient of two integers correctly, however long they are.
    quotients = (dividends << max(exponent, 0)) / (divisors << max(-exponent, 0))
    return np.array(quotients, dtype=np.float64)


def limbs_for(total: int) -> int:
    """The fewest limbs for numbers that add up to `total`. The last may have more than 31 bits."""
    return 1 + max(0, math.ceil((total.bit_length() - _LAST_LIMB_BITS) / LIMB_BITS))


def cut_into_limbs(numbers: Wholes, limbs: int) -> Ints:
    """A row for each number: its 31-bit pieces from the lowest, with all the rest in the last."""
    columns = []
    for _ in range(limbs - 1):
        columns.append((numbers & LIMB_MASK).astype(np.int64))
        numbers = numbers >> LIMB_BITS
    return np.column_stack([*columns, numbers.astype(np.int64)])


def products(one: Wholes, other: Wholes) -> Wholes:
    """The exact products of integers from 0 up: in int64 if they fit, or else in Python's own."""
    kind = np.int64 if max(int(one.max()), 1) * max(int(other.max()), 1) < 2**63 else object
    exact: Wholes = one.astype(kind) * other.astype(kind)
    return exact


def require_finite_squares(largest: float) -> None:
    if largest > MAX_TARGET:
        raise LimitError(f"A regression target must lie within ±{MAX_TARGET:.1g}.", "Rescale it.")


def target_tallies(targets: Floats, masses: Ints | None) -> tuple[FixedPoint, Ints]:
    """The scale, and each row's tally: 1, any mass, then the limbs of its target times its mass."""
    scale, tallies = _to_fixed_point(targets)
    if masses is None:
        return scale, tallies
    amounts = products(scale.sums(tallies), masses)
    scale = replace(scale, limbs=limbs_for(int(amounts.max()) * len(amounts)))
    return scale, np.column_stack([tallies[:, 0], masses, cut_into_limbs(amounts, scale.limbs)])


def _to_fixed_point(targets: Floats) -> tuple[FixedPoint, Ints]:
    """The targets' scale, and a row for each target: 1, then its limbs."""
    require_finite_squares(np.abs(targets).max())
    fraction, exponent = np.frexp(np.abs(targets))
    digits = np.ldexp(fraction, 53).astype(np.int64)
    exponent = exponent.astype(np.int64) - 53
    nonzero = digits != 0
    lowest_bit = exponent + np.frexp(digits & -digits)[1] - 1
    finest = int(lowest_bit[nonzero].min()) if nonzero.any() else 0
    bits = int(exponent[nonzero].max()) + 53 - finest if nonzero.any() else 0

    least, sign = targets.argmin(), np.sign(targets).astype(np.int64)
    carry = np.zeros(len(targets), dtype=np.int64)
    columns = [carry + 1]
    for place in range(bits // LIMB_BITS + 1):
        shift = exponent - finest - LIMB_BITS * place
        kept = (digits >> np.clip(-shift, 0, 63)) & LIMB_MASK
        limb = sign * ((kept << np.clip(shift, 0, LIMB_BITS)) & LIMB_MASK)
        carry += limb - limb[least]
        columns.append(carry & LIMB_MASK)
        carry >>= LIMB_BITS
    while len(columns) > 2 and not columns[-1].any():
        columns.pop()
    origin = int(Fraction(targets[least]) / Fraction(2) ** finest)
    return FixedPoint(origin, finest, len(columns) - 1), np.stack(columns, axis=1)
