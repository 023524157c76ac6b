"""The greedy learner, fed with an engine's counts in place of rows."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import count
from typing import NamedTuple

import numpy as np

from logictree.learning.attributes import attribute_of, column_of
from logictree.learning.constraints import ranked_values, require_input
from logictree.learning.fixed_point import FixedPoint, require_finite_squares
from logictree.learning.monotone import constrained_tree
from logictree.learning.options import LearnOptions
from logictree.learning.select import (
    Fold,
    candidate_options,
    select_on_development,
    unpruned,
)
from logictree.learning.splitter import Splitter
from logictree.learning.sql import columns
from logictree.learning.sql.binning import coded_rows, small_integer
from logictree.learning.sql.columns import Field
from logictree.learning.sql.counted_rows import CountedRows
from logictree.learning.sql.cuts import choose_cuts
from logictree.learning.sql.engines import CHANGED, Engine, double
from logictree.learning.sql.weights import RowMasses, weighted_rows
from logictree.learning.to_tree import to_tree
from logictree.learning.workers import Workers
from logictree.model.limits import FEW_CLASSES, NAMING_ROWS
from logictree.model.probabilities import with_positive
from logictree.model.schema import Attribute, Schema
from logictree.model.spellings import FEWEST_IDS, ID_NAME
from logictree.model.tree import Tree, unfold_tree
from logictree.model.values import Category, name_text
from logictree.runtime.errors import DataError, counted, note
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress

# Unless told otherwise, a table up to this size tries every threshold, and a larger one has bins.
ROWS_FOR_EVERY_THRESHOLD, USUAL_BINS = 100_000, 64
USUAL_DEVELOPMENT_SHARE = 0.2


class _HoldOut(NamedTuple):
    """How development rows are chosen: by a hash of each row's cells."""

    share: float
    seed: int
    mostly_repeats: bool


def learn_in_engine(
    engine: Engine,
    relation: str,
    fields: list[Field],
    options: LearnOptions,
    *,
    task: str,
    dev: float | None,
    max_bins: int | None,
    is_weighted: bool,
) -> Tree:
    """The tree for the last of the `fields`, learned from the others. Weights come just before."""
    with engine.tuned(), progress(f"Learning in {engine.dialect.title}", total=1) as report:
        *inputs, answers = fields
        masses = None
        if is_weighted:
            relation, masses = weighted_rows(engine, relation, inputs.pop())
        everything, measured = relation, [*inputs, answers]
        relation = f"(SELECT * FROM {relation} WHERE {answers.value(engine)} IS NOT NULL)"
        rows = columns.measure(engine, relation, measured)
        report(0.1)
        _note_unanswered(engine, everything, answers, rows)
        mostly_repeats = (
            options["prune"] != "none"
            and columns.distinct_rows(engine, relation, measured) < rows / 2
        )
        _settle_task(engine, relation, answers, task)
        usable = _usable_inputs(engine, relation, inputs, rows)
        may_stay_whole = options["prune"] == "auto" and dev is None and not answers.is_ordered
        if may_stay_whole and usable and columns.is_truth_table(engine, relation, usable, rows):
            options = options | {"prune": "none"}
        # Rows are counted by their cells, so a table with no inputs is given a constant one.
        inputs = usable or [Field(f"{answers.name}_", "0", "INTEGER", "number")]
        columns.list_values(engine, relation, [*inputs, answers])
        _set_orders(usable, options["ordered"] or {})
        bins = max_bins or (rows if rows <= ROWS_FOR_EVERY_THRESHOLD else USUAL_BINS)
        choose_cuts(engine, relation, inputs, bins)
        report(0.2)

        share = 0 if options["prune"] == "none" else dev or USUAL_DEVELOPMENT_SHARE
        hold_out = _HoldOut(share, options["seed"], mostly_repeats)
        with engine.stored(
            _query_to_store(engine, relation, inputs, answers, masses, hold_out)
        ) as stored:
            report(0.5)
            scale = _scale(answers) if answers.is_ordered else None
            on_level = _level_reporter(report, options["max_depth"] or rows.bit_length())
            training = CountedRows(engine, stored, inputs, len(answers.texts), scale, on_level)
            if is_weighted or options["class_weight"] is not None:
                unit = masses.unit if masses else None
                training = training.weighted(unit, list(answers.texts), options["class_weight"])
            tree = _learn_from_counts(training, answers, options, rows, has_dev=dev is not None)
    if usable:
        return tree
    root, record = dict(tree.nodes[0]), tree.graph["learning"]
    return unfold_tree(tree.schema.only([]), 0, lambda _: (root, []), record)


def _level_reporter(report: Callable[[float], None], depth: int) -> Callable[[], None]:
    """A function to call after each level, which moves the progress bar ever less near its end."""
    levels = count(1)
    return lambda: report(1 - 0.5 * 0.25 ** (next(levels) / depth))


def _learn_from_counts(
    training: CountedRows, answers: Field, options: LearnOptions, rows: int, *, has_dev: bool
) -> Tree:
    """The tree for rows that the engine has stored, pruned on those that are held out."""
    _require_as_measured(training, rows)
    attributes = tuple(_attribute(training, index) for index in range(len(training.inputs)))
    schema = with_positive(Schema(attributes, answers.attribute()), options["positive"])
    workers = Workers(options["threads"])

    def learned(options: LearnOptions) -> Tree:
        splitters = [
            Splitter(
                schema, training.scale, each, workers, tabulated=0, weighting=training.weighting
            )
            for each in candidate_options(schema, options, rows, has_dev=has_dev)
        ]
        if splitters[0].options["prune"] == "none":
            return to_tree(unpruned(splitters[0], training), training)
        kept, held_out = training.part("w - held"), training.part("held")
        return to_tree(select_on_development(splitters, Fold(lambda: kept, held_out)), kept)

    return constrained_tree(learned, schema, options)


