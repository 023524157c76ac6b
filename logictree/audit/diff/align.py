"""Two models brought onto the same attributes, so that they can be compared.

Columns pair up by name, and computed attributes by their expressions. Each model is restated to
answer every shared cell as `predict` would, and to refuse the rows that `predict` refuses.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from logictree.audit.diff.provisos import borrowed_declarations, reading_differences, similar_names
from logictree.audit.diff.shared_column import SharedColumn
from logictree.audit.restating import Restatement, WiderColumn, needed_columns, substituted
from logictree.model.condition import anything
from logictree.model.ensemble import Ensemble
from logictree.model.expression import columns_of
from logictree.model.formula import Formula
from logictree.model.rules import RuleSet
from logictree.model.schema import Attribute
from logictree.model.tree import Model, Region
from logictree.model.values import Outcome, some_of, value_text
from logictree.runtime.errors import ModelError
from logictree.runtime.phrases import Option, Phrase

_ORDINALS = ("first", "second")


@dataclass(frozen=True)
class View:
    """A model restated on the shared attributes. It refuses the rows outside `accepted`."""

    model: Model
    accepted: Region


@dataclass(frozen=True)
class Alignment:
    """Two models restated on the same attributes, with what their comparison takes for granted."""

    columns: Mapping[str, SharedColumn]
    domains: Region
    """The values of each attribute, computed or not, over which the models are compared."""
    first: View
    second: View
    tested: list[Attribute]
    """The columns that either model needs, and then what either computes from them."""
    left_out: Formula | None
    """The rows for which one model does not care, and which are not compared."""
    provisos: list[str]
    """What a verdict takes for granted, as phrases for its own line."""

    @property
    def shown(self) -> list[str]:
        """The columns that an example names."""
        return [each.name for each in self.tested if not each.expression]


def align_models(
    first: Model, second: Model, *, keep_case: bool = False, unstated_blanks: Collection[str] = ()
) -> Alignment:
    """The two models on shared attributes, or a ModelError if they cannot be compared.

    `unstated_blanks` are columns in which a model takes a blank without having asked for it.
    Those blanks are not compared if the other model leaves the column undeclared and takes none.
    """
    if isinstance(first, Ensemble):
        first = first.with_names_of(second.schema)
    if isinstance(second, Ensemble):
        second = second.with_names_of(first.schema)
    models = first, second
    needs = [set(needed_columns(model)) for model in models]
    columns = {
        name: SharedColumn(name, [(first, name in needs[0]), (second, name in needs[1])], keep_case)
        for name in dict.fromkeys(each.name for model in models for each in model.schema.columns)
    }
    names = _computed_names(models, columns)
    provisos = [*borrowed_declarations(columns.values()), *reading_differences(columns.values())]
    if unasked := [columns[name] for name in unstated_blanks if columns[name].lacking_blanks()]:
        provisos.append(f"apart from blanks in {some_of([at.attribute.text for at in unasked])}")
        for column in unasked:
            column.domain = column.domain.with_missing(False)
    views = []
    computed: dict[str, Attribute] = {}
    for side, model in enumerate(models):
        if model.schema.computed:
            _require_plain_operands(models, side, columns)
        wider = [
            WiderColumn(column.sides[side].reading, column.attribute)
            for column in columns.values()
            if side in column.sides
        ]
        restatement = Restatement(wider, names)
        rename = _yes_or_no(model.schema.target, models[1 - side].schema.target)
        if rename:
            provisos.append(f"with the {_ORDINALS[side]}'s true read as {value_text(rename[True])}")
        accepted = {
            column.own.name: column.restated(anything(column.own))
            for column in wider
            if column.own.name in needs[side] and not column.is_unchanged
        }
        views.append(View(restatement.model(model, rename), accepted))
        computed |= restatement.computed
    cares = [view.model.dont_care for view in views if isinstance(view.model, RuleSet)]
    cares = [formula for formula in cares if formula is not None]
    # If both have such rows, then which they are is part of what is compared.
    left_out = cares[0] if len(cares) == 1 else None
    if left_out is not None:
        provisos.append("apart from the don't-care rows")
    provisos += similar_names(first.schema, second.schema)
    domains = {name: column.domain for name, column in columns.items()}
    domains |= {name: anything(attribute) for name, attribute in computed.items()}
    needed = {*needs[0], *needs[1], *computed}
    tested = [domain.attribute for name, domain in domains.items() if name in needed]
    return Alignment(columns, domains, views[0], views[1], tested, left_out, provisos)


def _computed_names(models: Sequence[Model], columns: Mapping[str, SharedColumn]) -> dict[str, str]:
    """The name of each expression, by its text, unless that name also stands for something else."""
    meanings: defaultdict[str, set[str]] = defaultdict(set)
    for attribute in (each for model in models for each in model.schema.computed):
        if not (attribute.is_unnamed or attribute.name in columns):
            meanings[attribute.name].add(str(substituted(attribute, {})))
    return {texts.pop(): name for name, texts in reversed(meanings.items()) if len(texts) == 1}


def _require_plain_operands(
    models: Sequence[Model], side: int, columns: Mapping[str, SharedColumn]
) -> None:
    """Refuse a column that one model computes from, if the other reads it as something else."""
    model = models[side]
    tested = (model.schema[name] for name in model.tested)
    for own in columns_of(each for each in tested if each.expression):
        column = columns[own.name]
        if own.is_ordered != column.attribute.is_ordered:
            raise ModelError(
                f"The models cannot be compared: the {_ORDINALS[side]} computes with {own.text}, "
                f"which the other declares as {column.attribute}.",
                "Declare it as an integer in both.",
            )
        keeps_case = column.sides[side].reading.keep_case
        if own.is_ordered or (column.assumes_spelling and _is_in_one_case(models, own.name)):
            continue
        if keeps_case != column.attribute.reading.keep_case:
            raise ModelError(
                f"The models cannot be compared: the {_ORDINALS[side]} ignores the letter case of "
                f"{own.text}, and the other does not.",
                Phrase("To have both keep it, use {}.", Option("keep_case", True)),
            )


def _is_in_one_case(models: Sequence[Model], name: str) -> bool:
    """Whether no letter is both small and capital in the texts that a column is compared with."""
    texts: list[object] = []
    for schema in (model.schema for model in models):
        texts += schema[name].values
        for expression in (each.expression for each in schema.computed if each.expression):
            if schema[name] in expression.attributes:
                texts += expression.operands
    letters = {letter for text in texts if isinstance(text, str) for letter in text}
    return len(letters) == len({letter.casefold() for letter in letters})


def _yes_or_no(own: Attribute, other: Attribute) -> dict[Outcome, Outcome]:
    """The other model's classes for a bare formula's true and false, if they are yes and no."""
    words = tuple(str(value).casefold() for value in other.values)
    if own.kind != "boolean" or own.declared or sorted(words) not in (["no", "yes"], ["n", "y"]):
        return {}
    return {word[0] == "y": value for word, value in zip(words, other.values, strict=True)}
