"""Saving models to files, and loading them."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from logictree.api.suffixes import FORMATS, Format, either, format_of, output_format, suffixes_for
from logictree.formats.boosters import is_booster
from logictree.model.ensemble import Ensemble
from logictree.model.spellings import loose
from logictree.model.tree import Model, require_model
from logictree.model.values import name_text
from logictree.runtime.errors import LimitError, ModelError, OptionError, suggestion
from logictree.runtime.files import PathLike, decoded, whole_file
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress

if TYPE_CHECKING:
    from logictree.api.reading import Data

__all__ = ["Model"]

MAX_MODEL_BYTES = 256_000_000


@progress("Saving")
def save(model: Model, path: PathLike, *, data: "Data | None" = None, **reading: Any) -> None:
    """Write a model to a file in the format of its suffix, whole or not at all.

    - `.json` keeps everything: a tree's shape, its counts and its settings.
    - `.rules` holds a RuleSet as it is, or `to_rules` of a Tree, and loads as a RuleSet.
    - `.csv`, `.xlsx`, `.md` and `.dmn` hold a decision table, with the figures of `rule_table`
      beside each rule: a tree's counts, or those of `data` with its `target` and reading options.
    - `.sql`, `.py` and `.mmd` hold what `to_sql`, `to_python` and `to_mermaid` give.
    - `.svg`, `.png`, `.pdf`, `.dot` and `.html` hold what `draw` writes.
    """
    model, form = require_model(model), output_format(_path(path), "save", "export", "draw")
    if form.writer is None:
        from logictree.api.drawing import draw

        return draw(model, path, data=data, **reading)
    content = form.write(model, **figure_options([model], form, data, **reading))
    pieces = [content] if isinstance(content, str | bytes) else content
    with whole_file(path) as stream:
        size = 0
        for piece in pieces:
            # Half a surrogate pair has no UTF-8 form, but JSON reads its escape.
            raw = piece if isinstance(piece, bytes) else piece.encode(errors="backslashreplace")
            size += stream.write(raw)
            _require_loadable(size, os.fspath(path))
    return None


def figure_options(
    models: Sequence[Model], form: Format, data: "Data | None", **reading: Any
) -> dict[str, Any]:
    """Writer keywords that hold per-rule statistics for a decision table; {} for other formats."""
    if not form.writes_with("figures"):
        if data is not None or reading:
            unused = Option(next(iter(reading), "data"))
            raise OptionError(Phrase("{} goes only with a decision table.", unused))
        return {}
    from logictree.api.scoring import read_population
    from logictree.study.rule_table import figures_of

    return {"figures": figures_of(models, read_population(models[0], data, **reading))}


def load(
    path: PathLike,
    *,
    target: str | None = None,
    outputs: str | Iterable[str] | None = None,
    decision: str | None = None,
    hit: str | None = None,
    input: str | None = None,
    tree: int | None = None,
) -> Model:
    """The model in a file: `.json` gives what was saved, `.pmml` a Tree, and the others a RuleSet.

    Those are `.rules`; a decision table or a truth table in `.csv`, `.xlsx`, `.xls`, `.ods`, `.md`
    or `.dmn`; a CASE in `.sql`; a function in `.py`, which is never run; a flowchart in `.mmd`; and
    XGBoost's JSON or LightGBM's text, under any name.

    Args:
        target: The output to load, where there are several.
        outputs: A sheet's output columns, if not just the last.
        decision: The table in a DMN file, if not the one that no other needs; or the sheet of a
            workbook, the heading above a Markdown table, or the Python function.
        hit: A sheet's hit policy: "unique" (the default), "any", "first" or "priority".
        input: The attribute that a table's From and To bands are about.
        tree: The one tree to take from a forest or a booster, counted from 0.
    """
    if isinstance(outputs, Iterable) and not isinstance(outputs, str):
        outputs = list(outputs)
    given = {"target": target, "outputs": outputs, "decision": decision, "hit": hit, "input": input}
    options = {name: value for name, value in given.items() if value is not None}
    for name, value in options.items():
        words = value if name == "outputs" and isinstance(value, list) else [value]
        if not all(isinstance(word, str) for word in words):
            raise OptionError(Phrase("{} must be text, not {}.", Option(name), repr(value)))
    return only_output(load_outputs(path, tree, **options), os.fspath(path))


@progress("Reading the model")
def load_outputs(path: PathLike, tree: int | None = None, **options: Any) -> list[Model]:
    """A model for each output in a file, or for just the `target`."""
    file, source = _path(path), os.fspath(path)
    found = format_of(file)
    try:
        with file.open("rb") as stream:
            content = _bounded_content(stream, source)
            if not found.reader and not is_booster(content):
                raise OptionError(
                    f"Cannot load {source}: a model is a {either(suffixes_for('load'))} file."
                )
            require_options(source, options)
            return _picked_trees(found.read(content, source, **options), tree)
    except OSError as error:
        raise ModelError(f"Cannot read {source}: {error.strerror}.{_nearest(file)}") from None


def _picked_trees(models: list[Model], tree: int | None) -> list[Model]:
    if tree is None:
        return models
    if not isinstance(models[0], Ensemble):
        raise OptionError(Phrase("{} goes only with a forest or a booster.", Option("tree")))
    return [models[0].tree(tree)]


def outputs_named(models: Sequence[Model], target: str | None) -> list[Model]:
    """The models whose target has that name, in another letter case if none has it exactly."""
    exact = [model for model in models if model.schema.target.name == target]
    return exact or [m for m in models if target and loose(m.schema.target.name) == loose(target)]


def only_output(models: Sequence[Model], source: str) -> Model:
    if len(models) > 1:
        names = ", ".join(name_text(model.schema.target.name) for model in models)
        raise OptionError(
            f"{source} has several outputs: {names}.",
            Phrase("Choose one with {}.", Option("target")),
        )
    return models[0]


def model_from_bytes(
    stream: BinaryIO, source: str, suffix: str = "", tree: int | None = None
) -> Model:
    """The model in a stream, in the format of `suffix`."""
    models = FORMATS[suffix].read(_bounded_content(stream, source), source)
    return only_output(_picked_trees(models, tree), source)


def require_options(source: str, options: Iterable[str]) -> None:
    """Refuse an option of `load` that a file's format does not have."""
    for name in options:
        if not format_of(source).reads_with(name):
            takers = [each for each in suffixes_for("load") if FORMATS[each].reads_with(name)]
            raise OptionError(
                Phrase(
                    "{} is an option for {} files, not for {}.",
                    Option(name),
                    either(takers),
                    source,
                )
            )


