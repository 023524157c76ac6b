"""No command loses a file, leaves half of one, or ends in a traceback when its output fails."""

import os
import subprocess
import sys

import pytest

import logictree as lt
from logictree.runtime.files import whole_file
from tests.support.paths import RESTAURANT

COMMAND = [sys.executable, "-m", "logictree"]
RULES = "# by hand\nif a and b then yes\nelse no\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.rules").write_text(RULES)
    (tmp_path / "rows.csv").write_text("a,b\n" + "true,false\n" * 20_000)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("rules m.rules -o m.rules", "this command reads that file"),
        ("parse m.rules -o ./m.rules", "this command reads that file"),
        ("predict m.rules rows.csv -o rows.csv", "this command reads that file"),
        ("check m.rules -o rows.csv", "use .txt or .json"),
        ("rules m.rules -o m.svg", "use logictree draw"),
        ("draw m.rules -o m.sql", "use logictree export"),
        ("export m.rules --to sql -o m.py", "use .sql"),
        ("predict m.rules rows.csv -o out.xlsx", "use .csv"),
        ("parse m.rules -o m.svg -o absent/m.json", "there is no folder absent"),
        ("predict - -", "Standard input can hold only one"),
    ],
)
def test_an_output_that_would_mislead_or_lose_a_file_is_refused_first(command, cause, cli, folder):
    before = contents(folder)
    finished = cli(*command.split())
    assert (finished.code, finished.out) == (2, "")
    assert cause in finished.err
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["folder.json", "n" * 300 + ".json"], ids=["folder", "long"])
def test_an_output_that_cannot_be_written_is_refused_before_learning(name, cli, folder):
    (folder / "folder.json").mkdir()
    finished = cli("learn", RESTAURANT, "-o", "first.json", "-o", name)
    assert finished.code == 2
    assert finished.err.startswith("error: Cannot write")
    assert not (folder / "first.json").exists()


@pytest.mark.parametrize(
    ("suffix", "write"),
    [(".svg", lt.to_svg), (".sql", lt.to_sql), (".py", lt.to_python), (".mmd", lt.to_mermaid)],
)
def test_save_writes_what_the_command_can(folder, suffix, write):
    lt.save(model := lt.parse("a and x > 1"), f"m{suffix}")
    assert (folder / f"m{suffix}").read_text(encoding="utf-8").strip() == write(model).strip()


def test_draw_points_to_save(folder):
    with pytest.raises(lt.LogicTreeError, match="use save"):
        lt.draw(lt.parse("a"), "m.json")


def test_an_interrupted_write_leaves_the_old_file(folder):
    def write_and_stop():
        with whole_file("m.rules") as stream:
            stream.write(b"if a")
            raise KeyboardInterrupt

    before = contents(folder)
    with pytest.raises(KeyboardInterrupt):
        write_and_stop()
    assert contents(folder) == before


def test_ctrl_c_ends_a_command_quietly(cli, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(lt, "to_rules", interrupt)
    finished = cli("rules", "-e", "a or b")
    assert (finished.code, finished.out, finished.err.strip()) == (130, "", "")


def test_a_full_disk_leaves_the_old_file(folder):
    resource = pytest.importorskip("resource")
    (folder / "tree.html").write_text("old")
    before = contents(folder)
    finished = subprocess.run(
        [*COMMAND, "learn", RESTAURANT, "-o", "tree.html"],
        capture_output=True,
        text=True,
        # The limit would also cut short any bytecode that this run is the first to cache.
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert finished.returncode == 2
    assert finished.stderr.splitlines()[-1].startswith("error: Cannot write tree.html")
    assert contents(folder) == before


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.slow
def test_a_closed_pipe_is_neither_a_finding_nor_a_traceback(unbuffered, folder):
    with subprocess.Popen(
        [*COMMAND, "predict", "m.rules", "rows.csv"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
    ) as process:
        assert process.stdout.readline().strip() == b"a,b,prediction"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
