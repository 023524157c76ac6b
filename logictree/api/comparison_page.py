"""The page that shows what `diff` found."""

import os

from logictree.audit.diff.compare import changed_leaves
from logictree.audit.diff.differences import Diff
from logictree.drawing.choice import plain_tree
from logictree.drawing.page import Compared, page_text
from logictree.drawing.request import Request
from logictree.model.rules import RuleSet
from logictree.model.tree import Model
from logictree.runtime.files import PathLike, write_whole
from logictree.runtime.progress import progress


@progress("Drawing")
def write_comparison_page(
    old: Model, new: Model, found: Diff, path: PathLike, names: tuple[str, str], keep_case: bool
) -> None:
    """Write a page with the new model's tree, which lists the differences and traces both."""
    tree = plain_tree(new)
    changed = changed_leaves(tree, old, keep_case) if found else set()
    request = Request(tree, changed=changed, title=" → ".join(_short_names(names)))
    rules = new if isinstance(new, RuleSet) else None
    compared = Compared(old, found, keep_case)
    write_whole(path, page_text(request, request.outline(), rules, compared))


def _short_names(names: tuple[str, str]) -> list[str]:
    """The names of files with no folders, unless they would be alike. A formula stays whole."""
    short = [os.path.basename(name) if os.path.isfile(name) else name for name in names]
    return short if len(set(short)) == len(set(names)) else list(names)
