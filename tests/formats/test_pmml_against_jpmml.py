"""Imported PMML against JPMML-Evaluator, the format's reference scorer, which needs Java."""

import csv
import random
import signal

import numpy as np
import pytest

import logictree as lt
from logictree.model.condition import anything
from tests.support.paths import CASES, DATA, needs_data
from tests.support.pmml import OPERATORS, compound, simple

jpmml = pytest.importorskip("jpmml_evaluator")
pytestmark = [pytest.mark.service, pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")]

# For each field: its types, the values that predicates use, and further cells to try.
FIELDS = {
    "x": (["double", "float"], [0.1, 1, 2.5], [-1, 0, 0.1 + 1e-12, 0.5, 2.5000001, 2.6, 3]),
    "n": (["integer"], [1, 2], [-1, 0, 3]),
    "o": (["integer"], [3, 1, 2], [7]),
    "r": (["string"], ["low", "mid", "high"], ["top"]),
    "c": (["string"], ["a", "b\xa0c", "d e"], ["f", "b"]),
    "b": (["boolean"], ["true", "false"], []),
}


@pytest.fixture(scope="module")
def compared():
    """A function that checks a file on some rows, and counts those that both sides answer."""
    backend = jpmml.make_backend("jpype")
    # Java has taken over Ctrl-C, and would end this process in the later tests that send it.
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))

    def compare(path, rows):
        tree = lt.load(path)
        evaluator = jpmml.make_evaluator(str(path), backend=backend, lax=True)
        answered = 0
        for row in rows:
            try:
                theirs = evaluator.evaluate(row)
            except jpmml.JavaError:
                continue  # An invalid cell. Each side notices one only in a field that it reads.
            expected = theirs[tree.schema.target.name]
            if not all(row[name] in anything(tree.schema[name]) for name in tree.tested):
                with pytest.raises(lt.LogicTreeError):
                    lt.predict(tree, [row])
                continue
            assert lt.predict(tree, [row], unknown="skip").tolist() == [expected], row
            answered += 1
            if expected is not None and theirs.get(f"probability({expected})") is not None:
                chances = [theirs.get(f"probability({each})") or 0 for each in tree.schema.classes]
                assert lt.predict_proba(tree, [row])[0] == pytest.approx(chances), row
        return answered

    return compare


def random_field(rng, name):
    """The DataField, the MiningField and any casts of a field, and the name that is tested."""
    types, values, _ = FIELDS[name]
    optype = {"x": "continuous", "n": "continuous", "o": "ordinal", "r": "ordinal"}.get(name)
    domain, options = "", []
    if optype == "continuous":
        if rng.random() < 0.4:
            domain = '<Interval closure="closedOpen" leftMargin="0" rightMargin="3"/>'
        if rng.random() < 0.2:
            outliers = rng.choice(["asExtremeValues", "asMissingValues"])
            options.append(f'outliers="{outliers}" lowValue="1" highValue="2"')
    elif optype or (name == "c" and rng.random() < 0.5):
        domain = "".join(f'<Value value="{value}"/>' for value in values)
    treatment = rng.choice(["returnInvalid", "asMissing", "asValue", *["asIs"] * (name in "xnc")])
    options.append(f'invalidValueTreatment="{treatment}"')
    options += [f'invalidValueReplacement="{values[1]}"'] * (treatment == "asValue")
    options += [f'missingValueReplacement="{values[0]}"'] * (rng.random() < 0.2)
    typed = f'optype="{optype or "categorical"}" dataType="{rng.choice(types)}"'
    data = f'<DataField name="{name}" {typed}>{domain}</DataField>'
    casts, tested = "", name
    for cast in rng.sample(["float", "double"], rng.randint(0, 2)) if name in "xn" else []:
        filler = 'mapMissingTo="2"' * (rng.random() < 0.2)
        casts += f'<DerivedField name="{cast}({tested})" optype="continuous" dataType="{cast}">'
        casts += f'<FieldRef field="{tested}" {filler}/></DerivedField>'
        tested = f"{cast}({tested})"
    return data, f'<MiningField name="{name}" {" ".join(options)}/>', casts, tested


def random_predicate(rng, tested, depth=1):
    if depth and rng.random() < 0.3:
        operands = [random_predicate(rng, tested, depth - 1) for _ in range(rng.randint(2, 3))]
        return compound(rng.choice(["and", "or", "xor", "surrogate"]), *operands)
    name, roll = rng.choice(list(tested)), rng.random()
    field, values = tested[name], FIELDS[name][1]
    if roll < 0.15:
        return rng.choice(["<True/>", simple(field, "isMissing"), simple(field, "isNotMissing")])
    if roll < 0.35 and name in "corn":
        items = " ".join(f'"{v}"' if " " in str(v) else str(v) for v in rng.sample(values, 2))
        operator = rng.choice(["isIn", "isNotIn"])
        opening = f'<SimpleSetPredicate field="{field}" booleanOperator="{operator}">'
        return f'{opening}<Array type="string">{items}</Array></SimpleSetPredicate>'
    operator = rng.choice(list(OPERATORS)[: 2 if name in "cb" else 6])
    return simple(field, operator, rng.choice(values))


