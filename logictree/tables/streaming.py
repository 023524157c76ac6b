"""Examples from files larger than memory, typed as `examples_of` types a whole table.

A first pass gathers a sample: the first rows, and each later row that brings a column a new cell.
The kinds are decided on that. A second pass reads each batch in those kinds, as `predict` does.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from logictree.model.columns import Column, Examples, OrderedColumn
from logictree.model.limits import MAX_CATEGORIES
from logictree.model.schema import Attribute
from logictree.runtime.errors import DataError
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.examples import examples_of
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.matching import matched_table
from logictree.tables.options import Options
from logictree.tables.raw import RawTable
from logictree.tables.sources.bulk import Bulk, bulk_columns
from logictree.tables.sources.readers import file_tables
from logictree.tables.weights import declared_weights

FIRST_ROWS = 100_000


def example_batches(
    paths: Sequence[str],
    target: str | None,
    task: str,
    options: Options,
    weights: str | None = None,
) -> Iterator[list[Column]]:
    """Each batch's inputs, any weights and then its target, less the rows that have no answer."""
    batches = _batches(paths, options)
    first = list(islice(batches, 2))
    reader = CellReader(options)
    if weights is None and (marked := declared_weights(first[0], options)):
        remedy = Phrase("Confirm it with {}.", Option("weights", marked))
        raise DataError(f"The file marks {marked} as its weights.", remedy)
    if len(first) == 1:
        examples = examples_of(reader, first[0], target, task, weights)
        reader.give_notes()
        yield _columns(examples, weights or "")
        return
    examples = examples_of(reader, _sample(chain(first, batches), options), target, task, weights)
    *inputs, goal = map(_attribute, _columns(examples, weights or ""))
    del first, examples
    reader.forget_counts()
    for batch in _batches(paths, options):
        answers = matched_table(reader, [goal], batch)
        if len(kept := np.flatnonzero(~answers[goal.name].blank)) < batch.rows:
            reader.unanswered[goal.name] += batch.rows - len(kept)
            batch, answers = batch.take(kept), answers.take(kept)
        if batch.rows:
            yield [*matched_table(reader, inputs, batch).values(), answers[goal.name]]
    reader.give_notes()


def _columns(examples: Examples, weights: str) -> list[Column]:
    found = examples.weights
    weighing = [] if found is None else [OrderedColumn(weights, "number", found.astype(float))]
    return [*examples.inputs.values(), *weighing, examples.target]


def _attribute(column: Column) -> Attribute:
    values = getattr(column, "values", ())
    return Attribute(column.name, column.kind, values, reading=column.reading)


def _batches(paths: Sequence[str], options: Options) -> Iterator[RawTable]:
    names = None
    for path in paths:
        for batch in file_tables(path, options, whole=False):
            if (names := names or batch.names) != batch.names:
                raise DataError(f"{path} has other columns than {paths[0]}, or another order.")
            yield replace(batch, place=_in_file(batch.place, path)) if len(paths) > 1 else batch


def _in_file(place: Callable[[int], str], path: str) -> Callable[[int], str]:
    return lambda row: f"{path}, {place(row)}"


def _sample(batches: Iterable[RawTable], options: Options) -> RawTable:
    """The first rows, and the first with each further cell of a column that may be categories."""
    frames: list[pl.DataFrame] = []
    places: list[tuple[Callable[[int], str], NDArray[np.intp]]] = []
    wanted = FIRST_ROWS
    for batch in batches:
        if not frames:
            first, seen = batch, {at: set[object]() for at in range(len(batch.names))}
        rows = np.union1d(np.arange(min(wanted, batch.rows)), _rows_with_new_cells(batch, seen))
        wanted = max(0, wanted - batch.rows)
        if len(rows) or not frames:
            assert batch.frame is not None
            frames.append(batch.frame()[rows])
            places.append((batch.place, rows))
    cells, conventions = Bulk(pl.concat(frames)), first.conventions
    decimal = options.decimal or conventions.get("decimal", conventions.get("usual_decimal"))

    def place(row: int) -> str:
        for own_place, rows in places:
            if row < len(rows):
                return own_place(int(rows[row]))
            row -= len(rows)
        raise IndexError(row)

    return replace(
        first,
        rows=cells.parsed.height,
        columns=lambda positions: bulk_columns([cells], positions, decimal, options.missing),
        place=place,
    ).declaring(first.declarations)


def _rows_with_new_cells(batch: RawTable, seen: dict[int, set[object]]) -> NDArray[np.intp]:
    """Adds to `seen`, and drops from it each column that has too many cells to be categories."""
    rows = [np.empty(0, dtype=np.intp)]
    for at, column in zip(list(seen), batch.columns(list(seen)), strict=True):
        codes, cells = column.encode()
        new = [code for code, cell in enumerate(cells) if cell not in seen[at]]
        if new := new[: MAX_CATEGORIES + 1]:
            seen[at].update(cells[code] for code in new)
            found, firsts = np.unique(codes, return_index=True)
            rows.append(firsts[np.isin(found, new)])
        if len(seen[at]) > 2 * MAX_CATEGORIES:  # Padding and letter case may merge some.
            del seen[at]
    return np.concatenate(rows)
