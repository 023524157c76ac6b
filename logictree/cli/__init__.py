"""The `logictree` command. Each subcommand is a thin call of a public function."""

import importlib
import io
import os
import sys
import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NoReturn

import typer

import logictree as lt
from logictree.cli.flags import flag_text
from logictree.cli.help import COMMANDS, GroupedCommands, GroupedOptions
from logictree.cli.option_groups import with_groups
from logictree.runtime.errors import LogicTreeError, LogicTreeWarning
from logictree.runtime.phrases import options_spelled

_MODULES = {name: each.module for group in COMMANDS.values() for name, each in group.items()}
_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, and turn whatever a user can cause into a message and an exit code."""
    try:
        with options_spelled(flag_text):
            _run(sys.argv[1:] if arguments is None else arguments)
    except SystemExit as stop:
        if stop.code == _INTERRUPTED and arguments is None:
            os._exit(_INTERRUPTED)  # Python would first wait for any thread that is compiling.
        raise


def _run(arguments: Sequence[str]) -> NoReturn:
    raw = getattr(sys.stdout, "buffer", None)
    if isinstance(raw, io.FileIO) and sys.stdout is sys.__stdout__:
        # Unbuffered, as under PYTHONUNBUFFERED, Python drops the rest of a write that falls short.
        sys.stdout = open(raw.fileno(), "w", buffering=1, closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", LogicTreeWarning)
            warnings.showwarning = partial(_show_note, set())
            try:
                application(_needed(arguments))(list(arguments), prog_name="logictree")
            except SystemExit as stop:
                # Typer answers a closed pipe with 1, which here means a finding.
                if isinstance(stop.__context__, BrokenPipeError):
                    raise stop.__context__ from None
                raise
            finally:
                sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except LogicTreeError as error:
        print(f"error: {error}", file=sys.stderr)
    except MemoryError:
        print("error: there is not enough memory for this input.", file=sys.stderr)
    except OSError as error:
        # Python would fail again on flushing the same output as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(_PIPE_CLOSED)
        print(f"error: {error.filename or 'cannot write'}: {error.strerror}.", file=sys.stderr)
    sys.exit(_BAD_INPUT)


def _needed(arguments: Sequence[str]) -> Iterable[str]:
    """The commands to load, since that takes a while. A misspelt one is compared with them all."""
    if not arguments or arguments[0] in ("-h", "--help", "--version"):
        return []
    return arguments[:1] if arguments[0] in _MODULES else _MODULES


def application(commands: Iterable[str] = _MODULES) -> typer.Typer:
    """The `logictree` program, with just these commands loaded."""
    program = typer.Typer(
        cls=GroupedCommands,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    program.callback()(_logictree)
    for name in commands:
        module = importlib.import_module(f"{__name__}.{_MODULES[name]}")
        command = getattr(module, name.replace("-", "_"))
        program.command(name, cls=GroupedOptions)(with_groups(command))
    return program


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"logictree {lt.__version__}")
        raise typer.Exit


def _logictree(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, help="Show the version."
    ),
) -> None:
    """Decision trees as logic: learn them, turn them into rules and back, prove, export, draw.

    \b
    logictree learn table.csv -o tree.json
    logictree rules tree.json
    logictree parse -e "member and bill > 40" -o tree.svg

    For a command's options: logictree COMMAND --help
    """


def _show_note(shown: set[str], message: Warning | str, *_where: Any, **_how: Any) -> None:
    """Print a note once, though each of several outputs or pictures may give it."""
    if str(message) not in shown:
        shown.add(str(message))
        print(f"note: {message}", file=sys.stderr)
