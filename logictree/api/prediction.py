"""A model's outcomes for the rows of a table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from logictree.api.reading import Data, ReadOptions, read_table
from logictree.model.ensemble import USE_A_PART, Ensemble
from logictree.model.prediction import UNKNOWN, checked_answers, predict_table, tested_attributes
from logictree.model.probabilities import require_shares, row_probabilities
from logictree.model.tree import Model, require_model
from logictree.runtime.errors import ModelError, OptionError, require_choice
from logictree.runtime.files import PathLike
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.options import checked_options

if TYPE_CHECKING:
    from logictree.formats.predictions import PredictedFile


def predict(
    model: Model, data: Data, unknown: str = "default", **reading: Unpack[ReadOptions]
) -> NDArray[Any]:
    """Each row's outcome. Only the columns that the model tests are needed, in any order.

    A row has no answer if it falls in a gap, or holds a value or a blank that the model neither
    accepts nor has a default for. That is an error, or None with `unknown="skip"`. With
    `unknown="error"`, even a row that a default could stand for is an error.

    >>> import logictree as lt
    >>> tree = lt.parse("if member and bill > 40 then discount else full")
    >>> lt.predict(tree, {"member": [True] * 3, "bill": [55, 12.5, None]}, "skip").tolist()
    ['discount', 'full', None]
    """
    model = require_model(model)
    return predict_table(model, read_table(tested_attributes(model), data, **reading), unknown)


def predict_proba(
    tree: Model, data: Data, *, unknown: str = "default", **reading: Unpack[ReadOptions]
) -> NDArray[np.float64]:
    """Each class's probability on each row: its share of the leaf's training rows, or as stated.

    The columns follow `tree.schema.classes`. `unknown` is as in `predict`, and a row that it
    skips is NaN. A tree with no counts gives 0 and 1, with a note.
    """
    require_shares(model := require_model(tree))
    table = read_table(tested_attributes(model), data, **reading)
    return row_probabilities(checked_answers(model, table, unknown))


def predicted_file(
    models: Sequence[Model],
    path: PathLike,
    unknown: str,
    proba: bool,
    rule_number: bool,
    reasons: bool,
    **reading: Unpack[ReadOptions],
) -> "PredictedFile":
    """A file's rows with the predictions of each model, as pieces of CSV."""
    from logictree.formats.predictions import PredictedFile

    require_choice("unknown", unknown, UNKNOWN)
    asked = {"proba": proba, "rule_number": rule_number, "reasons": reasons}
    for name, is_asked in asked.items():
        if is_asked and models[1:]:
            remedy = Phrase("Choose it with {}.", Option("target"))
            raise OptionError(Phrase("{} needs one output.", Option(name)), remedy)
    if proba:
        require_shares(models[0])
    if rule_number and isinstance(models[0], Ensemble):
        raise ModelError("A sum of trees has no rule numbers.", USE_A_PART)
    needed = [each for model in models for each in tested_attributes(model)]
    options = checked_options(reading, needed)
    rows = PredictedFile(models, path, options, unknown, proba, rule_number)
    if reasons:
        from logictree.audit.explain.reasons import Reasons

        rows.reasons = Reasons(models[0])
    return rows
