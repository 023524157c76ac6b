"""A model as a logic course writes it: a formula in normal form, or a truth table."""

from logictree.api.conversion import formula_outcome
from logictree.api.study_results import Sample
from logictree.language.notations import (
    NormalForm,
    form_text,
    latex_name,
    latex_text,
    require_algebra,
)
from logictree.language.parser import NOTATIONS
from logictree.logic.minimise import DEFAULT_TIME_LIMIT, shortest_dnf
from logictree.logic.truth_table import MAX_ROWS, truth_rows
from logictree.model.prediction import tested_attributes
from logictree.model.tree import Model, require_model
from logictree.model.values import Outcome, Value, plain_text
from logictree.runtime.errors import checked_seconds, note, require_choice
from logictree.runtime.files import PathLike, write_whole


def to_formula(
    model: Model,
    outcome: Outcome | None = None,
    *,
    form: str = "dnf",
    notation: str = "plain",
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> str:
    """The shortest formula that is true where the model gives `outcome`: of two classes, the last.

    >>> import logictree as lt
    >>> to_formula(lt.parse_rules("p xor q"), notation="symbols")
    '(¬p ∧ q) ∨ (p ∧ ¬q)'
    >>> to_formula(lt.parse_rules("p xor q"), form="cnf", notation="algebra")
    "(p + q)(p' + q')"

    Args:
        form: "dnf" for an or of ands, or "cnf" for an and of ors.
        notation: "plain", "symbols" or "algebra", which parse back, or "latex".
        time_limit: As in `to_rules`. A note says if it ends before the formula is proven shortest.
    """
    wanted = formula_outcome(require_model(model).schema, outcome)
    require_choice("form", form, ["dnf", "cnf"])
    require_choice("notation", notation, NOTATIONS)
    time_limit, is_cnf = checked_seconds(time_limit), form == "cnf"
    for attribute in tested_attributes(model) if notation == "algebra" else ():
        require_algebra(attribute)
    terms, proven = shortest_dnf(model, wanted, time_limit, negated=is_cnf)
    if not proven:
        note("The formula is equivalent to the model, but not proven to be the shortest.")
    # Textbooks list variables in order, and terms as the truth table meets them.
    place = {name: at for at, name in enumerate(model.schema)}
    groups = [sorted(term, key=lambda test: place[test.attribute.name]) for term in terms]
    groups.sort(key=lambda term: [(place[test.attribute.name], True in test) for test in term])
    if is_cnf:
        groups = [[~test for test in term] for term in groups]
    return form_text(NormalForm(groups, is_cnf), notation)


class TruthTable(Sample):
    """A dict for each combination of values, with the outcome last and None for *missing*."""

    _ROWS_SHOWN, _MISSING = MAX_ROWS, "missing"

    def to_markdown(self, path: PathLike | None = None) -> str:
        """The table in Markdown, which is also saved if a path is given."""
        from logictree.formats.decision_tables.markdown import markdown_table

        return _saved(markdown_table([list(self[0]), *self._cells(len(self))]), path)

    def to_latex(self, path: PathLike | None = None) -> str:
        """The table as a LaTeX `tabular` that needs no package, also saved if a path is given."""
        header = " & ".join(f"${latex_name(name)}$" for name in self[0])
        lines = [
            rf"\begin{{tabular}}{{{'c' * (len(self[0]) - 1)}|c}}",
            rf"{header} \\ \hline",
            *(" & ".join(map(self._latex_cell, row.values())) + r" \\" for row in self),
            r"\end{tabular}",
        ]
        return _saved("\n".join(lines) + "\n", path)

    def _latex_cell(self, value: Value | None) -> str:
        if isinstance(value, bool):
            return "T" if value else "F"
        return self._MISSING if value is None else latex_text(plain_text(value))


def truth_table(model: Model) -> TruthTable:
    """The outcome for every combination of values, as a list of dicts that prints as a table.

    A number, a date or a time appears as the intervals between which some outcome changes.

    >>> import logictree as lt
    >>> truth_table(lt.parse_rules("member and bill > 40"))
    member  bill        outcome
    false   bill <= 40  false
    false   bill > 40   false
    true    bill <= 40  false
    true    bill > 40   true
    """
    return TruthTable(truth_rows(require_model(model)))


def _saved(text: str, path: PathLike | None) -> str:
    if path is not None:
        write_whole(path, text)
    return text
