"""Fitted estimators as models."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any

from logictree.model.tree import Model
from logictree.runtime.errors import OptionError


def from_sklearn(
    estimator: Any, feature_names: Iterable[str] | None = None, *, tree: int | None = None
) -> Model:
    """A fitted tree, forest or booster as a model that gives its answers, on blanks too.

    A scikit-learn tree gives a Tree. Its forests and gradient boosting, and XGBoost's and
    LightGBM's estimators and boosters, give a sum of trees. A pipeline that imputes, encodes or
    scales first comes back with the original columns, units and categories.

    Args:
        feature_names: The columns' names, if not those seen in `fit`, or x0, x1 and so on. The
            training dataframe or array also says which columns are booleans, categories or float32.
            LightGBM writes `_` for a space, so SQL for such columns needs their real names.
        tree: The one tree to give, counted from 0, with the whole model's names.
    """
    from logictree.formats.boosters.objects import booster_model, is_bare_booster
    from logictree.formats.ensemble_import import ensemble_of

    if is_bare_booster(estimator):
        model = ensemble_of(booster_model(estimator, feature_names), feature_names)
        return model if tree is None else model.tree(tree)
    if find_spec("sklearn") is None:
        raise OptionError(
            "from_sklearn needs scikit-learn.",
            'Install it with pip install ".[sklearn]" in a clone of logictree.',
        )
    from logictree.formats.sklearn.estimators import imported_model

    return imported_model(estimator, feature_names, tree)
