"""Runs the examples in README.md and docs/, one page to a test, in a folder with examples/.

- `python` blocks are doctests, and share one namespace for each page.
- `console` blocks hold `$ command` lines, each followed by its standard output, in which `...`
  matches anything. A command that ends in `# exits 1` must do so. `|`, `> file` and `2>&1` work.
- `sh` blocks are not run, but for the README's first command, whose tree its examples use.
- `rules` blocks must parse.
- A block whose first line is `# file: NAME` is first written to that file, without that line.
"""

import doctest
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import logictree as lt
from tests.support.paths import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)(```+)(\w*)[^\n]*\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
MATCHING = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@dataclass
class Block:
    language: str
    text: str
    page: str
    line: int


def blocks_of(page, markdown):
    for fence in FENCE.finditer(markdown):
        text = re.sub(f"(?m)^{fence[1]}", "", fence[4])
        yield Block(fence[3], text, page, markdown.count("\n", 0, fence.start(4)))


def run_page(page, markdown, cli):
    namespace = {"__name__": "__main__"}
    for block in blocks_of(page, markdown):
        if named := re.match(r"# file: *(\S+) *\n", block.text):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(block.text[named.end() :], encoding="utf-8")
        if block.language == "rules":
            lt.parse_rules("\n" * block.line + block.text)
        elif block.language == "python" and not named:
            run_doctest(block, namespace)
        elif block.language == "console":
            run_console(block, cli)
        elif block.language == "sh" and page == "README.md":
            assert run_pipeline(block.text.splitlines()[0], cli)[0] == 0


def run_doctest(block, namespace):
    test = doctest.DocTestParser().get_doctest(block.text, {}, block.page, block.page, block.line)
    assert test.examples, f"{block.page}:{block.line}: a python block needs >>> prompts"
    test.globs, report = namespace, []
    runner = doctest.DocTestRunner(verbose=False, optionflags=MATCHING | doctest.FAIL_FAST)
    if runner.run(test, out=report.append, clear_globs=False).failed:
        pytest.fail("".join(report), pytrace=False)


def run_console(block, cli):
    commands = COMMAND.findall(block.text)
    assert commands, f"{block.page}:{block.line}: a console block needs $ prompts"
    for command, shown in commands:
        exits = re.search(r"# exits (\d+)\s*$", command)
        code, out, err = run_pipeline(command.replace("\\\n", " "), cli)
        right_output = doctest.OutputChecker().check_output(shown, out, MATCHING)
        if code != (int(exits[1]) if exits else 0) or not right_output:
            pytest.fail(
                f"{block.page}:{block.line}: $ {command}\nexited {code}\n"
                f"--- the page shows\n{shown}--- standard output\n{out}--- standard error\n{err}",
                pytrace=False,
            )


def run_pipeline(command, cli):
    stages = [[]]
    for word in shlex.split(command, comments=True):
        if word == "|":
            stages.append([])
        else:
            stages[-1].append(word)
    out = errors = ""
    for words in stages:
        merged = "2>&1" in words
        words = [word for word in words if word != "2>&1"]
        source, destination = take_file(words, "<"), take_file(words, ">")
        code, out, err = run_command(words, source.read_text("utf-8") if source else out, cli)
        out, errors = (err + out, errors) if merged else (out, errors + err)
        if destination:
            destination.write_text(out, encoding="utf-8")
            out = ""
    return code, out, errors


def take_file(words, sign):
    """Remove `sign FILE` from the words, and give the file."""
    if sign not in words:
        return None
    place = words.index(sign)
    del words[place]
    return Path(words.pop(place))


def run_command(words, stdin, cli):
    words = words[2:] if words[:2] == ["uv", "run"] else words
    if words[0] == "logictree":
        finished = cli(*words[1:], stdin=stdin)
        return finished.code, finished.out, finished.err
    program = sys.executable if words[0] in ("python", "python3") else words[0]
    done = subprocess.run([program, *words[1:]], input=stdin, capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_on_page(page, cli, scratch):
    run_page(page.name, page.read_text(encoding="utf-8"), cli)


@pytest.mark.parametrize(
    "markdown",
    [
        "```python\n>>> 1 + 1\n3\n```\n",
        "```python\nprint('no prompt')\n```\n",
        "```console\n$ logictree --version\nsomething else\n```\n",
        "```console\n$ logictree --version  # exits 1\n...\n```\n",
        "- In a list:\n\n  ```rules\n  if x then\n  ```\n",
    ],
)
def test_a_wrong_example_fails(markdown, cli, scratch):
    with pytest.raises((pytest.fail.Exception, AssertionError, lt.LogicTreeError)):
        run_page("page.md", markdown, cli)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https:)([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}) |" not in readme] == []


def test_the_architecture_page_names_files_that_exist():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`(\w+/[\w/.]*)`", page)
    assert len(paths) > 40
    assert [
        p for p in paths if not (ROOT / p).exists() and not (ROOT / "logictree" / p).exists()
    ] == []


def test_the_reference_is_what_its_script_writes():
    written = runpy.run_path(str(ROOT / "docs" / "generate_reference.py"))["reference"]()
    kept = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert kept == written, "Run python docs/generate_reference.py."
