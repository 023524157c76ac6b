"""Tests of text as z3's terms, with no need for its solver of strings.

Each text has a number: those that some column lists come first, and any higher number is a text
that none does. A pattern, such as `ends with "x"`, is a predicate on these numbers. Of an unlisted
text, all that is known is which patterns imply or exclude which. That is enough, since any set of
patterns that obeys it is met by joining them with a character that none of them has.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import z3

from logictree.model.arithmetic import TEXT_FUNCTIONS, keeps_case
from logictree.model.expression import Expression, Operand
from logictree.model.schema import Attribute
from logictree.model.spellings import PADDING, Spellings, tidy
from logictree.model.values import plain_text


class _Pattern(NamedTuple):
    operator: str
    text: str

    def matches(self, text: str) -> bool:
        return TEXT_FUNCTIONS[self.operator](text, self.text)

    def is_implied_by(self, other: "_Pattern") -> bool:
        return self.operator in (other.operator, "contains") and self.matches(other.text)

    @property
    def is_padded(self) -> bool:
        """Whether it asks for padding at an end of the text, which no cell keeps."""
        if self.operator == "contains" or not self.text:
            return False
        return self.text[0 if self.operator == "starts with" else -1] in PADDING


def among(variable: Any, numbers: Iterable[int]) -> Any:
    """The formula for "the variable is one of these numbers", which are in rising order."""
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][1] == number - 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    inside = (z3.And(variable >= first, variable <= last) for first, last in spans)
    return z3.Or(z3.BoolVal(False, variable.ctx), *inside)


class TextTerms:
    """The tests of some columns of text. Those that keep letter case have a view of their own."""

    def __init__(
        self,
        columns: Mapping[str, Attribute],
        points: Mapping[str, Any],
        tests: Sequence[Expression],
        context: Any,
    ) -> None:
        self._views = {
            exact: _View(columns, points, alike, context, exact)
            for exact in (True, False)
            if (alike := [test for test in tests if keeps_case(test) == exact])
        }
        self.facts = [fact for view in self._views.values() for fact in view.facts]

    def holds(self, test: Expression) -> Any:
        """The formula for a test of text or for two texts being equal, if none is missing."""
        return self._views[keeps_case(test)].holds(test)

    def unlisted(self, name: str, model: Any) -> str:
        """The text that z3's model gives to a column, where it has none of its listed values."""
        view = next(view for view in self._views.values() if name in view.numbers)
        return view.unlisted(name, model)


