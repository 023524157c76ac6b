"""The attributes of the columns that some SQL tests, and its atoms as conditions on them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, time
from typing import Any

from sqlglot import exp

from logictree.formats.domains import bounded_to
from logictree.formats.sql.operands import nocase, unreadable
from logictree.formats.sql.predicates import Atom, holds
from logictree.model.condition import Condition, RangeCondition, SetCondition, compare, one_of
from logictree.model.scales import SCALES
from logictree.model.schema import Attribute
from logictree.model.values import Category, plain_text
from logictree.runtime.errors import ModelError

_TRUTHS = {"0", "1", "true", "false"}
_EQUALITIES = (exp.EQ, exp.NEQ, exp.In)
_ANSWERS = ({"no", "yes"}, {"f", "t"})


def inferred_attribute(name: str, atoms: Sequence[Atom], guarded_kind: str) -> Attribute:
    """The widest attribute that fits a column's tests. Any column may be NULL."""
    values = [value for atom in atoms for value in atom.values]
    types = set(map(type, values))
    casts = [atom.subject.kind for atom in atoms if atom.subject.kind]
    kind: Any = guarded_kind or next(iter(casts), "")
    is_flag = bool in types or (
        types == {int, str} and any(atom.subject.ignores_case for atom in atoms)
    )
    if not kind and is_flag and set(map(plain_text, values)) <= _TRUTHS:
        kind = "boolean"
    if not kind and types and types <= {int, float}:
        kind = "number"
    if not kind and (types & {date, time} or any(atom.sign != "=" for atom in atoms)):
        kind = next((each for each in ("date", "time") if _all_read(values, each)), "")
    if kind:
        return Attribute(name, kind, nullable=True)
    return with_literals(Attribute(name, "category", open=True, nullable=True), atoms)


def _all_read(values: Sequence[Any], kind: str) -> bool:
    with suppress(ValueError):
        return bool([SCALES[kind].read(plain_text(value)) for value in values])
    return False


def with_literals(attribute: Attribute, atoms: Sequence[Atom]) -> Attribute:
    """An open category with a value for each literal that none of its own stands for."""
    if not attribute.open:
        return attribute
    own = list(attribute.values)
    added: dict[str, Category] = {}
    # A literal that is compared as it is comes first, since it gives the spelling.
    for atom in sorted(atoms, key=lambda atom: len(atom.subject.steps) + atom.subject.ignores_case):
        if atom.sign != "=":
            cuts = [math.floor(each) for each in atom.values if type(each) in (int, float)]
            added |= {str(at): at for cut in cuts for at in (cut - 1, cut, cut + 1)}
            continue
        is_plain = not (atom.subject.steps or atom.subject.ignores_case)
        seen = {_key(atom, value) for value in (*own, *(() if is_plain else added.values()))}
        for value in atom.values:
            if not (
                _key(atom._replace(subject=atom.subject._replace(steps=())), value) in seen
                or _is_alias(value, attribute)
            ):
                category = value if isinstance(value, str | int) else plain_text(value)
                added.setdefault(plain_text(value), category)
    return replace(attribute, values=(*own, *added.values()))


def _key(atom: Atom, value: Any) -> str:
    text = plain_text(atom.subject.applied(value))
    return nocase(text) if atom.subject.ignores_case else text


def _is_alias(literal: Any, attribute: Attribute) -> bool:
    """Whether `predict` reads a literal as something else: 1.0 as 1, true as yes, or as a blank."""
    values = attribute.values
    if literal in attribute.blanks:
        return True
    if literal in ("true", "false") and values:
        return any({str(value).lower() for value in values} <= pair for pair in _ANSWERS)
    return isinstance(literal, str) and literal in [f"{v}.0" for v in values if type(v) is int]


def passing(atom: Atom, attribute: Attribute) -> Condition:
    """The values of an attribute, other than NULL, on which an atom holds."""
    if not attribute.is_ordered:
        if atom.sign != "=" and any(isinstance(value, str) for value in atom.values):
            raise unreadable(atom.node, "puts text in order, which depends on a collation")
        listed = attribute.values if atom.values else ()
        is_flag = bool in map(type, atom.values) and not isinstance(atom.node, _EQUALITIES)
        if is_flag and not set(map(plain_text, listed)) <= _TRUTHS:
            cause = "takes for true or false a column that has other values. Compare it with one"
            raise unreadable(atom.node, cause)
        members = sum(holds(atom, atom.subject.applied(v)) << at for at, v in enumerate(listed))
        # The literals are listed, so any other value equals none, and may as well be above all.
        others = attribute.open and atom.sign in (">", ">=")
        return SetCondition(attribute, False, members | others << len(listed))
    if atom.subject.steps or atom.subject.kind not in ("", attribute.scale.column_kind):
        raise unreadable(atom.node, f"does not fit {attribute}")
    try:
        values = [attribute.scale.read(v) if isinstance(v, str) else v for v in atom.values]
        if atom.sign == "=":
            return one_of(attribute, values)
        return compare(attribute, atom.sign, values[0])
    except (ValueError, ModelError):
        raise unreadable(atom.node, f"does not fit {attribute}") from None


def narrowed(accepted: Condition) -> Attribute:
    """The narrowest attribute whose domain holds all that is accepted."""
    attribute = replace(accepted.attribute, nullable=accepted.missing)
    if not accepted.has_values or attribute.kind == "boolean":
        return attribute
    if isinstance(accepted, SetCondition):
        return (
            attribute
            if accepted.others
            else replace(attribute, values=tuple(accepted.values), open=False)
        )
    assert isinstance(accepted, RangeCondition)
    values: list[Any] = accepted.single_values() or []
    if values and attribute.kind == "number" and all(value.is_integer() for value in values):
        return replace(attribute, kind="category", values=tuple(map(int, values)))
    return replace(bounded_to(accepted), nullable=accepted.missing)
