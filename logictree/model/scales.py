"""The kinds of attribute whose values lie on a line, and all that sets one apart from another.

A value's *point* is a double: a number is its own, a date's is its count of days from 1970-01-01,
and a time's is its count of seconds from midnight.
"""

import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from typing import Literal, TypeAlias

from logictree.model.limits import MAX_INTEGER
from logictree.model.values import Value

ColumnKind: TypeAlias = Literal["number", "date", "time"]

EPOCH = date(1970, 1, 1)
SECONDS_IN_DAY = 86_400
_TIME = re.compile(r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?")


@dataclass(frozen=True)
class Scale:
    """How the values of one ordered kind map to points and back."""

    column_kind: ColumnKind
    """The kind of typed column that holds such values."""
    wanted: str
    """How a message asks for a value."""
    extent: tuple[float, float]
    """The least and the greatest point."""
    position: Callable[[object], float | None]
    """Where a value lies on the line, even past `extent` or between points; None if nowhere."""
    value_at: Callable[[float], Value]
    read: Callable[[str], Value]
    """The value parsed from text that `plain_text` wrote. Other text may raise a ValueError."""
    unit: str = ""
    """What points count, if they are not the values themselves."""
    is_whole: bool = True
    """Whether only whole numbers are points."""
    has_strict_bounds: bool = False
    """Whether bounds are spelled with `<` and `>` too, and not only `<=` and `>=`."""
    is_finite: bool = False
    """Whether the whole of `extent` is the domain, so that its values can be counted."""
    round_steps: tuple[int, ...] = ()
    """Points that are multiples of these read well, as whole minutes do."""
    usual: float = 0.0
    """A point to take examples around, where a model mentions none."""
    margin: float = 0.0
    """The least distance that a sample reaches past the points that a model mentions."""

    def point_of(self, value: object) -> float | None:
        """The point of a value of this kind; None for any other."""
        point = self.position(value)
        if point is None or not self.extent[0] <= point <= self.extent[1]:
            return None
        return None if self.is_whole and point != math.floor(point) else point


def _number_position(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) + 0.0 if abs(value) <= sys.float_info.max else None


def _date_position(value: object) -> float | None:
    return float((value - EPOCH).days) if type(value) is date else None


def _time_position(value: object) -> float | None:
    if not isinstance(value, time) or value.tzinfo is not None:
        return None
    return value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6


def _time_at(point: float) -> time:
    minutes, second = divmod(int(point), 60)
    return time(*divmod(minutes, 60), second)


def _read_time(text: str) -> time:
    if not (match := _TIME.fullmatch(text)):
        raise ValueError(text)
    return time(int(match[1]), int(match[2]), int(match[3] or 0))


_NUMBER = Scale(
    column_kind="number",
    wanted="a number",
    extent=(-sys.float_info.max, sys.float_info.max),
    position=_number_position,
    value_at=lambda point: float(point) + 0.0,
    read=float,
    is_whole=False,
    has_strict_bounds=True,
)
SCALES = {
    "number": _NUMBER,
    "integer": replace(
        _NUMBER,
        extent=(1.0 - MAX_INTEGER, MAX_INTEGER - 1.0),
        value_at=int,
        is_whole=True,
        has_strict_bounds=False,
        margin=1.0,
    ),
    "date": Scale(
        column_kind="date",
        wanted="a date, such as 2024-03-01",
        extent=(float((date.min - EPOCH).days), float((date.max - EPOCH).days)),
        position=_date_position,
        value_at=lambda point: EPOCH + timedelta(days=int(point)),
        read=date.fromisoformat,
        unit="whole days from 1970-01-01",
        usual=float((date(2000, 1, 1) - EPOCH).days),
        margin=30.0,
    ),
    "time": Scale(
        column_kind="time",
        wanted="a time, such as 09:30",
        extent=(0.0, SECONDS_IN_DAY - 1.0),
        position=_time_position,
        value_at=_time_at,
        read=_read_time,
        unit="whole seconds from midnight",
        has_strict_bounds=True,
        is_finite=True,
        round_steps=(60,),
        margin=SECONDS_IN_DAY,
    ),
}
