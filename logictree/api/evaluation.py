"""Measuring a model, and studying how the learner does on a table."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, Unpack, cast

from logictree.api.learning import development_rows
from logictree.api.reading import Data, ReadOptions, read_examples, read_labelled
from logictree.api.study_results import DepthCurve, LearningCurve, Sample, Tuning, figures_of
from logictree.learning.learner import learn_tree
from logictree.learning.options import OPTIONS, LearnOptions, learn_options
from logictree.learning.weighting import class_factors, with_masses
from logictree.model.columns import Examples, OrderedColumn
from logictree.model.prediction import tested_attributes
from logictree.model.tree import Model, Tree, require_model
from logictree.runtime.errors import (
    ModelError,
    OptionError,
    counted,
    require_choice,
    require_number,
    suggestion,
)
from logictree.study.curves import trials_by_depth, trials_by_size
from logictree.study.evaluation import Evaluation, evaluation_of
from logictree.study.importance import importances_of
from logictree.study.sampling import sample_rows
from logictree.study.trials import MAX_FITS, Validation
from logictree.study.tuning import ranked, search_grid, search_stopping
from logictree.tables.weights import Weights

_LEARNING = list(OPTIONS)
_TUNABLE = [name for name in _LEARNING if OPTIONS[name].tunable]


def evaluate(
    model: Model,
    data: Data,
    target: str | None = None,
    *,
    unknown: str = "default",
    weights: Weights = None,
    class_weight: str | Mapping[Any, float] | None = None,
    **reading: Unpack[ReadOptions],
) -> Evaluation:
    """A model's error on labelled rows: the share that is wrong, or the mean square error.

    The result prints as a report. It has `.error`, its 95% `.interval` and `.baseline`, the error
    of always giving the majority or the mean. For classes it also has `.accuracy`, and
    `.confusion` (actual by predicted), `.precision` and `.recall` in the order of `.classes`.
    `.auc`, `.log_loss` and `.brier` measure the probabilities, which are 0 or 1 in a model without
    counts, and `draw` plots their ROC, lift and calibration. `weights` and `class_weight` are
    as in `learn`.

    >>> import logictree as lt
    >>> rules = lt.parse_rules("if bill > 40 then yes else no")
    >>> rows = {"bill": [10, 50, 60, 70], "tip": ["no", "no", "yes", "yes"]}
    >>> report = lt.evaluate(rules, rows, "tip")
    >>> report.error, report.confusion.tolist()
    (0.25, [[1, 1], [0, 2]])
    """
    model = require_model(model)
    examples = read_labelled(
        tested_attributes(model), model.schema.target, data, target, weights=weights, **reading
    )
    if (class_weight := learn_options({"class_weight": class_weight})["class_weight"]) is not None:
        examples, weighting = with_masses(examples, class_factors(examples, class_weight))
        if examples.weights is not None:
            examples = replace(examples, weights=weighting.weights(examples.weights))
    return evaluation_of(model, examples, unknown)


def importances(tree: Tree) -> dict[str, float]:
    """Each attribute's share of a learned tree's fall in impurity, largest first.

    Impurity is that of the tree's criterion: entropy (for gain ratio too), Gini, mistakes or
    variance. The shares add up to 1, or are all 0 if no split gains anything.
    """
    if not isinstance(tree, Tree):
        raise ModelError(f"Importances need a learned Tree, not {type(tree).__name__}.")
    return importances_of(tree)


def sample(model: Model, n: int, seed: int = 0) -> Sample:
    """`n` random rows with the model's outcome for each, as a list of dicts with `.to_csv(path)`.

    Each attribute is drawn on its own, evenly over its domain. A range with an open end stops a
    little past the values that the model mentions.

    >>> import logictree as lt
    >>> rows = lt.sample(lt.parse("a and b"), 100)
    >>> len(rows), all(row["outcome"] == (row["a"] and row["b"]) for row in rows)
    (100, True)
    """
    model = require_model(model)
    require_number("n", n, least=1, whole=True)
    require_number("seed", seed, least=0, whole=True)
    return Sample(sample_rows(model, int(n), int(seed)))


def learning_curve(
    data: Data,
    target: str | None = None,
    *,
    sizes: Iterable[int] | None = None,
    repeats: int = 20,
    **options: Any,
) -> LearningCurve:
    """Accuracy, or mean square error, against the number of training rows.

    For each of `sizes`, a tree is learned from that many random rows and measured on all the
    others, `repeats` times. `options` are those of `learn`, but `prune` is "none" unless given.
    The result prints as a table, and `draw` plots it.
    """
    require_number("repeats", repeats, least=1, whole=True)
    sizes = _whole_numbers("sizes", sizes, least=1)
    examples, settings = _prepared(data, target, options)
    trials = trials_by_size(examples, settings, sizes, int(repeats))
    table = [{"size": size, **figures_of(trial)} for size, trial in trials.items()]
    if not (_is_regression(examples) or _is_log_loss(settings)):
        table = [line | {"accuracy": 1 - line["held_out_error"]} for line in table]  # type: ignore[operator]
    method = f"{counted(repeats, 'random split')} at each size"
    return LearningCurve(
        examples.target.name,
        _is_regression(examples),
        method,
        table,
        is_log_loss=_is_log_loss(settings),
    )


def depth_curve(
    data: Data,
    target: str | None = None,
    *,
    depths: Iterable[int] | None = None,
    dev: Data | float | None = None,
    repeats: int = 1,
    **options: Any,
) -> DepthCurve:
    """Training and held-out error against the limit on depth.

    `depths` runs from 0 to the full tree's, or to `max_depth`, unless given. Rows are held out by
    cross-validation, or are `dev`: a table or a fraction. `options` are those of `learn`, but
    `prune` is "none" unless given. The result prints as a table, and `draw` plots it.
    """
    depths = _whole_numbers("depths", depths, least=0)
    if depths and options.get("max_depth") is not None:
        raise OptionError("Give depths or max_depth, not both.")
    examples, settings = _prepared(data, target, options)
    validation = _validation(examples, settings, dev, repeats, options)
    trials = trials_by_depth(validation, settings, depths)
    table = [{"depth": depth, **figures_of(trial)} for depth, trial in trials.items()]
    return DepthCurve(
        examples.target.name,
        _is_regression(examples),
        str(validation),
        table,
        is_log_loss=_is_log_loss(settings),
    )


def tune(
    data: Data,
    target: str | None = None,
    *,
    grid: Mapping[str, Iterable[Any]] | None = None,
    dev: Data | float | None = None,
    repeats: int = 1,
    **options: Any,
) -> Tuning:
    """The stopping options with the least held-out error, and the table of all that were tried.

    It tries each of `max_depth`, `max_leaves`, `min_gain`, `min_split` and `min_leaf` alone, then
    their best values in pairs; or else every combination in `grid`, such as
    `{"max_depth": [2, 4], "criterion": ["entropy", "gini"]}`. Rows are held out by
    cross-validation, or are `dev`: a table or a fraction. `options` are those of `learn` and stay
    fixed; `prune` is "none" unless given. The result has `.best`, `.tree`, `.error` and `.table`.
    """
    values = None if grid is None else _grid_values(grid, options)
    examples, settings = _prepared(data, target, options)
    validation = _validation(examples, settings, dev, repeats, options)
    if values is None:
        candidates = search_stopping(validation, settings, fixed=options)
    else:
        candidates = search_grid(validation, settings, values)
    tuned = list(dict.fromkeys(name for candidate in candidates for name in candidate.options))
    candidates = ranked(candidates)
    chosen = candidates[0].options
    return Tuning(
        target=examples.target.name,
        is_regression=_is_regression(examples),
        is_log_loss=_is_log_loss(settings),
        method=str(validation),
        table=[
            {name: tried.get(name) for name in tuned} | figures_of(trial)
            for tried, trial in candidates
        ],
        tuned=tuned,
        best={"prune": settings["prune"]} | _only(options, ["weights", *_LEARNING]) | chosen,
        tree=learn_tree(examples, learn_options(settings, **chosen)),
    )


def _only(options: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def _prepared(
    data: Data, target: str | None, options: Mapping[str, Any]
) -> tuple[Examples, LearnOptions]:
    """The table and the settings that `learn`'s options give, but unpruned unless told."""
    reading = ["task", "weights", *ReadOptions.__annotations__]
    for name in options:
        if name not in _LEARNING + reading:
            raise OptionError(f"There is no option {name}." + suggestion(name, _LEARNING + reading))
    settings = learn_options({"prune": "none", **options})
    return read_examples(data, target, **_only(options, reading)), settings


