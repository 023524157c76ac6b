"""Running the grammar over text."""

import os
import re
import stat
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedInput

from logictree.language.constants import Constants
from logictree.language.file_builder import FileBuilder
from logictree.language.mistakes import MistakeError
from logictree.language.plain_tests import nodes_of
from logictree.language.syntax import Node
from logictree.language.terms import note_plain_spaces
from logictree.model.values import Value

_STATEMENT_STARTS = frozenset({"IF", "ELIF", "LET", "END_OF_DEFINITION"})
_NOTICED = frozenset({"_XOR", "_OR", "_IMPLIES", "_IFF", "TEXT", "QUOTED_NAME", *_STATEMENT_STARTS})
_LONE_NUMBER = re.compile(r"\s*[-+]?[0-9][-\w.:%]*+\s*+(?![<>=≤≥!])")
_COMPARES = re.compile(
    r"(?i)(?<![-=])>|[≠≤≥]|<(?![-=]+>)|=(?!=*>)|\b(?:between|in|is|eq|[gl][te])\b"
)


def grammar_text(name: str) -> str:
    """The text of a lark grammar. A wheel has it beside this file, and a checkout in grammar/."""
    beside = Path(__file__).with_name(f"{name}.lark")
    path = beside if beside.is_file() else beside.parents[2] / "grammar" / beside.name
    return path.read_text(encoding="utf-8")


def cache_in(folder: Path) -> str | bool:
    """The file for lark's pickled tables, or False where any user could replace it.

    It goes beside the bytecode, since whoever can write there can already run code. Lark's own
    choice is the shared temporary folder.
    """
    tables = folder / "rules.lark.tables"
    try:
        folder.mkdir(exist_ok=True)
        modes = [each.stat().st_mode for each in (folder, tables) if each.exists()]
    except OSError:
        return False
    if os.name == "posix" and any(mode & stat.S_IWOTH for mode in modes):
        return False
    return str(tables)


@cache
def _lark() -> Lark:
    return Lark(
        grammar_text("rules"),
        parser="lalr",
        start=["rule_file", "claim"],
        transformer=FileBuilder(),
        cache=cache_in(Path(__file__).with_name("__pycache__")),
    )


def read_syntax(text: str, start: str, constants: Mapping[str, Value] | None = None) -> Any:
    """The syntax of text that ends in a line feed: a RuleFile, or a Node if `start` is "claim"."""
    # With nothing compared, a dot between two names is a logic course's `and`.
    and_signs = "·⋅∙" if re.search("[·⋅∙]", text) and not _COMPARES.search(text) else ""
    syntax, noticed = _parsed(text, start, constants, and_signs)
    if "^" in noticed and ("v" in noticed or "V" in noticed):
        syntax, _ = _parsed(text, start, constants, and_signs + "^")
    elif "^" in noticed:
        _refuse_caret_beside_arrow(noticed)
    note_plain_spaces(each for each in noticed if not each.isascii())
    return syntax


def _parsed(
    text: str, start: str, constants: Mapping[str, Value] | None, and_signs: str
) -> tuple[Any, list[Token]]:
    """The syntax, and the tokens of the `_NOTICED` kinds. `and_signs` are read as `and`."""
    parser: Any = _lark().parse_interactive(text, start)
    state = parser.parser_state
    noticed: list[Token] = []
    plain_tests: dict[str, Node] = {}
    last = None
    try:
        tokens = parser.lexer_thread.lex(state)
        if constants or re.search(r"(?i)\blet\s", text):
            tokens = Constants(constants or {}).substitute(tokens)
        for token in tokens:
            if and_signs and token in and_signs and token.type != "WORD":
                token.type = "_AND"
            elif token.type == "PLAIN_TESTS":
                token.value = list(nodes_of(token, plain_tests))
            state.feed_token(token)
            last = token
            if token.type in _NOTICED:
                noticed.append(token)
                _require_plain_sign(text, token)
        return state.feed_token(Token("$END", ""), True), noticed
    except UnexpectedInput as error:
        from logictree.language.diagnostics.diagnosis import diagnosis

        ended = getattr(getattr(error, "token", None), "type", None) == "$END"
        place = len(text) if ended else error.pos_in_stream or 0
        raise diagnosis(text, place, parser.accepts(), last, state.value_stack) from None


def _require_plain_sign(text: str, token: Token) -> None:
    """Refuse `x => 5` and `x ^ 2`, whose signs could be logic or arithmetic."""
    start, end = token.start_pos or 0, token.end_pos or 0
    if token == "=>" and _LONE_NUMBER.match(text, end):
        raise MistakeError(start, "Write >= for 'at least', or -> for 'implies'.")
    if token == "^" and token.type == "_XOR" and re.match(r" [23] ", text[end : end + 3]):
        raise MistakeError(start, "Write x^2, with no spaces, for a power, or xor for 'xor'.")


def _refuse_caret_beside_arrow(noticed: list[Token]) -> None:
    """Refuse `p ^ q -> r`, where a logic course means `and` and code means `xor`."""
    caret, has_arrow = None, False
    for token in noticed:
        if token.type in _STATEMENT_STARTS:
            caret, has_arrow = None, False
        elif token == "^":
            caret = caret or token
        elif token == "\\/" or (token.type in ("_IMPLIES", "_IFF") and not token[0].isalpha()):
            has_arrow = True
        if caret and has_arrow:
            raise MistakeError(
                caret.start_pos or 0,
                "Here ^ could be 'and', as in a logic course, or 'xor', as in code. Write 'and' "
                "or 'xor' in its place.",
            )
