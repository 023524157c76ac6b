"""The target of a TreeModel, and what each Node says about it."""

import math
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from logictree.formats.pmml.elements import (
    choice,
    number,
    required,
    typed_value,
    unsupported,
)
from logictree.model.errors import ModelError
from logictree.model.schema import Attribute
from logictree.model.values import Category, value_key

_CASTS: dict[str, Callable[[float], float]] = {
    "none": float,
    "round": lambda score: math.floor(score + 0.5),
    "ceiling": math.ceil,
    "floor": math.floor,
}


class Quantity:
    """A regression's target. Its Target element may bound, rescale and round the scores."""

    def __init__(self, name: str, model: Element) -> None:
        self.attribute = Attribute(name, "number")
        self._target = next(model.iterfind("Targets/Target"), Element("Target"))

    def has_score(self, node: Element) -> bool:
        return "score" in node.attrib

    def outcome(self, node: Element) -> float:
        target, score = self._target, number(node, "score")
        score = min(max(score, number(target, "min", -math.inf)), number(target, "max", math.inf))
        score = score * number(target, "rescaleFactor", 1) + number(target, "rescaleConstant", 0)
        if not math.isfinite(score):
            raise ModelError(f'the score "{node.get("score")}" is not a finite number.')
        return float(_CASTS[choice(target, "castInteger", list(_CASTS), "none")](score))

    def statistics(self, node: Element, *, is_whole: bool) -> dict[str, Any]:
        if not is_whole or "recordCount" not in node.attrib:
            return {}
        mean = {"mean": self.outcome(node)} if self.has_score(node) else {}
        return {"rows": _count(node), **mean}


class Classes:
    """A classification's target, with an `extra` class that no Node names if one is given."""

    def __init__(self, data: Element, model: Element, extra: str | None = None) -> None:
        self._name = required(data, "name")
        self._type = choice(data, "dataType", ("string", "integer", "float", "double", "boolean"))
        listed = [
            each for each in data.findall("Value") if each.get("property", "valid") == "valid"
        ]
        shares = list(model.iter("ScoreDistribution"))
        texts = [required(each, "value") for each in listed + shares]
        texts += [node.attrib["score"] for node in model.iter("Node") if "score" in node.attrib]
        classes = [*map(self._class, dict.fromkeys(texts)), *([extra] if extra else [])]
        if not classes:
            raise ModelError("its Nodes have no score.")
        is_boolean = self._type == "boolean" and not extra
        self.attribute = Attribute(self._name, "boolean" if is_boolean else "category", (*classes,))
        self._has_counts = bool(shares)

    def has_score(self, node: Element) -> bool:
        return "score" in node.attrib or node.find("ScoreDistribution") is not None

    def outcome(self, node: Element) -> Category:
        """The node's score, or else its first class with the most rows."""
        if "score" in node.attrib:
            return self._class(node.attrib["score"])
        best = max(
            node.findall("ScoreDistribution"),
            key=lambda each: number(each, "probability", _count(each)),
        )
        return self._class(required(best, "value"))

    def statistics(self, node: Element, *, is_whole: bool) -> dict[str, Any]:
        """A part of a Node has no rows of its own, so it takes the shares of the whole."""
        if not self._has_counts:
            return {"rows": _count(node)} if is_whole and "recordCount" in node.attrib else {}
        shares = node.findall("ScoreDistribution") if is_whole else []
        if is_whole and not shares:
            return {}
        found = {value_key(self._class(required(each, "value"))): _count(each) for each in shares}
        counts = tuple(found.get(value_key(label), 0) for label in self.attribute.values)
        return {"rows": sum(counts), "counts": counts}

    def _class(self, text: str) -> Category:
        value = typed_value(text, self._type if self._type in ("string", "boolean") else "integer")
        if not isinstance(value, str | int):
            raise unsupported(f'the class "{text}" for the {self._type} target {self._name}')
        return value


def _count(element: Element) -> float:
    count = number(element, "recordCount")
    if not 0 <= count < 2**53:
        raise ModelError(f'the recordCount "{element.get("recordCount")}" is not a count.')
    return int(count) if count.is_integer() else count
