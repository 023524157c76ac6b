"""Python functions as models, against Python running them."""

import itertools
import random
import re
import warnings
from textwrap import indent

import pytest

import logictree as lt
from logictree.formats.python.function import read_function
from tests.support.paths import case


def read(source, **options):
    return read_function(source.encode(), "code.py", **options)


def require_agreement(source, cells, sample=lambda rows: rows):
    """On each row, the model gives what the function returns, or no answer where that raises."""
    model, space = read(source), {}
    exec(source, space)
    function = space[model.schema.target.name.rstrip("_")]
    # A blank is a row only where the source allows for None.
    allowed = {
        name: [
            c
            for c in own
            if c is not None or name not in model.schema or model.schema[name].nullable
        ]
        for name, own in cells.items()
    }
    rows = sample(
        [dict(zip(cells, each, strict=True)) for each in itertools.product(*allowed.values())]
    )

    def returned(row):
        try:
            return function(**row)
        except (TypeError, ValueError, ArithmeticError, AttributeError, UnboundLocalError):
            return None

    with warnings.catch_warnings(action="ignore"):
        predicted = lt.predict(model, rows, unknown="skip").tolist()
    for row, outcome in zip(rows, predicted, strict=True):
        assert (outcome if outcome == outcome else None) == returned(row), f"{row}\n{source}"


def test_the_fee():
    zones, masses = ["home", "island", "Home", "home ", "far"], [None, 0, 20, 20.5]
    cells = {"zone": zones, "kg": masses, "member": [True, False]}
    require_agreement(case(59).read_text(), cells)
    row = {"zone": "home", "kg": None, "member": True}
    assert lt.predict(lt.load(case(59)), row, unknown="skip").tolist() == [None]


POLICY = """
if kg is not missing and zone in {home, island} and member and kg <= 20 then 0
else if kg is not missing and zone in {home, island} then 5
else if kg > 20 then 40
else if kg is not missing and member then 15
else if kg is not missing then 18
"""


def test_the_code_is_proven_to_be_the_policy_or_not():
    exact = "attribute zone: {home, island, ...} read with keep_case true, verbatim true\n" + POLICY
    assert lt.equivalent(lt.parse(exact), lt.load(case(59)))
    assert not lt.equivalent(lt.parse(exact.replace("> 20", ">= 20")), lt.load(case(59)))


NUMBERS, TEXTS = [None, -2, 0, 0.5, 1, 3], [None, "", "a", "A", "ab"]
CELLS = {"x": NUMBERS, "y": NUMBERS, "s": TEXTS, "t": TEXTS, "p": [None, True, False]}


@pytest.mark.parametrize(
    "body",
    [
        "return 1 if x else 2 if x is None or x > 5 else 3",
        "return x is not None and 0 <= x < 3",
        "return p and x > 0",
        "return p is None or p",
        "return (p or 'no') if p is not True else 'yes'",
        "r = x / y\nreturn 'a'",
        "if x is None and y is None: return 0\nreturn 1 if x == y else 2 if x > 0 else 3",
        "if s and s.startswith(('a', 'z')): return 1\nreturn 2 if s == t else 3",
        "if s in (None, 'a'): return 1\nreturn 'b' in s",
        "if x > 0: g = 'a'\nelif x < 0: g = 'b'\nreturn g",
        "limit = 1 if p else 0.5\nif x > limit * 2: raise ValueError(x)\nreturn limit",
        "return y > 0 and (1 if x / y > 1 else 0) > 0",
        "return max(x, y) ** 2 - abs(-x) >= 7 // 2",
    ],
)
def test_pythons_own_meaning(body):
    used = {name: cells for name, cells in CELLS.items() if name in re.findall(r"\w+", body)}
    require_agreement(f"def f({', '.join(used)}):\n" + indent(body, "    "), used)


def random_number(rng, names, depth):
    """Arithmetic on halves that divides only by powers of two, so that floats do not round."""
    if depth == 0 or rng.random() < 0.3:
        return rng.choice([*names, "x", "y", "n", rng.choice(["1", "-2", "0.5", "LIMIT"])])
    one, other = (random_number(rng, names, depth - 1) for _ in range(2))
    return rng.choice(
        [
            f"({one} {rng.choice('+-*')} {other})",
            f"({one} / {rng.choice(['2', 'n'])})",
            f"{rng.choice(['min', 'max'])}({one} + x, {other})",
            f"abs({one} - y)",
            f"({one} if {random_test(rng, names, depth - 1)} else {other})",
        ]
    )


