"""Checks of a command's files before any work, such as for an -o that would lose an input."""

import os
import stat
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from logictree.api.suffixes import format_of, suffixes_for
from logictree.runtime.errors import OptionError
from logictree.runtime.files import require_writable

TREES, PICTURES = suffixes_for("save", "draw"), suffixes_for("draw")
REPORTS = suffixes_for("report")

# Text under one of these names would mislead whatever opens it.
_UNWRITTEN = ".xlsm .xlsb .xls .ods .parquet .pq .jpg .jpeg .docx .gz .zip"
_ADVICE = {
    "draw": "For a picture of a model, use logictree draw.",
    "export": "For SQL, Python, Mermaid or a decision table, use logictree export.",
    "rules": "For rules, use logictree rules.",
}


def require_outputs(
    paths: Iterable[Path] | None, suffixes: Collection[str], inputs: Iterable[str | None]
) -> None:
    """For files whose suffix chooses what they hold."""
    _require_one_standard_input(inputs)
    for path in paths or ():
        if path.suffix.lower() not in suffixes:
            raise _suffix_error(path, suffixes, f"its suffix must be one of {' '.join(suffixes)}")
        _require_place(path, inputs)


def require_output(
    path: Path | None, what: str, suffixes: Collection[str], inputs: Iterable[str | None]
) -> None:
    """For a result that may go to standard output, or to any name but that of another format."""
    _require_one_standard_input(inputs)
    if path is None or str(path) == "-":
        return
    suffix, found = path.suffix.lower(), format_of(path)
    is_taken = suffix in _UNWRITTEN.split() or (
        found.uses and found.name not in ("text", "markdown")
    )
    if is_taken and suffix not in suffixes:
        raise _suffix_error(path, suffixes, f"{what}, so use {' or '.join(suffixes)}")
    _require_place(path, inputs)


def require_report(path: Path | None, inputs: Iterable[str | None]) -> None:
    require_output(path, "this report is text or JSON", sorted(REPORTS, reverse=True), inputs)


def _require_one_standard_input(inputs: Iterable[str | None]) -> None:
    if list(inputs).count("-") > 1:
        raise OptionError("Standard input can hold only one model or table, not both.")


def _suffix_error(path: Path, suffixes: Collection[str], cause: str) -> OptionError:
    found, is_export = format_of(path), set(suffixes) <= set(suffixes_for("export"))
    keys = [] if is_export else [found.name, *found.uses]
    advice = next((_ADVICE[key] for key in keys if key in _ADVICE), "")
    return OptionError(f"Cannot save {path}: {cause}. {advice}".rstrip())


def _require_place(path: Path, inputs: Iterable[str | None]) -> None:
    if not os.path.isdir(path.parent):
        raise OptionError(f"Cannot save {path}: there is no folder {path.parent}.")
    if any(_is_same_file(path, name) for name in inputs if name):
        raise OptionError(
            f"Cannot save {path}: this command reads that file, and would replace it. "
            "Give -o another name."
        )
    require_writable(path)


def _is_same_file(path: Path, name: str) -> bool:
    try:
        read = os.stat(sys.stdin.fileno() if name == "-" else name)
        return stat.S_ISREG(read.st_mode) and os.path.samestat(read, path.stat())
    except (OSError, ValueError):
        return False
