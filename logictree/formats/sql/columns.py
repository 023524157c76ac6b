"""Conditions on one column as SQL, and the cells that its attribute refuses.

A test is TRUE on the cells that pass, with the default already allowed for. On the other cells
that the attribute accepts it is FALSE or NULL.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

from logictree.formats.clauses import Clause, joined
from logictree.formats.domains import passes_blank
from logictree.formats.sql.dialects import Dialect
from logictree.model.condition import Condition, RangeCondition, SetCondition, Span
from logictree.model.limits import MAX_INTEGER
from logictree.model.reading import TRUTH_WORDS
from logictree.model.scales import SECONDS_IN_DAY
from logictree.model.schema import Attribute
from logictree.model.values import Category, Value, name_text, plain_text, value_key, value_text
from logictree.runtime.errors import ModelError

_NUMERAL, _NUMBER = re.compile(r"-?[0-9.]+"), re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")


class SqlColumn:
    """Spells the tests of one column in one dialect."""

    def __init__(self, attribute: Attribute, dialect: Dialect) -> None:
        self.attribute = attribute
        self.dialect = dialect
        self.name = dialect.name(attribute.name)

    def test(self, condition: Condition) -> Clause:
        raise NotImplementedError

    def refused(self) -> list[Clause]:
        """Tests for the cells on which `predict` raises an error."""
        can_be_blank = self.attribute.nullable or self.attribute.default is not None
        return [] if can_be_blank else [self._blank()]

    def _blank(self) -> Clause:
        return Clause(f"{self.name} IS NULL")


class SetColumn(SqlColumn):
    def __init__(self, attribute: Attribute, dialect: Dialect) -> None:
        super().__init__(attribute, dialect)
        values = attribute.values
        kinds, words = set(map(type, values)), [each for each in values if isinstance(each, str)]
        # Codes such as "007" are compared as they are, which also suits a column of integers.
        has_words = not all(_NUMERAL.fullmatch(plain_text(value)) for value in values)
        subject = self.name
        if len(kinds) > 1 or (words and has_words):
            text = dialect.cast(self.name, "text") if len(kinds) > 1 else dialect.text_of(self.name)
            subject = dialect.verbatim(text)
        self._matches = {
            key: (subject, [literal]) for key, literal in literals_of(attribute, dialect).items()
        }
        """For each value, what is compared, and the literals that stand for the value."""
        self._numbers = _numbers_among(values) if words and has_words else {}
        for value in values:
            if len(kinds) > 1 and type(value) is int and f"{value}.0" not in words:
                self._matches[value_key(value)][1].append(dialect.text(f"{value}.0"))
        if kinds == {bool}:
            self._match_truth_words()
        elif has_words and not dialect.keep_case:
            self._match_other_spellings(words)

    def _match_truth_words(self) -> None:
        """Let the words and the digits for true and false match too, where a cell may hold them."""
        dialect, reading = self.dialect, self.attribute.reading
        if self.attribute.kind == "boolean" and reading.booleans:
            # The column may hold numbers, text or booleans, and text is what they have in common.
            subject = f"LOWER({dialect.cast(self.name, 'text')})"
            if reading.counts:
                # A number from 1 up starts with such a digit, and has no negative exponent.
                starts = f"SUBSTR({subject}, 1, 1) BETWEEN '1' AND '9'"
                is_many = f"{starts} AND {subject} NOT LIKE '%-%'"
                subject = f"CASE WHEN {is_many} THEN '1' ELSE {subject} END"
            for truth in self.attribute.values:
                words = (word for word, each in TRUTH_WORDS.items() if each == truth)
                self._matches[value_key(truth)] = subject, list(map(dialect.text, words))
        elif not dialect.typed:
            # SQLite has no booleans: programs store 1 and 0, and files bring the words.
            for truth in self.attribute.values:
                literals = [dialect.literal(truth), dialect.text(plain_text(truth))]
                self._matches[value_key(truth)] = f"{self.name} COLLATE NOCASE", literals

    def _match_other_spellings(self, words: list[str]) -> None:
        """Let text match in another letter case or with padding, as far as `predict` does."""
        dialect, reading, values = self.dialect, self.attribute.reading, self.attribute.values
        if not reading.keep_case:
            among = list(map(plain_text, values))
            loose = dialect.spelling_of(self.name, among, trims=not reading.verbatim)
            for word in _distinct_words(values):
                self._matches[value_key(word)] = loose, dialect.spellings(word, among)
        elif not reading.verbatim:
            padded = {word.strip(" ") for word in words if word != word.strip(" ")}
            trimmed = dialect.verbatim(f"TRIM({dialect.cast(self.name, 'text')})")
            for word in (each for each in words if each.strip(" ") not in padded):
                self._matches[value_key(word)] = trimmed, self._matches[value_key(word)][1]

    def test(self, condition: Condition) -> Clause:
        assert isinstance(condition, SetCondition)
        attribute, blank = self.attribute, passes_blank(condition)
        reads_unseen = attribute.kind == "category" and attribute.default is not None
        unseen_pass = condition.others or (
            reads_unseen and not attribute.open and attribute.default in condition
        )
        listed = (~condition).values if unseen_pass else condition.values
        if listed:
            member = self._membership(listed, negated=unseen_pass)
            return joined("OR", [member, self._blank()] if blank else [member])
        if blank == unseen_pass:
            return Clause(self.dialect.boolean(blank))
        return self._blank() if blank else Clause(f"{self.name} IS NOT NULL")

    def refused(self) -> list[Clause]:
        attribute = self.attribute
        if attribute.kind == "boolean":
            is_strict = attribute.reading.booleans or not self.dialect.typed
        else:
            is_strict = not attribute.open and attribute.default is None
        unlisted = [self._membership(attribute.values, negated=True)] if is_strict else []
        is_padded = Clause(self.dialect.is_padded(self.name))
        padded = [is_padded] if attribute.reading.unpadded_only else []
        return super().refused() + unlisted + padded

    def _membership(self, values: Sequence[Category], *, negated: bool) -> Clause:
        compared: dict[str, list[str]] = {}
        for value in values:
            subject, literals = self._matches[value_key(value)]
            compared.setdefault(subject, []).extend(literals)
        tests = [
            f"{subject} {'<>' if negated else '='} {literals[0]}"
            if len(literals) == 1
            else f"{subject} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"
            for subject, literals in compared.items()
        ]
        if numbers := [
            self._numbers[key] for key in map(value_key, values) if key in self._numbers
        ]:
            dialect = self.dialect
            listed = (
                f"{dialect.stored_number(self.name)} IN ({', '.join(map(dialect.bound, numbers))})"
            )
            is_listed = f"COALESCE({listed}, {dialect.boolean(False)})"
            tests.append(f"NOT {is_listed}" if negated else is_listed)
        return joined("AND" if negated else "OR", tests)


def _numbers_among(values: Sequence[Category]) -> dict[object, float]:
    """The number that stands for a value, by its `value_key`, as 1.0 does in {1, 2, more}."""
    texts = {value_key(value): plain_text(value) for value in values}
    numbers = {key: float(text) for key, text in texts.items() if _NUMBER.fullmatch(text)}
    uses = Counter(numbers.values())
    return {key: number for key, number in numbers.items() if uses[number] == 1}


def _distinct_words(values: Sequence[Category]) -> list[str]:
    """The values to match in any letter case, as `predict` does: those that no other is like."""
    texts = list(map(plain_text, values))
    # As bold a merging as any locale's: Turkish has two more kinds of I, one with a dot above.
    keys = [text.upper().casefold().replace("\u0307", "").strip() for text in texts]
    uses = Counter(keys)
    return [
        value
        for value, key in zip(values, keys, strict=True)
        if isinstance(value, str) and key and uses[key] == 1
    ]


class RangeColumn(SqlColumn):
    def __init__(self, attribute: Attribute, dialect: Dialect) -> None:
        super().__init__(attribute, dialect)
        if attribute.is_numeric and attribute.reading.booleans and dialect.typed:
            self.name = dialect.cast(self.name, "double")  # The column may hold booleans.
        self._subject = dialect.day_of(self.name) if attribute.kind == "date" else self.name
        self._holds_nan = dialect.typed and attribute.is_numeric

    def test(self, condition: Condition) -> Clause:
        assert isinstance(condition, RangeCondition)
        blank = passes_blank(condition)
        if condition.spans == ((-math.inf, math.inf),) and blank:
            return Clause(self.dialect.boolean(True))
        ways = [self._span(condition, span) for span in condition.spans]
        # NaN sorts above every number, so it passes wherever there is no upper bound.
        nan_passes = self._holds_nan and condition.holds_at(math.inf)
        if blank:
            ways.append(super()._blank() if nan_passes else self._blank())
        elif nan_passes:
            ways[-1] = self._and_not_nan(ways[-1])
        return joined("OR", ways or [self.dialect.boolean(False)])

    def refused(self) -> list[Clause]:
        return super().refused() + self._wrong_kind() + self._out_of_range()

    def _wrong_kind(self) -> list[Clause]:
        """Tests for the cells that are not of the attribute's kind, such as 2.5 for an integer."""
        name, kind = self.name, self.attribute.kind
        if kind == "date":
            is_no_date = f"DATE({self._subject}, '+0 days') IS NOT {self._subject}"
            tests = [] if self.dialect.typed else [Clause(is_no_date)]
            if self.attribute.reading.dates_only:
                tests.append(Clause(self.dialect.has_time(name)))
            return tests
        tests = [Clause(f"{name} <> ROUND({name})")] if kind == "integer" else []
        if not self.dialect.typed:
            # Multiplying makes a number of text, and NULL of an infinity.
            tests.append(Clause(f"TYPEOF({name} * 0) <> TYPEOF({name})"))
        elif kind == "number" and None in (self.attribute.low, self.attribute.high):
            tests.append(self._and_not_nan(Clause(f"{name} * 0 <> 0")))
        if kind == "number" and max(map(abs, self.attribute.extent)) >= MAX_INTEGER:
            tests.append(Clause(self.dialect.is_rounded(name)))
        return tests

    def _out_of_range(self) -> list[Clause]:
        attribute, subject = self.attribute, self._subject
        low, high = (self.dialect.bound(attribute.value_at(end)) for end in attribute.extent)
        # A typed column of dates may hold infinity, and years of five digits.
        has_ends = attribute.kind == "integer" or (attribute.kind == "date" and self.dialect.typed)
        if has_ends or None not in (attribute.low, attribute.high):
            return [self._and_not_nan(Clause(f"{subject} NOT BETWEEN {low} AND {high}"))]
        if attribute.high is not None:
            return [self._and_not_nan(Clause(f"{subject} > {high}"))]
        return [] if attribute.low is None else [Clause(f"{subject} < {low}")]

    def _span(self, condition: RangeCondition, span: Span) -> Clause:
        first, last = condition.ends(span)
        bounds = condition.bounds(span)
        if first == last and len(bounds) == 2:
            bounds = [("=", self.attribute.value_at(first))]
        comparisons = [f"{self._subject} {sign} {self.dialect.bound(at)}" for sign, at in bounds]
        return joined("AND", comparisons or [f"{self.name} IS NOT NULL"])

    def _blank(self) -> Clause:
        is_null = super()._blank()
        return (
            joined("OR", [is_null, self.dialect.is_nan(self.name)]) if self._holds_nan else is_null
        )

    def _and_not_nan(self, clause: Clause) -> Clause:
        if not self._holds_nan:
            return clause
        return joined("AND", [clause, self.dialect.is_nan(self.name, negated=True)])


