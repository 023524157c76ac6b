"""A raw table as examples to learn from: its target, its task and the columns worth using."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logictree.model.columns import CategoryColumn, Column, Examples, OrderedColumn, Table
from logictree.model.errors import DataError, LimitError, OptionError, counted, note
from logictree.model.limits import (
    FEW_CLASSES,
    MAX_CATEGORIES,
    MAX_CLASSES,
    MAX_INTEGER,
    NAMING_ROWS,
)
from logictree.model.values import name_text
from logictree.tables.cells import CellReader
from logictree.tables.inference import (
    categories,
    conversion_hint,
    inferred_column,
    looks_like_text,
    numeric_column,
)
from logictree.tables.memory import encode_numbers
from logictree.tables.options import Options
from logictree.tables.raw import Codes, RawColumn, RawTable

TASKS = ("auto", "classification", "regression")
_GLANCE_ROWS = 1_000
_SHOWN_NAMES = 4
_ID_NAME = re.compile(r"(?:^|[\W_])(?i:id)$|[a-z]I[Dd]$|^(?i:id)[\W_]|^Unnamed: 0$")


def examples_of(table: RawTable, target: str | None, task: str, options: Options) -> Examples:
    if not table.rows or not table.names:
        raise DataError("The table has no rows to learn from.")
    reader = CellReader(options)
    roles = _roles(table, options)
    used = [at for at in range(len(table.names)) if roles.get(at) != "ignore"]
    if not used:
        raise OptionError("Every column is ignored, so there is nothing to learn.")
    target_at = used[-1] if target is None else table.position(target)
    if target_at not in used:
        raise OptionError(f"{name_text(table.names[target_at])} cannot be both target and ignored.")
    if not table.names[target_at]:
        raise DataError(f"Column {target_at + 1} would be the target, but it has no name.")
    for at in used:
        if table.names[at] and len(alike := table.positions(table.names[at])) > 1:
            raise table.repeated_name_error(alike)
    answers = _target(reader, table, target_at, _task(task, roles.get(target_at)))
    table, answers = answered_rows(table, answers)
    used.remove(target_at)
    columns = [
        _input(reader, table, at, raw, roles.get(at))
        for at, raw in zip(used, table.columns(used), strict=True)
    ]
    reader.give_notes()
    return Examples(Table(filter(None, columns), table.rows, table.place), answers)


def answered_rows(table: RawTable, answers: Column) -> tuple[RawTable, Column]:
    """The table and its target without the rows that have no answer."""
    blank, name = answers.blank, name_text(answers.name)
    if blank.all():
        cause = (
            f"The target {name} is empty in every row" if table.rows else "The table has no rows"
        )
        raise DataError(f"{cause}.")
    if not blank.any():
        return table, answers
    note(f"{counted(int(blank.sum()), 'row')} with no value for the target {name}, left out.")
    kept = np.flatnonzero(~blank)
    return table.take(kept), Table([answers], table.rows).take(kept)[answers.name]


def _roles(table: RawTable, options: Options) -> dict[int, str]:
    """Which option, if any, names the column at each position."""
    roles: dict[int, str] = {}
    for role in ("categorical", "numeric", "ignore"):
        for at in named_positions(table, getattr(options, role)):
            if roles.setdefault(at, role) != role:
                raise OptionError(
                    f"{name_text(table.names[at])} is named by both --{roles[at]} and --{role}."
                )
    return roles


def named_positions(table: RawTable, names: Sequence[str]) -> list[int]:
    """The columns that an option names. A word that is no name may be several, with commas."""
    names = [
        part for name in names for part in ([name] if table.positions(name) else name.split(","))
    ]
    return [at for name in names for at in table.positions(name) or [table.position(name)]]


def _task(task: str, role: str | None) -> str:
    implied = {"categorical": "classification", "numeric": "regression", None: task}[role]
    if task not in ("auto", implied):
        raise OptionError(f"The target cannot be --{role} when the task is {task}.")
    return implied


def _target(reader: CellReader, table: RawTable, at: int, task: str) -> Column:
    name, (raw,) = table.names[at], table.columns([at])
    if task == "regression":
        try:
            return numeric_column(reader, name, raw, table)
        except DataError as error:
            raise DataError(f"Regression needs a target of numbers. {error}") from None
    column: Column | None
    try:
        column = inferred_column(reader, name, raw, table)
    except DataError:
        if task == "auto":
            raise
        column = None
    if isinstance(column, OrderedColumn):
        if task == "auto" and column.kind == "date":
            raise DataError(
                f"The target {name_text(name)} holds dates. Name another column with --target, "
                "or take each date as a class with --task classification."
            )
        classes = _whole_classes(column, FEW_CLASSES if task == "auto" else table.rows)
        if classes is None and task == "auto":
            return column
        column = classes
    column = column or categories(reader, reader.distinct(name, raw, table))
    if len(column.values) > MAX_CLASSES:
        raise LimitError(
            f"The target {name_text(name)} has {len(column.values):,} classes; the limit is "
            f"{MAX_CLASSES:,}. Name another column with --target or, if it is a quantity, use "
            "--task regression."
        )
    return column


def _whole_classes(column: OrderedColumn, most: int) -> CategoryColumn | None:
    """The column as classes, if it holds at most so many distinct numbers and all are whole."""
    if column.kind == "date":
        return None
    for cells in (column.cells[:_GLANCE_ROWS], column.cells):
        codes, numbers = encode_numbers(cells)
        if len(numbers) > most or any(each % 1 or abs(each) >= MAX_INTEGER for each in numbers):
            return None
    return CategoryColumn(column.name, "category", codes, tuple(map(int, numbers)))


def _input(
    reader: CellReader, table: RawTable, at: int, raw: RawColumn, role: str | None
) -> Column | None:
    """The column as an input, or None if it is left out."""
    name = table.names[at]
    if not name:
        _leave_out_unnamed(reader, table, at, raw)
        return None
    if role is None and raw.plain is None:
        # A long column of names is dropped before its cells are read one by one.
        codes, cells = raw.encode()
        raw = replace(raw, encode=lambda: (codes, cells))
        is_long = len(cells) > MAX_CATEGORIES
        if table.typed and raw.kind != "category" and (hint := conversion_hint(cells)):
            kept = not _never_repeats(codes, len(cells))
            fate = "categories" if kept else "left out"
            note(f"{name_text(name)} is text, so it is {fate}. {hint}")
            if not kept:
                return None
        if is_long and _never_repeats(codes, len(cells)) and looks_like_text(cells, table):
            _note_names_rows(name)
            return None
    column: Column
    if role == "categorical":
        column = categories(reader, reader.distinct(name, raw, table))
    else:
        column = (numeric_column if role else inferred_column)(reader, name, raw, table)
    if _is_empty(column):
        note(f"{name_text(name)} has no values, so it is left out.")
        return None
    if isinstance(column, OrderedColumn):
        if role is None and _numbers_the_rows(column):
            note(
                f"{name_text(name)} looks like an ID, but is used as a number. Leave it out with "
                "--ignore, or confirm it with --numeric."
            )
        return column
    is_text = role is None and isinstance(column.values[-1], str)
    if is_text and _never_repeats(column.cells, len(column.values)):
        _note_names_rows(name)
        return None
    if len(column.values) > MAX_CATEGORIES:
        raise LimitError(
            f"{name_text(name)} has {len(column.values):,} categories; the limit is "
            f"{MAX_CATEGORIES:,}. Group its values, or leave it out with --ignore."
        )
    return column


def _leave_out_unnamed(reader: CellReader, table: RawTable, at: int, raw: RawColumn) -> None:
    if not reader.distinct("", raw, table).cells:
        return
    if any(table.names[:at]):
        raise DataError(
            f"Column {at + 1} has cells but no name in the header. Name it, leave it out with "
            '--ignore "" or, if the header is further down, pass the lines above to --skip-lines.'
        )
    note(f"Column {at + 1} has no name, like the row labels of a dataframe, so it is left out.")


def _is_empty(column: Column) -> bool:
    if isinstance(column, CategoryColumn):
        return not column.values
    return bool(np.isnan(column.cells[0]) and column.blank.all())


def _never_repeats(codes: Codes, distinct: int) -> bool:
    """Whether no cell repeats, in a column of enough rows where hardly any is blank."""
    return max(NAMING_ROWS, 0.9 * len(codes)) <= distinct == np.count_nonzero(codes >= 0)


def _numbers_the_rows(column: OrderedColumn) -> bool:
    """Amounts may all differ too, so the name must say that it is an ID."""
    if column.kind != "number" or not _ID_NAME.search(column.name):
        return False
    cells = column.cells[:_GLANCE_ROWS]
    return len(set(cells.tolist())) == len(cells) >= NAMING_ROWS and not (cells % 1).any()


def _note_names_rows(name: str) -> None:
    note(
        f"{name_text(name)} is different in every row, like a name or an ID, so it is left out. "
        "Keep it with --categorical."
    )


def column_summary(examples: Examples) -> str:
    """One line on the kinds and the task that were decided. Small groups of columns are named."""
    kinds = Counter(column.kind for column in examples.inputs.values())
    groups = []
    for kind, count in kinds.most_common():
        names = [name_text(name) for name, each in examples.inputs.items() if each.kind == kind]
        listed = f" ({', '.join(names)})" if count <= _SHOWN_NAMES else ""
        groups.append(counted(count, kind, "categories" * (kind == "category")) + listed)
    target = examples.target
    task = f"regression of {name_text(target.name)}"
    if isinstance(target, CategoryColumn):
        classes = counted(len(target.values), "class", "classes")
        task = f"classification of {name_text(target.name)} into {classes}"
    return f"{counted(examples.rows, 'row')}; {', '.join(groups) or 'no inputs'}; {task}."
