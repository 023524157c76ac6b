"""A quick way through runs such as `x <= 2.5 and not member and `, which fill a tree's rules.

The grammar takes such a run as one token, PLAIN_TESTS. Those rules repeat a test for every leaf
below it, so each distinct test is read once, and its node stands in all of its places.
"""

import re
from collections.abc import Callable, Iterator

from lark import Token

from logictree.language.formula_builder import as_formula, chain_of
from logictree.language.syntax import Join, Node, Test
from logictree.language.terms import Term
from logictree.model.values import Value

# Each group is named as the grammar names that terminal.
_PIECE = re.compile(
    r'(?P<NUMBER>-?[0-9][0-9.]*)|(?P<COMPARATOR>[<>!]?=|[<>])|(?P<TEXT>".*?")|(?P<QUOTED_NAME>`.*?`)'
    r"|(?P<NOT>not\b)|(?P<IN>in\b)|(?P<_AND>and\b)|(?P<WORD>\w+)"
    r"|(?P<OPEN>\{)|(?P<COMMA>,)|(?P<CLOSE>\})"
)
_VALUE_OF: dict[str, Callable[[str], Value]] = {
    "WORD": str,
    "NUMBER": lambda text: float(text) if "." in text else int(text),
    "TEXT": lambda text: text[1:-1],
    "QUOTED_NAME": lambda text: text[1:-1],
}


def tokens_in(run: Token) -> Iterator[Token]:
    """The tokens that the lexer would give if it did not take the run whole."""
    offset = run.start_pos or 0
    for piece in _PIECE.finditer(run):
        start, end = offset + piece.start(), offset + piece.end()
        yield Token(str(piece.lastgroup), piece[0], start, run.line, end_pos=end)


def nodes_of(run: Token, known: dict[str, Node]) -> Iterator[Node]:
    """The node of each test in a run. `known` holds those of earlier runs, by their text."""
    start = run.start_pos or 0
    for text in run.split(" and ")[:-1]:
        if text not in known:
            known[text] = _node(text, start)
        yield known[text]
        start += len(text) + len(" and ")


def _node(text: str, offset: int) -> Node:
    """The node of one test. The grammar has seen to it that no number or quote needs checking."""
    terms: list[Term] = []
    signs: list[str] = []
    for piece in _PIECE.finditer(text):
        form, written = piece.lastgroup, piece[0]
        if form in _VALUE_OF:
            start, end = piece.span()
            terms.append(
                Term(_VALUE_OF[form](written), form, offset + start, offset + end, written)
            )
        elif form in ("COMPARATOR", "NOT", "IN"):
            signs.append(written)
    subject, *values = terms
    if not values:
        node = as_formula(subject)
    elif "in" in signs:
        node = Test(offset, subject, "in", tuple(values))
    elif len(signs) == 2:
        node = chain_of(terms, signs)
    else:
        node = Test(offset, subject, signs[0], tuple(values), signs[0])
    return Join(offset, "not", [node]) if "not" in signs else node
