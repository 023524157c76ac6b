"""The orders that a tree must respect: of a category's values, and of its predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from logictree.learning.attributes import index_named
from logictree.learning.kernels.arrays import Ints
from logictree.learning.options import LearnOptions
from logictree.model.columns import CategoryColumn, Examples, Table
from logictree.model.probabilities import positive_index
from logictree.model.schema import Schema
from logictree.model.spellings import split_names
from logictree.model.values import Category, name_text, some_of, value_text
from logictree.runtime.errors import OptionError, suggestion
from logictree.runtime.phrases import Option, Phrase


def directions_of(schema: Schema, options: LearnOptions) -> Ints:
    """For each attribute: 1 if predictions must not fall as it rises, -1 if not rise, or 0."""
    directions = dict.fromkeys(schema, 0)
    asked = ("increasing", 1, options["increasing"]), ("decreasing", -1, options["decreasing"])
    for option, direction, words in asked:
        for name in split_names(words, schema.__contains__):
            require_input(option, name, list(schema))
            attribute = schema[name]
            if attribute.kind == "category" and attribute.width > 1 and not attribute.ranked:
                raise OptionError(
                    f"{name_text(name)} cannot be {option}, as its categories have no order.",
                    Phrase("List them from the lowest with {}.", Option("ordered")),
                )
            if directions[name] == -direction:
                raise OptionError(f"{name_text(name)} cannot be both increasing and decreasing.")
            directions[name] = direction
    return np.array(list(directions.values()), dtype=np.int64)


def scored_class(schema: Schema) -> int:
    """The index of the class whose probability is constrained; 0 if there is no choice."""
    return positive_index(schema) if len(schema.classes) > 1 else 0


def require_input(option: str, name: str, inputs: Sequence[str]) -> None:
    """Refuse an option that names a column which is not among the inputs."""
    if name not in inputs:
        raise OptionError(
            Phrase(
                "{} names {}, which is not among the columns learned from.",
                Option(option),
                name_text(name),
            ),
            suggestion(name, inputs).strip(),
        )


def in_given_order(
    examples: Examples, ordered: Mapping[str, Sequence[Category]] | None
) -> Examples:
    """The examples with each category that `ordered` names put in the order that it lists."""
    if not ordered:
        return examples
    columns = dict(examples.inputs)
    for name, order in ordered.items():
        require_input("ordered", name, list(columns))
        column = columns[name]
        values = ranked_values(name, column.kind, getattr(column, "values", ()), order)
        assert isinstance(column, CategoryColumn)
        columns[name] = column.in_order(values)
    return replace(examples, inputs=Table(columns.values(), examples.rows, examples.inputs.place))


def ranked_values(
    name: str, kind: str, present: Sequence[Category], order: Sequence[Category]
) -> tuple[Category, ...]:
    """The values of `order` as the table spells them. It may list some that no row has."""
    if kind != "category":
        remedy = Phrase("Leave it out of {}.", Option("ordered"))
        if kind != "boolean":
            remedy += Phrase(" For another order, also give {}.", Option("categorical", [name]))
        raise OptionError(f"{name_text(name)} is a {kind}, which has an order already.", remedy)
    are_whole = all(type(value) is int for value in present)

    def spelt(given: Category) -> Category:
        if (at := index_named(present, given)) is not None:
            return present[at]
        return int(given) if are_whole and str(given).removeprefix("-").isdecimal() else given

    values = tuple(map(spelt, order))
    if len(set(values)) < len(values):
        raise OptionError(f"The order of {name_text(name)} lists a value twice.")
    if unlisted := [value_text(value) for value in present if value not in values]:
        raise OptionError(
            f"The order of {name_text(name)} lacks {some_of(unlisted)}.",
            Phrase(
                "List every value or, if one stands for a blank, name it with {}.",
                Option("missing"),
            ),
        )
    return values