def _is_regression(examples: Examples) -> bool:
    return isinstance(examples.target, OrderedColumn)


def _is_log_loss(settings: LearnOptions) -> bool:
    return settings["metric"] == "log_loss"


def _validation(
    examples: Examples, settings: LearnOptions, dev: Any, repeats: int, options: Mapping[str, Any]
) -> Validation:
    require_number("repeats", repeats, least=1, whole=True)
    if isinstance(dev, numbers.Real):
        dev = float(dev)
    elif dev is not None:
        reading = cast(ReadOptions, _only(options, ReadOptions.__annotations__))
        dev = development_rows(examples, dev, reading, options.get("weights"))
    return Validation(examples, dev, settings["folds"], settings["seed"], int(repeats))


def _listed(option: str, given: Any) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise OptionError(f"{option} must be a list of values, not {given!r}.")
    values = list(islice(given, MAX_FITS + 1))
    if not 0 < len(values) <= MAX_FITS:
        raise OptionError(f"{option} must list from 1 to {MAX_FITS:,} values.")
    return values


def _whole_numbers(option: str, given: Any, least: int) -> list[int] | None:
    if given is None:
        return None
    values = _listed(option, given)
    for value in values:
        require_number(f"Each of {option}", value, least=least, whole=True)
    return sorted(set(map(int, values)))


def _grid_values(grid: Any, fixed: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each option's distinct values, checked before any long work is done."""
    if not isinstance(grid, Mapping) or not grid:
        raise OptionError('grid must map options to values, such as {"max_depth": [2, 4, 8]}.')
    values = {}
    for name, given in grid.items():
        require_choice("Each option in the grid", name, _TUNABLE)
        if name in fixed:
            raise OptionError(f"{name} is both fixed and in the grid. Give it in one place.")
        checked = (learn_options({name: value}) for value in _listed(f"{name} in the grid", given))
        values[name] = list(dict.fromkeys(dict(settings)[name] for settings in checked))
    return values
