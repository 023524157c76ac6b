"""Rows that test a model."""

from logictree.api.reasoning import source_rules
from logictree.api.study_results import Sample
from logictree.audit.cases import pinning_points
from logictree.audit.cases.constants import with_constants_moved
from logictree.language.parser import SECONDS_A_CHARACTER, parse_again
from logictree.language.unmerged import Unmerged
from logictree.model.tree import Model, Tree, require_model, source_text
from logictree.runtime.budget import TIME_LIMIT, Budget
from logictree.runtime.errors import ModelError, checked_seconds
from logictree.study.sampling import labelled_rows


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
    if isinstance(require_model(model), Tree):
        text = source_text(model) if source_rules(model) else None
    else:
        text = source_text(model) or str(model)
    with budget.shown():
        budget.require(len(text or "") * SECONDS_A_CHARACTER)
        written = parse_again(text, meanings=Unmerged) if text else None
        variants = list(with_constants_moved(written, parse_again, budget)) if written else []
        points, rows = pinning_points(model, written, variants, budget)
    if not rows:
        raise ModelError("The rules give no row an outcome, so they have no cases. Run check.")
    return Sample(labelled_rows(model, points, rows))
