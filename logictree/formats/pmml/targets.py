"""The target of a TreeModel, and what each Node says about it."""

import math
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from logictree.formats.pmml.elements import (
    choice,
    listed_values,
    number,
    required,
    typed_value,
    unsupported,
)
from logictree.model.schema import Attribute
from logictree.model.values import Category, value_key
from logictree.runtime.errors import ModelError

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
        self._target = _target_element(name, model)

    def default(self) -> dict[str, Any] | None:
        """The labels of a leaf whose rows get no Node's score, if there is a `defaultValue`."""
        given = self._target.find("TargetValue[@defaultValue]")
        return None if given is None else {"outcome": self.outcome(given, "defaultValue")}

    def outcome(self, node: Element, name: str = "score") -> float:
        target, score = self._target, number(node, name)
        score = min(max(score, number(target, "min", -math.inf)), number(target, "max", math.inf))
        score = score * number(target, "rescaleFactor", 1) + number(target, "rescaleConstant", 0)
        if not math.isfinite(score):
            raise ModelError(f'the {name} "{node.get(name)}" is not a finite number.')
        return float(_CASTS[choice(target, "castInteger", list(_CASTS), "none")](score))

    def statistics(self, node: Element, *, is_whole: bool) -> dict[str, Any]:
        if not is_whole or "recordCount" not in node.attrib:
            return {}
        mean = {"mean": self.outcome(node)} if "score" in node.attrib else {}
        return {"rows": _records(node), **mean}


class Classes:
    """A classification's target."""

    def __init__(self, data: Element, model: Element) -> None:
        self._name = required(data, "name")
        self._type = choice(data, "dataType", ("string", "integer", "float", "double", "boolean"))
        self._priors = _target_element(self._name, model).findall("TargetValue[@priorProbability]")
        shares = list(model.iter("ScoreDistribution"))
        texts = listed_values(data) + [required(each, "value") for each in shares + self._priors]
        texts += [node.attrib["score"] for node in model.iter("Node") if "score" in node.attrib]
        classes = tuple(map(self._class_in, dict.fromkeys(texts)))
        if not classes:
            raise ModelError("its Nodes have no score.")
        is_boolean = self._type == "boolean"
        self.attribute = Attribute(self._name, "boolean" if is_boolean else "category", classes)
        self._has_counts = bool(shares) and all("recordCount" in each.attrib for each in shares)

    def default(self) -> dict[str, Any] | None:
        """The labels of a leaf whose rows get no Node's score, if there are prior probabilities."""
        if not self._priors:
            return None
        return {
            "outcome": self._likeliest(self._priors, "priorProbability"),
            "probabilities": self._probabilities(self._priors, "priorProbability"),
        }

    def outcome(self, node: Element) -> Category:
        """The node's score, or else its first class with the greatest probability."""
        if "score" in node.attrib:
            return self._class_in(node.attrib["score"])
        shares = node.findall("ScoreDistribution")
        return self._likeliest(shares, "probability" if _are_stated(shares) else "recordCount")

    def statistics(self, node: Element, *, is_whole: bool) -> dict[str, Any]:
        """A node's `rows` and `counts`, and its `probabilities` if the counts do not give them.

        A part that was split off a Node has no rows of its own, and the probabilities of the whole.
        """
        shares, labels = node.findall("ScoreDistribution"), dict[str, Any]()
        if not self._has_counts:
            labels = {"rows": _records(node)} if is_whole and "recordCount" in node.attrib else {}
        elif shares or not is_whole:
            counts = self._by_class(shares if is_whole else [], _records)
            labels = {"rows": sum(counts), "counts": counts}
        if shares and (_are_stated(shares) or not self._has_counts):
            name = "probability" if _are_stated(shares) else "recordCount"
            stated, rows = self._probabilities(shares, name), labels.get("rows", 0)
            pairs = zip(stated, labels.get("counts", stated), strict=True)
            if not (self._has_counts and rows and all(math.isclose(p * rows, n) for p, n in pairs)):
                labels["probabilities"] = stated
        return labels

    def _likeliest(self, entries: list[Element], name: str) -> Category:
        return self._class_in(required(max(entries, key=lambda each: number(each, name)), "value"))

    def _probabilities(self, entries: list[Element], name: str) -> tuple[float, ...]:
        """One XML attribute of the entries, in the order of the classes and scaled to sum to 1."""
        weights = self._by_class(entries, lambda each: number(each, name))
        if min(weights) < 0 or not 0 < (total := math.fsum(weights)) < math.inf:
            raise ModelError(f"the {name} values of {entries[0].tag}s are not probabilities.")
        return tuple(weight / total for weight in weights)

    def _by_class(
        self, entries: list[Element], read: Callable[[Element], float]
    ) -> tuple[float, ...]:
        found = {value_key(self._class_in(required(each, "value"))): read(each) for each in entries}
        return tuple(found.get(value_key(label), 0) for label in self.attribute.values)

    def _class_in(self, text: str) -> Category:
        value = typed_value(text, self._type if self._type in ("string", "boolean") else "integer")
        if not isinstance(value, str | int):
            raise unsupported(f'the class "{text}" for the {self._type} target {self._name}')
        return value


def _target_element(name: str, model: Element) -> Element:
    targets = model.iterfind("Targets/Target")
    return next((each for each in targets if each.get("field", name) == name), Element("Target"))


def _are_stated(shares: list[Element]) -> bool:
    """Whether ScoreDistributions state probabilities. If one does, PMML requires all to."""
    return any("probability" in each.attrib for each in shares)


def _records(element: Element) -> float:
    count = number(element, "recordCount")
    if not 0 <= count < 2**53:
        raise ModelError(f'the recordCount "{element.get("recordCount")}" is not a count.')
    return int(count) if count.is_integer() else count
