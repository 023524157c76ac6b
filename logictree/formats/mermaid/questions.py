"""The attributes that a flowchart's questions ask about, and the test on each of their arrows."""

import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, time
from typing import Any

from logictree.drawing.wording import question
from logictree.formats.mermaid import labels
from logictree.formats.mermaid.syntax import Arrow, Node, fault, unescaped
from logictree.language.parser import parse_claim, parse_rule_set
from logictree.model.condition import Condition, anything, nothing
from logictree.model.formula import Formula, conditions_in, negation
from logictree.model.reading import Reading
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.values import name_text, value_text
from logictree.runtime.errors import LogicTreeError, ParseError, errors_in
from logictree.tables.raw import name_key

Tests = list[tuple[Formula, Arrow]]

_DECLARATION = re.compile(r"(?:attribute|target) (?:\w+|`.+`): (?:\{|[a-z]+)|let (?:\w+|`.+`) = ")
_COMPUTED = "computed "
_CUT_SHORT = re.compile(r", \+[\d,]+ more\b")
_NO_UNITS = ("k", "m", "mn", "bn", "thousand", "lakh", "crore", "million", "billion", "pm")
"""Words after a number that change its value, so that they cannot be dropped as a unit is."""
_HAS_TEST = re.compile(r"[<>=≤≥≠]")


