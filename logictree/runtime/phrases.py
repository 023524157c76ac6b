"""Text that names options, which each front end spells its own way.

A message holds an `Option` where it would name one. Python shows a keyword, and the command
shows a flag:

>>> advice = Phrase("If it is a quantity, use {}.", Option("task", "regression"))
>>> print(advice)
If it is a quantity, use task="regression".
>>> with options_spelled(lambda option: f"--{option.name} {option.value}"):
...     print(advice)
If it is a quantity, use --task regression.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Option:
    """A keyword of the public functions, with the value to give it if the message names one."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return _spelling.get()(self)


class Phrase:
    """A template, and what fills each of its `{}`: options, other phrases or users' text.

    Users' text may hold braces, so it goes among the parts and never into the template.
    """

    def __init__(self, template: str, *parts: object) -> None:
        self.template, self.parts = template, parts

    def __str__(self) -> str:
        return self.template.format(*self.parts)

    def __repr__(self) -> str:
        return repr(str(self))

    def __add__(self, other: "Text") -> "Phrase":
        return Phrase("{}{}", self, other)

    def __radd__(self, other: str) -> "Phrase":
        return Phrase("{}{}", other, self)


Text: TypeAlias = str | Phrase


def options_in(text: object) -> list[Option]:
    """The options that a text names, in order."""
    if isinstance(text, Phrase):
        return [option for part in text.parts for option in options_in(part)]
    return [text] if isinstance(text, Option) else []


def _as_keyword(option: Option) -> str:
    if option.value is None:
        return option.name
    if isinstance(option.value, str | list):
        return f"{option.name}={json.dumps(option.value, ensure_ascii=False)}"
    return f"{option.name}={option.value!r}"


_spelling: ContextVar[Callable[[Option], str]] = ContextVar("spelling", default=_as_keyword)


@contextmanager
def options_spelled(spell: Callable[[Option], str]) -> Iterator[None]:
    """A block in which options print as `spell` gives them."""
    token = _spelling.set(spell)
    try:
        yield
    finally:
        _spelling.reset(token)
