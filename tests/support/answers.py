"""A model's answer for one row, where having none is an answer too."""

import logictree as lt
from logictree.runtime.errors import DataError, ModelError


def answer(model, **row):
    """The outcome, or None where `predict` refuses the row."""
    try:
        return lt.predict(
            model, {name: [cell] for name, cell in (row or {"_": 0}).items()}
        ).tolist()[0]
    except (ModelError, DataError):
        return None
