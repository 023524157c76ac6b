"""What rule text says, before any name is looked up: one callback for each rule of the grammar."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from lark import Token, Transformer, v_args

from logictree.language.diagnostics.mistakes import MistakeError
from logictree.language.terms import Term, as_name, read_term
from logictree.model.schema import Attribute
from logictree.model.values import name_text, value_text

_OPERATORS = {"==": "=", "≠": "!=", "=\u0338": "!=", "≤": "<=", "≥": ">="} | {
    f"\\{command}{q}": sign
    for command, sign in (("le", "<="), ("ge", ">="), ("ne", "!="))
    for q in ("", "q")
}
_ORDERED_FORMS = ("NUMBER", "DATE", "TIME")
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(slots=True, eq=False)
class Test:
    """A name against values. `operator` is a comparison, "in", "missing" or "flag" (name alone)."""

    start: int
    name: Term
    operator: str
    values: tuple[Term, ...] = ()
    is_bracketed: bool = False


@dataclass(slots=True, eq=False)
class Join:
    """A connective; or a score, with its points; or a score's comparison, with its bound."""

    start: int
    connective: str
    operands: "list[Node]"
    numbers: tuple[Term, ...] = ()
    is_bracketed: bool = False
    is_chain: bool = False
    """Whether it was written as `2 < x <= 6` is."""


Node: TypeAlias = Test | Join


class Definition(NamedTuple):
    """A `let` and its offsets. A Term is a constant's value."""

    name: Term
    body: Node | Term
    start: int
    end: int


class Declaration(NamedTuple):
    is_target: bool
    name: Term
    kind: str
    values: list[Term]
    open: bool
    ranked: bool
    low: Term | None
    high: Term | None
    nullable: bool
    default: Term | None
    reading: list[tuple[str, Term]]
    start: int
    end: int


class Clause(NamedTuple):
    """A rule or, with no formula, the closing `else`."""

    formula: Node | None
    outcome: Term
    line: int | None
    start: int
    opens_tier: bool = False


_Domain: TypeAlias = tuple[str, list[Term], bool, bool]
"""A declaration's kind, its values, whether it is open, and whether it is ranked."""


class RuleFile(NamedTuple):
    declarations: list[Declaration]
    definitions: list[Definition]
    body: Node | list[Clause]


def tests_in(nodes: Iterable[Node]) -> Iterator[Test]:
    """Each test once, in the order of the text."""
    seen: set[Node] = set()
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            if isinstance(node, Test):
                yield node
            else:
                pending.extend(reversed(node.operands))


