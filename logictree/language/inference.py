"""The schema of rule text: what it declares, and what its use of other names implies."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from logictree.language.diagnostics.mistakes import MistakeError, placed
from logictree.language.syntax import Declaration, Test, settle_order
from logictree.language.terms import Term
from logictree.model.schema import Attribute, Kind, Schema, unused_name
from logictree.model.values import name_text, plain_text, value_text
from logictree.runtime.errors import suggestion

_KIND_OF_FORM: dict[str, Kind] = {
    "WORD": "category",
    "TEXT": "category",
    "NUMBER": "number",
    "DATE": "date",
    "TIME": "time",
    "TRUE": "boolean",
    "FALSE": "boolean",
}


def schema_of(
    declarations: Sequence[Declaration],
    tests: Iterable[Test],
    outcomes: Sequence[Term],
    nullable: Collection[str] = (),
) -> Schema:
    """`nullable` names undeclared attributes that may be missing, whatever their use."""
    attributes, target = _declared(declarations)
    uses: dict[str, list[Test]] = {}
    previous = None
    for test in tests:
        settle_order(test, attributes)
        if test.name.value not in attributes:
            uses.setdefault(str(test.name.value), []).append(test)
            _refuse_loose_value(test, previous)
        previous = attributes.get(str(test.name.value))
    by_initial: dict[str, list[str]] = {}
    for name in attributes:
        by_initial.setdefault(name[:1].casefold(), []).append(name)
    for name, its_tests in uses.items():
        if target and name == target.name:
            raise MistakeError(
                its_tests[0].name.start, f"{name_text(name)} is the target, so no rule can test it."
            )
        _refuse_misspelling(its_tests[0].name, by_initial.get(name[:1].casefold(), []))
        for test in its_tests:
            _refuse_reversal(test, attributes)
    attributes |= {name: _inferred(name, uses[name], name in nullable) for name in uses}
    with placed(outcomes[0].start if outcomes else 0):
        target = target or _inferred_target(unused_name("outcome", attributes), outcomes)
        return Schema(tuple(attributes.values()), target)


def value_of(term: Term) -> Any:
    if term.form == "QUOTED_NAME":
        raise MistakeError(
            term.start, f"Backticks make a name. As a value, write {value_text(term.value)}."
        )
    return term.value


def _declared(declarations: Sequence[Declaration]) -> tuple[dict[str, Attribute], Attribute | None]:
    attributes: dict[str, Attribute] = {}
    target = None
    for declaration in declarations:
        attribute, start = _attribute(declaration), declaration.name.start
        if attribute.name in attributes or (target and attribute.name == target.name):
            raise MistakeError(start, f"{name_text(attribute.name)} is declared twice.")
        if not declaration.is_target:
            attributes[attribute.name] = attribute
        elif target:
            raise MistakeError(start, f"There is a target already, {name_text(target.name)}.")
        else:
            with placed(start):
                target = Schema((), attribute).target
    return attributes, target


def _attribute(declaration: Declaration) -> Attribute:
    values = tuple(map(_category, declaration.values))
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
    # One at a time, so that the caret points at the setting that does not fit.
    for setting in ("low", "high", "default"):
        if (term := getattr(declaration, setting)) is not None:
            try:
                with placed(term.start):
                    attribute = replace(attribute, **{setting: term.value})
            except MistakeError as mistake:
                nearest = suggestion(value_text(term.value), map(value_text, values))
                raise MistakeError(term.start, f"{mistake}{nearest}") from None
    for option, term in declaration.reading:
        value: Any = term.value
        if option == "missing":
            value = (*attribute.reading.missing, plain_text(value))
        with placed(term.start):
            attribute = replace(attribute, reading=replace(attribute.reading, **{option: value}))
    return attribute


def _category(term: Term) -> Any:
    if not isinstance(value_of(term), str | int):
        raise MistakeError(
            term.start,
            "Categories and classes are text, integers or booleans. "
            f'To make this one text, write "{value_text(term.value)}".',
        )
    return term.value


def _refuse_misspelling(name: Term, declared: Sequence[str]) -> None:
    """Declarations are optional, so only a name that is nearly a declared one counts as a slip."""
    for known in declared:
        if _is_slip(str(name.value).casefold(), known.casefold()):
            raise MistakeError(
                name.start,
                f"{name_text(str(name.value))} is not declared. Did you mean {name_text(known)}? "
                "If it is another attribute, declare it too.",
            )


def _is_slip(written: str, known: str) -> bool:
    if written == known:
        return True
    if re.findall(r"\d+", written) != re.findall(r"\d+", known):  # As with x1 and x2.
        return False
    if sorted(written) == sorted(known):
        return True
    return bool(difflib.get_close_matches(written, [known], cutoff=0.8 if len(known) > 4 else 0.75))


def _refuse_loose_value(test: Test, previous: Attribute | None) -> None:
    """Refuse `hue = red or blue`, which would quietly make a boolean called blue."""
    if test.operator == "flag" and previous and previous.index_of(test.name.value) is not None:
        value, name = value_text(test.name.value), name_text(previous.name)
        raise MistakeError(
            test.name.start,
            f"{value} is a value of {name}, not an attribute. Did you mean {name} = {value}?",
        )


def _refuse_reversal(test: Test, declared: Mapping[str, Attribute]) -> None:
    """Refuse `Full = Patrons` and `"Fri/Sat" = Yes`, which would quietly make a new attribute."""
    if test.operator not in ("=", "!="):
        return
    name, (value,) = test.name, test.values
    other = declared.get(str(value.value)) if value.form == "WORD" else None
    if other and other.index_of(name.value) is not None:
        mended = f"{name_text(other.name)} {test.operator} {value_text(name.value)}"
        raise MistakeError(name.start, f"The name comes first. Did you mean {mended}?")
    if value.form == "TEXT" and value.start < name.start:
        raise MistakeError(
            value.start,
            "Double quotes make a value, and the name comes first. "
            f"If this is the name, write {name_text(str(value.value))}.",
        )


def _inferred(name: str, tests: Sequence[Test], nullable: bool) -> Attribute:
    terms = [
        term
        for test in tests
        for term in (
            [test.name._replace(value=True, form="TRUE")]
            if test.operator == "flag"
            else test.values
        )
    ]
    values = [value_of(term) for term in terms]
    # With nothing but `is missing` to go by, any value at all may stand there.
    kind = _KIND_OF_FORM[terms[0].form] if terms else "category"
    for term in terms:
        if _KIND_OF_FORM[term.form] != kind:
            raise MistakeError(
                term.start,
                f"{name_text(name)} is used as a {_KIND_OF_FORM[term.form]} here, but as a {kind} "
                "before. Use it one way, or declare its values.",
            )
    nullable |= any(test.operator == "missing" for test in tests)
    with placed(tests[0].name.start):
        listed = tuple(values) if kind == "category" else ()
        words = tuple(dict.fromkeys(str(term.value) for term in terms if term.form == "WORD"))
        is_open = kind == "category"
        return Attribute(name, kind, listed, is_open, nullable, declared=False, unquoted=words)


def _inferred_target(name: str, outcomes: Sequence[Term]) -> Attribute:
    if all(term.form == "NUMBER" for term in outcomes) and any(
        isinstance(term.value, float) for term in outcomes
    ):
        return Attribute(name, "number", declared=False)
    if all(isinstance(term.value, bool) for term in outcomes):
        return Attribute(name, "boolean", declared=False)
    return Attribute(name, "category", tuple(map(_category, outcomes)), declared=False)
