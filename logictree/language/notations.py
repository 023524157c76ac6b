"""A normal form as text: in the plain words, in symbols, in Boolean algebra or in LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from logictree.language.algebra import has_plain_word, is_variable
from logictree.model.condition import Condition, SetCondition, one_of
from logictree.model.schema import Attribute
from logictree.model.values import name_text, value_text
from logictree.runtime.errors import ModelError

_SIGNS = {
    "plain": {},
    "symbols": {"not": "¬", "and": "∧", "or": "∨", "<=": "≤", ">=": "≥", "!=": "≠"},
    "latex": {
        "not": r"\neg",
        "and": r"\land",
        "or": r"\lor",
        "<=": r"\le",
        ">=": r"\ge",
        "!=": r"\ne",
        "in": r"\in",
        "not in": r"\notin",
        "{": r"\{",
        "}": r"\}",
        **{words: rf"\textrm{{ {words}}}" for words in ("is missing", "is not missing")},
    },
}
_CONSTANTS = {
    "plain": ("false", "true"),
    "symbols": ("⊥", "⊤"),
    "latex": (r"\bot", r"\top"),
    "algebra": ("0", "1"),
}
_TOKEN = re.compile(
    r"""`(?:[^`\\]|\\.)*`|"(?:[^"\\]|\\.)*"|not in(?= )|is (?:not )?missing|[{}]|[^\s,{}]+"""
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


def form_text(form: NormalForm, notation: str) -> str:
    """One line that parses back, below a declaration of any attribute that its tests disguise."""
    if not form.groups or not all(form.groups):
        return _CONSTANTS[notation][bool(form.groups) != form.is_cnf]
    if notation == "algebra":
        return _algebra(form)
    inner, outer = ("or", "and") if form.is_cnf else ("and", "or")
    groups = [
        _joined([_spelt(test, notation) for test in group], inner, notation)
        for group in form.groups
    ]
    attributes = dict.fromkeys(test.attribute for group in form.groups for test in group)
    disguised = filter(_needs_declaring, attributes) if notation != "latex" else ()
    lines = [f"attribute {attribute}" for attribute in disguised]
    return "\n".join([*lines, _joined(groups, outer, notation)[0]])


def require_algebra(attribute: Attribute) -> None:
    """Refuse an attribute that algebra has no way to write."""
    name = name_text(attribute.name)
    if attribute.kind != "boolean" or attribute.nullable:
        raise ModelError(
            f"Algebra has only variables that are true or false, but the model has {attribute}. "
            "Use the notation symbols or, if its cells are 0 and 1, learn with --booleans."
        )
    if not is_variable(attribute.name):
        raise ModelError(
            f"A variable of algebra is one letter with optional digits, so {name} cannot be "
            "written in it. Use the notation symbols."
        )


def latex_text(text: str) -> str:
    r"""Text that LaTeX sets as it is.

    >>> print(latex_text(r"50% & \more"))
    50\% \& \textbackslash{}more
    """
    return " ".join(text.splitlines()).translate(_LATEX_TEXT).replace("--", "-{}-")


def latex_name(name: str) -> str:
    r"""A name in mathematics.

    >>> print(latex_name("x12"), latex_name("bill"), latex_name("Fri/Sat"))
    x_{12} \mathit{bill} \textit{Fri/Sat}
    """
    if variable := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return variable[1] + f"_{{{variable[2]}}}" * bool(variable[2])
    is_word = name.isascii() and name.isidentifier()
    return rf"\{'mathit' if is_word else 'textit'}{{{latex_text(name)}}}"


def _joined(parts: list[tuple[str, str]], connective: str, notation: str) -> tuple[str, str]:
    """Texts, each with the connective at its top, joined with every change of it in brackets."""
    if len(parts) == 1:
        return parts[0]
    texts = (text if top in ("", connective) else f"({text})" for text, top in parts)
    return f" {_SIGNS[notation].get(connective, connective)} ".join(texts), connective


def _spelt(test: Condition, notation: str) -> tuple[str, str]:
    """A condition's rule text in a notation's signs, and the connective at its top."""
    attribute, signs = test.attribute, _SIGNS[notation]
    if isinstance(test, SetCondition) and attribute.ranked:
        # `band >= mid` means nothing without a declaration, so the values are listed.
        listed = one_of(replace(attribute, ranked=False), (~test if test.others else test).values)
        test = (~listed if test.others else listed).with_missing(test.missing)
    text, top = test.spelling()
    words = {}
    if notation == "latex":
        words = {value_text(each): each for each in attribute.values if isinstance(each, str)}

    def respelt(token: re.Match[str]) -> str:
        word = token[0]
        if word in signs or notation != "latex":
            return signs.get(word, word)
        is_value = text[: token.start()].endswith(("= ", "{", ", ")) and not attribute.is_ordered
        if word == name_text(attribute.name) and not is_value:
            return latex_name(attribute.name)
        is_math = re.fullmatch(r"[<=>]|-?[0-9]+(\.[0-9]+)?", word)
        return word if is_math else rf"\textrm{{{latex_text(words.get(word, word))}}}"

    return _TOKEN.sub(respelt, text).replace("¬ ", "¬", text.startswith("not ")), top


def _needs_declaring(attribute: Attribute) -> bool:
    """Whether tests on its values would show it as another kind, as `x = 1` shows a number."""
    kinds = set(map(type, attribute.values))
    return attribute.kind == "category" and (
        len(kinds) > 1 or (attribute.open and bool(kinds - {str}))
    )


def _algebra(form: NormalForm) -> str:
    groups = [
        [test.attribute.name + "'" * (False in test) for test in group] for group in form.groups
    ]

    def text(times: str) -> str:
        if not form.is_cnf:
            return " + ".join(map(times.join, groups))
        sums = [" + ".join(group) for group in groups]
        return times.join(f"({each})" if "+" in each and sums[1:] else each for each in sums)

    return text("·" if has_plain_word(text("")) else "")
