"""Boolean algebra, as in `F = A'B + A·C`, read into the same syntax as rule text."""

import re
import unicodedata
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from logictree.language.diagnostics.mistakes import MistakeError
from logictree.language.grammar import grammar_text
from logictree.language.syntax import Join, Node, Test, tests_in
from logictree.language.terms import PLAIN_DIGITS, Term, character_name
from logictree.runtime.errors import note

_BARS = re.compile("[\u0304\u0305]+")
_WORD = re.compile(r"#.*|\b(and|or|not|xor|nand|nor|xnor|true|false|if|then|else)\b", re.IGNORECASE)
_LONG_BAR = re.compile(r"[\u0304\u0305][^\W\d][\u0304\u0305]")


class Equation(NamedTuple):
    """A function's name, if it is given; its variables in order; and its formula."""

    name: str | None
    variables: list[Test]
    formula: Node


def read_equation(text: str) -> Equation:
    """The equation, or the bare expression, that the text holds."""
    for word in _WORD.finditer(text):
        if word[1]:
            raise MistakeError(
                word.start(),
                f"In algebra each letter is a variable, so '{word[1]}' would be a product. Write "
                "AB for and, A + B for or and A' for not, or use the plain notation.",
            )
    try:
        naming, formula = _lark().parse(text)
    except UnexpectedInput as error:
        raise _mistake(text, error) from None
    if _LONG_BAR.search(unicodedata.normalize("NFD", text)):
        note("Each overbar is read as not on its own letter. For one bar over AB, write (AB)'.")
    name, *arguments = re.findall(r"\w+", naming.translate(PLAIN_DIGITS)) if naming else [None]
    used = sorted(tests_in([formula]), key=lambda test: _natural(str(test.name.value)))
    for test in used:
        if test.name.value == name or (arguments and test.name.value not in arguments):
            raise MistakeError(test.start, f"{test.name.value} is not an argument of {name}.")
    return Equation(name, [_flag(str(each), naming) for each in arguments] or used, formula)


def is_variable(name: str) -> bool:
    """Whether a name, written in algebra, reads back as itself."""
    is_plain = unicodedata.is_normalized("NFD", name) and name.translate(PLAIN_DIGITS) == name
    return is_plain and re.fullmatch(r"[^\W\d_ʹ](_?[0-9])*", name) is not None


def has_plain_word(text: str) -> bool:
    """Whether letters side by side spell a word such as `or`, which algebra refuses."""
    return any(word[1] for word in _WORD.finditer(text))


def _natural(name: str) -> tuple[str, int, str]:
    return name[0], len(name), name


def _flag(name: str, token: Token) -> Test:
    start = token.start_pos or 0
    return Test(start, Term(name, "WORD", start, token.end_pos or 0), "flag")


def _mistake(text: str, error: UnexpectedInput) -> MistakeError:
    if getattr(getattr(error, "token", None), "type", None) == "$END":
        wanted = "a )" if text.count("(") > text.count(")") else "a variable"
        return MistakeError(len(text.rstrip()), f"Expected {wanted}, but the text ends here.")
    place = error.pos_in_stream or 0
    return MistakeError(
        place,
        f"{character_name(text[place])} cannot stand here. Algebra has one-letter variables with "
        "optional digits, 0 and 1, brackets, and the signs ' · ⊕ +.",
    )


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def equation(self, naming: Token | None, formula: Node) -> tuple[Token | None, Node]:
        return naming, formula

    def sum(self, *operands: Node) -> Node:
        return Join(operands[0].start, "or", list(operands))

    def exclusion(self, *operands: Node) -> Node:
        return Join(operands[0].start, "xor", list(operands))

    def product(self, *operands: Node) -> Node:
        return Join(operands[0].start, "and", list(operands))

    def negation(self, _sign: Token, operand: Node) -> Node:
        return Join(operand.start, "not", [operand])

    def complement(self, operand: Node, _prime: Token) -> Node:
        return Join(operand.start, "not", [operand])

    def bracketed(self, _bracket: Token, formula: Node) -> Node:
        return formula

    def variable(self, token: Token) -> Node:
        written = unicodedata.normalize("NFD", token).translate(PLAIN_DIGITS)
        test = _flag(unicodedata.normalize("NFC", _BARS.sub("", written)), token)
        # One bar may run over a letter and its digits, and a second bar undoes the first.
        bars = max(map(len, _BARS.findall(written)), default=0)
        return Join(test.start, "not", [test]) if bars % 2 else test

    def constant(self, bit: Token) -> Node:
        return Join(bit.start_pos or 0, "and" if bit == "1" else "or", [])


@cache
def _lark() -> Any:
    return Lark(grammar_text("algebra"), parser="lalr", start="equation", transformer=_Builder())
