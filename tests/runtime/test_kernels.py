import importlib
import math
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from logictree.runtime import kernels

PREDICT_MANY = """
import numpy as np, logictree as lt
x = np.arange(3_000_000.0)
print(lt.predict(lt.parse("x >= 1000"), {"x": x}).sum())
"""


@pytest.mark.slow
def test_a_first_compile_says_so_and_is_cached(tmp_path):
    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [sys.executable, "-c", PREDICT_MANY]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return done.stdout.strip(), "compiling" in done.stderr

    assert [run(), run()] == [("2999000", True), ("2999000", False)]


HELPER = """
from logictree.runtime.kernels import kernel
FACTOR = {}
@kernel
def scaled(x):
    return FACTOR * x + {}
"""
ENTRY = """
from logictree.runtime.kernels import kernel
from edited_helper import scaled
@kernel
def entry(x):
    return scaled(x)
"""


def test_an_edit_in_another_file_is_never_run_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(kernels, "_compiled", {})
    (tmp_path / "edited_entry.py").write_text(ENTRY)

    def run(factor, offset):
        (tmp_path / "edited_helper.py").write_text(HELPER.format(factor, offset))
        importlib.invalidate_caches()
        entry = importlib.import_module("edited_entry").entry
        result = kernels._is_cached(entry), kernels.runner(entry, math.inf)(10)
        del sys.modules["edited_entry"], sys.modules["edited_helper"]
        return result

    assert [run(2, 0), run(2, 0)] == [(False, 20), (True, 20)]
    assert [run(3, 0), run(3, 1)] == [(False, 30), (False, 31)]


def test_numba_counts_no_references_in_a_kernel(monkeypatch):
    from numba.core.errors import NumbaError

    @kernels.kernel
    def allocating(size):
        return np.empty(size).size

    monkeypatch.setattr(kernels, "_compiled", {})
    with pytest.raises(NumbaError, match=r"array passed into the function|NRT"):
        kernels.runner(allocating, math.inf)(3)


def test_a_compile_in_another_thread_is_waited_for():
    import numba
    from numba.extending import overload

    compiling, finish = threading.Event(), threading.Event()

    def slow_to_compile():
        raise NotImplementedError

    @overload(slow_to_compile)
    def _():
        compiling.set()
        finish.wait(30)
        return lambda: 1

    thread = threading.Thread(target=numba.njit(lambda: slow_to_compile()))
    thread.start()
    assert compiling.wait(30)
    threading.Timer(0.1, finish.set).start()
    kernels.waited_for_compiler()
    assert finish.is_set()
    thread.join()


@pytest.mark.slow
@pytest.mark.parametrize("delay", [0.1, 0.4, 0.6, 0.8, 1.2])
def test_ctrl_c_is_never_lost_in_the_compiler(delay, tmp_path):
    table = np.random.default_rng(0).integers(0, 9, (40_000, 30))
    header = ",".join(f"x{at}" for at in range(30))
    np.savetxt(path := tmp_path / "table.csv", table, "%d", ",", header=header, comments="")
    with subprocess.Popen(
        [sys.executable, "-m", "logictree", "learn", path],
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert any("compiling" in line for line in process.stderr)
        time.sleep(delay)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 130)
