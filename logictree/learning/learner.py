"""Learning a tree from examples in memory: sort, grow, prune, and build the Tree."""

import math
from functools import partial

import numpy as np

from logictree.learning.attributes import schema_of
from logictree.learning.constraints import in_given_order
from logictree.learning.folds import deal_folds, hold_out
from logictree.learning.metrics import ExampleRows
from logictree.learning.monotone import constrained_tree
from logictree.learning.options import LearnOptions
from logictree.learning.rows import SortedRows
from logictree.learning.scans.screening import screen_for
from logictree.learning.select import (
    Choice,
    Fold,
    candidate_options,
    folds_needed,
    select_by_cross_validation,
    select_on_development,
    unpruned,
)
from logictree.learning.splitter import Splitter
from logictree.learning.to_tree import to_tree
from logictree.learning.weighting import class_factors, with_masses
from logictree.learning.workers import Workers
from logictree.model.columns import Examples
from logictree.model.probabilities import with_positive
from logictree.model.tree import Tree
from logictree.runtime.errors import DataError, OptionError
from logictree.runtime.kernels import runner
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress

# What numpy takes over an entry at one level, in the steps that `runner` counts.
_STEPS_PER_ENTRY = 0.06


@progress("Learning")
def learn_tree(
    examples: Examples, options: LearnOptions, dev: Examples | float | None = None
) -> Tree:
    """The tree for these options. `dev` is development rows, or the fraction to hold out."""
    if examples.rows == 0:
        raise DataError("There are no rows to learn from.")
    if dev is not None and options["prune"] == "none":
        raise OptionError(
            Phrase(
                "Development rows choose how far to prune, so they cannot go with {}.",
                Option("prune", "none"),
            )
        )
    if options["prune"] == "auto" and dev is None and _is_truth_table(examples):
        options = options | {"prune": "none"}
    factors = class_factors(examples, options["class_weight"])
    examples, weighting = with_masses(in_given_order(examples, options["ordered"]), factors)
    whole_table, held_out = examples, None
    if isinstance(dev, Examples):
        held_out, _ = with_masses(dev, factors)
    elif dev is not None:
        examples, held_out = hold_out(examples, dev, options["seed"])
    workers = Workers(options["threads"], is_compiled=_repays_compiling(examples, options, dev))
    rows = SortedRows(examples, workers)
    schema = schema_of(whole_table, rows.medians() if examples is whole_table else None)
    schema = with_positive(schema, options["positive"])

    def learned(options: LearnOptions, rows: SortedRows) -> Tree:
        splitters = [
            Splitter(schema, rows.scale, each, workers, examples.rows, weighting)
            for each in candidate_options(schema, options, examples.rows, has_dev=dev is not None)
        ]
        choice = _select_tree(splitters, rows, examples, held_out, options)
        return to_tree(choice, ExampleRows(examples))

    if not (options["increasing"] or options["decreasing"]):
        return learned(options, rows)
    return constrained_tree(lambda each: learned(each, rows.copy()), schema, options)


def _select_tree(
    splitters: list[Splitter],
    rows: SortedRows,
    examples: Examples,
    held_out: Examples | None,
    asked: LearnOptions,
) -> Choice:
    """The tree, grown on `rows`, that does best on held-out rows or else in cross-validation."""
    if splitters[0].options["prune"] == "none" or examples.rows == 1:
        return unpruned(splitters[0], rows)
    if held_out is not None:
        return select_on_development(splitters, Fold(rows.copy, ExampleRows(held_out)))
    count, is_auto = min(asked["folds"], examples.rows), asked["prune"] == "auto"
    fold_of = deal_folds(examples, count, asked["seed"])
    folds = []
    for fold in range(folds_needed(examples, count) if is_auto else count):
        tested = ExampleRows(examples, np.flatnonzero(fold_of == fold))
        folds.append(Fold(partial(rows.subset, fold_of != fold), tested))
    return select_by_cross_validation(splitters, folds, rows, out_of=count, regularised=is_auto)


def _repays_compiling(examples: Examples, options: LearnOptions, dev: object) -> bool:
    """Whether to compile the kernels, or load them, by an estimate of the time in numpy."""
    classes = len(getattr(examples.target, "values", ()))
    fits = 1 if options["prune"] == "none" or dev is not None else options["folds"]
    levels = min(options["max_depth"] or math.inf, math.log2(examples.rows))
    entries = examples.rows * len(examples.inputs) * levels * fits
    if options["lookahead"] is True:
        entries *= 1 + len(examples.inputs)
    screen = screen_for(not classes, examples.weights is not None)
    return runner(screen, entries * _STEPS_PER_ENTRY * (1 + classes / 16)) is not screen


def _is_truth_table(examples: Examples) -> bool:
    """Whether the rows are every combination, once, of columns that each have two values.

    Such a table leaves no row to generalise to, and a row held out of it misleads: under parity,
    its neighbours all have the other class.
    """
    if examples.rows != 2 ** len(examples.inputs) or examples.target.kind == "number":
        return False
    combinations = np.zeros(examples.rows, dtype=np.int64)
    for column in examples.inputs.values():
        values, bits = np.unique(column.cells, return_inverse=True)
        if len(values) != 2 or column.blank.any():
            return False
        combinations = 2 * combinations + bits
    return len(np.unique(combinations)) == examples.rows
