"""The author's wording of a saved model, from the rule text that its file keeps under "source".

The rest of the file alone says what the model answers. Its text can be left behind, by an edit
or by a change in the language, and then it is dropped.
"""

from contextlib import suppress
from dataclasses import replace

from logictree.formats.json.writer import model_json
from logictree.language.parser import parse_saved
from logictree.model.tree import Model, Tree, build_tree, edges_in
from logictree.runtime.errors import LimitError

_SECONDS_TO_COMPARE = 5


def with_origin(model: Model, text: str) -> Model:
    """The model with the text as its origin, if the two decide alike; otherwise as it is."""
    written = parse_saved(text)
    if written is None or written.schema != model.schema:
        return model
    if not isinstance(model, Tree):
        is_same = list(model_json(replace(written, origin=None))) == list(model_json(model))
        return written if is_same else model
    from logictree.audit.diff.compare import are_equivalent, comparing

    with suppress(LimitError):
        if are_equivalent(written, model, comparing(_SECONDS_TO_COMPARE)):
            nodes = [labels for _, labels in model.nodes(data=True)]
            learning = model.graph.get("learning")
            return build_tree(model.schema, nodes, edges_in(model), learning, written)
    return model
