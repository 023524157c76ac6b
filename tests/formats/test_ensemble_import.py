"""Forests and boosters against their sources: in predict, in a saved file, in SQL and in Python."""

import json
import pickle
import random
import re
import subprocess
import sys
from xml.etree import ElementTree

import duckdb
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import logictree as lt
from logictree.model.condition import RangeCondition
from tests.support import executed
from tests.support.ensembles import LINKS, ROWS, random_ensemble
from tests.support.postgres import postgres  # noqa: F401
from tests.support.spark import spark  # noqa: F401

RNG = np.random.default_rng(0)
SIZE = 200
FRAME = pd.DataFrame(
    {
        "debt": np.where(RNG.random(SIZE) < 0.1, np.nan, RNG.normal(size=SIZE)),
        "years": RNG.integers(-2, 4, SIZE).astype(float),
        "job": pd.Categorical(RNG.choice(["Salaried", "own", "none", "retired", None], SIZE)),
    }
)
SCORE = FRAME.debt.fillna(1) + (FRAME.years == 0) + (FRAME.job == "own") + RNG.normal(0, 0.5, SIZE)
TWO, THREE = (SCORE > 0.5).astype(int), np.digitize(SCORE, [0, 1])
NAMES, AMOUNT = np.array(["b10", "b9", "Top"])[THREE], np.exp(SCORE / 2)
NUMBERS, FILLED = FRAME[["debt", "years"]], FRAME[["debt", "years"]].fillna(0)


def light(kind=lightgbm.LGBMClassifier, **options):
    small = {"n_estimators": 3, "num_leaves": 6, "min_child_samples": 5, "min_data_per_group": 5}
    return kind(**small | options, n_jobs=1, verbose=-1)


def extreme(kind=xgboost.XGBClassifier, **options):
    return kind(**{"n_estimators": 3, "max_depth": 3} | options, n_jobs=1, enable_categorical=True)


def encoded(estimator, encoder=None, **options):
    encoder = encoder or OneHotEncoder(handle_unknown="ignore")
    scaled = make_pipeline(SimpleImputer(), StandardScaler())
    parts = (encoder, ["job"]), (scaled, ["debt"]), ("passthrough", ["years"])
    return make_pipeline(make_column_transformer(*parts, **options), estimator)


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


SMALL = {"n_estimators": 4, "max_depth": 3, "random_state": 0}
ORDINAL = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
SOURCES = [
    (ensemble.RandomForestClassifier(**SMALL), NUMBERS, NAMES),
    slow(
        encoded(ensemble.GradientBoostingClassifier(**SMALL)), FRAME.assign(years=FILLED.years), TWO
    ),
    slow(ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=3), FRAME, AMOUNT),
    (light(zero_as_missing=True), FRAME, TWO),
    slow(extreme(), FRAME, THREE),
    slow(ensemble.RandomForestClassifier(6, min_samples_leaf=2, random_state=0), NUMBERS, TWO > 0),
    slow(ensemble.RandomForestClassifier(4, random_state=0), NUMBERS, RNG.integers(0, 3, SIZE)),
    slow(ensemble.ExtraTreesRegressor(**SMALL), NUMBERS, SCORE),
    slow(ensemble.GradientBoostingClassifier(loss="exponential", **SMALL), FILLED, TWO),
    slow(ensemble.GradientBoostingClassifier(init="zero", **SMALL), FILLED, NAMES),
    slow(ensemble.GradientBoostingRegressor(loss="huber", n_iter_no_change=1), FILLED, SCORE),
    slow(ensemble.HistGradientBoostingClassifier(max_iter=4), FRAME, NAMES),
    slow(
        encoded(
            ensemble.HistGradientBoostingClassifier(categorical_features=[0], max_iter=4), ORDINAL
        ),
        FRAME,
        TWO,
    ),
    slow(light(), FRAME, NAMES),
    slow(light(sigmoid=2.5, use_missing=False), FRAME, TWO),
    slow(light(boosting_type="rf", subsample=0.5, subsample_freq=1), FRAME, THREE),
    slow(light(boosting_type="dart", n_estimators=9), FRAME, TWO),
    slow(light(n_estimators=900, num_leaves=2), NUMBERS, TWO),
    slow(light(min_child_samples=500), FRAME, TWO),
    slow(light(), FRAME.assign(job=FRAME.job.cat.as_ordered()), TWO),
    slow(encoded(light(), sparse_threshold=1), FRAME, TWO),
    *(
        slow(light(lightgbm.LGBMRegressor, objective=name), FRAME, AMOUNT)
        for name in ["l1", "tweedie"]
    ),
    slow(light(lightgbm.LGBMRegressor, objective="cross_entropy"), FRAME, TWO),
    slow(extreme(base_score=0.2), FRAME, TWO),
    slow(extreme(missing=0.0), FILLED, TWO),
    slow(extreme(booster="dart", rate_drop=0.5, n_estimators=6), FRAME, TWO),
    slow(extreme(max_cat_to_onehot=1, tree_method="approx"), FRAME, TWO),
    slow(xgboost.XGBClassifier(tree_method="exact", gamma=3, n_jobs=1, **SMALL), NUMBERS, TWO),
    slow(xgboost.XGBRFClassifier(**SMALL, n_jobs=1), NUMBERS, THREE),
    slow(encoded(extreme(), sparse_threshold=1), FRAME, TWO),
    *(
        slow(extreme(xgboost.XGBRegressor, objective=name), FRAME, AMOUNT / AMOUNT.max())
        for name in ["reg:squarederror", "reg:absoluteerror", "reg:logistic", "count:poisson"]
    ),
]


