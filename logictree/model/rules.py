"""Rules in tiers, and their text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

from logictree.model.condition import Condition
from logictree.model.expression import with_operands
from logictree.model.formula import TRUE, Compound, Formula, definitions_in, is_score
from logictree.model.results import Table, html_of
from logictree.model.schema import Attribute, Schema
from logictree.model.values import Outcome, Value, name_text, value_key, value_text
from logictree.runtime.errors import ModelError

if TYPE_CHECKING:
    from logictree.model.nested import Branch

HEADER, FOOTER = -1, -2
"""The keys of the comments that open and close a text."""
_NEVER_COLUMNS = ("yes", "no", "on", "off")


class Comment(NamedTuple):
    above: tuple[str, ...] = ()
    beside: str = ""


class IdleTest(NamedTuple):
    """Text that no row or every row meets, in the definition or the rule of that `key`."""

    key: str | int
    line: int
    text: str
    test: Condition


class Written(NamedTuple):
    """A formula, and the words in which its author put it."""

    formula: Formula
    words: str


@dataclass(frozen=True, eq=False, repr=False)
class Origin:
    """How a rule set was written. It is for display, and never changes an answer."""

    text: str | None = None
    """The rule text that it was read from, which `save` writes again unchanged."""
    questions: "Branch | None" = None
    """The author's `if`s, where they nest."""
    definitions: Mapping[str, str] = field(default_factory=dict)
    """Each name that `let` defines, in order, with the text after its equals sign."""
    formulas: Mapping[str, Compound] = field(default_factory=dict)
    constants: Mapping[str, Value] = field(default_factory=dict)
    constant_names: Mapping[tuple[str, Value], str] = field(default_factory=dict)
    """For an attribute or a score, and a value that it is compared with, that value's name."""
    comments: Mapping[str | int, Comment] = field(default_factory=dict)
    """By a declared or defined name, or by a rule's index; the `else` follows the last rule."""
    lines: Mapping[str, int] = field(default_factory=dict)
    """Where each name is declared or defined."""
    idle: tuple[IdleTest, ...] = ()
    describes: tuple[object, ...] = ()
    """The parts of the rule set that it tells of, so that a changed copy can leave it behind."""


