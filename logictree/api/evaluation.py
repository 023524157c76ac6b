"""Measuring a model, and studying how the learner does on a table."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, Unpack, cast

from logictree.api.learning import AllOptions, development_rows, split_options
from logictree.api.reading import Data, ReadOptions, read_examples, read_labelled
from logictree.learning.options import OPTIONS, LearnOptions, learn_options, takes_options
from logictree.model.columns import Examples
from logictree.model.expression import columns_of
from logictree.model.prediction import tested_attributes
from logictree.model.tree import Model, Tree, require_model
from logictree.model.values import Category
from logictree.runtime.errors import ModelError, OptionError, require_choice, require_number
from logictree.runtime.phrases import Option, Phrase
from logictree.study.curves import depth_curve_of, learning_curve_of
from logictree.study.evaluation import (
    evaluation_of,
    grouping_attribute,
    with_class_weights,
    with_groups_read,
)
from logictree.study.evaluation_report import Evaluation
from logictree.study.importance import importances_of
from logictree.study.measurements import DepthCurve, LearningCurve, Tuning
from logictree.study.sample import Sample
from logictree.study.sample import csv_text as csv_text
from logictree.study.sampling import sample_rows
from logictree.study.summaries import agreement_lines as agreement_lines
from logictree.study.summaries import held_out_lines as held_out_lines
from logictree.study.summaries import importance_lines as importance_lines
from logictree.study.summaries import training_and_test as training_and_test
from logictree.study.trials import MAX_FITS, Validation
from logictree.study.tuning import tuning_of
from logictree.tables.options import Options, checked_options
from logictree.tables.raw import name_key
from logictree.tables.sources.readers import raw_table
from logictree.tables.weights import Weights

_TUNABLE = [name for name, option in OPTIONS.items() if option.tunable]


def evaluate(
    model: Model,
    data: Data,
    target: str | None = None,
    *,
    by: str | None = None,
    positive: Category | None = None,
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
    counts, and `draw` plots their ROC, lift and calibration. Rows with no answer are left out
    and counted in `.unanswered`, and those answered through a default are counted in `.defaulted`.

    >>> import logictree as lt
    >>> rules = lt.parse_rules("if bill > 40 then yes else no")
    >>> rows = {"bill": [10, 50, 60, 70], "tip": ["no", "no", "yes", "yes"]}
    >>> report = lt.evaluate(rules, rows, "tip")
    >>> report.error, report.confusion.tolist()
    (0.25, [[1, 1], [0, 2]])

    Args:
        by: A column to compare groups by. `.groups` maps each of its values to their own
            evaluation, whose `.positive_share` is the share of rows given the positive class.
        unknown: `error` refuses any row that needs a default or has no answer.
        positive, weights, class_weight: As in `learn`.
    """
    model = require_model(model)
    attributes, groups = tested_attributes(model), None
    if by is not None:
        if not isinstance(by, str):
            raise OptionError(Phrase("{} must name one column, not {!r}.", Option("by"), by))
        if by not in model.schema:  # The model may spell the column another way.
            key = name_key(by)
            by = next((name for name in model.schema if name_key(name) == key), by)
        if by not in [each.name for each in (*attributes, *columns_of(attributes))]:
            attributes.append(groups := grouping_attribute(model.schema, by))
    if isinstance(data, Iterator) and not hasattr(data, "read"):  # `by` may read the rows again.
        data = list(cast(Iterable[Mapping[str, Any]], data))
    examples = read_labelled(
        attributes, model.schema.target, data, target, weights=weights, **reading
    )
    if groups and not groups.values and not isinstance(data, Examples):
        options = checked_options(reading)
        options = replace(options, keep_case=options.keep_case or groups.reading.keep_case)
        is_text = groups.name in model.schema or _has_typed_text(data, groups.name)
        examples = with_groups_read(examples, groups.name, options, is_text)
    class_weight = learn_options(class_weight=class_weight)["class_weight"]
    return evaluation_of(model, with_class_weights(examples, class_weight), unknown, positive, by)


def _has_typed_text(data: Data, name: str) -> bool:
    """Whether a column in memory holds strings, which stay text whatever they look like."""
    if isinstance(data, str | os.PathLike):
        return False
    raw = raw_table(data, Options())
    _, cells = raw.columns([raw.position(name)])[0].encode()
    return any(isinstance(cell, str) for cell in cells)


