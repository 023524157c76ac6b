"""Models as SQL, Python and Mermaid, and scikit-learn's trees as ours."""

from collections.abc import Iterable
from typing import Any

from logictree.model.errors import OptionError, require_flag
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Tree, require_model


def to_sql(
    model: Model,
    dialect: str = "sqlite",
    *,
    table: str | None = None,
    rule_number: bool = False,
    keep_case: bool = False,
) -> str:
    """The outcome as one SQL expression, for `sqlite`, `duckdb`, `postgres` or `spark`.

    It is NULL on a row that `predict` refuses. With `table`, the result is a whole SELECT of that
    table's columns and `prediction`. `rule_number` adds `rule`: the first rule that holds, counted
    from 1, with the `else` last. A tree's rules are those of `to_rules(tree, form="paths")`.
    Categories match in any letter case, as in `predict`; with `keep_case` they are compared as is.

    >>> import logictree as lt
    >>> print(lt.to_sql(lt.parse_rules("if hue = red then stop else go"), "spark"))
    CASE
      /* Cells that the model does not accept */
      WHEN `hue` IS NULL THEN NULL
      /* The decision */
      WHEN LOWER(TRIM(`hue`)) = 'red' THEN 'stop'
      ELSE 'go'
    END
    """
    from logictree.formats.sql import sql_expression, sql_select

    require_flag("rule_number", rule_number)
    require_flag("keep_case", keep_case)
    model = _sound(model)
    if table is not None:
        return sql_select(
            model, dialect, table, _rules_of(model) if rule_number else None, keep_case
        )
    if rule_number:
        raise OptionError("The rule's number is a second column, so it needs a table (--table).")
    return sql_expression(model, dialect, keep_case)


def joint_sql(
    *models: Model, dialect: str = "sqlite", table: str | None = None, keep_case: bool = False
) -> str:
    """A SELECT with a column for each model, under the name of its target."""
    from logictree.formats.sql import sql_columns

    return sql_columns([_sound(model) for model in models], dialect, table, keep_case)


def to_python(model: Model, *, keep_case: bool = False) -> str:
    """A typed module that defines `predict(row)` and needs only the standard library.

    Categories match in any letter case, as in `predict`, unless `keep_case` is set.

    >>> import logictree as lt
    >>> module = {}
    >>> exec(lt.to_python(lt.parse("member and bill > 40")), module)
    >>> module["predict"]({"member": True, "bill": 52.5})
    True
    """
    from logictree.formats.python import python_module

    require_flag("keep_case", keep_case)
    return python_module(_sound(model), keep_case)


def to_mermaid(model: Model) -> str:
    """The model's tree as a Mermaid flowchart, which Markdown pages on GitHub and GitLab draw."""
    from logictree.drawing.mermaid import mermaid_chart
    from logictree.logic.trees import tree_of

    return mermaid_chart(tree_of(require_model(model)))


def from_sklearn(estimator: Any, feature_names: Iterable[str] | None = None) -> Tree:
    """A fitted scikit-learn tree as a Tree that gives the same answer on every double and on NaN.

    A pipeline that encodes categories before its tree comes back with the original columns and
    categories. The names are `feature_names`, else those seen in `fit`, else x0, x1 and so on.
    """
    try:
        import sklearn  # noqa: F401
    except ImportError as error:
        raise OptionError("from_sklearn needs: pip install 'logictree[sklearn]'") from error
    from logictree.formats.sklearn_trees import imported_tree

    return imported_tree(estimator, feature_names)


def _sound(model: Model) -> Model:
    if isinstance(model := require_model(model), RuleSet):
        from logictree.logic.check import require_sound

        require_sound(model)
    return model


def _rules_of(model: Model) -> RuleSet:
    from logictree.api.rules import to_rules

    return to_rules(model, "paths") if isinstance(model, Tree) else model