@dataclass(frozen=True, eq=False, repr=False)
class Rule:
    """`if formula then outcome`. Tiers count from 0, and a lower tier decides first.

    A formula comes from another rule, or is a condition on a tree's edge.

    >>> import logictree as lt
    >>> minor = lt.parse_rules("age < 18").rules[0].formula
    >>> Rule(minor, "reject")
    <Rule if age < 18 then reject>
    """

    formula: Formula
    outcome: Outcome
    tier: int = 0
    line: int | None = None
    """Where the rule starts in the text that it was read from."""
    comment: str = ""
    origin: Written | None = None
    unit: str = field(default="line", kw_only=True)
    """What `line` counts, as messages call it."""

    def __post_init__(self) -> None:
        if not isinstance(self.formula, Condition | Compound) or is_score(self.formula):
            raise ModelError(
                f"A Rule needs a formula or a condition, not {self.formula!r:.60}.",
                "For rule text, use parse_rules.",
            )
        if not isinstance(self.outcome, str | int | float):
            raise ModelError(
                f"An outcome is text, a number or a boolean, not {self.outcome!r:.60}."
            )
        if type(self.tier) is not int or self.tier < 0:
            raise ModelError(f"A tier is a whole number from 0 up, not {self.tier!r:.60}.")
        if not isinstance(self.comment, str) or not isinstance(self.line, int | None):
            raise ModelError("A rule's line is a whole number, and its comment is text.")

    @property
    def words(self) -> str:
        """The formula as it was written or, for one that was made or changed, its rule text."""
        if self.origin and self.origin.formula is self.formula:
            return self.origin.words
        return str(self.formula)

    @property
    def conditions(self) -> tuple[Condition, ...] | None:
        """The conditions of a conjunction, one per attribute; None for any other formula."""
        if isinstance(self.formula, Condition):
            return (self.formula,)
        parts = self.formula.operands
        tests = tuple(part for part in parts if isinstance(part, Condition))
        return tests if self.formula.connective == "and" and len(tests) == len(parts) else None

    @property
    def line_text(self) -> str:
        """Where a rule that was read starts: "line 3" or, in a decision table, "row 3"."""
        return f"{self.unit} {self.line}"

    def __str__(self) -> str:
        return f"if {self.words} then {value_text(self.outcome)}"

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
    comment: str = ""
    """A line above rules that were made, not read, such as what they assume."""
    dont_care: Formula | None = None
    """The rows for which any outcome will do. No rule matches them."""
    origin: Origin | None = None
    premises: tuple[str, ...] = field(default=(), kw_only=True)
    """What a verdict takes for granted, where the rules match their source only then."""

    def __post_init__(self) -> None:
        rules = tuple(self.rules) if isinstance(self.rules, Iterable) else (None,)
        if not isinstance(self.schema, Schema) or not all(isinstance(each, Rule) for each in rules):
            raise ModelError("A RuleSet needs a Schema and a list of Rules.")
        object.__setattr__(self, "rules", rules)
        if any(later.tier < rule.tier for rule, later in pairwise(self.rules)):
            raise ModelError("The rules must be in the order of their tiers.")
        for outcome in {value_key(rule.outcome): rule.outcome for rule in self.rules}.values():
            self.schema.outcome(outcome)
        if self.otherwise is not None:
            self.schema.outcome(self.otherwise)
        for attribute in self._attributes:
            if self.schema.attribute(attribute.name) != attribute:
                own = self.schema[attribute.name]
                raise ModelError(f"A rule tests {attribute}, but the schema has {own}.")
        if self.origin and self.origin.describes != self._decision():
            object.__setattr__(self, "origin", None)

    def _decision(self) -> tuple[object, ...]:
        """The parts that decide, by which an Origin is known to describe this rule set."""
        return self.schema, self.rules, value_text(self.otherwise), self.dont_care

    def with_origin(self, origin: Origin) -> Self:
        """The same rules, with a record of how they were written."""
        return replace(self, origin=replace(origin, describes=self._decision()))

    @cached_property
    def _attributes(self) -> list[Attribute]:
        return _attributes_in(rule.formula for rule in self.rules)

    @property
    def tested(self) -> list[str]:
        """The names of the attributes that some rule tests, in the schema's order."""
        names = {each.name for each in self._attributes}
        return [name for name in self.schema if name in names]

    def __str__(self) -> str:
        return "\n".join(_lines(self)) + "\n"

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        names = origin_of(self).definitions.items()
        preamble = [*(f"# {line}" for line in self.comment.splitlines()), str(self.schema)]
        preamble += [f"let {name_text(name)} = {text}" for name, text in names]
        rows = [
            (opening, formula, value_text(rule.outcome), rule.comment)
            for opening, formula, rule in _clauses(self)
        ]
        if self.otherwise is not None:
            rows.append(("else", "", value_text(self.otherwise), self.otherwise_comment))
        header = "", "condition", self.schema.target.name, ""
        return html_of([*preamble, Table(header, rows, left=range(4))])


def _attributes_in(formulas: Iterable[Formula]) -> list[Attribute]:
    """The attributes that are tested. The walk is bare, as conditions may be millions."""
    found: dict[int, Attribute] = {}
    named: set[Compound] = set()
    pending = list(formulas)
    for part in pending:
        if not isinstance(part, Compound):
            found[id(part.attribute)] = part.attribute
        elif part not in named:
            pending += part.operands
            if part.name:
                named.add(part)
    return list(found.values())


