"""What rule text says, before any name is looked up. `start` and `end` are offsets in the text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from logictree.language.terms import Term
from logictree.model.formula import SCORES

ORDERS = ("<", "<=", ">", ">=")


@dataclass(slots=True, eq=False)
class Arithmetic:
    """An operator or a function of `model/expression.py`, and its operands."""

    start: int
    end: int
    operator: str
    operands: "tuple[Side, ...]"
    size: int
    is_bracketed: bool = False


Side: TypeAlias = Term | Arithmetic


@dataclass(slots=True, eq=False)
class Test:
    """A subject against its values, by a comparison, "in" or a test of text; or a "flag" alone."""

    start: int
    subject: Side
    operator: str
    values: tuple[Side, ...] = ()
    sign: str = ""
    """The operator as it was typed, such as `==` or `is`."""
    is_bracketed: bool = False

    @property
    def name(self) -> str | None:
        """The subject's name, or None if it is arithmetic."""
        return str(self.subject.value) if isinstance(self.subject, Term) else None

    @property
    def terms(self) -> list[Term]:
        """Those of the values that are no arithmetic."""
        return [each for each in self.values if isinstance(each, Term)]


@dataclass(slots=True, eq=False)
class Join:
    """A connective; or a score, with its points; or a score's comparison, with its bound."""

    start: int
    connective: str
    operands: "list[Node]"
    numbers: tuple[Term, ...] = ()
    is_bracketed: bool = False
    chain: "tuple[Side | Node | str, ...]" = ()
    """The sides and signs of an `and` that was written as `2 < x <= 6` is."""


Node: TypeAlias = Test | Join


class Definition(NamedTuple):
    """A `let`. A Term is a constant's value."""

    name: Term
    body: Node | Side
    line: int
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
    positive: Term | None
    reading: list[tuple[Term, Term]]
    line: int
    start: int
    end: int


class Ending(NamedTuple):
    """An outcome, and the target's name where it was written as `play = no`."""

    term: Term
    target: Term | None = None
    has_return: bool = False
    is_complete: bool = True


@dataclass(slots=True, eq=False)
class Clause:
    """An `if`, an `else if` or, with no formula, an `else`."""

    start: int
    line: int | None
    formula: Node | None
    body: "Ending | Block"
    follows_else: bool = False


@dataclass(slots=True, eq=False)
class Block:
    """Clauses that belong together, at the top of the text or within a branch."""

    clauses: list[Clause]
    is_bracketed: bool = False
    has_return: bool = False
    is_complete: bool = False
    """Whether it ends in an `else`, as each block within it does."""


class RuleFile(NamedTuple):
    declarations: list[Declaration]
    definitions: list[Definition]
    dont_cares: list[Node]
    body: Node | Block

    @property
    def clauses(self) -> list[Clause]:
        """Every clause, nested ones too, in the order of the text; none for a bare formula."""
        return list(clauses_in(self.body)) if isinstance(self.body, Block) else []

    @property
    def formulas(self) -> list[Node]:
        """The formula of each `if`, or the one bare formula."""
        if isinstance(self.body, Block):
            return [clause.formula for clause in self.clauses if clause.formula]
        return [self.body]


def is_score(part: Node | Side) -> bool:
    return isinstance(part, Join) and part.connective in SCORES


def nodes_in(roots: Iterable[Node]) -> Iterator[Node]:
    """Each connective once and each test wherever it stands, in the order of the text."""
    seen: set[Node] = set()  # A score between two bounds is an operand of both.
    pending = list(roots)[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, Join):
            if node in seen:
                continue
            seen.add(node)
            pending.extend(reversed(node.operands))
        yield node


def tests_in(roots: Iterable[Node]) -> list[Test]:
    """The tests, in the order of the text."""
    return [node for node in nodes_in(roots) if isinstance(node, Test)]


def terms_in(*sides: Side) -> Iterator[Term]:
    """The names and values, left to right. Arithmetic is small enough to recurse on."""
    for side in sides:
        if isinstance(side, Term):
            yield side
        else:
            yield from terms_in(*side.operands)


def has_name(side: Side) -> bool:
    if isinstance(side, Term):
        return side.can_be_name
    return any(term.can_be_name for term in terms_in(side))


def clauses_in(block: Block) -> Iterator[Clause]:
    """Every clause, nested ones too, in the order of the text."""
    pending = block.clauses[::-1]
    while pending:
        clause = pending.pop()
        yield clause
        if isinstance(clause.body, Block):
            pending.extend(reversed(clause.body.clauses))
