"""LIKE and its kin as the tests of text that a model has: starts with, ends with and contains."""

import re
from typing import NamedTuple

from sqlglot import exp

from logictree.formats.sql.operands import Operand, operand
from logictree.formats.sql.script import Node, Script, spelt, unreadable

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
# By what a part's position is compared with: the operator, and whether it is negated.
_POSITIONS: dict[tuple[str, object], tuple[str, bool]] = {
    (">", 0): ("contains", False),
    (">=", 1): ("contains", False),
    ("=", 0): ("contains", True),
    ("=", 1): ("starts with", False),
}


class TextTest(NamedTuple):
    """`subject operator part`, as some node writes it."""

    node: Node
    subject: Node
    operator: str
    part: str
    is_negated: bool = False

    def ignores_case(self, subject: Operand, script: Script) -> bool:
        """Whether the test itself ignores letter case. Raises if only the engine could say."""
        if not isinstance(self.node, exp.Like):
            return isinstance(self.node, exp.ILike)
        if script.engine == "sqlite":
            if not self.part.isascii():
                raise unreadable(self.node, "ignores the case of only some letters in SQLite")
            return True
        # In every engine that has :: or this collation, letter case counts.
        is_settled = script.engine or script.has_double_colons or subject.collation == "C"
        has_letters = self.part.lower() != self.part.upper()
        if has_letters and not is_settled and not _fits_folding(subject, self.part):
            raise unreadable(
                self.node,
                "ignores letter case in SQLite, MySQL and SQL Server, but not in other engines",
                "If letter case counts, open the file with `-- dialect: postgres`, or name duckdb "
                "or spark. If not, put the column in LOWER and the pattern in lower case.",
            )
        return False


def _fits_folding(subject: Operand, part: str) -> bool:
    """Whether the subject is put in the letter case that the part is in."""
    return (str.lower in subject.steps or str.upper in subject.steps) and (
        subject.applied(f"_{part}_") == f"_{part}_"
    )


def text_test(node: Node, script: Script) -> TextTest:
    """What a node of `PATTERN_TESTS` tests, or a ModelError if a model has no such test."""
    escape, is_negated = "", False
    if isinstance(node, exp.Escape):  # The NOT of NOT LIKE is then on the inner node.
        node, escape = node.this, node.expression.name
        is_negated = bool(node.args.get("negate"))
    pattern = operand(node.expression, script) if node.args.get("expression") else None
    if pattern is None or pattern.column or not isinstance(text := pattern.value, str):
        raise unreadable(node, "needs its pattern as text in single quotes")
    if type(node) in _FUNCTIONS:
        return TextTest(node, node.this, _FUNCTIONS[type(node)], text)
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
    return TextTest(node, node.this, _OPERATORS[ends], "".join(filter(None, letters)), is_negated)


def compared_part(call: Node, sign: str, value: object) -> TextTest | None:
    """The test that `LEFT(x, 2) = 'ab'` or `INSTR(x, 'ab') > 0` stands for; None for another."""
    if isinstance(call, exp.StrPosition) and len(list(call.iter_expressions())) == 2:
        sought = call.args["substr"]
        if sought.is_string and (sign, value) in _POSITIONS:
            operator, is_negated = _POSITIONS[sign, value]
            return TextTest(call, call.this, operator, sought.name, is_negated)
    is_cut = isinstance(call, exp.Left | exp.Right | exp.Substring)
    if not (is_cut and sign == "=" and isinstance(value, str) and value):
        return None
    size = len(value)
    operators = {
        f"left {size}": "starts with",
        f"substring 1 {size}": "starts with",
        f"right {size}": "ends with",
    }
    numbers = [spelt(each) for each in call.iter_expressions() if each is not call.this]
    found = operators.get(" ".join([call.key, *numbers]))
    return TextTest(call, call.this, found, value) if found else None
