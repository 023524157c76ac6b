"""The hot loops: the best tree of one or two levels for a set of rows.

A tree's cost is `errors * ERROR + leaves`, so fewer errors come first and then fewer leaves.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.runtime.kernels import kernel

ERROR = 1 << 32
WORK_ROWS = 9

Words: TypeAlias = NDArray[np.uint64]
Integers: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.int32]

_1, _2, _4, _56 = map(np.uint64, (1, 2, 4, 56))
_PAIRS, _NIBBLES, _BYTES, _ONES = (np.uint64(0x0101010101010101 * n) for n in (0x55, 0x33, 0x0F, 1))


@kernel
def _ones(word: np.uint64) -> Any:
    """The number of bits set. LLVM knows this sequence, and emits one instruction for it."""
    word = word - ((word >> _1) & _PAIRS)
    word = (word & _NIBBLES) + ((word >> _2) & _NIBBLES)
    return np.int64((((word + (word >> _4)) & _BYTES) * _ONES) >> _56)


@kernel
def best_two_levels(
    tests: Words,
    class_ends: Integers,
    rows: Words,
    leaves: int,
    limit: int,
    first: int,
    quota: int,
    live: Words,
    totals: Integers,
    work: Integers,
) -> tuple[int, int, int, int, int]:
    """The best tree of two levels and at most 2, 3 or 4 `leaves`, if it costs `limit` or less.

    `tests[word, test]` holds the rows that each test sends left; each class has its own words,
    up to `class_ends`. As in MurTree (Demirović and others, 2022), the class counts of a pair of
    tests give those of all four leaves. Roots are tried from the `first`, at most `quota` of them.

    Gives the cost, the tests at the root and its children (-1 for none), and the root to go on
    from (-1 for none). The last three arrays are scratch space.
    """
    names, sizes, bounds, shared = work[0], work[1], work[2], work[3]
    count, size = _gather(tests, class_ends, rows, live, totals, work)
    best = root = left = right = -1
    if leaves == 2:
        best, root = _best_alone(count, size, totals, work)
        return best, root if best <= limit else -1, left, right, -1
    for test in range(first, count):
        if bounds[test] > limit:
            continue
        if quota == 0:
            return best, root, left, right, test
        quota -= 1
        cost, below_left, below_right = _best_under(test, count, size, leaves, live, totals, work)
        if cost <= limit:
            best, limit, root, left, right = cost, cost - 1, names[test], below_left, below_right
        # Another root can gain at most one error for each row that it sends the other way.
        own = sizes[test]
        for other in range(count):
            moved = own + sizes[other] - 2 * shared[other]
            bounds[other] = max(bounds[other], cost - min(moved, size - moved) * ERROR)
    return best, root, left, right, -1


@kernel
def _gather(
    tests: Words, class_ends: Integers, rows: Words, live: Words, totals: Integers, work: Integers
) -> tuple[int, int]:
    """Copy the tests that split the rows to `live`, without the words that hold no row.

    `totals[class]` gets each such test's count of the class, then the class's own count and the
    end of its words. Gives the number of those tests, and of rows.
    """
    names, sizes, bounds = work[0], work[1], work[2]
    width = tests.shape[1]
    size = count = 0
    for test in range(width):
        sizes[test] = 0
    for word in range(len(rows)):
        members = rows[word]
        if members:
            size += _ones(members)
            for test in range(width):
                sizes[test] += _ones(tests[word, test] & members)
    for test in range(width):
        names[count], sizes[count], bounds[count] = test, sizes[test], 0
        count += 1 if 0 < sizes[test] < size else 0
    kept = start = 0
    for label in range(len(class_ends)):
        for test in range(count):
            totals[label, test] = 0
        totals[label, width] = 0
        for word in range(start, class_ends[label]):
            members = rows[word]
            if members:
                totals[label, width] += _ones(members)
                for test in range(count):
                    live[kept, test] = tests[word, np.uint64(names[test])] & members
                for test in range(count):
                    totals[label, test] += _ones(live[kept, test])
                kept += 1
        totals[label, width + 1], start = kept, class_ends[label]
    return count, size


@kernel
def _best_alone(count: int, size: int, totals: Integers, work: Integers) -> tuple[int, int]:
    """The least cost of a tree with one test, and that test."""
    most, chosen = 0, -1
    for test in range(count):
        left = right = 0
        for label in range(len(totals)):
            left = max(left, totals[label, test])
            right = max(right, totals[label, -2] - totals[label, test])
        if left + right > most:
            most, chosen = left + right, work[0, test]
    return (size - most) * ERROR + 2, chosen


@kernel
def _best_under(
    root: int, count: int, size: int, leaves: int, live: Words, totals: Integers, work: Integers
) -> tuple[int, int, int]:
    """The least cost with this root, and the tests under it."""
    names, shared, both = work[0], work[3], work[4]
    # For each second test, the count of the commonest class in each of the four leaves.
    left_yes, left_no, right_yes, right_no = work[5], work[6], work[7], work[8]
    for test in range(count):
        shared[test] = left_yes[test] = left_no[test] = right_yes[test] = right_no[test] = 0
    start = left_vote = right_vote = 0
    for label in range(len(totals)):
        total, end = totals[label, -2], totals[label, -1]
        if total == 0:
            continue
        for test in range(count):
            both[test] = 0
        for word in range(start, end):
            members = live[word, root]
            for test in range(count):
                both[test] += _ones(live[word, test] & members)
        start, on_left = end, totals[label, root]
        left_vote, right_vote = max(left_vote, on_left), max(right_vote, total - on_left)
        for test in range(count):
            shared[test] += both[test]
            left_yes[test] = max(left_yes[test], both[test])
            left_no[test] = max(left_no[test], on_left - both[test])
        for test in range(count):
            passing = totals[label, test] - both[test]
            right_yes[test] = max(right_yes[test], passing)
            right_no[test] = max(right_no[test], total - on_left - passing)
    # One maximum finds both the most rows right and the first test that gets them.
    left = right = 0
    for test in range(count):
        left = max(left, (left_yes[test] + left_no[test]) * ERROR + count - test)
        right = max(right, (right_yes[test] + right_no[test]) * ERROR + count - test)
    left_gain, right_gain = left // ERROR - left_vote, right // ERROR - right_vote
    if leaves < 4 and left_gain >= right_gain:
        right_gain = 0
    elif leaves < 4:
        left_gain = 0
    errors = size - left_vote - right_vote - left_gain - right_gain
    return (
        errors * ERROR + 2 + min(left_gain, 1) + min(right_gain, 1),
        names[count - left % ERROR] if left_gain else -1,
        names[count - right % ERROR] if right_gain else -1,
    )


@kernel
def best_one_level(
    places: Codes,
    codes: Codes,
    labels: Codes,
    is_ordered: NDArray[np.bool_],
    member: NDArray[np.uint8],
    totals: Integers,
    picked: Codes,
    work: Integers,
) -> tuple[int, int, int]:
    """The most rows that one two-way split gets right, its column, and its choice there.

    Each column lists all rows by rising code, missing (-1) first: `places` says where each stands
    in `member`, and `labels` gives its class. `totals` counts the members of each class.
    """
    most = column = choice = -1
    for index in range(len(places)):
        size = 0
        for slot in range(places.shape[1]):
            picked[0, size], picked[1, size] = codes[index, slot], labels[index, slot]
            size += member[np.uint32(places[index, slot])]
        if is_ordered[index]:
            right, chosen = _best_cut(picked[0], picked[1], size, totals, work)
        else:
            right, chosen = _best_grouping(picked[0], picked[1], size, totals, work)
        if right > most:
            most, column, choice = right, index, chosen
    return most, column, choice


@kernel
def _best_cut(
    codes: Codes, labels: Codes, size: int, totals: Integers, work: Integers
) -> tuple[int, int]:
    """The most rows right, and twice the last code on the left, plus 1 if missing goes right."""
    below, blank = work[0], work[1]
    for label in range(len(totals)):
        below[label] = blank[label] = 0
    blanks = 0
    while blanks < size and codes[blanks] < 0:
        blank[labels[blanks]] += 1
        blanks += 1
    most = choice = -1
    for slot in range(blanks, size):
        below[labels[slot]] += 1
        if slot + 1 < size and codes[slot + 1] == codes[slot]:
            continue
        for missing_right in range(2 if blanks else 1):
            left = right = 0
            for label in range(len(totals)):
                count = below[label] + (1 - missing_right) * blank[label]
                left, right = max(left, count), max(right, totals[label] - count)
            if left + right > most:
                most, choice = left + right, 2 * codes[slot] + missing_right
    return most, choice


@kernel
def _best_grouping(
    codes: Codes, labels: Codes, size: int, totals: Integers, work: Integers
) -> tuple[int, int]:
    """The most rows right over all groupings, and the leaves' classes as `a * classes + b`.

    Once the two classes are fixed, each value joins the one that it has more of. So the pair
    loses the lesser count of each value, and no grouping has to be tried.
    """
    classes = len(totals)
    counts, seen, lost = work[0], work[1], work[2:]
    for a in range(classes):
        counts[a] = 0
        for b in range(classes):
            lost[a, b] = 0
    kinds = 0
    for slot in range(size):
        seen[kinds] = labels[slot]
        kinds += 1 if counts[labels[slot]] == 0 else 0
        counts[labels[slot]] += 1
        if slot + 1 == size or codes[slot + 1] != codes[slot]:
            for i in range(kinds):
                for j in range(i + 1, kinds):
                    a, b = min(seen[i], seen[j]), max(seen[i], seen[j])
                    lost[a, b] += min(counts[a], counts[b])
                counts[seen[i]] = 0
            kinds = 0
    most = choice = -1
    for a in range(classes):
        for b in range(a + 1, classes):
            if totals[a] + totals[b] - lost[a, b] > most:
                most, choice = totals[a] + totals[b] - lost[a, b], a * classes + b
    return most, choice
