"""Two models brought onto the same attributes, so that they can be compared.

Attributes pair up by name, over the union of their declared domains. A model reads a value that
it lacks as its own spelling of it, or through its default, or else refuses the row, just as
`predict` does.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from logictree.audit.diff.align_notes import Respelt, default_notes, outcome_notes, reading_notes
from logictree.logic.core.compiled import conditions_of
from logictree.model.condition import (
    Condition,
    RangeCondition,
    SetCondition,
    anything,
    nothing,
    one_of,
    within,
)
from logictree.model.formula import Compound, Formula, map_conditions
from logictree.model.reading import TRUTH_WORDS
from logictree.model.rules import RuleSet
from logictree.model.schema import Attribute, Schema
from logictree.model.spellings import respellings
from logictree.model.tree import Model, Region, Tree, build_tree, edges_in
from logictree.model.values import Outcome, name_text, plain_text, value_text
from logictree.runtime.errors import ModelError

_SIDES = ("first", "second")


@dataclass(frozen=True)
class View:
    """A model restated on the common attributes. It refuses the rows outside `accepted`."""

    model: Model
    accepted: Region
    declarations: dict[str, Attribute]
    """Its own attributes, or the other's for those that it does not declare."""


@dataclass(frozen=True)
class Alignment:
    domains: Region
    """The values of each attribute over which the models are compared."""
    first: View
    second: View
    tested: list[Attribute]
    """The attributes that either model tests."""
    notes: list[str]
    keep_case: bool


def aligned(first: Model, second: Model, *, keep_case: bool = False) -> Alignment:
    """The two models on common attributes, or a ModelError if some kinds clash."""
    names = dict.fromkeys([*first.schema, *second.schema])
    domains = {name: _domain(name, first, second) for name in names}
    tested = first.tested, second.tested
    shared = [name for name in tested[0] if name in tested[1]]
    notes = default_notes([(first.schema[name], second.schema[name]) for name in shared])
    views = []
    for side, (model, rival) in enumerate([(first, second), (second, first)]):
        rename = _yes_or_no(model.schema.target, rival.schema.target)
        respelt = {
            name: respellings(model.schema[name], domains[name].attribute.values, keep_case)
            for name in tested[side]
        }
        views.append(_view(model, respelt, domains, rename))
        notes += reading_notes(model, respelt, domains, rename, _SIDES[side])
    notes += outcome_notes(views[0].model.schema.target, views[1].model.schema.target)
    either = {*tested[0], *tested[1]}
    attributes = [domain.attribute for name, domain in domains.items() if name in either]
    return Alignment(domains, views[0], views[1], attributes, notes, keep_case)


def _domain(name: str, first: Model, second: Model) -> Condition:
    if name not in first.schema or name not in second.schema:
        return anything(first.schema.get(name) or second.schema[name])
    one, other = first.schema[name], second.schema[name]
    one = _informed(one, other, first)
    return _common_domain(one, _informed(other, one, second))


def _informed(own: Attribute, other: Attribute, model: Model) -> Attribute:
    """The other's attribute, if all that `own` was ever asked is whether it is missing."""
    if own.declared or own.kind == other.kind:
        return own
    tests = (test for test in conditions_of(model) if test.attribute.name == own.name)
    if any(test.has_values and (~test).has_values for test in tests):
        return own
    return replace(other, nullable=own.nullable, declared=False)


def _common_domain(one: Attribute, other: Attribute) -> Condition:
    if one.declared != other.declared:
        declared, inferred = (one, other) if one.declared else (other, one)
        if not _can_take(inferred, declared):
            raise _clash(one, other)
        if declared.open:
            declared = replace(declared, values=declared.values + inferred.values)
        return anything(declared)
    if one.kind != other.kind:
        raise _clash(one, other)
    common = replace(
        one,
        values=one.values + other.values,
        open=one.open or other.open,
        ranked=one.ranked and other.ranked and one.values == other.values,
        nullable=one.nullable or other.nullable,
        low=None if one.low is None or other.low is None else min(one.low, other.low),
        high=None if one.high is None or other.high is None else max(one.high, other.high),
    )
    if not common.is_ordered:
        return anything(common)
    return (_range(one, common) | _range(other, common)).with_missing(True)


def _can_take(inferred: Attribute, declared: Attribute) -> bool:
    """Whether the tests from which one kind was inferred make sense on a declared attribute."""
    if inferred.kind == declared.kind or (inferred.kind, declared.kind) == ("number", "integer"):
        return True
    listed = {type(value) for value in declared.values}
    return not declared.open and listed == {{"number": int, "boolean": bool}.get(inferred.kind)}