def random_node(rng, tested, is_regression, predicate="<True/>", label="0", depth=2):
    count = rng.choice([1, 2, 2, 3]) if depth and (label == "0" or rng.random() < 0.7) else 0
    children = "".join(
        random_node(rng, tested, is_regression, random_predicate(rng, tested), label + k, depth - 1)
        for k in "012"[:count]
    )
    shares, score = "", f'score="{rng.choice([-1.5, 2.5, 9] if is_regression else "pqr")}"'
    if not is_regression and rng.random() < 0.8:
        is_stated = rng.random() < 0.4
        chances = rng.sample([0.5, 0.375, 0.125], 3)
        for value, rows, chance in zip("qpr", rng.sample(range(9), 3), chances, strict=True):
            stated = f'probability="{chance}"' * is_stated
            shares += f'<ScoreDistribution value="{value}" recordCount="{rows}" {stated}/>'
        score *= rng.random() < 0.7
    default = f'defaultChild="{label}{rng.randrange(count)}"' if count else ""
    return f'<Node id="{label}" {score} {default}>{predicate}{shares}{children}</Node>'


def random_document(rng, names):
    data, mining, casts, tested = zip(*(random_field(rng, name) for name in names), strict=True)
    is_regression, target = rng.random() < 0.25, ""
    if is_regression:
        steps = rng.choice(["", 'max="5" rescaleFactor="3"', 'castInteger="round"'])
        target = f'<Target field="y" {steps}><TargetValue defaultValue="6.5"/></Target>'
    elif rng.random() < 0.3:
        priors = zip("pqr", rng.sample([0.5, 0.375, 0.125], 3), strict=True)
        values = "".join(f'<TargetValue value="{v}" priorProbability="{p}"/>' for v, p in priors)
        target = f'<Target field="y">{values}</Target>'
    outputs = "".join(
        f'<OutputField name="probability({each})" feature="probability" value="{each}" '
        'optype="continuous" dataType="double"/>'
        for each in "pqr"
    )
    root = random_node(rng, dict(zip(names, tested, strict=True)), is_regression)
    function, optype, kind = (
        ("regression", "continuous", "double")
        if is_regression
        else ("classification", "categorical", "string")
    )
    on_missing = rng.choice(["none", "lastPrediction", "nullPrediction", "defaultChild"])
    on_no_child = rng.choice(["returnNullPrediction", "returnLastPrediction"])
    return f"""<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4"><Header/>
<DataDictionary>{"".join(data)}<DataField name="y" optype="{optype}" dataType="{kind}"/>
</DataDictionary><TreeModel functionName="{function}" missingValueStrategy="{on_missing}"
noTrueChildStrategy="{on_no_child}">
<MiningSchema>{"".join(mining)}<MiningField name="y" usageType="target"/></MiningSchema>
{f"<Output>{outputs}</Output>" * (not is_regression)}
{f"<Targets>{target}</Targets>" * bool(target)}
<LocalTransformations>{"".join(casts)}</LocalTransformations>{root}</TreeModel></PMML>"""


def test_random_documents(compared, tmp_path):
    answered = 0
    for seed in range(100):
        rng = random.Random(seed)
        names, path = rng.sample(list(FIELDS), 3), tmp_path / f"{seed}.pmml"
        path.write_text(random_document(rng, names), encoding="utf-8")
        cells = {name: [*FIELDS[name][1], *FIELDS[name][2], None] for name in FIELDS}
        cells["b"] = [True, False, None]
        rows = [{name: rng.choice(cells[name]) for name in names} for _ in range(25)]
        answered += compared(path, rows)
    assert answered > 1250


def test_the_awkward_cases(compared):
    rows = [{"c": c, "x": x} for c in ("a", "b", None) for x in (1, 9, None)]
    assert compared(CASES / "33_narrowed.pmml", rows) == 9
    assert compared(CASES / "34_cast.pmml", [{"mass": m} for m in (2.5, 2.5000001, 2.6)]) == 3


@needs_data
@pytest.mark.parametrize("name", ["rpart-audit", "rpart-auto", "knime-audit", "rapidminer-iris"])
def test_what_rpart_knime_and_rapidminer_write(name, compared):
    path, rng = DATA / f"pmml/{name}.pmml", random.Random(0)
    schema = lt.load(path).schema
    with open(DATA / f"pmml/{name}.input.csv", newline="") as stream:
        given = list(csv.DictReader(stream))

    def cell(attribute):
        text = rng.choice(given)[attribute.name]
        if text in ("", "NA") or rng.random() < 0.1:
            return None
        is_text = attribute.values and isinstance(attribute.values[0], str)
        return (
            text
            if is_text
            else attribute.value_at(float(text))
            if attribute.is_ordered
            else int(text)
        )

    rows = [{each.name: cell(each) for each in schema.attributes} for _ in range(200)]
    assert compared(path, rows) > 100


@pytest.mark.parametrize("is_regression", [False, True])
@pytest.mark.parametrize("blanks", [False, True])
def test_what_sklearn2pmml_writes(is_regression, blanks, compared, tmp_path, capsys):
    sklearn2pmml = pytest.importorskip("sklearn2pmml")
    import pandas as pd
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": rng.normal(size=200), "n": rng.integers(9, size=200), "c": rng.choice([*"abc"], 200)}
    )
    y = (frame.x + frame.n / 4 + (frame.c == "b")).rename("y")
    frame.loc[:20, "x"] = np.nan if blanks else 0.1
    encoder = make_column_transformer((OneHotEncoder(), ["c"]), remainder="passthrough")
    learner = (DecisionTreeRegressor if is_regression else DecisionTreeClassifier)(max_depth=4)
    pipeline = make_pipeline(encoder, learner).fit(
        frame, y if is_regression else y.round().astype(int)
    )
    try:
        sklearn2pmml.sklearn2pmml(pipeline, str(tmp_path / "model.pmml"))
    except RuntimeError:
        if "is not supported" in capsys.readouterr().out:
            pytest.skip("sklearn2pmml does not support this version of scikit-learn")
        raise
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    # Its files give a blank no prediction.
    assert compared(tmp_path / "model.pmml", rows) == frame.x.count()
