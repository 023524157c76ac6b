"""Text that the grammar takes, but that a reasonable person could mean in two ways.

Each check stops and shows both spellings. Quotes, backticks or a declaration settle every one.
"""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from logictree.language.mistakes import MistakeError, shortened
from logictree.language.syntax import (
    Arithmetic,
    Join,
    Node,
    Side,
    Test,
    has_name,
    nodes_in,
    terms_in,
)
from logictree.language.terms import VARIABLE, Term
from logictree.model.rules import both_spellings
from logictree.model.schema import Attribute
from logictree.model.spellings import loose
from logictree.model.values import name_text, value_text

_BLANKS = ("null", "nil", "nan", "na", "undefined")
_BLANKS_AFTER_IS = (*_BLANKS, "none", "empty", "unknown", "present", "defined")
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_OR = re.compile(r"(?i)\s*(?:or|\|\|?|∨)\s*")
_LIST_IN_BRACKETS = re.compile(
    r"(?i)\s*(?:(!=|<>|is not)|==?|is)\s*\(\s*(\w+(?:(?:\s+or\s+|\s*\|\|?\s*)\w+)+)\s*\)"
)
_EVERYDAY_VALUES = (
    "red green blue yellow black white orange amber purple pink brown grey gray",
    "low medium mid moderate normal high small large big mild severe hot warm cool cold",
    "bronze silver gold platinum free basic standard premium pro enterprise",
    "mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday",
    "january february march april may june july august september october november december",
    "spring summer autumn fall winter north south east west",
    "sunny overcast cloudy rain rainy snow",
    "male female other",
    "yes no maybe unknown",
    "single married divorced widowed",
    "open closed pending active inactive approved rejected cancelled paid shipped delivered",
)
_UNSPACED = re.compile(r"[\w.%]+(?:[-/–][\w.%]+)+")
_HYPHENATED = re.compile(r"(?<![\w.])([^\W\d][\w.]*+)[-–](?=([^\W\d][\w.]*))")


def require_plain_words(tests: Sequence[Test], attributes: Mapping[str, Attribute]) -> None:
    """Refuse a value in no quotes that could be a blank or a column."""
    for test in tests:
        attribute = None if test.name is None else attributes.get(test.name)
        if attribute is None or attribute.declared:
            continue
        for word in test.terms:
            if word.form == "WORD":
                _require_no_blank(test, attribute, word)
            if word.form == "WORD" and test.operator != "in":
                _require_no_column(attribute, word, attributes)
            if word.start < test.subject.start:
                _require_no_quoted_name(test, attribute, word)


def _require_no_blank(test: Test, attribute: Attribute, word: Term) -> None:
    blanks = _BLANKS_AFTER_IS if test.sign == "is" else _BLANKS
    is_python = word.value == "None" and (test.operator == "!=" or test.sign == "==")
    if is_python or word.text.casefold() in blanks:
        blank = "is not missing" if test.operator == "!=" else "is missing"
        raise MistakeError(
            word.start,
            f'{word.value} could be text or a blank. Write "{word.value}" for the text, or '
            f"{attribute.text} {blank} for a blank.",
        )


def _require_no_column(attribute: Attribute, word: Term, names: Collection[str]) -> None:
    """Refuse `user_id = owner_id`, where the word looks like another column."""
    text = str(word.value)
    is_next_letter = len(attribute.name) == 1 and text == chr(ord(attribute.name) + 1)
    one, other = (_NAME_PARTS.findall(each) or [each] for each in (attribute.name, text))
    ends_alike = len(attribute.name) > 1 and one[-1].lower() == other[-1].lower()
    starts_alike = one[1:] and other[1:] and one[0] == other[0]
    are_cells = re.fullmatch(r"[A-Z](\d+) [A-Z]\1", f"{attribute.name} {text}")
    # As in a != b, price_old != price_new, and a spreadsheet's A2 = B2.
    is_pair = len(attribute.values) == 1 and (is_next_letter or starts_alike or are_cells)
    if text in names or ends_alike or is_pair:
        cause = f"{text} could be text or another column."
        raise MistakeError(word.start, f"{cause} {both_spellings(text)}")


