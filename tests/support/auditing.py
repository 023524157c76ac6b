"""Random models to audit, and their answers by enumeration and by `predict`."""

import warnings
from dataclasses import replace

import logictree as lt
from tests.support.brute_force import CONFLICT, GAP, outcome_of
from tests.support.random_models import random_rules, random_tree


def random_model(rng, schema):
    """A tree, sound rules, or rules that may have gaps and conflicts."""
    if rng.random() < 0.45:
        return random_tree(rng, schema, rng.randint(1, 3))
    return random_rules(rng, schema, rng.randint(1, 5), sound=rng.random() < 0.6)


def without_defaults(schema):
    """The schema as enumeration sees it: with no row that a default stands for."""
    attributes = tuple(replace(each, default=None) for each in schema.attributes)
    return replace(schema, attributes=attributes)


def answer(model, row):
    """The outcome once the row is read through the model's defaults; None for a refusal."""
    read = {}
    for name in model.tested:
        attribute, value = model.schema[name], row[name]
        if value is None and attribute.nullable:
            read[name] = None
        elif value is not None and attribute.point_of(value) is not None:
            read[name] = value
        elif attribute.default is not None and (value is None or not attribute.is_ordered):
            read[name] = attribute.default
        else:
            return None
    outcome = outcome_of(model, read)
    return None if outcome in (GAP, CONFLICT) else outcome


def predicted(model, row):
    """What `predict` gives for a row; None if it refuses."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", lt.LogicTreeWarning)
        try:
            return lt.predict(model, [row]).tolist()[0]
        except lt.LogicTreeError:
            return None


def passes(conditions, row):
    return all(row[condition.attribute.name] in condition for condition in conditions)


def chain_rules(length):
    """`length` steps along one number, with outcomes that alternate."""
    steps = (f"if x <= {step} then {'even' if step % 2 == 0 else 'odd'}" for step in range(length))
    return lt.parse_rules("\nelse ".join([*steps, "last"]))
