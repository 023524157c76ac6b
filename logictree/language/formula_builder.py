"""The syntax of a formula, built by one callback for each rule of the grammar.

The grammar has one ladder of precedence for logic and arithmetic, since a bracket may open either.
So each callback checks here that its operands are of the right sort.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any, TypeAlias

from lark import Token, Transformer, v_args

from logictree.language.mistakes import MistakeError, shortened
from logictree.language.syntax import (
    Arithmetic,
    Join,
    Node,
    Side,
    Test,
    has_name,
    is_score,
)
from logictree.language.terms import VARIABLE, Term, as_name, read_term
from logictree.model.expression import FUNCTIONS, MAX_PARTS, MIRRORED, NEGATIVE
from logictree.model.values import name_text

Part: TypeAlias = Node | Side

_SPELLINGS = {
    "=": "== === := equals eq",
    "!=": "≠ =\u0338 <> !== ~= /= =/= not= ne",
    "<=": "≤ ≦ ⩽ =< le lte atmost lessthanorequalto fewerthanorequalto",
    ">=": "≥ ≧ ⩾ ge gte atleast greaterthanorequalto morethanorequalto",
    "<": "lt lessthan fewerthan",
    ">": "gt greaterthan morethan",
    "-": "− –",
    "*": "× · ⋅ ∙",
    "/": "÷",
    "min": "least",
    "max": "greatest",
}
_OPERATORS = {each: plain for plain, others in _SPELLINGS.items() for each in others.split()}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LIKE_PATTERN = re.compile(r"(%?)([^%_]+)(%?)")
_LIKE_TESTS = {("", ""): "=", ("", "%"): "starts with", ("%", ""): "ends with"}


@v_args(inline=True)
class FormulaBuilder(Transformer[Token, Any]):
    """Lark calls these as it reduces, so no parse tree is built and nothing recurses."""

    term = staticmethod(read_term)

    def claim(self, formula: Part) -> Node:
        return as_formula(formula)

    def formula(self, *sides: Part) -> Part:
        return reduce(lambda left, right: _joined("iff", left, right), sides)

    def implication(self, *sides: Part) -> Part:
        return reduce(lambda right, left: _joined("implies", left, right), sides[::-1])

    def disjunction(self, *operands: Part) -> Node:
        for before, value in pairwise(operands):
            if isinstance(value, Term) and value.form in ("NUMBER", "TEXT"):
                _require_no_second_value(before, value)
        return _joined("or", *operands)

    def exclusion(self, *operands: Part) -> Node:
        return _joined("xor", *operands)

    def conjunction(self, *parts: Part | Token) -> Node:
        operands: list[Node] = []
        for part in parts:  # The token of a run of plain tests holds their nodes as its value.
            operands += part.value if isinstance(part, Token) else [as_formula(part)]
        first = parts[0]
        return Join(start_of(first) if isinstance(first, Token) else first.start, "and", operands)

    def nand(self, *sides: Part) -> Node:
        return _negated(_joined("and", *sides))

    def nor(self, *sides: Part) -> Node:
        return _negated(_joined("or", *sides))

    def xnor(self, *sides: Part) -> Node:
        return _negated(_joined("xor", *sides))

    def negation(self, keyword: Token, operand: Part) -> Node:
        return Join(start_of(keyword), "not", [as_formula(operand)])

    def complement(self, operand: Part, prime: Token) -> Node:
        if isinstance(operand, Term) and not VARIABLE.fullmatch(str(as_name(operand).value)):
            raise MistakeError(
                start_of(prime),
                "A prime follows one letter or a bracket. Text that holds an apostrophe goes in "
                '"double quotes".',
            )
        return Join(operand.start, "not", [as_formula(operand)])

    def constant(self, sign: Token) -> Node:
        return Join(start_of(sign), "and" if sign.type == "TOP" else "or", [])

    def bracketed(self, opening: Token, inside: Part, closing: Token) -> Part:
        require_pair(opening, closing)
        if isinstance(inside, Term):
            return inside
        inside.start, inside.is_bracketed = start_of(opening), True
        return inside

    def comparison(self, left: Part, sign: Token, right: Part, *rest: Any) -> Node:
        if not rest:
            return _compared(left, operator_of(sign), right, sign)
        signs = [sign, *rest[::2]]
        for each in signs[1:]:
            if {operator_of(sign)[0], operator_of(each)[0]} not in ({"<"}, {">"}):
                raise MistakeError(
                    start_of(each),
                    "A chain runs one way, as in 2 < x <= 6. Join other comparisons with 'and'.",
                )
        return chain_of([left, right, *rest[1::2]], list(map(operator_of, signs)))

    def between(self, subject: Part, _is: Any, negated: Any, low: Part, high: Part) -> Node:
        return _negated_if(negated, chain_of([low, subject, high], ["<=", "<="]))

    def identity(self, subject: Part, _is: Token, negated: Any, value: Part) -> Node:
        if isinstance(value, Term) and value.text.lower() == "null":
            subject = _as_subject(subject)
        return _compared(subject, "!=" if negated else "=", value, "is")

    def membership(
        self, subject: Part, _is: Any, negated: Any, word: Token, opening: Token, *rest: Any
    ) -> Node:
        *values, closing = rest
        test: Node
        if _is_interval(word, opening, values, closing):
            signs = ["<=" if each in "[]" else "<" for each in (opening, closing)]
            test = chain_of([values[0], subject, values[1]], signs)
        elif is_score(subject):
            equalities = [_compared(subject, "=", each) for each in values]
            test = Join(subject.start, "or", equalities, is_bracketed=True)
        else:
            test = Test(subject.start, _as_subject(subject), "in", tuple(values))
        return _negated_if(bool(negated) != (word in ("∉", "∈\u0338")), test)

    def substring(self, piece: Part, _is: Any, negated: Any, _in: Token, name: Token) -> Node:
        if not (isinstance(piece, Term) and piece.form == "TEXT"):
            raise MistakeError(start_of(name), "The values go in braces, as in {a, b}.")
        test = Test(piece.start, as_name(read_term(name)), "contains", (piece,))
        return _negated_if(negated, test)

    def text_test(self, subject: Part, negated: Any, keyword: Token, piece: Part) -> Node:
        words = keyword.lower()
        if not (isinstance(piece, Term) and piece.form == "TEXT"):
            raise MistakeError(piece.start, f'After {words} comes text in "double quotes".')
        operator = "contains"
        if words.endswith("like"):
            operator, piece = _like(piece)
        elif "with" in words:
            operator = "ends with" if "end" in words else "starts with"
        test = Test(subject.start, _as_subject(subject), operator, (piece,))
        return _negated_if(bool(negated) != words.startswith("does"), test)

    def method(self, subject: Part, opening: Token, piece: Part, _closing: Token) -> Node:
        return self.text_test(subject, None, opening.update(value=opening[1:]), piece)

    def addition(self, first: Part, *rest: Any) -> Part:
        for sign, operand in zip(rest[::2], rest[1::2], strict=True):
            first = _arithmetic(first.start, operator_of(sign), [first, operand])
        return first

    product = addition

    def signed(self, sign: Token, operand: Part) -> Part:
        if sign == "+":
            return _as_number(operand)
        if isinstance(operand, Test | Join) and not is_score(operand):
            return self.negation(sign, operand)
        return _arithmetic(start_of(sign), NEGATIVE, [operand])

    def power(self, base: Part, exponent: Token) -> Part:
        if isinstance(base, Term) and base.text[0] in "-−–":
            raise MistakeError(base.start, "This power may or may not cover the sign. Work it out.")
        factors = [_as_number(base)] * unicodedata.digit(exponent.rstrip("}")[-1])
        product = reduce(lambda left, right: _arithmetic(base.start, "*", [left, right]), factors)
        return _marked_as_bracketed(product)

    def fraction(self, command: Token, *parts: Any) -> Part:
        above, below = self.bracketed(*parts[:3]), self.bracketed(*parts[3:])
        return _marked_as_bracketed(_arithmetic(start_of(command), "/", [above, below]))

    def is_blank(self, opening: Token, subject: Part, closing: Token) -> Node:
        require_pair(opening, closing)
        blank = read_term(closing.update("MISSING"))
        return Test(subject.start, _as_subject(subject), "=", (blank,))

    def call(self, function: Token, opening: Token, *rest: Any) -> Part:
        *operands, closing = rest
        require_pair(opening, closing)
        name, start = operator_of(function), start_of(function)
        if name in FUNCTIONS:
            return _arithmetic(start, name, operands)
        if name != "count" and (len(operands) < 2 or (name == "implies" and operands[2:])):
            raise MistakeError(start, f"Expected a condition on each side of '{name}'.")
        return Join(start, name, list(map(as_formula, operands)), is_bracketed=name != "count")

    def sum(self, keyword: Token, opening: Token, *rest: Any) -> Node:
        require_pair(opening, rest[-1])
        points, terms = zip(*rest[:-1], strict=True)
        return Join(start_of(keyword), "sum", list(terms), points)

    def worth(self, points: Term, _keyword: Token, formula: Part) -> tuple[Term, Node]:
        return points, as_formula(formula)


def start_of(token: Token) -> int:
    return token.start_pos or 0


@lru_cache(maxsize=100)
def operator_of(sign: str) -> str:
    """The standard spelling of a sign or a function, such as `<=` for `≤` or `at most`."""
    typed = "".join(sign.lower().split()).removeprefix("is")
    return _OPERATORS.get(typed, typed)


def require_pair(opening: Token, closing: Token) -> None:
    """Refuse a closing bracket of another kind than the opening one."""
    if closing != (wanted := _CLOSERS[opening]):
        raise MistakeError(start_of(closing), f"Expected {wanted} to close the {opening} before.")


def as_formula(part: Part) -> Node:
    """The part as a formula, in which a bare name tests a boolean. A value is a mistake."""
    if isinstance(part, Term):
        if part.can_be_name:
            return Test(part.start, as_name(part), "flag")
        if part.form in ("TRUE", "FALSE") or part.text in ("0", "1"):
            return Join(part.start, "and" if part.value else "or", [])
        if part.form == "MISSING":
            cause = f"{part.text} is a reserved word: write `{part.text}` if it is a name."
        else:
            cause = f"Expected a condition, but {shortened(part.text)} is a value."
        raise MistakeError(part.start, cause)
    if isinstance(part, Arithmetic) and part.operator == NEGATIVE:  # As in -p v q.
        return Join(part.start, "not", [as_formula(part.operands[0])])
    if isinstance(part, Arithmetic) or is_score(part):
        raise MistakeError(part.start, "This is a number, so it needs a comparison, such as > 0.")
    return part


def _joined(connective: str, *operands: Part) -> Join:
    return Join(operands[0].start, connective, list(map(as_formula, operands)))


def _require_no_second_value(before: Part, value: Term) -> None:
    """Refuse `x = 1 or 0`, in which the 0 would be read as false."""
    if isinstance(before, Test) and before.operator == "=" and not before.is_bracketed:
        raise MistakeError(
            value.start,
            f"Expected a condition, but {shortened(value.text)} is a value. List several values "
            "in braces, as in x in {1, 2}.",
        )


def _marked_as_bracketed(side: Side) -> Side:
    if isinstance(side, Arithmetic):
        side.is_bracketed = True
    return side


def _negated(node: Node) -> Node:
    node.is_bracketed = isinstance(node, Join)
    return Join(node.start, "not", [node])


def _negated_if(negated: object, node: Node) -> Node:
    return _negated(node) if negated else node


def _as_number(part: Part) -> Side:
    if is_score(part):
        raise MistakeError(part.start, "A score is only compared. Put all its points in one sum.")
    if isinstance(part, Test | Join):
        raise MistakeError(
            part.start,
            "Arithmetic needs numbers, but this is true or false. To count conditions, write "
            "count(a, b).",
        )
    return as_name(part) if isinstance(part, Term) else part


def _arithmetic(start: int, operator: str, parts: Sequence[Part]) -> Arithmetic:
    operands = tuple(map(_as_number, parts))
    size = 1 + sum(each.size if isinstance(each, Arithmetic) else 1 for each in operands)
    if size > MAX_PARTS:
        raise MistakeError(
            start,
            f"This expression has more than {MAX_PARTS} parts, which is the limit. Compute some "
            "of it as a column.",
            is_limit=True,
        )
    return Arithmetic(start, operands[-1].end, operator, operands, size)


def _as_subject(part: Part) -> Side:
    """The part as the subject of a test, if it is a name or arithmetic on names."""
    if isinstance(part, Test | Join):
        raise MistakeError(part.start, "This is true or false, so it cannot be tested so.")
    if has_name(part := _as_column(part)):
        return as_name(part) if isinstance(part, Term) else part
    cause = "A comparison needs a name, but this is a value."
    if isinstance(part, Term) and part.form in ("TEXT", "MISSING"):
        cause += f" If it is a name, write {name_text(str(part.value))}."
    raise MistakeError(part.start, cause)


def _as_column(side: Side) -> Side:
    """The side with text in double quotes read as a name, as SQL reads it."""
    is_quoted = isinstance(side, Term) and side.text[0] == '"'
    # A constant's text has other offsets, which are those of its name.
    if isinstance(side, Term) and is_quoted and side.end - side.start == len(side.text):
        return side._replace(form="QUOTED_NAME")
    return side


def _compared(left: Part, operator: str, right: Part, sign: str = "") -> Node:
    """The node for `left operator right`, turned round if need be to put the name first."""
    start = left.start
    if is_score(left) or is_score(right):
        if not is_score(left):
            left, operator, right = right, MIRRORED[operator], left
        if not isinstance(right, Term):
            raise MistakeError(right.start, "A score is compared with a number, not with this.")
        return Join(start, operator, [left], (right,))  # type: ignore[list-item]
    if isinstance(left, Test | Join) or isinstance(right, Test | Join):
        if operator not in ("=", "!="):
            raise MistakeError(start, f"One side is true or false, so {operator} does not apply.")
        alike = _joined("iff" if operator == "=" else "xor", left, right)
        alike.is_bracketed = True
        return alike
    if not (has_name(left) or has_name(right)):
        left, right = _as_column(left), _as_column(right)
        if has_name(left) and has_name(right):
            raise MistakeError(start, "Both sides are text. A name goes in `backticks`.")
    if not has_name(left) and has_name(right):
        left, operator, right = right, MIRRORED[operator], left
    return Test(start, _as_subject(left), operator, (right,), str(sign))


def chain_of(sides: Sequence[Part], operators: Sequence[str]) -> Node:
    """The `and` that a chain such as `2 < x <= 6` stands for."""
    tests, written = [], [sides[0]]
    for left, operator, right in zip(sides, operators, sides[1:], strict=False):
        tests.append(_compared(left, operator, right))
        written += [f" {operator} ", right]  # type: ignore[list-item]
    return Join(sides[0].start, "and", tests, chain=tuple(written))


def _is_interval(word: Token, opening: Token, values: Sequence[Term], closing: Token) -> bool:
    """Whether `in` comes before two ends, as in [0, 1), and not before a list."""
    forms = {each.form for each in values}
    has_ends = len(values) == 2 and forms in ({"NUMBER"}, {"DATE"}, {"TIME"})
    if has_ends and opening != "{" and closing != "}":
        if word[0] in "∈∉" or closing != _CLOSERS[opening]:
            return True
        low: Any = values[0].value
        high: Any = values[1].value
        are_neighbours = isinstance(low, int) and isinstance(high, int) and high - low <= 2
        if opening == "[" and low < high and not are_neighbours:
            first, last = (each.text for each in values)
            raise MistakeError(
                start_of(opening),
                f"This could be two values or a range. Write in {{{first}, {last}}} for the two "
                f"values, or between {first} and {last} for the range.",
            )
    require_pair(opening, closing)
    return False


def _like(pattern: Term) -> tuple[str, Term]:
    """The operator and the text that a pattern of SQL's LIKE means: 'a%' starts with a."""
    if not (parts := _LIKE_PATTERN.fullmatch(str(pattern.value))):
        raise MistakeError(
            pattern.start,
            "A pattern may have % at its ends, and no other % or _. Write starts with, ends with "
            "or contains, which take their text as it is.",
        )
    return _LIKE_TESTS.get((parts[1], parts[3]), "contains"), pattern._replace(value=parts[2])
