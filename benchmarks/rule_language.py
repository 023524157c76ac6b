"""How fast `parse` starts, rules parse, JSON loads, and a large count is proved and exported."""

import random
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import logictree as lt
from benchmarks.harness import ROOT, cpu_timed, print_table
from logictree.formats.json.reader import read_json
from logictree.formats.json.writer import model_json
from logictree.model.condition import compare
from logictree.model.tree import build_tree

TARGET = lt.Attribute("y", "category", ("no", "yes"))


def random_tree(leaves: int, width: int = 20) -> lt.Tree:
    """A tree of numeric splits, as lopsided as learned ones are."""
    rng = random.Random(0)
    attributes = tuple(lt.Attribute(f"x{index}", "number") for index in range(width))
    nodes, edges = [], []
    pending = [(None, leaves, dict.fromkeys(attributes, (0.0, 1000.0)))]
    while pending:
        arrival, size, box = pending.pop()
        edges += [arrival] if arrival else []
        if size == 1:
            nodes.append({"outcome": rng.choice(TARGET.values)})
            continue
        attribute, left = rng.choice(attributes), rng.randint(1, size - 1)
        low, high = box[attribute]
        cut = low + (high - low) * rng.uniform(0.3, 0.7)
        below, node = compare(attribute, "<=", cut), len(nodes)
        nodes.append({"attribute": attribute.name})
        pending.append(((node, ~below), size - left, box | {attribute: (cut, high)}))
        pending.append(((node, below), left, box | {attribute: (low, cut)}))
    return build_tree(lt.Schema(attributes, TARGET), nodes, edges)


def chain(depth: int) -> lt.Tree:
    """Each level tests an attribute of its own, so no two tests of a path merge."""
    attributes = tuple(lt.Attribute(f"x{index}", "number") for index in range(depth))
    nodes, edges = [], []
    for level, attribute in enumerate(attributes):
        below = compare(attribute, "<=", 0.5)
        edges += [(len(nodes), below), (len(nodes), ~below)]
        nodes += [{"attribute": attribute.name}, {"outcome": TARGET.values[level % 2]}]
    return build_tree(lt.Schema(attributes, TARGET), [*nodes, {"outcome": "no"}], edges)


def measure(name: str, tree: lt.Tree) -> Iterator[object]:
    rules = lt.to_rules(tree, form="paths", use_else=False)
    text, saved = str(rules), "".join(model_json(tree)).encode()
    yield name
    yield f"{sum(len(rule.conditions) for rule in rules.rules):,}"
    yield len(text) / 1e6
    yield cpu_timed(lambda: lt.parse_rules(text))[0]
    yield len(saved) / 1e6
    yield cpu_timed(lambda: read_json(saved, name))[0]


def measure_count(size: int) -> Iterator[object]:
    """Two rules that part all rows by whether half of `size` conditions hold.

    `explain` gets a row in the middle one of three bands.
    """
    count = f"count({', '.join(f'x{index} > 0' for index in range(size))})"
    half = size // 2
    rules = lt.parse_rules(f"let n = {count}\nif n >= {half} then a\nif n < {half} then b")
    bands = lt.parse_rules(
        f"let n = {count}\nif n > {size * 2 // 3} then a else if n > {size // 3} then b else c"
    )
    yield size
    for work in (
        lambda: lt.check(rules).ok,
        lambda: lt.verify(rules, f"{count} > {half} implies outcome = a").holds,
        lambda: lt.explain(bands, {f"x{index}": index % 2 for index in range(size)}).proven,
        lambda: lt.to_sql(rules),
        lambda: lt.to_python(rules),
    ):
        seconds, result = cpu_timed(work)
        assert result
        yield seconds
    yield f"{len(lt.to_sql(rules)):,}"


def command_seconds(*arguments: str) -> float:
    """The processor seconds of one run of the command, from the start of Python."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "logictree", *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure_start(runs: int = 9) -> list[float]:
    """`parse` on a short formula, `rules` on a small tree, and the ratio of their best runs."""
    with TemporaryDirectory() as folder:
        lt.save(lt.learn(ROOT / "examples" / "restaurant.csv"), tree := Path(folder, "tree.json"))
        pairs = [
            (
                command_seconds("parse", "-e", "member and bill > 40"),
                command_seconds("rules", str(tree)),
            )
            for _ in range(runs)
        ]
    parse, rules = map(min, zip(*pairs, strict=True))
    return [parse, rules, parse / rules]


if __name__ == "__main__":
    print_table(["parse, s", "rules, s", "Ratio"], [measure_start()])
    lt.parse_rules("warm")
    trees = {"20,000 leaves": random_tree(20_000), "1,200 deep": chain(1_200)}
    print_table(
        ["Tree", "Conditions", "Path rules, MB", "Parse, s", "JSON, MB", "Load, s"],
        (list(measure(name, tree)) for name, tree in trees.items()),
    )
    print_table(
        [
            "Conditions counted",
            "check, s",
            "verify, s",
            "explain, s",
            "SQL, s",
            "Python, s",
            "SQL, characters",
        ],
        (list(measure_count(size)) for size in (20, 40, 80)),
    )
