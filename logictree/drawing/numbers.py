"""Numbers that are short to read and never misleading."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise

from logictree.model.values import number_text

_LEAST_DIGITS = 4
# Cutting a number short must save more than this many digits to be worth the ellipsis.
_SPARE_DIGITS = 3
_MOST_EXTRA_FIGURES = 3
_LONGEST_SHORT = 9
# Telling means apart prints each of them, which a huge tree would wait for.
_MOST_TOLD_APART = 20_000


def short_texts(numbers: Iterable[float]) -> dict[float, str]:
    """Each number in full, or its leading digits and an ellipsis; no two look alike.

    >>> list(short_texts([2.45, 1 / 3, 0.70000001234, 0.70000005678, 5.1e-07]).values())
    ['5.1e-07', '0.3333…', '0.70000001234', '0.70000005678', '2.45']
    """
    # LightGBM puts each threshold a double or two above a short number, and shows that one.
    nearest = {number: number_text(float(f"{number:.15g}")) for number in numbers}
    alike = Counter(nearest.values())
    texts = {
        number: text
        for number, text in nearest.items()
        if number > float(text) and alike[text] == 1 and len(text) <= _LONGEST_SHORT
    }
    pending, digits = sorted(nearest.keys() - texts.keys()), _LEAST_DIGITS
    while pending:
        texts.update({number: _leading_digits(number, digits) for number in pending})
        uses = Counter(texts[number] for number in pending)
        pending, digits = [number for number in pending if uses[texts[number]] > 1], digits + 1
    return texts


def _leading_digits(number: float, digits: int) -> str:
    mantissa, mark, exponent = number_text(number).partition("e")
    whole, _, fraction = mantissa.partition(".")
    if figures := len(whole.lstrip("-0")):
        places = max(1, digits - figures)
    else:
        places = digits + len(fraction) - len(fraction.lstrip("0"))
    if len(fraction) <= places + _SPARE_DIGITS:
        return number_text(number)
    return f"{whole}.{fraction[:places]}…{mark}{exponent}"


def rounding(means: Iterable[float]) -> Callable[[float], str]:
    """A way to print averages, to three figures of their own size and of their range.

    Means that follow one another, as sibling leaves do, get more figures if they would look alike.

    >>> means = [23.514572, 31.0, 0.000123456]
    >>> list(map(rounding(means), means))
    ['23.5', '31', '0.000123']
    >>> rounding([4000000000.25, 4000000000.75])(4000000000.25)
    '4000000000.25'
    >>> list(map(rounding([10.01, 10.04, 5000.2]), [10.01, 10.04, 5000.2]))
    ['10.01', '10.04', '5000']
    """
    means = list(means)
    half_range = max(means, default=0) / 2 - min(means, default=0) / 2

    extra: dict[float, int] = {}

    def text(mean: float) -> str:
        scale = min(abs(mean), 2 * half_range or math.inf)
        places = 2 - math.floor(math.log10(scale)) if scale else 0
        places = places if mean not in extra else max(places, 0) + extra[mean]
        if abs(mean) >= 1e16:
            return f"{mean:.{min(16, math.floor(math.log10(abs(mean))) + places)}e}"
        return number_text(round(mean, max(places, 0)))

    for one, other in pairwise(means if len(means) <= _MOST_TOLD_APART else ()):
        for figures in range(1, _MOST_EXTRA_FIGURES + 1):
            if one != other and text(one) == text(other):
                extra |= {each: max(figures, extra.get(each, 0)) for each in (one, other)}
    return text


def count_text(count: float) -> str:
    """A count of rows, which is fractional where the rows had weights.

    >>> count_text(12345), count_text(2.345), count_text(0.004)
    ('12,345', '2.3', '0.004')
    >>> count_text(1234.56), count_text(1.23456e20)
    ('1,235', '1.23e+20')
    """
    if count >= 1000:
        return f"{count:,.0f}" if count < 1e9 else f"{count:.3g}"
    return f"{count:.2g}" if 0 < count < 1 else f"{count:.1f}".removesuffix(".0")


def rows_text(rows: float, samples: int | None = None) -> str:
    """A node's size, from its labels: its rows and, if they have weights, their weight.

    >>> rows_text(0), rows_text(12), rows_text(30.5, samples=12)
    ('no rows', '12 rows', '12 rows, weight 30.5')
    """
    if samples:
        return f"{rows_text(samples)}, weight {count_text(rows)}"
    return f"{count_text(rows) if rows else 'no'} {'row' if rows == 1 else 'rows'}"
