"""Attributes and their domains.

Inside the package a value is a *point*. A category's point is its index in `values`, and `scales`
gives those of the ordered kinds.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, time
from functools import cached_property
from itertools import product
from typing import Any, Literal, TypeAlias, get_args

from logictree.model.expression import Expression, with_operands
from logictree.model.limits import MAX_CATEGORIES, MAX_CLASSES
from logictree.model.reading import AS_USUAL, Reading
from logictree.model.scales import SCALES, Scale
from logictree.model.values import (
    Category,
    Outcome,
    Value,
    distinct_categories,
    name_text,
    sorted_categories,
    value_key,
    value_text,
)
from logictree.runtime.errors import LimitError, ModelError, suggestion
from logictree.runtime.phrases import Option, Phrase

Kind: TypeAlias = Literal["category", "boolean", "number", "integer", "date", "time"]


@dataclass(frozen=True, eq=False)
class Attribute:
    """A name and its domain; `str()` is its declaration without the leading keyword.

    >>> print(Attribute("guests", "integer", low=1, high=20, default=2))
    guests: integer from 1 to 20 default 2
    >>> print(Attribute("Type", "category", ("Thai", "French"), open=True, nullable=True))
    Type: {French, Thai, ...} or missing
    >>> print(Attribute("band", "category", ("low", "mid", "high"), ranked=True))
    band: {low < mid < high}
    """

    name: str
    kind: Kind
    values: tuple[Category, ...] = ()
    open: bool = False
    """Whether "any other" is one more value."""
    nullable: bool = False
    """Whether *missing* is one more value."""
    low: int | float | date | time | None = None
    high: int | float | date | time | None = None
    default: Value | None = None
    declared: bool = True
    """False where the kind was only inferred from its use in rule text."""
    reading: Reading = field(default=AS_USUAL, repr=False)
    """How cells become values. It is no part of the domain, so equality passes over it."""
    ranked: bool = False
    """Whether a category's values are in an order of their own, lowest first, so that `<` applies.

    Its conditions are still sets of values. Like *missing*, "any other" fails every comparison.
    """
    unquoted: tuple[str, ...] = field(default=(), repr=False)
    """The values of an undeclared category that stood in no quotes, and so might be names."""
    commonest: tuple[Category, ...] = field(default=(), repr=False)
    """A learned category's values, the commonest in training first. It orders suggestions."""
    expression: Expression | None = field(default=None, repr=False)
    """What a computed attribute is computed from; None for a column."""

    def __post_init__(self) -> None:
        is_text = isinstance(self.name, str) and isinstance(self.kind, str)
        if not is_text or self.kind not in get_args(Kind):
            raise ModelError(f"{self.name!r} of kind {self.kind!r} is not an attribute.")
        if not isinstance(self.reading, Reading):
            raise self._fault(f"{self.reading!r} is no way to read a column")
        if isinstance(self.values, str | bytes) or not isinstance(self.values, Iterable):
            raise self._fault(f"its values must be a list, not {self.values!r}")
        object.__setattr__(self, "values", tuple(self.values))
        if self.ranked and self.kind != "category":
            raise self._fault("only a category ranks its values")
        if self.expression is not None:
            self._require_computable(self.expression)
        if self.is_ordered:
            self._settle_range()
        else:
            self._settle_values()
        if self.default is not None:
            point = self.point_of(self.default)
            if point is None or (self.open and point == len(self.values)):
                raise self._fault(f"its default {value_text(self.default)} is not in its domain")
            object.__setattr__(self, "default", self.value_at(point))

    def _require_computable(self, expression: object) -> None:
        if not isinstance(expression, Expression):
            raise self._fault(f"{expression!r} is not an expression")
        has_domain = any(each is not None for each in (self.low, self.high, self.default))
        if has_domain or (self.kind, self.nullable) != (expression.kind, expression.nullable):
            raise self._fault("its expression gives it its domain")

    def _settle_values(self) -> None:
        values = (False, True) if self.kind == "boolean" else self.values
        if not all(isinstance(value, str | int) for value in values):
            raise self._fault("categories are text, integers or booleans")
        arranged = distinct_categories if self.ranked else sorted_categories
        object.__setattr__(self, "values", arranged(values))
        object.__setattr__(self, "ranked", bool(self.ranked) and len(self.values) > 1)
        if len(self.values) > MAX_CATEGORIES:
            raise LimitError(
                f"{name_text(self.name)} has {len(self.values):,} categories; the limit is "
                f"{MAX_CATEGORIES:,}.",
                Phrase("Group its values, or leave it out with {}.", Option("ignore")),
            )
        if not (self.values or self.open):
            raise self._fault("it has no values")
        if self.low is not None or self.high is not None or (self.open and self.kind == "boolean"):
            raise self._fault(f"a {self.kind} has no such bounds")

    def _settle_range(self) -> None:
        if self.values or self.open:
            raise self._fault("only a category lists its values")
        for end in ("low", "high"):
            if (bound := getattr(self, end)) is not None:
                point = self.scale.point_of(bound)
                if point is None:
                    raise self._fault(f"{value_text(bound)} cannot bound this kind, {self.kind}")
                object.__setattr__(self, end, self.value_at(point))
        if self.extent[0] > self.extent[1]:
            raise self._fault("its range is empty")

    def _fault(self, cause: str) -> ModelError:
        return ModelError(f"{name_text(self.name)} cannot be declared so: {cause}.")

    @property
    def is_ordered(self) -> bool:
        """Whether the values lie on a line, so that `<` applies and a condition holds spans."""
        return self.kind in SCALES

    @cached_property
    def is_unnamed(self) -> bool:
        """Whether it is computed and has no name but its expression, as `debt / income` has."""
        return self.expression is not None and self.name == str(self.expression)

    @property
    def text(self) -> str:
        """The attribute as rule text spells it: its name, or else its expression."""
        return self.name if self.is_unnamed else name_text(self.name)

    @property
    def is_numeric(self) -> bool:
        """Whether the values are numbers, and so are their own points."""
        return self.kind in ("number", "integer")

    @property
    def scale(self) -> Scale:
        """How the values of an ordered kind map to points."""
        return SCALES[self.kind]

    @property
    def blanks(self) -> tuple[Value, ...]:
        """The values of a typed column that `reading.missing` makes blanks.

        >>> Attribute("x", "number", reading=Reading(missing=("NA", "-999"))).blanks
        (-999.0,)
        """
        readers: list[Callable[[str], Value]] = [
            kind for kind in (str, int) if any(type(value) is kind for value in self.values)
        ]
        if self.is_ordered:
            readers = [self.scale.read]
        found = []
        for text, read in product(self.reading.missing, readers):
            with suppress(ValueError):
                found.append(read(text))
        return tuple(each for each in found if each == each)

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest point of an ordered domain."""
        low, high = (self.scale.point_of(bound) for bound in (self.low, self.high))
        widest = self.scale.extent
        return widest[0] if low is None else low, widest[1] if high is None else high

    @property
    def width(self) -> int:
        """How many points a category has: its values, and "any other" if it is open."""
        return len(self.values) + self.open

    @cached_property
    def _indices(self) -> dict[tuple[int, Value], int]:
        return {value_key(value): index for index, value in enumerate(self.values)}

    def index_of(self, value: object) -> int | None:
        """Where a category stands in `values`, or None if it is not listed."""
        return self._indices.get(value_key(value)) if isinstance(value, str | int) else None

    def point_of(self, value: object) -> float | None:
        """The point of a value, or None if the domain lacks it."""
        if self.is_ordered:
            point = self.scale.point_of(value)
            inside = point is not None and self.extent[0] <= point <= self.extent[1]
            return point if inside else None
        index = self.index_of(value)
        return len(self.values) if index is None and self.open else index

    def value_at(self, point: float) -> Value:
        """The value at a point. "Any other" is shown by a word that is not listed."""
        if self.is_ordered:
            return self.scale.value_at(point)
        if point < len(self.values):
            return self.values[int(point)]
        return unused_name("other", self.values)

    def after(self, point: float) -> float:
        """The next point up in an ordered domain."""
        return point + 1 if self.scale.is_whole else math.nextafter(point, math.inf) + 0.0

    def before(self, point: float) -> float:
        """The next point down in an ordered domain."""
        return point - 1 if self.scale.is_whole else math.nextafter(point, -math.inf)

    def __str__(self) -> str:
        if self.expression:
            return self.name if self.is_unnamed else f"{self.text} = {self.expression}"
        words = [f"{name_text(self.name)}:"]
        if self.kind == "category":
            listed = [*map(value_text, self.values)]
            listed = [" < ".join(listed)] if self.ranked else listed
            if self.open:
                listed.append("...")
            words.append("{" + ", ".join(listed) + "}")
        else:
            words.append(self.kind)
        if self.low is not None:
            words.append(f"from {value_text(self.low)}")
        if self.high is not None:
            words.append(f"to {value_text(self.high)}")
        if self.nullable:
            words.append("or missing")
        if self.default is not None:
            words.append(f"default {value_text(self.default)}")
        return " ".join(words)

    @cached_property
    def _declaration(self) -> str:
        # Comparing text keeps 1 and true apart.
        operands = self.expression.attributes if self.expression else ()
        return "; ".join(map(str, [self, *operands]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Attribute) and self._declaration == other._declaration

    def __hash__(self) -> int:
        return hash(self.name)


def unused_name(wanted: str, taken: Iterable[object]) -> str:
    """`wanted`, lengthened with underscores until it differs from all of `taken` in any case."""
    folded = {str(name).casefold() for name in taken}
    while wanted.casefold() in folded:
        wanted += "_"
    return wanted


@dataclass(frozen=True)
class Schema(Mapping[str, Attribute]):
    """A model's attributes, by name and in order, and its target.

    The target is a closed category or a boolean, whose values are the classes, or a number.
    The `columns` come first, and then each `computed` attribute after those that it uses.

    >>> schema = Schema([Attribute("debt", "number")], Attribute("paid", "boolean"))
    >>> print(schema)
    attribute debt: number
    target paid: boolean
    """

    attributes: tuple[Attribute, ...]
    target: Attribute
    positive: Category | None = None
    """The class that probabilities, cut-offs and constraints are about, if one was named."""
    _by_name: dict[str, Attribute] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        listed = tuple(self.attributes) if isinstance(self.attributes, Iterable) else (None,)
        if not all(isinstance(each, Attribute) for each in (*listed, self.target)):
            raise ModelError("A Schema needs a list of Attributes, and an Attribute as its target.")
        object.__setattr__(self, "attributes", listed)
        object.__setattr__(self, "_by_name", {})
        for attribute in self.attributes:
            if attribute.name in self._by_name or attribute.name == self.target.name:
                raise ModelError(f"{name_text(attribute.name)} is declared twice.")
            self._by_name[attribute.name] = attribute
        if self.computed:
            self._settle_computed()
        target = self.target
        if (target.is_ordered and not self.is_regression) or target.open or target.nullable:
            raise ModelError(
                f"The target {name_text(target.name)} must be a closed set of classes, "
                "boolean or number, and is never missing."
            )
        if len(target.values) > MAX_CLASSES:
            raise LimitError(
                f"The target {name_text(target.name)} has {len(target.values):,} classes; the "
                f"limit is {MAX_CLASSES:,}.",
                Phrase("If it is a quantity, use {}.", Option("task", "regression")),
            )
        if self.positive is not None and target.index_of(self.positive) is None:
            raise ModelError(f"The positive class {self.positive!r} is not a class of {target}.")

    def _settle_computed(self) -> None:
        ordered = with_operands([*self.columns, *self.computed])
        for operand in ordered:
            if self._by_name.get(operand.name) != operand:
                raise ModelError(f"An expression uses {operand}, which is not declared so.")
        object.__setattr__(self, "attributes", tuple(ordered))
        object.__setattr__(self, "_by_name", {each.name: each for each in ordered})

    @property
    def columns(self) -> tuple[Attribute, ...]:
        """The attributes that a row gives, which are all but the computed ones."""
        return tuple(each for each in self.attributes if each.expression is None)

    @property
    def computed(self) -> tuple[Attribute, ...]:
        """The attributes that are computed from others."""
        return tuple(each for each in self.attributes if each.expression)

    @property
    def classes(self) -> tuple[Category, ...]:
        """The classes in their natural or declared order; none for regression."""
        return self.target.values

    @property
    def is_regression(self) -> bool:
        return self.target.kind == "number"

    def attribute(self, name: str) -> Attribute:
        """The attribute of that name. Raises, suggesting the nearest, if there is none."""
        if name not in self._by_name:
            raise ModelError(
                f"The model has no attribute {name_text(str(name))}." + suggestion(str(name), self)
            )
        return self._by_name[name]

    def outcome(self, value: Any) -> Outcome:
        """The value as the target holds it. Raises if it is no outcome of this schema."""
        point = self.target.point_of(value)
        if point is None:
            raise ModelError(
                f"{value_text(value)} is not an outcome of {self.target}."
                + suggestion(str(value), map(value_text, self.classes))
            )
        return float(point) if self.is_regression else self.classes[int(point)]

    def only(self, names: Iterable[str]) -> "Schema":
        """The same schema with just the named attributes and those that they are computed from."""
        named = (self[name] for name in names if name in self)
        kept = {each.name for each in with_operands(named)}
        return replace(
            self, attributes=tuple(each for each in self.attributes if each.name in kept)
        )

    def __getitem__(self, name: str) -> Attribute:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self.attributes)

    def __str__(self) -> str:
        lines = [f"attribute {each}{_reading_text(each)}" for each in self.columns]
        positive = "" if self.positive is None else f" positive {value_text(self.positive)}"
        return "\n".join([*lines, f"target {self.target}{positive}{_reading_text(self.target)}"])


def _reading_text(attribute: Attribute) -> str:
    settings = str(attribute.reading)
    return f" read with {settings}" if settings else ""
