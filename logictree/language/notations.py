"""A normal form as text: in the plain words, in symbols, in Boolean algebra or in LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lark import Token

from logictree.language.algebra import has_plain_word, is_variable
from logictree.language.constants import literal_text
from logictree.language.latex import READ_AS_IT_IS
from logictree.language.parser import parse_saved, with_words_left_open
from logictree.language.terms import QUOTED, read_term
from logictree.model.computed import computed
from logictree.model.condition import Condition, SetCondition, one_of
from logictree.model.expression import Expression, columns_of, with_operands, written_out
from logictree.model.schema import Attribute
from logictree.runtime.errors import ModelError
from logictree.runtime.phrases import Option, Phrase

_SYMBOLS = {"not": "¬", "and": "∧", "or": "∨", "<=": "≤", ">=": "≥", "!=": "≠"}
_LATEX = {
    "not": r"\neg",
    "and": r"\land",
    "or": r"\lor",
    "xor": r"\oplus",
    "implies": r"\to",
    "iff": r"\leftrightarrow",
    "<=": r"\le",
    ">=": r"\ge",
    "!=": r"\ne",
    "in": r"\in",
    "not in": r"\notin",
    "*": r"\times",
    "{": r"\{",
    "}": r"\}",
    "min(": r"\min(",
    "max(": r"\max(",
    **{f"{word}(": rf"\textrm{{{word}}}(" for word in ("abs", "count", "sum")},
    **{word: rf"\textrm{{{word}}}" for word in ("true", "false", "missing")},
    **{words: rf"\textrm{{ {words}}}" for words in ("is missing", "is not missing")},
    **{words: rf"\textrm{{ {words} }}" for words in ("starts with", "ends with", "contains", "if")},
}
_CONSTANTS = {
    "plain": ("false", "true"),
    "symbols": ("⊥", "⊤"),
    "latex": (r"\bot", r"\top"),
    "algebra": ("0", "1"),
}
_TOKEN = re.compile(
    r"""`(?:[^`\\]|\\.)*`|"(?:[^"\\]|\\.)*"|not in(?= \{)|is (?:not )?missing"""
    r"""|(?:(?:starts|ends) with|contains)(?= ")|(?:abs|min|max|count|sum)\(|[-{}(),]|[^\s,{}()]+"""
)
_LATEX_TEXT = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # After the end of a row, these would be read as its options.
    | {"[": "{[}", "*": "{*}"}
)


class NormalForm(NamedTuple):
    """The terms of a DNF or the clauses of a CNF."""

    groups: Sequence[Sequence[Condition]]
    is_cnf: bool


def normal_form(
    terms: Sequence[Sequence[Condition]], names: Sequence[str], is_cnf: bool
) -> NormalForm:
    """The terms of a DNF or, negated, the clauses of a CNF, sorted as a textbook sorts them.

    Variables come in the order of `names`, and terms as the truth table meets them.
    """
    places = {name: at for at, name in enumerate(names)}

    def place(test: Condition) -> int:
        return places.get(test.attribute.name, len(places))

    groups = [sorted(term, key=place) for term in terms]
    groups.sort(key=lambda term: [(place(test), True in test) for test in term])
    return NormalForm([[~test for test in term] for term in groups] if is_cnf else groups, is_cnf)


def form_text(form: NormalForm, notation: str) -> str:
    """The formula in a notation, below any declarations and `let`s that it needs to parse back."""
    if not form.groups or not all(form.groups):
        return _CONSTANTS[notation][bool(form.groups) != form.is_cnf]
    if notation == "algebra":
        return _in_algebra(form)
    inner, outer = ("or", "and") if form.is_cnf else ("and", "or")
    groups = [_joined([_spelling(test, notation) for test in each], inner) for each in form.groups]
    text = _joined(groups, outer)[0]
    attributes = with_operands(test.attribute for group in form.groups for test in group)
    if notation == "latex":
        names = [each.name for each in columns_of(attributes)]
        are_doubtful = len({*map(str.lower, names)}) < len(names) or {"T", "F"} & {*names}
        return latex_formula(text, marks_names=bool(are_doubtful))
    text = _in_symbols(text) if notation == "symbols" else text
    lets = [f"let {each}" for each in attributes if each.expression and not each.is_unnamed]
    operands = columns_of(each for each in attributes if each.expression)
    declared = [
        each
        for each in columns_of(attributes)
        if _would_change_kind(each) or (each in operands and each.kind in ("date", "time"))
    ]

    def below(columns: Sequence[Attribute]) -> str:
        return "\n".join([*(f"attribute {each}" for each in columns), *lets, text])

    # Undeclared, a pair such as user_id = owner_id would stop with a question.
    read = parse_saved(below(declared) + "\n")
    columns = columns_of(attributes)
    needed = columns
    if read and all(each.name in read.schema for each in columns):
        needed = [
            each
            for each in columns
            if each in declared or _needs_declaration(each, read.schema[each.name])
        ]
    return with_words_left_open(below(needed), needed)


def _needs_declaration(own: Attribute, inferred: Attribute) -> bool:
    """Whether an attribute would lose its kind, its blanks or its default if it were undeclared."""
    if own.nullable and not inferred.nullable:
        return True
    if inferred.kind == "category" and own.kind != "category":  # It is only tested for a blank.
        return True
    if own.kind != "category" or own.open or own.default is None:
        return False
    return inferred.kind != "category" or inferred.index_of(own.default) is not None


def require_algebra(attribute: Attribute) -> None:
    """Refuse an attribute that algebra has no way to write."""
    symbols = Option("notation", "symbols")
    if attribute.kind != "boolean" or attribute.nullable or attribute.expression:
        raise ModelError(
            f"Algebra has only variables that are true or false, but the model has {attribute}.",
            Phrase(
                "Use {} or, if its cells are 0 and 1, learn with {}.",
                symbols,
                Option("booleans", True),
            ),
        )
    if not is_variable(attribute.name):
        raise ModelError(
            "A variable of algebra is one letter with optional digits, or a word such as Cin, so "
            f"{attribute.text} cannot be written in it.",
            Phrase("Use {}.", symbols),
        )


def latex_text(text: str) -> str:
    r"""Text with LaTeX's special characters escaped.

    >>> print(latex_text(r"50% & \more"))
    50\% \& \textbackslash{}more
    """
    return " ".join(text.splitlines()).translate(_LATEX_TEXT).replace("--", "-{}-")


def latex_name(name: str) -> str:
    r"""A name in LaTeX's mathematics mode.

    >>> print(latex_name("x12"), latex_name("bill"), latex_name("Fri/Sat"))
    x_{12} \mathit{bill} \textit{Fri/Sat}
    """
    if variable := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{variable[1]}_{{{variable[2]}}}" if variable[2] else name
    return _in_italics(name)


def latex_formula(text: str, *, marks_names: bool = False) -> str:
    r"""Rule text as we write it, in LaTeX. With `marks_names`, a letter too is in `\\mathit`.

    >>> print(latex_formula('not p and hue in {red, "007"}'))
    \neg p \land \mathit{hue} \in \{\textrm{red}, \textrm{"007"}\}
    """
    last, in_list = "", False

    def respelt(token: re.Match[str]) -> str:
        nonlocal last, in_list
        word, is_value = token[0], in_list or last in ("=", "!=")
        last, in_list = word, word == "{" or (in_list and word != "}")
        if word in _LATEX:
            return _LATEX[word]
        if re.fullmatch(r"[-+/<=>(),]|[0-9]+(\.[0-9]+)?", word):
            return word
        if word[0].isdigit():
            return rf"\textrm{{{latex_text(word)}}}"
        form = {"`": "QUOTED_NAME", '"': "TEXT"}.get(word[0], "WORD")
        value = str(read_term(Token(form, word)).value)
        is_in_arithmetic = re.match(r" [-+*/] ", text[token.end() : token.end() + 3])
        if form == "TEXT" or (form == "WORD" and is_value and not is_in_arithmetic):
            if READ_AS_IT_IS.fullmatch(value) or not value.isprintable():
                value = literal_text(value)
            return rf"\textrm{{{latex_text(value)}}}"
        return _in_italics(value) if marks_names or is_value else latex_name(value)

    return _TOKEN.sub(respelt, text)


