"""XGBoost's and LightGBM's models, read from their own formats with neither library installed."""

import re

from logictree.model.ensemble import Ensemble
from logictree.runtime.errors import ModelError
from logictree.runtime.files import decoded

_MARK = rb"(?:\xef\xbb\xbf)?\s*"
_LIGHTGBM = re.compile(_MARK + rb"tree\s+version=")
_XGBOOST = re.compile(_MARK + rb'\{\s*(?:"version"\s*:\s*\[[0-9,\s]*\]\s*,\s*)?"learner"\s*:')
_SAVE_AS_JSON = 'Save it with save_model("model.json").'
_NOT_READ = {
    re.compile(rb"\x80[\x02-\x05]"): (
        "a pickle, which could run any code, so it is never opened",
        "If you trust it, unpickle it yourself and pass the model to from_sklearn.",
    ),
    re.compile(rb"\{L\x00{7}.learner|binf.{0,200}\x00", re.DOTALL): (
        "in one of XGBoost's binary formats",
        _SAVE_AS_JSON,
    ),
    re.compile(_MARK + rb'booster\[0\]:|\s*\[\s*\{\s*"nodeid"'): (
        "a dump of XGBoost's trees, which lacks the base score and the objective",
        _SAVE_AS_JSON,
    ),
    re.compile(_MARK + rb'\{\s*"name"\s*:\s*"tree"'): (
        "a dump of LightGBM's trees",
        'Save it with save_model("model.txt").',
    ),
}


def is_booster(content: bytes) -> bool:
    """Whether a file starts as a booster's does, in a format that is read or refused by name."""
    return any(start.match(content) for start in (_LIGHTGBM, _XGBOOST, *_NOT_READ))


def read_booster(content: bytes, source: str) -> Ensemble:
    """The model in LightGBM's text or in XGBoost's JSON."""
    from logictree.formats.boosters.lightgbm import lightgbm_model
    from logictree.formats.boosters.xgboost import xgboost_model
    from logictree.formats.ensemble_import import ensemble_of

    for start, (what, remedy) in _NOT_READ.items():
        if start.match(content):
            raise ModelError(f"{source} is {what}.", remedy)
    text = decoded(content, source)
    read = lightgbm_model if _LIGHTGBM.match(content) else xgboost_model
    try:
        return ensemble_of(read(text))
    except ModelError as error:
        raise error.prefixed(f"Cannot read {source}. ") from None
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
        # Any part of a file may be absent or of another type than the format gives it.
        raise ModelError(f"{source} is damaged: a part is absent or has the wrong form.") from None
