"""The edits between two rule texts that make their decisions differ."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations
from typing import Any, TypeAlias

from logictree.audit.reports import MAX_PRINTED
from logictree.audit.statements import Statement, statements, text_of, written_lines
from logictree.model.results import Result
from logictree.model.rules import RuleSet, origin_of

MAX_EDITS = 100
"""With more, or if most of a long text has changed, they are hardly versions of each other."""
_FEW_EDITS = 8
_LEAST_LIKENESS = 0.6

_Pair: TypeAlias = tuple[Statement | None, Statement | None]
"""A statement in the old text and in the new, either of which may lack it."""


@dataclass(frozen=True, repr=False)
class Edit(Result):
    """A statement's text and line in the first model and in the second; None where it has none."""

    before: str | None
    after: str | None
    old_line: int | None
    line: int | None

    def _lines(self) -> list[str]:
        old, new = f"  - {self.before}", f"  + {self.after}"
        if self.before is None:
            return [f"Added on line {self.line}:", new]
        if self.after is None:
            return [f"Removed from line {self.old_line}:", old]
        if self.before == self.after:
            return [f"Moved from line {self.old_line} to line {self.line}:", f"    {self.after}"]
        was = "" if self.old_line == self.line else f" (was {self.old_line})"
        return [f"Changed on line {self.line}{was}:", old, new]

    def to_dict(self) -> dict[str, Any]:
        return self._data("before", "after", "old_line", "line")


def deciding_edits(
    old: RuleSet, new: RuleSet, agrees: Callable[[str, RuleSet], bool]
) -> list[Edit]:
    """The edits that turn the old decision into the new one, or that must go to turn it back.

    Each set is minimal: edits are left out for as long as `agrees` still holds of the text
    that results and the rules aimed at, as in delta debugging (Zeller, 1999).
    """
    origins = origin_of(old), origin_of(new)
    if any(origin.questions for origin in origins) or old.dont_care or new.dont_care:
        pairs = list(_paired(*(written_lines(origin.text or "") for origin in origins)))
    else:
        pairs = list(_paired(statements(old), statements(new)))
    groups = _edit_groups(pairs)
    unchanged = len(pairs) - sum(map(len, groups))
    if len(groups) > min(MAX_EDITS, max(MAX_PRINTED, unchanged)):
        return []

    def needed(aim: RuleSet, side: int) -> list[list[int]]:
        kept, size = groups, 0
        while len(kept) != size:
            size = len(kept)
            for left_out in _ones_and_twos(kept):
                fewer = [each for each in kept if each not in left_out]
                applied = {place for each in fewer for place in each}
                mixed = (pair[side if at in applied else 1 - side] for at, pair in enumerate(pairs))
                if 0 < len(fewer) == len(kept) - len(left_out) and agrees(
                    text_of(filter(None, mixed)), aim
                ):
                    kept = fewer
        return kept

    listed = needed(new, 1) + needed(old, 0)
    return [_edit([pairs[at] for at in group]) for group in groups if group in listed]


def _ones_and_twos(groups: list[list[int]]) -> list[tuple[list[int], ...]]:
    """Each edit alone and, if there are few, each pair, since two may undo each other."""
    twos = combinations(groups, 2) if len(groups) <= _FEW_EDITS else ()
    return [*combinations(groups[::-1], 1), *twos]


def _paired(old: Sequence[Statement], new: Sequence[Statement]) -> Iterator[_Pair]:
    """All the statements of both texts, in an order that suits each."""
    keys = [each.key for each in old], [each.key for each in new]
    shared = {*keys[0]} & {*keys[1]}

    def likeness(one: Statement, other: Statement) -> float:
        is_rule = all(each.key == each.text.lstrip() for each in (one, other))
        if not is_rule or {one.key, other.key} & shared:
            return 0
        return SequenceMatcher(None, one.text.split(), other.text.split()).ratio() + 0.01

    for tag, i, i_end, j, j_end in SequenceMatcher(None, *keys, autojunk=False).get_opcodes():
        gone, come = old[i:i_end], list(new[j:j_end])
        if tag == "equal":
            yield from map(_with_one_opening, gone, come)
            continue
        for done, one in enumerate(gone):
            is_few = max(len(gone), len(come)) <= MAX_EDITS
            scores = [likeness(one, other) for other in come] if is_few else []
            if (
                scores
                and scores[0]
                and len(come) == len(gone) - done
                and max(scores) < _LEAST_LIKENESS
            ):
                scores[0] = 1  # A rule that was written anew in the same place.
            if max(scores, default=0) < _LEAST_LIKENESS:
                yield one, None
                continue
            at = scores.index(max(scores))
            yield from ((None, other) for other in come[:at])
            yield _with_one_opening(one, come[at])
            del come[: at + 1]
        yield from ((None, other) for other in come)


def _with_one_opening(one: Statement, other: Statement) -> _Pair:
    """The pair with the same opening, as the `else` that a first rule lacks is no edit."""
    if None in (one.opens_tier, other.opens_tier):
        opens = one.opens_tier or other.opens_tier
        return one._replace(opens_tier=opens), other._replace(opens_tier=opens)
    return one, other


def _edit_groups(pairs: list[_Pair]) -> list[list[int]]:
    """The places of each edit: one, or two for a statement that has moved."""
    changed = {at: pair for at, pair in enumerate(pairs) if str(pair[0]) != str(pair[1])}
    groups: defaultdict[object, list[int]] = defaultdict(list)
    seen: Counter[tuple[str, bool]] = Counter()
    for at, (one, other) in changed.items():
        if one and other:
            groups[at].append(at)
        elif lone := one or other:
            seen[lone.key, one is None] += 1
            groups[lone.key, seen[lone.key, one is None]].append(at)
    return list(groups.values())


def _edit(pairs: list[_Pair]) -> Edit:
    one, other = (next(filter(None, side), None) for side in zip(*pairs, strict=True))
    if len(pairs) > 1 and one and other:
        one, other = _with_one_opening(one, other)
    before, after = (each and str(each).lstrip() for each in (one, other))
    return Edit(before, after, one and one.line, other and other.line)
