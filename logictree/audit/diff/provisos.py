"""What a comparison takes for granted, as phrases for the verdict's own line."""

from collections.abc import Collection, Iterator

from logictree.audit.diff.shared_column import SharedColumn, Side, word_markers
from logictree.model.reading import TRUTH_WORDS
from logictree.model.schema import Attribute, Schema
from logictree.model.values import name_text, plain_text, some_of, value_key, value_text
from logictree.runtime.errors import ModelError
from logictree.runtime.phrases import Option, Phrase, Text
from logictree.tables.raw import name_key

_MOST_DECLARATIONS = 2


def borrowed_declarations(columns: Collection[SharedColumn]) -> Iterator[str]:
    """A phrase for the declarations of each model that the other, having none, is held to."""
    for at, ordinal in enumerate(("first", "second")):
        lent = [
            column.sides[at].attribute
            for column in columns
            if len(column.sides) == 2 and _is_limited_by(column.sides[1 - at], column.sides[at])
        ]
        if len(lent) > _MOST_DECLARATIONS:
            yield f"given the {ordinal}'s declarations of {some_of([each.text for each in lent])}"
        elif lent:
            noun = "declaration" if len(lent) == 1 else "declarations"
            yield f"given the {ordinal}'s {noun} ({'; '.join(map(str, lent))})"


def _is_limited_by(borrower: Side, lender: Side) -> bool:
    own, lent = borrower.attribute, lender.attribute
    return (borrower.borrows and borrower.is_needed) and (
        (own.kind, own.open) != (lent.kind, lent.open)
        or (lent.low, lent.high) != (None, None)
        or (borrower.reading.filler is not None and not own.nullable)
        or bool(word_markers(lent))
    )


def reading_differences(columns: Collection[SharedColumn]) -> Iterator[str]:
    """Phrases for the columns whose cells the two models may read as different values.

    Two scales or units are an error, since the same number would then be another quantity.
    """
    spelt_apart, timed = [], []
    for column in columns:
        readings = [side.attribute.reading for side in column.sides.values() if side.is_needed]
        if len(readings) < 2:
            continue
        name, (one, other) = column.attribute.text, readings
        for setting in ("percent", "unit", "decimal", "date_order"):
            own, theirs = getattr(one, setting), getattr(other, setting)
            is_scale = setting in ("percent", "unit")
            if own != theirs and own and theirs and is_scale:
                raise ModelError(
                    f"The models cannot be compared: {name} is read with {setting} {own} in the "
                    f"first, but with {setting} {theirs} in the second.",
                    "Give both the same, and convert the thresholds.",
                )
            if own != theirs and (is_scale or (own and theirs)):
                spelt_apart.append(name)
        if one.dates_only != other.dates_only:
            timed.append(name)
    if spelt_apart:
        yield f"on the values of {some_of([*dict.fromkeys(spelt_apart)])} and not on their cells"
    if cased := [column.attribute.text for column in columns if column.assumes_spelling]:
        yield f"with {some_of(cased)} in the letter case that the models use"
    if timed:
        yield f"with no time of day in {some_of(timed)}"


def word_marker_provisos(columns: Collection[SharedColumn]) -> Iterator[str]:
    """The markers, such as "unknown" among numbers, that only one model reads as a blank."""
    for column in columns:
        words = [word_markers(side.attribute) for side in column.sides.values() if side.is_needed]
        if len(words) == 2 and (lost := sorted(words[0] ^ words[1])):
            yield f"apart from {some_of([*map(value_text, lost)])} in {column.attribute.text}"


def similar_names(one: Schema, other: Schema) -> list[str]:
    """The pairs of names that are compared as two columns, though one would serve for both."""
    theirs = {name_key(each.name): each.name for each in other.columns if each.name not in one}
    return [
        f"with {each.text} and {name_text(theirs[name_key(each.name)])} as different columns"
        for each in one.columns
        if each.name not in other and name_key(each.name) in theirs
    ]


def outcome_advice(one: Attribute, other: Attribute) -> Text:
    """Why two models differ everywhere, if their targets have no class in common."""
    shared = set(map(value_key, one.values)) & set(map(value_key, other.values))
    if shared or not (one.values and other.values):
        return ""
    first, second = (some_of(list(map(value_text, each.values))) for each in (one, other))
    text: Text = f"They share no outcome: the first gives {first}; the second {second}."
    for formula, classes in ((one, other.values), (other, one.values)):
        if formula.kind == "boolean":
            yes, no = value_text(classes[-1]), value_text(classes[0])
            text += f" To compare a formula, write it as a rule: if FORMULA then {yes} else {no}"
            if {plain_text(each).lower() for each in classes} <= TRUTH_WORDS.keys():
                text += Phrase(". Or learn with {}.", Option("booleans", True))
    return text


def blank_advice(columns: Collection[SharedColumn]) -> list[str]:
    """How to answer a blank, for each undeclared column in which only the other model does."""
    return [
        f"The {('first', 'second')[at]} has no answer for a blank {column.attribute.text}. To give "
        f"it one, declare: attribute {column.attribute}"
        for column in columns
        for at in column.lacking_blanks()
    ]
