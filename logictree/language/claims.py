"""Claims as people keep them: many to a file."""

import re

from logictree.language.parser import with_plain_lines
from logictree.language.wording import on_one_line

_GOES_ON = re.compile(r"(?ai:and|or|xor|implies|iff)\b|[&|^∧∨⊕→↔⇒⇔]|<?[-=]>")


def claims_in(text: str) -> dict[int, str]:
    """Each claim by its first line. It goes on where the next line starts with a connective.

    >>> claims_in("# Minors\\nage < 18\\n  implies minor\\n\\nadult or minor")
    {2: 'age < 18\\n  implies minor', 5: 'adult or minor'}
    """
    lines, spans = with_plain_lines(text).split("\n"), list[list[int]]()
    for index, words in enumerate(map(on_one_line, lines)):
        if spans and _GOES_ON.match(words):
            spans[-1][1] = index
        elif words:
            spans.append([index, index])
    return {first + 1: "\n".join(lines[first : last + 1]) for first, last in spans}
