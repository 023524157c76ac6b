"""Write docs/reference.md from the docstrings and `--help`. Run this file to do so."""

import inspect
import re
from collections import Counter
from pathlib import Path

import typer

import logictree as lt
from logictree.cli import application
from logictree.cli.help import COMMANDS

HEAD = """# Reference

Every [command](#commands), [function](#functions) and [class](#classes).
It is what `--help` and `help()` show.
`python docs/generate_reference.py` writes this page."""


def help_sections(name: str) -> list[str]:
    """A command's `--help`, split before each heading."""
    command = typer.main.get_command(application([name])).commands[name]
    context = command.make_context(
        f"logictree {name}", [], resilient_parsing=True, terminal_width=100
    )
    return re.split(r"\n\n(?=\S.*:\n)", command.get_help(context).strip())


def commands() -> list[str]:
    helps = {name: help_sections(name) for group in COMMANDS.values() for name in group}
    uses = Counter(section for sections in helps.values() for section in sections)
    # Of the sections under one heading, the commonest is shown once for all that have it.
    shared: dict[str, str] = {}
    for section, count in uses.most_common():
        if count > 2 and section.count("\n") > 3:
            shared.setdefault(section.partition(":")[0], section)
    parts = ["## Commands"]
    for name, sections in helps.items():
        own = "\n\n".join(each for each in sections if each not in shared.values())
        parts += [f"### logictree {name}", f"```text\n{own}\n```"]
        if common := [f'"{heading}"' for heading, each in shared.items() if each in sections]:
            parts.append(
                f"It also takes the [shared options](#shared-options) {', '.join(common)}."
            )
    return [*parts, "### Shared options", "```text\n" + "\n\n".join(shared.values()) + "\n```"]


def described(name: str, member: object) -> str:
    """A signature without its types, and the docstring under it."""
    if inspect.isfunction(member):
        parameters = inspect.signature(member).parameters.values()
        plain = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
        name += str(inspect.Signature(plain))
    lines = (inspect.getdoc(member) or "").splitlines()
    return "\n".join([name, *(f"    {line}".rstrip() for line in lines)])


def python_names() -> list[str]:
    public = {name: getattr(lt, name) for name in lt.__all__}
    parts = ["## Functions"]
    for name, function in public.items():
        if inspect.isfunction(function):
            parts += [f"### {name}", f"```text\n{described(name, function)}\n```"]
    parts.append("## Classes")
    for name, kind in public.items():
        if inspect.isclass(kind):
            members = [
                described(f".{own}", getattr(kind, own))
                for own, member in vars(kind).items()
                if own[0] != "_" and (inspect.isroutine(member) or isinstance(member, property))
                if getattr(kind, own).__doc__
            ]
            text = "\n\n".join([described(name, kind), *members])
            parts += [f"### class {name}", f"```text\n{text}\n```"]
    return parts


def reference() -> str:
    return "\n\n".join([HEAD, *commands(), *python_names()]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
