"""Groups of flags that several commands share, each passed to its command as one dict."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeAlias

from logictree.runtime.errors import OptionError

Command: TypeAlias = Callable[..., None]

_LONGEST_RANGE = 100_000


class Flag(NamedTuple):
    """The type of a flag's value, its `typer.Option`, and any further reading of the value."""

    kind: Any
    option: Any
    read: Callable[[Any], Any] | None = None


def option_group(keyword: str, **flags: Flag) -> Callable[[Command], Command]:
    """A decorator that gives a command the flags in place of its parameter `keyword`.

    The command receives just the flags that the user gave, so the defaults stay in one place:
    the public function that it passes them to.
    """
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[flag.kind | None, flag.option],
        )
        for name, flag in flags.items()
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**arguments: Any) -> None:
            given = {
                name: flag.read(value) if flag.read else value
                for name, flag in flags.items()
                if (value := arguments.pop(name, None)) is not None
            }
            command(**arguments, **{keyword: given})

        signature = inspect.signature(command, eval_str=True)
        own = [each for name, each in signature.parameters.items() if name != keyword]
        with_flags.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {each.name: each.annotation for each in own + added}
        return with_flags

    return decorate


def whole_numbers(text: str, noun: str = "a whole number") -> list[int]:
    """The numbers and ranges that a flag lists.

    >>> whole_numbers("2,7-9,12")
    [2, 7, 8, 9, 12]
    """
    numbers: list[int] = []
    for part in text.split(","):
        first, _, last = part.partition("-")
        try:
            span = range(int(first), int(last or first) + 1)
        except ValueError:
            span = range(0)
        if not span or span.stop - span.start > _LONGEST_RANGE:
            raise OptionError(f"{part!r} is not {noun} or a short range, such as 40-42.")
        numbers.extend(span)
    return numbers
