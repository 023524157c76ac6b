"""Import of a fitted scikit-learn tree, as a Tree with the same predictions.

scikit-learn rounds a cell to single precision before it compares, so each threshold moves to the
last double that still goes left.
"""

from collections.abc import Iterable
from typing import Any

from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.tree import BaseDecisionTree

from logictree.formats.sklearn.features import Feature, Plain, as_category, transformed
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.tree import Expansion, Region, Tree, narrowed, possible_values, unfold_tree
from logictree.model.values import Category, name_text, value_key
from logictree.runtime.errors import ModelError, OptionError

_LEAF = -1
_SQUARE_LOSSES = ("squared_error", "friedman_mse")


def imported_tree(estimator: Any, feature_names: Iterable[str] | None) -> Tree:
    """The Tree of a fitted tree, of a Pipeline that ends in one, or of a search's best."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    steps, source = _steps_and_tree(estimator)
    names = _column_names(steps[0] if steps else source, feature_names)
    features: list[Feature] = [Plain(name) for name in names]
    for step in steps:
        features = transformed(step, features)
    if len(features) != source.n_features_in_:
        raise ModelError("The pipeline's steps were not fitted together. Fit it again.")
    target_name = unused_name("outcome", names)
    classes = [as_category(label, "The target") for label in getattr(source, "classes_", [])]
    schema = Schema(_attributes(names, features), _target(target_name, classes))
    return _converted(source, schema, features, classes)


def _steps_and_tree(estimator: Any) -> tuple[list[Any], Any]:
    """The transformers of a pipeline, nested ones flattened, and its final tree."""
    steps = []
    while isinstance(estimator, Pipeline):
        *earlier, estimator = (step for _, step in estimator.steps)
        steps += [step for step in earlier if step not in (None, "passthrough")]
    kind = type(estimator).__name__
    if isinstance(getattr(estimator, "tree_", None), Tree):
        raise ModelError(f"This {kind} holds a Tree already: it is its tree_.")
    if not isinstance(estimator, BaseDecisionTree):
        hint = " Import one of its estimators_." if hasattr(estimator, "estimators_") else ""
        raise ModelError(f"Expected a scikit-learn decision tree, not {kind}.{hint}")
    if not hasattr(estimator, "tree_") or not all(hasattr(s, "n_features_in_") for s in steps[:1]):
        raise ModelError(f"This {kind} is not fitted yet. Call fit first.")
    if estimator.n_outputs_ != 1:
        raise ModelError(f"This {kind} has {estimator.n_outputs_} targets, but a Tree has one.")
    return steps, estimator


def _column_names(first_step: Any, given: Iterable[str] | None) -> list[str]:
    count = first_step.n_features_in_
    if given is None:
        given = getattr(first_step, "feature_names_in_", [f"x{index}" for index in range(count)])
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
    if not all(isinstance(name, str) for name in names) or not count == len(names) == len({*names}):
        raise OptionError(
            f"feature_names must be {count} different names, one for each column given to fit."
        )
    return [str(name) for name in names]


def _attributes(names: list[str], features: list[Feature]) -> tuple[Attribute, ...]:
    found: dict[str, Attribute] = {}
    for attribute in (feature.attribute for feature in features):
        if found.setdefault(attribute.name, attribute) != attribute:
            raise ModelError(
                f"The pipeline reads {name_text(attribute.name)} in two ways, "
                "but an attribute has one domain."
            )
    return tuple(found[name] for name in names if name in found)


def _target(name: str, classes: list[Category]) -> Attribute:
    if not classes:
        return Attribute(name, "number")
    is_boolean = all(isinstance(label, bool) for label in classes)
    return Attribute(name, "boolean" if is_boolean else "category", tuple(classes))


def _converted(
    source: Any, schema: Schema, features: list[Feature], classes: list[Category]
) -> Tree:
    """The nodes of `source.tree_`, less the branches that no row of the schema can take."""
    arrays = source.tree_
    left, right = arrays.children_left.tolist(), arrays.children_right.tolist()
    tested, thresholds = arrays.feature.tolist(), arrays.threshold.tolist()
    nan_goes_left = arrays.missing_go_to_left.astype(bool).tolist()
    statistics, outcomes = _statistics(source, classes)
    if (arrays.weighted_n_node_samples != arrays.n_node_samples).any():
        for labels, samples in zip(statistics, arrays.n_node_samples.tolist(), strict=True):
            labels["samples"] = samples

    def expand(reached: tuple[int, Region]) -> Expansion[tuple[int, Region]]:
        at, region = reached
        while left[at] != _LEAF:
            test = features[tested[at]].goes_left(thresholds[at], nan_goes_left[at])
            possible = possible_values(region, test)
            sides = [(test, left[at]), (~test, right[at])]
            taken = [(side, child) for side, child in sides if not (side & possible).is_empty]
            if len(taken) == 2:
                below = [(side, (child, narrowed(region, side))) for side, child in taken]
                return {"attribute": test.attribute.name, **statistics[at]}, below
            at = taken[0][1]
        return {"outcome": outcomes[at], **statistics[at]}, []

    root: tuple[int, Region] = (0, {})
    return unfold_tree(schema, root, expand)


def _statistics(source: Any, classes: list[Category]) -> tuple[list[dict[str, Any]], list[Any]]:
    """Each node's `rows` with its `counts` or its `mean` and `variance`, and each outcome."""
    arrays = source.tree_
    values = arrays.value[:, 0, :]
    if is_classifier(source):
        order = sorted(range(len(classes)), key=lambda at: value_key(classes[at]))
        weights = values[:, order] * arrays.weighted_n_node_samples[:, None]
        counts = [tuple(map(_count, row)) for row in weights.tolist()]
        # A tied leaf keeps scikit-learn's answer, the first class, where ours would be the last.
        outcomes = [classes[best] for best in values.argmax(axis=1)]
        return [{"rows": _count(sum(each)), "counts": each} for each in counts], outcomes
    means = values[:, 0].tolist()
    statistics = [{"rows": _count(rows)} for rows in arrays.weighted_n_node_samples.tolist()]
    if source.criterion in _SQUARE_LOSSES:
        for labels, mean, impurity in zip(statistics, means, arrays.impurity.tolist(), strict=True):
            labels.update(mean=mean, variance=max(impurity, 0.0))
    return statistics, means


def _count(weight: float) -> float:
    """The nearest integer if only rounding error lies between, or else the weight unchanged."""
    return round(weight) if abs(weight - round(weight)) <= 1e-12 * abs(weight) else weight
