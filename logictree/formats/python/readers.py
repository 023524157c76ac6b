"""The functions with which an exported module reads its cells.

Their source is copied into each export that needs them, so they use only the standard library
and each other.
"""

import datetime
import decimal
import fractions
import math
import unicodedata
from collections.abc import Mapping
from typing import Any


def _cell(row: Mapping[str, Any], name: str) -> Any:
    """A cell as one of Python's own types, or None if it is blank."""
    try:
        cell = row[name]
    except LookupError:
        raise ValueError(f"The row has no {name!r}. Give None for a blank.") from None
    if type(cell).__name__ == "datetime64":
        cell = cell.astype("datetime64[us]")
    if hasattr(cell, "item"):  # One of numpy's.
        cell = cell.item()
    if cell is None or type(cell).__name__ == "NAType" or cell != cell:
        return None
    return None if isinstance(cell, str) and not cell.strip() else cell


def _unmarked(row: Mapping[str, Any], name: str, markers: tuple[object, ...]) -> Mapping[str, Any]:
    """The row, with None for a cell that stands for a blank, such as -999."""
    cell = _cell(row, name)
    if isinstance(cell, str) and any(isinstance(marker, float) for marker in markers):
        number = _as_number(cell)
        cell = number if number in markers else cell
    elif hasattr(cell, "date"):
        cell = cell.date()
    return {name: None} if cell in markers and not isinstance(cell, bool) else row


def _blank(name: str, default: Any, missing: bool) -> Any:
    if default is None and not missing:
        raise ValueError(f"{name!r} is blank, but it cannot be missing and has no default.")
    return None if missing else default


def _tidy(text: str) -> str:
    """Text without padding, and with its accents composed."""
    padding = " \t\n\r\v\f\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"
    return unicodedata.normalize("NFC", text.strip(padding))


def _loose(text: str) -> str:
    """What is left of text without its letter case and spacing."""
    return " ".join(_tidy(text).lower().split())


def _as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _meaning(value: object) -> float:
    """What 1, "01", True and "yes" share; NaN for other text."""
    text = str(value).lower()
    return {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}.get(text, _as_number(text))


def _category(
    row: Mapping[str, Any],
    name: str,
    values: tuple[object, ...],
    *,
    default: object = None,
    missing: bool = False,
    keep_case: bool = False,
    verbatim: bool = False,
    unpadded_only: bool = False,
) -> object:
    """One of the values, where `...` is any other, or None for missing."""
    cell = _cell(row, name)
    if isinstance(row[name], str):  # Empty text is a category like any other.
        cell = str(row[name])
        if unpadded_only and cell != cell.strip(" "):
            raise ValueError(f"{name!r} has spaces around {cell!r}.")
    if cell is None:
        return _blank(name, default, missing)
    if isinstance(cell, decimal.Decimal):
        cell = float(cell)
    exact = int(cell) if isinstance(cell, float) and cell.is_integer() else cell
    if any(one == exact and type(one) is type(exact) for one in values):
        return exact
    # Failing that, a cell stands for the only text that spells it.
    spellings: list[Any] = []
    if isinstance(cell, float):
        spellings = [_as_number]
    elif verbatim:
        spellings = [] if keep_case or isinstance(cell, int) else [str.lower]
    elif not isinstance(cell, int):
        spellings = [_tidy] if keep_case else [_tidy, _loose]
    for spelt in spellings:
        wanted = spelt(str(cell))
        alike = [one for one in values if isinstance(one, str) and spelt(one) == wanted]
        if len(alike) == 1 and alike[0]:
            return alike[0]
    meanings = (_meaning(one) for one in values if type(one) is not type(exact))
    if any(_meaning(exact) == meaning for meaning in meanings):
        raise ValueError(f"{name!r} has no value {cell!r}, but one like it of another type.")
    if ... not in values and default is None:
        raise ValueError(f"{name!r} has no value {cell!r}, and no default.")
    return ... if ... in values else default


def _boolean(
    row: Mapping[str, Any],
    name: str,
    *,
    default: bool | None = None,
    missing: bool = False,
    words: tuple[Any, ...] = (),
    counts: bool = False,
) -> Any:
    """True, False, or None for missing. `words` lists more spellings of false, then of true."""
    cell = _cell(row, name)
    if counts and str(cell).strip().replace(".", "", 1).isdecimal() and float(cell) > 1:
        return True
    for truth, spellings in zip((False, True), words, strict=False):
        cell = truth if cell is not None and str(cell).strip().lower() in spellings else cell
    if isinstance(cell, str):
        cell = {"true": True, "false": False}.get(cell.strip().lower(), cell)
    truth = _blank(name, default, missing) if cell is None else cell
    if truth is not None and not isinstance(truth, bool):
        raise ValueError(f"{name!r} must be true or false, not {cell!r}.")
    return truth