def _in_italics(name: str) -> str:
    is_word = name.isascii() and name.isidentifier()
    return rf"\{'mathit' if is_word else 'textit'}{{{latex_text(name)}}}"


def _in_symbols(text: str) -> str:
    pieces = _TOKEN.sub(lambda token: _SYMBOLS.get(token[0], token[0]), text)
    return re.sub(rf"({QUOTED})|¬ ", lambda found: found[1] or "¬", pieces)


def _joined(parts: list[tuple[str, str]], connective: str) -> tuple[str, str]:
    """Texts joined by a connective, with brackets round those that have another at their top."""
    if len(parts) == 1:
        return parts[0]
    texts = [text if top in ("", connective) else f"({text})" for text, top in parts]
    return f" {connective} ".join(texts), connective


def _spelling(test: Condition, notation: str) -> tuple[str, str]:
    """A condition's rule text that needs no declaration, and the connective at its top."""
    attribute = test.attribute
    if isinstance(test, SetCondition) and attribute.ranked:
        # `band >= mid` means nothing without a declaration, so the values are listed.
        listed = one_of(replace(attribute, ranked=False), (~test if test.others else test).values)
        test = (~listed if test.others else listed).with_missing(test.missing)
    if notation == "latex" and isinstance(expression := written_out(attribute), Expression):
        test = replace(test, attribute=computed(expression))  # LaTeX has no `let`.
    text, top = test.spelling()
    if notation != "latex" and text in ("T", "F", "not T", "not F"):
        text = f"{text[:-1]}`{text[-1]}`"  # Bare, it could be taken for true or false.
    return text, top


def _would_change_kind(attribute: Attribute) -> bool:
    """Whether an undeclared category would be read as another kind, as `x = 1` is a number."""
    kinds = set(map(type, attribute.values))
    has_null = bool({"null", "NULL"} & {*attribute.values})
    return attribute.kind == "category" and (
        len(kinds) > 1 or (attribute.open and bool(kinds - {str})) or has_null
    )


def _in_algebra(form: NormalForm) -> str:
    groups = [
        [test.attribute.name + ("'" if False in test else "") for test in group]
        for group in form.groups
    ]

    def text(times: str) -> str:
        if not form.is_cnf:
            return " + ".join(map(times.join, groups))
        sums = [" + ".join(group) for group in groups]
        return times.join(f"({each})" if "+" in each and sums[1:] else each for each in sums)

    # Side by side, letters could spell a word such as `or`, or one variable such as Cin.
    needs_dots = has_plain_word(text("")) or re.search("[A-Z]_?[a-z]{2}", text(""))
    return text("·" if needs_dots else "")
