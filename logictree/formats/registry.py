"""The one table of file formats, by which `load`, `save`, `export` and the checks of `-o` go.

A new format is a line of `FORMATS`, and a function that imports its reader or its writer. Their
parameters are the options that the format takes. A writer with `figures` is given each rule's
statistics. The docstrings of `load` and `save` list the formats for users.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from logictree.formats.boosters import is_booster, read_booster
from logictree.model.tree import Model

Use: TypeAlias = Literal["load", "save", "export", "draw", "plot", "report", "table"]
"""What a suffix may name: a model to `load`; one that `parse` or `learn` can `save`; an `export`;
a picture to `draw`; a `plot`; a `report`; or a `table` of rows."""

Reader: TypeAlias = Callable[..., Model | Sequence[Model]]
"""From a file's bytes, its name and any options of `load`, to a model or to one for each output."""
Writer: TypeAlias = Callable[..., str | bytes | Iterable[str]]
"""From a model, or from `*models` if one file can hold several, and any options, to content."""


class Format(NamedTuple):
    """A kind of file. Its reader and its writer are each imported when first asked for."""

    name: str
    uses: tuple[Use, ...] = ()
    reader: Callable[[], Reader] | None = None
    writer: Callable[[], Writer] | None = None

    def read(self, content: bytes, source: str, **options: Any) -> list[Model]:
        """A model for each output that the file holds."""
        if is_booster(content):  # People give these files any suffix.
            return [read_booster(content, source)]
        found = (self.reader or _any_text)()(content, source, **options)
        return list(found) if isinstance(found, Sequence) else [found]

    @property
    def write(self) -> Writer:
        assert self.writer is not None
        return self.writer()

    def reads_with(self, option: str) -> bool:
        return option in inspect.signature((self.reader or _any_text)()).parameters

    def writes_with(self, option: str) -> bool:
        return self.writer is not None and option in inspect.signature(self.write).parameters

    @property
    def holds_several(self) -> bool:
        """Whether one file can hold a model for each of several outputs."""
        return self.writes_with("models")


def read_any_text(content: bytes, source: str) -> list[Model]:
    """The model in PMML, JSON or rules, told apart by how they start."""
    start = content[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start[:1] == b"<" and (start[1:2].isalpha() or start[1:2] in b"?!"):
        return FORMATS[".pmml"].read(content, source)
    if start[:1] == b"{":
        return FORMATS[".json"].read(content, source)
    from logictree.formats.rule_text import read_rules

    return [read_rules(content, source)]


def _any_text() -> Reader:
    return read_any_text


def _json_reader() -> Reader:
    from logictree.formats.json.reader import read_json

    return read_json


def _json_writer() -> Writer:
    from logictree.formats.json.writer import model_json

    return model_json


def _rules_writer() -> Writer:
    from logictree.formats.rule_text import rule_text

    return rule_text


def _pmml_reader() -> Reader:
    from logictree.formats.pmml import read_pmml

    return read_pmml


def _sql_reader() -> Reader:
    from logictree.formats.sql.reader import read_sql

    return read_sql


def _sql_writer() -> Writer:
    from logictree.formats.sql.writer import sql_text

    return sql_text


def _python_reader() -> Reader:
    from logictree.formats.python.function import read_function

    return read_function


def _python_writer() -> Writer:
    from logictree.formats.python.module import python_module

    return python_module


def _mermaid_reader() -> Reader:
    from logictree.formats.mermaid.reader import read_flowchart

    return read_flowchart


def _mermaid_writer() -> Writer:
    from logictree.formats.mermaid.writer import mermaid_chart

    return mermaid_chart


def _sheet_reader() -> Reader:
    from logictree.formats.decision_tables.reader import read_sheet

    return read_sheet


def _csv_writer() -> Writer:
    from logictree.formats.decision_tables.sheet_writer import csv_file

    return csv_file


def _markdown_writer() -> Writer:
    from logictree.formats.decision_tables.sheet_writer import markdown_file

    return markdown_file


def _workbook_writer() -> Writer:
    from logictree.formats.decision_tables.workbook import workbook_file

    return workbook_file


def _dmn_reader() -> Reader:
    from logictree.formats.decision_tables.reader import read_dmn

    return read_dmn


def _dmn_writer() -> Writer:
    from logictree.formats.decision_tables.dmn_writer import dmn_file

    return dmn_file


_DECISION_TABLE: tuple[Use, ...] = ("load", "save", "export")
FORMATS: dict[str, Format] = {
    ".json": Format("json", ("load", "save", "report"), _json_reader, _json_writer),
    ".rules": Format("rules", ("load", "save"), _any_text, _rules_writer),
    ".pmml": Format("pmml", ("load",), _pmml_reader),
    ".txt": Format("text", ("report",), _any_text),
    ".xml": Format("xml", (), _any_text),
    "": Format("text", (), _any_text),
    ".sql": Format("sql", ("load", "export"), _sql_reader, _sql_writer),
    ".py": Format("python", ("load", "export"), _python_reader, _python_writer),
    ".mmd": Format("mermaid", ("load", "export"), _mermaid_reader, _mermaid_writer),
    ".mermaid": Format("mermaid", (), _mermaid_reader),
    ".svg": Format("svg", ("draw", "plot")),
    ".png": Format("png", ("draw", "plot")),
    ".pdf": Format("pdf", ("draw", "plot")),
    ".dot": Format("dot", ("draw",)),
    ".html": Format("html", ("draw",)),
    ".csv": Format("csv", (*_DECISION_TABLE, "table"), _sheet_reader, _csv_writer),
    ".tsv": Format("tsv", ("table",), _sheet_reader),
    ".xlsx": Format("xlsx", (*_DECISION_TABLE, "table"), _sheet_reader, _workbook_writer),
    ".xlsm": Format("xlsm", (), _sheet_reader),
    ".xls": Format("xls", ("load",), _sheet_reader),
    ".ods": Format("ods", ("load",), _sheet_reader),
    ".md": Format("markdown", _DECISION_TABLE, _sheet_reader, _markdown_writer),
    ".dmn": Format("dmn", _DECISION_TABLE, _dmn_reader, _dmn_writer),
}


def suffixes_for(*uses: Use) -> list[str]:
    """The suffixes with any of these uses.

    >>> suffixes_for("report", "plot")
    ['.json', '.txt', '.svg', '.png', '.pdf']
    """
    return [suffix for suffix, each in FORMATS.items() if set(uses) & set(each.uses)]


def format_of(path: str | os.PathLike[str]) -> Format:
    """The format that a file's suffix names, or else one with no uses."""
    return FORMATS.get(Path(path).suffix.lower(), Format(""))