def _require_no_quoted_name(test: Test, attribute: Attribute, text: Term) -> None:
    """Refuse `"Fri/Sat" = Yes`, which would quietly make an attribute called Yes."""
    is_word = next(terms_in(test.subject)).text.isidentifier()
    if is_word and text.text.startswith('"') and test.operator in ("=", "!="):
        raise MistakeError(
            text.start,
            f"Double quotes make a value. If this is the name, write `{text.value}`; if not, write "
            f"{attribute.text} {test.operator} {text.text}.",
        )


def require_no_equation(tests: Sequence[Test], attributes: Mapping[str, Attribute]) -> None:
    """Refuse `f = a and b` and `F = A`, which would test the function for a letter."""
    if not tests or tests[0].sign != "=":
        return
    name, word = tests[0].subject, tests[0].values[0]
    if not isinstance(name, Term) or getattr(attributes.get(str(name.value)), "declared", True):
        return
    if isinstance(word, Arithmetic):
        texts = [each.text for each in terms_in(word)]
        if name.text in texts and all(map(str.isupper, texts)):  # As in A = A + AB.
            raise on_both_sides(name)
    if not (isinstance(word, Term) and word.form == "WORD"):
        return
    variables = [word, *terms_in(*(test.subject for test in tests[1:]))]
    if (
        (tests[1:] or re.fullmatch("[A-Z]{2}", name.text + word.text))
        and all(test.operator == "flag" for test in tests[1:])
        and all(VARIABLE.fullmatch(each.text) for each in variables)
    ):
        raise MistakeError(
            name.start,
            f"This could define {name.text}, or test it for the text {word.text}. For an equation, "
            f"name its arguments, as in {name.text}({word.text}, ...) =. For the text, write "
            f'"{word.text}".',
        )


def on_both_sides(name: Term) -> MistakeError:
    """The mistake to raise for an equation such as `A = A + AB`."""
    return MistakeError(
        name.start,
        f"{name.text} stands on both sides. Write <=> in place of = for an identity, or give the "
        "function another name.",
    )


def require_plain_flags(roots: Iterable[Node], undeclared: Collection[str]) -> None:
    """Refuse an undeclared name that is more likely a constant or algebra, such as T or A·B."""
    for node in nodes_in(roots):
        if isinstance(node, Join):
            for operand in node.operands:
                if isinstance(operand, Test) and operand.operator == "flag":
                    _require_no_truth_value(operand.subject, undeclared)
        elif node.operator == "flag":
            _require_no_algebra(node.subject, undeclared)


def _require_no_truth_value(name: Side, undeclared: Collection[str]) -> None:
    if isinstance(name, Term) and name.text in ("T", "F") and name.text in undeclared:
        truth = "true" if name.text == "T" else "false"
        raise MistakeError(
            name.start,
            f"{name.text} could be a constant or a variable. Write {truth} for the constant, or "
            f"`{name.text}` for the variable.",
        )


def _require_no_algebra(name: Side, undeclared: Collection[str]) -> None:
    if not isinstance(name, Term) or name.form != "WORD" or name.value not in undeclared:
        return
    word = str(name.value)
    if re.fullmatch("[A-Z](?:v[A-Z])+|[p-s](?:v[p-s])+", word):
        meant = word.replace("v", " v ")
    elif re.search("(?i)(?<!l)·|·(?!l)", word):  # Catalan has l·l.
        meant = word.replace("·", " and ").strip()
    elif re.fullmatch(r"\w[\u0304\u0305]\d*|[ĀĒḠĪŌŪȲāēḡīōūȳ]\d*", word):
        meant = "not before the plain letter"
    else:
        return
    raise MistakeError(
        name.start, f"{word} could be a formula or one name. Write {meant}, or `{word}`."
    )


def require_no_hyphens(text: str, sides: Iterable[Side], known: Collection[str]) -> None:
    """Refuse `capital-gain`, which is more often one name than a subtraction."""
    for side in sides:
        written = text[side.start : side.end] if isinstance(side, Arithmetic) else ""
        unknown = _unknown_words(side, known)
        for pair in _HYPHENATED.finditer(written):
            if unknown & {*pair.groups()} and not all(map(VARIABLE.fullmatch, pair.groups())):
                whole = next(_UNSPACED.finditer(written, pair.start()))[0]
                raise _unspaced_mistake(side.start + pair.start(), whole, f"`{whole}` for one name")


