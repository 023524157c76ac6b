"""The attributes and the values of PMML elements, checked as they are read."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from xml.etree.ElementTree import Element

from logictree.model.scales import SCALES
from logictree.model.values import Value
from logictree.runtime.errors import ModelError

DATA_TYPES = ("string", "integer", "float", "double", "boolean", "date", "time")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
# Only XML's own white space separates items: a no-break space belongs to its item.
_ARRAY_ITEM = re.compile(r'"((?:\\"|[^"])*)"|([^ \t\r\n]+)')


def unsupported(what: str) -> ModelError:
    return ModelError(f"it uses {what}, which a tree here cannot express.")


def required(element: Element, name: str) -> str:
    """The text of an XML attribute. Raises if the element lacks it."""
    if name not in element.attrib:
        raise ModelError(f"a {element.tag} has no {name}.")
    return element.attrib[name]


def child(element: Element, tag: str) -> Element:
    """The first child with a tag. Raises if there is none."""
    if (found := element.find(tag)) is None:
        raise ModelError(f"its {element.tag} has no {tag}.")
    return found


def choice(element: Element, name: str, choices: Sequence[str], default: str | None = None) -> str:
    """The value of an XML attribute, which is refused by name unless it is among `choices`."""
    chosen = element.get(name, default) or required(element, name)
    if chosen not in choices:
        owner = f" on the field {element.get('name')}" if "name" in element.attrib else ""
        raise unsupported(f'{name}="{chosen}"{owner}')
    return chosen


def number(element: Element, name: str, default: float | None = None) -> float:
    """An XML attribute as a float. It is required unless there is a `default`."""
    if default is not None and name not in element.attrib:
        return default
    found = typed_value(required(element, name), "double")
    if not isinstance(found, float):
        raise ModelError(f'the {name} of a {element.tag}, "{element.get(name)}", is not a number.')
    return found


def typed_value(text: str, data_type: str) -> Value | None:
    """The value that text spells in one of `DATA_TYPES`, or None if it spells none.

    A number for an integer field stays a float if it is not whole, as thresholds often are.
    """
    if data_type == "string":
        return text
    if data_type == "boolean":
        return _BOOLEANS.get(text.strip().lower())
    try:
        if data_type in ("date", "time"):
            return SCALES[data_type].read(text.strip())
        found = float(text)
    except ValueError:
        return None
    if math.isnan(found) or "_" in text:
        return None
    # Decimal keeps every digit of a code past 2**53.
    return int(Decimal(text)) if data_type == "integer" and found.is_integer() else found


def listed_values(field: Element, status: str = "valid") -> list[str]:
    """The texts of a field's Value elements that have one `property`, in their listed order."""
    found = field.findall("Value")
    return [required(one, "value") for one in found if one.get("property", "valid") == status]


def array_items(array: Element) -> list[str]:
    r"""An Array's items, which are separated by white space and quoted if they hold any.

    >>> array = Element("Array")
    >>> array.text = r'a "b c" "3\" bolt" ""'
    >>> array_items(array)
    ['a', 'b c', '3" bolt', '']
    """
    items = [
        bare or quoted.replace('\\"', '"') for quoted, bare in _ARRAY_ITEM.findall(array.text or "")
    ]
    if number(array, "n", len(items)) != len(items):
        raise ModelError(f"an Array says n={array.get('n')} but holds {len(items)} items.")
    return items
