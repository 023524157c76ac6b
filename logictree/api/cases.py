"""Rows that test a model."""

from typing import Unpack

from logictree.api.reading import Data, ReadOptions, read_labelled
from logictree.audit.cases import pinning_rows
from logictree.audit.cases.constants import with_constants_moved
from logictree.audit.cases.testing import Results, results_on
from logictree.language.parser import SECONDS_A_CHARACTER, parse_again
from logictree.language.unmerged import Unmerged
from logictree.model.ensemble import Ensemble
from logictree.model.prediction import tested_attributes
from logictree.model.rules import RuleSet, origin_of
from logictree.model.tree import Model, require_model, rules_behind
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
    model = require_model(model)
    if isinstance(model, Ensemble):
        model = RuleSet(model.schema, model.rules)  # Which refuses all but a small one.
    rules = rules_behind(model)
    text = None if rules is None else origin_of(rules).text or str(rules)
    with budget.shown():
        budget.require(len(text or "") * SECONDS_A_CHARACTER)
        written = parse_again(text, meanings=Unmerged) if text else None
        variants = list(with_constants_moved(written, parse_again, budget)) if written else []
        return Sample(pinning_rows(model, written, variants, budget))


def run_cases(
    model: Model, data: Data, target: str | None = None, **reading: Unpack[ReadOptions]
) -> Results:
    """The rows of a labelled table on which the model gives another outcome, or none."""
    attributes = tested_attributes(model)
    return results_on(
        model, read_labelled(attributes, model.schema.target, data, target, **reading)
    )
