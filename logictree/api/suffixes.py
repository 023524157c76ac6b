"""The one table of file formats. A new format is a line here, with its reader or its writer."""

import os
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple, TypeAlias

from logictree.api.files import PathLike
from logictree.model.errors import OptionError
from logictree.model.tree import Model

Use: TypeAlias = Literal["load", "save", "export", "draw", "plot", "report", "table"]


class Format(NamedTuple):
    """A kind of file. Its functions are named, so that each is imported only when it is used."""

    name: str
    """What `export --to` and the renderer call it."""
    uses: tuple[Use, ...] = ()
    reader: str = ""
    """`module:function` in this package, from a file's bytes and its name to a model."""
    writer: str = ""
    """`module:function`, from a model and any options to text, bytes or pieces of text."""

    def read(self, content: bytes, source: str, **options: Any) -> Model:
        model: Model = resolve_name(f"logictree.{self.reader}")(content, source, **options)
        return model

    @property
    def write(self) -> Any:
        return resolve_name(f"logictree.{self.writer}")


_BY_CONTENT = "api.storage:read_by_content"

FORMATS: dict[str, Format] = {
    ".json": Format(
        "json",
        ("load", "save", "report"),
        "api.storage:read_json",
        "formats.json_writer:model_json",
    ),
    ".rules": Format("rules", ("load", "save"), _BY_CONTENT, "api.storage:rule_text"),
    ".pmml": Format("pmml", ("load",), "formats.pmml:read_pmml"),
    ".txt": Format("text", ("report",), _BY_CONTENT),
    ".xml": Format("xml", (), _BY_CONTENT),
    "": Format("text", (), _BY_CONTENT),
    ".sql": Format("sql", ("export",), writer="api.exports:to_sql"),
    ".py": Format("python", ("export",), writer="api.exports:to_python"),
    ".mmd": Format("mermaid", ("export",), writer="api.exports:to_mermaid"),
    ".svg": Format("svg", ("draw", "plot")),
    ".png": Format("png", ("draw", "plot")),
    ".pdf": Format("pdf", ("draw", "plot")),
    ".dot": Format("dot", ("draw",)),
    ".html": Format("html", ("draw",)),
    ".csv": Format("csv", ("table",)),
    ".tsv": Format("tsv", ("table",)),
    ".xlsx": Format("xlsx", ("table",)),
}


def suffixes_for(*uses: Use) -> list[str]:
    """The suffixes with any of these uses.

    >>> suffixes_for("save", "plot")
    ['.json', '.rules', '.svg', '.png', '.pdf']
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