def require_spaced_equality(text: str, test: Test, known: Collection[str]) -> None:
    """Refuse `Fri/Sat = Yes` and `x = 0-10`, where one side may be a single name or value."""
    sides = (test.subject, *test.values)
    if test.operator not in ("=", "!=", "in") or all(type(each) is Arithmetic for each in sides):
        return
    names = [each.text for each in terms_in(*sides) if each.can_be_name]
    # y = x-1 is arithmetic, but x = n/a is not.
    are_variables = all(map(VARIABLE.fullmatch, names)) and "".join(names[1:]).lower() != "na"
    for side in sides:
        written = text[side.start : side.end]
        if not (isinstance(side, Arithmetic) and _UNSPACED.fullmatch(written)):
            continue
        is_unknown = _unknown_words(side, known) and not are_variables
        if side is not test.subject and (is_unknown or not has_name(side)):
            raise _unspaced_mistake(side.start, written, f'"{written}" for text')
        if is_unknown and any(each.form != "NUMBER" for each in test.terms):
            raise _unspaced_mistake(side.start, written, f"`{written}` for one name")


def _unknown_words(side: Side, known: Collection[str]) -> set[str]:
    return {each.text for each in terms_in(side) if each.form == "WORD" and each.value not in known}


def _unspaced_mistake(start: int, written: str, role: str) -> MistakeError:
    spaced = re.sub("[-/–]", r" \g<0> ", written)
    return MistakeError(
        start,
        f"{shortened(written)} could be one word or arithmetic. Write {role}, or {spaced} for "
        "the arithmetic.",
    )


def require_one_case(what: str, words: Iterable[Term]) -> None:
    """Refuse `Gold` beside `gold`, unless one of them is always in quotes or backticks."""
    first: dict[str, str] = {}
    for word in words:
        if word.form == "WORD":
            text = str(word.value)
            if (other := first.setdefault(loose(text), text)) != text:
                marks = f"`{text}`" if what == "attributes" else f'"{text}"'
                raise MistakeError(
                    word.start,
                    f"{other} and {text} would be two {what}. If they are one, spell them alike; "
                    f"if not, write {marks}.",
                )


def require_no_misspellings(names: Iterable[Term], known: Iterable[str], remedy: str) -> None:
    """Refuse an undeclared name that looks like a misspelling of a known one."""
    by_initial: dict[str, list[str]] = {}
    for each in known:
        by_initial.setdefault(each[:1].casefold(), []).append(each)
    for name in names:
        written = str(name.value).casefold()
        for each in by_initial.get(written[:1], ()):
            if _is_misspelling(written, each.casefold()):
                raise MistakeError(
                    name.start,
                    f"{name_text(str(name.value))} is not declared. Did you mean "
                    f"{name_text(each)}? {remedy}",
                )


def _is_misspelling(written: str, known: str) -> bool:
    if written == known:
        return True
    if re.findall(r"\d+", written) != re.findall(r"\d+", known):  # As with x1 and x2.
        return False
    if sorted(written) == sorted(known):
        return True
    return bool(difflib.get_close_matches(written, [known], cutoff=0.8 if len(known) > 4 else 0.75))


def require_no_stand_ins(
    names: Sequence[Term], attributes: Mapping[str, Attribute], used: Collection[object]
) -> None:
    """Refuse an undeclared `salary` where the other names are declared, and `income` is unused."""
    declared = [each for each in attributes.values() if each.declared]
    unused = [each for each in declared if each.name not in used]
    for name in names if len(unused) <= len(names) <= len(declared) - len(unused) else ():
        own = attributes[str(name.value)]
        for each in unused:
            if own.kind == ("number" if each.kind == "integer" else each.kind):
                raise MistakeError(
                    name.start,
                    f"{own.text} is not declared, and {each.text} is declared but never used. If "
                    f"they are one, spell them alike; if not, declare {own.text} too.",
                )


