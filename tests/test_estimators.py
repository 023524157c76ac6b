import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import logictree as lt
from logictree.sklearn import TreeClassifier, TreeRegressor
from tests.support.paths import RESTAURANT

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")


@pytest.fixture
def visits():
    frame = pd.read_csv(RESTAURANT, keep_default_na=False)
    return frame.drop(columns="WillWait"), frame["WillWait"]


@pytest.mark.slow
@pytest.mark.parametrize("estimator", [TreeClassifier(), TreeRegressor()], ids=repr)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 40
    assert [
        (each["check_name"], each["exception"]) for each in results if each["status"] == "failed"
    ] == []


@pytest.mark.parametrize("as_frame", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_a_frame_of_text_gives_the_tree_that_learn_does(visits, as_frame):
    X, y = as_frame(visits[0]), visits[1]
    model = TreeClassifier().fit(X, y)
    assert lt.to_text(model.tree_) == lt.to_text(lt.learn(RESTAURANT))
    assert model.predict(X).tolist() == y.tolist()
    assert model.feature_names_in_[model.feature_importances_.argmax()] == "Patrons"


def test_search_clone_and_pickle(visits):
    search = GridSearchCV(
        make_pipeline(TreeClassifier()), {"treeclassifier__max_depth": [0, 1]}, cv=2
    )
    best = pickle.loads(pickle.dumps(search.fit(*visits).best_estimator_))
    assert best[-1].tree_.tested == ["Patrons"]
    assert lt.equivalent(clone(best).fit(*visits)[-1].tree_, best[-1].tree_)


def test_a_regressor_after_a_transformer_that_mixes_text_and_numbers():
    X = pd.DataFrame({"hue": ["red", "red", "blue", None], "mass": [1.0, 2.0, 2.0, 2.0]})
    columns = make_column_transformer((StandardScaler(), ["mass"]), remainder="passthrough")
    model = make_pipeline(columns, TreeRegressor()).fit(X, [1, 2, 3, 4])
    assert model.predict(X).tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("y", [["a", "A", "a"], [True, False, True], [2.0, 10.0, 2.0], [True] * 3])
def test_labels_come_back_as_they_were_given(y):
    X = [[1, "u"], [2, "u"], [3, "v"]]
    model = TreeClassifier().fit(X, y)
    assert model.predict(X).tolist() == y
    assert model.predict(X).dtype == np.array(y).dtype
    assert model.classes_[model.predict_proba(X).argmax(axis=1)].tolist() == y


def test_columns_in_another_order_are_refused(visits):
    X, y = visits
    with pytest.raises(ValueError, match="same order"):
        TreeClassifier().fit(X, y).predict(X.iloc[:, ::-1])
