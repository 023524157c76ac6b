"""Two sources with several outputs each, paired by the outputs' names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from logictree.model.results import Result
from logictree.model.tree import Model
from logictree.model.values import name_text
from logictree.runtime.errors import OptionError
from logictree.runtime.phrases import Option, Phrase


@dataclass(frozen=True, repr=False)
class LostOutput(Result):
    """An output that only one of two sources has, which is a difference between them."""

    name: str
    is_in_first: bool

    def _lines(self) -> Iterator[object]:
        side = "first" if self.is_in_first else "second"
        yield f"The models differ: only the {side} gives {name_text(self.name)}."
        yield Phrase("To compare just one output, name it with {}.", Option("target"))

    def to_dict(self) -> dict[str, Any]:
        return {"equivalent": False, "only_in": "first" if self.is_in_first else "second"}


def paired_outputs(
    olds: Sequence[Model], news: Sequence[Model]
) -> dict[str, tuple[Model, Model] | LostOutput]:
    """The two models for each output. Two lone models are a pair whatever they are called."""
    if len(olds) == len(news) == 1:
        return {"": (olds[0], news[0])}
    old, new = ({each.schema.target.name: each for each in side} for side in (olds, news))
    if old.keys().isdisjoint(new):
        raise OptionError(
            f"The first model gives {', '.join(old)}, but the second {', '.join(new)}.",
            Phrase("Choose one output with {}.", Option("target")),
        )
    return {
        name: (old[name], new[name])
        if name in old and name in new
        else LostOutput(name, name in old)
        for name in old | new
    }
