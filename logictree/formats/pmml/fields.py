"""An input field: its domain, and what its DataField and MiningField do to a cell.

A cell may be replaced, or taken as missing, before any predicate sees it. Those steps are folded
into each comparison, so that the tree tests the cells as they are given.
"""

import copy
import math
import operator
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

import numpy as np

from logictree.formats.pmml.elements import (
    DATA_TYPES,
    child,
    choice,
    listed_values,
    number,
    required,
    typed_value,
    unsupported,
)
from logictree.model.condition import (
    Condition,
    anything,
    compare,
    is_missing,
    nothing,
    one_of,
    within,
)
from logictree.model.reading import Reading
from logictree.model.schema import Attribute
from logictree.model.scores import COMPARISONS
from logictree.model.thresholds import GREATEST_SINGLE, last_double_within
from logictree.model.values import Value
from logictree.runtime.errors import ModelError

_NUMBERS = ("integer", "float", "double")
_CLOSURES = ("openClosed", "openOpen", "closedOpen", "closedClosed")
_INVALID_TREATMENTS = ("returnInvalid", "asIs", "asMissing", "asValue")
_OUTLIER_TREATMENTS = ("asIs", "asMissingValues", "asExtremeValues")


class Comparison(NamedTuple):
    """The cells on which a predicate is TRUE, and those on which it is UNKNOWN."""

    true: Condition
    unknown: Condition


Narrowing: TypeAlias = frozenset[tuple[str, str]]
"""What is left out of the domains: pairs of a field's name and its BLANKS or UNLISTED values."""
BLANKS, UNLISTED = "blanks", "unlisted"


