"""When two spellings are one word, alike for reading tables and for comparing models."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from logictree.model.schema import Attribute
from logictree.model.values import Category

PADDING = " \t\n\r\v\f\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"
FEWEST_IDS = 4
ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|no|nr)\.?$|[\W_](?:number|num|key)$|^id[\W_]|#$"
    r"|^(?:index|idx|row|rownum|obs|serial|seq|key|pk|s\.?n|s\.?no\.?|n[º°]|unnamed: 0)$"
    # Not any word that ends so, such as paid or bid.
    r"|^(?:u|row|record|case|user|person|member|cust|customer|client|patient|passenger|student|emp"
    r"|employee|account|loan|order|product|item|transaction)id$)"
    r"|[a-z](?:I[Dd]|N[or]|Number|Num|Key)$"
)
"""Under such a name, `FEWEST_IDS` or more whole numbers that all differ are IDs."""


def tidy(text: str) -> str:
    """Text without padding, and with its accents composed."""
    return unicodedata.normalize("NFC", text.strip(PADDING))


def loose(text: str) -> str:
    """What spellings share that differ only in letter case, padding or composition."""
    # Not casefold, which would take the German Maße and Masse for one word.
    return " ".join(tidy(text).lower().split())


def split_names(words: Iterable[str], is_name: Callable[[str], object]) -> list[str]:
    """The names that an option lists. A word that is no name may be several, with commas.

    >>> split_names(["a,b", "c,d"], {"c,d"}.__contains__)
    ['a', 'b', 'c,d']
    """
    return [name for word in words for name in ([word] if is_name(word) else word.split(","))]


class Spellings:
    """Finds which of some values a text is another spelling of."""

    def __init__(self, values: Sequence[Category], keep_case: bool, verbatim: bool = False) -> None:
        self._values = values
        exact, folded = (str, str.lower) if verbatim else (tidy, loose)
        self._keys: list[Callable[[str], str]] = [exact] if keep_case else [exact, folded]
        self._indexes: dict[Callable[[str], str], dict[str, list[str]]] = {}

    def own(self, text: str) -> str | None:
        """The one value that the text fits, in its own letter case if there is such a one."""
        for key in self._keys:
            if len(fitting := self._index(key).get(key(text), [])) == 1:
                return fitting[0]
        return None

    def _index(self, key: Callable[[str], str]) -> dict[str, list[str]]:
        if key not in self._indexes:
            index = self._indexes[key] = {}
            for value in self._values:
                if isinstance(value, str):
                    index.setdefault(key(value), []).append(value)
        return self._indexes[key]


def respellings(
    attribute: Attribute, values: Iterable[Category], keep_case: bool = False
) -> dict[str, str]:
    """Each text that the attribute lacks but reads as one of its own, with that one.

    >>> respellings(Attribute("c", "category", ("red", "Tan", "tan")), ["RED", "red", "TAN"])
    {'RED': 'red'}
    """
    spellings = Spellings(attribute.values, keep_case)
    lacking = (v for v in values if isinstance(v, str) and attribute.index_of(v) is None)
    return {text: own for text in lacking if (own := spellings.own(text)) is not None}
