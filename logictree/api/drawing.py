"""Pictures of a model."""

from logictree.drawing.text import text_lines
from logictree.model.tree import Model, Tree, require_model


def to_text(model: Model, *, depth: int | None = None) -> str:
    """The tree as indented lines."""
    if not isinstance(require_model(model), Tree):
        from logictree.logic.to_tree import tree_of

        model = tree_of(model)
    return "\n".join(map(str, text_lines(model, depth)))
