"""The `rules` and `parse` commands."""

from typing import Annotated, Any

import logictree as lt
from logictree.api.conversion import DEFAULT_MAX_NODES, DEFAULT_TIME_LIMIT
from logictree.api.outcomes import outcome_named
from logictree.api.rules import printed_rules
from logictree.api.suffixes import format_of
from logictree.cli.common import (
    FormulaOption,
    ModelArgument,
    OutputOption,
    OutputsOption,
    ProbaOfOption,
    ProbaOption,
    emit,
)
from logictree.cli.draw import AsWrittenOption, ShareOption, ordered_names
from logictree.cli.help import Heading, option
from logictree.cli.models import Loading, LoadingButTarget, answers_column, read_model
from logictree.cli.outputs import TREES, require_output, require_outputs
from logictree.cli.printing import show_and_save
from logictree.cli.table_options import FileFlags
from logictree.runtime.errors import OptionError, note

_SUFFIXES = (".rules", ".json")

AssumeOption = Annotated[
    str | None,
    option("FORMULA", "What every input meets; the rest are don't-cares.", Heading.RULES),
]
MaxNodesOption = Annotated[
    int, option("N", "The largest tree to build from rules.", Heading.LIMITS)
]
TimeLimitOption = Annotated[
    float, option("SECONDS", "The most to spend on finding shorter rules.", Heading.LIMITS)
]


def rules(
    model: ModelArgument = None,
    formula: FormulaOption = None,
    output: OutputOption = None,
    form: Annotated[
        str,
        option("minimal|paths", "The shortest rules, or one rule for each leaf.", Heading.RULES),
    ] = "minimal",
    use_else: Annotated[
        bool | None,
        option(
            "--use-else/--no-use-else --else/--no-else",
            "Make the outcome with the longest rules the else, or spell out every outcome. "
            "The default is an else for minimal rules, and none for paths.",
            Heading.RULES,
        ),
    ] = None,
    data: Annotated[
        str | None,
        option("--data DATA", "Comment each rule with its coverage of these rows.", Heading.ROWS),
    ] = None,
    target: Annotated[
        str | None,
        option(
            "COLUMN", "The column of DATA with the answers, or the output to use.", Heading.ROWS
        ),
    ] = None,
    time_limit: TimeLimitOption = DEFAULT_TIME_LIMIT,
    max_nodes: MaxNodesOption = DEFAULT_MAX_NODES,
    outcome: Annotated[
        str | None,
        option("--for CLASS", "Put this outcome's rules first, never as else.", Heading.RULES),
    ] = None,
    assume: AssumeOption = None,
    prune: Annotated[
        str | None,
        option(
            "DATA",
            "Drop the rules and conditions that these rows do not support. This changes "
            "the decision.",
            Heading.RULES,
        ),
    ] = None,
    proba: ProbaOption = False,
    proba_of: ProbaOfOption = None,
    *,
    reading: FileFlags,
    loading: LoadingButTarget,
) -> None:
    """Write a model as rules that decide the same on every row, or prune them.

    \b
    logictree rules tree.json --data table.csv -o tree.rules
    logictree rules -e "a and b or a and not b"
    logictree rules tree.json --for Yes --assume "age >= 18"
    logictree rules tree.json --prune table.csv
    """
    require_output(output, "these are rules", _SUFFIXES, [model, data, prune])
    exact = {"--data": data, "--for": outcome, "--assume": assume, "--use-else": use_else}
    exact |= {"--form": None if form == "minimal" else form, "--proba": proba_of or proba or None}
    for flag in (flag for flag, given in exact.items() if given is not None and prune is not None):
        raise OptionError(f"--prune chooses and measures its own rules, so it cannot take {flag}.")
    loaded = read_model(model, formula, loading, target)
    if prune is not None:
        found = lt.prune_rules(loaded, prune, target=target, **reading)
    else:
        found = lt.to_rules(
            loaded,
            form,
            use_else,
            data=data,
            target=answers_column(loaded, target, data),
            proba=proba_of or proba,
            time_limit=time_limit,
            max_nodes=max_nodes,
            outcome=outcome_named(outcome, loaded.schema),
            assume=assume,
            **reading,
        )
    if output is not None and output.suffix.lower() in _SUFFIXES:
        lt.save(found, output)
    else:
        emit(printed_rules(found), output)
    if prune is not None:
        note(found.comment)
    elif form == "minimal" and not found.proven:
        where = "" if assume is None else " under the assumption"
        note(f"The rules are equivalent to the model{where}, but not proven to be the shortest.")


def parse(
    model: ModelArgument = None,
    formula: FormulaOption = None,
    outputs: OutputsOption = None,
    smallest: Annotated[
        bool, option("--smallest", "Search for the tree with the fewest leaves.", Heading.SEARCH)
    ] = False,
    splits: Annotated[
        str | None,
        option(
            "multiway|binary",
            "With --smallest: a branch for each category (the default), or two groups.",
            Heading.SEARCH,
        ),
    ] = None,
    time_limit: Annotated[
        float | None,
        option("SECONDS", "With --smallest: when to settle for the best so far.", Heading.SEARCH),
    ] = None,
    max_nodes: MaxNodesOption = DEFAULT_MAX_NODES,
    order: Annotated[
        str | None, option("A,B,C", "Test these attributes first, in this order.", Heading.SHAPE)
    ] = None,
    share: ShareOption = None,
    as_written: AsWrittenOption = None,
    *,
    loading: Loading,
) -> None:
    """Turn a formula or rules into a tree, and print it.

    \b
    logictree parse policy.rules -o policy.svg
    logictree parse -e "member and (bill > 40 or guests >= 6)"
    """
    require_outputs(outputs, TREES, [model])
    given = {"splits": splits, "time_limit": time_limit}
    search: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if search and not smallest:
        raise OptionError("--splits and --time-limit apply only with --smallest.")
    if order is not None and smallest:
        raise OptionError("--smallest chooses its own order of tests, so it cannot take --order.")
    given_model = read_model(model, formula, loading)
    names = None if order is None else ordered_names(order, given_model.schema)
    if share and not outputs:
        raise OptionError("--share needs a picture: add -o tree.svg.")
    if share and not smallest and all("draw" in format_of(path).uses for path in outputs or ()):
        for path in outputs or ():  # No tree is built, as it may be far too large.
            lt.draw(given_model, path, share=True, order=names, as_written=as_written)
        return
    tree = lt.to_tree(given_model, max_nodes=max_nodes, order=names)
    if smallest:
        tree = lt.smallest_tree(tree, **search).tree
    show_and_save(tree, outputs, share=share, order=names, as_written=as_written)
