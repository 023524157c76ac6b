"""`learn` and `predict` as scikit-learn estimators, for pipelines, searches and cross-validation.

They take dataframes with text, boolean and date columns and with blanks, so no encoder is needed.
A search must score every row, so what `fit` never saw is read as the commonest value or the median.

>>> import pandas as pd
>>> X = pd.DataFrame({"hue": ["red", "red", "blue"], "mass": [1.0, None, 2.0]})
>>> model = TreeClassifier().fit(X, ["ripe", "ripe", "raw"])
>>> model.predict(X).tolist(), model.tree_
(['ripe', 'ripe', 'raw'], <Tree for outcome: 2 leaves, depth 1>)
"""

import inspect
import numbers
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Self, Unpack

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_consistent_length,
        check_is_fitted,
        validate_data,
    )
except ImportError as error:
    raise ImportError("logictree.sklearn needs: pip install scikit-learn") from error

import logictree as lt
from logictree.api.reading import read_examples
from logictree.formats.features import as_category
from logictree.learning.options import OPTIONS, LearnOptions, takes_options
from logictree.model.columns import CategoryColumn, Examples
from logictree.model.schema import unused_name

__all__ = ["TreeClassifier", "TreeRegressor"]


class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    categorical: str | Iterable[str]
    keep_case: bool

    def _set_parameters(self, init: Callable[..., None], /, **given: Any) -> None:
        """Set each learning option of `init`, as given or by default, for scikit-learn to read."""
        for name, parameter in inspect.signature(init).parameters.items():
            if name in OPTIONS:
                setattr(self, name, given.get(name, parameter.default))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the tree's gain."""
        check_is_fitted(self)
        shares = lt.importances(self.tree_)
        return np.array([shares.get(name, 0.0) for name in self._names])

    def _columns(self, X: Any, *, fitting: bool) -> dict[str, Any]:
        """The columns of X, under the names that they had in `fit`. A frame's keep their types."""
        if not fitting:
            check_is_fitted(self)
        frame = nw.from_native(X, eager_only=True, pass_through=True)
        if isinstance(frame, nw.DataFrame):
            validate_data(self, X, reset=fitting, skip_check_array=True)
            columns = [column.to_native() for column in frame.iter_columns()]
        else:
            # Left to numpy, a list's numbers would turn into text beside any text.
            dtype = object if isinstance(X, list | tuple) else None
            array = validate_data(self, X, reset=fitting, dtype=dtype, ensure_all_finite=False)
            columns = list(array.T)
        if fitting:
            numbered = [f"x{index}" for index in range(len(columns))]
            self._names = list(map(str, getattr(self, "feature_names_in_", numbered)))
        return dict(zip(self._names, columns, strict=True))

    def _answers(self, y: Any) -> NDArray[Any]:
        # Validating y alone would forget the columns' names, so this comes before `_columns`.
        answers: NDArray[Any] = validate_data(self, y=y, y_numeric=isinstance(self, RegressorMixin))
        return answers

    def _examples(
        self, X: Any, y: Any, answers: NDArray[Any], task: str, sample_weight: Any
    ) -> Examples:
        columns = self._columns(X, fitting=True)
        check_consistent_length(next(iter(columns.values()), None), answers)
        if isinstance(sample_weight, numbers.Real):
            sample_weight = [sample_weight] * len(answers)
        elif hasattr(sample_weight, "__array__"):
            sample_weight = np.asarray(sample_weight)
        name = getattr(y, "name", None)
        name = unused_name(name if name and isinstance(name, str) else "outcome", columns)
        return read_examples(
            {**columns, name: answers},
            name,
            task=task,
            weights=sample_weight,
            categorical=self.categorical,
            keep_case=self.keep_case,
        )

    def _learn(self, examples: Examples) -> Self:
        options = self.get_params()
        del options["categorical"], options["keep_case"]
        self.tree_ = lt.learn(examples, unknown="default", **options)
        return self


class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """A classification tree. The parameters are those of `logictree.learn`; `tree_` is the Tree."""

    @takes_options(without=("unknown",))
    def __init__(
        self,
        *,
        categorical: str | Iterable[str] = (),
        keep_case: bool = False,
        **options: Unpack[LearnOptions],
    ) -> None:
        self._set_parameters(TreeClassifier.__init__, **options)
        self.categorical, self.keep_case = categorical, keep_case

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        answers = self._answers(y)
        check_classification_targets(answers)
        self.classes_, codes = np.unique(answers, return_inverse=True)
        examples = self._examples(X, y, codes, "classification", sample_weight)
        # The labels stay as they are, where a table's would be merged by letter case.
        labels = tuple(as_category(label, "The target") for label in self.classes_)
        is_boolean = len(labels) == 2 and isinstance(labels[0], bool)
        # Rows of weight 0 are gone, and perhaps a class with them.
        name, kept = examples.target.name, examples.target
        cells = np.array(getattr(kept, "values", ()), dtype=np.int32)[kept.cells.astype(np.intp)]
        target = CategoryColumn(name, "boolean" if is_boolean else "category", cells, labels)
        return self._learn(replace(examples, target=target))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class. A tied leaf gives the class that sorts last, as the Tree does."""
        columns = self._columns(X, fitting=False)
        outcomes = lt.predict(self.tree_, columns, keep_case=self.keep_case)
        return np.asarray(outcomes, dtype=self.classes_.dtype)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's probability at each row's leaf, in the order of `classes_`."""
        columns = self._columns(X, fitting=False)
        return lt.predict_proba(self.tree_, columns, keep_case=self.keep_case)


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """A regression tree. The parameters are those of `logictree.learn`; `tree_` is the Tree."""

    @takes_options(
        without=("criterion", "lookahead", "metric", "positive", "class_weight", "unknown")
    )
    def __init__(
        self,
        *,
        categorical: str | Iterable[str] = (),
        keep_case: bool = False,
        **options: Unpack[LearnOptions],
    ) -> None:
        self._set_parameters(TreeRegressor.__init__, **options)
        self.categorical, self.keep_case = categorical, keep_case

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._learn(self._examples(X, y, self._answers(y), "regression", sample_weight))

    def predict(self, X: Any) -> NDArray[Any]:
        columns = self._columns(X, fitting=False)
        return lt.predict(self.tree_, columns, keep_case=self.keep_case)
