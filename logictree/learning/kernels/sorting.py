"""Sorting 64-bit keys. numpy's own sort is about five times slower on AMD's Zen 4."""

from logictree.learning.kernels.arrays import ROW_MASK, Ints
from logictree.runtime.kernels import kernel

# An even number of passes ends in the array that it began in.
PASSES, DIGIT_BITS = 4, 11
UNSORTED_BITS = 64 - PASSES * DIGIT_BITS
_DIGIT_MASK, _SIGN_BIT = (1 << DIGIT_BITS) - 1, -(1 << 63)


@kernel
def radix_sort(keys: Ints, spare: Ints, counts: Ints) -> None:
    """Sort keys whose last `UNSORTED_BITS` already rise wherever the other bits are equal.

    `spare` is as long as `keys`. `counts` is zeros, by pass and then by digit.
    """
    for index in range(len(keys)):
        digits = (keys[index] ^ _SIGN_BIT) >> UNSORTED_BITS
        for place in range(PASSES):
            counts[place, digits >> place * DIGIT_BITS & _DIGIT_MASK] += 1
    for place in range(PASSES):
        cursors, shift, placed = counts[place], UNSORTED_BITS + place * DIGIT_BITS, 0
        for digit in range(len(cursors)):
            cursors[digit], placed = placed, placed + cursors[digit]
        for index in range(len(keys)):
            digit = (keys[index] ^ _SIGN_BIT) >> shift & _DIGIT_MASK
            # The mask spares numba its test for a negative index.
            spare[cursors[digit] & ROW_MASK] = keys[index]
            cursors[digit] += 1
        keys, spare = spare, keys


def sort_in_numpy(keys: Ints, spare: Ints, counts: Ints) -> None:
    keys.sort()
