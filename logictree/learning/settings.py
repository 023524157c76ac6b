"""The options of the greedy learner."""

from dataclasses import dataclass

from logictree.model.errors import OptionError, require_choice, require_number

CRITERIA = ("entropy", "gain_ratio", "gini", "mistakes")


@dataclass(frozen=True)
class Settings:
    """What `learn` takes, checked. Its docstring says what each option means."""

    criterion: str = "entropy"
    splits: str = "auto"
    prune: str = "auto"
    max_depth: int | None = None
    max_leaves: int | None = None
    min_gain: float = 0
    min_split: int = 2
    min_leaf: int = 1
    lookahead: bool | str = "auto"
    folds: int = 5
    seed: int = 0
    threads: int | None = None

    def __post_init__(self) -> None:
        require_choice("criterion", self.criterion, CRITERIA)
        require_choice("splits", self.splits, ["auto", "multiway", "binary"])
        require_choice("prune", self.prune, ["auto", "none", "error", "chi2", "cost"])
        if not isinstance(self.lookahead, bool) and self.lookahead != "auto":
            raise OptionError(f'lookahead must be True, False or "auto", not {self.lookahead!r}.')
        require_number("min_gain", self.min_gain, least=0)
        if self.min_gain == float("inf"):
            raise OptionError("min_gain must be finite.")
        object.__setattr__(self, "min_gain", float(self.min_gain))
        optional = {"max_depth": 0, "max_leaves": 1, "threads": 1}
        needed = {"min_split": 1, "min_leaf": 1, "folds": 2, "seed": 0}
        for option, least in (optional | needed).items():
            given = getattr(self, option)
            if given is not None or option in needed:
                require_number(option, given, least=least, whole=True)
                object.__setattr__(self, option, int(given))
