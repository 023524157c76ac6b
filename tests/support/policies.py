"""Random policies as people write them, and every single edit of a policy's text."""

import re
from datetime import date, timedelta
from decimal import Decimal

DECLARATIONS = """attribute age: integer from 0 to 6
attribute rate: number from 0 to 3 or missing
attribute band: {low < mid < high}
attribute hue: {red, green, blue}
attribute a: boolean
attribute b: boolean
target y: {p, q, r}
"""
_SIGNS = ["<", "<=", ">", ">=", "=", "!="]
_STRICTNESS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_TOKEN = re.compile(r'`\w+`|"\w+"|\d{4}-\d\d-\d\d|-?\d+(?:\.\d+)?|[<>!]?=|[<>]|\w+|\S')
_RANKS = ["low", "mid", "high"]


def random_policy(rng):
    names = []

    def test():
        sign = rng.choice(_SIGNS)
        tests = [
            f"age {sign} {rng.choice([0, 1, 2, 3, 4, 5, 6, 7, 'N', 'N'])}",
            f"age {rng.choice(_SIGNS)} {rng.randrange(7)}",
            f"rate {sign} {rng.choice([0, 0.5, 1, 1.5, 2, 3, 'N', 'R'])}",
            f"( {rng.randrange(3)} < age <= {rng.randrange(2, 7)} )",
            f"age in {{ {rng.randrange(3)} , {rng.randrange(2, 7)} }}",
            f"band {sign} {rng.choice(_RANKS)}",
            rng.choice(["hue = red", "hue != blue", "rate is missing"]),
            rng.choice(["a", "b", "not a"]),
        ]
        return rng.choice(tests + [name.format(sign) for name in names] * 2)

    def formula(depth=2):
        if depth == 0 or rng.random() < 0.25:
            return test()
        joint = rng.choice(["and", "and", "and", "or", "or", "xor", "implies"])
        text = f" {joint} ".join(formula(depth - 1) for _ in range(2))
        return f"{'not ' * (rng.random() < 0.15)}( {text} )"

    lines = [f"let N = {rng.randint(1, 3)}", f"let R = {rng.choice([1, 1.5, 2])}"]
    lines.append(f"let named = {formula(1)}")
    names.append("named")
    points = [rng.choice([1, 2, 1.5, -1, "R"]) for _ in range(3)]
    lines.append(f"let total = sum( {' , '.join(f'{each} if {test()}' for each in points)} )")
    names += [f"total {{}} {bound}" for bound in rng.sample([1, 1.5, 2, 3, "N"], 2)]
    names.append(f"count( a , b , age > {rng.randrange(6)} ) {{}} 2")
    outcome = "p"
    for index in range(rng.randint(2, 4)):
        opens_tier = index > 0 and rng.random() < 0.8
        outcome = rng.choice("pqr") if opens_tier else outcome
        lines.append(f"{'else ' * opens_tier}if {formula()} then {outcome}")
    return DECLARATIONS + "\n".join([*lines, f"else {rng.choice('pqr')}"]) + "\n"


def single_edits(text, outcomes, steps=("1", "0.5", "0.1", "0.01")):
    """Each text with one edit in a definition or a rule. Some of them do not parse."""
    lines = [line.partition("#")[0] for line in text.split("\n")]
    for at, line in enumerate(lines):
        if line.startswith(("let", "if", "else")):
            for tokens in _edited(_TOKEN.findall(line), outcomes, steps):
                yield "\n".join([*lines[:at], " ".join(tokens), *lines[at + 1 :]])


def _edited(tokens, outcomes, steps):
    for at, token in enumerate(tokens):
        for other in _others(token, outcomes, steps):
            yield [*tokens[:at], other, *tokens[at + 1 :]]
        if token == "not":
            yield tokens[:at] + tokens[at + 1 :]
        if token in ("and", "or", "xor", "implies", ","):
            yield tokens[:at] + tokens[_operand_end(tokens, at, 1) :]
            yield tokens[: _operand_end(tokens, at, -1) + 1] + tokens[at + 1 :]
    if "then" in tokens:
        yield [*tokens[: tokens.index("if") + 1], "true", *tokens[-2:]]
        yield [*tokens[: tokens.index("if") + 1], "false", *tokens[-2:]]


def _others(token, outcomes, steps):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", token):
        return [str(date.fromisoformat(token) + timedelta(days)) for days in (1, -1)]
    if re.fullmatch(r"-?[\d.]+", token):
        return [str(Decimal(token) + sign * Decimal(step)) for step in steps for sign in (1, -1)]
    alike = next((words for words in (outcomes, _RANKS) if token in words), [])
    return [_STRICTNESS[token]] if token in _STRICTNESS else [w for w in alike if w != token]


def _operand_end(tokens, joint, way):
    """The place of the first token past the operand on one side of a connective."""
    ends = {"and", "or", "xor", "implies", "then", ","} | (
        {"if"} if tokens[joint] != "," else set()
    )
    depth, at = 0, joint + way
    while (2 if tokens[0] == "let" else -1) < at < len(tokens):
        depth += way * ((tokens[at] in ("(", "{")) - (tokens[at] in (")", "}")))
        if depth < 0 or (depth == 0 and tokens[at] in ends):
            break
        at += way
    return at
