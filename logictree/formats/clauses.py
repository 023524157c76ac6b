"""Boolean expressions as text, with only the brackets that they need."""

from collections.abc import Iterable
from typing import NamedTuple

# Engines parse a chain of ORs as a tree as deep as it is long, and SQLite stops at 1,000.
_LONGEST_CHAIN = 40


class Clause(NamedTuple):
    text: str
    connective: str = ""
    """The word that joins its top level, if one does."""


def joined(connective: str, parts: Iterable[Clause | str]) -> Clause:
    """One or more parts, joined by a language's word for "and" or for "or".

    >>> joined("AND", ["a", joined("OR", ["b", "c"]), joined("AND", ["d", "e"])]).text
    'a AND (b OR c) AND d AND e'
    """
    clauses = [Clause(part) if isinstance(part, str) else part for part in parts]
    if len(clauses) == 1:
        return clauses[0]
    texts = [text if inner in ("", connective) else f"({text})" for text, inner in clauses]
    glue = f" {connective} "
    while len(texts) > _LONGEST_CHAIN:
        starts = range(0, len(texts), _LONGEST_CHAIN)
        texts = [f"({glue.join(texts[start : start + _LONGEST_CHAIN])})" for start in starts]
    return Clause(glue.join(texts), connective)
