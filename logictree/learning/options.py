"""The options of the greedy learner, each declared once.

From `LearnOptions` come the checks, the keywords of `learn`, `learn_sql`, `tune`, the curves and
the estimators, the command's flags, their help, and what a tree records. An option that takes a
list or a mapping, or belongs under a heading of the help, is also named in cli/learning_options.py.
`learn_sql` and the estimators take every option that their `without=` does not list.
"""

import functools
import inspect
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict, TypeVar, Unpack, cast

import numpy as np

from logictree.learning.criteria import CRITERIA
from logictree.model.values import Category, plain_text
from logictree.runtime.errors import OptionError, require_choice, require_number
from logictree.runtime.phrases import Option, Phrase

_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class LearnOption:
    """An option's default, its help, and a check that takes its name and gives the value to use."""

    default: Any
    meaning: str
    check: Callable[[str, Any], Any]
    metavar: str = "N"
    tunable: bool = True
    """Whether the `grid` of `tune` may vary it."""
    recorded: bool = True
    """Whether a learned tree keeps its value in `graph["learning"]`, and so in its saved file."""


def _must(name: str, requirement: str, given: object) -> OptionError:
    subject = Option(name) if name.isidentifier() else name
    return OptionError(Phrase("{} must {}, not {}.", subject, requirement, repr(given)))


def _one_of(*choices: str) -> Callable[[str, Any], Any]:
    def check(name: str, given: Any) -> Any:
        require_choice(name, given, choices)
        return given

    return check


def _whole_from(least: int) -> Callable[[str, Any], int]:
    def check(name: str, given: Any) -> int:
        require_number(name, given, least=least, whole=True)
        return int(given)

    return check


def _finite(name: str, given: Any) -> float:
    require_number(name, given, least=0)
    if given == math.inf:
        raise _must(name, "be finite", given)
    return float(given)


def _flag_or_auto(name: str, given: Any) -> Any:
    if not isinstance(given, bool) and given != "auto":
        raise _must(name, 'be True, False or "auto"', given)
    return given


def _names(name: str, given: Any) -> list[str]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if given is not None and not all(isinstance(each, str) for each in names):
        raise _must(name, "list the names of columns", given)
    return [] if given is None else list(map(str, names))


def _category(given: Any) -> Category:
    given = given.item() if isinstance(given, np.generic) else given
    return given if isinstance(given, str | int) else plain_text(given)


def _class_weight(name: str, given: Any) -> str | dict[str, float]:
    if isinstance(given, str) and given == "balanced":
        return given
    if not isinstance(given, Mapping):
        raise _must(name, 'be "balanced" or a weight for some classes, as in {"yes": 5}', given)
    texts = {plain_text(_category(key)): weight for key, weight in given.items()}
    return {text: _finite(f"{name} for {text}", weight) for text, weight in texts.items()}


def _orders(name: str, given: Any) -> dict[str, list[Category]]:
    if not isinstance(given, Mapping) or not all(
        isinstance(order, Iterable) and not isinstance(order, str | Set) for order in given.values()
    ):
        example = '{"band": ["low", "mid", "high"]}'
        raise _must(name, f"give columns their values from the lowest, as in {example}", given)
    return {str(column): list(map(_category, order)) for column, order in given.items()}


