"""Numbers as people write them."""

import math
import re
from decimal import Decimal

MISSING_MARKERS = frozenset({"na", "n/a", "?", "nan", "null", "#n/a", "<na>", "\\n"})
"""What stands for *missing*, in any letter case, in a column that is not text."""
CURRENCY_SIGNS = "$€£¥₹₩₽"
SIGNS = frozenset(CURRENCY_SIGNS + "%")
"""The units that a number may have without any option."""

_SPACERS = " '’\u00a0\u2009\u202f"
_TYPOGRAPHIC = str.maketrans("−－＋．，", "--+.,")
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
_PLAIN = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?")
_ZERO_LED = re.compile(r"0\d")
_SIGN_FIRST = re.compile(rf"([+-]?)([{CURRENCY_SIGNS}])\s*(.+)")
_UNIT_LAST = re.compile(rf"(.{{0,40}}\d)\s*([{CURRENCY_SIGNS}%‰]|°?[^\W\d_][^\s\d]{{0,11}}|°)")
_BRACKETED = re.compile(
    rf"([{CURRENCY_SIGNS}]?)\s*\( ?([^()+-]*[^()+\s-]) ?\)( ?[{CURRENCY_SIGNS}%]?)"
)
_MINUS_LAST = re.compile(r".*\d[.,]\d\d-")
_DASHES = ("-", "–", "—")


def _thousands_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two before the last are the Indian way: 12,34,567.
    indian = r"|(?:\d{2},)+\d{3}" if thousands == "," else ""
    groups = rf"(?:\d{{3}}(?:\1\d{{3}})*{indian})"
    return re.compile(rf"[+-]?[1-9]\d{{0,2}}([{thousands}{_SPACERS}]){groups}(?:[{decimal}]\d*)?")


_GROUPED = {".": _thousands_pattern(".", ","), ",": _thousands_pattern(",", ".")}


def number_in(text: str, decimal: str) -> float | None:
    """The number that text spells under a decimal mark, or None.

    >>> number_in("1,234.5", "."), number_in("1.234,5", ","), number_in("1,5", ".")
    (1234.5, 1234.5, None)
    """
    if digits := _plain_digits(text, decimal):
        return float(digits)
    if _INFINITY.fullmatch(text):
        return -math.inf if text[0] == "-" else math.inf
    return None


def _plain_digits(text: str, decimal: str) -> str | None:
    if decimal == "." and _PLAIN.fullmatch(text):
        return text
    if not text.isascii():
        text = text.translate(_TYPOGRAPHIC)
    if grouped := _GROUPED[decimal].fullmatch(text):
        text = text.replace(grouped[1], "")
    if decimal == ",":
        if "." in text:
            return None
        text = text.replace(",", ".")
    return text if _PLAIN.fullmatch(text) else None


def is_rounded_integer(text: str, decimal: str) -> bool:
    """Whether text spells out an integer that float64 does not hold.

    >>> is_rounded_integer("9007199254740993", "."), is_rounded_integer("1e300", ".")
    (True, False)
    """
    digits = _plain_digits(text, decimal)
    return digits is not None and "e" not in digits.lower() and Decimal(digits) != float(digits)


def is_zero_led(text: str) -> bool:
    return _ZERO_LED.match(text) is not None


def without_unit(text: str) -> tuple[str, str]:
    """What may be a number, and the unit or currency sign beside it.

    As in accounts, brackets or a closing minus make it negative, and a dash for an amount is 0.

    >>> without_unit("-$12.50"), without_unit("3 kg"), without_unit("12")
    (('-12.50', '$'), ('3', 'kg'), ('12', ''))
    >>> without_unit("($12.50)"), without_unit("12.50-"), without_unit("$ -")
    (('-12.50', '$'), ('-12.50', ''), ('0', '$'))
    """
    if text[:1].isdigit() and text[-1].isdigit():
        return text, ""
    minus = ""
    if match := _BRACKETED.fullmatch(text):
        minus, text = "-", "".join(match.groups())
    elif _MINUS_LAST.fullmatch(text):
        minus, text = "-", text[:-1]
    if match := _SIGN_FIRST.fullmatch(text):
        return "0" if match[3] in _DASHES else minus + match[1] + match[3], match[2]
    match = _UNIT_LAST.fullmatch(text.replace("％", "%"))
    return (minus + match[1], match[2]) if match else (minus + text, "")


def amount_in(text: str, decimal: str) -> float | None:
    """The number in text, ignoring a currency or percent sign; None if there is none."""
    digits, unit = without_unit(text)
    return number_in(digits, decimal) if not unit or unit in SIGNS else None
