"""The fuzz targets on inputs that once failed, and on seeded edits of the saved files."""

import random
import re

import pytest

from tests.fuzz.targets import SAVED, TARGETS, WORDS, loader, parser

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")

FINDINGS = [
    b'else "#\\""',
    b'x = "e\\u0301" or x = "\xc3\xa9"',
]


def edited(rng, text):
    """The text with a few of its words dropped, swapped or replaced, which bytes seldom manage."""
    pieces = re.findall(r'"[^"\n]*"|[\w.-]+|\s+|.', text)
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(len(pieces))
        pieces[at : at + rng.choice([0, 1, 1, 3])] = [rng.choice(rng.choice([pieces, WORDS, [""]]))]
    return "".join(pieces)


@pytest.mark.parametrize("data", FINDINGS)
def test_a_finding(data):
    parser(data)
    loader(data)


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.parametrize("edits", [200, pytest.param(10_000, marks=pytest.mark.slow)])
def test_edited_files(name, edits):
    target, seeds = TARGETS[name]
    texts = [path.read_text(encoding="utf-8") for path in sorted(SAVED.glob(seeds))]
    rng = random.Random(0)
    for _ in range(edits):
        target(edited(rng, rng.choice(texts)).encode())
