"""The exact entropy of a distribution that a user typed."""

import math
import numbers
from collections.abc import Mapping, Set
from contextlib import suppress
from fractions import Fraction
from typing import Any

from logictree.model import information
from logictree.runtime.errors import OptionError

# Probabilities such as 1/3 + 1/3 + 1/3, or 0.33 three times, miss 1 only by rounding.
_ROUNDING = Fraction(1, 100)


def entropy_of(counts_or_probabilities: Any) -> Any:
    """The entropy in bits, as a sympy expression."""
    weights = _weights(counts_or_probabilities)
    scale = Fraction(
        math.lcm(*(weight.denominator for weight in weights)),
        math.gcd(*(weight.numerator for weight in weights)),
    )
    return information.entropy([int(weight * scale) for weight in weights]).to_sympy()


def _weights(given: Any) -> list[Fraction]:
    """The counts or probabilities as fractions. Raises if they are no distribution."""
    try:
        if isinstance(given, str | bytes | Set):
            raise TypeError
        listed = list(given.values() if isinstance(given, Mapping) else given)
    except TypeError:
        raise OptionError(
            "entropy takes a list with a count or a probability for each outcome, such as "
            f"[6, 6] or [0.99, 0.01], not {type(given).__name__}."
        ) from None
    weights = [_exact(number) for number in listed]
    total = sum(weights)
    if total == 0:
        raise OptionError("entropy needs at least one count or probability above 0.")
    if max(weights) < 1 and (abs(total - 1) > _ROUNDING or total == max(weights)):
        raise OptionError(
            f"The probabilities add up to {float(total):g}, not 1. Give one for each outcome."
        )
    return weights


def _exact(number: Any) -> Fraction:
    if isinstance(number, numbers.Number) and not isinstance(number, bool):
        with suppress(ValueError):  # NaN, an infinity or a complex number
            if (weight := Fraction(str(number))) >= 0:
                return weight
    raise OptionError(
        f"A count or a probability must be a number from 0 up, not {number!r}. For a column of "
        "labels, pass collections.Counter(labels)."
    )
