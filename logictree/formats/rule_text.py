"""Models to and from `.rules` files."""

from logictree.language.parser import parse_rule_set, require_readable, with_words_left_open
from logictree.model.ensemble import Ensemble
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree, source_text
from logictree.runtime.files import decoded


def read_rules(content: bytes, source: str) -> RuleSet:
    return parse_rule_set(decoded(content, source), source)


def rule_text(model: Model) -> str:
    """A rule set's own text, or that of a tree's shortest rules, if it can be loaded again."""
    if isinstance(model, Tree | Ensemble):
        from logictree.logic.minimise import minimal_rules

        model = minimal_rules(model)
    text = source_text(model) or with_words_left_open(str(model), model.schema.columns)
    require_readable(text, "The rules file")
    return text