class MarkedColumn(SqlColumn):
    """A column in which some values, such as -999, stand for a blank.

    They are tested beside the column, since NULLIF would cost SQLite's column its affinity.
    """

    def __init__(self, inner: SqlColumn) -> None:
        super().__init__(inner.attribute, inner.dialect)
        attribute, dialect, self._inner = self.attribute, self.dialect, inner
        subject = dialect.day_of(self.name) if attribute.kind == "date" else self.name
        if attribute.kind == "time":  # As text, a whole minute has two spellings.
            texts = {spelt(each) for each in attribute.blanks for spelt in (str, plain_text)}
            subject, literals = dialect.time_of(self.name), list(map(dialect.time, sorted(texts)))
        elif any(isinstance(each, str) for each in markers_of(attribute)):
            subject = dialect.verbatim(dialect.cast(self.name, "text"))
            literals = [dialect.literal(plain_text(each)) for each in markers_of(attribute)]
        else:
            literals = list(map(dialect.bound, attribute.blanks))
        self._marked = Clause(f"{subject} IN ({', '.join(literals)})")
        self._unmarked = Clause(f"{subject} NOT IN ({', '.join(literals)})")

    def test(self, condition: Condition) -> Clause:
        if passes_blank(condition):
            return joined("OR", [self._marked, self._inner.test(condition)])
        return joined("AND", [self._unmarked, self._inner.test(condition)])

    def refused(self) -> list[Clause]:
        refused = self._inner.refused()
        if super().refused():
            return [self._marked, *refused]
        return [joined("AND", [self._unmarked, joined("OR", refused)])] if refused else []


