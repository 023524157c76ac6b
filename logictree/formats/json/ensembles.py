"""The part of a model's JSON that holds an ensemble: its link, its tests and its trees."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

from logictree.formats.ensemble_arrays import checked_ensemble, checked_member, doubles, integers
from logictree.model.condition import Condition
from logictree.model.ensemble import Ensemble, Function, Link
from logictree.model.schema import Schema
from logictree.model.values import sorted_categories
from logictree.runtime.errors import ModelError, errors_in

_LINK_KEYS = {"function", "classes", "base", "divisor", "threshold"}
_TREE_KEYS = {"first", "test", "left", "right", "points"}


def link_entry(model: Ensemble) -> dict[str, Any]:
    return {**vars(model.link), "base": model.base}


def tree_entries(model: Ensemble) -> Iterator[dict[str, Any]]:
    for member in model.members:
        arrays = {name: each for name, each in member._asdict().items() if name != "first"}
        lists = {name: each.ravel().tolist() for name, each in arrays.items() if each is not None}
        yield {"first": member.first, **lists}


def read_ensemble(
    schema: Schema, link: dict[str, Any], tests: Sequence[Condition], trees: list[Any]
) -> Ensemble:
    """The ensemble that `link_entry` and `tree_entries` describe. Raises if there is none."""
    if link.keys() != _LINK_KEYS or link["function"] not in get_args(Function):
        raise ModelError('Its "link" is not one that logictree writes.')
    if not isinstance(link["classes"], list):
        raise ModelError('"classes" has a value of the wrong type.')
    classes: Any = tuple(map(schema.outcome, link["classes"]))
    if len(classes) != len(schema.classes) or len(sorted_categories(classes)) != len(classes):
        raise ModelError('The "classes" of its link are not those of its target.')
    divisor, threshold = doubles([link["divisor"], link["threshold"]]).tolist()
    base = doubles(link["base"]).tolist()
    width = len(base) if link["function"] == "identity" else 1
    members = []
    for index, entry in enumerate(trees):
        with errors_in(f"In tree {index}: "):
            if not isinstance(entry, dict) or entry.keys() - {"rows"} != _TREE_KEYS:
                raise ModelError("It lacks a key, or has an unknown one.")
            test, left, right = (integers(entry[key]) for key in ("test", "left", "right"))
            points, (first,) = doubles(entry["points"]), integers([entry["first"]]).tolist()
            rows = integers(entry["rows"]) if "rows" in entry else None
            members.append(checked_member(test, left, right, points, first, rows, width))
    return checked_ensemble(
        schema, tests, members, base, Link(link["function"], classes, divisor, threshold)
    )
