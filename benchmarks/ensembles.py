"""LightGBM's default 100 trees on adult: import, prediction, claims and reasons.

    uv run python -m benchmarks.ensembles

One model takes categories as they are, and one takes their codes. Veritas reads only the second,
and states only claims about one box of rows. It is timed if `dtai-veritas` is installed.
"""

import math
import statistics
from functools import partial
from importlib.util import find_spec

import lightgbm
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

import logictree as lt
from benchmarks.harness import DATA, cpu_timed, print_table

LIMIT = 180
REASONS = 15
LOW, HIGH, ANY = "<=50K", ">50K", math.inf
MARRIED = {"marital-status": "Married-civ-spouse", "relationship": "Husband"}
SINGLE = {"marital-status": "Never-married", "relationship": "Own-child"}
NO_CAPITAL = {"capital-gain": (0, 0), "capital-loss": (0, 0)}
BOXES = [
    ({"age": (-ANY, 20)}, LOW),
    ({"age": (-ANY, 21), **SINGLE, **NO_CAPITAL}, LOW),
    ({"capital-gain": (8000, ANY)}, HIGH),
    ({"capital-gain": (10000, 20000), "age": (30, 60), "education": "Masters", **MARRIED}, HIGH),
    ({"education-num": (-ANY, 8), "hours-per-week": (-ANY, 30), **NO_CAPITAL}, LOW),
    ({"education-num": (15, ANY), "age": (40, 55), "hours-per-week": (45, 60), **MARRIED}, HIGH),
    ({"occupation": "Priv-house-serv", "capital-gain": (-ANY, 3000)}, LOW),
    ({"hours-per-week": (-ANY, 10), "age": (70, ANY), **NO_CAPITAL}, LOW),
]
TRUE_CLAIMS = 6
"""Most guesses fail, so these are made from rows' reasons, which hold by little and are hard."""
OTHER_CLAIMS = [
    {
        "claim": 'outcome = ">50K" implies age > 21 or `capital-gain` > 3000 '
        "or `capital-loss` > 1000"
    },
    {"claim": 'race = White and sex = Male and age > 30 iff outcome = ">50K"'},
    {"increasing": "education-num", "positive": HIGH},
    {"increasing": "capital-gain", "positive": HIGH},
    {"independent": "sex"},
    {"independent": "race"},
]


def claim_text(box, outcome):
    tests = []
    for name, allowed in box.items():
        if isinstance(allowed, str):
            tests.append(f'`{name}` = "{allowed}"')
        else:
            ends = zip((">=", "<="), allowed, strict=True)
            tests += [f"`{name}` {sign} {end}" for sign, end in ends if math.isfinite(end)]
    return f'{" and ".join(tests)} implies outcome = "{outcome}"'


def box_of(explanation):
    box = {}
    for name, test in explanation.reason.items():
        box[name] = explanation.row[name]
        if test.attribute.is_ordered:
            ends = {sign[0]: value for sign, value in test.bounds(test.spans[0])}
            box[name] = ends.get(">", -ANY), ends.get("<", ANY)
    return box, explanation.outcome


def verdict(model, options):
    try:
        return "holds" if lt.verify(model, **options, time_limit=LIMIT) else "fails"
    except lt.LimitError:
        return "none"


def veritas_verdict(pipeline, box, outcome):
    """Whether the score can reach the other class's side of zero within a box."""
    import veritas

    columns, trees = pipeline[0], veritas.get_addtree(pipeline[-1], silent=True)
    names, encoder = list(columns.get_feature_names_out()), columns.transformers_[0][1]
    intervals = []
    for name, allowed in box.items():
        if isinstance(allowed, str):
            allowed = (list(encoder.categories_[names.index(name)]).index(allowed),) * 2
        above = float(np.nextafter(np.float32(allowed[1]), np.float32(ANY)))  # Its ends are open.
        intervals.append((names.index(name), veritas.Interval(allowed[0], above)))
    config = veritas.Config(veritas.HeuristicType.MAX_OUTPUT)
    config.ignore_state_when_worse_than, config.stop_when_num_solutions_exceeds = 0.0, 1
    config.max_memory = 2**30
    signed = trees if outcome == LOW else trees.negate_leaf_values()

    def searched():
        search = config.get_search(signed, sorted(intervals, key=lambda pair: pair[0]))
        reason = search.step_for(LIMIT, 100)
        if search.num_solutions():
            return "fails"
        return "holds" if reason == veritas.StopReason.NO_MORE_OPEN else "none"

    return cpu_timed(searched)


def main():
    frame = pd.read_csv(DATA / "tables/adult.csv")
    answers = frame.pop("Salary")
    text = list(frame.select_dtypes(exclude="number"))
    frame[text] = frame[text].fillna("unknown").astype("category")
    encoder = make_column_transformer(
        (OrdinalEncoder(), text), remainder="passthrough", verbose_feature_names_out=False
    )
    sources = {
        "categories": lightgbm.LGBMClassifier(n_jobs=1, verbose=-1),
        "codes": make_pipeline(encoder, lightgbm.LGBMClassifier(n_jobs=1, verbose=-1)),
    }
    models, figures = {}, []
    for name, source in sources.items():
        source.fit(frame, answers)
        importing, model = cpu_timed(partial(lt.from_sklearn, source))
        assert (lt.predict(model, frame) == source.predict(frame)).all()
        ours = min(cpu_timed(partial(lt.predict, model, frame))[0] for _ in range(3))
        theirs = min(cpu_timed(partial(source.predict, frame))[0] for _ in range(3))
        rows = frame.sample(REASONS, random_state=0).to_dict("records")
        explained = [cpu_timed(partial(lt.explain, model, row)) for row in rows]
        reasons = [taken for taken, _ in explained]
        figures.append((name, importing, ours / theirs, statistics.median(reasons), max(reasons)))
        models[name] = model
    print_table(
        ("Model", "Import, s", "predict / LightGBM", "Median reason, s", "Slowest"), figures
    )
    boxes = BOXES + [box_of(found) for _, found in explained[:TRUE_CLAIMS]]
    claims = [({"claim": claim_text(*box)}, box) for box in boxes]
    claims += [(options, None) for options in OTHER_CLAIMS]
    seconds = {name: [] for name in models}

    def measured(options, box):
        cells = [options.get("claim") or str(options)]
        for name, model in models.items():
            taken, found = cpu_timed(partial(verdict, model, options))
            seconds[name].append(taken)
            cells += [found, taken]
        if box and find_spec("veritas"):
            return [*cells, *veritas_verdict(sources["codes"], *box)[::-1]]
        return [*cells, "", ""]

    header = "Claim", "Categories", "s", "Codes", "s", "Veritas on codes", "s"
    print_table(header, (measured(*claim) for claim in claims))
    summary = ((name, statistics.median(each), max(each)) for name, each in seconds.items())
    print_table(("Model", "Median claim, s", "Slowest"), summary)


if __name__ == "__main__":
    main()
