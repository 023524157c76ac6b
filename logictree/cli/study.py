"""The commands that measure: evaluate, gains, curve and tune."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import logictree as lt
from logictree.api.evaluation import importance_lines
from logictree.api.information import gain_report
from logictree.api.suffixes import suffixes_for
from logictree.cli.common import (
    DataArgument,
    FormulaOption,
    JsonOption,
    OutputOption,
    TargetOption,
    TaskOption,
    WeightsOption,
    emit,
    emit_json,
    fraction_or_path,
)
from logictree.cli.flags import flag_text
from logictree.cli.help import option
from logictree.cli.learning_options import LearningFlags, PositiveOption, class_weights
from logictree.cli.models import LoadingButTarget, model_and_table, read_model
from logictree.cli.option_groups import whole_numbers
from logictree.cli.outputs import require_outputs, require_report
from logictree.cli.reports import wants_json, write_report
from logictree.cli.table_options import (
    FileFlags,
    TableFlags,
    name_values,
)
from logictree.runtime.errors import ModelError, OptionError, require_choice
from logictree.runtime.phrases import Option

_RESULTS = [*suffixes_for("plot", "report"), ".csv"]

DevOption = Annotated[
    str | None,
    option(
        "FILE|FRACTION",
        "Measure on this table, or this share of the rows, in place of cross-validation.",
    ),
]
ResultsOption = Annotated[
    list[Path] | None,
    option(
        "-o --output FILE",
        "Save the plot (.svg .png .pdf) or the table (.csv .json .txt). May be repeated.",
    ),
]


def evaluate(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MODEL DATA",
            help="A model's file, then a table with the right answers. "
            "Either may be - for standard input.",
        ),
    ] = None,
    formula: FormulaOption = None,
    target: Annotated[
        str | None, option("COLUMN", "The answers' column. Default: the model's target.")
    ] = None,
    by: Annotated[
        str | None,
        option("COLUMN", "Compare the groups of rows that share a value of this column."),
    ] = None,
    positive: PositiveOption = None,
    unknown: Annotated[
        str,
        option("default|error", "Count the rows with an unseen value or a blank, or refuse them."),
    ] = "default",
    weights: WeightsOption = None,
    class_weight: Annotated[
        list[str] | None, option("CLASS=X,...", "Weights for the classes, or balanced.")
    ] = None,
    output: Annotated[
        Path | None,
        option(
            "-o --output FILE",
            "Save the report (.txt .json), or ROC, lift and calibration plots (.svg .png).",
        ),
    ] = None,
    as_json: JsonOption = False,
    *,
    reading: FileFlags,
    loading: LoadingButTarget,
) -> None:
    """Measure a model on labelled rows.

    Reports the error with its 95% interval, the baseline, the confusion matrix, precision and
    recall and, for a learned tree, AUC, log loss, Brier score and how much each attribute matters.

    \b
    logictree evaluate tree.json test.csv
    logictree evaluate tree.json test.csv --by sex
    """
    path, data = model_and_table(words, formula, "evaluate MODEL DATA")
    plot = output if output and output.suffix.lower() in suffixes_for("plot") else None
    if plot:
        require_outputs([plot], _RESULTS, words or ())
        output = None
    require_report(output, words or ())
    model = read_model(path, formula, loading, target)
    by_class = class_weights(class_weight) if class_weight else None
    report = lt.evaluate(
        model,
        data,
        target,
        by=by,
        positive=positive,
        unknown=unknown,
        weights=weights,
        class_weight=by_class,
        **reading,
    )
    if plot:
        lt.draw(report, plot)
    shares = None
    with suppress(ModelError):  # Only a tree with counts has importances.
        shares = lt.importances(model)
    if wants_json(as_json, output):
        emit_json(report.to_dict() | {"importances": shares}, output)
    else:
        emit("\n".join(map(str, [report, *importance_lines(shares)])), output)


def gains(
    data: DataArgument,
    target: TargetOption = None,
    steps: Annotated[
        bool, option("--steps", "Show the working at every node of the tree.")
    ] = False,
    max_depth: Annotated[int | None, option("N", "With --steps, stop after N tests.")] = None,
    task: TaskOption = "auto",
    output: OutputOption = None,
    as_json: JsonOption = False,
    *,
    reading: TableFlags,
) -> None:
    """Show each attribute's information gain, exactly and in decimals.

    A number or a date is scored at its best threshold. --steps goes on to grow the unpruned
    multiway tree, with the counts at each node and the ties that were broken.

    \b
    logictree gains restaurant.csv --steps
    """
    require_report(output, [data])
    write_report(gain_report(data, target, steps, max_depth, task, **reading), as_json, output)


def curve(
    data: DataArgument,
    target: TargetOption = None,
    outputs: ResultsOption = None,
    by: Annotated[str, option("size|depth", "Vary the training rows, or the depth.")] = "size",
    sizes: Annotated[str | None, option("LIST", "Sizes to try, such as 5,10,20 or 1-99.")] = None,
    depths: Annotated[str | None, option("LIST", "Depths to try, such as 1,2,4 or 0-12.")] = None,
    repeats: Annotated[
        int | None, option("N", "Times to split afresh. Default: 20 by size, 1 by depth.")
    ] = None,
    dev: DevOption = None,
    task: TaskOption = "auto",
    as_json: JsonOption = False,
    *,
    learning: LearningFlags,
    reading: TableFlags,
) -> None:
    """Show accuracy against training size, or training and held-out error against depth.

    The trees are unpruned and multiway unless --prune or --splits says otherwise.

    \b
    logictree curve table.csv --by depth -o depth.svg
    """
    require_choice("--by", by, ["size", "depth"])
    misplaced = {"--depths": depths, "--dev": dev} if by == "size" else {"--sizes": sizes}
    for flag, given in misplaced.items():
        if given is not None:
            raise OptionError(f"{flag} goes with --by {'depth' if by == 'size' else 'size'}.")
    require_outputs(outputs, _RESULTS, [data, dev])
    options = {"task": task, **learning, **reading}
    if repeats is not None:
        options["repeats"] = repeats
    result: lt.LearningCurve | lt.DepthCurve
    if by == "size":
        result = lt.learning_curve(data, target, sizes=_numbers(sizes), **options)
    else:
        listed = _numbers(depths)
        result = lt.depth_curve(data, target, depths=listed, dev=fraction_or_path(dev), **options)
    _report(result, str(result), outputs, as_json)


def tune(
    data: DataArgument,
    target: TargetOption = None,
    grid: Annotated[
        list[str] | None,
        option(
            "OPTION=LIST",
            "Values to try, such as max-depth=2,4,8. Repeat it to try all combinations.",
        ),
    ] = None,
    dev: DevOption = None,
    repeats: Annotated[int, option("N", "Times to split afresh.")] = 1,
    task: TaskOption = "auto",
    outputs: ResultsOption = None,
    as_json: JsonOption = False,
    *,
    learning: LearningFlags,
    reading: TableFlags,
) -> None:
    """Choose the stopping options that give the least error on held-out rows.

    Without --grid, it tries each of --max-depth, --max-leaves, --min-gain, --min-split and
    --min-leaf alone, then their best values in pairs. An option that you give stays fixed. The
    trees are unpruned and multiway unless --prune or --splits says otherwise.

    \b
    logictree tune table.csv -o tuning.svg
    """
    require_outputs(outputs, _RESULTS, [data, dev])
    options = {"task": task, "repeats": repeats, **learning, **reading}
    result = lt.tune(data, target, grid=_grid(grid), dev=fraction_or_path(dev), **options)
    flags = " ".join(flag for each in result.best.items() for flag in _flags(*each))
    _report(result, "\n".join(map(str, result.lines_with(flags))), outputs, as_json)


def _report(
    result: "lt.LearningCurve | lt.DepthCurve | lt.Tuning",
    text: str,
    paths: Iterable[Path] | None,
    as_json: bool,
) -> None:
    """Save a result to each file by its suffix, then print it."""
    for path in [*(paths or ()), None]:
        suffix = path.suffix.lower() if path else ""
        if path and suffix in suffixes_for("plot"):
            lt.draw(result, path)
        elif path and suffix == ".csv":
            result.to_csv(path)
        elif wants_json(as_json, path):
            emit_json(result.to_dict(), path)
        else:
            emit(text, path)


def _numbers(text: str | None) -> list[int] | None:
    return None if text is None else whole_numbers(text)


def _grid(words: list[str] | None) -> dict[str, list[Any]] | None:
    """The grid that the flags spell out.

    >>> _grid(["max-depth=2-3,unlimited", "min_gain=0.1", "prune=none,cost"])
    {'max_depth': [2, 3, None], 'min_gain': [0.1], 'prune': ['none', 'cost']}
    """
    if not words:
        return None
    if unpaired := [word for word in words if "=" not in word]:
        raise OptionError(f"--grid takes OPTION=LIST, such as max-depth=2,4,8; not {unpaired[0]}.")
    parts = (word.lstrip("-").split("=", 1) for word in words)
    pairs = name_values(f"{name.replace('_', '-')}={text}" for name, text in parts)
    return {
        name.replace("-", "_"): [value for word in text.split(",") for value in _grid_values(word)]
        for name, text in pairs.items()
    }


def _grid_values(word: str) -> list[Any]:
    with suppress(OptionError):
        return whole_numbers(word)
    with suppress(ValueError):
        return [float(word)]
    word = word.strip()
    return [{"unlimited": None, "true": True, "false": False}.get(word.lower(), word)]


def _flags(name: str, value: Any) -> list[str]:
    """The flags that give `learn` an option; none where only leaving it out says so."""
    if value is None or (name, value) == ("lookahead", "auto"):
        return []
    if name == "ordered":
        value = [f"{column}={','.join(order)}" for column, order in value.items()]
    elif isinstance(value, dict):
        value = [f"{each}={weight}".removesuffix(".0") for each, weight in value.items()]
    elif isinstance(value, float):
        value = str(value).removesuffix(".0")
    return [
        flag_text(Option(name, each)) for each in (value if isinstance(value, list) else [value])
    ]
