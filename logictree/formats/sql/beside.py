"""A query read again for a comparison, over every row on which an engine could differ."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from logictree.formats.domains import widened
from logictree.formats.queries import QueryRules
from logictree.formats.sql.case import Case
from logictree.formats.sql.script import spelt, unreadable
from logictree.formats.sql.survey import Uses, other_spellings, sees_time
from logictree.model.schema import Attribute, Schema
from logictree.model.spellings import loose
from logictree.model.values import name_text, plain_text, some_of, value_text
from logictree.runtime.errors import ModelError


def beside_model(query: QueryRules, schema: Schema, keep_case: bool) -> QueryRules:
    """The query over the attributes of a model that did not come from SQL."""
    case = _spelt_as(query.case, schema)
    columns, assumed = [], []
    for own in schema.columns:
        if (uses := case.uses.get(own.name)) and own.kind == "category":
            is_exact = keep_case or own.reading.keep_case
            if is_exact and True in uses.folds_case:
                raise _case_clash(uses)
            has_every_case = is_exact and widened(own).open
            if has_every_case:
                own = replace(own, values=(*own.values, *other_spellings([uses])))
            differs_on_case = not has_every_case and _minds_spelling(uses) != is_exact
            if differs_on_case or uses.trims - {not own.reading.verbatim}:
                assumed.append(name_text(own.name))
        columns.append(own)
    found = case.rules(Schema(tuple(columns), schema.target))
    whole_days = {each.name for each in schema.columns if each.reading.dates_only}
    _require_whole_days(found, whole_days)
    premises = [*found.premises, *_unaccepted_rows(found, query)]
    if assumed:
        premises.append(f"with {some_of(assumed)} spelt as the other model has it")
    return replace(found, premises=tuple(premises))


def beside_each_other(a: QueryRules, b: QueryRules) -> tuple[QueryRules, QueryRules]:
    """Two queries over the same attributes, with a value for each spelling that they tell apart."""
    if (a.case.script.text, a.case.name) == (b.case.script.text, b.case.name):
        return a, b
    cases = a.case, _spelt_as(b.case, a.schema)
    # Neither declares anything, so each is read over the widest columns of the other.
    columns: dict[str, Attribute] = {}
    for case in (*cases, a.case):
        like = Schema(tuple(columns.values()), Attribute("", "number"))
        for found in case.rules(like).schema.columns:
            columns[found.name] = replace(found, declared=False, nullable=True)
    for name, own in columns.items():
        if own.kind == "category":
            all_uses = [case.uses[name] for case in cases if name in case.uses]
            folding = [uses for uses in all_uses if True in uses.folds_case]
            if folding and any(False in uses.folds_case for uses in all_uses):
                raise _case_clash(folding[0])
            is_computed = any(uses.computed_trims for uses in all_uses)
            if is_computed and len({frozenset(e.trims) for e in all_uses if e.trims}) > 1:
                raise ModelError(
                    f"The models cannot be compared: they differ in where they trim "
                    f"{name_text(name)}, and a proof about a pattern covers no padded text.",
                    "Put it in TRIM everywhere, or nowhere.",
                )
            values = (*own.values, *other_spellings(all_uses))
            unpadded_only = is_computed and own.reading.unpadded_only
            reading = replace(own.reading, keep_case=not folding, unpadded_only=unpadded_only)
            columns[name] = replace(own, values=values, reading=reading)
    # SQLite writes true and false as 1 and 0.
    has_truths = "boolean" in (a.schema.target.kind, b.schema.target.kind)
    like = Schema(tuple(columns.values()), Attribute("", "boolean" if has_truths else "number"))
    first, second = (case.rules(like) for case in cases)
    _require_whole_days(first, ())
    _require_whole_days(second, ())
    return first, second


def _spelt_as(case: Case, schema: Schema) -> Case:
    """The CASE with the schema's names for its columns, where they differ only in letter case."""
    names = {name.lower() for name in schema}
    if all(name in schema or name.lower() not in names for name in case.uses):
        return case
    return Case(case.script, case.name, case.output, schema)


def _minds_spelling(uses: Uses) -> bool:
    """Whether the query tells apart some spellings that `predict` takes for one."""
    subjects = (subject for subject, word in uses.words if word.lower() != word.upper())
    return False in uses.folds_case or not all(e.folds_case and e.trims for e in subjects)


def _case_clash(uses: Uses) -> ModelError:
    cause = f"ignores the letter case of {spelt(uses.column)}, but the other model does not"
    return unreadable(uses.folds_case[True], cause).prefixed("The models cannot be compared: ")


def _require_whole_days(query: QueryRules, whole_days: Iterable[str]) -> None:
    """Refuse a query whose answer turns on a time of day, unless the other model allows none."""
    for name, uses in query.case.uses.items():
        if query.schema[name].kind == "date" and sees_time(uses) and name not in whole_days:
            error = unreadable(
                uses.sees_time or uses.column,
                "gives another answer for a timestamp than for its date",
                f"To compare whole days, write CAST({spelt(uses.column)} AS DATE), or use only < "
                f"and >=. If the column holds no times, declare in the rules: attribute "
                f"{name_text(name)}: date read with dates_only true",
            )
            raise error.prefixed("The models cannot be compared: ")


def _unaccepted_rows(query: QueryRules, alone: QueryRules) -> Iterator[str]:
    """Premises for the rows that the query answers, but that the other model does not accept."""
    widest = {each.name.lower(): each for each in alone.schema.columns}
    nullable, unlisted, narrower = [], [], []
    for own in query.schema.only(query.tested).columns:
        wide = widest.get(own.name.lower(), own)
        if wide.nullable and not own.nullable:
            nullable.append(name_text(own.name))
        if wide.is_ordered and _is_narrower(own, wide):
            narrower.append(str(replace(own, nullable=False)))
        if own.kind == "category" and wide.open and not own.open:
            accepted = {loose(plain_text(value)) for value in own.values}
            values = [value_text(e) for e in wide.values if loose(plain_text(e)) not in accepted]
            unlisted += [f"{name_text(own.name)} = {value}" for value in values]
    if narrower:
        yield f"given the other model's declarations ({'; '.join(narrower)})"
    beyond = [f"NULL in {some_of(nullable)}"] if nullable else []
    if unlisted:
        beyond.append(some_of(unlisted))
    if beyond:
        yield f"on the rows that both accept (the SQL also answers for {', and for '.join(beyond)})"


def _is_narrower(own: Attribute, wide: Attribute) -> bool:
    """Whether an attribute lacks some numbers, dates or times that an ordered one has."""
    return own.kind != wide.kind or own.extent[0] > wide.extent[0] or own.extent[1] < wide.extent[1]
