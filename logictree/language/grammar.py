"""Running the grammar over text."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedInput

from logictree.language.constants import Constants
from logictree.language.diagnostics.diagnosis import diagnosis
from logictree.language.syntax import Builder, Node
from logictree.language.terms import note_plain_spaces
from logictree.model.values import Value

_CONJUNCT = re.compile(r" ?(\S++(?: \S++){0,400}?) and(?= )")


def grammar_text(name: str) -> str:
    """The text of a lark grammar. A wheel has it beside this file, and a checkout in grammar/."""
    beside = Path(__file__).with_name(f"{name}.lark")
    path = beside if beside.is_file() else beside.parents[2] / "grammar" / beside.name
    return path.read_text(encoding="utf-8")


@cache
def _lark() -> Lark:
    grammar = grammar_text("rules")
    return Lark(grammar, parser="lalr", start=["rule_file", "claim"], transformer=Builder())


def read_syntax(text: str, start: str, constants: Mapping[str, Value] | None = None) -> Any:
    """What `Builder` makes of text whose lines all end in a line feed."""
    parser: Any = _lark().parse_interactive(text, start)
    state, lexer = parser.parser_state, parser.lexer_thread
    known: dict[str, Node] = {}
    quoted: list[str] = []
    last = None
    try:
        tokens = lexer.lex(state)
        if constants or "let" in text.lower():
            tokens = map(Constants(constants or {}).substituted, tokens)
        for token in tokens:
            state.feed_token(token)
            last = token
            if token.type == "_AND":
                end = _take_repeats(text, token, state.value_stack[-2], known)
                if end > token.end_pos:
                    lexer.state.line_ctr.feed(text[token.end_pos : end])
            elif token.type in ("TEXT", "QUOTED_NAME") and not token.isascii():
                quoted.append(token)
        syntax = state.feed_token(Token("$END", ""), True)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", None) == "$END"
        place = len(text) if ended else error.pos_in_stream or 0
        raise diagnosis(text, place, parser.accepts(), last, state.value_stack) from None
    note_plain_spaces(quoted)
    return syntax


def _take_repeats(text: str, joint: Token, conjuncts: list[Node], known: dict[str, Node]) -> int:
    """Add the conjuncts after an `and` that were parsed before, and say where they end.

    A tree's rules repeat each test once for every leaf below it. After each repeat comes another
    `and`, so the parser is left in the state that it would have reached token by token.
    """
    end = joint.end_pos or 0
    if not text.endswith(" and ", 0, end + 1):  # Only this spelling stops `_CONJUNCT` soon.
        return end
    newest = _CONJUNCT.match(text, conjuncts[-1].start, end + 1)
    if newest and newest.end() == end:
        known.setdefault(newest[1], conjuncts[-1])
    while (ahead := _CONJUNCT.match(text, end)) and (repeat := known.get(ahead[1])):
        conjuncts.append(repeat)
        end = ahead.end()
    return end
