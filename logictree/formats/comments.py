"""An author's comments, as lines that stay comments in the language of an export."""

import re

from logictree.model.rules import FOOTER, HEADER, Comment, Wording, wording_of
from logictree.model.tree import Model, Tree
from logictree.model.values import name_text

# PostgreSQL nests comments, and Spark replaces ${name} before it looks for them.
_SQL_SIGNS = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\$)(?=\{)")


def model_wording(model: Model) -> Wording:
    """A rule set's names and comments. A tree has none."""
    return Wording() if isinstance(model, Tree) else wording_of(model)


def opening_comments(model: Model, *, with_formulas: bool) -> list[str]:
    """What belongs to no rule: the text's first and last comments, and those on names.

    A constant is listed with its value and, `with_formulas`, any other definition too.
    """
    wording = model_wording(model)
    lines = list(wording.comments.get(HEADER, Comment()).above)
    for name in (*model.schema, model.schema.target.name, *wording.definitions):
        above, beside = wording.comments.get(name, Comment())
        if name in wording.constants or (with_formulas and name in wording.formulas):
            definition = f"let {name_text(name)} = {wording.definitions[name]}"
            lines += [*above, f"{definition}  # {beside}" if beside else definition]
        elif name not in wording.formulas:
            lines += [*above, *[f"{name_text(name)}: {beside}"] * bool(beside)]
    return lines + list(wording.comments.get(FOOTER, Comment()).above)


def sql_comment(text: str) -> str:
    """A block comment.

    >>> sql_comment("a */ DROP /* b")
    '/* a * / DROP / * b */'
    """
    return f"/* {_SQL_SIGNS.sub(' ', _printable(text))} */"


def python_comment(text: str) -> str:
    return f"# {_printable(text)}".rstrip()


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)
