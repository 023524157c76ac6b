"""What a table's columns hold, found out inside the engine. Columns are taken as typed."""

import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from logictree.learning.kernels.arrays import Floats
from logictree.learning.sql.engines import MISSING, Engine, double
from logictree.model.limits import MAX_CATEGORIES, MAX_INTEGER
from logictree.model.reading import Reading
from logictree.model.schema import Attribute, Kind
from logictree.model.spellings import split_names
from logictree.model.values import Category, name_text, sorted_categories
from logictree.runtime.errors import DataError, LimitError, OptionError, suggestion
from logictree.runtime.phrases import Option, Phrase

_TEXT = {"VARCHAR", "STRING", "CHAR", "ENUM", "UUID"}
_FRACTIONAL = {"DOUBLE", "FLOAT", "DECIMAL"}
_WHOLE = {"TINYINT", "SMALLINT", "INT", "INTEGER", "BIGINT", "HUGEINT"}
_WHOLE |= {f"U{kind}" for kind in _WHOLE}
_MOST_CODED_INTEGERS = 2**15 - 1


@dataclass(eq=False)
class Field:
    """A column of the user's table."""

    name: str
    sql: str
    type: str
    kind: Kind
    is_forced: bool = False
    """Whether its kind was asked for or is already decided, so that it is never left out."""
    reading: Reading = field(default_factory=Reading)
    present: int = 0
    distinct: int = 0
    """At most so many values, until `count_distinct` has run."""
    least: float = 0.0
    greatest: float = 0.0
    is_whole: bool = False
    texts: dict[Category, str] = field(default_factory=dict)
    """A category's values in order, each with the text that the engine shows for it."""
    ranked: bool = False
    cuts: list[float] | None = None
    """The top of each bin, for a column that has too many values to try every threshold."""

    @property
    def is_ordered(self) -> bool:
        return self.kind not in ("category", "boolean")

    def attribute(self) -> Attribute:
        """The column's attribute, with no default and no blanks."""
        values = tuple(self.texts)
        return Attribute(self.name, self.kind, values, reading=self.reading, ranked=self.ranked)

    @cached_property
    def coded(self) -> Floats | None:
        """The points that the engine stores as their indices here; None if it stores doubles."""
        if not self.is_ordered:
            return np.arange(len(self.texts), dtype=np.float64)
        if self.cuts:
            return np.array(self.cuts)
        if self.is_whole and self.greatest - self.least < _MOST_CODED_INTEGERS:
            return self.least + np.arange(self.greatest - self.least + 1)
        return None

    def stored_up_to(self, point: float) -> float:
        """The greatest cell that the engine may keep for a value up to this point."""
        if self.coded is None:
            return float(min(point, sys.float_info.max))
        return int(self.coded.searchsorted(point, side="right")) - 1

    def value(self, engine: Engine) -> str:
        """SQL for the column's cell as a double or a text, and NULL for missing."""
        if self.is_ordered or self.type in _FRACTIONAL:
            points = {"DATE": engine.dialect.days, "TIME": "floor(epoch(CAST({} AS TIME)))"}
            number = points.get(self.type, "{}").format(self.sql)
            number = f"nullif(CAST({number} AS DOUBLE), {double(np.nan)})"
            # Adding zero joins -0.0 with 0.0, which are one category.
            return number if self.is_ordered else f"CAST({number} + {double(0)} AS STRING)"
        text = f"CAST({self.sql} AS STRING)"
        return f"nullif({engine.dialect.verbatim(text) if self.type in _TEXT else text}, '')"

    def point(self, engine: Engine) -> str:
        """SQL for the cell as a double, which for a category is its index; infinity for missing."""
        value = self.value(engine)
        if not self.is_ordered:
            listed = engine.dialect.array([engine.text(text) for text in self.texts.values()])
            position = engine.dialect.position.format(listed=listed, value=value)
            value = f"CAST({position} - 1 AS DOUBLE)"
        return f"coalesce({value}, {MISSING})"


def kind_of(type: str) -> Kind:
    """The kind of attribute that a column of this SQL type gives."""
    kinds: dict[str, Kind] = {"BOOLEAN": "boolean", "DATE": "date", "TIME": "time"}
    is_number = type.partition("(")[0] in _WHOLE | _FRACTIONAL
    return "number" if is_number else kinds.get(type, "category")


def chosen_fields(
    engine: Engine,
    relation: str,
    target: str | None,
    categorical: Iterable[str],
    ignore: Iterable[str],
    weights: str | None,
) -> list[Field]:
    """The relation's inputs, any column of weights, and then its target."""
    fields = {
        name: Field(name, engine.dialect.quoted(name), type, kind_of(type))
        for name, type in engine.column_types(relation)
    }

    for name in split_names(categorical, fields.__contains__):
        each = _named(fields, name)
        each.kind, each.is_forced = "boolean" if each.kind == "boolean" else "category", True
    ignored = {_named(fields, name).name for name in split_names(ignore, fields.__contains__)}
    weighing = [] if weights is None else [_named(fields, weights)]
    ignored |= {each.name for each in weighing}
    used = [each for each in fields.values() if each.name not in ignored]
    answers = _named(fields, target) if target is not None else next(reversed(used), None)
    if answers is None or answers.name in ignored:
        raise OptionError("The target cannot be ignored, nor be the weights.")
    return [*(each for each in used if each is not answers), *weighing, answers]


def _named(fields: dict[str, Field], name: str) -> Field:
    """The column of that name or, as SQL would have it, the only one so in another letter case."""
    alike = [each for each in fields if each.casefold() == str(name).casefold()]
    if name not in fields and len(alike) != 1:
        raise DataError(
            f"The table has no column {name_text(str(name))}." + suggestion(str(name), fields)
        )
    return fields[name if name in fields else alike[0]]


