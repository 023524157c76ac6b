"""Rows that test a model."""

from typing import Unpack

from logictree.api.reading import Data, ReadOptions, read_labelled
from logictree.audit.cases import pinning_rows
from logictree.audit.cases.testing import Results, results_on
from logictree.model.prediction import tested_attributes
from logictree.model.tree import Model, require_model
from logictree.runtime.budget import TIME_LIMIT, Budget
from logictree.runtime.errors import checked_seconds
from logictree.study.sample import Sample


def cases(model: Model, *, time_limit: float = TIME_LIMIT) -> Sample:
    """Labelled rows, like `sample`'s, on which any single edit that changes the decision shows.

    The edits are those of the model's rule text, or of a tree's nodes: a threshold, a constant or
    a score's points or bound moved, `<` for `<=`, a condition dropped, an outcome changed.

    >>> import logictree as lt
    >>> lt.cases(lt.parse_rules("attribute age: integer\\nif age < 18 then minor else adult"))
    age  outcome
    17   minor
    18   adult
    """
    budget = Budget(checked_seconds(time_limit), task="Finding the cases")
    with budget.shown():
        return Sample(pinning_rows(require_model(model), budget))


def run_cases(
    model: Model, data: Data, target: str | None = None, **reading: Unpack[ReadOptions]
) -> Results:
    """The rows of a labelled table on which the model gives another outcome, or none."""
    attributes = tested_attributes(model)
    return results_on(
        model, read_labelled(attributes, model.schema.target, data, target, **reading)
    )
