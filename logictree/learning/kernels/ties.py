"""Proofs in integers that two splits score the same."""

from logictree.learning.kernels.arrays import Ints, Splits
from logictree.model.kernels import kernel

# Matching branches takes the square of their number.
_MOST_MATCHED = 100


@kernel
def same_branches(found: Splits, one: int, other: int) -> bool:
    """Whether two splits have the same tallies, in the same or the opposite order."""
    mine, theirs = found.first_branch[one], found.first_branch[other]
    count = found.first_branch[one + 1] - mine
    forward = backward = count == found.first_branch[other + 1] - theirs
    for branch in range(count if forward else 0):
        for slot in range(found.tallies.shape[1]):
            tally = found.tallies[mine + branch, slot]
            forward &= tally == found.tallies[theirs + branch, slot]
            backward &= tally == found.tallies[theirs + count - 1 - branch, slot]
    return bool(forward or backward)


@kernel
def same_in_any_order(found: Splits, one: int, other: int, limbs: int) -> bool:
    """Whether two splits have the same tallies; given the `limbs` of a mass, but for pure ones."""
    starts = found.first_branch
    if max(starts[one + 1] - starts[one], starts[other + 1] - starts[other]) > _MOST_MATCHED:
        return False
    for split in (one, other):
        for branch in range(starts[split], starts[split + 1]):
            is_pure = limbs > 0 and _is_pure(found.tallies[branch], limbs)
            if not is_pure and _copies(found, one, branch) != _copies(found, other, branch):
                return False
    return True


@kernel
def _is_pure(tally: Ints, limbs: int) -> bool:
    label = -1
    for slot in range(1, len(tally)):
        if tally[slot]:
            if 0 <= label < (slot - 1) // limbs:
                return False
            label = (slot - 1) // limbs
    return True


@kernel
def _copies(found: Splits, split: int, branch: int) -> int:
    """How many of a split's branches have this branch's tally."""
    copies = 0
    for each in range(found.first_branch[split], found.first_branch[split + 1]):
        is_same = True
        for slot in range(found.tallies.shape[1]):
            is_same &= found.tallies[each, slot] == found.tallies[branch, slot]
        copies += 1 if is_same else 0
    return copies


@kernel
def same_logarithms(found: Splits, one: int, other: int, with_classes: bool, scratch: Ints) -> bool:
    """Whether `Σ n·log(n)` over branches, less that over their classes, is the same for both."""
    numbers, weights, count = scratch[0], scratch[1], 0
    for split, sign in ((one, 1), (other, -1)):
        for branch in range(found.first_branch[split], found.first_branch[split + 1]):
            mass = 0
            for slot in range(1, found.tallies.shape[1]):
                part = found.tallies[branch, slot]
                numbers[count], weights[count], mass = part, -sign * part, mass + part
                count += 1 if with_classes and part > 1 else 0
            numbers[count], weights[count] = mass, sign * mass
            count += 1
    return _logarithms_cancel(numbers, weights, count)


@kernel
def _logarithms_cancel(numbers: Ints, weights: Ints, count: int) -> bool:
    """Whether `Σ weight·log(number)` is zero, which needs each prime's powers to cancel."""
    for first in range(count):
        prime = 2
        while numbers[first] > 1:
            while numbers[first] % prime:
                prime = prime + 1 if prime * prime < numbers[first] else numbers[first]
            power = 0
            for index in range(first, count):
                while numbers[index] > 1 and numbers[index] % prime == 0:
                    numbers[index] //= prime
                    power += weights[index]
            if power:
                return False
    return True
