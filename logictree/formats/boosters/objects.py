"""XGBoost's and LightGBM's objects, read through the text that they would save."""

import math
from dataclasses import replace
from typing import Any

import narwhals as nw

from logictree.formats.boosters.lightgbm import lightgbm_model
from logictree.formats.boosters.xgboost import xgboost_model
from logictree.formats.ensemble_import import Fitted, dtypes_of
from logictree.runtime.errors import ModelError


def library_of(source: object) -> str | None:
    """The name of the library, for an object of either. Neither is imported to tell."""
    packages = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    return next((name for name in ("xgboost", "lightgbm") if name in packages), None)


def is_bare_booster(source: object) -> bool:
    """Whether an object is either library's Booster, which needs no scikit-learn."""
    return library_of(source) is not None and type(source).__name__ == "Booster"


def booster_model(source: Any, feature_names: Any, is_classifier: bool = False) -> Fitted:
    """A Booster or a fitted estimator, with the trees that its own `predict` uses."""
    dtypes = dtypes_of(feature_names)
    categorical = [index for index, kind in enumerate(dtypes) if kind in (nw.Categorical, nw.Enum)]
    if is_bare_booster(source):
        if library_of(source) == "lightgbm":
            return lightgbm_model(source.model_to_string(), categorical)
        try:
            saved = source.save_raw("json")
        except ValueError:
            raise ModelError("This Booster is not trained yet.") from None
        return xgboost_model(saved.decode(), is_estimator=False)
    if callable(source.objective):
        raise ModelError("A model with a custom objective cannot be imported.")
    if library_of(source) == "lightgbm":
        if source.get_params().get("pred_early_stop"):
            raise ModelError("A LightGBM model with pred_early_stop cannot be imported.")
        fitted = lightgbm_model(source.booster_.model_to_string(), categorical)
    else:
        missing = math.nan if source.missing is None else float(source.missing)
        fitted = xgboost_model(source.get_booster().save_raw("json").decode(), True, missing)
    if fitted.link.function == "logistic":
        # A regressor with this objective predicts the probability itself.
        fitted.link = replace(fitted.link, classes=(0, 1) if is_classifier else ())
    elif fitted.link.classes and not is_classifier:
        raise ModelError("A regressor with an objective for classes cannot be imported.")
    return fitted
