"""The flags that say how a tree is learned, for every command that learns one."""

from typing import Any

import typer

from logictree.cli.option_groups import Flag, option_group


def _flag(kind: Any, metavar: str, meaning: str) -> Flag:
    return Flag(kind, typer.Option(metavar=metavar, help=meaning))


with_learning_options = option_group(
    "learning",
    criterion=_flag(
        str, "NAME", "What scores a split: entropy (the default), gain_ratio, gini or mistakes."
    ),
    splits=_flag(
        str, "KIND", "multiway (a branch per category), binary (two groups of them) or auto."
    ),
    prune=_flag(
        str,
        "METHOD",
        "none, error, chi2, cost or auto: no pruning under 50 rows, else by cross-validation.",
    ),
    max_depth=_flag(int, "N", "At most N tests on any path."),
    max_leaves=_flag(int, "N", "At most N leaves; the best splits are made first."),
    min_gain=_flag(float, "X", "Split only for a gain of at least X per row (bits, for entropy)."),
    min_split=_flag(int, "N", "Split only a node with at least N rows (default 2)."),
    min_leaf=_flag(int, "N", "Leave at least N rows in each branch that has any (default 1)."),
    lookahead=Flag(
        bool,
        typer.Option(
            "--lookahead/--no-lookahead",
            help="Score a split by the best two levels under it (default: where it helps).",
        ),
    ),
    folds=_flag(int, "N", "Folds for cross-validation (default 5)."),
    seed=_flag(int, "N", "Seed for dealing rows into folds and samples (default 0)."),
    threads=_flag(int, "N", "Threads to use (default: all). The result is the same on any."),
)
"""Adds the flags to a command, and passes those that were given as its keyword `learning`."""
