"""Imported trees against their sources."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MinMaxScaler,
    Normalizer,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

import logictree as lt
from tests.support.paths import case, needs_data, table

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")


def imported(estimator, names=None):
    """The import, once it has passed the checks that any tree from outside must."""
    return lt.Tree.from_networkx(lt.from_sklearn(estimator, names).copy())


def boundary_probes(source, X):
    """For each node, a row that reaches it, at every value where the node might be misread."""
    paths, probes = source.decision_path(X).tocsc(), []
    for node in np.flatnonzero(source.tree_.feature >= 0):
        threshold = min(source.tree_.threshold[node], 1e38)
        single = np.float32(threshold)
        singles = [float(np.nextafter(single, np.float32(to))) for to in (-np.inf, single, np.inf)]
        marks = [threshold, *singles, *np.convolve(singles, [0.5, 0.5], "valid")]
        cells = [math.nextafter(at, to) for at in marks for to in (-math.inf, at, math.inf)]
        rows = np.tile(X[paths.indices[paths.indptr[node]]], (len(cells) + 1, 1))
        rows[:, source.tree_.feature[node]] = [*cells, math.nan]
        probes.append(rows)
    return np.concatenate(probes)


@pytest.mark.parametrize("blanks", [0, 0.2])
@pytest.mark.parametrize(
    "kind", [DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier]
)
def test_every_boundary_probe(kind, blanks):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4)) * [1, 1e-4, 1e9, 3]
    X[:, 3] = X[:, 3].round()
    X[rng.random(X.shape) < blanks] = np.nan
    source = kind(random_state=0).fit(X, rng.integers(3, size=200))
    probes = boundary_probes(source, X)
    assert lt.predict(imported(source), probes).tolist() == source.predict(probes).tolist()


@pytest.mark.parametrize(
    "steps",
    [
        [StandardScaler()],
        [StandardScaler(with_mean=False), MinMaxScaler((-3, 0.7))],
        [MinMaxScaler(clip=True), SimpleImputer()],
        [SimpleImputer(strategy="median"), StandardScaler(with_std=False), StandardScaler()],
    ],
    ids=str,
)
@pytest.mark.slow
def test_scalers_are_undone_to_the_last_double(steps):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 4)) * [1, 1e-4, 1e9, 3] + [0, 1e5, -7, 0.1]
    X[rng.random(X.shape) < 0.1] = np.nan
    source = make_pipeline(*steps, DecisionTreeRegressor(random_state=0)).fit(X, rng.random(150))
    tree, probes = imported(source), [X, X * 50]
    paths = source[-1].decision_path(source[:-1].transform(X)).tocsc()
    assert len(tree) == paths.shape[1]
    for node, _, test in tree.edges(data="condition"):
        for cut in filter(math.isfinite, test.cuts):
            rows = np.tile(X[paths.indices[paths.indptr[node]]], (3, 1))
            rows[:, int(test.attribute.name[1:])] = [cut, math.nextafter(cut, math.inf), math.nan]
            probes.append(rows)
    probes = np.concatenate(probes)
    assert lt.predict(tree, probes).tolist() == source.predict(probes).tolist()


@pytest.mark.parametrize("sparse_threshold", [0, 1])
def test_a_scaler_after_an_encoder(sparse_threshold):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"hue": rng.choice([*"abcdef"], 150), "mass": rng.normal(size=150) * 7})
    encoding = make_column_transformer(
        (OneHotEncoder(), ["hue"]), remainder="passthrough", sparse_threshold=sparse_threshold
    )
    source = make_pipeline(encoding, StandardScaler(with_mean=False), DecisionTreeRegressor())
    tree = imported(source.fit(frame, rng.random(150)))
    tests = [test for *_, test in tree.edges(data="condition") if test.attribute.name == "mass"]
    cuts = {cut for test in tests for cut in test.cuts if math.isfinite(cut)}
    masses = [math.nextafter(cut, to) for cut in cuts for to in (cut, math.inf)]
    probes = pd.DataFrame([(hue, mass) for hue in "abcdef" for mass in masses], columns=[*frame])
    assert lt.predict(tree, probes).tolist() == source.predict(probes).tolist()


def test_class_order_counts_and_single_precision_survive():
    frame = pd.read_csv(case(7))
    tree = imported(DecisionTreeClassifier().fit(frame[["width"]], frame["bin"]))
    assert (len(tree.leaves), tree.schema.classes) == (3, (2, 9, 10))
    assert tree.nodes[0]["counts"] == (2, 3, 3)
    widths = [None, 2.5, 2.5000001, 2.500001, 5.75, 5.7500001, 5.750001]
    assert lt.predict(tree, {"width": widths}).tolist() == [10, 10, 10, 9, 9, 9, 2]


def test_a_split_on_missing_has_no_threshold():
    frame = pd.read_csv(case(9))
    tree = imported(DecisionTreeClassifier().fit(frame[["voltage"]], frame["lamp"]))
    assert [str(test) for *_, test in tree.edges(data="condition")] == [
        "voltage is not missing",
        "voltage is missing",
    ]


def test_weights_and_ties_are_those_of_the_source():
    X, y = np.array([[0.0], [0], [1], [1], [1]]), ["a", "b", "a", "b", "b"]
    source = DecisionTreeClassifier().fit(X, y, sample_weight=[1, 1, 0.5, 0.1, 0.2])
    tree = imported(source, ["x0"])
    assert lt.predict(tree, X).tolist() == ["a"] * 5
    assert lt.predict_proba(tree, X) == pytest.approx(source.predict_proba(X))


def mixed_frame(rows, seed, unseen=False):
    rng = np.random.default_rng(seed)
    hues = [
        "red",
        "green",
        "blue",
        np.nan,
        *["red", "green", "blue"] * 5,
        "rare",
        *["new"] * unseen,
    ]
    return pd.DataFrame(
        {
            "mass": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "hue": rng.choice(np.array(hues, dtype=object), rows),
            "id": range(rows),
            "code": rng.choice([2, 9, 10, *[11] * unseen], rows),
            "flag": rng.random(rows) < 0.5,
        }
    )


@pytest.mark.parametrize(
    ("encoder", "takes_unseen"),
    [
        (OneHotEncoder(), False),
        (OneHotEncoder(drop="first", handle_unknown="ignore"), True),
        (
            OneHotEncoder(drop="if_binary", min_frequency=30, handle_unknown="infrequent_if_exist"),
            True,
        ),
        (OneHotEncoder(sparse_output=False).set_output(transform="pandas"), False),
        (OrdinalEncoder(), False),
        (OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), True),
        (OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan), True),
        (OrdinalEncoder(encoded_missing_value=-5, max_categories=3), False),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder()), False),
        (
            make_pipeline(
                SimpleImputer(strategy="constant", fill_value=None),
                OneHotEncoder(handle_unknown="ignore"),
            ),
            True,
        ),
    ],
)
def test_a_pipeline_comes_back_with_its_categories(encoder, takes_unseen):
    columns = make_column_transformer(
        (encoder, ["hue", "code", "flag"]),
        ("drop", make_column_selector("id")),
        remainder="passthrough",
        sparse_threshold=0,
    )
    source = make_pipeline(columns, DecisionTreeClassifier(random_state=0))
    source.fit(mixed_frame(300, 0), np.random.default_rng(1).integers(3, size=300))
    tree, probes = imported(source), mixed_frame(1000, 2, takes_unseen)
    assert list(tree.schema) == ["mass", "hue", "code", "flag"]
    assert tree.schema["code"].values == (2, 9, 10)
    assert tree.schema["hue"].open == takes_unseen
    assert lt.predict(tree, probes).tolist() == source.predict(probes).tolist()


def test_an_encoder_alone_with_its_own_order_and_names():
    X = np.array([["low"], ["mid"], ["high"]])
    encoder = OrdinalEncoder(categories=[["low", "mid", "high"]])
    source = make_pipeline(encoder, DecisionTreeRegressor()).fit(X, [1, 1, 5])
    tree = imported(source, ["level"])
    assert lt.predict(tree, {"level": ["low", "mid", "high"]}).tolist() == [1, 1, 5]


def test_an_imputed_number_goes_where_its_fill_goes():
    X = np.array([[1, np.nan], [2, np.nan], [9, np.nan], [10, np.nan], [11, np.nan]])
    source = make_pipeline(SimpleImputer(keep_empty_features=True), DecisionTreeClassifier())
    search = GridSearchCV(source, {}, cv=2).fit(X, [True, True, False, False, False])
    assert lt.predict(imported(search), {"x0": [None, 1]}).tolist() == [False, True]


@needs_data
def test_a_real_table_through_a_pipeline():
    frame = pd.read_csv(table("titanic"))
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    texts = make_column_selector(dtype_exclude="number")
    columns = make_column_transformer(
        (OneHotEncoder(), texts), remainder="passthrough", sparse_threshold=0
    )
    source = make_pipeline(columns, DecisionTreeClassifier(random_state=0)).fit(X, y)
    assert lt.predict(imported(source), table("titanic")).tolist() == source.predict(X).tolist()


def fitted(*steps, y=(0, 1)):
    return make_pipeline(*steps).fit([[0.5], [1.5]], y)


@pytest.mark.parametrize(
    ("estimator", "names", "message"),
    [
        ("tree.pkl", None, "not str"),
        (DecisionTreeClassifier(), None, "not fitted"),
        (make_pipeline(OneHotEncoder(), DecisionTreeClassifier()), None, "not fitted"),
        (fitted(RandomForestClassifier(1, random_state=0))[-1].estimators_[0], None, "tree=0"),
        (fitted(Normalizer(), DecisionTreeClassifier()), None, "Normalizer"),
        (fitted(OneHotEncoder(), DecisionTreeClassifier()), None, "category 0.5"),
        (fitted(DecisionTreeRegressor(), y=[[0, 1], [1, 0]]), None, "2 targets"),
        (fitted(DecisionTreeClassifier()), ["a", "b"], "feature_names"),
        (fitted(DecisionTreeClassifier()), 5, "feature_names"),
    ],
)
def test_what_cannot_be_imported_is_refused_by_name(estimator, names, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.from_sklearn(estimator, names)