def probes(model, frame):
    """The training rows, then rows with blanks, strangers, and the doubles around each cut."""
    cells = [(name, np.nan) for name in model.tested if model.schema[name].nullable]
    for test in model.tests:
        for cut in test.cuts if isinstance(test, RangeCondition) else ():
            around = np.nextafter(cut, -np.inf), cut, np.nextafter(cut, np.inf), 0.0
            cells += [(test.attribute.name, point) for point in around]
    if "job" in model.tested and model.schema["job"].open:
        cells += [("job", "salaried"), ("job", "OWN"), ("job", "own "), ("job", "unseen")]
    rows, draw = frame.to_dict("records"), random.Random(0)
    rows += [
        row | {name: cell} for name, cell in dict.fromkeys(cells) for row in draw.sample(rows, 4)
    ]
    table = pd.DataFrame(rows)
    if "job" in table:
        table["job"] = table.job.astype(pd.CategoricalDtype(ordered=frame.job.cat.ordered))
    return table


def assert_as_expected(model, found, expected):
    if model.schema.is_regression:
        np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-6)
    else:
        assert list(found) == list(expected)


@pytest.mark.parametrize(("source", "frame", "answers"), SOURCES)
def test_every_form_gives_the_answers_of_the_source(source, frame, answers, tmp_path, monkeypatch):
    monkeypatch.setattr("logictree.model.ensemble.MAX_RULES", 0)  # As for a model of real size.
    lt.save(lt.from_sklearn(source.fit(frame, answers)), tmp_path / "model.json")
    model = lt.load(tmp_path / "model.json")
    table = probes(model, frame)
    expected, types = source.predict(table), executed.column_types(model.schema)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    runners = [executed.in_sqlite, executed.in_duckdb(duckdb.connect(config={"threads": 1}))]
    assert_as_expected(model, lt.predict(model, table), expected)
    for run in (*runners, executed.in_python):
        assert_as_expected(model, run(model, types, rows), expected)
    if is_classifier(source):
        order = [source.classes_.tolist().index(each) for each in model.schema.classes]
        shares, module = source.predict_proba(table)[:, order], {}
        exec(lt.to_python(model), module)
        np.testing.assert_allclose(lt.predict_proba(model, table), shares, atol=1e-6)
        np.testing.assert_allclose([*map(module["predict_proba"], rows)], shares, atol=1e-6)
        first = str(model.schema.classes[0])
        np.testing.assert_allclose(
            runners[1](model, types, rows, proba=first), shares[:, 0], atol=1e-6
        )
        if model.schema.target.kind != "boolean":
            found = runners[0](model, types, rows, proba=first)
            np.testing.assert_allclose(found, shares[:, 0], atol=1e-6)


