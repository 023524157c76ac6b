"""What each input of an estimator means in the columns that its pipeline was given."""

import copy
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np
import sklearn
from numpy.typing import NDArray
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)

from logictree.formats.features import (
    Encoded,
    Feature,
    Plain,
    as_category,
    category_attribute,
    is_blank,
)
from logictree.formats.scalings import Scaling
from logictree.model.schema import Attribute, unused_name
from logictree.model.values import name_text
from logictree.runtime.errors import ModelError

_HELD_BY_SINGLES = (nw.Float32, nw.Boolean, nw.Int8, nw.Int16, nw.UInt8, nw.UInt16)


def after_steps(steps: Sequence[Any], features: list[Feature]) -> list[Feature]:
    """The features that come out of some fitted steps, applied in turn."""
    for step in steps:
        features = _after_step(step, features)
    return features


def _after_step(step: Any, features: list[Feature]) -> list[Feature]:
    # A subclass may transform in its own way, so only these very classes are read.
    kind = type(step)
    if step in (None, "passthrough") or (kind is FunctionTransformer and step.func is None):
        return features
    if step == "drop" or not features:
        return []
    if kind is Pipeline:
        return after_steps([inner for _, inner in step.steps], features)
    if kind is ColumnTransformer and not step.transformer_weights:
        places = step._transformer_to_input_indices
        return [
            replace(feature, is_sparse=step.sparse_output_)
            for name, inner, _ in step.transformers_
            for feature in _after_step(inner, [features[place] for place in places[name]])
        ]
    plain = [feature for feature in features if isinstance(feature, Plain)]
    if kind is StandardScaler and len(plain) == len(features):
        features = [replace(each, doubles_only=each.dtype is None) for each in plain]
    if kind in (StandardScaler, MinMaxScaler):
        precision = _precision(step, features)
        return [
            each.after_scaling(_scaling(step, at, each.is_sparse)._replace(precision=precision))
            for at, each in enumerate(features)
        ]
    unscaled = [feature for feature in plain if not feature.scalings]
    if kind in (OneHotEncoder, OrdinalEncoder) and len(unscaled) == len(features):
        return _after_encoder(step, plain)
    if kind is SimpleImputer and len(plain) == len(features):
        return _after_imputer(step, plain)
    raise ModelError(
        f"The pipeline's {kind.__name__} cannot be undone exactly.",
        "A model may follow one SimpleImputer, then one OneHotEncoder or OrdinalEncoder, then a "
        "StandardScaler or a MinMaxScaler, in an unweighted ColumnTransformer or not.",
    )


def _after_imputer(imputer: Any, features: list[Plain]) -> list[Feature]:
    if imputer.add_indicator or not is_blank(imputer.missing_values):
        raise ModelError("A SimpleImputer with add_indicator or missing_values cannot be imported.")
    # The imputer drops a column that was blank throughout.
    return [
        feature if feature.fill is not None else replace(feature, fill=fill)
        for feature, fill in zip(features, imputer.statistics_, strict=True)
        if not is_blank(fill)
    ]


def _after_encoder(encoder: Any, features: list[Plain]) -> list[Feature]:
    """An encoder's outputs. Running it on each category settles dropped, rare and unknown ones."""
    outputs: list[Feature] = []
    widths = [1] * len(features) if type(encoder) is OrdinalEncoder else encoder._n_features_outs
    is_sparse = getattr(encoder, "sparse_output", False)
    encoder = copy.deepcopy(encoder).set_output(transform="default")
    for index, (feature, width) in enumerate(zip(features, widths, strict=True)):
        attribute, probes = _category(encoder, index, feature)
        codes = _codes(encoder, index, probes)[:, len(outputs) : len(outputs) + width]
        columns = (partial(_dense_column, codes, place) for place in range(width))
        outputs += [Encoded(attribute, column, is_sparse=is_sparse) for column in columns]
    return outputs


def _dense_column(codes: Any, place: int) -> NDArray[Any]:
    column: NDArray[Any] = codes[:, [place]].toarray().ravel()
    return column


def _category(encoder: Any, index: int, feature: Plain) -> tuple[Attribute, list[Any]]:
    """An encoded column's attribute, and a cell for each of its points and then for missing."""
    seen = list(encoder.categories_[index])
    blanks = [cell for cell in seen if is_blank(cell)]
    if len(blanks) + (feature.fill is not None) > 1:
        raise ModelError(
            f"The pipeline tells None from NaN in {name_text(feature.name)}, but a model has one "
            "kind of missing.",
            "Use one of them throughout, and fit again.",
        )
    listed = [(as_category(cell, feature.name), cell) for cell in seen if not is_blank(cell)]
    values = tuple(value for value, _ in listed)
    takes_unseen = encoder.handle_unknown != "error"
    if feature.fill is not None:
        blanks = [feature.fill] if takes_unseen or feature.fill in seen else []
    attribute = category_attribute(feature.name, values, takes_unseen, takes_unseen or bool(blanks))
    is_text = any(isinstance(value, str) for value in values)
    unseen = unused_name("other", values) if is_text else max(map(int, values), default=0) + 2
    probes = [cell for _, cell in sorted(listed, key=lambda pair: attribute.index_of(pair[0]) or 0)]
    if attribute.open:
        probes.append(unseen)
    if takes_unseen and not blanks:
        blanks = [unseen]
    return attribute, probes + blanks


def _codes(encoder: Any, index: int, probes: list[Any]) -> Any:
    """The encoder's output as one column runs through `probes` and the others stand still."""
    rows: NDArray[Any] = np.empty((len(probes), len(encoder.categories_)), dtype=object)
    rows[:] = [categories[0] for categories in encoder.categories_]
    rows[:, index] = probes
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About the probes' lack of names, and the unseen one.
        codes = encoder.transform(rows)
    return sparse.csc_array(codes)


def _precision(scaler: Any, features: Sequence[Feature]) -> Any:
    """The type in which a scaler computed. A StandardScaler keeps no record, so dtypes tell."""
    if isinstance(scaler, MinMaxScaler):
        return np.float32 if scaler.scale_.dtype == np.float32 else np.float64
    dtypes = [each.dtype if isinstance(each, Plain) else None for each in features]
    is_single = nw.Float32 in dtypes and all(each in _HELD_BY_SINGLES for each in dtypes)
    return np.float32 if is_single else np.float64


def _scaling(scaler: Any, column: int, is_sparse: bool) -> Scaling:
    """What a fitted scaler does to one of its columns."""
    if isinstance(scaler, MinMaxScaler):
        bounds = scaler.feature_range if scaler.clip else Scaling().bounds
        factor, shift = float(scaler.scale_[column]), float(scaler.min_[column])
        return Scaling(factor=factor, shift=shift, bounds=bounds)
    scale = float(scaler.scale_[column]) if scaler.with_std else 1.0
    if is_sparse:  # There it multiplies, which rounds in another way.
        return Scaling(factor=1 / scale)
    centre = float(scaler.mean_[column]) if scaler.with_mean else 0.0
    release = tuple(map(int, sklearn.__version__.split(".")[:2]))
    return Scaling(centre, scale, rounds_constants=release >= (1, 8))
