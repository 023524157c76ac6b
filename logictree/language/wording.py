"""What rule text says beyond its decision: its comments, and its formulas as written."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from logictree.language.idle import idle_tests
from logictree.language.meaning import Meanings
from logictree.language.syntax import Declaration, Definition, Node, RuleFile, tests_in
from logictree.language.terms import Term
from logictree.language.unparse import Unparser
from logictree.model.rules import FOOTER, HEADER, Comment, Origin

_QUOTED = r'"(?:[^"\\\n]|\\.)*+"|[“”„](?:[^"“”„\\\n]|\\.)*+["“”]|`(?:[^`\\\n]|\\.)*+`'
_COMMENT = re.compile(rf"{_QUOTED}|#(.*)")
_GAP = re.compile(rf"({_QUOTED})|(?:\s|#.*)+")


class _Statement(NamedTuple):
    """A declaration, a definition or a rule: its key in `Origin.comments`, and its offsets."""

    key: str | int
    start: int
    end: int


def wording(
    text: str, file: RuleFile, formulas: Sequence[Node], meanings: Meanings
) -> tuple[Origin, list[str]]:
    """The wording of a whole text, and each rule's formula as written."""
    constants = {each.name: each.body for each in file.definitions if isinstance(each.body, Term)}
    unparser = Unparser(text, {name.text.strip("`"): str(name.value) for name in constants})
    definitions = {
        str(each.name.value): unparser.definition(each.body) for each in file.definitions
    }
    constant_names = {
        (str(test.name.value), term.value): name
        for test in (tests_in(formulas) if constants else ())
        for term in test.values
        if (name := unparser.constant_at(term))
    }
    values = {str(name.value): term.value for name, term in constants.items()}
    comments = _comments(text, _statements(text, file)) if "#" in text else {}
    bodies = [each.formula for each in file.body] if isinstance(file.body, list) else [file.body]
    rules = [body for body in bodies if body]
    written = [unparser.formula(body) for body in rules]
    keyed: list[tuple[str | int, Node]] = [
        (str(name.value), body) for name, body, *_ in file.definitions if not isinstance(body, Term)
    ]
    idle = tuple(idle_tests(text, [*keyed, *enumerate(rules)], meanings.formulas, unparser))
    lines = _lines(text, [*file.declarations, *file.definitions])
    found = Origin(
        text, None, definitions, meanings.defined, values, constant_names, comments, lines, idle
    )
    return found, written


def on_one_line(text: str) -> str:
    """Rule text without its comments, and with single spaces outside quotes."""
    return _GAP.sub(lambda gap: gap[1] or " ", text).strip()


def _lines(text: str, head: Sequence[Declaration | Definition]) -> dict[str, int]:
    lines, line, counted_to = {}, 1, 0
    for each in sorted(head, key=lambda each: each.start):
        line, counted_to = line + text.count("\n", counted_to, each.start), each.start
        lines[str(each.name.value)] = line
    return lines


def _statements(text: str, file: RuleFile) -> list[_Statement]:
    head: list[Declaration | Definition] = [*file.declarations, *file.definitions]
    spans: list[tuple[str | int, int, int]] = [
        (str(each.name.value), each.start, each.end) for each in head
    ]
    if isinstance(file.body, list):
        spans += [(index, each.start, each.outcome.end) for index, each in enumerate(file.body)]
    else:
        spans.append((0, file.body.start, len(text)))
    return [
        _Statement(key, start, start + len(_without_last_comment(text[start:end])))
        for key, start, end in sorted(spans, key=lambda span: span[1])
    ]


def _without_last_comment(text: str) -> str:
    if "#" in text:
        *_, last = _GAP.finditer(text)
        return text[: last.start()] if last.end() == len(text) and not last[1] else text
    return text.rstrip()


def _comments(text: str, statements: Sequence[_Statement]) -> dict[str | int, Comment]:
    """For each statement, in the order of the text, the comments above it and that beside it."""
    above: defaultdict[str | int, list[str]] = defaultdict(list)
    beside: dict[str | int, str] = {}
    starts = [statement.start for statement in statements]
    for found in _COMMENT.finditer(text):
        if found[1] is None:
            continue
        words, after = " ".join(found[1].split()), bisect_right(starts, found.start())
        last = statements[after - 1] if after else None
        if last and found.start() < last.end:
            above[last.key].append(words)
        elif last and "\n" not in text[last.end : found.start()]:
            beside[last.key] = words
        elif after == len(statements):
            above[FOOTER].append(words)
        else:
            key, start, _ = statements[after]
            is_header = not last and (isinstance(key, str) or "\n\n" in text[found.end() : start])
            above[HEADER if is_header else key].append(words)
    return {key: Comment(tuple(above[key]), beside.get(key, "")) for key in {*above, *beside}}
