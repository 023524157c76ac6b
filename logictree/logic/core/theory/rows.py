"""A real row that passes some conditions, or the few of them that no row passes together.

z3's answer is in real numbers, such as a third or the root of 2, while a cell is a double that
shows as a decimal. So its answer is moved to decimals, and only a row that the caller confirms by
exact arithmetic counts.
"""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

import z3

from logictree.logic.core.theory.terms import Terms, shown_decimal
from logictree.model.condition import Condition
from logictree.model.schema import Attribute
from logictree.model.values import Row, Value
from logictree.runtime.budget import budget_in_force

# z3 counts its steps, so that every run stops at the same place. The seconds are a backstop.
_STEPS, _STEPS_FOR_A_TRY, _MOST_SECONDS = 20_000_000, 200_000, 10
# Even past the time limit, as when a result is being written, an easy question gets its answer.
_LEAST_SECONDS = 0.2
_DECIMALS = (0, 1, 2, 3, 4, 6, 9, 12, 15)
_GRIDS = (0, 2, 6)
_ROUNDS = 3


class _Switch(NamedTuple):
    """A condition's formula, and a variable that turns it on, by which z3 can blame it."""

    formula: Any
    variable: Any
    wiring: Any


class RowFinder:
    """Asks z3 about one group of linked attributes."""

    def __init__(self, columns: Mapping[str, Condition], computed: Sequence[Condition]) -> None:
        """The arguments are the domains of the columns, by name, and of the computed attributes."""
        self._columns = {name: domain.attribute for name, domain in columns.items()}
        self._terms = terms = Terms(columns, [domain.attribute for domain in computed])
        self._reals = [name for name, each in self._columns.items() if each.kind == "number"]
        self._solver = _with_step_limit(z3.SimpleSolver(ctx=terms.context), _STEPS_FOR_A_TRY)
        self._solver.add(
            terms.facts + [terms.passes(each) for each in computed if not each.is_full]
        )
        self._switches: dict[Condition, _Switch] = {}
        self._model: Any = None
        self._core: list[Condition] = []

    def find(
        self, tests: list[Condition], confirms: Callable[[Row], bool]
    ) -> Row | list[Condition] | None:
        """A confirmed row, or some of the tests that rule one out, or None if z3 cannot decide."""
        with self._scope():
            for _ in range(_ROUNDS):
                if (answer := self._decide(tests)) != z3.sat:
                    return self._core if answer == z3.unsat else None
                model = self._model
                if (row := next(filter(confirms, self._attempts(tests)), None)) is not None:
                    return row
                self._solver.add(list(self._not_between_doubles(model)))
        return None

    def _attempts(self, tests: list[Condition]) -> Iterator[Row]:
        """Rows near z3's answer, the cheapest to find first."""
        yield self._row()
        with self._scope(tests):
            rounded = self._rounded_in_turn(self._reals)
        yield rounded
        # Rounding one by one misses 3x = 7y, which whole numbers meet.
        for decimals in _GRIDS if self._reals else ():
            scaled = (self._terms.points[name] * 10**decimals for name in self._reals)
            with self._scope(tests):
                found = self._allows(*map(z3.IsInt, scaled))
            if found:
                yield self._row()

    def plain_row(self, tests: list[Condition], wanted: Row, *, nearest: bool) -> Row | None:
        """A row, yet to be confirmed, with as many `wanted` values as fit and the rest short.

        With `nearest`, the rest are also as near to what is wanted as their digits allow.
        """
        points = {
            name: shown_decimal(attribute.point_of(wanted[name]) or 0)
            for name, attribute in self._columns.items()
            if wanted[name] is not None
        }
        with self._scope(tests):
            if not self._allows():
                return None
            for name, is_missing in self._terms.missing.items():
                if self._columns[name].nullable:
                    self._hold(z3.Not(is_missing) if name in points else is_missing)
            left = [name for name in points if not self._hold(self._is(name, points[name]))]
            for name in left:
                if self._columns[name].is_ordered and (nearest or name not in self._reals):
                    self._hold_nearest(name, points[name])
            return self._rounded_in_turn(
                [name for name in self._reals if name in left or name not in points]
            )

    def _rounded_in_turn(self, names: list[str]) -> Row:
        """The row once each of some numbers has as few decimals as the rest leave room for."""
        for name in names:
            for number in _roundings(self._number(name, self._model)):
                if self._hold(self._is(name, number)):
                    break
        return self._row()

    def _hold_nearest(self, name: str, wanted: Fraction) -> None:
        """Hold a column at the fewest steps from a value, with steps as coarse as will do."""
        variable, constant = self._terms.points[name], self._terms.constant
        for decimals in _DECIMALS if name in self._reals else (0,):
            if (wanted / (step := Fraction(1, 10**decimals))).denominator != 1:
                continue
            low, high = 0, math.ceil(abs(self._number(name, self._model) - wanted) / step)
            while low < high:
                reach = (middle := (low + high) // 2) * step
                if self._allows(
                    variable >= constant(wanted - reach), variable <= constant(wanted + reach)
                ):
                    high = middle
                else:
                    low = middle + 1
            for number in (wanted + low * step, wanted - low * step):
                if self._hold(self._is(name, number)):
                    return

    def _not_between_doubles(self, model: Any) -> Iterator[Any]:
        """The facts that no cell lies between the two doubles around each number of an answer."""
        for name in self._reals:
            number = self._number(name, model)
            if abs(number) < sys.float_info.max and shown_decimal(near := float(number)) != number:
                other = math.nextafter(
                    near, math.inf if shown_decimal(near) < number else -math.inf
                )
                below, above = map(self._terms.constant, sorted(map(shown_decimal, [near, other])))
                yield z3.Or(self._terms.points[name] <= below, self._terms.points[name] >= above)

    def _is(self, name: str, number: Fraction) -> Any:
        return self._terms.points[name] == self._terms.constant(number)

    @contextmanager
    def _scope(self, tests: Sequence[Condition] = ()) -> Iterator[None]:
        """A block in which some tests hold. What it adds then goes, so as not to slow z3."""
        self._solver.push()
        try:
            self._add(self._switch(test).formula for test in tests)
            yield
        finally:
            self._solver.pop()

    def _hold(self, formula: Any) -> bool:
        """Whether the formula fits with those held so far, which it then joins."""
        if fits := z3.is_true(self._model.eval(formula, True)) or self._allows(formula):
            self._add([formula])
        return fits

    def _allows(self, *formulas: Any) -> bool:
        """Whether a quick try finds an answer that also meets the formulas."""
        with self._scope():
            self._add(formulas)
            if found := self._check(self._solver) == z3.sat:
                self._model = self._solver.model()
        return bool(found)

    def _decide(self, tests: list[Condition]) -> Any:
        """z3's answer, with its model or its core kept. What a quick try leaves gets more work."""
        solver, switches = self._solver, list(map(self._switch, tests))
        with self._scope():
            self._add(each.wiring for each in switches)
            if (answer := self._check(solver, *(each.variable for each in switches))) == z3.unsat:
                blamed = {each.get_id() for each in solver.unsat_core()}
                pairs = zip(tests, switches, strict=True)
                self._core = [test for test, each in pairs if each.variable.get_id() in blamed]
            elif answer == z3.unknown:
                # Asked just once, z3 picks a complete method for products if it has one.
                solver = _with_step_limit(z3.Solver(ctx=self._terms.context), _STEPS)
                solver.add(self._solver.assertions(), *(each.formula for each in switches))
                answer, self._core = self._check(solver), tests
            if answer == z3.sat:
                self._model = solver.model()
        return answer

    # These two call z3's C functions, since its Python wrappers cost more than an easy question.
    def _add(self, formulas: Iterable[Any]) -> None:
        for formula in formulas:
            z3.Z3_solver_assert(self._terms.context.ref(), self._solver.solver, formula.ast)

    def _check(self, solver: Any, *assumed: Any) -> Any:
        """z3's answer, which is `unknown` if its steps or the task's seconds run out."""
        seconds = min(max(budget_in_force().seconds_left, _LEAST_SECONDS), _MOST_SECONDS)
        context = self._terms.context.ref()
        z3.Z3_update_param_value(context, "timeout", str(int(1000 * seconds)))
        terms = (z3.Ast * len(assumed))(*(each.ast for each in assumed))
        answer = z3.Z3_solver_check_assumptions(context, solver.solver, len(assumed), terms)
        return z3.CheckSatResult(answer)

    def _switch(self, test: Condition) -> _Switch:
        if test not in self._switches:
            variable, formula = z3.FreshBool(ctx=self._terms.context), self._terms.passes(test)
            self._switches[test] = _Switch(formula, variable, z3.Implies(variable, formula))
        return self._switches[test]

    def _number(self, name: str, model: Any) -> Fraction:
        value = model.eval(self._terms.points[name], True)
        return Fraction((value.approx(40) if z3.is_algebraic_value(value) else value).as_string())

    def _row(self) -> Row:
        """The cells nearest to z3's last answer."""
        return {name: self._value(name, each) for name, each in self._columns.items()}

    def _value(self, name: str, attribute: Attribute) -> Value | None:
        if attribute.nullable and z3.is_true(self._model.eval(self._terms.missing[name], True)):
            return None
        number = self._number(name, self._model)
        if attribute.is_ordered:
            least, greatest = attribute.extent
            return attribute.value_at(float(min(max(number, Fraction(least)), Fraction(greatest))))
        if number < len(attribute.values):
            return attribute.values[int(number)]
        return self._terms.texts.unlisted(name, self._model)


def _with_step_limit(solver: Any, steps: int) -> Any:
    """The z3 solver, set to give up after `steps` and not to catch Ctrl-C."""
    solver.set(rlimit=steps, ctrl_c=False)
    return solver


def _roundings(number: Fraction) -> Iterator[Fraction]:
    """The number rounded each way to ever more decimals, until that no longer changes it."""
    # The decimals of a small number are counted from its first digit.
    zeros = max(0, len(str(number.denominator)) - len(str(abs(number.numerator))) - 2)
    for decimals in dict.fromkeys([0, *(zeros + each for each in _DECIMALS)]):
        scaled = number * 10**decimals
        for whole in dict.fromkeys([round(scaled), math.floor(scaled), math.ceil(scaled)]):
            yield Fraction(whole, 10**decimals)
        if scaled.denominator == 1:
            return
