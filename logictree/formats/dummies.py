"""The columns of a fitted model that held only 0 and 1, such as those that `get_dummies` makes.

Most libraries keep no record of a column's type, so its splits and its name have to show it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from logictree.model.condition import Condition, RangeCondition, SetCondition
from logictree.model.reading import Reading
from logictree.model.schema import Attribute
from logictree.model.thresholds import LIGHTGBM_ZERO

_COUNTING_WORDS = ("n", "nb", "no", "nr", "num", "number", "cnt", "count", "total", "word")
_NEAR = 1e-6


def with_booleans(
    attributes: Sequence[Attribute], tests: Sequence[Condition], known: Mapping[str, bool]
) -> tuple[list[Attribute], list[Condition]]:
    """The attributes and their tests, with dummy columns as booleans.

    `known` says of some columns whether they held booleans. Any other number that is only ever cut
    between 0 and 1 stays a number, but reads true as 1, since it may have been a boolean. A dummy
    that is told by its name may have been a count, so it reads 2 and up as true, as its cuts do.
    """
    cuts: defaultdict[str, set[float]] = defaultdict(set)
    for test in tests:
        if isinstance(test, RangeCondition):
            cuts[test.attribute.name].update(test.cuts)
    numbers = [each.name for each in attributes if each.kind == "number"]
    unknown = {
        name
        for name in numbers
        if name not in known and all(-_NEAR < cut < 1 for cut in cuts[name])
    }
    possible = {name for name in unknown if all(map(_is_usual, cuts[name]))}
    dummies = _named_as_dummies(numbers, possible, {name for name in numbers if cuts[name]})
    dummies |= {name for name in numbers if known.get(name)}
    changed: dict[str, Attribute] = {}
    for each in attributes:
        if each.name in dummies:
            reading = Reading(booleans=True, counts=each.name not in known)
            changed[each.name] = replace(each, kind="boolean", reading=reading)
        elif each.name in unknown and cuts[each.name]:
            changed[each.name] = replace(each, reading=replace(each.reading, booleans=True))

    def restated(test: Condition) -> Condition:
        if (attribute := changed.get(test.attribute.name)) is None:
            return test
        if attribute.kind == "number":
            return replace(test, attribute=attribute)
        return SetCondition(attribute, test.missing, test.holds_at(0.0) + 2 * test.holds_at(1.0))

    return [changed.get(each.name, each) for each in attributes], list(map(restated, tests))


def _is_usual(cut: float) -> bool:
    """Whether LightGBM, scikit-learn or XGBoost would cut a column of 0 and 1 there."""
    return cut == LIGHTGBM_ZERO or abs(cut - 0.5) < _NEAR or abs(cut - 1) < _NEAR


def _named_as_dummies(names: list[str], possible: set[str], tested: set[str]) -> set[str]:
    """Runs of columns such as `port_C` and `port_Q`, with any lone `sex_male` beside them.

    >>> names = ["age", "n_kids", "sex_male", "port_C", "port_Q"]
    >>> sorted(_named_as_dummies(names, set(names), {"n_kids", "sex_male", "port_Q"}))
    ['port_C', 'port_Q', 'sex_male']
    """
    if all(name.rpartition("_")[2].isdecimal() for name in names):
        return set()  # Numbered columns, such as feature_0 and feature_1.
    runs = [list(run) for _, run in groupby(names, key=lambda name: name.split("_")[0])]

    def fits(run: list[str]) -> bool:
        prefix, underscore, _ = run[0].partition("_")
        is_named = bool(underscore) and prefix.lower() not in _COUNTING_WORDS
        return is_named and possible.issuperset(run)

    found: set[str] = set()
    for is_fitting, neighbours in groupby(runs, key=fits):
        block = list(neighbours)
        if is_fitting and any(len(run) > 1 for run in block):
            found.update(name for run in block if tested.intersection(run) for name in run)
    return found
