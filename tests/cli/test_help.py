import re
import subprocess
import sys

import pytest
import typer

from logictree.cli import application

COMMANDS = typer.main.get_command(application()).commands


@pytest.fixture(autouse=True)
def narrow_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def headings(text):
    return re.findall(r"(?m)^(\w.*):$", text)


def test_each_command_is_listed_once_under_a_job_with_its_whole_summary(cli):
    text = cli("--help").out
    assert sorted(re.findall(r"(?m)^  ([a-z][a-z-]+)  +[A-Z].*\w\.$", text)) == sorted(COMMANDS)
    assert headings(text)[0] == "Learn, convert and draw"
    assert max(map(len, text.splitlines())) < 80


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_lists_every_flag_within_80_columns(name, cli):
    text = cli(name, "--help").out
    terms = " ".join(re.findall(r"(?m)^  (-.*?)(?:  |$)", text)).replace(",", " ").split()
    options = [each for each in COMMANDS[name].params if each.param_type_name == "option"]
    assert {flag for each in options for flag in each.opts + each.secondary_opts} <= set(terms)
    assert headings(text)[:2] == ["Arguments", "Options"]
    assert f"  logictree {name} " in text
    assert max(map(len, text.splitlines())) < 80
    assert not re.search(r"(?m)\w-$|None", text)


def test_options_stand_under_their_job(cli):
    sections = {part.split(":")[0]: part for part in cli("learn", "-h").out.split("\n\n")}
    assert "--target" in sections["Options"]
    assert "--max-depth N" in sections["Size and pruning"]
    assert "--separator" in sections["Reading the table"]


def test_a_misspelt_command_is_refused(cli):
    finished = cli("lern", "table.csv")
    assert (finished.code, "lern" in finished.err) == (2, True)


def test_the_list_of_commands_loads_none_of_them():
    script = (
        "import atexit, sys; from logictree.cli import main; "
        "atexit.register(lambda: print('logictree.api' in sys.modules)); main(['--help'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("False\n")
