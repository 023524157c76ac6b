"""The text that LightGBM's `save_model` writes: a header, then a block of lists for each tree."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from logictree.formats.ensemble_arrays import checked_member, require_room
from logictree.formats.ensemble_import import Fitted
from logictree.formats.features import INPUT, Coding, among_bits, routed, up_to
from logictree.model.condition import RangeCondition, within
from logictree.model.ensemble import LEAF, Function, Link, Member
from logictree.model.thresholds import LIGHTGBM_ZERO
from logictree.runtime.errors import ModelError, errors_in

_FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(["regression", "regression_l1", "huber", "fair", "quantile"], "identity"),
    **dict.fromkeys(["mape", "lambdarank", "rank_xendcg"], "identity"),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], "exp"),
    **dict.fromkeys(["binary", "cross_entropy"], "logistic"),
    "multiclass": "softmax",
}
_OVER_A_HALF = math.nextafter(1.5 * 2.0**-53, 1)
"""The least score whose probability, in doubles, is above one half."""
_ZEROS = within(INPUT, [(math.nextafter(-LIGHTGBM_ZERO, -1), LIGHTGBM_ZERO)])
_IS_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_NONE_MISSING, _ZERO_MISSING = 0, 1


def lightgbm_model(text: str, categorical: Sequence[int] = ()) -> Fitted:
    """The model in a text. A part that is absent or malformed raises Python's own errors.

    `categorical` has the columns whose dtype was category, if they are known.
    """
    lines = (line.rstrip(" \t") for line in re.split(r"\r\n?|\n", text))
    trees, _, ending = "\n".join(lines).partition("\nend of trees\n")
    if "\nend of parameters" not in ending:
        raise ModelError("It ends too soon.")
    header, *blocks = re.split(r"\nTree=[0-9]+\n", trees)
    require_room(len(blocks), 0)
    settings = _keys_and_values(header)
    totals, names = int(settings["num_tree_per_iteration"]), settings["feature_names"].split(" ")
    if not blocks or len(blocks) != len(settings["tree_sizes"].split()):
        raise ModelError("It has no trees, or not as many as its header lists.")
    if totals < 1 or len(blocks) % totals:
        raise ModelError("Its trees do not make whole rounds.")
    is_unnamed = names == [f"Column_{index}" for index in range(len(names))]
    link = _link_of_objective(settings, totals, rounds=len(blocks) // totals)
    fitted = Fitted(len(names), None if is_unnamed else names, link, [0.0] * totals)
    _read_columns(fitted, settings["feature_infos"].split(" "), ending, categorical)
    for index, block in enumerate(blocks):
        with errors_in(f"In tree {index}: "):
            fitted.members.append(_member(fitted, _keys_and_values(block), index % totals))
    return fitted


def _keys_and_values(block: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in block.split("\n"))


def _link_of_objective(settings: dict[str, str], totals: int, rounds: int) -> Link:
    objective, *words = settings.get("objective", "custom").split()
    if objective not in _FUNCTIONS or "sqrt" in words:
        what = "reg_sqrt" if "sqrt" in words else f"the objective {objective[:40]}"
        raise ModelError(f"A LightGBM model with {what} cannot be imported.")
    divisor = float(rounds) if "average_output" in settings else 1.0
    if objective != "binary":
        classes = tuple(range(totals)) if objective == "multiclass" else ()
        return Link(_FUNCTIONS[objective], classes, divisor)
    sigmoid = float(words[0].removeprefix("sigmoid:"))
    if not sigmoid > 0:
        raise ModelError("Its sigmoid is not above zero.")
    return Link("logistic", (0, 1), divisor / sigmoid, _OVER_A_HALF * divisor / sigmoid)


def _read_columns(
    fitted: Fitted, summaries: list[str], ending: str, categorical: Sequence[int]
) -> None:
    """Record the categories. A summary is `[low:high]`, `none`, or its codes by count."""
    if len(summaries) != fitted.inputs:
        raise ModelError("Its lists of columns differ in length.")
    for index, summary in enumerate(summaries):
        if summary.startswith("["):
            if summary != "[0:1]":
                fitted.booleans[index] = False
        elif summary != "none":
            codes = [code for code in map(int, summary.split(":")) if code >= 0]
            fitted.codings[index] = Coding({code: code for code in codes}, True, tuple(codes))
    listed = re.search(r"^pandas_categorical:(.*)", ending, re.MULTILINE)
    if lists := listed and json.loads(listed[1]):
        declared = re.search(r"^\[categorical_feature: ([0-9,]+)\]", ending, re.MULTILINE)
        columns = sorted(map(int, declared[1].split(","))) if declared else []
        columns = list(categorical) or columns
        for index, values in zip(_list_columns(lists, summaries, columns), lists, strict=True):
            codes_of = {value: code for code, value in enumerate(values)}
            listed_codes = fitted.codings[index].codes if index in fitted.codings else ()
            commonest = tuple(values[code] for code in listed_codes)
            fitted.codings[index] = Coding(codes_of, True, commonest)


def _list_columns(lists: list[list[Any]], summaries: list[str], declared: list[int]) -> list[int]:
    """The column of each list of a dataframe's categories. The file has only their order.

    They are the columns declared as categorical unless some, such as ordered ones, were taken as
    numbers. Then the codes that each column held must leave one way to pair them.
    """

    def may_own(index: int, values: list[Any]) -> bool:
        if summaries[index] == "none":
            return True
        codes = [float(code) for code in summaries[index].strip("[]").split(":")]
        return all(code.is_integer() and -1 <= code < len(values) for code in codes)

    def earliest(columns: range, in_turn: list[list[Any]]) -> list[int]:
        left = iter(columns)
        return [next((at for at in left if may_own(at, values)), -1) for values in in_turn]

    if len(declared) == len(lists) and all(map(may_own, declared, lists)):
        return declared
    owners = earliest(range(len(summaries)), lists)
    if -1 in owners or owners != earliest(range(len(summaries))[::-1], lists[::-1])[::-1]:
        raise ModelError(
            "LightGBM did not record which of its columns had the dtype category.",
            "In Python, pass the training dataframe too: from_sklearn(booster, X).",
        )
    return owners


def _member(fitted: Fitted, block: dict[str, str], first: int) -> Member:
    """One tree as a Member, with its leaves after its inner nodes. The file has `~n` for leaf n."""
    if block.get("is_linear", "0") != "0":
        raise ModelError("A LightGBM model with linear_tree cannot be imported.")

    def whole(key: str) -> list[int]:
        return list(map(int, block.get(key, "").split()))

    values, inner = list(map(float, block["leaf_value"].split())), int(block["num_leaves"]) - 1
    bounds, words = whole("cat_boundaries"), whole("cat_threshold")
    thresholds = map(float, block["threshold"].split())
    tests = []
    for feature, threshold, kind in zip(
        whole("split_feature"), thresholds, whole("decision_type"), strict=True
    ):
        if math.isnan(threshold) or not 0 <= kind < 12:
            raise ModelError("A split has no threshold, or is of an unknown kind.")
        if kind & _IS_CATEGORICAL:
            goes_left = among_bits(words[bounds[int(threshold)] : bounds[int(threshold) + 1]])
        else:
            goes_left = _numbers_going_left(threshold, kind)
        tests.append(fitted.split_number(feature, goes_left))
    if not len(tests) == inner == len(values) - 1:
        raise ModelError("Its lists differ in length.")
    leaves = [LEAF] * len(values)
    left, right = (
        np.array([child if child >= 0 else inner + ~child for child in whole(key)] + leaves)
        for key in ("left_child", "right_child")
    )
    counts = whole("internal_count") + whole("leaf_count")
    rows = np.array(counts, dtype=np.int64) if len(counts) == len(left) else None
    test, points = np.array(tests + leaves), np.array([0.0] * inner + values)
    return checked_member(test, left, right, points, first, rows)


def _numbers_going_left(threshold: float, kind: int) -> RangeCondition:
    """The inputs that go left at a threshold. NaN is zero if training had no blanks there."""
    missing_type, default_left = kind >> 2, bool(kind & _DEFAULT_LEFT)
    zero_goes_left = default_left if missing_type == _ZERO_MISSING else threshold >= 0
    nan_goes_left = zero_goes_left if missing_type == _NONE_MISSING else default_left
    return routed(up_to(threshold, nan_goes_left), _ZEROS, zero_goes_left)
