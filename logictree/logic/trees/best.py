"""What the searches for a best tree share: the result, and work in the background."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from logictree.model.tree import Tree
from logictree.runtime.errors import LimitError, counted
from logictree.runtime.phrases import Option, Phrase

GRACE_SECONDS = 0.5
"""How long past the time limit a search waits for the tree that it starts from."""

_Result = TypeVar("_Result")


@dataclass(frozen=True, repr=False)
class BestTree:
    """The best tree that a search found."""

    tree: Tree
    errors: int
    """How many rows of the table the tree gets wrong; 0 for the tree of a model."""
    proven: bool
    """Whether the search ruled out every better tree."""

    def __str__(self) -> str:
        size = counted(len(self.tree.leaves), "leaf", "leaves")
        verdict = "proven best" if self.proven else "not proven best"
        return f"{counted(self.errors, 'error')}, {size}, depth {self.tree.depth}: {verdict}"

    def __repr__(self) -> str:
        return f"<BestTree {self}>"


def too_late() -> LimitError:
    """The error to raise when the time limit ends before any tree is found."""
    return LimitError(
        "The time limit came before any tree that fits was found.",
        Phrase("Raise {}.", Option("time_limit")),
    )


def in_background(work: Callable[[], _Result]) -> "Future[_Result]":
    """A future for work that runs in a thread, since it cannot be stopped, such as compiling.

    It goes on if the search ends first, so that the next search finds the kernels compiled.
    """
    worker = ThreadPoolExecutor(max_workers=1)
    outcome = worker.submit(work)
    worker.shutdown(wait=False)
    return outcome
