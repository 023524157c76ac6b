"""A model against a table's rows: its rule table, its counts and its cut-off."""

from typing import Any, Unpack

from logictree.api.reading import Data, ReadOptions, read_labelled, read_weighted
from logictree.model.prediction import tested_attributes
from logictree.model.probabilities import relabelled
from logictree.model.statistics import Population, population_of
from logictree.model.tree import Model, Tree, require_model
from logictree.model.values import Category
from logictree.runtime.errors import (
    DataError,
    OptionError,
    note,
    refuse_without_data,
    require_number,
)
from logictree.runtime.phrases import Option, Phrase
from logictree.study.refit import recounted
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
    counts under the first rule that takes it. `rate(...)` is the share of its rows that are of the
    positive class, with a 95% interval from `interval_low` to `interval_high`. Rows that are
    answered through a default, and rows with no answer, follow on lines of their own.

    With both, each also has its `training_share` and `training_precision`, and its term `psi` of
    the population stability index, whose sum is the table's `.psi`.

    >>> import logictree as lt
    >>> rules = lt.parse_rules("if bill > 40 then yes else no")
    >>> table = lt.rule_table(rules, {"bill": [10, 50, 60, 70], "tip": ["no", "no", "yes", "yes"]})
    >>> [(line["rule"], line["rows"], round(line["precision"], 2)) for line in table]
    [('bill > 40', 3, 0.67), ('else', 1, 1.0)]
    """
    model = require_model(model)
    return rule_table_of(model, read_population(model, data, target, weights=weights, **reading))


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
    return recounted(tree, population_of(tree, rows))


def relabel(tree: Model, cutoff: float, positive: Category | None = None) -> Tree:
    """The tree whose leaves give the positive class just where its probability is `cutoff` or more.

    `positive` names that class, unless the tree knows it or it is `true`, `yes` or `1`.
    Its tests, its counts and its probabilities stay as they are.
    """
    require_number("cutoff", cutoff, least=0)
    if cutoff > 1:
        raise OptionError(
            Phrase("{} is a probability, from 0 to 1, not {!r}.", Option("cutoff"), cutoff)
        )
    return relabelled(require_model(tree), float(cutoff), positive)


def read_population(
    model: Model,
    data: Data | None,
    target: str | None = None,
    *,
    weights: Weights = None,
    without_answers: str = "Only the rows are counted.",
    **reading: Any,
) -> Population | None:
    """A table's rows as the model reads them; None if there is no table.

    If the table has no answers, a note that opens with `without_answers` says so.
    """
    if data is None:
        refuse_without_data({**reading, "target": target, "weights": weights})
        return None
    attributes = tested_attributes(model)
    try:
        examples = read_labelled(
            attributes, model.schema.target, data, target, weights=weights, **reading
        )
    except DataError as error:
        if target is not None or (isinstance(data, str) and data == "-"):
            raise
        # A fault in any other column than the answers' is raised again here.
        table, row_weights = read_weighted(attributes, data, weights, **reading)
        note(f"{without_answers} " + error.cause, error.remedy)
        return population_of(model, table).weighted(row_weights)
    return population_of(model, examples)
