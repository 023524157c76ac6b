"""SQL's arithmetic as calculations on columns.

A computed attribute has no `if` in it. So an expression with COALESCE, NULLIF or CASE is read in
pieces: each is a plain calculation, and the rows on which the expression is that calculation.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from fractions import Fraction
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import sqlglot
from sqlglot import exp

from logictree.formats.branches import may_hold
from logictree.formats.sql import terms
from logictree.formats.sql.operands import Operand, coalesced, known_call, operand
from logictree.formats.sql.script import ENGINES, Node, spelt, unreadable
from logictree.formats.sql.selects import is_choice, whens
from logictree.model.expression import NEGATIVE, OPERATIONS
from logictree.model.formula import TRUE, Formula, all_of, any_of, negation, nodes_in
from logictree.runtime.errors import LimitError, ModelError

if TYPE_CHECKING:
    from logictree.formats.sql.predicates import Predicates

MAX_PIECES = 1024

_OPERATORS = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.SafeDivide: "/"}
_EXTREMES = {exp.Least: "min", exp.Min: "min", exp.Greatest: "max", exp.Max: "max"}


class Calculation(NamedTuple):
    """An operator of `model/expression.py` and its operands."""

    operator: str
    operands: "tuple[Term, ...]"
    may_truncate: bool = False
    """Whether it is a division that drops its remainder if its columns are integers."""


Term: TypeAlias = Operand | Calculation


class Piece(NamedTuple):
    """Where an expression is `scale` times a term, unless that is NULL."""

    where: Formula
    term: Term
    scale: int = 1


def parts_of(term: Term) -> Iterator[Term]:
    """A term and all the terms in it."""
    yield term
    for inner in term.operands if isinstance(term, Calculation) else ():
        yield from parts_of(inner)


def constant_of(term: Term) -> Any:
    """The value of a constant; None for any other term."""
    return term.value if isinstance(term, Operand) and term.column is None else None


def is_ratio_test(test: Calculation) -> bool:
    """Whether a division that could drop its remainder plainly does not, as in `a / b > 0.45`."""
    left, bound = test.operands[0], constant_of(test.operands[1])
    is_fraction = isinstance(bound, float) and not bound.is_integer()
    return isinstance(left, Calculation) and left.may_truncate and is_fraction


def require_remainders_kept(node: Node, test: Calculation) -> None:
    """Refuse a comparison whose answer turns on whether a division drops its remainder."""
    left, bound = test.operands[0], constant_of(test.operands[1])
    # A quotient reaches a whole number just when its whole part does, as in a / b >= 2.
    is_whole = type(bound) in (int, float) and bound % 1 == 0 and bound != 0
    is_immune = is_whole and test.operator in ((">=", "<") if bound > 0 else ("<=", ">"))
    is_plain = is_immune or is_ratio_test(test)
    for part in parts_of(test):
        if isinstance(part, Calculation) and part.may_truncate and not (is_plain and part is left):
            raise remainder_error(node)


def remainder_error(node: Node) -> ModelError:
    return unreadable(
        node,
        "divides, which drops the remainder of integers in PostgreSQL, SQLite and SQL Server",
        "To keep it, write 1.0 * a / b, or open the file with `-- dialect: spark` or `-- dialect: "
        "duckdb` if that is the engine. To drop it, compute the quotient as a column.",
    )


def on_one_scale(first: Piece, second: Piece) -> tuple[int, Term, Term]:
    """The greatest factor that two pieces share, and the term of each once divided by it."""
    if first.scale == second.scale == 1:
        return 1, first.term, second.term
    values = [constant_of(piece.term) for piece in (first, second)]
    sizes = [
        value if type(value) is int else piece.scale
        for value, piece in zip(values, (first, second), strict=True)
    ]
    shared = math.gcd(*sizes)
    left, right = (
        Operand(value=size // shared) if type(value) is int else _times(size // shared, piece.term)
        for value, size, piece in zip(values, sizes, (first, second), strict=True)
    )
    return shared, left, right


def _times(factor: int, term: Term) -> Term:
    return term if factor == 1 else Calculation("*", (Operand(value=factor), term))


class Calculations:
    """Reads expressions as pieces. `conditions` reads the tests inside them."""

    def __init__(self, conditions: "Predicates") -> None:
        self._conditions, self._script = conditions, conditions.script

    def pieces(self, node: Node) -> list[Piece]:
        """An expression's pieces, of which at most one has a value on any row; or a ModelError."""
        found = []
        self._conditions.spend_step()
        for piece in self._all_pieces(node.unnest()):
            if self._conditions.is_survey or may_hold(piece.where):
                found.append(piece)
            if len(found) > MAX_PIECES:
                raise LimitError(
                    f"the CASEs and COALESCEs of one expression combine in over {MAX_PIECES:,} "
                    "ways, which is the limit.",
                    "Compute some of it as a column.",
                )
        return found

    def where_known(self, node: Node, pieces: Iterable[Piece]) -> Formula:
        """Where an expression with these pieces is not NULL."""
        known = partial(self._conditions.where_known, node)
        formula = any_of(all_of([piece.where, known(piece.term)]) for piece in pieces)
        for _ in nodes_in([formula]):  # It is repeated in later pieces, and so in their own.
            self._conditions.spend_step()
        return formula

    def _all_pieces(self, node: Node) -> Iterable[Piece]:
        """An expression's pieces, including those that no row can reach."""
        if (simple := operand(node, self._script)) is not None:
            return self._pieces_of_operand(node, simple)
        arguments = list(node.iter_expressions())
        if isinstance(node, exp.SafeDivide):
            arguments[1] = exp.Nullif(this=arguments[1].copy(), expression=exp.Literal.number(0))
        if type(node) in _OPERATORS:
            left, right = map(self.pieces, arguments)
            if self._script.engine == "sqlite" and any(map(_is_date_as_text, arguments)):
                remedy = "For days, subtract JULIANDAY(DATE(b)) from JULIANDAY(DATE(a))."
                raise unreadable(node, "computes with only the year of a date in SQLite", remedy)
            if isinstance(node, exp.Div):
                self._require_null_for_zero(node)
            return self._pieces_of_operator(node, _OPERATORS[type(node)], left, right)
        if isinstance(node, exp.Pow) and spelt(node.expression) == "2":
            return self._pieces_of_operator(
                node, "*", self.pieces(node.this), self.pieces(node.this)
            )
        if isinstance(node, exp.Neg | exp.Abs):
            name = "abs" if isinstance(node, exp.Abs) else NEGATIVE
            pieces = self.pieces(node.this)
            return [each._replace(term=_calculated(node, name, each.term)) for each in pieces]
        if type(node) in _EXTREMES and len(arguments) > 1:
            return self._pieces_of_extreme(node, map(self.pieces, arguments))
        if coalesced(node):
            return self._pieces_of_coalesce(node, map(self.pieces, arguments))
        if isinstance(node, exp.Nullif):
            same = exp.EQ(this=node.this.copy(), expression=node.expression.copy())
            return _limited_to(negation(self._conditions.where_true(same)), self.pieces(node.this))
        if is_choice(node):
            return self._pieces_of_case(node)
        return self._pieces_of_call(node)

    def _pieces_of_operand(self, node: Node, simple: Operand) -> list[Piece]:
        fill = [] if simple.value is None else [Piece(TRUE, simple._replace(column=None, scale=1))]
        if simple.column is None:
            return fill
        column = [Piece(TRUE, simple._replace(value=None, scale=1), simple.scale)]
        return list(self._pieces_of_coalesce(node, [column, fill])) if fill else column

    def _pieces_of_case(self, node: Node) -> Iterator[Piece]:
        if _is_exact_sign(node):
            yield from self.pieces(node.args["ifs"][0].args["true"])
            return
        undecided: Formula = TRUE
        for test, result in whens(node):
            holds = TRUE if test is None else self._conditions.where_true(test)
            yield from _limited_to(all_of([undecided, holds]), self.pieces(result))
            undecided = all_of([undecided, negation(holds)])

    def _pieces_of_call(self, node: Node) -> Iterator[Piece]:
        unit = node.args.get("unit")
        if isinstance(node, exp.DateDiff) and (unit is None or unit.name.upper() == "DAY"):
            # For SQL Server, sqlglot wraps each argument in a conversion to a timestamp.
            ends = [node.this, node.expression]
            ends = [each.this if isinstance(each, exp.TimeStrToTime) else each for each in ends]
            days = [exp.cast(each, "date") for each in ends]
            yield from self._pieces_of_operator(node, "-", *map(self.pieces, days))
            return
        if (call := known_call(node, self._script)) is None:
            raise _not_understood(node)
        for piece in self.pieces(call[0]):
            term: Term | None = piece.term
            if isinstance(term, Operand):
                term = call[1](term)
            elif not (isinstance(node, exp.Cast) and _cast_keeps_value(node, piece.term, call[1])):
                term = None
            if term is None:
                raise _not_understood(node)
            yield piece._replace(term=term)

    def _pieces_of_coalesce(self, node: Node, arguments: Iterable[list[Piece]]) -> Iterator[Piece]:
        all_null: Formula = TRUE
        for pieces in arguments:
            yield from _limited_to(all_null, pieces)
            all_null = all_of([all_null, negation(self.where_known(node, pieces))])

    def _pieces_of_extreme(self, node: Node, arguments: Iterator[list[Piece]]) -> list[Piece]:
        """The pieces of MIN or MAX, or of LEAST or GREATEST, which pass over a NULL."""
        skips_null = isinstance(node, exp.Least | exp.Greatest)
        if self._script.grammar == "sqlite":  # There, sqlglot parses MAX(a, b) as a GREATEST too.
            skips_null = bool(node.args.get("ignore_nulls"))
        if skips_null and self._script.grammar not in (*ENGINES, "tsql"):
            raise unreadable(node, "passes over a NULL in some engines, but not in others")
        found = next(arguments)
        all_null = negation(self.where_known(node, found))
        for pieces in arguments:
            both = list(self._pieces_of_operator(node, _EXTREMES[type(node)], found, pieces))
            is_null = negation(self.where_known(node, pieces))
            alone = (
                [*_limited_to(is_null, found), *_limited_to(all_null, pieces)] if skips_null else []
            )
            found, all_null = [*both, *alone], all_of([all_null, is_null])
        return found

    def _pieces_of_operator(
        self, node: Node, name: str, left: list[Piece], right: list[Piece]
    ) -> Iterator[Piece]:
        pairs: Iterable[tuple[Piece, Piece]] = product(left, right)
        if self._conditions.is_survey:  # It is enough that each piece is met once.
            pairs = [*product(left, right[:1]), *product(left[:1], right[1:])]
        for first, second in pairs:
            self._conditions.spend_step()
            where = all_of([first.where, second.where])
            if name == "*":
                yield Piece(where, *_product_and_scale(node, first, second))
                continue
            scale, *sides = on_one_scale(first, second)
            term = _calculated(node, name, *sides)
            if isinstance(node, exp.Div) and isinstance(term, Calculation):
                term = term._replace(may_truncate=_may_truncate(node, self._script.engine))
            if isinstance(term, Calculation) and name != "/":
                yield Piece(where, term, scale)
            elif name == "/" or scale == 1:
                yield Piece(where, term)
            else:
                yield Piece(where, Operand(value=constant_of(term) * scale))

    def _require_null_for_zero(self, node: Node) -> None:
        divisor = node.expression.unnest()
        is_guarded = isinstance(divisor, exp.Nullif) or not divisor.find(exp.Column)
        if self._script.engine == "duckdb" and not is_guarded:
            cause = "is infinite in DuckDB where the divisor is zero"
            raise unreadable(node, cause, f"Divide by NULLIF({spelt(divisor)}, 0).")


