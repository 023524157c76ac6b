"""Exact amounts of information.

`n × entropy` of whole counts is the logarithm of a rational number, so every entropy and gain is
a rational combination of logarithms of primes. Those logarithms are linearly independent over
the rationals: two amounts are equal exactly when their combinations are identical.

The same holds for any numbers that share no factor. So a count that is too large to factor, as
sums of weights are, stays whole until a close comparison needs its common factors taken out.

>>> patrons = gain([(2, 0), (0, 4), (4, 2)])
>>> print(patrons, "=", round(float(patrons), 3))
4/3 - log2(3)/2 = 0.541
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce, total_ordering
from operator import mul
from typing import Any, TypeAlias

Monomial: TypeAlias = tuple[int, ...]
"""Odd factors in rising order; it stands for the product of their base-2 logarithms."""

FACTORED_UP_TO = 10**10
_LONG_BITS = 1024


@total_ordering
class Bits:
    """A sum of rational multiples of logarithms of primes, which compares exactly.

    Products of such sums arise when gain ratios are cross-multiplied.
    """

    __slots__ = ("terms",)

    def __init__(self, terms: Mapping[Monomial, int | Fraction] | None = None) -> None:
        self.terms = {primes: weight for primes, weight in (terms or {}).items() if weight}

    def __add__(self, other: "Bits") -> "Bits":
        terms = dict(self.terms)
        for primes, weight in other.terms.items():
            terms[primes] = terms.get(primes, 0) + weight
        return Bits(terms)

    def __sub__(self, other: "Bits") -> "Bits":
        return self + other * -1

    def __mul__(self, factor: "Bits | int | Fraction") -> "Bits":
        if not isinstance(factor, Bits):
            return Bits({primes: weight * factor for primes, weight in self.terms.items()})
        terms: dict[Monomial, int | Fraction] = {}
        for mine, weight in self.terms.items():
            for theirs, other_weight in factor.terms.items():
                primes = tuple(sorted(mine + theirs))
                terms[primes] = terms.get(primes, 0) + weight * other_weight
        return Bits(terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bits) and (self.terms == other.terms or not (self - other).sign())

    def __lt__(self, other: "Bits") -> bool:
        return (self - other).sign() < 0

    def __float__(self) -> float:
        return math.fsum(self._approximate_terms())

    def _approximate_terms(self) -> list[float]:
        return [
            float(weight) * math.prod(map(math.log2, primes))
            for primes, weight in self.terms.items()
        ]

    def sign(self) -> int:
        """-1, 0 or 1. Doubles decide where their error cannot matter, and sympy does otherwise."""
        if not self.terms:
            return 0
        parts = self._approximate_terms()
        estimate = math.fsum(parts)
        # Each part is within a few units in its last place; this allows it a thousand.
        if abs(estimate) > 2.0**-42 * math.fsum(map(abs, parts)):
            return 1 if estimate > 0 else -1
        # Weights of very different sizes make close calls common, and expressions are slow.
        long_parts = self._fixed_point_terms()
        if abs(sum(long_parts)) * 2 ** (_LONG_BITS - 10) > sum(map(abs, long_parts)):
            return 1 if sum(long_parts) > 0 else -1
        if not (reduced := self._over_coprime_factors()).terms:
            return 0
        # sympy raises its working precision until the digits asked for are certain.
        return 1 if reduced.to_sympy().evalf(5, maxn=100_000, strict=True) > 0 else -1

    def _fixed_point_terms(self) -> list[Fraction]:
        """The terms to about 1,024 bits, all multiplied by one positive constant."""
        degree = max(map(len, self.terms))
        return [
            Fraction(weight) * math.prod(map(_long_log, primes + (2,) * (degree - len(primes))))
            for primes, weight in self.terms.items()
        ]

    def _over_coprime_factors(self) -> "Bits":
        """The same amount over factors that are coprime, so that a true 0 has no terms."""
        numbers = {number for factors in self.terms for number in factors}
        base = _coprime_base(numbers)
        logarithms = {
            number: Bits({(factor,): _multiplicity(factor, number) for factor in base})
            for number in numbers
        }
        products = (
            reduce(mul, (logarithms[number] for number in factors), Bits({(): weight}))
            for factors, weight in self.terms.items()
        )
        return sum(products, Bits())

    def to_sympy(self) -> Any:
        import sympy

        return sympy.Add(
            *(
                sympy.Rational(weight.numerator, weight.denominator)
                * sympy.Mul(*(sympy.log(prime) / sympy.log(2) for prime in primes))
                for primes, weight in self.terms.items()
            )
        )

    def __str__(self) -> str:
        text = ""
        for primes, weight in sorted(self.terms.items()):
            factors = [f"log2({prime})" for prime in primes]
            if abs(weight.numerator) != 1 or not factors:
                factors.insert(0, str(abs(weight.numerator)))
            divisor = f"/{weight.denominator}" if weight.denominator != 1 else ""
            text += f" {'-' if weight < 0 else '+'} {'·'.join(factors)}{divisor}"
        sign = "-" if text.startswith(" -") else ""
        return sign + text[3:] or "0"

    def __repr__(self) -> str:
        return f"<Bits {self}>"


@lru_cache(maxsize=1 << 14)
def _long_log(number: int) -> int:
    """`ln(number)` in units of `2**-_LONG_BITS`, to within two of them."""
    import sympy

    digits = _LONG_BITS // 3  # A digit holds more than three bits.
    return int(sympy.log(number, evaluate=False).evalf(digits) * 2**_LONG_BITS)


def _coprime_base(numbers: Iterable[int]) -> list[int]:
    """Numbers that share no factor, of which each given one is a product (factor refinement).

    >>> sorted(_coprime_base([45, 21]))
    [3, 5, 7]
    """
    base: list[int] = []
    pending = list(numbers)
    while pending:
        number = pending.pop()
        if other := next((each for each in base if math.gcd(each, number) > 1), 0):
            base.remove(other)
            common = math.gcd(other, number)
            pending += [common, other // common, number // common]
        elif number > 1:
            base.append(number)
    return base


def _multiplicity(factor: int, number: int) -> int:
    power = 0
    while number % factor == 0:
        number, power = number // factor, power + 1
    return power


def _factors(number: int, factored_up_to: int) -> dict[int, int]:
    """The power of each prime in a number or, past the limit, those of 2 and of its odd part."""
    if number <= factored_up_to:
        return _prime_factors(number)
    twos = (number & -number).bit_length() - 1
    odd = number >> twos
    return {2: twos} | (_prime_factors(odd) if odd <= factored_up_to else {odd: 1})


@lru_cache(maxsize=1 << 16)
def _prime_factors(number: int) -> dict[int, int]:
    # Counts are small, and importing sympy would take longer than learning a small tree.
    for divisor in range(2, math.isqrt(number) + 1):
        if number % divisor == 0:
            return Counter(_prime_factors(number // divisor)) + Counter([divisor])
    return {number: 1} if number > 1 else {}


def total_entropy(*groups: Iterable[int], factored_up_to: int = FACTORED_UP_TO) -> Bits:
    """The sum over groups of class counts of `rows × entropy`: `n·log2(n) − Σ c·log2(c)`."""
    weights: Counter[int] = Counter()
    for group in groups:
        counts = [int(count) for count in group]
        weights[sum(counts)] += sum(counts)
        for count in counts:
            weights[count] -= count
    terms: dict[Monomial, int] = {}
    for number, weight in weights.items():
        for prime, power in _factors(number, factored_up_to).items():
            primes = () if prime == 2 else (prime,)
            terms[primes] = terms.get(primes, 0) + weight * power
    return Bits(terms)


def entropy(counts: Sequence[int]) -> Bits:
    """The entropy of a distribution that is given as whole counts."""
    return remainder([counts])


def remainder(branches: Sequence[Sequence[int]]) -> Bits:
    """The entropy expected after a split, given each branch's class counts."""
    return total_entropy(*branches) * Fraction(1, int(sum(map(sum, branches))) or 1)


def gain(branches: Sequence[Sequence[int]]) -> Bits:
    """The information that a split gives, given each branch's class counts."""
    return entropy([sum(counts) for counts in zip(*branches, strict=True)]) - remainder(branches)
