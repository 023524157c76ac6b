"""From a library's trees, which split on numbered inputs, to an Ensemble on the user's columns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np

from logictree.formats.dummies import with_booleans
from logictree.formats.ensemble_arrays import checked_ensemble
from logictree.formats.features import Coding, Feature, Plain, as_category, routed, up_to
from logictree.model.condition import Condition, RangeCondition
from logictree.model.ensemble import Ensemble, Link, Member
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.values import Category, name_text
from logictree.runtime.errors import ModelError, OptionError
from logictree.runtime.phrases import Option, Phrase

Split: TypeAlias = tuple[int, RangeCondition]
"""The index of an input, and the values of it that go left."""

_ZERO = up_to(0.0) - up_to(-5e-324)


@dataclass
class Fitted:
    """A model as its library holds it. A reader fills it in."""

    inputs: int
    names: list[str] | None
    link: Link
    base: list[float]
    members: list[Member] = field(default_factory=list)
    splits: dict[Split, int] = field(default_factory=dict)
    """Each distinct split, with the number by which members test it."""
    codings: dict[int, Coding] = field(default_factory=dict)
    booleans: dict[int, bool] = field(default_factory=dict)
    """Whether an input held booleans, where the library's record settles that."""
    takes_nan: bool = True
    skips_sparse_zeros: bool = False
    """Whether the zeros that a sparse matrix leaves out count as NaN."""

    def split_number(self, feature: int, left: RangeCondition) -> int:
        """The number of a split, which is added if it is new."""
        if not 0 <= feature < self.inputs:
            raise ModelError(f"A node tests column {feature}, which the model lacks.")
        return self.splits.setdefault((feature, left), len(self.splits))

    def name_classes(self, labels: Iterable[Any]) -> None:
        """Take an estimator's own classes in place of 0, 1 and so on."""
        classes = tuple(as_category(label, "The target") for label in labels)
        if len(classes) != len(self.link.classes):
            raise ModelError("The estimator's objective does not give its classes.")
        self.link = replace(self.link, classes=classes)


def column_names(count: int, own: Iterable[str] | None, given: Any) -> list[str]:
    """The names `given` as a list or as a dataframe, else the model's own, else x0, x1, ..."""
    if given is None or (isinstance(given, np.ndarray) and given.shape[1:] == (count,)):
        names = [f"x{index}" for index in range(count)] if own is None else list(map(str, own))
        if not count == len(names) == len({*names}):
            raise ModelError("Its columns do not each have a name of their own.")
        return names
    given = getattr(nw.from_native(given, eager_only=True, pass_through=True), "columns", given)
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
    if not all(isinstance(name, str) for name in names) or not count == len(names) == len({*names}):
        template = "{} must be {} different names, one for each column given to fit."
        raise OptionError(Phrase(template, Option("feature_names"), count))
    if own is not None:
        seen, spelt = ([name.replace(" ", "_") for name in each] for each in (own, names))
        if seen != spelt and sorted(seen) == sorted(spelt):
            template = "{} has the model's columns in another order than fit had them."
            raise OptionError(Phrase(template, Option("feature_names")), "Use the order of fit.")
    return list(map(str, names))


def ensemble_of(
    fitted: Fitted,
    feature_names: Any = None,
    names: list[str] | None = None,
    transform: Callable[[list[Feature]], list[Feature]] = list,
) -> Ensemble:
    """The Ensemble that gives the answers of a library's fitted model.

    `feature_names` is the user's list or dataframe, which also gives the dtypes. For a pipeline,
    `names` are its raw columns, and `transform` turns those into the model's inputs.
    """
    names = names or column_names(fitted.inputs, fitted.names, feature_names)
    dtypes = dict(zip(names, dtypes_of(feature_names), strict=False))
    features = transform(
        [Plain(name, takes_nan=fitted.takes_nan, dtype=dtypes.get(name)) for name in names]
    )
    if len(features) != fitted.inputs:
        raise ModelError("The pipeline's steps were not fitted together.", "Fit it again.")
    for index, coding in fitted.codings.items():
        features[index] = features[index].coded(coding)
    tests: list[Condition] = []
    for index, left in fitted.splits:
        if fitted.skips_sparse_zeros and features[index].is_sparse:
            left = routed(left, _ZERO, left.missing)
        tests.append(features[index].condition(left))
    known = {name: kind == nw.Boolean for name, kind in dtypes.items()}
    for index, is_boolean in fitted.booleans.items():
        feature = features[index]
        if isinstance(feature, Plain) and not feature.scalings and feature.fill is None:
            known.setdefault(feature.name, is_boolean)
    attributes, tests = with_booleans(_attributes(names, features), tests, known)
    target = _target_attribute(unused_name("outcome", names), fitted.link.classes)
    schema = Schema(tuple(attributes), target)
    return checked_ensemble(schema, tests, fitted.members, fitted.base, fitted.link)


def dtypes_of(feature_names: Any) -> list[Any]:
    """The dtype of each column of a dataframe or a 2-D array; nothing for a list of names."""
    if isinstance(feature_names, np.ndarray) and feature_names.ndim == 2:
        dtype = {"float32": nw.Float32, "bool": nw.Boolean}.get(
            feature_names.dtype.name, nw.Float64
        )
        return [dtype] * feature_names.shape[1]
    frame = nw.from_native(feature_names, eager_only=True, pass_through=True)
    return frame.schema.dtypes() if isinstance(frame, nw.DataFrame) else []


def _attributes(names: list[str], features: Sequence[Feature]) -> list[Attribute]:
    """The attribute of each column that some feature comes from, in the order of `names`."""
    found: dict[str, Attribute] = {}
    for attribute in (feature.attribute for feature in features):
        if found.setdefault(attribute.name, attribute) != attribute:
            raise ModelError(
                f"The pipeline reads {name_text(attribute.name)} in two ways, "
                "but an attribute has one domain."
            )
        if attribute.reading.doubles_only:
            found[attribute.name] = attribute
    return [found[name] for name in names if name in found]


def _target_attribute(name: str, classes: tuple[Category, ...]) -> Attribute:
    if not classes:
        return Attribute(name, "number")
    is_boolean = all(isinstance(label, bool) for label in classes)
    return Attribute(name, "boolean" if is_boolean else "category", classes)
