"""The JSON that XGBoost's `save_model` writes. All its numbers are in single precision."""

import json
import math
from itertools import pairwise
from typing import Any

import numpy as np

from logictree.formats.ensemble_arrays import checked_member, doubles, integers, require_room
from logictree.formats.ensemble_import import Fitted
from logictree.formats.features import Coding, among, routed, up_to
from logictree.model.condition import RangeCondition
from logictree.model.ensemble import LEAF, Doubles, Function, Link, Member
from logictree.model.limits import MAX_CLASSES
from logictree.model.thresholds import last_double_within
from logictree.runtime.errors import LimitError, ModelError, errors_in

_FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(["reg:squarederror", "reg:squaredlogerror", "reg:linear"], "identity"),
    **dict.fromkeys(["reg:pseudohubererror", "reg:absoluteerror", "reg:quantileerror"], "identity"),
    **dict.fromkeys(["rank:pairwise", "rank:ndcg", "rank:map"], "identity"),
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie", "survival:cox"], "exp"),
    **dict.fromkeys(["binary:logistic", "reg:logistic"], "logistic"),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], "softmax"),
}
_MAX_COLUMNS = 1_000_000
_OVER_A_HALF = math.nextafter(1.5 * 2.0**-24, 1)
"""The least score whose probability, in singles, is above one half."""


def xgboost_model(text: str, is_estimator: bool | None = None, missing: float = math.nan) -> Fitted:
    """The model in a text. A part that is absent or malformed raises Python's own errors.

    After early stopping, an estimator predicts with its best round and a Booster with all. A file
    says which of them saved it. An estimator may also take the number `missing` for a blank.
    """
    try:
        document = json.loads(text)
    except json.JSONDecodeError:
        raise ModelError("It ends too soon, or is not valid JSON.") from None
    learner = document["learner"]
    booster, parameters = learner["gradient_booster"], learner["learner_model_param"]
    if booster["name"] not in ("gbtree", "dart"):
        raise ModelError(f"XGBoost's {booster['name'][:40]} is not made of trees.")
    if int(parameters.get("num_target", 1)) > 1:
        raise ModelError("The model has several targets, but an imported model has one.")
    model = booster.get("gbtree", booster)["model"]
    trees, attributes = model["trees"], learner.get("attributes", {})
    require_room(len(trees), 0)
    if (columns := int(parameters["num_feature"])) > _MAX_COLUMNS:
        raise LimitError(f"The model has {columns:,} columns; the limit is {_MAX_COLUMNS:,}.")
    weights = _singles(booster.get("weight_drop", [1] * len(trees))).tolist()
    firsts = integers(model["tree_info"]).tolist()
    sizes = model["gbtree_model_param"]
    if not len(trees) == len(weights) == len(firsts) == int(sizes["num_trees"]):
        raise ModelError("It has not as many trees as it says.")
    link, base = _link_and_base(learner["objective"]["name"], parameters)
    fitted = Fitted(columns, learner.get("feature_names") or None, link, base)
    fitted.skips_sparse_zeros = True
    _read_columns(fitted, learner.get("feature_types", []), model, document["version"])
    if is_estimator is None:
        is_estimator = "scikit_learn" in attributes
    if is_estimator and "best_iteration" in attributes:
        in_a_round = len(base) * int(sizes.get("num_parallel_tree", 1))
        trees = trees[: (int(attributes["best_iteration"]) + 1) * in_a_round]
    for index, tree in enumerate(trees):
        with errors_in(f"In tree {index}: "):
            fitted.members.append(_member(fitted, tree, firsts[index], weights[index], missing))
    return fitted


def _singles(listed: object) -> Doubles:
    """A list of numbers, each rounded to float32."""
    with np.errstate(over="ignore"):
        return doubles(listed).astype(np.float32).astype(np.float64)