class TimeColumn(RangeColumn):
    """Every bound is `>=` or `<`, so that a cell's fraction of a second changes no answer."""

    def __init__(self, attribute: Attribute, dialect: Dialect) -> None:
        super().__init__(attribute, dialect)
        self._subject = dialect.time_of(self.name)

    def _wrong_kind(self) -> list[Clause]:
        return [Clause(test) for test in self.dialect.invalid_time_tests(self.name)]

    def _out_of_range(self) -> list[Clause]:
        first, last = self.attribute.extent
        too_early = [self._compared("<", first)] if first > 0 else []
        return [*too_early, self._compared(">=", last + 1)]  # Engines accept 24:00.

    def _span(self, condition: RangeCondition, span: Span) -> Clause:
        ends = zip((">=", "<"), span, strict=True)
        tests = [self._compared(sign, cut + 1) for sign, cut in ends if math.isfinite(cut)]
        return joined("AND", tests or [f"{self.name} IS NOT NULL"])

    def _compared(self, sign: str, second: float) -> Clause:
        is_end = second == SECONDS_IN_DAY
        text = "24:00" if is_end else plain_text(self.attribute.value_at(second))
        return Clause(f"{self._subject} {sign} {self.dialect.time(text)}")


def markers_of(attribute: Attribute) -> Sequence[Value]:
    """The cells that stand for a blank. A column of codes may hold words such as ? among them."""
    if attribute.kind != "category":
        return attribute.blanks
    known = set(map(plain_text, attribute.blanks))
    return (*attribute.blanks, *(text for text in attribute.reading.missing if text not in known))


def sql_column(attribute: Attribute, dialect: Dialect) -> SqlColumn:
    ordered = TimeColumn if attribute.kind == "time" else RangeColumn
    column = (ordered if attribute.is_ordered else SetColumn)(attribute, dialect)
    return MarkedColumn(column) if markers_of(attribute) else column


def literals_of(attribute: Attribute, dialect: Dialect) -> dict[object, str]:
    """Each category's literal, by its `value_key`. A column has one type, so a mix is all text."""
    is_mixed = len({type(value) for value in attribute.values}) > 1
    spelt: dict[str, Category] = {}
    for value in attribute.values:
        literal = dialect.literal(plain_text(value) if is_mixed else value)
        if literal in spelt:
            raise ModelError(
                f"{name_text(attribute.name)} has the values {value_text(spelt[literal])} and "
                f"{value_text(value)}, which one SQL column cannot tell apart. Rename one."
            )
        spelt[literal] = value
    return {value_key(value): literal for literal, value in spelt.items()}
