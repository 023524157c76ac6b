"""A short, slow learner in exact arithmetic: the judge of the real one.

A table is a dict of columns, with the target last and None for missing. A tree is its outcome, or
`(attribute, [(values of the node's rows that take the branch, subtree), ...])`.
"""

import itertools
import math
from collections import Counter
from fractions import Fraction

import mpmath


def is_ordered(column):
    return any(isinstance(value, float) for value in column)


def _power(labels):
    """2 to the power of `rows × entropy`, which is rational."""
    counts = Counter(labels).values()
    return Fraction(len(labels) ** len(labels), math.prod(count**count for count in counts))


def _loss(labels, criterion):
    counts = Counter(labels).values()
    if criterion == "gini":
        return len(labels) - Fraction(sum(count**2 for count in counts), len(labels))
    if criterion == "mistakes":
        return len(labels) - max(counts)
    mean = sum(map(Fraction, labels)) / len(labels)
    return sum((Fraction(label) - mean) ** 2 for label in labels)


def merit(parts, criterion):
    """A number that rises with the gain of parting labels so."""
    whole = [label for part in parts for label in part]
    if criterion not in ("entropy", "gain_ratio"):
        return _loss(whole, criterion) - sum(_loss(part, criterion) for part in parts)
    gain = _power(whole) / math.prod(map(_power, parts))
    if criterion == "entropy":
        return gain
    spread = _power([index for index, part in enumerate(parts) for _ in part])
    with mpmath.workdps(80):
        top, bottom = (mpmath.log(x.numerator) - mpmath.log(x.denominator) for x in (gain, spread))
        return int(mpmath.nint(top / bottom * 10**60))


def groupings(values, ordered, splits):
    """Each way to part a node's distinct values, in the order that breaks ties."""
    missing = {None} & set(values)
    present = sorted(set(values) - missing)
    if ordered:
        for cut in range(1, len(present)):
            low, high = set(present[:cut]), set(present[cut:])
            yield from [[low | missing, high], [low, high | missing]][: 1 + len(missing)]
        if missing and present:
            yield [set(present), missing]
    elif splits == "multiway":
        if len(set(values)) > 1:
            yield [{value} for value in [*present, *missing]]
    else:
        for size in range(1, len(set(values))):
            for group in itertools.combinations([*present, *missing], size):
                yield [set(group), set(values) - set(group)]


def candidates(table, rows, criterion, splits="multiway", min_leaf=1):
    """Each split of some rows as (merit, attribute, groups of values, groups of rows)."""
    *names, target = table
    for name in names:
        column = table[name]
        for groups in groupings([column[row] for row in rows], is_ordered(column), splits):
            parts = [[row for row in rows if column[row] in group] for group in groups]
            if min(map(len, parts)) >= min_leaf:
                labels = [[table[target][row] for row in part] for part in parts]
                yield merit(labels, criterion), name, groups, parts


def outcome(labels, criterion):
    if criterion == "square_loss":
        return float(sum(map(Fraction, labels)) / len(labels))
    return max(set(labels), key=lambda label: (labels.count(label), label))


def reference_tree(table, criterion, max_depth=math.inf, min_split=2, min_leaf=1, rows=None):
    answers = list(table.values())[-1]
    rows = range(len(answers)) if rows is None else rows
    labels = [answers[row] for row in rows]
    may_split = len(set(labels)) > 1 and max_depth > 0 and len(rows) >= min_split
    options = list(candidates(table, rows, criterion, min_leaf=min_leaf)) if may_split else []
    if not options:
        return outcome(labels, criterion)
    _, name, groups, parts = max(options, key=lambda option: option[0])
    subtrees = [
        reference_tree(table, criterion, max_depth - 1, min_split, min_leaf, part) for part in parts
    ]
    return name, list(zip(groups, subtrees, strict=True))


def _weights_by_label(part):
    totals = Counter()
    for label, weight in part:
        totals[label] += weight
    return totals


