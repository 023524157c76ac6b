"""What the readers of files with several outputs share: sheets, DMN and SQL."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from logictree.model.spellings import loose
from logictree.model.values import name_text
from logictree.runtime.errors import OptionError, errors_in, suggestion
from logictree.runtime.phrases import Text


def loading(source: str) -> AbstractContextManager[None]:
    """A block whose errors open with the name of the file that is being loaded."""
    return errors_in(f"Cannot load {source}: ")


def places_named(names: Sequence[str], wanted: str) -> list[int]:
    """The places of the names that equal `wanted` or, failing that, do so in any letter case."""
    exact = [at for at, name in enumerate(names) if name == wanted]
    return exact or [at for at, name in enumerate(names) if loose(name) == loose(wanted)]


def picked_outputs(names: Sequence[str], target: str | None, remedy: Text = "") -> list[int]:
    """The place of the `target` among the outputs or, without one, all their places.

    >>> picked_outputs(["price", "days"], "Days"), picked_outputs(["price", "days"], None)
    ([1], [0, 1])
    """
    if target is None:
        return list(range(len(names)))
    if found := places_named(names, target):
        return found[:1]
    cause = f"it has no output {name_text(target)}."
    if nearest := suggestion(target, names).strip():
        raise OptionError(cause, nearest)
    raise OptionError(f"{cause} It has {', '.join(map(name_text, names))}.", remedy)