class _View:
    """Texts as tests see them: as they are if `exact`, and else in lower case."""

    def __init__(
        self,
        columns: Mapping[str, Attribute],
        points: Mapping[str, Any],
        tests: Sequence[Expression],
        context: Any,
        exact: bool,
    ) -> None:
        self._exact = exact
        self._columns = {
            each.name: columns[each.name] for test in tests for each in test.attributes
        }
        self._spellings = {
            name: Spellings(each.values, each.reading.keep_case)
            for name, each in self._columns.items()
        }
        listed = (self._seen(value) for each in self._columns.values() for value in each.values)
        compared = (each for test in tests if test.operator == "=" for each in test.operands)
        constants = (self._fold_case(each) for each in compared if isinstance(each, str))
        self._known = list(dict.fromkeys([*listed, *constants]))
        self._context = context
        self.numbers = {name: z3.FreshInt(ctx=context) for name in self._columns}
        """The number of each column's text."""
        self._predicates = {
            self._pattern(test): z3.FreshFunction(z3.IntSort(context), z3.BoolSort(context))
            for test in tests
            if test.operator != "="
        }
        self.facts = [fact for name in self._columns for fact in self._facts(name, points[name])]

    def _seen(self, value: str | int) -> str:
        return self._fold_case(tidy(plain_text(value)))

    def _fold_case(self, text: str) -> str:
        return text if self._exact else text.lower()

    def _pattern(self, test: Expression) -> _Pattern:
        return _Pattern(test.operator, self._fold_case(str(test.operands[1])))

    def _number(self, operand: Operand) -> Any:
        if isinstance(operand, Attribute):
            return self.numbers[operand.name]
        return z3.IntVal(self._known.index(self._fold_case(str(operand))), self._context)

    def holds(self, test: Expression) -> Any:
        left, right = test.operands
        if test.operator == "=":
            return self._number(left) == self._number(right)
        if isinstance(left, str):
            return z3.BoolVal(self._pattern(test).matches(self._fold_case(left)), self._context)
        return self._predicates[self._pattern(test)](self._number(left))

    def _facts(self, name: str, point: Any) -> Iterator[Any]:
        attribute, number, known = self._columns[name], self.numbers[name], self._known
        places = {text: at for at, text in enumerate(known)}
        for index, value in enumerate(attribute.values):
            yield z3.Implies(point == index, number == places[self._seen(value)])
        is_new = number >= len(known)
        if attribute.open:
            foreign = (at for at, text in enumerate(known) if self._as_unlisted(name, text))
            yield z3.Implies(point == len(attribute.values), z3.Or(is_new, among(number, foreign)))
        for pattern, predicate in self._predicates.items():
            matching = among(number, (at for at, text in enumerate(known) if pattern.matches(text)))
            yield z3.Or(is_new, predicate(number) == matching)
            if not pattern.text or pattern.is_padded:
                yield predicate(number) == (not pattern.text)
        if attribute.open:
            yield from self._among_patterns(number)

    def _among_patterns(self, number: Any) -> Iterator[Any]:
        """Which patterns imply or exclude which, on any one text."""
        has = {pattern: predicate(number) for pattern, predicate in self._predicates.items()}
        rivals: defaultdict[tuple[str, str | None], list[Any]] = defaultdict(list)
        for one in has:
            implied = [other for other in has if other != one and other.is_implied_by(one)]
            yield from (z3.Implies(has[one], has[other]) for other in implied)
            if one.operator != "contains":
                # Of the starts that go on from the same shorter one, a text has at most one.
                shorter = (other.text for other in implied if other.operator == one.operator)
                rivals[one.operator, max(shorter, key=len, default=None)].append(has[one])
        yield from (z3.AtMost(*each, 1) for each in rivals.values() if len(each) > 1)

    def _as_unlisted(self, name: str, text: str) -> str | None:
        """A cell that tests see as this text, and that is not read as one of the listed values."""
        for cell in [text] if self._exact else [text, text.upper(), text.title()]:
            is_number = (
                cell.removeprefix("-").isdecimal()
                and self._columns[name].index_of(int(cell)) is not None
            )
            if cell == tidy(cell) and not is_number and self._spellings[name].own(cell) is None:
                return cell
        return None

    def unlisted(self, name: str, model: Any) -> str:
        """The text of a column's number. Different numbers get different texts."""
        numbers = {each: model.eval(term, True).as_long() for each, term in self.numbers.items()}
        if numbers[name] < len(self._known):
            return self._as_unlisted(name, self._known[numbers[name]]) or ""
        held: dict[str, list[str]] = {"starts with": [""], "ends with": [""], "contains": []}
        for pattern, predicate in self._predicates.items():
            if z3.is_true(model.eval(predicate(self.numbers[name]), True)):
                held[pattern.operator].append(pattern.text)
        start, end = max(held["starts with"], key=len), max(held["ends with"], key=len)
        inner = [text for text in held["contains"] if text not in start and text not in end]
        used = "".join(pattern.text for pattern in self._predicates).lower()
        filler = next(
            each for each in chain("xyzqjk0123456789", map(chr, count(0x4E00))) if each not in used
        )
        new = sorted({number for number in numbers.values() if number >= len(self._known)})
        taken = {text.lower() for text in self._known}
        for length in count(1 + new.index(numbers[name]), len(new)):
            if (text := filler.join([start, *inner]) + filler * length + end).lower() not in taken:
                break
        return text