class LearnOptions(TypedDict, total=False):
    """How to learn a tree. Inside the learner every key is present: see `learn_options`."""

    criterion: Annotated[
        str,
        LearnOption(
            "entropy",
            f"What scores a split of classes: {', '.join(CRITERIA)}.",
            _one_of(*CRITERIA),
            "NAME",
        ),
    ]
    splits: Annotated[
        str,
        LearnOption(
            "auto",
            "multiway (a branch per category), binary (two groups of them) or auto.",
            _one_of("auto", "multiway", "binary"),
            "KIND",
        ),
    ]
    prune: Annotated[
        str,
        LearnOption(
            "auto",
            "none, error, chi2, cost or auto: no pruning under 50 rows, else by cross-validation.",
            _one_of("auto", "none", "error", "chi2", "cost"),
            "METHOD",
        ),
    ]
    max_depth: Annotated[
        int | None, LearnOption(None, "The most tests on any path.", _whole_from(0))
    ]
    max_leaves: Annotated[
        int | None,
        LearnOption(None, "The most leaves; the best splits are made first.", _whole_from(1)),
    ]
    min_gain: Annotated[
        float,
        LearnOption(0, "The least gain per row for a split (bits, for entropy).", _finite, "X"),
    ]
    min_split: Annotated[
        int, LearnOption(2, "The fewest rows that a node needs to split.", _whole_from(1))
    ]
    min_leaf: Annotated[
        int, LearnOption(1, "The fewest rows in a branch that has any.", _whole_from(1))
    ]
    lookahead: Annotated[
        bool | str,
        LearnOption(
            "auto",
            "Score each split by looking two levels ahead. By default, only where it helps.",
            _flag_or_auto,
        ),
    ]
    metric: Annotated[
        str,
        LearnOption(
            "error",
            "What pruning and tuning minimise: error, or log_loss for good probabilities.",
            _one_of("error", "log_loss"),
            "NAME",
            tunable=False,
        ),
    ]
    positive: Annotated[
        str | int | None,
        LearnOption(
            None,
            "The class that probabilities, cut-offs and constraints are about. By default it is "
            "true, yes or 1.",
            lambda _, given: _category(given),
            "CLASS",
            tunable=False,
            recorded=False,
        ),
    ]
    class_weight: Annotated[
        str | Mapping[Any, float] | None,
        LearnOption(
            None,
            "balanced, for classes of equal total weight, or the weights of some classes.",
            _class_weight,
            "CLASS=X,...",
            tunable=False,
        ),
    ]
    increasing: Annotated[
        Iterable[str],
        LearnOption(
            (),
            "Columns with which the prediction, or the positive class's probability, never falls.",
            _names,
            "COLUMNS",
            tunable=False,
        ),
    ]
    decreasing: Annotated[
        Iterable[str],
        LearnOption((), "Columns with which it never rises.", _names, "COLUMNS", tunable=False),
    ]
    ordered: Annotated[
        Mapping[str, Sequence[Any]] | None,
        LearnOption(
            None,
            "A column's categories from the lowest; it is split only along that order.",
            _orders,
            "COLUMN=A,B,...",
            tunable=False,
            recorded=False,
        ),
    ]
    thresholds: Annotated[
        str,
        LearnOption(
            "midpoint",
            "midpoint, or round for the shortest decimal that splits the same training rows.",
            _one_of("midpoint", "round"),
            "KIND",
            tunable=False,
        ),
    ]
    unknown: Annotated[
        str,
        LearnOption(
            "error",
            "For a value or a blank that training never saw: error gives no answer, and default "
            "reads it as the median or the commonest value.",
            _one_of("error", "default"),
            "KIND",
            tunable=False,
            recorded=False,
        ),
    ]
    folds: Annotated[
        int, LearnOption(5, "Folds for cross-validation.", _whole_from(2), tunable=False)
    ]
    seed: Annotated[
        int,
        LearnOption(
            0, "Seed for dealing rows into folds and samples.", _whole_from(0), tunable=False
        ),
    ]
    threads: Annotated[
        int | None,
        LearnOption(
            None,
            "The number of threads; all cores by default. The tree does not depend on it.",
            _whole_from(1),
            tunable=False,
            recorded=False,
        ),
    ]


OPTIONS: dict[str, LearnOption] = {
    name: hint.__metadata__[0] for name, hint in LearnOptions.__annotations__.items()
}
OPTION_TYPES = {name: hint.__origin__ for name, hint in LearnOptions.__annotations__.items()}


def learn_options(given: Mapping[str, Any] | None = None, **changes: Any) -> LearnOptions:
    """Every option, checked. Its value is that in `changes`, else in `given`, else its default."""
    chosen, checked = {**(given or {}), **changes}, {}
    for name, option in OPTIONS.items():
        value = chosen.get(name, option.default)
        is_unset = value is None and option.default is None
        checked[name] = None if is_unset else option.check(name, value)
    return cast(LearnOptions, checked)


def takes_options(
    *, without: Collection[str] = (), reading: Any = None, **defaults: Any
) -> Callable[[_Function], _Function]:
    """A decorator that spells out a function's `**options` in its signature and its docstring.

    `defaults` are shown in place of the options' own. The function receives just the keywords that
    were given. Any other keyword is a TypeError, unless there is a TypedDict of `reading` options,
    which the function checks for itself.
    """
    names = [name for name in OPTIONS if name not in without]

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        *parameters, rest = signature.parameters.values()
        parameters += [
            inspect.Parameter(
                name,
                rest.KEYWORD_ONLY,
                default=defaults.get(name, OPTIONS[name].default),
                annotation=OPTION_TYPES[name],
            )
            for name in names
        ]
        if reading:
            parameters.append(rest.replace(name="reading", annotation=Unpack[reading]))
        signature = signature.replace(parameters=parameters)

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            signature.bind(*arguments, **keywords)
            return function(*arguments, **keywords)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        lines = [f"    {name}: {OPTIONS[name].meaning}" for name in names]
        checked.__doc__ = "\n".join([inspect.getdoc(function) or "Args:", *lines])
        return cast(_Function, checked)

    return decorate
