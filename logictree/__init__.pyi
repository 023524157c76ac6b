from .api.cases import cases
from .api.checking import check
from .api.conversion import domain_constraints, from_sympy, parse, parse_rules, to_sympy
from .api.drawing import draw, to_dot, to_html, to_svg, to_text
from .api.evaluation import depth_curve, evaluate, importances, learning_curve, sample, tune
from .api.exports import to_mermaid, to_python, to_sql
from .api.forms import TruthTable, to_formula, truth_table
from .api.importing import from_sklearn
from .api.information import entropy, gains, remainder
from .api.learning import learn
from .api.optimal import optimal_tree, smallest_tree
from .api.prediction import predict, predict_proba
from .api.reasoning import diff, equivalent, explain, verify
from .api.rules import prune_rules, to_rules, to_tree
from .api.scoring import refit, relabel, rule_table
from .api.sql_learning import learn_sql
from .api.storage import load, save
from .audit.check.findings import CheckReport
from .audit.diff.differences import Diff
from .audit.explain.explanation import Explanation
from .audit.verify.verdict import Verdict
from .logic.trees.best import BestTree
from .model.condition import Condition
from .model.rules import Rule, RuleSet
from .model.schema import Attribute, Schema
from .model.tree import Tree
from .runtime.errors import LimitError, LogicTreeError, LogicTreeWarning
from .study.evaluation_report import Evaluation
from .study.measurements import DepthCurve, LearningCurve, Tuning
from .study.rule_table import RuleTable
from .study.sample import Sample

__version__: str

__all__ = [
    "Attribute",
    "BestTree",
    "CheckReport",
    "Condition",
    "DepthCurve",
    "Diff",
    "Evaluation",
    "Explanation",
    "LearningCurve",
    "LimitError",
    "LogicTreeError",
    "LogicTreeWarning",
    "Rule",
    "RuleSet",
    "RuleTable",
    "Sample",
    "Schema",
    "Tree",
    "TruthTable",
    "Tuning",
    "Verdict",
    "cases",
    "check",
    "depth_curve",
    "diff",
    "domain_constraints",
    "draw",
    "entropy",
    "equivalent",
    "evaluate",
    "explain",
    "from_sklearn",
    "from_sympy",
    "gains",
    "importances",
    "learn",
    "learn_sql",
    "learning_curve",
    "load",
    "optimal_tree",
    "parse",
    "parse_rules",
    "predict",
    "predict_proba",
    "prune_rules",
    "refit",
    "relabel",
    "remainder",
    "rule_table",
    "sample",
    "save",
    "smallest_tree",
    "to_dot",
    "to_formula",
    "to_html",
    "to_mermaid",
    "to_python",
    "to_rules",
    "to_sql",
    "to_svg",
    "to_sympy",
    "to_text",
    "to_tree",
    "truth_table",
    "tune",
    "verify",
]
