"""A proof that some attributes never change the outcome by themselves, or two rows that show it.

If no one of them does, then no change of several does either, as it can be made one at a time.
"""

from collections.abc import Sequence

from logictree.audit.restating import needed_columns
from logictree.audit.verify.pairs import Pair, PairSearch
from logictree.audit.verify.verdict import Verdict
from logictree.model.ensemble import Ensemble
from logictree.model.probabilities import has_probabilities
from logictree.model.tree import Model
from logictree.model.values import name_text
from logictree.runtime.budget import Budget


def verify_independent(model: Model, names: Sequence[str], budget: Budget) -> Verdict:
    """The verdict on whether the outcome never changes with one of these columns alone."""
    listed = " or ".join(map(name_text, names))
    claim = f"{model.schema.target.text} never changes with {listed} alone"
    needed = needed_columns(model)
    tested = [name for name in names if name in needed]
    if tested and (found := _changing_pair(model, tested, budget)):
        return Verdict(claim, found.rows, found.outcomes, _evidence=found.lines(model))
    notes = [f"the model does not test {name_text(name)}" for name in names if name not in tested]
    if has_probabilities(model) or isinstance(model, Ensemble):
        notes += [f"the probabilities may change with {name_text(name)}" for name in tested]
    return Verdict(claim, notes=tuple(notes))


def _changing_pair(model: Model, names: Sequence[str], budget: Budget) -> Pair | None:
    if not isinstance(model, Ensemble):
        return next(filter(None, map(PairSearch(model, budget).change, names)), None)
    from logictree.audit.ensembles import dependence

    for name in names:
        if found := dependence(model, name, budget):
            return Pair(name, *found)
    return None
