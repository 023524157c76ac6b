"""Learning a tree from examples in memory: settle what `auto` means, grow, prune, finish."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from logictree.learning.attributes import schema_of
from logictree.learning.finishing import finished_tree
from logictree.learning.folds import deal_folds, hold_out
from logictree.learning.grown import Grown
from logictree.learning.growth import grow
from logictree.learning.held_out import ScoredRows
from logictree.learning.rows import SortedRows
from logictree.learning.search import SplitSearch
from logictree.learning.selection import Trial, best_by_cross_validation, best_on_development
from logictree.learning.settings import Settings
from logictree.learning.workers import Workers
from logictree.model.columns import Examples
from logictree.model.errors import DataError, OptionError
from logictree.model.schema import Schema
from logictree.model.tree import Tree

# With fewer rows, held-out error is too noisy to choose by, and users expect the textbook's tree.
ROWS_FOR_AUTO = 50
# Square loss likes to split off single outliers, so regression also tries leaves of this size.
STEADY_LEAF = 5
# Looking ahead costs a search per attribute, so `auto` tries it only on narrow, short tables.
MOST_ATTRIBUTES_FOR_LOOKAHEAD, MOST_ROWS_FOR_LOOKAHEAD = 10, 2_000


def learn_tree(examples: Examples, settings: Settings, dev: Examples | float | None = None) -> Tree:
    """The tree for these settings. `dev` is development rows, or the fraction to hold out."""
    if examples.rows == 0:
        raise DataError("There are no rows to learn from.")
    if dev is not None and settings.prune == "none":
        raise OptionError('Development rows choose how far to prune, but prune is "none".')
    whole_table = examples
    if dev is not None and not isinstance(dev, Examples):
        examples, dev = hold_out(examples, dev, settings.seed)
    workers = Workers(settings.threads)
    rows = SortedRows(examples, workers)
    schema = schema_of(whole_table, rows.medians() if examples is whole_table else None)
    searches = [
        SplitSearch(schema, rows.scale, each, workers, examples.rows)
        for each in settings_to_try(schema, settings, examples.rows, has_dev=dev is not None)
    ]
    if searches[0].settings.prune == "none" or examples.rows == 1:
        grown = grow(rows, searches[0])
        record = learning_record(grown)
    elif dev is None:
        folds = min(settings.folds, examples.rows)
        fold_of = deal_folds(examples, folds, settings.seed)
        trials = [
            Trial(
                partial(rows.subset, fold_of != fold),
                ScoredRows(schema, examples, np.flatnonzero(fold_of == fold)),
            )
            for fold in range(folds)
        ]
        grown, error = best_by_cross_validation(
            searches, trials, rows, wary=settings.prune == "auto"
        )
        record = learning_record(grown, f"{folds}-fold cross-validation", error)
    else:
        everything = partial(rows.subset, np.ones(examples.rows, dtype=np.bool_))
        grown, error = best_on_development(searches, Trial(everything, ScoredRows(schema, dev)))
        record = learning_record(grown, "development rows", error)
    return finished_tree(grown, ScoredRows(schema, examples), record)


def settings_to_try(schema: Schema, asked: Settings, rows: int, *, has_dev: bool) -> list[Settings]:
    """The settings that `auto` may stand for, the plainest first."""
    validates = has_dev or rows >= ROWS_FOR_AUTO
    prune = asked.prune if asked.prune != "auto" else "cost" if validates else "none"
    plain = replace(asked, prune=prune, lookahead=asked.lookahead is True)
    if not validates or prune == "none":
        return [replace(plain, splits="multiway") if asked.splits == "auto" else plain]
    tries = [plain]
    if asked.splits == "auto":
        has_groups = any(each.width + each.nullable > 2 for each in schema.attributes)
        kinds = ["multiway"] * (has_groups and not schema.is_regression) + ["binary"]
        tries = [replace(plain, splits=kind) for kind in kinds]
    last = tries[-1]
    if asked.prune == "auto" and schema.is_regression and asked.min_leaf < STEADY_LEAF:
        tries.append(replace(last, min_leaf=STEADY_LEAF))
    cheap = 1 < len(schema) <= MOST_ATTRIBUTES_FOR_LOOKAHEAD and rows <= MOST_ROWS_FOR_LOOKAHEAD
    if asked.lookahead == "auto" and cheap:
        tries.append(replace(last, lookahead=True))
    return tries


def learning_record(grown: Grown, validation: str = "", error: float = 0) -> dict[str, Any]:
    """The settings that a tree came from, with `auto` settled. Threads change nothing."""
    record = asdict(grown.search.settings)
    del record["threads"]
    if validation:
        record |= {"validation": validation, "development_error": error}
    if grown.search.scale:
        return record | {"task": "regression", "criterion": "square_loss"}
    return record | {"task": "classification"}
