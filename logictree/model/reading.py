"""How a column's cells were read, which a model keeps so that new rows are read alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from logictree.model.values import value_text
from logictree.runtime.errors import ModelError

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")
PERCENT_SCALES = {"fraction": "15% is 0.15", "points": "15% is 15"}
TRUE_AND_FALSE = {"true": True, "false": False}
TRUTH_WORDS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0"], False),
}
"""What a file's cell may say for a boolean, in lower case."""
_CHOICES = {"percent": tuple(PERCENT_SCALES), "decimal": DECIMAL_MARKS, "date_order": DATE_ORDERS}


@dataclass(frozen=True)
class Reading:
    """The settings that one column was read with; `str()` is how a declaration lists them.

    >>> print(Reading(percent="points", missing=("-999", "NA")))
    percent points, missing "-999", missing NA
    """

    percent: str = ""
    """`fraction` if 15% is 0.15, or `points` if it is 15."""
    unit: str = ""
    """Any other unit that is dropped from the numbers, such as kg."""
    missing: tuple[str, ...] = ()
    decimal: str = ""
    date_order: str = ""
    last_year: int = 0
    """The latest year that two digits can stand for, such as 2068, in place of the usual rule."""
    asks_century: bool = field(default=False, compare=False)
    """Whether the years 50 to 68 are refused, as the model may have read them as 20xx."""
    dates_only: bool = False
    """Whether a cell with a time of day is refused, as the model's source would not drop it."""
    doubles_only: bool = False
    """Whether a float32 column is refused, as the model's source would round it in another way."""
    keep_case: bool = False
    verbatim: bool = False
    """Whether a dataframe's text must match as it is, padding too, as in the model's source."""
    unpadded_only: bool = False
    """Whether padded text is refused, as only some tests of the model's source would trim it."""
    booleans: bool = False
    """Whether any of the `TRUTH_WORDS` is a boolean in a dataframe and in the exports too."""
    counts: bool = False
    """Whether a boolean may have been a count in the model's source, so that 2 and up are true."""
    floats: bool = False
    """Whether the model's source computes with it in floats, so that rounding may decide a row."""
    maybe_floats: bool = False
    """As `floats`, where the source is SQL whose engine and column types are not known."""
    separator: str = ""
    header: bool = True
    columns: int = 0
    """How many columns a file with no header needs, if one that lacks the target would shift."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            fits = type(value) is type(setting.default) and (
                not value or name not in _CHOICES or value in _CHOICES[name]
            )
            if fits and name == "missing":
                fits = all(isinstance(text, str) for text in value)
            if fits and name == "last_year":
                fits = value == 0 or 2000 <= value <= 2099
            if fits and name == "separator":
                fits = len(value) <= 1 and value not in ('"', "\r", "\n")
            if not fits:
                choices = " or ".join(map(value_text, _CHOICES.get(name, ())))
                remedy = f"It is {choices}." if choices else ""
                raise ModelError(f"A column cannot be read with {name} {value!r}.", remedy)

    def settings(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        if self == AS_USUAL:
            return {}
        given = {each: getattr(self, each.name) for each in fields(self) if each.compare}
        return {each.name: value for each, value in given.items() if value != each.default}

    def _phrases(self) -> Iterator[str]:
        for name, value in self.settings().items():
            for each in value if name == "missing" else [value]:
                yield f"{name} {value_text(each)}"

    def __str__(self) -> str:
        return ", ".join(self._phrases())


AS_USUAL = Reading()