def importances(tree: Model) -> dict[str, float]:
    """Each attribute's share of a learned tree's fall in impurity, largest first.

    Impurity is that of the tree's criterion: entropy (for gain ratio too), Gini, mistakes or
    variance. The shares add up to 1, or are all 0 if no split gains anything.
    """
    tree = require_model(tree)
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


@takes_options(reading=ReadOptions, prune="none")
def learning_curve(
    data: Data,
    target: str | None = None,
    *,
    sizes: Iterable[int] | None = None,
    repeats: int = 20,
    task: str = "auto",
    weights: Weights = None,
    **options: Unpack[AllOptions],
) -> LearningCurve:
    """Accuracy, or mean square error, against the number of training rows.

    For each of `sizes`, a tree is learned from that many random rows and measured on all the
    others, `repeats` times. `options` are those of `learn`, but `prune` is "none" unless given.
    The result prints as a table, and `draw` plots it.

    Args:
        task, weights, reading: As in `learn`.
    """
    require_number("repeats", repeats, least=1, whole=True)
    sizes = _whole_numbers("sizes", sizes, least=1)
    settings, reading = split_options(options, prune="none")
    examples = read_examples(data, target, task=task, weights=weights, **reading)
    return learning_curve_of(examples, settings, sizes, int(repeats))


@takes_options(reading=ReadOptions, prune="none")
def depth_curve(
    data: Data,
    target: str | None = None,
    *,
    depths: Iterable[int] | None = None,
    dev: Data | float | None = None,
    repeats: int = 1,
    task: str = "auto",
    weights: Weights = None,
    **options: Unpack[AllOptions],
) -> DepthCurve:
    """Training and held-out error against the limit on depth.

    `depths` runs from 0 to the full tree's, or to `max_depth`, unless given. Rows are held out by
    cross-validation, or are `dev`: a table or a fraction. `options` are those of `learn`, but
    `prune` is "none" unless given. The result prints as a table, and `draw` plots it.

    Args:
        task, weights, reading: As in `learn`.
    """
    depths = _whole_numbers("depths", depths, least=0)
    if depths and options.get("max_depth") is not None:
        raise OptionError(Phrase("Give {} or {}, not both.", Option("depths"), Option("max_depth")))
    validation, settings = _validation(data, target, task, weights, dev, repeats, options)
    return depth_curve_of(validation, settings, depths)


@takes_options(reading=ReadOptions, prune="none")
def tune(
    data: Data,
    target: str | None = None,
    *,
    grid: Mapping[str, Iterable[Any]] | None = None,
    dev: Data | float | None = None,
    repeats: int = 1,
    task: str = "auto",
    weights: Weights = None,
    **options: Unpack[AllOptions],
) -> Tuning:
    """The stopping options with the least held-out error, and the table of all that were tried.

    It tries each of `max_depth`, `max_leaves`, `min_gain`, `min_split` and `min_leaf` alone, then
    their best values in pairs; or else every combination in `grid`, such as
    `{"max_depth": [2, 4], "criterion": ["entropy", "gini"]}`. Rows are held out by
    cross-validation, or are `dev`: a table or a fraction. `options` are those of `learn` and stay
    fixed; `prune` is "none" unless given. The result has `.best`, `.tree`, `.error` and `.table`.

    Args:
        task, weights, reading: As in `learn`.
    """
    values = None if grid is None else _grid_values(grid, options)
    validation, settings = _validation(data, target, task, weights, dev, repeats, options)
    fixed = {name: dict(options)[name] for name in OPTIONS if name in options}
    if weights is not None:
        fixed = {"weights": weights} | fixed
    return tuning_of(validation, settings, values, fixed)


def _validation(
    data: Data,
    target: str | None,
    task: str,
    weights: Weights,
    dev: Data | float | None,
    repeats: int,
    options: AllOptions,
) -> tuple[Validation, LearnOptions]:
    """The table with its held-out rows, and the learner's options, unpruned unless told."""
    require_number("repeats", repeats, least=1, whole=True)
    settings, reading = split_options(options, prune="none")
    examples = read_examples(data, target, task=task, weights=weights, **reading)
    held_out = development_rows(examples, dev, reading, weights)
    return Validation(
        examples, held_out, settings["folds"], settings["seed"], int(repeats)
    ), settings


def _listed(option: str, given: Any) -> list[Any]:
    """An option's values as a list. Raises if they are none, too many, or no list."""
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
