"""A trampoline, which runs recursive algorithms off the call stack: a call is a `yield`."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

_Result = TypeVar("_Result")

Recursion: TypeAlias = Generator[Any, Any, _Result]
"""A function that writes `answer = yield function(...)` where it would call itself."""


def run(call: Recursion[_Result]) -> _Result:
    """The result of a call, however deep its own calls go."""
    calls: list[Recursion[Any]] = [call]
    result: Any = None
    while calls:
        try:
            calls.append(calls[-1].send(result))
            result = None
        except StopIteration as finished:
            calls.pop()
            result = finished.value
    answer: _Result = result
    return answer
