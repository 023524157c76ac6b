"""Boolean algebra, as in `F = A'B + A·C`, and other equations, read into rule text's syntax."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedInput, v_args

from logictree.language.diagnostics.doubts import on_both_sides, require_plain_flags
from logictree.language.formula_builder import FormulaBuilder, start_of
from logictree.language.grammar import grammar_text, read_syntax
from logictree.language.mistakes import MistakeError
from logictree.language.syntax import Join, Node, Test, tests_in
from logictree.language.terms import PLAIN_DIGITS, VARIABLE, Term, character_name

MAX_ARGUMENTS = 30
"""Of a function whose minterms are listed."""

_BARS = re.compile("[\u0304\u0305]+")
_COMMENT = re.compile("#.*")
_WORD = re.compile(
    r"#.*|\b((?i:and|or|not|xor|nand|nor|xnor|iff?|then|else|true|false|is|in|abs|min|max|let))\b"
    r"|(?<=[\w)'’′])\s+([vV])(?=\s+[\w(\[~¬!‾])|(?<=[A-Z)])(v)(?=[A-Z(~¬])"
)
_LONG_BAR = re.compile(r"[\u0304\u0305][^\W\d][\u0304\u0305]")
_NAMING = re.compile(r"(?:\s|#.*)*+([^\W\d]\w*)\s*+(\([\w\s,]*\))?\s*+:?=(?![=<>])")
_LISTING = re.compile(r"[Σ∑Π∏]|=\s*(?i:sum|sigma|prod|product|pi|π)?\s*_?[mM]?\s*\(\s*\d+\s*,")
_OWN_SIGNS = re.compile(r"['’′ʹ·⋅∙‾\u0304\u0305]|\b[A-Z]\d*\.[A-Z]\b")
_SHARED_SIGNS = re.compile(r"[+*×]|\w\s*\(|\)\s*[\w(]")
_VALUE_FIRST = re.compile(r"(?i)\s*(?!not\b)\w+\s*(?:$|or\b|and\b|[|&])")
_ONE_WORD = re.compile(r"\s*(?=\S*[a-z])[\w'’.·\u0304]+\s*")  # As in name = O'Brien.
_BUILT_IN = re.compile(r"(?i)not|if|and|x?or|abs|min|max|least|greatest|count|sum|is(?:null|blank)")
_ARROW = re.compile(r"<?[-=]{1,2}>")
_UNJOINED_LINES = re.compile(r"[\w'’′][^\S\n]*+\n\s*+(?=[\w(~¬])|\)[^\S\n]*+\n\s*+(?=\w)")
_EQUALS = re.compile(r"(?<![<=])=(?![=>])")
_FOREIGN = re.compile(r"""["`<>,:\-/]|\b[0-9][0-9.]*[0-9]|(?:^|=)\s*['‘]""")
_IDENTITY = re.compile(r"[A-Z01\s()*]*\+[A-Z01\s()*+]*=[A-Z01\s()*+]+")  # As in A + AB = A.
_LONG_VARIABLE = re.compile(r"[A-Z]_?[a-z]{2,}")


class Equation(NamedTuple):
    """A function's name, if it is given; its variables in order; and where it is true."""

    name: str | None
    variables: list[str]
    formula: Node
    dont_care: Node | None = None


class _Listing(NamedTuple):
    sign: Token
    numbers: list[Token]
    dont_cares: list[Token]


def is_plainly_algebra(text: str) -> bool:
    """Whether text has a sign that only algebra uses, or is an equation such as F = A + B."""
    if has_plain_word(text):  # This ends the matter at once for a long file of rules.
        return False
    text = _without_comments(text)
    naming = _NAMING.match(text)
    if _LISTING.search(text[:1000]) and (naming or text.lstrip()[0] in "Σ∑Π∏"):
        return bool(re.search(r"\([\d\s,]*\)", text))
    side = text[naming.end() :] if naming else text
    if naming and not (naming[2] or VARIABLE.fullmatch(naming[1])) and _ONE_WORD.fullmatch(side):
        return False
    words = re.findall(r"[^\W\d]\w*", side)
    is_equation = naming and (naming[2] or (words[1:] and _has_algebra_names(naming[1], words)))
    has_signs = is_equation or _OWN_SIGNS.search(text) or _IDENTITY.fullmatch(text)
    return bool(has_signs) and _has_only_variables(side)


def could_be_algebra(text: str) -> bool:
    """Whether text that failed as rule text has algebra's signs, and only short variables."""
    text = _without_comments(text)
    naming = _NAMING.match(text)
    side = text[naming.end() :] if naming else text
    is_call = re.search(r"\w\(\s*\w+\s*\)", side)  # P(x) is a predicate.
    return bool(_SHARED_SIGNS.search(side)) and not is_call and _has_only_variables(side)


