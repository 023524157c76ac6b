"""The Berkeley PLA files and the DIMACS files, as rule text."""

import csv


def cover_rows(folder):
    with open(folder / "cover.csv", newline="") as stream:
        return list(csv.DictReader(stream))


def pla_formula(path, output):
    terms = []
    for line in path.read_text().splitlines():
        if line[:1] in ("0", "1", "-"):
            inputs, outputs = line.replace("|", " ").split()
            if outputs[output] == "1":
                bits = [(place, bit) for place, bit in enumerate(inputs) if bit != "-"]
                terms.append(" and ".join(f"{'not ' * (bit == '0')}x{at}" for at, bit in bits))
    return " or ".join(terms)


def cnf_formula(path):
    lines = [line.split() for line in path.read_text().splitlines()]
    clauses = [words[:-1] for words in lines if len(words) > 1 and words[0] not in ("c", "p")]
    return " and ".join(
        "(" + " or ".join(f"x{word}".replace("x-", "not x") for word in words) + ")"
        for words in clauses
    )
