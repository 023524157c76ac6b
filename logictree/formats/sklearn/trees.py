"""A scikit-learn tree as a Tree that keeps its counts of rows."""

from typing import Any

from sklearn.base import is_classifier

from logictree.model.ensemble import Ensemble
from logictree.model.tree import Tree
from logictree.model.values import Category, value_key

_SQUARE_LOSSES = ("squared_error", "friedman_mse")


def counted_tree(source: Any, model: Ensemble, index: int) -> Tree:
    """The member of a model that was read from the tree `source`, with that tree's statistics."""
    arrays = source.tree_
    statistics, outcomes = _statistics(source, list(model.link.classes))
    if (arrays.weighted_n_node_samples != arrays.n_node_samples).any():
        for labels, samples in zip(statistics, arrays.n_node_samples.tolist(), strict=True):
            labels["samples"] = samples
    return model.member_tree(model.members[index], model.schema, outcomes, statistics)


def _statistics(source: Any, classes: list[Category]) -> tuple[list[dict[str, Any]], list[Any]]:
    """Each node's `rows` with its `counts` or its `mean` and `variance`, and each outcome."""
    arrays = source.tree_
    values = arrays.value[:, 0, :]
    if is_classifier(source):
        order = sorted(range(len(classes)), key=lambda at: value_key(classes[at]))
        weights = values[:, order] * arrays.weighted_n_node_samples[:, None]
        counts = [tuple(map(_snap_to_integer, row)) for row in weights.tolist()]
        # A tied leaf keeps scikit-learn's answer, the first class, where ours would be the last.
        outcomes = [classes[best] for best in values.argmax(axis=1)]
        return [{"rows": _snap_to_integer(sum(each)), "counts": each} for each in counts], outcomes
    means = values[:, 0].tolist()
    statistics = [
        {"rows": _snap_to_integer(rows)} for rows in arrays.weighted_n_node_samples.tolist()
    ]
    if source.criterion in _SQUARE_LOSSES:
        for labels, mean, impurity in zip(statistics, means, arrays.impurity.tolist(), strict=True):
            labels.update(mean=mean, variance=max(impurity, 0.0))
    return statistics, means


def _snap_to_integer(weight: float) -> float:
    """The nearest integer if only rounding error lies between, or else the weight unchanged."""
    return round(weight) if abs(weight - round(weight)) <= 1e-12 * abs(weight) else weight
