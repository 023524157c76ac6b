"""The checks on what `let` defines: each name once, before its use, and unlike any other."""

from collections.abc import Sequence

from logictree.language.mistakes import MistakeError
from logictree.language.syntax import Declaration, Definition, tests_in
from logictree.language.terms import Term
from logictree.model.values import name_text


def require_sound_definitions(
    definitions: Sequence[Definition], declarations: Sequence[Declaration]
) -> None:
    """Refuse a name that is defined twice, declared too, or used above its `let`."""
    places: dict[object, int] = {}
    for place, definition in enumerate(definitions):
        if places.setdefault(definition.name.value, place) != place:
            raise _mistake(definition.name, "is defined twice.")
    constants = {each.name.value for each in definitions if isinstance(each.body, Term)}
    for declaration in declarations:
        if declaration.name.value in places:
            name = definitions[places[declaration.name.value]].name
            raise _mistake(name, "is declared too. Give the definition another name.")
        for term in declaration.values:
            if term.can_be_name and term.value in constants:
                raise _mistake(term, "is a constant too. Give the constant another name.")
        for setting in (declaration.low, declaration.high, declaration.default):
            if setting and setting.can_be_name and setting.value in constants:
                raise _mistake(setting, "is used before its let.")
    for place, definition in enumerate(definitions):
        for test in () if isinstance(definition.body, Term) else tests_in([definition.body]):
            # A constant that was defined in time has become its value by now.
            words = [term for term in test.values if term.can_be_name and term.value in constants]
            for term in (test.name, *words):
                if places.get(term.value, -1) >= place:
                    is_own = places[term.value] == place
                    raise _mistake(term, f"is used {'in' if is_own else 'before'} its let.")


def _mistake(name: Term, fault: str) -> MistakeError:
    return MistakeError(name.start, f"{name_text(str(name.value))} {fault}")
