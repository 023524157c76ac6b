"""Syntax as rule text again: the author's comparisons, names and brackets, in the plain signs."""

from collections.abc import Iterable, Mapping

from logictree.language.constants import literal_text
from logictree.language.syntax import MIRRORED, Join, Node, Test
from logictree.language.terms import Term, plain_number
from logictree.model.formula import SCORES
from logictree.model.scores import COMPARISONS
from logictree.model.values import name_text, value_text


class Unparser:
    """Spells the nodes of one text. `constants` gives the name for each spelling of one."""

    def __init__(self, text: str, constants: Mapping[str, str]) -> None:
        self._text, self._constants = text, constants
        self._tests: dict[Node | str, str] = {}

    def constant_at(self, term: Term) -> str | None:
        """The name of the constant that a value came from, if it came from one."""
        written = self._text[term.start : term.end] if self._constants else term.text
        return None if written == term.text else self._constants.get(written.strip("`"))

    def value(self, term: Term) -> str:
        if name := self.constant_at(term):
            return name_text(name)
        return plain_number(term) if term.form == "NUMBER" else value_text(term.value)

    def definition(self, body: Node | Term) -> str:
        """The text after the equals sign of a `let`."""
        if not isinstance(body, Term):
            return self.formula(body)
        is_text = body.form == "TEXT" and not self.constant_at(body)
        return literal_text(body.value) if is_text else self.value(body)

    def formula(self, root: Node) -> str:
        pieces: list[str] = []
        pending: list[Node | str] = [root]
        while pending:
            part = pending.pop()
            if isinstance(part, str):
                pieces.append(part)
            elif part.is_bracketed:
                pending += [")", *reversed(self._parts(part)), "("]
            else:
                pending += reversed(self._parts(part))
        return "".join(pieces)

    def _parts(self, node: Node) -> list[Node | str]:
        if isinstance(node, Test):
            self._tests[node] = self._test(node)
            return [self._tests[node]]
        connective, operands = node.connective, node.operands
        if not operands:
            return ["true" if connective == "and" else "false"]
        first = operands[0]
        if node.is_chain and isinstance(first, Test):
            return [f"{self.value(first.values[0])} {MIRRORED[first.operator]} ", operands[1]]
        if node.is_chain and isinstance(first, Join):
            return [f"{self.value(first.numbers[0])} {MIRRORED[first.connective]} ", operands[1]]
        if connective == "not":
            if isinstance(first, Test) and first.operator in ("in", "missing"):
                return [self._test(first, "not ")]
            return ["not ", first]
        if connective in COMPARISONS:
            return [first, f" {connective} {self.value(node.numbers[0])}"]
        if connective in SCORES:
            points = [f"{self.value(each)} if " for each in node.numbers] or [""] * len(operands)
            terms: list[Node | str] = []
            for worth, operand in zip(points, operands, strict=True):
                terms += [", " * bool(terms) + worth, operand]
            return [f"{connective}(", *terms, ")"]
        return self._joined(f" {connective} ", operands)

    def _joined(self, glue: str, operands: Iterable[Node]) -> list[Node | str]:
        """A tree's rules repeat their tests, so those that are spelt already go in as text."""
        parts: list[Node | str] = []
        for operand in operands:
            parts += (glue, operand if operand.is_bracketed else self._tests.get(operand, operand))
        texts = [part for part in parts[1:] if isinstance(part, str)]
        return ["".join(texts)] if len(texts) == len(parts) - 1 else parts[1:]

    def _test(self, test: Test, negation: str = "") -> str:
        name, values = name_text(str(test.name.value)), ", ".join(map(self.value, test.values))
        if test.operator == "in":
            return f"{name} {negation}in {{{values}}}"
        if test.operator == "missing":
            return f"{name} is {negation}missing"
        return name if test.operator == "flag" else f"{name} {test.operator} {values}"
