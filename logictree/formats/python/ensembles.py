"""A sum of trees as Python: tables of nodes, and one loop that walks them."""

from collections.abc import Mapping

from logictree.formats.python.expressions import (
    PREDICT_DOCSTRING,
    Expressions,
    function_text,
    literal,
    tuple_text,
)
from logictree.model.ensemble import LEAF, Ensemble, Member

MAX_LEAVES = 200_000

_TOTALS = '''def _totals(row: Mapping[str, Any]) -> list[float]:
    """The points of the row's leaf in each tree, added in order."""
    passes, totals = _tests(row), list(_BASE)
    for first, nodes, leaves in _TREES:
        at = 0 if nodes else -1
        while at >= 0:
            test, left, right = nodes[at]
            at = left if passes[test] else right
        for place, points in enumerate(leaves[~at], first):
            totals[place] += points
    return totals'''
_SCORES = "scores = [total / _DIVISOR for total in _totals(row)]"
_CHANCE = "chance = 1 / (1 + math.exp(min(-scores[0], 700)))"
_NUMBERS = {
    "identity": ["return scores[0]"],
    "exp": ["return math.exp(scores[0])"],
    "logistic": [_CHANCE, "return chance"],
}
_SHARES = {
    "identity": ["shares = scores"],
    "logistic": [_CHANCE, "shares = [1 - chance, chance]"],
    "softmax": [
        "odds = [math.exp(score - max(scores)) for score in scores]",
        "shares = [each / sum(odds) for each in odds]",
    ],
}


def ensemble_functions(
    model: Ensemble, reading: list[str], variables: Mapping[str, str]
) -> list[str]:
    """The module's functions and tables, given the lines that read each cell into its variable."""
    model.require_at_most(MAX_LEAVES, "Python")
    link, expressions = model.link, Expressions(variables, {})
    tests = [f"    {expressions.text(test)}," for test in model.tests]
    tables = [f"_BASE = {tuple_text(map(repr, model.base))}", f"_DIVISOR = {link.divisor!r}"]
    if link.classes:
        public = _functions_for_classes(model)
        tables.insert(0, f"CLASSES = {tuple_text(map(literal, model.schema.classes))}")
        tables.append(f"_ORDER = {tuple_text(map(literal, link.classes))}  # Of the totals.")
    else:
        body = [*PREDICT_DOCSTRING, _SCORES, *_NUMBERS[link.function]]
        public = [function_text("predict", "float", body)]
    tables += [
        "# Each tree: the first total that it adds to, its nodes, and the points of its leaves.",
        "# A node is a test, and where to go if it passes and if it fails. ~n stands for leaf n.",
        "_TREES: list[tuple[int, Any, Any]] = [",
        *map(_tree_entry, model.members),
        "]",
    ]
    passes = function_text("_tests", "list[bool]", [*reading, "return [", *tests, "]"])
    return [*public, _TOTALS, passes, "\n".join(tables)]


def _functions_for_classes(model: Ensemble) -> list[str]:
    link = model.link
    choice = [_SCORES, "return _ORDER[scores.index(max(scores))]"]
    if link.function == "logistic":
        choice = [f"return _ORDER[_totals(row)[0] >= {link.threshold!r}]"]
    types = " | ".join(dict.fromkeys(type(value).__name__ for value in link.classes))
    shares = [
        '"""The probability of each of CLASSES for a row."""',
        _SCORES,
        *_SHARES[link.function],
        "return [shares[_ORDER.index(each)] for each in CLASSES]",
    ]
    return [
        function_text("predict", types, [*PREDICT_DOCSTRING, *choice]),
        function_text("predict_proba", "list[float]", shares),
    ]


def _tree_entry(member: Member) -> str:
    is_leaf = member.test == LEAF
    places = (~is_leaf).cumsum() - 1
    places[is_leaf] = -is_leaf.cumsum()[is_leaf]
    inner = member.test[~is_leaf], places[member.left[~is_leaf]], places[member.right[~is_leaf]]
    nodes = () if is_leaf[0] else tuple(zip(*(each.tolist() for each in inner), strict=True))
    leaves = tuple(map(tuple, member.points[is_leaf].tolist()))
    return f"    ({member.first}, {nodes}, {leaves}),"