def _clash(one: Attribute, other: Attribute) -> ModelError:
    def described(attribute: Attribute) -> str:
        if not attribute.declared:
            return f"used as {'a ' * (attribute.kind != 'boolean')}{attribute.kind}"
        return "declared " + str(attribute).removeprefix(f"{name_text(attribute.name)}: ")

    name, remedy = name_text(one.name), "Give it one kind in both."
    for inferred, declared in ((one, other), (other, one)):
        if not inferred.declared and declared.declared and declared.values:
            remedy = f"Test it as in: {name} = {value_text(declared.values[-1])}"
    for flag, column in ((one, other), (other, one)):
        words = [plain_text(each).lower() for each in column.values or [column.default]]
        if flag.kind == "boolean" and column.declared and set(words) <= TRUTH_WORDS.keys():
            cells = " and ".join(map(value_text, column.values or (0, 1)))
            remedy = (
                f"{remedy.removesuffix('.')}. Or, to read a table's {cells} as booleans, learn "
                "with --booleans (booleans=True in Python)."
            )
    return ModelError(
        f"The models cannot be compared: {name} is {described(one)} in the first, "
        f"but {described(other)} in the second. {remedy}"
    )


@lru_cache(maxsize=1024)
def _range(own: Attribute, common: Attribute) -> Condition:
    return within(common, [(own.before(own.extent[0]), own.extent[1])])


def _view(model: Model, respelt: Respelt, domains: Region, rename: dict[Outcome, Outcome]) -> View:
    schema = {
        name: own if own.declared else domains[name].attribute for name, own in model.schema.items()
    }
    changed = {name for name in respelt if model.schema[name] != domains[name].attribute}
    if not changed and not rename:
        return View(model, {}, schema)
    common = {name: domains[name].attribute for name in model.schema}

    @cache
    def restate(test: Condition) -> Condition:
        name = test.attribute.name
        if name not in changed:
            return test
        if test.attribute.declared:
            passing = _as_read(test, common[name])
        else:
            passing = _as_declared(test, common[name], in_tree=isinstance(model, Tree))
        if not respelt[name]:
            return passing
        also = [text for text, own in respelt[name].items() if own in test]
        return (passing - one_of(common[name], respelt[name])) | one_of(common[name], also)

    accepted = {name: restate(anything(model.schema[name])) for name in respelt}
    target = model.schema.target
    if rename:
        target = Attribute(target.name, "category", tuple(map(str, rename.values())))
    restated = _restated(model, Schema(tuple(common.values()), target), restate, rename)
    return View(restated, accepted, schema)


def _restated(
    model: Model,
    schema: Schema,
    restate: Callable[[Condition], Condition],
    rename: dict[Outcome, Outcome],
) -> Model:
    if isinstance(model, Tree):
        nodes = [dict(labels) for _, labels in model.nodes(data=True)]
        for leaf in model.leaves if rename else ():
            nodes[leaf]["outcome"] = rename[nodes[leaf]["outcome"]]
        return build_tree(schema, nodes, [(up, restate(test)) for up, test in edges_in(model)])
    named: dict[Compound, Formula] = {}
    rules = tuple(
        replace(
            rule,
            formula=map_conditions(rule.formula, restate, named),
            outcome=rename.get(rule.outcome, rule.outcome),
        )
        for rule in model.rules
    )
    otherwise = model.otherwise
    return RuleSet(schema, rules, None if otherwise is None else rename.get(otherwise, otherwise))


def _as_read(test: Condition, common: Attribute) -> Condition:
    """The values of a wider attribute that pass a test, once its own attribute has read them."""
    own = test.attribute
    by_default = own.default is not None and own.default in test
    missing = test.missing if own.nullable else by_default
    if isinstance(test, RangeCondition):
        return (within(common, test.spans) & _range(own, common)).with_missing(missing)
    assert isinstance(test, SetCondition)
    if test.others if own.open else by_default:
        return (~one_of(common, (~test).values)).with_missing(missing)
    return one_of(common, test.values).with_missing(missing)


def _as_declared(test: Condition, common: Attribute, *, in_tree: bool) -> Condition:
    """A test on an undeclared attribute, as its text reads under a declaration."""
    own, passing = test.attribute, nothing(common)
    if not test.has_values or not (~test).has_values:
        passing = anything(common) if test.has_values else passing
    elif isinstance(test, RangeCondition) and common.is_ordered:
        passing = within(common, test.spans)
    else:
        passing = one_of(common, [value for value in common.values if value in test])
        if common.open and isinstance(test, SetCondition) and test.others:
            passing |= ~one_of(common, common.values)
    if own.nullable:
        return passing.with_missing(test.missing)
    # Only a negation is true on missing. With no text to go by, a tree shows no negations.
    if isinstance(test, SetCondition):
        return passing.with_missing(test.others if own.open else False in test)
    assert isinstance(test, RangeCondition)
    return passing.with_missing(not in_tree and (~test).single_values() is not None)


def _yes_or_no(own: Attribute, other: Attribute) -> dict[Outcome, Outcome]:
    """The classes that a bare formula's true and false stand for, where there can be no doubt."""
    words = tuple(str(value).casefold() for value in other.values)
    if own.kind != "boolean" or own.declared or sorted(words) not in (["no", "yes"], ["n", "y"]):
        return {}
    return {word[0] == "y": value for word, value in zip(words, other.values, strict=True)}
