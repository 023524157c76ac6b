"""Fitted estimators as models."""

from collections.abc import Iterable
from typing import Any

from logictree.model.tree import Tree
from logictree.runtime.errors import OptionError


def from_sklearn(estimator: Any, feature_names: Iterable[str] | None = None) -> Tree:
    """A fitted scikit-learn tree as a Tree that gives the same answer on every double and on NaN.

    A pipeline that encodes or scales before its tree comes back with the original columns, units
    and categories. The names are `feature_names`, else those seen in `fit`, else x0, x1 and so on.
    """
    try:
        import sklearn  # noqa: F401
    except ImportError as error:
        raise OptionError("from_sklearn needs: pip install 'logictree[sklearn]'") from error
    from logictree.formats.sklearn.trees import imported_tree

    return imported_tree(estimator, feature_names)
