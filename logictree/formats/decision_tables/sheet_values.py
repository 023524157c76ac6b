"""What text without quotes means in a sheet."""

import re
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from decimal import Decimal

from logictree.formats.decision_tables.cells import CONSTANTS, shown
from logictree.formats.decision_tables.doubts import query_text
from logictree.formats.decision_tables.table import QuotingError
from logictree.model.reading import DATE_ORDERS, DECIMAL_MARKS
from logictree.model.scales import EPOCH, SCALES
from logictree.model.spellings import loose
from logictree.model.values import Value, number_text
from logictree.runtime.errors import ModelError
from logictree.tables.kinds.dates import day_in, has_doubtful_year, has_time_of_day, second_in
from logictree.tables.kinds.letter_case import bare_spelling
from logictree.tables.kinds.numbers import (
    CURRENCY_SIGNS,
    is_rounded_integer,
    is_zero_led,
    number_in,
    without_unit,
)

_SHEET_ERROR = re.compile(r"#(?:[A-Z/0]+[!?]|N/A)")
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_CODES = re.compile(r"(?:\d+, )*0\d+(?:, \d+)*")
_FULL_WIDTH = str.maketrans("．，％", ".,%")
_LIST_COMMA = re.compile(r",(?![^()]*\))")


class BareCells:
    """Reads the unquoted text of one column, whose cells are `texts`, by a file's conventions.

    No text is doubted in a column that `is_declared` with its values.
    """

    def __init__(
        self, texts: Collection[str], conventions: Mapping[str, str], is_declared: bool
    ) -> None:
        self._texts, self._is_declared = set(texts), is_declared
        decimal = conventions.get("decimal") or conventions.get("usual_decimal")
        self._marks = (decimal,) if decimal else DECIMAL_MARKS
        order = conventions.get("date_order")
        self._orders = (order,) if order else DATE_ORDERS
        self._spellings: dict[str, str] = {}
        self.has_percentages = False
        self._unscaled = ""
        self.has_codes = not is_declared and any(_CODES.fullmatch(text) for text in texts)
        """Whether some cell is a code such as 01, so that 10 is one too."""

    def __call__(self, text: str, in_list: bool) -> list[Value | None]:
        if in_list and "," in text and text.replace(" ", "")[0] not in CURRENCY_SIGNS:
            if self._numbers(text) and ",0" not in text:
                raise ModelError(
                    f"{shown(text)} can be one number or a list.",
                    "Put a space after each comma of a list, or = before a number.",
                )
            if not self._numbers(text):
                return [self._test_value(part) for part in _LIST_COMMA.split(text)]
        return [self._test_value(text)]

    def _test_value(self, text: str) -> Value | None:
        value = self.value(text)
        if isinstance(value, str) and not self._is_declared:
            query_text(value, self._texts)
        return value

    def value(self, text: str) -> Value | None:
        """The number, date, time, boolean or null that text spells, or else the text."""
        value = self._value_of_text(text)
        if isinstance(value, int | float) and abs(value) > 1 and text[-1] not in "%％":
            self._unscaled = text
        if self.has_percentages and self._unscaled:
            raise ModelError(
                f"the column holds percentages, but {shown(self._unscaled)} has no % sign.",
                "Write them all with one, or all without.",
            )
        return value

    def _value_of_text(self, text: str) -> Value | None:
        if self.has_codes and text.isdigit():
            return text
        if _PLAIN_INTEGER.fullmatch(text):
            return int(text)
        if text.lower() in CONSTANTS:
            return CONSTANTS[text.lower()]
        if _SHEET_ERROR.fullmatch(text):
            raise ModelError(f"it holds the error {text}.")
        if (second := second_in(text)) is not None:
            return SCALES["time"].value_at(second)
        found: set[int | float | date] = {*self._numbers(text)} or {*self._dates(text)}
        if len(found) > 1:
            choices = sorted(str(e) if isinstance(e, date) else number_text(e) for e in found)
            raise ModelError(
                f"{shown(text)} can be {' or '.join(choices)}.", "Write the one meant."
            )
        if found:
            return found.pop()
        usual = self._spellings.setdefault(loose(bare_spelling(text)), text)
        if usual != text and not self._is_declared:
            raise QuotingError(
                f"{shown(text)} is spelt {shown(usual)} in another row.",
                "Write them alike or, if they are two values, put them in double quotes.",
            )
        return text

    def _numbers(self, text: str) -> set[int | float]:
        digits, unit = without_unit(text.translate(_FULL_WIDTH))
        if unit not in ("", "%", *CURRENCY_SIGNS) or is_zero_led(digits):
            return set()
        marks = self._marks if "," in digits else dict.fromkeys((*self._marks, "."))
        read = {mark: number_in(digits, mark) for mark in marks}
        read = {mark: number for mark, number in read.items() if number is not None}
        found: set[int | float] = set()
        for mark in [mark for mark in self._marks if mark in read] or read:
            number = Decimal(repr(read[mark]))
            is_whole = not (unit == "%" or mark in digits or "e" in digits.lower())
            if not number.is_finite() or (is_whole and is_rounded_integer(digits, mark)):
                raise ModelError(f"{shown(text)} is too large to be held exactly.")
            self.has_percentages |= unit == "%"
            scaled = float(number.scaleb(-2) if unit == "%" else number)
            found.add(int(scaled) if is_whole else scaled)
        return found

    def _dates(self, text: str) -> set[date]:
        if any(has_doubtful_year(text, order) for order in self._orders):
            raise ModelError(f"{shown(text)} may be in either century.", "Write the year in full.")
        days = {day_in(text, order) for order in self._orders}
        if days != {None} and has_time_of_day(text):
            raise ModelError(f"{shown(text)} has a time of day, and only dates can be compared.")
        return {EPOCH + timedelta(days=day) for day in days if day is not None}
