"""What rule text says beyond its decision: its comments, and its formulas as written."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from logictree.language.idle import idle_tests
from logictree.language.meaning import Meanings
from logictree.language.syntax import (
    Block,
    Declaration,
    Definition,
    Ending,
    Join,
    Node,
    RuleFile,
    Test,
    tests_in,
)
from logictree.language.terms import QUOTED, Term
from logictree.language.unparse import Unparser
from logictree.model.rules import FOOTER, HEADER, Comment, Origin

_COMMENT = re.compile(rf"{QUOTED}|#(.*)")
_GAP = re.compile(rf"({QUOTED})|(?:\s|#.*)+")


class _Statement(NamedTuple):
    """A declaration, a definition or a rule: its key in `Origin.comments`, and its offsets."""

    key: str | int
    start: int
    end: int


def unparser_of(text: str, file: RuleFile) -> Unparser:
    """An Unparser that writes the file's constants by their names."""
    names = (each.name for each in file.definitions if isinstance(each.body, Term))
    return Unparser(text, {name.text.strip("`"): str(name.value) for name in names})


def origin_of_text(text: str, file: RuleFile, meanings: Meanings, unparser: Unparser) -> Origin:
    """The Origin of a file: its names, comments, lines, and always true or false tests."""
    bodies = {str(each.name.value): each.body for each in file.definitions}
    constants = {name: body.value for name, body in bodies.items() if isinstance(body, Term)}
    keyed: list[tuple[str | int, Node]] = [
        (name, body) for name, body in bodies.items() if isinstance(body, Test | Join)
    ]
    keyed += _formulas_by_rule(file)
    constant_names = {
        (test.name, term.value): name
        for test in (tests_in(body for _, body in keyed) if constants else ())
        for term in test.terms
        if test.name is not None and (name := unparser.constant_at(term))
    }
    constants |= {name: float(each) for name, each in meanings.operands.constants.items()}
    return Origin(
        definitions={name: unparser.definition(body) for name, body in bodies.items()},
        formulas=meanings.defined,
        constants=constants,
        constant_names=constant_names,
        comments=_comments(text, _statements(text, file)) if "#" in text else {},
        lines={str(each.name.value): each.line for each in _head(file)},
        idle=tuple(idle_tests(text, keyed, meanings.formulas, unparser)),
    )


def _formulas_by_rule(file: RuleFile) -> list[tuple[int, Node]]:
    """The formula of each `if`, with the index of the first rule that it leads to."""
    if not isinstance(file.body, Block):
        return [(0, file.body)]
    found, index = [], 0
    for clause in file.clauses:
        if clause.formula:
            found.append((index, clause.formula))
        index += isinstance(clause.body, Ending)
    return found


def on_one_line(text: str) -> str:
    """Rule text without its comments, and with single spaces outside quotes."""
    return _GAP.sub(lambda gap: gap[1] or " ", text).strip()


def _head(file: RuleFile) -> list[Declaration | Definition]:
    """The declarations and definitions, in the order of the text."""
    return sorted([*file.declarations, *file.definitions], key=lambda each: each.start)


def _statements(text: str, file: RuleFile) -> list[_Statement]:
    """Each declaration, definition and rule in order, ending before any comment beside it."""
    spans = [_Statement(str(each.name.value), each.start, each.end) for each in _head(file)]
    ends = (
        (each.start, each.body.term.end) for each in file.clauses if isinstance(each.body, Ending)
    )
    spans += [_Statement(index, start, end) for index, (start, end) in enumerate(ends)]
    if not isinstance(file.body, Block):
        spans.append(_Statement(0, file.body.start, len(text)))
    return [
        _Statement(key, start, start + len(_without_last_comment(text[start:end])))
        for key, start, end in spans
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
