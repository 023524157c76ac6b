"""Rules that came from SQL, and how they are compared with another model."""

from dataclasses import dataclass, replace

from logictree.formats.domains import widened, with_default
from logictree.logic.trees.paths import path_rules
from logictree.model.condition import Condition, nothing, one_of
from logictree.model.formula import Compound, Formula, all_of, map_conditions
from logictree.model.rules import RuleSet, rules_and_else
from logictree.model.schema import Attribute, Schema
from logictree.model.spellings import loose
from logictree.model.tree import Model, Tree
from logictree.model.values import name_text, plain_text, some_of, value_text
from logictree.runtime.errors import note


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QueryRules(RuleSet):
    """The rules for one `output` of the SQL in `text`."""

    text: str
    output: str
    premises: tuple[str, ...] = ()

    def read_like(self, schema: Schema) -> RuleSet:
        from logictree.formats.sql.reader import Query

        return Query(self.text).rules(self.output, schema)


def premises_of(*models: Model) -> list[str]:
    """What a verdict on these models takes for granted, as phrases for its own line."""
    queries = [model for model in models if isinstance(model, QueryRules)]
    return list(dict.fromkeys(premise for query in queries for premise in query.premises))


def comparable(a: Model, b: Model, keep_case: bool = False) -> tuple[Model, Model]:
    """The two models, with one that came from SQL read again over all that the other accepts."""
    if not isinstance(b, QueryRules):
        return comparable(b, a)[::-1] if isinstance(a, QueryRules) else (a, b)
    if isinstance(a, QueryRules):
        # Neither declares anything, so each is read over the widest columns of the other.
        second = b.read_like(_undeclared(a.read_like(a.schema.only(())).schema))
        return a.read_like(_undeclared(second.schema)), second
    query = b.read_like(a.schema)
    alone = {name.lower(): attribute for name, attribute in b.schema.items()}
    pairs = [
        (own, alone[name.lower()]) for name, own in query.schema.items() if name.lower() in alone
    ]
    nulls = [
        name_text(own.name)
        for own, wide in pairs
        if wide.nullable and not own.nullable and own.name in query.tested
    ]
    beyond = [f"{' or '.join(nulls)} is NULL"] * bool(nulls) + [
        f"{name_text(own.name)} is {some_of(values)}"
        for own, wide in pairs
        if (values := _unaccepted(own, wide))
    ]
    if beyond:
        note(
            f"The SQL also answers where {', and where '.join(beyond)}. The other model accepts "
            "no such row, so none is compared."
        )
    return _with_marked_blanks(a), query


def _undeclared(schema: Schema) -> Schema:
    attributes = tuple(replace(each, declared=False) for each in schema.attributes)
    return replace(schema, attributes=attributes)


def _unaccepted(own: Attribute, wide: Attribute) -> list[str]:
    """The values that the SQL names in a column, and that a closed category lacks."""
    if own.kind != "category" or own.open or not wide.open:
        return []
    accepted = {loose(plain_text(value)) for value in own.values}
    return [value_text(each) for each in wide.values if loose(plain_text(each)) not in accepted]


def _with_marked_blanks(model: Model) -> Model:
    """The model with each number that it reads as a blank, such as -999, decided as one."""
    marked = {name: _marks(model.schema[name]) for name in model.tested}
    marked = {name: marks for name, marks in marked.items() if marks.has_values}
    if not marked:
        return model
    rules = path_rules(model) if isinstance(model, Tree) else model

    def restated(test: Condition) -> Condition:
        if (marks := marked.get(test.attribute.name)) is None:
            return test
        test = with_default(test)
        return test | marks if test.missing else test - marks

    known: dict[Compound, Formula] = {}
    accepted = [~marks for marks in marked.values() if not marks.attribute.nullable]
    changed = tuple(
        replace(rule, formula=all_of([map_conditions(rule.formula, restated, known), *accepted]))
        for rule in rules_and_else(rules)
    )
    attributes = tuple(widened(e) if e.name in marked else e for e in rules.schema.attributes)
    return RuleSet(replace(rules.schema, attributes=attributes), changed)


def _marks(attribute: Attribute) -> Condition:
    wide = widened(attribute)
    return one_of(wide, wide.blanks) if wide.is_ordered else nothing(wide)
