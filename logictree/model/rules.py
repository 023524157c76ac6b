"""Rules in tiers, and their text."""

from dataclasses import dataclass, field

from logictree.model.condition import Condition
from logictree.model.formula import Formula, conditions_in
from logictree.model.schema import Schema
from logictree.model.values import Outcome, value_text


@dataclass(frozen=True, eq=False, repr=False)
class Rule:
    """`if formula then outcome`. Tiers count from 0, and a lower tier decides first."""

    formula: Formula
    outcome: Outcome
    tier: int = 0
    line: int | None = None
    """Where the rule starts in the text that it was read from."""
    comment: str = ""

    @property
    def conditions(self) -> tuple[Condition, ...] | None:
        """The conditions of a conjunction, one per attribute; None for any other formula."""
        if isinstance(self.formula, Condition):
            return (self.formula,)
        tests = tuple(part for part in self.formula.operands if isinstance(part, Condition))
        is_conjunction = self.formula.connective == "and" and len(tests) == len(
            self.formula.operands
        )
        return tests if is_conjunction else None

    def __str__(self) -> str:
        return f"if {self.formula} then {value_text(self.outcome)}"

    def __repr__(self) -> str:
        return f"<Rule {self}>"


@dataclass(frozen=True, eq=False, repr=False)
class RuleSet:
    """Rules in the order of their tiers; `str()` is rule text that parses back.

    A bare formula is the one rule `if formula then true`, with `else false`.
    """

    schema: Schema
    rules: tuple[Rule, ...]
    otherwise: Outcome | None = None
    """The outcome of the closing `else`, if there is one."""
    proven: bool = False
    """Whether the rules are proven to be the shortest that there are."""
    otherwise_line: int | None = None
    otherwise_comment: str = ""
    _source: str | None = field(default=None, init=False)

    @property
    def tested(self) -> list[str]:
        """The names of the attributes that some rule tests, in the schema's order."""
        names = {test.attribute.name for rule in self.rules for test in conditions_in(rule.formula)}
        return [name for name in self.schema if name in names]

    def __str__(self) -> str:
        lines = [str(self.schema), ""]
        for index, rule in enumerate(self.rules):
            opens_tier = index > 0 and rule.tier != self.rules[index - 1].tier
            lines.append(_commented("else " * opens_tier + str(rule), rule.comment))
        if self.otherwise is not None:
            lines.append(_commented(f"else {value_text(self.otherwise)}", self.otherwise_comment))
        return "\n".join(lines) + "\n"

    def __repr__(self) -> str:
        return str(self)


def _commented(line: str, comment: str) -> str:
    return f"{line}  # {' '.join(comment.split())}" if comment else line
