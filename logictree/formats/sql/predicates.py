"""SQL's conditions as formulas. Its logic has three values, so each gives two formulas."""

import math
import re
from datetime import date
from decimal import Decimal
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlglot import exp

from logictree.formats.branches import may_hold
from logictree.formats.sql.calculations import (
    Calculation,
    Calculations,
    Term,
    constant_of,
    on_one_scale,
    require_remainders_kept,
)
from logictree.formats.sql.operands import Operand, as_date, coalesced, operand
from logictree.formats.sql.patterns import PATTERN_TESTS, TextTest, compared_part, text_test
from logictree.formats.sql.script import Node, Script, line_of, spelt, unreadable
from logictree.model.arithmetic import TEXT_FUNCTIONS
from logictree.model.condition import Condition
from logictree.model.expression import MIRRORED
from logictree.model.formula import (
    FALSE,
    TRUE,
    Compound,
    Formula,
    all_of,
    any_of,
    negation,
    score,
    score_against,
)
from logictree.model.scores import COMPARISONS
from logictree.model.values import plain_text
from logictree.runtime.errors import LimitError

if TYPE_CHECKING:
    from logictree.formats.sql.domains import Domains
    from logictree.formats.sql.survey import Survey

MAX_CONDITIONS = 1_000_000
MAX_STEPS, _STEPS_A_NODE = 20_000, 4

_SIGNS = {exp.EQ: "=", exp.NEQ: "!=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_DATE_OR_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{2}:[0-9]{2}:[0-9]{2}")


class Truth(NamedTuple):
    """Where a condition is TRUE and where it is FALSE. Anywhere else it is NULL."""

    true: Formula
    false: Formula
    is_known: bool
    """Whether it is never NULL."""
    size: int = 1
    """How many comparisons its formulas hold, written out."""

    def __invert__(self) -> "Truth":
        return Truth(self.false, self.true, self.is_known, self.size)


def never_null(formula: Formula, size: int = 1) -> Truth:
    """The truth that is TRUE where a formula holds, and FALSE everywhere else."""
    return Truth(formula, negation(formula), True, size)


NULL = Truth(FALSE, FALSE, False)


class Atom(NamedTuple):
    """A column against constants: `=` one of them, in order with one, or with none, `is null`."""

    node: Node
    subject: Operand
    sign: str
    values: tuple[Any, ...] = ()


