"""`fruit = apple or banana`, in which the last word could be a second value or a boolean."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from logictree.language.mistakes import MistakeError
from logictree.language.syntax import Join, Node, Test, nodes_in, terms_in, tests_in
from logictree.language.terms import VARIABLE, Term
from logictree.model.schema import Attribute

_PLAINLY_A_NAME = re.compile(r"(?:is|has|can)[_A-Z]|.*\.")
_EQUALITY = re.compile(r"(?i)\s*(?:=+|!==?|<>|≠|is(?:\s+not)?)\s*")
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


class SecondValueError(MistakeError):
    """The question about the first such word. `words` holds all that are in doubt."""

    def __init__(self, message: str, words: list[Term]) -> None:
        super().__init__(words[0].start, message)
        self.words = words

    def with_backticks(self, text: str) -> str:
        """The text with each of the words marked as a name, which is how it was once read."""
        pieces, end = [], 0
        for word in dict.fromkeys(self.words):
            pieces += [text[end : word.start], f"`{word.value}`"]
            end = word.end
        return "".join([*pieces, text[end:]])


class _Doubt(NamedTuple):
    """Words that could be booleans, or could follow `values` in a list of the subject's values."""

    subject: Term
    is_negated: bool
    values: list[Term]
    words: list[Term]


def require_no_second_values(
    text: str, roots: Sequence[Node], attributes: Mapping[str, Attribute]
) -> None:
    """Refuse such a word, unless it is declared or the text uses it as a name elsewhere too."""
    doubts: list[_Doubt] = []
    for node in nodes_in(roots):
        if isinstance(node, Join) and node.connective == "or":
            doubts += _after_comparisons(node, attributes)
        elif isinstance(node, Join) and node.connective in ("iff", "xor"):
            doubts += _in_brackets(text, node, attributes)
    if not doubts:
        return
    other_uses = Counter(
        term.value
        for test in tests_in(roots)
        for term in terms_in(test.subject, *test.values)
        if term is test.subject or term.form == "QUOTED_NAME"
    )
    other_uses.subtract(word.value for doubt in doubts for word in doubt.words)
    doubts = [doubt for doubt in doubts if other_uses[doubt.words[0].value] <= 0]
    doubts.sort(key=lambda doubt: doubt.words[0].start)
    if doubts:
        subject, is_negated, values, words = doubts[0]
        values = [*values, *takewhile(lambda word: other_uses[word.value] <= 0, words)]
        raise SecondValueError(
            f"{words[0].text} could be a value of {subject.text} or an attribute. Write "
            f"{subject.text} {'not in' if is_negated else 'in'} "
            f"{{{', '.join(value.text for value in values)}}} for the value, or `{words[0].text}` "
            "for the attribute.",
            [doubt.words[0] for doubt in doubts],
        )


def _after_comparisons(join: Join, attributes: Mapping[str, Attribute]) -> Iterator[_Doubt]:
    """Each `fruit = apple` among the operands of an `or` that has such words after it."""
    for at, test in enumerate(join.operands, 1):
        while isinstance(test, Join) and test.connective in ("and", "not") and _is_open(test):
            test = test.operands[-1]
        if not isinstance(test, Test) or test.is_bracketed or test.operator not in ("=", "!="):
            continue
        subject, value, words = test.subject, test.values[0], _words_from(join, at, attributes)
        if not (words and isinstance(subject, Term) and isinstance(value, Term)):
            continue
        attribute = attributes.get(str(subject.value))
        if attribute and _could_both_be_values(attribute, value, words[0]):
            yield _Doubt(subject, test.operator == "!=", [value], words)


def _in_brackets(text: str, join: Join, attributes: Mapping[str, Attribute]) -> Iterator[_Doubt]:
    """`fruit = (apple or banana)`, if that is the text of an `iff` or an `xor` of booleans."""
    names, options = _words_from(join, 0, attributes), join.operands[1]
    if not (names and isinstance(options, Join) and options.connective == "or"):
        return
    subject, words = names[0], _words_from(options, 0, attributes)
    is_logic = VARIABLE.fullmatch(subject.text)  # As in p = (q or r).
    if words[1:] and not is_logic and _EQUALITY.fullmatch(text, subject.end, options.start):
        yield _Doubt(subject, join.connective == "xor", [], words)


def _is_open(join: Join) -> bool:
    """Whether a connective's operands stand in the text with no bracket around them."""
    return bool(join.operands) and not join.is_bracketed


def _words_from(join: Join, first: int, attributes: Mapping[str, Attribute]) -> list[Term]:
    """The undeclared bare words that follow each other from one operand of a connective on."""
    words = []
    for at in range(first, len(join.operands)):
        operand = node = join.operands[at]
        if isinstance(node, Join) and node.connective == "and" and _is_open(node):
            node = node.operands[0]
        if not isinstance(node, Test) or node.operator != "flag" or node.is_bracketed:
            break
        word = next(terms_in(node.subject))
        attribute = attributes.get(str(word.value))
        if word.form != "WORD" or not attribute or attribute.declared:
            break
        words.append(word)
        if node is not operand:
            break
    return words


def _could_both_be_values(attribute: Attribute, value: Term, word: Term) -> bool:
    """Whether an attribute that is compared with a value could be compared with the word too.

    A closed list of values, or quotes that the value does not need, show that the word is a name.
    It is then in doubt only if the two are codes of one length, or are in one everyday list.
    """
    one, other = str(value.value), str(word.value)
    if value.form not in ("WORD", "TEXT") or _PLAINLY_A_NAME.match(other):
        return False
    if attribute.open and (value.form == "WORD" or not one.isidentifier()):
        return True
    if (one + other).isupper() and len(one) == len(other):
        return True
    return any({one.lower(), other.lower()} <= {*each.split()} for each in _EVERYDAY_VALUES)
