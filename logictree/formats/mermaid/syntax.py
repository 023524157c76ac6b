"""The nodes and arrows in the text of a Mermaid flowchart. Styles and layout are passed over."""

import html
import re
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from logictree.runtime.errors import LimitError, ParseError

MAX_ARROWS = 20_000

_FRONT = re.compile(r"\s*(?:```\s*mermaid\s*)?(?:---[ \t]*\n.*?\n[ \t]*---[ \t]*\n)?", re.DOTALL)
_REMARK = r"%%\{(?:[^%]|%(?!%))*+(?<=\})%%|%%(?P<comment>.*)"
_GAP = re.compile(rf"[\s;]++|```|{_REMARK}")
_HEADER = re.compile(r"(?:flowchart(?:-elk)?|graph)\b[ \t]*(?:TD|TB|BT|LR|RL|[<>^v])?", re.I)
_SUBGRAPH = re.compile(r"subgraph\b[ \t]*([\w-]*)(?:\"[^\"]*\"|[^\n;])*")
_DECORATION = re.compile(
    r"(?:style|classDef|class|linkStyle|click|direction)[ \t]+[\w\"](?:\"[^\"\n]*\"|[^\n;])*"
    r"|accDescr\s*\{[^}]*\}|acc(?:Title|Descr)\s*:.*|end(?=[ \t]*(?:[\n;]|%%|$))"
)
_ID = re.compile(r"\s*+(\w++(?:[-.]\w++)*+)")
_CLOSERS = {
    "(((": r"\)\)\)",
    "((": r"\)\)",
    "([": r"\]\)",
    "[[": r"\]\]",
    "[(": r"\)\]",
    "{{": "}}",
    "[/": r"[/\\]\]",
    "[\\": r"[/\\]\]",
    "(": r"\)",
    "[": r"\]",
    "{": "}",
    ">": r"\]",
}
_LABEL = r'\s*+"[^"]*+"\s*+'
# Bare text has no brackets, so a shape that is left open cannot swallow the next.
_BARE = r"(?:[^][{}()]|\([^][{}()]*+\)){0,2000}?"
_SHAPES = {
    opener: re.compile(rf"[ \t]*{re.escape(opener)}({_LABEL}|{_BARE}){closer}")
    for opener, closer in _CLOSERS.items()
}
_SETTINGS = re.compile(r'@\{((?:"[^"]*+"|[^}"])*+)\}')
_SETTING = re.compile(r"""\b(\w++)\s*:\s*("[^"]*"|'[^']*'|[^,\n]*)""")
_DIAMONDS = ("diam", "diamond", "decision", "question")
_CLASS = re.compile(r":::\w++(?:-\w++)*+")
_AND = re.compile(r"[ \t]*&")
_HEAD = r"(?:>|[xo])"
_SHAFT = rf"-{{2,}}+{_HEAD}|-{{3,}}+|={{2,}}+{_HEAD}|={{3,}}+|-?\.++-{_HEAD}?"
_LINK = re.compile(
    rf"\s*+(?:\w++@)?(?P<back>[<xo])?(?:(?P<hidden>~{{3,}})|{_SHAFT}"
    rf"|(?:--|==|-\.)(?P<inside>{_LABEL}|.{{1,2000}}?)(?:{_SHAFT}))"
    rf"(?:[ \t]*\|(?P<beside>{_LABEL}|[^|]*+)\|)?"
)
_END = re.compile(r"[ \t]*(?:[\n;]|(?=%%)|$)")
_BREAK = re.compile(r"(?<![ \t])[ \t]*+(?:<br\s*/?>|\n|\\n)\s*+", re.IGNORECASE)
_MARKUP = re.compile(
    r"</?(?:b|i|u|em|strong|small|span|div|p|font|code|center|a)(?:\s[^<>]*)?>"
    r"|\bfa[bklrs]?:fa-[\w-]+",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&?#(\w{1,8});|&(\w{1,8});")


class Arrow(NamedTuple):
    label: str
    head: str
    """The id of the node that it points at."""
    line: int


@dataclass
class Node:
    text: str
    line: int
    is_diamond: bool = False
    arrows: list[Arrow] = field(default_factory=list)


@dataclass
class Chart:
    nodes: dict[str, Node] = field(default_factory=dict)
    subgraphs: set[str] = field(default_factory=set)
    comments: list[str] = field(default_factory=list)


def fault(line: int, cause: str, remedy: str = "") -> ParseError:
    return ParseError(f"line {line}: {cause}", line, remedy=remedy)


def read_chart(text: str) -> Chart:
    """The chart that the text draws.

    >>> read_chart('graph LR; a{Wet?} -- yes --> b & c["Dry #amp; fold"]').nodes["c"].text
    'Dry & fold'
    """
    return _Scanner(re.sub(r"\r\n?", "\n", text)).chart()


def unescaped(text: str) -> str:
    """Text with its entities, such as #35; or &lt;, as the characters that they stand for."""

    def character(entity: re.Match[str]) -> str:
        name = entity[1] or entity[2]
        if name.isdecimal() and int(name) < 0xD800:  # HTML would replace some of these.
            return chr(int(name))
        return html.unescape(f"&#{name};" if name.isdecimal() else f"&{name};")

    return _ENTITY.sub(character, text)


def _shown(written: str) -> str:
    """The words that Mermaid shows for a label, on one line."""
    text = re.sub("\u00a0|&nbsp;", " ", written).strip()
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = text[1:-1]
    if len(text) > 1 and text[0] == text[-1] == "`":
        text = re.sub(r"\*+|\b_+|_+\b", "", text[1:-1])
    return unescaped(_BREAK.sub(" ", _MARKUP.sub("", text)).strip())


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.line = text, 0, 1
        self.found, self.arrows = Chart(), 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at, self.line = match.end(), self.line + match[0].count("\n")
        return match

    def unexpected(self, wanted: str) -> ParseError:
        rest = self.text[self.at : self.at + 200].strip().partition("\n")[0][:40]
        return fault(
            self.line, f"expected {wanted}, but found {repr(rest) if rest else 'no more'}."
        )

    def skip_gaps(self) -> bool:
        """Move to the next statement, and say whether there is one."""
        while gap := self.take(_GAP):
            if gap["comment"]:
                self.found.comments.append(gap["comment"].strip())
        return self.at < len(self.text)

    def chart(self) -> Chart:
        self.take(_FRONT)
        self.skip_gaps()
        if not self.take(_HEADER):
            raise self.unexpected("flowchart or graph")
        while self.skip_gaps():
            if subgraph := self.take(_SUBGRAPH):
                self.found.subgraphs.add(subgraph[1])
            elif not self.take(_DECORATION):
                self.chain()
        return self.found

    def chain(self) -> None:
        """Read one statement, such as `a --> b & c --> d`, and record its arrows."""
        tails = self.group()
        while link := self.take(_LINK):
            line, heads = self.line, self.group()
            if link["back"]:
                raise fault(line, "an arrow that points both ways is a loop.", "Give it one head.")
            self.arrows += len(tails) * len(heads)
            if self.arrows > MAX_ARROWS:
                raise LimitError(f"it has more than {MAX_ARROWS:,} arrows, which is the limit.")
            label = _shown(link["inside"] or link["beside"] or "")
            for tail, head in () if link["hidden"] else product(tails, heads):
                self.found.nodes[tail].arrows.append(Arrow(label, head, line))
            tails = heads
        if not self.take(_END):
            raise self.unexpected("an arrow or the end of the line")

    def group(self) -> list[str]:
        """Read nodes joined by `&`, and return their ids."""
        ids = [self.node()]
        while self.take(_AND):
            ids.append(self.node())
        return ids

    def node(self) -> str:
        if not (name := self.take(_ID)):
            raise self.unexpected("a node")
        line = self.line
        node = self.found.nodes.setdefault(name[1], Node(name[1], line))
        for opener, shape in _SHAPES.items():
            if drawn := self.take(shape):
                node.text, node.line, node.is_diamond = _shown(drawn[1]), line, opener == "{"
                break
        self.take(_CLASS)
        if listed := self.take(_SETTINGS):
            settings = {key: value.strip(" '") for key, value in _SETTING.findall(listed[1])}
            node.text = _shown(settings["label"]) if "label" in settings else node.text
            node.is_diamond |= settings.get("shape") in _DIAMONDS
        return name[1]
