"""What each input of a scikit-learn tree means in the columns that its pipeline was given."""

import copy
import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder

from logictree.formats.float32 import last_double_within
from logictree.formats.sklearn.scalers import SCALERS, Scaling, scaled, scaling_of, unscaled_limit
from logictree.model.condition import Condition, SetCondition, within
from logictree.model.schema import Attribute, unused_name
from logictree.model.values import Category, name_text
from logictree.runtime.errors import ModelError


@dataclass(frozen=True)
class Plain:
    """A column as it was given. If it has met an imputer, its blanks have become `fill`."""

    name: str
    fill: Any = None
    scalings: tuple[Scaling, ...] = ()
    is_sparse: bool = False

    @property
    def attribute(self) -> Attribute:
        return Attribute(self.name, "number", nullable=True)

    def after(self, scaling: Scaling) -> "Plain":
        fill = None if self.fill is None else scaled(float(self.fill), [scaling])
        return replace(self, fill=fill, scalings=(*self.scalings, scaling))

    def goes_left(self, threshold: float, nan_goes_left: bool) -> Condition:
        limit = last_double_within(threshold)
        missing = nan_goes_left if self.fill is None else float(self.fill) <= limit
        return within(self.attribute, [(-math.inf, unscaled_limit(limit, self.scalings))], missing)


@dataclass(frozen=True, eq=False)
class Encoded:
    """Column `place` of `codes`, which has a row for each point of a category, then for missing."""

    attribute: Attribute
    codes: Any
    place: int
    scalings: tuple[Scaling, ...] = ()
    is_sparse: bool = False

    def after(self, scaling: Scaling) -> "Encoded":
        if self.codes.dtype.kind == "f" and self.codes.dtype != np.float64:
            raise ModelError("A scaler can be undone only after an encoder whose dtype is float64.")
        return replace(self, scalings=(*self.scalings, scaling))

    def goes_left(self, threshold: float, nan_goes_left: bool) -> Condition:
        codes = scaled(self.codes[:, [self.place]].toarray().ravel(), self.scalings)
        codes = codes.astype(np.float32).astype(float)
        left = np.where(np.isnan(codes), nan_goes_left, codes <= threshold)
        members = sum(1 << int(point) for point in np.flatnonzero(left[: self.attribute.width]))
        return SetCondition(self.attribute, self.attribute.nullable and bool(left[-1]), members)


Feature: TypeAlias = Plain | Encoded


def transformed(step: Any, features: Sequence[Feature]) -> list[Feature]:
    """The columns that a fitted step gives for these."""
    if step is None or step == "passthrough":
        return list(features)
    if step == "drop" or not features:
        return []
    # A subclass may transform in its own way, so only these very classes are read.
    kind = type(step)
    if kind is FunctionTransformer and step.func is None:
        return list(features)
    if kind is Pipeline:
        for _, inner in step.steps:
            features = transformed(inner, features)
        return list(features)
    if kind is ColumnTransformer and not step.transformer_weights:
        places = step._transformer_to_input_indices
        return [
            replace(feature, is_sparse=step.sparse_output_)
            for name, inner, _ in step.transformers_
            for feature in transformed(inner, [features[place] for place in places[name]])
        ]
    if kind in SCALERS:
        return [
            each.after(scaling_of(step, at, each.is_sparse)) for at, each in enumerate(features)
        ]
    plain = [feature for feature in features if isinstance(feature, Plain)]
    unscaled = [feature for feature in plain if not feature.scalings]
    if kind in (OneHotEncoder, OrdinalEncoder) and len(unscaled) == len(features):
        return _encoded(step, plain)
    if kind is SimpleImputer and len(plain) == len(features):
        return _imputed(step, plain)
    raise ModelError(
        f"The pipeline's {kind.__name__} cannot be undone exactly. A tree may follow one "
        "SimpleImputer, then one OneHotEncoder or OrdinalEncoder, then a StandardScaler or a "
        "MinMaxScaler, in an unweighted ColumnTransformer or not."
    )


