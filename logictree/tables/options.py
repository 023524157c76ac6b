"""The options that say how to read a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from logictree.model.reading import DATE_ORDERS, DECIMAL_MARKS, PERCENT_SCALES
from logictree.model.schema import Attribute
from logictree.model.values import plain_text
from logictree.runtime.errors import (
    OptionError,
    require_choice,
    require_flag,
    require_number,
    suggestion,
)
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.raw import name_key


class ReadOptions(TypedDict, total=False):
    """The keywords that every function which reads a table takes. docs/tables.md explains them."""

    categorical: str | Iterable[str]
    numeric: str | Iterable[str]
    ignore: str | Iterable[str]
    booleans: bool
    keep_case: bool
    missing: str | float | Iterable[str | float]
    header: bool
    sheet: str | int | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    date_order: str | None
    percent: str | None
    skip_lines: int | Iterable[int]
    keep_lines: int | Iterable[int]


@dataclass(frozen=True)
class Options:
    """`ReadOptions`, checked and with their defaults."""

    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    booleans: bool = False
    keep_case: bool = False
    missing: tuple[str, ...] = ()
    header: bool = True
    sheet: str | int | None = None
    encoding: str = "utf-8-sig"
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    percent: str | None = None
    skip_lines: tuple[int, ...] = ()
    keep_lines: tuple[int, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    """Those of the model that the table is read for, whose records stand in for options."""

    def names_an_attribute(self, names: Iterable[str]) -> bool:
        return not {name_key(each.name) for each in self.attributes}.isdisjoint(
            map(name_key, names)
        )


_NAMES = list(ReadOptions.__annotations__)
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def checked_options(given: Mapping[str, Any], attributes: Iterable[Attribute] = ()) -> Options:
    for option in given:
        if option not in _NAMES:
            raise OptionError(f"There is no option {option}." + suggestion(option, _NAMES))
    checked = {name: _checked(name, value) for name, value in given.items() if value is not None}
    return Options(**checked, attributes=tuple(attributes))


def _checked(option: str, value: Any) -> Any:
    """One reading option's value, validated and normalised. Raises OptionError."""
    match option:
        case "categorical" | "numeric" | "ignore" | "missing":
            return tuple(_word(option, each) for each in _several(value))
        case "skip_lines" | "keep_lines":
            lines = _several(value)
            for line in lines:
                require_number(option, line, least=1, whole=True)
            return lines
        case "booleans" | "keep_case" | "header":
            require_flag(option, value)
            return bool(value)
        case "sheet" if not isinstance(value, str):
            require_number(option, value, least=1, whole=True)
        case "encoding":
            try:
                "".encode(value)
            except (LookupError, TypeError, ValueError):
                raise OptionError(
                    f"{value!r} is not an encoding. Common ones are utf-8, cp1252 and utf-16."
                ) from None
        case "separator":
            value = _SEPARATOR_NAMES.get(value, value) if isinstance(value, str) else value
            if not isinstance(value, str) or len(value) != 1 or value in '"\r\n':
                raise _wrong(option, "one character, tab or space", value)
        case "decimal" if value not in DECIMAL_MARKS:
            raise _wrong(option, "'.' or ','", value)
        case "date_order":
            require_choice(option, value, DATE_ORDERS)
        case "percent":
            require_choice(option, value, PERCENT_SCALES)
    return value


def _wrong(option: str, wanted: str, value: Any) -> OptionError:
    return OptionError(Phrase("{} must be {}, not {}.", Option(option), wanted, repr(value)))


def _several(value: Any) -> tuple[Any, ...]:
    is_one = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    return (value,) if is_one else tuple(value)


def _word(option: str, value: Any) -> str:
    if not (isinstance(value, str) or hasattr(value, "__float__")):
        raise _wrong(option, "text or a list of texts", value)
    return plain_text(value)
