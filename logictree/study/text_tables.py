"""Plain-text tables for reports."""

import math
from collections.abc import Container, Iterable, Sequence


def aligned(header: Sequence[str], rows: Iterable[Sequence[str]], left: Container[int] = ()) -> str:
    """Cells in columns, set to the right unless their column's index is in `left`.

    >>> print(aligned(["class", "rows"], [["No", "6"], ["Yes", "12"]], left=[0]))
    class  rows
    No        6
    Yes      12
    """
    from rich.cells import cell_len

    lines = [header, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(index: int, cell: str) -> str:
        space = " " * (widths[index] - cell_len(cell))
        return cell + space if index in left else space + cell

    return "\n".join("  ".join(map(padded, range(len(line)), line)).rstrip() for line in lines)


def share_text(share: float) -> str:
    """A number from 0 to 1, with enough digits that a near miss does not pass for either end.

    >>> share_text(0.25), share_text(0.00002), share_text(0.99998), share_text(math.nan)
    ('0.250', '0.00002', '0.99998', '-')
    """
    if math.isnan(share):
        return "-"
    margin = min(abs(share), abs(1 - share))
    return f"{share:.{-math.floor(math.log10(margin)) if 0 < margin < 0.001 else 3}f}"


def amount_text(amount: float) -> str:
    """A number of any size, to about four digits.

    >>> amount_text(0.0625), amount_text(20.123), amount_text(123456.7)
    ('0.0625', '20.12', '123,457')
    """
    if math.isnan(amount):
        return "-"
    return f"{amount:,.0f}" if 1000 <= abs(amount) < 1e15 else f"{amount:.4g}"
