"""The one table of file formats. A new format is a line here, with its reader or its writer."""

import inspect
import os
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple, TypeAlias

from logictree.model.tree import Model
from logictree.runtime.errors import OptionError
from logictree.runtime.files import PathLike

Use: TypeAlias = Literal["load", "save", "export", "draw", "plot", "report", "table"]


class Format(NamedTuple):
    """A kind of file. Its functions are named, so that each is imported only when it is used."""

    name: str
    """What `export --to` and the renderer call it."""
    uses: tuple[Use, ...] = ()
    reader: str = ""
    """`module:function` in this package, from a file's bytes and its name to a model.

    Where a file can have several outputs, it takes options of `load` and gives a list of models.
    """
    writer: str = ""
    """`module:function`, from a model and any options to text, bytes or pieces of text."""
    joint_writer: str = ""
    """The same from several models, where one file can hold all of a table's outputs."""

    def read(self, content: bytes, source: str, **options: Any) -> list[Model]:
        found = resolve_name(f"logictree.{self.reader}")(content, source, **options)
        return found if isinstance(found, list) else [found]

    def reads_with(self, option: str) -> bool:
        reader = resolve_name(f"logictree.{self.reader or _BY_CONTENT}")
        return option in inspect.signature(reader).parameters

    def writes_with(self, option: str) -> bool:
        return option in inspect.signature(self.write).parameters

    @property
    def write_jointly(self) -> Any:
        return resolve_name(f"logictree.{self.joint_writer}")

    @property
    def write(self) -> Any:
        return resolve_name(f"logictree.{self.writer}")


_BY_CONTENT = "api.storage:read_by_content"
_SHEET = "api.decisions:read_sheet"


def _decision_table(name: str, reader: str, writer: str, *uses: Use) -> Format:
    writer = f"formats.decision_tables.{writer}"
    return Format(name, ("load", "save", "export", *uses), reader, writer, writer)


FORMATS: dict[str, Format] = {
    ".json": Format(
        "json",
        ("load", "save", "report"),
        "api.storage:read_json",
        "formats.json.writer:model_json",
    ),
    ".rules": Format("rules", ("load", "save"), _BY_CONTENT, "api.storage:rule_text"),
    ".pmml": Format("pmml", ("load",), "formats.pmml:read_pmml"),
    ".txt": Format("text", ("report",), _BY_CONTENT),
    ".xml": Format("xml", (), _BY_CONTENT),
    "": Format("text", (), _BY_CONTENT),
    ".sql": Format(
        "sql",
        ("load", "export"),
        "api.decisions:read_sql",
        "api.exports:to_sql",
        "api.exports:joint_sql",
    ),
    ".py": Format("python", ("export",), writer="api.exports:to_python"),
    ".mmd": Format("mermaid", ("export",), writer="api.exports:to_mermaid"),
    ".svg": Format("svg", ("draw", "plot")),
    ".png": Format("png", ("draw", "plot")),
    ".pdf": Format("pdf", ("draw", "plot")),
    ".dot": Format("dot", ("draw",)),
    ".html": Format("html", ("draw",)),
    ".csv": _decision_table("csv", _SHEET, "sheet_writer:csv_file", "table"),
    ".tsv": Format("tsv", ("table",), _SHEET),
    ".xlsx": _decision_table("xlsx", _SHEET, "workbook:workbook_file", "table"),
    ".md": _decision_table("markdown", _SHEET, "sheet_writer:markdown_file"),
    ".dmn": _decision_table("dmn", "api.decisions:read_dmn", "dmn_writer:dmn_file"),
}


def suffixes_for(*uses: Use) -> list[str]:
    """The suffixes with any of these uses.

    >>> suffixes_for("report", "plot")
    ['.json', '.txt', '.svg', '.png', '.pdf']
    """
    return [suffix for suffix, each in FORMATS.items() if set(uses) & set(each.uses)]


def format_of(path: PathLike) -> Format:
    """The format that a file's suffix names, or else one with no uses."""
    return FORMATS.get(Path(path).suffix.lower(), Format(""))


def output_format(path: PathLike, use: Literal["save", "draw", "plot"]) -> Format:
    """The format in which to write a file, or an error that lists the suffixes for this use."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"Expected the path of a file to write, not {type(path).__name__}.")
    found = format_of(path)
    if use not in found.uses:
        raise OptionError(
            f"Cannot {'save' if use == 'save' else 'draw'} {os.fspath(path)}: its suffix must be "
            f"one of {' '.join(suffixes_for(use))}."
            + " For a picture, use draw." * (use == "save")
            + " For a model file, use save." * ("save" in found.uses)
        )
    return found


def either(words: list[str]) -> str:
    """
    >>> either([".json", ".rules", ".pmml"])
    '.json, .rules or .pmml'
    """
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
