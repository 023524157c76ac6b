"""How long `check` takes on a CASE of 2,000 WHENs, against the same decision as rules.

Each figure is the processor time to load the file and check it, the least of three runs.
"""

import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import logictree as lt
from benchmarks.harness import cpu_timed, print_table

WHENS = 2_000


def conditions(shape: str) -> Iterator[str]:
    """Text that SQL and the rule language read alike, but for the quotes."""
    rng = random.Random(0)
    for at in range(WHENS):
        low, high = rng.randrange(1000), rng.randrange(1000)
        yield {
            "a code each": f"code = 'c{at}'",
            "bands": f"amount >= {at * 10} and amount < {at * 10 + 10}",
            "three tests each": f"a > {low} and b <= {high} and code = 'c{at % 200}'",
        }[shape]


def seconds_to_check(path: Path) -> float:
    return min(cpu_timed(lambda: lt.check(lt.load(path)))[0] for _ in range(3))


def measured(folder: Path, shape: str) -> tuple[str, float, float, float]:
    pairs = [(test, f"o{at % 7}") for at, test in enumerate(conditions(shape))]
    whens = "".join(f"WHEN {test} THEN '{outcome}'\n" for test, outcome in pairs)
    rules = "".join(f"if {test} then {outcome}\nelse " for test, outcome in pairs)
    (folder / "a.sql").write_text(f"SELECT CASE\n{whens}ELSE 'z' END AS y FROM t")
    (folder / "a.rules").write_text(rules.replace("'", '"') + "z")
    as_sql, as_rules = seconds_to_check(folder / "a.sql"), seconds_to_check(folder / "a.rules")
    return shape, as_sql, as_rules, as_sql / as_rules


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = map(partial(measured, Path(folder)), ["a code each", "bands", "three tests each"])
        print_table(["WHENs", "SQL, s", "Rules, s", "Ratio"], rows)


if __name__ == "__main__":
    main()