@pytest.mark.parametrize("kind", [each if each == "binary" else slow(each) for each in LINKS])
def test_ties_and_rounding_fall_alike_in_every_form(kind):
    for seed in range(2):
        model = random_ensemble(random.Random(seed), kind)
        expected, types = lt.predict(model, ROWS).tolist(), executed.column_types(model.schema)
        assert lt.predict(lt.to_tree(model), ROWS).tolist() == expected
        for run in (executed.in_sqlite, executed.in_python):
            assert_as_expected(model, run(model, types, ROWS), expected)


@pytest.mark.service
@pytest.mark.parametrize("engine", ["postgres", "spark"])
def test_servers_agree_with_predict(engine, request):
    run = getattr(executed, f"in_{engine}")(request.getfixturevalue(engine))
    for kind in LINKS:
        model = random_ensemble(random.Random(1), kind)
        types = executed.column_types(model.schema)
        assert_as_expected(model, run(model, types, ROWS), lt.predict(model, ROWS))
        if model.schema.classes:
            found = run(model, types, ROWS, proba=model.schema.classes[0])
            np.testing.assert_allclose(found, lt.predict_proba(model, ROWS)[:, 0], atol=1e-12)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Boosters that stopped early, and the files that they saved."""
    folder, held_out = tmp_path_factory.mktemp("boosters"), [(FRAME[150:], TWO[150:])]
    options = {"n_estimators": 30, "learning_rate": 1.0, "early_stopping_rounds": 2}
    first = extreme(**options).fit(FRAME[:150], TWO[:150], eval_set=held_out, verbose=False)
    second = lightgbm.train(
        {
            "objective": "binary",
            "num_leaves": 4,
            "verbose": -1,
            "num_threads": 1,
            "learning_rate": 1,
        },
        lightgbm.Dataset(FRAME[:150], TWO[:150]),
        valid_sets=[lightgbm.Dataset(*held_out[0])],
        callbacks=[lightgbm.early_stopping(2, verbose=False)],
        keep_training_booster=True,
    )
    first.save_model(folder / "estimator.json")
    first.get_booster().save_model(folder / "booster.json")
    first.save_model(folder / "binary.ubj")
    second.save_model(folder / "light.txt")
    return folder, first, second


def test_early_stopping_is_as_each_source_predicts(files):
    folder, estimator, light_booster = files
    booster = estimator.get_booster()
    assert estimator.best_iteration + 1 < booster.num_boosted_rounds()
    for source, name, expected in [
        (estimator, "estimator.json", estimator.predict_proba(FRAME)[:, 1]),
        (booster, "booster.json", booster.predict(xgboost.DMatrix(FRAME, enable_categorical=True))),
        (light_booster, "light.txt", light_booster.predict(FRAME)),
    ]:
        for model in (lt.from_sklearn(source), lt.load(folder / name)):
            np.testing.assert_allclose(lt.predict_proba(model, FRAME)[:, 1], expected, atol=1e-6)


@pytest.mark.slow
def test_files_are_read_without_their_libraries(files):
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['xgboost', 'lightgbm', 'sklearn']))\n"
        "import logictree as lt; print(*map(lt.load, sys.argv[1:]))"
    )
    paths = [files[0] / name for name in ("estimator.json", "light.txt")]
    done = subprocess.run([sys.executable, "-c", program, *paths], capture_output=True, text=True)
    assert done.stdout.count("<Ensemble") == 2, done.stderr


def test_one_tree_has_the_names_of_the_whole(files):
    forest = ensemble.RandomForestClassifier(**SMALL).fit(NUMBERS, TWO + 1)
    tree = lt.from_sklearn(forest, tree=2)
    own = forest.estimators_[2].predict(NUMBERS.to_numpy()).astype(int)
    assert lt.predict(tree, NUMBERS).tolist() == forest.classes_[own].tolist()
    assert lt.equivalent(tree, lt.from_sklearn(forest).tree(2))
    with pytest.raises(lt.LogicTreeError, match="Pass the forest itself"):
        lt.from_sklearn(forest.estimators_[2])
    with pytest.raises(lt.LogicTreeError, match="from 0 to 3"):
        lt.from_sklearn(forest, tree=4)
    points = files[2].predict(FRAME, raw_score=True, start_iteration=1, num_iteration=1)
    assert lt.predict(lt.load(files[0] / "light.txt", tree=1), FRAME).tolist() == points.tolist()


@pytest.mark.parametrize(
    ("source", "label"),
    [(ensemble.RandomForestRegressor(1), "≤ 22.5"), (light(), "≤ 22.5"), (extreme(), "< 22.7")],
)
def test_pictures_show_the_threshold_of_the_source(source, label):
    source.fit(pd.DataFrame({"months": [22.3, 22.7] * 20}), [0, 1] * 20)
    drawn = ElementTree.fromstring(lt.to_svg(lt.from_sklearn(source, tree=0)))
    assert any(re.fullmatch(f"{label}( or missing)?", text.strip()) for text in drawn.itertext())


@pytest.mark.parametrize("source", [DecisionTreeClassifier(random_state=0), light(), extreme()])
def test_dummy_columns_are_booleans(source):
    dummies = pd.get_dummies(FRAME.assign(owner=FRAME.years > 1, years=FRAME.years % 2))
    model = lt.from_sklearn(source.fit(dummies, TWO))
    assert model.schema["job_own"].kind == "boolean"
    assert model.schema["years"].kind == "number"
    for table in (dummies, dummies.astype(float)):
        assert lt.predict(model, table).tolist() == source.predict(dummies).tolist()
    assert lt.from_sklearn(source, dummies).schema["owner"].kind == "boolean"
    assert lt.from_sklearn(source, dummies.astype(float)).schema["job_own"].kind == "number"


@pytest.mark.parametrize("source", [DecisionTreeClassifier(), light(), extreme()])
def test_columns_of_minus_one_and_one_are_not_dummies(source):
    votes = pd.DataFrame({"vote_tax": 2 * TWO - 1, "vote_arms": np.where(THREE, 1, -1)})
    source.fit(votes, TWO)
    assert lt.predict(source, votes).tolist() == source.predict(votes).tolist()


def test_counts_that_look_like_dummies_keep_their_answers():
    rows = [{"visits_web": web, "visits_shop": shop} for web in (0, 1, 12) for shop in (0, 1, 2)]
    frame = pd.DataFrame(rows)
    expected = (frame > 0).all(axis=1).astype(int).tolist()
    source = DecisionTreeClassifier().fit(frame, expected)
    model = lt.from_sklearn(source)
    assert lt.predict(model, frame).tolist() == expected
    types = executed.column_types(lt.from_sklearn(source, frame).schema)
    for run in (executed.in_sqlite, executed.in_duckdb(duckdb.connect()), executed.in_python):
        assert list(run(model, types, rows)) == expected


def test_a_lone_tree_is_not_taken_for_a_forests():
    cells, answers = FILLED.to_numpy(), TWO.to_numpy(dtype=float)
    dated = DecisionTreeClassifier(max_depth=2, random_state=20240101).fit(cells, answers)
    boosted = ensemble.AdaBoostClassifier(n_estimators=2, random_state=0).fit(cells, TWO)
    plain = ensemble.RandomForestClassifier(bootstrap=False, max_features=None, **SMALL)
    # This forest's tree is in every way a lone one, and answers as its own predict does.
    for source in (dated, plain.fit(cells, TWO).estimators_[0], boosted.estimators_[1]):
        assert lt.predict(source, cells).tolist() == source.predict(cells).tolist()
    for forest in (
        ensemble.ExtraTreesClassifier(**SMALL),
        ensemble.BaggingClassifier(random_state=0),
    ):
        with pytest.raises(lt.LogicTreeError, match="Pass the forest itself"):
            lt.from_sklearn(forest.fit(cells, TWO + 1).estimators_[0])


def test_the_training_dataframe_gives_lightgbm_its_names_and_categories():
    grade = pd.Categorical.from_codes(THREE, ["low", "mid", "high"], ordered=True)
    frame = FRAME.assign(**{"is owner": FRAME.years > 1, "risk grade": grade})
    source = light().fit(frame, TWO)
    with pytest.raises(lt.LogicTreeError, match="pass the training dataframe"):
        lt.from_sklearn(source)
    model = lt.from_sklearn(source, frame)
    assert list(model.schema) == list(frame.columns)
    assert lt.predict(model, frame).tolist() == source.predict(frame).tolist()
    with pytest.raises(lt.LogicTreeError, match="another order"):
        lt.from_sklearn(light().fit(NUMBERS, TWO), NUMBERS[["years", "debt"]])


def test_diff_pairs_lightgbms_underscores_with_spaces():
    frame = pd.DataFrame({"loan size": [10, 20] * 20})
    source = light(n_estimators=1, learning_rate=1).fit(frame, [0, 1] * 20)
    imitation = lt.learn(frame, imitate=source)
    assert list(imitation.schema) == ["loan size"]
    rules = "attribute `loan size`: number or missing\nif `loan size` > {} then 1 else 0"
    assert lt.equivalent(lt.parse_rules(rules.format(15.000000000000002)), source)
    assert lt.equivalent(source, lt.from_sklearn(source, frame))
    for other in (imitation, lt.parse_rules(rules.format(17))):
        assert list(lt.diff(source, other).regions[0].example) == ["loan size"]


@pytest.mark.parametrize("scaler", [StandardScaler(), MinMaxScaler()])
def test_a_table_of_singles_is_scaled_in_single_precision(scaler):
    frame = NUMBERS.astype({"debt": "float32", "years": "int8"})
    source = make_pipeline(scaler, extreme(max_depth=6)).fit(frame, TWO)  # It cuts at cells.
    shares = lt.predict_proba(lt.from_sklearn(source, frame), frame)
    np.testing.assert_allclose(shares, source.predict_proba(frame), atol=1e-6)


@pytest.mark.parametrize("as_given", [pd.DataFrame.copy, pd.DataFrame.to_numpy])
def test_singles_are_refused_where_the_scaler_was_undone_in_doubles(as_given, tmp_path):
    singles, doubles = (as_given(FILLED.astype("float32").astype(each)) for each in ("f4", "f8"))
    source = make_pipeline(StandardScaler(), extreme(max_depth=6)).fit(singles, TWO)
    lt.save(lt.from_sklearn(source), tmp_path / "model.json")
    for model in (source, lt.load(tmp_path / "model.json")):
        with pytest.raises(lt.LogicTreeError, match=r"float32.*from_sklearn\(pipeline, X\)"):
            lt.predict(model, singles)
    assert np.abs(source.predict_proba(singles) - source.predict_proba(doubles)).max() > 1e-3
    for model, table in ((source, doubles), (lt.from_sklearn(source, singles), singles)):
        shares = lt.predict_proba(model, table)
        np.testing.assert_allclose(shares, source.predict_proba(table), atol=1e-6)


def test_a_pipeline_may_end_in_a_search():
    search = GridSearchCV(DecisionTreeClassifier(max_depth=2), {}, cv=2)
    source = make_pipeline(SimpleImputer(), search).fit(NUMBERS, TWO)
    assert lt.predict(source, NUMBERS).tolist() == source.predict(NUMBERS).tolist()


@pytest.mark.parametrize(
    ("thing", "message"),
    [
        (LinearRegression().fit(FILLED, SCORE), "not LinearRegression"),
        (light(), "not fitted yet"),
        (DecisionTreeClassifier, "DecisionTreeClassifier is a class"),
        (GridSearchCV(light(), {}), "no best estimator yet"),
    ],
)
def test_what_predicts_but_is_no_tree_model_is_refused(thing, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.to_sql(thing)


def test_booleans_are_read_wherever_a_tree_cuts_them():
    flags = pd.DataFrame({"owner": FRAME.years > 1, "busy": FRAME.job == "own"})
    source = ensemble.ExtraTreesClassifier(**SMALL).fit(flags, TWO)
    assert lt.predict(source, flags).tolist() == source.predict(flags).tolist()


@pytest.mark.parametrize(
    ("source", "answers", "message"),
    [
        (light(linear_tree=True), TWO, "linear_tree"),
        (light(objective="multiclassova"), THREE, "multiclassova"),
        (light(lightgbm.LGBMRegressor, reg_sqrt=True), AMOUNT, "reg_sqrt"),
        (light(objective=lambda y, p: (p - y, np.ones(len(y)))), TWO, "custom objective"),
        (extreme(objective="binary:hinge"), TWO, "binary:hinge"),
        (extreme(multi_strategy="multi_output_tree"), THREE, "multi_output_tree"),
        (extreme(xgboost.XGBRegressor), np.c_[SCORE, AMOUNT], "several targets"),
        (xgboost.XGBRegressor(booster="gblinear", n_estimators=1, n_jobs=1), SCORE, "gblinear"),
        (ensemble.GradientBoostingRegressor(init=LinearRegression(), **SMALL), SCORE, "init="),
        (ensemble.AdaBoostClassifier(n_estimators=2), TWO, "not AdaBoostClassifier"),
    ],
)
def test_what_would_change_a_prediction_is_refused_by_name(source, answers, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.from_sklearn(source.fit(FILLED, answers))


def test_categories_that_xgboost_garbles_are_refused():
    frame = pd.DataFrame({"town": pd.Categorical(["éa", "éb"] * 20)})
    with pytest.raises(lt.LogicTreeError, match="ASCII"):
        lt.from_sklearn(extreme().fit(frame, [0, 1] * 20))


def test_a_pickle_and_a_binary_file_are_refused(files, tmp_path):
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(files[1]))
    with pytest.raises(lt.LogicTreeError, match="pickle"):
        lt.load(tmp_path / "model.pkl")
    with pytest.raises(lt.LogicTreeError, match=r"model\.json"):
        lt.load(files[0] / "binary.ubj")


@pytest.mark.parametrize("count", [10, slow(1000)])
@pytest.mark.parametrize("name", ["estimator.json", "light.txt", "ours.json"])
def test_a_damaged_file_is_refused_or_still_predicts(files, name, count, tmp_path):
    lt.save(lt.load(files[0] / "light.txt"), files[0] / "ours.json")
    text, draw, path = (files[0] / name).read_text(), random.Random(0), tmp_path / name
    digits = [at for at, each in enumerate(text[:6000]) if each.isdigit()]
    slips = ["", "0", "-1", "7", "99999999999999999999", "1e999", "NaN", "null", '"a"', "[]", "-"]
    path.write_text(text[: len(text) // 2])
    with pytest.raises(lt.LogicTreeError, match="ends too soon"):
        lt.load(path)
    refused = 0
    for at in draw.choices(digits, k=count):
        path.write_text(text[:at] + draw.choice(slips) + text[at + 1 :])
        try:
            assert len(lt.predict(lt.load(path), FRAME[:5])) == 5
        except lt.LogicTreeError:
            refused += 1
    assert refused


def test_nodes_that_loop_are_refused(files, tmp_path):
    document = json.loads((files[0] / "estimator.json").read_text())
    document["learner"]["gradient_booster"]["model"]["trees"][0]["left_children"][1] = 1
    (tmp_path / "loop.json").write_text(json.dumps(document))
    with pytest.raises(lt.LogicTreeError, match="In tree 0: Its nodes do not make a tree"):
        lt.load(tmp_path / "loop.json")


@pytest.mark.parametrize("name", ["to_rules", "to_text", "check", slow("cases"), slow("to_svg")])
def test_exact_rules_are_given_or_refused_with_a_pointer(name, monkeypatch):
    assert getattr(lt, name)(random_ensemble(random.Random(0), "binary", trees=2)) is not None
    monkeypatch.setattr("logictree.model.ensemble.MAX_RULES", 1)
    with pytest.raises(lt.LimitError, match="imitate"):
        getattr(lt, name)(random_ensemble(random.Random(0), "binary", trees=2))


@pytest.mark.parametrize("suffix", [".rules", slow(".csv"), slow(".dmn")])
def test_a_small_ensemble_is_saved_as_its_exact_rules(suffix, tmp_path):
    model = random_ensemble(random.Random(1), "softmax", trees=3)
    lt.save(model, tmp_path / f"model{suffix}")
    saved = lt.load(tmp_path / f"model{suffix}")
    assert lt.predict(saved, ROWS).tolist() == lt.predict(model, ROWS).tolist()