def _without_comments(text: str) -> str:
    return unicodedata.normalize("NFD", _COMMENT.sub("", text))


def _has_algebra_names(name: str, variables: Sequence[str]) -> bool:
    """Whether an equation's names look like algebra's, as in F = A + Cin or F = AB + CD."""
    if not (variables and all(each[0].isupper() for each in (name, *variables))):
        return False
    are_products = len(variables) > 1 and all(map(str.isupper, variables))
    return any(map(VARIABLE.fullmatch, variables)) or (are_products and len(name) == 1)


def _has_only_variables(text: str) -> bool:
    """Whether each run of letters is likely a product of variables, such as ABC, and no word."""
    if _FOREIGN.search(_ARROW.sub(" ", text)) or has_plain_word(text):
        return False
    runs = re.findall(r"[^\W\d_₀-₉]+", _LONG_VARIABLE.sub(" ", text))
    # CBA is a product too, where its letters also stand alone or in pairs.
    letters = {letter for run in runs if len(run) <= 2 for letter in run}
    return all(
        _is_short_or_alphabetical(run) or len(letters & set(run)) == len(run) for run in runs
    )


def _is_short_or_alphabetical(run: str) -> bool:
    is_short = run.isupper() or len(run) <= 4
    return len(run) <= 2 or (is_short and list(run) == sorted(set(run)))


def read_equation(text: str) -> Equation:
    """The equation of algebra, or the bare expression, that the text holds."""
    for word in _WORD.finditer(text):
        if word.lastindex:
            raise MistakeError(
                word.start(word.lastindex),
                f"In algebra each letter is a variable, so '{word[word.lastindex]}' would be a "
                "product. Write AB for and, A + B for or and A' for not, or use words throughout.",
            )
    try:
        naming, formula = _lark().parse(text)
    except UnexpectedInput as error:
        raise _syntax_mistake(text, error) from None
    if bar := _LONG_BAR.search(unicodedata.normalize("NFD", text)):
        raise MistakeError(
            min(bar.start(), len(text) - 1),
            "This could be one bar over a product, or a bar on each letter. Write (AB)' or A'B'.",
        )
    uncommented = _COMMENT.sub(lambda comment: " " * len(comment[0]), text)
    if naming and (second := _EQUALS.search(uncommented, naming.end_pos)):
        raise MistakeError(
            second.start(),
            "A model is one equation. Give each function a text of its own, and compare two forms "
            "of one with diff.",
        )
    if isinstance(formula, _Listing):
        return _equation_of_listing(naming or "", formula)
    if gap := _UNJOINED_LINES.search(uncommented):
        raise MistakeError(
            gap.end(), "This line could be a second formula or a factor. Join it with · or +."
        )
    return _checked_equation(naming or "", formula)


def read_plain_equation(text: str) -> Equation | None:
    """The equation in text such as `F = A and B` or `f(p, q) = p -> q`, or None if it is none.

    With no arguments listed, every name must be capitalised, and text that may compare, such as
    `Grade = A`, is no equation. With them, a syntax error is raised.
    """
    if not (naming := _NAMING.match(text)):
        return None
    name, arguments, side = naming[1], naming[2], text[naming.end() :]
    if not (name[0].isupper() or arguments) or (arguments and _BUILT_IN.fullmatch(name)):
        return None
    try:
        formula = read_syntax(" " * naming.end() + side, "claim")
    except MistakeError:
        if arguments:
            raise
        return None
    tests = tests_in([formula])
    if any(each.operator != "flag" for each in tests):
        return None
    # `Grade = A or B` may compare, but in `Sum = A xor B` what follows the = is a formula.
    may_compare = not VARIABLE.fullmatch(name) and _VALUE_FIRST.match(side)
    is_of_capitals = _has_algebra_names(name, [str(each.name) for each in tests])
    if not arguments and (may_compare or not is_of_capitals or isinstance(formula, Test)):
        return None
    if not arguments:
        require_plain_flags([formula], {str(each.name) for each in tests})
    return _checked_equation(naming[0], formula)


def _checked_equation(naming: str, formula: Node) -> Equation:
    name, arguments = _name_and_arguments(naming)
    used = [test.subject for test in tests_in([formula]) if isinstance(test.subject, Term)]
    for term in used:
        if term.value == name:
            raise on_both_sides(term)
        if arguments and term.value not in arguments:
            raise MistakeError(term.start, f"{term.value} is not an argument of {name}.")
    if arguments and not used and not VARIABLE.fullmatch(str(name)):  # As in length(x) = 0.
        raise MistakeError(0, f"There is no function {name}. Compute it as a column.")
    names = sorted({str(term.value) for term in used}, key=_alphabetical_key)
    return Equation(name, arguments or names, formula)


