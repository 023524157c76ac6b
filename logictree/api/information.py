"""Entropy, remainder and gain, as exact sympy expressions in bits."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from logictree.api.reading import Data, ReadOptions, read_examples
from logictree.runtime.errors import OptionError
from logictree.runtime.phrases import Option, Phrase
from logictree.study.distribution import entropy_of
from logictree.study.steps import Step, Working
from logictree.study.working import best_split, require_classes, root_step, working_of


def entropy(counts_or_probabilities: Iterable[Any] | Mapping[Any, Any]) -> Any:
    """The entropy of a distribution, as an exact sympy expression in bits.

    Give a count or a probability for each outcome. A float is read as the decimal that it shows,
    so 0.99 is 99/100.

    >>> entropy([6, 6]), entropy([0.25] * 4), entropy({"heads": 1, "tails": 0})
    (1, 2, 0)
    >>> round(float(entropy([0.99, 0.01])), 4)
    0.0808
    """
    return entropy_of(counts_or_probabilities)


def remainder(
    data: Data,
    attribute: str,
    target: str | None = None,
    *,
    task: str = "auto",
    **reading: Unpack[ReadOptions],
) -> Any:
    """The entropy expected after a split on `attribute`, as an exact sympy expression in bits.

    A category has a branch for each value. A number or a date is split at its best threshold.

    >>> remainder({"sky": ["sun", "sun", "rain", "rain"], "go": ["yes", "no", "no", "no"]}, "sky")
    1/2
    """
    if not isinstance(attribute, str):
        raise OptionError(f"attribute must be the name of a column, not {attribute!r}.")
    examples = read_examples(data, target, task=task, **reading)
    require_classes(examples)
    if attribute == examples.target.name:
        raise OptionError(f"{attribute} is the target. Name one of the other columns.")
    return best_split(examples, examples.inputs.column(attribute)).remainder.to_sympy()


def gains(
    data: Data,
    target: str | None = None,
    *,
    steps: bool = False,
    max_depth: int | None = None,
    task: str = "auto",
    **reading: Unpack[ReadOptions],
) -> Any:
    """Each attribute's information gain, as `{attribute: sympy expression}` in column order.

    A number or a date is scored at its best threshold. With `steps=True` the result is instead
    the working at every node of the unpruned multiway tree, down to `max_depth`; print it.

    >>> gains({"size": [1, 2, 3, 4], "odd": ["y", "n", "y", "n"], "big": ["n", "n", "y", "y"]})
    {'size': 1, 'odd': 0}
    """
    report = gain_report(data, target, steps, max_depth, task, **reading)
    if isinstance(report, Working):
        return report
    return {score.attribute: score.gain.to_sympy() for score in report.scores}


def gain_report(
    data: Data,
    target: str | None,
    steps: bool,
    max_depth: int | None,
    task: str,
    **reading: Unpack[ReadOptions],
) -> Step | Working:
    """The gains at the root or, with `steps`, at every node, as a result that prints."""
    if max_depth is not None and not steps:
        both = Option("max_depth"), Option("steps", True)
        raise OptionError(Phrase("{} limits the working that {} shows; give both.", *both))
    examples = read_examples(data, target, task=task, **reading)
    return working_of(examples, max_depth) if steps else root_step(examples)
