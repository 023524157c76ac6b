"""LIKE and its kin as the tests of text that a model has: starts with, ends with and contains."""

import re
from typing import NamedTuple

from sqlglot import exp

from logictree.formats.sql.operands import Operand, operand
from logictree.formats.sql.script import Node, Script, unreadable

_FUNCTIONS = {exp.StartsWith: "starts with", exp.EndsWith: "ends with", exp.Contains: "contains"}
PATTERN_TESTS = (
    exp.Like | exp.ILike | exp.Glob | exp.Escape | exp.StartsWith | exp.EndsWith | exp.Contains
)
# By whether a wildcard stands at the start, and at the end.
_OPERATORS = {
    (False, False): "=",
    (False, True): "starts with",
    (True, False): "ends with",
    (True, True): "contains",
}


class TextTest(NamedTuple):
    """`subject operator part`, as some node writes it."""

    node: Node
    operator: str
    part: str

    @property
    def subject(self) -> Node:
        return self.node.this

    def ignores_case(self, subject: Operand, script: Script) -> bool:
        """Whether the test itself ignores letter case, or a ModelError if engines differ."""
        if not isinstance(self.node, exp.Like):
            return isinstance(self.node, exp.ILike)
        if script.engine == "sqlite" and not self.part.isascii():
            raise unreadable(self.node, "ignores the case of only some letters in SQLite")
        # No engine that has :: or this collation ignores case.
        if script.engine or script.has_double_colons or subject.collation == "C":
            return script.engine == "sqlite"
        has_letters = self.part.lower() != self.part.upper()
        if has_letters and subject.column and not _fits_folding(subject, self.part):
            raise unreadable(
                self.node,
                "ignores letter case in SQLite and MySQL, but not in PostgreSQL, DuckDB or Spark",
                "Open the file with `-- dialect: postgres` if case counts, or with "
                "`-- dialect: sqlite` if not.",
            )
        return False


def _fits_folding(subject: Operand, part: str) -> bool:
    """Whether the subject is put in the letter case that the part is in."""
    return (str.lower in subject.steps or str.upper in subject.steps) and (
        subject.applied(f"_{part}_") == f"_{part}_"
    )


def text_test(node: Node, script: Script) -> TextTest:
    """What a node of `PATTERN_TESTS` tests, or a ModelError if a model has no such test."""
    escape = ""
    if isinstance(node, exp.Escape):
        node, escape = node.this, node.expression.name
    pattern = operand(node.expression, script) if node.args.get("expression") else None
    if pattern is None or pattern.column or not isinstance(text := pattern.value, str):
        raise unreadable(node, "needs its pattern as text in single quotes")
    if type(node) in _FUNCTIONS:
        return TextTest(node, _FUNCTIONS[type(node)], text)
    if "\\" in text and not escape and not isinstance(node, exp.Glob):
        raise unreadable(node, "has a backslash, which is an escape in only some engines")
    if isinstance(node, exp.Glob):
        many, others, token = "*", "?[", r"\[([*?\[])\]|(.)"
    else:
        many, others = "%", "_[" if script.grammar == "tsql" else "_"
        token = f"{re.escape(escape)}(.)|(.)" if escape else "()(.)"
    letters = [
        None if bare == many else escaped or ("" if bare in others else bare)
        for escaped, bare in re.findall(token, text, re.DOTALL)
    ]
    ends = letters[:1] == [None], letters[-1:] == [None]
    while letters and letters[0] is None:
        del letters[0]
    while letters and letters[-1] is None:
        del letters[-1]
    if not all(letters):
        raise unreadable(
            node,
            "has a wildcard for one letter, or one inside its pattern, but a model can only test "
            "whether text starts with, ends with or contains a part",
            "Compute it as a column first, or escape a plain _ as in LIKE 'a!_%' ESCAPE '!'.",
        )
    return TextTest(node, _OPERATORS[ends], "".join(filter(None, letters)))
