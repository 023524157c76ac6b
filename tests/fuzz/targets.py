"""Fuzz targets: any bytes give a LogicTreeError, or a model that survives being saved.

To fuzz one, with the `fuzz` dependency group installed:

    python -m tests.fuzz.targets parser|loader|function|flowchart -max_total_time=60

Add what it finds to FINDINGS in test_targets.py.
"""

import shutil
import sys
import tempfile
import warnings
from pathlib import Path

SAVED = Path(__file__).parents[1] / "saved"
WORDS = [
    *["attribute ", "target ", "if ", " then ", "else ", "not ", " and ", " or ", " xor ", " -> "],
    *[
        " iff ",
        " in {",
        " is missing",
        "true",
        "false",
        " default ",
        " from ",
        " to ",
        "...",
        "1e308",
    ],
    *["2024-02-29", "9999-12-31", "9007199254740993", "\\u0301", "\u0301", "“", "”", "≠", "\u00a0"],
    *['"in"', '"not_in"', '"ranges"', '"missing"', '"open"', '"counts"', "null", "[]", "{}"],
]


def parser(data):
    from logictree import LogicTreeError, parse_rules

    try:
        rules = parse_rules(data.decode(errors="replace"))
    except LogicTreeError:
        return
    back = parse_rules(str(rules))
    assert (back.schema, back.otherwise_comment) == (rules.schema, rules.otherwise_comment)
    assert [rule.outcome for rule in back.rules] == [rule.outcome for rule in rules.rules]


def loader(data):
    from logictree import LogicTreeError, RuleSet, parse_rules
    from logictree.formats.json.reader import model_from_json
    from logictree.formats.json.writer import model_json
    from logictree.formats.registry import FORMATS
    from logictree.model.ensemble import Ensemble

    try:
        model, *_ = FORMATS[""].read(data, "fuzz")
    except LogicTreeError:
        return
    saved = "".join(model_json(model))
    assert "".join(model_json(model_from_json(saved, "saved"))) == saved
    if isinstance(model, RuleSet) and not isinstance(model, Ensemble):
        assert parse_rules(str(model)).schema == model.schema


def _survives_as_rules(read, data):
    from logictree import LogicTreeError, parse_rules

    try:
        rules = read(data, "fuzz")
    except LogicTreeError:
        return
    assert parse_rules(str(rules)).schema.columns == rules.schema.columns


def function(data):
    from logictree.formats.python.function import read_function

    _survives_as_rules(read_function, data)


def flowchart(data):
    from logictree.formats.mermaid.reader import read_flowchart

    _survives_as_rules(read_flowchart, data)


TARGETS = {
    "parser": (parser, "*.rules"),
    "loader": (loader, "*.json"),
    "function": (function, "../cases/*.py"),
    "flowchart": (flowchart, "../cases/*.mmd"),
}


def main(name, *options):
    import atheris

    target, seeds = TARGETS[name]
    warnings.simplefilter("ignore")
    with atheris.instrument_imports(include=["logictree"]):
        target((SAVED / "rules-v1.rules").read_bytes())
    folder = Path(tempfile.mkdtemp(prefix="logictree-fuzz-"))
    (corpus := folder / "corpus").mkdir()
    for seed in SAVED.glob(seeds):
        shutil.copy(seed, corpus)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    files = [f"-dict={folder / 'words'}", f"-artifact_prefix={folder}/", str(corpus)]
    atheris.Setup([sys.argv[0], "-timeout=10", *options, *files], target)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
