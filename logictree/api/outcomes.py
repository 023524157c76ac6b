"""Outcomes from the words that name them."""

from logictree.model.reading import TRUTH_WORDS
from logictree.model.schema import Schema
from logictree.model.values import Outcome, plain_text, value_text


def outcome_named(text: str | None, schema: Schema) -> Outcome | None:
    """The outcome that a word of the command line spells, or else the word."""
    if text is None:
        return None
    if schema.is_regression:
        try:
            return float(text)
        except ValueError:
            return text
    # A truth table's 0 and 1 name its booleans.
    spellings: dict[str, Outcome] = dict(TRUTH_WORDS) if schema.target.kind == "boolean" else {}
    spellings |= {
        spell(each): each for spell in (plain_text, value_text) for each in schema.classes
    }
    return spellings.get(text, text)
