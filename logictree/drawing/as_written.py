"""Rules as their author wrote them: a tree with one yes-or-no question for each `if`."""

from dataclasses import dataclass, replace

from logictree.model.condition import Condition, one_of
from logictree.model.formula import TRUE, Formula, is_score, nodes_in
from logictree.model.nested import Branch, End, Question, branches_in, questions_of
from logictree.model.rules import RuleSet, is_bare_formula
from logictree.model.schema import Attribute, unused_name
from logictree.model.tree import Expansion, Tree, unfold_tree


@dataclass(frozen=True, eq=False)
class Asked(Attribute):
    """The boolean that stands for one `if`, since two of them may have the same words."""

    words: str = ""
    formula: Formula = TRUE

    @property
    def text(self) -> str:
        return self.words if self.words.isidentifier() else f"({self.words})"


def reads_best_as_written(rules: RuleSet) -> bool:
    """Whether the rules nest, or use a score or arithmetic, which a plain tree would tangle."""
    if rules.origin and rules.origin.questions:
        return True
    parts = nodes_in(rule.formula for rule in rules.rules)
    return not is_bare_formula(rules) and any(
        part.attribute.expression if isinstance(part, Condition) else is_score(part)
        for part in parts
    )


def written_size(rules: RuleSet) -> int:
    """How many nodes `written_tree` has. A branch that several lead to is drawn under each."""
    sizes: dict[Branch, int] = {}
    for branch in reversed(branches_in(root := questions_of(rules))):
        sizes[branch] = 1 if isinstance(branch, End) else 1 + sizes[branch.yes] + sizes[branch.no]
    return sizes[root]


def written_tree(rules: RuleSet) -> Tree:
    """The tree of the author's questions, for rules with no conflict. It is only for drawing."""
    root, prefix = questions_of(rules), unused_name("#", [*rules.schema])
    asked = {
        each: Asked(f"{prefix}{at}", "boolean", words=each.words, formula=each.formula)
        for at, each in enumerate(branches_in(root))
        if isinstance(each, Question)
    }

    def expand(branch: Branch) -> Expansion[Branch]:
        if isinstance(branch, End):
            return {"outcome": branch.outcome}, []
        yes = one_of(asked[branch], [True])
        return {"attribute": asked[branch].name}, [(yes, branch.yes), (~yes, branch.no)]

    return unfold_tree(replace(rules.schema, attributes=tuple(asked.values())), root, expand)


def is_as_written(tree: Tree) -> bool:
    """Whether a tree is one that `written_tree` made, with some question in it."""
    return any(isinstance(each, Asked) for each in tree.schema.attributes[:1])