def rules_and_else(rule_set: RuleSet) -> tuple[Rule, ...]:
    """The rules, and then any `else` as a rule that always matches, in a tier of its own."""
    rules, outcome = rule_set.rules, rule_set.otherwise
    if outcome is None:
        return rules
    tier = rules[-1].tier + 1 if rules else 0
    return *rules, Rule(TRUE, outcome, tier, rule_set.otherwise_line, rule_set.otherwise_comment)


def origin_of(rule_set: RuleSet) -> Origin:
    """A rule set's Origin or, if it has none, one made from its names and comments."""
    if rule_set.origin is not None:
        return rule_set.origin
    formulas = [rule.formula for rule in rule_set.rules]
    if rule_set.dont_care is not None:
        formulas.append(rule_set.dont_care)
    named = {node.name: node for node in definitions_in(formulas)}
    besides = [*(rule.comment for rule in rule_set.rules), rule_set.otherwise_comment]
    comments: dict[str | int, Comment] = {
        at: Comment((), text) for at, text in enumerate(besides) if text
    }
    if rule_set.comment:
        comments[HEADER] = Comment(tuple(rule_set.comment.splitlines()))
    computed = with_operands(rule_set.schema.computed)
    definitions = {
        each.name: str(each.expression)
        for each in computed
        if each.expression and not each.is_unnamed
    }
    definitions |= {name: node.definition() for name, node in named.items()}
    return Origin(definitions=definitions, formulas=named, comments=comments)


def is_bare_formula(rules: RuleSet) -> bool:
    """Whether the rules are one formula, which is true or false."""
    return len(rules.rules) == 1 and rules.rules[0].outcome is True and rules.otherwise is False


def unsettled_word(attribute: Attribute) -> str | None:
    """The `reviewer` of `author != reviewer`: a bare word that is the attribute's only value."""
    if len(attribute.values) != 1 or not attribute.unquoted:
        return None
    word = attribute.unquoted[0]
    return None if word.casefold() in _NEVER_COLUMNS else word


def require_settled_words(attributes: Iterable[Attribute]) -> None:
    """Refuse to export such a word, since no table will be at hand to show it to be a column."""
    for attribute in attributes:
        if word := unsettled_word(attribute):
            raise ModelError(
                f"{name_text(attribute.name)} is compared only with {word}, which could be text "
                "or another column.",
                both_spellings(word),
            )


def both_spellings(word: str) -> str:
    """The remedy for a word that could be a value or a name."""
    return f'Write "{word}" for the text, or `{word}` for the column.'


def _clauses(rule_set: RuleSet) -> Iterator[tuple[str, str, Rule]]:
    """Each rule, after its opening words and the text of its formula."""
    for index, rule in enumerate(rules := rule_set.rules):
        # A rule's own words may use constants, which only the text that it came from defines.
        formula = rule.words if rule_set.origin else rule.formula
        opening = "else if" if index > 0 and rule.tier != rules[index - 1].tier else "if"
        yield opening, str(formula), rule


def _lines(rule_set: RuleSet) -> Iterator[str]:
    origin, schema, rules = origin_of(rule_set), rule_set.schema, rule_set.rules

    def commented(key: str | int, line: str) -> Iterator[str]:
        above, beside = origin.comments.get(key, Comment())
        yield from (f"# {words}".rstrip() for words in above)
        if line:
            yield f"{line}  # {' '.join(beside.split())}" if beside else line

    yield from commented(HEADER, "")
    for each, line in zip((*schema.columns, schema.target), str(schema).split("\n"), strict=True):
        yield from commented(each.name, line)
    for name, text in origin.definitions.items():
        yield from commented(name, f"let {name_text(name)} = {text}")
    if rule_set.dont_care is not None:
        yield f"don't care {rule_set.dont_care}"
    yield ""
    for index, (opening, formula, rule) in enumerate(_clauses(rule_set)):
        yield from commented(index, f"{opening} {formula} then {value_text(rule.outcome)}")
    if rule_set.otherwise is not None:
        yield from commented(len(rules), f"else {value_text(rule_set.otherwise)}")
    yield from commented(FOOTER, "")
