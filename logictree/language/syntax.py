"""What rule text says, before any name is looked up: one callback for each rule of the grammar."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from lark import Token, Transformer, v_args

from logictree.language.mistakes import MistakeError
from logictree.language.terms import Term, read_term
from logictree.model.formula import Connective
from logictree.model.schema import Attribute
from logictree.model.values import name_text, value_text

_OPERATORS = {"==": "=", "≠": "!=", "=\u0338": "!=", "≤": "<=", "≥": ">="}
_ORDERED_FORMS = ("NUMBER", "DATE", "TIME")
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(slots=True, eq=False)
class Test:
    """A name against values. `operator` is a comparison, "in", "missing" or "flag" (name alone)."""

    start: int
    name: Term
    operator: str
    values: tuple[Term, ...] = ()


@dataclass(slots=True, eq=False)
class Join:
    start: int
    connective: Connective
    operands: "list[Node]"


Node: TypeAlias = Test | Join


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


class Clause(NamedTuple):
    """A rule or, with no formula, the closing `else`."""

    formula: Node | None
    outcome: Term
    line: int | None
    opens_tier: bool = False


_Domain: TypeAlias = tuple[str, list[Term], bool, bool]
"""A declaration's kind, its values, whether it is open, and whether it is ranked."""


class RuleFile(NamedTuple):
    declarations: list[Declaration]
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

    rule_file = staticmethod(RuleFile)
    name = term = setting = staticmethod(read_term)

    def claim(self, formula: Node) -> Node:
        return formula

    def declarations(self, *declarations: Declaration) -> list[Declaration]:
        return list(declarations)

    def declaration(
        self, keyword: Token, name: Term, domain: _Domain, *settings: Any
    ) -> Declaration:
        low, high, missing, default, reading = settings
        return Declaration(
            keyword.type == "TARGET",
            name,
            *domain,
            low,
            high,
            bool(missing),
            default,
            reading or [],
        )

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
        return Clause(formula, outcome, keyword.line)

    def tier(self, keyword: Token, rule: Clause) -> Clause:
        return Clause(rule.formula, rule.outcome, keyword.line, opens_tier=True)

    def otherwise(self, keyword: Token, outcome: Term) -> Clause:
        return Clause(None, outcome, keyword.line)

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

    def first_conjunct(self, conjunct: Node) -> list[Node]:
        return [conjunct]

    def next_conjunct(self, conjuncts: list[Node], conjunct: Node) -> list[Node]:
        conjuncts.append(conjunct)
        return conjuncts

    def negation(self, keyword: Token, operand: Node) -> Node:
        return Join(keyword.start_pos or 0, "not", [operand])

    def bracketed(self, bracket: Token, formula: Node) -> Node:
        formula.start = bracket.start_pos or 0
        return formula

    def constant(self, word: Token) -> Node:
        return Join(word.start_pos or 0, "and" if word.type == "TRUE" else "or", [])

    def flag(self, name: Term) -> Node:
        return Test(name.start, name, "flag")

    def membership(self, name: Term, negated: Token | None, *values: Term) -> Node:
        test = Test(name.start, name, "in", values)
        return Join(name.start, "not", [test]) if negated else test

    def absence(self, name: Term, negated: Token | None, _missing: Token) -> Node:
        test = Test(name.start, name, "missing")
        return Join(name.start, "not", [test]) if negated else test

    def comparison(self, left: Term, sign: Token, right: Term, *rest: Any) -> Node:
        if not rest:
            return _compared(left, sign, right)
        directions = {_operator(each)[0] for each in (sign, rest[0])}
        if len(rest) > 2 or not right.can_be_name or directions not in ({"<"}, {">"}):
            raise MistakeError(
                rest[0].start_pos,
                "A chain runs one way, with one name between two values, as in 2 < x <= 6. "
                "Join other comparisons with 'and'.",
            )
        first = Test(left.start, right, _MIRRORED[_operator(sign)], (left,))
        return Join(left.start, "and", [first, _compared(right, *rest)])


def _operator(sign: Token) -> str:
    return _OPERATORS.get(sign.value, str(sign.value))


def _compared(left: Term, sign: Token, right: Term) -> Test:
    operator = _operator(sign)
    name, value = (left, right) if left.can_be_name else (right, left)
    if not name.can_be_name:
        hint = f" If it is a name, write {name_text(str(left.value))}." * (left.form == "TEXT")
        raise MistakeError(
            left.start, f"A comparison needs a name, but {value_text(left.value)} is a value.{hint}"
        )
    if value.form == "QUOTED_NAME" and operator in ("=", "!="):
        raise MistakeError(value.start, _incomparable(name, operator, value))
    return Test(left.start, name, operator if name is left else _MIRRORED[operator], (value,))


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
    test.name, test.operator, test.values = value, _MIRRORED[test.operator], (name,)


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
