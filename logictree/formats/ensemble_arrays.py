"""An ensemble from arrays that a file gave. Compiled code walks them, so each index is checked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.condition import Condition
from logictree.model.ensemble import LEAF, USE_A_PART, Doubles, Ensemble, Link, Member
from logictree.model.schema import Schema
from logictree.runtime.errors import LimitError, ModelError

MAX_TREES = 100_000
MAX_POINTS = 100_000_000
"""Of nodes times the totals that each adds to."""
_MAX_TOTAL = 1e300
_MAX_EXPONENT = 700


def integers(listed: object) -> NDArray[np.int64]:
    """A file's list of whole numbers as an array. Raises if it is anything else."""
    if not isinstance(listed, list) or not set(map(type, listed)) <= {int}:
        raise ModelError("A list of whole numbers holds something else.")
    if listed and max(max(listed), -min(listed)) >= 2**63:
        raise ModelError("A whole number is too large.")
    return np.array(listed, dtype=np.int64)


def doubles(listed: object) -> Doubles:
    """A file's list of numbers as an array. Raises if it is anything else."""
    if not isinstance(listed, list) or not set(map(type, listed)) <= {int, float}:
        raise ModelError("A list of numbers holds something else.")
    try:
        return np.array(listed, dtype=np.float64)
    except OverflowError:
        raise ModelError("A number is too large.") from None


def checked_member(
    test: NDArray[Any],
    left: NDArray[Any],
    right: NDArray[Any],
    points: Doubles,
    first: int = 0,
    rows: NDArray[Any] | None = None,
    width: int = 1,
) -> Member:
    """The Member of these arrays, if they make a tree. `points` has `width` numbers to a node."""
    size = len(test)
    lengths = {len(left), len(right), size if rows is None else len(rows)}
    if not size or lengths != {size} or points.size != size * width:
        raise ModelError("Its lists differ in length.")
    inner = test != LEAF
    children = np.concatenate([left[inner], right[inner]])
    # With one parent to a node and none for the root, no walk from the root can loop.
    if ((children < 1) | (children >= size)).any() or len(np.unique(children)) < len(children):
        raise ModelError("Its nodes do not make a tree.")
    points = np.where(inner[:, None], 0.0, points.reshape(size, width))
    if not np.isfinite(points).all():
        raise ModelError("A leaf's value is not a finite number.")
    if (test < LEAF).any() or (test >= 2**31).any() or (rows is not None and (rows < 0).any()):
        raise ModelError("A test or a count is out of range.")
    left, right = (np.where(inner, side, LEAF).astype(np.int32) for side in (left, right))
    return Member(test.astype(np.int32), left, right, points, first, rows)


def require_room(trees: int, points: int) -> None:
    """Refuse a model with too many trees, or too many numbers in their nodes."""
    if trees > MAX_TREES or points > MAX_POINTS:
        raise LimitError(
            f"The model is past the limit of {MAX_TREES:,} trees, or of {MAX_POINTS:,} for its "
            "nodes times their classes.",
            USE_A_PART,
        )


def checked_ensemble(
    schema: Schema,
    tests: Sequence[Condition],
    members: Sequence[Member],
    base: Sequence[float],
    link: Link,
) -> Ensemble:
    """The Ensemble of these parts, if they fit each other."""
    if not members:
        raise ModelError("It has no trees.")
    require_room(len(members), sum(member.points.size for member in members))
    if link.function == "logistic":
        fits = len(base) == 1 and len(link.classes) in (0, 2)
    elif link.classes:
        fits = len(base) == len(link.classes) and link.function != "exp"
    else:
        fits = len(base) == 1 and link.function != "softmax"
    if not (fits and 1 / _MAX_TOTAL < link.divisor < _MAX_TOTAL):
        raise ModelError("Its link does not suit its classes.")
    for index, member in enumerate(members):
        last = member.first + member.points.shape[1] - 1
        if member.first < 0 or last >= len(base) or member.test.max() >= len(tests):
            raise ModelError(f"Tree {index} names a test or a class that the model lacks.")
    reach = sum(map(abs, base)) + sum(float(np.abs(each.points).max()) for each in members)
    greatest = max(base) + sum(float(each.points.max()) for each in members)
    overflows = link.function == "exp" and greatest / link.divisor > _MAX_EXPONENT
    if overflows or not reach / min(link.divisor, 1) < _MAX_TOTAL:
        raise ModelError("Its predictions are too large to be numbers.")
    return Ensemble(schema, tests, members, base, link)