def random_test(rng, names, depth):
    if depth > 0 and rng.random() < 0.5:
        one, other = (random_test(rng, names, depth - 1) for _ in range(2))
        return rng.choice([f"({one} and {other})", f"({one} or {other})", f"(not {one})"])
    if rng.random() < 0.5:
        sign = rng.choice(["<", "<=", "==", "!=", ">", ">="])
        return f"{random_number(rng, names, depth)} {sign} {random_number(rng, names, 0)}"
    return rng.choice(
        [
            *["p", "x", "s", "n", "p is False", "x is None", "s is not None", "y == None"],
            *["s == 'a'", "'A' != s", "s in CODES", "s not in ['ab', None]", "'b' in s"],
            *["s.endswith('b')", "0 < x <= y", "n in {1, 2}", "x in (y, 3)"],
        ]
    )


def random_block(rng, names, depth, count):
    lines = []
    for _ in range(rng.randint(1, 3)):
        kind = rng.random()
        if kind < 0.25:
            name = f"v{next(count)}"
            lines.append(f"{name} = {random_number(rng, names, 1)}")
            names = [*names, name]
        elif kind < 0.8 and depth:
            for word in ["if", *rng.choice([[], ["elif"], ["else"], ["elif", "else"]])]:
                lines.append("else:" if word == "else" else f"{word} {random_test(rng, names, 2)}:")
                lines.append(indent(random_block(rng, names, depth - 1, count), "    "))
        else:
            choice = f"return 'c' if {random_test(rng, names, 1)} else 'd'"
            lines.append(rng.choice(["return 'a'", "return 'b'", choice, "raise ValueError"]))
            break
    return "\n".join(lines)


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 600), marks=pytest.mark.slow)])
def test_random_functions_agree_with_python(seeds):
    cells = {**CELLS, "n": [-2, 0, 1, 2]}
    del cells["t"]
    for seed in seeds:
        rng = random.Random(seed)
        body = "if n == 9: return 'z'\n" + random_block(rng, [], 2, itertools.count())
        source = (
            "LIMIT = 3 / 2\nCODES = {'a', ''}\n"
            "def f(x: float, y: float | None, s: str, p: bool, n: int):\n" + indent(body, "    ")
        )
        require_agreement(source, cells, lambda rows, rng=rng: rng.sample(rows, 150))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def f(x):\n for i in x: return 1", "line 2: `for i in x:` cannot be read"),
        ("def f(x):\n print(x)\n return 1", "line 2"),
        ("def f(x):\n y = 1\n y = 2\n return y", "line 3: .*again"),
        ("def f(x):\n x += 1\n return x > 1", "line 2: .*again"),
        ("def f(x):\n return len(x) > 1", "line 2: `len.x.` is a call"),
        ("def f(x):\n return x.age > 1", "`x.age` is no parameter"),
        ("def f(x):\n return x // 2 > 1", "`x // 2` cannot be read as a number"),
        ("def f(x):\n\n return x * 2", "line 3: .*must be a constant"),
        ("def f(x):\n return x or 5 if x > 1 else 2", "must be a constant"),
        ("def f(a, b):\n return a == b", "type of a"),
        ("def f(tags):\n return 'a' in tags", "type of tags"),
        ("def f(x):\n return x in 'abc'", "search"),
        ("def f(x):\n return x > 'm'", "not a number"),
        ("def f(x):\n return x == '1' or x == 1", "elsewhere it is text"),
        ("def f(x):\n return x is 1", "two objects"),
        ("def f(x: list):\n return 1 if x else 2", "`x: list` is of a type"),
        ("def f(x):\n return x == 2**53 + 1", "2..53"),
        ("def f(x):\n return x > 9**9**9", "no number"),
        ("def f(x):\n return 1\n yield", "generator"),
        ("def f(x):\n return 1.5 if x else 'a'", "line 2: a fraction"),
        ("def f(x):\n return x / 0 > 1", "divides by zero"),
        ("def f(a: bool, b: bool):\n return a & b", "line 2: .*bits"),
        ("def f(x):\n pass", "never returns"),
        ("N = 1\nN = 2\ndef f(x):\n return x > N", "line 4: `N` is neither"),
        ("N = 1\ndef _g():\n global N\ndef f(x):\n return x > N", "`N` is neither"),
        ("N = 1\nfrom m import *\ndef f(x):\n return x > N", "`N` is neither"),
        ("N = [1]\nN.append(2)\ndef f(x):\n return x in N", "`N` is neither"),
        ("N = 1\ndef f(x):\n if x > N: N = 2\n return 1", "not been assigned"),
        ("from m import abs\ndef f(x):\n return abs(x) > 1", "is a call"),
        ("@wrap\ndef f(x):\n return 1", "decorator"),
        ("def f(x):\n return 1\nf = wrap(f)", "also gives"),
        ("def f(x):\n return 1\ndef g(x):\n return 2", 'f, g.*decision="f"'),
        ("x = 1", "no function"),
        (lt.to_python(lt.parse("x > 1")), "a module that logictree exported"),
        ("def f(:", "line 1: this is not Python"),
        ("def f(x):\n return " + "x + " * 100 + "1 > 0", "60 levels"),
        ("def f(x):\n return " + "x + " * 100_000 + "1 > 0", "deeply"),
        ("def f(v0):\n" + "".join(f" v{n + 1} = v{n} + v{n}\n" for n in range(50)), "parts"),
        (
            "def f(x):\n" + "".join(f" v{n} = 1 if x > {n} else 2\n" for n in range(50)),
            "500 combinations",
        ),
        ("#" * 1_000_001, "1 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_anything_else_is_refused(source, cause):
    with pytest.raises(lt.LogicTreeError, match=cause):
        read(source)


def test_the_file_is_never_run(tmp_path):
    mark = tmp_path / "ran"
    source = f"open({str(mark)!r}, 'w')\ndef f(x): return 1\ndef g(x): return x > 1\n"
    assert read(source, decision="g").tested == ["x"]
    assert not mark.exists()


@pytest.mark.parametrize(
    ("kind", "test", "may_round"),
    [
        ("float", "a + b > 0.3", True),
        ("float", "max(a, b) > 0.3", False),
        ("int", "2 * a + b > 3", False),
        ("int", "a / 20 > 0.45", False),
        ("int", "a / 100 * 100 > 7", True),
        ("int", "a * 0.1 > 0.3", True),
        ("int", "min(a, 0.1) + b > 0.3", True),
    ],
)
def test_a_verdict_says_when_python_may_round(kind, test, may_round):
    model = read(f"def f(a: {kind}, b: {kind}): return {test}")
    for verdict in (lt.diff(model, lt.parse(test)), lt.verify(model, f"{test} implies f")):
        assert ("arithmetic taken as exact" in str(verdict).splitlines()[0]) == may_round


@pytest.mark.parametrize(
    "test",
    [
        "a + b > 0.3",
        "a * 3 == b",
        "b / (a - 0.1) >= 3",
        "a**3 < b / 100",
        "abs(a - b) <= min(a, 0.2)",
    ],
)
def test_a_row_that_rounding_decides_has_no_answer_in_any_copy(test, tmp_path):
    model, space = read(source := f"def f(a, b): return {test}"), {}
    exec(source, space)
    rows = [{"a": a / 10, "b": b / 10} for a in range(2, 12) for b in range(-8, 30)]
    rows.append({"a": 0.3, "b": 2.7})
    in_floats, exact = (
        [space["f"](**row) for row in rows],
        lt.predict(lt.parse(test), rows).tolist(),
    )
    expected = [one if one == other else None for one, other in zip(in_floats, exact, strict=True)]
    assert None in expected
    copies = [model, lt.to_tree(model)]
    for suffix in ("json", "rules"):
        lt.save(model, tmp_path / f"copy.{suffix}")
        copies.append(lt.load(tmp_path / f"copy.{suffix}"))
    for copy in copies:
        assert lt.predict(copy, rows, unknown="skip").tolist() == expected
    with pytest.raises(lt.LogicTreeError, match="its source rounds to floats"):
        lt.predict(model, rows)


def test_a_script_has_one_decision_beside_its_main():
    assert read("def f(x): return x > 1\ndef main(): print(f(2))").tested == ["x"]


def test_a_long_chain_of_elifs():
    arms = "".join(f" elif x < {n}: return {n % 7}\n" for n in range(1, 600))
    assert lt.predict(read(f"def f(x):\n if x < 0: return 0\n{arms}"), {"x": 500}).tolist() == [4]