def require_no_second_values(
    text: str, tests: Sequence[Test], attributes: Mapping[str, Attribute]
) -> None:
    """Refuse `hue = red or blue` with nothing declared, where the last word looks like a value."""
    for before, test in pairwise(tests):
        if test.operator != "flag" or before.operator not in ("=", "!="):
            continue
        value, word = before.values[0], next(terms_in(test.subject))
        own, flag = attributes.get(before.name or ""), attributes.get(str(word.value))
        if not (own and flag and isinstance(value, Term)) or flag.declared or word.form != "WORD":
            continue
        looks_like_value = own.index_of(word.value) is not None or _are_kin(value, word)
        if looks_like_value and _OR.fullmatch(text, value.end, word.start):
            raise MistakeError(
                word.start,
                f"{word.text} could be a value of {own.text} or an attribute. Write {own.text} in "
                f"{{{value.text}, {word.text}}} for the value, or `{word.text}` for the attribute.",
            )


def _are_kin(value: Term, word: Term) -> bool:
    """Whether two words are codes of one length, as US and CA are, or of one everyday list."""
    one, other = str(value.value), str(word.value)
    if (one + other).isupper() and len(one) == len(other):
        return True
    return any({one.lower(), other.lower()} <= {*each.split()} for each in _EVERYDAY_VALUES)


def require_no_list_in_brackets(text: str, undeclared: Sequence[Term]) -> None:
    """Refuse `fruit = (apple or fig)`, which would be read as a formula of three booleans."""
    names = {name.text for name in undeclared}
    for name in undeclared:
        if (found := _LIST_IN_BRACKETS.match(text, name.end)) and not VARIABLE.fullmatch(name.text):
            words = re.split(r"(?i)\s+or\s+|[\s|]+", found[2])
            if names.issuperset(words):
                raise MistakeError(
                    found.start(2),
                    f"These could be values of {name.text} or attributes. Write {name.text} "
                    f"{'not in' if found[1] else 'in'} {{{', '.join(words)}}} for values, or "
                    f"`{words[0]}` for an attribute.",
                )


def require_forward_bands(roots: Iterable[Node], attributes: Mapping[str, Attribute]) -> None:
    """Refuse `t between 22:00 and 06:00` in any spelling, which would never be true."""
    if all(each.kind != "time" for each in attributes.values()):
        return
    for chain in (node for node in nodes_in(roots) if isinstance(node, Join) and node.chain):
        ends: dict[str, Any] = {
            test.operator[0]: term.value
            for test in chain.operands
            if isinstance(test, Test)
            for term in test.terms
            if term.form == "TIME"
        }
        if len(ends) == 2 and ends[">"] > ends["<"]:
            raise MistakeError(
                chain.start,
                "This range runs backwards. Write the earlier time first or, for one that passes "
                "midnight, its two sides, as in (t >= 22:00 or t <= 06:00).",
            )


def require_no_blank_outcome(outcomes: Sequence[Term]) -> None:
    """Refuse an unquoted `NULL` as an outcome, and `None` if it is the only unquoted word.

    Either would become a class of that name, where the author may have meant no answer.
    """
    words = [each for each in outcomes if each.form == "WORD"]
    is_only_word = len({each.value for each in words}) == 1
    for word in words:
        if word.text.lower() == "null" or (word.text == "None" and is_only_word):
            raise MistakeError(
                word.start,
                f'{word.text} could be text or no answer. Write "{word.text}" for the text. For no '
                "answer, leave out its branch.",
            )


def require_no_loose_values(tests: Sequence[Test], declared: Mapping[str, Attribute]) -> None:
    """Refuse `hue = red or blue`, which would quietly make a boolean called blue."""
    for before, test in pairwise(tests):
        if test.operator == "flag" and isinstance(before.subject, Term):
            attribute, word = declared.get(str(before.subject.value)), next(terms_in(test.subject))
            is_listed = attribute and attribute.index_of(word.value) is not None
            if attribute and is_listed and word.value not in declared:
                value = value_text(word.value)
                raise MistakeError(
                    word.start,
                    f"{value} is a value of {attribute.text}, not an attribute. Did you mean "
                    f"{attribute.text} = {value}?",
                )
