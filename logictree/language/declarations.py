"""The attributes that rule text declares, and the values that it gives them."""

import difflib
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from logictree.language.mistakes import MistakeError, placed
from logictree.language.syntax import Declaration
from logictree.language.terms import Term, decimal_of
from logictree.model.schema import Attribute, Schema
from logictree.model.values import Category, name_text, plain_text, some_of, value_text
from logictree.runtime.errors import suggestion

_VALUES_SHOWN = 8


class Declared(NamedTuple):
    attributes: dict[str, Attribute]
    target: Attribute | None
    positive: Category | None


def value_of(term: Term, attribute: Attribute | None = None) -> Any:
    """The value of a term, in which 45% is 45 for an attribute that counts in points."""
    if term.form == "MISSING":
        raise MistakeError(
            term.start,
            "missing is no value. Add 'or missing' after a declaration, or write \"missing\" for "
            "the text.",
        )
    if term.text.endswith("%") and attribute and attribute.reading.percent == "points":
        return float(100 * decimal_of(term))
    if term.form == "QUOTED_NAME":
        raise MistakeError(
            term.start, f"Backticks make a name. As a value, write {value_text(term.value)}."
        )
    return term.value


def declared(declarations: Sequence[Declaration]) -> Declared:
    """The attributes, and any target and positive class, that the text declares."""
    attributes: dict[str, Attribute] = {}
    target = positive = None
    for declaration in declarations:
        attribute, start = _declared_attribute(declaration), declaration.name.start
        if attribute.name in attributes or (target and attribute.name == target.name):
            raise MistakeError(start, f"{name_text(attribute.name)} is declared twice.")
        if not declaration.is_target:
            attributes[attribute.name] = attribute
        elif target:
            raise MistakeError(start, f"There is a target already, {name_text(target.name)}.")
        else:
            with placed(start):
                target = Schema((), attribute).target
        if term := declaration.positive:
            if not declaration.is_target:
                raise MistakeError(term.start, "Only the target has a positive class.")
            if attribute.index_of(positive := value_of(term)) is None:
                raise unlisted(attribute, term, "a class")
    return Declared(attributes, target, positive)


def _declared_attribute(declaration: Declaration) -> Attribute:
    values = tuple(map(category_of, declaration.values))
    kind: Any = declaration.kind
    with placed(declaration.name.start):
        attribute = Attribute(
            str(declaration.name.value),
            kind,
            values,
            declaration.open,
            declaration.nullable,
            ranked=declaration.ranked,
        )
    for option, term in declaration.reading:
        setting = str(option.value)
        settings = [each.name for each in fields(attribute.reading) if each.compare]
        if setting not in settings:
            cause = f"{setting} is not a setting. Those are {', '.join(settings)}."
            raise MistakeError(option.start, cause)
        value: Any = term.value
        if setting == "missing":
            value = (*attribute.reading.missing, plain_text(value))
        with placed(term.start):
            attribute = replace(attribute, reading=replace(attribute.reading, **{setting: value}))
    # One at a time, so that the caret points at the setting that does not fit.
    for part in ("low", "high", "default"):
        if term := getattr(declaration, part):
            with placed(term.start, suggestion(value_text(term.value), map(value_text, values))):
                attribute = replace(attribute, **{part: value_of(term, attribute)})
    return attribute


def category_of(term: Term) -> Any:
    """The term's value, if it can be a category: text, an integer or a boolean."""
    if not isinstance(value_of(term), str | int):
        raise MistakeError(
            term.start,
            "Categories and classes are text, integers or booleans. "
            f'To make this one text, write "{value_text(term.value)}".',
        )
    return term.value


def unlisted(attribute: Attribute, term: Term, role: str) -> MistakeError:
    """The mistake to raise for a value that a category does not list, with the nearest one."""
    # Values are matched without their quotes, so that 1 finds "1".
    spellings = {plain_text(value).casefold(): value_text(value) for value in attribute.values}
    if nearest := difflib.get_close_matches(plain_text(term.value).casefold(), spellings, n=1):
        hint = f" Did you mean {spellings[nearest[0]]}?"
    else:
        listed = some_of(list(map(value_text, attribute.values)), _VALUES_SHOWN)
        hint = f" It lists {listed or 'none'}."
    if attribute.open:
        hint += " To test another value, add it to the declaration, or in a claim put it in quotes."
    return MistakeError(
        term.start, f"{value_text(term.value)} is not {role} of {name_text(attribute.name)}.{hint}"
    )