def _name_and_arguments(naming: str) -> tuple[str | None, list[str]]:
    words = re.findall(r"\w+", _COMMENT.sub("", naming).translate(PLAIN_DIGITS))
    if len(set(words)) < len(words):
        raise MistakeError(0, "A function and its arguments each need a name of their own.")
    return (words[0], words[1:]) if words else (None, [])


def _equation_of_listing(naming: str, listing: _Listing) -> Equation:
    """The function with those minterms or maxterms. The first argument is the highest bit."""
    name, arguments = _name_and_arguments(naming)
    start = start_of(listing.sign)
    if not 0 < len(arguments) <= MAX_ARGUMENTS:
        raise MistakeError(
            start,
            f"The numbers alone do not say how many variables there are. Name them first, at most "
            f"{MAX_ARGUMENTS}, as in F(A, B, C) = Σm(1, 3).",
        )
    rows, listed = 2 ** len(arguments), set(map(int, listing.numbers))
    for number in (*listing.numbers, *listing.dont_cares):
        if int(number) >= rows:
            cause = f"With {len(arguments)} variables, the rows are numbered 0 to {rows - 1}."
            raise MistakeError(start_of(number), cause)
    for number in listing.dont_cares:
        if int(number) in listed:
            raise MistakeError(start_of(number), f"{number} is a don't-care and a term too.")
    ones = [_variable_test(each, listing.sign) for each in arguments]
    literals = [(Join(start, "not", [one]), one) for one in ones]

    def row(number: Token) -> Node:
        bits = map(int, format(int(number), f"0{len(arguments)}b"))
        return Join(start, "and", [pair[bit] for pair, bit in zip(literals, bits, strict=True)])

    def any_row(numbers: Sequence[Token]) -> Node:
        return Join(start, "or", list(map(row, numbers)))

    formula = any_row(listing.numbers)
    if re.match("(?i:[Π∏πp])|M", listing.sign):
        formula.is_bracketed = True
        formula = Join(start, "not", [formula])
    return Equation(
        name, arguments, formula, any_row(listing.dont_cares) if listing.dont_cares else None
    )


def is_variable(name: str) -> bool:
    """Whether a name, written in algebra, reads back as itself."""
    is_plain = unicodedata.is_normalized("NFD", name) and name.translate(PLAIN_DIGITS) == name
    pattern = rf"(?:{_LONG_VARIABLE.pattern}|[^\W\d_ʹ])(_?[0-9])*"
    return is_plain and re.fullmatch(pattern, name) is not None and not has_plain_word(name)


def has_plain_word(text: str) -> bool:
    """Whether letters side by side spell a word such as `or`, which algebra refuses."""
    return any(word.lastindex for word in _WORD.finditer(text))


def _alphabetical_key(name: str) -> tuple[str, int, str]:
    return name[0], len(name), name


def _variable_test(name: str, token: Token) -> Test:
    start = start_of(token)
    return Test(start, Term(name, "WORD", start, token.end_pos or 0, name), "flag")


def _syntax_mistake(text: str, error: UnexpectedInput) -> MistakeError:
    if getattr(getattr(error, "token", None), "type", None) == "$END":
        wanted = "a )" if text.count("(") > text.count(")") else "a variable"
        return MistakeError(len(text.rstrip()), f"Expected {wanted}, but the text ends here.")
    place = error.pos_in_stream or 0
    return MistakeError(
        place,
        f"{character_name(text[place])} cannot stand here. Algebra has variables such as A, x1 and "
        "Cin, 0 and 1, brackets, and the signs ' · ⊕ +.",
    )


@v_args(inline=True)
class _Builder(FormulaBuilder):
    """The callbacks of algebra's own rules. Its connectives are named as rule text's are."""

    def equation(self, naming: Token | None, formula: Node) -> tuple[Token | None, Node]:
        return naming, formula

    def listing(self, naming: Token | None, sign: Token, numbers: list[Token], *rest: Any) -> Any:
        return naming, _Listing(sign, numbers, rest[-1] if rest else [])

    def numbers(self, _bracket: Token, *numbers: Token) -> list[Token]:
        return list(numbers)

    def group(self, _bracket: Token, formula: Node) -> Node:
        formula.is_bracketed = isinstance(formula, Join)
        return formula

    def variable(self, token: Token) -> Node:
        written = unicodedata.normalize("NFD", token).translate(PLAIN_DIGITS)
        test = _variable_test(unicodedata.normalize("NFC", _BARS.sub("", written)), token)
        # One bar may run over a letter and its digits, and a second bar undoes the first.
        bars = max(map(len, _BARS.findall(written)), default=0)
        return Join(test.start, "not", [test]) if bars % 2 else test

    def bit(self, bit: Token) -> Node:
        return Join(start_of(bit), "and" if bit == "1" else "or", [])


@cache
def _lark() -> Any:
    return Lark(grammar_text("algebra"), parser="lalr", start="equation", transformer=_Builder())