def _imputed(imputer: Any, features: list[Plain]) -> list[Feature]:
    if imputer.add_indicator or not _is_blank(imputer.missing_values):
        raise ModelError("A SimpleImputer with add_indicator or missing_values cannot be imported.")
    # The imputer drops a column that was blank throughout.
    return [
        feature if feature.fill is not None else replace(feature, fill=fill)
        for feature, fill in zip(features, imputer.statistics_, strict=True)
        if not _is_blank(fill)
    ]


def _encoded(encoder: Any, features: list[Plain]) -> list[Feature]:
    """Ask the encoder itself, so that dropped, infrequent and unknown categories come out right."""
    outputs: list[Feature] = []
    widths, is_sparse = _output_widths(encoder), getattr(encoder, "sparse_output", False)
    encoder = copy.deepcopy(encoder).set_output(transform="default")
    for index, (feature, width) in enumerate(zip(features, widths, strict=True)):
        attribute, probes = _category(encoder, index, feature)
        codes = _codes(encoder, index, probes)[:, len(outputs) : len(outputs) + width]
        outputs += [Encoded(attribute, codes, place, is_sparse=is_sparse) for place in range(width)]
    return outputs


def _output_widths(encoder: Any) -> Sequence[int]:
    is_ordinal = isinstance(encoder, OrdinalEncoder)
    return [1] * len(encoder.categories_) if is_ordinal else list(encoder._n_features_outs)


def _category(encoder: Any, index: int, feature: Plain) -> tuple[Attribute, list[Any]]:
    """An encoded column's attribute, and a cell for each of its points and then for missing."""
    seen = list(encoder.categories_[index])
    blanks = [cell for cell in seen if _is_blank(cell)]
    if len(blanks) + (feature.fill is not None) > 1:
        raise ModelError(
            f"The pipeline tells None from NaN in {name_text(feature.name)}, but a model has one "
            "kind of missing. Use one of them throughout, and fit again."
        )
    listed = [(as_category(cell, feature.name), cell) for cell in seen if not _is_blank(cell)]
    values = tuple(value for value, _ in listed)
    is_boolean = len(values) == 2 and all(isinstance(value, bool) for value in values)
    takes_unseen = encoder.handle_unknown != "error"
    if feature.fill is not None:
        blanks = [feature.fill] if takes_unseen or feature.fill in seen else []
    attribute = Attribute(
        feature.name,
        "boolean" if is_boolean else "category",
        values,
        open=takes_unseen and not is_boolean,
        nullable=takes_unseen or bool(blanks),
    )
    is_text = any(isinstance(value, str) for value in values)
    unseen = unused_name("other", values) if is_text else max(map(int, values), default=0) + 2
    probes = [cell for _, cell in sorted(listed, key=lambda pair: attribute.index_of(pair[0]) or 0)]
    return attribute, probes + [unseen] * attribute.open + (blanks or [unseen] * takes_unseen)


def _codes(encoder: Any, index: int, probes: list[Any]) -> Any:
    """The encoder's output as one column runs through `probes` and the others stand still."""
    rows: NDArray[Any] = np.empty((len(probes), len(encoder.categories_)), dtype=object)
    rows[:] = [categories[0] for categories in encoder.categories_]
    rows[:, index] = probes
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About the probes' lack of names, and the unseen one.
        codes = encoder.transform(rows)
    return sparse.csc_array(codes)


def as_category(cell: Any, column: str) -> Category:
    """A class or a category of scikit-learn's as one of ours."""
    value = cell.item() if isinstance(cell, np.generic) and cell.dtype.kind != "M" else cell
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, str | int):
        raise ModelError(
            f"{name_text(column)} has the category {value!r}, but categories are text, integers "
            "or booleans. Turn the column into text, and fit again."
        )
    return value


def _is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float | np.floating) and math.isnan(cell))
