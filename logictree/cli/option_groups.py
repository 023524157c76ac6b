"""Groups of flags that several commands share, each passed to its command as one dict."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeAlias

Command: TypeAlias = Callable[..., None]


class Flag(NamedTuple):
    """The type of a flag's value, and its `typer.Option`."""

    kind: Any
    option: Any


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
            values = {name: arguments.pop(name) for name in flags}
            given = {name: value for name, value in values.items() if value is not None}
            command(**arguments, **{keyword: given})

        signature = inspect.signature(command)
        own = [each for name, each in signature.parameters.items() if name != keyword]
        with_flags.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {each.name: each.annotation for each in own + added}
        return with_flags

    return decorate
