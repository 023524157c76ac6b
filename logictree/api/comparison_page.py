"""The page that shows what `diff` found."""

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
    request = Request(tree, changed=changed, title=" → ".join(names))
    rules = new if isinstance(new, RuleSet) else None
    compared = Compared(old, found, keep_case)
    write_whole(path, page_text(request, request.outline(), rules, compared))
