"""Proofs about models: equivalent, diff, check, verify and explain."""

import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeGuard, Unpack

import numpy as np

from logictree.api.reading import Data, ReadOptions, read_row, read_table
from logictree.audit.check.findings import CheckReport
from logictree.audit.check.search import MAX_FINDINGS, check_model
from logictree.audit.diff.align import Alignment, aligned
from logictree.audit.diff.compare import MAX_REGIONS, comparing, diff_models, models_agree
from logictree.audit.diff.differences import Diff
from logictree.audit.diff.edits import Edit, deciding_edits
from logictree.audit.explain.explanation import Explanation
from logictree.audit.explain.reasons import explain_row
from logictree.audit.verify.claims import Verdict, Verdicts, verify_claim, with_note_on_blanks
from logictree.audit.verify.monotone import MonotoneVerdict, verify_monotone
from logictree.audit.verify.vacuity import with_blanks
from logictree.formats.decision_tables.table import TableRules
from logictree.formats.sql.query_rules import QueryRules, comparable
from logictree.model.rules import RuleSet, Wording, wording_of
from logictree.model.schema import is_unsure_of_missing
from logictree.model.spellings import split_names
from logictree.model.tree import Model, require_model, source_text
from logictree.model.values import Outcome, name_text, some_of, value_text
from logictree.runtime.budget import STEP_SHARE, TIME_LIMIT, Budget
from logictree.runtime.errors import (
    LimitError,
    LogicTreeError,
    OptionError,
    checked_seconds,
    note,
    require_flag,
    require_number,
    suggestion,
)
from logictree.tables.options import checked_options
from logictree.tables.raw import name_key


