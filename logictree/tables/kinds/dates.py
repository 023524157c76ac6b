"""Dates and times of day as people write them."""

import re
from datetime import date

from logictree.model.scales import EPOCH

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_TIME = re.compile(
    r"(?:T|,? +)(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[AP]M)?) ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_MIDNIGHT = re.compile(r"[0:., ]+|12:[0:., ]+AM", re.IGNORECASE)
_CLOCK = re.compile(
    r"(\d\d?)(?:[:：]([0-5]\d)(?:[:：]([0-5]\d)(?:[.,]\d+)?)?)?(?:\s?([AP])\.? ?M\.?)?",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.]|年)(\d\d?)(?:[-/.]|月)(\d\d?)日?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4})")
# With dashes, or dots and single digits, these are more often sizes or versions.
_SHORT_YEAR = re.compile(r"(\d\d?)/(\d\d?)/(\d\d)|(\d\d)\.(\d\d)\.(\d\d)")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_NAMED = [
    re.compile(rf"{_WEEKDAY}{_DAY}[-/ ]?{_MONTH},?[-/ ]?{_YEAR}", re.IGNORECASE),
    re.compile(rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}", re.IGNORECASE),
    re.compile(rf"(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}", re.IGNORECASE),
]
DOUBTFUL_YEARS = range(30, 50)
"""Spreadsheets agree that two-digit years below these are in the 2000s, and above in the 1900s."""
# Longer text is no date, and could make the patterns slow.
_LONGEST_DATE = 80


def day_in(text: str, order: str) -> float | None:
    """The days from 1970-01-01 to the date that text spells, or None. A time of day is dropped.

    `order` counts only where the text leaves it open.

    >>> day_in("02/01/1970", "dmy"), day_in("02/01/1970", "mdy"), day_in("2 Jan 1970", "mdy")
    (1.0, 31.0, 1.0)
    """
    parts = _year_month_day(text, order)
    if parts is None:
        return None
    year, month, day = map(int, parts)
    if len(parts[0]) == 2:
        year += 2000 if year < DOUBTFUL_YEARS.start else 1900
    try:
        return float((date(year, month, day) - EPOCH).days)
    except ValueError:
        return None


def short_year(text: str, order: str) -> int | None:
    """The year of a date that gives only two digits of it, or else None."""
    parts = _year_month_day(text, order)
    return int(parts[0]) if parts and len(parts[0]) == 2 else None


def has_doubtful_year(text: str, order: str) -> bool:
    """Whether text spells a date whose century spreadsheets disagree on."""
    return short_year(text, order) in DOUBTFUL_YEARS


def second_in(text: str) -> float | None:
    """The whole seconds from midnight to the time of day that text spells, or None.

    >>> second_in("0:01:30.9"), second_in("12:01 AM"), second_in("1 p.m."), second_in("24:00")
    (90.0, 60.0, 46800.0, None)
    """
    if not (match := _CLOCK.fullmatch(text)) or not (match[2] or match[4]):
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if hour > (12 if match[4] else 23):
        return None
    if match[4]:
        hour = hour % 12 + (12 if match[4].upper() == "P" else 0)
    return float(3600 * hour + 60 * minute + second)


def has_time_of_day(text: str) -> bool:
    time = _TIME.search(text)
    return time is not None and not _MIDNIGHT.fullmatch(time[1])


def _year_month_day(text: str, order: str) -> tuple[str, str, str] | None:
    if len(text) > _LONGEST_DATE:
        return None
    if ":" in text:
        text = _TIME.sub("", text)
    if match := _YEAR_FIRST.fullmatch(text):
        return match[1], match[2], match[3]
    if match := _YEAR_LAST.fullmatch(text):
        if order == "ymd":
            return None
        return (match[4], match[3], match[1]) if order == "dmy" else (match[4], match[1], match[3])
    if match := _SHORT_YEAR.fullmatch(text):
        parts = dict(zip(order, filter(None, match.groups()), strict=True))
        return (parts["y"], parts["m"], parts["d"]) if len(parts["y"]) == 2 else None
    for pattern in _NAMED:
        if (match := pattern.fullmatch(text)) and (month := _MONTHS.get(match["month"].lower())):
            return match["year"], str(month), match["day"]
    return None
