import os
import subprocess
import sys

import pytest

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
