"""The second and third lines of Orange's header: each column's type, and its flags."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from logictree.tables.raw import Declaration

_KINDS: dict[str, Any] = {
    **dict.fromkeys(["d", "discrete", "categorical"], "category"),
    **dict.fromkeys(["c", "continuous", "numeric", "n"], "number"),
    **dict.fromkeys(["s", "string", "text"], "text"),
    **dict.fromkeys(["t", "time", ""], ""),
}
_ROLES: dict[str, Any] = {
    **dict.fromkeys(["c", "class"], "target"),
    **dict.fromkeys(["w", "weight"], "weight"),
    **dict.fromkeys(["i", "ignore", "m", "meta"], "ignore"),
}
_MISSING = ("?", "~")


def orange_declarations(
    width: int, types: Sequence[str], flags: Sequence[str], is_tab_file: bool
) -> dict[int, Declaration]:
    """Each column's declaration, or none if the two rows are not Orange's.

    Single letters and lists of words could be data, so the rows must also spell out a type or a
    flag, or else come from a .tab file.

    >>> orange_declarations(2, ["c", "no yes"], ["", "class"], False)[1][:3]
    ('category', ('no', 'yes'), 'target')
    """
    if any(types[width:]) or any(flags[width:]):
        return {}
    words = [word for cell in flags for word in _words(cell)]
    if not all(word in _ROLES or "=" in word for word in words):
        return {}
    if not all(cell in _KINDS or len(_words(cell)) > 1 for cell in types):
        return {}
    is_spelt_out = {"discrete", "continuous"} & set(types) or spells_flags(flags)
    if not (is_spelt_out or (is_tab_file and any(cell in _KINDS for cell in types if cell))):
        return {}
    pairs = zip_longest(types[:width], flags[:width], range(width), fillvalue="")
    return {int(at): _declaration(kind, flag) for kind, flag, at in pairs}


def spells_flags(cells: Sequence[str]) -> bool:
    """Whether a row spells out a flag in full."""
    return any(word in ("class", "meta") for cell in cells for word in _words(cell))


def _declaration(written: str, flags: str) -> Declaration:
    kind = _KINDS.get(written, "category")
    roles = [_ROLES[word] for word in _words(flags) if word in _ROLES]
    role: Any = roles[0] if roles else "ignore" if kind == "text" else "input"
    values = () if written in _KINDS else tuple(_words(written))
    return Declaration(kind, values, role, _MISSING)


def _words(cell: str) -> list[str]:
    """The cell's words, split at spaces that no backslash escapes."""
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", cell) if word]
