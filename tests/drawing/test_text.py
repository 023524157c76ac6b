import subprocess
import sys

import logictree as lt
from logictree.drawing.text import depth_within
from tests.drawing.specimens import fan, learned, steps
from tests.support.paths import RESTAURANT, ROOT, case

RESTAURANT_TEXT = """\
WillWait  (12 rows: No 6, Yes 6)
├── Patrons = Full  (6 rows: No 4, Yes 2)
│   ├── Hungry = No → No  (2 rows)
│   └── Hungry = Yes  (4 rows: No 2, Yes 2)
│       ├── Type = Burger → Yes  (1 row)
│       ├── Type = French → Yes  (no rows)
│       ├── Type = Italian → No  (1 row)
│       └── Type = Thai  (2 rows: No 1, Yes 1)
│           ├── `Fri/Sat` = No → No  (1 row)
│           └── `Fri/Sat` = Yes → Yes  (1 row)
├── Patrons = None → No  (2 rows)
└── Patrons = Some → Yes  (4 rows)"""


def test_the_textbook_tree():
    assert lt.to_text(learned(RESTAURANT)) == RESTAURANT_TEXT


def test_depth_folds_and_highlight_marks():
    text = lt.to_text(learned(RESTAURANT), depth=1, highlight={"Patrons": "Some"})
    assert text.splitlines()[1:] == [
        "├── Patrons = Full … 6 leaves  (6 rows: No 4, Yes 2)",
        "├── Patrons = None → No  (2 rows)",
        "└── Patrons = Some → Yes  (4 rows)  ◀",
    ]


def test_means_that_share_a_large_offset_stay_apart():
    text = lt.to_text(learned(case(8), task="regression"))
    assert "→ 4000000000.25 " in text
    assert "→ 4000000000.75 " in text


def test_a_long_chain_keeps_its_lines_short():
    lines = lt.to_text(steps(1200, chain=True)).splitlines()
    assert len(lines) == 2399
    assert max(map(len, lines)) < 250
    assert lines[-1].endswith("[depth 1199] x > 1198.5 → odd  (1 row)")


def test_control_characters_never_reach_the_terminal():
    text = lt.to_text(fan(["\x1b[31m", "two\nlines"], name="a\x07", target="b\r"))
    assert len(text.splitlines()) == 3
    assert text.replace("\n", "").isprintable()


def test_the_depth_that_fits_a_terminal():
    assert [depth_within(steps(8), lines) for lines in (1, 6, 7, 14, 15)] == [1, 1, 2, 2, None]


def test_printing_and_svg_import_nothing_heavy():
    program = (
        "import sys, logictree as lt; from logictree.cli.printing import Look, print_tree;"
        "from tests.drawing.specimens import steps;"
        "print_tree(steps(4), Look()); lt.to_svg(steps(4));"
        "heavy = {'rich', 'matplotlib', 'sympy', 'numba', 'polars', 'lark'};"
        "sys.exit(sorted(heavy & set(sys.modules)) or 0)"
    )
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, cwd=ROOT)
    assert finished.stderr == b""
    assert b"\x1b" not in finished.stdout