class Questions:
    """Settles the attributes of all the questions at once, since several may ask about one.

    `comments` may declare attributes, as those of an exported chart do.
    """

    def __init__(self, asking: Mapping[str, Node], comments: Sequence[str]) -> None:
        self._asking = asking
        comments = [unescaped(comment) for comment in comments]
        self._declarations = list(filter(_DECLARATION.match, comments))
        self._computed = [c.removeprefix(_COMPUTED) for c in comments if c.startswith(_COMPUTED)]
        self._ranges: dict[str, labels.Range] = {}
        """By node, the range that a question of yes or no asks for."""
        self._subjects: dict[str, str] = {}
        """By node, the name of the attribute that it asks about."""
        self._formulas: dict[str, Formula] = {}
        """By node, the formula of a question that is rule text."""
        self.schema = self._settled_schema()
        """Its target is only a name, unless a comment declares it."""

    def _settled_schema(self) -> Schema:
        known = self._parsed([])[0]
        by_question = {question(each): each.name for each in known.attributes}
        names = {name_key(each.name): each.name for each in known.attributes}
        in_rule_text: dict[str, str] = {}
        nodes_about: dict[str, list[str]] = {}
        for key, node in self._asking.items():
            words = node.text.rstrip("?？: ").removeprefix("¿")
            if node.text in by_question:
                self._subjects[key] = by_question[node.text]
                continue
            _drop_remarks(node)
            # In words, as in "Is it over 18?", a comparison seldom names what it is about.
            compares = _is_yes_or_no([node]) and _HAS_TEST.search(words)
            if compares and (named := labels.named_range(words)):
                words, self._ranges[key] = named
            elif compares and (formula := _rule_text(words)):
                in_rule_text[key] = formula
                continue
            if not words:
                raise fault(node.line, "a question has no words.", "Write what it asks.")
            self._subjects[key] = name = names.setdefault(name_key(words), words)
            if name not in known:
                nodes_about.setdefault(name, []).append(key)
        inferred = [self._inferred_attribute(name, keys) for name, keys in nodes_about.items()]
        for each in inferred if in_rule_text else ():
            # The 5% of a formula must be on the scale that the other questions gave the column.
            scale = f" read with percent {each.reading.percent}" if each.reading.percent else ""
            self._declarations.append(f"attribute {each}{scale}")
        schema, formulas = self._parsed(list(in_rule_text.values()))
        self._formulas = dict(zip(in_rule_text, formulas, strict=True))
        # Parsed copies are equal to these, but lack how their cells are read.
        attributes = {**schema, **{each.name: each for each in inferred}}
        target = schema.target
        if not target.declared:
            target = replace(target, name=unused_name("outcome", attributes))
        return Schema(tuple(attributes.values()), target)

    def _parsed(self, formulas: list[str]) -> tuple[Schema, list[Formula]]:
        """The schema that the declarations and some formulas have together, and those formulas."""
        if not (self._declarations or formulas):
            return Schema((), Attribute("outcome", "boolean", declared=False)), []
        targets = [each for each in self._declarations if each.startswith("target ")]
        lines = [each for each in self._declarations if each not in targets]
        lines += [f"if {each} then true" for each in [*formulas, *self._computed]]
        rules = parse_rule_set("\n".join([*lines, "if true then true"]), "its questions")
        target = parse_rule_set(targets[0]).schema.target if targets else rules.schema.target
        found = [rule.formula for rule in rules.rules[: len(formulas)]]
        return Schema(rules.schema.attributes, target), found

    def _inferred_attribute(self, name: str, keys: list[str]) -> Attribute:
        """The attribute that the labels of all the questions on a name imply."""
        nodes = [self._asking[key] for key in keys if key not in self._ranges]
        asked = [self._ranges[key] for key in keys if key in self._ranges]
        if not asked and _is_yes_or_no(nodes):
            return Attribute(name, "boolean", reading=Reading(booleans=True), declared=False)
        arrows = [arrow for node in nodes for arrow in node.arrows]
        told = [arrow for arrow in arrows if not labels.is_rest(arrow.label)]
        for arrow in (each for each in told if _CUT_SHORT.search(each.label)):
            raise fault(arrow.line, f"{arrow.label!r} is cut short.", "List all its values.")
        ranges = [labels.range_on(name, arrow.label.removeprefix("not ")) for arrow in told]
        ways = [way for each in [*asked, *ranges] if each for way in each]
        bounds = [bound for way in ways for bound in way]
        has_order = asked or any(bound.sign != "=" for bound in bounds)
        if bounds and None not in ranges:
            _require_one_subject(name, told)
            return _ordered_attribute(name, bounds, [] in ways, self._asking[keys[0]].line)
        if has_order:
            odd = told[ranges.index(None)]
            cause = f"{name_text(name)} has ranges on other arrows, but {odd.label!r} is none."
            raise fault(odd.line, cause, "Write a comparison such as <= 20, or else.")
        for arrow in (each for each in told if labels.looks_like_range(each.label)):
            cause = f"{arrow.label!r} is no range that can be read."
            raise fault(arrow.line, cause, "Write a comparison such as <= 20.")
        listed = []
        for node in nodes:
            siblings = [each.label for each in node.arrows if not labels.is_rest(each.label)]
            if len(siblings) == 1 and labels.is_negated(siblings[0]):
                cause = f"{siblings[0]!r} could be a value, or could rule one out."
                raise fault(node.line, cause, "Label the other arrow with its value.")
            listed += [labels.values_in(label, siblings) for label in siblings]
        values = [value for each in listed for value in each]
        is_open = len(told) < len(arrows) or [] in listed
        return Attribute(name, "category", tuple(values), is_open, declared=False)

    def plain_subject(self, key: str) -> str | None:
        """The name of the undeclared boolean that a node asks about, if it asks about one."""
        attribute = self.schema.get(self._subjects.get(key, ""))
        if attribute and attribute.kind == "boolean" and not attribute.declared:
            return attribute.name
        return None

    def tests(self, key: str) -> Tests:
        """The test on each arrow of a question. No two hold at once."""
        node = self._asking[key]
        if key in self._formulas:
            return _yes_and_no(node, self._formulas[key])
        attribute = self.schema[self._subjects[key]]
        if key in self._ranges:
            with errors_in(f"line {node.line}: "):
                asked = labels.range_condition(attribute, self._ranges[key])
            return _yes_and_no(node, asked)
        tests: Tests = []
        taken, rests = nothing(attribute), []
        for arrow in node.arrows:
            with errors_in(f"line {arrow.line}: "):
                test = labels.label_condition(attribute, arrow.label)
            if test is None and labels.is_rest(arrow.label):
                rests.append(arrow)
                continue
            test = test or self._rule_text_condition(attribute, arrow)
            if not (both := test & taken).is_empty:
                raise _overlap_error(node, arrow, value_text(both.example()))
            tests.append((test, arrow))
            taken |= test
        if attribute.kind == "boolean":
            tests.sort(key=lambda pair: labels.truth_in(pair[1].label) is False)
        if rests[1:]:
            raise _overlap_error(node, rests[1], "any other value")
        return tests + [(anything(attribute) - taken, arrow) for arrow in rests]

    def _rule_text_condition(self, attribute: Attribute, arrow: Arrow) -> Condition:
        """The condition of a label that is rule text."""
        with suppress(ParseError):
            test = parse_claim(arrow.label, self.schema, with_target=False)
            if isinstance(test, Condition) and test.attribute == attribute:
                return test
        raise fault(arrow.line, f"{arrow.label!r} is no value or range of {attribute}.")


