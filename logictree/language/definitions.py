"""The checks on what `let` defines: each name once, before its use, and unlike any other."""

from collections.abc import Iterator, Mapping, Sequence

from logictree.language.mistakes import MistakeError
from logictree.language.syntax import (
    Arithmetic,
    Declaration,
    Definition,
    Join,
    Node,
    Side,
    Test,
    is_score,
    terms_in,
    tests_in,
)
from logictree.language.terms import Term
from logictree.model.schema import Attribute
from logictree.model.values import name_text


def require_sound_definitions(
    definitions: Sequence[Definition], declarations: Sequence[Declaration]
) -> None:
    """Refuse a name that is defined twice, declared too, or used above its `let`."""
    places: dict[object, int] = {}
    for place, definition in enumerate(definitions):
        if places.setdefault(definition.name.value, place) != place:
            raise _mistake_about(definition.name, "is defined twice.")
    constants = {each.name.value for each in definitions if isinstance(each.body, Term)}
    for declaration in declarations:
        if declaration.name.value in places:
            name = definitions[places[declaration.name.value]].name
            raise _mistake_about(name, "is declared too. Give the definition another name.")
        for term in declaration.values:
            if term.can_be_name and term.value in constants:
                raise _mistake_about(term, "is a constant too. Give the constant another name.")
        for setting in (declaration.low, declaration.high, declaration.default):
            if setting and setting.can_be_name and setting.value in constants:
                raise _mistake_about(setting, "is used before its let.")
    for place, definition in enumerate(definitions):
        for term in names_in(definition.body):
            # A constant that was defined in time has become its value by now.
            if places.get(term.value, -1) == place:
                raise _mistake_about(term, "is used in its let, so it is defined by itself.")
            if places.get(term.value, -1) > place:
                raise _mistake_about(term, "is used before its let.")


def names_in(body: Node | Side) -> Iterator[Term]:
    """The words of a definition that are names, once its tests are settled."""
    sides: list[Side] = []
    if isinstance(body, Term | Arithmetic):
        sides.append(body)
    for test in tests_in([body]) if isinstance(body, Test | Join) else ():
        sides.append(test.subject)
        sides += [each for each in test.values if getattr(each, "form", "") != "WORD"]
    return (term for term in terms_in(*sides) if term.can_be_name)


def require_values_not_names(
    definitions: Sequence[Definition],
    declared: Mapping[str, Attribute],
    tests: Sequence[Test],
    outcomes: Sequence[Term],
) -> None:
    """Refuse the name of a `let` as a value or an outcome, where it could mean its definition."""
    bodies = {each.name.value: each.body for each in definitions}
    if not bodies:
        return
    listed = {value for attribute in declared.values() for value in attribute.values}
    gives_truths = any(isinstance(term.value, bool) for term in outcomes)
    values = [term for test in tests for term in test.terms]
    for term in (*values, *outcomes):
        body = bodies.get(term.value)
        if not term.can_be_name or term.value in listed or body is None:
            continue
        name, settle = name_text(str(term.value)), f'If the text is meant, write "{term.value}".'
        if isinstance(body, Test) and body.operator == "flag" and isinstance(body.subject, Term):
            if (word := body.subject.value) not in bodies and word not in declared:
                constant = f'let {name} = "{word}"'
                raise _mistake_about(
                    term, f"is a formula. A constant's text needs quotes: {constant}"
                )
        elif is_score(body):
            raise _mistake_about(
                term, f"is a score, which can only be compared with a number. {settle}"
            )
        elif isinstance(body, Arithmetic) and term.form == "WORD":
            raise _mistake_about(term, f"is computed, but only one value can stand here. {settle}")
        if gives_truths and term in outcomes:
            raise _mistake_about(term, f"is a formula, so it goes before 'then'. {settle}")


def _mistake_about(name: Term, fault: str) -> MistakeError:
    return MistakeError(name.start, f"{name_text(str(name.value))} {fault}")