def _is_date_as_text(node: Node) -> bool:
    return isinstance(node.unnest(), exp.Date | exp.TsOrDsToDate)


def _limited_to(where: Formula, pieces: list[Piece]) -> list[Piece]:
    return [piece._replace(where=all_of([where, piece.where])) for piece in pieces]


def _product_and_scale(node: Node, first: Piece, second: Piece) -> tuple[Term, int]:
    for factor, other in ((first, second), (second, first)):
        value = constant_of(factor.term)
        if value == 1 and constant_of(other.term) is None:
            return other.term, other.scale
        if type(value) is int and value > 0 and other.scale > 1:
            return other.term, other.scale * value
    return _calculated(node, "*", first.term, second.term), first.scale * second.scale


def _calculated(node: Node, name: str, *operands: Term) -> Term:
    """A calculation or, if its operands are constants, its value."""
    values = [constant_of(each) for each in operands]
    if name in ("+", "-") and values[0] is None and values[1] == 0:
        return operands[0]
    if name == "+" and values[0] == 0 and values[1] is None:
        return operands[1]
    if None in values:
        return Calculation(name, operands)
    if name == "-" and all(isinstance(each, date) for each in values):
        return Operand(value=(values[0] - values[1]).days)
    if not all(type(each) in (int, float) and math.isfinite(each) for each in values):
        raise _not_understood(node)
    is_whole = float not in map(type, values)
    if name != "/" or values[1]:
        exact = OPERATIONS[name](*(Fraction(repr(each)) for each in values))
        if is_whole and exact.denominator == 1:
            return Operand(value=int(exact))
        if not is_whole and abs(exact) < 1e300 and Fraction(repr(float(exact))) == exact:
            return Operand(value=float(exact))
    raise unreadable(node, "is arithmetic that engines round differently", "Write its value.")


