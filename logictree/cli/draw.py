"""The `draw` command."""

import csv
import os
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

import logictree as lt
from logictree.api.drawing import Look
from logictree.cli.common import (
    MODEL_HELP,
    FormulaOption,
    ProbaOfOption,
    ProbaOption,
    emit,
)
from logictree.cli.help import Heading, option
from logictree.cli.models import LoadingButTarget, answers_column, read_model
from logictree.cli.outputs import PICTURES, require_outputs
from logictree.cli.printing import print_tree
from logictree.cli.table_options import FileFlags, name_values
from logictree.runtime.errors import OptionError

_TEXT_OPTIONS = ("depth", "highlight", "order", "proba", "as_written")
ShareOption = Annotated[
    bool | None,
    option(
        "--share/--no-share",
        "Draw equal subtrees once. The default does so for rules whose tree would fold.",
        Heading.SHAPE,
    ),
]
AsWrittenOption = Annotated[
    bool | None,
    option(
        "--as-written/--no-as-written",
        "One card for each if. The default does so for rules that nest, score or compute.",
        Heading.SHAPE,
    ),
]


def draw(
    words: Annotated[list[str] | None, typer.Argument(metavar="MODEL", help=MODEL_HELP)] = None,
    formula: FormulaOption = None,
    outputs: Annotated[
        list[Path] | None,
        option(
            "-o --output FILE",
            "Draw by suffix: .svg .png .pdf .dot .html; - prints the SVG. May be repeated.",
        ),
    ] = None,
    depth: Annotated[
        int | None,
        option(
            "--depth N",
            "Fold what lies below N tests. Without it, only a large tree folds.",
            Heading.LOOK,
        ),
    ] = None,
    direction: Annotated[
        str | None, option("--direction auto|down|right", "Which way the tree grows.", Heading.LOOK)
    ] = None,
    detail: Annotated[
        str | None, option("--detail low|normal|full", "How much each node says.", Heading.LOOK)
    ] = None,
    title: Annotated[
        str | None, option("--title TEXT", 'The heading; "" for none.', Heading.LOOK)
    ] = None,
    highlight: Annotated[
        list[str] | None,
        option("--highlight NAME=VALUE...", "Mark the path of this row.", Heading.ROWS),
    ] = None,
    data: Annotated[
        str | None,
        option("--data DATA", "Count and chart this table's rows at each split.", Heading.ROWS),
    ] = None,
    target: Annotated[
        str | None,
        option("--target COLUMN", "DATA's outcomes, or the output to use.", Heading.ROWS),
    ] = None,
    proba: ProbaOption = False,
    proba_of: ProbaOfOption = None,
    share: ShareOption = None,
    as_written: AsWrittenOption = None,
    order: Annotated[
        str | None,
        option("--order A,B,C", "Test these attributes first, in this order.", Heading.SHAPE),
    ] = None,
    *,
    reading: FileFlags,
    loading: LoadingButTarget,
) -> None:
    """Draw a model as a picture or a page to explore. Without -o, print it as text.

    \b
    logictree draw tree.json -o tree.svg -o tree.html
    logictree draw tree.json -o path.png --highlight Patrons=Full Hungry=No
    """
    # A flag takes one word, so the row's further cells arrive among the arguments.
    cells = [word for word in words or () if highlight and "=" in word and not os.path.isfile(word)]
    path, *spare = [word for word in words or () if word not in cells] or [""]
    if spare:
        raise OptionError(f"Unexpected argument {spare[0]}. Give one model, and -o before a file.")
    require_outputs([each for each in outputs or () if str(each) != "-"], PICTURES, [path, data])
    model = read_model(path or None, formula, loading, target)
    target = answers_column(model, target, data)
    row = name_values([*highlight, *cells]) if highlight else None
    flags = {"depth": depth, "direction": direction, "detail": detail, "title": title, **reading}
    flags |= {"highlight": row, "data": data, "target": target, "share": share}
    flags |= {"as_written": as_written, "proba": proba_of or proba or None}
    flags["order"] = None if order is None else ordered_names(order, model.schema)
    options = {name: value for name, value in flags.items() if value is not None}
    for output in outputs or ():
        if str(output) == "-":
            emit(lt.to_svg(model, **options))
        else:
            lt.draw(model, output, **options)
    if not outputs:
        options = {name: value for name, value in options.items() if name != "share" or value}
        if unused := [name for name in options if name not in _TEXT_OPTIONS]:
            raise OptionError(f"--{unused[0].replace('_', '-')} needs a picture: add -o tree.svg.")
        options.pop("highlight", None)
        print_tree(model, Look(**options), row)


def ordered_names(text: str, names: Collection[str]) -> list[str]:
    """The names in `--order a,b,c`. One that holds a comma stands alone, or in double quotes."""
    if text in names:
        return [text]
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]