class Predicates:
    """Reads SQL conditions as formulas, given the `columns` that they test."""

    def __init__(self, script: Script, columns: "Survey | Domains") -> None:
        self.script, self.is_survey, self._columns = script, columns.is_survey, columns
        self._calculations = Calculations(self)
        self._when: Node = None
        self._steps = self._most_steps = 0

    def read(self, when: Node) -> Formula:
        """Where a whole condition, such as that of a WHEN, is TRUE."""
        self._when, self._steps, self._most_steps = when, 0, MAX_STEPS
        return self.where_true(when)

    def spend_step(self) -> None:
        """Stop if nested functions, which each read an argument twice, multiply the work."""
        self._steps += 1
        if self._steps == MAX_STEPS:
            self._most_steps += _STEPS_A_NODE * sum(1 for _ in self._when.walk())
        if self._steps > self._most_steps:
            raise LimitError(
                f"the functions nested in the condition on line {line_of(self._when)} stand for "
                f"over {MAX_STEPS:,} comparisons, which is the limit.",
                "Compute some of it as a column.",
            )

    def truth(self, node: Node) -> Truth:
        self.spend_step()
        node = node.unnest()
        found = self._truth_before_not(node)
        if found.size > MAX_CONDITIONS:
            raise LimitError(f"a condition stands for over {MAX_CONDITIONS:,} comparisons.")
        return ~found if node.args.get("negate") else found

    def where_true(self, node: Node) -> Formula:
        node = node.unnest()
        if isinstance(node, exp.And):  # This spares working out where it is FALSE.
            return all_of([self.truth(part).true for part in node.flatten()])
        return self.truth(node).true

    def where_known(self, node: Node, term: Term) -> Formula:
        """Where a term, which is part of `node`, is not NULL."""
        if isinstance(term, Operand):
            return negation(self._where_null(node, term))
        test = Calculation(">=", (term, Operand(value=1)))  # Any bound will do.
        require_remainders_kept(node, test)
        signed = self._columns.computed(node, test)
        return any_of([signed.true, signed.false])

    def _truth_before_not(self, node: Node) -> Truth:
        """A condition's truth, leaving out the NOT of NOT LIKE or IS NOT, which `truth` adds."""
        if type(node) in _SIGNS:
            return self._truth_of_comparison(node, node.this, _SIGNS[type(node)], node.expression)
        if isinstance(node, exp.Not):
            return ~self.truth(node.this)
        if isinstance(node, exp.And):
            return _all([self.truth(part) for part in node.flatten()])
        if isinstance(node, exp.Or):
            return _any([self.truth(part) for part in node.flatten()])
        if isinstance(node, exp.Between) and not node.args.get("symmetric"):
            low = self._truth_of_comparison(node, node.this, ">=", node.args["low"])
            return _all([low, self._truth_of_comparison(node, node.this, "<=", node.args["high"])])
        if isinstance(node, exp.In) and node.expressions:
            return self._truth_of_in(node, node.this, node.expressions)
        if isinstance(node, exp.Is | exp.NullSafeEQ | exp.NullSafeNEQ):
            same = self._truth_of_is(node, node.this.unnest(), node.expression.unnest())
            return ~same if isinstance(node, exp.NullSafeNEQ) else same
        if isinstance(node, PATTERN_TESTS):
            return self._truth_of_pattern(node, text_test(node, self.script))
        if isinstance(node, exp.IsNan):
            return self._truth_of_nan_test(node, node.this)
        is_null = isinstance(node, exp.Anonymous) and node.name.upper() == "ISNULL"
        if is_null and len(node.expressions) == 1:
            return self._truth_of_is(node, node.expressions[0].unnest(), exp.null())
        if len(arguments := coalesced(node)) == 2:
            first, fill = map(self.truth, arguments)
            if fill.true is TRUE or fill.false is TRUE:
                true = first.true if fill.false is TRUE else negation(first.false)
                return never_null(true, first.size)
        flag = operand(node, self.script)
        if flag is None:
            self._calculations.pieces(node)  # This names whatever it cannot read.
        if flag is None or flag.value not in (None, 0, 1):
            raise unreadable(node, "is a value, not a condition", "For a list, write x IN (1, 2).")
        return self._truth_of_atom(node, flag, "=", [Operand(value=True)])

    def _truth_of_comparison(self, node: Node, left: Node, sign: str, right: Node) -> Truth:
        """The truth of `left sign right`, which is part of `node`."""
        if (listed := _array_items(sign, right)) is not None:
            among = self._truth_of_in(node, left, listed)
            return among if sign == "=" else ~among
        left, right = left.unnest(), right.unnest()
        if sign == "!=" and (listed := _array_items("=", right)):
            # `<> ANY` holds where one item differs, so it is not the opposite of `= ANY`.
            return _any([self._truth_of_comparison(node, left, sign, each) for each in listed])
        if sign == "!=":
            return ~self._truth_of_comparison(node, left, "=", right)
        if sign == "=" and (_is_condition(left) or _is_condition(right)):
            return ~_parity([self.truth(left), self.truth(right)])
        one, other = operand(left, self.script), operand(right, self.script)
        if one and other and not (one.column and other.column) and one.scale == other.scale:
            return self._truth_of_terms(node, one, sign, other)
        if other and (points := self._truth_of_score(left, sign, other)):
            return points
        if other and (test := compared_part(left, sign, constant_of(other))):
            return self._truth_of_pattern(node, test)
        ways = []
        for first, second in product(*map(self._calculations.pieces, (left, right))):
            self.spend_step()
            _, before, after = on_one_scale(first, second)
            where = all_of([first.where, second.where])
            ways.append((where, self._truth_of_terms(node, before, sign, after)))
        return _in_pieces(ways)

    def _truth_of_terms(self, node: Node, left: Term, sign: str, right: Term) -> Truth:
        if isinstance(left, Operand) and left.column is None:
            left, sign, right = right, MIRRORED[sign], left
        if isinstance(left, Operand) and isinstance(right, Operand) and right.column is None:
            return self._truth_of_atom(node, left, sign, [right])
        test = Calculation(sign, (left, right))
        require_remainders_kept(node, test)
        return self._columns.computed(node, test)

    def _truth_of_in(self, node: Node, subject: Node, listed: list[Node]) -> Truth:
        simple, others = operand(subject, self.script), [operand(e, self.script) for e in listed]
        constants = [each for each in others if each and each.column is None]
        if simple and simple.scale == 1 and len(constants) == len(others):
            return self._truth_of_atom(node, simple, "=", constants)
        return _any([self._truth_of_comparison(node, subject, "=", each) for each in listed])

    def _truth_of_pattern(self, node: Node, test: TextTest) -> Truth:
        ways = []
        for where, term, _ in self._calculations.pieces(test.subject):
            if not isinstance(term, Operand):
                raise unreadable(node, "matches a number against a pattern")
            name, sought = test.operator, test.part
            if {"starts with": sought[:1], "ends with": sought[-1:]}.get(name) == " ":
                raise unreadable(node, "tests for padding, which no proof covers")
            if test.ignores_case(term, self.script):
                term, sought = term._replace(steps=(*term.steps, str.lower)), sought.lower()
            if name == "=":
                found = self._truth_of_atom(node, term, "=", [Operand(value=sought)])
            elif term.column is None:
                text = plain_text(term.applied(plain_text(term.value)))
                found = never_null(TRUE if TEXT_FUNCTIONS[name](text, sought) else FALSE)
            else:
                found = self._columns.computed(
                    node, Calculation(name, (term, Operand(value=sought)))
                )
            ways.append((where, ~found if test.is_negated else found))
        return _in_pieces(ways)

    def _truth_of_atom(
        self, node: Node, subject: Operand, sign: str, constants: list[Operand]
    ) -> Truth:
        """The truth of `subject sign constant`, or for `=` of being among the constants."""
        if any(each.collation == "NOCASE" for each in constants):
            subject = subject._replace(collation="NOCASE")
        values = tuple(each.value for each in constants if each.value is not None)
        if not (subject.steps or subject.collation):
            values = tuple(as_date(value, node) for value in values)
        for value in values:
            if type(value) is int and subject.column and float(value) != value:
                raise unreadable(node, "has a number that is too large to be held exactly")
            if isinstance(value, float) and math.isnan(value):
                if sign != "=" or len(constants) > 1:
                    raise unreadable(node, "compares with NaN, on which engines differ")
                return self._truth_of_nan_test(node, subject.column or exp.null())
        atom = Atom(node, subject, sign, values)
        fixed = subject.value is not None and atom_holds(atom, subject.value)
        if subject.column is None:
            found = NULL if subject.value is None else never_null(TRUE if fixed else FALSE)
        elif not values:
            found = NULL
        else:
            true = self._columns.passing(atom).with_missing(fixed)
            false = (~true).with_missing(subject.value is not None and not fixed)
            found = Truth(true, false, subject.value is not None or not true.attribute.nullable)
        # Beside a NULL, what is not found in a list may yet be in it.
        return found if len(values) == len(constants) else Truth(found.true, FALSE, False)

    def _where_null(self, node: Node, subject: Operand) -> Formula:
        if subject.column is None or subject.value is not None:
            return TRUE if subject.value is None else FALSE
        return self._columns.passing(Atom(node, subject, "=")).with_missing(True)

    def _truth_of_nan_test(self, node: Node, subject: Node) -> Truth:
        """A test for NaN. No number is one, since a NaN counts as a blank."""
        null = self._truth_of_is(node, subject.unnest(), exp.null()).true
        return Truth(FALSE, negation(null), isinstance(null, Condition) and null.is_empty)

    def _truth_of_is(self, node: Node, left: Node, right: Node) -> Truth:
        """The truth of `left IS right`, by which a NULL equals a NULL."""
        if not isinstance(right, exp.Null):
            same = self._truth_of_comparison(node, left, "=", right)
            if (other := operand(right, self.script)) and other.value is not None:
                return never_null(same.true, same.size)
            nulls = [self._truth_of_is(node, each, exp.null()) for each in (left, right)]
            return _any([never_null(same.true, same.size), _all(nulls)])
        if _is_condition(left):
            inner = self.truth(left)
            return never_null(negation(any_of([inner.true, inner.false])), 2 * inner.size)
        if simple := operand(left, self.script):
            return never_null(self._where_null(node, simple))
        if arguments := coalesced(left):
            return _all([self._truth_of_is(node, each.unnest(), right) for each in arguments])
        return ~never_null(self._calculations.where_known(node, self._calculations.pieces(left)))

    def _truth_of_score(self, total: Node, sign: str, bound: Operand) -> Truth | None:
        """The truth of points that are added and compared, or tested for being odd; or None."""
        is_parity = isinstance(total, exp.Mod)
        is_sum = is_parity or isinstance(total, exp.Add | exp.Sub | exp.Case | exp.Cast)
        if not is_sum or bound.column or type(bound.value) not in (int, float):
            return None
        if not (terms := self._points(total.this if is_parity else total, is_parity)):
            return None
        truths = [
            self.truth(test) if may_be_null else never_null(self.where_true(test))
            for test, _, may_be_null in terms
        ]
        points = [Decimal(number) for _, number, _ in terms]
        if not is_parity:
            added = score([truth.true for truth in truths], points)
            return _null_where_any_is(score_against(added, sign, Decimal(str(bound.value))), truths)
        if total.expression.name != "2" or set(points) != {1} or sign != "=":
            return None
        return {1: _parity(truths), 0: ~_parity(truths)}.get(bound.value)  # type: ignore[arg-type]

    def _points(self, total: Node, is_parity: bool) -> list[tuple[Node, int, bool]]:
        """Each term's condition, its points and whether it can be NULL; none if it is no score."""
        terms, pending = [], [(total, 1)]
        while pending:
            node, factor = pending.pop()
            node = node.unnest()
            if isinstance(node, exp.Add | exp.Sub):
                other = -factor if isinstance(node, exp.Sub) else factor
                pending += [(node.expression, other), (node.this, factor)]
            elif isinstance(node, exp.Cast) and node.is_type(*exp.DataType.INTEGER_TYPES):
                # A cast column may hold any number, but `to_sql` brackets the flags of a parity.
                is_flag = is_parity and not isinstance(node.this, exp.Column)
                if not (is_flag or _is_condition(node.this.unnest())):
                    return []
                terms.append((node.this, factor, True))
            elif isinstance(node, exp.Case) and len(node.args["ifs"]) == 1 and not node.this:
                when = node.args["ifs"][0]
                results = when.args["true"], node.args.get("default") or exp.null()
                points, rest = (constant_of(operand(e, self.script) or Operand()) for e in results)
                # Engines differ on whether 0.1 + 0.2 is 0.3, so only whole points make a score.
                if type(points) is not int or rest != 0:
                    return []
                terms.append((when.this, factor * points, False))
            else:
                return []
        return terms