def takes_option(path: str, option: str) -> bool:
    """Whether an option of `load` applies to a file of this name."""
    found = format_of(path)
    if option == "tree":
        return found.name in ("json", "text", "")
    return found.reads_with(option)


def rules_in(path: str, notation: str) -> Model:
    """The rules in a file, or on standard input for -, in a notation that is named."""
    from logictree.language.parser import parse_rule_set

    return parse_rule_set(*text_in(path), notation)


def text_in(path: str) -> tuple[str, str]:
    """The text of a file, or of standard input for -, and its name in messages."""
    source = "standard input" if path == "-" else path
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as stream:
            return decoded(_bounded_content(stream, source), source), source
    except OSError as error:
        raise OptionError(f"Cannot read {source}: {error.strerror}.") from None


def _bounded_content(stream: BinaryIO, source: str) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(1 << 20):
        chunks.append(chunk)
        size += len(chunk)
        _require_loadable(size, source)
    return b"".join(chunks)


def _require_loadable(size: int, source: str) -> None:
    if size > MAX_MODEL_BYTES:
        raise LimitError(
            f"{source} is past the limit for a model file, {MAX_MODEL_BYTES // 10**6} MB.",
            Phrase(
                "Learn a smaller tree with {} or {}.", Option("max_depth"), Option("max_leaves")
            ),
        )


def _path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not isinstance(name := os.fspath(path), str):
        raise OptionError(f"Expected the path of a file, not {type(path).__name__}.")
    if "\0" in name or "\n" in name:
        raise OptionError("Expected the path of a file. For rule text, use parse or parse_rules.")
    return Path(name)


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