def _require_as_measured(training: CountedRows, rows: int) -> None:
    """Refuse a table that has gained rows or values since it was measured."""
    root, blanks = training.root_sums, [rows - each.present for each in training.inputs]
    found = np.bincount(root.attribute, root.sums[:, 0] * (root.value == np.inf))
    if (found > blanks).any() or root.sums[:, 0].sum() > rows * len(blanks):
        raise DataError(CHANGED)


def _note_unanswered(engine: Engine, relation: str, answers: Field, rows: int) -> None:
    """Note the rows that have no target, or refuse the table if all are so."""
    name = name_text(answers.name)
    if rows == 0:
        raise DataError(f"The table has no rows with a value for the target {name}.")
    if unanswered := engine.rows(f"SELECT count(*) FROM {relation}")[0][0] - rows:
        note(f"{counted(unanswered, 'row')} with no value for the target {name}, left out.")


def _settle_task(engine: Engine, relation: str, answers: Field, task: str) -> None:
    """Make the target a category if it is for classification, as a few whole numbers are."""
    if task == "auto" and answers.kind == "number" and answers.is_whole:
        if answers.distinct > FEW_CLASSES:
            columns.count_distinct(engine, relation, [answers], near=FEW_CLASSES)
        task = "classification" if answers.distinct <= FEW_CLASSES else task
    if task == "classification" and answers.is_ordered:
        answers.kind = "category"
    if answers.kind in ("date", "time") or (task == "regression" and answers.kind != "number"):
        raise DataError(
            f"The target {name_text(answers.name)} is a {answers.kind}, and regression needs "
            "numbers.",
            Phrase(
                "Name another column with {}, or use {}.",
                Option("target"),
                Option("task", "classification"),
            ),
        )


def _usable_inputs(engine: Engine, relation: str, inputs: list[Field], rows: int) -> list[Field]:
    """The inputs without those that are empty or are IDs, with a note on each of those."""
    free = [each for each in inputs if not each.is_forced]
    texts = [each for each in free if each.kind == "category"]
    numbers = [each for each in free if each.kind == "number" and each.is_whole]
    like_ids = [each for each in numbers if ID_NAME.search(each.name)]
    columns.count_distinct(engine, relation, texts + like_ids, near=rows)
    kept = []
    for each in inputs:
        if not each.present:
            note(f"{name_text(each.name)} has no values, so it is left out.")
        elif each in texts and each.distinct == each.present >= max(NAMING_ROWS, 0.9 * rows):
            note(f"{name_text(each.name)} is different in every row, so it is left out.")
        elif each in like_ids and each.distinct == each.present >= FEWEST_IDS:
            note(
                f"{name_text(each.name)} is different in every row and is named like an ID, so it "
                "is left out.",
                "To keep it, rename it in a view.",
            )
        else:
            kept.append(each)
    return kept


def _set_orders(inputs: list[Field], ordered: Mapping[str, Sequence[Category]]) -> None:
    fields = {each.name: each for each in inputs}
    for name, order in ordered.items():
        require_input("ordered", name, list(fields))
        each = fields[name]
        values = ranked_values(name, each.kind, list(each.texts), order)
        # No cell is the empty text, so that serves for a value which no row has.
        each.texts, each.ranked = {value: each.texts.get(value, "") for value in values}, True


def _scale(answers: Field) -> FixedPoint:
    """The fixed point for a regression target: 61 bits, since engines sum 64-bit integers."""
    largest = max(-answers.least, answers.greatest)
    require_finite_squares(largest)
    exponent = max(math.frexp(largest)[1] - 61, -1074)
    return FixedPoint(math.floor(Fraction(answers.least) / Fraction(2) ** exponent), exponent, 2)


def _attribute(training: CountedRows, index: int) -> Attribute:
    """The attribute of one input, from its distinct values and the mass of each."""
    own = training.root_sums.take(training.root_sums.attribute == index)
    points = np.where(own.value < np.inf, own.value, np.nan)
    column = column_of(training.inputs[index].attribute(), points)
    return attribute_of(column, training.masses(own).astype(np.float64))


def _query_to_store(
    engine: Engine,
    relation: str,
    inputs: list[Field],
    answers: Field,
    masses: RowMasses | None,
    hold_out: _HoldOut,
) -> str:
    """A query for the relation of `CountedRows`."""
    points = {f"c{index}": each.point(engine) for index, each in enumerate(inputs)}
    others = {"y": answers.point(engine)} | ({"m": masses.sql} if masses else {})
    items = ", ".join(f"{sql} AS {name}" for name, sql in (points | others).items())
    relation, cells = f"(SELECT {items} FROM {relation})", ", ".join(points | others)
    # A hash keeps all copies of a row on one side. Where most rows are copies, they are counted
    # first, and each count is shared out.
    if hold_out.mostly_repeats:
        relation, most = f"(SELECT {cells}, count(*) AS w FROM {relation} GROUP BY {cells})", 2**62
    else:
        relation, most = f"(SELECT {cells}, {small_integer('1', 1)} AS w FROM {relation})", 1
    chance = engine.chance(f"{cells}, {hold_out.seed}", bits=20) if hold_out.share else "0"
    held = small_integer(f"floor(w * {double(hold_out.share)} + {chance})", most)
    target = "y" if answers.is_ordered else small_integer("y", len(answers.texts))
    kept = {name: name for name in (*others, "w")} | {"y": target, "held": held}
    items = ", ".join([*points, *(f"{sql} AS {name}" for name, sql in kept.items())])
    return coded_rows(engine, f"(SELECT {items} FROM {relation})", inputs, list(kept))