@v_args(inline=True)
class Builder(Transformer[Token, Any]):
    """Lark calls these as it reduces, so no parse tree is built and nothing recurses."""

    term = setting = literal = staticmethod(read_term)

    def rule_file(self, head: list[Any], body: Node | list[Clause]) -> RuleFile:
        declarations = [each for each in head if isinstance(each, Declaration)]
        return RuleFile(declarations, [each for each in head if isinstance(each, Definition)], body)

    def name(self, token: Token) -> Term:
        return as_name(read_term(token))

    def claim(self, formula: Node) -> Node:
        return formula

    def declarations(self, *declarations: Declaration | Definition) -> list[Any]:
        return list(declarations)

    def declaration(
        self, keyword: Token, name: Term, domain: _Domain, *settings: Any
    ) -> Declaration:
        low, high, missing, default, reading, line_break = settings
        return Declaration(
            keyword.type == "TARGET",
            name,
            *domain,
            low,
            high,
            bool(missing),
            default,
            reading or [],
            keyword.start_pos or 0,
            line_break.start_pos,
        )

    def definition(
        self, keyword: Token, name: Term, sign: Token, body: Node | Term, line_break: Token
    ) -> Definition:
        if sign != "=":
            raise MistakeError(sign.start_pos or 0, "A let takes a single =.")
        return Definition(name, body, keyword.start_pos or 0, line_break.start_pos or 0)

    def count(self, keyword: Token, _bracket: Token, *terms: Node) -> Node:
        return Join(keyword.start_pos or 0, "count", list(terms))

    def sum(self, keyword: Token, _bracket: Token, *worths: tuple[Term, Node]) -> Node:
        points, terms = zip(*worths, strict=True)
        return Join(keyword.start_pos or 0, "sum", list(terms), points)

    def worth(self, points: Term, _keyword: Token, formula: Node) -> tuple[Term, Node]:
        return points, formula

    def reading(self, *parts: Any) -> list[tuple[str, Term]]:
        return [(name.lower(), term) for name, term in zip(parts[::2], parts[1::2], strict=True)]

    def kind(self, word: Token) -> _Domain:
        return word.lower(), [], False, False

    def categories(self, *listed: Term | Token) -> _Domain:
        values = [each for each in listed if isinstance(each, Term)]
        return "category", values, len(values) < len(listed), False

    def ranking(self, *listed: Term | Token) -> _Domain:
        values = [each for each in listed if isinstance(each, Term)]
        signs = [each for each in listed if isinstance(each, Token) and each.type == "COMPARATOR"]
        for sign in signs:
            if sign != "<":
                raise MistakeError(
                    sign.start_pos or 0, "An order runs upwards, as in {low < mid < high}."
                )
        seen = set()
        for term in values:
            if (key := value_text(term.value)) in seen:
                raise MistakeError(term.start, f"{key} stands twice in this order.")
            seen.add(key)
        return "category", values, len(values) + len(signs) < len(listed), True

    def rules(self, *clauses: Clause | None) -> list[Clause]:
        return [clause for clause in clauses if clause]

    def rule(self, keyword: Token, formula: Node, outcome: Term) -> Clause:
        return Clause(formula, outcome, keyword.line, keyword.start_pos or 0)

    def tier(self, keyword: Token, rule: Clause) -> Clause:
        return rule._replace(line=keyword.line, opens_tier=True)

    def otherwise(self, keyword: Token, outcome: Term) -> Clause:
        return Clause(None, outcome, keyword.line, keyword.start_pos or 0)

    def formula(self, *sides: Node) -> Node:
        return reduce(lambda left, right: Join(left.start, "iff", [left, right]), sides)

    def implication(self, *sides: Node) -> Node:
        return reduce(lambda right, left: Join(left.start, "implies", [left, right]), sides[::-1])

    def disjunction(self, *operands: Node) -> Node:
        return Join(operands[0].start, "or", list(operands))

    def exclusion(self, *operands: Node) -> Node:
        return Join(operands[0].start, "xor", list(operands))

    def conjunction(self, conjuncts: list[Node]) -> Node:
        return conjuncts[0] if len(conjuncts) == 1 else Join(conjuncts[0].start, "and", conjuncts)

    def nand(self, *sides: Node) -> Node:
        return _negated(self.conjunction(list(sides)))

    def nor(self, *sides: Node) -> Node:
        return _negated(self.disjunction(*sides))

    def xnor(self, *sides: Node) -> Node:
        return _negated(self.exclusion(*sides))

    def first_conjunct(self, conjunct: Node) -> list[Node]:
        return [conjunct]

    def next_conjunct(self, conjuncts: list[Node], conjunct: Node) -> list[Node]:
        conjuncts.append(conjunct)
        return conjuncts

    def negation(self, keyword: Token, operand: Node) -> Node:
        return Join(keyword.start_pos or 0, "not", [operand])

    def bracketed(self, bracket: Token, formula: Node) -> Node:
        formula.start, formula.is_bracketed = bracket.start_pos or 0, True
        return formula

    def constant(self, word: Token) -> Node:
        return Join(word.start_pos or 0, "and" if word.type in ("TRUE", "TOP") else "or", [])

    def flag(self, name: Term) -> Node:
        return Test(name.start, name, "flag")

    def membership(self, name: Term | Join, negated: Token | None, *values: Term) -> Node:
        test: Node
        if isinstance(name, Join):
            equalities = [_test(name.start, name, "=", each) for each in values]
            test = Join(name.start, "or", equalities, is_bracketed=True)
        else:
            test = Test(name.start, name, "in", values)
        return _negated(test) if negated else test

    def absence(self, name: Term, negated: Token | None, _missing: Token) -> Node:
        test = Test(name.start, name, "missing")
        return _negated(test) if negated else test

    def comparison(self, left: Term | Join, sign: Token, right: Term | Join, *rest: Any) -> Node:
        if not rest:
            return _compared(left, sign, right)
        directions = {_operator(each)[0] for each in (sign, rest[0])}
        if len(rest) > 2 or not _can_be_tested(right) or directions not in ({"<"}, {">"}):
            raise MistakeError(
                rest[0].start_pos,
                "A chain runs one way, with one name between two values, as in 2 < x <= 6. "
                "Join other comparisons with 'and'.",
            )
        first = _test(left.start, right, MIRRORED[_operator(sign)], left)
        second = _test(right.start, right, _operator(rest[0]), rest[1])
        return Join(left.start, "and", [first, second], is_chain=True)