def atom_holds(atom: Atom, value: Any) -> bool:
    """Whether an atom holds where its subject, with its functions applied, has a value."""
    if atom.sign == "=":
        return any(_is_equal(value, other, atom.subject) for other in atom.values)
    if isinstance(value, str) and not _DATE_OR_TIME.fullmatch(value):
        raise unreadable(atom.node, "puts text in order, which depends on a collation")
    # Beside text a date is its own text, since the two sort alike.
    has_text = any(isinstance(each, str) for each in (value, *atom.values))
    value, *bounds = (str(e) if has_text and type(e) is date else e for e in (value, *atom.values))
    try:
        return any(COMPARISONS[atom.sign](value, bound) for bound in bounds)
    except TypeError:
        raise unreadable(atom.node, "compares values of two kinds") from None


def _is_equal(one: Any, other: Any, subject: Operand) -> bool:
    """Engines convert one side to the other's type, so 1, '1' and TRUE are one value."""
    if isinstance(one, str) or isinstance(other, str):
        return subject.key(one) == subject.key(other)
    return bool(one == other)


def _array_items(sign: str, node: Node) -> list[Node] | None:
    """The items of `= ANY (ARRAY[...])` or `<> ALL (ARRAY[...])`; None for any other node."""
    word = node.name.upper() if isinstance(node, exp.Anonymous) else node.key.upper()
    if (sign, word) not in (("=", "ANY"), ("=", "SOME"), ("!=", "ALL")):
        return None
    array = next(node.iter_expressions(), node).unnest()
    # PostgreSQL prints a view with the whole array cast to text[].
    if isinstance(array, exp.Cast) and spelt(array.to) in ("ARRAY<TEXT>", "ARRAY<VARCHAR>"):
        array = array.this.unnest()
    return array.expressions if isinstance(array, exp.Array) and array.expressions else None


