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


class Group(dict[str, Flag]):
    """Flags by name. A command's parameter of type `Annotated[dict, Group(...)]` stands for them.

    It holds just the flags that the user gave, so the defaults stay in one place: the public
    function that the command passes them to.
    """


def with_groups(command: Command) -> Command:
    """The command with the flags of each `Group` in place of the parameter that stands for it."""
    signature = inspect.signature(command, eval_str=True)
    groups: dict[str, Group] = {}
    parameters = []
    for keyword, own in signature.parameters.items():
        group = getattr(own.annotation, "__metadata__", [None])[0]
        if not isinstance(group, Group):
            parameters.append(own)
            continue
        groups[keyword] = group
        for name, flag in group.items():
            annotation: Any = Annotated[flag.kind | None, flag.option]
            parameters.append(own.replace(name=name, default=None, annotation=annotation))

    @functools.wraps(command)
    def with_flags(**arguments: Any) -> None:
        for keyword, group in groups.items():
            arguments[keyword] = {
                name: flag.read(value) if flag.read else value
                for name, flag in group.items()
                if (value := arguments.pop(name, None)) is not None
            }
        command(**arguments)

    with_flags.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_flags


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
