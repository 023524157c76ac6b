"""The greedy learner, fed with an engine's counts in place of rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from operator import mul
from typing import Any

import numpy as np

from logictree.learning.attributes import middle_of, ordered_attribute, vote
from logictree.learning.constraints import ranked_values, require_input
from logictree.learning.fixed_point import LIMB_BITS, FixedPoint, limbs_for, require_finite_squares
from logictree.learning.options import LearnOptions
from logictree.learning.select import (
    Fold,
    candidate_options,
    select_on_development,
    unpruned,
)
from logictree.learning.splitter import Splitter
from logictree.learning.sql import columns
from logictree.learning.sql.columns import Field
from logictree.learning.sql.counted_rows import CountedRows, Counts
from logictree.learning.sql.engines import Engine, double
from logictree.learning.sql.weights import RowMasses, weighted_rows
from logictree.learning.to_tree import to_tree
from logictree.learning.weighting import NO_CLASS_COUNTS, Weighting, exact_factors, factors_for
from logictree.learning.workers import Workers
from logictree.model.errors import DataError, OptionError, counted, note
from logictree.model.limits import FEW_CLASSES, NAMING_ROWS
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import Tree, unfold_tree
from logictree.model.values import Category, name_text

# Unless told otherwise, a table up to this size tries every threshold, and a larger one has bins.
ROWS_FOR_EVERY_THRESHOLD, USUAL_BINS = 100_000, 64
USUAL_DEVELOPMENT_SHARE = 0.2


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
    *inputs, answers = fields
    masses = RowMasses()
    if is_weighted:
        relation, masses = weighted_rows(engine, relation, inputs.pop())
    everything = relation
    relation = f"(SELECT * FROM {relation} WHERE {answers.value(engine)} IS NOT NULL)"
    rows, distinct_rows = columns.measure(engine, relation, [*inputs, answers])
    _note_unanswered(engine, everything, answers, rows)
    _settle_task(engine, relation, answers, task)
    usable = _worth_using(engine, relation, inputs, rows)
    # Rows are counted by their cells, so a table with no inputs is given a constant one.
    inputs = usable or [Field(f"{answers.name}_", "0", "INTEGER", "number")]
    columns.list_values(
        engine, relation, [each for each in (*inputs, answers) if not each.is_ordered]
    )
    _rank(usable, options["ordered"] or {})
    bins = max_bins or (rows if rows <= ROWS_FOR_EVERY_THRESHOLD else USUAL_BINS)
    ordered = [each for each in inputs if each.is_ordered and rows > bins]
    columns.count_exactly(engine, relation, ordered, near=bins)
    columns.choose_cuts(engine, relation, [each for each in ordered if each.distinct > bins], bins)

    points = [f"{each.point(engine)} AS c{index}" for index, each in enumerate(inputs)]
    points += [f"{masses.sql} AS m"] * is_weighted
    relation = f"(SELECT {', '.join(points)}, {answers.point(engine)} AS y, 1 AS w FROM {relation})"
    scale = _scale(answers) if answers.is_ordered else None
    training = CountedRows(engine, relation, inputs, len(answers.texts), scale, masses.limbs)
    if is_weighted or options["class_weight"] is not None:
        training = _weighted(training, masses, answers, options["class_weight"])
    schema = Schema(
        tuple(
            replace(_attribute(each, index, training.root_counts), reading=each.reading)
            for index, each in enumerate(inputs)
        ),
        Attribute(answers.name, answers.kind, tuple(answers.texts), reading=answers.reading),
    )
    workers = Workers(options["threads"])
    splitters = [
        Splitter(schema, training.scale, each, workers, tabulated=0, weighting=training.weighting)
        for each in candidate_options(schema, options, rows, has_dev=dev is not None)
    ]
    if splitters[0].options["prune"] == "none":
        choice = unpruned(splitters[0], training)
    else:
        share = USUAL_DEVELOPMENT_SHARE if dev is None else dev
        training, held_out = _parted(training, share, options["seed"], distinct_rows < rows / 2)
        choice = select_on_development(splitters, Fold(lambda: training, held_out))
    tree = to_tree(choice.tree, training, choice.record())
    if usable:
        return tree
    return unfold_tree(schema.only([]), 0, lambda _: (dict(tree.nodes[0]), []), choice.record())


def _note_unanswered(engine: Engine, relation: str, answers: Field, rows: int) -> None:
    name = name_text(answers.name)
    if rows == 0:
        raise DataError(f"The table has no rows with a value for the target {name}.")
    if unanswered := engine.rows(f"SELECT count(*) FROM {relation}")[0][0] - rows:
        note(f"{counted(unanswered, 'row')} with no value for the target {name}, left out.")


def _settle_task(engine: Engine, relation: str, answers: Field, task: str) -> None:
    """As in memory, a few whole numbers are classes, and other numbers are quantities."""
    if task == "auto" and answers.kind == "number" and answers.is_whole:
        columns.count_exactly(engine, relation, [answers], near=FEW_CLASSES)
        task = "classification" if answers.distinct <= FEW_CLASSES else task
    if task == "classification" and answers.is_ordered:
        answers.kind = "category"
    if answers.kind in ("date", "time") or (task == "regression" and answers.kind != "number"):
        raise DataError(
            f"The target {name_text(answers.name)} is a {answers.kind}, and regression needs "
            "numbers. Name another column with --target, or use --task classification."
        )


def _worth_using(engine: Engine, relation: str, inputs: list[Field], rows: int) -> list[Field]:
    """The inputs without those that are empty, or that only name the rows."""
    texts = [each for each in inputs if each.kind == "category" and not each.is_forced]
    columns.count_exactly(engine, relation, texts, near=rows)
    kept = []
    for each in inputs:
        if not each.present:
            note(f"{name_text(each.name)} has no values, so it is left out.")
        elif each in texts and each.distinct == each.present >= max(NAMING_ROWS, 0.9 * rows):
            note(f"{name_text(each.name)} is different in every row, so it is left out.")
        else:
            kept.append(each)
    return kept


def _rank(inputs: list[Field], ordered: Mapping[str, Sequence[Category]]) -> None:
    fields = {each.name: each for each in inputs}
    for name, order in ordered.items():
        require_input("ordered", name, list(fields))
        each = fields[name]
        values = ranked_values(name, each.kind, list(each.texts), order)
        # No cell is the empty text, so that serves for a value which no row has.
        each.texts, each.ranked = {value: each.texts.get(value, "") for value in values}, True


def _weighted(
    rows: CountedRows, masses: RowMasses, answers: Field, class_weight: Any
) -> CountedRows:
    """The same rows with their tallies laid out for weights, less any class of weight 0."""
    totals, classes, scale = rows.class_masses(), list(answers.texts), rows.scale
    given = {} if class_weight is None else factors_for(classes, totals, class_weight)
    factors, unit = exact_factors(classes or [0], given)
    total = sum(map(mul, totals, factors.tolist()))
    if not total:
        raise OptionError(NO_CLASS_COUNTS)
    least = masses.least * int(factors[factors != 0].min())
    weighting = Weighting.of(masses.unit * unit, least, total, is_regression=scale is not None)
    if scale:
        require_finite_squares(max(-answers.least, answers.greatest), total)
        scale = replace(scale, limbs=limbs_for(total << LIMB_BITS * scale.limbs))
    relation = rows.relation
    if dropped := ", ".join(map(str, np.flatnonzero(factors == 0))):
        relation = f"(SELECT * FROM {relation} WHERE y NOT IN ({dropped}))"
    return replace(rows, relation=relation, scale=scale, weighting=weighting, factors=factors)


def _scale(answers: Field) -> FixedPoint:
    """Engines sum 64-bit integers, so targets keep 61 bits below the largest one's first."""
    largest = max(-answers.least, answers.greatest)
    require_finite_squares(largest)
    exponent = max(math.frexp(largest)[1] - 61, -1074)
    return FixedPoint(math.floor(Fraction(answers.least) / Fraction(2) ** exponent), exponent, 2)