def _is_condition(node: Node) -> bool:
    if arguments := coalesced(node):
        return isinstance(arguments[-1], exp.Boolean) or _is_condition(arguments[0].unnest())
    is_test = isinstance(node, exp.Predicate | exp.Connector | exp.Not | exp.IsNan | PATTERN_TESTS)
    return is_test and not isinstance(node, exp.SubqueryPredicate)


def _all(parts: list[Truth]) -> Truth:
    true, false = all_of(part.true for part in parts), any_of(part.false for part in parts)
    return Truth(true, false, all(part.is_known for part in parts), sum(p.size for p in parts))


def _any(parts: list[Truth]) -> Truth:
    return ~_all([~part for part in parts])


def _in_pieces(ways: list[tuple[Formula, Truth]]) -> Truth:
    """Join `(where, truth)` pairs: each truth applies where its formula holds; else NULL."""
    if len(ways) == 1 and ways[0][0] is TRUE:
        return ways[0][1]
    true = any_of(filter(may_hold, (all_of([where, truth.true]) for where, truth in ways)))
    false = any_of(filter(may_hold, (all_of([where, truth.false]) for where, truth in ways)))
    return Truth(true, false, False, sum(1 + truth.size for _, truth in ways))


def _parity(parts: list[Truth]) -> Truth:
    return _null_where_any_is(Compound("xor", tuple(part.true for part in parts)), parts)


def _null_where_any_is(formula: Formula, parts: list[Truth]) -> Truth:
    """A formula over where the parts are TRUE, which is NULL wherever one of them is."""
    unsure = [part for part in parts if not part.is_known]
    sure = [any_of([part.true, part.false]) for part in unsure]
    size = sum(part.size for part in parts) + 2 * sum(part.size for part in unsure)
    return Truth(all_of([formula, *sure]), all_of([negation(formula), *sure]), not unsure, size)
