"""What a comparison of two models decides on the user's behalf."""

from collections.abc import Iterator
from typing import TypeAlias

from logictree.model.reading import TRUTH_WORDS, Reading
from logictree.model.schema import Attribute, is_unsure_of_missing
from logictree.model.tree import Model, Region, Tree
from logictree.model.values import Outcome, name_text, plain_text, some_of, value_key, value_text
from logictree.runtime.errors import suggestion

Respelt: TypeAlias = dict[str, dict[str, str]]
"""For each attribute that a model tests, the other's categories that it reads as its own."""


def default_notes(pairs: list[tuple[Attribute, Attribute]]) -> list[str]:
    """Notes on the pairs of declarations that turn the same cell into different values."""
    return _differing_defaults(pairs) + _differing_readings(pairs)


def _differing_readings(pairs: list[tuple[Attribute, Attribute]]) -> list[str]:
    def meaning(attribute: Attribute) -> str:
        own = attribute.reading
        missing = tuple(sorted(set(own.missing)))
        return str(Reading(own.percent, own.unit, missing, keep_case=own.keep_case)) or "as usual"

    differing = [
        f"{name_text(one.name)} ({meaning(one)} against {meaning(other)})"
        for one, other in pairs
        if meaning(one) != meaning(other)
    ]
    if not differing:
        return []
    return [
        f"The models read cells differently for {some_of(differing)}. They are compared on values, "
        "so they may still differ on a table."
    ]


def _differing_defaults(pairs: list[tuple[Attribute, Attribute]]) -> list[str]:
    differing = [
        f"{name_text(one.name)} ({_default_text(one)} against {_default_text(other)})"
        for one, other in pairs
        if one.declared and other.declared and _default_text(one) != _default_text(other)
    ]
    if not differing:
        return []
    return [
        f"The defaults differ for {some_of(differing)}. Blank or unseen values that neither model "
        "declares may be read differently, and are not compared."
    ]


def _default_text(attribute: Attribute) -> str:
    return "no default" if attribute.default is None else value_text(attribute.default)


def reading_notes(
    model: Model, respelt: Respelt, domains: Region, rename: dict[Outcome, Outcome], side: str
) -> Iterator[str]:
    """How one model's undeclared attributes and outcomes are read beside the other's."""
    if rename:
        yield (
            f"The {side} model's true is read as {value_text(rename[True])}, "
            f"and its false as {value_text(rename[False])}."
        )
    for name, spellings in respelt.items():
        if spellings:
            pairs = [f"{value_text(a)} as {value_text(b)}" for a, b in spellings.items()]
            yield f"In {name_text(name)}, the {side} model reads {some_of(pairs)}, as predict does."
        if not (own := model.schema[name]).declared:
            common, in_tree = domains[name].attribute, isinstance(model, Tree)
            yield from _adoption_notes(own, common, set(spellings.values()), side, in_tree)


def _adoption_notes(
    own: Attribute, common: Attribute, matched: set[str], side: str, in_tree: bool
) -> Iterator[str]:
    name = name_text(own.name)
    unmatched = [value for value in own.values if own.open and value not in matched]
    lost = [value_text(value) for value in unmatched if common.point_of(value) is None]
    lost += ["missing"] * (own.nullable and not common.nullable)
    if lost:
        yield (
            f"The {side} model tests {name} for {some_of(lost)}, which the other does not declare, "
            "so no such row is compared." + suggestion(lost[0], map(value_text, common.values))
        )
    if common.nullable and is_unsure_of_missing(own):
        if not own.is_ordered:
            reading = "as false"
        elif in_tree:
            reading = "as a value that the tree refuses"
        else:
            reading = "as failing each of its tests but != and `not in`, even under a `not`"
        yield (
            f"The {side} model does not say that {name} may be missing, so missing is read "
            f"{reading}. To settle it, declare: attribute {name}: {common.kind} or missing"
        )


def outcome_notes(one: Attribute, other: Attribute) -> list[str]:
    """A note for targets that have no class in common."""
    shared = set(map(value_key, one.values)) & set(map(value_key, other.values))
    if shared or not (one.values and other.values):
        return []
    first, second = (some_of(list(map(value_text, each.values))) for each in (one, other))
    text = f"The models share no outcome: the first gives {first}; the second {second}."
    for formula, classes in ((one, other.values), (other, one.values)):
        if formula.kind == "boolean":
            yes, no = value_text(classes[-1]), value_text(classes[0])
            text += f" To compare a formula, write it as a rule: if FORMULA then {yes} else {no}"
            if {plain_text(each).lower() for each in classes} <= TRUTH_WORDS.keys():
                text += ". Or learn with --booleans (booleans=True in Python)."
    return [text]
