"""The subformulas of rule text, for the columns of a truth table that shows its working."""

from logictree.language.attributes import schema_of
from logictree.language.grammar import read_syntax
from logictree.language.latex import without_latex
from logictree.language.meaning import Meanings
from logictree.language.syntax import Join, Node, RuleFile, Test
from logictree.language.terms import Term
from logictree.language.wording import unparser_of
from logictree.model.formula import SCORES, Formula, is_score
from logictree.model.rules import RuleSet
from logictree.model.values import name_text
from logictree.runtime.errors import LimitError

MAX_STEPS = 100


def steps_of(rule_set: RuleSet) -> dict[str, Formula]:
    """Each subformula of the rules, keyed by its text, with inner ones first.

    A model's formulas have their tests merged, so that `p or not p` is just `true`. The parts
    that its author wrote are therefore read from its text.
    """
    text = without_latex((rule_set.origin and rule_set.origin.text) or str(rule_set))
    file: RuleFile = read_syntax(text, "rule_file")
    meanings, unparser = Meanings(schema_of(text, file, is_typed=True)), unparser_of(text, file)
    steps: dict[str, Formula] = {}

    def add_parts(root: Node) -> None:
        for node in _parts_in(root):
            if len(steps) <= MAX_STEPS:
                node.is_bracketed, was_bracketed = False, node.is_bracketed
                steps.setdefault(unparser.formula(node), meanings.formula(node))
                node.is_bracketed = was_bracketed

    for name, body, *_ in file.definitions:
        if isinstance(body, Test | Join):
            add_parts(body)
        if not isinstance(body, Term):
            meanings.define(key := str(name.value), body)
            if key in meanings.defined and not is_score(meanings.defined[key]):
                steps[name_text(key)] = meanings.defined[key]
    for root in file.formulas:
        add_parts(root)
    if len(steps) > MAX_STEPS:
        raise LimitError(
            f"There are more than {MAX_STEPS} subformulas, the limit for their columns."
        )
    return steps


def _parts_in(root: Node) -> list[Node]:
    """The subformulas of a node, inner ones first, leaving out bare names and constants."""
    parts: list[Node] = []
    pending = [root]
    while pending and len(parts) <= 100 * MAX_STEPS:
        node = pending.pop()
        if isinstance(node, Test):
            if node.operator != "flag":
                parts.append(node)
            continue
        if node.operands and node.connective not in SCORES:
            parts.append(node)
        if not node.chain:
            pending += node.operands
    return parts[::-1]
