"""A proof that a model's score never falls as an attribute rises, or two rows on which it does.

The score is a regression's prediction, the rank of an ordered class, or the probability of the
positive class. For a model with no counts, that probability is 0 or 1.
"""

from collections.abc import Callable, Mapping

from logictree.audit.restating import needed_columns
from logictree.audit.verify.pairs import Pair, PairSearch
from logictree.audit.verify.verdict import Verdict
from logictree.model.ensemble import Ensemble
from logictree.model.probabilities import (
    evident_positive,
    has_probabilities,
    is_class_weighted,
    positive_index,
    probability_tree,
    with_positive,
)
from logictree.model.schema import Attribute
from logictree.model.tree import Model
from logictree.model.values import Outcome, name_text, plain_text, some_of, value_text
from logictree.runtime.budget import Budget
from logictree.runtime.errors import OptionError
from logictree.runtime.phrases import Option, Phrase


def verify_monotone(
    model: Model, signs: Mapping[str, int], positive: object, budget: Budget
) -> Verdict:
    """The verdict on whether the score is monotone in each attribute of `signs`.

    A sign of 1 means that it must never fall as the attribute rises, and -1 never rise.
    """
    target, needed = model.schema.target, needed_columns(model)
    notes = [f"the model does not test {name_text(name)}" for name in signs if name not in needed]
    for name in signs:
        # Of a text column that it never tests, a tree keeps no values, and so no order.
        if name in needed or model.schema[name].values:
            _require_order(model.schema[name])
    index = _positive_class(model, positive)
    moves = ", and ".join(
        f"never {'falls' if sign > 0 else 'rises'} as {name_text(name)} rises"
        for name, sign in signs.items()
    )
    claim = f"{_subject(model, index)} {moves}"

    def rank(outcome: Outcome) -> float:
        point = target.point_of(outcome) or 0
        return point if index is None else point == index

    if isinstance(model, Ensemble):
        found = _falling_pair_in_ensemble(model, signs, index, budget)
    elif index is not None and has_probabilities(model):
        chances = probability_tree(model, plain_text(target.values[index]))
        found = _falling_pair(chances, signs, float, budget)
        if not found and (stray := _falling_pair(model, signs, rank, budget)):
            notes += ["the predicted class does not follow that probability:", *stray.lines(model)]
    else:
        found = _falling_pair(model, signs, rank, budget)
    if found:
        return Verdict(claim, found.rows, found.outcomes, _evidence=found.lines(model))
    return Verdict(claim, notes=tuple(notes))


def _positive_class(model: Model, given: object) -> int | None:
    """The index of the class that the score is about; None if it is the outcome's own rank."""
    schema = with_positive(model.schema, given)
    target = schema.target
    if schema.is_regression or schema.positive is not None:
        return None if schema.is_regression else positive_index(schema)
    has_chances = has_probabilities(model) or isinstance(model, Ensemble)
    is_ordered = target.ranked or not any(isinstance(each, str) for each in target.values)
    evident = evident_positive(schema)
    if is_ordered and not (has_chances and evident is not None) and not isinstance(model, Ensemble):
        return None
    if evident is None:
        raise OptionError(
            f"The classes of {target.text} have no order, so it cannot rise or fall: "
            f"{some_of([*map(value_text, target.values)], 20)}.",
            Phrase(
                "Name the class that the claim is about with {}, or declare an order, as in: "
                "target risk: {{low < high}}",
                Option("positive"),
            ),
        )
    return evident


def _subject(model: Model, positive: int | None) -> str:
    target = model.schema.target
    if positive is not None:
        weighted = "weighted " if is_class_weighted(model) else ""
        return f"the {weighted}probability of {value_text(target.values[positive])}"
    order = " < ".join(map(value_text, target.values))
    return f"{target.text} ({order})" if order else target.text


def _require_order(attribute: Attribute) -> None:
    if attribute.kind == "category" and not attribute.ranked:
        raise OptionError(
            f"{attribute.text} is a category with no order, so it cannot rise.",
            Phrase("Declare one, as in {{low < mid < high}}, or learn with {}.", Option("ordered")),
        )


def _falling_pair(
    model: Model, signs: Mapping[str, int], score: Callable[[Outcome], float], budget: Budget
) -> Pair | None:
    search = PairSearch(model, budget)
    for name, sign in signs.items():
        if found := search.fall(name, score if sign > 0 else lambda outcome: -score(outcome)):
            return found
    return None


def _falling_pair_in_ensemble(
    model: Ensemble, signs: Mapping[str, int], positive: int | None, budget: Budget
) -> Pair | None:
    from logictree.audit.ensembles import fall

    for name, sign in signs.items():
        if found := fall(model, name, sign, positive, budget):
            return Pair(name, *found)
    return None
