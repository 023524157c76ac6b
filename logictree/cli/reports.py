"""Writing the reports of the commands that audit a model, and their exit codes."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from logictree.cli.common import emit, emit_json
from logictree.cli.help import Heading, option

if TYPE_CHECKING:
    from logictree.model.results import Result

FINDING, BAD_INPUT = 1, 2
TimeLimit = Annotated[float, option("SECONDS", "Give up after this long.", Heading.LIMITS)]


def write_report(report: "Result", as_json: bool, output: Path | None) -> None:
    write_each({"": report}, as_json, output)


def write_each(reports: Mapping[str, "Result"], as_json: bool, output: Path | None) -> None:
    """One report as it is, or several under their outputs' names."""
    if wants_json(as_json, output):
        emit_json(each_dict(reports), output)
    else:
        emit(each_text(reports), output)


def wants_json(as_json: bool, output: Path | None) -> bool:
    return as_json or (output is not None and output.suffix.lower() == ".json")


def each_dict(reports: Mapping[str, "Result"]) -> dict[str, Any]:
    by_name = {name: report.to_dict() for name, report in reports.items()}
    return by_name if len(by_name) > 1 else by_name.popitem()[1]


def each_text(reports: Mapping[str, "Result"]) -> str:
    """Equal texts appear once."""
    names: dict[str, list[str]] = {}
    for name, report in reports.items():
        names.setdefault(str(report), []).append(name)
    headed = (f"For {', '.join(each)}:\n{text}" for text, each in names.items())
    return "\n\n".join(headed if len(reports) > 1 else names)
