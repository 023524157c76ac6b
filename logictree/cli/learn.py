"""The `learn` command."""

import inspect
import sys
import tempfile
from collections.abc import Callable
from typing import Annotated, Any

import logictree as lt
from logictree.api.reading import ReadOptions, column_summary, read_examples, read_labelled
from logictree.cli.common import (
    DataArgument,
    OutputsOption,
    TargetOption,
    TaskOption,
    fraction_or_path,
    require_one_standard_input,
)
from logictree.cli.help import Heading, option
from logictree.cli.learning_options import with_learning_options
from logictree.cli.outputs import TREES, require_outputs
from logictree.cli.printing import show_and_save
from logictree.cli.table_options import with_table_options
from logictree.learning.folds import hold_out
from logictree.learning.weighting import class_factors, with_masses
from logictree.model.columns import Examples
from logictree.model.tree import Tree
from logictree.runtime.errors import OptionError, counted, require_choice
from logictree.study.text_tables import amount_text, share_text


@with_table_options
@with_learning_options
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
    learning: dict[str, Any],
    reading: ReadOptions,
) -> None:
    """Learn a tree from a table, print it, and save it in each form that -o names.

    \b
    logictree learn table.csv -o tree.json -o tree.rules -o tree.svg
    logictree learn table.csv --target price --max-leaves 8 --test 0.25
    """
    require_outputs(output, TREES, [data, dev, test])
    require_one_standard_input(data, dev, test)
    require_choice("--engine", engine, ["memory", "duckdb"])
    extra = {"dev": fraction_or_path(dev), "time_limit": time_limit, "max_bins": max_bins}
    options: dict[str, Any] = {name: value for name, value in extra.items() if value is not None}
    options |= learning
    if optimal + smallest + (engine == "duckdb") > 1:
        raise OptionError("Choose one of --optimal, --smallest and --engine duckdb.")
    if engine == "duckdb":
        options |= {**reading, **({"test": test} if test else {})}
        tree = _learn_in_duckdb(data, target, task, options)
        show_and_save(tree, output)
        _say(_choices(tree))
        return

    weights = options.get("weights")
    examples = read_examples(data, target, task=task, weights=weights, **reading)
    _say(column_summary(examples))
    test_rows: Any = fraction_or_path(test)
    if isinstance(test_rows, float):
        examples, test_rows = hold_out(examples, test_rows, _seed(options, optimal or smallest))
    if optimal or smallest:
        tree, summary = _search(examples, optimal, options)
    else:
        _require_taken(lt.learn, options, "without --optimal, --smallest or --engine duckdb")
        tree = lt.learn(examples, **options, **reading)
        summary = _choices(tree)
    if isinstance(test_rows, str):
        tested = [tree.schema[name] for name in tree.tested]
        test_rows = read_labelled(tested, tree.schema.target, test_rows, weights=weights, **reading)
    show_and_save(tree, output)
    _say(summary)
    if test_rows is not None:
        # The classes weigh what they did in training, or the errors would not compare.
        test_rows, _ = with_masses(test_rows, class_factors(examples, options.get("class_weight")))
        print(f"\n{_error_report(tree, test_rows)}")


def _say(line: str) -> None:
    sys.stdout.flush()
    print(line, file=sys.stderr)


def _seed(options: dict[str, Any], is_only_for_test: bool) -> int:
    seed: int = options.pop("seed", 0) if is_only_for_test else options.get("seed", 0)
    return abs(seed)


def _require_taken(function: Callable[..., Any], options: dict[str, Any], when: str) -> None:
    for name in options.keys() - inspect.signature(function).parameters.keys():
        flag = "no-" * (options[name] is False) + name.replace("_", "-")
        raise OptionError(f"--{flag} does not apply {when}.")


def _learn_in_duckdb(data: str, target: str | None, task: str, options: dict[str, Any]) -> Tree:
    learning = {name: options[name] for name in options.keys() - ReadOptions.__annotations__}
    _require_taken(lt.learn_sql, learning, "with --engine duckdb")
    try:
        import duckdb
    except ImportError:
        raise OptionError("--engine duckdb needs DuckDB: pip install 'logictree[duckdb]'") from None
    # DuckDB would otherwise fill most of memory, and then spill into the working folder.
    with (
        tempfile.TemporaryDirectory(prefix="logictree-") as folder,
        duckdb.connect(config={"memory_limit": "1GB", "temp_directory": folder}) as connection,
    ):
        connection.execute("SET enable_progress_bar = false")
        return lt.learn_sql(connection, data, target, task=task, **options)


def _search(examples: Examples, optimal: bool, options: dict[str, Any]) -> tuple[Tree, str]:
    search: Any = lt.optimal_tree if optimal else lt.smallest_tree
    _require_taken(search, options, "with --optimal" if optimal else "with --smallest")
    if optimal and "max_depth" not in options:
        raise OptionError("--optimal needs --max-depth, such as --max-depth 3.")
    best = search(examples, **options)
    proof = "proven best" if best.proven else "not proven best"
    return best.tree, f"{_size(best.tree)}, {counted(best.errors, 'training error')}; {proof}."


def _size(tree: Tree) -> str:
    return f"{counted(len(tree.leaves), 'leaf', 'leaves')}, depth {tree.depth}"


def _choices(tree: Tree) -> str:
    """What was learned, and what `auto` stood for."""
    record = tree.graph["learning"]
    splits = f"{record['splits']} splits by {record['criterion'].replace('_', ' ')}"
    splits += " with lookahead" * record["lookahead"]
    splits += f", {record['min_leaf']} rows or more to a leaf" * (record["min_leaf"] > 1)
    pruning = "unpruned"
    if "validation" in record:
        loss = record["development_error"]
        error = (
            f"log loss {amount_text(loss)}"
            if "smoothing" in record
            else f"error {_error_text(tree, loss)}"
        )
        pruning = f"{record['prune']} pruning by {record['validation']} ({error})"
    return f"{_size(tree)}; {record['task']}, {splits}, {pruning}."


def _error_text(tree: Tree, error: float) -> str:
    return amount_text(error) if tree.schema.is_regression else share_text(error)


def _error_report(tree: Tree, test_rows: Examples) -> str:
    test, leaves = lt.evaluate(tree, test_rows), [tree.nodes[leaf] for leaf in tree.leaves]
    if tree.schema.is_regression:
        loss = sum(
            leaf["rows"] * (leaf["variance"] + (leaf["mean"] - leaf["outcome"]) ** 2)
            for leaf in leaves
        )
    else:
        place_of = tree.schema.target.index_of
        loss = sum(leaf["rows"] - leaf["counts"][place_of(leaf["outcome"])] for leaf in leaves)
    root, record = tree.nodes[0], tree.graph.get("learning", {})
    # Development rows were judged by log loss, if the tree is smoothed, and not by their error.
    training, development = (
        loss / root["rows"],
        None if "smoothing" in record else record.get("development_error"),
    )
    low, high = (_error_text(tree, end) for end in test.interval)
    gap = test.error - training
    lines = [
        ("training error", training, counted(root.get("samples", root["rows"]), "row")),
        ("development error", development, record.get("validation")),
        ("test error", test.error, f"{counted(test.rows, 'row')}, 95% interval {low} to {high}"),
        ("gap", abs(gap), f"test {'below' if gap < 0 else 'above'} training"),
    ]
    heading = ["Errors are mean square errors."] * tree.schema.is_regression
    return "\n".join(
        heading
        + [
            f"{name:<18}{_error_text(tree, error):>9}  ({remark})"
            for name, error, remark in lines
            if error is not None
        ]
    )
