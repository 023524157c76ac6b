"""The checks on what `let` defines: each name once, before its use, and unlike any other."""

from collections.abc import Sequence

from logictree.language.diagnostics.mistakes import MistakeError
from logictree.language.syntax import Declaration, Definition, Join, RuleFile, Test, tests_in
from logictree.language.terms import Term
from logictree.model.formula import SCORES
from logictree.model.values import name_text
from logictree.runtime.errors import suggestion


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


def require_values_not_names(file: RuleFile, tests: Sequence[Test]) -> None:
    """Refuse an unlisted word that would be read as text, where a `let` is plainly meant."""
    bodies = {each.name.value: each.body for each in file.definitions}
    if not bodies:
        return
    listed = {term.value for each in file.declarations for term in each.values}
    outcomes = [clause.outcome for clause in file.body] if isinstance(file.body, list) else []
    truths = outcomes if any(isinstance(term.value, bool) for term in outcomes) else []
    in_place_of_truth = {term.value for term in truths}
    for term in (*(term for test in tests for term in test.values), *outcomes):
        if not term.can_be_name or term.value in listed or not (body := bodies.get(term.value)):
            continue
        name = name_text(str(term.value))
        settle = f'If the text is meant, write "{term.value}".'
        if isinstance(body, Test) and body.operator == "flag" and body.name.value not in bodies:
            constant = f'let {name} = "{body.name.value}"'
            raise _mistake(term, f"is a formula. A constant's text needs quotes: {constant}")
        if isinstance(body, Join) and body.connective in SCORES:
            raise _mistake(term, f"is a score, which can only be compared with a number. {settle}")
        if term.value in in_place_of_truth:
            raise _mistake(term, f"is a formula, so it goes before 'then'. {settle}")
    constants = [str(name) for name, body in bodies.items() if isinstance(body, Term)]
    for test in tests:
        if test.operator in ("<", "<=", ">", ">=") and test.name.value not in listed:
            (term,) = test.values
            is_stray = term.can_be_name and term.value not in listed
            if is_stray and (nearest := suggestion(str(term.value), constants)):
                raise _mistake(term, f"is not defined.{nearest}")


def _mistake(name: Term, fault: str) -> MistakeError:
    return MistakeError(name.start, f"{name_text(str(name.value))} {fault}")
