"""A model's outcomes for the rows of a table."""

from collections.abc import Iterator, Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from logictree.api.reading import Data, ReadOptions, read_table
from logictree.model.points import note_defaults, read_points
from logictree.model.prediction import (
    class_shares,
    has_counts,
    outcome_points,
    predict_table,
    tested_attributes,
)
from logictree.model.probabilities import probability_name
from logictree.model.routing import leaves_reached
from logictree.model.schema import Attribute, unused_name
from logictree.model.tree import Model, Tree, require_model
from logictree.model.values import plain_text
from logictree.runtime.errors import ModelError, note, require_choice
from logictree.runtime.files import PathLike
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.matching import matched_table
from logictree.tables.options import checked_options
from logictree.tables.sources.readers import file_tables


def predict(
    model: Model, data: Data, unknown: str = "default", **reading: Unpack[ReadOptions]
) -> NDArray[Any]:
    """Each row's outcome. Only the columns that the model tests are needed, in any order.

    An unseen category, or a blank where none is allowed, is read as the attribute's default with
    a note; `unknown="error"` refuses it instead.

    >>> import logictree as lt
    >>> tree = lt.parse("if member and bill > 40 then discount else full")
    >>> lt.predict(tree, {"member": [True, True], "bill": [55, 12.5]}).tolist()
    ['discount', 'full']
    """
    model = require_model(model)
    return predict_table(model, read_table(tested_attributes(model), data, **reading), unknown)


def predict_proba(
    tree: Tree, data: Data, *, unknown: str = "default", **reading: Unpack[ReadOptions]
) -> NDArray[np.float64]:
    """Each class's probability in each row's leaf: its share of the training rows, or as stated.

    The columns follow `tree.schema.classes`. A tree with no counts gives 0 and 1, with a note.
    """
    shares = _leaf_shares(require_model(tree))
    attributes = tested_attributes(tree)
    table = read_table(attributes, data, **reading)
    return shares[leaves_reached(tree, read_points(attributes, table, unknown), table.rows)]


def _leaf_shares(model: Model) -> NDArray[np.float64]:
    if not isinstance(model, Tree):
        raise ModelError(
            "Rules hold no counts of rows, so they give no chances. Use the learned tree, which "
            "a .json file keeps, or give them a table's counts with refit."
        )
    shares = class_shares(model)
    if not has_counts(model):
        note(
            "The tree holds no counts of rows, so each probability is 0 or 1, and only repeats "
            "the outcome."
        )
    return shares


def predicted_csv(
    models: Sequence[Model],
    path: PathLike,
    unknown: str,
    proba: bool,
    rule_number: bool = False,
    **reading: Unpack[ReadOptions],
) -> Iterator[bytes]:
    """A file's rows with their predictions, as pieces of CSV, in bounded memory.

    Several models, the outputs of one source, each get a column under their target's name.
    """
    import polars as pl

    from logictree.logic.numbering import rule_numbers
    from logictree.tables.output import csv_header, csv_rows

    require_choice("unknown", unknown, ["default", "error"])
    needs = [tested_attributes(model) for model in models]
    reader = CellReader(checked_options(reading, [each for own in needs for each in own]))
    first = models[0]
    shares = _leaf_shares(first) if proba else None
    added = [model.schema.target.name for model in models] if models[1:] else ["prediction"]
    added += [probability_name(value) for value in first.schema.classes if proba]
    added += ["rule"] * rule_number
    defaulted: dict[Attribute, int] = {}
    for batch, raw in enumerate(file_tables(path, reader.options, whole=False)):
        columns = []
        for model, attributes in zip(models, needs, strict=True):
            table = matched_table(reader, attributes, raw)
            points = read_points(attributes, table, unknown, defaulted if model is first else {})
            outcomes = outcome_points(model, points, table.rows, table.place)
            classes = pl.Series([plain_text(value) for value in model.schema.classes])
            is_number = model.schema.is_regression
            columns.append(
                pl.Series(outcomes) if is_number else classes.gather(outcomes.astype(int))
            )
            if shares is not None and isinstance(model, Tree):
                columns += map(pl.Series, shares[leaves_reached(model, points, table.rows)].T)
            if rule_number:
                columns.append(pl.Series(rule_numbers(model, points, table)))
        if batch == 0:
            yield csv_header([*raw.names, *(unused_name(name, raw.names) for name in added)])
        assert raw.frame is not None
        yield csv_rows([*raw.frame().get_columns(), *columns])
    reader.give_notes()
    note_defaults(defaulted)
