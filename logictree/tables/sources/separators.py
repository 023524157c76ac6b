"""Finding what sets a file's cells apart."""

import re
from collections import Counter
from contextlib import suppress

from logictree.runtime.errors import DataError
from logictree.tables.layout.header import USUAL_SEPARATORS
from logictree.tables.options import Options
from logictree.tables.sources.chunks import chunks_of, row_widths

_SPACED_NUMBERS = re.compile(r" *(?:[-+\d.?]+ +){3}")


def likeliest_separator(lines: list[str], options: Options) -> str:
    """The separator that splits the most lines, and splits them most evenly.

    >>> likeliest_separator(["size;sold", "1,5;yes", "2,25;no"], Options())
    ';'
    >>> likeliest_separator(["size  sold", "1.5   yes", "12.25 no"], Options())
    ' '
    """
    lines = [line for line in lines if line.strip()]
    recorded = [each.reading.separator for each in options.attributes if each.reading.separator]
    best = max([*USUAL_SEPARATORS, *recorded[:1]], key=lambda each: _score(lines, each))
    is_one_name = bool(lines) and options.names_an_attribute([lines[0].strip().strip('"')])
    return " " if not is_one_name and _is_spaced(lines, best) else best


def _widths(lines: list[str], separator: str) -> list[int]:
    text = "\n".join(line.removesuffix("\n") for line in lines)
    with suppress(DataError):
        return row_widths(next(chunks_of([text], separator))) if text else []
    return []


def _score(lines: list[str], separator: str) -> int:
    every = _widths(lines, separator)
    widths = Counter(width for width in every if width > 1)
    if 2 * widths.total() < len(every) and separator != ",":
        return widths.total() if every[-1] > 1 and widths.total() > 1 else -1
    return widths.total() + max(widths.values(), default=0)


def _is_spaced(lines: list[str], rival: str) -> bool:
    """Whether spaces split all lines evenly, and the rival leaves the first line whole.

    The header may lack a name for the rows' labels, and a tab may follow columns of numbers.
    """
    spaced = _widths([line.strip() for line in lines], " ")
    others = _widths(lines, rival)
    if len(spaced) < 2 or not others or len(set(spaced[1:])) > 1 or spaced[0] < 2:
        return False
    is_unsplit = others[0] == 1 or (rival == "\t" and all(map(_SPACED_NUMBERS.match, lines)))
    return is_unsplit and spaced[1] - spaced[0] in (0, 1) and spaced[1] > max(others)