def measure(engine: Engine, relation: str, fields: Collection[Field]) -> int:
    """Fill in each field's counts and range, and give the number of rows."""
    for each in fields:
        if each.type not in _TEXT | _WHOLE | _FRACTIONAL | {"BOOLEAN", "DATE", "TIME"}:
            raise DataError(
                f"{name_text(each.name)} is of type {each.type}, which a tree cannot test.",
                _or_ignore("Cast it in a view", each),
            )
    values = ", ".join(f"{each.value(engine)} AS c{at}" for at, each in enumerate(fields))
    items = ["count(*)"]
    for at, each in enumerate(fields):
        number = f"c{at}" if each.is_ordered else double(0)
        # Larger doubles are whole, and Spark's floor is a BIGINT.
        has_fraction = f"{number} != floor({number}) AND abs({number}) < {double(MAX_INTEGER)}"
        items += [f"count(c{at})", f"min({number})", f"max({number})", f"bool_or({has_fraction})"]
    query = f"SELECT {', '.join(items)} FROM (SELECT {values} FROM {relation})"
    rows, *facts = engine.rows(query)[0]
    for at, each in enumerate(fields):
        each.present, least, greatest, has_fraction = facts[4 * at : 4 * at + 4]
        each.least, each.greatest, each.is_whole = least or 0.0, greatest or 0.0, not has_fraction
        _require_exact(each)
        each.distinct = 2 if each.kind == "boolean" else len(each.texts) or each.present
        if each.is_ordered and each.is_whole:
            each.distinct = int(min(each.present, each.greatest - each.least + 1))
    return int(rows)


def _or_ignore(remedy: str | Phrase, each: Field) -> Phrase:
    return Phrase("{}, or leave it out with {}.", remedy, Option("ignore", each.name))


def _require_exact(each: Field) -> None:
    """Refuse a column with an infinity, or with integers too large for doubles."""
    largest = max(-each.least, each.greatest)
    # An infinite date counts as the greatest INTEGER of days.
    is_infinite = largest == np.inf or (each.type == "DATE" and largest >= 2**31 - 1)
    if is_infinite or (each.type in _WHOLE and largest >= MAX_INTEGER):
        what = "an infinity" if is_infinite else "integers that float64 cannot tell apart"
        raise DataError(
            f"{name_text(each.name)} holds {what}.",
            _or_ignore(Phrase("Fix it in a view, name it with {}", Option("categorical")), each),
        )


def count_distinct(engine: Engine, relation: str, fields: list[Field], near: float) -> None:
    """Set each field's `distinct` to an estimate, or to the exact count if it is around `near`."""
    for count in ("approx_count_distinct(cell)", "count(DISTINCT cell)"):
        # One query holds cells of one type: doubles, or texts.
        for is_ordered in {each.is_ordered for each in fields}:
            alike = [each for each in fields if each.is_ordered == is_ordered]
            cells = engine.dialect.unpivoted("1", [each.value(engine) for each in alike], relation)
            for place, found in engine.rows(f"SELECT place, {count} FROM ({cells}) GROUP BY place"):
                alike[place].distinct = found
        fields = [each for each in fields if near / 2 <= each.distinct <= near * 2]


def distinct_rows(engine: Engine, relation: str, fields: Collection[Field]) -> int:
    """An estimate of the number of distinct rows."""
    digest = engine.dialect.row_hash.format(", ".join(each.value(engine) for each in fields))
    return int(engine.rows(f"SELECT approx_count_distinct({digest}) FROM {relation}")[0][0])


def is_truth_table(engine: Engine, relation: str, inputs: list[Field], rows: int) -> bool:
    """Whether the rows are every combination, once, of columns that each have two values."""
    if rows != 2 ** len(inputs) or any(each.present < rows for each in inputs):
        return False
    count_distinct(engine, relation, inputs, near=2)
    if any(each.distinct != 2 for each in inputs):
        return False
    cells = ", ".join(f"{each.value(engine)} AS c{at}" for at, each in enumerate(inputs))
    query = f"SELECT count(*) FROM (SELECT DISTINCT {cells} FROM {relation})"
    return bool(engine.rows(query)[0][0] == rows)


def list_values(engine: Engine, relation: str, fields: list[Field]) -> None:
    """Fill in the values of each category that lacks them, in one query."""
    fields = [each for each in fields if not (each.is_ordered or each.texts)]
    unsure = [each for each in fields if each.distinct > 2 * MAX_CATEGORIES]
    count_distinct(engine, relation, unsure, near=0)
    for each in unsure:
        if each.distinct > 2 * MAX_CATEGORIES:
            raise LimitError(
                f"{name_text(each.name)} has about {each.distinct:,} categories; the limit is "
                f"{MAX_CATEGORIES:,}.",
                _or_ignore("Group its values", each),
            )
    if not fields:
        return
    cells = engine.dialect.unpivoted("1", [each.value(engine) for each in fields], relation)
    query = f"SELECT DISTINCT place, cell FROM ({cells}) WHERE cell IS NOT NULL"
    for place, text in engine.rows(query):
        fields[place].texts[_category(fields[place], text)] = text
    for each in fields:
        each.texts = {False: "false", True: "true"} if each.kind == "boolean" else each.texts
        each.texts = {value: each.texts[value] for value in sorted_categories(each.texts)}


def _category(each: Field, text: str) -> Category:
    if each.type in _WHOLE:
        return int(text)
    if each.type in _FRACTIONAL:
        return int(float(text)) if float(text).is_integer() else repr(float(text))
    return text
