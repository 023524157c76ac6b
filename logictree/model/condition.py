"""The only kind of test: one attribute and a subset of its domain.

Each subset has one representation, so equal conditions compare equal and an impossible one is
empty by construction. `&`, `|`, `-`, `~` and `<=` work as they do on sets.

>>> x = Attribute("x", "number")
>>> print(compare(x, ">", 2) & compare(x, "<", 5))
2 < x < 5
>>> (compare(x, ">", 5) & compare(x, "<", 3)).is_empty
True
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.expression import MAX_DIGITS, operand_text
from logictree.model.schema import Attribute
from logictree.model.values import Category, Value, name_text, plain_text, value_text
from logictree.runtime.errors import ModelError, suggestion

Span: TypeAlias = tuple[float, float]
"""The points above the first number and up to the second. An infinite end is the domain's own."""

_WHOLE_LINE = ((-math.inf, math.inf),)


@dataclass(frozen=True, slots=True, repr=False)
class Condition(ABC):
    """A subset of an attribute's domain; `str()` is its rule text and `in` tests a value.

    Conditions come from models, on a tree's edges and in rules, and are not built by hand.
    """

    attribute: Attribute
    missing: bool

    @abstractmethod
    def __and__(self, other: "Condition") -> Self: ...

    @abstractmethod
    def __invert__(self) -> Self: ...

    @property
    @abstractmethod
    def has_values(self) -> bool:
        """Whether anything other than *missing* passes."""

    @abstractmethod
    def holds_at(self, point: float) -> bool:
        """Whether the value at a point passes; NaN stands for *missing*."""

    @abstractmethod
    def matches(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Whether the value at each point of a column passes."""

    @abstractmethod
    def size(self) -> int | None:
        """How many values pass, *missing* among them, or None if they have no end."""

    @abstractmethod
    def _example_point(self) -> float: ...

    @abstractmethod
    def _variants(self, possible: "Condition") -> Iterator[Self]:
        """Plainer conditions that agree with this one on the `possible` values."""

    @abstractmethod
    def _clauses(self) -> tuple[str, list[str]]:
        """A connective, and the comparisons that it joins to spell the condition."""

    def _require_same_attribute(self, other: object) -> None:
        if not isinstance(other, Condition) or other.attribute.name != self.attribute.name:
            raise ModelError(f"{self} combines only with a condition on {self.attribute.text}.")

    def __or__(self, other: "Condition") -> Self:
        return ~(~self & ~other)

    def __sub__(self, other: "Condition") -> Self:
        return self & ~other

    def __le__(self, other: "Condition") -> bool:
        return (self - other).is_empty

    def __contains__(self, value: object) -> bool:
        point = math.nan if value is None else self.attribute.point_of(value)
        return point is not None and self.holds_at(point)

    @property
    def is_empty(self) -> bool:
        return not (self.missing or self.has_values)

    @property
    def is_full(self) -> bool:
        return (~self).is_empty

    def with_missing(self, missing: bool) -> Self:
        """The same values, with or without *missing* if the attribute has it."""
        missing = missing and self.attribute.nullable
        return self if missing == self.missing else replace(self, missing=missing)

    def example(self) -> Value | None:
        """A plain value that passes; None only if nothing but *missing* does."""
        return self.attribute.value_at(self._example_point()) if self.has_values else None

    def simplified(self, possible: "Condition") -> Self:
        """The shortest condition to read that agrees with this one on the `possible` values."""
        choices = [self.missing] if possible.missing else [False, True]
        variants = [
            variant.with_missing(missing)
            for variant in (self & possible)._variants(possible)
            for missing in choices
        ]
        first, *others = dict.fromkeys(variants)
        return min(first, *others, key=lambda variant: len(str(variant))) if others else first

    def spelling(self) -> tuple[str, str]:
        """The rule text, and the connective at its top: "and", "or", or "" for none."""
        if self.is_empty or self.is_full:
            return ("false" if self.is_empty else "true"), ""
        connective, clauses = self._clauses()
        # Comparisons are false on missing, and their negations are true on it.
        if connective == "or" and self.missing:
            clauses.append(f"{self.attribute.text} is missing")
        if connective == "and" and self.attribute.nullable and not self.missing:
            clauses.append(f"{self.attribute.text} is not missing")
        return f" {connective} ".join(clauses), connective if len(clauses) > 1 else ""

    def __str__(self) -> str:
        return self.spelling()[0]

    def __repr__(self) -> str:
        return f"<Condition {self}>"

    def _membership(self, values: list[Any], *, negated: bool) -> list[str]:
        name, texts = self.attribute.text, [value_text(value) for value in values]
        if len(texts) <= 1:
            return [f"{name} {'!=' if negated else '='} {text}" for text in texts]
        return [f"{name} {'not in' if negated else 'in'} {{{', '.join(texts)}}}"]

    def _bounded(self, bounds: list[tuple[str, Value]]) -> str:
        """One comparison, or a lower and an upper bound as a chain."""
        *lower, (operator, value) = bounds
        opening = [f"{value_text(bound)} {sign.replace('>', '<')} " for sign, bound in lower]
        return f"{''.join(opening)}{self.attribute.text} {operator} {value_text(value)}"


@dataclass(frozen=True, slots=True, repr=False)
class SetCondition(Condition):
    """A condition on a category or a boolean. Bit `i` of `members` stands for point `i`."""

    members: int

    def __and__(self, other: Condition) -> Self:
        if not isinstance(other, SetCondition) or other.attribute is not self.attribute:
            self._require_same_attribute(other)
        assert isinstance(other, SetCondition)
        missing = self.missing and other.missing
        return type(self)(self.attribute, missing, self.members & other.members)

    def __invert__(self) -> Self:
        attribute = self.attribute
        others = self.members ^ ((1 << attribute.width) - 1)
        return type(self)(attribute, attribute.nullable and not self.missing, others)

    @property
    def has_values(self) -> bool:
        return self.members != 0

    @property
    def values(self) -> list[Category]:
        """The listed values that pass."""
        listed = self.attribute.values
        return [listed[index] for index in set_bits(self.members) if index < len(listed)]

    @property
    def others(self) -> bool:
        """Whether the unlisted values of an open category pass."""
        return bool(self.members >> len(self.attribute.values))

    def rank_bounds(self) -> list[tuple[str, Value]]:
        """The comparisons that mark off a run of two or more ranked values; none otherwise."""
        attribute, members = self.attribute, self.members
        if not attribute.ranked or self.others or members.bit_count() < 2:
            return []
        first, last = next(set_bits(members)), members.bit_length() - 1
        if members.bit_count() != last - first + 1:
            return []
        bounds: list[tuple[str, Value]] = []
        if first > 0:
            bounds.append((">=", attribute.values[first]))
        if last < len(attribute.values) - 1:
            bounds.append(("<=", attribute.values[last]))
        return bounds

    def holds_at(self, point: float) -> bool:
        return self.missing if math.isnan(point) else bool(self.members >> int(point) & 1)

    def matches(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        passes = np.zeros(self.attribute.width + 1, dtype=np.bool_)
        passes[list(set_bits(self.members))] = True
        passes[-1] = self.missing
        return passes[np.nan_to_num(points, nan=-1).astype(np.intp)]

    def size(self) -> int | None:
        return None if self.others else self.members.bit_count() + self.missing

    def _example_point(self) -> float:
        return next(set_bits(self.members))

    def _variants(self, possible: Condition) -> Iterator[Self]:
        yield self
        if self.members.bit_count() != 1 or self.others:
            yield self | ~possible
            if self.attribute.ranked and self.values:
                for sign, end in (("<=", self.values[-1]), (">=", self.values[0])):
                    side = compare(self.attribute, sign, end)
                    if side & possible == self.with_missing(False):
                        yield self | side

    def _clauses(self) -> tuple[str, list[str]]:
        if bounds := self.rank_bounds():
            return "or", [self._bounded(bounds)]
        inside, outside = self.members.bit_count(), (~self).members.bit_count()
        if self.attribute.kind == "boolean" and inside == 1:
            name = self.attribute.text
            if True in self or (self.attribute.nullable and not self.missing):
                return "or", [name if True in self else f"{name} = false"]
            return "and", [_negated_text(self.attribute)]
        if self.attribute.open:
            negated = self.others
        else:
            # Saying where missing goes costs about as much as listing two more values.
            extra = 2 * self.attribute.nullable * (-1 if self.missing else 1)
            negated = not outside or (bool(inside) and outside + extra < inside)
        return "and" if negated else "or", self._membership(
            (~self if negated else self).values, negated=negated
        )


@dataclass(frozen=True, slots=True, repr=False)
class RangeCondition(Condition):
    """A condition on an ordered kind, such as a number: spans that are sorted and do not touch.

    Doubles are discrete, so `x < 5` is held as "up to the double before 5". Build one with
    `within` or `compare` unless the spans are known to be in this form already.
    """

    spans: tuple[Span, ...]

    def __and__(self, other: Condition) -> Self:
        if not isinstance(other, RangeCondition) or other.attribute is not self.attribute:
            self._require_same_attribute(other)
        assert isinstance(other, RangeCondition)
        mine, theirs, common = self.spans, other.spans, []
        i = j = 0
        while i < len(mine) and j < len(theirs):
            low, high = max(mine[i][0], theirs[j][0]), min(mine[i][1], theirs[j][1])
            if low < high:
                common.append((low, high))
            i, j = i + (mine[i][1] == high), j + (theirs[j][1] == high)
        return type(self)(self.attribute, self.missing and other.missing, tuple(common))

    def __invert__(self) -> Self:
        ends = [-math.inf, *(end for span in self.spans for end in span), math.inf]
        gaps = tuple(gap for gap in zip(ends[::2], ends[1::2], strict=True) if gap[0] < gap[1])
        return type(self)(self.attribute, self.attribute.nullable and not self.missing, gaps)

    @property
    def has_values(self) -> bool:
        return bool(self.spans)

    @property
    def is_full(self) -> bool:
        return self.spans == ((-math.inf, math.inf),) and self.missing >= self.attribute.nullable

    @property
    def cuts(self) -> list[float]:
        """The points after which the answer changes."""
        return [end for span in self.spans for end in span if math.isfinite(end)]

    def holds_at(self, point: float) -> bool:
        if math.isnan(point):
            return self.missing
        return any(low < point <= high for low, high in self.spans)

    def matches(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        ends = np.array(self.spans, dtype=np.float64).ravel()
        return np.where(np.isnan(points), self.missing, np.searchsorted(ends, points) % 2 == 1)

    def ends(self, span: Span) -> tuple[float, float]:
        """The least and the greatest point of a span."""
        least, greatest = self.attribute.extent
        return max(least, self.attribute.after(span[0])), min(greatest, span[1])

    def bounds(self, span: Span) -> list[tuple[str, Value]]:
        """The comparisons that mark off a span, such as `[(">", 2.0), ("<=", 5.5)]`."""
        attribute, (low, high), found = self.attribute, span, []
        may_be_strict = attribute.scale.has_strict_bounds
        if low > -math.inf:
            inclusive = not may_be_strict or _next_is_plainer(attribute, low)
            found.append((">=", attribute.after(low)) if inclusive else (">", low))
        if high < math.inf:
            strict = may_be_strict and _next_is_plainer(attribute, high)
            found.append(("<", attribute.after(high)) if strict else ("<=", high))
        return [(operator, attribute.value_at(point)) for operator, point in found]

    def single_values(self) -> list[Value] | None:
        """The values that pass, if each span holds just one."""
        ends = [self.ends(span) for span in self.spans]
        if any(first != last for first, last in ends):
            return None
        return [self.attribute.value_at(first) for first, _ in ends]

    def size(self) -> int | None:
        attribute, total = self.attribute, int(self.missing)
        for span in self.spans:
            first, last = self.ends(span)
            endless = (span[0] == -math.inf and attribute.low is None) or (
                span[1] == math.inf and attribute.high is None
            )
            if (endless and not attribute.scale.is_finite) or (
                not attribute.scale.is_whole and first != last
            ):
                return None
            total += int(last) - int(first) + 1
        return total

    def _example_point(self) -> float:
        attribute, (low, high) = self.attribute, self.spans[0]
        first, last = self.ends((low, high))
        if low == -math.inf and high == math.inf:
            usual = attribute.point_of(attribute.default) if attribute.default is not None else 0
            return min(max(first, usual or 0.0), last)
        # Stay near a bound that was written down, on as few digits as fit.
        anchor, toward = (last, math.floor) if high < math.inf else (first, math.ceil)
        for step in attribute.scale.round_steps:
            if first <= (rounded := toward(anchor / step) * step) <= last:
                return float(rounded)
        for digits in range(16 if abs(anchor) < 1e15 else 0):
            rounded = toward(anchor * 10**digits) / 10**digits
            if first <= rounded <= last:
                return float(rounded)
        return anchor

    def _variants(self, possible: Condition) -> Iterator[Self]:
        assert isinstance(possible, RangeCondition)
        yield self
        # Drop each bound that only fences off values that cannot occur.
        idle = (~possible).spans
        ends = set(self.cuts)
        loose = [gap for gap in idle if all(end in ends or math.isinf(end) for end in gap)]
        yield self | type(self)(self.attribute, False, tuple(loose))

    def _clauses(self) -> tuple[str, list[str]]:
        if self.spans == _WHOLE_LINE:
            return "and", []
        if (values := self.single_values()) is not None:
            return "or", self._membership(values, negated=False)
        if len(self.spans) > 1 and (values := (~self).single_values()):
            return "and", self._membership(values, negated=True)
        return "or", [self._span_text(span) for span in self.spans]

    def _span_text(self, span: Span) -> str:
        name, (first, last) = self.attribute.text, self.ends(span)
        if first == last:
            return f"{name} = {value_text(self.attribute.value_at(first))}"
        return self._bounded(self.bounds(span))


def _negated_text(boolean: Attribute) -> str:
    if not (boolean.expression and boolean.is_unnamed):
        return f"not {boolean.text}"
    if boolean.expression.operator != "=":
        return f"not ({boolean.text})"
    left = operand_text(boolean.expression.operands[0])
    return f"{left} !={boolean.text.removeprefix(f'{left} =')}"


def _next_is_plainer(attribute: Attribute, cut: float) -> bool:
    """Whether a cut reads better from above, as `< 5` does for `<= 4.999999999999999`."""
    if attribute.expression:  # Here the two differ, and the bound that was written is short.
        return float(f"{cut:.{MAX_DIGITS}g}") != cut or cut == -math.ulp(0.0)
    above, below = (plain_text(attribute.value_at(at)) for at in (attribute.after(cut), cut))
    return len(above) + 2 < len(below)


def set_bits(mask: int) -> Iterator[int]:
    """The positions of the ones in a mask, lowest first."""
    taken = 0
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
        # Each turn copies the mask, so the rest of a long one is unpacked at once.
        if (taken := taken + 1) == 16 and mask.bit_count() > 32:
            yield from np.flatnonzero(bit_array(mask, mask.bit_length())).tolist()
            return


def bit_array(bits: int, length: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(bits.to_bytes((length + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=length, bitorder="little").view(np.bool_)


def nothing(attribute: Attribute) -> Condition:
    """The condition that no value passes."""
    if attribute.is_ordered:
        return RangeCondition(attribute, False, ())
    return SetCondition(attribute, False, 0)


def anything(attribute: Attribute) -> Condition:
    """The condition that the whole domain passes."""
    return ~nothing(attribute)


def is_missing(attribute: Attribute) -> Condition:
    """The condition that only *missing* passes."""
    return nothing(attribute).with_missing(True)


def within(attribute: Attribute, spans: Iterable[Span], missing: bool = False) -> RangeCondition:
    """The union of any spans, brought to the one form that the attribute's domain gives it."""
    least, greatest = attribute.extent

    def settled(cut: float) -> float:
        if cut < least or cut >= greatest:
            return -math.inf if cut < least else math.inf
        return float(math.floor(cut)) if attribute.scale.is_whole else float(cut) + 0.0

    merged: list[Span] = []
    for low, high in sorted((settled(low), settled(high)) for low, high in spans):
        if merged and low <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        elif low < high:
            merged.append((low, high))
    return RangeCondition(attribute, missing and attribute.nullable, tuple(merged))


def one_of(attribute: Attribute, values: Iterable[Value]) -> Condition:
    """The condition that just these values pass. A category must list each of them."""
    if attribute.is_ordered:
        points = [_position(attribute, value) for value in values]
        return within(attribute, [(math.nextafter(point, -math.inf), point) for point in points])
    return SetCondition(attribute, False, _members(attribute, values))


def _members(attribute: Attribute, values: Iterable[Value]) -> int:
    members = 0
    for value in values:
        index = attribute.index_of(value)
        if index is None:
            raise ModelError(
                f"{value_text(value)} is not a value of {name_text(attribute.name)}."
                + suggestion(value_text(value), map(value_text, attribute.values))
            )
        members |= 1 << index
    return members


def compare(attribute: Attribute, operator: str, value: Value) -> Condition:
    """The condition `attribute operator value`, for `=`, `!=`, `<`, `<=`, `>` or `>=`."""
    if operator in ("=", "!="):
        return one_of(attribute, [value]) if operator == "=" else ~one_of(attribute, [value])
    if attribute.ranked:
        itself = _members(attribute, [value])
        below = itself - 1 if operator in ("<", ">=") else 2 * itself - 1
        above = (1 << len(attribute.values)) - 1 - below
        return SetCondition(attribute, False, below if "<" in operator else above)
    if not attribute.is_ordered:
        raise ModelError(
            f"{name_text(attribute.name)} is a {attribute.kind}, so {operator} does not apply."
        )
    point = _position(attribute, value)
    cut = math.nextafter(point, -math.inf) if operator in ("<", ">=") else point
    return within(attribute, [(-math.inf, cut) if "<" in operator else (cut, math.inf)])


def _position(attribute: Attribute, value: Value) -> float:
    """Where a value stands on an ordered attribute's line, even outside its domain."""
    if (point := attribute.scale.position(value)) is not None:
        return point
    wanted = "a finite number" if attribute.is_numeric else attribute.scale.wanted
    raise ModelError(f"{attribute.text} must be compared with {wanted}, not {value_text(value)}.")
