"""Constants, which are replaced by their values on the way from the lexer to the parser."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time

from lark import Token

from logictree.language.plain_tests import tokens_in
from logictree.language.terms import read_term
from logictree.model.values import Value, value_text

_OPENERS = ("ATTRIBUTE", "TARGET", "LET")
_FORMS = {int: "NUMBER", float: "NUMBER", date: "DATE", time: "TIME", str: "TEXT"}


def literal_text(value: Value) -> str:
    """A constant's value as rule text, where text needs quotes to differ from a name."""
    text = value_text(value)
    return f'"{text}"' if text == value else text


class Constants:
    """The constants known so far: those given at the start, and those that a `let` has defined."""

    def __init__(self, given: Mapping[str, Value]) -> None:
        self._values = {
            name: (_FORMS[type(value)], literal_text(value)) for name, value in given.items()
        }
        self._statement: list[Token] = []
        """The tokens so far of a declaration or a definition, without its brackets."""
        self._lists_values = False

    def substitute(self, tokens: Iterable[Token]) -> Iterator[Token]:
        """The tokens, with each use of a constant replaced by its value."""
        for token in tokens:
            parts = tokens_in(token) if token.type == "PLAIN_TESTS" else [token]
            yield from map(self._substituted, parts)

    def _substituted(self, token: Token) -> Token:
        """The token or, for a constant's name, its value in the same place."""
        statement, kind = self._statement, token.type
        # A name that is being declared or defined, or a value being listed, is no use of one.
        is_use = len(statement) != 1 and not self._lists_values
        if self._values and is_use and kind in ("WORD", "QUOTED_NAME"):
            value = self._values.get(str(read_term(token).value))
            token = Token.new_borrow_pos(*value, token) if value else token
        if kind in ("END_OF_LINE", "END_OF_DEFINITION"):
            if len(statement) == 4 and statement[0].type == "LET":
                _, name, _, last = statement
                if last.type in _FORMS.values():
                    self._values[str(read_term(name).value)] = last.type, last.value
            statement.clear()
        elif statement and kind in ("OPEN", "CLOSE"):
            self._lists_values = kind == "OPEN" and statement[0].type != "LET"
        elif statement or kind in _OPENERS:
            statement.append(token)
        return token
