"""Saving models to files, and loading them."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from logictree.api.suffixes import Format, output_format
from logictree.formats.model_files import (
    load_outputs,
    only_output,
    outputs_named,
    takes_option,
    text_in,
    write_model,
)
from logictree.model.tree import Model, require_model
from logictree.runtime.errors import OptionError
from logictree.runtime.files import PathLike
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress

if TYPE_CHECKING:
    from logictree.api.reading import Data

__all__ = ["Model", "load_outputs", "only_output", "outputs_named", "takes_option", "text_in"]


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
    return write_model(path, form.write(model, **figure_options([model], form, data, **reading)))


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
    return only_output(load_outputs(_path(path), tree, **options), os.fspath(path))


def rules_in(path: str, notation: str) -> Model:
    """The rules in a file, or on standard input for -, in a notation that is named."""
    from logictree.language.parser import parse_rule_set

    return parse_rule_set(*text_in(path), notation)


def _path(path: object) -> str:
    if not isinstance(path, str | os.PathLike) or not isinstance(name := os.fspath(path), str):
        raise OptionError(f"Expected the path of a file, not {type(path).__name__}.")
    if "\0" in name or "\n" in name:
        raise OptionError("Expected the path of a file. For rule text, use parse or parse_rules.")
    return name
