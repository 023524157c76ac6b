"""Refusing an -o that cannot be saved or would lose a file, before any work is done for it."""

import os
import stat
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from logictree.model.errors import OptionError

MODELS = (".json", ".rules")
PLOTS = (".svg", ".png", ".pdf")
PICTURES = (*PLOTS, ".dot", ".html")
REPORTS = (".txt", ".json")
CODE = {".sql": "sql", ".py": "python", ".mmd": "mermaid"}

_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".pq")
_FORMATS = (*MODELS, *PICTURES, *CODE, *_TABLES, ".pmml", ".jpg", ".jpeg", ".docx", ".gz", ".zip")
_WRITTEN_BY = dict.fromkeys(PICTURES, "For a picture of a model, use logictree draw.")
_WRITTEN_BY |= dict.fromkeys(CODE, "For SQL, Python or Mermaid, use logictree export.")
_WRITTEN_BY[".rules"] = "For rules, use logictree rules."


def require_outputs(
    paths: Iterable[Path] | None, suffixes: Collection[str], inputs: Iterable[str | None]
) -> None:
    """For files whose suffix chooses what they hold."""
    for path in paths or ():
        if path.suffix.lower() not in suffixes:
            raise _suffix_error(path, suffixes, f"its suffix must be one of {' '.join(suffixes)}")
        _require_place(path, inputs)


def require_output(
    path: Path | None, what: str, suffixes: Collection[str], inputs: Iterable[str | None]
) -> None:
    """For a result that may go to standard output, or to any name but that of another format."""
    if path is None or str(path) == "-":
        return
    if path.suffix.lower() in _FORMATS and path.suffix.lower() not in suffixes:
        raise _suffix_error(path, suffixes, f"{what}, so use {' or '.join(suffixes)}")
    _require_place(path, inputs)


def require_report(path: Path | None, inputs: Iterable[str | None]) -> None:
    require_output(path, "this report is text or JSON", REPORTS, inputs)


def _suffix_error(path: Path, suffixes: Collection[str], cause: str) -> OptionError:
    is_export = any(suffix in CODE for suffix in suffixes)
    advice = "" if is_export else _WRITTEN_BY.get(path.suffix.lower(), "")
    return OptionError(f"Cannot save {path}: {cause}. {advice}".rstrip())


def _require_place(path: Path, inputs: Iterable[str | None]) -> None:
    if not path.parent.is_dir():
        raise OptionError(f"Cannot save {path}: there is no folder {path.parent}.")
    if any(_is_same_file(path, name) for name in inputs if name):
        raise OptionError(
            f"Cannot save {path}: this command reads that file, and would replace it. "
            "Give -o another name."
        )


def _is_same_file(path: Path, name: str) -> bool:
    try:
        read = os.stat(sys.stdin.fileno() if name == "-" else name)
        return stat.S_ISREG(read.st_mode) and os.path.samestat(read, path.stat())
    except (OSError, ValueError):
        return False
