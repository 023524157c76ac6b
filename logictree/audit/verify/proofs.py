"""All that one call of `verify` asks of a model, as one verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from logictree.audit.verify.claims import verify_claim
from logictree.audit.verify.independence import verify_independent
from logictree.audit.verify.monotone import verify_monotone
from logictree.audit.verify.reading import read_claim
from logictree.audit.verify.verdict import Verdict, Verdicts
from logictree.model.condition import one_of
from logictree.model.ensemble import Ensemble
from logictree.model.expression import columns_of
from logictree.model.rules import RuleSet, is_bare_formula
from logictree.model.tree import Model, rules_behind
from logictree.runtime.budget import Budget
from logictree.runtime.errors import OptionError
from logictree.runtime.phrases import Option, Phrase


@dataclass(frozen=True)
class Demands:
    """What must hold of a model. With nothing given, the model is a formula that must."""

    claim: str | None = None
    increasing: Sequence[str] = ()
    decreasing: Sequence[str] = ()
    independent: Sequence[str] = ()
    positive: object = None
    source: str = "<claim>"
    """What errors call the claim's text."""


def verify_model(
    model: Model, demands: Demands, provisos: Sequence[str], seconds: float
) -> Verdict:
    """The verdict on the first demand that fails or, if none does, on them all."""
    if isinstance(model, RuleSet) and model.dont_care is not None:
        provisos = [*provisos, "apart from the don't-care rows"]
    held = []
    with Budget(seconds, task="Verifying the claim").shown() as budget:
        for verdict in _verdicts(model, demands, budget):
            if not verdict:
                return replace(verdict, provisos=tuple(provisos))
            held.append(verdict)
    return replace(
        held[0],
        claim="; and ".join(each.claim for each in held),
        notes=tuple(dict.fromkeys(note for each in held for note in each.notes)),
        provisos=tuple(provisos),
    )


def verify_file(
    model: Model, text: str, source: str, provisos: Sequence[str], seconds: float
) -> Verdicts:
    """The verdict on each claim in the text of a file. Each has the whole time limit."""
    from logictree.language.claims import claims_in
    from logictree.language.wording import on_one_line

    if not (claims := claims_in(text)):
        raise OptionError(f"{source} holds no claims.", "Write one on each line.")
    verdicts = {}
    for line, claim in claims.items():
        # The line breaks before a claim make an error point at its line in the file.
        demands = Demands("\n" * (line - 1) + claim, source=source)
        verdict = verify_model(model, demands, provisos, seconds)
        verdicts[line] = replace(verdict, claim=on_one_line(claim))
    return Verdicts(verdicts)


def _verdicts(model: Model, demands: Demands, budget: Budget) -> Iterator[Verdict]:
    for name in (*demands.increasing, *demands.decreasing, *demands.independent):
        _require_column(model, name)
    signs = dict.fromkeys(demands.increasing, 1) | dict.fromkeys(demands.decreasing, -1)
    for name in set(demands.increasing) & set(demands.decreasing):
        raise OptionError(f"{model.schema[name].text} is both increasing and decreasing.")
    if demands.positive is not None and not signs:
        options = map(Option, ("positive", "increasing", "decreasing"))
        raise OptionError(Phrase("{} goes with {} or {}.", *options))
    if demands.claim is not None:
        restated, claim = read_claim(model, demands.claim, demands.source)
        yield verify_claim(restated, claim, demands.claim.strip(), model.schema, budget)
    elif not (signs or demands.independent):
        yield _verify_formula(model, budget)
    if signs:
        yield verify_monotone(model, signs, demands.positive, budget)
    if demands.independent:
        yield verify_independent(model, demands.independent, budget)


def _require_column(model: Model, name: str) -> None:
    if (attribute := model.schema.attribute(name)).expression:
        columns = " or ".join(each.text for each in columns_of([attribute]))
        raise OptionError(
            f"{attribute.text} is computed, so it cannot change by itself.", f"Name {columns}."
        )


def _verify_formula(model: Model, budget: Budget) -> Verdict:
    rules, target = rules_behind(model), model.schema.target
    if rules is None or isinstance(rules, Ensemble) or not is_bare_formula(rules):
        options = map(Option, ("increasing", "decreasing", "independent"))
        raise OptionError(
            "Give a claim to verify, since the model is not a formula.",
            Phrase("Or name attributes with {}, {} or {}.", *options),
        )
    words = rules.rules[0].words
    verdict = verify_claim(model, one_of(target, [True]), words, model.schema, budget)
    return replace(verdict, _subject="formula")
