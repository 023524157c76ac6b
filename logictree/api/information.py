"""Entropy, remainder and gain, as exact sympy expressions in bits."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from fractions import Fraction
from typing import Any, Unpack

from logictree.api.reading import Data, ReadOptions, read_examples
from logictree.model import information
from logictree.runtime.errors import OptionError
from logictree.study.working import best_split, require_classes, root_step, working_of

# Larger counts are slow to break into primes, and the result would be no easier to read.
_FACTORED_UP_TO = 10**9
# Probabilities such as 1/3 + 1/3 + 1/3, or 0.33 three times, miss 1 only by rounding.
_ROUNDING = Fraction(1, 100)


def entropy(counts_or_probabilities: Iterable[Any] | Mapping[Any, Any]) -> Any:
    """The entropy of a distribution, as an exact sympy expression in bits.

    Give a count or a probability for each outcome. A float is read as the decimal that it shows,
    so 0.99 is 99/100.

    >>> entropy([6, 6]), entropy([0.25] * 4), entropy({"heads": 1, "tails": 0})
    (1, 2, 0)
    >>> round(float(entropy([0.99, 0.01])), 4)
    0.0808
    """
    weights = _weights(counts_or_probabilities)
    scale = Fraction(
        math.lcm(*(weight.denominator for weight in weights)),
        math.gcd(*(weight.numerator for weight in weights)),
    )
    counts = [int(weight * scale) for weight in weights]
    total = sum(counts)
    if total <= _FACTORED_UP_TO:
        return information.entropy(counts).to_sympy()
    import sympy

    chances = [sympy.Rational(count, total) for count in counts if count]
    return sympy.Add(*(-chance * sympy.log(chance) / sympy.log(2) for chance in chances))


def _weights(given: Any) -> list[Fraction]:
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


def remainder(
    data: Data,
    attribute: str,
    target: str | None = None,
    *,
    task: str = "auto",
    **reading: Unpack[ReadOptions],
) -> Any:
    """The entropy expected after a split on `attribute`, as an exact sympy expression in bits.

    A category has a branch for each value. A number or a date is split at its best threshold.

    >>> remainder({"sky": ["sun", "sun", "rain", "rain"], "go": ["yes", "no", "no", "no"]}, "sky")
    1/2
    """
    if not isinstance(attribute, str):
        raise OptionError(f"attribute must be the name of a column, not {attribute!r}.")
    examples = read_examples(data, target, task=task, **reading)
    require_classes(examples)
    if attribute == examples.target.name:
        raise OptionError(f"{attribute} is the target. Name one of the other columns.")
    return best_split(examples, examples.inputs.column(attribute)).remainder.to_sympy()


def gains(
    data: Data,
    target: str | None = None,
    *,
    steps: bool = False,
    max_depth: int | None = None,
    task: str = "auto",
    **reading: Unpack[ReadOptions],
) -> Any:
    """Each attribute's information gain, as `{attribute: sympy expression}` in column order.

    A number or a date is scored at its best threshold. With `steps=True` the result is instead
    the working at every node of the unpruned multiway tree, down to `max_depth`; print it.

    >>> gains({"size": [1, 2, 3, 4], "odd": ["y", "n", "y", "n"], "big": ["n", "n", "y", "y"]})
    {'size': 1, 'odd': 0}
    """
    require_steps_for_depth(steps, max_depth)
    examples = read_examples(data, target, task=task, **reading)
    if steps:
        return working_of(examples, max_depth)
    return {score.attribute: score.gain.to_sympy() for score in root_step(examples).scores}


def require_steps_for_depth(steps: bool, max_depth: int | None) -> None:
    if max_depth is not None and not steps:
        raise OptionError("--max-depth limits the working that --steps shows; give both.")