def _attribute(each: Field, index: int, root: Counts) -> Attribute:
    own = root.attribute == index
    values, rows = root.value[own], root.masses[own]
    present = values < np.inf
    nullable, values, rows = not present.all(), values[present], rows[present]
    if not each.is_ordered:
        listed = tuple(each.texts)
        default = listed[vote(np.bincount(values.astype(np.intp), rows))]
        return Attribute(
            each.name, each.kind, listed, nullable=nullable, default=default, ranked=each.ranked
        )
    return ordered_attribute(
        each.name, each.kind, nullable, values[middle_of(rows)] if len(rows) else None
    )


def _parted(
    rows: CountedRows, share: float, seed: int, mostly_repeats: bool
) -> tuple[CountedRows, CountedRows]:
    """Training and development rows, by a hash of each row's cells.

    A hash would keep all copies of a row on one side. Where most rows are copies, they are
    counted first, and each count is shared out.
    """
    cells = ", ".join([*(f"c{index}" for index in range(len(rows.inputs))), "y"]) + rows.mass_column
    relation = rows.relation
    if mostly_repeats:
        relation = f"(SELECT {cells}, count(*) AS w FROM {relation} GROUP BY {cells})"
    digest = rows.engine.dialect.row_hash.format(f"{cells}, {seed}")
    chance = f"({digest} & 1048575) / {double(1 << 20)}"
    held = f"CAST(floor(w * {double(share)} + {chance}) AS BIGINT)"
    training, held_out = (
        replace(
            rows,
            relation=f"(SELECT * FROM (SELECT {cells}, {part} AS w FROM {relation}) WHERE w > 0)",
        )
        for part in (f"w - {held}", held)
    )
    return training, held_out
