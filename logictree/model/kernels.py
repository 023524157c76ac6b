"""Hot loops that run interpreted on small inputs and compiled on large ones.

A kernel is a plain function over arrays. numba is not even imported until the work repays it,
so a small table never waits for the compiler.
"""

import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

# About as many steps as Python takes while numba starts and loads a cached kernel.
STEPS_WORTH_LOADING = 200_000
_COMPILING_OVER_LOADING = 12

_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
_options: dict[Callable[..., Any], dict[str, Any]] = {}
_steps_asked: defaultdict[Callable[..., Any], float] = defaultdict(float)
_lock = threading.Lock()


def kernel(function: _Function) -> _Function:
    """Mark a function that compiled code may call. It must not allocate arrays.

    In return numba counts no references in it, which is most of the cost of a call.
    """
    return _marked(function)


def inlined_kernel(function: _Function) -> _Function:
    """A `kernel` that is called once per row, so that even the call would cost too much."""
    return _marked(function, forceinline=True)


def _marked(function: _Function, **options: Any) -> _Function:
    _options[function] = options = {"error_model": "numpy", "_nrt": False, **options}
    _unregistered.append((function, options))
    return function


def runner(function: _Function, steps: float) -> _Function:
    """The kernel to call for about `steps` turns of its inner loop: itself, or compiled.

    Steps add up over calls, so a long run of small jobs is compiled too.
    """
    with _lock:
        if function not in _compiled:
            _steps_asked[function] += steps
            if not _repays_compiling(function, _steps_asked[function]):
                return function
            _compiled[function] = _twin(function)
    return cast(_Function, _compiled[function])


def _repays_compiling(function: Callable[..., Any], steps: float) -> bool:
    if _compiled:  # numba has started, so one more kernel costs little.
        return steps >= STEPS_WORTH_LOADING / 50
    if steps < STEPS_WORTH_LOADING:
        return False
    return steps >= STEPS_WORTH_LOADING * _COMPILING_OVER_LOADING or _is_cached(function)


@cache
def _is_cached(function: Callable[..., Any]) -> bool:
    folder = _twin(function).stats.cache_path
    module = function.__module__.rpartition(".")[2]
    return bool(folder) and any(Path(folder).glob(f"{module}.{function.__name__}-*.nbi"))


@cache
def _twin(function: Callable[..., Any]) -> Any:
    """numba's version of a kernel, which compiles or loads when it is first called."""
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
