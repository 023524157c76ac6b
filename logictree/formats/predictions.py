"""A file's rows with a model's predictions beside them, as CSV."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from logictree.logic.trees.numbering import leaf_numbers
from logictree.model.points import count_rows, note_defaults
from logictree.model.prediction import Answers, answer_rows, tested_attributes
from logictree.model.probabilities import is_class_weighted, probability_name, row_probabilities
from logictree.model.schema import Attribute, unused_name
from logictree.model.tree import Model, Tree
from logictree.model.values import name_text, plain_text
from logictree.runtime.errors import LogicTreeError, counted
from logictree.runtime.files import PathLike
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.matching import matched_table
from logictree.tables.options import Options
from logictree.tables.output import csv_header, csv_rows
from logictree.tables.sources.readers import file_tables

if TYPE_CHECKING:
    from logictree.audit.explain.reasons import Reasons


@dataclass
class PredictedFile:
    """Pieces of CSV, made in bounded memory as they are iterated.

    Several models, the outputs of one source, each get a column under their target's name. A row
    with no answer has empty cells there, and `faults` then says why.
    """

    models: Sequence[Model]
    path: PathLike
    options: Options
    unknown: str = "default"
    proba: bool = False
    rule_number: bool = False
    reasons: "Reasons | None" = None
    _first_faults: dict[str, LogicTreeError] = field(default_factory=dict)
    _unanswered: Counter[str] = field(default_factory=Counter)

    def __iter__(self) -> Iterator[bytes]:
        reader = CellReader(self.options)
        defaulted: dict[Attribute, int] = {}
        for batch, raw in enumerate(file_tables(self.path, self.options, whole=False)):
            columns: dict[str, pl.Series] = {}
            for model in self.models:
                table = matched_table(reader, tested_attributes(model), raw)
                answers = answer_rows(model, table, use_defaults=self.unknown != "error")
                self._record_faults(answers)
                if model is self.models[0]:
                    count_rows(answers.read.defaulted, defaulted)
                for name, column in self._columns(answers):
                    blanked = column.scatter(np.flatnonzero(answers.unanswered), None)
                    columns[unused_name(name, [*raw.names, *columns])] = blanked
            if batch == 0:
                yield csv_header([*raw.names, *columns])
            assert raw.frame is not None
            yield csv_rows([*raw.frame().get_columns(), *columns.values()])
        reader.give_notes()
        note_defaults(defaulted)

    def faults(self) -> list[LogicTreeError]:
        """For each cause of rows with no answer so far, their number and the first of them."""
        return [
            fault.prefixed(f"No answer for {counted(self._unanswered[cause], 'row')}. ")
            for cause, fault in self._first_faults.items()
        ]

    def _record_faults(self, answers: Answers) -> None:
        for attribute, fault in answers.faults().items():
            if self.unknown == "error":
                raise fault
            target = answers.model.schema.target
            rows = answers.gaps if attribute is None else answers.read.refused[attribute]
            if self.models[1:]:
                fault = fault.prefixed(f"For {name_text(target.name)}: ")
            cause = f"{target}\n{attribute}"
            self._first_faults.setdefault(cause, fault)
            self._unanswered[cause] += int(rows.sum())

    def _columns(self, answers: Answers) -> Iterator[tuple[str, pl.Series]]:
        schema, outcomes = answers.model.schema, np.nan_to_num(answers.outcomes)
        name = schema.target.name if self.models[1:] else "prediction"
        if schema.is_regression:
            yield name, pl.Series(outcomes)
        else:
            classes = pl.Series([plain_text(value) for value in schema.classes])
            yield name, classes.gather(outcomes.astype(int))
        if self.proba:
            shares, is_weighted = row_probabilities(answers), is_class_weighted(answers.model)
            for value, column in zip(schema.classes, shares.T, strict=True):
                yield probability_name(value, is_weighted), pl.Series(column)
        if self.rule_number:
            yield "rule", pl.Series(_rule_numbers(answers))
        if self.reasons:
            yield "reason", pl.Series(self.reasons.texts(answers), dtype=pl.String)


def _rule_numbers(answers: Answers) -> NDArray[np.int32]:
    if not isinstance(answers.model, Tree):
        return answers.chosen + 1
    return leaf_numbers(answers.model)[answers.chosen]