def _may_truncate(division: Node, engine: str) -> bool:
    """Whether nothing shows that a division keeps its remainder, as a decimal point would."""
    # In SQLite, a cast to DECIMAL leaves an integer as it is.
    reals = exp.DataType.FLOAT_TYPES if engine == "sqlite" else exp.DataType.REAL_TYPES
    for part in division.walk(prune=lambda e: isinstance(e, exp.Predicate) or e.is_number):
        if _is_float_literal(part) and not _may_give_way(part, engine):
            return False
        if isinstance(part, exp.Cast) and part.to.is_type(*reals):
            return False
        if isinstance(part, exp.Pow) and engine:  # In SQL Server, a power of an integer is one.
            return False
    return engine not in ("duckdb", "spark")


def _is_float_literal(node: Node) -> bool:
    return bool(node.is_number and not node.is_int)


def _may_give_way(number: Node, engine: str) -> bool:
    """Whether an integer may stand in a constant's place, as for the 0.0 of COALESCE(a, 0.0).

    SQLite goes by the type of each value, where other engines give all the alternatives one type.
    """
    choice = number.parent.parent if number.parent.arg_key == "ifs" else number.parent
    if engine == "sqlite" and is_choice(choice):
        return not all(_is_float_literal(e) or isinstance(e, exp.Null) for _, e in whens(choice))
    if engine == "sqlite" and type(choice) in _EXTREMES:
        return True
    return isinstance(choice, exp.Coalesce | exp.Nullif) and engine != "postgres"


