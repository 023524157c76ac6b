"""A raw table as examples to learn from: its target, its task and the columns worth using."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, Column, Examples, Table
from logictree.model.reading import Reading
from logictree.model.spellings import split_names
from logictree.model.values import name_text
from logictree.runtime.errors import DataError, OptionError, counted, note
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.inputs import input_column
from logictree.tables.kinds.cells import CellReader
from logictree.tables.layout.condition_cells import note_decision_table
from logictree.tables.options import Options
from logictree.tables.raw import RawColumn, RawTable
from logictree.tables.targets import target_column
from logictree.tables.weights import Weights, declared_weights, weighted_rows

TASKS = ("auto", "classification", "regression")
_SHOWN_NAMES = 4
_NAME_SEPARATOR = Phrase("If its lines hold several cells, pass {}.", Option("separator"))


def examples_of(
    reader: CellReader, table: RawTable, target: str | None, task: str, weights: Weights = None
) -> Examples:
    """The table's typed inputs, target and weights. The `reader` keeps the notes on cells."""
    if not table.rows or not table.names:
        raise DataError("The table has no rows to learn from.")
    _refuse_unsplit_lines(table)
    options = reader.options
    roles = _roles(table, options)
    if weights is None:
        weights = declared_weights(table, options)
    used = [at for at in range(len(table.names)) if roles.get(at) != "ignore"]
    if isinstance(weights, str):
        if target is not None and table.position(target) == table.position(weights):
            raise OptionError(f"{name_text(weights)} cannot be both the target and the weights.")
        used = [at for at in used if at != table.position(weights)]
    table, row_weights = weighted_rows(reader, table, weights)
    if not used:
        raise OptionError("Every column is ignored, so there is nothing to learn.")
    target_at = target_position(table, used) if target is None else table.position(target)
    if target_at not in used:
        raise OptionError(f"{name_text(table.names[target_at])} cannot be both target and ignored.")
    if not table.names[target_at]:
        raise DataError(f"Column {target_at + 1} would be the target, but it has no name.")
    for at in used:
        if table.names[at] and len(alike := table.positions(table.names[at])) > 1:
            raise table.repeated_name_error(alike)
    used.remove(target_at)
    used = [at for at in used if at in roles or _is_input(table, at)]
    note_decision_table(table, used)
    name, (raw,) = table.names[target_at], table.columns([target_at])
    answers = target_column(reader, table, name, raw, task, roles.get(target_at))
    table, answers, row_weights = answered_rows(reader, table, answers, row_weights)
    columns = []
    for at, raw in zip(used, table.columns(used), strict=True):
        if table.names[at]:
            columns.append(input_column(reader, table, table.names[at], raw, roles.get(at)))
        else:
            _leave_out_unnamed(reader, table, at, raw)
    layout = table.reading
    if not layout.header and target_at < len(table.names) - 1:
        layout = replace(layout, columns=len(table.names))
    inputs = [_recording(column, options, layout) for column in columns if column]
    answers = _recording(answers, options, layout)
    if not inputs:
        _note_no_inputs(table)
    return Examples(Table(inputs, table.rows, table.place), answers, row_weights)


def target_position(table: RawTable, used: list[int]) -> int:
    """The column that the file declares as its class, or else the last that it does not bar."""
    roles = {at: declared.role for at, declared in table.declarations.items()}
    marked = [at for at in used if roles.get(at) == "target"]
    if len(marked) > 1:
        names = ", ".join(name_text(table.names[at]) for at in marked)
        remedy = Phrase("Choose one with {}.", Option("target"))
        raise DataError(f"The file marks several classes: {names}.", remedy)
    return (marked or [at for at in used if roles.get(at, "input") == "input"] or used)[-1]


def _is_input(table: RawTable, at: int) -> bool:
    if at not in table.declarations or table.declarations[at].role == "input":
        return True
    note(
        f"The file marks {name_text(table.names[at])} as no input, so it is left out.",
        Phrase("Keep it with {} or {}.", Option("categorical"), Option("numeric")),
    )
    return False


