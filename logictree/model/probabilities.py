"""A classification tree used as a score: the probability of one class."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from logictree.model.ensemble import USE_A_PART, Ensemble
from logictree.model.prediction import Answers, class_shares, has_counts
from logictree.model.schema import Attribute, Schema, unused_name
from logictree.model.spellings import loose
from logictree.model.tree import Model, Tree, build_tree, edges_in
from logictree.model.values import Category, name_text, plain_text, some_of, value_text
from logictree.runtime.errors import ModelError, OptionError, note
from logictree.runtime.phrases import Option, Phrase

_AFFIRMING = ("true", "yes", "1")
_CONSTRAINTS = ("increasing", "decreasing")
_KEPT = ("attribute", "rows", "samples")


def has_probabilities(model: Model) -> bool:
    """Whether a model's probabilities say more than its outcomes do."""
    if isinstance(model, Ensemble):
        return not model.schema.is_regression
    return isinstance(model, Tree) and has_counts(model)


def require_probabilities(model: Model) -> Tree:
    """The model if it is one tree with the probabilities of classes. Raises otherwise."""
    if model.schema.is_regression:
        raise ModelError("The model predicts numbers, not the probabilities of classes.")
    if isinstance(model, Ensemble):
        raise ModelError("This needs one tree, but the model is a sum of trees.", USE_A_PART)
    if not (isinstance(model, Tree) and has_counts(model)):
        raise ModelError(
            "The model holds no counts of rows, so it has no probabilities.",
            "Use a learned tree, which a .json file keeps, or give it a table's counts with refit.",
        )
    return model


def require_shares(model: Model) -> None:
    """Refuse a model for which `row_probabilities` would mean nothing."""
    if not isinstance(model, Tree | Ensemble) or model.schema.is_regression:
        require_probabilities(model)
    elif not has_probabilities(model):
        note("The tree holds no counts of rows, so each probability is 0 or 1.")


def row_probabilities(answers: Answers) -> NDArray[np.float64]:
    """Each class's probability on each row; NaN where there is no answer."""
    model = answers.model
    if isinstance(model, Ensemble):
        shares = model.probabilities_of(model.totals(answers.read.points, answers.table.rows))
    else:
        assert isinstance(model, Tree)
        shares = class_shares(model)[answers.chosen]
    shares[answers.unanswered] = np.nan
    return shares


def probability_name(of: Category, weighted: bool = False) -> str:
    """The heading of a class's probability, which says so if class weights shaped it."""
    return f"{'weighted ' if weighted else ''}p({plain_text(of)})"


def is_probability(target: Attribute) -> bool:
    """Whether a target is a number that is named as a class's probability."""
    return target.is_numeric and bool(re.fullmatch(r"(?s)(weighted )?p\(.*\)_*", target.name))


def is_wanted(proba: object) -> bool:
    """Whether the option `proba` asks for a probability. It may name the class 0."""
    return proba is not None and proba is not False and proba is not np.False_


def class_index(schema: Schema, given: object) -> int:
    """The index of the class that a value, or the text that spells it, names."""
    given = given.item() if isinstance(given, np.generic) else given
    if schema.is_regression:
        raise ModelError("The model predicts numbers, so it has no classes.")
    if (index := schema.target.index_of(given)) is not None:
        return index
    for spell in (str, loose):
        named = [spell(plain_text(each)) for each in schema.classes]
        if named.count(text := spell(str(given))) == 1:
            return named.index(text)
    raise OptionError(f"There is no class {given!r}.", f"Choose from {_classes_text(schema)}.")


def evident_positive(schema: Schema) -> int | None:
    """The index of the class named as positive or else of `true`, `yes` or `1`; None if unsure."""
    if schema.positive is not None:
        return schema.target.index_of(schema.positive)
    words = [loose(plain_text(each)) for each in schema.classes]
    if sorted(words) in (["n", "y"], ["f", "t"]):  # Only as a pair is a letter a word cut short.
        return words.index(max(words))
    found = [at for at, word in enumerate(words) if word in _AFFIRMING]
    return found[0] if len(found) == 1 else None


def positive_index(schema: Schema, given: object = None) -> int:
    """The index of the class that probabilities, cut-offs and constraints are about.

    It is the one `given`, or else `evident_positive`. Failing both, this stops and asks.
    """
    if given is not None or schema.is_regression:
        return class_index(schema, given)
    if (index := evident_positive(schema)) is None:
        raise OptionError(
            f"It is not clear which class of {name_text(schema.target.name)} is the positive "
            f"one, which probabilities and cut-offs are about: {_classes_text(schema)}.",
            Phrase("Name it with {}.", Option("positive")),
        )
    return index


def with_positive(schema: Schema, given: object) -> Schema:
    """The schema with that class as its positive one; the same schema for None."""
    if given is None:
        return schema
    return replace(schema, positive=schema.classes[class_index(schema, given)])


def chosen_class(schema: Schema, proba: object) -> int:
    """The index of the class that the option `proba` names; True names the positive class."""
    if proba is not True and proba is not np.True_:
        return class_index(schema, proba)
    try:
        return positive_index(schema)
    except OptionError as error:
        remedy = Phrase(
            "Name it with {}, or learn with {}.", Option("proba", "CLASS"), Option("positive")
        )
        raise OptionError(error.cause, remedy) from None


def is_class_weighted(model: Model) -> bool:
    """Whether the probabilities were learned under class weights, and so are no real rates."""
    return isinstance(model, Tree) and bool(model.graph.get("learning", {}).get("class_weight"))


def _classes_text(schema: Schema) -> str:
    return some_of(list(map(value_text, schema.classes)), 20)


def probability_tree(model: Model, proba: object = True) -> Tree:
    """A regression tree with the same tests, whose outcome is the probability of one class.

    It keeps each node's rows, and has the probability there as the node's `mean`.
    """
    tree = require_probabilities(model)
    index = chosen_class(tree.schema, proba)
    nodes = []
    for node, share in enumerate(class_shares(tree)[:, index].tolist()):
        kept = {name: each for name, each in tree.nodes[node].items() if name in _KEPT}
        if "attribute" not in kept:
            kept["outcome"] = None if tree.nodes[node]["outcome"] is None else share
        nodes.append(kept | {"mean": share})
    name = probability_name(tree.schema.classes[index], is_class_weighted(tree))
    target = Attribute(unused_name(name, tree.schema), "number")
    return build_tree(Schema(tree.schema.attributes, target), nodes, edges_in(tree))


def relabelled(model: Model, cutoff: float, positive: object = None) -> Tree:
    """The tree whose leaves give the positive class just where its probability reaches the cut-off.

    Any other leaf keeps its outcome or, if that was the positive class, takes its next likeliest.
    """
    tree = require_probabilities(model)
    schema, shares = with_positive(tree.schema, positive), class_shares(tree)
    classes, index = schema.classes, positive_index(schema)
    nodes = [dict(labels) for _, labels in tree.nodes(data=True)]
    for leaf in tree.leaves if classes[1:] else ():
        if nodes[leaf]["outcome"] is None:
            continue
        if shares[leaf, index] >= cutoff:
            nodes[leaf]["outcome"] = classes[index]
        elif schema.target.index_of(nodes[leaf]["outcome"]) == index:
            shares[leaf, index] = -1
            nodes[leaf]["outcome"] = classes[int(shares[leaf].argmax())]
    settings = dict(tree.graph.get("learning", {}))
    if index != evident_positive(tree.schema):  # Any constraints were about another class.
        settings = {name: each for name, each in settings.items() if name not in _CONSTRAINTS}
    return build_tree(schema, nodes, edges_in(tree), settings)
