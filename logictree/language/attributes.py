"""The columns and the target of rule text: what it declares, and what its use of names implies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from logictree.language.declarations import declared
from logictree.language.definitions import (
    names_in,
    require_sound_definitions,
    require_values_not_names,
)
from logictree.language.diagnostics import doubts
from logictree.language.inference import Uses, inferred_target
from logictree.language.mistakes import MistakeError
from logictree.language.names import settle_words
from logictree.language.syntax import (
    Arithmetic,
    Definition,
    Ending,
    Join,
    Node,
    RuleFile,
    Test,
    terms_in,
    tests_in,
)
from logictree.language.terms import Term
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.values import name_text
from logictree.runtime.errors import note


def schema_of(text: str, file: RuleFile, *, is_typed: bool) -> Schema:
    """The schema of the columns and the target. Each test is updated by `settle_words`.

    Text that a person typed is also checked for what could be meant in two ways.
    """
    known, target, positive = declared(file.declarations)
    defined = {str(each.name.value) for each in file.definitions}
    endings = [each.body for each in file.clauses if isinstance(each.body, Ending)]
    outcomes = [each.term for each in endings]
    roots = [each.body for each in file.definitions if isinstance(each.body, Test | Join)]
    roots += [*file.dont_cares, *file.formulas]
    every_use = tests_in(roots)
    tests = list(dict.fromkeys(every_use))
    for test in tests:
        settle_words(test, known, defined, is_typed=is_typed)
    require_sound_definitions(file.definitions, file.declarations)
    every = {**known, target.name: target} if target else known
    require_values_not_names(file.definitions, every, tests, outcomes)
    computed = [each.body for each in file.definitions if isinstance(each.body, Arithmetic)]
    if is_typed:
        _require_spaced_arithmetic(text, computed, tests, {*known, *defined})

    uses = Uses(known, file.definitions)
    uses.add_numbers(computed)
    for test in tests:
        uses.add_test(test)
    attributes = known | uses.attributes()
    doubts.require_forward_bands(roots, attributes)
    if is_typed:
        doubts.require_no_loose_values(every_use, known)
        _require_no_misspellings(uses.names, known, file.definitions, tests)
        if uses.names:
            _require_plain_undeclared(roots, tests, attributes, uses.names)
            sides = [side for test in tests for side in (test.subject, *test.values)]
            used = {each.value for each in terms_in(*sides, *computed)}
            doubts.require_no_stand_ins(uses.names, attributes, used)
            doubts.require_no_second_values(text, tests, attributes)
            doubts.require_no_list_in_brackets(text, uses.names)
        if not (endings or file.definitions):
            doubts.require_no_equation(tests, attributes)
        if not target:
            doubts.require_one_case("outcomes", outcomes)
            doubts.require_no_blank_outcome(outcomes)
    _require_blanks_allowed(tests, known)
    attributes |= {
        each.name: replace(each, reading=replace(each.reading, asks_century=True))
        for each in attributes.values()
        if _may_rest_on_old_century(each, tests)
    }

    name = _target_name(endings, target) or unused_name("outcome", [*attributes, *defined])
    for term in (*uses.names, *(each.target for each in endings if each.target)):
        if term.value == name and name in attributes:
            raise MistakeError(
                term.start, f"{name_text(name)} is the target, so no rule can test it."
            )
    return Schema(tuple(attributes.values()), target or inferred_target(name, outcomes), positive)


def _may_rest_on_old_century(attribute: Attribute, tests: Sequence[Test]) -> bool:
    """Whether a date may have been learned or written when the years 50 to 68 were read as 20xx.

    Rule text has no version. The signs are a default, which every learned date then had, and a
    date from 2030 on, which two digits no longer give.
    """
    if attribute.kind != "date" or attribute.reading.last_year:
        return False
    values = (term.value for test in tests if test.name == attribute.name for term in test.terms)
    is_late = any(isinstance(value, date) and value.year >= 2030 for value in values)
    return is_late or attribute.default is not None


def _target_name(endings: Sequence[Ending], target: Attribute | None) -> str | None:
    """The declared name, or that in outcomes such as `play = no`, which must all agree."""
    name = target.name if target else None
    for term in (each.target for each in endings if each.target):
        if name not in (None, term.value):
            raise MistakeError(
                term.start,
                f"The rules decide {name_text(str(name))}, and a model has one target. Give "
                f"{name_text(str(term.value))} rules of its own.",
            )
        name = str(term.value)
    return name


def _require_spaced_arithmetic(
    text: str, computed: Sequence[Arithmetic], tests: Sequence[Test], known: set[str]
) -> None:
    """Refuse arithmetic with no spaces that could be one word, such as `capital-gain`."""
    for test in tests:
        if Arithmetic in map(type, sides := (test.subject, *test.values)):
            doubts.require_spaced_equality(text, test, known)
            doubts.require_no_hyphens(text, sides, known)
    doubts.require_no_hyphens(text, computed, known)


def _require_no_misspellings(
    names: Sequence[Term],
    known: Mapping[str, Attribute],
    definitions: Sequence[Definition],
    tests: Sequence[Test],
) -> None:
    remedy = "If it is another attribute, declare it too."
    doubts.require_no_misspellings(names, known, remedy)
    if not definitions:
        return
    # `let incomes = 12 * income` and `age >= AGE` are no slips.
    defining = {term.value for each in definitions for term in names_in(each.body)}
    subjects = {each.name for each in tests}
    strays = [each for each in names if each.value not in defining]
    constants = [str(each.name.value) for each in definitions if isinstance(each.body, Term)]
    others = [str(each.name.value) for each in definitions if not isinstance(each.body, Term)]
    doubts.require_no_misspellings(strays, others, remedy)
    doubts.require_no_misspellings(
        (each for each in strays if each.value not in subjects), constants, remedy
    )


def _require_plain_undeclared(
    roots: Sequence[Node],
    tests: Sequence[Test],
    attributes: Mapping[str, Attribute],
    undeclared: Sequence[Term],
) -> None:
    """Refuse undeclared names, and their values, that could be meant in two ways."""
    names = {str(each.value) for each in undeclared}
    doubts.require_plain_flags(roots, names)
    doubts.require_plain_words(tests, attributes)
    doubts.require_one_case("attributes", undeclared)
    values: defaultdict[str, list[Term]] = defaultdict(list)
    for test in tests:
        if test.name in names:
            values[str(test.name)] += test.terms
    for name, words in values.items():
        doubts.require_one_case(f"values of {name_text(name)}", words)


def _require_blanks_allowed(tests: Sequence[Test], known: Mapping[str, Attribute]) -> None:
    """Refuse `is missing` where the default takes every blank first, so that it is never true."""
    noted = set()
    for test in tests:
        if not any(each.form == "MISSING" for each in test.terms):
            continue
        attribute = None if test.name is None else known.get(test.name)
        if attribute is None or attribute.nullable or attribute in noted:
            continue
        cause, remedy = f"{attribute.text} is never missing", "Add 'or missing' to its declaration"
        if attribute.default is not None:
            raise MistakeError(
                test.subject.start,
                f"{cause}, since a blank is read as its default before any test. {remedy}, before "
                "the default, or take out this test.",
            )
        noted.add(attribute)
        note(f"{cause}, so a row with a blank there gets no answer.", f"{remedy}.")
