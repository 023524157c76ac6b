"""The `learn` command."""

import inspect
import sys
import tempfile
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, cast

import logictree as lt
from logictree.api.learning import choices_text, imitated_rows, size_text
from logictree.api.reading import ReadOptions, column_summary, read_examples, read_labelled
from logictree.cli.common import (
    DataArgument,
    OutputsOption,
    TargetOption,
    TaskOption,
    fraction_or_path,
)
from logictree.cli.flags import flag_text
from logictree.cli.help import Heading, option
from logictree.cli.learning_options import LearningFlags
from logictree.cli.models import read_model
from logictree.cli.outputs import TREES, require_outputs
from logictree.cli.printing import show_and_save
from logictree.cli.table_options import TableFlags
from logictree.runtime.errors import OptionError, counted, require_choice
from logictree.runtime.phrases import Option

if TYPE_CHECKING:
    from logictree.model.columns import Examples
    from logictree.model.tree import Tree

_HELD_OUT_TO_IMITATE = 0.2


def learn(
    data: DataArgument,
    *,
    target: TargetOption = None,
    output: OutputsOption = None,
    task: TaskOption = "auto",
    dev: Annotated[
        str | None,
        option("FILE|FRACTION", "Prune on these rows, not by cross-validation.", Heading.PRUNING),
    ] = None,
    test: Annotated[
        str | None, option("FILE|FRACTION", "Report the error on these rows, kept from training.")
    ] = None,
    imitate: Annotated[
        str | None,
        option("MODEL", "Learn this model's answers, and report the agreement on held-out rows."),
    ] = None,
    optimal: Annotated[
        bool,
        option("--optimal", "Search for the fewest errors within --max-depth.", Heading.SEARCH),
    ] = False,
    smallest: Annotated[
        bool,
        option("--smallest", "Search for the fewest leaves that fit every row.", Heading.SEARCH),
    ] = False,
    time_limit: Annotated[
        float | None,
        option("SECONDS", "How long those searches may take. Default: 60.", Heading.SEARCH),
    ] = None,
    engine: Annotated[
        str,
        option(
            "NAME", "memory, or duckdb for Parquet or CSV files larger than memory.", Heading.LARGE
        ),
    ] = "memory",
    max_bins: Annotated[
        int | None, option("N", "With duckdb, split numbers only at N quantiles.", Heading.LARGE)
    ] = None,
    learning: LearningFlags,
    reading: TableFlags,
) -> None:
    """Learn a tree from a table, print it, and save it in each form that -o names.

    \b
    logictree learn table.csv -o tree.json -o tree.rules -o tree.svg
    logictree learn table.csv --target price --max-leaves 8 --test 0.25
    logictree learn table.csv --imitate booster.json --max-leaves 12
    """
    require_outputs(output, TREES, [data, dev, test, imitate])
    require_choice("--engine", engine, ["memory", "duckdb"])
    extra = {"dev": fraction_or_path(dev), "time_limit": time_limit, "max_bins": max_bins}
    options: dict[str, Any] = {name: value for name, value in extra.items() if value is not None}
    options |= learning
    if optimal + smallest + (engine == "duckdb") > 1:
        raise OptionError("Choose one of --optimal, --smallest and --engine duckdb.")
    if engine == "duckdb":
        options |= {name: path for name, path in [("test", test), ("imitate", imitate)] if path}
        tree = _learn_in_duckdb(data, target, task, options | dict(reading))
        show_and_save(tree, output)
        _say(choices_text(tree))
        return

    weights, test_rows = options.get("weights"), cast(Any, fraction_or_path(test))
    if imitate is None:
        examples = read_examples(data, target, task=task, weights=weights, **reading)
    else:
        model = read_model(imitate, None, {}, target)
        examples = imitated_rows(model, data, target, task=task, weights=weights, **reading)
        if test_rows is None:
            test_rows = _HELD_OUT_TO_IMITATE
        elif isinstance(test_rows, str):
            test_rows = imitated_rows(model, test_rows, weights=weights, **reading)
    _say(column_summary(examples))
    if test_rows is not None:  # Only then is the time to import these well spent.
        from logictree.api.evaluation import agreement_lines, held_out_lines, training_and_test
    if isinstance(test_rows, float):
        # The searches take no seed, so there it is for this split alone.
        seed = options.pop("seed", 0) if optimal or smallest else options.get("seed", 0)
        examples, test_rows = training_and_test(examples, test_rows, abs(seed))
    if optimal or smallest:
        tree, summary = _search(examples, optimal, options)
    else:
        _require_taken(lt.learn, options, "without --optimal, --smallest or --engine duckdb")
        tree = lt.learn(
            examples, task=task, imitate=model if imitate else None, **options, **reading
        )
        summary = choices_text(tree)
    if isinstance(test_rows, str):
        tested = [tree.schema[name] for name in tree.tested]
        test_rows = read_labelled(tested, tree.schema.target, test_rows, weights=weights, **reading)
    show_and_save(tree, output)
    _say(summary)
    if imitate is not None:
        print("", *agreement_lines(tree, test_rows), sep="\n")
    elif test_rows is not None:
        print("", *held_out_lines(tree, examples, test_rows, options.get("class_weight")), sep="\n")


def _say(line: str) -> None:
    sys.stdout.flush()
    print(line, file=sys.stderr)


def _require_taken(function: Callable[..., Any], options: dict[str, Any], when: str) -> None:
    """Refuse any flag that the function has no parameter for."""
    for name in options.keys() - inspect.signature(function).parameters.keys():
        flag = flag_text(Option(name, False if options[name] is False else None))
        raise OptionError(f"{flag} does not apply {when}.")


def _learn_in_duckdb(data: str, target: str | None, task: str, options: dict[str, Any]) -> "Tree":
    learning = {name: options[name] for name in options.keys() - ReadOptions.__annotations__}
    _require_taken(lt.learn_sql, learning, "with --engine duckdb")
    try:
        import duckdb
    except ImportError:
        raise OptionError("--engine duckdb needs DuckDB.", "Run: pip install duckdb") from None
    # DuckDB would otherwise fill most of memory, and then spill into the working folder.
    with (
        tempfile.TemporaryDirectory(prefix="logictree-") as folder,
        duckdb.connect(config={"memory_limit": "1GB", "temp_directory": folder}) as connection,
    ):
        connection.execute("SET enable_progress_bar = false")
        return lt.learn_sql(connection, data, target, task=task, **options)


def _search(examples: "Examples", optimal: bool, options: dict[str, Any]) -> tuple["Tree", str]:
    """The optimal or else the smallest tree, and a line that sums it up."""
    search: Any = lt.optimal_tree if optimal else lt.smallest_tree
    _require_taken(search, options, "with --optimal" if optimal else "with --smallest")
    if optimal and "max_depth" not in options:
        raise OptionError("--optimal needs --max-depth, such as --max-depth 3.")
    best = search(examples, **options)
    proof = "proven best" if best.proven else "not proven best"
    return best.tree, f"{size_text(best.tree)}, {counted(best.errors, 'training error')}; {proof}."