def _operator(sign: Token) -> str:
    return _OPERATORS.get(sign.value, str(sign.value))


def _negated(node: Node) -> Node:
    node.is_bracketed = isinstance(node, Join)
    return Join(node.start, "not", [node])


def _can_be_tested(side: Term | Join) -> bool:
    return isinstance(side, Join) or side.can_be_name


def _test(start: int, subject: Term | Join, operator: str, value: Term | Join) -> Node:
    if isinstance(value, Join):
        raise MistakeError(value.start, "A score is compared with a number, not with this score.")
    if isinstance(subject, Join):
        return Join(start, operator, [subject], (value,))
    return Test(start, as_name(subject), operator, (value,))


def _compared(left: Term | Join, sign: Token, right: Term | Join) -> Node:
    operator = _operator(sign)
    if isinstance(left, Join):
        return _test(left.start, left, operator, right)
    if isinstance(right, Join):
        return _test(left.start, right, MIRRORED[operator], left)
    name, value = (left, right) if left.can_be_name else (right, left)
    if not name.can_be_name:
        hint = f" If it is a name, write {name_text(str(left.value))}." * (left.form == "TEXT")
        raise MistakeError(
            left.start, f"A comparison needs a name, but {value_text(left.value)} is a value.{hint}"
        )
    if value.form == "QUOTED_NAME" and operator in ("=", "!="):
        raise MistakeError(value.start, _incomparable(name, operator, value))
    return _test(left.start, name, operator if name is left else MIRRORED[operator], value)


def settle_order(test: Test, attributes: Mapping[str, Attribute]) -> None:
    """Refuse `<` between words unless one names a ranked category, and make that one the name."""
    if test.operator not in ("<", "<=", ">", ">=") or test.values[0].form in _ORDERED_FORMS:
        return
    name, (value,) = test.name, test.values
    named, other = (attributes.get(str(each.value)) for each in (name, value))
    if named and named.ranked and value.form != "QUOTED_NAME":
        return
    if not (other and other.ranked and value.can_be_name and not named):
        raise MistakeError(value.start, _incomparable(name, test.operator, value))
    test.name, test.operator, test.values = value, MIRRORED[test.operator], (name,)


def _incomparable(name: Term, operator: str, value: Term) -> str:
    if operator in ("=", "!="):
        mend = 'A value goes in "double quotes"; backticks make a name.'
    else:
        mend = (
            f"{operator} needs a number, a date or a time, with no quotes. Categories take = or "
            "in, unless they are declared in order, as in {low < mid < high}."
        )
    if not value.can_be_name:
        return mend
    left, right = name_text(str(name.value)), name_text(str(value.value))
    return f"A comparison holds one name against values, not {left} against {right}. {mend}"
