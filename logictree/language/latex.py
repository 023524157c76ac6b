r"""LaTeX's mathematics in the signs that the grammars read, each where its command stood.

>>> plain = without_latex(r"$\overline{A} \lor x_{1} \land \mathit{hue} \ne \textrm{red}$")
>>> " ".join(plain.split())
'‾ {A} ∨ x1 ∧ `hue` ≠ "red"'
"""

import re

from logictree.language.terms import QUOTED

_SIGNS = {
    "¬": "neg lnot sim",
    "∧": "land wedge &",
    "∨": "lor vee",
    "⊕": "oplus veebar",
    "⊙": "odot",
    "↑": "uparrow barwedge",
    "↓": "downarrow",
    "→": "to implies rightarrow Rightarrow longrightarrow Longrightarrow supset",
    "↔": "iff equiv leftrightarrow Leftrightarrow longleftrightarrow Longleftrightarrow",
    "⊤": "top",
    "⊥": "bot",
    "≤": "le leq leqslant",
    "≥": "ge geq geqslant",
    "≠": "ne neq",
    "<": "lt",
    ">": "gt",
    "∈": "in",
    "∉": "notin",
    "·": "cdot",
    "×": "times",
    "÷": "div",
    "‾": "overline bar",
    "'": "prime",
    "Σ": "sum Sigma",
    "Π": "prod Pi",
    " ": "left right big Big bigl bigr Bigl Bigr quad qquad , ; : !",
    **{word: word for word in ("{", "}", "min", "max", "not")},
}
_COMMANDS = {name: sign for sign, names in _SIGNS.items() for name in names.split()} | {" ": " "}
_MATH_MODE = re.compile(r"(\s*(?:#.*\s*)*+)(\$\$?|\\[(\[])(.*?)(\$\$?|\\[)\]])(\s*)", re.DOTALL)
_PIECE = re.compile(
    rf"{QUOTED}|#.*"
    r"|\\(?P<font>text(?:it|rm|bf|tt|sf)?|math(?:it|rm|bf|tt|sf)|mbox|operatorname)"
    r"\{(?P<words>(?:[^{}\\\n]|\\.|\{[\[*]?\})*+)\}"
    r"|(?<!\w)(?P<stem>[^\W_]++)_\{(?P<subscript>\w+)\}"
    r"|(?P<percent>\\%)|\^\{?\\prime\}?(?P<prime>)"
    r"|(?<!/)\\(?P<command>[A-Za-z]+|[^/\n])"
)
_ESCAPE = re.compile(r"\\text(\w+)\{\}|\\([#$%&_{}])|\{([\[*]?)\}")
_NAMED_SIGNS = {"backslash": "\\", "asciitilde": "~", "asciicircum": "^"}
_NAMED_SIGNS |= {"less": "<", "greater": ">", "bar": "|"}
_BEFORE_VALUE = re.compile(r"(?:=|\\neq?|\\\{|,|(?:with|contains) ?\})\s*$")

READ_AS_IT_IS = re.compile(
    r"""(?x)\s*(?:(?:is|not|missing|and|or|xor|if|then|else|true|false)\b\s*)+
    |abs|count|sum|\ (?:starts\ with|ends\ with|contains|nand|nor|implies|iff)[ ]
    |-?[0-9.]+(?:e[-+]?[0-9]+)?|[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]+(?::[0-9]{2}){1,2}|".*\""""
)
"""Words in a text command that are rule text themselves, and no name or text value."""


def without_latex(text: str) -> str:
    """The text with plain signs for LaTeX's commands, padded so that offsets do not change."""
    if not re.search(r"[\\$]|_\{", text):
        return text
    if math := _MATH_MODE.fullmatch(text):
        before, opening, inside, closing, after = math.groups()
        text = f"{before}{' ' * len(opening)}{inside}{' ' * len(closing)}{after}"
    return _PIECE.sub(_plain_spelling, text)


def _plain_spelling(piece: re.Match[str]) -> str:
    width = len(piece[0])
    if piece["font"]:
        return _words(piece).ljust(width)
    if piece["stem"]:
        stem, subscript = piece["stem"], piece["subscript"]
        is_one_word = subscript.isdigit() or re.fullmatch("[A-Z][a-z]{2,}", stem + subscript)
        return (stem + subscript if is_one_word else f"{stem}_{subscript}").rjust(width)
    if piece["percent"]:
        return "% "
    if piece["prime"] is not None:
        return "'".ljust(width)
    return _COMMANDS.get(piece["command"], piece[0]).ljust(width)


def _words(piece: re.Match[str]) -> str:
    """What a command such as \\textrm holds: keywords, a text value or a name."""
    words = _ESCAPE.sub(
        lambda escape: _NAMED_SIGNS.get(escape[1]) or escape[2] or escape[3] or "", piece["words"]
    )
    is_italic = piece["font"].endswith("it")
    if not is_italic and READ_AS_IT_IS.fullmatch(words):
        return words
    before = piece.string[max(0, piece.start() - 20) : piece.start()]
    quote = '"' if not is_italic and _BEFORE_VALUE.search(before) else "`"
    return quote + words.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote
