"""scikit-learn's trees, forests and gradient boosting, as the library holds them."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils import get_tags

from logictree.formats.ensemble_arrays import checked_member, require_room
from logictree.formats.ensemble_import import Fitted
from logictree.formats.features import Coding, among_bits, is_blank, up_to
from logictree.model.ensemble import LEAF, Function, Link, Member
from logictree.model.thresholds import last_double_within
from logictree.runtime.errors import ModelError

_LINKS: dict[str, tuple[Function, float]] = {
    "IdentityLink": ("identity", 1.0),
    "LogLink": ("exp", 1.0),
    "LogitLink": ("logistic", 1.0),
    "HalfLogitLink": ("logistic", 0.5),
    "MultinomialLogit": ("softmax", 1.0),
}
_ABOVE_ZERO = 1e-300


def forest_model(source: Any) -> Fitted:
    """A forest or a lone tree, as the mean of its trees' numbers or shares of each class."""
    trees = getattr(source, "estimators_", [source])
    totals = trees[0].tree_.value.shape[2]
    require_room(len(trees), totals * sum(tree.tree_.node_count for tree in trees))
    fitted = _without_trees(
        source, Link("identity", _class_numbers(source), len(trees)), [0.0] * totals
    )
    number = _numbering(fitted)
    fitted.members = [_member(number, tree.tree_, 0, 1.0) for tree in trees]
    return fitted


def boosted_model(source: Any) -> Fitted:
    """A GradientBoostingClassifier or Regressor."""
    start = source.init_
    is_constant = start == "zero" or type(start) in (DummyClassifier, DummyRegressor)
    if not is_constant or getattr(start, "strategy", "") == "stratified":
        raise ModelError(f"Gradient boosting with init={start!r} cannot be imported.")
    base = source._raw_predict_init(np.zeros((1, source.n_features_in_), dtype=np.float32))
    fitted = _without_trees(source, _link_of_loss(source, 0.0), base[0].tolist())
    fitted.takes_nan = get_tags(source).input_tags.allow_nan
    number = _numbering(fitted)
    for trees in source.estimators_:
        for first, tree in enumerate(trees):
            fitted.members.append(_member(number, tree.tree_, first, source.learning_rate))
    return fitted


def histogram_model(source: Any) -> Fitted:
    """A HistGradientBoostingClassifier or Regressor, which compares doubles."""
    fitted = _without_trees(
        source, _link_of_loss(source, _ABOVE_ZERO), source._baseline_prediction[0].tolist()
    )
    columns = list(range(fitted.inputs))
    if source._preprocessor is not None:
        # It numbers the categories by itself, and moves their columns to the front.
        columns.sort(key=lambda index: not source.is_categorical_[index])
        lists = source._preprocessor.named_transformers_["encoder"].categories_
        for index, cells in zip(columns, lists, strict=False):
            codes = {cell: code for code, cell in enumerate(cells.tolist()) if not is_blank(cell)}
            fitted.codings[index] = Coding(codes, takes_unseen=True)
    for trees in source._predictors:
        for first, tree in enumerate(trees):
            nodes, tests = tree.nodes, np.full(len(tree.nodes), LEAF)
            for at in np.flatnonzero(nodes["is_leaf"] == 0).tolist():
                node = nodes[at]
                goes_left = up_to(float(node["num_threshold"]))
                if node["is_categorical"]:
                    goes_left = among_bits(tree.raw_left_cat_bitsets[node["bitset_idx"]])
                goes_left = goes_left.with_missing(bool(node["missing_go_to_left"]))
                tests[at] = fitted.split_number(columns[node["feature_idx"]], goes_left)
            left, right, rows = (nodes[key].astype(np.int64) for key in ("left", "right", "count"))
            fitted.members.append(checked_member(tests, left, right, nodes["value"], first, rows))
    return fitted


def _without_trees(source: Any, link: Link, base: list[float]) -> Fitted:
    return Fitted(source.n_features_in_, getattr(source, "feature_names_in_", None), link, base)


def _class_numbers(source: Any) -> tuple[int, ...]:
    """A number for each class, which its name replaces later."""
    return tuple(range(len(getattr(source, "classes_", ()))))


def _link_of_loss(source: Any, threshold: float) -> Link:
    if (name := type(source._loss.link).__name__) not in _LINKS:
        raise ModelError(f"Gradient boosting with the link {name} cannot be imported.")
    function, divisor = _LINKS[name]
    return Link(function, _class_numbers(source), divisor, threshold)


def _member(number: Callable[..., int], tree: Any, first: int, rate: float) -> Member:
    """A `tree_` as a Member that adds its values, times `rate`, to the totals from `first`."""
    inner = tree.children_left != LEAF
    splits = tree.feature, tree.threshold, tree.missing_go_to_left.astype(bool)
    tests = np.full(tree.node_count, LEAF)
    tests[inner] = list(map(number, *(each[inner].tolist() for each in splits)))
    points, rows = rate * tree.value[:, 0, :], tree.n_node_samples.astype(np.int64)
    left, right = tree.children_left, tree.children_right
    return checked_member(tests, left, right, points, first, rows, width=points.shape[1])


def _numbering(fitted: Fitted) -> Callable[[int, float, bool], int]:
    """A function that numbers splits. It remembers them, as a large forest repeats each often.

    scikit-learn rounds a cell to single precision before it compares, so each threshold moves to
    the last double that still goes left.
    """

    @cache
    def number(feature: int, threshold: float, nan_goes_left: bool) -> int:
        return fitted.split_number(feature, up_to(last_double_within(threshold), nan_goes_left))

    return number
