"""Proofs about models: equivalent, diff, verify and explain."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack, overload

import numpy as np

from logictree.api.reading import Data, ReadOptions, read_row, read_table
from logictree.audit.diff.align import align_models
from logictree.audit.diff.compare import MAX_REGIONS as MAX_REGIONS
from logictree.audit.diff.compare import are_equivalent, comparing, diff_models, edits_between
from logictree.audit.diff.differences import Diff as Diff
from logictree.audit.diff.outputs import paired_outputs
from logictree.audit.explain.explanation import Explanation as Explanation
from logictree.audit.explain.reasons import Reasons
from logictree.audit.verify.proofs import Demands, verify_file, verify_model
from logictree.audit.verify.verdict import Verdict as Verdict
from logictree.audit.verify.verdict import Verdicts
from logictree.formats.decision_tables.table import TableRules
from logictree.formats.premises import premises_of
from logictree.formats.sql.query_rules import comparable
from logictree.model.expression import columns_of
from logictree.model.prediction import tested_attributes
from logictree.model.results import Result
from logictree.model.schema import Schema
from logictree.model.spellings import split_names
from logictree.model.tree import Model, require_model
from logictree.model.values import Category, Outcome
from logictree.runtime.budget import STEP_SHARE, TIME_LIMIT
from logictree.runtime.errors import (
    OptionError,
    checked_seconds,
    refuse_without_data,
    require_flag,
    require_number,
    suggestion,
)
from logictree.runtime.files import PathLike
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.options import checked_options


def equivalent(
    a: Model, b: Model, *, keep_case: bool = False, time_limit: float = TIME_LIMIT
) -> bool:
    """Whether two models give the same answer on every row that their declarations allow.

    That includes the blank and unseen cells for which a default stands, and no answer is an answer.
    An attribute that only one declares has that declaration in both; `diff` says when that is so.
    With `keep_case`, categories that differ only in letter case are different values.

    >>> import logictree as lt
    >>> lt.equivalent(lt.parse("not (a and x > 5)"), lt.parse_rules("a implies x <= 5"))
    True
    """
    require_flag("keep_case", keep_case)
    with comparing(checked_seconds(time_limit)).shown() as budget:
        a, b = comparable(require_model(a), require_model(b), bool(keep_case))
        return are_equivalent(a, b, budget, bool(keep_case), _unstated_blanks(a, b))


def diff(
    a: Model,
    b: Model,
    data: Data | None = None,
    *,
    max_regions: int = MAX_REGIONS,
    time_limit: float = TIME_LIMIT,
    **reading: Unpack[ReadOptions],
) -> Diff:
    """Where two models differ, as short rules, and how many rows of `data` that changes.

    The result is true if they differ. For two rule files, `.edits` has the lines that matter.

    >>> import logictree as lt
    >>> old = lt.parse_rules("if age < 18 then no else yes")
    >>> lt.diff(old, lt.parse_rules("if age < 21 then no else yes"))
    yes -> no if 18 <= age < 21
      for example age = 20
    The models differ in 1 region.
    """
    require_number("max_regions", max_regions, least=1, whole=True)
    budget = comparing(checked_seconds(time_limit))
    if data is None:
        refuse_without_data({**reading, "keep_case": None}, ["max_regions", "time_limit"])
    a, b, keep_case = require_model(a), require_model(b), checked_options(reading).keep_case
    models = comparable(a, b, keep_case)
    alignment = align_models(*models, keep_case=keep_case, unstated_blanks=_unstated_blanks(a, b))
    left = budget.seconds_left
    table = None if data is None else read_table(alignment.tested, data, **reading)
    budget.reserve(budget.seconds_left - left)  # Reading the rows is no part of the search.
    with budget.shown():
        found = diff_models(alignment, table, max_regions, budget)
        edits = edits_between(a, b, keep_case, budget.share(STEP_SHARE)) if found.regions else []
    provisos = dict.fromkeys([*premises_of(*models), *found.provisos])
    return replace(found, edits=edits, provisos=tuple(provisos))


def _unstated_blanks(*models: Model) -> list[str]:
    """The columns in which a decision table takes a blank without mentioning one."""
    tables = [model for model in models if isinstance(model, TableRules)]
    return list(dict.fromkeys(name for table in tables for name in table.unstated_blanks))


def diff_outputs(
    olds: Sequence[Model],
    news: Sequence[Model],
    data: Data | None,
    max_regions: int,
    time_limit: float,
    **reading: Unpack[ReadOptions],
) -> dict[str, Result]:
    """A result for each output of two sources, which is true if they differ in it."""
    return {
        name: diff(*pair, data, max_regions=max_regions, time_limit=time_limit, **reading)
        if isinstance(pair, tuple)
        else pair
        for name, pair in paired_outputs(olds, news).items()
    }


def draw_comparison(
    a: Model,
    b: Model,
    found: Result,
    path: PathLike,
    names: tuple[str, str],
    keep_case: bool,
    time_limit: float,
) -> None:
    """Draw the second model with its changes marked. An HTML page also lists what was `found`."""
    from logictree.api.drawing import draw_changes

    old, new = comparable(a, b, keep_case)
    options = {"unstated_blanks": _unstated_blanks(a, b), "time_limit": time_limit}
    draw_changes(old, new, found, path, names, keep_case, **options)


def verify(
    model: Model,
    claim: str | None = None,
    *,
    increasing: str | Iterable[str] = (),
    decreasing: str | Iterable[str] = (),
    independent: str | Iterable[str] = (),
    positive: Category | None = None,
    time_limit: float = TIME_LIMIT,
) -> Verdict:
    """A proof that a claim holds on every row that a model answers, or a row where it fails.

    The claim is a formula. It may compute, name the target, which is `outcome` unless the model
    names it, and use the model's `let` names. With no claim, the model is itself a formula to
    prove. `.vacuous` is true if the claim holds only because no input meets its premise.

    `increasing` and `decreasing` name attributes with which the prediction, or the probability of
    the `positive` class, must never fall or never rise. `independent` names those with which the
    outcome must never change. The counterexample is then two rows that differ in one attribute.

    >>> import logictree as lt
    >>> model = lt.parse_rules("if age >= 18 or sponsored then accept else reject")
    >>> lt.verify(model, "age < 18 implies outcome = reject").counterexample
    {'age': 17.0, 'sponsored': True}
    >>> lt.verify(model, independent="sponsored").outcome
    ('reject', 'accept')
    """
    model = require_model(model)
    if not isinstance(claim, str | None):
        raise OptionError(f"The claim must be a formula as text, not {type(claim).__name__}.")
    demands = Demands(
        claim,
        _names("increasing", increasing, model.schema),
        _names("decreasing", decreasing, model.schema),
        _names("independent", independent, model.schema),
        positive,
    )
    return verify_model(model, demands, premises_of(model), checked_seconds(time_limit))


def verify_each(model: Model, text: str, source: str, time_limit: float) -> Verdicts:
    """The verdict on each claim in the text of a file."""
    return verify_file(model, text, source, premises_of(model), checked_seconds(time_limit))


@overload
def explain(  # type: ignore[overload-overlap]
    model: Model,
    row: Mapping[str, Any],
    *,
    to: Outcome | None = None,
    keep: str | Iterable[str] = (),
    time_limit: float = TIME_LIMIT,
) -> Explanation: ...


@overload
def explain(
    model: Model,
    row: Data,
    *,
    to: Outcome | None = None,
    keep: str | Iterable[str] = (),
    time_limit: float = TIME_LIMIT,
    **reading: Unpack[ReadOptions],
) -> list[Explanation]: ...


def explain(
    model: Model,
    row: Data,
    *,
    to: Outcome | None = None,
    keep: str | Iterable[str] = (),
    time_limit: float = TIME_LIMIT,
    **reading: Unpack[ReadOptions],
) -> Explanation | list[Explanation]:
    """A row's outcome, a smallest reason for it, and the fewest changes that give another.

    `to` asks for one outcome, and `keep` names attributes that may not change. An attribute
    that the row lacks is unknown, while None is *missing*. For a table in place of the row, it is
    a list with an explanation of each row, and each has the whole time limit.

    >>> import logictree as lt
    >>> tree = lt.parse("if age >= 18 and member then accept else reject")
    >>> found = lt.explain(tree, {"age": 15, "member": True})
    >>> found.outcome, found.reason, found.counterfactual
    ('reject', {'age': <Condition age < 18>}, {'age': 18.0, 'member': True})
    >>> [each.changes for each in lt.explain(tree, {"age": [15, 30], "member": [True, False]})]
    [{'age': 18.0}, {'member': True}]
    """
    model = require_model(model)
    to = to.item() if isinstance(to, np.generic) else to
    reasons = Reasons(model, checked_seconds(time_limit), to, _names("keep", keep, model.schema))
    if hasattr(row, "_asdict"):  # As itertuples gives a row.
        row = row._asdict()
    if _is_table(row):
        return reasons.of_table(read_table(tested_attributes(model), row, **reading))
    for name in reading:
        hint = suggestion(name, ["to", "keep", "time_limit"]).strip()
        raise OptionError(f"{name} is not an option of explain for one row.", hint)
    values = read_row(model.schema, row)  # type: ignore[arg-type]
    for each in model.schema.computed:
        lacking = [column.text for column in columns_of([each]) if column.name not in values]
        if lacking and each.name in row:  # type: ignore[operator]
            raise OptionError(f"{each.text} is computed.", f"Give {' and '.join(lacking)} instead.")
    return reasons.of_row(values)


def _is_table(data: object) -> bool:
    """Whether something holds rows. A dict of single values and a pandas Series are one row."""
    if isinstance(data, Mapping):
        return any(np.ndim(each) for each in data.values() if not np.isscalar(each))
    is_frame = hasattr(data, "columns") or hasattr(data, "inputs")
    return is_frame or isinstance(data, str | os.PathLike | list | tuple | np.ndarray)


def _names(option: str, given: Any, schema: Schema) -> list[str]:
    """The attributes that an option names, each once. Commas may separate them."""
    given = () if given is None else given
    words = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
    for word in words:
        if not isinstance(word, str):
            template = "{} must hold the names of attributes, not {}."
            raise OptionError(Phrase(template, Option(option), repr(word)))
    names = split_names(words, schema.__contains__)
    return list(dict.fromkeys(name if name in schema else name.strip() for name in names))
