"""Fitted estimators, alone or at the end of a pipeline, as models with the same predictions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.tree import BaseDecisionTree
from sklearn.utils.validation import check_is_fitted

from logictree.formats.boosters.objects import booster_model, library_of
from logictree.formats.ensemble_import import column_names, ensemble_of
from logictree.formats.sklearn.ensembles import boosted_model, forest_model, histogram_model
from logictree.formats.sklearn.pipelines import after_steps
from logictree.formats.sklearn.trees import counted_tree
from logictree.model.ensemble import require_tree_index
from logictree.model.tree import Model, Tree
from logictree.runtime.errors import ModelError
from logictree.runtime.phrases import Option, Phrase

_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_READERS = {
    **dict.fromkeys([BaseDecisionTree, *_FORESTS], forest_model),
    ensemble.GradientBoostingClassifier: boosted_model,
    ensemble.GradientBoostingRegressor: boosted_model,
    ensemble.HistGradientBoostingClassifier: histogram_model,
    ensemble.HistGradientBoostingRegressor: histogram_model,
}
_LEAST_DRAWN_SEED = 200_000
"""A forest draws its trees' seeds from 0 to 2**31, and people type small ones."""


def imported_model(estimator: Any, feature_names: Any, tree: int | None) -> Model:
    """The model of an estimator, of a Pipeline that ends in one, or of a search's best."""
    steps, source = _steps_and_source(estimator)
    if isinstance(own := getattr(source, "tree_", None), Tree) and not steps:
        require_tree_index(tree or 0, 1)
        return own
    _require_importable(source, steps)
    if read := next((read for kind, read in _READERS.items() if isinstance(source, kind)), None):
        fitted = read(source)
    else:
        fitted = booster_model(source, None if steps else feature_names, is_classifier(source))
    if is_classifier(source):
        fitted.name_classes(source.classes_)
    names = None
    if steps:
        seen = getattr(steps[0], "feature_names_in_", None)
        names = column_names(steps[0].n_features_in_, seen, feature_names)
    model = ensemble_of(fitted, feature_names, names, partial(after_steps, steps))
    if tree is not None:
        require_tree_index(tree, len(model.members))
    if isinstance(source, BaseDecisionTree):
        return counted_tree(source, model, 0)
    if tree is None:
        return model
    if isinstance(source, _FORESTS):
        return counted_tree(source.estimators_[tree], model, tree)
    return model.tree(tree)


def _steps_and_source(estimator: Any) -> tuple[list[Any], Any]:
    """The transformers of a pipeline, nested ones flattened, and its final or best estimator."""
    steps = []
    while isinstance(estimator := getattr(estimator, "best_estimator_", estimator), Pipeline):
        *earlier, estimator = (step for _, step in estimator.steps)
        steps += [step for step in earlier if step not in (None, "passthrough")]
    return steps, estimator


def _require_importable(source: Any, steps: Sequence[Any]) -> None:
    if isinstance(source, type):
        raise ModelError(f"{source.__name__} is a class.", "Make one, fit it, and pass that.")
    kind = type(source).__name__
    if isinstance(source, BaseSearchCV):
        raise ModelError(f"This {kind} has no best estimator yet.", "Call fit, with refit on.")
    if not (isinstance(source, tuple(_READERS)) or (library_of(source) and hasattr(source, "fit"))):
        raise ModelError(
            "Expected a decision tree, a random forest, extra trees or gradient boosting from "
            f"scikit-learn, or a model from XGBoost or LightGBM, not {kind}."
        )
    try:
        check_is_fitted(source)
        is_fitted = all(hasattr(step, "n_features_in_") for step in steps[:1])
    except NotFittedError:
        is_fitted = False
    if not is_fitted:
        raise ModelError(f"This {kind} is not fitted yet.", "Call fit first.")
    if getattr(source, "n_outputs_", 1) != 1:
        raise ModelError(f"This {kind} has {source.n_outputs_} targets, but a model has one.")
    if isinstance(source, BaseDecisionTree) and not steps and _is_from_a_forest(source):
        raise ModelError(
            "This tree seems to be one of a forest's estimators_, which know neither the classes "
            "nor the columns by their names.",
            Phrase(
                "Pass the forest itself, with {}. If the tree was fitted by itself, call its "
                "set_params(random_state=None) first.",
                Option("tree", 0),
            ),
        )


def _is_from_a_forest(tree: Any) -> bool:
    """Whether a tree has every mark of one that a forest fitted, on classes renumbered from 0.

    scikit-learn keeps no record of it. A forest hides the columns' names, draws the seed, and gives
    the tree a bootstrap sample or a share of the columns.
    """
    if not is_classifier(tree) or hasattr(tree, "feature_names_in_") or tree.class_weight:
        return False
    classes, weights = tree.classes_, tree.tree_.weighted_n_node_samples
    is_bootstrapped = weights[0] > tree.tree_.n_node_samples[0] and not (weights % 1).any()
    return (
        isinstance(tree.random_state, int | np.integer)
        and int(tree.random_state) >= _LEAST_DRAWN_SEED
        and classes.dtype.kind in "fi"
        and classes.tolist() == list(range(len(classes)))
        and (is_bootstrapped or (classes.dtype.kind == "f" and tree.max_features is not None))
    )
