import io
import sys
import time

import pytest

from logictree.runtime import progress as module
from logictree.runtime.progress import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def wait_for(self, text):
        deadline = time.monotonic() + 20
        while text not in self.getvalue():
            assert time.monotonic() < deadline, self.getvalue()
            time.sleep(0.002)


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(module, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(module, "_REFRESH_SECONDS", 0.002)


def test_work_that_never_reports_shows_until_a_measured_step_takes_over(at_once, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    output = sys.stdout
    with progress("Reading"):
        terminal.wait_for("Reading")
        assert sys.stdout is output
        with progress("Folds", 4) as report, progress("Inner", 2):
            report(3)
            terminal.wait_for("75%")
    assert "Inner" not in terminal.getvalue()
    assert sys.stderr is terminal


def test_the_bar_ends_with_an_error(at_once, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())

    @progress("Reading")
    def interrupted():
        terminal.wait_for("Reading")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert "\x1b[?25h" in terminal.getvalue(), "the cursor is shown again"
    assert sys.stderr is terminal


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_quick_work_shows_nothing(stream, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream())
    with progress("Reading", 1) as report:
        report(1)
    assert sys.stderr.getvalue() == ""
