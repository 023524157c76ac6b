import sys

import pytest

import logictree as lt
from tests.drawing.specimens import steps
from tests.support.paths import RESTAURANT, TRUE_DECISION


def test_each_output_is_drawn_by_its_suffix_in_silence(cli, tmp_path):
    paths = [tmp_path / f"tree.{suffix}" for suffix in ("svg", "png", "pdf", "dot", "html")]
    finished = cli("draw", TRUE_DECISION, *(word for path in paths for word in ("-o", path)))
    assert (finished.code, finished.out, finished.err) == (0, "", "")
    starts = [path.read_bytes()[:4] for path in paths]
    assert starts == [b"<svg", b"\x89PNG", b"%PDF", b"digr", b"<!do"]


def test_the_flags_are_the_options_of_draw(cli):
    options = {"depth": 2, "direction": "right", "detail": "low", "title": "T", "data": RESTAURANT}
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    expected = lt.to_svg(lt.load(TRUE_DECISION), **options)
    assert cli("draw", TRUE_DECISION, "-o", "-", *flags).out == expected


@pytest.mark.parametrize(
    "words",
    [
        [TRUE_DECISION, "--highlight", "Patrons=Full", "WaitEstimate=>60"],
        ["--highlight", "Patrons=Full", "WaitEstimate=>60", TRUE_DECISION],
        [TRUE_DECISION, "--highlight", "Patrons=Full", "--highlight", "WaitEstimate=>60"],
    ],
)
def test_highlight_takes_several_cells(cli, words):
    row = {"Patrons": "Full", "WaitEstimate": ">60"}
    assert cli("draw", *words).out == lt.to_text(lt.load(TRUE_DECISION), highlight=row) + "\n"


def test_a_pipe_gets_plain_text_and_a_terminal_gets_colour(cli, monkeypatch):
    assert cli("draw", "-", stdin="a").out == "outcome\n├── not a → false\n└── a → true\n"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    coloured = cli("draw", "-e", 'x = "[red]"').out
    assert "\x1b[" in coloured
    assert "[red]" in coloured


def test_only_a_terminal_folds_a_long_tree(cli, monkeypatch, tmp_path):
    lt.save(steps(256), tmp_path / "tree.json")
    assert len(cli("draw", tmp_path / "tree.json").out.splitlines()) == 511
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    finished = cli("draw", tmp_path / "tree.json")
    assert len(finished.out.splitlines()) == 127
    assert "Folded below depth 6" in finished.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Give one model"),
        ([TRUE_DECISION, "tree.svg"], "-o before a file"),
        (["-e", "a", "--title", "T"], "--title needs a picture"),
        (["-e", "a", "-o", "tree.gif"], "suffix must be one of"),
        (["-e", "a", "--highlight", "a"], "not NAME=VALUE"),
        (["-e", "if a then yes\nif b then no"], "onflict"),
    ],
)
def test_bad_input_exits_with_a_message(cli, words, message):
    finished = cli("draw", *words)
    assert finished.code == 2
    assert message in finished.err
