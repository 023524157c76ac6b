"""HTML in which a notebook shows a result. Users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

# Without these classes, MathJax would set what lies between two dollar signs as mathematics.
_PLAIN = 'class="tex2jax_ignore mathjax_ignore"'


def html_text(text: str) -> str:
    """Lines that keep their indents, and wrap instead of scrolling."""
    return f'<pre {_PLAIN} style="white-space: pre-wrap">{escape(text)}</pre>'


def html_table(header: Sequence[str], rows: Iterable[Sequence[str]], align: str = "left") -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        style = f"text-align: {align}; white-space: pre-wrap"
        parts = (f'<{tag} style="{style}">{escape(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(parts)}</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return f"<table {_PLAIN}><thead>{row('th', header)}</thead><tbody>{body}</tbody></table>"
