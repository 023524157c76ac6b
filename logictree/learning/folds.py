"""Dealing rows into folds, in a way that does not depend on the order that they came in."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, Examples, Table
from logictree.runtime.errors import OptionError, counted


def canonical_order(examples: Examples) -> NDArray[np.intp]:
    """The rows' indices, sorted by a hash of their cells, so the table's order does not matter."""
    digest = np.zeros(examples.rows, dtype=np.uint64)
    for column in (examples.target, *examples.inputs.values()):
        # Adding zero joins -0.0 with 0.0, and every NaN becomes one pattern of bits.
        digest ^= np.where(column.blank, np.inf, column.cells + 0.0).view(np.uint64)
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's mixing steps
            digest ^= digest >> np.uint64(31)
            digest *= np.uint64(multiplier)
    if examples.weights is None:
        return np.argsort(digest)
    # Weights only break ties, so that scaling them deals the same folds.
    return np.lexsort((examples.weights.astype(np.float64), digest))


def _stratified_order(examples: Examples, seed: int) -> NDArray[np.intp]:
    """The rows' indices, sorted by target, and shuffled among rows with the same one."""
    shuffled = np.random.default_rng(seed).permutation(canonical_order(examples))
    return shuffled[np.argsort(examples.target.cells[shuffled], kind="stable")]


def deal_folds(examples: Examples, folds: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold. Every fold gets its share of each class, or of each range of numbers."""
    fold_of = np.empty(examples.rows, dtype=np.intp)
    fold_of[_stratified_order(examples, seed)] = np.arange(examples.rows) % folds
    return fold_of


def with_seen_values(examples: Examples) -> Examples:
    """The examples with categories that list only the values that these rows have."""
    columns = dict(examples.inputs)
    for name, column in examples.inputs.items():
        if isinstance(column, CategoryColumn) and column.kind == "category" and not column.ranked:
            seen = np.unique(column.cells[~column.blank])
            codes = np.full(len(column.values) + 1, -1, dtype=np.int32)
            codes[seen] = np.arange(len(seen))
            values = tuple(column.values[at] for at in seen)
            columns[name] = replace(column, cells=codes[column.cells], values=values)
    return replace(examples, inputs=Table(columns.values(), examples.rows, examples.inputs.place))


def hold_out(examples: Examples, fraction: float, seed: int) -> tuple[Examples, Examples]:
    """The rows that are kept, and a stratified fraction that is held out."""
    count = round(fraction * examples.rows) if 0 < fraction < 1 else 0
    if not 0 < count < examples.rows:
        raise OptionError(
            f"Cannot hold out {fraction} of {counted(examples.rows, 'row')}: give a fraction "
            "between 0 and 1 that leaves at least one row on each side."
        )
    order = _stratified_order(examples, seed)
    held = np.zeros(examples.rows, dtype=np.bool_)
    held[(2 * np.arange(count) + 1) * examples.rows // (2 * count)] = True
    return examples.take(order[~held]), examples.take(order[held])