def _link_and_base(objective: str, parameters: dict[str, str]) -> tuple[Link, list[float]]:
    """The link, and each total before any tree. The file holds those totals after the link."""
    if (function := _FUNCTIONS.get(objective)) is None:
        raise ModelError(
            f"An XGBoost model with the objective {objective[:40]} cannot be imported."
        )
    stored = [float(each) for each in parameters["base_score"].strip("[]").split(",")]
    base = _singles(stored).tolist()
    if function == "softmax":
        classes = tuple(range(min(int(parameters["num_class"]), MAX_CLASSES + 1)))
        return Link(function, classes), base * len(classes) if len(base) == 1 else base
    if function == "logistic":
        link = Link(function, (0, 1) if objective.startswith("binary") else (), 1.0, _OVER_A_HALF)
        return link, [math.log(each / (1 - each)) if each < 1 else math.inf for each in base]
    return Link(function), list(map(math.log, base)) if function == "exp" else base


def _read_columns(fitted: Fitted, types: list[str], model: Any, version: list[int]) -> None:
    """Record the booleans and the categories. A column of bare codes stays a number."""
    if types and len(types) != fitted.inputs:
        raise ModelError("Its lists of columns differ in length.")
    fitted.booleans = {index: kind == "i" for index, kind in enumerate(types)}
    if "c" in types and fitted.names and version < [3, 1]:
        raise ModelError(
            "XGBoost before 3.1 kept only the codes of a dataframe's categories.",
            "Fit again with a newer XGBoost.",
        )
    for index, stored in enumerate(model.get("cats", {}).get("enc", [])):
        values: list[Any] = integers(stored["values"]).tolist()
        if stored.get("offsets"):
            # XGBoost counts characters but stores bytes, which shifts and cuts off the names.
            if not all(0 <= byte < 128 for byte in values):
                raise ModelError(
                    "XGBoost does not save categories whole if they have letters outside ASCII.",
                    "Rename them, or fit in a pipeline with an OrdinalEncoder.",
                )
            text = bytes(values).decode()
            values = [text[start:stop] for start, stop in pairwise(stored["offsets"])]
        if values and types[index] == "c":
            fitted.codings[index] = Coding({each: code for code, each in enumerate(values)}, False)


def _member(fitted: Fitted, tree: Any, first: int, weight: float, missing: float) -> Member:
    """One tree as a Member. XGBoost stores its leaves' values in `split_conditions`."""
    if int(tree["tree_param"].get("size_leaf_vector", 1)) > 1:
        raise ModelError("An XGBoost model with multi_output_tree cannot be imported.")
    left, right = integers(tree["left_children"]), integers(tree["right_children"])
    numbers, features = _singles(tree["split_conditions"]), integers(tree["split_indices"]).tolist()
    lists = (tree.get(f"categories_{part}", []) for part in ("nodes", "segments", "sizes"))
    going_right = {
        node: integers(tree["categories"][start : start + size]).tolist()
        for node, start, size in zip(*lists, strict=True)
    }
    kinds = tree.get("split_type", [0] * len(left))
    marker = None if math.isnan(missing) else _up_to_single(missing) - _below(missing)
    tests = np.full(len(left), LEAF)
    for node in np.flatnonzero(left != LEAF).tolist():
        goes_left = ~among(going_right[node]) if kinds[node] else _below(numbers[node])
        goes_left = goes_left.with_missing(bool(tree["default_left"][node]))
        if marker is not None:
            goes_left = routed(goes_left, marker, goes_left.missing)
        tests[node] = fitted.split_number(features[node], goes_left)
    return checked_member(tests, left, right, numbers * weight, first)


def _up_to_single(limit: Any) -> RangeCondition:
    return up_to(last_double_within(float(np.float32(limit))))


def _below(threshold: float) -> RangeCondition:
    """The range of values that are below a threshold once both are rounded to float32."""
    if math.isnan(threshold):
        raise ModelError("A split has no threshold.")
    return _up_to_single(np.nextafter(np.float32(threshold), np.float32(-np.inf)))
