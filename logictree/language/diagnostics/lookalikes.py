"""Notes on undeclared words that are legal, but probably meant as something else."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from logictree.language.syntax import Test
from logictree.model.schema import Schema
from logictree.model.spellings import loose
from logictree.model.values import name_text, some_of, value_text
from logictree.runtime.errors import note, suggestion

_BLANKS = ("null", "nil", "nan", "na", "undefined")
_VARIABLE = re.compile(r"[^\W\d_]\d*")
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ALGEBRA = "For Boolean algebra, use --notation algebra."


def note_lookalikes(
    schema: Schema, tests: Sequence[Test], defined: Collection[str], *, has_rules: bool
) -> None:
    """Give a note for each kind of doubt about the undeclared attributes that `tests` name."""
    tests = [test for test in tests if not schema[str(test.name.value)].declared]
    names = list(dict.fromkeys(str(test.name.value) for test in tests))
    doubts = [
        _word_doubts(tests, schema, defined, has_rules),
        _truth_value_doubts(tests, schema),
        _product_doubts(tests),
        _stray_name_doubts(names, schema, defined),
        _case_doubts("attributes", names, name_text),
    ]
    for each in (*schema.attributes, schema.target):
        if not each.declared:
            doubts.append(
                _case_doubts(f"values of {name_text(each.name)}", each.values, value_text)
            )
    for kind in doubts:
        if message := next(kind, None):
            note(message)


def _word_doubts(
    tests: Sequence[Test], schema: Schema, defined: Collection[str], has_rules: bool
) -> Iterator[str]:
    """Values in no quotes that look like a blank, another attribute, or an equation's side."""
    for test in tests:
        if test.operator not in ("=", "!=") or test.values[0].form != "WORD":
            continue
        name, word = str(test.name.value), str(test.values[0].value)
        reading = (
            f'In {name_text(name)} {test.operator} {word}, {word} is read as the text "{word}"'
        )
        settle = "If the text is meant, put it in quotes."
        is_equation = test is tests[0] and _opens_equation(tests)
        if word.casefold() in _BLANKS or (word == "None" and test.operator == "!="):
            blank = "is missing" if test.operator == "=" else "is not missing"
            yield f"{reading}. For a blank, write {name_text(name)} {blank}. {settle}"
        elif word in defined:
            yield (
                f"{reading}, not as its let. To compare a boolean with it, write "
                f"{name_text(name)} {'iff' if test.operator == '=' else 'xor'} {word}. {settle}"
            )
        elif is_equation and not has_rules:
            yield (
                f"{reading}, so this is no equation that defines {name_text(name)}. Leave out "
                f"'{name_text(name)} ='. {_ALGEBRA} {settle}"
            )
        elif is_equation or word in schema or _are_named_alike(name, word):
            yield (
                f"{reading}, not as an attribute: a comparison holds one name against values. To "
                f"compare two columns, compute the comparison as a column. {settle}"
            )


def _opens_equation(tests: Sequence[Test]) -> bool:
    """Whether the tests read as `F = A and B` does."""
    first, *rest = tests
    variables = [str(first.values[0].value), *(str(test.name.value) for test in rest)]
    return (
        first.operator == "="
        and bool(rest or _VARIABLE.fullmatch(str(first.name.value)))
        and all(test.operator == "flag" for test in rest)
        and all(map(_VARIABLE.fullmatch, variables))
    )


def _are_named_alike(name: str, word: str) -> bool:
    """Whether two words share their first or last part, as user_id and approver_id do."""
    one, other = ([part.lower() for part in _NAME_PARTS.findall(each)] for each in (name, word))
    if not one or len(other) < 2:
        return False
    return one[-1] == other[-1] or (len(one) > 1 and one[0] == other[0])


def _truth_value_doubts(tests: Sequence[Test], schema: Schema) -> Iterator[str]:
    # In a run of letters, such as D, E and F, they are plainly variables.
    for letter, before, truth in (("T", "S", "true"), ("F", "E", "false")):
        is_flag = any(
            test.name[:2] == (letter, "WORD") and test.operator == "flag" for test in tests
        )
        if is_flag and before not in schema:
            yield (
                f"{letter} is read as an attribute. For the constant, write {truth}. If it is an "
                "attribute, declare it."
            )


def _product_doubts(tests: Sequence[Test]) -> Iterator[str]:
    for test in tests:
        if test.name.form == "WORD" and "·" in (name := str(test.name.value)):
            yield (
                f"{name} is read as one name, since · is a letter in some languages. For a "
                f"conjunction, write {name.replace('·', ' and ')}. {_ALGEBRA}"
            )


def _stray_name_doubts(
    names: Sequence[str], schema: Schema, defined: Collection[str]
) -> Iterator[str]:
    declared = [name for name, attribute in schema.items() if attribute.declared]
    if names and len(names) <= len(declared):
        yield (
            f"The text declares other attributes, but not {some_of(list(map(name_text, names)))}."
            f"{suggestion(names[0], [*declared, *defined])} Declare each one that is meant."
        )
    for name in names[:100] if defined else ():
        if nearest := suggestion(name, defined, cutoff=0.8):
            yield f"{name_text(name)} is read as an attribute.{nearest} If not, declare it."


def _case_doubts(what: str, words: Iterable[object], spelt: Callable[[str], str]) -> Iterator[str]:
    """With no declaration to go by, `Gold` beside `gold` is legal, but seldom meant."""
    first: dict[str, str] = {}
    for word in words:
        if isinstance(word, str) and (other := first.setdefault(loose(word), word)) != word:
            yield (
                f"{spelt(other)} and {spelt(word)} are two {what}. If they are one, spell them "
                "alike; if not, declare them."
            )