def _amount(cell: Any, percent: str, unit: str) -> Any:
    """Text such as 35% or ($276.20) as plain digits, and any other cell as it is."""
    if not isinstance(cell, str):
        return cell
    text = cell.strip().removesuffix(unit).strip("$€£¥₹₩₽ ")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1].strip("$€£¥₹₩₽ ")
    if percent and text.endswith("%"):
        return text[:-1].strip() + ("e-2" if percent == "fraction" else "")
    return text


def _number(
    row: Mapping[str, Any],
    name: str,
    *,
    whole: bool = False,
    low: float | None = None,
    high: float | None = None,
    default: float | None = None,
    missing: bool = False,
    percent: str = "",
    unit: str = "",
    booleans: bool = False,
) -> float:
    """A finite number, or NaN for missing, on which every comparison is false."""
    cell = _cell(row, name)
    if booleans and isinstance(cell, bool):
        cell = int(cell)
    try:
        number = math.nan if cell is None else float(cell := _amount(cell, percent, unit))
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name!r} must be a number, not {cell!r}.") from None
    if math.isnan(number):
        return math.nan if missing else float(_blank(name, default, missing))
    if isinstance(cell, bool) or not math.isfinite(number):
        raise ValueError(f"{name!r} must be a finite number, not {cell!r}.")
    if abs(number) >= 2**53 and "e" not in str(cell).lower() and decimal.Decimal(cell) != number:
        raise ValueError(f"{name!r} is an integer that a double does not hold, {cell!r}.")
    if whole and not (number.is_integer() and abs(number) < 2**53):
        raise ValueError(f"{name!r} must be a whole number below 2**53, not {cell!r}.")
    if (low is not None and number < low) or (high is not None and number > high):
        raise ValueError(f"{name!r} is out of its range, at {cell!r}.")
    return number


def _date(
    row: Mapping[str, Any],
    name: str,
    *,
    low: datetime.date | None = None,
    high: datetime.date | None = None,
    default: datetime.date | None = None,
    missing: bool = False,
    dates_only: bool = False,
) -> Any:
    """A date, from a date, a time or ISO text; or None for missing."""
    cell = _cell(row, name)
    if cell is None:
        return _blank(name, default, missing)
    try:
        given = datetime.datetime.fromisoformat(cell.strip()) if isinstance(cell, str) else cell
        day = datetime.date(given.year, given.month, given.day)
    except (AttributeError, ValueError):
        raise ValueError(f"{name!r} must be a date, not {cell!r}.") from None
    if dates_only and isinstance(given, datetime.datetime) and given.time() != datetime.time():
        raise ValueError(f"{name!r} must be a date with no time of day, not {cell!r}.")
    if (low is not None and day < low) or (high is not None and day > high):
        raise ValueError(f"{name!r} is out of its range, at {cell!r}.")
    return day


def _time(
    row: Mapping[str, Any],
    name: str,
    *,
    low: datetime.time | None = None,
    high: datetime.time | None = None,
    default: datetime.time | None = None,
    missing: bool = False,
) -> Any:
    """A time to the second, from a time or text such as 9:30 or 9:30 PM; or None for missing."""
    cell = _cell(row, name)
    if cell is None:
        return _blank(name, default, missing)
    given = cell
    if isinstance(cell, str):
        text = "".join(cell.split()).upper()
        form = ":".join(["%I" if text.endswith("M") else "%H", *["%M", "%S"][: text.count(":")]])
        form += (".%f" if "." in text else "") + ("%p" if text.endswith("M") else "")
        try:
            given = datetime.datetime.strptime(text, form).time() if form != "%H" else None
        except ValueError:
            given = None
    if not isinstance(given, datetime.time):
        raise ValueError(f"{name!r} must be a time of day, not {cell!r}.")
    time = given.replace(microsecond=0, tzinfo=None)
    if (low is not None and time < low) or (high is not None and time > high):
        raise ValueError(f"{name!r} is out of its range, at {cell!r}.")
    return time


def _exact(number: float) -> Any:
    """The decimal that a number shows, as a fraction. NaN, which is missing, spreads as it is."""
    return number if math.isnan(number) else fractions.Fraction(repr(number))


def _divided(top: Any, bottom: Any) -> Any:
    """The quotient, which is missing if the divisor is zero."""
    return top / fractions.Fraction(1) / bottom if bottom else math.nan


def _extreme(pick: Any, *numbers: Any) -> Any:
    """The `min` or the `max`, which is missing if any of the numbers is."""
    return math.nan if any(each != each for each in numbers) else pick(numbers)


def _point(moment: Any) -> Any:
    """A date as a count of days, a time as one of seconds, or NaN for missing."""
    if moment is None:
        return math.nan
    if hasattr(moment, "toordinal"):
        return moment.toordinal()
    return moment.hour * 3600 + moment.minute * 60 + moment.second


def _text(category: object, cell: Any, *, keep_case: bool = False, verbatim: bool = False) -> Any:
    """The text to compare for a category that was read from a cell, or None for missing."""
    if category is None:
        return None
    value = cell if category is ... else category
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value).lower() if isinstance(value, bool) else str(value)
    text = text if verbatim else _tidy(text)
    return text if keep_case else text.lower()
