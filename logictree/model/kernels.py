"""Hot loops that run interpreted on small inputs and compiled on large ones.

A kernel is a plain function over arrays. numba is not even imported until the work repays it,
so a small table never waits for the compiler.
"""

import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

# About as many steps as Python takes while numba starts and loads a cached kernel.
STEPS_WORTH_COMPILING = 400_000

_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
_options: dict[Callable[..., Any], dict[str, Any]] = {}
_lock = threading.Lock()
_always = threading.Event()


def kernel(function: _Function) -> _Function:
    """Mark a function that compiled code may call. It must not allocate arrays.

    In return numba counts no references in it, which is most of the cost of a call.
    """
    return _marked(function, _nrt=False)


def allocating_kernel(function: _Function) -> _Function:
    """Mark a function that compiled code may call, and that makes arrays of its own."""
    return _marked(function, _nrt=True)


def _marked(function: _Function, **options: Any) -> _Function:
    _options[function] = options = {"error_model": "numpy", **options}
    _unregistered.append((function, options))
    return function


def runner(function: _Function, steps: float) -> _Function:
    """The kernel to call for about `steps` turns of its inner loop: itself, or compiled."""
    if function not in _compiled and steps < STEPS_WORTH_COMPILING and not _always.is_set():
        return function
    with _lock:
        if function not in _compiled:
            _compiled[function] = _compile(function)
    return cast(_Function, _compiled[function])


def compile_from_now_on() -> None:
    """For a caller with so many small jobs ahead that together they repay the compiler."""
    _always.set()


def _compile(function: Callable[..., Any]) -> Callable[..., Any]:
    import numba
    from numba.extending import register_jitable

    _announce_compiling()
    while _unregistered:
        helper, options = _unregistered.pop()
        register_jitable(**options)(helper)
    twin: Callable[..., Any]
    try:
        twin = numba.njit(cache=True, nogil=True, **_options[function])(function)
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        twin = numba.njit(nogil=True, **_options[function])(function)
    return twin


@cache
def _announce_compiling() -> None:
    """Have numba tell the user, once, when a kernel is not in its cache."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, started: Any) -> None:
            if not self.said and started.data["dispatcher"].py_func in _compiled:
                self.said = True
                print("logictree: compiling for speed; later runs skip this.", file=sys.stderr)

        def on_end(self, ended: Any) -> None:
            """Nothing is said when it is done."""

    event.register("numba:compile", Announcer())
