"""A truth table, as text, Markdown or LaTeX."""

from collections.abc import Iterator, Sequence

from logictree.language.notations import latex_formula, latex_name, latex_text
from logictree.model.results import Table
from logictree.model.values import Row, Value, plain_text
from logictree.runtime.files import PathLike, write_whole
from logictree.study.sample import Sample


class TruthTable(Sample):
    """A dict for each combination of values, with the outcome last.

    None is *missing* or, as an outcome, no answer. The outcome of a don't-care is "-".
    """

    def __init__(self, rows: Sequence[Row] = (), formulas: Sequence[str] = ()) -> None:
        super().__init__(rows)
        self._formulas = formulas
        """The headings that are rule text, and no names."""

    def to_markdown(self, path: PathLike | None = None) -> str:
        """The table in Markdown, which is also saved if a path is given."""
        from logictree.formats.decision_tables.markdown import markdown_table

        return _save_text(markdown_table([list(self[0]), *map(_cells, self)]), path)

    def to_latex(self, path: PathLike | None = None) -> str:
        """The table as a LaTeX `tabular` that needs no package, also saved if a path is given."""
        headings = (
            latex_formula(name) if name in self._formulas else latex_name(name) for name in self[0]
        )
        lines = [
            rf"\begin{{tabular}}{{{'c' * (len(self[0]) - 1)}|c}}",
            " & ".join(f"${each}$" for each in headings) + r" \\ \hline",
            *(" & ".join(map(_latex_cell, row.values(), _cells(row))) + r" \\" for row in self),
            r"\end{tabular}",
        ]
        return _save_text("\n".join(lines) + "\n", path)

    def _lines(self) -> Iterator[object]:
        yield Table(list(self[0]), list(map(_cells, self)), left=range(len(self[0])))


def _cells(row: Row) -> list[str]:
    *values, outcome = row.values()
    texts = ["missing" if value is None else plain_text(value) for value in values]
    return [*texts, "no answer" if outcome is None else plain_text(outcome)]


def _latex_cell(value: Value | None, text: str) -> str:
    if isinstance(value, bool):
        return "T" if value else "F"
    return latex_text(text)


def _save_text(text: str, path: PathLike | None) -> str:
    if path is not None:
        write_whole(path, text)
    return text