def _drop_remarks(node: Node) -> None:
    """Cut two labels such as "Yes" and "No (see note 2)" down to their answers."""
    openings = [re.findall(r"\w+|$", arrow.label)[0] for arrow in node.arrows]
    if len(openings) == 2 and {labels.truth_in(w) for w in openings if w[1:]} == {True, False}:
        node.arrows = [a._replace(label=w) for a, w in zip(node.arrows, openings, strict=True)]


def _require_one_subject(name: str, arrows: Sequence[Arrow]) -> None:
    """Refuse labels such as "age < 18" and "income > 50" under one question about both."""
    subjects = {}
    for arrow in arrows:
        label = arrow.label.removeprefix("not ")
        if not labels.range_in(label) and (named := labels.named_range(label)):
            subjects[named[0].lower()] = arrow
    longest = max(subjects, key=len, default="")
    for subject in (each for each in subjects if each not in longest):
        cause = f"the arrows of {name!r} test both {subject} and {longest}."
        raise fault(subjects[subject].line, cause, "Give each a question of its own.")


def _is_yes_or_no(nodes: Sequence[Node]) -> bool:
    told = [a.label for node in nodes for a in node.arrows if not labels.is_rest(a.label)]
    return bool(told) and None not in map(labels.truth_in, told)


def _yes_and_no(node: Node, formula: Formula) -> Tests:
    """The formula for a question's yes arrow, and its negation for the no arrow."""
    truths = [labels.truth_in(arrow.label) for arrow in node.arrows]
    truths = [True not in truths if truth is None else truth for truth in truths]
    if len(set(truths)) < len(truths):
        raise _overlap_error(node, node.arrows[-1], "yes" if truths.count(True) > 1 else "no")
    pairs = sorted(zip(truths, node.arrows, strict=True), reverse=True)
    return [(formula if truth else negation(formula), arrow) for truth, arrow in pairs]


def _overlap_error(node: Node, arrow: Arrow, example: str) -> ParseError:
    cause = f"two arrows of {node.text!r} both take {example}."
    return fault(arrow.line, cause, "Give each answer one arrow.")


def _rule_text(words: str) -> str | None:
    """A question as a formula, if it is a comparison that rule text can say."""
    text = re.sub(f"^{labels.OPENING}", "", words, flags=re.IGNORECASE)
    with suppress(LogicTreeError), warnings.catch_warnings(action="ignore"):
        if "#" not in text:
            (rule,) = parse_rule_set(f"if {text} then true", notation="plain").rules
            return text if any(conditions_in(rule.formula)) else None
    return None


def _ordered_attribute(
    name: str, bounds: list[labels.Bound], nullable: bool, line: int
) -> Attribute:
    """The number, date or time that some bounds are about, with their unit."""
    units = sorted({bound.unit for bound in bounds} - {""})
    if units[1:] or (units and units[0].lower() in _NO_UNITS):
        cause = f"{name_text(name)} is given in {' and '.join(units)}."
        raise fault(line, cause, "Write plain numbers, and put their unit in the question.")
    kinds: dict[type, Any] = {float: "number", date: "date", time: "time"}
    unit = "".join(units)
    reading = Reading(percent="points") if unit == "%" else Reading(unit=unit)
    kind = kinds[type(bounds[0].value)]
    return Attribute(name, kind, nullable=nullable, reading=reading, declared=False)