def _weighted_loss(part, criterion):
    """The impurity of some (label, weight) pairs, times their weight."""
    totals = _weights_by_label(part)
    whole = sum(totals.values())
    if criterion == "square_loss":
        mean = sum(Fraction(label) * weight for label, weight in part) / whole
        return sum(weight * (Fraction(label) - mean) ** 2 for label, weight in part)
    if criterion == "gini":
        return whole - sum(total**2 for total in totals.values()) / whole
    if criterion == "mistakes":
        return whole - max(totals.values())
    return sum(
        mpmath.mpmathify(total) * mpmath.log(mpmath.mpmathify(whole / total))
        for total in totals.values()
    )


def weighted_merit(parts, criterion):
    """The gain as a fraction or, where it has logarithms, to 100 decimal places."""
    with mpmath.workdps(160):
        whole = [pair for part in parts for pair in part]
        gain = _weighted_loss(whole, criterion) - sum(_weighted_loss(p, criterion) for p in parts)
        if criterion == "gain_ratio":
            sides = [(side, weight) for side, part in enumerate(parts) for _, weight in part]
            gain /= _weighted_loss(sides, criterion)
        return gain if isinstance(gain, Fraction) else int(mpmath.nint(gain * 10**100))


def weighted_reference_tree(table, criterion, weights, splits="multiway", rows=None):
    """`reference_tree` for rows whose weights are Fractions."""
    *names, target = table
    pairs = list(zip(table[target], weights, strict=True))
    rows = range(len(pairs)) if rows is None else rows
    totals, options = _weights_by_label([pairs[row] for row in rows]), []
    for name in names if len(totals) > 1 else []:
        column = table[name]
        for groups in groupings([column[row] for row in rows], is_ordered(column), splits):
            parts = [[row for row in rows if column[row] in group] for group in groups]
            score = weighted_merit([[pairs[row] for row in part] for part in parts], criterion)
            options.append((score, name, groups, parts))
    if options:
        _, name, groups, parts = max(options, key=lambda option: option[0])
        below = [weighted_reference_tree(table, criterion, weights, splits, part) for part in parts]
        return name, list(zip(groups, below, strict=True))
    if criterion == "square_loss":
        return float(
            sum(Fraction(y) * weight for y, weight in totals.items()) / sum(totals.values())
        )
    return max(totals, key=lambda label: (totals[label], label))


def rows_by_node(tree, table):
    reaching = {0: list(range(len(next(iter(table.values())))))}
    for parent, child, test in sorted(tree.edges(data="condition"), key=lambda edge: edge[1]):
        reaching[child] = [
            row for row in reaching[parent] if table[test.attribute.name][row] in test
        ]
    return reaching


def as_reference(tree, table):
    """A learned Tree in the reference's form."""
    reaching = rows_by_node(tree, table)

    def convert(node):
        if not tree[node]:
            return tree.nodes[node]["outcome"]
        name = tree.nodes[node]["attribute"]
        held = [child for child in tree[node] if reaching[child]]
        return name, [({table[name][row] for row in reaching[at]}, convert(at)) for at in held]

    return convert(0)


def random_table(rng, regression=False, rows=None):
    """Few distinct values, so that ties are common."""
    rows = rows or rng.choice([3, 8, 20, 45])
    pools = [
        ["a", "b"],
        ["a", "b", "c", "d", "e"],
        [1.0, 2.0, 3.0, 4.0],
        [-0.1, 0.2, 0.3, 0.1 + 0.2, 1e-9, -5e20],
        [rng.gauss(0, 1) for _ in range(30)],
    ]
    table = {}
    for index in range(rng.randint(1, 4)):
        pool = rng.choice(pools)
        blanks = [None] * (rng.random() < 0.35)
        table[f"x{index}"] = [pool[0], *rng.choices(pool + blanks, k=rows - 1)]
    numbers = [
        [1.0, 2.0, 3.0, 5.0],
        [0.1, 0.2, 0.3, -0.7],
        [4e9 + 0.25, 4e9, 1e-200, -1e100],
        pools[-1],
    ]
    answers = rng.choice(numbers) if regression else "pqrs"[: rng.choice([2, 2, 3, 4])]
    return table | {"y": rng.choices(answers, k=rows)}
