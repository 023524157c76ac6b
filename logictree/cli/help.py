"""The layout of `--help`: commands and options under headings, the usual ones first."""

import textwrap
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup

_TERM_WIDTH = 24


class Command(NamedTuple):
    """The module of this package that has a function of the command's name, and its summary."""

    module: str
    summary: str


COMMANDS = {
    "Learn, convert and draw": {
        "learn": Command("learn", "Learn a tree from a table."),
        "rules": Command("rules", "Export a tree as its shortest rules."),
        "parse": Command("rules", "Parse a formula or rules into a tree."),
        "draw": Command("draw", "Render to SVG, PNG, PDF or a page to explore."),
    },
    "Use a model": {
        "predict": Command("predict", "Predict each row of a table."),
        "export": Command("export", "Write SQL, Python, Mermaid, a decision table or DMN."),
        "explain": Command("reasoning", "Say why a row gets its outcome, and what would alter it."),
    },
    "Prove and test": {
        "check": Command("checking", "Find gaps, conflicts and dead rules."),
        "diff": Command("reasoning", "Show where two models disagree, or prove that they agree."),
        "verify": Command("reasoning", "Prove a claim, or show a row where it fails."),
        "cases": Command("cases", "Write test cases that pin a decision down."),
        "test": Command("cases", "Run test cases."),
    },
    "Measure and adjust": {
        "evaluate": Command("study", "Measure a model on labelled rows."),
        "curve": Command("study", "Plot error against training size or depth."),
        "tune": Command("study", "Choose when to stop growing."),
        "refit": Command("scoring", "Put a table's counts on a model."),
        "relabel": Command("scoring", "Label leaves by a cut-off on their probability."),
    },
    "Show the working": {
        "gains": Command("study", "Show each attribute's exact information gain."),
        "formula": Command("forms", "Write a model as its shortest DNF or CNF."),
        "truth-table": Command("forms", "List the outcome for every combination of values."),
    },
}


class Heading(StrEnum):
    """The groups of options, in the order shown. An option names its own in `rich_help_panel`."""

    USUAL = "Options"
    RULES = "Which rules"
    SQL = "SQL and Python"
    LOOK = "How the picture looks"
    ROWS = "Showing rows and probabilities"
    SHAPE = "The shape of the tree"
    PRUNING = "Size and pruning"
    GROWTH = "How splits are chosen"
    RISK = "Weights and risk scores"
    SEARCH = "Provably best trees"
    LARGE = "Large tables"
    LIMITS = "Limits"
    MODEL = "Reading the model"
    TABLE = "Reading the table"


def option(usage: str, meaning: str, under: Heading = Heading.USUAL) -> Any:
    """A `typer.Option` from its flags and its value's name, as in `-o --output FILE`.

    With no flag given, it takes that of its parameter's name.
    """
    flags = [word for word in usage.split() if word.startswith("-")]
    metavar = next((word for word in usage.split() if word not in flags), None)
    return typer.Option(*flags, metavar=metavar, help=meaning, rich_help_panel=under)


class GroupedCommands(TyperGroup):
    """Lists the commands from `COMMANDS`, and so without loading any."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["COMMAND", "[ARGUMENTS]", "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        width = max(len(name) for commands in COMMANDS.values() for name in commands)
        for heading, commands in COMMANDS.items():
            rows = [(name, command.summary) for name, command in commands.items()]
            _write_section(formatter, heading, rows, width)
        _write_section(formatter, "Options", map(_option_row, self.get_params(ctx)), width)


class GroupedOptions(TyperCommand):
    """Lists a command's arguments, then its options under their headings."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(each.metavar or "" for each in self._of_type("argument")), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = [(each.metavar, each.help) for each in self._of_type("argument")]
        _write_section(formatter, "Arguments", arguments)
        options = self._of_type("option")
        for heading in Heading:
            under = [each for each in options if _heading_of(each) == heading]
            _write_section(formatter, heading, map(_option_row, under))

    def _of_type(self, kind: str) -> list[Any]:
        return [each for each in self.params if each.param_type_name == kind]


def _heading_of(flag: Any) -> Heading:
    return flag.rich_help_panel or Heading.USUAL


def _option_row(flag: Any) -> tuple[str, str]:
    names = ", ".join([*sorted(flag.opts, key=len), *sorted(flag.secondary_opts, key=len)])
    if flag.is_flag:
        return names, flag.help
    default = f"{flag.default:g}" if isinstance(flag.default, float) else flag.default
    return f"{names} {flag.metavar}", flag.help + (
        "" if default is None else f" Default: {default}."
    )


def _write_section(
    formatter: Any, heading: str, rows: Iterable[tuple[str, str]], width: int = _TERM_WIDTH
) -> None:
    """Click's own lists would break a line inside a flag such as --max-depth."""
    margin, lines = " " * (width + 4), []
    for term, meaning in rows:
        first, *rest = textwrap.wrap(meaning, formatter.width - width - 4, break_on_hyphens=False)
        lines += [f"  {term}", margin + first] if term[width:] else [f"  {term:{width}}  {first}"]
        lines += [margin + line for line in rest]
    if lines:
        formatter.write("\n".join([f"\n{heading}:", *lines, ""]))
