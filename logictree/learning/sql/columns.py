"""What a table's columns hold, found out inside the engine. Columns are taken as typed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from logictree.learning.sql.engines import MISSING, Engine, double
from logictree.model.errors import DataError, LimitError, OptionError, counted, note, suggestion
from logictree.model.limits import MAX_CATEGORIES, MAX_INTEGER
from logictree.model.reading import Reading
from logictree.model.schema import Kind
from logictree.model.spellings import split_names
from logictree.model.values import Category, name_text, sorted_categories

_TEXT = {"VARCHAR", "STRING", "CHAR", "ENUM", "UUID"}
_FRACTIONAL = {"DOUBLE", "FLOAT", "DECIMAL"}
_WHOLE = {"TINYINT", "SMALLINT", "INT", "INTEGER", "BIGINT", "HUGEINT"}
_WHOLE |= {f"U{kind}" for kind in _WHOLE}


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
    """An estimate, unless `count_exactly` has run."""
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

    def value(self, engine: Engine) -> str:
        """A double or a text, and NULL for missing."""
        if self.is_ordered or self.type in _FRACTIONAL:
            points = {"DATE": engine.dialect.days, "TIME": "floor(epoch(CAST({} AS TIME)))"}
            number = points.get(self.type, "{}").format(self.sql)
            number = f"nullif(CAST({number} AS DOUBLE), {double(np.nan)})"
            # Adding zero joins -0.0 with 0.0, which are one category.
            return number if self.is_ordered else f"CAST({number} + {double(0)} AS STRING)"
        text = f"CAST({self.sql} AS STRING)"
        return f"nullif({engine.dialect.verbatim(text) if self.type in _TEXT else text}, '')"

    def point(self, engine: Engine) -> str:
        """The value's point, and infinity for missing."""
        value = self.value(engine)
        if not self.is_ordered:
            listed = engine.dialect.array([engine.text(text) for text in self.texts.values()])
            value = (
                f"CAST({engine.dialect.position.format(listed=listed, value=value)} - 1 AS DOUBLE)"
            )
        return f"coalesce({value}, {MISSING})"


def kind_of(type: str) -> Kind:
    """The kind of attribute that a column of this SQL type gives."""
    kinds: dict[str, Kind] = {"BOOLEAN": "boolean", "DATE": "date", "TIME": "time"}
    return (
        "number" if type.partition("(")[0] in _WHOLE | _FRACTIONAL else kinds.get(type, "category")
    )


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


def measure(engine: Engine, relation: str, fields: Collection[Field]) -> tuple[int, int]:
    """Fill in each field's counts and range, and give the rows and about how many are distinct."""
    for each in fields:
        if each.type not in _TEXT | _WHOLE | _FRACTIONAL | {"BOOLEAN", "DATE", "TIME"}:
            raise DataError(
                f"{name_text(each.name)} is of type {each.type}, which a tree cannot test. Cast it "
                "in a view, or leave it out with --ignore."
            )
    values = [each.value(engine) for each in fields]
    items = [
        "count(*)",
        f"approx_count_distinct({engine.dialect.row_hash.format(', '.join(values))})",
    ]
    for each, value in zip(fields, values, strict=True):
        number = value if each.is_ordered else double(0)
        items += [f"count({value})", f"approx_count_distinct({value})"]
        items += [f"min({number})", f"max({number})", f"max(abs({number} % 1))"]
    rows, distinct_rows, *facts = engine.rows(f"SELECT {', '.join(items)} FROM {relation}")[0]
    for index, each in enumerate(fields):
        each.present, each.distinct, least, greatest, fraction = facts[5 * index : 5 * index + 5]
        each.least, each.greatest, each.is_whole = least or 0.0, greatest or 0.0, not fraction
        _require_exact(each)
    return rows, distinct_rows


def _require_exact(each: Field) -> None:
    largest = max(-each.least, each.greatest)
    # An infinite date counts as the greatest INTEGER of days.
    is_infinite = largest == np.inf or (each.type == "DATE" and largest >= 2**31 - 1)
    if is_infinite or (each.type in _WHOLE and largest >= MAX_INTEGER):
        what = "an infinity" if is_infinite else "integers that float64 cannot tell apart"
        raise DataError(
            f"{name_text(each.name)} holds {what}. Mend it in a view, name it with --categorical, "
            "or leave it out with --ignore."
        )


def count_exactly(engine: Engine, relation: str, fields: Collection[Field], near: float) -> None:
    """Replace the estimates of distinct values that could be on either side of `near`."""
    unsure = [each for each in fields if near / 2 <= each.distinct <= near * 2]
    if unsure:
        counts = ", ".join(f"count(DISTINCT {each.value(engine)})" for each in unsure)
        for each, count in zip(
            unsure, engine.rows(f"SELECT {counts} FROM {relation}")[0], strict=True
        ):
            each.distinct = count


def list_values(engine: Engine, relation: str, fields: list[Field]) -> None:
    """Fill in the values of each category that lacks them, in one query."""
    fields = [each for each in fields if not each.texts]
    for each in fields:
        if each.distinct > 2 * MAX_CATEGORIES:
            raise LimitError(
                f"{name_text(each.name)} has about {each.distinct:,} categories; the limit is "
                f"{MAX_CATEGORIES:,}. Group its values, or leave it out with --ignore."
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


def choose_cuts(engine: Engine, relation: str, fields: list[Field], bins: int) -> None:
    """Give each field the engine's quantiles as its candidate thresholds, and say so."""
    if not fields:
        return
    shares = engine.dialect.array([double(step / bins) for step in range(1, bins)])
    items = [
        engine.dialect.quantiles.format(value=each.value(engine), shares=shares) for each in fields
    ]
    found = engine.rows(f"SELECT {', '.join(items)} FROM {relation}")[0]
    for each, quantiles in zip(fields, found, strict=True):
        each.cuts = _tidied([each.least, *sorted(quantiles), each.greatest], each.is_whole)
    names = ", ".join(name_text(each.name) for each in fields)
    note(
        f"{counted(len(fields), 'column')} with over {bins:,} distinct values, split only at "
        f"{engine.dialect.title}'s quantiles: {names}. "
        "Raise --max-bins to try more thresholds."
    )


def _tidied(points: list[float], is_whole: bool) -> list[float]:
    """All points but the first, without the digits that an estimated quantile does not earn."""
    cuts = {float(points[-1])}
    for before, point, after in zip(points, points[1:], points[2:], strict=False):
        gap = min(point - before, after - point)
        if is_whole:
            point = np.floor(point)
        elif 0 < gap < np.inf:
            point = round(point, 1 - int(np.floor(np.log10(gap))))
        cuts.add(float(min(point, points[-1])))
    return sorted(cuts)
