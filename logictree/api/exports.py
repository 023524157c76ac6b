"""Models as SQL, Python and Mermaid."""

from logictree.model.tree import Model, require_model
from logictree.model.values import Category
from logictree.runtime.errors import require_flag


def to_sql(
    model: Model,
    dialect: str = "sqlite",
    *,
    table: str | None = None,
    rule_number: bool = False,
    keep_case: bool = False,
    proba: Category = False,
) -> str:
    """The outcome as one SQL expression, for `sqlite`, `duckdb`, `postgres` or `spark`.

    It is NULL on a row that gets no answer. With `table`, the result is a whole SELECT of that
    table's columns and `prediction`. `rule_number` adds `rule`: the first rule that holds, counted
    from 1, with the `else` last. A tree's rules are those of `to_rules(tree, form="paths")`.
    `proba` is True for the positive class's probability, or names a class: it takes the place of
    the outcome in an expression, and adds `probability` to a SELECT.
    Categories match in any letter case, as in `predict`; with `keep_case` they are compared as is.

    >>> import logictree as lt
    >>> print(lt.to_sql(lt.parse_rules("if hue in {red, amber} then stop else go"), "spark"))
    CASE
      /* Cells that the model does not accept */
      WHEN `hue` IS NULL THEN NULL
      /* The decision */
      WHEN LOWER(TRIM(`hue`)) IN ('amber', 'red') THEN 'stop'
      ELSE 'go'
    END
    """
    from logictree.formats.sql.writer import sql_text

    require_flag("rule_number", rule_number)
    require_flag("keep_case", keep_case)
    return sql_text(
        require_model(model),
        dialect=dialect,
        table=table,
        rule_number=rule_number,
        keep_case=keep_case,
        proba=proba,
    )


def to_python(model: Model, *, keep_case: bool = False, rule_number: bool = False) -> str:
    """A typed module that defines `predict(row)` and needs only the standard library.

    Categories match in any letter case, as in `predict`, unless `keep_case` is set. The option
    `rule_number` adds `rule_number(row)`, which counts as `to_sql` does. A tree with counts has
    that anyway, and `predict_proba(row)`, a list in the order of the module's `CLASSES`.

    A row that the model does not accept raises ValueError, and a leaf with no answer gives None.

    >>> import logictree as lt
    >>> module = {}
    >>> exec(lt.to_python(lt.parse("member and bill > 40")), module)
    >>> module["predict"]({"member": True, "bill": 52.5})
    True
    """
    from logictree.formats.python.module import python_module

    require_flag("keep_case", keep_case)
    require_flag("rule_number", rule_number)
    return python_module(require_model(model), keep_case=keep_case, rule_number=rule_number)


def to_mermaid(model: Model) -> str:
    """The model's tree as a Mermaid flowchart, which Markdown pages on GitHub and GitLab draw."""
    from logictree.formats.mermaid.writer import mermaid_chart

    return mermaid_chart(require_model(model))
