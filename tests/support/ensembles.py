"""Small random sums of trees, and every row that can tell their leaves apart."""

from itertools import product

import numpy as np

from logictree.model.condition import compare, is_missing, one_of
from logictree.model.ensemble import LEAF, Ensemble, Link, Member
from logictree.model.schema import Attribute, Schema

X = Attribute("x", "number", nullable=True)
Y = Attribute("y", "number")
HUE = Attribute("hue", "category", ("blue", "green", "red"))
FLAG = Attribute("flag", "boolean")
VALUES = {
    "x": [0.0, 1.0, 2.0, 3.0, None],
    "y": [0.0, 1.0, 2.0],
    "hue": list(HUE.values),
    "flag": [False, True],
}
ROWS = [dict(zip(VALUES, row, strict=True)) for row in product(*VALUES.values())]
TESTS = [
    *(compare(X, "<=", cut + 0.5).with_missing(cut == 1) for cut in range(3)),
    is_missing(X),
    *(compare(Y, "<=", cut + 0.5) for cut in range(2)),
    *(one_of(HUE, [value]) for value in HUE.values),
    one_of(FLAG, [True]),
]
LINKS = {
    "binary": Link("logistic", ("no", "yes"), threshold=1e-300),
    "softmax": Link("softmax", ("c", "a", "b")),
    "forest": Link("identity", ("no", "yes"), divisor=4.0),
    "number": Link("identity"),
    "count": Link("exp"),
}
# Ties, sums that rounding decides, and margins far inside a solver's tolerance.
POINTS = [[-1.0, 0.0, 1.0], [-0.3, 0.1, 0.2, 0.0], [-1.0, 1.0, 1e-9, -1e-9], [-0.7, 0.45, 0.2]]


def random_ensemble(rng, kind, trees=4):
    link, choices = LINKS[kind], rng.choice(POINTS)
    totals = 1 if link.function == "logistic" else len(link.classes) or 1

    def member(first):
        inner = rng.randint(0, 4)
        test = [rng.randrange(len(TESTS)) for _ in range(inner)] + [LEAF] * (inner + 1)
        left = np.array([2 * at + 1 if at < inner else LEAF for at in range(len(test))], np.int32)
        points = [[rng.choice(choices)] for _ in test]
        if kind == "forest":
            points = [[abs(share), 1 - abs(share)] for (share,) in points]
        right = np.where(left == LEAF, left, left + 1)
        return Member(np.array(test, np.int32), left, right, np.array(points), first)

    members = [member(at % totals if kind == "softmax" else 0) for at in range(trees)]
    kind = "category" if link.classes else "number"
    schema = Schema((X, Y, HUE, FLAG), Attribute("outcome", kind, link.classes))
    return Ensemble(schema, TESTS, members, [0.0] * totals, link)
