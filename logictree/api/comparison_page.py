"""The page that shows what `diff` found."""

from logictree.api.drawing import draw_changes as write_comparison_page

__all__ = ["write_comparison_page"]
