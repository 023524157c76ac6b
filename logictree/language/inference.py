"""The kinds of undeclared attributes, and of an undeclared target, as their use implies them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from logictree.language.declarations import category_of
from logictree.language.mistakes import MistakeError, placed
from logictree.language.syntax import ORDERS, Arithmetic, Definition, Side, Test, is_score
from logictree.language.terms import Term
from logictree.model.computed import shared_kinds
from logictree.model.schema import Attribute, Kind
from logictree.model.values import Category, name_text

_KIND_OF_FORM: dict[str, Kind] = {
    "WORD": "category",
    "TEXT": "category",
    "NUMBER": "number",
    "DATE": "date",
    "TIME": "time",
    "TRUE": "boolean",
    "FALSE": "boolean",
}
NEEDS_ORDER = (
    "needs a number, a date or a time, with no quotes. Categories take = or in, unless they are "
    "declared in order, as in {low < mid < high}."
)


@dataclass
class _Use:
    """What the text shows of one undeclared name."""

    first: Term
    kind: Kind | None = None
    values: list[Term] = field(default_factory=list)
    is_nullable: bool = False


class Uses:
    """The uses of the names that are neither declared nor defined, in the order of the text."""

    def __init__(self, declared: Mapping[str, Attribute], definitions: Sequence[Definition]):
        self._known: dict[str, Kind] = {
            name: "number" if each.kind == "integer" else each.kind
            for name, each in declared.items()
        }
        for name, body, *_ in definitions:
            is_number = is_score(body) or isinstance(body, Arithmetic)
            self._known[str(name.value)] = "number" if is_number else "boolean"
        self._uses: dict[str, _Use] = {}
        self._pairs: list[tuple[str, str]] = []
        """The names that are compared with each other, or subtracted one from the other."""
        self._ordered: list[str] = []
        """The names beside `<` or `-`, which are numbers unless they are shown to be dates."""

    @property
    def names(self) -> list[Term]:
        """Each name where it first stands."""
        return [use.first for use in self._uses.values()]

    def add_test(self, test: Test) -> None:
        """Record what a test shows about the kinds and the values of its names."""
        subject = test.subject
        if isinstance(subject, Arithmetic):
            self.add_numbers([subject, *test.values])
            return
        use = self._use(subject)
        if test.operator == "flag":
            self._require_kind(subject, "boolean", subject.start)
        for value in test.values:
            if isinstance(value, Arithmetic):
                self.add_numbers([subject, value])
            elif value.form == "QUOTED_NAME" and test.operator != "in":
                self._link_kinds(subject, value, is_ordered=test.operator in ORDERS)
            elif use and value.form == "MISSING":
                use.is_nullable = True
            elif use:
                kind = _KIND_OF_FORM.get(value.form, "category")
                if test.operator in ORDERS and kind in ("category", "boolean"):
                    raise MistakeError(value.start, f"{test.operator} {NEEDS_ORDER}")
                self._require_kind(subject, kind, value.start)
                if kind == "category" and test.operator in ("=", "!=", "in"):
                    use.values.append(value)

    def add_numbers(self, sides: Iterable[Side]) -> None:
        """Record that the names in these sides are numbers. Those in `a - b` may be dates."""
        for side in sides:
            if isinstance(side, Term):
                if side.can_be_name:
                    self._require_kind(side, "number", side.start)
                continue
            terms = [each for each in side.operands if isinstance(each, Term)]
            names = [each for each in terms if each.can_be_name]
            if side.operator == "-" and len(names) == 2:
                self._link_kinds(*names, is_ordered=True)
            elif side.operator == "-" and names and "DATE" in (each.form for each in terms):
                self._require_kind(names[0], "date", names[0].start)
            else:
                self.add_numbers(side.operands)

    def attributes(self) -> dict[str, Attribute]:
        """An attribute for each undeclared name. One only compared with another takes its kind."""
        shown = {name: use.kind for name, use in self._uses.items() if use.kind}
        kinds = shared_kinds(shown | self._known, self._pairs, self._ordered)
        return {
            name: _inferred_attribute(name, use, kinds.get(name))
            for name, use in self._uses.items()
        }

    def _use(self, name: Term) -> _Use | None:
        key = str(name.value)
        if key not in self._known and key not in self._uses:
            self._uses[key] = _Use(name)
        return self._uses.get(key)

    def _require_kind(self, name: Term, kind: Kind, start: int) -> None:
        if use := self._use(name):
            if use.kind not in (None, kind):
                raise MistakeError(
                    start,
                    f"{name_text(str(name.value))} is used as a {kind} here, but as a {use.kind} "
                    "before. Use it one way, or declare its values.",
                )
            use.kind = kind

    def _link_kinds(self, one: Term, other: Term, *, is_ordered: bool) -> None:
        self._use(one)
        self._use(other)
        self._pairs.append(pair := (str(one.value), str(other.value)))
        if is_ordered:
            self._ordered += pair


def _inferred_attribute(name: str, use: _Use, shared: Kind | None) -> Attribute:
    # With nothing but `is missing` or another such column to go by, any value may stand there.
    kind = use.kind or shared or "category"
    values: tuple[Category, ...] = tuple(map(category_of, use.values))
    words = tuple(dict.fromkeys(str(term.value) for term in use.values if term.form == "WORD"))
    with placed(use.first.start):
        is_open = kind == "category"
        return Attribute(
            name, kind, values, is_open, use.is_nullable, declared=False, unquoted=words
        )


def inferred_target(name: str, outcomes: Sequence[Term]) -> Attribute:
    """A number if some outcome has a fraction, and otherwise the outcomes that are mentioned."""
    if all(term.form == "NUMBER" for term in outcomes) and any(
        isinstance(term.value, float) for term in outcomes
    ):
        return Attribute(name, "number", declared=False)
    if all(isinstance(term.value, bool) for term in outcomes):
        return Attribute(name, "boolean", declared=False)
    with placed(outcomes[0].start):
        return Attribute(name, "category", tuple(map(category_of, outcomes)), declared=False)
