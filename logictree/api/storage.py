"""Saving models to files, and loading them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from logictree.api.files import PathLike, whole_file
from logictree.formats.json_reader import model_from_json
from logictree.formats.json_writer import model_json
from logictree.model.errors import LimitError, ModelError, OptionError, suggestion
from logictree.model.tree import Model, Tree, require_model

MAX_MODEL_BYTES = 256_000_000

# A file with one of the last suffixes is told by its content, as standard input is.
_LOADED_SUFFIXES = (".json", ".rules", ".pmml", ".txt", ".xml", "")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[?!A-Za-z]")


def save(model: Model, path: PathLike) -> None:
    """Write a model to a `.json` or a `.rules` file, whole or not at all.

    JSON keeps everything: a tree's shape, its counts and its settings. A rules file holds a
    RuleSet as it is, or `to_rules` of a Tree, and loads as a RuleSet.
    """
    model, suffix = require_model(model), _path(path).suffix.lower()
    if suffix not in (".json", ".rules"):
        raise OptionError(
            f"Cannot save {os.fspath(path)}: its suffix must be .json or .rules. "
            "For a picture, use draw."
        )
    pieces: Iterable[str] = model_json(model) if suffix == ".json" else [_rule_text(model, path)]
    with whole_file(path) as stream:
        size = 0
        for piece in pieces:
            # Half a surrogate pair has no UTF-8 form, but JSON reads its escape.
            size += stream.write(piece.encode(errors="backslashreplace"))
            _require_loadable(size, os.fspath(path))


def load(path: PathLike) -> Model:
    """The model in a file: `.json` gives what was saved, `.rules` a RuleSet, `.pmml` a Tree."""
    file, source = _path(path), os.fspath(path)
    suffix = file.suffix.lower()
    try:
        with file.open("rb") as stream:
            if suffix not in _LOADED_SUFFIXES:
                raise OptionError(
                    f"Cannot load {source}: a model is a .json, .rules or .pmml file."
                    + " To get one from a table, use learn." * (suffix in (".csv", ".tsv", ".xlsx"))
                )
            return model_from_bytes(stream, source, suffix)
    except OSError as error:
        raise ModelError(f"Cannot read {source}: {error.strerror}.{_nearest(file)}") from None


def model_from_bytes(stream: BinaryIO, source: str, suffix: str = "") -> Model:
    """The model in a stream: JSON, rules or PMML, by `suffix` or else by how it starts."""
    content = _bounded_content(stream, source)
    if suffix == ".pmml" or (suffix != ".json" and _XML_START.match(content)):
        from logictree.formats.pmml import read_pmml

        return read_pmml(content, source)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ModelError(
            f"{source} is not UTF-8 text at line {line}. Save it with the UTF-8 encoding."
        ) from None
    if not text or text.isspace():
        raise ModelError(f"{source} is empty.")
    if suffix == ".json" or _JSON_START.match(content):
        del content
        return model_from_json(text, source)
    from logictree.language.parser import parse_rule_set

    return parse_rule_set(text, source)


def _rule_text(model: Model, path: PathLike) -> str:
    from logictree.api.rules import to_rules
    from logictree.language.parser import require_readable

    text = str(to_rules(model) if isinstance(model, Tree) else model)
    require_readable(text, os.fspath(path))
    return text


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
            f"{source} is past the limit for a model file, {MAX_MODEL_BYTES // 10**6} MB. "
            "Learn a smaller tree with --max-depth or --max-leaves."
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