def equivalent(
    a: Model, b: Model, *, keep_case: bool = False, time_limit: float = TIME_LIMIT
) -> bool:
    """Whether two models give the same outcome on every row of their declared domains.

    With `keep_case`, categories that differ only in letter case are different values.

    >>> import logictree as lt
    >>> lt.equivalent(lt.parse("not (a and x > 5)"), lt.parse_rules("a implies x <= 5"))
    True
    """
    require_flag("keep_case", keep_case)
    with comparing(checked_seconds(time_limit)).shown() as budget:
        return models_agree(_aligned(a, b, bool(keep_case)), budget)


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

    For two rule files, `.edits` has the edited lines that make the difference.

    >>> import logictree as lt
    >>> old = lt.parse_rules("attribute age: integer from 0 to 99\\nif age < 18 then no else yes")
    >>> lt.diff(old, lt.parse_rules("if age < 21 then no else yes"))
    yes -> no if 18 <= age <= 20
      for example age = 20
    The models differ in 1 region, on 3/100 (3%) of all inputs.
    """
    require_number("max_regions", max_regions, least=1, whole=True)
    budget = comparing(checked_seconds(time_limit))
    if data is None and (name := next((name for name in reading if name != "keep_case"), None)):
        raise OptionError(
            f"{name} is not an option of a diff that has no data."
            + suggestion(name, ["max_regions", "time_limit"])
        )
    alignment = _aligned(a, b, checked_options(reading).keep_case)
    left = budget.seconds_left
    table = None if data is None else read_table(alignment.tested, data, **reading)
    budget.reserve(budget.seconds_left - left)  # Reading the rows is no part of the search.
    with budget.shown():
        found = diff_models(alignment, table, max_regions, budget)
        if found.regions and _is_rule_file(a) and _is_rule_file(b):
            share = budget.share(STEP_SHARE)
            return replace(found, edits=_edits(a, b, alignment.keep_case, share))
    return found


def _is_rule_file(model: Model) -> TypeGuard[RuleSet]:
    """Whether a model is rule text with lines to point at."""
    return isinstance(model, RuleSet) and "\n" in (source_text(model) or "").strip()


def _edits(old: RuleSet, new: RuleSet, keep_case: bool, budget: Budget) -> list[Edit]:
    from logictree.language.parser import SECONDS_A_CHARACTER, parse_again

    def agrees(text: str, aim: RuleSet) -> bool:
        budget.require(len(text) * SECONDS_A_CHARACTER)
        try:
            alignment = aligned(parse_again(text), aim, keep_case=keep_case)
        except LogicTreeError:  # Some edits need each other, as a name needs its `let`.
            return False
        return models_agree(alignment, budget)

    try:
        return deciding_edits(old, new, agrees)
    except LimitError:
        note("The edits that make the difference were not found in time. Raise --time-limit.")
        return []


def check(
    rules: Model, *, max_findings: int = MAX_FINDINGS, time_limit: float = TIME_LIMIT
) -> CheckReport:
    """The gaps, conflicts and dead rules of a rule set. A tree has none.

    >>> import logictree as lt
    >>> lt.check(lt.parse_rules("if age <= 17 then child\\nif age >= 18 then adult"))
    Gap: no rule matches 17 < age < 18
      for example age = 17.9
    Found 1 gap, 0 conflicts, 0 dead rules.
    """
    require_number("max_findings", max_findings, least=1, whole=True)
    most = min(int(max_findings), sys.maxsize - 1)
    with Budget(checked_seconds(time_limit), task="Checking the rules").shown() as budget:
        if isinstance(rules, TableRules):
            from logictree.formats.decision_tables.check import check_table

            return check_table(rules, most, budget)
        return check_model(require_model(rules), most, budget)


def verify(
    model: Model,
    claim: str | None = None,
    *,
    increasing: str | Iterable[str] = (),
    decreasing: str | Iterable[str] = (),
    time_limit: float = TIME_LIMIT,
) -> Verdict | MonotoneVerdict:
    """Prove that a formula holds on every row, or find a row where it fails.

    The claim may name the target, which is called `outcome` unless the model names it, and
    use the model's `let` names. `.vacuous` is true if it holds only as no input meets its premise.

    `increasing` and `decreasing` name attributes with which the prediction, or the probability of
    the last class, must never fall or never rise. The counterexample is then two rows that differ
    in one attribute, the lower first. With a claim as well, both must hold.

    >>> import logictree as lt
    >>> model = lt.parse_rules("if age >= 18 or sponsored then accept else reject")
    >>> lt.verify(model, "age < 18 implies outcome = reject").counterexample
    {'age': 17.0, 'sponsored': True}
    """
    signs = _signs(require_model(model), increasing, decreasing)
    with _verifying(time_limit).shown() as budget:
        return _verified(model, claim, signs, budget)


def _verifying(time_limit: float) -> Budget:
    return Budget(checked_seconds(time_limit), task="Verifying the claim")


def _verified(
    model: Model, claim: str | None, signs: dict[str, int], budget: Budget
) -> Verdict | MonotoneVerdict:
    if claim is None and signs:
        return verify_monotone(model, signs, budget)
    if claim is None:
        raise OptionError("Give a claim to verify, or attributes in increasing or decreasing.")
    if not isinstance(claim, str):
        raise OptionError(f"The claim must be a formula as text, not {type(claim).__name__}.")
    verdict = _verdict(model, _names(model), claim, "<claim>", budget)
    if not signs:
        return verdict
    monotone = verify_monotone(model, signs, budget)
    if not (verdict and monotone):
        return monotone if verdict else verdict
    notes = verdict.notes + monotone.notes
    return replace(verdict, claim=f"{verdict.claim}; and {monotone.claim}", notes=notes)


def _signs(model: Model, increasing: Any, decreasing: Any) -> dict[str, int]:
    """1 for each increasing attribute and -1 for each decreasing one. Commas may part names."""
    signs: dict[str, int] = {}
    for sign, given in ((1, increasing), (-1, decreasing)):
        given = () if given is None else given
        words = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
        if strays := [word for word in words if not isinstance(word, str)]:
            raise OptionError(f"increasing and decreasing hold names, not {strays[0]!r}.")
        for name in split_names(words, model.schema.__contains__):
            if signs.setdefault(model.schema.attribute(name).name, sign) != sign:
                raise OptionError(f"{name_text(name)} is both increasing and decreasing.")
    return signs


def verify_each(model: Model, text: str, source: str, time_limit: float) -> Verdicts:
    """The verdict on each claim in the text of a file. Each has the whole time limit."""
    from logictree.language.claims import claims_in
    from logictree.language.wording import on_one_line

    time_limit, names = checked_seconds(time_limit), _names(model)
    if not (claims := claims_in(text)):
        raise OptionError(f"{source} holds no claims. Write one on each line.")
    verdicts = {}
    for line, claim in claims.items():
        # The line breaks before a claim make an error point at its line in the file.
        with _verifying(time_limit).shown() as budget:
            verdict = _verdict(model, names, "\n" * (line - 1) + claim, source, budget)
        verdicts[line] = replace(verdict, claim=on_one_line(claim))
    return Verdicts(verdicts)


def _verdict(model: Model, names: Wording, claim: str, source: str, budget: Budget) -> Verdict:
    from logictree.language.claims import tested_for_missing
    from logictree.language.parser import parse_claim

    def decided(model: Model, names: Wording) -> Verdict:
        formula = parse_claim(claim, model.schema, source, names=names)
        return verify_claim(model, formula, claim.strip(), budget)

    verdict = decided(model, names)
    asked = [model.schema.get(name) for name in tested_for_missing(claim, names)]
    blank = [each for each in asked if each and each.default is not None and not each.nullable]
    if not (verdict.holds and blank):
        return verdict
    return with_note_on_blanks(verdict, blank, decided(*with_blanks(model, names, blank)))


def _names(model: Model) -> Wording:
    """What `let` defines in a model's rules, or in those that a tree was parsed from."""
    if isinstance(model, RuleSet):
        return wording_of(model)
    has_names = re.search(r"(?i)\blet\b", source_text(model) or "")
    rules = source_rules(model) if has_names else None
    return wording_of(rules) if rules and rules.schema == model.schema else Wording()


