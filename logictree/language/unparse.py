"""Syntax as rule text again: the author's comparisons, names and brackets, in the plain signs."""

from collections.abc import Mapping

from logictree.language.constants import literal_text
from logictree.language.syntax import Arithmetic, Join, Node, Side, Test
from logictree.language.terms import Term, plain_number
from logictree.model.expression import FUNCTIONS, NEGATIVE, TEXT_TESTS
from logictree.model.formula import SCORES
from logictree.model.scores import COMPARISONS
from logictree.model.values import name_text, value_text


class Unparser:
    """Writes a text's nodes as rule text. `constants` maps each constant's spelling to its name."""

    def __init__(self, text: str, constants: Mapping[str, str]) -> None:
        self._text, self._constants = text, constants
        self._texts: dict[Test, str] = {}

    def constant_at(self, term: Term) -> str | None:
        """The name of the constant that a value came from, if it came from one."""
        written = self._text[term.start : term.end] if self._constants else term.text
        return None if written == term.text else self._constants.get(written.strip("`"))

    def value(self, term: Term) -> str:
        if name := self.constant_at(term):
            return name_text(name)
        if term.form == "NUMBER":
            return plain_number(term)
        return "missing" if term.form == "MISSING" else value_text(term.value)

    def definition(self, body: Node | Side) -> str:
        """The text after the equals sign of a `let`."""
        return self.side(body) if isinstance(body, Term | Arithmetic) else self.formula(body)

    def side(self, side: Side) -> str:
        """The text of a name, a value or arithmetic. Text is quoted, to differ from a name."""
        if isinstance(side, Term):
            if side.can_be_name:
                return name_text(str(side.value))
            is_text = side.form == "TEXT" and not self.constant_at(side)
            return literal_text(side.value) if is_text else self.value(side)
        texts = list(map(self.side, side.operands))
        if side.operator in FUNCTIONS:
            text = f"{side.operator}({', '.join(texts)})"
        elif side.operator == NEGATIVE:
            text = f"-({texts[0]})" if texts[0].startswith("-") else f"-{texts[0]}"
        else:
            text = f" {side.operator} ".join(texts)
        return f"({text})" if side.is_bracketed else text

    def formula(self, root: Node) -> str:
        """The text of a formula, with the author's brackets and the plain signs."""
        pieces: list[str] = []
        pending: list[Node | Side | str] = [root]
        while pending:
            part = pending.pop()
            if isinstance(part, str):
                pieces.append(part)
            elif isinstance(part, Term | Arithmetic):
                pieces.append(self.side(part))
            elif isinstance(part, Test):
                if part not in self._texts:
                    self._texts[part] = self._test(part)
                pieces.append(f"({self._texts[part]})" if part.is_bracketed else self._texts[part])
            elif part.is_bracketed:
                pending += [")", *reversed(self._parts(part)), "("]
            else:
                pending += reversed(self._parts(part))
        return "".join(pieces)

    def _parts(self, node: Join) -> list[Node | Side | str]:
        """The operands of a connective, with the text that goes between and around them."""
        connective, operands = node.connective, node.operands
        if not operands:
            return ["true" if connective == "and" else "false"]
        if node.chain:
            return list(node.chain)
        first = operands[0]
        if connective == "not":
            if isinstance(first, Test) and first.operator == "in":
                return [self._test(first, "not in")]
            return ["not ", first]
        if connective in COMPARISONS:
            return [first, f" {connective} {self.value(node.numbers[0])}"]
        parts: list[Node | Side | str] = []
        for at, operand in enumerate(operands):
            if at:
                parts.append(", " if connective in SCORES else f" {connective} ")
            if node.numbers:
                parts.append(f"{self.value(node.numbers[at])} if ")
            parts.append(operand)
        return [f"{connective}(", *parts, ")"] if connective in SCORES else parts

    def _test(self, test: Test, operator: str = "") -> str:
        subject, operator = self.side(test.subject), operator or test.operator
        if operator == "flag":
            return subject
        if test.operator == "in":
            listed = ", ".join(map(self.value, test.terms))
            return f"{subject} {operator} {{{listed}}}"
        (other,) = test.values
        if isinstance(other, Arithmetic) or operator in TEXT_TESTS:
            return f"{subject} {operator} {self.side(other)}"
        if other.form == "MISSING":
            return f"{subject} {'is' if operator == '=' else 'is not'} missing"
        text = self.side(other) if other.form == "QUOTED_NAME" else self.value(other)
        if other.form == "QUOTED_NAME" and operator in ("=", "!=") and text.isidentifier():
            text = f"`{text}`"  # Bare, it could be taken for a value.
        return f"{subject} {operator} {text}"
