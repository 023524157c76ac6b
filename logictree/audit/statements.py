"""Rule text as a list of statements, which can be changed one by one and read again."""

from collections.abc import Iterable
from typing import NamedTuple

from logictree.model.rules import RuleSet, origin_of
from logictree.model.values import name_text, value_text


class Statement(NamedTuple):
    """A declaration, a definition, a rule or the closing `else`, with no comments."""

    key: str
    """What it stays while it is edited: its keyword and name. A rule has only its text."""
    text: str
    line: int | None = None
    opens_tier: bool | None = False
    """None for the first rule, of which the text does not say."""

    def __str__(self) -> str:
        return f"else {self.text}" if self.opens_tier else self.text


def statements(rule_set: RuleSet) -> list[Statement]:
    """Declarations, definitions and then rules, each as it was written."""
    origin, schema, rules = origin_of(rule_set), rule_set.schema, rule_set.rules
    found = [
        Statement(f"{text.partition(' ')[0]} {each.name}", text, origin.lines.get(each.name))
        for each, text in zip(
            [*schema.columns, schema.target], str(schema).split("\n"), strict=True
        )
        if each.declared
    ]
    found += [
        definition(name, text, origin.lines.get(name)) for name, text in origin.definitions.items()
    ]
    for index, rule in enumerate(rules):
        opens_tier = rule.tier != rules[index - 1].tier if index else None
        text = str(rule)
        found.append(Statement(text, text, rule.line, opens_tier))
    if rule_set.otherwise is not None:
        text = f"else {value_text(rule_set.otherwise)}"
        found.append(Statement("else", text, rule_set.otherwise_line))
    return found


def written_lines(text: str) -> list[Statement]:
    """Each line of a text as a statement, for rules that nest and so are not one to a line."""
    from logictree.language.wording import on_one_line

    found = []
    for number, line in enumerate(text.split("\n"), start=1):
        if words := on_one_line(line):
            indent = line[: len(line) - len(line.lstrip())]
            found.append(Statement(words, indent + words, number))
    return found


def definition(name: str, body: str, line: int | None = None) -> Statement:
    """The statement `let name = body`."""
    return Statement(f"let {name}", f"let {name_text(name)} = {body}", line)


def text_of(listed: Iterable[Statement]) -> str:
    """The rule text of some statements. The first rule loses any `else`."""
    lines, has_rule = [], False
    for statement in listed:
        lines.append(str(statement) if has_rule else statement.text)
        has_rule = has_rule or statement.text.startswith("if ")
    return "\n".join(lines) + "\n"
