"""A model's file: reading and writing it within the limit of size, and choosing what it holds."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from logictree.formats.boosters import is_booster
from logictree.formats.outputs import places_named
from logictree.formats.registry import FORMATS, format_of, suffixes_for
from logictree.model.ensemble import Ensemble
from logictree.model.tree import Model
from logictree.model.values import either, name_text
from logictree.runtime.errors import LimitError, ModelError, OptionError, suggestion
from logictree.runtime.files import PathLike, decoded, whole_file
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress

MAX_MODEL_BYTES = 256_000_000


def write_model(path: PathLike, content: str | bytes | Iterable[str]) -> None:
    """Write what a format's writer gave, unless it would be too large to load."""
    pieces = [content] if isinstance(content, str | bytes) else content
    with whole_file(path) as stream:
        size = 0
        for piece in pieces:
            # Half a surrogate pair has no UTF-8 form, but JSON reads its escape.
            raw = piece if isinstance(piece, bytes) else piece.encode(errors="backslashreplace")
            size += stream.write(raw)
            _require_loadable(size, os.fspath(path))


@progress("Reading the model")
def load_outputs(path: str, tree: int | None = None, **options: Any) -> list[Model]:
    """A model for each output in a file, or for just the `target`. `-` is standard input."""
    found, (content, source) = format_of(path), _content_of(path)
    if not found.reader and not is_booster(content):
        raise OptionError(
            f"Cannot load {source}: a model is a {either(suffixes_for('load'))} file."
        )
    for name in options:
        if not found.reads_with(name):
            takers = either(
                [each for each in suffixes_for("load") if FORMATS[each].reads_with(name)]
            )
            raise OptionError(
                Phrase("{} is an option for {} files, not for {}.", Option(name), takers, source)
            )
    models = found.read(content, source, **options)
    if tree is None:
        return models
    if not isinstance(models[0], Ensemble):
        raise OptionError(Phrase("{} goes only with a forest or a booster.", Option("tree")))
    return [models[0].tree(tree)]


def takes_option(path: str, option: str) -> bool:
    """Whether an option of `load` applies to a file of this name."""
    found = format_of(path)
    if option == "tree":
        return found.name in ("json", "text", "")
    return found.reads_with(option)


def outputs_named(models: Sequence[Model], target: str | None) -> list[Model]:
    """The models whose target has that name, in another letter case if none has it exactly."""
    names = [model.schema.target.name for model in models]
    return [] if target is None else [models[at] for at in places_named(names, target)]


def only_output(models: Sequence[Model], source: str) -> Model:
    if len(models) > 1:
        names = ", ".join(name_text(model.schema.target.name) for model in models)
        raise OptionError(
            f"{source} has several outputs: {names}.",
            Phrase("Choose one with {}.", Option("target")),
        )
    return models[0]


def text_in(path: str) -> tuple[str, str]:
    """The text of a file, or of standard input for -, and its name in messages."""
    content, source = _content_of(path)
    return decoded(content, source), source


def _content_of(path: str) -> tuple[bytes, str]:
    source, content = "standard input" if path == "-" else path, bytearray()
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as stream:
            while chunk := stream.read(1 << 20):
                content += chunk
                _require_loadable(len(content), source)
    except OSError as error:
        raise ModelError(f"Cannot read {source}: {error.strerror}.{_nearest(Path(path))}") from None
    return bytes(content), source


def _require_loadable(size: int, source: str) -> None:
    if size > MAX_MODEL_BYTES:
        raise LimitError(
            f"{source} is past the limit for a model file, {MAX_MODEL_BYTES // 10**6} MB.",
            Phrase(
                "Learn a smaller tree with {} or {}.", Option("max_depth"), Option("max_leaves")
            ),
        )


def _nearest(file: Path) -> str:
    """A hint for a file that is not there."""
    try:
        if file.exists():
            return ""
        if re.search(r"[<>=&|]| (?:and|or) ", file.name):
            return " For a formula, use -e on the command line, or parse in Python."
        return suggestion(file.name, [each.name for each in file.parent.glob(f"*{file.suffix}")])
    except (OSError, ValueError):
        return ""
