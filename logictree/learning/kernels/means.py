"""Exact comparison of two tallies by their share of one class, or by their mean."""

from logictree.learning.fixed_point import LIMB_BITS, LIMB_MASK
from logictree.learning.kernels.arrays import Ints
from logictree.learning.kernels.merits import Scoring, class_mass, mass_in, sum_in
from logictree.model.kernels import inlined_kernel, kernel

# Far more than the rounding of a mean, whatever its limbs and classes.
_CLOSE = 2.0**-36


@inlined_kernel
def mean_in(scoring: Scoring, tallies: Ints, at: int, label: int) -> float:
    """The share of class `label` or, for regression, the mean, in doubles."""
    mass = mass_in(scoring, tallies, at)
    if scoring.classes:
        return class_mass(scoring, tallies, at, label) / mass
    return sum_in(scoring, tallies, at) / mass


@inlined_kernel
def are_apart(mine: float, theirs: float) -> bool:
    """Whether two results of `mean_in` are surely in the order of the exact ones."""
    return abs(mine - theirs) > _CLOSE * (mine + theirs) + 1e-280


@kernel
def mean_is_less(
    scoring: Scoring, tallies: Ints, one: int, other: int, label: int, digits: Ints
) -> bool:
    """Compare `sum / mass` exactly, by long multiplication of each sum with the other's mass."""
    first, limbs = 1, len(scoring.places)
    if scoring.classes:
        first, limbs = 1 + label * scoring.limbs, scoring.limbs
    for side in range(2):
        tally = tallies[other if side else one]
        _carried(tally[first : first + limbs], limbs, digits[side])
        masses = tally[scoring.first_mass :][: max(scoring.classes, 1) * scoring.limbs]
        _carried(masses, scoring.limbs, digits[2 + side])
    carry = 0
    for place in range(limbs + scoring.limbs + 3):
        low, carry = carry, 0
        for at in range(max(0, place - scoring.limbs - 1), min(place + 1, limbs + 2)):
            part = digits[0, at] * digits[3, place - at] - digits[1, at] * digits[2, place - at]
            low, carry = low + (part & LIMB_MASK), carry + (part >> LIMB_BITS)
        carry += low >> LIMB_BITS
    return carry < 0


@kernel
def _carried(numbers: Ints, limbs: int, digits: Ints) -> None:
    """The sum of some numbers of so many limbs each, as `limbs + 2` digits of 31 bits."""
    carry = 0
    for place in range(limbs + 2):
        for slot in range(place, len(numbers) if place < limbs else 0, limbs):
            carry += numbers[slot]
        digits[place], carry = carry & LIMB_MASK, carry >> LIMB_BITS
