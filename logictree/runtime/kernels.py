"""Hot loops that are compiled once an input is large enough.

A kernel is a plain function over arrays. numba is not even imported until the work repays it,
so a small table never waits for the compiler.

This is the only file that knows numba. It leans on three of its private parts: the `_nrt` option,
the names of its cache files and its compiler's lock. tests/runtime/test_kernels.py checks each.
"""

import hashlib
import marshal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

# About as many steps as Python takes while numba starts and loads a cached kernel.
STEPS_WORTH_LOADING = 200_000
_COMPILING_OVER_LOADING = 12
_NOTICEABLE_SECONDS = 0.01
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

_unregistered: list[Callable[..., Any]] = []
_compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
_options: dict[Callable[..., Any], dict[str, Any]] = {}
_steps_asked: defaultdict[Callable[..., Any], float] = defaultdict(float)
_lock = threading.Lock()


def kernel(function: _Function) -> _Function:
    """Mark a function that compiled code may call. It must not allocate arrays.

    In return numba counts no references in it, which is most of the cost of a call.
    """
    _options[function] = _OPTIONS
    _unregistered.append(function)
    return function


def inlined_kernel(function: _Function) -> _Function:
    """A `kernel` that is called once per row, so that even the call would cost too much."""
    _options[kernel(function)] = {**_OPTIONS, "forceinline": True}
    return function


def runner(function: _Function, steps: float) -> _Function:
    """The function to call for about `steps` turns of a kernel's loop: itself, or it compiled.

    Steps add up over calls, so a long run of small jobs is compiled too.
    """
    with _lock:
        if function not in _compiled:
            _steps_asked[function] += steps
            if not _repays_compiling(function, _steps_asked[function]):
                return function
            _compiled[function] = partial(_call, _jitted(function))
    return cast(_Function, _compiled[function])


def _call(jitted: Any, *arguments: Any) -> Any:
    """A compiled kernel's result. It compiles on another thread, as LLVM would swallow Ctrl-C."""
    if jitted.overloads or threading.current_thread() is not threading.main_thread():
        return jitted(*arguments)
    compiler = ThreadPoolExecutor(max_workers=1)
    first_call = compiler.submit(jitted, *arguments)
    compiler.shutdown(wait=False)
    while not wait([first_call], timeout=0.05).done:
        pass  # Under polars' signal handler, Ctrl-C does not end a wait that has no timeout.
    return first_call.result()


def waited_for_compiler() -> bool:
    """Wait until no thread is starting numba or compiling a kernel, and say whether one was."""
    started = time.monotonic()
    from numba.core.compiler_lock import global_compiler_lock

    with global_compiler_lock:
        return time.monotonic() - started > _NOTICEABLE_SECONDS


def _repays_compiling(function: Callable[..., Any], steps: float) -> bool:
    """Whether so many steps take longer in Python than compiling the kernel, or loading it."""
    if steps >= STEPS_WORTH_LOADING * _COMPILING_OVER_LOADING:
        return True
    # Once numba has started, one more kernel from the cache costs little.
    return steps >= STEPS_WORTH_LOADING / (50 if _compiled else 1) and _is_cached(function)


@cache
def _is_cached(function: Callable[..., Any]) -> bool:
    folder = _jitted(function).stats.cache_path
    return bool(folder) and any(Path(folder).glob(f"*.{function.__qualname__}-*.nbi"))


def _fingerprint(entry: Callable[..., Any]) -> str:
    """A digest of a kernel's code, with the kernels, constants and named tuples that it uses."""
    digest, reached = hashlib.sha256(), [entry]
    for function in reached:
        code = function.__code__
        digest.update(marshal.dumps(code, 2))  # Later versions vary with reference counts.
        digest.update(repr((_options[function], function.__defaults__)).encode())
        for used in (
            *map(function.__globals__.get, code.co_names),
            *(cell.cell_contents for cell in function.__closure__ or ()),
            *function.__annotations__.values(),
        ):
            if not isinstance(used, FunctionType):
                digest.update(_layout(used).encode())
            elif used in _options and used not in reached:
                reached.append(used)
    return digest.hexdigest()[:16]


def _layout(used: Any) -> str:
    """Text for what compiled code keeps of a global: a constant, or a named tuple's fields."""
    if isinstance(used, type) and issubclass(used, tuple):
        return repr([(name, _layout(kind)) for name, kind in used.__annotations__.items()])
    return repr(used) if isinstance(used, int | float | tuple) else ""


@cache
def _jitted(function: Callable[..., Any]) -> Any:
    """numba's version of a kernel, which compiles or loads when it is first called."""
    import numba
    from numba.extending import register_jitable

    _announce_compiling()
    while _unregistered:
        helper = _unregistered.pop()
        register_jitable(**_options[helper])(helper)
    # numba names its cache files by this, and by itself notices edits in the entry's file alone.
    function.__qualname__ = f"{function.__name__}_{_fingerprint(function)}"
    try:
        return numba.njit(cache=True, nogil=True, **_options[function])(function)
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        return numba.njit(nogil=True, **_options[function])(function)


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