class Field:
    """An active field: its `attribute`, and the conditions that predicates on it stand for."""

    def __init__(
        self, data: Element, mining: Element, mentioned: Iterable[str], narrowing: Narrowing
    ) -> None:
        self.name = required(data, "name")
        self._data, self._mining = data, mining
        self._type = choice(data, "dataType", DATA_TYPES, "double")
        self._is_single = self._type == "float"
        if extensions := [name for name in mining.attrib if name.startswith("x-")]:
            raise unsupported(f"{extensions[0]} on the field {self.name}")
        self._optype = mining.get("optype") or data.get("optype")
        self._on_invalid = choice(
            mining, "invalidValueTreatment", _INVALID_TREATMENTS, "returnInvalid"
        )
        self._valid = self._listed("valid")
        self._ranking = self._valid if self._optype == "ordinal" else []
        self.attribute = self._declared(mentioned, narrowing)
        if self.attribute.is_ordered and self._on_invalid == "returnInvalid":
            self.attribute = self._bounded()
        self._stand_ins = self._replacements()

    def cast(self, derived: Element) -> "Field":
        """This field as a DerivedField that holds only a FieldRef to it presents it."""
        cast, name = copy.copy(self), required(derived, "name")
        cast._type = choice(derived, "dataType", DATA_TYPES, self._type)
        widens = self._type in (*_NUMBERS, "boolean") and cast._type in ("float", "double")
        if not (widens or cast._type == self._type):
            raise unsupported(f"a cast from {self._type} to {cast._type}, the DerivedField {name}")
        cast._is_single |= cast._type == "float"
        is_ordinal = derived.get("optype", self._optype) == "ordinal"
        own_ranking = [cast._typed_value(text) for text in listed_values(derived)]
        cast._ranking = (own_ranking or self._ranking) if is_ordinal else []
        if (text := child(derived, "FieldRef").get("mapMissingTo")) is not None:
            filler = cast._held(cast._typed_value(text))
            if filler not in anything(self.attribute):
                raise unsupported(f'mapMissingTo="{text}", which is no valid {self.name}')
            cast._stand_ins = [
                (cells, filler if seen is None else seen) for cells, seen in self._stand_ins
            ]
        return cast

    def comparison(self, sign: str, texts: list[str]) -> Comparison:
        """Where a comparison with these values is TRUE and UNKNOWN; `sign` may be `(not) in`."""
        values = [self._typed_value(text) for text in texts]
        plain = self._ranked(sign, values[0]) if sign in COMPARISONS else self._among(values)
        true, unknown = ~plain if sign == "not in" else plain, nothing(self.attribute)
        on_values = true
        for cells, stand_in in self._stand_ins:
            passes = stand_in is not None and stand_in in on_values
            true = true | cells if passes else true - cells
            unknown = unknown | cells if stand_in is None else unknown - cells
        return Comparison(true, unknown)

    def missing_cells(self) -> Condition:
        """The cells that a predicate sees as missing."""
        return self.comparison("in", []).unknown

    def _typed_value(self, text: str) -> Value:
        if (value := typed_value(text, self._type)) is None:
            raise ModelError(f'"{text}" is no {self._type}, as the field {self.name} needs.')
        return value

    def _listed(self, status: str) -> list[Value]:
        """The DataField's values of one property, less any such as NA that are not of its type."""
        values = [typed_value(text, self._type) for text in listed_values(self._data, status)]
        return [value for value in values if value is not None]

    def _declared(self, mentioned: Iterable[str], narrowing: Narrowing) -> Attribute:
        """The attribute with the field's type and values, before any range bounds it."""
        nullable = (
            self._mining.get("missingValueTreatment") != "returnInvalid"
            and (self.name, BLANKS) not in narrowing
        )
        is_coded = self._optype != "continuous" and self._type in (*_NUMBERS, "string")
        codes = [_code(value) for value in self._valid]
        if self._type != "string" and not (is_coded and codes and None not in codes):
            kind: Any = "number" if self._type in ("float", "double") else self._type
            return Attribute(self.name, kind, nullable=nullable)
        is_strict = self._on_invalid == "returnInvalid"
        is_open = not (is_strict and self._valid)
        values = [*self._valid, *self._listed("missing")]
        if is_open:
            values += [*map(self._typed_value, mentioned), *self._listed("invalid")]
        if is_strict and is_open and self._listed("invalid"):
            raise unsupported(f"a list of only the invalid values of {self.name}")
        values += [stand_in for stand_in in self._declared_stand_ins() if stand_in is not None]
        codes = [code for value in values if (code := _code(value)) is not None]
        is_open = is_open and not (codes and (self.name, UNLISTED) in narrowing)
        # A value that is not valid has no place in an ordinal field's order.
        ranked = bool(self._ranking) and all(value in self._ranking for value in values)
        reading = Reading(keep_case=self._type == "string", verbatim=self._type == "string")
        return Attribute(
            self.name, "category", tuple(codes), is_open, nullable, reading=reading, ranked=ranked
        )

    def _declared_stand_ins(self) -> tuple[Value | None, Value | None]:
        """What replaces a missing cell, and what replaces an invalid one."""
        text = self._mining.get("missingValueReplacement")
        for_missing = None if text is None else self._typed_value(text)
        if self._on_invalid != "asValue":
            return for_missing, for_missing
        return for_missing, self._typed_value(required(self._mining, "invalidValueReplacement"))

    def _valid_cells(self) -> Condition:
        """The cells that the DataField's Values and Intervals allow."""
        valid = [self._cells_in_interval(interval) for interval in self._data.findall("Interval")]
        valid += [self._among(self._valid)] if self._valid else []
        everything = reduce(operator.or_, valid) if valid else anything(self.attribute)
        return everything.with_missing(False) - self._among(self._listed("invalid"))

    def _cells_in_interval(self, interval: Element) -> Condition:
        closure, inside = choice(interval, "closure", _CLOSURES), anything(self.attribute)
        signs = {
            "leftMargin": ">=" if closure.startswith("closed") else ">",
            "rightMargin": "<=" if closure.endswith("Closed") else "<",
        }
        for margin, sign in signs.items():
            if margin in interval.attrib:
                inside &= self._ordering(sign, self._typed_value(interval.attrib[margin]))
        return inside

    def _bounded(self) -> Attribute:
        """The attribute cut down to its valid cells, which must have no holes between them."""
        valid: Any = self._valid_cells() | self._among(self._listed("missing"))
        if len(valid.spans) != 1:
            raise unsupported(f"valid values of {self.name} that are not one interval")
        ends = zip(valid.spans[0], valid.ends(valid.spans[0]), strict=True)
        low, high = (None if math.isinf(cut) else self.attribute.value_at(end) for cut, end in ends)
        return replace(self.attribute, low=low, high=high)  # type: ignore[arg-type]

    def _replacements(self) -> list[tuple[Condition, Value | None]]:
        """Cells, and the value that predicates see for them or None; a later entry prevails."""
        for_missing, for_invalid = self._declared_stand_ins()
        found: list[tuple[Condition, Value | None]] = []
        outliers = choice(self._mining, "outliers", _OUTLIER_TREATMENTS, "asIs")
        if outliers != "asIs" and self.attribute.is_numeric:
            for sign, name, widest in [("<", "lowValue", -math.inf), (">", "highValue", math.inf)]:
                limit = number(self._mining, name, widest)
                stand_in = limit if outliers == "asExtremeValues" else for_missing
                found.append((self._ordering(sign, limit) & self._valid_cells(), stand_in))
        if self._on_invalid in ("asMissing", "asValue"):
            found.append((~self._valid_cells(), for_invalid))
        found.append(
            (is_missing(self.attribute) | self._among(self._listed("missing")), for_missing)
        )
        for cells, stand_in in found:
            is_valid = stand_in is None or stand_in in anything(self.attribute)
            if not (is_valid or cells.is_empty):
                raise unsupported(f"a replacement for {self.name}, {stand_in}, that is not valid")
        return found

    def _among(self, values: Iterable[Value]) -> Condition:
        """The cells that equal one of the values."""
        attribute = self.attribute
        if attribute.is_ordered:
            equal: Any = (self._ordering("<=", at) & self._ordering(">=", at) for at in values)
            return within(attribute, [span for each in equal for span in each.spans])
        codes = [self._held(value) for value in values]
        return one_of(attribute, [code for code in codes if attribute.index_of(code) is not None])

    def _held(self, value: Value) -> Any:
        """A value of the type that predicates see, as the attribute holds it."""
        if self.attribute.kind == "boolean":
            return bool(value) if value in (0, 1) else None
        return value if self.attribute.is_ordered else _code(value)

    def _ranked(self, sign: str, value: Any) -> Condition:
        """The cells with `cell sign value`, where an ordinal field's order is the listed one."""
        ranking: list[Any] = self._ranking
        if not ranking or (self._type != "string" and ranking == sorted(ranking)):
            return self._ordering(sign, value)
        if value not in ranking or self._on_invalid == "asIs":
            raise unsupported(f"an order on values of {self.name} that its DataField does not list")
        place = ranking.index(value)
        return self._among(each for at, each in enumerate(ranking) if COMPARISONS[sign](at, place))

    def _ordering(self, sign: str, value: Any) -> Condition:
        """The cells with `cell sign value` in the natural order of the field's type."""
        attribute = self.attribute
        if not attribute.is_ordered:
            if self._type == "string" or (attribute.open and self._on_invalid == "asIs"):
                raise unsupported(f"an order on the categories of {self.name}")
            return self._among(each for each in attribute.values if COMPARISONS[sign](each, value))
        if not attribute.is_numeric:
            return compare(attribute, sign, value)
        fits_single = abs(value) <= GREATEST_SINGLE
        point = float(np.float32(value) if fits_single and self._type == "float" else value)
        cut = math.nextafter(point, -math.inf) if sign in ("<", ">=") else point
        cut = last_double_within(cut) if fits_single and self._is_single else cut
        return within(attribute, [(-math.inf, cut) if "<" in sign else (cut, math.inf)])


def _code(value: Value) -> Any:
    """A value as a category, or None if no category can stand for it."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    return value if isinstance(value, str | int) else None