def answered_rows(
    reader: CellReader, table: RawTable, answers: Column, weights: NDArray[Any] | None
) -> tuple[RawTable, Column, NDArray[Any] | None]:
    """The table, its target and its weights, without the rows that have no answer."""
    blank, name = answers.blank, name_text(answers.name)
    if blank.all():
        cause = (
            f"The target {name} is empty in every row" if table.rows else "The table has no rows"
        )
        raise DataError(f"{cause}.")
    if not blank.any():
        return table, answers, weights
    reader.unanswered[answers.name] += int(blank.sum())
    kept = np.flatnonzero(~blank)
    answers = Table([answers], table.rows).take(kept)[answers.name]
    return table.take(kept), answers, None if weights is None else weights[kept]


def _roles(table: RawTable, options: Options) -> dict[int, str]:
    """Which option, if any, names the column at each position."""
    roles: dict[int, str] = {}
    for role in ("categorical", "numeric", "ignore"):
        names = split_names(getattr(options, role), table.positions)
        for at in (at for name in names for at in table.positions(name) or [table.position(name)]):
            if roles.setdefault(at, role) != role:
                name, both = name_text(table.names[at]), map(Option, (roles[at], role))
                raise OptionError(Phrase("{} is named by both {} and {}.", name, *both))
    return roles


def _recording(column: Column, options: Options, layout: Reading) -> Column:
    """The column with the options that bear on it, for the model to keep."""
    has_text = isinstance(column, CategoryColumn) and str in map(type, column.values)
    reading = replace(
        layout,
        percent=column.reading.percent,
        unit=column.reading.unit,
        missing=options.missing,
        decimal=(column.kind == "number" and options.decimal) or "",
        date_order=(column.kind == "date" and options.date_order) or "",
        booleans=column.reading.booleans,
        keep_case=has_text and options.keep_case,
    )
    if reading.percent == "fraction" and not options.percent:
        note(f"{name_text(column.name)}: percentages are read as fractions, so 15% is 0.15.")
    return replace(column, reading=reading)


def _note_no_inputs(table: RawTable) -> None:
    if len(table.names) > 1:
        note("No column but the target is left to learn from, so the tree is a single leaf.")
    else:
        note(
            "The table has only one column, the target, so the tree is a single leaf.",
            "" if table.typed else _NAME_SEPARATOR,
        )


def _refuse_unsplit_lines(table: RawTable) -> None:
    """Refuse a lone column whose name and cells all have spaces, as whole lines would."""
    if len(table.names) == 1 and not table.typed and " " in table.names[0]:
        cells = table.columns([0])[0].encode()[1]
        if all(" " in str(cell).strip() for cell in cells):
            raise DataError(
                "The table has only one column, but its lines look like several cells.",
                Phrase(
                    "Name what sets them apart, as in {}, and quote any cell that holds it.",
                    Option("separator", "space"),
                ),
            )


def _leave_out_unnamed(reader: CellReader, table: RawTable, at: int, raw: RawColumn) -> None:
    if not reader.distinct("", raw, table).cells:
        return
    if any(table.names[:at]):
        raise DataError(
            f"Column {at + 1} has cells but no name in the header.",
            Phrase(
                "Name it, leave it out with {} or, if the header is further down, pass the lines "
                "above to {}.",
                Option("ignore", ""),
                Option("skip_lines"),
            ),
        )
    note(f"Column {at + 1} has no name, like the row labels of a dataframe, so it is left out.")


def column_summary(examples: Examples) -> str:
    """One line on the kinds and the task that were decided. Small groups of columns are named."""
    kinds = Counter(column.kind for column in examples.inputs.values())
    groups = []
    for kind, count in kinds.most_common():
        names = [name_text(name) for name, each in examples.inputs.items() if each.kind == kind]
        listed = f" ({', '.join(names)})" if count <= _SHOWN_NAMES else ""
        groups.append(counted(count, kind, "categories" if kind == "category" else "") + listed)
    target = examples.target
    task = f"regression of {name_text(target.name)}"
    if isinstance(target, CategoryColumn):
        classes = counted(len(target.values), "class", "classes")
        task = f"classification of {name_text(target.name)} into {classes}"
    rows = counted(examples.rows, "row" if examples.weights is None else "weighted row")
    return f"{rows}; {', '.join(groups) or 'no inputs'}; {task}."
