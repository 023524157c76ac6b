"""An author's comments, as lines that stay comments in the language of an export."""

import re

from logictree.model.rules import FOOTER, HEADER, Comment, Origin, origin_of
from logictree.model.tree import Model, Tree
from logictree.model.values import name_text

# PostgreSQL nests comments, and Spark replaces ${name} before it looks for them.
_SQL_SIGNS = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\$)(?=\{)")


def model_origin(model: Model) -> Origin:
    """A rule set's names and comments. A tree has none."""
    return Origin() if isinstance(model, Tree) else origin_of(model)


def opening_comments(model: Model, *, with_formulas: bool) -> list[str]:
    """What belongs to no rule: the text's first and last comments, and those on names.

    A constant is listed with its value and, `with_formulas`, any other definition too.
    """
    origin = model_origin(model)
    lines = list(origin.comments.get(HEADER, Comment()).above)
    for name in dict.fromkeys([*model.schema, model.schema.target.name, *origin.definitions]):
        above, beside = origin.comments.get(name, Comment())
        if name in origin.constants or (with_formulas and name in origin.formulas):
            definition = f"let {name_text(name)} = {origin.definitions[name]}"
            lines += [*above, f"{definition}  # {beside}" if beside else definition]
        elif name not in origin.formulas:
            lines += [*above, f"{name_text(name)}: {beside}"] if beside else above
    return lines + list(origin.comments.get(FOOTER, Comment()).above)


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
