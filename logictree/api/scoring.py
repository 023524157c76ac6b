"""A model against a table's rows: its rule table, its counts and its cut-off."""

from typing import Any, Unpack

from logictree.api.reading import Data, ReadOptions, read_labelled, read_table
from logictree.model.prediction import class_shares, tested_attributes
from logictree.model.probabilities import relabelled
from logictree.model.statistics import Population, population_of, refitted
from logictree.model.tree import Model, Tree, build_tree, edges_in, require_model
from logictree.runtime.errors import DataError, OptionError, note, require_number
from logictree.study.rule_table import RuleTable, rule_table_of
from logictree.tables.weights import Weights


def rule_table(
    model: Model,
    data: Data | None = None,
    *,
    target: str | None = None,
    weights: Weights = None,
    **reading: Unpack[ReadOptions],
) -> RuleTable:
    """A list with a dict for each rule, the `else` included, which prints as a table.

    Each has `id`, `rule` and `outcome`. The id is the rule's number in `predict`, SQL and Python,
    and a tree has a rule for each leaf. With `data` or a tree's counts, each also has its `rows`,
    `share`, `precision` and `lift`; regression has `mean` and `rmse` for the last two. A row
    counts under the first rule that takes it.

    With both, each also has its `training_share` and `training_precision`, and its term `psi` of
    the population stability index, whose sum is the table's `.psi`.

    >>> import logictree as lt
    >>> rules = lt.parse_rules("if bill > 40 then yes else no")
    >>> lt.rule_table(rules, {"bill": [10, 50, 60, 70], "tip": ["no", "no", "yes", "yes"]})
    id  outcome  rows  share  precision  lift  rule
     1  yes         3  0.750      0.667  1.33  bill > 40
     2  no          1  0.250      1.000  2.00  else
    """
    return rule_table_of(
        model, read_population(require_model(model), data, target, weights=weights, **reading)
    )


def refit(
    model: Model,
    data: Data,
    *,
    target: str | None = None,
    weights: Weights = None,
    **reading: Unpack[ReadOptions],
) -> Tree:
    """A tree with the same decision, and the counts and so the probabilities of these rows.

    >>> import logictree as lt
    >>> rules = lt.parse_rules("if bill > 40 then yes else no")
    >>> tree = lt.refit(rules, {"bill": [10, 50, 60], "tip": ["no", "no", "yes"]})
    >>> lt.predict_proba(tree, {"bill": [20, 80]}).tolist()
    [[1.0, 0.0], [0.5, 0.5]]
    """
    from logictree.logic.trees import tree_of

    tree = tree_of(require_model(model))
    rows = read_labelled(
        tested_attributes(tree), tree.schema.target, data, target, weights=weights, **reading
    )
    settings, counted = tree.graph.get("learning", {}), refitted(tree, population_of(tree, rows))
    if settings.get("increasing") or settings.get("decreasing"):
        note("These rows' figures are not held monotone, as those of training were. Run verify.")
    smoothing = settings.get("smoothing")
    return _smoothed(counted, smoothing) if smoothing and counted.schema.classes else counted


def _smoothed(tree: Tree, strength: Any) -> Tree:
    """The tree with its shares smoothed as the learner smooths them, from the root down."""
    from logictree.learning.estimates import smoothed

    require_number("The tree's setting for smoothing", strength, least=0)
    edges, shares, classes = edges_in(tree), class_shares(tree), len(tree.schema.classes)
    nodes = []
    for node, labels in tree.nodes(data=True):
        prior = (shares[edges[node - 1][0]], strength) if node else (1 / classes, classes)
        shares[node] = smoothed(shares[node], labels.get("samples", labels["rows"]), *prior)
        nodes.append({**labels, "probabilities": tuple(shares[node].tolist())})
    return build_tree(tree.schema, nodes, edges, tree.graph["learning"])


def relabel(tree: Tree, cutoff: float) -> Tree:
    """The tree whose leaves give the last class just where its probability is `cutoff` or more.

    Its tests, its counts and its probabilities stay as they are.
    """
    require_number("cutoff", cutoff, least=0)
    if cutoff > 1:
        raise OptionError(f"cutoff is a probability, from 0 to 1, not {cutoff!r}.")
    return relabelled(require_model(tree), float(cutoff))


def read_population(
    model: Model,
    data: Data | None,
    target: str | None = None,
    *,
    weights: Weights = None,
    without_answers: str = "Only the rows are counted.",
    **reading: Any,
) -> Population | None:
    """A table's rows for a model. If it has no answers, a note opens with `without_answers`."""
    if data is None:
        if unused := [
            *reading,
            *["target"] * (target is not None),
            *["weights"] * (weights is not None),
        ]:
            raise OptionError(f"{unused[0]} is not an option here, or not without data (--data).")
        return None
    attributes = tested_attributes(model)
    try:
        examples = read_labelled(
            attributes, model.schema.target, data, target, weights=weights, **reading
        )
    except DataError as error:
        if target is not None or weights is not None or (isinstance(data, str) and data == "-"):
            raise
        # A fault in any other column than the answers' is raised again here.
        table = read_table(attributes, data, **reading)
        note(f"{without_answers} {error}")
        return population_of(model, table)
    return population_of(model, examples)