def explain(
    model: Model,
    row: Mapping[str, Any],
    *,
    to: Outcome | None = None,
    keep: str | Iterable[str] = (),
    time_limit: float = TIME_LIMIT,
) -> Explanation:
    """A row's outcome, a smallest reason for it, and the fewest changes that give another.

    `to` asks for one outcome, and `keep` names attributes that may not change. An attribute
    that the row lacks is unknown, while None is *missing*.

    >>> import logictree as lt
    >>> tree = lt.parse("if age >= 18 and member then accept else reject")
    >>> found = lt.explain(tree, {"age": 15, "member": True})
    >>> found.outcome, found.reason, found.counterfactual
    ('reject', {'age': <Condition age < 18>}, {'age': 18.0, 'member': True})
    """
    budget = Budget(checked_seconds(time_limit), task="Explaining the row")
    schema = require_model(model).schema
    values = read_row(schema, row)
    if to is not None:
        to = schema.outcome(to.item() if isinstance(to, np.generic) else to)
    names = list(keep) if np.iterable(keep) and not isinstance(keep, str) else [keep]
    for name in names:
        if not isinstance(name, str):
            raise OptionError(f"keep must hold the names of attributes, not {name!r}.")
        if schema.attribute(name).name not in values:
            raise OptionError(f"Cannot keep {name_text(name)}, since the row gives it no value.")
    with budget.shown():
        return explain_row(model, values, to, names, budget)


def with_missing_of(model: Model, other: Model) -> Model:
    """The model as its text reads once its undeclared attributes take the other's `or missing`."""
    unsure = {name for name, own in model.schema.items() if is_unsure_of_missing(own)}
    nullable = {name for name in unsure if name in other.schema and other.schema[name].nullable}
    if not (nullable and source_rules(model)):
        return model
    from logictree.language.parser import parse_again

    return parse_again(source_text(model) or "", nullable)


def source_rules(model: Model) -> RuleSet | None:
    """The rules of the text that a model was read from.

    A saved model can be edited by hand, so its text counts only while it says the same.
    """
    if not (text := source_text(model)):
        return None
    from logictree.language.parser import parse_again

    rules = parse_again(text)
    return rules if models_agree(aligned(rules, model), comparing(TIME_LIMIT)) else None


def _aligned(a: Model, b: Model, keep_case: bool = False) -> Alignment:
    _note_assumed_values(require_model(a), require_model(b))
    _note_assumed_values(b, a)
    a, b = comparable(a, b)
    alignment = aligned(with_missing_of(a, b), with_missing_of(b, a), keep_case=keep_case)
    for message in alignment.notes:
        note(message)
    _note_alike_names(a, b)
    return alignment


def _note_alike_names(a: Model, b: Model) -> None:
    """Say where the models name one column in two ways, which `predict` would both find."""
    theirs = {name_key(name): name for name in b.schema if name not in a.schema}
    pairs = [
        f"{name_text(name)} and {name_text(theirs[name_key(name)])}"
        for name in a.schema
        if name not in b.schema and name_key(name) in theirs
    ]
    if pairs:
        note(
            f"These are compared as different attributes: {some_of(pairs)}. If they are one "
            "column, give it the same name in both models."
        )


def _note_assumed_values(table: Model, other: Model) -> None:
    """Say where a model with no domain of its own is held to the values that a table mentions."""
    for name in table.closed if isinstance(table, TableRules) else ():
        own = other.schema.get(name)
        if own and (isinstance(other, QueryRules) or not own.declared):
            values = some_of(list(map(value_text, table.schema[name].values)))
            note(
                f"Assuming that {name_text(name)} is one of {values}, as the table mentions no "
                "other. No other value is compared."
            )