def _cast_keeps_value(cast: Node, term: Term, convert: Callable[[Operand], Operand | None]) -> bool:
    """Whether a cast leaves a calculation's value as it is."""
    if not cast.to.is_type(*exp.DataType.NUMERIC_TYPES):
        return False
    columns = [each for each in parts_of(term) if isinstance(each, Operand) and each.column]
    is_days = all(each.kind == "date" for each in columns) and len(list(parts_of(term))) == 3
    is_days = is_days and isinstance(term, Calculation) and term.operator == "-"
    return is_days or convert(Operand(columns[0].column)) is not None


def _not_understood(node: Node) -> Exception:
    if node.find(exp.Select):
        cause = "holds a subquery, which is not read"
    elif isinstance(node, exp.AggFunc | exp.Window):
        cause = "is computed from other rows, but a model decides on one"
    elif isinstance(node, exp.Cast):
        cause = "is a CAST that may round or cut its value"
    elif isinstance(node, exp.CurrentDate | exp.CurrentTimestamp | exp.Interval):
        cause = "depends on the calendar, which a model does not know"
    else:
        cause = "is not a column, a constant or a function that a model can hold"
    return unreadable(node, cause, "Compute it as a column first, as in an inner SELECT.")


def _is_exact_sign(case: Node) -> bool:
    """Whether a CASE is just what `terms.with_exact_sign` makes of its own first result."""
    if not (isinstance(case, exp.Case) and isinstance(case.args.get("default"), exp.Sub)):
        return False
    text = terms.with_exact_sign(_term_of(case.args["ifs"][0].args["true"]))
    return spelt(sqlglot.parse_one(text, "sqlite")) == spelt(case)


def _term_of(node: Node) -> terms.Term:
    """The term that `terms.spelt` writes as this node."""
    node = node.unnest()
    name = "abs" if isinstance(node, exp.Abs) else _OPERATORS.get(type(node))
    name = name or _EXTREMES.get(type(node))
    if name is not None and name != "/":
        return terms.Operation(name, tuple(map(_term_of, node.iter_expressions())))
    if node.is_int:
        return int(node.to_py())
    if isinstance(node, exp.Case) and isinstance(test := node.args["ifs"][0].this, exp.LT):
        sign = terms.Operation("sign", (_term_of(test.this),))
        if spelt(sqlglot.parse_one(terms.spelt(sign), "sqlite")) == spelt(node):
            return sign
    return terms.Cell(node.sql("sqlite", comments=False))
